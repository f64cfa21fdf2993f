#include "ui/preferences.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/text.h"
#include "ui/dialogs.h"

#define GROUP "Window"
#define MAX_RECENT 10
#define MAX_FILE_BYTES (1 << 20)
#define MAX_LENGTH_PX 16384
#define SAVE_DELAY_S 2

enum {
  PROP_WINDOW_WIDTH = 1,
  PROP_WINDOW_HEIGHT,
  PROP_MAXIMIZED,
  PROP_SIDEBAR_WIDTH,
  PROP_INSPECTOR_WIDTH,
  PROP_PANEL_HEIGHT,
  PROP_SHOW_SIDEBAR,
  PROP_SHOW_INSPECTOR,
  PROP_SHOW_PANEL,
  PROP_STYLE,
  PROP_RECENT,
  N_PROPS
};

struct _WplPreferences {
  GObject parent_instance;

  char *path; /* NULL if what is there must not be overwritten */
  GValue values[N_PROPS];
  guint save_source; /* set while there are unsaved changes */
};

G_DEFINE_FINAL_TYPE (WplPreferences, wpl_preferences, G_TYPE_OBJECT)

static GParamSpec *props[N_PROPS];

static gboolean
read_value (GKeyFile *file, GParamSpec *spec, GValue *value, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!g_key_file_has_key (file, GROUP, spec->name, NULL))
    return TRUE;
  if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, g_key_file_get_integer (file, GROUP, spec->name, &failure));
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, g_key_file_get_boolean (file, GROUP, spec->name, &failure));
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_take_string (value, g_key_file_get_string (file, GROUP, spec->name, &failure));
  else
    g_value_take_boxed (value,
                        g_key_file_get_string_list (file, GROUP, spec->name, NULL, &failure));
  g_param_value_validate (spec, value);
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static void
write_value (GKeyFile *file, const char *key, const GValue *value)
{
  if (G_VALUE_HOLDS_INT (value)) {
    g_key_file_set_integer (file, GROUP, key, g_value_get_int (value));
  } else if (G_VALUE_HOLDS_BOOLEAN (value)) {
    g_key_file_set_boolean (file, GROUP, key, g_value_get_boolean (value));
  } else if (G_VALUE_HOLDS_STRING (value)) {
    g_key_file_set_string (file, GROUP, key, g_value_get_string (value));
  } else if (g_value_get_boxed (value) != NULL) {
    GStrv list = g_value_get_boxed (value);
    g_key_file_set_string_list (file, GROUP, key, (const char *const *) list, g_strv_length (list));
  }
}

static gboolean
read_file (WplPreferences *self, const GStatBuf *status, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text = NULL;
  gsize size = 0;

  if (!S_ISREG (status->st_mode) || status->st_size > MAX_FILE_BYTES) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Not a small text file"));
    return FALSE;
  }
  if (!g_file_get_contents (self->path, &text, &size, error))
    return FALSE;
  if (!g_utf8_validate_len (text, size, NULL)) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Not UTF-8 text"));
    return FALSE;
  }

  gsize mark = g_str_has_prefix (text, "\uFEFF") ? strlen ("\uFEFF") : 0;
  if (!g_key_file_load_from_data (file, text + mark, size - mark, G_KEY_FILE_NONE, error))
    return FALSE;
  for (guint id = 1; id < N_PROPS; id++)
    if (!read_value (file, props[id], &self->values[id], error))
      return FALSE;
  return TRUE;
}

/* Returns the explanation. */
static char *
set_aside (WplPreferences *self, const GError *cause)
{
  g_autofree char *aside = g_strconcat (self->path, ".corrupt", NULL);
  g_autofree char *shown = wpl_format_path (self->path);
  g_autofree char *safe_cause = wpl_text_make_safe (cause->message);
  g_autofree char *reason = wpl_text_ellipsize (safe_cause, 160);

  for (guint number = 2; g_file_test (aside, G_FILE_TEST_EXISTS); number++) {
    g_free (aside);
    aside = g_strdup_printf ("%s.corrupt-%u", self->path, number);
  }
  if (g_rename (self->path, aside) != 0) {
    g_clear_pointer (&self->path, g_free);
    return g_strdup_printf (_ ("The window’s settings in %s could not be read (%s). The layout "
                               "will not be remembered until you repair or remove that file."),
                            shown, reason);
  }

  g_autofree char *name = g_path_get_basename (aside);
  return g_strdup_printf (_ ("The window’s settings in %s could not be read (%s). The file was "
                             "renamed to %s, and the default layout is in use."),
                          shown, reason, name);
}

WplPreferences *
wpl_preferences_load (char **problem)
{
  WplPreferences *self = g_object_new (WPL_TYPE_PREFERENCES, NULL);
  g_autoptr (GError) error = NULL;
  GStatBuf status;

  self->path = g_build_filename (g_get_user_config_dir (), "warpline", "window.ini", NULL);
  if (g_stat (self->path, &status) == 0 && !read_file (self, &status, &error)) {
    for (guint id = 1; id < N_PROPS; id++)
      g_param_value_set_default (props[id], &self->values[id]);
    *problem = set_aside (self, error);
  }
  return self;
}

