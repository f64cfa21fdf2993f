#include "store/trace-file.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/names.h"
#include "store/block-cache.h"
#include "store/chunk.h"
#include "store/database.h"
#include "store/journal.h"
#include "store/site-stats.h"
#include "store/strip.h"

#define CACHE_BYTES ((size_t) 96 << 20)
#define MAX_VALUE_BYTES (256 << 20)
#define BUSY_TIMEOUT_MS 10000

/* The texts are the symbol itself where they equal it, and else lie in `name_texts`. */
typedef struct {
  const char *whole;
  const char *shortened;
} FunctionName;

struct WplTraceFile {
  char *path;
  gboolean cut_short;
  gboolean lacks_log;

  GMutex database_lock;
  sqlite3 *database;
  sqlite3_stmt *get_part[WPL_N_PARTS];
  GStringChunk *texts;

  /* Apart from the database's, so that a slow read holds up no thread that needs none. */
  GMutex cache_lock;
  WplBlockCache *cache;
  GHashTable *damaged_nodes;
  GArray *function_names; /* FunctionName, by string id; zeros until it is asked for */
  GStringChunk *name_texts;
};

static const struct {
  const WplBlockLayout *layout;
  gboolean (*is_valid) (const WplBlock *block, const WplNode *node);
  uint32_t site_column;
} part_types[WPL_N_PARTS] = {
    [WPL_PART_CHUNK] = {&wpl_chunk_layout, wpl_chunk_is_valid, WPL_CHUNK_SITE},
    [WPL_PART_STRIP] = {&wpl_strip_layout, wpl_strip_is_valid, WPL_STRIP_SITE},
    [WPL_PART_STATS] = {&wpl_site_stats_layout, wpl_site_stats_are_valid, WPL_STATS_SITE},
};

static int
read_pragma (sqlite3 *database, const char *sql, int *value)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  int status = sqlite3_prepare_v2 (database, sql, -1, &statement, NULL);

  if (status == SQLITE_OK && (status = sqlite3_step (statement)) == SQLITE_ROW) {
    *value = sqlite3_column_int (statement, 0);
    return SQLITE_OK;
  }
  return status;
}

static int
connect_read_only (WplTraceFile *file, const char *parameters, int *application_id)
{
  g_clear_pointer (&file->database, sqlite3_close);

  int status =
      wpl_journal_open_database (file->path, SQLITE_OPEN_READONLY, parameters, &file->database);
  sqlite3 *database = file->database;

  if (status != SQLITE_OK)
    return status;
  sqlite3_busy_timeout (database, BUSY_TIMEOUT_MS);
  sqlite3_limit (database, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
  sqlite3_drop_modules (database, NULL);

  /* SQLite refuses a file that is shorter than its header says, except with a writable schema,
   * which the defensive mode overrides. The connection cannot write in either. */
  sqlite3_db_config (database, SQLITE_DBCONFIG_DEFENSIVE, !file->cut_short, NULL);
  sqlite3_db_config (database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, file->cut_short, NULL);
  return read_pragma (database, "PRAGMA application_id", application_id);
}

static int
connect_somehow (WplTraceFile *file, int *application_id)
{
  const char *parameters = NULL;
  int status = connect_read_only (file, parameters, application_id);

  /* A trace that was left in write-ahead mode wants files beside it, even to be read. */
  if (status == SQLITE_CANTOPEN || status == SQLITE_READONLY || status == SQLITE_IOERR ||
      status == SQLITE_FULL) {
    parameters = "immutable=1";
    file->lacks_log = wpl_journal_has_log (file->path);
    status = connect_read_only (file, parameters, application_id);
  }
  if (status == SQLITE_CORRUPT) {
    file->cut_short = TRUE;
    status = connect_read_only (file, parameters, application_id);
  }
  return status;
}

static gboolean
open_database (WplTraceFile *file, GError **error)
{
  g_autofree char *name = g_filename_display_name (file->path);
  int application_id = 0;
  int version = 0;
  struct stat info;

  if (stat (file->path, &info) != 0 || access (file->path, R_OK) != 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot read “%s”: %s. Check the name and the permissions."), name,
                 g_strerror (errno));
    return FALSE;
  }

  int status = SQLITE_NOTADB;

  if (S_ISREG (info.st_mode)) {
    wpl_journal_settle (file->path);
    status = connect_somehow (file, &application_id);
  }
  if (status == SQLITE_NOTADB || (status == SQLITE_OK && application_id != WPL_APPLICATION_ID)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED, _ ("“%s” is not a Warpline trace."),
                 name);
    return FALSE;
  }
  if (status == SQLITE_OK)
    status = read_pragma (file->database, "PRAGMA user_version", &version);
  if (version > WPL_FORMAT_VERSION) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                 _ ("“%s” has trace format %d, and this Warpline reads formats up to %d. Install a "
                    "newer Warpline to open it."),
                 name, version, WPL_FORMAT_VERSION);
    return FALSE;
  }
  for (WplPart part = 0; part < WPL_N_PARTS && status == SQLITE_OK; part++) {
    g_autofree char *sql =
        g_strdup_printf ("SELECT data FROM %s WHERE node = ?", wpl_part_get_table (part));

    status = sqlite3_prepare_v3 (file->database, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                 &file->get_part[part], NULL);
  }
  if (status != SQLITE_OK)
    g_set_error (
        error, WPL_ERROR, WPL_ERROR_DAMAGED,
        _ ("“%s” is too damaged to open (%s). Copy it again from where it was recorded."), name,
        status == SQLITE_ERROR ? _ ("its list of tables is gone") : sqlite3_errstr (status));
  return status == SQLITE_OK;
}

