#include "store/block-cache.h"

typedef struct {
  gint64 key; /* first, for g_int64_hash() */
  uint32_t revision;
  WplBlock *block;
  GList link;
} Entry;

struct WplBlockCache {
  GHashTable *entries;
  GQueue by_use; /* the latest first */
  size_t bytes;
  size_t max_bytes;
};

static gint64
make_key (const WplNode *node, WplPart part)
{
  return (gint64) node->id * WPL_N_PARTS + part;
}

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  wpl_block_unref (entry->block);
  g_free (entry);
}

WplBlockCache *
wpl_block_cache_new (size_t max_bytes)
{
  WplBlockCache *cache = g_new0 (WplBlockCache, 1);

  cache->entries = g_hash_table_new_full (g_int64_hash, g_int64_equal, entry_free, NULL);
  cache->max_bytes = max_bytes;
  return cache;
}

void
wpl_block_cache_free (WplBlockCache *cache)
{
  g_hash_table_unref (cache->entries);
  g_free (cache);
}

WplBlock *
wpl_block_cache_lookup (WplBlockCache *cache, const WplNode *node, WplPart part)
{
  gint64 key = make_key (node, part);
  Entry *entry = g_hash_table_lookup (cache->entries, &key);

  if (!entry || entry->revision != node->revision)
    return NULL;
  g_queue_unlink (&cache->by_use, &entry->link);
  g_queue_push_head_link (&cache->by_use, &entry->link);
  return wpl_block_ref (entry->block);
}

static void
remove_entry (WplBlockCache *cache, Entry *entry)
{
  cache->bytes -= wpl_block_get_memory_size (entry->block);
  g_queue_unlink (&cache->by_use, &entry->link);
  g_hash_table_remove (cache->entries, entry);
}

void
wpl_block_cache_insert (WplBlockCache *cache, const WplNode *node, WplPart part, WplBlock *block)
{
  gint64 key = make_key (node, part);
  Entry *entry = g_hash_table_lookup (cache->entries, &key);

  if (entry)
    remove_entry (cache, entry);
  cache->bytes += wpl_block_get_memory_size (block);
  while (cache->bytes > cache->max_bytes && cache->by_use.tail)
    remove_entry (cache, cache->by_use.tail->data);

  entry = g_new (Entry, 1);
  *entry = (Entry){key, node->revision, wpl_block_ref (block), {.data = entry}};
  g_queue_push_head_link (&cache->by_use, &entry->link);
  g_hash_table_add (cache->entries, entry);
}
