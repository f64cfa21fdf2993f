/* The socket and the ring of one process. */
#pragma once

#include "collector/ingest/client.h"

typedef struct WplConnection WplConnection;

typedef enum {
  WPL_CONNECTION_DRAINED,
  WPL_CONNECTION_BEHIND, /* it has more records */
  WPL_CONNECTION_ENDED,  /* the process has gone, and all of it is in the trace */
} WplConnectionState;

/* Takes the socket and the client. */
WplConnection *wpl_connection_new (int socket, WplClient *client);
void wpl_connection_free (WplConnection *connection);

/* Reads a few milliseconds' worth of records at most. */
WplConnectionState wpl_connection_drain (WplConnection *connection, WplRingRecord *scratch);

void wpl_connection_ask_to_flush (WplConnection *connection, gboolean last);
gboolean wpl_connection_has_flushed (WplConnection *connection);

/* Reads what is there, and ends the recording of the process whether or not that has ended. */
void wpl_connection_finish (WplConnection *connection, WplRingRecord *scratch);
