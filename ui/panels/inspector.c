#include "ui/panels/inspector.h"

#include <glib/gi18n.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "base/units.h"
#include "query/links.h"
#include "query/stats.h"
#include "ui/advice/whatif-view.h"
#include "ui/panels/fact-list.h"
#include "ui/panels/histogram-view.h"
#include "ui/panels/watch.h"

#define MAX_TITLE_CELLS 400
#define MAX_HISTORY 100

typedef struct {
  gboolean is_event;
  WplEvent event;
  WplDescribeOptions options;
  WplFilter scope;
  WplId track;
  char *remark; /* from the worker; nullable */
} Question;

struct _WplInspector {
  AdwBin parent_instance;
  GtkWidget *back;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkLabel *caption;
  GtkSpinner *spinner;
  GtkScrolledWindow *scroller;
  WplFactList *above;
  WplHistogramView *histogram;
  WplFactList *below;
  GtkWidget *kernel_actions;

  WplWatch watch;
  gboolean shows_range; /* the range was chosen after the event */
  GArray *history;      /* of WplEvent, ending with the one last selected */

  WplDescription *shown;
  WplTrace *shown_trace;
  WplId shown_site; /* 0 unless it is about an event */
};

G_DEFINE_FINAL_TYPE (WplInspector, wpl_inspector, ADW_TYPE_BIN)

static void
question_free (gpointer data)
{
  Question *question = data;

  g_clear_pointer (&question->options.spread, wpl_spread_unref);
  g_free (question->remark);
  g_free (question);
}

static gboolean
has_gpu_span_below (WplTrace *trace, int64_t length_ns)
{
  for (WplId device = 1; device <= wpl_trace_get_n_devices (trace); device++) {
    WplGpuTime time = wpl_stats_gpu_time (trace, device, INT64_MIN, INT64_MAX);

    if (time.busy_ns > 0 && time.end_ns - time.start_ns < length_ns)
      return TRUE;
  }
  return FALSE;
}

/* The ruler, a run's length and a GPU's busy share each count from a start of their own. This says
 * so where the difference would show, and is otherwise NULL. */
static char *
explain_starts (WplTrace *trace)
{
  g_autoptr (GString) text = g_string_new (NULL);
  int64_t start_ns;
  int64_t end_ns;

  wpl_trace_get_span (trace, &start_ns, &end_ns);

  int64_t hundredth_ns = (end_ns - start_ns) / 100;
  if (ABS (start_ns) > hundredth_ns / 10) {
    g_autofree char *start = wpl_format_time (start_ns, hundredth_ns);
    g_autofree char *end = wpl_format_time (end_ns, hundredth_ns);

    g_string_printf (text, _ ("Events from %s to %s on the ruler."), start, end);
  }
  if (has_gpu_span_below (trace, 95 * hundredth_ns))
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "",
                            _ ("“Busy” counts from a GPU’s first work to its last."));
  return text->len > 0 ? g_strdup (text->str) : NULL;
}

static gpointer
describe (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Question *question = input;
  const WplFilter *scope = &question->scope;

  if (question->is_event)
    return wpl_describe_event (trace, &question->event, &question->options, cancellable);
  if (scope->start_ns == INT64_MIN && scope->tracks == NULL && scope->device == 0 &&
      scope->process == 0)
    question->remark = explain_starts (trace);
  return wpl_describe_scope (trace, scope, cancellable);
}

static gboolean
has_shown_name (WplInspector *self, WplId site)
{
  WplTrace *trace = wpl_document_get_trace (self->watch.document);
  const WplSite *shown = wpl_trace_get_site (trace, self->shown_site);
  const WplSite *other = wpl_trace_get_site (trace, site);

  return self->shown_site != 0 && site != 0 && shown->kind == other->kind &&
         shown->name == other->name;
}

static void
show_name (GtkLabel *label, const char *name)
{
  g_autofree char *safe = wpl_text_make_safe (name != NULL ? name : "");
  g_autofree char *text = wpl_text_ellipsize (safe, MAX_TITLE_CELLS);

  g_object_set (label, "label", text, "visible", name != NULL, NULL);
}

