#include "base/paths.h"

#include <glib/gi18n-lib.h>
#include <locale.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "config.h"

/* Meson writes the source folder's path into this file, at the top of the build folder. */
#define BUILD_MARKER "warpline-source-dir"
#define MAX_BUILD_DEPTH 4

#define INJECT_NAME "libwarpline-inject.so"

typedef struct {
  char *build_dir; /* NULL if installed */
  char *source_dir;
  char *prefix;
  char *kit_dir; /* the folder that a recording over ssh has copied the collector into, or NULL */
} Layout;

static void
find_build_dir (Layout *layout, const char *program_dir)
{
  g_autofree char *dir = g_strdup (program_dir);

  for (int depth = 0; depth < MAX_BUILD_DEPTH; depth++) {
    g_autofree char *marker = g_build_filename (dir, BUILD_MARKER, NULL);
    g_autofree char *child = g_steal_pointer (&dir);

    if (g_file_get_contents (marker, &layout->source_dir, NULL, NULL)) {
      g_strchomp (layout->source_dir);
      layout->build_dir = g_steal_pointer (&child);
      return;
    }
    dir = g_path_get_dirname (child);
  }
}

/* Returns `dir` without its last components, if those are `relative`. */
static char *
strip_folders (const char *dir, const char *relative)
{
  g_autofree char *suffix = g_strconcat ("/", relative, NULL);

  return g_str_has_suffix (dir, suffix) ? g_strndup (dir, strlen (dir) - strlen (relative)) : NULL;
}

static gpointer
detect_layout (gpointer unused)
{
  static Layout layout;
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *dir = program ? g_path_get_dirname (program) : g_strdup (WPL_PREFIX);

  /* Installed comes first: a prefix may lie inside a build folder, and a file that someone else
   * left in a folder above an installation must not redirect it. */
  layout.prefix = strip_folders (dir, WPL_BINDIR);
  if (!layout.prefix)
    layout.prefix = strip_folders (dir, WPL_PKGLIBDIR);
  if (!layout.prefix) {
    g_autofree char *library = g_build_filename (dir, INJECT_NAME, NULL);

    layout.prefix = g_strdup (WPL_PREFIX);
    if (g_file_test (library, G_FILE_TEST_EXISTS))
      layout.kit_dir = g_steal_pointer (&dir);
    else
      find_build_dir (&layout, dir);
  }
  return &layout;
}

static const Layout *
get_layout (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, detect_layout, NULL);
}

/* A folder that was configured as absolute ignores the prefix. */
static char *
build_path (const char *root, const char *folder, const char *name)
{
  return g_build_filename (g_path_is_absolute (folder) ? "/" : root, folder, name, NULL);
}

static const char *
explain_missing (WplPart part)
{
  if (part == WPL_PART_GUI)
    return _ ("This copy of Warpline has no window. Open the trace on a machine with a full "
              "installation, or draw it here with “warpline render”.");
  if (part == WPL_PART_INJECT)
    return _ ("This copy of Warpline was built without the CUDA Toolkit, so it reads traces but "
              "cannot record. Install the toolkit and build again.");
  return _ ("The installation is incomplete. Build or install Warpline again.");
}

char *
wpl_paths_find_part (WplPart part, GError **error)
{
  static const struct {
    const char *name;
    const char *built_in;
    const char *installed_in;
  } parts[] = {
      [WPL_PART_CLI] = {"warpline", "src/cli", WPL_BINDIR},
      [WPL_PART_GUI] = {"warpline-gui", "ui", WPL_BINDIR},
      [WPL_PART_COLLECTOR] = {"warpline-collector", "collector/host", WPL_PKGLIBDIR},
      [WPL_PART_INJECT] = {INJECT_NAME, "collector/inject", WPL_PKGLIBDIR},
  };
  const Layout *layout = get_layout ();
  g_autofree char *path =
      layout->kit_dir     ? build_path (layout->kit_dir, "", parts[part].name)
      : layout->build_dir ? build_path (layout->build_dir, parts[part].built_in, parts[part].name)
                          : build_path (layout->prefix, parts[part].installed_in, parts[part].name);

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&path);

  g_autofree char *shown = wpl_text_from_path (path);
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot find %s. %s"), shown,
               explain_missing (part));
  return NULL;
}

static char *
find_in (const char *root, const char *folder, const char *relative)
{
  g_autofree char *path = build_path (root, folder, relative);

  return g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

char *
wpl_paths_find_data (const char *relative)
{
  const Layout *layout = get_layout ();

  if (!layout->build_dir)
    return find_in (layout->prefix, WPL_PKGDATADIR, relative);

  char *path = find_in (layout->build_dir, "data", relative);
  if (!path)
    path = find_in (layout->source_dir, "data", relative);
  return path ? path : find_in (layout->source_dir, "", relative);
}

void
wpl_paths_remove_folder (const char *folder)
{
  g_autoptr (GDir) entries =
      g_file_test (folder, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (folder, 0, NULL);

  for (const char *name; entries && (name = g_dir_read_name (entries));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    unlink (path);
  }
  rmdir (folder);
}

void
wpl_i18n_init (void)
{
  const Layout *layout = get_layout ();
  g_autofree char *locale_dir = layout->build_dir
                                    ? build_path (layout->build_dir, "po", NULL)
                                    : build_path (layout->prefix, WPL_LOCALEDIR, NULL);

  (void) setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, locale_dir);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
