/* One ssh connection, with a POSIX shell at its far end until the agent takes that over.
 *
 * The login shell, whichever it is, sees only one fixed command. Each script is sent when the one
 * before has answered, so the shell never reads ahead, and what start-up files print is passed
 * over. Calls return when they have their answer, and run the main loop meanwhile.
 */
#pragma once

#include <gio/gio.h>

typedef struct WplLink WplLink;

typedef void (*WplNoticeFunc) (const char *text, gpointer user_data);

/* With an `askpass` address, ssh asks its questions there and not on the terminal. `notify` gets
 * each line of ssh's own. */
WplLink *wpl_link_open (const char *host, const char *askpass, GCancellable *cancellable,
                        WplNoticeFunc notify, gpointer user_data, GError **error);

/* Ends ssh. */
void wpl_link_free (WplLink *link);

const char *wpl_link_get_host (const WplLink *link);
void wpl_link_notify (WplLink *link, const char *text);

/* Runs a script, and returns its exit status, or -1 if the link has failed. It must read all of
 * `input` (nullable), and no more. `output` gets its stdout and stderr, without the last line
 * break. */
int wpl_link_run (WplLink *link, const char *script, GBytes *input, char **output);

/* Replaces the shell with a command. Returns the socket to its stdin and stdout, or -1. */
int wpl_link_exec (WplLink *link, const char *command);

/* Why the link has failed, or NULL. */
const GError *wpl_link_get_error (const WplLink *link);

/* ssh's last line, or "". */
const char *wpl_link_get_complaint (WplLink *link);

/* Keeps the signals of a terminal or a job from ending this process: the front end passes them on.
 */
void wpl_link_ignore_signals (void);
