#include "ui/advice/analysis-frame.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "base/units.h"
#include "ui/advice/advisor.h"
#include "ui/panels/watch.h"
#include "ui/parts.h"

typedef struct {
  WplModelRequest request;
  const WplAnalysisPageType *type;
  gpointer prepared; /* NULL with an error, or if the GPU did nothing */
} Question;

struct _WplAnalysisFrame {
  GtkBox parent_instance;
  GtkWidget *range_bar;
  GtkWidget *range_label;
  GtkStack *stack;
  GtkWidget *page;
  GtkWidget *status;
  GtkWidget *allow_button;

  const WplAnalysisPageType *type;
  WplWatch watch;
};

G_DEFINE_FINAL_TYPE (WplAnalysisFrame, wpl_analysis_frame, GTK_TYPE_BOX)

static void
question_free (gpointer data)
{
  Question *question = data;

  g_clear_pointer (&question->prepared, question->type->free_prepared);
  wpl_model_request_clear (&question->request);
  g_free (question);
}

static gpointer
analyse (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Question *question = input;
  g_autoptr (WplModel) model = wpl_model_request_dup_model (&question->request, trace, cancellable);
  g_autoptr (WplAnalysis) analysis =
      model != NULL && model->first_work != 0
          ? wpl_analysis_new (model, &question->request.scope, cancellable)
          : NULL;

  if (analysis != NULL && analysis->baseline_ns > 0)
    question->prepared = question->type->prepare (g_steal_pointer (&analysis));
  return NULL;
}

/* The button allows a large run to be analysed whole, or takes that back. */
static void
show_status (WplAnalysisFrame *self, const char *title, const char *text, gboolean has_button)
{
  gboolean is_allowed = wpl_advisor_allows_any_size (self->watch.document);

  wpl_status_page_say (self->status, title, text);
  g_object_set (self->allow_button, "visible", has_button, "label",
                is_allowed ? _ ("Cancel") : _ ("Analyse the Whole Run"), NULL);
  gtk_stack_set_visible_child (self->stack, self->status);
}

static void
show_range (WplAnalysisFrame *self, const WplFilter *range)
{
  gtk_widget_set_visible (self->range_bar, range->start_ns != INT64_MIN);
  if (range->start_ns == INT64_MIN)
    return;

  g_autofree char *length = wpl_format_duration (range->end_ns - range->start_ns);
  g_autofree char *text = g_strdup_printf (_ ("Only the selected %s is analysed"), length);

  wpl_label_set_safe_text (GTK_LABEL (self->range_label), text);
}

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer unused)
{
  WplAnalysisFrame *self = owner;
  Question *question = input;
  const GError *error = question->request.error;

  wpl_watch_finish (&self->watch);
  show_range (self, &question->request.scope.filter);
  if (question->prepared != NULL) {
    self->type->show (self->page, g_steal_pointer (&question->prepared));
    gtk_stack_set_visible_child (self->stack, self->page);
  } else if (error == NULL) {
    show_status (self, _ ("No GPU Work"),
                 _ ("There is something to analyse once a program launches kernels or copies."),
                 FALSE);
  } else if (g_error_matches (error, WPL_ADVICE_ERROR, WPL_ADVICE_ERROR_RECORDING)) {
    show_status (self, _ ("Still Recording"), error->message, FALSE);
  } else if (g_error_matches (error, WPL_ADVICE_ERROR, WPL_ADVICE_ERROR_LARGE)) {
    show_status (self, _ ("A Large Run"), error->message, TRUE);
  } else {
    show_status (self, _ ("Could Not Analyse the Run"), error->message, FALSE);
  }
}

static void
ask (gpointer panel)
{
  static const WplJobType type = {analyse, show, question_free, NULL};
  WplAnalysisFrame *self = panel;
  Question *question = g_new0 (Question, 1);

  if (gtk_stack_get_visible_child (self->stack) == self->status &&
      !wpl_document_is_recording (self->watch.document))
    show_status (self, _ ("Analysing…"), _ ("Working out what waited for what."),
                 wpl_advisor_allows_any_size (self->watch.document));
  wpl_model_request_init (&question->request, self->watch.document);
  question->type = self->type;
  wpl_watch_run (&self->watch, &type, question);
}

static void
on_scope_changed (WplAnalysisFrame *self)
{
  if (self->watch.document != NULL)
    wpl_watch_invalidate (&self->watch);
}

static void
on_allow_clicked (WplAnalysisFrame *self)
{
  WplDocument *document = self->watch.document;
  gboolean allowed = !wpl_advisor_allows_any_size (document);

  wpl_advisor_allow_any_size (document, allowed);
  if (allowed)
    wpl_document_clear_range (document);
}

static void
wpl_analysis_frame_dispose (GObject *object)
{
  wpl_watch_clear (&WPL_ANALYSIS_FRAME (object)->watch);
  G_OBJECT_CLASS (wpl_analysis_frame_parent_class)->dispose (object);
}

static void
wpl_analysis_frame_class_init (WplAnalysisFrameClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wpl_analysis_frame_dispose;
}

static void
wpl_analysis_frame_init (WplAnalysisFrame *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "advice");
}

static void
add_range_bar (WplAnalysisFrame *self, WplDocument *document)
{
  GtkWidget *button = gtk_button_new_with_label (_ ("Whole Run"));

  self->range_bar = g_object_new (GTK_TYPE_BOX, "visible", FALSE, NULL);
  self->range_label = wpl_box_add_line (self->range_bar, NULL, NULL);
  gtk_widget_add_css_class (self->range_bar, "range-bar");
  gtk_widget_add_css_class (button, "flat");
  gtk_box_append (GTK_BOX (self->range_bar), button);
  gtk_box_append (GTK_BOX (self), self->range_bar);
  g_signal_connect_object (button, "clicked", G_CALLBACK (wpl_document_clear_range), document,
                           G_CONNECT_SWAPPED);
}

GtkWidget *
wpl_analysis_frame_new (WplDocument *document, const WplAnalysisPageType *type, GtkWidget *page)
{
  WplAnalysisFrame *self = g_object_new (WPL_TYPE_ANALYSIS_FRAME, NULL);
  GtkWidget *overlay = g_object_new (GTK_TYPE_OVERLAY, "vexpand", TRUE, NULL);
  GtkSpinner *spinner =
      g_object_new (GTK_TYPE_SPINNER, "visible", FALSE, "halign", GTK_ALIGN_END, "valign",
                    GTK_ALIGN_END, "margin-end", 12, "margin-bottom", 12, NULL);

  self->type = type;
  self->page = page;
  self->status = wpl_status_page_new ();
  self->allow_button =
      g_object_new (GTK_TYPE_BUTTON, "halign", GTK_ALIGN_CENTER, "visible", FALSE, NULL);
  self->stack = g_object_new (GTK_TYPE_STACK, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
  adw_status_page_set_child (ADW_STATUS_PAGE (self->status), self->allow_button);
  gtk_stack_add_child (self->stack, self->status);
  gtk_stack_add_child (self->stack, page);
  gtk_overlay_set_child (GTK_OVERLAY (overlay), GTK_WIDGET (self->stack));
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), GTK_WIDGET (spinner));
  add_range_bar (self, document);
  gtk_box_append (GTK_BOX (self), overlay);

  wpl_watch_init (&self->watch, self, document, spinner, ask);
  wpl_advisor_follow (document, self, G_CALLBACK (on_scope_changed));
  g_signal_connect_swapped (self->allow_button, "clicked", G_CALLBACK (on_allow_clicked), self);
  return GTK_WIDGET (self);
}
