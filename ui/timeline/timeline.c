#include "ui/timeline/timeline-private.h"

#include <glib/gi18n.h>

#include "ui/timeline/bookmarks.h"

#define MIN_WIDTH 320
#define MIN_HEIGHT 120
#define MARGIN 5

G_DEFINE_FINAL_TYPE (WplTimeline, wpl_timeline, GTK_TYPE_WIDGET)

enum {
  PROP_VIEW_START = 1,
  PROP_VIEW_END,
  PROP_CHART_X,
  PROP_FOLLOWING,
  PROP_SETTLED,
  PROP_ROWS,
  PROP_HINT,
  PROP_FOCUS,
  PROP_N_LINKED,
  PROP_BOOKMARKS,
  N_PROPS
};

static gboolean
is_settled (WplTimeline *self)
{
  return !self->frame.dirty && !wpl_job_is_running (&self->path.job) && self->view.tick == 0 &&
         !wpl_timeline_is_loading (self) && !wpl_scene_loader_is_busy (&self->frame.quick) &&
         !wpl_scene_loader_is_busy (&self->frame.scanned) &&
         !wpl_scene_loader_is_busy (&self->frame.overview);
}

static GStrv
describe_rows (WplTimeline *self)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  const WplLayout *layout = self->content.layout;
  WplRegions regions = wpl_timeline_get_regions (self);

  for (guint i = 0; layout != NULL && i < layout->places->len; i++) {
    const WplPlace *place = &g_array_index (layout->places, WplPlace, i);
    g_autofree char *line = g_strdup_printf ("%d %d %d %s", wpl_place_get_top (place, &regions),
                                             place->height, place->indent, place->row->title);

    g_strv_builder_add (lines, line);
  }
  return g_strv_builder_end (lines);
}

static GStrv
describe_bookmarks (WplTimeline *self)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();

  for (guint i = 0; i < self->bookmarks->len; i++) {
    const WplBookmark *bookmark = &g_array_index (self->bookmarks, WplBookmark, i);
    g_autofree char *line =
        g_strdup_printf ("%" G_GINT64_FORMAT " %s", bookmark->time_ns, bookmark->name);

    g_strv_builder_add (lines, line);
  }
  return g_strv_builder_end (lines);
}

static void
wpl_timeline_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  WplTimeline *self = WPL_TIMELINE (object);
  WplRowTree *rows = wpl_timeline_get_rows (self);
  const WplHint *hint = &self->frame.hint;

  switch (id) {
  case PROP_VIEW_START:
    g_value_set_int64 (value, self->view.span.start_ns);
    break;
  case PROP_VIEW_END:
    g_value_set_int64 (value, self->view.span.end_ns);
    break;
  case PROP_CHART_X:
    g_value_set_int (value, (int) wpl_timeline_get_regions (self).chart.x);
    break;
  case PROP_FOLLOWING:
    g_value_set_boolean (value, self->view.following);
    break;
  case PROP_SETTLED:
    g_value_set_boolean (value, is_settled (self));
    break;
  case PROP_ROWS:
    g_value_take_boxed (value, describe_rows (self));
    break;
  case PROP_HINT:
    g_value_take_string (value, g_strjoin ("\n", hint->title, hint->body, NULL));
    break;
  case PROP_FOCUS:
    g_value_take_string (value, rows != NULL ? wpl_spot_describe (rows, &self->focus.spot)
                                             : g_strdup (""));
    break;
  case PROP_N_LINKED:
    g_value_set_int (value, self->focus.work != NULL ? (int) self->focus.work->len : 0);
    break;
  case PROP_BOOKMARKS:
    g_value_take_boxed (value, describe_bookmarks (self));
    break;
  default:
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
  }
}

static void
wpl_timeline_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                      int *natural, int *minimum_baseline, int *natural_baseline)
{
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? MIN_WIDTH : MIN_HEIGHT;
}

/* The child's own alignment and margins place it within `rect`. */
static void
allocate_child (GtkWidget *child, WplRect rect)
{
  GtkRequisition least;

  if (!gtk_widget_should_layout (child))
    return;
  gtk_widget_get_preferred_size (child, &least, NULL);
  gtk_widget_size_allocate (child,
                            &(GtkAllocation){(int) rect.x, (int) rect.y,
                                             MAX ((int) rect.width, least.width),
                                             MAX ((int) rect.height, least.height)},
                            -1);
}

