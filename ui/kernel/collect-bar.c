#include "ui/kernel/collect-bar.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/text.h"
#include "import/cache.h"
#include "session/collection.h"
#include "ui/console.h"
#include "ui/dialogs.h"

#define MAX_NAME_CELLS 60

/* The scrolled window takes the height that the label has at its natural width, so that must be the
 * one it gets. */
#define COMMAND_CHARS 60

struct _WplCollectBar {
  GtkBox parent_instance;
  GtkLabel *label;
  GtkProgressBar *progress;
  GtkButton *button;
  GtkWidget *output_button;
  GtkWidget *output;

  WplDocument *document;
  WplSettings *settings;
  WplId site;
  WplEvent launch; /* its site is 0 for none */
  WplCollection *collection;
  WplConsole *console;
  GString *notices;
  gboolean is_cancelled;
};

static GParamSpec *running_prop;

G_DEFINE_FINAL_TYPE (WplCollectBar, wpl_collect_bar, GTK_TYPE_BOX)

static void
say (WplCollectBar *self, const char *text, gboolean is_trouble)
{
  g_autofree char *safe = wpl_text_make_safe_lines (text);
  gboolean is_running = self->collection != NULL;

  gtk_label_set_text (self->label, safe);
  gtk_widget_set_css_classes (gtk_widget_get_parent (GTK_WIDGET (self->label)),
                              (const char *[]){"banner", is_trouble ? "trouble" : NULL, NULL});
  gtk_widget_set_visible (GTK_WIDGET (self->progress), is_running);
  gtk_widget_set_visible (self->output_button, self->console != NULL);
  gtk_button_set_label (self->button, !is_running          ? _ ("Dismiss")
                                      : self->is_cancelled ? _ ("Force Stop")
                                                           : _ ("Cancel"));
  gtk_widget_set_visible (GTK_WIDGET (self), *text != '\0');
}

static void
on_progress (WplCollectBar *self, double fraction, const char *step)
{
  gtk_progress_bar_set_fraction (self->progress, fraction);
  if (!self->is_cancelled)
    say (self, step, FALSE);
}

static void
on_notice (WplCollectBar *self, const char *text)
{
  g_string_append_printf (self->notices, "%s%s", self->notices->len > 0 ? " " : "", text);
  wpl_console_add_notice (self->console, text);
}

static void
on_input (WplCollectBar *self, const char *text)
{
  WplRun *run = self->collection != NULL ? wpl_collection_get_run (self->collection) : NULL;

  if (run != NULL)
    wpl_run_send_input (run, text, strlen (text));
}

static void
on_finished (WplCollectBar *self)
{
  g_autoptr (WplCollection) collection = g_steal_pointer (&self->collection);
  const GError *error = wpl_collection_get_error (collection);
  gboolean was_cancelled = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  say (self,
       was_cancelled   ? ""
       : error != NULL ? error->message
                       : self->notices->str,
       error != NULL);
  wpl_console_set_takes_input (self->console, FALSE);
  if (was_cancelled || error == NULL)
    wpl_document_show_message (self->document, was_cancelled ? _ ("Collecting was cancelled")
                                                             : _ ("Counters collected"));
  wpl_document_reload (self->document);
  g_object_notify_by_pspec (G_OBJECT (self), running_prop);
}

static void
start (WplCollectBar *self)
{
  if (self->collection != NULL)
    return;
  self->is_cancelled = FALSE;
  self->console = wpl_console_new ();
  g_string_truncate (self->notices, 0);
  adw_bin_set_child (ADW_BIN (self->output), GTK_WIDGET (self->console));
  wpl_console_set_takes_input (self->console, TRUE);
  g_signal_connect_swapped (self->console, "input", G_CALLBACK (on_input), self);

  self->collection = wpl_collection_start_for_kernel (
      wpl_document_get_trace (self->document), self->settings, self->site,
      self->launch.site != 0 ? &self->launch : NULL, WPL_RUN_CONSOLE);
  g_object_connect (self->collection, "swapped-object-signal::progress", on_progress, self,
                    "swapped-object-signal::notice", on_notice, self,
                    "swapped-object-signal::finished", on_finished, self,
                    "swapped-object-signal::output", wpl_console_add_output, self->console, NULL);
  on_progress (self, 0, _ ("Starting the program…"));
  g_object_notify_by_pspec (G_OBJECT (self), running_prop);
}

static void
on_clicked (WplCollectBar *self)
{
  if (self->collection == NULL) {
    gtk_widget_hide (GTK_WIDGET (self));
    return;
  }
  self->is_cancelled = TRUE;
  say (self, _ ("Stopping…"), FALSE);
  wpl_collection_cancel (self->collection);
}

