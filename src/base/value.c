#include "base/value.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"

WplValue
wpl_value_none (void)
{
  return (WplValue){.type = WPL_VALUE_NONE};
}

WplValue
wpl_value_text (const char *text)
{
  return (WplValue){.type = text ? WPL_VALUE_TEXT : WPL_VALUE_NONE, .text = text};
}

WplValue
wpl_value_boolean (gboolean truth)
{
  return (WplValue){.type = WPL_VALUE_BOOLEAN, .integer = !!truth};
}

WplValue
wpl_value_integer (int64_t integer)
{
  return (WplValue){.type = WPL_VALUE_INTEGER, .integer = integer};
}

WplValue
wpl_value_count (int64_t count)
{
  return (WplValue){.type = WPL_VALUE_COUNT, .integer = count};
}

WplValue
wpl_value_duration (int64_t ns)
{
  return (WplValue){.type = WPL_VALUE_DURATION, .integer = ns};
}

WplValue
wpl_value_time (int64_t ns)
{
  return (WplValue){.type = WPL_VALUE_TIME, .integer = ns};
}

WplValue
wpl_value_bytes (int64_t bytes)
{
  return (WplValue){.type = WPL_VALUE_BYTES, .integer = bytes};
}

static WplValue
make_finite (WplValueType type, double number)
{
  return isfinite (number) ? (WplValue){.type = type, .number = number} : wpl_value_none ();
}

WplValue
wpl_value_rate (double bytes_per_s)
{
  return make_finite (WPL_VALUE_RATE, bytes_per_s);
}

WplValue
wpl_value_percent (double fraction)
{
  return make_finite (WPL_VALUE_PERCENT, fraction);
}

WplValue
wpl_value_number (double number)
{
  return make_finite (WPL_VALUE_NUMBER, number);
}

static gboolean
is_fractional (WplValue value)
{
  return value.type >= WPL_VALUE_RATE;
}

static int
get_sort_class (WplValue value)
{
  return value.type == WPL_VALUE_NONE ? 0 : value.type == WPL_VALUE_TEXT ? 2 : 1;
}

int
wpl_value_compare (WplValue a, WplValue b)
{
  if (get_sort_class (a) != get_sort_class (b) || a.type == WPL_VALUE_NONE)
    return get_sort_class (a) - get_sort_class (b);
  if (a.type == WPL_VALUE_TEXT) {
    int order = g_ascii_strcasecmp (a.text, b.text);
    return order ? order : strcmp (a.text, b.text);
  }

  long double left = is_fractional (a) ? (long double) a.number : (long double) a.integer;
  long double right = is_fractional (b) ? (long double) b.number : (long double) b.integer;
  return (left > right) - (left < right);
}

char *
wpl_value_format (WplValue value, const char *unit)
{
  switch (value.type) {
  case WPL_VALUE_NONE:
    break;
  case WPL_VALUE_TEXT:
    return wpl_text_make_safe (value.text);
  case WPL_VALUE_BOOLEAN:
    return g_strdup (value.integer ? _ ("yes") : _ ("no"));
  case WPL_VALUE_INTEGER:
    return g_strdup_printf ("%" G_GINT64_FORMAT, value.integer);
  case WPL_VALUE_COUNT:
    return wpl_format_count (value.integer);
  case WPL_VALUE_DURATION:
    return wpl_format_duration (value.integer);
  case WPL_VALUE_TIME:
    return wpl_format_time (value.integer, 1000);
  case WPL_VALUE_BYTES:
    return wpl_format_bytes (value.integer);
  case WPL_VALUE_RATE:
    return wpl_format_rate (value.number);
  case WPL_VALUE_PERCENT:
    return wpl_format_percent (value.number);
  case WPL_VALUE_NUMBER:
    return wpl_format_number (value.number, unit);
  }
  return g_strdup ("–");
}

static void
append_scalar (GString *out, WplValue value)
{
  if (value.type == WPL_VALUE_BOOLEAN)
    g_string_append (out, value.integer ? "true" : "false");
  else if (is_fractional (value))
    wpl_text_append_double (out, value.number);
  else
    wpl_text_append_integer (out, value.integer);
}

void
wpl_value_append_json (GString *out, WplValue value)
{
  if (value.type == WPL_VALUE_NONE)
    g_string_append (out, "null");
  else if (value.type == WPL_VALUE_TEXT)
    wpl_text_append_json (out, value.text);
  else
    append_scalar (out, value);
}

void
wpl_value_append_csv (GString *out, WplValue value)
{
  if (value.type == WPL_VALUE_TEXT)
    wpl_text_append_csv (out, value.text);
  else if (value.type != WPL_VALUE_NONE)
    append_scalar (out, value);
}
