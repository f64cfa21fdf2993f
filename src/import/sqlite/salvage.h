/* Rebuilds a SQLite file that is cut short or damaged from the rows that can still be read.
 *
 * SQLite stops at the first bad page, and a table's upper pages lie anywhere in the file, so a cut
 * often hides rows that are still there. This walks every table's tree past the holes, and then
 * gives each leaf that no tree reached to the one table with a hole that it fits. A leaf that fits
 * several is left out rather than guessed.
 */
#pragma once

#include "import/importer.h"

gboolean wpl_salvage_database (const char *path, const char *rebuilt, WplImporter *importer,
                               GError **error);
