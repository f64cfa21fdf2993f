/* Keeps the decoded blocks that were used last, up to a size in bytes. Not thread-safe. */
#pragma once

#include "store/block.h"
#include "store/node.h"

typedef struct WplBlockCache WplBlockCache;

WplBlockCache *wpl_block_cache_new (size_t max_bytes);
void wpl_block_cache_free (WplBlockCache *cache);

/* Returns a new reference, or NULL. */
WplBlock *wpl_block_cache_lookup (WplBlockCache *cache, const WplNode *node, WplPart part);

/* Replaces an earlier revision of the same block. */
void wpl_block_cache_insert (WplBlockCache *cache, const WplNode *node, WplPart part,
                             WplBlock *block);