WplTraceFile *
wpl_trace_file_open (const char *path, GError **error)
{
  g_autoptr (WplTraceFile) file = g_atomic_rc_box_new0 (WplTraceFile);

  file->path = g_strdup (path);
  file->texts = g_string_chunk_new (16384);
  file->cache = wpl_block_cache_new (CACHE_BYTES);
  file->damaged_nodes = g_hash_table_new (NULL, NULL);
  file->function_names = g_array_new (FALSE, TRUE, sizeof (FunctionName));
  file->name_texts = g_string_chunk_new (16384);
  g_mutex_init (&file->database_lock);
  g_mutex_init (&file->cache_lock);
  return open_database (file, error) ? g_steal_pointer (&file) : NULL;
}

WplTraceFile *
wpl_trace_file_ref (WplTraceFile *file)
{
  return g_atomic_rc_box_acquire (file);
}

static void
file_clear (gpointer data)
{
  WplTraceFile *file = data;
  gboolean was_trace = file->get_part[0] != NULL;

  for (WplPart part = 0; part < WPL_N_PARTS; part++)
    sqlite3_finalize (file->get_part[part]);
  sqlite3_close_v2 (file->database);
  if (was_trace)
    wpl_journal_settle (file->path);

  g_mutex_clear (&file->database_lock);
  g_mutex_clear (&file->cache_lock);
  g_array_unref (file->function_names);
  g_string_chunk_free (file->name_texts);
  g_hash_table_unref (file->damaged_nodes);
  wpl_block_cache_free (file->cache);
  g_string_chunk_free (file->texts);
  g_free (file->path);
}

void
wpl_trace_file_unref (WplTraceFile *file)
{
  g_atomic_rc_box_release_full (file, file_clear);
}

const char *
wpl_trace_file_get_path (const WplTraceFile *file)
{
  return file->path;
}

gboolean
wpl_trace_file_is_cut_short (const WplTraceFile *file)
{
  return file->cut_short;
}

gboolean
wpl_trace_file_lacks_log (const WplTraceFile *file)
{
  return file->lacks_log;
}

sqlite3 *
wpl_trace_file_lock (WplTraceFile *file)
{
  g_mutex_lock (&file->database_lock);
  return file->database;
}

void
wpl_trace_file_unlock (WplTraceFile *file)
{
  g_mutex_unlock (&file->database_lock);
}

