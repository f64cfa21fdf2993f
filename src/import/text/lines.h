/* Lines and cells of text as people's tools leave it: with any line ends, and as CSV with commas,
 * semicolons or tabs, quoted or not, with a decimal point or comma.
 */
#pragma once

#include "import/importer.h"

/* A longer line is skipped. Kernel names reach tens of kilobytes. */
#define WPL_MAX_LINE_BYTES (1 << 20)
#define WPL_MAX_CELLS 256

typedef struct {
  WplImporter *importer;
  GString *line; /* without its end, NULs, colours and no-break spaces; it may be edited */
  int64_t number;
  int64_t n_bytes;
  int64_t n_too_long;
  int64_t n_rows;
  int64_t n_unreadable;
  int64_t first_unreadable;
  gboolean is_unterminated; /* the file ended within this line */
  GError *error;

  char *block;
  size_t block_size;
  size_t block_at;
  gboolean after_return;
} WplLines;

void wpl_lines_init (WplLines *lines, WplImporter *importer);
void wpl_lines_clear (WplLines *lines);
void wpl_lines_rewind (WplLines *lines);

/* Returns FALSE at the end, and on an error. */
gboolean wpl_lines_next (WplLines *lines);

/* Counts a row, which starts on line `number`. */
void wpl_lines_count_row (WplLines *lines, int64_t number, gboolean is_readable);

/* Records what was left out. Fails on an error, and if no row of several could be read. */
gboolean wpl_lines_finish (WplLines *lines, GError **error);

/* The delimiter of a table that is laid out with two spaces or more between its cells. */
#define WPL_ALIGNED ' '

typedef struct {
  char *cells[WPL_MAX_CELLS];
  int n_cells;
  gboolean has_open_quote;
} WplCells;

/* Cuts `line` up in place, and trims the cells. In an aligned table, the cell at `last` takes the
 * rest of the line. */
void wpl_cells_split (WplCells *cells, char *line, char delimiter, int last);

/* "" for a cell that is absent. */
const char *wpl_cells_get (const WplCells *cells, int index);

/* Returns whichever of comma, semicolon and tab comes first, or 0. */
char wpl_text_find_delimiter (const char *line);

/* Parses the finite number that `text` starts with, and points `rest` past it and any spaces.
 * `step` (nullable) gets the value of its last digit. Marks that only group digits are skipped. */
gboolean wpl_text_parse_number (const char *text, char decimal_mark, double *number, double *step,
                                const char **rest);

/* Returns the decimal mark that a number must be using, or 0 if it could be either, as "1,024". */
char wpl_text_guess_decimal_mark (const char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplLines, wpl_lines_clear)
