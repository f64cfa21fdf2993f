/* Answers the document's search: which sites match, how many events, and the next one. */
#include "ui/timeline/timeline-private.h"

#include "query/cursor.h"
#include "query/search.h"

typedef struct {
  GBytes *sites;
  int64_t count;
} Found;

typedef struct {
  GBytes *sites;
  gboolean forward;
  WplEvent from; /* only its start, unless an event is selected */
} Step;

static void
free_found (gpointer data)
{
  g_bytes_unref (((Found *) data)->sites);
  g_free (data);
}

static void
free_step (gpointer data)
{
  g_bytes_unref (((Step *) data)->sites);
  g_free (data);
}

static gpointer
find_next (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  const Step *step = input;
  WplFilter filter = WPL_FILTER_ALL;
  WplEvent event = step->from;

  filter.sites = g_bytes_get_data (step->sites, NULL);
  filter.n_sites = g_bytes_get_size (step->sites);
  if (wpl_pick_find_next (trace, filter, &event, step->forward, cancellable))
    return g_memdup2 (&event, sizeof event);

  g_autoptr (WplCursor) wrapped = wpl_cursor_new (
      trace, &filter, step->forward ? WPL_CURSOR_FORWARD : WPL_CURSOR_BACKWARD, cancellable);
  return wpl_cursor_next (wrapped, &event) ? g_memdup2 (&event, sizeof event) : NULL;
}

static void take_steps (WplTimeline *self);

static void
on_next_found (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplTimeline *self = owner;
  g_autofree WplEvent *event = result;

  if (event != NULL)
    wpl_document_show_event (self->document, event);
  take_steps (self);
}

/* One at a time, since each starts where the last one ended. */
static void
take_steps (WplTimeline *self)
{
  static const WplJobType type = {find_next, on_next_found, free_step, g_free};
  const WplEvent *selected = wpl_document_get_selected_event (self->document);
  gboolean forward = self->content.steps_due > 0;
  WplSpan view = self->view.target;

  if (self->content.steps_due == 0 || self->content.matches == NULL ||
      wpl_document_get_search_matches (self->document) < 0 ||
      wpl_job_is_running (&self->content.step_job))
    return;

  Step step = {g_bytes_ref (self->content.matches), forward};
  if (selected != NULL && selected->start_ns <= view.end_ns && selected->end_ns >= view.start_ns)
    step.from = *selected;
  else
    step.from.start_ns = forward ? view.start_ns : view.end_ns;
  self->content.steps_due -= forward ? 1 : -1;
  wpl_job_run (&self->content.step_job, &type, self, wpl_timeline_get_rows (self)->trace,
               g_memdup2 (&step, sizeof step));
}

static void
on_search_step (WplTimeline *self, gboolean forward)
{
  if (*wpl_document_get_search (self->document) == '\0')
    return;
  self->content.steps_due += forward ? 1 : -1;
  take_steps (self);
}

static gpointer
find_sites (WplTrace *trace, gpointer text, GCancellable *cancellable)
{
  Found found = {wpl_search_sites (trace, text)};

  found.count = wpl_search_count (trace, found.sites, cancellable);
  return g_memdup2 (&found, sizeof found);
}

static void
on_sites_found (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplTimeline *self = owner;
  Found *found = result;

  /* Scenes know a highlight by its address, so an equal one must stay the same. */
  if (self->content.matches == NULL || !g_bytes_equal (self->content.matches, found->sites)) {
    g_clear_pointer (&self->content.matches, g_bytes_unref);
    self->content.matches = g_bytes_ref (found->sites);
    wpl_timeline_redraw (self);
  }
  wpl_document_set_search_matches (self->document, found->count);
  free_found (found);
  take_steps (self);
}

void
wpl_timeline_refresh_search (WplTimeline *self)
{
  static const WplJobType type = {find_sites, on_sites_found, g_free, free_found};
  const char *text = wpl_document_get_search (self->document);

  if (*text != '\0' && self->content.layout != NULL)
    wpl_job_queue (&self->content.search_job, &type, self, wpl_timeline_get_rows (self)->trace,
                   g_strdup (text));
}

static void
stop_searching (WplTimeline *self)
{
  wpl_job_cancel (&self->content.search_job);
  wpl_job_cancel (&self->content.step_job);
  self->content.steps_due = 0;
}

static void
on_search_changed (WplTimeline *self)
{
  stop_searching (self);
  if (*wpl_document_get_search (self->document) == '\0')
    g_clear_pointer (&self->content.matches, g_bytes_unref);
  wpl_timeline_refresh_search (self);
  wpl_timeline_redraw (self);
}

void
wpl_timeline_init_search (WplTimeline *self)
{
  g_signal_connect_object (self->document, "search-changed", G_CALLBACK (on_search_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "search-step", G_CALLBACK (on_search_step), self,
                           G_CONNECT_SWAPPED);
}

void
wpl_timeline_clear_search (WplTimeline *self)
{
  stop_searching (self);
  g_clear_pointer (&self->content.matches, g_bytes_unref);
}
