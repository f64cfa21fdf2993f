#include "analysis/describe.h"

#include <glib/gi18n-lib.h>

#include "analysis/captions.h"
#include "analysis/summary-private.h"
#include "base/units.h"
#include "metrics/architecture.h"
#include "query/stats.h"

#define MAX_TOP_KERNELS 5
#define MAX_LISTED_DEVICES 16

static void
add_string (WplDescription *description, WplTrace *trace, const char *title, WplId string)
{
  if (string != 0)
    wpl_description_add (description, NULL, title,
                         wpl_value_text (wpl_trace_get_string (trace, string)));
}

static void
add_if_known (WplDescription *description, const char *title, WplValue value)
{
  if (value.integer > 0)
    wpl_description_add (description, NULL, title, value);
}

static void
add_device (WplDescription *description, WplTrace *trace, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (trace, id);
  g_autofree char *label = wpl_caption_device (trace, id);
  WplArchitecture architecture = {0};

  wpl_report_add_heading (description->report, label);
  if (device->compute_major == 0)
    wpl_report_add_note (description->report, "%s",
                         _ ("This trace does not say what kind of GPU it is."));
  else if (wpl_architecture_for_device (device, &architecture) && architecture.family != NULL)
    wpl_description_take_text (description, NULL, _ ("Architecture"),
                               g_strdup_printf ("%s (%u.%u)", architecture.family,
                                                device->compute_major, device->compute_minor));
  else
    wpl_description_take_text (
        description, NULL, _ ("Compute capability"),
        g_strdup_printf ("%u.%u", device->compute_major, device->compute_minor));

  add_if_known (description, _ ("Multiprocessors (SMs)"), wpl_value_count (device->sm_count));
  if (device->clock_hz > 0)
    wpl_description_take_text (description, NULL, _ ("Clock"),
                               wpl_format_number ((double) device->clock_hz / 1e6, "MHz"));
  add_if_known (description, _ ("Memory"), wpl_value_bytes (device->memory_bytes));
  if (device->memory_bytes_per_s > 0)
    wpl_description_add (description, NULL, _ ("Peak bandwidth"),
                         wpl_value_rate ((double) device->memory_bytes_per_s));
  add_if_known (description, _ ("L2 cache"), wpl_value_bytes (device->l2_bytes));
  add_if_known (description, _ ("Threads per SM"), wpl_value_count (device->max_threads_per_sm));
  add_if_known (description, _ ("Registers per SM"), wpl_value_count (device->registers_per_sm));
  add_if_known (description, _ ("Shared memory per SM"),
                wpl_value_bytes (device->shared_bytes_per_sm));
  add_if_known (description, _ ("Copy engines"), wpl_value_count (device->copy_engines));
  add_string (description, trace, _ ("Host"), device->host);
  add_string (description, trace, _ ("UUID"), device->uuid);
}

static void
add_process (WplDescription *description, WplTrace *trace, WplId id)
{
  const WplProcess *process = wpl_trace_get_process (trace, id);

  wpl_report_add_heading (description->report, _ ("Process"));
  wpl_description_add (description, NULL, _ ("Process id"), wpl_value_integer (process->pid));
  add_if_known (description, _ ("Parent id"), wpl_value_integer (process->parent_pid));
  add_string (description, trace, _ ("Command"), process->command);
  add_string (description, trace, _ ("Host"), process->host);
  if (process->rank >= 0)
    wpl_description_add (description, NULL, _ ("Rank"), wpl_value_integer (process->rank));
  if (process->exit_status >= 0)
    wpl_description_add (description, NULL, _ ("Exit status"),
                         wpl_value_integer (process->exit_status));
  if (process->clock_shift_ns != 0)
    wpl_description_add (description, NULL, _ ("Clock shifted by"),
                         wpl_value_duration (process->clock_shift_ns));
  add_if_known (description, _ ("Clock uncertainty"),
                wpl_value_duration (process->clock_uncertainty_ns));
}

