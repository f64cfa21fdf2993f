#include "base/units.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"

typedef struct {
  const char *name;
  int64_t size;
} Unit;

static const Unit time_units[] = {
    {"ns", 1}, {"µs", 1000}, {"ms", 1000000}, {"s", 1000000000}, {NULL},
};

static char *
format_fixed (double number, int decimals, const char *space, const char *unit)
{
  char format[16];
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_snprintf (format, sizeof format, "%%.%df", decimals);
  return g_strconcat (g_ascii_formatd (digits, sizeof digits, format, number), space, unit, NULL);
}

/* The limits are where rounding adds a digit, so that 9.996 reads 10.0 and not 10.00. */
static int
decimals_for_three_digits (double number)
{
  return fabs (number) < 9.995 ? 2 : fabs (number) < 99.95 ? 1 : 0;
}

static char *
format_scaled (double number, const Unit *units)
{
  const Unit *unit = units;

  while (unit[1].name && fabs (number) / (double) unit->size >= 999.5)
    unit++;
  number /= (double) unit->size;
  return format_fixed (number, unit == units ? 0 : decimals_for_three_digits (number), " ",
                       unit->name);
}

char *
wpl_format_duration (int64_t ns)
{
  return format_scaled ((double) ns, time_units);
}

char *
wpl_format_time (int64_t ns, int64_t step_ns)
{
  uint64_t magnitude = ns < 0 ? -(uint64_t) ns : (uint64_t) ns;
  uint64_t step = (uint64_t) MAX (step_ns, 1);
  const Unit *unit = time_units;
  int decimals = 0;

  while (unit[1].name && MAX (magnitude, step) >= (uint64_t) unit[1].size)
    unit++;

  /* In integers, because a double loses nanoseconds after 104 days. */
  uint64_t size = (uint64_t) unit->size;
  uint64_t last_digit = size;
  for (; last_digit > step; last_digit /= 10)
    decimals++;
  magnitude += last_digit / 2;

  const char *sign = ns < 0 && magnitude / last_digit > 0 ? "-" : "";

  if (decimals == 0)
    return g_strdup_printf ("%s%" G_GUINT64_FORMAT " %s", sign, magnitude / size, unit->name);
  return g_strdup_printf ("%s%" G_GUINT64_FORMAT ".%0*" G_GUINT64_FORMAT " %s", sign,
                          magnitude / size, decimals, magnitude % size / last_digit, unit->name);
}

char *
wpl_format_bytes (int64_t bytes)
{
  static const Unit units[] = {
      {"B", 1},         {"KiB", 1 << 10},           {"MiB", 1 << 20},
      {"GiB", 1 << 30}, {"TiB", INT64_C (1) << 40}, {"PiB", INT64_C (1) << 50},
      {NULL},
  };

  if (bytes > -1024 && bytes < 1024)
    return g_strdup_printf ("%d B", (int) bytes);
  return format_scaled ((double) bytes, units);
}

char *
wpl_format_rate (double bytes_per_s)
{
  static const Unit units[] = {
      {"B/s", 1},           {"kB/s", 1000},          {"MB/s", 1000000},
      {"GB/s", 1000000000}, {"TB/s", 1000000000000}, {NULL},
  };

  return format_scaled (bytes_per_s, units);
}

char *
wpl_format_count (int64_t count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GINT64_FORMAT, count);
  for (gssize at = (gssize) text->len - 3; at > (count < 0); at -= 3)
    g_string_insert_c (text, at, ',');
  return g_string_free (text, FALSE);
}

char *
wpl_format_percent (double fraction)
{
  if (fraction == 0)
    return g_strdup ("0%");
  if (fraction > 0 && fraction < 0.0005)
    return g_strdup ("<0.1%");
  if (fraction < 0 && fraction > -0.0005)
    return g_strdup (">-0.1%");
  if (fraction >= 0.9995 && fraction < 1)
    return g_strdup (">99.9%");
  return format_fixed (fraction * 100, fabs (fraction) >= 1 ? 0 : 1, "", "%");
}

