#include "ui/advice/whatif-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/model/critical-path.h"
#include "analysis/site-groups.h"
#include "analysis/whatif.h"
#include "base/text.h"
#include "base/units.h"
#include "query/site-title.h"
#include "ui/advice/advisor.h"
#include "ui/job.h"
#include "ui/parts.h"

#define MAX_NAME_CELLS 30

/* The slider's stops, as speeds. At the last, the events take no time at all. */
static const double speeds[] = {0.25, 0.5, 0.8, 1, 1.1, 1.25, 1.5, 2, 3, 4, 10, INFINITY};
#define AS_RECORDED 3
#define TWICE_AS_FAST 7

typedef struct {
  WplModelRequest request;
  WplEvent event;
  double speed;

  gboolean is_on_path;
  int64_t path_ns;
  WplPrediction prediction;
} Question;

#define WPL_TYPE_WHATIF_VIEW (wpl_whatif_view_get_type ())
G_DECLARE_FINAL_TYPE (WplWhatifView, wpl_whatif_view, WPL, WHATIF_VIEW, AdwBin)

struct _WplWhatifView {
  AdwBin parent_instance;
  GtkLabel *question;
  GtkRange *slider;
  GtkLabel *answer;
  GtkLabel *path;

  WplDocument *document;
  WplJob job;
  gboolean any_size; /* as last asked */
};

G_DEFINE_FINAL_TYPE (WplWhatifView, wpl_whatif_view, ADW_TYPE_BIN)

static void
question_free (gpointer data)
{
  Question *question = data;

  wpl_model_request_clear (&question->request);
  wpl_prediction_clear (&question->prediction);
  g_free (question);
}

static gpointer
predict (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Question *question = input;
  g_autoptr (WplModel) model = wpl_model_request_dup_model (&question->request, trace, cancellable);

  if (model == NULL)
    return NULL;

  g_autoptr (GArray) extent = wpl_extent_new (model, &question->request.scope);
  g_autoptr (WplCriticalPath) path = wpl_critical_path_new (model, extent, NULL);
  g_autofree uint8_t *sites = wpl_site_group_list_sites (trace, question->event.site);

  question->is_on_path = wpl_critical_path_has_event (path, &question->event);
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    question->path_ns += sites[site] ? path->site_ns[site] : 0;
  question->prediction =
      wpl_whatif_predict (model, extent, &(WplWhatIf){sites, 1 / question->speed}, 1);
  return NULL;
}

static char *
describe_path (const Question *question)
{
  g_autofree char *time = wpl_format_duration (question->path_ns);
  g_autofree char *share = wpl_format_percent ((double) question->path_ns /
                                               (double) MAX (question->prediction.baseline_ns, 1));

  if (question->path_ns == 0)
    return g_strdup (_ ("None of them is on the critical path."));
  return g_strdup_printf (question->is_on_path ? _ ("Critical path: %s (%s), this one included")
                                               : _ ("Critical path: %s (%s), all from others"),
                          time, share);
}

static char *
describe_outcome (const Question *question)
{
  const WplPrediction *prediction = &question->prediction;
  gboolean has_range = question->request.scope.filter.start_ns != INT64_MIN;
  g_autofree char *baseline = wpl_format_duration (prediction->baseline_ns);
  g_autofree char *outcome = wpl_prediction_describe (prediction);

  if (question->request.error != NULL)
    return g_strdup (question->request.error->message);
  if (prediction->count == 0)
    return g_strdup (has_range ? _ ("None of them belongs to the selected range.")
                               : _ ("This call is part of another one. Select that instead."));
  return g_strdup_printf (has_range ? _ ("The selected range took %s. %s")
                                    : _ ("The run took %s. %s"),
                          baseline, outcome);
}

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer unused)
{
  WplWhatifView *self = owner;
  const Question *question = input;
  g_autofree char *outcome = describe_outcome (question);
  g_autofree char *path = describe_path (question);

  /* A newer question is on its way, and this answer would not fit it. */
  if (wpl_job_is_running (&self->job))
    return;
  wpl_label_set_safe_text (self->answer, outcome);
  wpl_label_set_safe_text (self->path, question->prediction.count > 0 ? path : NULL);
  gtk_widget_remove_css_class (GTK_WIDGET (self), "stale");
}

