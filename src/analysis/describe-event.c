#include "analysis/describe.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#include "analysis/captions.h"
#include "analysis/result-names.h"
#include "base/units.h"
#include "query/links.h"
#include "query/site-title.h"

/* A smaller trace is scanned in the time that a person takes to notice. */
#define QUICK_SCAN_EVENTS 500000
#define MAX_TITLE_BYTES 24
#define MAX_STACK_FRAMES 64
#define MAX_DETAILS 48
/* json-glib's parser recurses, and the text comes from a file. */
#define MAX_DETAIL_BRACKETS 2000
#define MAX_LISTED_OUTLIERS 5

static void
add_id (WplDescription *description, const char *key, const char *title, int64_t id)
{
  if (id != 0)
    wpl_description_add (description, key, title, wpl_value_integer (id));
}

static void
add_time_and_place (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  const WplTrack *track = wpl_trace_get_track (trace, event->track);
  gboolean is_instant = event->end_ns == event->start_ns;

  wpl_description_add (description, "duration_ns", is_instant ? NULL : _ ("Duration"),
                       wpl_value_duration (wpl_event_get_duration (event)));
  wpl_description_add (description, "start_ns", is_instant ? _ ("Time") : _ ("Start"),
                       wpl_value_time (event->start_ns));
  wpl_description_add (description, "end_ns", is_instant ? NULL : _ ("End"),
                       wpl_value_time (event->end_ns));
  wpl_description_take_text (description, "track", _ ("Where"),
                             wpl_caption_track (trace, event->track));
  if (track->process != 0 && wpl_trace_get_n_processes (trace) > 1)
    wpl_description_take_text (description, "process", _ ("Process"),
                               wpl_caption_process (trace, track->process));
  if (track->kind == WPL_TRACK_RANGES && track->label != 0)
    wpl_description_add (description, "domain", _ ("Domain"),
                         wpl_value_text (wpl_trace_get_string (trace, track->label)));
}

static void
add_transfer (WplDescription *description, const WplSite *site, const WplEvent *event)
{
  int64_t bytes = event->fields[WPL_FIELD_BYTES];

  wpl_report_add_heading (description->report, _ ("Transfer"));
  if (site->flags & WPL_SITE_SIZE_UNKNOWN) {
    wpl_description_add (description, NULL, _ ("Size"), wpl_value_text (_ ("Not recorded")));
  } else {
    wpl_description_add (description, "bytes", _ ("Size"), wpl_value_bytes (bytes));
    wpl_description_add (
        description, "bytes_per_s", _ ("Rate"),
        wpl_value_rate (1e9 * (double) bytes / (double) wpl_event_get_duration (event)));
  }
  if (site->kind != WPL_KIND_MEMSET)
    wpl_description_add (description, NULL, _ ("Direction"),
                         wpl_value_text (wpl_caption_copy_kind (site->copy_kind)));
  wpl_description_add (description, NULL, _ ("From"),
                       wpl_value_text (wpl_caption_memory_kind (site->source_memory)));
  wpl_description_add (description, NULL, _ ("To"),
                       wpl_value_text (wpl_caption_memory_kind (site->target_memory)));
  if (site->flags & WPL_SITE_ASYNC)
    wpl_description_add (description, NULL, _ ("Asynchronous"), wpl_value_boolean (TRUE));
  if (event->fields[WPL_FIELD_COUNT] > 1)
    wpl_description_add (description, "count", _ ("Copies in the batch"),
                         wpl_value_count (event->fields[WPL_FIELD_COUNT]));
  if (site->source_memory == WPL_MEMORY_PAGEABLE || site->target_memory == WPL_MEMORY_PAGEABLE)
    wpl_report_add_note (description->report, "%s",
                         _ ("Pageable memory is copied through a staging buffer. Pinned memory "
                            "(cudaMallocHost, or pin_memory in PyTorch) avoids that step."));
}

static void
add_result (WplDescription *description, WplKind kind, int64_t code)
{
  const char *name = wpl_result_get_name (kind, code);

  if (code == 0)
    wpl_description_add (description, NULL, _ ("Result"), wpl_value_text (_ ("No error recorded")));
  else if (name == NULL)
    wpl_description_add (description, NULL, _ ("Result"), wpl_value_integer (code));
  else
    wpl_description_take_text (description, NULL, _ ("Result"),
                               g_strdup_printf ("%s (%lld)", name, (long long) code));
}

