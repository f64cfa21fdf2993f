/* For sorting. */
#pragma once

#include <stdint.h>

#define WPL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int
wpl_compare_int64s (const void *a, const void *b)
{
  return WPL_COMPARE (*(const int64_t *) a, *(const int64_t *) b);
}

static inline int
wpl_compare_doubles (const void *a, const void *b)
{
  return WPL_COMPARE (*(const double *) a, *(const double *) b);
}