static char *
format_plain_number (double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  double magnitude = fabs (number);

  if (magnitude < 1e15 && (magnitude >= 99.95 || number == floor (number)))
    return wpl_format_count (llround (number));
  if (magnitude >= 1 && magnitude < 1e15)
    return format_fixed (number, decimals_for_three_digits (number), "", "");
  return g_strdup (g_ascii_formatd (digits, sizeof digits, "%.3g", number));
}

char *
wpl_format_number (double number, const char *unit)
{
  g_autofree char *digits = format_plain_number (number);

  if (!unit || !*unit)
    return g_steal_pointer (&digits);
  return g_strconcat (digits, g_str_equal (unit, "%") ? "" : " ", unit, NULL);
}

static const Unit *
find_unit (const Unit *units, const char *name)
{
  for (; units->name; units++)
    if (g_ascii_strcasecmp (units->name, name) == 0)
      return units;
  return NULL;
}

/* Decimal digits, read without a detour through double, times the unit that follows them. */
static gboolean
parse_quantity (const char *text, const Unit *units, int64_t *value)
{
  g_autofree char *copy = g_strstrip (g_strdup (text));
  const char *at = copy + (*copy == '-' || *copy == '+');
  int64_t whole = 0;
  long double fraction = 0;
  int n_digits = 0;

  for (; g_ascii_isdigit (*at); at++, n_digits++)
    if (__builtin_mul_overflow (whole, 10, &whole) ||
        __builtin_add_overflow (whole, *at - '0', &whole))
      return FALSE;
  if (*at == '.') {
    long double place = 1;

    for (at++; g_ascii_isdigit (*at); at++, n_digits++) {
      place /= 10;
      fraction += place * (*at - '0');
    }
  }
  at += strspn (at, " ");

  const Unit *unit = !*at && whole == 0 && fraction == 0 ? units : find_unit (units, at);
  if (n_digits == 0 || !unit || __builtin_mul_overflow (whole, unit->size, &whole) ||
      __builtin_add_overflow (whole, llroundl (fraction * unit->size), &whole))
    return FALSE;
  *value = *copy == '-' ? -whole : whole;
  return TRUE;
}

gboolean
wpl_parse_duration (const char *text, int64_t *ns, GError **error)
{
  /* Keyboards give either the micro sign or the Greek letter. */
  static const Unit units[] = {
      {"ns", 1},
      {"us", 1000},
      {"\u00b5s", 1000},
      {"\u03bcs", 1000},
      {"ms", 1000000},
      {"s", 1000000000},
      {"m", 60000000000},
      {"min", 60000000000},
      {"h", 3600000000000},
      {NULL},
  };

  if (parse_quantity (text, units, ns))
    return TRUE;
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
               _ ("“%s” is not a time. Write a number and a unit, such as 1.5s, 200ms or 40us."),
               text);
  return FALSE;
}

gboolean
wpl_parse_bytes (const char *text, int64_t *bytes, GError **error)
{
  static const Unit units[] = {
      {"", 1},
      {"B", 1},
      {"K", 1 << 10},
      {"KiB", 1 << 10},
      {"kB", 1000},
      {"M", 1 << 20},
      {"MiB", 1 << 20},
      {"MB", 1000000},
      {"G", 1 << 30},
      {"GiB", 1 << 30},
      {"GB", 1000000000},
      {"T", INT64_C (1) << 40},
      {"TiB", INT64_C (1) << 40},
      {"TB", 1000000000000},
      {NULL},
  };

  if (!strchr (text, '-') && parse_quantity (text, units, bytes))
    return TRUE;
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
               _ ("“%s” is not a size. Write a number and a unit, such as 64MiB or 2GB."), text);
  return FALSE;
}

gboolean
wpl_parse_percent (const char *text, double *fraction, GError **error)
{
  enum {
    MILLION = 1000000
  };
  static const Unit units[] = {{"", MILLION}, {"%", MILLION}, {NULL}};
  int64_t millionths;

  if (parse_quantity (text, units, &millionths)) {
    *fraction = (double) millionths / (100.0 * MILLION);
    return TRUE;
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
               _ ("“%s” is not a percentage. Write a number such as 5%%."), text);
  return FALSE;
}
