#include "ui/timeline/timeline.h"

struct _WplTimeline {
  GtkWidget parent_instance;
  GSimpleActionGroup *actions;
  GMenu *menu;
};

G_DEFINE_FINAL_TYPE (WplTimeline, wpl_timeline, GTK_TYPE_WIDGET)

static void
wpl_timeline_dispose (GObject *object)
{
  g_clear_object (&WPL_TIMELINE (object)->actions);
  g_clear_object (&WPL_TIMELINE (object)->menu);
  G_OBJECT_CLASS (wpl_timeline_parent_class)->dispose (object);
}

static void
wpl_timeline_class_init (WplTimelineClass *class)
{
  G_OBJECT_CLASS (class)->dispose = wpl_timeline_dispose;
}

static void
wpl_timeline_init (WplTimeline *self)
{
  self->actions = g_simple_action_group_new ();
  self->menu = g_menu_new ();
}

GtkWidget *
wpl_timeline_new (WplDocument *document)
{
  return g_object_new (WPL_TYPE_TIMELINE, "hexpand", TRUE, "vexpand", TRUE, NULL);
}

GActionGroup *
wpl_timeline_get_actions (WplTimeline *self)
{
  return G_ACTION_GROUP (self->actions);
}

GMenuModel *
wpl_timeline_get_menu (WplTimeline *self)
{
  return G_MENU_MODEL (self->menu);
}
