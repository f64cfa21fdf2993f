#include "ui/session-form.h"

#include <glib/gi18n.h>

#include "session/session.h"
#include "session/shell.h"
#include "ui/dialogs.h"
#include "ui/recording.h"

#define ARGUMENTS_ID "arguments"
#define DIRECTORY_ID "directory"

/* A session decides where its traces go, and hidden options have no field. */
static gboolean
is_for_sessions (const WplOption *option)
{
  return option->section != WPL_OPTION_SECTION_HIDDEN && !g_str_equal (option->id, "output") &&
         !g_str_equal (option->id, "force");
}

static gboolean
is_remote (WplSessionForm *form)
{
  return *wpl_form_field_get_text (form->host) != '\0';
}

static char *
expand_home (const char *path)
{
  if (g_str_equal (path, "~") || g_str_has_prefix (path, "~/"))
    return g_build_filename (g_get_home_dir (), path + 1, NULL);
  return g_strdup (path);
}

static void
add_fault (GPtrArray *faults, const char *id, const GError *error)
{
  wpl_checks_add (faults, id, "invalid", WPL_CHECK_ERROR, g_strdup (error->message), NULL);
}

static WplSettings *
read_options (WplSessionForm *form, GPtrArray *faults)
{
  WplSettings *settings = wpl_settings_new ();

  for (const WplOption *option = wpl_options_get_all (); option->id != NULL; option++) {
    WplFormField *field = g_hash_table_lookup (form->options, option->id);
    const char *typed = field != NULL ? wpl_form_field_get_text (field) : "";
    g_autofree char *text = option->type == WPL_OPTION_TEXT && !is_remote (form)
                                ? expand_home (typed)
                                : g_strdup (typed);
    g_autoptr (GError) error = NULL;

    if (field == form->host)
      g_strstrip (text);
    if (!wpl_settings_set_option (settings, option, text, &error))
      add_fault (faults, option->id, error);
  }
  return settings;
}

/* The Program field holds shell words, unless all of it is the path of a file. */
static char *
dup_program_words (WplSessionForm *form, const char *directory)
{
  g_autofree char *text = g_strstrip (g_strdup (wpl_form_field_get_text (form->program)));
  g_autofree char *path = expand_home (text);
  g_autofree char *base = g_canonicalize_filename (directory != NULL ? directory : ".", NULL);
  g_autofree char *absolute = g_canonicalize_filename (path, base);

  /* The host puts its own home folder there. */
  if (is_remote (form) && g_str_has_prefix (text, "~/"))
    return g_strconcat ("\\", text, NULL);
  if (!is_remote (form) && strchr (path, '/') != NULL &&
      g_file_test (absolute, G_FILE_TEST_IS_REGULAR))
    return wpl_shell_quote (path);
  return g_strdup (g_str_has_prefix (text, "$ ") ? text + 2 : text);
}

WplSettings *
wpl_session_form_read (WplSessionForm *form, GPtrArray *faults)
{
  WplSettings *settings = read_options (form, faults);
  g_autofree char *program = dup_program_words (form, settings->directory);
  g_autofree char *line =
      g_strstrip (g_strjoin (" ", program, wpl_form_field_get_text (form->arguments), NULL));
  g_autoptr (GError) error = NULL;

  if (*program != '\0' && !wpl_settings_set_command_line (settings, line, &error)) {
    g_auto (GStrv) words = wpl_shell_split (program, NULL, NULL);
    add_fault (faults,
               words != NULL && *line != '\0' && !g_str_equal (line, program)
                   ? ARGUMENTS_ID
                   : WPL_FIELD_ID_COMMAND,
               error);
  }
  return settings;
}

/* Silent while filling: a button that was disabled for a moment would lose the click on it. */
static void
on_field_changed (WplSessionForm *form)
{
  if (!form->is_filling)
    form->changed (form->owner);
}

