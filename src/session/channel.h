/* The conversation between a front end and warpline-collector. It needs only a byte stream each
 * way, and passes no descriptor, so ssh can carry it as well as a socket can.
 *
 * A frame is a type byte, a 32-bit little-endian length, and a GVariant of the type named below.
 * Sending never blocks.
 */
#pragma once

#include <glib.h>

#define WPL_CHANNEL_VERSION 1

/* The verdict, and each check's field, kind, level, cause and fix. */
#define WPL_DIAGNOSIS_TYPE "(sa(ssusms))"

typedef enum {
  /* To the collector. */
  WPL_MESSAGE_START,  /* (ubs) WPL_CHANNEL_VERSION, console?, settings as text; comes first */
  WPL_MESSAGE_INPUT,  /* ay */
  WPL_MESSAGE_STOP,   /* b: by force? */
  WPL_MESSAGE_SIGNAL, /* (ib) number, and whether the front end's process group got it already */

  /* From the collector. */
  WPL_MESSAGE_STARTED,  /* (iay) the program's pid, the trace's path */
  WPL_MESSAGE_OUTPUT,   /* ay */
  WPL_MESSAGE_NOTICE,   /* s */
  WPL_MESSAGE_FINISHED, /* (iis) exit status, signal, error or ""; comes last */

  /* For another machine. The first two may take the place of START: see collector/remote/. */
  WPL_MESSAGE_EXAMINE,   /* s: settings as text */
  WPL_MESSAGE_FETCH,     /* (ayayayb) host and path there, or "" for both; local path; overwrite? */
  WPL_MESSAGE_DIAGNOSIS, /* WPL_DIAGNOSIS_TYPE */

  /* Between the two machines only. */
  WPL_MESSAGE_SETUP,       /* (ayaayu(qq)) our home, their folders, WplStreamFlags, rows, columns */
  WPL_MESSAGE_PULL,        /* (ayu) a trace's path, and the last revision that we have of it */
  WPL_MESSAGE_TRACE,       /* ay: more of the trace's feed */
  WPL_MESSAGE_RECEIVED,    /* b: the copy is whole and on disk */
  WPL_MESSAGE_ERRORS,      /* ay: as OUTPUT, for stderr */
  WPL_MESSAGE_INPUT_TAKEN, /* u: bytes */
  WPL_MESSAGE_UNREAD,      /* i: nobody reads this descriptor any more */

  WPL_N_MESSAGES,
  WPL_MESSAGE_CLOSED, /* never sent: the other end has gone, or sent nonsense; no value */
} WplMessage;

typedef struct WplChannel WplChannel;

/* May free the channel. */
typedef void (*WplMessageFunc) (WplMessage message, GVariant *value, gpointer user_data);

/* Takes `fd`, a stream socket. `func` is called from the thread-default main context. */
WplChannel *wpl_channel_new (int fd, WplMessageFunc func, gpointer user_data);
void wpl_channel_free (WplChannel *channel);

/* Takes two descriptors of any sort. The caller must keep SIGPIPE from ending the process. */
WplChannel *wpl_channel_new_for_pipes (int in_fd, int out_fd, WplMessageFunc func,
                                       gpointer user_data);

/* While paused it reads nothing more, unless the other end has gone. */
void wpl_channel_set_paused (WplChannel *channel, gboolean paused);

/* Takes a floating `value`. Does nothing once the other end has gone. */
void wpl_channel_send (WplChannel *channel, WplMessage message, GVariant *value);
void wpl_channel_send_bytes (WplChannel *channel, WplMessage message, const void *bytes,
                             size_t size);

/* Bytes that the other end has not taken yet. */
size_t wpl_channel_get_backlog (const WplChannel *channel);

/* Blocks until there is no backlog. */
void wpl_channel_flush (WplChannel *channel);
