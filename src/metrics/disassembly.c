#include "metrics/disassembly.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_REMEMBERED 16

G_LOCK_DEFINE_STATIC (remembered);
static GHashTable *remembered;

static char *
find_nvdisasm (void)
{
  const char *roots[] = {g_getenv ("CUDA_HOME"), g_getenv ("CUDA_PATH"), "/usr/local/cuda"};
  char *path = g_find_program_in_path ("nvdisasm");

  for (size_t i = 0; i < G_N_ELEMENTS (roots) && path == NULL; i++) {
    if (roots[i] != NULL) {
      g_autofree char *candidate = g_build_filename (roots[i], "bin", "nvdisasm", NULL);

      path = g_find_program_in_path (candidate);
    }
  }
  return path;
}

static void
clear_line (gpointer line)
{
  g_free (((WplSassLine *) line)->text);
}

/* An instruction is its offset in a comment, then its text; Maxwell puts pairs in braces. */
static void
parse_instruction (GArray *lines, char *text)
{
  char *end = NULL;
  WplSassLine line;

  if (!g_str_has_prefix (text, "/*") || !g_ascii_isxdigit (text[2]))
    return;
  line.pc_offset = g_ascii_strtoull (text + 2, &end, 16);
  if (!g_str_has_prefix (end, "*/") ||
      (lines->len > 0 &&
       line.pc_offset <= g_array_index (lines, WplSassLine, lines->len - 1).pc_offset))
    return;
  line.text = wpl_text_make_safe (g_strstrip (g_strdelimit (end + 2, ";{}\t", ' ')));
  g_array_append_val (lines, line);
}

GArray *
wpl_sass_parse (char *listing)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (WplSassLine));
  char *position = NULL;

  g_array_set_clear_func (lines, clear_line);
  for (char *text = strtok_r (listing, "\n", &position); text != NULL;
       text = strtok_r (NULL, "\n", &position))
    parse_instruction (lines, g_strchug (text));
  return lines;
}

static GArray *
run_nvdisasm (const char *program, const char *cubin_path, const WplCodeFunction *function,
              GCancellable *cancellable, GError **error)
{
  g_autofree char *index = g_strdup_printf ("%u", function->symbol_index);
  g_autofree char *listing = NULL;
  g_autoptr (GArray) lines = NULL;
  const char *argv[] = {program, "--print-code", "--cuda-function-index", index, cubin_path, NULL};

  /* Not a GSubprocess, which may wait for a SIGCHLD that the collector keeps for itself. */
  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing,
                     NULL, NULL, error))
    return NULL;
  lines = wpl_sass_parse (listing);
  if (lines->len > 0)
    return g_steal_pointer (&lines);

  g_autofree char *shown = wpl_text_from_path (program);
  g_set_error (error, WPL_ERROR, WPL_ERROR_FAILED,
               _ ("%s cannot read this kernel’s code. Put the nvdisasm of the CUDA version that "
                  "compiled it first in PATH."),
               shown);
  return NULL;
}

static GArray *
disassemble (GBytes *cubin, const WplCodeFunction *function, GCancellable *cancellable,
             GError **error)
{
  g_autofree char *program = find_nvdisasm ();
  g_autofree char *path = NULL;
  GArray *lines = NULL;
  int descriptor;

  if (program == NULL) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_FAILED,
                 _ ("Showing SASS takes nvdisasm, a part of the CUDA Toolkit. Put it in PATH, or "
                    "set CUDA_HOME."));
    return NULL;
  }
  descriptor = g_file_open_tmp ("warpline-XXXXXX.cubin", &path, error);
  if (descriptor < 0)
    return NULL;
  g_close (descriptor, NULL);
  if (g_file_set_contents_full (path, g_bytes_get_data (cubin, NULL),
                                (gssize) g_bytes_get_size (cubin), G_FILE_SET_CONTENTS_NONE, 0600,
                                error))
    lines = run_nvdisasm (program, path, function, cancellable, error);
  g_unlink (path);
  return lines;
}

GArray *
wpl_disassemble (GBytes *cubin, const WplCodeFunction *function, GCancellable *cancellable,
                 GError **error)
{
  g_autofree char *checksum = g_compute_checksum_for_bytes (G_CHECKSUM_SHA1, cubin);
  g_autofree char *key = g_strdup_printf ("%s %u", checksum, function->symbol_index);
  GArray *lines;

  G_LOCK (remembered);
  if (remembered == NULL)
    remembered =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  lines = g_hash_table_lookup (remembered, key);
  lines = lines != NULL ? g_array_ref (lines) : NULL;
  G_UNLOCK (remembered);
  if (lines != NULL)
    return lines;

  lines = disassemble (cubin, function, cancellable, error);
  if (lines != NULL) {
    G_LOCK (remembered);
    if (g_hash_table_size (remembered) >= MAX_REMEMBERED)
      g_hash_table_remove_all (remembered);
    g_hash_table_replace (remembered, g_steal_pointer (&key), g_array_ref (lines));
    G_UNLOCK (remembered);
  }
  return lines;
}
