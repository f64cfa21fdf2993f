#include "store/track-writer.h"

/* CUPTI hands over a thread's records a buffer at a time, so they can be this many events late. */
#define LATE_EVENT_MEMORY 65536

/* Past this depth only a few lanes are tried, in turn, so that a pile of a million overlapping
 * events costs no more than a fixed amount each. */
#define MAX_SEARCHED_LANES 1024
#define N_DEEP_TRIES 16

typedef struct {
  WplCoverage coverage;
  WplForest *forest;
} Lane;

struct WplTrackWriter {
  WplForestContext *context;
  WplId track;
  uint32_t memory;
  GArray *lanes; /* Lane */
  uint32_t n_deep_tries;

  /* For a union: a stretch from before the lane's horizon, read back from the file. */
  WplInterval archive_span;
  WplCoverage archive;
};

static void
lane_clear (gpointer data)
{
  Lane *lane = data;

  wpl_coverage_clear (&lane->coverage);
  wpl_forest_free (lane->forest);
}

WplTrackWriter *
wpl_track_writer_new (WplForestContext *context, WplId track, gboolean sorted)
{
  WplTrackWriter *writer = g_new0 (WplTrackWriter, 1);

  writer->context = context;
  writer->track = track;
  writer->memory = sorted ? 0 : LATE_EVENT_MEMORY;
  writer->lanes = g_array_new (FALSE, FALSE, sizeof (Lane));
  g_array_set_clear_func (writer->lanes, lane_clear);
  return writer;
}

void
wpl_track_writer_free (WplTrackWriter *writer)
{
  wpl_coverage_clear (&writer->archive);
  g_array_unref (writer->lanes);
  g_free (writer);
}

static inline Lane *
ensure_lane (WplTrackWriter *writer, uint32_t depth)
{
  while (G_UNLIKELY (depth >= writer->lanes->len)) {
    Lane lane = {.forest = wpl_forest_new (writer->context, writer->track, writer->lanes->len)};

    wpl_coverage_init (&lane.coverage, writer->memory);
    g_array_append_val (writer->lanes, lane);
  }
  return &g_array_index (writer->lanes, Lane, depth);
}

static inline gboolean
try_lane (WplTrackWriter *writer, uint32_t depth, const WplEvent *event)
{
  Lane *lane = ensure_lane (writer, depth);

  if (!wpl_coverage_try_add (&lane->coverage, (WplInterval){event->start_ns, event->end_ns}))
    return FALSE;
  wpl_forest_add (lane->forest, event);
  return TRUE;
}

void
wpl_track_writer_add (WplTrackWriter *writer, const WplEvent *event)
{
  for (uint32_t depth = MIN (event->depth, MAX_SEARCHED_LANES - 1); depth < MAX_SEARCHED_LANES;
       depth++)
    if (try_lane (writer, depth, event))
      return;

  uint32_t n_deep = writer->lanes->len - MAX_SEARCHED_LANES;

  for (uint32_t i = 0; i < MIN (n_deep, N_DEEP_TRIES); i++)
    if (try_lane (writer, MAX_SEARCHED_LANES + writer->n_deep_tries++ % n_deep, event))
      return;
  try_lane (writer, writer->lanes->len, event);
}

static void
fill_gaps (WplForest *forest, WplCoverage *coverage, WplInterval rest, WplId site)
{
  WplInterval piece;

  while (wpl_coverage_fill_gap (coverage, &rest, &piece))
    if (!wpl_forest_try_extend (forest, piece))
      wpl_forest_add (
          forest, &(WplEvent){.start_ns = piece.start_ns, .end_ns = piece.end_ns, .site = site});
}

void
wpl_track_writer_unite (WplTrackWriter *writer, WplInterval interval, WplId site)
{
  Lane *lane = ensure_lane (writer, 0);
  int64_t horizon_ns = lane->coverage.horizon_ns;

  if (G_UNLIKELY (interval.start_ns < horizon_ns)) {
    WplInterval old = {interval.start_ns, MIN (interval.end_ns, horizon_ns)};

    if (!writer->archive.pages || old.start_ns < writer->archive_span.start_ns ||
        old.end_ns > writer->archive_span.end_ns) {
      wpl_coverage_clear (&writer->archive);
      wpl_coverage_init (&writer->archive, UINT32_MAX);
      writer->archive_span = old;
      wpl_forest_read_back (lane->forest, &writer->archive_span, horizon_ns, &writer->archive);
    }
    fill_gaps (lane->forest, &writer->archive, old, site);
    interval.start_ns = horizon_ns;
  }
  fill_gaps (lane->forest, &lane->coverage, interval, site);
}

void
wpl_track_writer_flush (WplTrackWriter *writer)
{
  for (guint depth = 0; depth < writer->lanes->len; depth++)
    wpl_forest_flush (g_array_index (writer->lanes, Lane, depth).forest);
}

static void
put_summary (WplTrackWriter *writer)
{
  WplSink *sink = writer->context->sink;
  WplSiteStatsBuilder *builder = writer->context->stats_builder;
  sqlite3_stmt *statement = sink->statements[WPL_SINK_PUT_SUMMARY];

  for (guint depth = 0; depth < writer->lanes->len; depth++)
    wpl_forest_add_totals (g_array_index (writer->lanes, Lane, depth).forest, builder);

  g_autoptr (WplBlock) stats = wpl_site_stats_builder_take (builder);

  for (uint32_t row = 0; row < stats->n_rows; row++) {
    WplTally tally = wpl_site_stats_get_tally (stats, row);

    sqlite3_bind_int64 (statement, 1, stats->columns[WPL_STATS_SITE][row]);
    sqlite3_bind_int64 (statement, 2, writer->track);
    sqlite3_bind_int64 (statement, 3, tally.count);
    sqlite3_bind_int64 (statement, 4, tally.total_ns);
    sqlite3_bind_int64 (statement, 5, tally.min_ns);
    sqlite3_bind_int64 (statement, 6, tally.max_ns);
    sqlite3_bind_int64 (statement, 7, tally.bytes);
    sqlite3_bind_double (statement, 8, tally.squares_ns2);
    wpl_sink_run (sink, statement);
  }
}

void
wpl_track_writer_finish (WplTrackWriter *writer, gboolean with_summary)
{
  for (guint depth = 0; depth < writer->lanes->len; depth++)
    wpl_forest_seal (g_array_index (writer->lanes, Lane, depth).forest);
  if (with_summary)
    put_summary (writer);
}
