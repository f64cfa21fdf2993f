/* Files that are opened together become one timeline if they are ranks of one job, and a tab each
 * otherwise. Telling which may take converting two of them, so a worker does it.
 */
#include <glib/gi18n.h>

#include "import/file-set.h"
#include "import/import.h"
#include "ui/window-private.h"

#define PATIENCE_MS 500

static gpointer
compare_files (WplTrace *unused, gpointer input, GCancellable *cancellable)
{
  GStrv paths = input;

  return GINT_TO_POINTER (g_file_test (paths[0], G_FILE_TEST_IS_REGULAR) &&
                          g_file_test (paths[1], G_FILE_TEST_IS_REGULAR) &&
                          wpl_import_is_one_job (paths[0], paths[1], NULL, NULL, cancellable));
}

static void
open_files (gpointer owner, WplTrace *unused, gpointer input, gpointer is_one_job)
{
  WplWindow *self = owner;
  g_autofree char *set = is_one_job ? wpl_file_set_join (input) : NULL;

  g_clear_handle_id (&self->several_timer, g_source_remove);
  if (set != NULL)
    wpl_window_open_trace (self, set);
  for (GStrv path = input; set == NULL && *path != NULL; path++)
    wpl_window_open (self, *path);
}

static void
ask_for_patience (gpointer data)
{
  WplWindow *self = data;

  self->several_timer = 0;
  wpl_window_show_message (self, _ ("Reading the files to see whether they are of one job…"));
}

static void
free_paths (gpointer paths)
{
  g_strfreev (paths);
}

void
wpl_window_open_several (WplWindow *self, const char *const *paths)
{
  static const WplJobType type = {compare_files, open_files, free_paths};

  if (paths[0] == NULL || paths[1] == NULL) {
    if (paths[0] != NULL)
      wpl_window_open (self, paths[0]);
    return;
  }
  wpl_job_queue (&self->several_job, &type, self, NULL, g_strdupv ((GStrv) paths));
  if (self->several_timer == 0)
    self->several_timer = g_timeout_add_once (PATIENCE_MS, ask_for_patience, self);
}