void
wpl_preferences_save (WplPreferences *self)
{
  if (self->save_source == 0)
    return;
  g_clear_handle_id (&self->save_source, g_source_remove);
  if (self->path == NULL)
    return;

  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = g_path_get_dirname (self->path);

  for (guint id = 1; id < N_PROPS; id++)
    write_value (file, props[id]->name, &self->values[id]);
  g_mkdir_with_parents (folder, 0700);
  if (!g_key_file_save_to_file (file, self->path, &error)) {
    g_printerr (_ ("warpline-gui: The layout will not be remembered: %s\n"), error->message);
    g_clear_pointer (&self->path, g_free);
  }
}

static gboolean
on_save_due (gpointer self)
{
  wpl_preferences_save (self);
  return G_SOURCE_REMOVE;
}

GStrv
wpl_preferences_dup_recent (WplPreferences *self)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  GStrv uris = g_value_get_boxed (&self->values[PROP_RECENT]);

  for (guint i = 0; uris != NULL && uris[i] != NULL && i < MAX_RECENT; i++) {
    g_autofree char *path = g_filename_from_uri (uris[i], NULL, NULL);
    if (path != NULL)
      g_strv_builder_add (paths, path);
  }
  return g_strv_builder_end (paths);
}

static void
change_recent (WplPreferences *self, const char *path, gboolean add)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  GStrv old = g_value_get_boxed (&self->values[PROP_RECENT]);
  guint count = add ? 1 : 0;

  g_return_if_fail (uri != NULL);
  if (add)
    g_strv_builder_add (builder, uri);
  for (; old != NULL && *old != NULL && count < MAX_RECENT; old++) {
    if (!g_str_equal (*old, uri)) {
      g_strv_builder_add (builder, *old);
      count++;
    }
  }

  g_auto (GStrv) uris = g_strv_builder_end (builder);
  g_object_set (self, "recent", uris, NULL);
}

void
wpl_preferences_add_recent (WplPreferences *self, const char *path)
{
  change_recent (self, path, TRUE);
}

void
wpl_preferences_remove_recent (WplPreferences *self, const char *path)
{
  change_recent (self, path, FALSE);
}

static void
wpl_preferences_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_copy (&WPL_PREFERENCES (object)->values[id], value);
}

static void
wpl_preferences_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WplPreferences *self = WPL_PREFERENCES (object);

  if (g_param_values_cmp (pspec, value, &self->values[id]) == 0)
    return;
  g_value_copy (value, &self->values[id]);
  if (self->save_source == 0)
    self->save_source = g_timeout_add_seconds (SAVE_DELAY_S, on_save_due, self);
  g_object_notify_by_pspec (object, pspec);
}

static void
wpl_preferences_finalize (GObject *object)
{
  WplPreferences *self = WPL_PREFERENCES (object);

  wpl_preferences_save (self);
  for (guint id = 1; id < N_PROPS; id++)
    g_value_unset (&self->values[id]);
  g_free (self->path);
  G_OBJECT_CLASS (wpl_preferences_parent_class)->finalize (object);
}

#define FLAGS (G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY)

static GParamSpec *
length_spec (const char *name, int default_px)
{
  return g_param_spec_int (name, NULL, NULL, 0, MAX_LENGTH_PX, default_px, FLAGS);
}

static void
wpl_preferences_class_init (WplPreferencesClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = wpl_preferences_get_property;
  object_class->set_property = wpl_preferences_set_property;
  object_class->finalize = wpl_preferences_finalize;

  props[PROP_WINDOW_WIDTH] = length_spec ("window-width", 1600);
  props[PROP_WINDOW_HEIGHT] = length_spec ("window-height", 1000);
  props[PROP_MAXIMIZED] = g_param_spec_boolean ("maximized", NULL, NULL, FALSE, FLAGS);
  props[PROP_SIDEBAR_WIDTH] = length_spec ("sidebar-width", 200);
  props[PROP_INSPECTOR_WIDTH] = length_spec ("inspector-width", 300);
  /* 0 takes a share of the window. */
  props[PROP_PANEL_HEIGHT] = length_spec ("panel-height", 0);
  /* It appears with the first session. */
  props[PROP_SHOW_SIDEBAR] = g_param_spec_boolean ("show-sidebar", NULL, NULL, FALSE, FLAGS);
  props[PROP_SHOW_INSPECTOR] = g_param_spec_boolean ("show-inspector", NULL, NULL, TRUE, FLAGS);
  props[PROP_SHOW_PANEL] = g_param_spec_boolean ("show-panel", NULL, NULL, TRUE, FLAGS);
  props[PROP_STYLE] = g_param_spec_string ("style", NULL, NULL, "system", FLAGS);
  props[PROP_RECENT] = g_param_spec_boxed ("recent", NULL, NULL, G_TYPE_STRV, FLAGS);
  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
wpl_preferences_init (WplPreferences *self)
{
  for (guint id = 1; id < N_PROPS; id++) {
    g_value_init (&self->values[id], props[id]->value_type);
    g_param_value_set_default (props[id], &self->values[id]);
  }
}