static void
add_sample (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  const char *unit = wpl_trace_get_string (trace, wpl_trace_get_track (trace, event->track)->unit);
  double value = wpl_event_get_value (event);

  if (g_str_equal (unit, "B") && value > -0x1p62 && value < 0x1p62)
    wpl_description_add (description, NULL, _ ("Value"), wpl_value_bytes ((int64_t) value));
  else if (g_str_equal (unit, "B/s"))
    wpl_description_add (description, NULL, _ ("Value"), wpl_value_rate (value));
  else
    wpl_description_take_text (
        description, NULL, _ ("Value"),
        wpl_value_format (wpl_value_number (value), *unit != '\0' ? unit : NULL));
}

static void
add_allocation (WplDescription *description, const WplSite *site, int64_t bytes)
{
  wpl_description_add (description, NULL, bytes < 0 ? _ ("Released") : _ ("Allocated"),
                       wpl_value_bytes (ABS (MAX (bytes, -INT64_MAX))));
  wpl_description_add (description, NULL, _ ("In"),
                       wpl_value_text (wpl_caption_memory_kind (site->target_memory)));
}

static void
add_by_kind (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  const WplSite *site = wpl_trace_get_site (trace, event->site);
  const WplTrack *track = wpl_trace_get_track (trace, event->track);

  switch (site->kind) {
  case WPL_KIND_KERNEL:
    wpl_describe_launch (description, _ ("Launch"), wpl_trace_get_device (trace, track->device),
                         site);
    break;
  case WPL_KIND_MEMCPY:
  case WPL_KIND_MEMSET:
  case WPL_KIND_MIGRATION:
    add_transfer (description, site, event);
    break;
  case WPL_KIND_RUNTIME_CALL:
  case WPL_KIND_DRIVER_CALL:
    add_result (description, site->kind, event->fields[WPL_FIELD_RESULT]);
    break;
  case WPL_KIND_PAGE_FAULT:
    wpl_description_add (description, "count",
                         (site->flags & WPL_SITE_ON_GPU) ? _ ("GPU faults") : _ ("CPU faults"),
                         wpl_value_count (MAX (event->fields[WPL_FIELD_COUNT], 1)));
    break;
  case WPL_KIND_ALLOCATION:
    add_allocation (description, site, event->fields[WPL_FIELD_BYTES]);
    break;
  case WPL_KIND_SAMPLE:
    add_sample (description, trace, event);
    break;
  case WPL_KIND_EVENT_RECORD:
    add_id (description, "cuda_event", _ ("CUDA event"), event->fields[WPL_FIELD_CUDA_EVENT]);
    if (event->fields[WPL_FIELD_STREAM] != 0)
      wpl_description_take_text (
          description, NULL, _ ("Recorded in"),
          wpl_caption_track (trace, (WplId) event->fields[WPL_FIELD_STREAM]));
    break;
  default:
    if (event->fields[WPL_FIELD_VALUE] != 0)
      wpl_description_take_text (description, "payload", _ ("Payload"),
                                 g_strdup_printf ("%.15g", wpl_event_get_value (event)));
  }
}

void
wpl_describe_spread (WplDescription *description, const WplSpread *spread)
{
  const WplTally *tally = wpl_spread_get_tally (spread);
  gboolean several = tally->count > 1;
  const struct {
    const char *key;
    const char *title;
    int64_t ns;
  } figures[] = {
      {"min_ns", _ ("Fastest"), tally->min_ns},
      {"median_ns", _ ("Median"), wpl_spread_get_percentile (spread, 50)},
      {"mean_ns", _ ("Mean"), (int64_t) (wpl_tally_get_mean (tally) + 0.5)},
      {"p95_ns", _ ("95th percentile"), wpl_spread_get_percentile (spread, 95)},
      {"p99_ns", _ ("99th percentile"), wpl_spread_get_percentile (spread, 99)},
      {"max_ns", _ ("Slowest"), tally->max_ns},
      {"stddev_ns", _ ("Standard deviation"), (int64_t) (wpl_tally_get_deviation (tally) + 0.5)},
  };

  wpl_description_add (description, "calls", _ ("Count"), wpl_value_count (tally->count));
  wpl_description_add (description, "total_ns", _ ("Total time"),
                       wpl_value_duration (tally->total_ns));
  for (size_t i = 0; i < G_N_ELEMENTS (figures); i++)
    wpl_description_add (description, figures[i].key, several ? figures[i].title : NULL,
                         wpl_value_duration (figures[i].ns));
  wpl_description_add (description, "outlier_count", several ? _ ("Outliers") : NULL,
                       wpl_value_count (wpl_spread_count_outliers (spread)));
  wpl_description_explain (
      description,
      _ ("Those that take longer than 1.5 times the median, and than the upper quartile "
         "plus three interquartile ranges"));
}