void
wpl_session_form_fill (WplSessionForm *form, const WplSettings *settings)
{
  const char *const *command = (const char *const *) settings->command;
  gboolean has_command = command != NULL && command[0] != NULL;
  g_autofree char *program = has_command ? wpl_shell_quote (command[0]) : NULL;
  g_autofree char *arguments = has_command ? wpl_shell_join (command + 1) : NULL;

  form->is_filling = TRUE;
  wpl_form_field_set_text (form->program, program);
  wpl_form_field_set_text (form->arguments, arguments);
  for (const WplOption *option = wpl_options_get_all (); option->id != NULL; option++) {
    g_autofree char *text = wpl_settings_dup_option (settings, option);

    if (is_for_sessions (option))
      wpl_form_field_set_text (g_hash_table_lookup (form->options, option->id), text);
  }
  form->is_filling = FALSE;
  on_field_changed (form);
}

/* Reads a pasted `warpline record …` as that command would. */
static void
unwrap_record_command (WplSettings *settings)
{
  if (g_strv_length (settings->command) < 3 || !g_str_equal (settings->command[1], "record") ||
      !g_str_has_suffix (settings->command[0], "warpline"))
    return;

  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) words = g_strdupv (settings->command + 1);

  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_set_strict_posix (context, TRUE);
  g_option_context_set_main_group (context, wpl_settings_new_option_group (settings));
  if (!g_option_context_parse_strv (context, &words, NULL) || words[1] == NULL)
    return;
  g_strfreev (settings->command);
  settings->command = g_strdupv (words + (g_str_equal (words[1], "--") ? 2 : 1));
}

static gboolean
holds_command_line (WplSessionForm *form)
{
  g_autofree char *directory =
      expand_home (wpl_form_field_get_text (g_hash_table_lookup (form->options, DIRECTORY_ID)));
  g_autofree char *program = dup_program_words (form, directory);
  g_auto (GStrv) words = wpl_shell_split (program, NULL, NULL);

  return words != NULL && g_strv_length (words) > 1;
}

/* Moves the parts of a whole command line from the Program field to their own. */
static void
spread_command_line (WplSessionForm *form)
{
  if (!holds_command_line (form))
    return;

  g_autoptr (GPtrArray) faults = wpl_checks_new ();
  g_autoptr (WplSettings) settings = wpl_session_form_read (form, faults);

  if (faults->len > 0)
    return;
  unwrap_record_command (settings);
  wpl_session_form_fill (form, settings);
  gtk_editable_set_position (wpl_form_field_get_editable (form->program), -1);
}

static gboolean
spread_pasted (gpointer data)
{
  WplSessionForm *form = data;

  form->spread_source = 0;
  if (holds_command_line (form))
    wpl_form_field_set_text (form->arguments, "");
  spread_command_line (form);
  return G_SOURCE_REMOVE;
}

static void
on_program_inserted (WplSessionForm *form, const char *text, int length)
{
  if (!form->is_filling && form->spread_source == 0 && g_utf8_strlen (text, length) > 1)
    form->spread_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, spread_pasted, form, NULL);
}

static void
on_program_left (WplSessionForm *form)
{
  if (form->options != NULL)
    spread_command_line (form);
}

static AdwPreferencesGroup *
add_group (AdwPreferencesPage *page, const char *title)
{
  AdwPreferencesGroup *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);

  adw_preferences_page_add (page, group);
  return group;
}

static void
add_options (WplSessionForm *form, AdwPreferencesGroup *group, WplOptionSection section)
{
  for (const WplOption *option = wpl_options_get_all (); option->id != NULL; option++)
    if (option->section == section && is_for_sessions (option))
      g_hash_table_insert (
          form->options, (gpointer) option->id,
          wpl_form_field_add_option (group, option, G_CALLBACK (on_field_changed), form));
}

static void
on_host_changed (WplSessionForm *form)
{
  WplFormField *directory = g_hash_table_lookup (form->options, DIRECTORY_ID);

  wpl_form_field_show_chooser (form->program, !is_remote (form));
  wpl_form_field_show_chooser (directory, !is_remote (form));
  wpl_form_field_set_title (directory, is_remote (form)
                                           ? _ ("Working directory on the host, if not your home")
                                           : _ (wpl_options_find (DIRECTORY_ID)->label));
}

