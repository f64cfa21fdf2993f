#include "ui/panels/summary-page.h"

#include <glib/gi18n.h>

#include "analysis/model/critical-path.h"
#include "query/frame.h"
#include "ui/advice/advisor.h"
#include "ui/panels/table-view.h"
#include "ui/panels/watch.h"

static const struct {
  const char *title;
  const char *empty_title;
  const char *advice;
} tables[WPL_N_SUMMARY_TABLES] = {
    [WPL_SUMMARY_KERNELS] = {N_ ("Kernels"), N_ ("No Kernels"),
                             N_ ("Record a program that launches CUDA kernels.")},
    [WPL_SUMMARY_COPIES] =
        {N_ ("Copies"), N_ ("No Copies"),
         N_ ("Transfers such as cudaMemcpy, or tensor.to() in PyTorch, appear here.")},
    [WPL_SUMMARY_MEMSETS] = {N_ ("Memsets"), N_ ("No Memsets"),
                             N_ ("The GPU work of cudaMemset appears here.")},
    [WPL_SUMMARY_UNIFIED_MEMORY] =
        {N_ ("Unified Memory"), N_ ("No Migrations"),
         N_ ("Record unified memory, in a program that uses cudaMallocManaged.")},
    [WPL_SUMMARY_API_CALLS] = {N_ ("API Calls"), N_ ("No API Calls"),
                               N_ ("Record a CUDA program with API calls turned on.")},
    [WPL_SUMMARY_RANGES] = {N_ ("Ranges"), N_ ("No Ranges"),
                            N_ ("Name parts of your program with nvtxRangePush and nvtxRangePop, "
                                "or torch.cuda.nvtx.range, and record it again.")},
    [WPL_SUMMARY_OPERATORS] =
        {N_ ("Operators"), N_ ("No Operators"),
         N_ ("Open a trace from the PyTorch profiler, or one of an OpenACC program.")},
    [WPL_SUMMARY_OTHER] = {N_ ("Other Events"), N_ ("No Other Events"),
                           N_ ("Intervals that are not about CUDA appear here.")},
};

typedef struct {
  WplModelRequest request;
  gboolean with_path;    /* which takes longer, so the rows are shown without it first */
  WplSummaryTable first; /* the worker moves it on to a table that has rows, up to `last` */
  WplSummaryTable last;
} Question;

typedef struct {
  WplFilter filter;
  GBytes *sites;
} Search;

struct _WplSummaryPage {
  AdwBin parent_instance;
  WplTableView *view;
  GtkDropDown *chooser;   /* NULL if there is one table */
  GtkWidget *page_button; /* only beside the kernels */
  WplSummaryTable first;
  WplSummaryTable last;
  gboolean is_settled; /* on one of its tables */
  WplWatch watch;
  WplJob search_job;
  GBytes *highlight; /* the document's, if this page set it */
};

G_DEFINE_FINAL_TYPE (WplSummaryPage, wpl_summary_page, ADW_TYPE_BIN)

static void
question_free (gpointer question)
{
  wpl_model_request_clear (&((Question *) question)->request);
  g_free (question);
}

static WplCriticalPath *
find_path (WplTrace *trace, WplModelRequest *request, GCancellable *cancellable)
{
  g_autoptr (WplModel) model = wpl_model_request_dup_model (request, trace, cancellable);
  g_autoptr (GArray) extent = model != NULL ? wpl_extent_new (model, &request->scope) : NULL;

  return model != NULL ? wpl_critical_path_new (model, extent, NULL) : NULL;
}

static gpointer
summarise (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Question *question = input;
  g_autoptr (WplSummary) summary =
      wpl_summary_new (trace, &question->request.scope.filter, cancellable);
  g_autoptr (WplCriticalPath) path =
      question->with_path ? find_path (trace, &question->request, cancellable) : NULL;

  if (summary == NULL)
    return NULL;
  wpl_summary_show_path (summary, path != NULL ? path->site_ns : NULL);
  for (WplSummaryTable which = question->first; which <= question->last; which++) {
    g_autoptr (WplTable) table = wpl_summary_build_table (summary, which);

    if (wpl_table_get_n_rows (table) > 0) {
      question->first = which;
      return g_steal_pointer (&table);
    }
  }
  return wpl_summary_build_table (summary, question->first);
}

