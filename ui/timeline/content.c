/* Keeps the rows in step with the document's trace. */
#include "ui/timeline/timeline-private.h"

#include <glib/gi18n.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

/* While recording, passes for the projection take at most this share of one core. */
#define PROJECTION_DUTY 5
#define MIN_PROJECTION_REST_US 500000
/* A shorter pass is over in a second, and should not have to wait for a busy machine to idle. */
#define LONG_PROJECTION_EVENTS 5000000

typedef struct {
  WplRowTree *rows;
  WplSpan activity;
} Built;

typedef struct {
  WplTrace *trace;
  GCancellable *cancellable;
  WplProjection *projection;
  GError *error;
  int64_t duration_us;
} Projecting;

static void load_rows (WplTimeline *self);
static void project_when_due (WplTimeline *self);

static void
update_unhide_button (WplTimeline *self)
{
  guint count = self->content.layout->n_hidden;
  g_autofree char *label =
      g_strdup_printf (ngettext ("Show %u Hidden Row", "Show %u Hidden Rows", count), count);

  gtk_widget_set_visible (self->unhide_button, count > 0);
  if (count > 0)
    gtk_button_set_label (GTK_BUTTON (self->unhide_button), label);
}

static void
set_rows (WplTimeline *self, WplRowTree *rows)
{
  WplLayout *layout = wpl_layout_new (rows, self->content.choices);

  g_clear_pointer (&self->content.layout, wpl_layout_free);
  self->content.layout = layout;
  /* Widens the range at once, so that a row can be scrolled to before the next allocation. */
  gtk_adjustment_set_upper (self->scroll,
                            MAX (gtk_adjustment_get_upper (self->scroll), layout->height));
  update_unhide_button (self);
  wpl_timeline_update_actions (self);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  wpl_timeline_redraw (self);
}

void
wpl_timeline_lay_out (WplTimeline *self)
{
  if (self->content.layout != NULL)
    set_rows (self, self->content.layout->rows);
}

void
wpl_timeline_set_row_flag (WplTimeline *self, const WplRow *row, WplRowFlag flag, gboolean value)
{
  wpl_row_choices_set (self->content.choices, row, flag, value);
  wpl_timeline_lay_out (self);
}

static gpointer
build_rows (WplTrace *trace, gpointer projection, GCancellable *cancellable)
{
  Built built = {wpl_row_tree_new (trace, projection), wpl_span_of_activity (trace)};

  return g_memdup2 (&built, sizeof built);
}

static void
free_built (gpointer data)
{
  wpl_row_tree_unref (((Built *) data)->rows);
  g_free (data);
}

static void
on_rows_built (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplTimeline *self = owner;
  Built *built = result;
  gboolean has_grown = self->content.layout == NULL || wpl_timeline_get_rows (self)->trace != trace;

  self->content.activity = built->activity;
  set_rows (self, built->rows);
  free_built (built);
  if (has_grown) {
    g_clear_pointer (&self->frame.palette, wpl_palette_free);
    wpl_timeline_fit_view_to_trace (self);
    wpl_timeline_refresh_search (self);
    wpl_timeline_refresh_links (self);
    project_when_due (self);
  }
}

static void
load_rows (WplTimeline *self)
{
  static const WplJobType type = {build_rows, on_rows_built, (GDestroyNotify) wpl_projection_unref,
                                  free_built};
  WplProjection *projection = self->content.projection;

  wpl_job_queue (&self->content.rows_job, &type, self, wpl_document_get_trace (self->document),
                 projection != NULL ? wpl_projection_ref (projection) : NULL);
}

static gpointer
project_at_leisure (gpointer data)
{
  Projecting *projecting = data;
  int64_t start_us = g_get_monotonic_time ();

  /* On Linux this lowers one thread's priority, and for good: hence a thread of its own. */
  setpriority (PRIO_PROCESS, gettid (), 19);
  /* Even so it finishes its time slice before a frame, its query or the X server gets the core. */
  if (wpl_trace_get_n_events (projecting->trace) > LONG_PROJECTION_EVENTS)
    pthread_setschedparam (pthread_self (), SCHED_IDLE, &(struct sched_param){0});
  projecting->projection =
      wpl_projection_new (projecting->trace, projecting->cancellable, &projecting->error);
  projecting->duration_us = g_get_monotonic_time () - start_us;
  return NULL;
}

