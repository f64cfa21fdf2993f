/* Turns the table of commands into actions, key bindings and menus. */
#include "ui/timeline/timeline-private.h"

#include <glib/gi18n.h>

#include "ui/timeline/commands.h"

static const WplTimelineCommand *
find_command (const char *name)
{
  const WplTimelineCommand *command = wpl_timeline_commands;

  while (command->name != NULL && g_strcmp0 (command->name, name) != 0)
    command++;
  return command;
}

static GSimpleAction *
get_action (WplTimeline *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));
}

void
wpl_timeline_update_actions (WplTimeline *self)
{
  WplRowTree *rows = wpl_timeline_get_rows (self);
  gboolean has_rows = rows != NULL && rows->root->children->len > 0;
  gboolean recording = rows != NULL && wpl_trace_get_state (rows->trace) == WPL_TRACE_RECORDING;

  for (const WplTimelineCommand *command = wpl_timeline_commands; command->name != NULL; command++)
    g_simple_action_set_enabled (
        get_action (self, command->name),
        has_rows && (command->is_enabled == NULL || command->is_enabled (self, command->argument)));
  g_simple_action_set_enabled (get_action (self, "follow"), recording);
  g_simple_action_set_state (get_action (self, "follow"),
                             g_variant_new_boolean (self->view.following));
  gtk_widget_set_visible (self->follow_button, recording && has_rows && !self->view.following);
  gtk_widget_set_visible (self->filter_entry, has_rows);
}

static void
on_activate (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const WplTimelineCommand *command = find_command (g_action_get_name (G_ACTION (action)));

  command->run (self, command->argument);
}

static void
on_follow_changed (GSimpleAction *action, GVariant *state, gpointer self)
{
  wpl_timeline_set_following (self, g_variant_get_boolean (state));
}

static void
on_color_by_changed (GSimpleAction *action, GVariant *state, gpointer data)
{
  WplTimeline *self = data;

  if (wpl_color_by_parse (g_variant_get_string (state, NULL), &self->frame.color_by)) {
    g_simple_action_set_state (action, state);
    wpl_timeline_restyle (self);
  }
}

/* With `context`, items that do not apply are left out, rather than greyed. */
static GMenu *
build_section (WplTimeline *context, const char *names)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);
  GMenu *section = g_menu_new ();

  for (char **name = list; *name != NULL; name++) {
    const WplTimelineCommand *command = find_command (*name);
    g_autofree char *action = g_strconcat ("timeline.", *name, NULL);
    g_autoptr (GMenuItem) item = g_menu_item_new (_ (command->label), action);
    g_autofree char *key =
        command->keys != NULL ? g_strndup (command->keys, strcspn (command->keys, "|")) : NULL;

    if (key != NULL)
      g_menu_item_set_attribute (item, "accel", "s", key);
    if (context == NULL || g_action_get_enabled (G_ACTION (get_action (context, *name))))
      g_menu_append_item (section, item);
  }
  return section;
}

/* Takes `part`, which becomes a submenu if it has a label. */
static void
append_part (GMenu *menu, const char *label, GMenu *part)
{
  if (label != NULL)
    g_menu_append_submenu (menu, label, G_MENU_MODEL (part));
  else
    g_menu_append_section (menu, NULL, G_MENU_MODEL (part));
  g_object_unref (part);
}

static GMenu *
build_color_menu (void)
{
  GMenu *menu = g_menu_new ();

  g_menu_append (menu, _ ("_Kernel"), "timeline.color-by::kernel");
  g_menu_append (menu, _ ("_Stream"), "timeline.color-by::stream");
  g_menu_append (menu, _ ("_Process"), "timeline.color-by::process");
  return menu;
}

static GMenuModel *
build_view_menu (void)
{
  GMenu *menu = g_menu_new ();
  GMenu *travel = build_section (NULL, "go-back go-forward");
  GMenu *more = g_menu_new ();
  g_autoptr (GMenuItem) path = g_menu_item_new (_ ("Critical Pat_h"), "timeline.critical-path");

  g_menu_item_set_attribute (path, "accel", "s", "c");
  g_menu_append_item (more, path);
  g_menu_append (travel, _ ("Follow _Recording"), "timeline.follow");
  append_part (more, _ ("Ro_ws"),
               build_section (NULL, "filter-rows expand-all collapse-all show-hidden-rows"));
  append_part (
      more, _ ("Book_marks"),
      build_section (NULL, "toggle-bookmark rename-bookmark next-bookmark previous-bookmark"));
  append_part (more, _ ("_Colour By"), build_color_menu ());
  append_part (menu, NULL,
               build_section (NULL, "zoom-in zoom-out frame-selection frame-activity frame-run"));
  append_part (menu, NULL, travel);
  append_part (menu, NULL, more);
  return G_MENU_MODEL (menu);
}

