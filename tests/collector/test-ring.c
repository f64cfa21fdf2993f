#include <glib.h>
#include <string.h>

#include "collector/ring.h"

#define N_WRITERS 4
#define N_RECORDS_PER_WRITER 50000

typedef struct {
  WplRingCursors cursors;
  WplRing ring;
  WplRingRecord record;
  atomic_uint n_writers;
} Fixture;

static void
set_up (Fixture **fixture, gconstpointer unused)
{
  *fixture = g_aligned_alloc0 (1, sizeof **fixture, 64);
  (*fixture)->ring =
      (WplRing){&(*fixture)->cursors, g_malloc0 (WPL_RING_MIN_BYTES), WPL_RING_MIN_BYTES};
}

static void
tear_down (Fixture **fixture, gconstpointer unused)
{
  g_free ((*fixture)->ring.data);
  g_aligned_free (*fixture);
}

static size_t
size_of (uint32_t kind)
{
  return kind % 97 == 0 ? kind * 7919 % (WPL_RING_MAX_PAYLOAD + 1) : kind * 31 % 200;
}

/* A record's size and bytes follow from its kind. */
static gboolean
write_record (WplRing *ring, uint32_t kind)
{
  uint8_t *room = wpl_ring_reserve (ring, size_of (kind), 0);

  if (!room)
    return FALSE;
  g_assert_cmpuint ((uintptr_t) room % 8, ==, 0);
  g_assert_true (size_of (kind) == 0 || (room[0] == 0 && room[size_of (kind) - 1] == 0));
  memset (room, (int) (kind % 255 + 1), size_of (kind));
  wpl_ring_publish (room, kind);
  return TRUE;
}

static void
check_record (const WplRingRecord *record)
{
  size_t size = size_of (record->kind);

  g_assert_cmpuint (record->size, ==, (size + 7) / 8 * 8);
  g_assert_true (size == 0 || (record->payload[0] == record->kind % 255 + 1 &&
                               memcmp (record->payload, record->payload + 1, size - 1) == 0));
  g_assert_cmpuint (record->payload[size], ==, 0);
}

static void
test_matches_a_queue (Fixture **fixture, gconstpointer unused)
{
  WplRing *ring = &(*fixture)->ring;
  GQueue expected = G_QUEUE_INIT;
  size_t queued_bytes = 0;
  guint n_refused = 0;

  for (int round = 0; round < 100; round++) {
    for (int n = g_test_rand_int_range (0, 3000); n > 0; n--) {
      uint32_t kind = g_test_rand_int_range (1, 100000);

      if (write_record (ring, kind)) {
        g_queue_push_tail (&expected, GUINT_TO_POINTER (kind));
        queued_bytes += size_of (kind) + 16;
      } else {
        g_assert_cmpuint (queued_bytes + 3 * WPL_RING_MAX_PAYLOAD, >, ring->capacity);
        n_refused++;
      }
    }
    for (int n = g_test_rand_int_range (0, 3000); n > 0 && expected.length > 0; n--) {
      g_assert_cmpint (wpl_ring_read (ring, FALSE, &(*fixture)->record), ==, WPL_RING_GOT_RECORD);
      g_assert_cmpuint ((*fixture)->record.kind, ==,
                        GPOINTER_TO_UINT (g_queue_pop_head (&expected)));
      check_record (&(*fixture)->record);
      queued_bytes -= size_of ((*fixture)->record.kind) + 16;
    }
    if (expected.length == 0)
      g_assert_cmpint (wpl_ring_read (ring, TRUE, &(*fixture)->record), ==, WPL_RING_EMPTY);
    wpl_ring_release (ring);
  }
  g_assert_cmpuint (n_refused, >, 0);
  g_assert_cmpuint (ring->position, >, 10 * ring->capacity);
  g_queue_clear (&expected);
}

static gpointer
write_in_order (gpointer data)
{
  Fixture *fixture = data;
  uint32_t writer = fixture->n_writers++;

  for (uint32_t i = 1; i <= N_RECORDS_PER_WRITER; i++)
    while (!write_record (&fixture->ring, i * N_WRITERS + writer))
      g_thread_yield ();
  return NULL;
}

