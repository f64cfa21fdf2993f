#include "ui/timeline/bookmarks.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define GROUP "Bookmarks"
/* A clock that read less than this was started by the profiler, so it tells no traces apart. */
#define MIN_DISTINCT_CLOCK_NS INT64_C (3600000000000)

static char *
build_path (WplTrace *trace)
{
  const char *epoch = wpl_trace_get_meta (trace, WPL_META_EPOCH_NS);
  int64_t origin_ns = wpl_trace_get_origin (trace);
  const char *context = epoch != NULL ? epoch : wpl_trace_get_path (trace);
  g_autofree char *identity = g_strdup_printf ("%" G_GINT64_FORMAT " %s", origin_ns,
                                               origin_ns >= MIN_DISTINCT_CLOCK_NS ? "" : context);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, identity, -1);
  g_autofree char *name = g_strdup_printf ("%.32s.ini", digest);

  return g_build_filename (g_get_user_data_dir (), "warpline", "bookmarks", name, NULL);
}

static void
clear_bookmark (gpointer data)
{
  g_free (((WplBookmark *) data)->name);
}

void
wpl_bookmarks_insert (GArray *bookmarks, int64_t time_ns, char *name)
{
  guint index = bookmarks->len;

  while (index > 0 && g_array_index (bookmarks, WplBookmark, index - 1).time_ns > time_ns)
    index--;
  g_array_insert_vals (bookmarks, index, &(WplBookmark){time_ns, name}, 1);
}

static void
set_aside (const char *path, const GError *cause, GError **error)
{
  g_autofree char *aside = g_strconcat (path, ".damaged", NULL);
  g_autofree char *shown = g_filename_display_name (g_rename (path, aside) == 0 ? aside : path);

  g_set_error (error, cause->domain, cause->code,
               _ ("This trace’s bookmarks cannot be read. Their file is kept as “%s”."), shown);
}

GArray *
wpl_bookmarks_load (WplTrace *trace, GError **error)
{
  GArray *bookmarks = g_array_new (FALSE, FALSE, sizeof (WplBookmark));
  g_autofree char *path = build_path (trace);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) cause = NULL;

  g_array_set_clear_func (bookmarks, clear_bookmark);
  if (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, &cause)) {
    if (g_file_test (path, G_FILE_TEST_EXISTS))
      set_aside (path, cause, error);
    return bookmarks;
  }

  g_auto (GStrv) keys = g_key_file_get_keys (file, GROUP, NULL, NULL);
  for (guint i = 0; keys != NULL && keys[i] != NULL; i++) {
    g_autofree char *name = g_key_file_get_string (file, GROUP, keys[i], NULL);
    gint64 time_ns;

    if (name != NULL && g_ascii_string_to_signed (keys[i], 10, -WPL_TIME_LIMIT_NS,
                                                  WPL_TIME_LIMIT_NS, &time_ns, NULL))
      wpl_bookmarks_insert (bookmarks, time_ns, g_steal_pointer (&name));
  }
  return bookmarks;
}

gboolean
wpl_bookmarks_save (WplTrace *trace, GArray *bookmarks, GError **error)
{
  g_autofree char *path = build_path (trace);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GKeyFile) file = g_key_file_new ();

  if (bookmarks->len == 0 && g_unlink (path) == 0)
    return TRUE;
  for (guint i = 0; i < bookmarks->len; i++) {
    const WplBookmark *bookmark = &g_array_index (bookmarks, WplBookmark, i);
    g_autofree char *key = g_strdup_printf ("%" G_GINT64_FORMAT, bookmark->time_ns);

    g_key_file_set_string (file, GROUP, key, bookmark->name);
  }
  g_mkdir_with_parents (folder, 0700);
  if (g_key_file_save_to_file (file, path, error))
    return TRUE;
  g_prefix_error (error, _ ("Bookmarks will not be remembered: "));
  return FALSE;
}
