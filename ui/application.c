#include "ui/application.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <signal.h>

#include "config.h"
#include "ui/dialogs.h"
#include "ui/display.h"
#include "ui/help.h"
#include "ui/job.h"
#include "ui/ssh-questions.h"
#include "ui/tab.h"
#include "ui/window.h"

#define EXIT_USAGE 2
#define N_PAGE_KEYS 9
#define MAX_EXIT_WAIT_MS 2000

struct _WplApplication {
  AdwApplication parent_instance;

  /* From the command line. */
  GStrv files;
  WplSettings *settings; /* its command is NULL without --record */
  gboolean runs_example;

  WplPreferences *preferences;
  WplWindow *window; /* weak */
};

G_DEFINE_FINAL_TYPE (WplApplication, wpl_application, ADW_TYPE_APPLICATION)

static const struct {
  const char *action;
  const char *keys[3];
} accelerators[] = {
    {"app.help", {"F1"}},
    {"app.quit", {"<Control>q"}},
    {"app.shortcuts", {"<Control>question"}},
    {"win.close-tab", {"<Control>w"}},
    {"win.edit-session", {"<Control>e"}},
    {"win.find", {"<Control>f"}},
    {"win.find-next", {"<Control>g", "F3"}},
    {"win.find-previous", {"<Control><Shift>g", "<Shift>F3"}},
    {"win.focus-timeline", {"<Control>t"}},
    {"win.new-session", {"<Control>n"}},
    {"win.open", {"<Control>o"}},
    {"win.record", {"<Control>r"}},
    {"win.show-inspector", {"<Shift>F9"}},
    {"win.show-panel", {"<Control>F9"}},
    {"win.show-sidebar", {"F9"}},
    {"win.stop", {"<Control>period"}},
};

static void
show_help (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  wpl_help_show (GTK_WINDOW (WPL_APPLICATION (self)->window));
}

static void
show_shortcuts (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (WPL_RESOURCES "/shortcuts.ui");
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "shortcuts"));

  /* Only now, since GTK 4.8 shuffles the groups whenever one is added to several pages. */
  g_object_set (gtk_builder_get_object (builder, "section"), "max-height", 12, NULL);
  gtk_window_set_transient_for (window, GTK_WINDOW (WPL_APPLICATION (self)->window));
  gtk_window_present (window);
}

static void
show_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_show_about_window (GTK_WINDOW (WPL_APPLICATION (self)->window), "application-name",
                         g_get_application_name (), "application-icon", WPL_APP_ID, "version",
                         WPL_VERSION, "developer-name", _ ("A visual profiler for CUDA programs"),
                         "license-type", GTK_LICENSE_MIT_X11, NULL);
}

static void
quit (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_window_close (GTK_WINDOW (WPL_APPLICATION (self)->window));
}

static gboolean
on_terminated (gpointer data)
{
  WplApplication *self = data;

  if (self->window != NULL)
    wpl_window_stop_and_close (self->window);
  return G_SOURCE_CONTINUE;
}

static void
apply_style (WplApplication *self)
{
  g_autofree char *style = NULL;

  g_object_get (self->preferences, "style", &style, NULL);
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      g_str_equal (style, "light")  ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                      : g_str_equal (style, "dark") ? ADW_COLOR_SCHEME_FORCE_DARK
                                                                    : ADW_COLOR_SCHEME_DEFAULT);
}

static void
set_accelerators (GtkApplication *application)
{
  for (size_t i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (application, accelerators[i].action,
                                           accelerators[i].keys);
  for (int page = 0; page < N_PAGE_KEYS; page++) {
    int position = page == N_PAGE_KEYS - 1 ? WPL_TAB_LAST_PAGE : page;
    g_autofree char *action = g_strdup_printf ("win.focus-page(%d)", position);
    g_autofree char *key = g_strdup_printf ("<Control>%d", page + 1);
    gtk_application_set_accels_for_action (application, action, (const char *[]){key, NULL});
  }
}

static void
wpl_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
      {"about", show_about},
      {"help", show_help},
      {"quit", quit},
      {"shortcuts", show_shortcuts},
  };

  G_APPLICATION_CLASS (wpl_application_parent_class)->startup (application);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  set_accelerators (GTK_APPLICATION (application));
  wpl_display_load_styles ();
  wpl_display_mend_lists ();
  wpl_display_mend_motion ();
  wpl_ssh_questions_listen (GTK_APPLICATION (application));
  gtk_window_set_default_icon_name (WPL_APP_ID);
  g_unix_signal_add (SIGINT, on_terminated, application);
  g_unix_signal_add (SIGTERM, on_terminated, application);
}

static void
wpl_application_activate (GApplication *application)
{
  WplApplication *self = WPL_APPLICATION (application);
  g_autofree char *problem = NULL;

  if (self->window != NULL)
    return;
  self->preferences = wpl_preferences_load (&problem);
  g_signal_connect_swapped (self->preferences, "notify::style", G_CALLBACK (apply_style), self);
  apply_style (self);

  g_set_weak_pointer (&self->window,
                      wpl_window_new (GTK_APPLICATION (application), self->preferences));
  for (char **file = self->files; file != NULL && *file != NULL; file++) {
    g_autoptr (GFile) location = g_file_new_for_commandline_arg (*file);
    const char *path = g_file_peek_path (location);
    g_autofree char *typed = *file;

    *file = g_canonicalize_filename (path != NULL ? path : typed, NULL);
  }
  if (self->files != NULL)
    wpl_window_open_several (self->window, (const char *const *) self->files);
  if (self->settings->command != NULL)
    wpl_window_record (self->window, self->settings);
  if (self->runs_example)
    wpl_window_run_example (self->window);

  gtk_window_present (GTK_WINDOW (self->window));
  if (problem != NULL)
    wpl_dialog_show_error (GTK_WIDGET (self->window), _ ("The Layout Was Reset"), problem);
}