/* Where the first of the sections that take a scan will go: above the stacks and details of GPU
 * work or a call, and above any section of a range. What lies below waits for them, since a row
 * that moves can make a click miss. */
static guint
find_gap (const WplReport *report, WplKind kind)
{
  const char *const last[] = {_ ("Python stack"), _ ("Call stack"), _ ("Details"), NULL};
  gboolean is_work_or_call = (WPL_KINDS (kind) & (WPL_KINDS_GPU_WORK | WPL_KINDS_CALLS)) != 0;

  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->kind == WPL_REPORT_HEADING &&
        (!is_work_or_call || g_strv_contains (last, item->text)))
      return i;
  }
  return wpl_report_get_n_items (report);
}

static void
fill (WplInspector *self, const Question *question)
{
  const WplDescription *shown = self->shown;
  const WplEvent *event = &question->event;
  WplKind kind = wpl_trace_get_site (self->shown_trace, event->site)->kind;
  guint n_items =
      shown->is_partial ? find_gap (shown->report, kind) : wpl_report_get_n_items (shown->report);
  gboolean has_histogram = shown->spread != NULL && wpl_spread_get_tally (shown->spread)->count > 1;
  guint split = shown->spread != NULL ? shown->histogram_at : n_items;

  show_name (self->title, shown->title);
  show_name (self->caption, question->remark != NULL ? question->remark : shown->signature);
  gtk_label_set_text (self->subtitle, shown->subtitle);
  gtk_widget_set_visible (self->kernel_actions, kind == WPL_KIND_KERNEL);
  wpl_fact_list_show (self->above, shown, 0, split);
  wpl_fact_list_show (self->below, shown, split, n_items);
  wpl_histogram_view_show (self->histogram, has_histogram ? shown->spread : NULL,
                           wpl_event_get_duration (event));
}

static void run (WplInspector *self, gboolean quick);

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplInspector *self = owner;
  const Question *question = input;

  wpl_watch_finish (&self->watch);
  /* Going from one launch to another keeps the place, so that they can be compared. */
  if (question->event.site != self->shown_site && !has_shown_name (self, question->event.site))
    gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);

  g_clear_pointer (&self->shown, wpl_description_free);
  g_clear_pointer (&self->shown_trace, wpl_trace_unref);
  self->shown = result;
  self->shown_trace = wpl_trace_ref (trace);
  self->shown_site = question->event.site;
  fill (self, question);

  if (self->shown->is_partial)
    run (self, FALSE);
}

static void
run (WplInspector *self, gboolean quick)
{
  static const WplJobType type = {describe, show, question_free,
                                  (GDestroyNotify) wpl_description_free};
  WplDocument *document = self->watch.document;
  const WplEvent *event = wpl_document_get_selected_event (document);
  const WplDocumentRow *row = wpl_document_get_selected_row (document);
  Question *question = g_new0 (Question, 1);

  question->scope = wpl_document_get_scope (document);
  if (event != NULL && !self->shows_range) {
    question->is_event = TRUE;
    question->event = *event;
    if (has_shown_name (self, event->site) && self->shown->spread != NULL &&
        self->shown_trace == wpl_document_get_trace (document))
      question->options.spread = wpl_spread_ref (self->shown->spread);
    /* A partial answer would take the histogram from under the pointer. */
    question->options.quick = quick && question->options.spread == NULL;
  } else if (row != NULL) {
    question->track = row->track;
    question->scope.tracks = row->track != 0 ? &question->track : NULL;
    question->scope.n_tracks = row->track != 0;
    question->scope.device = row->device;
    question->scope.process = row->process;
  }
  wpl_watch_run (&self->watch, &type, question);
}

static void
ask (gpointer panel)
{
  WplInspector *self = panel;

  run (self, !self->watch.is_refresh);
}

static void
remember (WplInspector *self, const WplEvent *event)
{
  GArray *history = self->history;

  if (event == NULL)
    g_array_set_size (history, 0);
  else if (history->len == 0 ||
           !wpl_event_is_same (event, &g_array_index (history, WplEvent, history->len - 1)))
    g_array_append_vals (history, event, 1);
  if (history->len > MAX_HISTORY)
    g_array_remove_index (history, 0);
}

