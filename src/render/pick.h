/* Finds the events of a band: under the pointer, near a time, and next in turn. Each look-up
 * decodes a few chunks, so it may run on the main thread.
 */
#pragma once

#include "render/picture.h"

/* The band at a point of the picture, with the longest event in that pixel's column, or failing
 * that within a few pixels: thin events would be hard to hit otherwise. */
WplSpot wpl_pick_at (const WplPicture *picture, double x, double y);

/* Moves a spot to the event of its band that starts nearest to `time_ns`, or holds it. */
gboolean wpl_pick_nearest (const WplRowTree *rows, WplSpot *spot, int64_t time_ns);

/* Moves a spot that has an event to the next or the previous one of its band. */
gboolean wpl_pick_step (const WplRowTree *rows, WplSpot *spot, gboolean forward);

/* The event of the trace that a spot's event stands for: a projected range gives the range itself,
 * and a copy in a direction's row gives the copy in its stream. */
gboolean wpl_pick_resolve (const WplRowTree *rows, const WplSpot *spot, WplEvent *event);

/* Moves `event` to the next one that the filter keeps, in the order of cursors. */
gboolean wpl_pick_find_next (WplTrace *trace, WplFilter filter, WplEvent *event, gboolean forward,
                             GCancellable *cancellable);

/* What to tell about a point of the picture, as plain text. */
typedef struct {
  char *title;
  char *body; /* lines; may be "" */
} WplHint;

/* `spot` is what wpl_pick_at() gave. The title is NULL where there is nothing to tell. */
WplHint wpl_hint_at (const WplPicture *picture, const WplSpot *spot, double x, double y);

/* One sentence for screen readers. */
char *wpl_spot_describe (const WplRowTree *rows, const WplSpot *spot);

void wpl_hint_clear (WplHint *hint);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplHint, wpl_hint_clear)
