/* Shows the critical path on request. */
#include "ui/timeline/timeline-private.h"

#include <glib/gi18n.h>

#include "ui/advice/advisor.h"

static void
request_free (gpointer request)
{
  wpl_model_request_clear (request);
  g_free (request);
}

static gpointer
find_path (WplTrace *trace, gpointer request, GCancellable *cancellable)
{
  g_autoptr (WplModel) model = wpl_model_request_dup_model (request, trace, cancellable);

  return model != NULL ? wpl_critical_path_list_legs (model) : NULL;
}

static void
set_legs (WplTimeline *self, GArray *legs)
{
  g_clear_pointer (&self->path.legs, g_array_unref);
  self->path.legs = legs;
  wpl_timeline_redraw (self);
}

static void
show_path (gpointer owner, WplTrace *trace, gpointer input, gpointer legs)
{
  WplTimeline *self = owner;
  const GError *error = ((WplModelRequest *) input)->error;

  set_legs (self, legs);
  if (legs != NULL)
    return;
  g_action_change_state (G_ACTION (self->path.action), g_variant_new_boolean (FALSE));
  wpl_document_show_message (self->document,
                             g_error_matches (error, WPL_ADVICE_ERROR, WPL_ADVICE_ERROR_LARGE)
                                 ? _ ("This run is large: select a range, or analyse it whole on "
                                      "the Findings page")
                                 : error->message);
}

static void
refresh (WplTimeline *self)
{
  static const WplJobType type = {find_path, show_path, request_free,
                                  (GDestroyNotify) g_array_unref};

  if (!self->path.is_wanted)
    return;

  WplModelRequest *request = g_new (WplModelRequest, 1);

  wpl_model_request_init (request, self->document);
  wpl_job_run (&self->path.job, &type, self, wpl_document_get_trace (self->document), request);
}

static void
on_state_requested (GSimpleAction *action, GVariant *state, WplTimeline *self)
{
  g_simple_action_set_state (action, state);
  self->path.is_wanted = g_variant_get_boolean (state);
  wpl_job_cancel (&self->path.job);
  set_legs (self, NULL);
  refresh (self);
}

/* For where the path appears without the user having asked for it by name. */
static void
explain_path (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplTimeline *self = data;

  if (self->path.is_wanted)
    return;
  g_action_change_state (G_ACTION (self->path.action), g_variant_new_boolean (TRUE));
  wpl_document_show_message (
      self->document,
      _ ("The red line is what the run waited for. View → Critical Path hides it."));
}

void
wpl_timeline_init_path (WplTimeline *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  self->path.action =
      g_simple_action_new_stateful ("critical-path", NULL, g_variant_new_boolean (FALSE));
  g_signal_connect (self->path.action, "change-state", G_CALLBACK (on_state_requested), self);
  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (self->path.action));
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions),
                                   &(GActionEntry){"explain-path", explain_path}, 1, self);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_c, 0),
                        gtk_named_action_new ("timeline.critical-path")));
  gtk_widget_add_controller (self->surface, keys);
  wpl_advisor_follow (self->document, self, G_CALLBACK (refresh));
}

void
wpl_timeline_clear_path (WplTimeline *self)
{
  self->path.is_wanted = FALSE;
  wpl_job_cancel (&self->path.job);
  g_clear_pointer (&self->path.legs, g_array_unref);
  g_clear_object (&self->path.action);
}
