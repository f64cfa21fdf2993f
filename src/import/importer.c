#include "import/importer.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"

gboolean
wpl_importer_tick (WplImporter *importer, double fraction, GError **error)
{
  if (importer->progress)
    importer->progress (CLAMP (fraction, 0.0, 1.0), importer->user_data);
  return !g_cancellable_set_error_if_cancelled (importer->cancellable, error);
}

gssize
wpl_importer_read (WplImporter *importer, void *buffer, size_t size, GError **error)
{
  if (!wpl_importer_tick (importer, wpl_source_get_fraction (importer->source), error))
    return -1;
  return wpl_source_read (importer->source, buffer, size, error);
}

void
wpl_importer_add_problem (WplImporter *importer, WplSeverity severity, const char *kind,
                          int64_t count, const char *message)
{
  WplProblem problem = {.kind = kind, .message = message, .severity = severity, .count = count};

  if (count != 0)
    wpl_writer_add_problem (importer->writer, &problem);
}

gboolean
wpl_import_fail (GError **error, int code, const char *name, const char *format, ...)
{
  g_autofree char *shown = g_filename_display_name (name);
  g_autofree char *reason = NULL;
  va_list arguments;

  va_start (arguments, format);
  reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, WPL_ERROR, code, _ ("Cannot read %s: %s"), shown, reason);
  return FALSE;
}
