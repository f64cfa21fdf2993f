#include "store/forest.h"

#include "store/chunk.h"
#include "store/strip.h"

/* A smaller leaf is as quick to decode as its strip would be. */
#define MIN_EVENTS_FOR_STRIP 512

/* Statistics are stored only where they are much smaller than the events, which keeps traces with
 * a site for nearly every event (unique range names, dynamic shapes) from swelling. */
#define MIN_EVENTS_PER_SITE 24

typedef struct {
  WplNode node;
  WplBlock *strip;
  WplBlock *stats;
} Root;

typedef struct {
  WplId node;
  WplInterval span;
} Leaf;

struct WplForest {
  WplForestContext *context;
  WplId lane;
  WplBlock *chunk; /* the open leaf's */
  WplId open_node; /* 0 until the open leaf is first written */
  gboolean changed;
  GArray *roots;  /* Root, from the highest down */
  GArray *leaves; /* Leaf, the sealed ones */
};

static void
root_clear (gpointer data)
{
  Root *root = data;

  g_clear_pointer (&root->strip, wpl_block_unref);
  wpl_block_unref (root->stats);
}

WplForest *
wpl_forest_new (WplForestContext *context, WplId track, uint32_t depth)
{
  WplForest *forest = g_new0 (WplForest, 1);

  forest->context = context;
  forest->lane = ++context->n_lanes;
  forest->chunk = wpl_block_new (&wpl_chunk_layout, 0);
  forest->roots = g_array_new (FALSE, FALSE, sizeof (Root));
  forest->leaves = g_array_new (FALSE, FALSE, sizeof (Leaf));
  g_array_set_clear_func (forest->roots, root_clear);
  wpl_sink_put_record (context->sink, WPL_RECORD_LANE, forest->lane, &(WplLaneRow){track, depth});
  return forest;
}

void
wpl_forest_free (WplForest *forest)
{
  wpl_block_unref (forest->chunk);
  g_array_unref (forest->roots);
  g_array_unref (forest->leaves);
  g_free (forest);
}

static void
put_node (WplForest *forest, WplNode *node)
{
  node->lane = forest->lane;
  node->revision = forest->context->sink->revision;
  wpl_sink_put_record (forest->context->sink, WPL_RECORD_NODE, node->id, node);
}

/* Writes the open leaf's chunk, and returns its node for the caller to complete. */
static WplNode
put_chunk (WplForest *forest)
{
  WplForestContext *context = forest->context;
  const int64_t *sites = forest->chunk->columns[WPL_CHUNK_SITE];

  if (!forest->open_node)
    forest->open_node = ++context->n_nodes;

  WplNode node = {.id = forest->open_node, .sequence = forest->leaves->len};

  wpl_chunk_describe (forest->chunk, &node);
  for (uint32_t row = 0; row < forest->chunk->n_rows; row++)
    node.kinds |= WPL_KINDS (g_array_index (context->sites, WplSiteKinds, sites[row]).kind);
  if (forest->changed)
    wpl_sink_put_part (context->sink, WPL_PART_CHUNK, node.id, forest->chunk, &wpl_chunk_layout);
  forest->changed = FALSE;
  return node;
}

void
wpl_forest_flush (WplForest *forest)
{
  if (!forest->changed)
    return;

  WplNode node = put_chunk (forest);

  node.flags = WPL_NODE_OPEN;
  put_node (forest, &node);
}

static void
add_root (WplForest *forest, Root *root)
{
  WplSink *sink = forest->context->sink;
  WplNode *node = &root->node;

  if (node->n_events >= MIN_EVENTS_FOR_STRIP) {
    node->flags |= WPL_NODE_HAS_STRIP;
    wpl_sink_put_part (sink, WPL_PART_STRIP, node->id, root->strip, &wpl_strip_layout);
  }
  if (node->height > 0 &&
      root->stats->n_rows <= MIN (node->n_events / MIN_EVENTS_PER_SITE, WPL_BLOCK_MAX_ROWS)) {
    node->flags |= WPL_NODE_HAS_STATS;
    wpl_sink_put_part (sink, WPL_PART_STATS, node->id, root->stats, &wpl_site_stats_layout);
  }
  put_node (forest, node);
  g_array_append_vals (forest->roots, root, 1);
}

static void
widen_node (WplNode *node, const WplNode *child)
{
  node->start_ns = MIN (node->start_ns, child->start_ns);
  node->end_ns = MAX (node->end_ns, child->end_ns);
  node->longest_ns = MAX (node->longest_ns, child->longest_ns);
  node->n_events += child->n_events;
  node->kinds |= child->kinds;
  node->correlation_min = MIN (node->correlation_min - 1, child->correlation_min - 1) + 1;
  node->correlation_max = MAX (node->correlation_max, child->correlation_max);
}

