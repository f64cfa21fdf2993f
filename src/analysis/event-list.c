#include "analysis/event-list.h"

#include <stdlib.h>

#include "analysis/captions.h"
#include "query/cursor.h"
#include "query/stats.h"

struct WplEventList {
  WplTrace *trace;
  WplEventOrder order;
  uint32_t *ranks; /* by site or track id, for the keys that are text */
  uint32_t n_ranks;
  WplEventRow *rows;
  uint32_t n_rows;
  int64_t n_matches;
};

static char *
dup_sort_text (const WplEventList *list, WplId id)
{
  switch (list->order.key) {
  case WPL_EVENT_KEY_NAME:
    return g_utf8_casefold (wpl_trace_get_site_short_name (list->trace, id), -1);
  case WPL_EVENT_KEY_KIND:
    return g_strdup (wpl_caption_kind (wpl_trace_get_site (list->trace, id)->kind));
  default: {
    /* So that stream 7 comes before stream 13. */
    g_autofree char *label = wpl_caption_track (list->trace, id);

    return g_utf8_collate_key_for_filename (label, -1);
  }
  }
}

static int
compare_texts (const void *a, const void *b, void *data)
{
  char **texts = data;

  return strcmp (texts[*(const WplId *) a], texts[*(const WplId *) b]);
}

/* Sorts the few texts once, so that rows compare as numbers. Equal texts get equal ranks. */
static void
rank_texts (WplEventList *list, uint32_t n_ids)
{
  g_auto (GStrv) texts = g_new0 (char *, (size_t) n_ids + 2);
  g_autofree WplId *ids = g_new0 (WplId, (size_t) n_ids + 1);

  list->n_ranks = n_ids + 1;
  list->ranks = g_new0 (uint32_t, list->n_ranks);
  for (WplId id = 0; id <= n_ids; id++) {
    texts[id] = dup_sort_text (list, id);
    ids[id] = id;
  }
  qsort_r (ids, list->n_ranks, sizeof *ids, compare_texts, (void *) texts);
  for (uint32_t i = 1; i <= n_ids; i++)
    list->ranks[ids[i]] = list->ranks[ids[i - 1]] + !g_str_equal (texts[ids[i]], texts[ids[i - 1]]);
}

static int64_t
get_key (const WplEventList *list, const WplEventRow *row)
{
  WplId id = list->order.key == WPL_EVENT_KEY_TRACK ? row->track : row->site;

  switch (list->order.key) {
  case WPL_EVENT_KEY_START:
    return row->start_ns;
  case WPL_EVENT_KEY_DURATION:
    return row->duration_ns;
  case WPL_EVENT_KEY_BYTES:
    return row->bytes;
  default:
    return id < list->n_ranks ? list->ranks[id] : 0;
  }
}

static int
compare_numbers (int64_t a, int64_t b)
{
  return (a > b) - (a < b);
}

static int
compare_rows (const void *a_pointer, const void *b_pointer, void *data)
{
  const WplEventList *list = data;
  const WplEventRow *a = a_pointer;
  const WplEventRow *b = b_pointer;
  int order = compare_numbers (get_key (list, a), get_key (list, b));

  if (order != 0)
    return list->order.descending ? -order : order;
  if (a->start_ns != b->start_ns)
    return compare_numbers (a->start_ns, b->start_ns);
  if (a->track != b->track)
    return compare_numbers (a->track, b->track);
  if (a->duration_ns != b->duration_ns)
    return compare_numbers (b->duration_ns, a->duration_ns);
  if (a->site != b->site)
    return compare_numbers (a->site, b->site);
  return compare_numbers (a->bytes, b->bytes);
}

static void
swap_rows (WplEventRow *a, WplEventRow *b)
{
  WplEventRow kept = *a;

  *a = *b;
  *b = kept;
}

/* Moves the `keep` rows that sort first to the front, with the last of them at keep - 1. */
static void
select_first (WplEventList *list, int64_t keep)
{
  WplEventRow *rows = list->rows;
  int64_t low = 0;
  int64_t high = (int64_t) list->n_rows - 1;

  while (low < high) {
    WplEventRow pivot = rows[low + (int64_t) (g_random_double () * (double) (high - low))];
    int64_t left = low;
    int64_t right = high;

    while (left <= right) {
      while (compare_rows (&rows[left], &pivot, list) < 0)
        left++;
      while (compare_rows (&rows[right], &pivot, list) > 0)
        right--;
      if (left <= right)
        swap_rows (&rows[left++], &rows[right--]);
    }
    if (keep - 1 <= right)
      high = right;
    else
      low = keep - 1 >= left ? left : high;
  }
  list->n_rows = (uint32_t) keep;
}

static WplCursorOrder
choose_cursor_order (const WplEventOrder *order)
{
  if (order->key != WPL_EVENT_KEY_START)
    return WPL_CURSOR_ANY_ORDER;
  return order->descending ? WPL_CURSOR_BACKWARD : WPL_CURSOR_FORWARD;
}

/* Whenever the spare quarter fills, the rows are cut back to the limit. From then on, most events
 * fail one comparison with the last row that was kept. */