static void
test_many_writers (Fixture **fixture, gconstpointer unused)
{
  WplRingRecord *record = &(*fixture)->record;
  GThread *threads[N_WRITERS];
  uint32_t n_read[N_WRITERS] = {0};

  for (int i = 0; i < N_WRITERS; i++)
    threads[i] = g_thread_new (NULL, write_in_order, *fixture);
  for (int left = N_WRITERS * N_RECORDS_PER_WRITER; left > 0;) {
    WplRingStatus status = wpl_ring_read (&(*fixture)->ring, FALSE, record);

    g_assert_cmpint (status, !=, WPL_RING_DAMAGED);
    wpl_ring_release (&(*fixture)->ring);
    if (status == WPL_RING_EMPTY) {
      g_thread_yield ();
      continue;
    }
    check_record (record);
    n_read[record->kind % N_WRITERS]++;
    g_assert_cmpuint (record->kind / N_WRITERS, ==, n_read[record->kind % N_WRITERS]);
    left--;
  }
  for (int i = 0; i < N_WRITERS; i++)
    g_thread_join (threads[i]);
}

static void
test_killed_writers (Fixture **fixture, gconstpointer unused)
{
  WplRing *ring = &(*fixture)->ring;
  WplRingRecord *record = &(*fixture)->record;

  /* One was killed while it filled its room, and one just after it had moved the head. */
  memset (wpl_ring_reserve (ring, 64, 0), 0xff, 64);
  ring->cursors->head += 48;
  write_record (ring, 5);

  g_assert_cmpint (wpl_ring_read (ring, FALSE, record), ==, WPL_RING_EMPTY);
  g_assert_cmpint (wpl_ring_read (ring, TRUE, record), ==, WPL_RING_GOT_RECORD);
  g_assert_cmpuint (record->kind, ==, 5);
  g_assert_cmpint (wpl_ring_read (ring, TRUE, record), ==, WPL_RING_EMPTY);
}

static void
test_keeps_room_free (Fixture **fixture, gconstpointer unused)
{
  WplRing *ring = &(*fixture)->ring;

  while (wpl_ring_reserve (ring, 1016, ring->capacity / 4))
    continue;
  g_assert_cmpuint (ring->cursors->head, ==, ring->capacity / 4 * 3);
  g_assert_null (wpl_ring_reserve (ring, WPL_RING_MAX_PAYLOAD + 1, 0));
  g_assert_nonnull (wpl_ring_reserve (ring, WPL_RING_MAX_PAYLOAD, 0));
}

static void
test_survives_damage (Fixture **fixture, gconstpointer unused)
{
  WplRing *ring = &(*fixture)->ring;
  guint n_noticed = 0;

  for (int round = 0; round < 200; round++) {
    WplRingStatus status;

    memset (ring->data, 0, ring->capacity);
    ring->position = 8 * (uint64_t) g_test_rand_int_range (0, 1 << 20);
    ring->cursors->head = ring->position;
    ring->cursors->tail = ring->position;
    for (int i = 0; i < 200; i++)
      write_record (ring, g_test_rand_int_range (1, 96));
    for (int i = 0; i < 200; i++)
      ring->data[(ring->position + g_test_rand_int_range (0, 20000)) % ring->capacity] =
          g_test_rand_int ();
    if (g_test_rand_bit ())
      ring->cursors->head ^= UINT64_C (1) << g_test_rand_int_range (0, 64);

    while ((status = wpl_ring_read (ring, TRUE, &(*fixture)->record)) == WPL_RING_GOT_RECORD)
      g_assert_cmpuint ((*fixture)->record.size, <=, WPL_RING_MAX_PAYLOAD);
    n_noticed += status == WPL_RING_DAMAGED;
  }
  g_assert_cmpuint (n_noticed, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/ring/matches-a-queue", Fixture *, NULL, set_up, test_matches_a_queue, tear_down);
  g_test_add ("/ring/many-writers", Fixture *, NULL, set_up, test_many_writers, tear_down);
  g_test_add ("/ring/killed-writers", Fixture *, NULL, set_up, test_killed_writers, tear_down);
  g_test_add ("/ring/keeps-room-free", Fixture *, NULL, set_up, test_keeps_room_free, tear_down);
  g_test_add ("/ring/survives-damage", Fixture *, NULL, set_up, test_survives_damage, tear_down);
  return g_test_run ();
}
