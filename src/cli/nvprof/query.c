/* --query-metrics and --query-events. */
#include "cli/command.h"
#include "cli/nvprof/job.h"
#include "metrics/catalogue.h"
#include "session/probe.h"

static void
print_entries (WplPrinter *printer, gboolean events)
{
  WplMetricFamily family = events ? WPL_METRIC_NVPROF_EVENT : WPL_METRIC_NVPROF;

  for (const WplMetric *metric = wpl_catalogue_get_metrics (); metric->name; metric++) {
    if (metric->family != family || !metric->formula)
      continue;
    wpl_printer_add_line (printer, "%32s:  %s", metric->name, metric->description);
    wpl_printer_add_gap (printer);
  }
}

static void
print_list (WplPrinter *printer, const WplRequest *query, GKeyFile *facts)
{
  gboolean events = wpl_request_is_events (query);
  gboolean has_device = FALSE;

  wpl_printer_add_line (printer, events ? "Available Events:" : "Available Metrics:");
  wpl_printer_add_line (printer, "%32s   Description", "Name");
  for (int ordinal = 0; facts; ordinal++) {
    g_autofree char *group = g_strdup_printf ("GPU %d", ordinal);
    g_autofree char *name = g_key_file_get_value (facts, group, "name", NULL);

    if (!name)
      break;
    has_device = TRUE;
    if (wpl_request_has_device (query, ordinal)) {
      wpl_printer_add_line (printer, "Device %d (%s):", ordinal, name);
      print_entries (printer, events);
    }
  }
  if (!has_device) {
    wpl_printer_add_line (printer, "Any device from Turing on (this machine has none):");
    print_entries (printer, events);
  }
}

int
wpl_nvprof_query (WplNvprofJob *job)
{
  const GPtrArray *queries = job->options->queries;
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autoptr (GKeyFile) facts = wpl_probe_run (settings, NULL, NULL);

  /* Unlike the rest of its output, nvprof prints these lists for piping. */
  wpl_printer_flush (&job->printer);
  if (!wpl_nvprof_options_get (job->options, "log-file") && job->printer.stream)
    job->printer.stream = stdout;
  for (guint i = 0; i < queries->len; i++)
    print_list (&job->printer, queries->pdata[i], facts);
  return WPL_STATUS_OK;
}
