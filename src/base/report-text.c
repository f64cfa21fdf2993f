/* Lays a report out for a terminal. */
#include "base/report.h"

#include <glib/gi18n-lib.h>

#include "base/ink.h"
#include "base/text.h"
#include "base/units.h"

/* Longer lines of prose are hard to follow, however wide the terminal. */
#define MAX_PROSE_WIDTH 100

static gboolean
is_in_body (const WplReportItem *item)
{
  if (item->kind == WPL_REPORT_TABLE)
    return !item->hidden && wpl_table_get_n_rows (item->table) > 0;
  return item->kind != WPL_REPORT_PROBLEM && item->text;
}

static void
append_prose (GString *out, const char *text, guint indent, const WplTextStyle *style)
{
  g_autofree char *safe = wpl_text_make_safe_lines (text);

  wpl_text_append_wrapped (out, safe, indent,
                           style->width ? MIN (style->width, MAX_PROSE_WIDTH) : MAX_PROSE_WIDTH);
}

static void
append_heading (GString *out, const char *heading, const WplTextStyle *style)
{
  g_autofree char *safe = wpl_text_make_safe (heading);
  g_autofree char *fitted = wpl_text_ellipsize (safe, style->width ? style->width : G_MAXUINT);

  wpl_ink_append (out, style->color, WPL_INK_BOLD, fitted);
  g_string_append_c (out, '\n');
}

/* Appends "  LABEL  ", padded to `label_width`, and returns the cells used. */
static guint
append_label (GString *out, const char *label, guint label_width, WplInk ink,
              const WplTextStyle *style)
{
  g_autofree char *safe = wpl_text_make_safe (label);
  guint width = wpl_text_get_width (safe);

  label_width = MAX (label_width, width);
  g_string_append (out, "  ");
  wpl_ink_append (out, style->color, ink, safe);
  g_string_append_printf (out, "%*s  ", (int) (label_width - width), "");
  return label_width + 4;
}

/* The widest title in the run of facts that starts at `first`. */
static guint
measure_fact_titles (const WplReport *report, guint first)
{
  guint width = 0;

  for (guint i = first; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (!is_in_body (item))
      continue;
    if (item->kind != WPL_REPORT_FACT)
      break;

    g_autofree char *safe = wpl_text_make_safe (item->text);
    width = MAX (width, wpl_text_get_width (safe));
  }
  return width;
}

static void
append_fact (GString *out, const WplReportItem *fact, guint title_width, const WplTextStyle *style)
{
  g_autofree char *value = wpl_value_format (fact->value, NULL);

  append_prose (out, value, append_label (out, fact->text, title_width, WPL_INK_DIM, style), style);
}

static void
append_problem (GString *out, const WplReportItem *problem, const WplTextStyle *style)
{
  const char *labels[] = {_ ("Note"), _ ("Warning"), _ ("Data lost")};
  static const WplInk inks[] = {WPL_INK_DIM, WPL_INK_WARNING, WPL_INK_ERROR};
  g_autofree char *count = wpl_format_count (problem->value.integer);
  g_autofree char *message = problem->value.integer > 1
                                 ? g_strdup_printf ("%s× %s", count, problem->text)
                                 : g_strdup (problem->text);
  guint width = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (labels); i++)
    width = MAX (width, wpl_text_get_width (labels[i]));
  append_prose (
      out, message,
      append_label (out, labels[problem->severity], width, inks[problem->severity], style), style);
}

static void
append_problems (GString *out, const WplReport *report, const WplTextStyle *style)
{
  gboolean first = TRUE;

  for (int severity = WPL_REPORT_LOSS; severity >= WPL_REPORT_INFO; severity--) {
    for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
      const WplReportItem *item = wpl_report_get_item (report, i);

      if (item->kind != WPL_REPORT_PROBLEM || (int) item->severity != severity)
        continue;
      if (first) {
        g_string_append (out, out->len > 0 ? "\n" : "");
        append_heading (out, _ ("Problems"), style);
        first = FALSE;
      }
      append_problem (out, item, style);
    }
  }
}

void
wpl_report_append_text (GString *out, const WplReport *report, const WplTextStyle *style)
{
  WplReportItemKind previous = WPL_REPORT_HEADING;
  gsize start = out->len;
  guint title_width = 0;

  if (wpl_report_get_title (report))
    append_heading (out, wpl_report_get_title (report), style);

  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (!is_in_body (item))
      continue;

    gboolean continues_facts = item->kind == WPL_REPORT_FACT && previous == WPL_REPORT_FACT;
    gboolean under_heading = previous == WPL_REPORT_HEADING &&
                             (item->kind == WPL_REPORT_FACT || item->kind == WPL_REPORT_NOTE);
    if (out->len > start && !continues_facts && !under_heading)
      g_string_append_c (out, '\n');

    if (item->kind == WPL_REPORT_FACT) {
      title_width = continues_facts ? title_width : measure_fact_titles (report, i);
      append_fact (out, item, title_width, style);
    } else if (item->kind == WPL_REPORT_TABLE) {
      wpl_table_append_text (out, item->table, style);
    } else if (item->kind == WPL_REPORT_HEADING) {
      append_heading (out, item->text, style);
    } else {
      append_prose (out, item->text, 0, style);
    }
    previous = item->kind;
  }
  append_problems (out, report, style);
}