static void on_table_chosen (WplSummaryPage *self);
static void run (WplSummaryPage *self, gboolean with_path);

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplSummaryPage *self = owner;
  const Question *question = input;
  g_autoptr (WplTable) table = result;

  wpl_watch_finish (&self->watch);
  self->is_settled |= wpl_table_get_n_rows (table) > 0;
  if (self->chooser != NULL) {
    g_signal_handlers_block_by_func (self->chooser, on_table_chosen, self);
    gtk_drop_down_set_selected (self->chooser, question->first - self->first);
    g_signal_handlers_unblock_by_func (self->chooser, on_table_chosen, self);
  }
  wpl_sheet_set_empty_text (wpl_table_view_get_sheet (self->view),
                            _ (tables[question->first].empty_title),
                            _ (tables[question->first].advice));
  wpl_table_view_set_table (self->view, table, &question->request.scope.filter);
  if (!question->with_path && wpl_table_find_column (table, "path_ns") >= 0 &&
      !wpl_document_is_recording (self->watch.document))
    run (self, TRUE);
}

static void
run (WplSummaryPage *self, gboolean with_path)
{
  static const WplJobType type = {summarise, show, question_free, (GDestroyNotify) wpl_table_unref};
  Question *question = g_new (Question, 1);

  wpl_model_request_init (&question->request, self->watch.document);
  question->with_path = with_path;
  question->first =
      self->first + (self->chooser != NULL ? gtk_drop_down_get_selected (self->chooser) : 0);
  question->last = self->is_settled ? question->first : self->last;
  wpl_watch_run (&self->watch, &type, question);
}

static void
ask (gpointer panel)
{
  run (panel, FALSE);
}

static GBytes *
mark_sites (WplSummaryPage *self, guint row)
{
  const WplSummaryRow *about = wpl_table_get_row_data (wpl_table_view_get_table (self->view), row);
  size_t length =
      (size_t) wpl_trace_get_n_sites (wpl_document_get_trace (self->watch.document)) + 1;
  uint8_t *sites = g_malloc0 (length);

  for (uint32_t i = 0; i < about->n_sites; i++)
    if (about->sites[i] < length)
      sites[about->sites[i]] = 1;
  return g_bytes_new_take (sites, length);
}

static void
on_row_chosen (WplSummaryPage *self, guint row)
{
  g_clear_pointer (&self->highlight, g_bytes_unref);
  if (row != GTK_INVALID_LIST_POSITION)
    self->highlight = mark_sites (self, row);
  wpl_document_set_highlight (self->watch.document, self->highlight);
  if (self->page_button != NULL)
    gtk_widget_set_sensitive (self->page_button, self->highlight != NULL);
}

static void
on_highlight_changed (WplSummaryPage *self)
{
  if (self->highlight != NULL &&
      wpl_document_get_highlight (self->watch.document) != self->highlight) {
    g_clear_pointer (&self->highlight, g_bytes_unref);
    wpl_table_view_unselect (self->view);
    if (self->page_button != NULL)
      gtk_widget_set_sensitive (self->page_button, FALSE);
  }
}

static void
search_free (gpointer data)
{
  Search *search = data;

  g_bytes_unref (search->sites);
  g_free (search);
}

static gpointer
find_slowest (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Search *search = input;
  WplEvent event;

  search->filter.sites = g_bytes_get_data (search->sites, NULL);
  search->filter.n_sites = (uint32_t) g_bytes_get_size (search->sites);
  return wpl_frame_find_longest (trace, &search->filter, &event) ? g_memdup2 (&event, sizeof event)
                                                                 : NULL;
}

static void
show_slowest (gpointer owner, WplTrace *trace, gpointer input, gpointer event)
{
  if (event != NULL)
    wpl_document_show_event (WPL_SUMMARY_PAGE (owner)->watch.document, event);
  g_free (event);
}

