/* A saved Visual Profiler session is XML. Each <pdm> in it is a database, cut into <split>s that
 * were gzipped and then encoded in base64, one by one. Only these few tags matter, so they are
 * picked out as the text streams by: a session that is cut short keeps all that came before.
 */
#include <glib/gi18n-lib.h>
#include <zlib.h>

#include "base/error.h"
#include "import/nvprof/nvprof.h"

#define BLOCK_BYTES (64 << 10)
#define MAX_TAG_BYTES (16 << 10)
#define MAX_PROFILES 1024
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

typedef struct {
  WplImporter *importer;
  WplScratch *scratch;
  GArray *profiles;
  int n_processes;
  int64_t n_read;
  int64_t n_unpacked;

  gboolean in_tag;
  char quote;
  char tag[MAX_TAG_BYTES + 1]; /* its start, between the brackets */
  size_t tag_length;
  gboolean in_analysis;
  gboolean in_database;
  char *command;

  WplScratchFile file;
  gboolean is_skipping; /* the rest of a database, after damage */
  gboolean has_old_format;
  z_stream zlib;
  int base64_state;
  guint base64_save;
  guchar packed[BLOCK_BYTES];
  guchar unpacked[BLOCK_BYTES];
} Session;

static gboolean
begin_profile (Session *session, GError **error)
{
  WplEmbeddedProfile profile = {.is_rerun = session->in_analysis && session->n_processes > 0};

  if (session->profiles->len == MAX_PROFILES)
    return wpl_import_fail (error, WPL_ERROR_LIMIT, session->importer->name,
                            _ ("the session holds more than %d profiles, which is the limit."),
                            MAX_PROFILES);
  profile.path = wpl_scratch_make_path (session->scratch, ".db");
  profile.command = g_steal_pointer (&session->command);
  profile.process_key = profile.is_rerun ? 0 : session->n_processes++;
  g_array_append_val (session->profiles, profile);
  return wpl_scratch_file_open (&session->file, profile.path, error);
}

static gboolean
store (Session *session, size_t size, GError **error)
{
  session->n_unpacked += (int64_t) size;
  if (session->n_unpacked > WPL_SOURCE_FREE_BYTES &&
      session->n_unpacked / WPL_SOURCE_MAX_EXPANSION > session->n_read)
    return wpl_import_fail (
        error, WPL_ERROR_LIMIT, session->importer->name,
        _ ("the session unpacks to more than %d times its size, which is the limit."),
        WPL_SOURCE_MAX_EXPANSION);
  if (session->file.fd < 0 && size > 0 && session->unpacked[0] != 'S') {
    session->has_old_format = session->is_skipping = TRUE;
    return TRUE;
  }
  if (size == 0)
    return TRUE;
  return (session->file.fd >= 0 || begin_profile (session, error)) &&
         wpl_scratch_file_write (&session->file, session->unpacked, size, error);
}

static gboolean
unpack_text (Session *session, const char *text, size_t size, GError **error)
{
  z_stream *zlib = &session->zlib;
  int status = Z_OK;

  if (!session->in_database)
    return TRUE;
  zlib->next_in = session->packed;
  zlib->avail_in = g_base64_decode_step (text, size, session->packed, &session->base64_state,
                                         &session->base64_save);
  while (status == Z_OK && !session->is_skipping) {
    zlib->next_out = session->unpacked;
    zlib->avail_out = BLOCK_BYTES;
    status = inflate (zlib, Z_NO_FLUSH);
    if (!store (session, BLOCK_BYTES - zlib->avail_out, error))
      return FALSE;
  }
  /* Later splits would land at the wrong offsets. The database is salvaged as one cut short. */
  if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
    session->is_skipping = TRUE;
  return TRUE;
}

static void
take_executable (GMarkupParseContext *context, const char *element, const char **names,
                 const char **values, gpointer data, GError **error)
{
  Session *session = data;
  const char *file = NULL;
  const char *arguments = NULL;

  for (int i = 0; names[i]; i++) {
    if (strcmp (names[i], "file") == 0 && *values[i])
      file = values[i];
    else if (strcmp (names[i], "args") == 0 && *values[i])
      arguments = values[i];
  }
  if (file && !session->command)
    session->command = g_strjoin (" ", file, arguments, NULL);
}

