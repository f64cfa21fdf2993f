/* The thread that flushes CUPTI, every WPL_WIRE_FLUSH_INTERVAL_MS and on request. No other thread
 * flushes, so none can hang in CUPTI on its way out: it asks, and waits for a limited time.
 *
 * Apart from starting, these may be called from a signal handler or after vfork(), and do nothing
 * in a process without the thread.
 */
#pragma once

#include <stdbool.h>

/* `on_abandoned` runs on the thread, once, if the collector goes away. */
bool wpl_flusher_start (void (*on_abandoned) (void));

/* A detached thread that gets none of the program's signals. Returns 0, or an errno. */
int wpl_flusher_start_thread (void *(*function) (void *), void *data);

bool wpl_flusher_is_here (void);

/* Returns whether the flush was done within `timeout_ms`. After a `last` one, there is no other. */
bool wpl_flusher_flush (bool last, int timeout_ms);

/* Waits for a flush that is under way, and lets none start until the same thread resumes. These two
 * are not for signal handlers. */
void wpl_flusher_pause (void);
void wpl_flusher_resume (void);

/* Has the thread send this signal to the process when its last flush is done. */
void wpl_flusher_signal_when_done (int signal_number);
