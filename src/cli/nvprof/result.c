/* Which sections are printed, and in what order. */
#include "cli/nvprof/sections.h"

static void
print_summaries (const WplView *view)
{
  WplPrints prints = view->options->prints;

  if (prints & WPL_PRINT_SUMMARY_PER_GPU) {
    for (WplId device = 1; device <= wpl_trace_get_n_devices (view->trace); device++) {
      wpl_printer_add_gap (view->printer);
      wpl_printer_say (view->printer, "Device \"%s\"", wpl_view_get_device_name (view, device));
      wpl_print_summary (view, WPL_PRINT_GPU_SUMMARY | WPL_PRINT_OPENACC_SUMMARY, device);
      wpl_print_system_summary (view, device);
      wpl_print_unified_summary (view, device);
    }
    prints &= ~WPL_PRINT_GPU_SUMMARY;
  }
  wpl_print_summary (view, prints, 0);
  if (prints & WPL_PRINT_GPU_SUMMARY) {
    wpl_print_system_summary (view, 0);
    wpl_print_unified_summary (view, 0);
  }
  if (prints & (WPL_PRINT_GPU_SUMMARY | WPL_PRINT_API_SUMMARY))
    wpl_print_ranges (view, prints);
}

static void
warn_of_invalid_work (const WplView *view)
{
  g_autoptr (WplCursor) cursor = NULL;
  gboolean has_any = FALSE;
  int64_t count = 0;
  WplEvent event;

  for (WplId id = 1; id <= wpl_trace_get_n_sites (view->trace); id++)
    has_any |= view->tallies[id].count > 0 && view->tallies[id].min_ns == 0 &&
               (WPL_KINDS (wpl_trace_get_site (view->trace, id)->kind) & WPL_KINDS_GPU_WORK);
  if (!has_any)
    return;
  cursor = wpl_view_new_cursor (view, WPL_KINDS_GPU_WORK);
  while (wpl_cursor_next (cursor, &event))
    count += wpl_view_is_invalid (view, &event);
  if (count > 0)
    wpl_printer_say (view->printer,
                     "Warning: Found %" G_GINT64_FORMAT " invalid records in the result. They are "
                     "GPU work without a duration, and are left out.",
                     count);
}

void
wpl_print_result (const WplView *view)
{
  const WplViewOptions *options = view->options;
  gboolean was_asked = options->requests->len > 0 && !options->over_time;
  gboolean with_summary = (options->prints & (WPL_PRINT_SUMMARY | WPL_PRINT_SUMMARY_PER_GPU)) != 0;
  gboolean has_counters;

  wpl_printer_say (view->printer, "Profiling result:");
  has_counters = wpl_print_counters (view);
  if (was_asked && !has_counters)
    wpl_printer_add_line (view->printer, "No events/metrics were profiled.");
  wpl_print_pc_samples (view);

  /* Replayed launches make nonsense of the timeline. */
  if (was_asked || (has_counters && wpl_view_is_replayed (view)))
    return;
  if (has_counters)
    wpl_printer_add_gap (view->printer);
  if (options->prints & WPL_PRINT_TRACES)
    wpl_print_trace (view);
  if (with_summary && (options->prints & WPL_PRINT_TRACES))
    wpl_printer_add_gap (view->printer);
  if (with_summary)
    print_summaries (view);
  if (options->over_time)
    wpl_print_counters_over_time (view);
  if (options->prints & (WPL_PRINT_DEPENDENCIES | WPL_PRINT_DEPENDENCY_TRACE))
    wpl_print_dependencies (view);
  warn_of_invalid_work (view);
}
