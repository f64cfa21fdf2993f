/* A whole run as one page: what to change, the timeline, the tables and the main kernels. */
#include <glib/gi18n-lib.h>

#include "analysis/ranks/ranks.h"
#include "analysis/summary.h"
#include "export/exporter.h"
#include "export/html-figures.h"
#include "export/html-kernel.h"

#define OPEN_ROWS 10
#define MAX_ROWS 300
#define TOP_KERNEL_PAGES 10
#define MAX_KERNEL_PAGES 20

typedef struct {
  GString *out;
  WplTrace *trace;
  const WplScope *scope;
  const WplExportOptions *options;
  WplAnalysis *analysis; /* NULL if the trace is too large for one */
  WplTable *kernels;
  guint paged_rows[MAX_KERNEL_PAGES]; /* the kernels that have a page */
  guint n_pages;
  WplHtmlStyle style;
} Page;

static const char *
get_text (const WplTable *table, guint row, const char *key)
{
  int column = wpl_table_find_column (table, key);
  WplValue value =
      column >= 0 ? wpl_table_get_value (table, row, (guint) column) : wpl_value_none ();

  return value.type == WPL_VALUE_TEXT ? value.text : "";
}

static gboolean
has_key (const WplTable *table, const char *key)
{
  return g_strcmp0 (wpl_table_get_key (table), key) == 0;
}

static void
append_figure (GString *out, const WplTable *table, gpointer data)
{
  const Page *page = data;

  if (has_key (table, "breakdown"))
    wpl_html_append_breakdown (out, page->analysis->breakdown);
  else if (has_key (table, "steady_breakdown"))
    wpl_html_append_breakdown (out, page->analysis->steady_breakdown);
}

static void
append_row_mark (GString *out, const WplTable *table, guint row, gpointer data)
{
  wpl_html_append_swatch (out, get_text (table, row, "category"));
}

static char *
dup_row_anchor (const WplTable *table, guint row, gpointer data)
{
  const Page *page = data;

  for (guint i = 0; table == page->kernels && i < page->n_pages; i++)
    if (page->paged_rows[i] == row)
      return g_strdup_printf ("kernel-%u", i + 1);
  return NULL;
}

/* The index of the table with this key or, without a key, of the first. Past the end if none. */
static guint
find_table (const WplReport *report, const char *key)
{
  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplTable *table = wpl_report_get_item (report, i)->table;

    if (table && (!key || has_key (table, key)))
      return i;
  }
  return wpl_report_get_n_items (report);
}

static void
report_progress (const Page *page, double fraction)
{
  if (page->options->progress)
    page->options->progress (fraction, page->options->progress_data);
}

static void
append_contents (const Page *page)
{
  g_string_append (page->out, "<nav>");
  wpl_html_append_element (page->out, "a href=\"#findings\"", _ ("Findings"));
  wpl_html_append_element (page->out, "a href=\"#timeline\"", _ ("Timeline"));
  wpl_html_append_element (page->out, "a href=\"#tables\"", _ ("Tables"));
  if (page->n_pages > 0)
    wpl_html_append_element (page->out, "a href=\"#kernel-1\"", _ ("Kernel pages"));
  g_string_append (page->out, "</nav>\n");
}

static void
append_timeline (const Page *page)
{
  g_string_append (page->out, "<section id=\"timeline\">\n");
  wpl_html_append_heading (page->out, 2, _ ("Timeline"));
  wpl_html_append_timeline (page->out, page->trace, page->scope, page->options->cancellable);
  g_string_append (page->out, "</section>\n");
}

/* The findings and the breakdown come before the timeline, and the details after it. */
static void
append_analysis (const Page *page, const WplReport *report)
{
  guint findings = find_table (report, NULL);
  gboolean has_steady = page->analysis && page->analysis->steady_path;
  guint details = find_table (report, has_steady ? "steady_breakdown" : "breakdown") + 1;

  g_string_append (page->out, "<section id=\"findings\">\n");
  if (!page->analysis || page->analysis->findings->len == 0)
    wpl_html_append_heading (page->out, 2, _ ("Findings"));
  wpl_html_append_items (page->out, report, page->analysis ? findings : 0, details, &page->style);
  g_string_append (page->out, "</section>\n");

  append_timeline (page);
  if (!page->analysis)
    return;

  wpl_html_append_heading (page->out, 2, _ ("The course of the run"));
  wpl_html_append_items (page->out, report, 0, findings, &page->style);
  if (page->analysis->steps->steps->len > 0)
    wpl_html_append_steps (page->out, page->analysis->steps);
  wpl_html_append_items (page->out, report, details, G_MAXUINT, &page->style);
}

