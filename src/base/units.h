/* Quantities as people read and type them. The locale changes nothing: the decimal mark is always
 * a point. Every wpl_format_*() returns a new string.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Three significant digits: "850 ns", "41.2 µs", "1.50 s". */
char *wpl_format_duration (int64_t ns);

/* A point in time, with the digits needed to tell apart times `step_ns` apart: "1.2034 s". */
char *wpl_format_time (int64_t ns, int64_t step_ns);

/* Sizes are binary ("4.00 MiB") and rates decimal ("12.3 GB/s"), as on data sheets. */
char *wpl_format_bytes (int64_t bytes);
char *wpl_format_rate (double bytes_per_s);

/* "1,234,567". */
char *wpl_format_count (int64_t count);

/* 0.125 is "12.5%". Only 0 and 1 themselves read "0%" and "100%". */
char *wpl_format_percent (double fraction);

/* At least three significant digits, then `unit` (nullable): "0.0312", "1,410 MHz". */
char *wpl_format_number (double number, const char *unit);

/* A number and one of ns, us, µs, ms, s, min and h, such as "1.5s" or "-200 ms". Only 0 needs no
 * unit. Exact to the nanosecond. Fails with WPL_ERROR_USAGE, as do the next two. */
gboolean wpl_parse_duration (const char *text, int64_t *ns, GError **error);

/* "512", "64K" or "64KiB" (binary), "2GB" (decimal). */
gboolean wpl_parse_bytes (const char *text, int64_t *bytes, GError **error);

/* "5%" or "5", both 0.05. */
gboolean wpl_parse_percent (const char *text, double *fraction, GError **error);
