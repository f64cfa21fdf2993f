#include "import/sqlite/database.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/read-ahead.h"
#include "import/scratch.h"
#include "import/sqlite/pages.h"
#include "store/journal.h"

#define MAX_BINDINGS 40
#define ROWS_PER_TICK 16384

/* Where SQLite locks a file. */
#define FIRST_LOCK_BYTE 0x40000000
#define N_LOCK_BYTES 512

/* Pages that a damaged tree lists many times over would give rows without end. */
#define MIN_ROW_BYTES 4

/* What a row takes beyond its values, and what a value takes, for the progress bar. */
#define TYPICAL_ROW_BYTES 14
#define TYPICAL_VALUE_BYTES 2.5

struct WplDatabase {
  sqlite3 *connection;
  int fd;
  WplImporter *importer;
  GHashTable *tables;
  int64_t size;
  double bytes_read;
  GError *error;
};

typedef union {
  int64_t int64;
  int32_t int32;
  double real;
  const char *text;
  WplBlob blob;
} Value;

typedef struct {
  void *variable;
  WplCellType type;
  Value first;
  int column; /* its place in the table */
} Cell;

struct WplRows {
  WplDatabase *db;
  sqlite3_stmt *statement;
  WplTableScan *scan;  /* used in place of the statement where it can be */
  WplReadAhead *ahead; /* of the scan */
  gboolean is_damaged; /* set by the scan */
  int n_cells;
  Cell cells[MAX_BINDINGS];
  int64_t n_read;
  double row_bytes;
};

static const size_t cell_sizes[] = {
    [WPL_CELL_INT64] = sizeof (int64_t), [WPL_CELL_INT32] = sizeof (int32_t),
    [WPL_CELL_DOUBLE] = sizeof (double), [WPL_CELL_TEXT] = sizeof (char *),
    [WPL_CELL_BLOB] = sizeof (WplBlob),
};

static void
fail (WplDatabase *db, int status)
{
  const char *name = db->importer->name;

  if (db->error)
    return;
  if (status == SQLITE_IOERR || status == SQLITE_CANTOPEN || status == SQLITE_NOMEM)
    wpl_import_fail (&db->error, WPL_ERROR_IO, name, "%s.", sqlite3_errstr (status));
  else
    wpl_import_fail (
        &db->error, WPL_ERROR_DAMAGED, name,
        _ ("its database is damaged beyond repair (%s). Copy it again if the original is whole."),
        sqlite3_errstr (status));
}

static sqlite3_stmt *
prepare (WplDatabase *db, const char *sql)
{
  sqlite3_stmt *statement = NULL;
  int status =
      db->error ? SQLITE_OK : sqlite3_prepare_v2 (db->connection, sql, -1, &statement, NULL);

  if (status != SQLITE_OK)
    fail (db, status);
  return statement;
}

static gboolean
step (WplDatabase *db, sqlite3_stmt *statement)
{
  int status = statement && !db->error ? sqlite3_step (statement) : SQLITE_DONE;

  if (status != SQLITE_ROW && status != SQLITE_DONE)
    fail (db, status);
  return status == SQLITE_ROW;
}

/* To SQLite, names that differ only in the case of ASCII letters are the same. */
static guint
hash_name (gconstpointer name)
{
  guint hash = 0;

  for (const char *letter = name; *letter; letter++)
    hash = hash * 33 + (guchar) g_ascii_tolower (*letter);
  return hash;
}

static gboolean
names_equal (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp (a, b) == 0;
}

/* Returns the integers in one column of a query's result, by the texts in another. */
static GHashTable *
query_names (WplDatabase *db, const char *sql, int column, int value_column)
{
  GHashTable *names = g_hash_table_new_full (hash_name, names_equal, g_free, NULL);
  sqlite3_stmt *statement = prepare (db, sql);

  while (step (db, statement)) {
    const char *name = (const char *) sqlite3_column_text (statement, column);

    if (name)
      g_hash_table_insert (names, g_strdup (name),
                           GINT_TO_POINTER (sqlite3_column_int (statement, value_column)));
  }
  sqlite3_finalize (statement);
  return names;
}

static int
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

/* SQLite fills a last page that is cut short with zeros, and does not complain. */
static void
check_size (WplDatabase *db)
{
  sqlite3_stmt *statement = prepare (db, "PRAGMA page_size");

  if (step (db, statement) && db->size % MAX (sqlite3_column_int (statement, 0), 1) != 0)
    fail (db, SQLITE_CORRUPT);
  sqlite3_finalize (statement);
}