static void
append_ranks (const Page *page)
{
  const WplFilter *filter = &page->scope->filter;
  g_autoptr (WplRanks) ranks = wpl_trace_has_ranks (page->trace)
                                   ? wpl_ranks_new (page->trace, filter->start_ns, filter->end_ns,
                                                    page->options->cancellable)
                                   : NULL;
  g_autoptr (WplReport) report = ranks ? wpl_ranks_build_report (ranks, page->scope, NULL) : NULL;

  if (report)
    wpl_html_append_items (page->out, report, find_table (report, NULL), G_MAXUINT, &page->style);
}

/* The costliest kernels, and those whose counters somebody took the trouble to collect. */
static void
choose_kernels (Page *page)
{
  g_autoptr (GArray) measured = wpl_kernel_profile_list_sites (page->trace, FALSE);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  guint n_kernels = page->kernels ? wpl_table_get_n_rows (page->kernels) : 0;

  for (guint i = 0; i < measured->len; i++)
    g_hash_table_add (
        names, (char *) wpl_trace_get_site_name (page->trace, g_array_index (measured, WplId, i)));
  for (guint row = 0; row < n_kernels && page->n_pages < MAX_KERNEL_PAGES; row++)
    if (row < TOP_KERNEL_PAGES ||
        g_hash_table_contains (names, get_text (page->kernels, row, "name")))
      page->paged_rows[page->n_pages++] = row;
}

static void
append_kernels (const Page *page)
{
  const WplHtmlStyle style = {.level = 3, .open_rows = OPEN_ROWS, .max_rows = MAX_ROWS};

  for (guint i = 0; i < page->n_pages && !g_cancellable_is_cancelled (page->options->cancellable);
       i++) {
    guint row = page->paged_rows[i];

    report_progress (page, 0.7 + 0.3 * i / page->n_pages);
    g_string_append_printf (page->out, "<article id=\"kernel-%u\">\n", i + 1);
    wpl_html_append_heading (page->out, 2, get_text (page->kernels, row, "label"));
    wpl_html_append_kernel (page->out, page->trace, page->scope,
                            get_text (page->kernels, row, "name"), &style);
    g_string_append (page->out, "</article>\n");
  }
  if (page->n_pages > 0 && page->n_pages < wpl_table_get_n_rows (page->kernels))
    wpl_html_append_element (page->out, "p class=\"remark\"",
                             _ ("The other kernels have no page here."));
}

static WplReport *
build_analysis_report (const Page *page, const GError *failure)
{
  if (page->analysis)
    return wpl_analysis_build_report (page->analysis, NULL);

  WplReport *report = wpl_report_new (NULL);
  wpl_report_add_note (report, "%s", failure->message);
  wpl_summary_add_problems (report, page->trace);
  return report;
}

gboolean
wpl_export_html (WplExporter *exporter, GError **error)
{
  const WplExportOptions *options = exporter->options;
  WplScope window = {.filter = exporter->filter};
  Page page = {exporter->buffer, exporter->trace, options->scope ? options->scope : &window,
               options};
  g_autoptr (GError) failure = NULL;
  g_autoptr (WplSummary) summary =
      wpl_summary_new_for_scope (page.trace, page.scope, options->cancellable);
  g_autoptr (WplModel) model = wpl_model_new (page.trace, options->cancellable, &failure);

  report_progress (&page, 0.3);
  g_autoptr (WplAnalysis) analysis =
      model ? wpl_analysis_new (model, page.scope, options->cancellable) : NULL;
  if (g_cancellable_set_error_if_cancelled (options->cancellable, error))
    return FALSE;

  report_progress (&page, 0.6);
  page.analysis = analysis;
  g_autoptr (WplReport) totals = wpl_summary_build_report (summary, NULL);
  g_autoptr (WplReport) advice = build_analysis_report (&page, failure);
  guint first_table = find_table (totals, NULL);

  page.kernels = wpl_report_find_table (totals, "kernels");
  choose_kernels (&page);
  page.style =
      (WplHtmlStyle){2, OPEN_ROWS, MAX_ROWS, append_figure, append_row_mark, dup_row_anchor, &page};

  wpl_html_begin_page (page.out, options->title ? options->title : "Warpline");
  append_contents (&page);
  g_string_append (page.out, "<header>\n");
  wpl_html_append_items (page.out, totals, 0, first_table, &page.style);
  g_string_append (page.out, "</header>\n");
  wpl_html_append_problems (page.out, advice, &page.style);
  append_analysis (&page, advice);
  g_string_append (page.out, "<section id=\"tables\">\n");
  append_ranks (&page);
  wpl_html_append_items (page.out, totals, first_table, G_MAXUINT, &page.style);
  g_string_append (page.out, "</section>\n");
  append_kernels (&page);
  wpl_html_end_page (page.out);
  return !g_cancellable_set_error_if_cancelled (options->cancellable, error);
}