static void
parse_executable (Session *session)
{
  static const GMarkupParser parser = {take_executable};
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, session, NULL);
  g_autofree char *tag = g_strdup_printf ("<%s>", session->tag);

  g_markup_parse_context_parse (context, tag, -1, NULL);
}

static void
act_on_tag (Session *session)
{
  const char *name = session->tag;

  session->tag[session->tag_length] = '\0';
  if (g_str_has_prefix (name, "executable "))
    parse_executable (session);
  session->tag[strcspn (name, " \t\r\n")] = '\0';
  if (strcmp (name, "analysispdm") == 0 || strcmp (name, "/analysispdm") == 0)
    session->in_analysis = name[0] != '/';
  if (strcmp (name, "pdm") == 0 || strcmp (name, "/pdm") == 0) {
    wpl_scratch_file_close (&session->file);
    session->in_database = name[0] != '/';
    session->is_skipping = FALSE;
  }
  inflateReset (&session->zlib);
  session->base64_state = 0;
  session->base64_save = 0;
}

/* Returns how many bytes belong to the tag. */
static size_t
scan_tag (Session *session, const char *text, size_t size)
{
  for (size_t i = 0; i < size; i++) {
    char c = text[i];

    if (c == '>' && !session->quote) {
      session->in_tag = FALSE;
      act_on_tag (session);
      return i + 1;
    }
    if (c == session->quote)
      session->quote = '\0';
    else if (!session->quote && (c == '"' || c == '\''))
      session->quote = c;
    if (session->tag_length < MAX_TAG_BYTES)
      session->tag[session->tag_length++] = c;
  }
  return size;
}

static gboolean
scan (Session *session, const char *text, size_t size, GError **error)
{
  const char *end = text + size;

  while (text < end) {
    const char *bracket;

    if (session->in_tag) {
      text += scan_tag (session, text, end - text);
      continue;
    }
    bracket = memchr (text, '<', end - text);
    if (!unpack_text (session, text, (bracket ? bracket : end) - text, error))
      return FALSE;
    text = bracket ? bracket + 1 : end;
    session->in_tag = bracket != NULL;
    session->tag_length = 0;
  }
  return TRUE;
}

static gboolean
read_session (Session *session, GError **error)
{
  WplImporter *importer = session->importer;
  g_autofree char *block = g_malloc (BLOCK_BYTES);
  gssize n;

  while ((n = wpl_importer_read (importer, block, BLOCK_BYTES, error)) > 0) {
    session->n_read += n;
    if (!scan (session, block, n, error))
      return FALSE;
  }
  if (n < 0)
    return FALSE;
  if (session->profiles->len > 0)
    return TRUE;
  if (session->has_old_format)
    return wpl_import_fail (
        error, WPL_ERROR_UNSUPPORTED, importer->name,
        _ ("it is a Visual Profiler session of the first version, and holds its profile in a "
           "closed format. Record the program again with “warpline record PROGRAM”."));
  if (session->in_tag || strcmp (session->tag, "/session") != 0)
    return wpl_import_fail (error, WPL_ERROR_DAMAGED, importer->name,
                            _ ("it is a Visual Profiler session that is cut short before its "
                               "profile begins. Copy it again if the original is whole."));
  return wpl_import_fail (
      error, WPL_ERROR_UNSUPPORTED, importer->name,
      _ ("it is a Visual Profiler session with launch settings only: nothing was recorded in it. "
         "Record the program with “warpline record PROGRAM”."));
}

static void
clear_profile (gpointer profile)
{
  g_free (((WplEmbeddedProfile *) profile)->command);
}

GArray *
wpl_nvvp_unpack_session (WplImporter *importer, WplScratch *scratch, GError **error)
{
  g_autoptr (GArray) profiles = g_array_new (FALSE, FALSE, sizeof (WplEmbeddedProfile));
  g_autofree Session *session = g_new0 (Session, 1);
  gboolean done;

  g_array_set_clear_func (profiles, clear_profile);
  session->importer = importer;
  session->scratch = scratch;
  session->profiles = profiles;
  session->file.fd = -1;
  if (inflateInit2 (&session->zlib, GZIP_WINDOW_BITS) != Z_OK)
    g_error ("Out of memory");
  done = read_session (session, error);
  inflateEnd (&session->zlib);
  g_free (session->command);
  wpl_scratch_file_close (&session->file);
  return done ? g_steal_pointer (&profiles) : NULL;
}
