/* Numbers as nvprof spells them: in a fixed number of characters, whatever the locale. */
#pragma once

#include "base/value.h"

typedef struct {
  const char *label;
  double size; /* in nanoseconds, bytes or bytes per second */
} WplScale;

/* The unit in which a duration, size or rate of this amount is below 1,000. */
const WplScale *wpl_scale_choose (WplValueType type, double amount);

/* "s", "ms", "us" or "ns"; NULL for any other text. */
const WplScale *wpl_scale_find_time (const char *label);

void wpl_number_append_fixed (GString *out, double number, int decimals);

/* As many decimals as fit in `width` characters, up to six. From `limit` on, an exponent. */
void wpl_number_append_fitted (GString *out, double number, int width, double limit);

void wpl_number_append_exponent (GString *out, double number, int width);
