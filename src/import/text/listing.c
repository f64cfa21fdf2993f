/* Finds the tables of `nvprof --print-gpu-trace` and `--print-api-trace` among whatever else was
 * printed. The text is read twice: first for the conventions that single rows may not reveal.
 */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "import/sniff.h"
#include "import/text/listing-rows.h"
#include "import/text/text.h"

/* How much of a program's output may come before the first table. */
#define MAX_PREAMBLE_BYTES (64 << 20)
#define SURVEYED_ROWS 10000

/* Windows PowerShell dresses what a program prints on stderr as an error, and wraps its lines. */
#define POWERSHELL_MARK "NativeCommandError"

typedef enum {
  LINE_OTHER,
  LINE_ROW,
  LINE_END_OF_FILE,
} LineKind;

typedef struct {
  WplLines lines;
  WplListingTable table;
  WplBuilder *builder; /* NULL in the first pass */
  GString *line;
  int64_t line_number;
  gboolean is_unterminated;
  gboolean is_wrapped;
  gboolean has_next_line;
  gboolean in_table;
  gboolean has_table;

  const char *reason; /* why there is no table */
  int64_t pid;
} Listing;

/* Returns what follows "==123== " or "======== ", or NULL. `pid` gets the number, if there is one.
 */
static const char *
parse_frame (const char *line, int64_t *pid)
{
  const char *colon = strstr (line, " : ==");
  size_t n_digits;

  line = colon ? colon + 3 : line + strspn (line, "\"' ");
  if (g_str_has_prefix (line, "======== "))
    return line + 9;
  n_digits = g_str_has_prefix (line, "==") ? strspn (line + 2, "0123456789") : 0;
  if (n_digits == 0 || !g_str_has_prefix (line + 2 + n_digits, "== "))
    return NULL;
  *pid = g_ascii_strtoll (line + 2, NULL, 10);
  return line + 5 + n_digits;
}

gboolean
wpl_text_has_listing (const char *head, size_t size)
{
  g_auto (GStrv) lines = g_strsplit_set (head, "\r\n", -1);
  WplListingTable table;
  int64_t pid;

  for (char **line = lines; *line; line++) {
    const char *message = parse_frame (*line, &pid);

    if (message ? g_str_has_prefix (message, "NVPROF is") ||
                      g_str_has_prefix (message, "Profiling result")
                : !strpbrk (*line, "{:") && wpl_listing_table_take_header (&table, *line))
      return TRUE;
  }
  return FALSE;
}

/* A row starts with a time, or in CSV with a number and a comma. */
static gboolean
continues_line (const Listing *listing, const char *next)
{
  static const char pattern[] =
      "^(\\s*$|==|\\s*\"?Start\\b|\\s*[nmu]?s[, ]|\\s*[\\d.e+-]+[nmu]?s  |"
      "\\d+\\.\\d{6}(e[+-]\\d+)?,(\\d+\\.\\d{6}(e[+-]\\d+)?)?,)";

  return listing->line->len > 0 && listing->line->len < WPL_MAX_LINE_BYTES &&
         !g_regex_match_simple (pattern, next, G_REGEX_RAW, 0);
}

static gboolean
read_line (Listing *listing)
{
  WplLines *lines = &listing->lines;

  if (!listing->has_next_line && !wpl_lines_next (lines))
    return FALSE;
  g_string_assign (listing->line, lines->line->str);
  listing->line_number = lines->number;
  listing->is_unterminated = lines->is_unterminated;
  listing->has_next_line = FALSE;
  while (listing->is_wrapped && (listing->has_next_line = wpl_lines_next (lines)) &&
         continues_line (listing, lines->line->str))
    g_string_append (listing->line, lines->line->str);
  if (!listing->has_table && strstr (listing->line->str, POWERSHELL_MARK))
    listing->is_wrapped = TRUE;
  return TRUE;
}

static WplId
get_process (Listing *listing)
{
  return wpl_builder_get_process (listing->builder, listing->pid, listing->pid);
}

static void
take_message (Listing *listing, const char *message)
{
  static const char application[] = "Profiling application: ";
  WplImporter *importer = listing->lines.importer;
  g_autofree char *text = g_strdup (message);
  size_t length = strlen (text);

  /* A spreadsheet pads every line to the table's width. */
  while (length > 0 && strchr (",;\t\" ", text[length - 1]))
    text[--length] = '\0';
  if (g_str_has_suffix (text, "result:") || g_str_has_suffix (text, "Analysis:"))
    listing->in_table = FALSE;
  if (!listing->builder)
    return;
  if (g_str_has_prefix (text, application)) {
    wpl_builder_set_command (listing->builder, get_process (listing), text + strlen (application));
  } else if (g_str_has_prefix (text, "Warning: ") || g_str_has_prefix (text, "Error: ")) {
    g_autofree char *problem = g_strdup_printf (_ ("nvprof reported: %s"), strchr (text, ' ') + 1);

    wpl_importer_add_problem (importer, WPL_SEVERITY_WARNING, "profiler-warning", 1, problem);
  }
}

