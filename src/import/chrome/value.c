#include "import/chrome/value.h"

#include <math.h>

#define REPLACEMENT_CHARACTER 0xfffd
#define MAX_EXPONENT 1000

static gboolean
is_digit (char c)
{
  return (unsigned) (c - '0') < 10;
}

static const char *
skip_digits (const char *p, const char *end)
{
  while (p < end && is_digit (*p))
    p++;
  return p;
}

WplJsonValue
wpl_json_after (const WplJsonValue *value, const char *needle)
{
  const char *found = memmem (value->text, value->size, needle, strlen (needle));

  if (found == NULL)
    return (WplJsonValue){.text = ""};
  found += strlen (needle);
  return (WplJsonValue){found, value->text + value->size - found, WPL_JSON_STRING, value->flags};
}

int64_t
wpl_json_take_int (WplJsonValue *rest)
{
  WplJsonValue digits = *rest;
  uint32_t taken;

  digits.size = skip_digits (rest->text, rest->text + rest->size) - rest->text;
  taken = MIN (digits.size + 1, rest->size);
  rest->text += taken;
  rest->size -= taken;
  return wpl_json_get_int (&digits, 0);
}

gboolean
wpl_json_contains (const WplJsonValue *value, const char *needle)
{
  return wpl_json_after (value, needle).type != WPL_JSON_ABSENT;
}

int64_t
wpl_json_int_after (const WplJsonValue *value, const char *label, int64_t fallback)
{
  WplJsonValue rest = wpl_json_after (value, label);

  return rest.size > 0 && is_digit (*rest.text) ? wpl_json_take_int (&rest) : fallback;
}

static gboolean
read_exponent (const char *p, const char *end, int64_t *exponent)
{
  gboolean negative;

  *exponent = 0;
  if (p == end)
    return TRUE;
  if (*p != 'e' && *p != 'E')
    return FALSE;
  p++;
  negative = p < end && *p == '-';
  p += p < end && (*p == '-' || *p == '+');
  if (p == end || skip_digits (p, end) != end)
    return FALSE;
  for (; p < end; p++)
    *exponent = MIN (*exponent * 10 + (*p - '0'), MAX_EXPONENT);
  *exponent = negative ? -*exponent : *exponent;
  return TRUE;
}

/* Any spelling: takes as many digits as lie before the point once that has been moved. */
static gboolean
scale_any (const char *p, const char *end, int scale, int64_t *number)
{
  const char *point = skip_digits (p, end);
  const char *fraction = point + (point < end && *point == '.');
  const char *digits_end = skip_digits (fraction, end);
  int64_t n_whole = point - p;
  int64_t n_digits = n_whole + (digits_end - fraction);
  int64_t exponent;

  if (n_digits == 0 || !read_exponent (digits_end, end, &exponent))
    return FALSE;

  int64_t n_wanted = n_whole + exponent + scale;
  *number = 0;
  for (int64_t i = 0; i <= n_wanted; i++) {
    int digit = i >= n_digits ? 0 : (i < n_whole ? p[i] : fraction[i - n_whole]) - '0';

    if (i == n_wanted)
      return !__builtin_add_overflow (*number, digit >= 5, number);
    if (__builtin_mul_overflow (*number, 10, number) ||
        __builtin_add_overflow (*number, digit, number))
      return FALSE;
  }
  return TRUE;
}

/* The usual spelling: no exponent, no rounding, and too few digits to overflow. */
static gboolean
scale_plain (const char *p, const char *end, int scale, int64_t *number)
{
  const char *start = p;
  uint64_t sum = 0;

  for (; p < end && is_digit (*p); p++)
    sum = sum * 10 + (*p - '0');
  if (p == start || p - start + scale > 19)
    return FALSE;
  if (p < end && *p == '.') {
    for (p++; p < end && scale > 0 && is_digit (*p); p++, scale--)
      sum = sum * 10 + (*p - '0');
  }
  for (; scale > 0; scale--)
    sum *= 10;
  *number = (int64_t) sum;
  return p == end && sum <= INT64_MAX;
}

