#include "export/html-kernel.h"

#include "analysis/kernel-report.h"
#include "export/html-figures.h"

static void
begin_card (GString *out, const char *title, const WplHtmlStyle *style)
{
  g_string_append (out, "<section class=\"card\">\n");
  wpl_html_append_heading (out, style->level, title);
}

static void
append_uncharted_rows (GString *out, const WplKernelCard *card)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (card->rows, WplKernelRow, i);

    if (row->is_charted)
      continue;
    wpl_html_append_element (list, "dt", row->label);
    wpl_html_append_element (list, row->is_at_fault ? "dd class=\"warning\"" : "dd", row->text);
  }
  if (list->len > 0)
    g_string_append_printf (out, "<dl>%s</dl>\n", list->str);
}

static void
append_card (GString *out, const WplKernelPage *page, const WplKernelCard *card,
             const WplHtmlStyle *style)
{
  begin_card (out, card->title, style);
  if (card->sentence)
    wpl_html_append_element (out, "p class=\"remark\"", card->sentence);
  if (card->chart != WPL_CHART_NONE)
    wpl_html_append_card_chart (out, page, card);
  append_uncharted_rows (out, card);
  if (card->remark)
    wpl_html_append_element (out, "p class=\"remark\"", card->remark);
  g_string_append (out, "</section>\n");
}

static void
append_durations (GString *out, const WplKernelParts *parts, const WplHtmlStyle *style)
{
  const WplHistogram *histogram = wpl_spread_get_histogram (parts->spread);

  begin_card (out, wpl_report_get_title (parts->durations), style);
  if (histogram->n_bins > 1)
    wpl_html_append_histogram (out, histogram);
  wpl_html_append_items (out, parts->durations, 0, G_MAXUINT, style);
  g_string_append (out, "</section>\n");
}

void
wpl_html_append_kernel (GString *out, WplTrace *trace, const WplScope *scope, const char *name,
                        const WplHtmlStyle *style)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplKernelParts) parts = wpl_kernel_parts_new (trace, scope, name, &error);

  if (!parts) {
    wpl_html_append_element (out, "p", error->message);
    return;
  }
  wpl_html_append_items (out, parts->verdict, 0, G_MAXUINT, style);
  for (guint i = 0; i < parts->page->notes->len; i++)
    wpl_html_append_element (out, "p class=\"remark\"", parts->page->notes->pdata[i]);

  g_string_append (out, "<div class=\"cards\">\n");
  append_durations (out, parts, style);
  for (guint i = 0; i < parts->page->cards->len; i++)
    append_card (out, parts->page, parts->page->cards->pdata[i], style);
  g_string_append (out, "</div>\n");
  wpl_html_append_items (out, parts->launches, 0, G_MAXUINT, style);
}
