/* What the writers of the formats share. */
#pragma once

#include <zlib.h>

#include "export/export.h"
#include "query/cursor.h"

typedef struct {
  WplTrace *trace;
  WplOutputFile *output;
  const WplExportOptions *options;
  WplFilter filter;
  const WplScopeWork *work; /* NULL unless a range narrows the filter further */

  GString *buffer; /* a format that is a stream appends here */
  gzFile stream;
  int64_t n_done;
  int64_t n_events;
} WplExporter;

/* Like wpl_cursor_next(), for a cursor over the exporter's filter. */
gboolean wpl_exporter_next (const WplExporter *exporter, WplCursor *cursor, WplEvent *event);

/* Call it after each event or row. It writes a full buffer out, and reports progress. */
gboolean wpl_exporter_advance (WplExporter *exporter, GError **error);

gboolean wpl_export_perfetto (WplExporter *exporter, GError **error);
gboolean wpl_export_chrome (WplExporter *exporter, GError **error);
gboolean wpl_export_sqlite (WplExporter *exporter, GError **error);
gboolean wpl_export_csv (WplExporter *exporter, GError **error);
gboolean wpl_export_html (WplExporter *exporter, GError **error);
