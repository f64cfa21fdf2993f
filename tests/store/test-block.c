#include <string.h>

#include "store/chunk.h"
#include "store/site-stats.h"
#include "store/strip.h"

/* Of any width, with the values that differences get wrong among them. */
static int64_t
random_value (void)
{
  static const int64_t awkward[] = {0, 0, 0, 1, -1, INT64_MIN, INT64_MAX};
  uint64_t bits = (uint64_t) (uint32_t) g_test_rand_int () << 32 | (uint32_t) g_test_rand_int ();

  if (g_test_rand_bit ())
    return awkward[g_test_rand_int_range (0, G_N_ELEMENTS (awkward))];
  return (int64_t) (bits >> g_test_rand_int_range (0, 64));
}

static WplBlock *
random_block (const WplBlockLayout *layout, uint32_t n_rows)
{
  WplBlock *block = wpl_block_new (layout, n_rows);

  for (uint32_t column = 0; column < layout->n_columns; column++) {
    if (g_test_rand_int_range (0, 4) == 0)
      continue;
    for (uint32_t row = 0; row < n_rows; row++)
      wpl_block_ensure_column (block, column)[row] = random_value ();
  }
  return block;
}

static void
assert_same_columns (const WplBlock *got, const WplBlock *want, uint32_t n_columns)
{
  g_assert_nonnull (got);
  g_assert_cmpuint (got->n_rows, ==, want->n_rows);
  for (uint32_t column = 0; column < n_columns; column++)
    for (uint32_t row = 0; row < want->n_rows; row++)
      g_assert_cmpint (wpl_block_get (got, column, row), ==, wpl_block_get (want, column, row));
}

static void
test_round_trip (void)
{
  const WplBlockLayout *layouts[] = {&wpl_chunk_layout, &wpl_strip_layout, &wpl_site_stats_layout};

  for (int round = 0; round < 150; round++) {
    const WplBlockLayout *layout = layouts[round % G_N_ELEMENTS (layouts)];
    g_autoptr (WplBlock) block =
        random_block (layout, g_test_rand_int_range (1, round % 2 ? 4 : 2100));
    size_t size;
    const void *data = wpl_block_encode (block, layout, &size);
    g_autoptr (WplBlock) decoded = wpl_block_decode (data, size, layout);

    assert_same_columns (decoded, block, layout->n_columns);
  }
}

static void
test_unknown_columns_are_skipped (void)
{
  WplBlockLayout later = wpl_chunk_layout;

  later.n_columns = WPL_BLOCK_MAX_COLUMNS;

  g_autoptr (WplBlock) block = random_block (&later, 300);
  size_t size;
  const void *data = wpl_block_encode (block, &later, &size);
  g_autoptr (WplBlock) decoded = wpl_block_decode (data, size, &wpl_chunk_layout);

  assert_same_columns (decoded, block, WPL_CHUNK_N_COLUMNS);
}

static void
test_damage_never_changes_values (void)
{
  g_autoptr (WplBlock) block = random_block (&wpl_strip_layout, 40);
  size_t size;
  const void *encoded = wpl_block_encode (block, &wpl_strip_layout, &size);
  g_autofree uint8_t *data = g_memdup2 (encoded, size);

  for (size_t i = 0; i < size; i++) {
    uint8_t bit = 1 << g_test_rand_int_range (0, 8);

    g_assert_null (wpl_block_decode (data, i, &wpl_strip_layout));
    data[i] ^= bit;

    g_autoptr (WplBlock) decoded = wpl_block_decode (data, size, &wpl_strip_layout);

    if (decoded)
      assert_same_columns (decoded, block, WPL_STRIP_N_COLUMNS);
    data[i] ^= bit;
  }
}

static void
test_size_classes (void)
{
  int64_t class_start_ns = 0;

  for (int64_t duration_ns = 1; duration_ns < 100000; duration_ns++) {
    uint32_t step = wpl_size_class (duration_ns) - wpl_size_class (duration_ns - 1);

    g_assert_cmpuint (step, <=, 1);
    class_start_ns = step ? duration_ns : class_start_ns;
    g_assert_cmpint (4 * duration_ns, <, 5 * class_start_ns);
  }
  g_assert_cmpuint (wpl_size_class (0), ==, 1);
  g_assert_cmpuint (wpl_size_class (INT64_MAX), <=, UINT8_MAX);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/block/round-trip", test_round_trip);
  g_test_add_func ("/block/unknown-columns-are-skipped", test_unknown_columns_are_skipped);
  g_test_add_func ("/block/damage-never-changes-values", test_damage_never_changes_values);
  g_test_add_func ("/block/size-classes", test_size_classes);
  return g_test_run ();
}
