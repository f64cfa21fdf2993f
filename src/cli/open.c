#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/paths.h"
#include "cli/command.h"
#include "cli/terminal.h"

static gboolean
has_display (void)
{
  static const char *const variables[] = {"DISPLAY", "WAYLAND_DISPLAY", "BROADWAY_DISPLAY"};

  for (size_t i = 0; i < G_N_ELEMENTS (variables); i++) {
    const char *value = g_getenv (variables[i]);

    if (value && *value)
      return TRUE;
  }
  return FALSE;
}

static int
run_open (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_open_command, NULL);
  g_autoptr (GPtrArray) command = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GError) error = NULL;

  if (!wpl_command_parse (&wpl_open_command, parser, &argc, &argv, 0, G_MAXINT))
    return WPL_STATUS_BAD_INPUT;

  for (int i = 1; i < argc; i++) {
    if (access (argv[i], R_OK) != 0) {
      wpl_terminal_print_error (_ ("Cannot read %s: %s."), argv[i], g_strerror (errno));
      return WPL_STATUS_BAD_INPUT;
    }
    /* An absolute path is taken for neither an option nor a URI. */
    g_ptr_array_add (command, g_canonicalize_filename (argv[i], NULL));
  }

  char *window = wpl_paths_find_part (WPL_PART_GUI, &error);
  if (!window)
    return wpl_terminal_fail (error);
  g_ptr_array_insert (command, 0, window);

  if (!has_display ()) {
    wpl_terminal_print_error (
        _ ("There is no display for the window: neither DISPLAY nor WAYLAND_DISPLAY is set.\n"
           "Copy the trace to a desktop, or use “warpline summary” and “warpline render” here."));
    return WPL_STATUS_BAD_INPUT;
  }

  execv (window, (char **) command->pdata);
  wpl_terminal_print_error (_ ("Cannot start %s: %s."), window, g_strerror (errno));
  return WPL_STATUS_BAD_INPUT;
}

const WplCommand wpl_open_command = {
    .name = "open",
    .arguments = N_ ("[FILE…]"),
    .purpose = N_ ("Open traces in the window"),
    .description =
        N_ ("Starts the window, with a tab for each FILE. A folder, or the files of one\n"
            "job's ranks, open as one timeline. Files may be in any format that Warpline\n"
            "reads."),
    .examples = N_ ("  warpline open\n"
                    "  warpline open before.warp after.warp\n"
                    "  warpline open trace.json.gz"),
    .run = run_open,
};
