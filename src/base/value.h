/* A quantity that knows its unit, so that people see "41.2 µs" where scripts get 41200. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum {
  WPL_VALUE_NONE, /* unknown, or does not apply */
  WPL_VALUE_TEXT,
  /* In `integer`: */
  WPL_VALUE_BOOLEAN,
  WPL_VALUE_INTEGER, /* an id, or anything else whose digits are not grouped */
  WPL_VALUE_COUNT,
  WPL_VALUE_DURATION, /* nanoseconds */
  WPL_VALUE_TIME,     /* nanoseconds from the trace's origin */
  WPL_VALUE_BYTES,
  /* In `number`: */
  WPL_VALUE_RATE,    /* bytes per second */
  WPL_VALUE_PERCENT, /* a fraction: 1 is 100% */
  WPL_VALUE_NUMBER,
} WplValueType;

/* Text is borrowed. Tables and reports copy it. */
typedef struct {
  WplValueType type;
  union {
    const char *text;
    int64_t integer;
    double number;
  };
} WplValue;

/* NULL text, and a number that is not finite (such as 0.0 / 0), give WPL_VALUE_NONE. */
WplValue wpl_value_none (void);
WplValue wpl_value_text (const char *text);
WplValue wpl_value_boolean (gboolean truth);
WplValue wpl_value_integer (int64_t integer);
WplValue wpl_value_count (int64_t count);
WplValue wpl_value_duration (int64_t ns);
WplValue wpl_value_time (int64_t ns);
WplValue wpl_value_bytes (int64_t bytes);
WplValue wpl_value_rate (double bytes_per_s);
WplValue wpl_value_percent (double fraction);
WplValue wpl_value_number (double number);

/* Nothing sorts before numbers, and numbers before text. */
int wpl_value_compare (WplValue a, WplValue b);

/* For people: one safe line. `unit` (nullable) follows a WPL_VALUE_NUMBER. */
char *wpl_value_format (WplValue value, const char *unit);

/* For scripts: exact, and in the base unit. */
void wpl_value_append_json (GString *out, WplValue value);
void wpl_value_append_csv (GString *out, WplValue value);