static void
wpl_timeline_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WplTimeline *self = WPL_TIMELINE (widget);

  allocate_child (self->surface, (WplRect){0, 0, width, height});

  WplRegions regions = wpl_timeline_get_regions (self);
  double page = regions.scrolling.height;
  double content = self->content.layout != NULL ? self->content.layout->height : 0;
  gtk_adjustment_configure (self->scroll, regions.scroll_y, 0, MAX (content, page), 20, page * 0.9,
                            page);
  gtk_widget_set_child_visible (self->scrollbar, content > page);
  allocate_child (self->scrollbar, regions.scrolling);
  allocate_child (self->filter_entry, (WplRect){MARGIN, MARGIN, regions.chart.x - 2 * MARGIN - 1,
                                                WPL_OVERVIEW_HEIGHT - 2 * MARGIN});
  allocate_child (self->follow_button, regions.chart);
  allocate_child (self->unhide_button, regions.titles);
  if (self->popover != NULL)
    gtk_popover_present (GTK_POPOVER (self->popover));
}

static gboolean
wpl_timeline_grab_focus (GtkWidget *widget)
{
  WplTimeline *self = WPL_TIMELINE (widget);

  return self->surface != NULL && gtk_widget_grab_focus (self->surface);
}

/* GTK's own way out backwards is through grab_focus(), which here leads in again. */
static gboolean
wpl_timeline_focus (GtkWidget *widget, GtkDirectionType direction)
{
  WplTimeline *self = WPL_TIMELINE (widget);
  GtkWidget *stops[] = {self->filter_entry, self->surface, self->unhide_button,
                        self->follow_button};
  int count = G_N_ELEMENTS (stops);
  gboolean backward =
      direction == GTK_DIR_TAB_BACKWARD || direction == GTK_DIR_UP || direction == GTK_DIR_LEFT;
  GtkWidget *current = gtk_widget_get_focus_child (widget);

  if (current != NULL && current == self->popover)
    return gtk_widget_child_focus (current, direction);
  for (int i = 0; i < count; i++) {
    GtkWidget *stop = stops[backward ? count - 1 - i : i];

    if (current == stop)
      current = NULL;
    if (current == NULL && gtk_widget_child_focus (stop, direction))
      return TRUE;
  }
  return FALSE;
}

/* The window may hold the actions for longer than the timeline lives. */
static void
retire_actions (WplTimeline *self)
{
  g_auto (GStrv) names = g_action_group_list_actions (G_ACTION_GROUP (self->actions));

  for (char **name = names; *name != NULL; name++)
    g_action_map_remove_action (G_ACTION_MAP (self->actions), *name);
  g_clear_object (&self->actions);
}

static void
wpl_timeline_dispose (GObject *object)
{
  WplTimeline *self = WPL_TIMELINE (object);
  GtkWidget *child;

  if (self->document != NULL) {
    g_signal_handlers_disconnect_by_data (self->document, self);
    g_signal_handlers_disconnect_by_data (self->scroll, self);
    g_clear_pointer (&self->popover, gtk_widget_unparent);
    while ((child = gtk_widget_get_last_child (GTK_WIDGET (self))) != NULL)
      gtk_widget_unparent (child);
    self->surface = NULL;
    retire_actions (self);
    wpl_timeline_clear_path (self);
    wpl_timeline_clear_focus (self);
    wpl_timeline_clear_search (self);
    wpl_timeline_clear_frame (self);
    wpl_timeline_clear_view (self);
    wpl_timeline_clear_content (self);
    g_clear_pointer (&self->bookmarks, g_array_unref);
    g_clear_object (&self->menu);
    g_clear_object (&self->scroll);
    g_clear_object (&self->document);
  }
  G_OBJECT_CLASS (wpl_timeline_parent_class)->dispose (object);
}