static void
collect (WplEventList *list, const WplFilter *filter, GCancellable *cancellable)
{
  WplCursorOrder cursor_order = choose_cursor_order (&list->order);
  g_autoptr (WplCursor) cursor = wpl_cursor_new (list->trace, filter, cursor_order, cancellable);
  int64_t keep = list->order.max_rows;
  int64_t capacity = MIN (list->n_matches, keep + keep / 4) + 1;
  gboolean was_cut = FALSE;
  WplEvent event;

  keep = MIN (keep, capacity - 1);
  list->rows = g_new0 (WplEventRow, capacity);
  while (keep > 0 && wpl_cursor_next (cursor, &event)) {
    WplEventRow row = wpl_event_row_from_event (&event);

    if (cursor_order != WPL_CURSOR_ANY_ORDER && list->n_rows >= keep &&
        row.start_ns != list->rows[keep - 1].start_ns)
      break;
    if (was_cut && compare_rows (&row, &list->rows[keep - 1], list) >= 0)
      continue;
    list->rows[list->n_rows++] = row;
    if (list->n_rows == capacity) {
      select_first (list, keep);
      was_cut = TRUE;
      if (list->order.key == WPL_EVENT_KEY_DURATION && list->order.descending)
        wpl_cursor_skip_shorter (cursor, list->rows[keep - 1].duration_ns);
    }
  }
  if (list->n_rows > keep)
    select_first (list, keep);
  list->rows = g_renew (WplEventRow, list->rows, (size_t) list->n_rows + 1);
}

static int64_t
count_matches (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable)
{
  g_autofree WplTally *tallies = wpl_stats_by_site (trace, filter, cancellable);
  int64_t count = 0;

  for (WplId site = 0; tallies != NULL && site <= wpl_trace_get_n_sites (trace); site++)
    count += tallies[site].count;
  return MAX (count, 0);
}

WplEventList *
wpl_event_list_new (WplTrace *trace, const WplFilter *filter, const WplEventOrder *order,
                    GCancellable *cancellable)
{
  g_autoptr (WplEventList) list = g_atomic_rc_box_new0 (WplEventList);

  list->trace = wpl_trace_ref (trace);
  list->order = *order;
  list->n_matches = count_matches (trace, filter, cancellable);
  if (order->key == WPL_EVENT_KEY_NAME || order->key == WPL_EVENT_KEY_KIND)
    rank_texts (list, wpl_trace_get_n_sites (trace));
  else if (order->key == WPL_EVENT_KEY_TRACK)
    rank_texts (list, wpl_trace_get_n_tracks (trace));

  collect (list, filter, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;
  qsort_r (list->rows, list->n_rows, sizeof (WplEventRow), compare_rows, list);
  return g_steal_pointer (&list);
}

WplEventList *
wpl_event_list_ref (WplEventList *list)
{
  return g_atomic_rc_box_acquire (list);
}

static void
clear (gpointer data)
{
  WplEventList *list = data;

  wpl_trace_unref (list->trace);
  g_free (list->ranks);
  g_free (list->rows);
}

void
wpl_event_list_unref (WplEventList *list)
{
  g_atomic_rc_box_release_full (list, clear);
}

WplTrace *
wpl_event_list_get_trace (const WplEventList *list)
{
  return list->trace;
}

uint32_t
wpl_event_list_get_n_rows (const WplEventList *list)
{
  return list->n_rows;
}

int64_t
wpl_event_list_get_n_matches (const WplEventList *list)
{
  return list->n_matches;
}

const WplEventRow *
wpl_event_list_get_row (const WplEventList *list, uint32_t index)
{
  g_return_val_if_fail (index < list->n_rows, NULL);

  return &list->rows[index];
}

gboolean
wpl_event_list_find_row (const WplEventList *list, const WplEventRow *row, uint32_t *index)
{
  uint32_t low = 0;
  uint32_t high = list->n_rows;

  while (low < high) {
    uint32_t middle = low + (high - low) / 2;

    if (compare_rows (&list->rows[middle], row, (void *) list) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  *index = low;
  return low < list->n_rows && memcmp (&list->rows[low], row, sizeof *row) == 0;
}

gboolean
wpl_event_row_load (const WplEventRow *row, WplTrace *trace, WplEvent *event)
{
  g_autoptr (WplCursor) cursor = NULL;
  WplFilter filter = WPL_FILTER_ALL;

  filter.start_ns = row->start_ns;
  filter.end_ns = row->start_ns + 1;
  filter.tracks = &row->track;
  filter.n_tracks = 1;
  cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, NULL);
  while (wpl_cursor_next (cursor, event))
    if (event->site == row->site && wpl_event_get_duration (event) == row->duration_ns &&
        event->fields[WPL_FIELD_BYTES] == row->bytes)
      return TRUE;
  return FALSE;
}

WplEventRow
wpl_event_row_from_event (const WplEvent *event)
{
  return (WplEventRow){
      .start_ns = event->start_ns,
      .duration_ns = wpl_event_get_duration (event),
      .bytes = event->fields[WPL_FIELD_BYTES],
      .site = event->site,
      .track = event->track,
  };
}
