#include <glib/gi18n.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "export/sql.h"

#define ROWS_PER_PAGE 1000
#define MAX_QUERY_BYTES (1 << 20)

typedef enum {
  AS_TEXT,
  AS_CSV,
  AS_JSON,
} Form;

/* Results are printed a page at a time, so that any size takes the same memory. */
typedef struct {
  WplSqlQuery *query;
  Form form;
  WplTextStyle style;
  GString *text;
  WplTable *page; /* AS_TEXT only */
  int64_t n_rows;
} Printer;

/* The first row (nullable) decides which columns are aligned as text. */
static WplTable *
new_page (const WplSqlQuery *query, const WplValue *values)
{
  guint n_columns = wpl_sql_query_get_n_columns (query);
  g_autofree WplTableColumn *columns = g_new0 (WplTableColumn, n_columns);

  for (guint i = 0; i < n_columns; i++) {
    columns[i].key = wpl_sql_query_get_column_name (query, i);
    columns[i].type = values && values[i].type != WPL_VALUE_NONE ? values[i].type : WPL_VALUE_TEXT;
  }
  return wpl_table_new ("rows", NULL, columns, n_columns);
}

/* A query's numbers have no known unit, so they are printed whole. */
static void
add_to_page (Printer *printer, const WplValue *values)
{
  guint n_columns = wpl_sql_query_get_n_columns (printer->query);
  g_autofree WplValue *cells = g_memdup2 (values, n_columns * sizeof *values);
  g_autoptr (GPtrArray) numbers = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < n_columns; i++) {
    if (cells[i].type == WPL_VALUE_NUMBER) {
      GString *digits = g_string_new (NULL);

      wpl_text_append_double (digits, cells[i].number);
      cells[i] = wpl_value_text (digits->str);
      g_ptr_array_add (numbers, g_string_free (digits, FALSE));
    }
  }
  if (!printer->page)
    printer->page = new_page (printer->query, values);
  wpl_table_add_row (printer->page, cells, n_columns);
}

static void
append_json_row (Printer *printer, const WplValue *values)
{
  g_string_append (printer->text, printer->n_rows ? ",\n  {" : "\n  {");
  for (guint i = 0; i < wpl_sql_query_get_n_columns (printer->query); i++) {
    g_string_append (printer->text, i ? ", " : "");
    wpl_text_append_json (printer->text, wpl_sql_query_get_column_name (printer->query, i));
    g_string_append (printer->text, ": ");
    wpl_value_append_json (printer->text, values[i]);
  }
  g_string_append_c (printer->text, '}');
}

static gboolean
print_page (Printer *printer, GError **error)
{
  if (printer->page)
    wpl_table_append_text (printer->text, printer->page, &printer->style);
  g_clear_pointer (&printer->page, wpl_table_unref);

  gboolean written = wpl_terminal_write (stdout, printer->text, error);
  g_string_truncate (printer->text, 0);
  return written;
}

static gboolean
print_rows (Printer *printer, GError **error)
{
  if (printer->form == AS_CSV)
    wpl_sql_query_append_csv_header (printer->query, printer->text);
  if (printer->form == AS_JSON)
    g_string_append_c (printer->text, '[');

  for (const WplValue *values; (values = wpl_sql_query_next (printer->query, error));) {
    if (printer->form == AS_CSV)
      wpl_sql_query_append_csv_row (printer->query, printer->text);
    else if (printer->form == AS_JSON)
      append_json_row (printer, values);
    else
      add_to_page (printer, values);
    if (++printer->n_rows % ROWS_PER_PAGE == 0 && !print_page (printer, error))
      return FALSE;
  }
  if (*error) {
    g_clear_pointer (&printer->page, wpl_table_unref);
    return FALSE;
  }

  if (printer->form == AS_JSON)
    g_string_append (printer->text, printer->n_rows ? "\n]\n" : "]\n");
  if (printer->form == AS_TEXT && printer->n_rows == 0)
    printer->page = new_page (printer->query, NULL);
  return print_page (printer, error);
}