static char *
phrase_question (const WplTrace *trace, WplId site, double speed)
{
  g_autofree char *safe = wpl_text_make_safe (wpl_site_get_title (trace, site));
  g_autofree char *name = wpl_text_ellipsize (safe, MAX_NAME_CELLS);
  char factor[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (factor, sizeof factor, "%g", MAX (speed, 1 / speed));
  if (isinf (speed))
    return g_strdup_printf (WPL_KINDS (wpl_trace_get_site (trace, site)->kind) & WPL_KINDS_CALLS
                                ? _ ("What if every %s were removed?")
                                : _ ("What if every %s took no time?"),
                            name);
  if (speed == 1)
    return g_strdup_printf (_ ("What if every %s stayed as it is?"), name);
  return g_strdup_printf (speed > 1 ? _ ("What if every %s were %s× faster?")
                                    : _ ("What if every %s were %s× slower?"),
                          name, factor);
}

static void
ask (WplWhatifView *self)
{
  static const WplJobType type = {predict, show, question_free, NULL};

  if (self->document == NULL)
    return;

  WplTrace *trace = wpl_document_get_trace (self->document);
  const WplEvent *event = wpl_document_get_selected_event (self->document);
  gboolean applies = event != NULL && !wpl_document_is_recording (self->document) &&
                     WPL_KINDS (wpl_trace_get_site (trace, event->site)->kind) &
                         (WPL_KINDS_GPU_WORK | WPL_KINDS_CALLS);

  /* The user has cancelled the model of a large run, which this job may be the one to build. */
  if (self->any_size && !wpl_advisor_allows_any_size (self->document))
    wpl_job_cancel (&self->job);
  self->any_size = wpl_advisor_allows_any_size (self->document);
  gtk_widget_set_visible (GTK_WIDGET (self), applies);
  if (!applies || !gtk_widget_get_mapped (GTK_WIDGET (self->slider)))
    return;

  Question *question = g_new0 (Question, 1);

  question->event = *event;
  question->speed = speeds[lround (gtk_range_get_value (self->slider))];
  wpl_model_request_init (&question->request, self->document);

  g_autofree char *text = phrase_question (trace, event->site, question->speed);

  wpl_label_set_safe_text (self->question, text);
  gtk_widget_add_css_class (GTK_WIDGET (self), "stale");
  /* Not cancelling lets the model be finished while the user steps through events. */
  wpl_job_queue (&self->job, &type, self, trace, question);
}

static void
wpl_whatif_view_dispose (GObject *object)
{
  WplWhatifView *self = WPL_WHATIF_VIEW (object);

  wpl_job_cancel (&self->job);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (wpl_whatif_view_parent_class)->dispose (object);
}

static void
wpl_whatif_view_class_init (WplWhatifViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_whatif_view_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               WPL_RESOURCES "/advice/whatif-view.ui");
  gtk_widget_class_bind_template_child (widget_class, WplWhatifView, question);
  gtk_widget_class_bind_template_child (widget_class, WplWhatifView, slider);
  gtk_widget_class_bind_template_child (widget_class, WplWhatifView, answer);
  gtk_widget_class_bind_template_child (widget_class, WplWhatifView, path);
  gtk_widget_class_bind_template_callback (widget_class, ask);
}

static void
wpl_whatif_view_init (WplWhatifView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_range_set_range (self->slider, 0, G_N_ELEMENTS (speeds) - 1);
  gtk_range_set_increments (self->slider, 1, 1);
  gtk_range_set_value (self->slider, TWICE_AS_FAST);
  gtk_scale_add_mark (GTK_SCALE (self->slider), AS_RECORDED, GTK_POS_BOTTOM, _ ("as is"));
  gtk_scale_add_mark (GTK_SCALE (self->slider), 0, GTK_POS_BOTTOM, _ ("slower"));
  gtk_scale_add_mark (GTK_SCALE (self->slider), G_N_ELEMENTS (speeds) - 1, GTK_POS_BOTTOM,
                      _ ("gone"));
}

GtkWidget *
wpl_whatif_view_new (WplDocument *document)
{
  WplWhatifView *self = g_object_new (WPL_TYPE_WHATIF_VIEW, NULL);

  self->document = g_object_ref (document);
  wpl_advisor_follow (document, self, G_CALLBACK (ask));
  g_object_connect (document, "swapped-object-signal::selection-changed", ask, self,
                    "swapped-object-signal::trace-changed", ask, self, NULL);
  return GTK_WIDGET (self);
}
