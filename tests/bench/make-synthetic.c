/* make-synthetic FILE N: writes the synthetic run with N events, and prints how fast. */
#include <glib/gstdio.h>

#include "bench/synthetic.h"

int
main (int argc, char **argv)
{
  gint64 n_events = 0;
  GStatBuf info;

  if (argc != 3 || !g_ascii_string_to_signed (argv[2], 10, 1, G_MAXINT64, &n_events, NULL)) {
    g_printerr ("usage: make-synthetic FILE N_EVENTS\n");
    return 2;
  }

  double seconds = wpl_bench_write_synthetic (argv[1], n_events);

  if (g_stat (argv[1], &info) != 0)
    return 1;
  g_print ("write: %.2fM events/s of CPU time (target: 3M), %.2f bytes an event\n",
           (double) n_events / seconds / 1e6, (double) info.st_size / (double) n_events);
  return 0;
}