static char *
read_query (const char *argument, const char *path, GError **error)
{
  if (!g_str_equal (argument, "-"))
    return g_strdup (argument);
  if (g_str_equal (path, "-")) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("The standard input can give the trace or the query, but not both."));
    return NULL;
  }

  g_autofree char *query = g_malloc0 (MAX_QUERY_BYTES + 1);
  if (fread (query, 1, MAX_QUERY_BYTES + 1, stdin) <= MAX_QUERY_BYTES)
    return g_steal_pointer (&query);
  g_set_error (error, WPL_ERROR, WPL_ERROR_LIMIT,
               _ ("The query is longer than the limit of 1 MiB."));
  return NULL;
}

static int
print_tables (const WplOutputOptions *output)
{
  g_autoptr (WplTable) tables = wpl_sql_describe_tables ();
  g_autoptr (WplReport) report = wpl_report_new (NULL);

  wpl_report_add_table (report, tables);
  return wpl_output_print (report, output);
}

static int
run_sql (int argc, char **argv)
{
  WplOutputOptions output = {0};
  gboolean list_tables = FALSE;
  const GOptionEntry entries[] = {
      {"tables", 0, 0, G_OPTION_ARG_NONE, &list_tables, N_ ("List the tables and their columns")},
      {"json", 0, 0, G_OPTION_ARG_NONE, &output.json, N_ ("Print a JSON array of rows")},
      {"csv", 0, 0, G_OPTION_ARG_NONE, &output.csv, N_ ("Print CSV")},
      {"wide", 0, 0, G_OPTION_ARG_NONE, &output.wide,
       N_ ("Do not shorten text to fit the terminal")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_sql_command, entries);
  g_auto (WplScopeOptions) scope_options = {0};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;

  wpl_scope_options_add (&scope_options, parser);
  if (!wpl_command_parse (&wpl_sql_command, parser, &argc, &argv, 0, G_MAXINT))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error))
    return wpl_terminal_fail (error);
  if (list_tables)
    return print_tables (&output);
  /* The words of a query without quotes are no files. */
  if (argc < 3 || (argc > 3 && !g_file_test (argv[2], G_FILE_TEST_EXISTS)))
    return wpl_command_fail_usage (&wpl_sql_command, _ ("Give a file, then one query in quotes."));
  wpl_input_gather (&argc, argv, 1);

  g_autofree char *sql = read_query (argv[2], argv[1], &error);
  g_autoptr (WplTrace) trace =
      sql ? wpl_input_open_scoped (argv[1], &scope_options, &scope, &error) : NULL;
  g_autoptr (WplScopeWork) work =
      trace && scope.occurrences ? wpl_scope_work_new (trace, &scope, NULL) : NULL;
  WplFilter filter = work ? wpl_scope_work_get_filter (work) : scope.filter;
  g_autoptr (WplSqlQuery) query =
      trace ? wpl_sql_query_new (trace, &filter, work, sql, NULL, &error) : NULL;
  if (!query)
    return wpl_terminal_fail (error);

  g_autoptr (GString) text = g_string_new (NULL);
  Printer printer = {query,
                     output.json  ? AS_JSON
                     : output.csv ? AS_CSV
                                  : AS_TEXT,
                     wpl_terminal_get_style (stdout), text};
  if (output.wide || !isatty (STDOUT_FILENO))
    printer.style.width = 0;
  if (!print_rows (&printer, &error))
    return wpl_terminal_fail (error);
  wpl_output_warn_of_problems (trace);
  return WPL_STATUS_OK;
}

const WplCommand wpl_sql_command = {
    .name = "sql",
    .arguments = N_ ("FILE… QUERY"),
    .purpose = N_ ("Query a trace with SQL"),
    .description = N_ ("Runs one SELECT statement, in SQLite's dialect, over the tables kernel,\n"
                       "memcpy, memset, api, range, metric and more. Times are in nanoseconds.\n"
                       "A QUERY of “-” is read from the standard input."),
    .examples = N_ ("  warpline sql --tables\n"
                    "  warpline sql run.warp 'SELECT short_name, count(*), median(duration_ns)\n"
                    "                         FROM kernel GROUP BY 1 ORDER BY 3 DESC'\n"
                    "  warpline sql run.warp --csv - < launch-latency.sql"),
    .run = run_sql,
};