static void
add_outliers (WplDescription *description)
{
  uint32_t n_slowest;
  const WplEvent *slowest = wpl_spread_get_slowest (description->spread, &n_slowest);
  int64_t n_outliers = wpl_spread_count_outliers (description->spread);

  if (n_outliers > 0)
    wpl_report_add_heading (description->report, _ ("Slowest outliers"));
  for (int64_t i = 0; i < MIN (n_outliers, MAX_LISTED_OUTLIERS); i++) {
    g_autofree char *start = wpl_value_format (wpl_value_time (slowest[i].start_ns), NULL);
    g_autofree char *title = g_strdup_printf (_ ("At %s"), start);

    wpl_description_add_link (
        description, title, wpl_value_duration (wpl_event_get_duration (&slowest[i])), &slowest[i]);
  }
}

static void
add_siblings (WplDescription *description, WplKind kind)
{
  gboolean is_kernel = kind == WPL_KIND_KERNEL;

  wpl_report_add_heading (description->report,
                          is_kernel ? _ ("All its launches") : _ ("All of this name"));
  description->histogram_at = wpl_report_get_n_items (description->report);
  if (wpl_spread_get_tally (description->spread)->count < 2) {
    wpl_report_add_note (description->report, "%s",
                         is_kernel ? _ ("This is its only launch.") : _ ("This is the only one."));
    return;
  }
  wpl_describe_spread (description, description->spread);
  add_outliers (description);
}

static char *
locate_frame (WplTrace *trace, const WplStackFrame *frame)
{
  const char *file = wpl_trace_get_string (trace, frame->file != 0 ? frame->file : frame->module);

  return frame->line != 0 ? g_strdup_printf ("%s:%u", file, frame->line) : g_strdup (file);
}

static void
add_stack (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  WplId id = (WplId) event->fields[WPL_FIELD_STACK];
  WplEvent call;

  if (id == 0 && wpl_links_find_call (trace, event, &call))
    id = (WplId) call.fields[WPL_FIELD_STACK];
  if (id == 0)
    return;

  wpl_report_add_heading (description->report, _ ("Call stack"));
  for (int depth = 0; id != 0 && depth < MAX_STACK_FRAMES; depth++) {
    const WplStackFrame *frame = wpl_trace_get_stack_frame (trace, id);

    wpl_description_take_text (description, NULL,
                               frame->function != 0 ? wpl_trace_get_string (trace, frame->function)
                                                    : _ ("Unknown function"),
                               locate_frame (trace, frame));
    id = frame->caller;
  }
  if (id != 0)
    wpl_report_add_note (description->report, _ ("Only the innermost %d frames are shown."),
                         MAX_STACK_FRAMES);
}

static JsonNode *
parse_details (const char *json)
{
  size_t brackets = 0;

  for (const char *c = json; *c != '\0'; c++)
    brackets += *c == '[' || *c == '{';
  return *json == '{' && brackets <= MAX_DETAIL_BRACKETS ? json_from_string (json, NULL) : NULL;
}

static void
add_source_details (WplDescription *description, const char *json)
{
  g_autoptr (JsonNode) root = parse_details (json);
  g_autoptr (GList) names = NULL;

  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root) ||
      json_object_get_size (json_node_get_object (root)) > MAX_DETAILS) {
    wpl_description_add (description, NULL, _ ("Arguments"), wpl_value_text (json));
    return;
  }

  names = json_object_get_members (json_node_get_object (root));
  for (GList *name = names; name != NULL; name = name->next) {
    JsonNode *node = json_object_get_member (json_node_get_object (root), name->data);
    gboolean is_text =
        JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == G_TYPE_STRING;

    wpl_description_take_text (description, NULL, name->data,
                               is_text ? json_node_dup_string (node)
                                       : json_to_string (node, FALSE));
  }
}

