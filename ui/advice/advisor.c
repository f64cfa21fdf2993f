#include "ui/advice/advisor.h"

#include <glib/gi18n.h>

#include "base/units.h"

/* About 120 MB and a second or two, which merely opening a trace may cost. */
#define MAX_UNASKED_OPS 3000000
#define BYTES_PER_OP 40

struct _WplAdvisor {
  GObject parent_instance;
  gboolean any_size; /* main thread only */
  GMutex lock;       /* held while the model is built */
  WplModel *model;
};

G_DEFINE_FINAL_TYPE (WplAdvisor, wpl_advisor, G_TYPE_OBJECT)

static guint allowed_signal;

GQuark
wpl_advice_error_quark (void)
{
  return g_quark_from_static_string ("wpl-advice-error");
}

static WplAdvisor *
ensure_advisor (WplDocument *document)
{
  if (g_object_get_data (G_OBJECT (document), "advisor") == NULL)
    g_object_set_data_full (G_OBJECT (document), "advisor", g_object_new (WPL_TYPE_ADVISOR, NULL),
                            g_object_unref);
  return g_object_get_data (G_OBJECT (document), "advisor");
}

void
wpl_advisor_follow (WplDocument *document, gpointer owner, GCallback changed)
{
  g_signal_connect_object (document, "range-changed", changed, owner, G_CONNECT_SWAPPED);
  g_signal_connect_object (ensure_advisor (document), "allowed", changed, owner, G_CONNECT_SWAPPED);
}

void
wpl_advisor_allow_any_size (WplDocument *document, gboolean allowed)
{
  ensure_advisor (document)->any_size = allowed;
  g_signal_emit (ensure_advisor (document), allowed_signal, 0);
}

gboolean
wpl_advisor_allows_any_size (WplDocument *document)
{
  return ensure_advisor (document)->any_size;
}

void
wpl_model_request_init (WplModelRequest *request, WplDocument *document)
{
  WplAdvisor *advisor = ensure_advisor (document);

  *request = (WplModelRequest){
      g_object_ref (advisor), {wpl_document_get_scope (document)}, advisor->any_size};
}

void
wpl_model_request_clear (WplModelRequest *request)
{
  g_clear_object (&request->advisor);
  g_clear_error (&request->error);
}

/* Sets the times to model, which reach beyond a range since its edges depend on their neighbours.
 */
static gboolean
choose_window (WplModelRequest *request, WplTrace *trace, int64_t *start_ns, int64_t *end_ns)
{
  const WplFilter *range = &request->scope.filter;
  int64_t n_ops = wpl_model_count_ops (trace, *start_ns, *end_ns);

  if (n_ops <= (request->any_size ? WPL_MODEL_MAX_OPS : MAX_UNASKED_OPS))
    return TRUE;
  if (range->start_ns != INT64_MIN) {
    int64_t margin_ns = range->end_ns / 4 - range->start_ns / 4;

    *start_ns = range->start_ns - margin_ns;
    *end_ns = range->end_ns + margin_ns;
    n_ops = wpl_model_count_ops (trace, *start_ns, *end_ns);
  }
  if (n_ops <= MAX_UNASKED_OPS || request->any_size)
    return TRUE;

  g_autofree char *count = wpl_format_count (n_ops);
  g_autofree char *memory =
      wpl_format_bytes (wpl_model_count_ops (trace, INT64_MIN, INT64_MAX) * BYTES_PER_OP);

  g_set_error (&request->error, WPL_ADVICE_ERROR, WPL_ADVICE_ERROR_LARGE,
               _ ("There are %s calls and pieces of GPU work here. Drag on the ruler to analyse a "
                  "shorter range. The whole run takes about %s of memory."),
               count, memory);
  return FALSE;
}

WplModel *
wpl_model_request_dup_model (WplModelRequest *request, WplTrace *trace, GCancellable *cancellable)
{
  WplAdvisor *self = request->advisor;
  int64_t start_ns = INT64_MIN;
  int64_t end_ns = INT64_MAX;

  if (wpl_trace_get_state (trace) == WPL_TRACE_RECORDING) {
    g_set_error_literal (&request->error, WPL_ADVICE_ERROR, WPL_ADVICE_ERROR_RECORDING,
                         _ ("The run is analysed as soon as the recording ends."));
    return NULL;
  }
  if (!choose_window (request, trace, &start_ns, &end_ns))
    return NULL;

  g_mutex_lock (&self->lock);
  if (!g_cancellable_set_error_if_cancelled (cancellable, &request->error) &&
      (self->model == NULL || self->model->trace != trace ||
       self->model->window_start_ns != start_ns || self->model->window_end_ns != end_ns)) {
    g_clear_pointer (&self->model, wpl_model_unref);
    self->model = wpl_model_new_for_window (trace, start_ns, end_ns, cancellable, &request->error);
  }

  WplModel *model = request->error == NULL ? wpl_model_ref (self->model) : NULL;

  g_mutex_unlock (&self->lock);
  return model;
}

static void
wpl_advisor_finalize (GObject *object)
{
  WplAdvisor *self = WPL_ADVISOR (object);

  g_clear_pointer (&self->model, wpl_model_unref);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (wpl_advisor_parent_class)->finalize (object);
}

static void
wpl_advisor_class_init (WplAdvisorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_advisor_finalize;
  allowed_signal = g_signal_new ("allowed", WPL_TYPE_ADVISOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
wpl_advisor_init (WplAdvisor *self)
{
  g_mutex_init (&self->lock);
}
