/* warpline-collector: started by `warpline` and the window, never by people. */
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>

#include "../remote/agent.h"
#include "../remote/kit.h"
#include "../remote/relay.h"
#include "base/paths.h"
#include "probe.h"
#include "session/preflight.h"
#include "session/program.h"
#include "session/remote/askpass.h"
#include "supervisor.h"

/* Returns the descriptor that `argument` names after `flag`, or -1. */
static int
take_fd (const char *argument, const char *flag)
{
  gint64 fd = -1;

  return g_str_has_prefix (argument, flag) &&
                 g_ascii_string_to_signed (argument + strlen (flag), 10, 0, G_MAXINT, &fd, NULL) &&
                 fcntl ((int) fd, F_SETFD, FD_CLOEXEC) == 0
             ? (int) fd
             : -1;
}

int
main (int argc, char **argv)
{
  const char *role = argc >= 2 ? argv[1] : "";
  int control_fd = take_fd (role, "--control-fd=");
  int relay_fd = take_fd (role, "--relay-fd=");

  wpl_program_reserve_streams ();
  wpl_i18n_init ();

  if (g_str_equal (role, "--probe")) {
    wpl_probe_print (argv[2]);
    return 0;
  }
  if (control_fd >= 0) {
    wpl_supervise (control_fd);
    return 0;
  }
  if (relay_fd >= 0) {
    wpl_relay_run (relay_fd, argv[2]);
    return 0;
  }
  if (g_str_equal (role, WPL_AGENT_FLAG)) {
    wpl_agent_run ();
    return 0;
  }
  if (g_str_equal (role, WPL_KIT_TEST_FLAG))
    return wpl_kit_test_self () ? 0 : WPL_EXIT_OWN_FAILURE;
  if (argc == 2 && g_getenv (WPL_ENV_ASKPASS))
    return wpl_askpass_ask (g_getenv (WPL_ENV_ASKPASS), argv[1]) ? 0 : 1;
  (void) fputs (_ ("warpline-collector is a part of Warpline. Use “warpline record” instead.\n"),
                stderr);
  return WPL_EXIT_OWN_FAILURE;
}
