/* warpline-collector: started by `warpline` and the window, never by people. */
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>

#include "base/paths.h"
#include "probe.h"
#include "session/preflight.h"
#include "session/program.h"
#include "supervisor.h"

#define CONTROL_FLAG "--control-fd="

int
main (int argc, char **argv)
{
  gint64 fd = -1;

  wpl_program_reserve_streams ();
  wpl_i18n_init ();

  if (argc >= 2 && g_str_equal (argv[1], "--probe")) {
    wpl_probe_print (argv[2]);
    return 0;
  }
  if (argc == 2 && g_str_has_prefix (argv[1], CONTROL_FLAG) &&
      g_ascii_string_to_signed (argv[1] + strlen (CONTROL_FLAG), 10, 0, G_MAXINT, &fd, NULL) &&
      fcntl ((int) fd, F_SETFD, FD_CLOEXEC) == 0) {
    wpl_supervise ((int) fd);
    return 0;
  }
  (void) fputs (_ ("warpline-collector is a part of Warpline. Use “warpline record” instead.\n"),
                stderr);
  return WPL_EXIT_OWN_FAILURE;
}
