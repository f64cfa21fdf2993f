#include "analysis/captions.h"
#include "analysis/event-list.h"
#include "query/cursor.h"
#include "support/trace-text.h"

#define N_EVENTS 600

typedef struct {
  WplTrace *trace;
  WplEventOrder order;
} Sorting;

static WplTrace *
make_trace (void)
{
  static const char *const names[] = {"zeta", "Alpha", "beta", "alpha"};
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < N_EVENTS; i++) {
    int start = g_test_rand_int_range (0, 400);
    const char *name = names[g_test_rand_int_range (0, G_N_ELEMENTS (names))];

    g_string_append_printf (text, "%s %s %d %d stream=%d bytes=%d\n",
                            g_test_rand_bit () ? "kernel" : "memset", name, start,
                            start + g_test_rand_int_range (0, 9), g_test_rand_int_range (7, 13),
                            g_test_rand_int_range (0, 50));
  }
  return wpl_test_trace_new (text->str);
}

static int
compare_keys (const Sorting *sorting, const WplEventRow *a, const WplEventRow *b)
{
  WplTrace *trace = sorting->trace;

  switch (sorting->order.key) {
  case WPL_EVENT_KEY_START:
    return (int) (a->start_ns - b->start_ns);
  case WPL_EVENT_KEY_DURATION:
    return (int) (a->duration_ns - b->duration_ns);
  case WPL_EVENT_KEY_BYTES:
    return (int) (a->bytes - b->bytes);
  case WPL_EVENT_KEY_NAME:
    return g_ascii_strcasecmp (wpl_trace_get_site_name (trace, a->site),
                               wpl_trace_get_site_name (trace, b->site));
  case WPL_EVENT_KEY_KIND:
    return strcmp (wpl_caption_kind (wpl_trace_get_site (trace, a->site)->kind),
                   wpl_caption_kind (wpl_trace_get_site (trace, b->site)->kind));
  default:
    return (int) (wpl_trace_get_track (trace, a->track)->native_id -
                  wpl_trace_get_track (trace, b->track)->native_id);
  }
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Sorting *sorting = data;
  int order = compare_keys (sorting, a, b);

  if (order != 0)
    return sorting->order.descending ? -order : order;
  return (int) (((const WplEventRow *) a)->start_ns - ((const WplEventRow *) b)->start_ns);
}

static void
check_order (Sorting *sorting, const WplFilter *filter)
{
  g_autoptr (WplEventList) list =
      wpl_event_list_new (sorting->trace, filter, &sorting->order, NULL);
  g_autoptr (WplCursor) cursor = wpl_cursor_new (sorting->trace, filter, WPL_CURSOR_FORWARD, NULL);
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (WplEventRow));
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    WplEventRow row = wpl_event_row_from_event (&event);

    g_array_append_val (all, row);
  }
  g_array_sort_with_data (all, compare_rows, sorting);

  g_assert_cmpint (wpl_event_list_get_n_matches (list), ==, all->len);
  g_assert_cmpuint (wpl_event_list_get_n_rows (list), ==, MIN (all->len, sorting->order.max_rows));
  for (uint32_t i = 0; i < wpl_event_list_get_n_rows (list); i++) {
    const WplEventRow *row = wpl_event_list_get_row (list, i);
    WplEventRow loaded;
    uint32_t index;

    g_assert_cmpint (compare_rows (row, &g_array_index (all, WplEventRow, i), sorting), ==, 0);
    g_assert_true (wpl_event_list_find_row (list, row, &index));
    g_assert_cmpmem (wpl_event_list_get_row (list, index), sizeof *row, row, sizeof *row);
    g_assert_true (wpl_event_row_load (row, sorting->trace, &event));
    loaded = wpl_event_row_from_event (&event);
    g_assert_cmpmem (&loaded, sizeof loaded, row, sizeof *row);
  }
}

static void
test_against_sorting (void)
{
  static const uint32_t limits[] = {1, 7, 100, N_EVENTS - 1, N_EVENTS, 2 * N_EVENTS};
  g_autoptr (WplTrace) trace = make_trace ();

  for (WplEventKey key = WPL_EVENT_KEY_START; key <= WPL_EVENT_KEY_BYTES; key++) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS (limits); i++) {
      Sorting sorting = {trace, {key, i % 2, limits[i / 2]}};
      WplFilter filter = WPL_FILTER_ALL;

      if (g_test_rand_int_range (0, 3) == 0) {
        filter.start_ns = g_test_rand_int_range (0, 500);
        filter.kinds = WPL_KINDS (WPL_KIND_KERNEL);
      }
      check_order (&sorting, &filter);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/event-list/against-sorting", test_against_sorting);
  return g_test_run ();
}
