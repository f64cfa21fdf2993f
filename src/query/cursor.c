/* A heap holds both nodes that are not opened yet and chunks that are being read. A node's key
 * bounds the keys of all its events, so it is opened just before the first of them could be due.
 */
#include "query/cursor.h"

#include "query/selection.h"

/* A query that reads more chunks than this is a scan, which would only flush the cache. */
#define MAX_CHUNKS_KEPT 64

typedef struct {
  int64_t key;
  const WplNode *node;
  WplRows rows; /* its chunk is NULL until the node is opened */
} Item;

struct WplCursor {
  WplSelection selection;
  WplCursorOrder order;
  GCancellable *cancellable;
  GArray *heap; /* Item */
  uint32_t n_chunks_read;
  int64_t min_duration_ns;
};

static inline gboolean
item_precedes (const WplCursor *cursor, const Item *a, const Item *b)
{
  if (a->key != b->key)
    return a->key < b->key;
  if (!a->rows.chunk || !b->rows.chunk)
    return !a->rows.chunk && (b->rows.chunk || a->node->height < b->node->height);
  if (cursor->order == WPL_CURSOR_BACKWARD) {
    const Item *first = a;

    a = b;
    b = first;
  }
  if (a->rows.lane->track != b->rows.lane->track)
    return a->rows.lane->track < b->rows.lane->track;
  if (a->rows.lane != b->rows.lane)
    return a->rows.lane->depth < b->rows.lane->depth;
  return a->node->sequence < b->node->sequence;
}

static void
push (WplCursor *cursor, Item item)
{
  guint hole = cursor->heap->len;
  Item *items = (Item *) g_array_set_size (cursor->heap, hole + 1)->data;

  for (; hole > 0 && item_precedes (cursor, &item, &items[(hole - 1) / 2]); hole = (hole - 1) / 2)
    items[hole] = items[(hole - 1) / 2];
  items[hole] = item;
}

static void
sift_top (WplCursor *cursor)
{
  Item *items = (Item *) cursor->heap->data;
  guint n_items = cursor->heap->len;
  guint hole = 0;

  if (n_items < 2)
    return;

  Item item = items[0];

  for (guint child; (child = 2 * hole + 1) < n_items; hole = child) {
    child += child + 1 < n_items && item_precedes (cursor, &items[child + 1], &items[child]);
    if (!item_precedes (cursor, &items[child], &item))
      break;
    items[hole] = items[child];
  }
  if (hole > 0)
    items[hole] = item;
}

static Item
pop (WplCursor *cursor)
{
  Item top = g_array_index (cursor->heap, Item, 0);

  g_array_remove_index_fast (cursor->heap, 0);
  sift_top (cursor);
  return top;
}

static void
push_node (WplCursor *cursor, const WplLane *lane, const WplNode *node)
{
  Item item = {.node = node, .rows.lane = lane};

  if (cursor->order == WPL_CURSOR_FORWARD)
    item.key = node->start_ns;
  else if (cursor->order == WPL_CURSOR_BACKWARD)
    item.key = -node->end_ns;
  else /* by lane, then by the first leaf below the node */
    item.key =
        (int64_t) ((uint64_t) node->lane << 31) + ((int64_t) node->sequence << (2 * node->height));
  push (cursor, item);
}

static inline uint32_t
get_next_row (const WplCursor *cursor, const WplRows *rows)
{
  return cursor->order == WPL_CURSOR_BACKWARD ? rows->end - 1 : rows->first;
}

static inline void
drop_next_row (const WplCursor *cursor, WplRows *rows)
{
  if (cursor->order == WPL_CURSOR_BACKWARD)
    rows->end--;
  else
    rows->first++;
}

