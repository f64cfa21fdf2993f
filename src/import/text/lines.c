#include "import/text/lines.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

#include "base/error.h"

#define BLOCK_BYTES (64 << 10)
#define MAX_NUMBER_CHARACTERS 63
#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_NO_BREAK_SPACE "\xe2\x80\xaf"
#define RIGHT_QUOTE "\xe2\x80\x99"
#define DIGITS "0123456789"

void
wpl_lines_init (WplLines *lines, WplImporter *importer)
{
  *lines = (WplLines){
      .importer = importer, .line = g_string_new (NULL), .block = g_malloc (BLOCK_BYTES)};
}

void
wpl_lines_clear (WplLines *lines)
{
  if (lines->line)
    g_string_free (lines->line, TRUE);
  g_clear_error (&lines->error);
  g_free (lines->block);
}

void
wpl_lines_rewind (WplLines *lines)
{
  wpl_source_rewind (lines->importer->source);
  lines->number = lines->n_bytes = lines->n_too_long = 0;
  lines->block_size = lines->block_at = 0;
  lines->after_return = FALSE;
}

static gboolean
refill (WplLines *lines)
{
  gssize n = lines->error
                 ? -1
                 : wpl_importer_read (lines->importer, lines->block, BLOCK_BYTES, &lines->error);

  lines->block_at = 0;
  lines->block_size = MAX (n, 0);
  lines->n_bytes += (int64_t) lines->block_size;
  return n > 0;
}

/* A log of a terminal holds sequences such as ESC [ 1 ; 31 m, and text from a web page or a
 * spreadsheet has no-break spaces. */
static void
make_plain (GString *line)
{
  char *to = strpbrk (line->str, "\033\xc2\xe2");

  if (!to)
    return;
  for (const char *from = to; *from;) {
    size_t n = from[0] == '\033' && from[1] == '[' ? 2 + strspn (from + 2, DIGITS ";") : 0;

    if (n > 0 && g_ascii_isalpha (from[n])) {
      from += n + 1;
    } else if (g_str_has_prefix (from, NO_BREAK_SPACE) ||
               g_str_has_prefix (from, NARROW_NO_BREAK_SPACE)) {
      from = g_utf8_next_char (from);
      *to++ = ' ';
    } else {
      *to++ = *from++;
    }
  }
  g_string_truncate (line, to - line->str);
}

gboolean
wpl_lines_next (WplLines *lines)
{
  GString *line = g_string_truncate (lines->line, 0);

  lines->is_unterminated = TRUE;
  while (lines->is_unterminated && (lines->block_at < lines->block_size || refill (lines))) {
    char c = lines->block[lines->block_at++];

    if (c == '\r' || (c == '\n' && !lines->after_return))
      lines->is_unterminated = FALSE;
    else if (c != '\n' && c != '\0' && line->len <= WPL_MAX_LINE_BYTES)
      g_string_append_c (line, c);
    lines->after_return = c == '\r';
  }
  if (lines->error || (lines->is_unterminated && line->len == 0))
    return FALSE;
  if (line->len > WPL_MAX_LINE_BYTES) {
    g_string_truncate (line, 0);
    lines->n_too_long++;
  }
  make_plain (line);
  lines->number++;
  return TRUE;
}

void
wpl_lines_count_row (WplLines *lines, int64_t number, gboolean is_readable)
{
  lines->n_rows++;
  if (!is_readable && lines->n_unreadable++ == 0)
    lines->first_unreadable = number;
}

gboolean
wpl_lines_finish (WplLines *lines, GError **error)
{
  g_autofree char *number = g_strdup_printf ("%" PRId64, lines->first_unreadable);
  g_autofree char *message = g_strdup_printf (
      _ ("Some rows are cut short or garbled, and are left out. The first is on line %s. If the "
         "program's own output is mixed in, give nvprof “--log-file FILE”."),
      number);

  wpl_importer_add_problem (lines->importer, WPL_SEVERITY_LOSS, "unreadable-rows",
                            lines->n_unreadable, message);
  wpl_importer_add_problem (lines->importer, WPL_SEVERITY_LOSS, "long-lines", lines->n_too_long,
                            _ ("Lines longer than 1 MiB, which is the limit, are left out."));
  if (lines->error) {
    g_propagate_error (error, g_steal_pointer (&lines->error));
    return FALSE;
  }
  if (lines->n_rows > 0 && lines->n_unreadable == lines->n_rows)
    return wpl_import_fail (
        error, WPL_ERROR_DAMAGED, lines->importer->name,
        _ ("none of its rows, from line %s on, has a name and times that can be read. A column, "
           "the header or the row of units below it may be missing."),
        number);
  return TRUE;
}

