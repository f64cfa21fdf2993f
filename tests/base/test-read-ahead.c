#include "base/read-ahead.h"

typedef struct {
  gint64 next;
  gint64 end;
} Source;

static gboolean
count (gpointer data, gpointer item)
{
  Source *source = data;

  g_assert_cmpint (source->next, <=, source->end);
  *(gint64 *) item = source->next;
  return source->next++ < source->end;
}

/* Around the start of the thread and the ends of its batches, read whole or left half way. */
static void
test_order (void)
{
  static const gint64 lengths[] = {0, 1, 8191, 8192, 8193, 10239, 10240, 10241, 100000};

  for (size_t i = 0; i < 2 * G_N_ELEMENTS (lengths); i++) {
    Source source = {0, lengths[i / 2]};
    gint64 n_wanted = i % 2 ? source.end / 2 : source.end;
    WplReadAhead *ahead = wpl_read_ahead_new (sizeof (gint64), count, &source);

    for (gint64 n = 0; n < n_wanted; n++)
      g_assert_cmpint (*(const gint64 *) wpl_read_ahead_next (ahead), ==, n);
    for (int again = 0; again < 2 && i % 2 == 0; again++)
      g_assert_null (wpl_read_ahead_next (ahead));
    wpl_read_ahead_free (ahead);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/read-ahead/order", test_order);
  return g_test_run ();
}