static void
add_launch_fields (WplSessionForm *form, AdwPreferencesGroup *group)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();

  form->program =
      wpl_form_field_add_entry (group, "program", _ ("Program, or a whole command line"),
                                G_CALLBACK (on_field_changed), form);
  form->arguments = wpl_form_field_add_entry (group, ARGUMENTS_ID, _ ("Arguments"),
                                              G_CALLBACK (on_field_changed), form);
  add_options (form, group, WPL_OPTION_SECTION_LAUNCH);
  wpl_form_field_add_chooser (form->program, _ ("Choose a Program"), GTK_FILE_CHOOSER_ACTION_OPEN);
  wpl_form_field_add_chooser (g_hash_table_lookup (form->options, DIRECTORY_ID),
                              _ ("Choose the Working Directory"),
                              GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);

  form->host = g_hash_table_lookup (form->options, "host");
  wpl_form_field_set_title (form->host, _ ("Host, as you give it to ssh, if not this machine"));
  g_signal_connect_swapped (wpl_form_field_get_editable (form->host), "changed",
                            G_CALLBACK (on_host_changed), form);

  GtkEditable *program = wpl_form_field_get_editable (form->program);
  g_signal_connect_swapped (gtk_editable_get_delegate (program), "insert-text",
                            G_CALLBACK (on_program_inserted), form);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_program_left), form);
  gtk_widget_add_controller (GTK_WIDGET (program), focus);
}

static void
add_session_fields (WplSessionForm *form, AdwPreferencesGroup *group, gboolean is_new)
{
  form->name = wpl_form_field_add_entry (group, "name",
                                         is_new ? _ ("Name, if not the program’s") : _ ("Name"),
                                         G_CALLBACK (on_field_changed), form);
  if (!is_new)
    return;

  g_autofree char *folder = wpl_sessions_dup_default_folder ();
  g_autofree char *shown = wpl_format_path (folder);
  form->location = wpl_form_field_add_entry (group, "location", _ ("Keep the session’s folder in"),
                                             G_CALLBACK (on_field_changed), form);
  wpl_form_field_add_chooser (form->location, _ ("Choose Where to Keep the Session"),
                              GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
  wpl_form_field_set_text (form->location, shown);
}

void
wpl_session_form_init (WplSessionForm *form, AdwPreferencesPage *page, gboolean is_new,
                       WplFormChangedFunc changed, gpointer owner)
{
  form->changed = changed;
  form->owner = owner;
  form->options = g_hash_table_new (g_str_hash, g_str_equal);
  add_launch_fields (form, add_group (page, ""));
  add_options (form, add_group (page, _ ("What to Record")), WPL_OPTION_SECTION_WHAT);
  add_options (form, add_group (page, _ ("When to Record")), WPL_OPTION_SECTION_WHEN);
  add_options (form, add_group (page, _ ("Hardware Counters")), WPL_OPTION_SECTION_COUNTERS);
  add_session_fields (form, add_group (page, _ ("Session")), is_new);
  add_options (form, add_group (page, _ ("Advanced")), WPL_OPTION_SECTION_ADVANCED);
}

void
wpl_session_form_clear (WplSessionForm *form)
{
  g_clear_handle_id (&form->spread_source, g_source_remove);
  g_clear_pointer (&form->options, g_hash_table_unref);
}

char *
wpl_session_form_dup_location (WplSessionForm *form)
{
  const char *text = wpl_form_field_get_text (form->location);

  return *text != '\0' ? expand_home (text) : NULL;
}

WplFormField *
wpl_session_form_find_field (WplSessionForm *form, const WplCheck *check)
{
  WplFormField *field = g_str_equal (check->field, ARGUMENTS_ID)
                            ? form->arguments
                            : g_hash_table_lookup (form->options, check->field);

  if (field != NULL)
    return field;
  /* The rest are about the machine: its driver, its GPUs. */
  return is_remote (form) && !g_str_equal (check->field, WPL_FIELD_ID_COMMAND) ? form->host
                                                                               : form->program;
}

void
wpl_session_form_show_checks (WplSessionForm *form, const GPtrArray *checks)
{
  g_autoptr (GList) fields = g_hash_table_get_values (form->options);

  for (GList *link = fields; link != NULL; link = link->next)
    wpl_form_field_clear_messages (link->data);
  wpl_form_field_clear_messages (form->program);
  wpl_form_field_clear_messages (form->arguments);

  for (guint i = 0; i < checks->len; i++) {
    const WplCheck *check = checks->pdata[i];
    g_autofree char *message = wpl_check_dup_message (check);

    wpl_form_field_add_message (wpl_session_form_find_field (form, check), check->level, message);
  }
}