static void
note_other_output (Listing *listing, const char *line)
{
  if (strstr (line, "Start (ns)") || strstr (line, "Total Time (ns)"))
    listing->reason = _ ("it is a report printed by “nsys stats”. Open the .nsys-rep or .sqlite "
                         "file that it was made from.");
  else if (strstr (line, "Time(%)"))
    listing->reason =
        _ ("it is an nvprof summary, which has totals but no times of single events. Run nvprof "
           "with “-o FILE” or “--print-gpu-trace”, or record with “warpline record PROGRAM”.");
  else if (strstr (line, "Metric Name") || strstr (line, "Event Name") ||
           (strstr (line, "Context") && strstr (line, "Stream") && strstr (line, "Kernel")))
    listing->reason =
        _ ("it is a table of counters, which has no times of single events. Run nvprof with “-o "
           "FILE” to keep the counters in a file that Warpline reads.");
  else if (strstr (line, "Duration") && !strstr (line, WPL_DEPENDENCY_HEADING) &&
           (strstr (line, "Start") || strstr (line, "Name")))
    listing->reason = _ ("its table lacks one of the columns Start, Duration and Name, or they are "
                         "not set apart by commas, semicolons, tabs or two spaces.");
  else if (strstr (line, "No kernels were profiled"))
    listing->reason = _ ("nvprof listed nothing in it: no kernels were profiled.");
}

static LineKind
next_row (Listing *listing)
{
  WplListingTable *table = &listing->table;
  const char *message;
  const char *start;

  if (!read_line (listing) || (!listing->has_table && listing->lines.n_bytes > MAX_PREAMBLE_BYTES))
    return LINE_END_OF_FILE;
  if ((message = parse_frame (listing->line->str, &listing->pid))) {
    take_message (listing, message);
    if (!listing->reason)
      listing->reason = _ ("it is nvprof's output, but has no table of GPU or API activity. Run "
                           "nvprof with “-o FILE” or “--print-gpu-trace”.");
    return LINE_OTHER;
  }
  if (wpl_listing_table_take_header (table, listing->line->str)) {
    listing->in_table = listing->has_table = TRUE;
    return LINE_OTHER;
  }
  if (!listing->in_table) {
    note_other_output (listing, listing->line->str);
    return LINE_OTHER;
  }
  wpl_listing_table_split (table, listing->line->str);
  if (wpl_listing_table_take_units (table))
    return LINE_OTHER;
  /* The legend and the program's own lines do not look like rows, and are no loss. */
  start = wpl_listing_table_get_text (table, WPL_LISTING_START);
  if (g_ascii_isdigit (start[start[0] == '\'']) &&
      (table->row.n_cells > 1 || listing->is_unterminated))
    return LINE_ROW;
  return table->row.n_cells >= MAX (table->n_columns - 1, 3) && *start ? LINE_ROW : LINE_OTHER;
}

static void
survey (Listing *listing)
{
  WplListingTable *table = &listing->table;
  gboolean has_mark = FALSE;
  double base = 0;
  LineKind kind;

  for (int n = 0;
       n < SURVEYED_ROWS && !(has_mark && base) && (kind = next_row (listing)) != LINE_END_OF_FILE;
       n += kind == LINE_ROW) {
    if (kind != LINE_ROW)
      continue;

    const char *start = wpl_listing_table_get_text (table, WPL_LISTING_START);

    for (int i = 0; i < table->row.n_cells && !has_mark; i++) {
      char mark = i == table->positions[WPL_LISTING_NAME]
                      ? '\0'
                      : wpl_text_guess_decimal_mark (table->row.cells[i]);

      has_mark = mark != '\0';
      if (has_mark)
        table->decimal_mark = mark;
    }
    if (!has_mark && table->delimiter == ';' && strchr (start, ','))
      table->decimal_mark = ',';
    if (!base)
      base = wpl_listing_table_infer_size_base (table);
  }
  table->size_base = base ? base : 1024;
}

/* A last line with no end is whole if its name is, which a bracket or a quote shows. */
static gboolean
is_cut_short (const Listing *listing)
{
  const WplListingTable *table = &listing->table;
  const char *name = wpl_listing_table_get_text (table, WPL_LISTING_NAME);
  gboolean is_gpu_work = *wpl_listing_table_get_text (table, WPL_LISTING_STREAM) != '\0';

  return listing->is_unterminated && table->delimiter == WPL_ALIGNED && is_gpu_work &&
         !g_str_has_suffix (name, "]") && !g_str_has_suffix (name, ")");
}

static gboolean
read_rows (Listing *listing, GError **error)
{
  g_autoptr (WplBuilder) builder = wpl_builder_new (listing->lines.importer);
  g_autoptr (WplListingRows) rows = wpl_listing_rows_new (builder);

  LineKind kind;

  wpl_lines_rewind (&listing->lines);
  listing->builder = builder;
  listing->pid = 0;
  listing->in_table = listing->has_table = listing->is_wrapped = listing->has_next_line = FALSE;
  while ((kind = next_row (listing)) != LINE_END_OF_FILE) {
    if (kind == LINE_ROW)
      wpl_lines_count_row (&listing->lines, listing->line_number,
                           !is_cut_short (listing) &&
                               wpl_listing_rows_add (rows, &listing->table, get_process (listing)));
  }
  wpl_listing_rows_finish (rows);
  wpl_builder_finish (builder);
  return wpl_lines_finish (&listing->lines, error);
}

static gboolean
read_listing (Listing *listing, GError **error)
{
  WplImporter *importer = listing->lines.importer;

  survey (listing);
  if (listing->lines.error)
    return wpl_lines_finish (&listing->lines, error);
  if (!listing->has_table)
    return wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, importer->name, "%s",
                            listing->reason ? listing->reason : wpl_sniff_get_unknown_reason ());

  wpl_writer_set_meta (importer->writer, WPL_META_SOURCE, "nvprof listing");
  return read_rows (listing, error);
}

gboolean
wpl_read_listing (WplImporter *importer, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);
  Listing listing = {.line = line, .table.decimal_mark = '.'};
  gboolean done;

  wpl_lines_init (&listing.lines, importer);
  done = read_listing (&listing, error);
  wpl_lines_clear (&listing.lines);
  return done;
}