static void
wpl_timeline_class_init (WplTimelineClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *specs[N_PROPS] = {
      [PROP_VIEW_START] =
          g_param_spec_int64 ("view-start", NULL, NULL, G_MININT64, G_MAXINT64, 0, flags),
      [PROP_VIEW_END] =
          g_param_spec_int64 ("view-end", NULL, NULL, G_MININT64, G_MAXINT64, 0, flags),
      [PROP_CHART_X] = g_param_spec_int ("chart-x", NULL, NULL, 0, G_MAXINT, 0, flags),
      [PROP_FOLLOWING] = g_param_spec_boolean ("following", NULL, NULL, FALSE, flags),
      [PROP_SETTLED] = g_param_spec_boolean ("settled", NULL, NULL, FALSE, flags),
      [PROP_ROWS] = g_param_spec_boxed ("rows", NULL, NULL, G_TYPE_STRV, flags),
      [PROP_HINT] = g_param_spec_string ("hint", NULL, NULL, "", flags),
      [PROP_FOCUS] = g_param_spec_string ("focus", NULL, NULL, "", flags),
      [PROP_N_LINKED] = g_param_spec_int ("n-linked", NULL, NULL, 0, G_MAXINT, 0, flags),
      [PROP_BOOKMARKS] = g_param_spec_boxed ("bookmarks", NULL, NULL, G_TYPE_STRV, flags),
  };

  G_OBJECT_CLASS (class)->dispose = wpl_timeline_dispose;
  G_OBJECT_CLASS (class)->get_property = wpl_timeline_get_property;
  g_object_class_install_properties (G_OBJECT_CLASS (class), N_PROPS, specs);
  widget_class->measure = wpl_timeline_measure;
  widget_class->size_allocate = wpl_timeline_size_allocate;
  widget_class->focus = wpl_timeline_focus;
  widget_class->grab_focus = wpl_timeline_grab_focus;
  gtk_widget_class_set_css_name (widget_class, "timeline");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static GtkWidget *
adopt (WplTimeline *self, GtkWidget *child)
{
  gtk_widget_set_parent (child, GTK_WIDGET (self));
  return child;
}

static GtkWidget *
create_floating_button (const char *label, const char *action, GtkAlign align)
{
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "label", label, "action-name", action, "halign", align,
                    "valign", GTK_ALIGN_END, "focus-on-click", FALSE, "visible", FALSE, NULL);

  gtk_widget_add_css_class (button, "osd");
  return button;
}

static void
wpl_timeline_init (WplTimeline *self)
{
  self->scroll = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  self->surface = adopt (self, wpl_timeline_surface_new (self));
  self->scrollbar = adopt (self, gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, self->scroll));
  self->filter_entry = adopt (
      self, g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("Filter rows"), NULL));
  self->follow_button = adopt (
      self, create_floating_button (_ ("Follow Recording"), "timeline.go-to-end", GTK_ALIGN_END));
  self->unhide_button =
      adopt (self, create_floating_button ("", "timeline.show-hidden-rows", GTK_ALIGN_START));

  gtk_widget_set_halign (self->scrollbar, GTK_ALIGN_END);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->filter_entry),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Filter rows"), -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Timeline"), -1);
  /* Time runs from left to right in every language. */
  gtk_widget_set_direction (self->scrollbar, GTK_TEXT_DIR_LTR);
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
}

/* Once realised, since only then is there a window to tell of a damaged file. */
static void
load_bookmarks (WplTimeline *self)
{
  g_autoptr (GError) error = NULL;

  g_array_unref (self->bookmarks);
  self->bookmarks = wpl_bookmarks_load (wpl_document_get_trace (self->document), &error);
  if (error != NULL)
    wpl_document_show_message (self->document, error->message);
  wpl_timeline_update_actions (self);
}

GtkWidget *
wpl_timeline_new (WplDocument *document)
{
  WplTimeline *self = g_object_new (WPL_TYPE_TIMELINE, "hexpand", TRUE, "vexpand", TRUE, NULL);

  self->document = g_object_ref (document);
  self->bookmarks = g_array_new (FALSE, FALSE, sizeof (WplBookmark));
  wpl_timeline_init_view (self);
  wpl_timeline_init_frame (self);
  wpl_timeline_init_focus (self);
  wpl_timeline_init_search (self);
  wpl_timeline_init_pointer (self);
  wpl_timeline_init_actions (self);
  wpl_timeline_init_path (self);
  wpl_timeline_init_content (self);
  g_signal_connect (self, "realize", G_CALLBACK (load_bookmarks), NULL);
  return GTK_WIDGET (self);
}

GActionGroup *
wpl_timeline_get_actions (WplTimeline *self)
{
  return G_ACTION_GROUP (self->actions);
}

GMenuModel *
wpl_timeline_get_menu (WplTimeline *self)
{
  return self->menu;
}
