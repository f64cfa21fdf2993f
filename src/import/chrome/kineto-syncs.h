/* Turns Kineto's "cuda_sync" records into waits and the event records that they name.
 *
 * A wait takes the times of its call, and an event record is known only from a wait that gives the
 * correlation of its cudaEventRecord. Either call may be anywhere in the file, so waits and the
 * calls that concern them are held, in bounded numbers, and joined later.
 */
#pragma once

#include "import/chrome/context.h"

typedef struct WplKinetoSyncs WplKinetoSyncs;

WplKinetoSyncs *wpl_kineto_syncs_new (WplChrome *chrome);
void wpl_kineto_syncs_free (WplKinetoSyncs *syncs);

/* The current event is an API call of `process`. */
void wpl_kineto_syncs_read_call (WplKinetoSyncs *syncs, WplId process, uint64_t correlation);

/* The current event is a "cuda_sync" on `stream`, whose native_id is -1 if there is none. */
void wpl_kineto_syncs_read_wait (WplKinetoSyncs *syncs, const WplTrack *stream);

void wpl_kineto_syncs_flush (WplKinetoSyncs *syncs);