/* From a range, the way back leads to the event that is still selected. */
static gboolean
can_go_back (WplInspector *self)
{
  return self->history->len > (self->shows_range ? 0 : 1);
}

static void
refresh (WplInspector *self)
{
  gtk_widget_set_visible (self->back, can_go_back (self));
  wpl_watch_invalidate (&self->watch);
}

static void
go_back (WplInspector *self)
{
  WplEvent previous;

  g_return_if_fail (can_go_back (self));

  if (!self->shows_range)
    g_array_set_size (self->history, self->history->len - 1);
  previous = g_array_index (self->history, WplEvent, self->history->len - 1);
  wpl_document_show_event (self->watch.document, &previous);
}

static void
on_selection_changed (WplInspector *self)
{
  self->shows_range = FALSE;
  remember (self, wpl_document_get_selected_event (self->watch.document));
  refresh (self);
}

static void
on_range_changed (WplInspector *self)
{
  self->shows_range = wpl_document_get_range (self->watch.document, NULL, NULL);
  refresh (self);
}

/* Showing the selected event again changes no selection, but should bring it back. */
static void
on_show_event (WplInspector *self)
{
  if (self->shows_range)
    on_selection_changed (self);
}

static void
copy_all (WplInspector *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->shown == NULL)
    return;
  wpl_report_append_text (text, self->shown->report, &(WplTextStyle){0});
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text->str);
  wpl_document_show_message (self->watch.document, _ ("Copied to the clipboard"));
}

static void
show_kernel_page (WplInspector *self)
{
  wpl_document_show_kernel (self->watch.document, 0);
}

static void
collect_counters (WplInspector *self)
{
  wpl_document_collect_counters (self->watch.document);
}

static void
wpl_inspector_dispose (GObject *object)
{
  WplInspector *self = WPL_INSPECTOR (object);

  wpl_watch_clear (&self->watch);
  g_clear_pointer (&self->shown, wpl_description_free);
  g_clear_pointer (&self->shown_trace, wpl_trace_unref);
  g_clear_pointer (&self->history, g_array_unref);
  G_OBJECT_CLASS (wpl_inspector_parent_class)->dispose (object);
}

static void
wpl_inspector_class_init (WplInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_inspector_dispose;
  g_type_ensure (WPL_TYPE_FACT_LIST);
  g_type_ensure (WPL_TYPE_HISTOGRAM_VIEW);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/warpline/Warpline/panels/inspector.ui");
  gtk_widget_class_bind_template_child (widget_class, WplInspector, back);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, title);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, subtitle);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, caption);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, spinner);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, scroller);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, above);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, histogram);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, below);
  gtk_widget_class_bind_template_child (widget_class, WplInspector, kernel_actions);
  gtk_widget_class_bind_template_callback (widget_class, show_kernel_page);
  gtk_widget_class_bind_template_callback (widget_class, collect_counters);
  gtk_widget_class_bind_template_callback (widget_class, go_back);
  gtk_widget_class_bind_template_callback (widget_class, copy_all);
}

static void
wpl_inspector_init (WplInspector *self)
{
  self->history = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
wpl_inspector_new (WplDocument *document)
{
  WplInspector *self = g_object_new (WPL_TYPE_INSPECTOR, NULL);

  wpl_fact_list_set_document (self->above, document);
  wpl_fact_list_set_document (self->below, document);
  wpl_histogram_view_set_document (self->histogram, document);
  gtk_box_insert_child_after (GTK_BOX (adw_bin_get_child (ADW_BIN (self))),
                              wpl_whatif_view_new (document), GTK_WIDGET (self->scroller));
  wpl_watch_init (&self->watch, self, document, self->spinner, ask);
  g_signal_connect_swapped (document, "selection-changed", G_CALLBACK (on_selection_changed), self);
  g_signal_connect_swapped (document, "range-changed", G_CALLBACK (on_range_changed), self);
  g_signal_connect_swapped (document, "show-event", G_CALLBACK (on_show_event), self);
  return GTK_WIDGET (self);
}