WplDatabase *
wpl_database_open (const char *path, WplImporter *importer, GError **error)
{
  g_autoptr (WplDatabase) db = g_new0 (WplDatabase, 1);
  struct stat file;
  int status =
      wpl_journal_open_database (path, SQLITE_OPEN_READONLY, "immutable=1", &db->connection);

  db->importer = importer;
  db->fd = open (path, O_RDONLY | O_CLOEXEC);
  db->size = stat (path, &file) == 0 ? MAX (file.st_size, 1) : 1;
  if (status == SQLITE_OK) {
    sqlite3_drop_modules (db->connection, NULL);
    sqlite3_limit (db->connection, SQLITE_LIMIT_LENGTH, WPL_DATABASE_MAX_VALUE_BYTES);
    sqlite3_progress_handler (db->connection, 1 << 20, is_cancelled, importer->cancellable);
    sqlite3_exec (db->connection, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
  } else {
    fail (db, status);
  }
  db->tables = query_names (
      db, "SELECT name, rootpage FROM sqlite_schema WHERE type = 'table' AND rootpage > 0", 0, 1);
  check_size (db);
  return wpl_database_check (db, error) ? g_steal_pointer (&db) : NULL;
}

void
wpl_database_free (WplDatabase *db)
{
  sqlite3_close (db->connection);
  if (db->fd >= 0)
    wpl_fd_close (db->fd);
  g_hash_table_unref (db->tables);
  g_clear_error (&db->error);
  g_free (db);
}

gboolean
wpl_database_check (WplDatabase *db, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (db->importer->cancellable, error))
    return FALSE;
  if (db->error)
    g_propagate_error (error, g_error_copy (db->error));
  return db->error == NULL;
}

gboolean
wpl_database_has_table (WplDatabase *db, const char *table)
{
  return g_hash_table_contains (db->tables, table);
}

gboolean
wpl_database_has_rows (WplDatabase *db, const char *table)
{
  g_autoptr (WplRows) rows = wpl_rows_new (db, table, (const WplBinding[]){{NULL}});

  return wpl_rows_next (rows);
}

/* This pragma leaves out generated columns. */
static GHashTable *
query_columns (WplDatabase *db, const char *table)
{
  g_autofree char *sql = g_strdup_printf ("PRAGMA table_info (\"%s\")", table);

  return query_names (db, sql, 1, 0);
}

gboolean
wpl_database_has_column (WplDatabase *db, const char *table, const char *column)
{
  g_autoptr (GHashTable) columns = NULL;

  if (!wpl_database_has_table (db, table))
    return FALSE;
  columns = query_columns (db, table);
  return g_hash_table_contains (columns, column);
}

static void
select_column (WplRows *rows, const WplBinding *binding, GHashTable *columns, GString *sql)
{
  g_auto (GStrv) names = g_strsplit (binding->name, "|", -1);

  for (char **name = names; *name; name++) {
    if (g_hash_table_contains (columns, *name)) {
      Cell *cell;

      g_assert (rows->n_cells < MAX_BINDINGS);
      g_string_append_printf (sql, "%s\"%s\"", rows->n_cells ? ", " : "", *name);
      cell = &rows->cells[rows->n_cells++];
      cell->variable = binding->variable;
      cell->type = binding->type;
      cell->column = GPOINTER_TO_INT (g_hash_table_lookup (columns, *name));
      memcpy (&cell->first, cell->variable, cell_sizes[cell->type]);
      return;
    }
  }
}

/* The big tables hold only integers. Where each is stored at its column's place, as it is with no
 * generated columns, defaults or key among them, their pages can be read directly. */
static gboolean
can_scan (WplRows *rows, const char *table)
{
  enum {
    PLACE,
    DEFAULT = 4,
    KEY,
    HIDDEN
  };
  g_autofree char *sql = g_strdup_printf ("PRAGMA table_xinfo (\"%s\")", table);
  sqlite3_stmt *info = prepare (rows->db, sql);
  gboolean is_plain = TRUE;

  while (step (rows->db, info)) {
    int place = sqlite3_column_int (info, PLACE);
    gboolean is_special =
        sqlite3_column_type (info, DEFAULT) != SQLITE_NULL || sqlite3_column_int (info, KEY);

    is_plain &= place < WPL_RECORD_MAX_VALUES && !sqlite3_column_int (info, HIDDEN);
    for (const Cell *cell = rows->cells; cell < rows->cells + rows->n_cells; cell++)
      is_plain &= cell->column != place ||
                  (!is_special && (cell->type == WPL_CELL_INT64 || cell->type == WPL_CELL_INT32));
  }
  sqlite3_finalize (info);
  return is_plain;
}

/* May run on another thread. */
static gboolean
scan_values (gpointer data, gpointer item)
{
  WplRows *rows = data;
  int64_t *values = item;
  const WplIntegerRow *row = wpl_table_scan_next (rows->scan, &rows->is_damaged);
  const Cell *end = rows->cells + rows->n_cells;

  for (const Cell *cell = rows->cells; row && cell < end; cell++, values++) {
    if (cell->column < row->n_values && !row->is_null[cell->column])
      *values = row->values[cell->column];
    else
      *values = cell->type == WPL_CELL_INT64 ? cell->first.int64 : cell->first.int32;
  }
  return row != NULL;
}

