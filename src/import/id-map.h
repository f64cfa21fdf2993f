/* Maps a foreign file's ids, which may be any 64 bits, to ours. An absent one maps to 0. */
#pragma once

#include "store/model.h"

G_STATIC_ASSERT (sizeof (gpointer) >= sizeof (int64_t));

typedef GHashTable WplIdMap;

static inline guint
wpl_id_hash (gconstpointer key)
{
  return (guint) ((GPOINTER_TO_SIZE (key) * UINT64_C (0x9e3779b97f4a7c15)) >> 32);
}

static inline WplIdMap *
wpl_id_map_new (void)
{
  return g_hash_table_new (wpl_id_hash, NULL);
}

static inline void
wpl_id_map_free (WplIdMap *map)
{
  g_hash_table_unref (map);
}

static inline WplId
wpl_id_map_get (WplIdMap *map, int64_t key)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (map, GSIZE_TO_POINTER (key)));
}

static inline void
wpl_id_map_set (WplIdMap *map, int64_t key, WplId id)
{
  g_hash_table_insert (map, GSIZE_TO_POINTER (key), GUINT_TO_POINTER (id));
}

/* One key from two 32-bit ids. */
static inline int64_t
wpl_id_pair (uint32_t high, uint32_t low)
{
  return (int64_t) ((uint64_t) high << 32 | low);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplIdMap, wpl_id_map_free)
