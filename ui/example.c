#include "ui/example.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/paths.h"

#define PROGRAM "examples/streams"
#define RECORDING "examples/streams.warp"

WplSettings *
wpl_example_new_settings (void)
{
  char *program = wpl_paths_find_data (PROGRAM);

  if (program == NULL)
    return NULL;

  WplSettings *settings = wpl_settings_new ();
  settings->command = g_new0 (char *, 2);
  settings->command[0] = program;
  settings->directory = g_path_get_dirname (program);
  return settings;
}

char *
wpl_example_find_recording (GError **error)
{
  char *path = wpl_paths_find_data (RECORDING);

  if (path == NULL)
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("%s is missing from Warpline’s data folder. Install Warpline again."),
                 RECORDING);
  return path;
}
