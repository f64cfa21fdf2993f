#include "export/html.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "base/units.h"
#include "config.h"
#include "export/html-style.h"

#define OPEN_ROWS_IN_REPORT 25

/* Longer text may break across lines anywhere, as template arguments have few spaces. */
#define MAX_UNBROKEN_BYTES 24

static gboolean
is_block_element (gunichar character)
{
  return character >= 0x2580 && character <= 0x259f;
}

/* Fit for elements and for quoted attributes. Controls and invalid bytes are spelt out. */
static void
append_text (GString *out, const char *text)
{
  g_autofree char *safe = wpl_text_make_safe_lines (text);
  g_autofree char *escaped = g_markup_escape_text (safe, -1);

  g_string_append (out, escaped);
}

void
wpl_html_append_element (GString *out, const char *tag, const char *text)
{
  g_string_append_printf (out, "<%s>", tag);
  append_text (out, text);
  g_string_append_printf (out, "</%.*s>", (int) strcspn (tag, " "), tag);
}

void
wpl_html_append_heading (GString *out, guint level, const char *text)
{
  wpl_html_append_element (out, (char[]){'h', (char) ('0' + level), '\0'}, text);
  g_string_append_c (out, '\n');
}

void
wpl_html_begin_page (GString *out, const char *title)
{
  /* Translators: the code of your language, such as “de”. */
  const char *language = C_ ("language code", "en");

  g_string_append (out, "<!DOCTYPE html>\n<html lang=\"");
  append_text (out, language);
  g_string_append (out, "\">\n<head>\n<meta charset=\"utf-8\">\n"
                        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
                        " img-src data:; style-src 'unsafe-inline'\">\n"
                        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                        "<link rel=\"icon\" href=\"data:,\">\n");
  wpl_html_append_element (out, "title", title);
  g_string_append (out, "\n<style>\n" WPL_HTML_STYLE "</style>\n</head>\n<body>\n<main>\n");
  wpl_html_append_heading (out, 1, title);
}

void
wpl_html_end_page (GString *out)
{
  g_autofree char *maker = g_strdup_printf (_ ("Written by Warpline %s"), WPL_VERSION);

  wpl_html_append_element (out, "footer", maker);
  g_string_append (out, "\n</main>\n</body>\n</html>\n");
}

void
wpl_html_append_picture (GString *out, const char *media_type, GBytes *light, GBytes *dark,
                         const char *description)
{
  g_string_append (out, "<figure>");
  for (int is_dark = 0; is_dark <= 1; is_dark++) {
    GBytes *image = is_dark ? dark : light;
    g_autofree char *encoded =
        g_base64_encode (g_bytes_get_data (image, NULL), g_bytes_get_size (image));

    g_string_append_printf (out, "<img class=\"%s\" alt=\"", is_dark ? "dark" : "light");
    append_text (out, description);
    g_string_append_printf (out, "\" src=\"data:%s;base64,%s\">", media_type, encoded);
  }
  g_string_append (out, "</figure>\n");
}

/* Reports draw gauges and spreads with block characters, which get a colour and a fixed pitch. */
static void
append_value (GString *out, const char *text)
{
  const char *first = NULL;
  const char *end = NULL;

  for (const char *at = text; *at; at = g_utf8_next_char (at)) {
    if (is_block_element (g_utf8_get_char (at))) {
      first = first ? first : at;
      end = g_utf8_next_char (at);
    }
  }
  if (first) {
    g_autofree char *before = g_strndup (text, (gsize) (first - text));
    g_autofree char *bars = g_strndup (first, (gsize) (end - first));

    append_text (out, before);
    wpl_html_append_element (out, "span class=\"bars\"", bars);
  }
  append_text (out, end ? end : text);
}

static gboolean
is_in_row (const WplTableColumn *column)
{
  return !(column->flags & (WPL_TABLE_DATA_ONLY | WPL_TABLE_BELOW));
}

static void
append_head (GString *out, const WplTable *table)
{
  g_string_append (out, "<thead><tr>");
  for (guint i = 0; i < wpl_table_get_n_columns (table); i++) {
    const WplTableColumn *column = wpl_table_get_column (table, i);

    if (is_in_row (column))
      wpl_html_append_element (out, column->type == WPL_VALUE_TEXT ? "th class=\"text\"" : "th",
                               column->title ? column->title : "");
  }
  g_string_append (out, "</tr></thead>\n");
}

