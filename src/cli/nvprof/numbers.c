#include "cli/nvprof/numbers.h"

#include <math.h>

#include "base/text.h"

#define N_SCALES 4
#define MAX_DECIMALS 6
#define MAX_EXPONENT_DECIMALS 200
#define KB 1024.0

/* Above this, a double holds no fraction that could be rounded. */
#define MAX_EXACT 9e15

static const WplScale times[N_SCALES] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
static const WplScale sizes[N_SCALES] = {{"B", 1}, {"KB", KB}, {"MB", KB *KB}, {"GB", KB *KB *KB}};
static const WplScale rates[N_SCALES] = {
    {"B/s", 1}, {"KB/s", KB}, {"MB/s", KB *KB}, {"GB/s", KB *KB *KB}};

static const int64_t powers_of_ten[MAX_DECIMALS + 1] = {1, 10, 100, 1000, 10000, 100000, 1000000};

const WplScale *
wpl_scale_choose (WplValueType type, double amount)
{
  const WplScale *scales = type == WPL_VALUE_BYTES ? sizes : type == WPL_VALUE_RATE ? rates : times;
  int i = 0;

  while (i < N_SCALES - 1 && fabs (amount) / scales[i].size >= 1000)
    i++;
  return &scales[i];
}

const WplScale *
wpl_scale_find_time (const char *label)
{
  for (int i = 0; i < N_SCALES; i++)
    if (g_str_equal (times[i].label, label))
      return &times[i];
  return NULL;
}

static void
append_formatted (GString *out, double number, int decimals, char style)
{
  char format[16];
  char text[DBL_MAX_10_EXP + 32];

  g_snprintf (format, sizeof format, "%%.%d%c", decimals, style);
  g_string_append (out, g_ascii_formatd (text, sizeof text, format, number));
}

void
wpl_number_append_fixed (GString *out, double number, int decimals)
{
  double scaled = number * (double) powers_of_ten[decimals];
  int64_t digits;

  /* printf() is slow, and needed only to say on which side of a tie the exact value lies. */
  if (!(scaled >= 0 && scaled < MAX_EXACT / 1000) || fabs (scaled - floor (scaled) - 0.5) < 0.01) {
    append_formatted (out, number, decimals, 'f');
    return;
  }
  digits = llround (scaled);
  wpl_text_append_integer (out, digits / powers_of_ten[decimals]);
  if (decimals > 0)
    g_string_append_c (out, '.');
  for (int i = decimals - 1; i >= 0; i--)
    g_string_append_c (out, (char) ('0' + digits / powers_of_ten[i] % 10));
}

void
wpl_number_append_exponent (GString *out, double number, int width)
{
  append_formatted (out, number, CLAMP (width - (int) strlen ("1.e+00"), 0, MAX_EXPONENT_DECIMALS),
                    'e');
}

void
wpl_number_append_fitted (GString *out, double number, int width, double limit)
{
  gsize start = out->len;

  for (int decimals = MIN (width - 2, MAX_DECIMALS); number < limit && decimals > 0; decimals--) {
    double power = (double) powers_of_ten[decimals];

    /* A tie goes up, on whichever side of it the double lies. */
    wpl_number_append_fixed (out, round (number * power * (1 + 4 * DBL_EPSILON)) / power, decimals);
    if (out->len - start <= (gsize) width)
      return;
    g_string_truncate (out, start);
  }
  wpl_number_append_exponent (out, number, width);
}
