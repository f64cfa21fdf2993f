/* A pseudo-terminal for the program, whose other end is the control channel.
 *
 * A small relay process reads it. So output does not wait for the collector's commits, and if the
 * collector or the window dies, the relay throws the output away and the program never notices. It
 * is nobody's controlling terminal, so nothing that ends can cause a SIGHUP.
 */
#pragma once

#include <sys/types.h>

#include "session/channel.h"

typedef struct WplConsole WplConsole;

/* Forks, so call it before any thread starts. */
WplConsole *wpl_console_new (WplChannel *channel, GError **error);

/* Sends what has been printed until now. */
void wpl_console_free (WplConsole *console);

/* The program's end, for the caller to close. */
int wpl_console_steal_terminal (WplConsole *console);

pid_t wpl_console_get_relay (const WplConsole *console);

void wpl_console_type (WplConsole *console, const void *bytes, size_t size);

/* Call it now and then: it resumes whichever direction was held up. */
void wpl_console_pump (WplConsole *console);
