#include <fcntl.h>
#include <unistd.h>

#include "import/scratch.h"
#include "import/source.h"
#include "support/trace-text.h"

/* Long enough that characters straddle the source's blocks. */
static char *
make_text (void)
{
  static const gunichar characters[] = {'a', '\n', 0xe9, 0x4e2d, 0x1f600};
  GString *text = g_string_new ("Start,Duration\n");

  for (int i = g_test_rand_int_range (0, 200000); i > 0; i--)
    g_string_append_unichar (text,
                             characters[g_test_rand_int_range (0, G_N_ELEMENTS (characters))]);
  return g_string_free (text, FALSE);
}

static void
append_gzipped (GByteArray *into, const char *bytes, size_t size)
{
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  size_t room = 2 * size + 100;
  g_autofree guint8 *packed = g_malloc (room);
  gsize n_read;
  gsize n_written;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (gzip), bytes, size, packed, room,
                                        G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL),
                   ==, G_CONVERTER_FINISHED);
  g_byte_array_append (into, packed, n_written);
}

static char *
read_in_pieces (WplSource *source)
{
  GString *text = g_string_new (NULL);
  g_autofree char *piece = g_malloc (1 << 18);
  gssize n;

  while ((n = wpl_source_read (source, piece, 1 << g_test_rand_int_range (0, 19), NULL)) > 0)
    g_string_append_len (text, piece, n);
  g_assert_cmpint (n, ==, 0);
  return g_string_free (text, FALSE);
}

/* Reads the bytes twice, and returns the text. */
static char *
read_back (const void *bytes, size_t size, WplSourceDamage damage)
{
  g_autofree char *path = wpl_test_build_temp_path ("source");
  g_auto (WplFd) fd = open (path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  g_autoptr (WplSource) source = NULL;
  g_autofree char *first = NULL;
  char *second;

  g_assert_cmpint (write (fd, bytes, size), ==, size);
  source = wpl_source_new (fd, path, NULL);
  g_assert_true (g_str_has_prefix (wpl_source_peek (source, &size, NULL), "Start"));
  first = read_in_pieces (source);
  wpl_source_rewind (source);
  second = read_in_pieces (source);
  g_assert_true (strcmp (first, second) == 0);
  g_assert_cmpint (wpl_source_get_damage (source), ==, damage);
  return second;
}

static void
test_encodings (void)
{
  static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};

  for (int round = 0; round < 12; round++) {
    g_autofree char *text = make_text ();
    g_autofree char *marked = g_strconcat (round % 2 ? "\xef\xbb\xbf" : "", text, NULL);
    gsize size;
    g_autofree char *bytes =
        g_convert (marked, -1, encodings[round % 3], "UTF-8", NULL, &size, NULL);
    g_autoptr (GByteArray) members = g_byte_array_new ();
    size_t split = g_test_rand_int_range (1, (int) size);
    g_autofree char *plain = read_back (bytes, size, WPL_SOURCE_INTACT);
    g_autofree char *unpacked = NULL;

    append_gzipped (members, bytes, split);
    append_gzipped (members, bytes + split, size - split);
    unpacked = read_back (members->data, members->len, WPL_SOURCE_INTACT);
    g_assert_true (strcmp (plain, text) == 0);
    g_assert_true (strcmp (unpacked, text) == 0);
  }
}

static void
test_damaged_gzip (void)
{
  g_autofree char *text = make_text ();
  g_autoptr (GByteArray) packed = g_byte_array_new ();
  g_autofree char *cut = NULL;
  g_autofree char *unchecked = NULL;

  append_gzipped (packed, text, strlen (text));
  cut = read_back (packed->data, MAX (packed->len / 2, MIN (packed->len - 1, 200)),
                   WPL_SOURCE_CUT_SHORT);
  g_assert_true (g_str_has_prefix (text, cut));
  g_assert_cmpuint (strlen (cut), >, strlen (text) / 3);

  packed->data[packed->len - 6] ^= 1;
  unchecked = read_back (packed->data, packed->len, WPL_SOURCE_CORRUPT);
  g_assert_true (strcmp (unchecked, text) == 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/source/encodings", test_encodings);
  g_test_add_func ("/source/damaged-gzip", test_damaged_gzip);
  return g_test_run ();
}
