#include "config.h"

#include "import/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"
#include "import/importer.h"
#include "import/scratch.h"
#include "store/journal.h"

#define KEY_DIGITS 32
#define SUFFIX ".warp"
#define SAMPLED_BYTES (32 << 10)

typedef struct {
  char name[KEY_DIGITS + sizeof SUFFIX];
  int64_t used_ns;
  int64_t size;
} Entry;

static int64_t
get_limit (void)
{
  const char *text = g_getenv ("WARPLINE_CACHE_SIZE");
  int64_t limit;

  return text && wpl_parse_bytes (text, &limit, NULL) ? limit : WPL_CACHE_DEFAULT_BYTES;
}

char *
wpl_cache_dup_folder (void)
{
  const char *chosen = g_getenv ("WARPLINE_CACHE_DIR");

  if (get_limit () == 0)
    return NULL;
  if (chosen && *chosen)
    return g_canonicalize_filename (chosen, NULL);
  return g_build_filename (g_get_user_cache_dir (), "warpline", "imports", NULL);
}

static int64_t
to_ns (struct timespec time)
{
  return (int64_t) ((uint64_t) time.tv_sec * 1000000000 + time.tv_nsec);
}

static void
hash_status (GChecksum *sum, const struct stat *status)
{
  int64_t facts[] = {(int64_t) status->st_dev, (int64_t) status->st_ino, status->st_size,
                     to_ns (status->st_mtim), to_ns (status->st_ctim)};

  g_checksum_update (sum, (const guchar *) facts, sizeof facts);
}

/* Times are coarse on some file systems, so a quick rewrite could keep them. */
static void
hash_sample (GChecksum *sum, int fd, int64_t offset)
{
  g_autofree guchar *bytes = g_malloc (SAMPLED_BYTES);
  ssize_t n = pread (fd, bytes, SAMPLED_BYTES, MAX (offset, 0));

  g_checksum_update (sum, bytes, MAX (n, 0));
}

char *
wpl_cache_dup_entry (const char *folder, int fd, const char *path)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *log = g_strconcat (path, WPL_LOG_SUFFIX, NULL);
  g_autofree char *rollback = g_strconcat (path, WPL_ROLLBACK_SUFFIX, NULL);
  struct stat status = {0};

  /* Problems are stored in the language of the conversion. */
  g_checksum_update (sum, (const guchar *) g_get_language_names ()[0], -1);
  g_checksum_update (sum, (const guchar *) WPL_VERSION "/" G_STRINGIFY(WPL_IMPORTER_REVISION), -1);
  fstat (fd, &status);
  hash_status (sum, &status);
  hash_sample (sum, fd, 0);
  hash_sample (sum, fd, status.st_size - SAMPLED_BYTES);
  if (stat (log, &status) == 0)
    hash_status (sum, &status);
  if (stat (rollback, &status) == 0)
    hash_status (sum, &status);
  return g_strdup_printf ("%s/%.*s" SUFFIX, folder, KEY_DIGITS, g_checksum_get_string (sum));
}

char *
wpl_cache_dup_merged_entry (const char *folder, const char *const *paths, guint variant)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (sum, (const guchar *) &variant, sizeof variant);
  for (; *paths; paths++) {
    /* It is about to change, and closing it would release this process's locks on it. */
    if (wpl_journal_has_writer (*paths))
      return NULL;

    g_auto (WplFd) fd =
        g_file_test (*paths, G_FILE_TEST_IS_REGULAR) ? open (*paths, O_RDONLY | O_CLOEXEC) : -1;
    g_autofree char *entry = fd >= 0 ? wpl_cache_dup_entry (folder, fd, *paths) : NULL;
    g_autofree char *name = g_path_get_basename (*paths);

    if (!entry)
      return NULL;
    g_checksum_update (sum, (const guchar *) entry, -1);
    g_checksum_update (sum, (const guchar *) name, -1);
  }
  return g_strdup_printf ("%s/%.*s" SUFFIX, folder, KEY_DIGITS, g_checksum_get_string (sum));
}

void
wpl_cache_mark_used (const char *entry)
{
  utimensat (AT_FDCWD, entry, NULL, 0);
}

/* The folder is the user's choice, and whatever else it holds must be left alone. */
static gboolean
is_entry_name (const char *name)
{
  return strspn (name, "0123456789abcdef") == KEY_DIGITS && strcmp (name + KEY_DIGITS, SUFFIX) == 0;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  int64_t x = ((const Entry *) a)->used_ns;
  int64_t y = ((const Entry *) b)->used_ns;

  return (x < y) - (x > y);
}

static GArray *
list_entries (const char *folder)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    struct stat status;

    if (is_entry_name (name) && stat (path, &status) == 0) {
      Entry entry = {.used_ns = to_ns (status.st_mtim), .size = status.st_size};

      g_strlcpy (entry.name, name, sizeof entry.name);
      g_array_append_val (entries, entry);
    }
  }
  g_array_sort (entries, compare_newest_first);
  return entries;
}

/* A process that has an evicted entry open goes on reading it. */
static void
evict (const char *kept, int64_t room)
{
  g_autofree char *folder = g_path_get_dirname (kept);
  g_autoptr (GArray) entries = list_entries (folder);

  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);
    g_autofree char *path = g_build_filename (folder, entry->name, NULL);

    if (g_str_has_suffix (kept, entry->name))
      continue;
    room -= entry->size;
    if (room < 0)
      unlink (path);
  }
}

gboolean
wpl_cache_add (const char *entry, const char *converted)
{
  int64_t limit = get_limit ();
  struct stat status;

  if (stat (converted, &status) != 0 || status.st_size > limit || rename (converted, entry) != 0)
    return FALSE;
  evict (entry, limit - status.st_size);
  return TRUE;
}
