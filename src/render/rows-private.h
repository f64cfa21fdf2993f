/* Shared by the files that build the tree of rows. */
#pragma once

#include "base/compare.h"
#include "render/rows.h"

/* `key` tells the row from its siblings. Takes `title`. */
WplRow *wpl_row_tree_add (WplRowTree *rows, WplRow *parent, WplRowType type, const char *key,
                          char *title);

/* Adds the row of one track of the trace or, with `projected`, of the projection. */
WplRow *wpl_row_tree_add_track (WplRowTree *rows, WplRow *parent, WplId track, gboolean projected,
                                char *title);

/* `tracks` are those of the device or process that have events. */
void wpl_row_tree_add_device (WplRowTree *rows, WplRow *parent, WplId device, GArray *tracks,
                              guint n_devices);
void wpl_row_tree_add_process (WplRowTree *rows, WplRow *parent, WplId process, GArray *tracks);

/* Such as "rank 3" or "pid 4121". */
char *wpl_row_tree_describe_process (const WplRowTree *rows, WplId process);
