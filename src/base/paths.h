/* Finds Warpline's other parts from where the running program is, so that a build folder, an
 * installation under any prefix and the portable archive all work, also after being moved.
 *
 * A build must install each part where this says:
 *   warpline, warpline-gui                       bindir
 *   warpline-collector, libwarpline-inject.so    pkglibdir  (LIBDIR/warpline)
 *   data files                                   pkgdatadir (DATADIR/warpline)
 */
#pragma once

#include <glib.h>

typedef enum {
  WPL_PART_CLI,
  WPL_PART_GUI,
  WPL_PART_COLLECTOR,
  WPL_PART_INJECT,
} WplPart;

/* Returns an absolute path. If the part is missing, the error says why that may be. */
char *wpl_paths_find_part (WplPart part, GError **error);

/* Returns the absolute path of a file or folder in pkgdatadir, such as "examples/streams.warp" or
 * "docs/sql.md", or NULL. From a build folder it looks in BUILD/data, SOURCE/data and SOURCE. */
char *wpl_paths_find_data (const char *relative);

/* Removes a folder of our own with its files, as far as it can. A link is not followed. */
void wpl_paths_remove_folder (const char *folder);

/* Sets the locale and finds the translations. Call it first in main(). */
void wpl_i18n_init (void);
