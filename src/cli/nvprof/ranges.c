/* NVTX ranges by thread, domain and name, each with the GPU work that was launched inside it. */
#include "base/compare.h"
#include "cli/nvprof/sections.h"

/* nvprof tells ranges apart by this much of their names, and shows the first that ended. */
#define NVPROF_KEY_BYTES 256

typedef struct {
  uint64_t correlation;
  int64_t duration_ns;
  WplId site;
} Work;

typedef struct {
  const char *name;
  int64_t first_end_ns;
  uint64_t credited; /* the last correlation id, since a range may be open within itself */
  WplTally durations;
  WplTotals *work;
  WplTotals *calls;
} Range;

typedef struct {
  Range *range;
  int64_t end_ns;
} OpenRange;

static void
free_range (gpointer data)
{
  Range *range = data;

  g_hash_table_unref (range->work);
  g_hash_table_unref (range->calls);
  g_free (range);
}

static Range *
count_range (const WplView *view, GHashTable *ranges, const WplEvent *event)
{
  const char *name = wpl_view_get_site_name (view, event->site);
  g_autofree char *key =
      view->is_from_nvprof ? g_strndup (name, NVPROF_KEY_BYTES) : g_strdup (name);
  Range *range = g_hash_table_lookup (ranges, key);

  if (!range) {
    range = g_new (Range, 1);
    *range = (Range){name, event->end_ns, .work = wpl_totals_new (), .calls = wpl_totals_new ()};
    g_hash_table_insert (ranges, g_steal_pointer (&key), range);
  } else if (event->end_ns < range->first_end_ns) {
    range->name = name;
    range->first_end_ns = event->end_ns;
  }
  wpl_tally_add (&range->durations, wpl_event_get_duration (event), 0);
  return range;
}

static int
compare_work (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const Work *) a)->correlation, ((const Work *) b)->correlation);
}

static GArray *
list_work (const WplView *view)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (Work));
  g_autoptr (WplCursor) cursor = wpl_view_new_cursor (view, WPL_KINDS_GPU_WORK);
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    Work work = {event.correlation, wpl_event_get_duration (&event), event.site};

    if (work.correlation && !wpl_view_is_invalid (view, &event))
      g_array_append_val (all, work);
  }
  g_array_sort (all, compare_work);
  return all;
}

static void
credit_call (const WplView *view, const GArray *all_work, const WplEvent *call, GArray *open)
{
  const Work *first = (const Work *) all_work->data;
  const Work key = {call->correlation};
  const Work *found =
      all_work->len ? bsearch (&key, first, all_work->len, sizeof key, compare_work) : NULL;

  while (found && found > first && found[-1].correlation == key.correlation)
    found--;
  for (guint i = 0; found && i < open->len; i++) {
    Range *range = g_array_index (open, OpenRange, i).range;

    if (range->credited == key.correlation)
      continue;
    range->credited = key.correlation;
    wpl_totals_add (range->calls, wpl_view_get_site_name (view, call->site),
                    wpl_event_get_duration (call));
    for (const Work *work = found;
         work < first + all_work->len && work->correlation == key.correlation; work++)
      wpl_totals_add (range->work, wpl_view_get_site_name (view, work->site), work->duration_ns);
  }
}

/* The track of ranges, and those of its thread's calls. */
static WplCursor *
follow_thread (const WplView *view, WplId ranges_track)
{
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (WplId));
  int64_t thread = wpl_trace_get_track (view->trace, ranges_track)->native_id;
  WplFilter filter = wpl_view_get_filter (view, WPL_KINDS (WPL_KIND_RANGE) | WPL_KINDS_CALLS);

  g_array_append_val (tracks, ranges_track);
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (view->trace); id++) {
    const WplTrack *track = wpl_trace_get_track (view->trace, id);

    if ((track->kind == WPL_TRACK_RUNTIME_API || track->kind == WPL_TRACK_DRIVER_API) &&
        track->native_id == thread)
      g_array_append_val (tracks, id);
  }
  filter.tracks = (const WplId *) tracks->data;
  filter.n_tracks = tracks->len;
  return wpl_cursor_new (view->trace, &filter, WPL_CURSOR_FORWARD, NULL);
}

/* Returns Ranges by name. */
static GHashTable *
add_up (const WplView *view, WplId track, const GArray *all_work)
{
  GHashTable *ranges = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_range);
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (OpenRange));
  g_autoptr (WplCursor) cursor = follow_thread (view, track);
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    for (guint i = open->len; i-- > 0;)
      if (g_array_index (open, OpenRange, i).end_ns < event.start_ns)
        g_array_remove_index_fast (open, i);
    if (event.track != track) {
      credit_call (view, all_work, &event, open);
    } else if (!(wpl_view_get_site (view, &event)->flags & WPL_SITE_UNFINISHED)) {
      OpenRange entry = {count_range (view, ranges, &event), event.end_ns};

      g_array_append_val (open, entry);
    }
  }
  return ranges;
}

