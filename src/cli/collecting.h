/* Follows a collection of counters in this terminal. Nothing goes to stdout. */
#pragma once

#include "session/collection.h"

/* Says how often the program is about to run, if that is more than once. */
void wpl_collecting_announce (const WplSettings *settings);

/* Prints the collection's progress and messages until it has finished, but leaves the trace's
 * warnings to the caller. Each run reads a file on stdin from `input_offset`. Returns whether it
 * went to its end, and measured anything. */
gboolean wpl_collecting_follow (WplCollection *collection, const char *trace_path,
                                off_t input_offset);
