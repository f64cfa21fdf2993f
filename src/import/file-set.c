#include "import/file-set.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "base/error.h"
#include "import/import.h"
#include "import/importer.h"

#define MAX_FOLDER_DEPTH 2
#define SPECIAL "{},\\"

static void
append_escaped (GString *name, const char *text, size_t length)
{
  for (const char *c = text; c < text + length; c++) {
    if (strchr (SPECIAL, *c))
      g_string_append_c (name, '\\');
    g_string_append_c (name, *c);
  }
}

/* Numbers compare by value, so that "run.10" follows "run.9". */
static int
compare_paths (gconstpointer first, gconstpointer second)
{
  const char *a = *(const char *const *) first;
  const char *b = *(const char *const *) second;

  for (; *a && *b; a++, b++) {
    size_t a_digits = strspn (a, "0123456789");
    size_t b_digits = strspn (b, "0123456789");

    if (a_digits > 0 && b_digits > 0 && a_digits != b_digits)
      return a_digits < b_digits ? -1 : 1;
    if (*a != *b)
      break;
  }
  return (guchar) *a - (guchar) *b;
}

/* A list's items are whole numbers and words. */
static gboolean
splits_word (const char *path, size_t at)
{
  guchar before = at > 0 ? path[at - 1] : 0;
  guchar after = path[at];

  return (g_ascii_isdigit (before) && g_ascii_isdigit (after)) ||
         (g_ascii_isalpha (before) && g_ascii_isalpha (after)) || (after & 0xc0) == 0x80;
}

static size_t
measure_common_start (char **paths, guint count)
{
  size_t length = strlen (paths[0]);

  for (guint i = 1; i < count; i++)
    while (strncmp (paths[i], paths[0], length) != 0)
      length--;
  for (guint i = 0; i < count; i++)
    while (splits_word (paths[i], length) && length > 0)
      length--;
  return length;
}

static size_t
measure_common_end (char **paths, guint count, size_t start_length)
{
  const char *end = paths[0] + start_length;

  for (guint i = 1; i < count; i++)
    while (!g_str_has_suffix (paths[i] + start_length, end))
      end++;
  for (guint i = 0; i < count; i++)
    while (*end && splits_word (paths[i], strlen (paths[i]) - strlen (end)))
      end++;
  return strlen (end);
}

/* Only a number that prints as it is written. */
static gboolean
parse_number (const char *text, size_t length, guint64 *number)
{
  g_autofree char *copy = g_strndup (text, length);

  return (copy[0] != '0' || length == 1) &&
         g_ascii_string_to_unsigned (copy, 10, 0, G_MAXUINT32, number, NULL);
}

char *
wpl_file_set_join (const char *const *paths)
{
  guint count = g_strv_length ((char **) paths);

  if (count == 1)
    return g_strdup (paths[0]);

  g_auto (GStrv) sorted = g_strdupv ((char **) paths);

  qsort (sorted, count, sizeof *sorted, compare_paths);

  size_t start_length = measure_common_start (sorted, count);
  size_t end_length = measure_common_end (sorted, count, start_length);
  g_autoptr (GString) items = g_string_new (NULL);
  GString *name = g_string_new (NULL);
  gboolean is_sequence = count > 2;
  guint64 first = 0;

  for (guint i = 0; i < count; i++) {
    size_t length = strlen (sorted[i]) - start_length - end_length;
    guint64 number = 0;

    is_sequence &= parse_number (sorted[i] + start_length, length, &number);
    first = i == 0 ? number : first;
    is_sequence &= number == first + i;
    g_string_append (items, i > 0 ? "," : "");
    append_escaped (items, sorted[i] + start_length, length);
  }
  if (is_sequence)
    g_string_printf (items, "%u..%u", (guint) first, (guint) first + count - 1);
  append_escaped (name, sorted[0], start_length);
  g_string_append_printf (name, "{%s}", items->str);
  append_escaped (name, sorted[0] + strlen (sorted[0]) - end_length, end_length);
  return g_string_free (name, FALSE);
}

/* Takes the text up to the first of `stops` that is not escaped. */
static char *
take_until (const char **text, const char *stops)
{
  GString *taken = g_string_new (NULL);

  for (; **text && !strchr (stops, **text); (*text)++) {
    if (**text == '\\' && (*text)[1])
      (*text)++;
    g_string_append_c (taken, **text);
  }
  return g_string_free (taken, FALSE);
}