static gboolean
ends_cell (const char *text, char delimiter)
{
  text += strspn (text, " ");
  return *text == delimiter || *text == '\0';
}

/* nvprof does not double a quote inside a string, so only one before a delimiter closes it.
 * Returns what follows the closing quote. */
static char *
unquote (char *cell, char delimiter, gboolean *is_open)
{
  char *to = cell;
  char *from = cell + 1;

  for (; *from && !(*from == '"' && ends_cell (from + 1, delimiter)); from++) {
    if (from[0] == '"' && from[1] == '"')
      from++;
    *to++ = *from;
  }
  *is_open = *from == '\0';
  *to = '\0';
  return *is_open ? from : from + 1;
}

static char *
find_gap (char *text)
{
  for (; *text; text++) {
    if (text[0] == '\t' || (text[0] == ' ' && text[1] == ' '))
      return text;
  }
  return NULL;
}

void
wpl_cells_split (WplCells *cells, char *line, char delimiter, int last)
{
  cells->n_cells = 0;
  cells->has_open_quote = FALSE;
  while (line && cells->n_cells < WPL_MAX_CELLS) {
    char *cell = line + strspn (line, delimiter == '\t' ? " " : " \t");
    char *end;

    if (delimiter == WPL_ALIGNED) {
      end = cells->n_cells == last ? NULL : find_gap (cell);
    } else {
      /* ="007" is how a spreadsheet is told to keep text as it is. */
      cell += cell[0] == '=' && cell[1] == '"';
      end = strchr (*cell == '"' ? unquote (cell, delimiter, &cells->has_open_quote) : cell,
                    delimiter);
    }
    if (end)
      *end = '\0';
    line = end ? end + 1 : NULL;
    cells->cells[cells->n_cells++] = g_strstrip (cell);
  }
  while (cells->n_cells > 0 && *cells->cells[cells->n_cells - 1] == '\0')
    cells->n_cells--;
}

const char *
wpl_cells_get (const WplCells *cells, int index)
{
  return index >= 0 && index < cells->n_cells ? cells->cells[index] : "";
}

char
wpl_text_find_delimiter (const char *line)
{
  return line[strcspn (line, ",;\t")];
}

/* Returns the length of a mark that groups digits: one that exactly three digits follow. */
static size_t
measure_group_mark (const char *text, char decimal_mark)
{
  static const char *const marks[] = {",", ".", "'", " ", RIGHT_QUOTE};

  for (size_t i = 0; i < G_N_ELEMENTS (marks); i++) {
    size_t n = strlen (marks[i]);

    if (*text != decimal_mark && strncmp (text, marks[i], n) == 0 && strspn (text + n, DIGITS) == 3)
      return n;
  }
  return 0;
}

gboolean
wpl_text_parse_number (const char *text, char decimal_mark, double *number, double *step,
                       const char **rest)
{
  char plain[MAX_NUMBER_CHARACTERS + 1];
  size_t length = 0;
  int n_decimals = -1;
  gint64 exponent = 0;
  char *end;

  text += *text == '\'';
  if (*text == '-' || *text == '+')
    plain[length++] = *text++;
  while (length < MAX_NUMBER_CHARACTERS) {
    size_t skipped;

    if (g_ascii_isdigit (*text)) {
      plain[length++] = *text++;
      n_decimals += n_decimals >= 0;
    } else if (*text == decimal_mark && n_decimals < 0) {
      plain[length++] = '.';
      n_decimals = 0;
      text++;
    } else if (length > 0 && n_decimals < 0 &&
               (skipped = measure_group_mark (text, decimal_mark))) {
      text += skipped;
    } else {
      break;
    }
  }
  plain[length] = '\0';
  *number = g_ascii_strtod (plain, &end);
  if (end == plain || g_ascii_isdigit (*text))
    return FALSE;
  if (*text == 'e' || *text == 'E') {
    exponent = g_ascii_strtoll (text + 1, &end, 10);
    text = end == text + 1 ? text : end;
    *number *= pow (10, (double) exponent);
  }
  if (step)
    *step = pow (10, (double) exponent - MAX (n_decimals, 0));
  *rest = text + strspn (text, " ");
  return isfinite (*number);
}

char
wpl_text_guess_decimal_mark (const char *text)
{
  size_t length = strspn (text, DIGITS ".,");
  const char *first = strpbrk (text, ".,");
  const char *last = NULL;

  for (size_t i = 0; i < length; i++) {
    if (!g_ascii_isdigit (text[i]))
      last = text + i;
  }
  if (!last || !g_ascii_isdigit (text[0]))
    return 0;
  if (first != last && *first == *last)
    return *last == '.' ? ',' : '.';
  if (first != last || strspn (last + 1, DIGITS) != 3 || text[0] == '0' || last - text > 3)
    return *last;
  return 0;
}
