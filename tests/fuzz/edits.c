#include <sqlite3.h>

#include "fuzz.h"

#define MAX_EDITS 24
#define PATCH_BYTES 4

typedef struct {
  uint8_t table;
  uint8_t column;
  uint8_t row;
  uint8_t action;
  int64_t operand;
} Edit;

#define EDIT_BYTES 12

/* The indexth of the names that `sql` lists, counting round. */
static char *
pick (sqlite3 *db, const char *sql, const char *parameter, unsigned index)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  sqlite3_stmt *statement = NULL;

  sqlite3_prepare_v2 (db, sql, -1, &statement, NULL);
  sqlite3_bind_text (statement, 1, parameter, -1, SQLITE_STATIC);
  while (sqlite3_step (statement) == SQLITE_ROW)
    g_ptr_array_add (names, g_strdup ((const char *) sqlite3_column_text (statement, 0)));
  sqlite3_finalize (statement);
  return g_strdup (names->len > 0 ? names->pdata[index % names->len] : "");
}

static char *
describe_value (const Edit *edit, const char *column)
{
  switch (edit->action % 8) {
  case 0:
    return g_strdup_printf ("\"%s\" + %d", column, (int8_t) edit->operand);
  case 1:
    return g_strdup_printf ("%d", (int8_t) edit->operand);
  case 2:
    return g_strdup_printf ("(1 << %d) - %d", (int) (edit->operand & 63),
                            (int) (edit->operand >> 6 & 3));
  case 3:
    return g_strdup ("NULL");
  case 4:
    return g_strdup_printf ("CAST (x'%016" G_GINT64_MODIFIER "x' AS TEXT)", edit->operand);
  case 5:
    return g_strdup_printf ("substr (\"%s\", 1, %d)", column, (uint8_t) edit->operand);
  case 6:
    return g_strdup_printf ("%de%d", (int8_t) edit->operand, (int) (edit->operand >> 8 & 511));
  default:
    return g_strdup_printf ("%" G_GINT64_FORMAT, edit->operand);
  }
}

/* An edit that breaks a constraint simply fails. */
static void
apply (sqlite3 *db, const Edit *edit)
{
  g_autofree char *table =
      pick (db, "SELECT name FROM sqlite_schema WHERE type = ?", "table", edit->table);
  g_autofree char *column =
      pick (db, "SELECT name FROM pragma_table_info (?)", table, edit->column);
  g_autofree char *first = pick (db, "SELECT name FROM pragma_table_info (?)", table, 0);
  g_autofree char *value = describe_value (edit, column);
  g_autofree char *row = g_strdup_printf ("\"%s\" IS (SELECT \"%s\" FROM \"%s\" LIMIT 1 OFFSET %u "
                                          "%% max (1, (SELECT count (*) FROM \"%s\")))",
                                          first, first, table, edit->row, table);
  g_autofree char *sql = NULL;

  if (edit->action == UINT8_MAX)
    sql = g_strdup_printf ("DROP TABLE \"%s\"", table);
  else if (edit->action == UINT8_MAX - 1)
    sql = g_strdup_printf ("ALTER TABLE \"%s\" DROP COLUMN \"%s\"", table, column);
  else if (edit->action >= 240)
    sql = g_strdup_printf ("DELETE FROM \"%s\" WHERE %s", table, row);
  else
    sql = g_strdup_printf ("UPDATE \"%s\" SET \"%s\" = %s WHERE %s", table, column, value,
                           edit->row == UINT8_MAX ? "1" : row);
  sqlite3_exec (db, sql, NULL, NULL, NULL);
}

static void
edit_cells (const char *path, const uint8_t *data, size_t size)
{
  sqlite3 *db;

  g_assert_cmpint (sqlite3_open (path, &db), ==, SQLITE_OK);
  sqlite3_exec (db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN", NULL, NULL,
                NULL);
  for (size_t i = 0; i < MIN (size / EDIT_BYTES, MAX_EDITS); i++, data += EDIT_BYTES) {
    Edit edit = {data[0], data[1], data[2], data[3]};

    memcpy (&edit.operand, data + 4, sizeof edit.operand);
    apply (db, &edit);
  }
  sqlite3_exec (db, "COMMIT", NULL, NULL, NULL);
  sqlite3_close (db);
}

/* SQLite fills a page from its end, so most of a small table's page is empty. */
static void
patch (uint8_t *file, size_t file_size, const uint8_t *data, size_t size)
{
  for (; size >= PATCH_BYTES; size -= PATCH_BYTES, data += PATCH_BYTES) {
    size_t offset = (data[0] << 16 | data[1] << 8 | data[2]) % file_size;

    while (offset + 1 < file_size && file[offset] == 0)
      offset++;
    file[offset] = data[3];
  }
}

char *
wpl_fuzz_write_edited (GBytes *database, const uint8_t *data, size_t size)
{
  size_t file_size = g_bytes_get_size (database);
  uint8_t *file = g_memdup2 (g_bytes_get_data (database, NULL), file_size);
  uint8_t mode = size > 0 ? data[0] : 0;

  if (mode == 'b' || mode == 't')
    patch (file, file_size, data + 1, size - 1);
  if (mode == 't')
    file_size = file_size * data[size - 1] / UINT8_MAX;

  char *path = wpl_fuzz_write_file ("input.db", file, file_size);
  g_free (file);
  if (size > 0 && mode != 'b' && mode != 't')
    edit_cells (path, data + 1, size - 1);
  return path;
}
