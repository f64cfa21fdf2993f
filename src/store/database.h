/* The SQLite connections under a writer and a trace, for store modules that keep tables of their
 * own. */
#pragma once

#include <sqlite3.h>

#include "store/trace.h"
#include "store/writer.h"

/* It is inside the transaction that the next commit ends. */
sqlite3 *wpl_writer_get_database (WplWriter *writer);

/* Read-only, and shared by all threads and by all states of the trace: hold it briefly, and call no
 * query meanwhile. */
sqlite3 *wpl_trace_lock_database (WplTrace *trace);
void wpl_trace_unlock_database (WplTrace *trace);

/* Has the trace list the damage among its problems from now on. */
void wpl_trace_note_damaged_table (WplTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)
