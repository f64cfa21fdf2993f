/* Writes a trace in other tools' formats, streaming, so that memory does not grow with the number
 * of events. docs/sql.md says what each format keeps. HTML is a report instead, as in
 * docs/sharing.md. Any thread may call.
 */
#pragma once

#include <gio/gio.h>

#include "analysis/scope.h"
#include "base/output-file.h"
#include "store/writer.h"

typedef enum {
  WPL_EXPORT_PERFETTO,
  WPL_EXPORT_CHROME,
  WPL_EXPORT_SQLITE,
  WPL_EXPORT_CSV,
  WPL_EXPORT_HTML,
  WPL_N_EXPORT_FORMATS
} WplExportFormat;

typedef struct {
  WplExportFormat format;
  WplFilter filter;  /* only its window of time counts */
  const char *table; /* for CSV; NULL for all events */
  gboolean gzip;     /* not for SQLite */

  const char *title;     /* for HTML; nullable */
  const WplScope *scope; /* where the filter's window stands for a range; nullable */

  WplProgressFunc progress; /* these three are nullable */
  gpointer progress_data;
  GCancellable *cancellable;
} WplExportOptions;

/* Such as ".pftrace". */
const char *wpl_export_format_get_suffix (WplExportFormat format);

gboolean wpl_export_format_parse (const char *id, WplExportFormat *format, GError **error);

/* From a file name's suffix, before any ".gz". */
gboolean wpl_export_format_guess (const char *path, WplExportFormat *format);

/* Writes and commits `output`, unless a run is being recorded into its path. */
gboolean wpl_export (WplTrace *trace, WplOutputFile *output, const WplExportOptions *options,
                     GError **error);