WplRows *
wpl_rows_new (WplDatabase *db, const char *table, const WplBinding *bindings)
{
  WplRows *rows = g_new0 (WplRows, 1);
  g_autoptr (GString) sql = g_string_new ("SELECT ");
  g_autoptr (GHashTable) columns = NULL;

  rows->db = db;
  if (!wpl_database_has_table (db, table))
    return rows;
  columns = query_columns (db, table);
  for (; bindings->name; bindings++)
    select_column (rows, bindings, columns, sql);
  g_string_append_printf (sql, "%s FROM \"%s\" NOT INDEXED", rows->n_cells ? "" : "0", table);
  if (can_scan (rows, table))
    rows->scan =
        wpl_table_scan_new (db->fd, GPOINTER_TO_UINT (g_hash_table_lookup (db->tables, table)));
  if (rows->scan)
    rows->ahead = wpl_read_ahead_new (rows->n_cells * sizeof (int64_t), scan_values, rows);
  else
    rows->statement = prepare (db, sql->str);
  rows->row_bytes = TYPICAL_ROW_BYTES + TYPICAL_VALUE_BYTES * g_hash_table_size (columns);
  return rows;
}

/* The connection has no mutex, so a column's value may be used as it is. */
static void
load_cell (const Cell *cell, sqlite3_value *value)
{
  if (sqlite3_value_type (value) == SQLITE_NULL) {
    memcpy (cell->variable, &cell->first, cell_sizes[cell->type]);
    return;
  }
  switch (cell->type) {
  case WPL_CELL_INT64:
    *(int64_t *) cell->variable = sqlite3_value_int64 (value);
    break;
  case WPL_CELL_INT32:
    *(uint32_t *) cell->variable = (uint32_t) sqlite3_value_int64 (value);
    break;
  case WPL_CELL_DOUBLE:
    *(double *) cell->variable = sqlite3_value_double (value);
    break;
  case WPL_CELL_TEXT:
    *(const char **) cell->variable = (const char *) sqlite3_value_text (value);
    break;
  case WPL_CELL_BLOB:
    ((WplBlob *) cell->variable)->data = sqlite3_value_blob (value);
    ((WplBlob *) cell->variable)->size = sqlite3_value_bytes (value);
    break;
  }
}

static gboolean
step_row (WplRows *rows)
{
  if (!step (rows->db, rows->statement))
    return FALSE;
  for (int i = 0; i < rows->n_cells; i++)
    load_cell (&rows->cells[i], sqlite3_column_value (rows->statement, i));
  return TRUE;
}

static gboolean
scan_row (WplRows *rows)
{
  const int64_t *values = rows->db->error ? NULL : wpl_read_ahead_next (rows->ahead);
  const Cell *end = rows->cells + rows->n_cells;

  if (!values) {
    if (!rows->db->error && rows->is_damaged)
      fail (rows->db, SQLITE_CORRUPT);
    return FALSE;
  }
  for (const Cell *cell = rows->cells; cell < end; cell++, values++) {
    if (cell->type == WPL_CELL_INT64)
      *(int64_t *) cell->variable = *values;
    else
      *(uint32_t *) cell->variable = (uint32_t) *values;
  }
  return TRUE;
}

gboolean
wpl_rows_next (WplRows *rows)
{
  WplDatabase *db = rows->db;

  if (!(rows->scan ? scan_row (rows) : step_row (rows)))
    return FALSE;
  if (++rows->n_read % ROWS_PER_TICK == 0) {
    db->bytes_read += rows->row_bytes * ROWS_PER_TICK;
    if (rows->n_read > db->size / MIN_ROW_BYTES)
      fail (db, SQLITE_CORRUPT);
    else
      wpl_importer_tick (db->importer, db->bytes_read / (double) db->size, &db->error);
  }
  return TRUE;
}

void
wpl_rows_free (WplRows *rows)
{
  sqlite3_finalize (rows->statement);
  g_clear_pointer (&rows->ahead, wpl_read_ahead_free);
  g_clear_pointer (&rows->scan, wpl_table_scan_free);
  g_free (rows);
}

uint32_t
wpl_blob_get_u32 (WplBlob blob, size_t index)
{
  uint32_t value = 0;

  if (blob.size >= (index + 1) * sizeof value)
    memcpy (&value, blob.data + index * sizeof value, sizeof value);
  return GUINT32_FROM_LE (value);
}

uint64_t
wpl_blob_get_u64 (WplBlob blob)
{
  return (uint64_t) wpl_blob_get_u32 (blob, 1) << 32 | wpl_blob_get_u32 (blob, 0);
}

double
wpl_blob_get_double (WplBlob blob)
{
  uint64_t bits = wpl_blob_get_u64 (blob);
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

gboolean
wpl_database_apply_journal (const char *path)
{
  sqlite3 *connection = NULL;
  /* The first read rolls back. The checkpoint does nothing unless there is a log. */
  gboolean applied =
      wpl_journal_open_database (path, SQLITE_OPEN_READWRITE, NULL, &connection) == SQLITE_OK &&
      sqlite3_exec (connection,
                    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF;"
                    "PRAGMA schema_version; PRAGMA wal_checkpoint (TRUNCATE)",
                    NULL, NULL, NULL) == SQLITE_OK;

  sqlite3_close (connection);
  return applied;
}

gboolean
wpl_database_has_writer (int fd)
{
  struct flock lock = {.l_type = F_RDLCK, .l_start = FIRST_LOCK_BYTE, .l_len = N_LOCK_BYTES};

  return fcntl (fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