static void
note_timeout (gpointer has_passed)
{
  *(gboolean *) has_passed = TRUE;
}

/* Cancelled conversions and exports need a moment to remove their temporary files. */
static void
wait_for_jobs (void)
{
  gboolean has_passed = FALSE;
  guint timeout = g_timeout_add_once (MAX_EXIT_WAIT_MS, note_timeout, &has_passed);

  while (wpl_job_count_running () > 0 && !has_passed)
    g_main_context_iteration (NULL, TRUE);
  if (!has_passed)
    g_source_remove (timeout);
}

static void
wpl_application_shutdown (GApplication *application)
{
  WplApplication *self = WPL_APPLICATION (application);

  if (self->preferences != NULL)
    wpl_preferences_save (self->preferences);
  wait_for_jobs ();
  G_APPLICATION_CLASS (wpl_application_parent_class)->shutdown (application);
}

/* Returns an exit status, or -1 to go on. */
static int
parse_command_line (WplApplication *self, GStrv *arguments)
{
  gboolean records = FALSE, shows_version = FALSE;
  const GOptionEntry entries[] = {
      {"record", 0, 0, G_OPTION_ARG_NONE, &records, N_ ("Record COMMAND at once, in a session")},
      {"example", 0, 0, G_OPTION_ARG_NONE, &self->runs_example,
       N_ ("Record the bundled example or, without a GPU, open a recording of it")},
      {"version", 0, 0, G_OPTION_ARG_NONE, &shows_version, N_ ("Print the version")},
      {NULL},
  };
  g_autoptr (GOptionContext) context =
      g_option_context_new (_ ("[FILE…]\n  warpline-gui --record [OPTION…] [--] COMMAND…"));
  g_autoptr (GError) error = NULL;

  g_option_context_set_summary (context, _ ("Opens traces and sessions in Warpline’s window."));
  g_option_context_set_strict_posix (context, TRUE);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  g_option_context_add_group (context, wpl_settings_new_option_group (self->settings));
  if (!g_option_context_parse_strv (context, arguments, &error)) {
    g_printerr (_ ("warpline-gui: %s. See “warpline-gui --help”.\n"), error->message);
    return EXIT_USAGE;
  }
  if (shows_version) {
    g_print ("warpline-gui %s\n", WPL_VERSION);
    return EXIT_SUCCESS;
  }

  char **rest = *arguments + (g_strcmp0 ((*arguments)[1], "--") == 0 ? 2 : 1);
  if (records && (*rest == NULL || self->settings->output != NULL)) {
    g_printerr (_ ("warpline-gui: --record takes a command and no --output, as in “warpline-gui "
                   "--record ./app”.\n"));
    return EXIT_USAGE;
  }
  *(records ? &self->settings->command : &self->files) = g_strdupv (rest);
  return -1;
}

static gboolean
wpl_application_local_command_line (GApplication *application, char ***arguments, int *status)
{
  g_autoptr (GError) error = NULL;

  *status = parse_command_line (WPL_APPLICATION (application), arguments);
  if (*status >= 0)
    return TRUE;

  *status = EXIT_USAGE;
  if (!wpl_display_open ()) {
    g_printerr (
        _ ("warpline-gui: There is no display to open the window on. Connect with “ssh -X”, "
           "or use “warpline summary FILE” in the terminal.\n"));
  } else if (!g_application_register (application, NULL, &error)) {
    g_printerr ("warpline-gui: %s\n", error->message);
  } else {
    g_application_activate (application);
    *status = EXIT_SUCCESS;
  }
  return TRUE;
}

WplApplication *
wpl_application_new (void)
{
  g_set_application_name ("Warpline");
  return g_object_new (WPL_TYPE_APPLICATION, "application-id", WPL_APP_ID, "flags",
                       G_APPLICATION_NON_UNIQUE, NULL);
}

static void
wpl_application_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, wpl_job_count_running ());
}

static void
wpl_application_finalize (GObject *object)
{
  WplApplication *self = WPL_APPLICATION (object);

  g_clear_weak_pointer (&self->window);
  g_clear_object (&self->preferences);
  wpl_settings_free (self->settings);
  g_strfreev (self->files);
  G_OBJECT_CLASS (wpl_application_parent_class)->finalize (object);
}

static void
wpl_application_class_init (WplApplicationClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  object_class->get_property = wpl_application_get_property;
  object_class->finalize = wpl_application_finalize;
  application_class->local_command_line = wpl_application_local_command_line;
  application_class->startup = wpl_application_startup;
  application_class->activate = wpl_application_activate;
  application_class->shutdown = wpl_application_shutdown;
  g_object_class_install_property (
      object_class, 1,
      g_param_spec_uint ("running-jobs", NULL, NULL, 0, G_MAXUINT, 0, G_PARAM_READABLE));
}

static void
wpl_application_init (WplApplication *self)
{
  self->settings = wpl_settings_new ();
}