static gpointer
project (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Projecting projecting = {trace, cancellable};

  if (wpl_projection_is_needed (trace))
    g_thread_join (g_thread_new ("projection", project_at_leisure, &projecting));
  return g_memdup2 (&projecting, sizeof projecting);
}

static void
free_projecting (gpointer data)
{
  Projecting *projecting = data;

  g_clear_pointer (&projecting->projection, wpl_projection_unref);
  g_clear_error (&projecting->error);
  g_free (projecting);
}

static void
on_projected (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplTimeline *self = owner;
  Projecting *projecting = result;

  self->content.projection_rest_us =
      g_get_monotonic_time () +
      MAX (projecting->duration_us * PROJECTION_DUTY, MIN_PROJECTION_REST_US);
  if (projecting->error != NULL) {
    g_autofree char *message = g_strdup_printf (
        _ ("Ranges and graph launches are not shown on the GPU: %s"), projecting->error->message);

    self->content.projection_final = TRUE;
    wpl_document_show_message (self->document, message);
  } else if (projecting->projection != NULL) {
    g_clear_pointer (&self->content.projection, wpl_projection_unref);
    self->content.projection = g_steal_pointer (&projecting->projection);
    load_rows (self);
  }
  free_projecting (projecting);
  if (trace != wpl_timeline_get_rows (self)->trace)
    project_when_due (self);
}

static void
on_rested (gpointer data)
{
  WplTimeline *self = data;

  self->content.projection_timer = 0;
  project_when_due (self);
}

static void
project_when_due (WplTimeline *self)
{
  static const WplJobType type = {project, on_projected, NULL, free_projecting};
  WplTrace *trace = wpl_timeline_get_rows (self)->trace;
  gboolean growing = wpl_trace_get_state (trace) == WPL_TRACE_RECORDING;
  int64_t rest_us = self->content.projection_rest_us - g_get_monotonic_time ();

  g_clear_handle_id (&self->content.projection_timer, g_source_remove);
  if (self->content.projection_final ||
      (growing && wpl_job_is_running (&self->content.projection_job)))
    return;
  if (growing && rest_us > 0) {
    self->content.projection_timer = g_timeout_add_once (rest_us / 1000 + 1, on_rested, self);
    return;
  }
  self->content.projection_final = !growing;
  wpl_job_run (&self->content.projection_job, &type, self, trace, NULL);
}

static void
on_filter_changed (WplTimeline *self)
{
  wpl_row_choices_set_filter (self->content.choices,
                              gtk_editable_get_text (GTK_EDITABLE (self->filter_entry)));
  gtk_adjustment_set_value (self->scroll, 0);
  wpl_timeline_lay_out (self);
}

static void
on_filter_done (WplTimeline *self)
{
  gtk_widget_grab_focus (self->surface);
}

static void
on_filter_stopped (WplTimeline *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->filter_entry), "");
  on_filter_done (self);
}

gboolean
wpl_timeline_is_loading (WplTimeline *self)
{
  return wpl_job_is_running (&self->content.rows_job) ||
         wpl_job_is_running (&self->content.search_job) ||
         wpl_job_is_running (&self->content.step_job) ||
         wpl_job_is_running (&self->focus.links_job);
}

void
wpl_timeline_init_content (WplTimeline *self)
{
  self->content.choices = wpl_row_choices_new ();
  g_signal_connect_object (self->document, "trace-changed", G_CALLBACK (load_rows), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->filter_entry, "changed", G_CALLBACK (on_filter_changed), self);
  g_signal_connect_swapped (self->filter_entry, "activate", G_CALLBACK (on_filter_done), self);
  g_signal_connect_swapped (self->filter_entry, "stop-search", G_CALLBACK (on_filter_stopped),
                            self);
  load_rows (self);
}

void
wpl_timeline_clear_content (WplTimeline *self)
{
  wpl_job_cancel (&self->content.rows_job);
  wpl_job_cancel (&self->content.projection_job);
  g_clear_handle_id (&self->content.projection_timer, g_source_remove);
  g_clear_pointer (&self->content.layout, wpl_layout_free);
  g_clear_pointer (&self->content.choices, wpl_row_choices_free);
  g_clear_pointer (&self->content.projection, wpl_projection_unref);
}
