#include "collector/ring.h"

#include <string.h>

#define KIND_UNPUBLISHED 0
#define KIND_PADDING UINT32_MAX
#define PREFETCH_BYTES 256

typedef struct {
  _Atomic uint32_t size; /* with this header */
  _Atomic uint32_t kind;
} Header;

_Static_assert(sizeof (Header) == 8, "records are laid out in steps of 8 bytes");

static Header *
header_at (const WplRing *ring, uint64_t position)
{
  return (Header *) (ring->data + (position & (ring->capacity - 1)));
}

static size_t
room_before_wrap (const WplRing *ring, uint64_t position)
{
  return ring->capacity - (position & (ring->capacity - 1));
}

void *
wpl_ring_reserve (WplRing *ring, size_t size, size_t keep_free)
{
  size_t total = sizeof (Header) + ((size + 7) & ~(size_t) 7);
  uint64_t head = atomic_load_explicit (&ring->cursors->head, memory_order_relaxed);
  size_t padding;

  if (size > WPL_RING_MAX_PAYLOAD)
    return NULL;
  do {
    uint64_t tail = atomic_load_explicit (&ring->cursors->tail, memory_order_acquire);
    size_t room = room_before_wrap (ring, head);

    padding = room < total ? room : 0;
    /* Signed, because `head` may be stale and so behind `tail`. */
    if ((int64_t) (head + padding + total + keep_free - tail) > (int64_t) ring->capacity)
      return NULL;
  } while (!atomic_compare_exchange_weak_explicit (&ring->cursors->head, &head,
                                                   head + padding + total, memory_order_relaxed,
                                                   memory_order_relaxed));

  if (padding > 0) {
    atomic_store_explicit (&header_at (ring, head)->size, padding, memory_order_relaxed);
    atomic_store_explicit (&header_at (ring, head)->kind, KIND_PADDING, memory_order_release);
  }
  Header *header = header_at (ring, head + padding);
  atomic_store_explicit (&header->size, total, memory_order_relaxed);
  /* The size must precede the payload, for the reader to skip a record whose writer was killed. */
  atomic_signal_fence (memory_order_seq_cst);
  /* The ring is far larger than the cache, and the program would wait for each miss. */
  __builtin_prefetch (header_at (ring, head + PREFETCH_BYTES), 1);
  return header + 1;
}

void
wpl_ring_publish (void *payload, uint32_t kind)
{
  atomic_store_explicit (&((Header *) payload - 1)->kind, kind, memory_order_release);
}

static bool
is_reserved (const WplRing *ring)
{
  uint64_t used =
      atomic_load_explicit (&ring->cursors->head, memory_order_relaxed) - ring->position;
  return used > 0 && used <= ring->capacity;
}

WplRingStatus
wpl_ring_read (WplRing *ring, bool writers_gone, WplRingRecord *record)
{
  for (size_t skipped = 0; skipped <= ring->capacity;) {
    Header *header = header_at (ring, ring->position);
    uint32_t kind = atomic_load_explicit (&header->kind, memory_order_acquire);
    size_t size = atomic_load_explicit (&header->size, memory_order_relaxed);

    if (kind == KIND_UNPUBLISHED && !(writers_gone && is_reserved (ring)))
      return WPL_RING_EMPTY;
    if (kind == KIND_UNPUBLISHED && size == 0)
      size = sizeof (Header);
    if (size < sizeof (Header) || size % 8 != 0 || size > room_before_wrap (ring, ring->position) ||
        size - sizeof (Header) > WPL_RING_MAX_PAYLOAD)
      return WPL_RING_DAMAGED;

    bool wanted = kind != KIND_UNPUBLISHED && kind != KIND_PADDING;
    if (wanted) {
      record->kind = kind;
      record->size = size - sizeof (Header);
      memcpy (record->payload, header + 1, record->size);
      memset (record->payload + record->size, 0, 8);
    }
    memset (header, 0, size);
    ring->position += size;
    if (wanted)
      return WPL_RING_GOT_RECORD;
    skipped += size;
  }
  return WPL_RING_DAMAGED;
}

void
wpl_ring_release (WplRing *ring)
{
  atomic_store_explicit (&ring->cursors->tail, ring->position, memory_order_release);
}
