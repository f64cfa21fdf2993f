/* This process's connection to the collector. Any thread may send; a forked child connects anew. */
#pragma once

#include <time.h>

#include "collector/wire.h"

#define WPL_EXPORT __attribute__ ((visibility ("default")))
#define WPL_N_ITEMS(array) (sizeof (array) / sizeof *(array))

typedef enum {
  WPL_SEND_NOW,     /* from the program's threads: drop the record if the ring is full */
  WPL_SEND_PATIENT, /* from ours and CUPTI's: wait a while, and leave room for the program's */
} WplSendMode;

/* Connects at the first call. False if there is no collector, or none any more. */
bool wpl_channel_open (void);

/* At the process's exit, after its last flush. Waits only for a collector that it summoned. */
void wpl_channel_finish (void);

/* A variable of wire.h or variables.h as a number; 0 if it is not set. */
unsigned long wpl_channel_get_setting (const char *variable);

/* Only after wpl_channel_open() has succeeded in this process; it stays valid from then on. */
WplWireShared *wpl_channel_get_shared (void);

/* Changes in a forked child, so that what was sent or cached before can be recognised. */
uint32_t wpl_channel_get_generation (void);

bool wpl_channel_wants (WplFeatures feature);

/* Zeroed room to fill and pass to wpl_ring_publish(), or NULL if the record is dropped. */
void *wpl_channel_reserve (size_t size, WplSendMode mode);

/* `text` may be NULL for a record that has none; it is cut to fit. */
bool wpl_channel_send (WplWireKind kind, const void *record, size_t size, const char *text,
                       WplSendMode mode);
bool wpl_channel_send_name (WplWireKind kind, uint32_t id, uint32_t flags, const char *name,
                            WplSendMode mode);
void wpl_channel_send_status (WplStatus status, uint32_t code, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));

/* For the flush thread: readies the ring's next pages, and returns whether the collector is there.
 */
bool wpl_channel_maintain (void);

static inline int64_t
wpl_clock_ns (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

static inline int64_t
wpl_now_ns (void)
{
  return wpl_clock_ns (CLOCK_REALTIME);
}

static inline int64_t
wpl_monotonic_ms (void)
{
  return wpl_clock_ns (CLOCK_MONOTONIC) / 1000000;
}