gboolean
wpl_json_to_scaled (const WplJsonValue *value, int scale, int64_t *number)
{
  const char *p = value->text;
  const char *end = p + value->size;
  gboolean negative = p < end && *p == '-';

  p += negative;
  if (p == end || (!scale_plain (p, end, scale, number) && !scale_any (p, end, scale, number)))
    return FALSE;
  if (negative)
    *number = -*number;
  return TRUE;
}

int64_t
wpl_json_get_int (const WplJsonValue *value, int64_t fallback)
{
  int64_t number;

  return wpl_json_to_scaled (value, 0, &number) ? number : fallback;
}

uint32_t
wpl_json_get_uint32 (const WplJsonValue *value)
{
  int64_t number = wpl_json_get_int (value, 0);

  return number < 0 || number > UINT32_MAX ? 0 : (uint32_t) number;
}

gboolean
wpl_json_to_double (const WplJsonValue *value, double *number)
{
  char text[64];
  char *end;

  if (value->size == 0 || value->size >= sizeof text)
    return FALSE;
  memcpy (text, value->text, value->size);
  text[value->size] = '\0';
  *number = g_ascii_strtod (text, &end);
  return end == text + value->size && isfinite (*number);
}

gboolean
wpl_json_is_strict_number (const WplJsonValue *value)
{
  const char *end = value->text + value->size;
  const char *whole = value->text + wpl_json_has_prefix (value, "-");
  const char *p = skip_digits (whole, end);
  int64_t exponent;

  if (p == whole || (*whole == '0' && p > whole + 1))
    return FALSE;
  if (p + 1 < end && *p == '.' && is_digit (p[1]))
    p = skip_digits (p + 1, end);
  return read_exponent (p, end, &exponent);
}

/* Returns the UTF-16 unit of a "\uXXXX" at `p`, or -1. */
static int
read_unit (const char *p, const char *end)
{
  int unit = 0;

  if (end - p < 6 || p[0] != '\\' || p[1] != 'u')
    return -1;
  for (int i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit (p[i]))
      return -1;
    unit = unit * 16 + g_ascii_xdigit_value (p[i]);
  }
  return unit;
}

static const char *
read_escape (const char *p, const char *end, gunichar *c)
{
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = p + 1 < end ? memchr (letters, p[1], sizeof letters - 1) : NULL;
  int unit = read_unit (p, end);

  if (unit < 0) {
    *c = letter != NULL ? (guchar) meanings[letter - letters] : '\\';
    return p + 1 + (letter != NULL);
  }

  int low = read_unit (p + 6, end);
  if (unit >= 0xd800 && unit < 0xdc00 && low >= 0xdc00 && low < 0xe000) {
    *c = 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
    return p + 12;
  }
  *c = unit == 0 || (unit >= 0xd800 && unit < 0xe000) ? REPLACEMENT_CHARACTER : unit;
  return p + 6;
}

static const char *
read_raw_character (const char *p, const char *end, gunichar *c)
{
  *c = g_utf8_get_char_validated (p, end - p);
  if (*c >= (gunichar) -2 || (*c < ' ' && *c != '\n' && *c != '\r' && *c != '\t')) {
    *c = REPLACEMENT_CHARACTER;
    return p + 1;
  }
  return g_utf8_next_char (p);
}

void
wpl_json_append_text (GString *out, const WplJsonValue *value)
{
  const char *end = value->text + value->size;

  if (value->type == WPL_JSON_STRING && !(value->flags & WPL_JSON_ENCODED)) {
    g_string_append_len (out, value->text, value->size);
    return;
  }
  for (const char *p = value->text; p < end;) {
    gunichar c;

    if (*p == '\\' && !(value->flags & WPL_JSON_BACKSLASHES))
      p = read_escape (p, end, &c);
    else
      p = read_raw_character (p, end, &c);
    g_string_append_unichar (out, c);
  }
}

char *
wpl_json_dup_text (const WplJsonValue *value)
{
  GString *text = g_string_new (NULL);

  wpl_json_append_text (text, value);
  return g_string_free (text, FALSE);
}
