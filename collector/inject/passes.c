#include "collector/inject/passes.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "collector/inject/channel.h"
#include "collector/inject/identity.h"
#include "collector/inject/request.h"

static char own_path[PATH_MAX];

/* FNV-1a, since a kernel's name may be too long for a file's. */
static uint64_t
hash_name (const char *name)
{
  uint64_t hash = UINT64_C (0xcbf29ce484222325);

  for (; *name; name++)
    hash = (hash ^ (uint8_t) *name) * UINT64_C (0x100000001b3);
  return hash;
}

static void
make_path (char *path, uint32_t pass, const char *kernel, const WplWireMeasuring *launch,
           unsigned twin)
{
  snprintf (path, PATH_MAX, "%s/%u-%d-%u-%" PRIx64 "-%" PRIu64 "-%u", wpl_request.pass_folder, pass,
            wpl_identity_get_rank (), launch->device, hash_name (kernel), launch->ordinal, twin);
}

/* Returns false. */
static bool
report (const char *what)
{
  wpl_channel_send_status (WPL_STATUS_PASSES_FAILED, 0, "%s: %s", wpl_request.pass_folder, what);
  return false;
}

bool
wpl_passes_begin (const char *kernel, const WplWireMeasuring *launch, bool resumes, uint8_t *image,
                  size_t size)
{
  uint32_t pass = wpl_request.numbers.pass;
  char earlier_path[PATH_MAX];
  FILE *file = NULL;

  /* Processes without ranks cannot be told apart, so they pair up in the order that they come. */
  for (unsigned twin = 0; !file; twin++) {
    make_path (own_path, pass, kernel, launch, twin);
    make_path (earlier_path, pass - 1, kernel, launch, twin);
    if (!(file = fopen (own_path, "wxe")) && errno != EEXIST)
      return report (strerror (errno));
  }
  fclose (file);
  if (!resumes)
    return true;
  if (!(file = fopen (earlier_path, "re")))
    return report (strerror (errno));

  bool is_whole = fread (image, size, 1, file) == 1 && fgetc (file) == EOF;
  fclose (file);
  return is_whole || report ("an earlier pass has another size");
}

bool
wpl_passes_save (const uint8_t *image, size_t size)
{
  FILE *file = fopen (own_path, "we");
  bool written = file && fwrite (image, size, 1, file) == 1;

  return (file && fclose (file) == 0 && written) || report (strerror (errno));
}

void
wpl_passes_cancel (void)
{
  unlink (own_path);
}