static gboolean
expand_sequence (GPtrArray *items)
{
  const char *text = items->pdata[0];
  const char *dots = strstr (text, "..");
  guint64 first;
  guint64 last;

  if (!dots || !parse_number (text, dots - text, &first) ||
      !parse_number (dots + 2, strlen (dots + 2), &last) || last < first ||
      last - first >= WPL_FILE_SET_MAX_FILES)
    return FALSE;
  g_ptr_array_set_size (items, 0);
  for (guint64 number = first; number <= last; number++)
    g_ptr_array_add (items, g_strdup_printf ("%u", (guint) number));
  return TRUE;
}

GStrv
wpl_file_set_split (const char *name)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  const char *rest = name;
  g_autofree char *start = take_until (&rest, "{");

  while (*rest && *rest != '}') {
    rest++;
    g_ptr_array_add (items, take_until (&rest, ",}"));
  }
  if (*rest != '}' || g_file_test (name, G_FILE_TEST_EXISTS) ||
      (items->len == 1 && !expand_sequence (items)))
    return g_strdupv ((char *[]){(char *) name, NULL});
  rest++;

  g_autofree char *end = take_until (&rest, "");

  for (guint i = 0; i < items->len; i++) {
    g_autofree char *path = g_strconcat (start, items->pdata[i], end, NULL);

    g_strv_builder_add (paths, path);
  }
  return g_strv_builder_end (paths);
}

char *
wpl_file_set_dup_title (const char *name)
{
  g_auto (GStrv) paths = wpl_file_set_split (name);

  if (!paths[1]) {
    g_autofree char *whole = g_canonicalize_filename (name, NULL); /* "." says nothing */

    return g_filename_display_basename (whole);
  }

  const char *start = strchr (name, '{');

  while (start > name && start[-1] != '/')
    start--;
  return g_filename_display_name (start);
}

/* Nsight Systems leaves its export beside the report, and they hold the same events. */
static gboolean
has_export (const char *path)
{
  if (!g_str_has_suffix (path, ".nsys-rep") && !g_str_has_suffix (path, ".qdrep"))
    return FALSE;

  g_autofree char *stem = g_strndup (path, strrchr (path, '.') - path);
  g_autofree char *export = g_strconcat (stem, ".sqlite", NULL);

  return wpl_import_is_profile (export);
}

/* So does a file that was unpacked beside its archive. */
static gboolean
has_unpacked_copy (const char *path)
{
  g_autofree char *stem =
      g_str_has_suffix (path, ".gz") ? g_strndup (path, strlen (path) - strlen (".gz")) : NULL;

  return stem && wpl_import_is_profile (stem);
}

/* A rank that died may have left an empty file, which must be mentioned. */
static gboolean
is_named_as_trace (const char *path)
{
  static const char *const suffixes[] = {".warp",   ".json.gz", ".trace.json",
                                         ".nvprof", ".nvvp",    ".sqlite"};

  for (size_t i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (path, suffixes[i]))
      return g_file_test (path, G_FILE_TEST_IS_REGULAR);
  return FALSE;
}

static gboolean
search (const char *folder, guint depth, GPtrArray *found, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  g_autoptr (GPtrArray) subfolders = g_ptr_array_new_with_free_func (g_free);
  guint n_before = found->len;
  const char *name;

  while (dir && (name = g_dir_read_name (dir)) && found->len <= WPL_FILE_SET_MAX_FILES) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if (name[0] == '.')
      continue;
    if (g_file_test (path, G_FILE_TEST_IS_DIR))
      g_ptr_array_add (subfolders, g_steal_pointer (&path));
    else if ((is_named_as_trace (path) || wpl_import_is_profile (path)) && !has_export (path) &&
             !has_unpacked_copy (path))
      g_ptr_array_add (found, g_steal_pointer (&path));
  }
  if (found->len == n_before && depth < MAX_FOLDER_DEPTH)
    for (guint i = 0; i < subfolders->len; i++)
      search (subfolders->pdata[i], depth + 1, found, NULL);
  return dir != NULL;
}

GStrv
wpl_file_set_list_folder (const char *folder, GError **error)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) failure = NULL;

  if (!search (folder, 0, found, &failure))
    wpl_import_fail (error, WPL_ERROR_IO, folder, "%s.", failure->message);
  else if (found->len == 0)
    wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, folder,
                     _ ("it is a folder without traces. Name a trace, or the folder that holds the "
                        "traces of a job's ranks."));
  else if (found->len > WPL_FILE_SET_MAX_FILES)
    wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, folder,
                     _ ("it holds more than 65,536 traces. Name some of them."));
  else {
    g_ptr_array_sort (found, compare_paths);
    g_ptr_array_add (found, NULL);
    return (GStrv) g_ptr_array_free (g_steal_pointer (&found), FALSE);
  }
  return NULL;
}
