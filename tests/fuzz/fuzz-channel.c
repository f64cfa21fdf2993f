/* The frames between a front end and a collector, which may come from another machine. */
#include <fcntl.h>

#include "fuzz.h"
#include "session/channel.h"

static void
on_message (WplMessage message, GVariant *value, gpointer is_closed)
{
  g_assert_false (*(gboolean *) is_closed);
  if (message == WPL_MESSAGE_CLOSED)
    *(gboolean *) is_closed = TRUE;
  else
    g_free (g_variant_print (value, FALSE));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *path = wpl_fuzz_write_file ("frames", data, size);
  gboolean is_closed = FALSE;
  WplChannel *channel = wpl_channel_new (open (path, O_RDONLY | O_CLOEXEC), on_message, &is_closed);

  while (!is_closed)
    g_main_context_iteration (NULL, TRUE);
  wpl_channel_free (channel);
  return 0;
}
