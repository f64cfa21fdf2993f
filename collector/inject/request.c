#include "collector/inject/request.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/inject/channel.h"
#include "collector/inject/summon.h"

WplRequest wpl_request;

static char *
read_text (FILE *file)
{
  char *text = NULL;
  size_t size = 0;

  if (getdelim (&text, &size, '\0', file) > 0)
    return text;
  free (text);
  return NULL;
}

bool
wpl_request_load (void)
{
  const char *path = wpl_summon_get_variable (WPL_ENV_REQUEST);
  FILE *file = fopen (path ? path : "", "re");

  if (file && fread (&wpl_request.numbers, sizeof wpl_request.numbers, 1, file) == 1) {
    wpl_request.plan = read_text (file);
    wpl_request.kernels = read_text (file);
    wpl_request.launches = read_text (file);
    wpl_request.pass_folder = read_text (file);
  }

  bool loaded =
      wpl_request.plan && wpl_request.kernels && wpl_request.launches && wpl_request.pass_folder;
  if (!loaded)
    wpl_channel_send_status (WPL_STATUS_COUNTERS_FAILED, 0, "$" WPL_ENV_REQUEST ": %s",
                             strerror (file ? EIO : errno));
  if (file)
    fclose (file);
  return loaded;
}
