/* Private to import/: what the reader of one foreign format is given.
 *
 * A reader feeds `writer`, which takes events in any order, and sets WPL_META_SOURCE and, if the
 * source tells the wall time, WPL_META_EPOCH_NS. It recovers what it can and records what it
 * repaired or lost as problems; it fails only if there is nothing to show. Its caller finishes the
 * writer, and reports damage to the gzip layer.
 */
#pragma once

#include "import/source.h"
#include "store/writer.h"

/* Raise it whenever a reader's output changes, so that cached conversions are made again. */
#define WPL_IMPORTER_REVISION 6

typedef struct {
  const char *name; /* the file as the user named it, for messages */
  int fd;           /* the file itself, which is a regular one */
  WplSource *source;
  WplWriter *writer;
  GCancellable *cancellable; /* nullable */
  WplProgressFunc progress;  /* nullable; use wpl_importer_tick() */
  gpointer user_data;

  /* A reader that learns something too late may ask, once, to start again with an empty writer. */
  gboolean wants_second_try;
  gboolean is_second_try;
} WplImporter;

typedef gboolean (*WplReadFunc) (WplImporter *importer, GError **error);

/* Reports how far the reader is, from 0 to 1. Returns FALSE once it has been cancelled. */
gboolean wpl_importer_tick (WplImporter *importer, double fraction, GError **error);

/* wpl_source_read(), with a tick. */
gssize wpl_importer_read (WplImporter *importer, void *buffer, size_t size, GError **error);

/* Records a problem of the whole trace, unless `count` is 0. */
void wpl_importer_add_problem (WplImporter *importer, WplSeverity severity, const char *kind,
                               int64_t count, const char *message);

/* Sets a WPL_ERROR that reads "Cannot read NAME: " and then the reason. Returns FALSE. */
gboolean wpl_import_fail (GError **error, int code, const char *name, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* The readers. This one is given all that starts with `{` or `[`, after any white space. */
gboolean wpl_read_chrome (WplImporter *importer, GError **error);
