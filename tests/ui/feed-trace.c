/* Records a trace slowly: each line of input, "NAME COUNT DURATION_NS", adds that many launches of
 * that kernel and commits them. It prints a line after every commit.
 */
#include <stdio.h>

#include "store/writer.h"

int
main (int argc, char **argv)
{
  g_autoptr (WplWriter) writer = argc == 2 ? wpl_writer_new (argv[1], 0, NULL) : NULL;
  WplTrack stream = {.kind = WPL_TRACK_STREAM, .native_id = 7};
  WplEvent event = {0};
  char line[256];

  if (writer == NULL)
    return 1;
  stream.process = wpl_writer_add_process (writer, &(WplProcess) WPL_PROCESS_INIT);
  stream.device = wpl_writer_add_device (writer, &(WplDevice){0});
  event.track = wpl_writer_intern_track (writer, &stream);

  while (fgets (line, sizeof line, stdin) != NULL) {
    g_auto (GStrv) words = g_strsplit (line, " ", 3);
    WplSite site = {.kind = WPL_KIND_KERNEL, .name = wpl_writer_intern_string (writer, words[0])};

    g_assert_cmpuint (g_strv_length (words), ==, 3);
    event.site = wpl_writer_intern_site (writer, &site);
    for (gint64 left = g_ascii_strtoll (words[1], NULL, 10); left > 0; left--) {
      event.start_ns = event.end_ns + 1000;
      event.end_ns = event.start_ns + g_ascii_strtoll (words[2], NULL, 10);
      wpl_writer_add_event (writer, &event);
    }
    if (!wpl_writer_commit (writer, NULL))
      return 1;
    puts ("committed");
    fflush (stdout);
  }
  return wpl_writer_finish (writer, NULL) ? 0 : 1;
}
