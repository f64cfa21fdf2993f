/* Writes a trace. Every commit leaves a whole trace on disk, which others may read meanwhile, so
 * there is no finishing pass to lose.
 *
 * Times are on the source's own clock, whatever its zero. The first failure sticks: later calls do
 * nothing, and wpl_writer_commit() and wpl_writer_finish() report it. One thread at a time.
 */
#pragma once

#include <gio/gio.h>

#include "store/model.h"

/* A longer string is cut to this, and the trace says so. */
#define WPL_MAX_STRING_BYTES (1 << 20)

typedef struct WplWriter WplWriter;

typedef enum {
  WPL_WRITER_OVERWRITE = 1 << 0,
  /* Events come in any order. They are sorted in bounded memory, through a temporary file, and
   * reach the trace in wpl_writer_finish(), enclosing intervals above those that they enclose.
   * Without this flag, events should come roughly in time order: any order is still correct, but
   * late ones may take extra lanes. */
  WPL_WRITER_UNORDERED = 1 << 1,
} WplWriterFlags;

WplWriter *wpl_writer_new (const char *path, WplWriterFlags flags, GError **error);

/* Without wpl_writer_finish(), the file keeps what was committed and reads as interrupted. */
void wpl_writer_free (WplWriter *writer);

/* The time that readers show as 0. Unless set, it is the start of the earliest event. */
void wpl_writer_set_origin (WplWriter *writer, int64_t origin_ns);

void wpl_writer_set_meta (WplWriter *writer, const char *key, const char *value);

/* Equal values get equal ids. NULL and "" are 0. Invalid UTF-8 is replaced with U+FFFD. */
WplId wpl_writer_intern_string (WplWriter *writer, const char *text);
WplId wpl_writer_intern_site (WplWriter *writer, const WplSite *site);
WplId wpl_writer_intern_stack_frame (WplWriter *writer, const WplStackFrame *frame);

/* Finds the track with this identity, or adds it. */
WplId wpl_writer_intern_track (WplWriter *writer, const WplTrack *track);
WplId wpl_writer_add_process (WplWriter *writer, const WplProcess *process);
WplId wpl_writer_add_device (WplWriter *writer, const WplDevice *device);

/* For what is learnt late, such as names and exit statuses. The pointer lives until the next call
 * that adds something or commits. A track's identity must not change. */
WplTrack *wpl_writer_edit_track (WplWriter *writer, WplId track);
WplProcess *wpl_writer_edit_process (WplWriter *writer, WplId process);
WplDevice *wpl_writer_edit_device (WplWriter *writer, WplId device);

/* Names every track of a thread, present and future. */
void wpl_writer_name_thread (WplWriter *writer, WplId process, int64_t thread_id, const char *name);

/* An event that ends before it starts, or lies beyond WPL_TIME_LIMIT_NS, is counted as a problem
 * and left out. */
void wpl_writer_add_event (WplWriter *writer, const WplEvent *event);

gboolean wpl_writer_has_events (const WplWriter *writer);

/* Problems of equal kind, process and message are one problem: counts add up, and spans join. */
void wpl_writer_add_problem (WplWriter *writer, const WplProblem *problem);

/* Lets wpl_writer_finish() on unordered events report its progress (0 to 1) and be cancelled. */
typedef void (*WplProgressFunc) (double fraction, gpointer user_data);
void wpl_writer_set_progress (WplWriter *writer, WplProgressFunc progress, gpointer user_data,
                              GCancellable *cancellable);

/* For unordered events: writes out those so far and ends every track that exists, which frees their
 * memory. Later events must lie on new tracks, of new devices. */
void wpl_writer_end_tracks (WplWriter *writer);

gboolean wpl_writer_commit (WplWriter *writer, GError **error);

/* Commits, marks the trace complete and leaves it as one file. Only freeing may follow. */
gboolean wpl_writer_finish (WplWriter *writer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplWriter, wpl_writer_free)
