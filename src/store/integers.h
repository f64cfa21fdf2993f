/* Arithmetic that is safe on any value that a file may hold. */
#pragma once

#include <stdint.h>

static inline int64_t
wpl_add_saturating (int64_t a, int64_t b)
{
  int64_t sum;

  if (__builtin_add_overflow (a, b, &sum))
    return b > 0 ? INT64_MAX : INT64_MIN;
  return sum;
}

/* Maps 0, -1, 1, -2… to 0, 1, 2, 3…, so that small differences have few bytes. */
static inline uint64_t
wpl_zigzag (uint64_t value)
{
  return (value << 1) ^ (0 - (value >> 63));
}

static inline uint64_t
wpl_unzigzag (uint64_t code)
{
  return (code >> 1) ^ (0 - (code & 1));
}
