/* A command line's stdin, stdout and stderr, carried to a program on another machine.
 *
 * The program finds a terminal wherever the near end has one, so it buffers and colours its output
 * as it would there. Lines are still edited and echoed at the near end. Each side stops reading
 * when the other falls behind.
 */
#pragma once

#include <stdint.h>
#include <sys/ioctl.h>

#include "session/channel.h"

typedef enum {
  WPL_STREAM_STDIN_IS_TERMINAL = 1 << 0, /* the first three are 1 << descriptor */
  WPL_STREAM_STDOUT_IS_TERMINAL = 1 << 1,
  WPL_STREAM_STDERR_IS_TERMINAL = 1 << 2,
  WPL_STREAM_MERGED = 1 << 3, /* stderr goes where stdout does, so their order matters */
} WplStreamFlags;

#define WPL_STREAM_CHUNK_BYTES (64 << 10)
#define WPL_STREAM_MAX_BACKLOG_BYTES (1 << 20)

/* The relay's end. It starts as zeros, but for the channel. */
typedef struct {
  WplChannel *channel;
  guint input_watch;
  size_t input_underway;
  gboolean input_has_ended;
  gboolean is_unread[3];
} WplNearStreams;

WplStreamFlags wpl_near_streams_describe (struct winsize *size);

/* Call it now and then, once the program runs. */
void wpl_near_streams_pump (WplNearStreams *streams);

/* For OUTPUT, ERRORS and INPUT_TAKEN. */
void wpl_near_streams_handle (WplNearStreams *streams, WplMessage message, GVariant *value);
void wpl_near_streams_clear (WplNearStreams *streams);

/* The agent's end. */
typedef struct WplFarStreams WplFarStreams;

/* Gets OUTPUT, ERRORS and INPUT_TAKEN, with a floating value. */
typedef void (*WplStreamFunc) (WplMessage message, GVariant *value, gpointer user_data);

/* Puts the program's ends in place of our own three, until wpl_far_streams_release(). */
WplFarStreams *wpl_far_streams_new (WplStreamFlags flags, const struct winsize *size,
                                    WplStreamFunc func, gpointer user_data, GError **error);
void wpl_far_streams_release (void);

/* Passes on what has been printed until now. */
void wpl_far_streams_free (WplFarStreams *streams);

/* Call it now and then. */
void wpl_far_streams_pump (WplFarStreams *streams, gboolean wants_output);

/* No bytes end the input. */
void wpl_far_streams_type (WplFarStreams *streams, const void *bytes, size_t size);

/* The program's next write to that descriptor fails, as into any closed pipe. */
void wpl_far_streams_close (WplFarStreams *streams, int fd);
