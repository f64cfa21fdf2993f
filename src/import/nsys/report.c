/* Nsight Systems' own format is closed, so the user's nsys turns it into SQLite. */
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "base/error.h"
#include "import/convert.h"
#include "import/importer.h"

#define MAX_COMPLAINT_CHARACTERS 400

/* What nsys printed, on one line and without its progress bar. */
static char *
dup_complaint (GBytes *output)
{
  size_t size = 0;
  const char *bytes = output ? g_bytes_get_data (output, &size) : NULL;
  g_autofree char *text = g_utf8_make_valid (bytes ? bytes : "", (gssize) size);
  g_auto (GStrv) lines = g_strsplit_set (text, "\r\n", -1);
  g_autoptr (GString) complaint = g_string_new (NULL);

  for (char **line = lines; *line; line++) {
    if (*g_strstrip (*line) && !g_str_has_prefix (*line, "Processing") && **line != '[')
      g_string_append_printf (complaint, complaint->len ? " %s" : "%s", *line);
  }
  return g_utf8_substring (complaint->str, 0,
                           MIN (g_utf8_strlen (complaint->str, -1), MAX_COMPLAINT_CHARACTERS));
}

const char *
wpl_convert_nsys_report (const WplConversion *conversion, const char *report, GError **error)
{
  const char *database = wpl_scratch_make_path (conversion->scratch, ".sqlite");
  g_autofree char *nsys = g_find_program_in_path ("nsys");
  g_autoptr (GSubprocess) child = NULL;
  g_autoptr (GBytes) output = NULL;
  g_autoptr (GError) failure = NULL;
  g_autofree char *complaint = NULL;

  if (!nsys) {
    wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, conversion->name,
                     _ ("it is an Nsight Systems report, a closed format that only nsys can "
                        "unpack, and nsys is not on PATH. Add it, or run “nsys export --type "
                        "sqlite FILE” where it is installed and open the .sqlite file."));
    return NULL;
  }
  child =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, &failure,
                        nsys, "export", "--type", "sqlite", "--output", database, report, NULL);
  if (child &&
      !g_subprocess_communicate (child, NULL, conversion->cancellable, &output, NULL, &failure)) {
    g_subprocess_force_exit (child);
    g_subprocess_wait (child, NULL, NULL);
  }
  if (g_cancellable_set_error_if_cancelled (conversion->cancellable, error))
    return NULL;

  /* A failed export leaves part of a database behind. */
  if (!failure && g_subprocess_get_successful (child) && access (database, R_OK) == 0)
    return database;
  complaint = failure ? g_strdup (failure->message) : dup_complaint (output);
  wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, conversion->name,
                   _ ("it is an Nsight Systems report, and %s could not export it. Run “nsys "
                      "export --type sqlite FILE” with an nsys at least as new as the report, and "
                      "open the .sqlite file.\nnsys said: %s"),
                   nsys, *complaint ? complaint : _ ("nothing"));
  return NULL;
}