static void
on_row_activated (WplSummaryPage *self, guint row)
{
  static const WplJobType type = {find_slowest, show_slowest, search_free, g_free};
  Search *search = g_new (Search, 1);

  search->filter = wpl_document_get_scope (self->watch.document);
  search->sites = mark_sites (self, row);
  wpl_job_run (&self->search_job, &type, self, wpl_document_get_trace (self->watch.document),
               search);
}

static void
on_range_changed (WplSummaryPage *self)
{
  if (self->watch.document != NULL)
    wpl_watch_invalidate (&self->watch);
}

static void
on_table_chosen (WplSummaryPage *self)
{
  self->is_settled = TRUE;
  if (self->highlight != NULL)
    wpl_document_set_highlight (self->watch.document, NULL);
  wpl_watch_invalidate (&self->watch);
}

static void
add_chooser (WplSummaryPage *self)
{
  const char *titles[WPL_N_SUMMARY_TABLES + 1] = {NULL};

  for (WplSummaryTable which = self->first; which <= self->last; which++)
    titles[which - self->first] = _ (tables[which].title);
  self->chooser = GTK_DROP_DOWN (gtk_drop_down_new_from_strings (titles));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chooser), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Table"), -1);
  wpl_sheet_set_controls (wpl_table_view_get_sheet (self->view), GTK_WIDGET (self->chooser));
  g_signal_connect_swapped (self->chooser, "notify::selected", G_CALLBACK (on_table_chosen), self);
}

static void
show_kernel_page (WplSummaryPage *self)
{
  gsize n_sites = 0;
  const uint8_t *sites = g_bytes_get_data (self->highlight, &n_sites);
  const uint8_t *first = memchr (sites, 1, n_sites);

  if (first != NULL)
    wpl_document_show_kernel (self->watch.document, (WplId) (first - sites));
}

static void
add_page_button (WplSummaryPage *self)
{
  self->page_button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Kernel Page"), "sensitive", FALSE,
                                    "tooltip-text", _ ("Show what bounds the chosen kernel"), NULL);
  wpl_sheet_set_controls (wpl_table_view_get_sheet (self->view), self->page_button);
  g_signal_connect_swapped (self->page_button, "clicked", G_CALLBACK (show_kernel_page), self);
}

static void
wpl_summary_page_dispose (GObject *object)
{
  WplSummaryPage *self = WPL_SUMMARY_PAGE (object);

  wpl_job_cancel (&self->search_job);
  wpl_watch_clear (&self->watch);
  g_clear_pointer (&self->highlight, g_bytes_unref);
  G_OBJECT_CLASS (wpl_summary_page_parent_class)->dispose (object);
}

static void
wpl_summary_page_class_init (WplSummaryPageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wpl_summary_page_dispose;
}

static void
wpl_summary_page_init (WplSummaryPage *self)
{
}

GtkWidget *
wpl_summary_page_new (WplDocument *document, WplSummaryTable first, WplSummaryTable last)
{
  WplSummaryPage *self = g_object_new (WPL_TYPE_SUMMARY_PAGE, NULL);

  self->first = first;
  self->last = last;
  self->view = wpl_table_view_new (document);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->view));
  if (last > first)
    add_chooser (self);
  else if (first == WPL_SUMMARY_KERNELS)
    add_page_button (self);

  wpl_watch_init (&self->watch, self, document,
                  wpl_sheet_get_spinner (wpl_table_view_get_sheet (self->view)), ask);
  wpl_advisor_follow (document, self, G_CALLBACK (on_range_changed));
  g_signal_connect_swapped (document, "highlight-changed", G_CALLBACK (on_highlight_changed), self);
  g_signal_connect_swapped (self->view, "row-chosen", G_CALLBACK (on_row_chosen), self);
  g_signal_connect_swapped (self->view, "row-activated", G_CALLBACK (on_row_activated), self);
  return GTK_WIDGET (self);
}
