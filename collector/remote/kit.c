#include "kit.h"

#include <gio/gio.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "base/paths.h"

#define ID_LENGTH 12
#define GLIBC_PREFIX "GLIBC_2."
#define FAST_GZIP_LEVEL 3

gboolean
wpl_kit_test_self (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *library = wpl_paths_find_part (WPL_PART_INJECT, &error);

  return puts (library ? WPL_KIT_IDENTITY : error->message) >= 0 && library;
}

/* glibc must match the host's loader. */
static int
add_loaded (struct dl_phdr_info *object, size_t size, void *paths)
{
  if (strchr (object->dlpi_name, '/') &&
      !g_regex_match_simple (
          "/(ld[-.6][^/]*|lib(c|m|dl|rt|pthread|resolv|util|nss_[^/]*)\\.so[^/]*)$|/gconv/",
          object->dlpi_name, 0, 0))
    g_ptr_array_add (paths, g_strdup (object->dlpi_name));
  return 0;
}

/* Takes `name`. */
static gboolean
add_file (WplKit *kit, const char *path, char *name, GError **error)
{
  g_autoptr (GMappedFile) mapped = g_mapped_file_new (path, FALSE, error);
  WplKitFile file = {name, mapped ? g_mapped_file_get_bytes (mapped) : NULL};

  g_array_append_val (kit->files, file);
  return mapped != NULL;
}

/* The names of the symbol versions that a file needs are among its strings. */
static int
find_glibc_minor (GBytes *content)
{
  size_t size;
  const char *at = g_bytes_get_data (content, &size);
  const char *end = at + size;
  int newest = 0;

  while ((at = memmem (at, (size_t) (end - at), GLIBC_PREFIX, strlen (GLIBC_PREFIX)))) {
    at += strlen (GLIBC_PREFIX);
    if (end - at > 1 && g_ascii_isdigit (at[0]) && g_ascii_isdigit (at[1]))
      newest = MAX (newest, (at[0] - '0') * 10 + at[1] - '0');
  }
  return newest;
}

static char *
compute_id (const WplKit *kit)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);

  for (guint i = 0; i < kit->files->len; i++) {
    GBytes *content = g_array_index (kit->files, WplKitFile, i).content;

    g_checksum_update (sum, g_bytes_get_data (content, NULL), (gssize) g_bytes_get_size (content));
  }
  return g_strdup_printf ("%s-%.*s", WPL_VERSION, ID_LENGTH, g_checksum_get_string (sum));
}

static void
clear_file (gpointer data)
{
  WplKitFile *file = data;

  g_free (file->name);
  g_clear_pointer (&file->content, g_bytes_unref);
}

WplKit *
wpl_kit_new (GError **error)
{
  g_autoptr (WplKit) kit = g_new0 (WplKit, 1);
  g_autoptr (GPtrArray) loaded = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *library = wpl_paths_find_part (WPL_PART_INJECT, error);

  kit->files = g_array_new (FALSE, FALSE, sizeof (WplKitFile));
  g_array_set_clear_func (kit->files, clear_file);
  if (!library || !add_file (kit, "/proc/self/exe", g_strdup (WPL_KIT_COLLECTOR), error) ||
      !add_file (kit, library, g_path_get_basename (library), error))
    return NULL;
  for (guint i = 0; i < kit->files->len; i++) {
    int minor = find_glibc_minor (g_array_index (kit->files, WplKitFile, i).content);

    kit->glibc_minor = MAX (kit->glibc_minor, minor);
  }

  dl_iterate_phdr (add_loaded, loaded);
  for (guint i = 0; i < loaded->len; i++) {
    const char *path = loaded->pdata[i];

    if (!add_file (kit, path, g_strconcat (WPL_KIT_LIBRARIES, strrchr (path, '/'), NULL), error))
      return NULL;
  }
  kit->id = compute_id (kit);
  return g_steal_pointer (&kit);
}

void
wpl_kit_free (WplKit *kit)
{
  g_array_unref (kit->files);
  g_free (kit->id);
  g_free (kit);
}

GBytes *
wpl_kit_file_compress (const WplKitFile *file)
{
  g_autoptr (GZlibCompressor) gzip =
      g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, FAST_GZIP_LEVEL);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GOutputStream) stream = g_converter_output_stream_new (memory, G_CONVERTER (gzip));

  g_output_stream_write_all (stream, g_bytes_get_data (file->content, NULL),
                             g_bytes_get_size (file->content), NULL, NULL, NULL);
  g_output_stream_close (stream, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}
