/* The part of the preflight that concerns hardware counters. */
#include <glib/gi18n-lib.h>

#include "base/kernel-choice.h"
#include "base/text.h"
#include "metrics/catalogue.h"
#include "session/check-private.h"

#define MAX_PATTERN_BYTES 4096
#define MIN_PC_PERIOD_LOG2 5
#define MAX_PC_PERIOD_LOG2 31
#define MIN_PM_INTERVAL_NS 100000
#define MAX_PM_INTERVAL_NS 100000000

static void
refuse (const WplPreflight *preflight, const char *field, const char *kind, const char *cause,
        const char *fix)
{
  wpl_checks_add (preflight->checks, field, kind, WPL_CHECK_ERROR, g_strdup (cause),
                  g_strdup (fix));
}

static void
check_metrics (const WplPreflight *preflight)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) choices = wpl_catalogue_choose (preflight->settings->metrics, &error);

  if (!choices)
    refuse (preflight, "metrics", "unknown-metric", error->message, NULL);
}

static void
check_pattern (const WplPreflight *preflight)
{
  const char *text = preflight->settings->kernels;
  regex_t pattern;
  int failure =
      strlen (text) > MAX_PATTERN_BYTES ? REG_ESPACE : wpl_kernel_pattern_compile (&pattern, text);
  char reason[200];

  if (failure == 0) {
    regfree (&pattern);
    return;
  }
  regerror (failure, NULL, reason, sizeof reason);

  g_autofree char *safe = wpl_text_make_safe (text);
  g_autofree char *shown = wpl_text_ellipsize (safe, 60);
  g_autofree char *cause =
      g_strdup_printf (_ ("“%s” is not a regular expression: %s."), shown, reason);
  refuse (preflight, "kernels", "bad-pattern", cause,
          _ ("Write it as for grep -E, such as “gemm|softmax”."));
}

static void
check_single_run (const WplPreflight *preflight)
{
  const WplSettings *settings = preflight->settings;

  if (settings->deep || wpl_settings_count_measurements (settings) + !!settings->pm_sampling > 1)
    refuse (preflight, "single-run", "two-measurements",
            _ ("One run can take only one of metrics, PC samples, instruction counts and "
               "counters over time."),
            _ ("Choose one, or let Warpline run the program once for each."));
  else if (settings->metrics && settings->replay == WPL_REPLAY_APPLICATION &&
           !settings->pass_series)
    refuse (preflight, "single-run", "passes-in-single-run",
            _ ("Application replay runs the program once for each pass."),
            _ ("Let Warpline run the program again, or choose --replay none."));
  else if (settings->capture_range && wpl_settings_count_measurements (settings) > 0)
    refuse (preflight, "single-run", "range-in-single-run",
            _ ("Measuring in one run cannot be limited to an NVTX range."),
            _ ("Let Warpline run the program again, or use cudaProfilerStart()."));
}

void
wpl_check_counters (const WplPreflight *preflight)
{
  const WplSettings *settings = preflight->settings;

  if (settings->metrics)
    check_metrics (preflight);
  if (settings->kernels)
    check_pattern (preflight);
  if (settings->single_run)
    check_single_run (preflight);
  if (settings->pc_period_log2 != 0 && (settings->pc_period_log2 < MIN_PC_PERIOD_LOG2 ||
                                        settings->pc_period_log2 > MAX_PC_PERIOD_LOG2))
    refuse (preflight, "pc-period", "bad-period",
            _ ("The GPU cannot take PC samples at that period."),
            _ ("Choose from 5 to 31, for one in every 2^N cycles."));
  if (settings->pm_interval_ns != 0 && (settings->pm_interval_ns < MIN_PM_INTERVAL_NS ||
                                        settings->pm_interval_ns > MAX_PM_INTERVAL_NS))
    refuse (preflight, "pm-interval", "bad-interval",
            _ ("The counters cannot be sampled at that interval."),
            _ ("Choose from 100us to 100ms."));
  if (wpl_settings_count_measurements (settings) > 0 || settings->deep)
    return;
  if (settings->replay != WPL_REPLAY_KERNEL)
    wpl_checks_add (preflight->checks, "replay", "nothing-to-measure", WPL_CHECK_WARNING,
                    g_strdup (_ ("Choosing the passes has no effect without counters.")),
                    g_strdup (_ ("Add --metrics or --deep to collect them.")));
  if (settings->kernels || settings->launch_skip || settings->launch_count)
    wpl_checks_add (preflight->checks, "kernels", "nothing-to-measure", WPL_CHECK_WARNING,
                    g_strdup (_ ("Choosing kernels or launches has no effect on the timeline.")),
                    g_strdup (_ ("Add --metrics, --pc-sampling or --deep to measure them.")));
}
