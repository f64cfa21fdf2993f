/* Catches the signals that would end us during a recording, and tells whether the program, which
 * shares our process group, got each one too. Ctrl+C and `kill -- -PGID` reach it; `kill PID` does
 * not. Passing on a signal that it already has would look to it like a second, more urgent one.
 *
 * The kernel does not say which it was, so an idle child in the same group stands witness.
 */
#pragma once

#include <glib.h>

typedef void (*WplSignalFunc) (int number, gboolean sent_to_group, gpointer user_data);

/* Calls `func` from the main loop. Ignored signals stay ignored, and the mask stays as it is, so a
 * program started afterwards inherits what we did. */
void wpl_signals_catch (WplSignalFunc func, gpointer user_data);
void wpl_signals_release (void);
