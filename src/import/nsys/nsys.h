/* Nsight Systems' SQLite exports. Any table may be absent. An export also describes the machine and
 * holds the program's environment; of that, only the host's name is read.
 */
#pragma once

#include "import/sqlite/activity.h"

gboolean wpl_nsys_recognize (WplDatabase *db);
gboolean wpl_read_nsys (WplDatabase *db, WplBuilder *builder, GError **error);

/* The parts of wpl_read_nsys(), in the order in which they run. */
void wpl_nsys_read_target (WplActivity *activity);
void wpl_nsys_read_nvtx (WplActivity *activity);
void wpl_nsys_read_names (WplActivity *activity);

/* Also notes the rank in a name such as "MPI Rank 3". */
void wpl_nsys_name_thread (WplActivity *activity, WplId process, int64_t thread, const char *name);