static void
add_details (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  const WplSite *site = wpl_trace_get_site (trace, event->site);
  const WplTrack *track = wpl_trace_get_track (trace, event->track);
  const char *stored = wpl_trace_get_string (trace, site->name);
  const char *whole = wpl_trace_get_site_name (trace, event->site);
  const int64_t *fields = event->fields;

  wpl_report_add_heading (description->report, _ ("Details"));
  wpl_description_add (description, "name", _ ("Full name"),
                       wpl_value_text (*whole != '\0' ? whole : description->title));
  if (!g_str_equal (stored, whole))
    wpl_description_add (description, "mangled_name", _ ("Mangled name"), wpl_value_text (stored));
  if (site->category != 0)
    wpl_description_add (description, "category", _ ("Category"),
                         wpl_value_text (wpl_trace_get_string (trace, site->category)));
  if (track->device != 0)
    wpl_description_take_text (description, "device", _ ("GPU"),
                               wpl_caption_device (trace, track->device));
  add_id (description, "context", _ ("Context"), track->context);
  add_id (description, "graph", _ ("Graph"), fields[WPL_FIELD_GRAPH]);
  add_id (description, "graph_node", _ ("Graph node"), fields[WPL_FIELD_GRAPH_NODE]);
  add_id (description, "correlation", _ ("Correlation id"), (int64_t) event->correlation);
  add_id (description, "external_id", _ ("External id"), fields[WPL_FIELD_EXTERNAL]);
  if (fields[WPL_FIELD_ADDRESS] != 0)
    wpl_description_take_text (
        description, "address", _ ("Address"),
        g_strdup_printf ("0x%llx", (unsigned long long) fields[WPL_FIELD_ADDRESS]));
  if (fields[WPL_FIELD_DETAIL] != 0)
    add_source_details (description,
                        wpl_trace_get_string (trace, (WplId) fields[WPL_FIELD_DETAIL]));
}

static gboolean
can_launch (WplKind kind)
{
  return kind == WPL_KIND_RANGE || kind == WPL_KIND_OPERATOR || kind == WPL_KIND_PYTHON ||
         kind == WPL_KIND_DIRECTIVE;
}

static gboolean
has_spread (WplKind kind)
{
  return kind != WPL_KIND_MARK && kind != WPL_KIND_EVENT_RECORD && kind != WPL_KIND_ALLOCATION &&
         kind != WPL_KIND_SAMPLE && kind != WPL_KIND_BUSY;
}

WplDescription *
wpl_describe_event (WplTrace *trace, const WplEvent *event, const WplDescribeOptions *options,
                    GCancellable *cancellable)
{
  const WplSite *site = wpl_trace_get_site (trace, event->site);
  const char *name = wpl_site_get_title (trace, event->site);
  const char *kind = wpl_caption_kind (site->kind);
  g_autoptr (WplDescription) description = wpl_description_new (*name != '\0' ? name : kind, kind);
  gboolean may_scan = !options->quick || wpl_trace_get_n_events (trace) <= QUICK_SCAN_EVENTS;

  if (strlen (name) > MAX_TITLE_BYTES ||
      !g_str_equal (name, wpl_trace_get_site_name (trace, event->site)))
    description->signature = g_strdup (wpl_trace_get_site_name (trace, event->site));
  add_time_and_place (description, trace, event);
  if (site->flags & WPL_SITE_UNFINISHED)
    wpl_report_add_note (description->report, "%s",
                         _ ("It never ended: its end is where the recording stopped."));
  add_by_kind (description, trace, event);
  if (may_scan && can_launch (site->kind))
    wpl_describe_launched (description, trace, event, cancellable);
  wpl_describe_links (description, trace, event);

  if (options->spread != NULL)
    description->spread = wpl_spread_ref (options->spread);
  else if (may_scan && has_spread (site->kind))
    description->spread = wpl_spread_new_for_name (trace, event->site, cancellable);
  if (description->spread != NULL)
    add_siblings (description, site->kind);

  wpl_describe_python_stack (description, trace, event);
  add_stack (description, trace, event);
  add_details (description, trace, event);
  description->is_partial = !may_scan && (can_launch (site->kind) ||
                                          (has_spread (site->kind) && description->spread == NULL));
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&description);
}
