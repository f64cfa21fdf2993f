/* What another machine needs in order to record: this very collector, the injected library, and
 * every library that the collector has loaded but glibc. So a build folder, an installation, a
 * package and the portable archive all carry their own, and it is always of the same version.
 */
#pragma once

#include <glib.h>

#include "config.h"
#include "session/channel.h"

#define WPL_KIT_COLLECTOR "warpline-collector"
#define WPL_KIT_LIBRARIES "bundled" /* the collector's RPATH */

/* With this flag a collector that can record prints its identity. */
#define WPL_KIT_TEST_FLAG "--self-test"
#define WPL_KIT_IDENTITY "warpline " WPL_VERSION " protocol " G_STRINGIFY (WPL_CHANNEL_VERSION)

gboolean wpl_kit_test_self (void);

typedef struct {
  char *name; /* inside the kit's folder */
  GBytes *content;
} WplKitFile;

typedef struct {
  GArray *files;   /* WplKitFile */
  char *id;        /* of all the contents */
  int glibc_minor; /* our own files need at least 2.this */
} WplKit;

/* Fails if this Warpline has no injected library. */
WplKit *wpl_kit_new (GError **error);
void wpl_kit_free (WplKit *kit);

/* As gzip. */
GBytes *wpl_kit_file_compress (const WplKitFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplKit, wpl_kit_free)
