/* Importers look up a name and a site for every event. GHashTable would hash them a byte at a time
 * and need a wrapper for keys with a length, so this is a plain open-addressed table.
 */
#include "store/interner.h"

#include <string.h>

#define MIN_SLOTS 64

typedef struct {
  const char *key;
  size_t size;
  uint32_t hash;
  WplId id; /* 0 in an empty slot */
} Slot;

struct WplInterner {
  GStringChunk *keys;
  Slot *slots;
  size_t n_slots; /* a power of two */
  WplId n_keys;
  WplId n_forgotten;
};

static inline uint64_t
mix (uint64_t hash, uint64_t word)
{
  __uint128_t product = (__uint128_t) (hash ^ word) * UINT64_C (0x9e3779b97f4a7c15);

  return (uint64_t) product ^ (uint64_t) (product >> 64);
}

static uint32_t
hash_bytes (const char *bytes, size_t size)
{
  uint64_t hash = mix (0, size);
  uint64_t other = 0;
  uint64_t word = 0;

  /* Two chains, since each multiplication waits for the one before it. */
  for (uint64_t pair[2]; size >= sizeof pair; bytes += sizeof pair, size -= sizeof pair) {
    memcpy (pair, bytes, sizeof pair);
    hash = mix (hash, pair[0]);
    other = mix (other, pair[1]);
  }
  hash = mix (mix (hash, 0), other);
  for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
    memcpy (&word, bytes, sizeof word);
    hash = mix (hash, word);
  }
  for (word = 0; size > 0; size--)
    word = word << 8 | (uint8_t) *bytes++;
  return (uint32_t) mix (hash, word);
}

WplInterner *
wpl_interner_new (void)
{
  WplInterner *interner = g_new0 (WplInterner, 1);

  interner->keys = g_string_chunk_new (16384);
  interner->n_slots = MIN_SLOTS;
  interner->slots = g_new0 (Slot, interner->n_slots);
  return interner;
}

void
wpl_interner_free (WplInterner *interner)
{
  g_string_chunk_free (interner->keys);
  g_free (interner->slots);
  g_free (interner);
}

void
wpl_interner_forget (WplInterner *interner)
{
  g_string_chunk_clear (interner->keys);
  g_free (interner->slots);
  interner->n_slots = MIN_SLOTS;
  interner->slots = g_new0 (Slot, interner->n_slots);
  interner->n_forgotten = interner->n_keys;
}

WplId
wpl_interner_find (const WplInterner *interner, const void *key, size_t size)
{
  uint32_t hash = hash_bytes (key, size);

  for (size_t i = hash;; i++) {
    const Slot *slot = &interner->slots[i & (interner->n_slots - 1)];

    if (slot->id == 0 ||
        (slot->hash == hash && slot->size == size && memcmp (slot->key, key, size) == 0))
      return slot->id;
  }
}

static void
place (WplInterner *interner, Slot slot)
{
  size_t i = slot.hash & (interner->n_slots - 1);

  while (interner->slots[i].id != 0)
    i = (i + 1) & (interner->n_slots - 1);
  interner->slots[i] = slot;
}

static void
grow (WplInterner *interner)
{
  g_autofree Slot *old_slots = interner->slots;
  size_t n_old_slots = interner->n_slots;

  interner->n_slots *= 2;
  interner->slots = g_new0 (Slot, interner->n_slots);
  for (size_t i = 0; i < n_old_slots; i++)
    if (old_slots[i].id != 0)
      place (interner, old_slots[i]);
}

WplId
wpl_interner_add (WplInterner *interner, const void *key, size_t size)
{
  if (interner->n_keys - interner->n_forgotten >= interner->n_slots / 4 * 3)
    grow (interner);
  place (interner, (Slot){g_string_chunk_insert_len (interner->keys, key, (gssize) size), size,
                          hash_bytes (key, size), ++interner->n_keys});
  return interner->n_keys;
}
