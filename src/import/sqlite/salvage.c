#include "import/sqlite/salvage.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sqlite3.h>

#include "base/error.h"
#include "import/scratch.h"
#include "import/sqlite/pages.h"

#define MAX_TABLES 1000
#define MAX_HOLES 10000

/* The columns of sqlite_schema. */
enum {
  SCHEMA_TYPE,
  SCHEMA_NAME,
  SCHEMA_TABLE,
  SCHEMA_ROOT,
  SCHEMA_SQL,
  N_SCHEMA_COLUMNS
};

/* The rows of a subtree that is lost: after < rowid <= last. */
typedef struct {
  int64_t after;
  int64_t last;
} Hole;

typedef struct {
  uint32_t root;
  int n_columns;
  int rowid_column; /* -1 if no column is the rowid */
  guint8 is_text[WPL_RECORD_MAX_VALUES];
  sqlite3_stmt *insert;
  GArray *holes;
} Table;

typedef struct {
  WplImporter *importer;
  WplPageFile file;
  guint8 *visited;
  WplRecord record;
  sqlite3 *out;
  GPtrArray *tables;
  int write_status;
} Salvage;

static void
table_free (gpointer data)
{
  Table *table = data;

  sqlite3_finalize (table->insert);
  g_array_unref (table->holes);
  g_free (table);
}

static gboolean
should_stop (Salvage *salvage)
{
  return salvage->write_status != SQLITE_OK ||
         g_cancellable_is_cancelled (salvage->importer->cancellable);
}

/* The file's own CREATE TABLE is only parsed for its columns, in a database of its own. */
static int
allow_only_create_table (void *data, int action, const char *a, const char *b, const char *c,
                         const char *d)
{
  return action == SQLITE_CREATE_TABLE || action == SQLITE_CREATE_INDEX ||
                 action == SQLITE_INSERT || action == SQLITE_UPDATE || action == SQLITE_READ
             ? SQLITE_OK
             : SQLITE_DENY;
}

static void
describe_columns (sqlite3 *parser, const char *name, Table *table, sqlite3_str *columns)
{
  sqlite3_stmt *info = NULL;
  int n_keys = 0;

  sqlite3_prepare_v2 (parser, "SELECT name, upper (type), pk FROM pragma_table_info (?)", -1, &info,
                      NULL);
  sqlite3_bind_text (info, 1, name, -1, SQLITE_STATIC);
  while (table->n_columns < WPL_RECORD_MAX_VALUES && sqlite3_step (info) == SQLITE_ROW) {
    const char *type = (const char *) sqlite3_column_text (info, 1);

    sqlite3_str_appendf (columns, "%s\"%w\"", table->n_columns ? ", " : "",
                         sqlite3_column_text (info, 0));
    table->is_text[table->n_columns] = g_strcmp0 (type, "TEXT") == 0;
    if (sqlite3_column_int (info, 2) > 0)
      table->rowid_column =
          n_keys++ == 0 && g_strcmp0 (type, "INTEGER") == 0 ? table->n_columns : -1;
    table->n_columns++;
  }
  sqlite3_finalize (info);
}

static char *
parse_columns (const char *name, const char *sql, Table *table)
{
  sqlite3_str *columns = sqlite3_str_new (NULL);
  sqlite3_stmt *create = NULL;
  sqlite3 *parser = NULL;

  if (sqlite3_open (":memory:", &parser) == SQLITE_OK) {
    sqlite3_set_authorizer (parser, allow_only_create_table, NULL);
    if (sqlite3_prepare_v2 (parser, sql, -1, &create, NULL) == SQLITE_OK)
      sqlite3_step (create);
    sqlite3_finalize (create);
    sqlite3_set_authorizer (parser, NULL, NULL);
    describe_columns (parser, name, table, columns);
  }
  sqlite3_close (parser);
  return sqlite3_str_finish (columns);
}

static void
create_table (Salvage *salvage, const char *name, const char *columns, Table *table)
{
  char *create = sqlite3_mprintf ("CREATE TABLE \"%w\" (%s)", name, columns);
  sqlite3_str *insert = sqlite3_str_new (NULL);

  sqlite3_str_appendf (insert, "INSERT OR IGNORE INTO \"%w\" (_rowid_, %s) VALUES (?", name,
                       columns);
  for (int i = 0; i < table->n_columns; i++)
    sqlite3_str_appendall (insert, ", ?");
  sqlite3_str_appendall (insert, ")");
  if (sqlite3_exec (salvage->out, create, NULL, NULL, NULL) == SQLITE_OK)
    sqlite3_prepare_v2 (salvage->out, sqlite3_str_value (insert), -1, &table->insert, NULL);
  sqlite3_free (sqlite3_str_finish (insert));
  sqlite3_free (create);
}

