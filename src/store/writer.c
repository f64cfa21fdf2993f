#include "store/writer.h"

#include <glib/gi18n-lib.h>
#include <stddef.h>
#include <string.h>

#include "base/read-ahead.h"
#include "store/database.h"
#include "store/interner.h"
#include "store/problem-log.h"
#include "store/sorter.h"
#include "store/track-writer.h"

#define SORTED_RUN_EVENTS (1 << 19)

#define N_SITE_WORDS (sizeof (WplSite) / sizeof (uint32_t))
G_STATIC_ASSERT (N_SITE_WORDS <= 32);
#define EVENTS_PER_PROGRESS_REPORT 65536

/* The members of a WplTrack that are its identity, which have no padding between them. */
#define TRACK_KEY_SIZE (offsetof (WplTrack, label) + sizeof (WplId))
G_STATIC_ASSERT (TRACK_KEY_SIZE == 5 * sizeof (uint32_t) + sizeof (int64_t));

typedef struct {
  WplTrack track;
  WplTrackWriter *events; /* NULL once the track has ended */
  WplId busy_track;       /* derived tracks that this one feeds, once it has */
  WplId copy_tracks[WPL_N_COPY_KINDS];
} Track;

typedef struct {
  int64_t process;
  int64_t thread_id;
} ThreadKey;

struct WplWriter {
  WplSink *sink;
  WplForestContext context;
  WplProblemLog *problems;

  WplInterner *string_ids;
  WplInterner *site_ids;
  WplInterner *frame_ids;
  WplInterner *track_ids;
  WplInterner *thread_ids;

  /* Indexed by id, so the first element of each is unused. */
  GArray *sites;              /* WplSiteKinds */
  GArray *processes;          /* WplProcess */
  GArray *devices;            /* WplDevice */
  GPtrArray *tracks;          /* Track */
  GArray *thread_names;       /* WplId */
  gboolean directory_changed; /* any of the last four */

  WplId n_ended_tracks; /* the first ones */
  WplId busy_site;
  gboolean has_events;
  int64_t origin_ns;
  gboolean origin_fixed;
  gboolean origin_changed;

  WplSorter *sorter; /* NULL unless events are unordered */
  int64_t n_unsorted;
  WplProgressFunc progress;
  gpointer progress_data;
  GCancellable *cancellable;
};

static void
track_free (gpointer data)
{
  Track *track = data;

  if (track && track->events)
    wpl_track_writer_free (track->events);
  g_free (track);
}

static GArray *
new_array_by_id (size_t element_size)
{
  return g_array_set_size (g_array_new (FALSE, TRUE, (guint) element_size), 1);
}

static void
start_sorter (WplWriter *writer)
{
  g_autofree char *folder = g_path_get_dirname (writer->sink->path);

  g_clear_pointer (&writer->sorter, wpl_sorter_free);
  writer->sorter = wpl_sorter_new (folder, SORTED_RUN_EVENTS);
  writer->n_unsorted = 0;
}

WplWriter *
wpl_writer_new (const char *path, WplWriterFlags flags, GError **error)
{
  WplSink *sink = wpl_sink_new (path, flags, error);

  if (!sink)
    return NULL;

  WplWriter *writer = g_new0 (WplWriter, 1);

  writer->sink = sink;
  writer->problems = wpl_problem_log_new ();
  writer->string_ids = wpl_interner_new ();
  writer->site_ids = wpl_interner_new ();
  writer->frame_ids = wpl_interner_new ();
  writer->track_ids = wpl_interner_new ();
  writer->thread_ids = wpl_interner_new ();
  writer->sites = new_array_by_id (sizeof (WplSiteKinds));
  writer->processes = new_array_by_id (sizeof (WplProcess));
  writer->devices = new_array_by_id (sizeof (WplDevice));
  writer->thread_names = new_array_by_id (sizeof (WplId));
  writer->tracks = g_ptr_array_new_with_free_func (track_free);
  g_ptr_array_add (writer->tracks, NULL);
  writer->context = (WplForestContext){sink, writer->sites, wpl_site_stats_builder_new ()};
  writer->origin_ns = INT64_MAX;
  if (flags & WPL_WRITER_UNORDERED)
    start_sorter (writer);
  return writer;
}

void
wpl_writer_free (WplWriter *writer)
{
  g_clear_object (&writer->cancellable);
  g_clear_pointer (&writer->sorter, wpl_sorter_free);
  g_ptr_array_unref (writer->tracks);
  g_array_unref (writer->thread_names);
  g_array_unref (writer->devices);
  g_array_unref (writer->processes);
  g_array_unref (writer->sites);
  wpl_interner_free (writer->thread_ids);
  wpl_interner_free (writer->track_ids);
  wpl_interner_free (writer->frame_ids);
  wpl_interner_free (writer->site_ids);
  wpl_interner_free (writer->string_ids);
  wpl_site_stats_builder_free (writer->context.stats_builder);
  wpl_problem_log_free (writer->problems);
  wpl_sink_free (writer->sink);
  g_free (writer);
}