/* The first text of a row names it, and so takes its mark, its link and its whole name. */
static void
append_name (GString *out, const WplTable *table, guint row, const char *text,
             const WplHtmlStyle *style)
{
  g_autofree char *anchor =
      style->dup_row_anchor ? style->dup_row_anchor (table, row, style->data) : NULL;
  int name_column = wpl_table_find_column (table, "name");
  WplValue name =
      name_column >= 0 ? wpl_table_get_value (table, row, (guint) name_column) : wpl_value_none ();

  if (style->append_row_mark)
    style->append_row_mark (out, table, row, style->data);
  g_string_append (out, anchor ? "<a href=\"#" : "<span");
  if (anchor)
    g_string_append_printf (out, "%s\"", anchor);
  if (name.type == WPL_VALUE_TEXT && !g_str_equal (name.text, text)) {
    g_string_append (out, " title=\"");
    append_text (out, name.text);
    g_string_append_c (out, '"');
  }
  g_string_append_c (out, '>');
  append_value (out, text);
  g_string_append (out, anchor ? "</a>" : "</span>");
}

/* Returns their number. */
static guint
append_cells (GString *out, const WplTable *table, guint row, const WplHtmlStyle *style)
{
  gboolean is_named = FALSE;
  guint n_cells = 0;

  for (guint i = 0; i < wpl_table_get_n_columns (table); i++) {
    const WplTableColumn *column = wpl_table_get_column (table, i);

    if (!is_in_row (column))
      continue;

    g_autofree char *text = wpl_table_format_cell (table, row, i);
    gboolean is_text = column->type == WPL_VALUE_TEXT;

    if (is_text)
      g_string_append_printf (out, "<td class=\"text%s\">",
                              strlen (text) > MAX_UNBROKEN_BYTES ? " long" : "");
    else
      g_string_append (out, "<td>");
    if (is_text && !is_named)
      append_name (out, table, row, text, style);
    else
      append_value (out, text);
    g_string_append (out, "</td>");
    is_named |= is_text;
    n_cells++;
  }
  return n_cells;
}

static void
append_sentences (GString *out, const WplTable *table, guint row, guint n_cells)
{
  gboolean has_any = FALSE;

  for (guint i = 0; i < wpl_table_get_n_columns (table); i++) {
    const WplTableColumn *column = wpl_table_get_column (table, i);
    WplValue value = wpl_table_get_value (table, row, i);

    if (!(column->flags & WPL_TABLE_BELOW) || column->flags & WPL_TABLE_DATA_ONLY ||
        value.type != WPL_VALUE_TEXT || !*value.text)
      continue;
    if (!has_any)
      g_string_append_printf (out, "<tr class=\"below\"><td colspan=\"%u\">", n_cells);
    has_any = TRUE;
    wpl_html_append_element (out, g_strcmp0 (column->key, "advice") ? "p" : "p class=\"advice\"",
                             value.text);
  }
  if (has_any)
    g_string_append (out, "</td></tr>");
}

static void
append_rest (GString *out, guint n_folded, guint n_left_out)
{
  if (n_folded > 0) {
    g_autofree char *text = g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "%u more row", "%u more rows", n_folded), n_folded);

    g_string_append (out, "<details>");
    wpl_html_append_element (out, "summary", text);
    g_string_append (out, "</details>");
  }
  if (n_left_out > 0) {
    g_autofree char *text =
        g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u further row is not in this page.",
                                      "%u further rows are not in this page.", n_left_out),
                         n_left_out);

    wpl_html_append_element (out, "p class=\"remark\"", text);
  }
}

