#include <glib/gi18n.h>

#include "ui/dialogs.h"
#include "ui/window-private.h"

static void
compare_current (gpointer owner, const char *before_path)
{
  WplWindow *self = owner;

  if (self->tab != NULL && wpl_tab_get_path (self->tab) != NULL)
    wpl_tab_compare (self->tab, before_path);
}

static void
choose_other_run (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;
  g_autofree char *folder = g_path_get_dirname (wpl_tab_get_path (self->tab));

  wpl_chooser_show (wpl_chooser_new (data, _ ("Choose the Earlier Run"),
                                     GTK_FILE_CHOOSER_ACTION_OPEN, _ ("_Compare"), compare_current),
                    folder);
}

static void
compare_with_path (GSimpleAction *action, GVariant *before_path, gpointer self)
{
  compare_current (self, g_variant_get_bytestring (before_path));
}

static void
compare_paths (GSimpleAction *action, GVariant *paths, gpointer self)
{
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  g_variant_get (paths, "(^ay^ay)", &before, &after);
  wpl_tab_compare (wpl_window_open_trace (self, after), before);
}

static void
update_actions (WplWindow *self)
{
  gboolean has_run = self->tab != NULL && wpl_tab_get_document (self->tab) != NULL;

  wpl_window_enable_action (self, "compare", has_run);
  wpl_window_enable_action (self, "compare-with", has_run);
}

void
wpl_window_init_comparing (WplWindow *self)
{
  static const GActionEntry actions[] = {
      {"compare", choose_other_run},
      {"compare-with", compare_with_path, "ay"},
      {"compare-paths", compare_paths, "(ayay)"},
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect (self, "notify::document", G_CALLBACK (update_actions), NULL);
}