static void
print_range (WplPrinter *printer, WplPrints prints, const Range *range)
{
  gboolean with_work = (prints & WPL_PRINT_GPU_SUMMARY) != 0;
  gboolean with_calls = (prints & WPL_PRINT_API_SUMMARY) != 0;
  g_autoptr (GHashTable) own = wpl_totals_new ();
  WplSummaryPart parts[3] = {{"Range:", own}};
  guint n_parts = 1;

  wpl_tally_merge (wpl_totals_get (own, range->name, range->name), &range->durations);
  if (with_work)
    parts[n_parts++] = (WplSummaryPart){"GPU activities", range->work, TRUE};
  if (with_calls)
    parts[n_parts++] = (WplSummaryPart){"API calls", range->calls, !with_work};
  wpl_printer_say (printer, "      Range \"%s\"", range->name);
  wpl_print_totals (printer, parts, n_parts);
  if (with_work && g_hash_table_size (range->work) == 0)
    wpl_printer_add_line (printer, "No kernels were profiled in this range.");
  if (with_calls && g_hash_table_size (range->calls) == 0)
    wpl_printer_add_line (printer, "No API activities were profiled in this range.");
  wpl_printer_add_gap (printer);
}

static const char *
get_name (const WplView *view, WplId string)
{
  return string ? wpl_trace_get_string (view->trace, string) : "<unnamed>";
}

/* By thread, and then by domain, with the default one last. */
static int
compare_tracks (gconstpointer a, gconstpointer b, gpointer data)
{
  const WplTrack *x = wpl_trace_get_track (data, *(const WplId *) a);
  const WplTrack *y = wpl_trace_get_track (data, *(const WplId *) b);

  if (x->native_id != y->native_id)
    return x->native_id < y->native_id ? -1 : 1;
  if (!x->label || !y->label)
    return !x->label - !y->label;
  return strcmp (wpl_trace_get_string (data, x->label), wpl_trace_get_string (data, y->label));
}

static GArray *
list_tracks (const WplView *view)
{
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (WplId));

  for (WplId id = 1; id <= wpl_trace_get_n_tracks (view->trace); id++) {
    const WplTrack *track = wpl_trace_get_track (view->trace, id);

    if (track->kind == WPL_TRACK_RANGES && track->process == view->process)
      g_array_append_val (tracks, id);
  }
  g_array_sort_with_data (tracks, compare_tracks, view->trace);
  return tracks;
}

static void
warn_of_unfinished (const WplView *view)
{
  int64_t count = 0;

  for (WplId id = 1; id <= wpl_trace_get_n_sites (view->trace); id++) {
    const WplSite *site = wpl_trace_get_site (view->trace, id);

    if (site->kind == WPL_KIND_RANGE && (site->flags & WPL_SITE_UNFINISHED))
      count += view->tallies[id].count;
  }
  if (count > 0)
    wpl_printer_say (view->printer, "Warning: Found %" G_GINT64_FORMAT " invalid range marker(s)",
                     count);
}

void
wpl_print_ranges (const WplView *view, WplPrints prints)
{
  WplPrinter *printer = view->printer;
  const WplTrack *previous = NULL;

  if (!wpl_view_find_kinds (view, WPL_KINDS (WPL_KIND_RANGE)))
    return;

  g_autoptr (GArray) tracks = list_tracks (view);
  g_autoptr (GArray) all_work = list_work (view);

  wpl_printer_add_gap (printer);
  wpl_printer_say (printer, "NVTX result:");
  warn_of_unfinished (view);
  for (guint i = 0; i < tracks->len; i++) {
    WplId id = g_array_index (tracks, WplId, i);
    const WplTrack *track = wpl_trace_get_track (view->trace, id);
    g_autoptr (GHashTable) ranges = add_up (view, id, all_work);
    g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (ranges), (GCompareFunc) strcmp);

    if (!names)
      continue;
    if (!previous || previous->native_id != track->native_id)
      wpl_printer_say (printer, "  Thread \"%s\" (id = %" G_GINT64_FORMAT ")",
                       get_name (view, track->name), track->native_id);
    wpl_printer_say (printer, "    Domain \"%s\"", get_name (view, track->label));
    for (GList *link = names; link; link = link->next)
      print_range (printer, prints, g_hash_table_lookup (ranges, link->data));
    previous = track;
  }
}