void
wpl_timeline_show_popover (WplTimeline *self, GtkWidget *popover, double x, double y)
{
  GdkRectangle point = {CLAMP ((int) x, 0, gtk_widget_get_width (self->surface) - 1),
                        CLAMP ((int) y, 0, gtk_widget_get_height (self->surface) - 1), 1, 1};

  g_clear_pointer (&self->popover, gtk_widget_unparent);
  self->popover = popover;
  gtk_widget_set_parent (popover, GTK_WIDGET (self));
  gtk_popover_set_has_arrow (GTK_POPOVER (popover), FALSE);
  gtk_widget_set_halign (popover, GTK_ALIGN_START);
  gtk_popover_set_pointing_to (GTK_POPOVER (popover), &point);
  g_signal_connect_swapped (popover, "closed", G_CALLBACK (gtk_widget_grab_focus), self);
  gtk_popover_popup (GTK_POPOVER (popover));
  wpl_timeline_redraw (self);
}

void
wpl_timeline_show_context_menu (WplTimeline *self, double x, double y)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  int bookmark = wpl_timeline_find_bookmark (self, x, y < picture.regions.chart.y);
  g_autoptr (GMenu) menu = g_menu_new ();
  GMenu *last = build_section (self, "save-image");

  self->menu_time_ns = bookmark >= 0
                           ? g_array_index (self->bookmarks, WplBookmark, bookmark).time_ns
                           : wpl_picture_get_time (&picture, x);
  if (x >= picture.regions.chart.x) {
    append_part (
        menu, NULL,
        build_section (
            self,
            "frame-selection follow-launch highlight-alike select-span copy-name clear-range"));
    append_part (menu, NULL,
                 build_section (self, bookmark >= 0 ? "rename-bookmark-here remove-bookmark-here"
                                                    : "add-bookmark-here"));
  }
  if (y >= picture.regions.chart.y)
    append_part (menu, NULL,
                 build_section (self, "collapse-row expand-row pin-row unpin-row hide-row"));
  if (x < picture.regions.chart.x)
    append_part (menu, NULL, build_section (self, "expand-all collapse-all show-hidden-rows"));
  append_part (last, _ ("C_olour By"), build_color_menu ());
  append_part (menu, NULL, last);

  wpl_timeline_show_popover (self, gtk_popover_menu_new_from_model (G_MENU_MODEL (menu)), x, y);
}

/* W, A, S and D move for as long as they are held, which a shortcut cannot tell. */
static gboolean
hold_key (WplTimeline *self, guint key, gboolean held)
{
  static const guint keys[WPL_N_MOTIONS] = {
      [WPL_MOTION_LEFT] = GDK_KEY_a,
      [WPL_MOTION_RIGHT] = GDK_KEY_d,
      [WPL_MOTION_IN] = GDK_KEY_w,
      [WPL_MOTION_OUT] = GDK_KEY_s,
  };

  for (WplMotion motion = 0; motion < WPL_N_MOTIONS; motion++)
    if (keys[motion] == gdk_keyval_to_lower (key)) {
      wpl_timeline_hold (self, motion, held);
      return TRUE;
    }
  return FALSE;
}

static gboolean
on_key_pressed (WplTimeline *self, guint key, guint code, GdkModifierType modifiers)
{
  return !(modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK | GDK_SUPER_MASK)) &&
         hold_key (self, key, TRUE);
}

static void
on_key_released (WplTimeline *self, guint key)
{
  hold_key (self, key, FALSE);
}

static void
on_focus_left (WplTimeline *self)
{
  for (WplMotion motion = 0; motion < WPL_N_MOTIONS; motion++)
    wpl_timeline_hold (self, motion, FALSE);
}

static void
bind_keys (WplTimeline *self)
{
  GtkEventController *shortcuts = gtk_shortcut_controller_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkEventController *focus = gtk_event_controller_focus_new ();

  for (const WplTimelineCommand *command = wpl_timeline_commands; command->name != NULL;
       command++) {
    g_autofree char *action = g_strconcat ("timeline.", command->name, NULL);
    g_auto (GStrv) triggers = g_strsplit (command->keys != NULL ? command->keys : "", "|", -1);

    for (char **trigger = triggers; *trigger != NULL; trigger++)
      gtk_shortcut_controller_add_shortcut (
          GTK_SHORTCUT_CONTROLLER (shortcuts),
          gtk_shortcut_new (gtk_shortcut_trigger_parse_string (*trigger),
                            gtk_named_action_new (action)));
  }
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_signal_connect_swapped (keys, "key-released", G_CALLBACK (on_key_released), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_focus_left), self);
  gtk_widget_add_controller (self->surface, shortcuts);
  gtk_widget_add_controller (self->surface, keys);
  gtk_widget_add_controller (self->surface, focus);
}

void
wpl_timeline_init_actions (WplTimeline *self)
{
  static const GActionEntry stateful[] = {
      {"follow", .state = "false", .change_state = on_follow_changed},
      {"color-by", .parameter_type = "s", .state = "'kernel'", .change_state = on_color_by_changed},
  };

  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), stateful, G_N_ELEMENTS (stateful),
                                   self);
  for (const WplTimelineCommand *command = wpl_timeline_commands; command->name != NULL; command++)
    g_action_map_add_action_entries (G_ACTION_MAP (self->actions),
                                     &(GActionEntry){command->name, on_activate}, 1, self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "timeline", G_ACTION_GROUP (self->actions));
  self->menu = build_view_menu ();
  bind_keys (self);
  wpl_timeline_update_actions (self);
  g_signal_connect_object (self->document, "highlight-changed",
                           G_CALLBACK (wpl_timeline_update_actions), self, G_CONNECT_SWAPPED);
}
