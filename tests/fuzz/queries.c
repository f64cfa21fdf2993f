#include "analysis/ranks/ranks.h"
#include "analysis/summary.h"
#include "fuzz.h"
#include "query/cursor.h"
#include "query/frame.h"
#include "query/links.h"
#include "query/stats.h"
#include "store/measurements.h"

#define WIDTH_PX 50
#define MAX_EVENTS 300
#define MAX_LINKED_EVENTS 12

static void
check_text (const char *text)
{
  g_assert_true (g_utf8_validate (text, -1, NULL));
}

static void
query_links (WplTrace *trace, const WplEvent *event)
{
  WplLaunchedWork launched;
  WplEvent other;

  wpl_links_find_call (trace, event, &other);
  wpl_links_find_sync (trace, event, &other);
  wpl_links_find_awaited_work (trace, event, &other);
  wpl_links_tally_launched (trace, event, NULL, &launched);
  g_array_unref (wpl_links_list_work (trace, event, 4, NULL));
  g_array_unref (wpl_links_list_enclosing (trace, event));
}

static void
query_events (WplTrace *trace, const WplFilter *filter, WplCursorOrder order)
{
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, filter, order, NULL);
  int64_t last_ns = INT64_MIN;
  WplEvent event;

  for (int i = 0; i < MAX_EVENTS && wpl_cursor_next (cursor, &event); i++) {
    g_assert_cmpint (wpl_event_get_duration (&event), >=, 0);
    g_assert_cmpuint (event.site, <=, wpl_trace_get_n_sites (trace));
    g_assert_cmpuint (wpl_trace_get_site (trace, event.site)->kind, <, WPL_N_KINDS);
    g_assert_cmpuint (wpl_trace_get_track (trace, event.track)->kind, <, WPL_N_TRACK_KINDS);
    check_text (wpl_trace_get_site_short_name (trace, event.site));
    check_text (wpl_trace_get_string (trace, event.fields[WPL_FIELD_DETAIL]));
    if (order == WPL_CURSOR_FORWARD) {
      g_assert_cmpint (event.start_ns, >=, last_ns);
      last_ns = event.start_ns;
      if (i < MAX_LINKED_EVENTS)
        query_links (trace, &event);
    }
  }
}

static void
query_frame (WplTrace *trace, const WplFilter *filter)
{
  WplView view = {filter->start_ns, filter->end_ns, WIDTH_PX};
  uint32_t n_sites = wpl_trace_get_n_sites (trace);
  int32_t *group_of_site = g_new0 (int32_t, n_sites + 1);
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  int64_t edges[WIDTH_PX + 1];
  WplColumn columns[WIDTH_PX];
  WplEvent event;

  wpl_view_get_edges (trace, &view, edges);
  wpl_frame_fill (trace, filter, &view, columns);
  wpl_frame_fill_groups (trace, filter, &view, group_of_site, 1, columns, NULL);
  wpl_frame_list_wide_events (trace, filter, &view, 2, events);
  wpl_frame_find_longest (trace, filter, &event);
  g_free (group_of_site);
}

static void
query_summary (WplTrace *trace, const WplFilter *filter)
{
  g_autoptr (WplSummary) summary = wpl_summary_new (trace, filter, NULL);
  g_autoptr (WplReport) report = wpl_summary_build_report (summary, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  wpl_report_append_text (text, report, &(WplTextStyle){.width = 100});
  wpl_report_append_json (text, report);
  wpl_report_append_csv (text, report);
  check_text (text->str);
}

static void
query_ranks (WplTrace *trace)
{
  g_autoptr (WplRanks) ranks = wpl_ranks_new (trace, INT64_MIN, INT64_MAX, NULL);
  g_autoptr (WplReport) report = wpl_ranks_build_report (ranks, &(WplScope) WPL_SCOPE_ALL, NULL);

  check_text (wpl_report_find_fact (report, "verdict").text);
  for (guint i = 0; i < ranks->ranks->len; i++) {
    const WplRank *rank = &g_array_index (ranks->ranks, WplRank, i);

    g_assert_cmpint (rank->exposed_ns, <=, rank->communication_ns);
    g_assert_cmpint (rank->waiting_ns, <=, rank->communication_ns);
  }
}

static void
query_measurements (WplTrace *trace)
{
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (trace);
  g_autoptr (GBytes) cubin = wpl_measurements_dup_cubin (measurements, 1);

  g_array_unref (wpl_measurements_dup_launches (measurements));
  g_array_unref (wpl_measurements_dup_functions (measurements));
  g_array_unref (wpl_measurements_dup_metrics (measurements, 0));
  g_array_unref (wpl_measurements_dup_samples (measurements, 0));
  g_array_unref (wpl_measurements_dup_counts (measurements, 0));
  g_array_unref (wpl_measurements_dup_lines (measurements, 0));
}

void
wpl_fuzz_query_trace (WplTrace *trace)
{
  WplFilter all = WPL_FILTER_ALL;
  WplFilter part = {.touching = TRUE};

  query_events (trace, &all, WPL_CURSOR_FORWARD);
  query_summary (trace, &all);
  query_ranks (trace);
  query_measurements (trace);

  wpl_trace_get_span (trace, &part.start_ns, &part.end_ns);
  if (part.end_ns > part.start_ns) {
    query_frame (trace, &part);
    part.start_ns += (part.end_ns - part.start_ns) / 3;
    part.end_ns -= (part.end_ns - part.start_ns) / 2;
    query_frame (trace, &part);
    query_events (trace, &part, WPL_CURSOR_BACKWARD);
    query_summary (trace, &part);
  }
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++)
    check_text (wpl_trace_get_problem (trace, i).message);
}
