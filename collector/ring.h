/* A queue of variable-length records in shared memory: many threads write, and one reader in
 * another process reads. Writers take no lock, so a thread that is stopped or killed holds up no
 * other writer, and a published record outlives the process that wrote it.
 *
 * A writer moves `head` to reserve room, fills it and publishes it by storing its kind. The reader
 * zeroes what it has read, so that unpublished room reads as zeros. The reader trusts nothing in
 * the shared memory: it keeps its own position and copies each record out.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WPL_RING_MAX_PAYLOAD ((size_t) 128 * 1024)
#define WPL_RING_MIN_BYTES ((size_t) 1024 * 1024)

/* Byte counts since the start, each on a cache line of its own. */
typedef struct {
  _Alignas(64) _Atomic uint64_t head;
  _Alignas(64) _Atomic uint64_t tail;
} WplRingCursors;

/* One side's private view. */
typedef struct {
  WplRingCursors *cursors;
  uint8_t *data;     /* zeros at first */
  size_t capacity;   /* a power of two, at least WPL_RING_MIN_BYTES */
  uint64_t position; /* the reader's */
} WplRing;

typedef struct {
  uint32_t kind;
  uint32_t size; /* of the payload, rounded up to 8 */
  /* Zeros follow the payload, so that text at its end is always terminated. */
  _Alignas(8) uint8_t payload[WPL_RING_MAX_PAYLOAD + 8];
} WplRingRecord;

typedef enum {
  WPL_RING_GOT_RECORD,
  WPL_RING_EMPTY,
  WPL_RING_DAMAGED,
} WplRingStatus;

/* Returns zeroed, 8-aligned room, or NULL if less than `keep_free` bytes would remain. */
void *wpl_ring_reserve (WplRing *ring, size_t size, size_t keep_free);

/* `kind` is neither 0 nor UINT32_MAX. */
void wpl_ring_publish (void *payload, uint32_t kind);

/* With `writers_gone`, passes over room that was reserved and never published. */
WplRingStatus wpl_ring_read (WplRing *ring, bool writers_gone, WplRingRecord *record);

/* Gives the room of the records read so far back to the writers. */
void wpl_ring_release (WplRing *ring);
