/* Reads the tables of a foreign SQLite file into variables, by column name, in any case.
 *
 * The file is untrusted and is never written, locked or given a journal. Only stored columns of
 * real tables are read, so no view, trigger or expression in it can run. The first failure sticks:
 * later tables read as empty, and wpl_database_check() reports it. WPL_ERROR_DAMAGED means that
 * salvaging may help.
 */
#pragma once

#include "import/importer.h"

/* The longest value in a row; the largest real ones are cubins. */
#define WPL_DATABASE_MAX_VALUE_BYTES (512 << 20)

typedef struct WplDatabase WplDatabase;
typedef struct WplRows WplRows;

typedef struct {
  const uint8_t *data;
  size_t size;
} WplBlob;

typedef enum {
  WPL_CELL_INT64,
  WPL_CELL_INT32,
  WPL_CELL_DOUBLE,
  WPL_CELL_TEXT,
  WPL_CELL_BLOB,
} WplCellType;

/* A variable keeps its first value wherever the column is absent or NULL. Text and blobs live until
 * the next row. A list of these ends in { NULL }. */
typedef struct {
  const char *name; /* "new|old" takes the first that exists */
  void *variable;
  WplCellType type;
} WplBinding;

/* clang-format off */
#define WPL_BIND(name, variable)                                \
  { name, variable, _Generic ((variable),                       \
      int64_t *: WPL_CELL_INT64, uint64_t *: WPL_CELL_INT64,    \
      int32_t *: WPL_CELL_INT32, uint32_t *: WPL_CELL_INT32,    \
      double *: WPL_CELL_DOUBLE, const char **: WPL_CELL_TEXT,  \
      WplBlob *: WPL_CELL_BLOB) }
/* clang-format on */

/* Rows that are read tick `importer`'s progress. */
WplDatabase *wpl_database_open (const char *path, WplImporter *importer, GError **error);
void wpl_database_free (WplDatabase *db);
gboolean wpl_database_check (WplDatabase *db, GError **error);

gboolean wpl_database_has_table (WplDatabase *db, const char *table);
gboolean wpl_database_has_rows (WplDatabase *db, const char *table);
gboolean wpl_database_has_column (WplDatabase *db, const char *table, const char *column);

/* A table that is absent has no rows. The variables must outlive the result. */
WplRows *wpl_rows_new (WplDatabase *db, const char *table, const WplBinding *bindings);
gboolean wpl_rows_next (WplRows *rows);
void wpl_rows_free (WplRows *rows);

/* Takes the bindings one by one. */
#define WPL_ROWS(db, table, ...) wpl_rows_new (db, table, (const WplBinding[]){__VA_ARGS__, {NULL}})

/* Little-endian values; 0 past the end. */
uint32_t wpl_blob_get_u32 (WplBlob blob, size_t index);
uint64_t wpl_blob_get_u64 (WplBlob blob);
double wpl_blob_get_double (WplBlob blob);

/* Moves a write-ahead log into its database, or undoes what a rollback journal says was not
 * finished. The two files must be copies of our own. */
gboolean wpl_database_apply_journal (const char *path);

/* Whether another process is in the middle of changing the file. */
gboolean wpl_database_has_writer (int fd);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplDatabase, wpl_database_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplRows, wpl_rows_free)