sqlite3 *
wpl_writer_get_database (WplWriter *writer)
{
  return writer->sink->database;
}

void
wpl_writer_set_origin (WplWriter *writer, int64_t origin_ns)
{
  writer->origin_ns = CLAMP (origin_ns, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS);
  writer->origin_fixed = writer->origin_changed = TRUE;
}

void
wpl_writer_set_meta (WplWriter *writer, const char *key, const char *value)
{
  g_autofree char *valid = value ? g_utf8_make_valid (value, -1) : NULL;

  wpl_sink_put_meta (writer->sink, key, valid);
}

void
wpl_writer_set_progress (WplWriter *writer, WplProgressFunc progress, gpointer user_data,
                         GCancellable *cancellable)
{
  writer->progress = progress;
  writer->progress_data = user_data;
  g_set_object (&writer->cancellable, cancellable);
}

void
wpl_writer_add_problem (WplWriter *writer, const WplProblem *problem)
{
  g_return_if_fail (problem->kind != NULL && problem->message != NULL);

  wpl_problem_log_add (writer->problems, problem);
}

static void
note_problem (WplWriter *writer, const char *kind, WplSeverity severity, const char *message)
{
  wpl_writer_add_problem (writer, &(WplProblem){kind, message, severity, .count = 1});
}

WplId
wpl_writer_intern_string (WplWriter *writer, const char *text)
{
  if (!text || !*text)
    return 0;

  size_t length = strnlen (text, WPL_MAX_STRING_BYTES);
  WplId id = wpl_interner_find (writer->string_ids, text, length);

  if (G_LIKELY (id))
    return id;
  if (text[length] != '\0')
    note_problem (writer, "long-name", WPL_SEVERITY_WARNING,
                  _ ("A name was longer than 1 MiB, and was cut to that."));

  sqlite3_stmt *statement = writer->sink->statements[WPL_SINK_PUT_STRING];

  id = wpl_interner_add (writer->string_ids, text, length);
  sqlite3_bind_int64 (statement, 1, id);
  sqlite3_bind_text (statement, 2, g_utf8_make_valid (text, (gssize) length), -1, g_free);
  wpl_sink_run (writer->sink, statement);
  return id;
}

/* Most members of most sites are 0. The key is a mask of the others, then their values. */
static size_t
pack_site (const WplSite *site, uint32_t key[N_SITE_WORDS + 1])
{
  uint32_t words[N_SITE_WORDS];
  uint32_t mask = 0;
  size_t length = 1;

  memcpy (words, site, sizeof words);
  for (size_t i = 0; i < N_SITE_WORDS; i++) {
    key[length] = words[i];
    length += words[i] != 0;
    mask = mask << 1 | (words[i] != 0);
  }
  key[0] = mask;
  return length * sizeof *key;
}

WplId
wpl_writer_intern_site (WplWriter *writer, const WplSite *site)
{
  g_return_val_if_fail (site->kind < WPL_N_KINDS, 0);

  uint32_t key[N_SITE_WORDS + 1];
  size_t size = pack_site (site, key);
  WplId id = wpl_interner_find (writer->site_ids, key, size);

  if (G_UNLIKELY (!id)) {
    WplSiteKinds kinds = {(uint8_t) site->kind, (uint8_t) MIN (site->copy_kind, UINT8_MAX)};

    id = wpl_interner_add (writer->site_ids, key, size);
    g_array_append_val (writer->sites, kinds);
    wpl_sink_put_record (writer->sink, WPL_RECORD_SITE, id, site);
  }
  return id;
}

WplId
wpl_writer_intern_stack_frame (WplWriter *writer, const WplStackFrame *frame)
{
  WplId id = wpl_interner_find (writer->frame_ids, frame, sizeof *frame);

  if (!id) {
    id = wpl_interner_add (writer->frame_ids, frame, sizeof *frame);
    wpl_sink_put_record (writer->sink, WPL_RECORD_STACK_FRAME, id, frame);
  }
  return id;
}

WplId
wpl_writer_intern_track (WplWriter *writer, const WplTrack *track)
{
  g_return_val_if_fail (track->kind < WPL_N_TRACK_KINDS, 0);

  WplId id = wpl_interner_find (writer->track_ids, track, TRACK_KEY_SIZE);

  if (G_UNLIKELY (!id)) {
    Track *entry = g_new0 (Track, 1);

    id = wpl_interner_add (writer->track_ids, track, TRACK_KEY_SIZE);
    entry->track = *track;
    entry->events = wpl_track_writer_new (&writer->context, id, writer->sorter != NULL);
    g_ptr_array_add (writer->tracks, entry);
    writer->directory_changed = TRUE;
  }
  return id;
}