static void
append_table (GString *out, const WplTable *table, const WplHtmlStyle *style)
{
  guint n_rows = wpl_table_get_n_rows (table);
  guint n_written = style->max_rows ? MIN (n_rows, style->max_rows) : n_rows;
  /* A row or two take no more room than the line that would unfold them. */
  guint n_open =
      style->open_rows && n_written > style->open_rows + 2 ? style->open_rows : n_written;

  g_string_append (out, "<section class=\"table\" data-key=\"");
  append_text (out, wpl_table_get_key (table) ? wpl_table_get_key (table) : "");
  g_string_append (out, "\">\n");
  if (wpl_table_get_title (table))
    wpl_html_append_heading (out, style->level, wpl_table_get_title (table));
  if (style->append_figure)
    style->append_figure (out, table, style->data);

  g_string_append (out, "<div class=\"rows\"><table>\n");
  append_head (out, table);
  for (guint row = 0; row < n_written; row++) {
    g_string_append (out, row < n_open ? "<tbody><tr>" : "<tbody class=\"folded\"><tr>");
    guint n_cells = append_cells (out, table, row, style);
    g_string_append (out, "</tr>");
    append_sentences (out, table, row, n_cells);
    g_string_append (out, "</tbody>\n");
  }
  g_string_append (out, "</table></div>");
  append_rest (out, n_written - n_open, n_rows - n_written);
  g_string_append (out, "</section>\n");
}

static gboolean
is_in_body (const WplReportItem *item)
{
  if (item->kind == WPL_REPORT_TABLE)
    return !item->hidden && wpl_table_get_n_rows (item->table) > 0;
  return item->kind != WPL_REPORT_PROBLEM && item->text;
}

static void
append_fact (GString *out, const WplReportItem *fact)
{
  g_autofree char *value = wpl_value_format (fact->value, NULL);

  wpl_html_append_element (out, "dt", fact->text);
  g_string_append (out, "<dd>");
  append_value (out, value);
  g_string_append (out, "</dd>\n");
}

void
wpl_html_append_items (GString *out, const WplReport *report, guint first, guint end,
                       const WplHtmlStyle *style)
{
  gboolean in_facts = FALSE;

  for (guint i = first; i < MIN (end, wpl_report_get_n_items (report)); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (!is_in_body (item))
      continue;
    if (in_facts != (item->kind == WPL_REPORT_FACT))
      g_string_append (out, in_facts ? "</dl>\n" : "<dl>\n");
    in_facts = item->kind == WPL_REPORT_FACT;

    if (in_facts)
      append_fact (out, item);
    else if (item->kind == WPL_REPORT_TABLE)
      append_table (out, item->table, style);
    else if (item->kind == WPL_REPORT_HEADING)
      wpl_html_append_heading (out, style->level, item->text);
    else
      wpl_html_append_element (out, "p", item->text);
  }
  if (in_facts)
    g_string_append (out, "</dl>\n");
}

static void
append_problem (GString *out, const WplReportItem *problem)
{
  static const char *const tags[] = {"dt", "dt class=\"warning\"", "dt class=\"loss\""};
  const char *labels[] = {_ ("Note"), _ ("Warning"), _ ("Data lost")};
  g_autofree char *count = wpl_format_count (problem->value.integer);
  g_autofree char *message = problem->value.integer > 1
                                 ? g_strdup_printf ("%s× %s", count, problem->text)
                                 : g_strdup (problem->text);

  wpl_html_append_element (out, tags[problem->severity], labels[problem->severity]);
  wpl_html_append_element (out, "dd", message);
}

void
wpl_html_append_problems (GString *out, const WplReport *report, const WplHtmlStyle *style)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (int severity = WPL_REPORT_LOSS; severity >= WPL_REPORT_INFO; severity--) {
    for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
      const WplReportItem *item = wpl_report_get_item (report, i);

      if (item->kind == WPL_REPORT_PROBLEM && (int) item->severity == severity)
        append_problem (list, item);
    }
  }
  if (list->len > 0) {
    wpl_html_append_heading (out, style->level, _ ("Problems"));
    g_string_append_printf (out, "<dl class=\"problems\">%s</dl>\n", list->str);
  }
}

void
wpl_html_append_report_page (GString *out, const WplReport *report, guint max_rows)
{
  const WplHtmlStyle style = {.level = 2, .open_rows = OPEN_ROWS_IN_REPORT, .max_rows = max_rows};
  const char *title = wpl_report_get_title (report);

  wpl_html_begin_page (out, title ? title : "Warpline");
  wpl_html_append_items (out, report, 0, G_MAXUINT, &style);
  wpl_html_append_problems (out, report, &style);
  wpl_html_end_page (out);
}