static char *
dup_text (const WplRecordValue *value)
{
  return value->type == SQLITE_TEXT ? g_strndup (value->bytes, value->size) : g_strdup ("");
}

static void
add_table (Salvage *salvage)
{
  const WplRecordValue *values = salvage->record.values;
  g_autofree char *name = NULL;
  g_autofree char *sql = NULL;
  Table *table;
  char *columns;

  if (salvage->record.n_values != N_SCHEMA_COLUMNS || values[SCHEMA_TYPE].type != SQLITE_TEXT)
    return;
  name = dup_text (&values[SCHEMA_NAME]);
  sql = dup_text (&values[SCHEMA_SQL]);
  if (g_ascii_strncasecmp (sql, "CREATE TABLE", 12) != 0 || salvage->tables->len == MAX_TABLES)
    return;
  table = g_new0 (Table, 1);
  table->root = values[SCHEMA_ROOT].integer;
  table->rowid_column = -1;
  table->holes = g_array_new (FALSE, FALSE, sizeof (Hole));
  columns = parse_columns (name, sql, table);
  if (columns)
    create_table (salvage, name, columns, table);
  sqlite3_free (columns);
  if (table->insert)
    g_ptr_array_add (salvage->tables, table);
  else
    table_free (table);
}

static void
add_row (Salvage *salvage, const Table *table)
{
  const WplRecord *record = &salvage->record;
  sqlite3_stmt *insert = table->insert;
  int status;

  if (record->n_values > table->n_columns)
    return;
  sqlite3_bind_int64 (insert, 1, record->rowid);
  for (int i = 0; i < record->n_values; i++) {
    const WplRecordValue *value = &record->values[i];

    if (i == table->rowid_column)
      sqlite3_bind_int64 (insert, i + 2, record->rowid);
    else if (value->type == SQLITE_INTEGER)
      sqlite3_bind_int64 (insert, i + 2, value->integer);
    else if (value->type == SQLITE_FLOAT)
      sqlite3_bind_double (insert, i + 2, value->real);
    else if (value->type == SQLITE_TEXT)
      sqlite3_bind_text (insert, i + 2, value->bytes, (int) value->size, SQLITE_STATIC);
    else if (value->type == SQLITE_BLOB)
      sqlite3_bind_blob (insert, i + 2, value->bytes, (int) value->size, SQLITE_STATIC);
  }
  status = sqlite3_step (insert);
  if (status != SQLITE_DONE)
    salvage->write_status = status;
  sqlite3_reset (insert);
  sqlite3_clear_bindings (insert);
}

static void
copy_leaf (Salvage *salvage, const WplPage *page, const Table *table)
{
  for (uint32_t i = 0; i < page->n_cells; i++) {
    if (wpl_page_get_record (page, &salvage->file, i, &salvage->record))
      add_row (salvage, table);
  }
}

typedef enum {
  NODE_LOST,
  NODE_LEAF,
  NODE_INTERIOR,
} Node;

/* Only a lost interior page leaves orphans. Siblings are all of one kind, and a child that held no
 * more rows than fit on a page was a leaf. */
static Node
walk (Salvage *salvage, Table *table, uint32_t number, Hole span,
      int depth) /* NOLINT(*-recursion) */
{
  g_auto (WplPage) page = {NULL};
  guint n_holes = table->holes->len;
  uint64_t most_per_leaf = salvage->file.usable_size / (table->n_columns + 5);
  gboolean has_leaves = FALSE;
  Hole part = {.last = span.after};

  if (number > salvage->file.n_pages || salvage->visited[number] || depth > WPL_MAX_TREE_DEPTH ||
      should_stop (salvage) || !wpl_page_read (&page, &salvage->file, number))
    return NODE_LOST;
  salvage->visited[number] = TRUE;
  if (page.is_leaf) {
    copy_leaf (salvage, &page, table);
    return NODE_LEAF;
  }
  for (uint32_t i = 0; i <= page.n_cells; i++) {
    uint32_t child = page.last_child;
    Node node;

    part = (Hole){part.last, span.last};
    if (i < page.n_cells && !wpl_page_get_child (&page, i, &child, &part.last)) {
      part.last = part.after;
      continue;
    }
    node = walk (salvage, table, child, part, depth + 1);
    if (node == NODE_LOST && table->holes->len < MAX_HOLES)
      g_array_append_val (table->holes, part);
    has_leaves |= node == NODE_LEAF ||
                  (node == NODE_LOST && (uint64_t) part.last - part.after <= most_per_leaf);
  }
  if (has_leaves)
    g_array_set_size (table->holes, n_holes);
  return NODE_INTERIOR;
}