WplId
wpl_writer_add_process (WplWriter *writer, const WplProcess *process)
{
  writer->directory_changed = TRUE;
  return g_array_append_vals (writer->processes, process, 1)->len - 1;
}

WplId
wpl_writer_add_device (WplWriter *writer, const WplDevice *device)
{
  writer->directory_changed = TRUE;
  return g_array_append_vals (writer->devices, device, 1)->len - 1;
}

static inline Track *
get_track (const WplWriter *writer, WplId id)
{
  return g_ptr_array_index (writer->tracks, id);
}

WplTrack *
wpl_writer_edit_track (WplWriter *writer, WplId track)
{
  g_assert (track > 0 && track < writer->tracks->len);

  writer->directory_changed = TRUE;
  return &get_track (writer, track)->track;
}

WplProcess *
wpl_writer_edit_process (WplWriter *writer, WplId process)
{
  g_assert (process > 0 && process < writer->processes->len);

  writer->directory_changed = TRUE;
  return &g_array_index (writer->processes, WplProcess, process);
}

WplDevice *
wpl_writer_edit_device (WplWriter *writer, WplId device)
{
  g_assert (device > 0 && device < writer->devices->len);

  writer->directory_changed = TRUE;
  return &g_array_index (writer->devices, WplDevice, device);
}

void
wpl_writer_name_thread (WplWriter *writer, WplId process, int64_t thread_id, const char *name)
{
  ThreadKey key = {process, thread_id};
  WplId thread = wpl_interner_find (writer->thread_ids, &key, sizeof key);

  if (!thread) {
    thread = wpl_interner_add (writer->thread_ids, &key, sizeof key);
    g_array_set_size (writer->thread_names, thread + 1);
  }
  g_array_index (writer->thread_names, WplId, thread) = wpl_writer_intern_string (writer, name);
  writer->directory_changed = TRUE;
}

static void
add_to_busy_track (WplWriter *writer, Track *source, const WplEvent *event)
{
  if (G_UNLIKELY (!source->busy_track)) {
    source->busy_track = wpl_writer_intern_track (
        writer, &(WplTrack){.kind = WPL_TRACK_BUSY, .device = source->track.device});
    if (!writer->busy_site)
      writer->busy_site = wpl_writer_intern_site (writer, &(WplSite){.kind = WPL_KIND_BUSY});
  }
  if (G_UNLIKELY (source->busy_track <= writer->n_ended_tracks))
    return;
  wpl_track_writer_unite (get_track (writer, source->busy_track)->events,
                          (WplInterval){event->start_ns, event->end_ns}, writer->busy_site);
}

static void
add_to_copy_track (WplWriter *writer, Track *source, const WplEvent *event, uint32_t copy_kind)
{
  if (copy_kind >= WPL_N_COPY_KINDS)
    copy_kind = WPL_COPY_UNKNOWN;
  if (!source->copy_tracks[copy_kind]) {
    WplTrack track = {WPL_TRACK_COPIES, source->track.process, source->track.device,
                      .native_id = copy_kind};

    source->copy_tracks[copy_kind] = wpl_writer_intern_track (writer, &track);
  }
  wpl_track_writer_add (get_track (writer, source->copy_tracks[copy_kind])->events, event);
}

static void
store_event (WplWriter *writer, const WplEvent *event)
{
  Track *track = get_track (writer, event->track);
  const WplSiteKinds *site = &g_array_index (writer->sites, WplSiteKinds, event->site);

  wpl_track_writer_add (track->events, event);
  if (site->kind == WPL_KIND_MEMCPY)
    add_to_copy_track (writer, track, event, site->copy_kind);
  if (WPL_KINDS (site->kind) & WPL_KINDS_GPU_WORK)
    add_to_busy_track (writer, track, event);
}

void
wpl_writer_add_event (WplWriter *writer, const WplEvent *event)
{
  g_return_if_fail (event->track > writer->n_ended_tracks && event->track < writer->tracks->len);
  g_return_if_fail (event->site > 0 && event->site < writer->sites->len);
  g_return_if_fail (!wpl_track_is_derived (&get_track (writer, event->track)->track));

  if (G_UNLIKELY (writer->sink->error))
    return;
  if (G_UNLIKELY (event->end_ns < event->start_ns || event->start_ns < -WPL_TIME_LIMIT_NS ||
                  event->end_ns > WPL_TIME_LIMIT_NS)) {
    note_problem (writer, "impossible-times", WPL_SEVERITY_LOSS,
                  _ ("Records that end before they start, or lie centuries away, were left out."));
    return;
  }
  writer->has_events = TRUE;
  if (!writer->origin_fixed && event->start_ns < writer->origin_ns) {
    writer->origin_ns = event->start_ns;
    writer->origin_changed = TRUE;
  }

  if (writer->sorter) {
    wpl_sorter_add (writer->sorter, event);
    writer->n_unsorted++;
  } else {
    store_event (writer, event);
  }
}