const char *
wpl_trace_file_keep_text (WplTraceFile *file, sqlite3_stmt *statement, int column,
                          gboolean may_recur)
{
  const char *text = (const char *) sqlite3_column_text (statement, column);
  g_autofree char *valid = NULL;

  if (!text)
    return "";
  if (!g_utf8_validate (text, -1, NULL))
    text = valid = g_utf8_make_valid (text, -1);
  return may_recur ? g_string_chunk_insert_const (file->texts, text)
                   : g_string_chunk_insert (file->texts, text);
}

GBytes *
wpl_trace_file_read_part (WplTraceFile *file, WplPart part, WplId node)
{
  sqlite3_stmt *statement = file->get_part[part];
  GBytes *bytes = NULL;

  sqlite3_bind_int64 (statement, 1, node);
  if (sqlite3_step (statement) == SQLITE_ROW) {
    const void *data = sqlite3_column_blob (statement, 0);

    bytes = g_bytes_new (data, (size_t) sqlite3_column_bytes (statement, 0));
  }
  sqlite3_reset (statement);
  return bytes;
}

static gboolean
block_is_valid (const WplBlock *block, const WplBlockRequest *request)
{
  const uint64_t *sites = (const uint64_t *) block->columns[part_types[request->part].site_column];

  for (uint32_t row = 0; row < block->n_rows; row++)
    if (sites[row] > request->n_sites)
      return FALSE;
  return part_types[request->part].is_valid (block, request->node);
}

static WplBlock *
load_block (WplTraceFile *file, const WplBlockRequest *request)
{
  g_autoptr (GBytes) bytes = request->bytes ? g_bytes_ref (request->bytes) : NULL;

  if (!bytes) {
    wpl_trace_file_lock (file);
    bytes = wpl_trace_file_read_part (file, request->part, request->node->id);
    wpl_trace_file_unlock (file);
  }
  if (!bytes)
    return NULL;

  g_autoptr (WplBlock) block = wpl_block_decode (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), part_types[request->part].layout);

  return block && block_is_valid (block, request) ? g_steal_pointer (&block) : NULL;
}

WplBlock *
wpl_trace_file_dup_block (WplTraceFile *file, const WplBlockRequest *request)
{
  g_mutex_lock (&file->cache_lock);
  WplBlock *block = wpl_block_cache_lookup (file->cache, request->node, request->part);
  g_mutex_unlock (&file->cache_lock);
  if (block)
    return block;

  block = load_block (file, request);

  g_mutex_lock (&file->cache_lock);
  if (block && request->keep)
    wpl_block_cache_insert (file->cache, request->node, request->part, block);
  /* Queries get by without a summary, by going down to the chunks. */
  if (!block && request->part == WPL_PART_CHUNK)
    g_hash_table_add (file->damaged_nodes, GUINT_TO_POINTER (request->node->id));
  g_mutex_unlock (&file->cache_lock);
  return block;
}

void
wpl_trace_file_note_damaged_table (WplTraceFile *file)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&file->cache_lock);

  /* No node has the id 0. */
  g_hash_table_add (file->damaged_nodes, GUINT_TO_POINTER (0));
}

uint32_t
wpl_trace_file_count_damaged_blocks (WplTraceFile *file)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&file->cache_lock);

  return g_hash_table_size (file->damaged_nodes);
}

const char *
wpl_trace_file_get_function_name (WplTraceFile *file, WplId string, const char *symbol,
                                  gboolean shortened)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&file->cache_lock);

  if (string >= file->function_names->len)
    g_array_set_size (file->function_names, string + 1);

  FunctionName *name = &g_array_index (file->function_names, FunctionName, string);

  if (!name->whole) {
    g_autofree char *whole = wpl_name_demangle (symbol);
    g_autofree char *part = wpl_name_shorten (whole);

    name->whole =
        g_str_equal (whole, symbol) ? symbol : g_string_chunk_insert (file->name_texts, whole);
    name->shortened =
        g_str_equal (part, whole) ? name->whole : g_string_chunk_insert (file->name_texts, part);
  }
  return shortened ? name->shortened : name->whole;
}
