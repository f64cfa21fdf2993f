/* Lays a table out for a terminal. */
#include "base/table.h"

#include <glib/gi18n-lib.h>

#include "base/ink.h"
#include "base/text.h"
#include "base/units.h"

#define GAP 2
#define BELOW_INDENT 6

/* Names are cut to this before a column is dropped, and to the next only when none is left. */
#define COMFORTABLE_TEXT_WIDTH 56
#define MIN_TEXT_WIDTH 12

typedef struct {
  const WplTableColumn *column;
  GStrv lines; /* the title, then the cells */
  guint width;
} Column;

static void
clear_column (gpointer data)
{
  g_strfreev (((Column *) data)->lines);
}

static GArray *
format_columns (const WplTable *table, guint n_rows)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (Column));

  g_array_set_clear_func (columns, clear_column);
  for (guint i = 0; i < wpl_table_get_n_columns (table); i++) {
    Column column = {.column = wpl_table_get_column (table, i)};

    if (column.column->flags & (WPL_TABLE_DATA_ONLY | WPL_TABLE_BELOW))
      continue;
    column.lines = g_new0 (char *, n_rows + 2);
    for (guint line = 0; line <= n_rows; line++) {
      column.lines[line] = line == 0 ? wpl_text_make_safe (column.column->title)
                                     : wpl_table_format_cell (table, line - 1, i);
      column.width = MAX (column.width, wpl_text_get_width (column.lines[line]));
    }
    g_array_append_val (columns, column);
  }
  return columns;
}

static guint
get_capped_width (const Column *column, guint text_cap)
{
  return column->column->type == WPL_VALUE_TEXT ? MIN (column->width, text_cap) : column->width;
}

static guint
measure (const GArray *columns, guint text_cap)
{
  guint width = 0;

  for (guint i = 0; i < columns->len; i++)
    width += GAP + get_capped_width (&g_array_index (columns, Column, i), text_cap);
  return width;
}

static void
fit_columns (GArray *columns, guint width)
{
  guint text_cap = width;

  for (guint i = columns->len; i-- > 0 && measure (columns, COMFORTABLE_TEXT_WIDTH) > width;)
    if (g_array_index (columns, Column, i).column->flags & WPL_TABLE_OPTIONAL)
      g_array_remove_index (columns, i);

  while (text_cap > MIN_TEXT_WIDTH && measure (columns, text_cap) > width)
    text_cap--;
  for (guint i = 0; i < columns->len; i++) {
    Column *column = &g_array_index (columns, Column, i);
    column->width = get_capped_width (column, text_cap);
  }
}

static char *
format_line (const GArray *columns, guint line)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < columns->len; i++) {
    const Column *column = &g_array_index (columns, Column, i);
    g_autofree char *cell = wpl_text_ellipsize (column->lines[line], column->width);
    int padding = (int) (column->width - wpl_text_get_width (cell));

    if (column->column->type == WPL_VALUE_TEXT)
      g_string_append_printf (text, "%*s%s%*s", GAP, "", cell, padding, "");
    else
      g_string_append_printf (text, "%*s%s", GAP + padding, "", cell);
  }
  return g_strchomp (g_string_free (text, FALSE));
}

static void
append_sentences (GString *out, const WplTable *table, guint row, guint width)
{
  for (guint i = 0; i < wpl_table_get_n_columns (table); i++) {
    WplTableFlags flags = wpl_table_get_column (table, i)->flags;
    WplValue value = wpl_table_get_value (table, row, i);

    if (!(flags & WPL_TABLE_BELOW) || flags & WPL_TABLE_DATA_ONLY || value.type != WPL_VALUE_TEXT ||
        !*value.text)
      continue;

    g_autofree char *safe = wpl_text_make_safe_lines (value.text);
    g_string_append_printf (out, "%*s", BELOW_INDENT, "");
    wpl_text_append_wrapped (out, safe, BELOW_INDENT, width ? width : G_MAXUINT);
  }
}

static void
append_line (GString *out, const WplTextStyle *style, WplInk ink, const char *text)
{
  wpl_ink_append (out, style->color, ink, text);
  g_string_append_c (out, '\n');
}

void
wpl_table_append_text (GString *out, const WplTable *table, const WplTextStyle *style)
{
  guint n_rows = wpl_table_get_n_rows (table);
  guint n_shown = style->max_rows ? MIN (n_rows, style->max_rows) : n_rows;
  g_autoptr (GArray) columns = format_columns (table, n_shown);

  if (style->width)
    fit_columns (columns, style->width);

  if (wpl_table_get_title (table)) {
    g_autofree char *title = wpl_text_make_safe (wpl_table_get_title (table));
    append_line (out, style, WPL_INK_BOLD, title);
  }
  for (guint line = 0; line <= n_shown; line++) {
    g_autofree char *text = format_line (columns, line);

    append_line (out, style, line == 0 ? WPL_INK_DIM : WPL_INK_PLAIN, text);
    if (line > 0)
      append_sentences (out, table, line - 1, style->width);
  }
  if (n_shown < n_rows) {
    g_autofree char *count = wpl_format_count (n_rows - n_shown);
    g_autofree char *more = g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "… and %s more", "… and %s more", n_rows - n_shown), count);

    g_string_append_printf (out, "%*s", GAP, "");
    append_line (out, style, WPL_INK_DIM, more);
  }
}