static void
add_stream (WplDescription *description, const WplTrack *track)
{
  if (track->flags & WPL_TRACK_DEFAULT_STREAM)
    wpl_description_add (description, NULL, _ ("Type"),
                         wpl_value_text (_ ("Legacy default stream")));
  else if (track->flags & WPL_TRACK_NON_BLOCKING)
    wpl_description_add (description, NULL, _ ("Type"), wpl_value_text (_ ("Non-blocking")));
  else if (track->flags & WPL_TRACK_BLOCKING)
    wpl_description_add (description, NULL, _ ("Type"),
                         wpl_value_text (_ ("Waits for the default stream")));
  if (track->priority != 0)
    wpl_description_add (description, NULL, _ ("Priority"), wpl_value_integer (track->priority));
  add_if_known (description, _ ("Context"), wpl_value_integer (track->context));
}

static void
add_recording (WplDescription *description, WplTrace *trace)
{
  static const char *const fields[][2] = {
      {WPL_META_COMMAND, N_ ("Command")},
      {WPL_META_EXIT_STATUS, N_ ("Exit status")},
      {WPL_META_HOST, N_ ("Host")},
      {WPL_META_SOURCE, N_ ("Recorded by")},
  };

  wpl_report_add_heading (description->report, _ ("Recording"));
  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    wpl_description_add (description, NULL, _ (fields[i][1]),
                         wpl_value_text (wpl_trace_get_meta (trace, fields[i][0])));
  add_if_known (description, _ ("Processes"), wpl_value_count (wpl_trace_get_n_processes (trace)));
  wpl_description_add (description, NULL, _ ("Events"),
                       wpl_value_count (wpl_trace_get_n_events (trace)));
}

/* Over a range, a GPU is busy for a share of that range; else, of its own first to last work. */
static void
add_busy (WplDescription *description, WplTrace *trace, const WplFilter *scope, gboolean has_range)
{
  uint32_t n_devices = wpl_trace_get_n_devices (trace);
  WplId first = scope->device != 0 ? scope->device : 1;
  WplId last = scope->device != 0 ? scope->device : MIN (n_devices, MAX_LISTED_DEVICES);

  for (WplId id = first; id <= last; id++) {
    /* Many sources list every GPU of the machine. */
    if (first < last && wpl_stats_gpu_time (trace, id, INT64_MIN, INT64_MAX).busy_ns == 0)
      continue;

    WplGpuTime time = wpl_stats_gpu_time (trace, id, scope->start_ns, scope->end_ns);
    int64_t whole_ns = has_range ? scope->end_ns - scope->start_ns : time.end_ns - time.start_ns;
    g_autofree char *number = wpl_caption_device_number (trace, id);
    g_autofree char *title =
        n_devices == 1 ? g_strdup (_ ("GPU busy")) : g_strdup_printf (_ ("%s busy"), number);

    wpl_description_add (description, NULL, title,
                         wpl_value_percent ((double) time.busy_ns / (double) whole_ns));
    wpl_description_explain (
        description, has_range ? _ ("The share of this range in which a kernel, copy or memset ran")
                               : _ ("The share of the time from its first work to its last in "
                                    "which a kernel, copy or memset ran"));
  }
}

static void
add_totals (WplDescription *description, WplTrace *trace, const WplTally *by_site)
{
  static const struct {
    const char *title;
    WplKinds kinds;
    gboolean is_timed;
  } groups[] = {
      {N_ ("Kernels"), WPL_KINDS (WPL_KIND_KERNEL), TRUE},
      {N_ ("Copies"), WPL_KINDS (WPL_KIND_MEMCPY), TRUE},
      {N_ ("Memsets"), WPL_KINDS (WPL_KIND_MEMSET), TRUE},
      {N_ ("Migrations"), WPL_KINDS (WPL_KIND_MIGRATION), TRUE},
      {N_ ("Runtime calls"), WPL_KINDS (WPL_KIND_RUNTIME_CALL), TRUE},
      {N_ ("Driver calls"), WPL_KINDS (WPL_KIND_DRIVER_CALL), TRUE},
      {N_ ("Overhead"), WPL_KINDS (WPL_KIND_OVERHEAD), TRUE},
      /* These nest, so their times do not add up. */
      {N_ ("Ranges"), WPL_KINDS (WPL_KIND_RANGE) | WPL_KINDS (WPL_KIND_GPU_RANGE), FALSE},
      {N_ ("Operators"), WPL_KINDS (WPL_KIND_OPERATOR), FALSE},
      {N_ ("Other events"), ~(WplKinds) 0, FALSE},
  };
  WplTally totals[G_N_ELEMENTS (groups)] = {0};
  gboolean has_any = FALSE;

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    size_t group = 0;

    while ((groups[group].kinds & WPL_KINDS (wpl_trace_get_site (trace, site)->kind)) == 0)
      group++;
    wpl_tally_merge (&totals[group], &by_site[site]);
    has_any |= by_site[site].count > 0;
  }

  if (has_any)
    wpl_report_add_heading (description->report, _ ("Totals"));
  for (size_t i = 0; i < G_N_ELEMENTS (groups); i++) {
    g_autofree char *count = wpl_format_count (totals[i].count);
    g_autofree char *time = wpl_format_duration (totals[i].total_ns);

    if (totals[i].count == 0)
      continue;
    wpl_description_take_text (
        description, NULL, _ (groups[i].title),
        groups[i].is_timed ? g_strdup_printf (_ ("%s, taking %s"), count, time) : g_strdup (count));
    if (groups[i].kinds == WPL_KINDS (WPL_KIND_MEMCPY))
      add_if_known (description, _ ("Copied"), wpl_value_bytes (totals[i].bytes));
  }
}