static gboolean
fits (const Table *table, const WplRecord *record)
{
  if (record->n_values != table->n_columns)
    return FALSE;
  for (int i = 0; i < record->n_values; i++) {
    int type = record->values[i].type;

    if (type != SQLITE_NULL &&
        (i == table->rowid_column || (table->is_text[i] && type != SQLITE_TEXT)))
      return FALSE;
  }
  for (guint i = 0; i < table->holes->len; i++) {
    const Hole *hole = &g_array_index (table->holes, Hole, i);

    if (hole->after < record->rowid && record->rowid <= hole->last)
      return TRUE;
  }
  return FALSE;
}

static void
adopt_orphan (Salvage *salvage, const WplPage *page)
{
  const Table *owner = NULL;

  for (guint i = 0; i < salvage->tables->len; i++) {
    if (!fits (salvage->tables->pdata[i], &salvage->record))
      continue;
    if (owner)
      return;
    owner = salvage->tables->pdata[i];
  }
  if (owner)
    copy_leaf (salvage, page, owner);
}

/* The schema's rows are told by their look, so they are found whatever became of its tree. */
static void
read_schema_leaf (Salvage *salvage, const WplPage *page)
{
  if (salvage->record.n_values != N_SCHEMA_COLUMNS ||
      salvage->record.values[SCHEMA_TYPE].type != SQLITE_TEXT)
    return;
  for (uint32_t i = 0; i < page->n_cells; i++) {
    if (wpl_page_get_record (page, &salvage->file, i, &salvage->record))
      add_table (salvage);
  }
}

/* Visits the leaves that no tree has reached, each with one of its records loaded. */
static void
scan_leaves (Salvage *salvage, void (*visit) (Salvage *, const WplPage *))
{
  g_auto (WplPage) page = {NULL};

  for (uint32_t number = 1; number <= salvage->file.n_pages && !should_stop (salvage); number++) {
    if (salvage->visited[number] || !wpl_page_read (&page, &salvage->file, number) || !page.is_leaf)
      continue;
    for (uint32_t i = 0; i < page.n_cells; i++) {
      if (wpl_page_get_record (&page, &salvage->file, i, &salvage->record)) {
        visit (salvage, &page);
        break;
      }
    }
  }
}

static void
rebuild (Salvage *salvage)
{
  scan_leaves (salvage, read_schema_leaf);
  for (guint i = 0; i < salvage->tables->len; i++) {
    Table *table = salvage->tables->pdata[i];
    Hole all = {-1, INT64_MAX};

    if (walk (salvage, table, table->root, all, 0) == NODE_LOST)
      g_array_append_val (table->holes, all);
  }
  scan_leaves (salvage, adopt_orphan);
}

gboolean
wpl_salvage_database (const char *path, const char *rebuilt, WplImporter *importer, GError **error)
{
  g_auto (WplFd) fd = open (path, O_RDONLY | O_CLOEXEC);
  g_autoptr (GByteArray) payload = g_byte_array_new ();
  Salvage salvage = {.importer = importer, .record.payload = payload};
  guint n_tables = 0;

  if (wpl_page_file_init (&salvage.file, fd)) {
    salvage.visited = g_malloc0 ((size_t) salvage.file.n_pages + 1);
    salvage.tables = g_ptr_array_new_with_free_func (table_free);
    sqlite3_open (rebuilt, &salvage.out);
    salvage.write_status =
        sqlite3_exec (salvage.out, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN",
                      NULL, NULL, NULL);
    rebuild (&salvage);
    n_tables = salvage.tables->len;
    g_ptr_array_unref (salvage.tables);
    if (salvage.write_status == SQLITE_OK)
      salvage.write_status = sqlite3_exec (salvage.out, "COMMIT", NULL, NULL, NULL);
    sqlite3_close (salvage.out);
    g_free (salvage.visited);
  }
  if (g_cancellable_set_error_if_cancelled (importer->cancellable, error))
    return FALSE;
  if (salvage.write_status != SQLITE_OK)
    return wpl_import_fail (
        error, WPL_ERROR_IO, importer->name,
        _ ("it is damaged, and a repaired copy could not be written to %s: %s."), rebuilt,
        sqlite3_errstr (salvage.write_status));
  if (n_tables == 0)
    return wpl_import_fail (
        error, WPL_ERROR_DAMAGED, importer->name,
        _ ("it is a SQLite database that is cut short or damaged so early that nothing can be "
           "recovered. Copy it again if the original is whole."));
  return TRUE;
}