/* Moves on to a row that matches, and gives the item its key. Returns FALSE if there is none. */
static inline gboolean
seek_match (const WplCursor *cursor, Item *item)
{
  WplRows *rows = &item->rows;

  for (; rows->first < rows->end; drop_next_row (cursor, rows)) {
    uint32_t row = get_next_row (cursor, rows);
    int64_t start_ns = rows->chunk->columns[WPL_CHUNK_START][row];

    if (rows->chunk->columns[WPL_CHUNK_END][row] - start_ns < cursor->min_duration_ns ||
        !wpl_selection_has_row (&cursor->selection, rows, row))
      continue;
    if (cursor->order != WPL_CURSOR_ANY_ORDER)
      item->key = cursor->order == WPL_CURSOR_FORWARD ? start_ns : -start_ns;
    return TRUE;
  }
  return FALSE;
}

static void
open_node (WplCursor *cursor, Item item)
{
  const WplLane *lane = item.rows.lane;

  if (item.node->longest_ns < cursor->min_duration_ns ||
      !wpl_selection_may_match (&cursor->selection, lane, item.node))
    return;
  if (item.node->height > 0) {
    for (int i = 0; i < WPL_FAN_OUT; i++)
      push_node (cursor, lane, &wpl_lane_get_children (lane, item.node)[i]);
    return;
  }

  cursor->selection.keep = cursor->n_chunks_read++ < MAX_CHUNKS_KEPT;
  if (!wpl_selection_read_rows (&cursor->selection, lane, item.node, &item.rows))
    return;
  if (seek_match (cursor, &item))
    push (cursor, item);
  else
    wpl_block_unref (item.rows.chunk);
}

WplCursor *
wpl_cursor_new (WplTrace *trace, const WplFilter *filter, WplCursorOrder order,
                GCancellable *cancellable)
{
  WplCursor *cursor = g_new0 (WplCursor, 1);

  wpl_selection_init (&cursor->selection, wpl_trace_ref (trace), filter);
  cursor->order = order;
  cursor->heap = g_array_new (FALSE, FALSE, sizeof (Item));
  g_set_object (&cursor->cancellable, cancellable);
  for (guint i = 0; i < cursor->selection.lanes->len; i++) {
    const WplLane *lane = g_ptr_array_index (cursor->selection.lanes, i);

    for (const WplNode *root = NULL; (root = wpl_lane_next_root (lane, root));)
      if (wpl_selection_may_match (&cursor->selection, lane, root))
        push_node (cursor, lane, root);
  }
  return cursor;
}

static void
drop_items (WplCursor *cursor)
{
  for (guint i = 0; i < cursor->heap->len; i++)
    g_clear_pointer (&g_array_index (cursor->heap, Item, i).rows.chunk, wpl_block_unref);
  g_array_set_size (cursor->heap, 0);
}

void
wpl_cursor_free (WplCursor *cursor)
{
  drop_items (cursor);
  g_array_unref (cursor->heap);
  g_clear_object (&cursor->cancellable);
  wpl_selection_clear (&cursor->selection);
  wpl_trace_unref (cursor->selection.trace);
  g_free (cursor);
}

void
wpl_cursor_skip_shorter (WplCursor *cursor, int64_t min_duration_ns)
{
  cursor->min_duration_ns = min_duration_ns;
}

gboolean
wpl_cursor_next (WplCursor *cursor, WplEvent *event)
{
  while (cursor->heap->len > 0 && !g_array_index (cursor->heap, Item, 0).rows.chunk) {
    if (g_cancellable_is_cancelled (cursor->cancellable))
      drop_items (cursor);
    else
      open_node (cursor, pop (cursor));
  }
  if (cursor->heap->len == 0)
    return FALSE;

  Item *top = &g_array_index (cursor->heap, Item, 0);
  int64_t key = top->key;

  wpl_selection_get_event (&cursor->selection, &top->rows, get_next_row (cursor, &top->rows),
                           event);
  drop_next_row (cursor, &top->rows);
  if (!seek_match (cursor, top))
    wpl_block_unref (pop (cursor).rows.chunk);
  else if (top->key != key)
    sift_top (cursor);
  return TRUE;
}
