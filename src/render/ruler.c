#include "render/ruler.h"

#include "base/units.h"

#define MIN_TICK_SPACING 84
/* Five digits are read at a glance. */
#define MAX_STEPS_IN_LABEL 100000
#define SECOND_NS 1000000000

static int64_t
round_down (int64_t time_ns, int64_t step_ns)
{
  int64_t rest = time_ns % step_ns;

  return time_ns - (rest < 0 ? rest + step_ns : rest);
}

static int64_t
get_magnitude (WplSpan span, int64_t base_ns)
{
  return MAX (ABS (span.start_ns - base_ns), ABS (span.end_ns - base_ns));
}

WplRuler
wpl_ruler_plan (WplSpan span, double width_px)
{
  double least_ns =
      (double) wpl_span_get_length (span) * MIN_TICK_SPACING / MAX (width_px, MIN_TICK_SPACING);
  int64_t decade = 1;
  WplRuler ruler = {.unit_ns = 1};

  while ((double) decade * 5 < least_ns && decade < INT64_MAX / 100)
    decade *= 10;
  int multiple = (double) decade >= least_ns ? 1 : (double) decade * 2 >= least_ns ? 2 : 5;
  ruler.step_ns = decade * multiple;
  ruler.n_minor = decade == 1 ? multiple : multiple == 2 ? 4 : 5;
  ruler.first_ns = round_down (span.start_ns, ruler.step_ns);

  if (get_magnitude (span, 0) / decade >= MAX_STEPS_IN_LABEL) {
    ruler.base_step_ns = 1000;
    while (ruler.base_step_ns < ruler.step_ns * 10)
      ruler.base_step_ns *= 1000;
    ruler.base_ns = round_down (span.start_ns, ruler.base_step_ns);
  }
  while (ruler.unit_ns < SECOND_NS && get_magnitude (span, ruler.base_ns) >= ruler.unit_ns * 1000 &&
         (ruler.base_step_ns == 0 || ruler.unit_ns * 1000 < ruler.base_step_ns))
    ruler.unit_ns *= 1000;
  return ruler;
}

static const char *
get_unit_name (int64_t unit_ns)
{
  if (unit_ns < 1000000)
    return unit_ns == 1 ? "ns" : "µs";
  return unit_ns == SECOND_NS ? "s" : "ms";
}

char *
wpl_ruler_format_tick (const WplRuler *ruler, int64_t time_ns)
{
  int64_t offset_ns = ABS (time_ns - ruler->base_ns);
  const char *sign = time_ns < ruler->base_ns ? "−" : ruler->base_step_ns != 0 ? "+" : "";
  GString *label = g_string_new (NULL);

  g_string_printf (label, "%s%" G_GINT64_FORMAT, sign, offset_ns / ruler->unit_ns);
  if (ruler->step_ns < ruler->unit_ns)
    g_string_append_c (label, '.');
  for (int64_t place = ruler->unit_ns; place > ruler->step_ns; place /= 10)
    g_string_append_c (label, (char) ('0' + offset_ns % place / (place / 10)));
  g_string_append_printf (label, " %s", get_unit_name (ruler->unit_ns));
  return g_string_free (label, FALSE);
}

char *
wpl_ruler_format_base (const WplRuler *ruler)
{
  return ruler->base_step_ns != 0 ? wpl_format_time (ruler->base_ns, ruler->base_step_ns) : NULL;
}