/* Replaces the last four roots with their parent. */
static void
add_parent (WplForest *forest)
{
  WplForestContext *context = forest->context;
  guint first = forest->roots->len - WPL_FAN_OUT;
  const Root *children = &g_array_index (forest->roots, Root, first);
  Root parent = {.node = children[0].node};

  parent.node.id = ++context->n_nodes;
  parent.node.height++;
  parent.node.sequence /= WPL_FAN_OUT;
  parent.node.flags = 0;
  for (int i = 1; i < WPL_FAN_OUT; i++)
    widen_node (&parent.node, &children[i].node);

  parent.strip = wpl_strip_new (&parent.node);
  for (int i = 0; i < WPL_FAN_OUT; i++) {
    wpl_strip_add_child (parent.strip, &parent.node, children[i].strip, &children[i].node);
    wpl_site_stats_builder_add_stats (context->stats_builder, children[i].stats);
  }
  parent.stats = wpl_site_stats_builder_take (context->stats_builder);

  g_array_set_size (forest->roots, first);
  add_root (forest, &parent);
}

void
wpl_forest_seal (WplForest *forest)
{
  if (forest->chunk->n_rows == 0)
    return;

  Root root = {.node = put_chunk (forest)};
  Leaf leaf = {root.node.id, {root.node.start_ns, root.node.end_ns}};

  /* Only a lane's last leaf can be small, and then nothing but a parent needs its strip. */
  if (root.node.n_events >= MIN_EVENTS_FOR_STRIP || (forest->leaves->len + 1) % WPL_FAN_OUT == 0) {
    root.strip = wpl_strip_new (&root.node);
    wpl_strip_add_chunk (root.strip, &root.node, forest->chunk);
  }
  wpl_site_stats_builder_add_chunk (forest->context->stats_builder, forest->chunk);
  root.stats = wpl_site_stats_builder_take (forest->context->stats_builder);
  add_root (forest, &root);

  g_array_append_val (forest->leaves, leaf);
  for (guint n_nodes = forest->leaves->len; n_nodes % WPL_FAN_OUT == 0; n_nodes /= WPL_FAN_OUT)
    add_parent (forest);
  forest->chunk->n_rows = 0;
  forest->open_node = 0;
}

void
wpl_forest_add (WplForest *forest, const WplEvent *event)
{
  wpl_chunk_insert (forest->chunk, event);
  forest->changed = TRUE;
  if (forest->chunk->n_rows == WPL_CHUNK_EVENTS)
    wpl_forest_seal (forest);
}

gboolean
wpl_forest_try_extend (WplForest *forest, WplInterval interval)
{
  int64_t *ends = forest->chunk->columns[WPL_CHUNK_END];
  uint32_t n_rows = forest->chunk->n_rows;

  if (n_rows == 0 || ends[n_rows - 1] != interval.start_ns)
    return FALSE;
  ends[n_rows - 1] = interval.end_ns;
  forest->changed = TRUE;
  return TRUE;
}

static void
cover_chunk (const WplBlock *chunk, WplInterval window, WplCoverage *coverage)
{
  uint32_t end_row = wpl_chunk_find_start (chunk, window.end_ns);

  for (uint32_t row = wpl_chunk_find_touching (chunk, window.start_ns); row < end_row; row++)
    wpl_coverage_try_add (coverage, (WplInterval){chunk->columns[WPL_CHUNK_START][row],
                                                  chunk->columns[WPL_CHUNK_END][row]});
}

void
wpl_forest_read_back (WplForest *forest, WplInterval *window, int64_t limit_ns,
                      WplCoverage *coverage)
{
  for (guint i = 0; i < forest->leaves->len; i++) {
    int64_t end_ns = g_array_index (forest->leaves, Leaf, i).span.end_ns;

    if (end_ns >= window->end_ns)
      limit_ns = MIN (limit_ns, end_ns);
  }
  window->end_ns = limit_ns;

  for (guint i = 0; i < forest->leaves->len; i++) {
    const Leaf *leaf = &g_array_index (forest->leaves, Leaf, i);

    if (leaf->span.start_ns >= window->end_ns || leaf->span.end_ns <= window->start_ns)
      continue;

    g_autoptr (WplBlock) chunk = wpl_sink_dup_chunk (forest->context->sink, leaf->node);

    if (chunk)
      cover_chunk (chunk, *window, coverage);
  }
  cover_chunk (forest->chunk, *window, coverage);
}

void
wpl_forest_add_totals (const WplForest *forest, WplSiteStatsBuilder *builder)
{
  for (guint i = 0; i < forest->roots->len; i++)
    wpl_site_stats_builder_add_stats (builder, g_array_index (forest->roots, Root, i).stats);
}
