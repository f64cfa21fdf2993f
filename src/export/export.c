#include "export/exporter.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "query/stats.h"
#include "store/journal.h"

#define BUFFER_BYTES (256 * 1024)
#define EVENTS_BETWEEN_REPORTS 4096

static const struct {
  const char *id;
  const char *suffixes[5];
  gboolean (*write) (WplExporter *exporter, GError **error);
} formats[WPL_N_EXPORT_FORMATS] = {
    [WPL_EXPORT_PERFETTO] = {"perfetto",
                             {".pftrace", ".perfetto-trace", ".perfetto", ".pb"},
                             wpl_export_perfetto},
    [WPL_EXPORT_CHROME] = {"chrome", {".json"}, wpl_export_chrome},
    [WPL_EXPORT_SQLITE] = {"sqlite", {".sqlite", ".sqlite3", ".db"}, wpl_export_sqlite},
    [WPL_EXPORT_CSV] = {"csv", {".csv"}, wpl_export_csv},
    [WPL_EXPORT_HTML] = {"html", {".html", ".htm"}, wpl_export_html},
};

const char *
wpl_export_format_get_suffix (WplExportFormat format)
{
  return formats[format].suffixes[0];
}

gboolean
wpl_export_format_parse (const char *id, WplExportFormat *format, GError **error)
{
  g_autoptr (GString) ids = g_string_new (NULL);

  for (*format = 0; *format < WPL_N_EXPORT_FORMATS; (*format)++) {
    if (g_ascii_strcasecmp (formats[*format].id, id) == 0)
      return TRUE;
    g_string_append_printf (ids, "%s%s", ids->len ? ", " : "", formats[*format].id);
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
               _ ("There is no format “%s”. The formats are: %s."), id, ids->str);
  return FALSE;
}

gboolean
wpl_export_format_guess (const char *path, WplExportFormat *format)
{
  g_autofree char *name = g_ascii_strdown (path, -1);

  if (g_str_has_suffix (name, ".gz"))
    name[strlen (name) - strlen (".gz")] = '\0';
  for (*format = 0; *format < WPL_N_EXPORT_FORMATS; (*format)++)
    for (const char *const *suffix = formats[*format].suffixes; *suffix; suffix++)
      if (g_str_has_suffix (name, *suffix))
        return TRUE;
  return FALSE;
}

static gboolean
write_buffer (WplExporter *exporter, GError **error)
{
  GString *buffer = exporter->buffer;

  if (gzfwrite (buffer->str, 1, buffer->len, exporter->stream) != buffer->len)
    return wpl_output_file_fail (exporter->output, g_strerror (errno), error);
  g_string_truncate (buffer, 0);
  return TRUE;
}

gboolean
wpl_exporter_advance (WplExporter *exporter, GError **error)
{
  const WplExportOptions *options = exporter->options;

  if (++exporter->n_done % EVENTS_BETWEEN_REPORTS == 0 && options->progress)
    options->progress (MIN ((double) exporter->n_done / (double) MAX (exporter->n_events, 1), 1),
                       options->progress_data);
  return exporter->buffer->len < BUFFER_BYTES || write_buffer (exporter, error);
}

gboolean
wpl_exporter_next (const WplExporter *exporter, WplCursor *cursor, WplEvent *event)
{
  while (wpl_cursor_next (cursor, event))
    if (!exporter->work || wpl_scope_work_contains (exporter->work, event))
      return TRUE;
  return FALSE;
}

static int64_t
count_events (const WplExporter *exporter)
{
  g_autofree WplTally *tallies = wpl_stats_by_site (exporter->trace, &exporter->filter, NULL);
  int64_t count = 0;

  for (WplId site = 1; site <= wpl_trace_get_n_sites (exporter->trace); site++)
    count += tallies[site].count;
  return count;
}

static gboolean
write_stream (WplExporter *exporter, GError **error)
{
  int fd = fcntl (wpl_output_file_get_fd (exporter->output), F_DUPFD_CLOEXEC, 0);

  /* With "T", zlib writes the bytes as they are. */
  exporter->stream = gzdopen (fd, exporter->options->gzip ? "wb3" : "wbT");
  if (!exporter->stream)
    return wpl_output_file_fail (exporter->output, g_strerror (errno), error);

  gboolean written =
      formats[exporter->options->format].write (exporter, error) && write_buffer (exporter, error);
  if (gzclose (exporter->stream) != Z_OK && written)
    return wpl_output_file_fail (exporter->output, g_strerror (errno), error);
  return written;
}

static gboolean
commit (WplOutputFile *output, const WplExportOptions *options, GError **error)
{
  const char *path = wpl_output_file_get_path (output);

  if ((path && !wpl_journal_check_no_writer (path, error)) ||
      !wpl_output_file_commit (output, error))
    return FALSE;
  /* The journal of a database that had this name would be applied to the new one. */
  if (path && options->format == WPL_EXPORT_SQLITE)
    wpl_journal_remove (path);
  return TRUE;
}

gboolean
wpl_export (WplTrace *trace, WplOutputFile *output, const WplExportOptions *options, GError **error)
{
  g_autoptr (GString) buffer = g_string_new (NULL);
  g_autoptr (WplScopeWork) work =
      options->scope && options->scope->occurrences && options->format != WPL_EXPORT_HTML
          ? wpl_scope_work_new (trace, options->scope, options->cancellable)
          : NULL;
  WplFilter window = work ? wpl_scope_work_get_filter (work) : options->filter;
  WplExporter exporter = {
      .trace = trace,
      .output = output,
      .options = options,
      .filter = {.start_ns = window.start_ns, .end_ns = window.end_ns},
      .work = work,
      .buffer = buffer,
  };

  exporter.n_events = count_events (&exporter);

  gboolean written = options->format == WPL_EXPORT_SQLITE
                         ? formats[options->format].write (&exporter, error)
                         : write_stream (&exporter, error);

  /* A cancelled cursor ends as if the trace did. */
  return written && !g_cancellable_set_error_if_cancelled (options->cancellable, error) &&
         commit (output, options, error);
}