/* A trace may come from anyone, so all that would run is shown whole. */
static GtkWidget *
new_command_view (const WplSettings *settings)
{
  g_autofree char *command = wpl_settings_to_command_line (settings);
  g_autofree char *safe = wpl_text_make_safe (command);
  GtkWidget *label = g_object_new (
      GTK_TYPE_LABEL, "label", safe, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0,
      "width-chars", COMMAND_CHARS, "max-width-chars", COMMAND_CHARS, "css-classes",
      (const char *[]){"monospace", "caption", "rerun-command", NULL}, NULL);

  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", label, "hscrollbar-policy",
                       GTK_POLICY_NEVER, "propagate-natural-height", TRUE, "max-content-height",
                       200, "overlay-scrolling", FALSE, NULL);
}

/* A compressed trace is read from a copy in the cache, where whatever was added would be lost. */
static WplSettings *
dup_settings (WplTrace *trace, GError **error)
{
  g_autoptr (WplSettings) settings = wpl_collection_dup_settings (trace, error);
  g_autofree char *folder = g_path_get_dirname (wpl_trace_get_path (trace));
  g_autofree char *cache = wpl_cache_dup_folder ();

  if (settings == NULL || g_strcmp0 (folder, cache) != 0)
    return g_steal_pointer (&settings);
  g_set_error_literal (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                       _ ("Nothing can be added to a compressed trace. Unpack it first."));
  return NULL;
}

void
wpl_collect_bar_offer (WplCollectBar *self, WplDocument *document, WplId site,
                       const WplEvent *launch)
{
  WplTrace *trace = wpl_document_get_trace (document);
  g_autoptr (GError) error = NULL;

  if (self->collection != NULL)
    return;
  g_set_object (&self->document, document);
  g_clear_pointer (&self->settings, wpl_settings_free);
  self->settings = dup_settings (trace, &error);
  self->site = site;
  self->launch = launch != NULL ? *launch : (WplEvent){0};
  if (self->settings == NULL) {
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Cannot Collect Counters"), error->message);
    return;
  }

  g_autofree char *safe = wpl_text_make_safe (wpl_trace_get_site_short_name (trace, site));
  g_autofree char *name = wpl_text_ellipsize (safe, MAX_NAME_CELLS);
  g_autofree char *body = g_strdup_printf (
      self->settings->instruction_counts || self->settings->replay == WPL_REPLAY_APPLICATION
          ? _ ("To measure “%s”, the program runs several more times. The results are added to "
               "this trace, and its timeline stays as it is.")
          : _ ("To measure “%s”, the program runs two more times: once for the counters, and once "
               "for the hot lines. The results are added to this trace, and its timeline stays as "
               "it is."),
      name);
  AdwMessageDialog *dialog = wpl_dialog_ask (GTK_WIDGET (self), _ ("Run the Program Again?"), body,
                                             _ ("C_ollect"), ADW_RESPONSE_SUGGESTED);

  adw_message_dialog_set_extra_child (dialog, new_command_view (self->settings));
  g_signal_connect_object (dialog, "response::accept", G_CALLBACK (start), self, G_CONNECT_SWAPPED);
}

static void
wpl_collect_bar_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, WPL_COLLECT_BAR (object)->collection != NULL);
}

/* Nobody else wants this run, so it must not outlive its tab. */
static void
wpl_collect_bar_dispose (GObject *object)
{
  WplCollectBar *self = WPL_COLLECT_BAR (object);

  if (self->collection != NULL) {
    g_signal_handlers_disconnect_by_data (self->collection, self);
    g_signal_connect (self->collection, "finished", G_CALLBACK (g_object_unref), NULL);
    wpl_collection_cancel (g_steal_pointer (&self->collection));
  }
  g_clear_object (&self->document);
  G_OBJECT_CLASS (wpl_collect_bar_parent_class)->dispose (object);
}

static void
wpl_collect_bar_finalize (GObject *object)
{
  WplCollectBar *self = WPL_COLLECT_BAR (object);

  g_clear_pointer (&self->settings, wpl_settings_free);
  g_string_free (self->notices, TRUE);
  G_OBJECT_CLASS (wpl_collect_bar_parent_class)->finalize (object);
}

static void
wpl_collect_bar_class_init (WplCollectBarClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = wpl_collect_bar_get_property;
  object_class->dispose = wpl_collect_bar_dispose;
  object_class->finalize = wpl_collect_bar_finalize;
  running_prop = g_param_spec_boolean ("running", NULL, NULL, FALSE, G_PARAM_READABLE);
  g_object_class_install_property (object_class, 1, running_prop);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               WPL_RESOURCES "/kernel/collect-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, WplCollectBar, label);
  gtk_widget_class_bind_template_child (widget_class, WplCollectBar, progress);
  gtk_widget_class_bind_template_child (widget_class, WplCollectBar, button);
  gtk_widget_class_bind_template_child (widget_class, WplCollectBar, output_button);
  gtk_widget_class_bind_template_child (widget_class, WplCollectBar, output);
  gtk_widget_class_bind_template_callback (widget_class, on_clicked);
}

static void
wpl_collect_bar_init (WplCollectBar *self)
{
  self->notices = g_string_new (NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
}