gboolean
wpl_writer_has_events (const WplWriter *writer)
{
  return writer->has_events;
}

static void
put_track (WplWriter *writer, WplId id)
{
  WplTrack track = get_track (writer, id)->track;

  if (wpl_track_is_thread (&track)) {
    ThreadKey key = {track.process, track.native_id};
    WplId name = g_array_index (writer->thread_names, WplId,
                                wpl_interner_find (writer->thread_ids, &key, sizeof key));

    track.name = name ? name : track.name;
  }
  wpl_sink_put_record (writer->sink, WPL_RECORD_TRACK, id, &track);
}

static void
put_directory (WplWriter *writer)
{
  WplSink *sink = writer->sink;

  if (writer->directory_changed) {
    for (WplId id = 1; id < writer->processes->len; id++)
      wpl_sink_put_record (sink, WPL_RECORD_PROCESS, id,
                           &g_array_index (writer->processes, WplProcess, id));
    for (WplId id = 1; id < writer->devices->len; id++)
      wpl_sink_put_record (sink, WPL_RECORD_DEVICE, id,
                           &g_array_index (writer->devices, WplDevice, id));
    for (WplId id = 1; id < writer->tracks->len; id++)
      put_track (writer, id);
  }
  if (writer->origin_changed) {
    g_autofree char *origin = g_strdup_printf ("%" G_GINT64_FORMAT, writer->origin_ns);

    wpl_sink_put_meta (sink, WPL_META_ORIGIN, origin);
  }
  writer->directory_changed = writer->origin_changed = FALSE;
  wpl_problem_log_flush (writer->problems, sink);
}

static void
check_sorter (WplWriter *writer)
{
  if (writer->sorter && wpl_sorter_get_error (writer->sorter))
    wpl_sink_fail (writer->sink, wpl_sorter_get_error (writer->sorter));
}

gboolean
wpl_writer_commit (WplWriter *writer, GError **error)
{
  check_sorter (writer);
  for (WplId id = writer->n_ended_tracks + 1; id < writer->tracks->len; id++)
    wpl_track_writer_flush (get_track (writer, id)->events);
  put_directory (writer);
  return wpl_sink_commit (writer->sink, FALSE, error);
}

static gboolean
take_sorted (gpointer sorter, gpointer event)
{
  return wpl_sorter_take (sorter, event);
}

static void
drain_sorter (WplWriter *writer)
{
  WplSink *sink = writer->sink;
  WplReadAhead *merged = wpl_read_ahead_new (sizeof (WplEvent), take_sorted, writer->sorter);
  const WplEvent *event;

  for (int64_t done = 0; !sink->error && (event = wpl_read_ahead_next (merged)); done++) {
    if (done % EVENTS_PER_PROGRESS_REPORT == 0) {
      if (writer->progress)
        writer->progress ((double) done / (double) writer->n_unsorted, writer->progress_data);
      g_cancellable_set_error_if_cancelled (writer->cancellable, &sink->error);
    }
    store_event (writer, event);
  }
  wpl_read_ahead_free (merged);
  check_sorter (writer);
}

static void
end_tracks (WplWriter *writer)
{
  if (writer->sorter)
    drain_sorter (writer);
  while (writer->n_ended_tracks + 1 < writer->tracks->len) {
    Track *track = get_track (writer, ++writer->n_ended_tracks);

    wpl_track_writer_finish (track->events, !wpl_track_is_derived (&track->track));
    g_clear_pointer (&track->events, wpl_track_writer_free);
  }
}

void
wpl_writer_end_tracks (WplWriter *writer)
{
  g_return_if_fail (writer->sorter != NULL);

  end_tracks (writer);
  start_sorter (writer);
}

gboolean
wpl_writer_finish (WplWriter *writer, GError **error)
{
  /* Sorting takes memory too, and no name or site will be looked up again. */
  wpl_interner_forget (writer->string_ids);
  wpl_interner_forget (writer->site_ids);
  end_tracks (writer);
  put_directory (writer);
  wpl_sink_put_meta (writer->sink, WPL_META_STATE, WPL_STATE_COMPLETE);
  return wpl_sink_commit (writer->sink, TRUE, error);
}
