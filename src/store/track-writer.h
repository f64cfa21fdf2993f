/* Lays the events of one track out in lanes, so that none overlap and none is refused. */
#pragma once

#include "store/forest.h"

typedef struct WplTrackWriter WplTrackWriter;

/* With `sorted`, events come in order of start, and no history need be kept for late ones. */
WplTrackWriter *wpl_track_writer_new (WplForestContext *context, WplId track, gboolean sorted);
void wpl_track_writer_free (WplTrackWriter *writer);

/* Puts the event in the first lane, from its `depth` on, in which it fits. */
void wpl_track_writer_add (WplTrackWriter *writer, const WplEvent *event);

/* For a track that holds a union: adds the parts of `interval` that it lacks, as events of `site`.
 * The result is exact in any order. */
void wpl_track_writer_unite (WplTrackWriter *writer, WplInterval interval, WplId site);

void wpl_track_writer_flush (WplTrackWriter *writer);

/* Seals the lanes and, if `with_summary`, writes the track's rows of the `summary` table. */
void wpl_track_writer_finish (WplTrackWriter *writer, gboolean with_summary);