static void
add_top_kernels (WplDescription *description, const WplSummary *summary)
{
  g_autoptr (WplTable) kernels = wpl_summary_build_table (summary, WPL_SUMMARY_KERNELS);
  int label = wpl_table_find_column (kernels, "label");
  int total = wpl_table_find_column (kernels, "total_ns");

  if (wpl_table_get_n_rows (kernels) > 0)
    wpl_report_add_heading (description->report, _ ("Top kernels"));
  for (guint row = 0; row < MIN (wpl_table_get_n_rows (kernels), MAX_TOP_KERNELS); row++)
    wpl_description_add (description, NULL, wpl_table_get_value (kernels, row, label).text,
                         wpl_table_get_value (kernels, row, total));
}

static WplDescription *
begin (WplTrace *trace, const WplFilter *scope, gboolean has_range)
{
  const char *when = has_range ? _ ("In the selected range") : _ ("Whole run");
  g_autofree char *title = NULL;

  if (scope->tracks != NULL)
    title = wpl_caption_track (trace, scope->tracks[0]);
  else if (scope->device != 0)
    title = wpl_caption_device (trace, scope->device);
  else if (scope->process != 0)
    title = wpl_caption_process (trace, scope->process);
  else if (has_range)
    return wpl_description_new (_ ("Selected range"), _ ("Events that start in it"));
  else if (wpl_trace_get_n_events (trace) == 0)
    return wpl_description_new (when, _ ("No events"));
  else
    return wpl_description_new (when, _ ("Select an event for its details"));
  return wpl_description_new (title, when);
}

WplDescription *
wpl_describe_scope (WplTrace *trace, const WplFilter *scope, GCancellable *cancellable)
{
  gboolean has_range = scope->start_ns != INT64_MIN;
  gboolean is_everything = scope->tracks == NULL && scope->device == 0 && scope->process == 0;
  g_autoptr (WplSummary) summary = wpl_summary_new (trace, scope, cancellable);
  WplDescription *description;
  int64_t start_ns = scope->start_ns;
  int64_t end_ns = scope->end_ns;

  if (summary == NULL)
    return NULL;

  description = begin (trace, scope, has_range);
  if (!has_range)
    wpl_trace_get_span (trace, &start_ns, &end_ns);
  if (has_range || is_everything)
    add_if_known (description, _ ("Length"), wpl_value_duration (end_ns - start_ns));
  if (has_range) {
    wpl_description_add (description, NULL, _ ("Start"), wpl_value_time (start_ns));
    wpl_description_add (description, NULL, _ ("End"), wpl_value_time (end_ns));
  }
  if (scope->tracks != NULL)
    add_stream (description, wpl_trace_get_track (trace, scope->tracks[0]));
  else if (scope->process == 0 || scope->device != 0)
    add_busy (description, trace, scope, has_range);

  add_totals (description, trace, summary->tallies);
  add_top_kernels (description, summary);

  if (scope->tracks == NULL && scope->device != 0) {
    add_device (description, trace, scope->device);
  } else if (scope->process != 0) {
    add_process (description, trace, scope->process);
  } else if (is_everything && !has_range) {
    add_recording (description, trace);
    for (WplId id = 1; id <= MIN (wpl_trace_get_n_devices (trace), MAX_LISTED_DEVICES); id++)
      add_device (description, trace, id);
  }
  return description;
}
