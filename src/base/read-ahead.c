#include "base/read-ahead.h"

#define BATCH_ITEMS 2048
#define N_BATCHES 4
#define ITEMS_BEFORE_THREAD 8192

typedef struct {
  guint n_items; /* fewer than BATCH_ITEMS in the last */
  _Alignas(8) char bytes[];
} Batch;

struct WplReadAhead {
  size_t item_size;
  WplMakeItemFunc make;
  gpointer data;
  gpointer item; /* for items that are made here */
  guint64 n_made_here;
  gboolean has_ended;

  GThread *thread;
  GAsyncQueue *empty;
  GAsyncQueue *full;
  int stopping;
  Batch *batch;
  guint position;
};

static gpointer
fill_batches (gpointer data)
{
  WplReadAhead *ahead = data;

  for (guint n_items = BATCH_ITEMS; n_items == BATCH_ITEMS;) {
    Batch *batch = g_async_queue_pop (ahead->empty);
    guint limit = g_atomic_int_get (&ahead->stopping) ? 0 : BATCH_ITEMS;
    WplMakeItemFunc make = ahead->make;
    gpointer make_data = ahead->data;
    size_t item_size = ahead->item_size;

    for (n_items = 0; n_items < limit && make (make_data, batch->bytes + n_items * item_size);)
      n_items++;
    batch->n_items = n_items;
    g_async_queue_push (ahead->full, batch);
  }
  return NULL;
}

static Batch *
new_batch (size_t n_items, size_t item_size)
{
  return g_malloc (sizeof (Batch) + n_items * item_size);
}

/* If no thread can be had, items go on being made here. */
static void
start_thread (WplReadAhead *ahead)
{
  for (int i = 0; i < N_BATCHES; i++)
    g_async_queue_push (ahead->empty, new_batch (BATCH_ITEMS, ahead->item_size));
  ahead->thread = g_thread_try_new ("read-ahead", fill_batches, ahead, NULL);
  if (ahead->thread)
    ahead->batch = g_async_queue_pop (ahead->full);
}

WplReadAhead *
wpl_read_ahead_new (size_t item_size, WplMakeItemFunc make, gpointer data)
{
  WplReadAhead *ahead = g_new (WplReadAhead, 1);

  *ahead = (WplReadAhead){item_size,
                          make,
                          data,
                          g_malloc (item_size + 1),
                          .empty = g_async_queue_new_full (g_free),
                          .full = g_async_queue_new_full (g_free)};
  return ahead;
}

void
wpl_read_ahead_free (WplReadAhead *ahead)
{
  if (ahead->thread) {
    g_atomic_int_set (&ahead->stopping, TRUE);
    g_async_queue_push (ahead->empty, ahead->batch);
    g_thread_join (ahead->thread);
  }
  g_async_queue_unref (ahead->empty);
  g_async_queue_unref (ahead->full);
  g_free (ahead->item);
  g_free (ahead);
}

gconstpointer
wpl_read_ahead_next (WplReadAhead *ahead)
{
  if (!ahead->thread && !ahead->has_ended && ahead->n_made_here++ == ITEMS_BEFORE_THREAD)
    start_thread (ahead);
  if (!ahead->thread) {
    ahead->has_ended = ahead->has_ended || !ahead->make (ahead->data, ahead->item);
    return ahead->has_ended ? NULL : ahead->item;
  }

  if (ahead->position == BATCH_ITEMS) {
    g_async_queue_push (ahead->empty, ahead->batch);
    ahead->batch = g_async_queue_pop (ahead->full);
    ahead->position = 0;
  }
  if (ahead->position == ahead->batch->n_items)
    return NULL;
  return ahead->batch->bytes + (size_t) ahead->position++ * ahead->item_size;
}
