#include "ui/session-dialog.h"

#include <glib/gi18n.h>

#include "session/doctor.h"
#include "ui/dialogs.h"
#include "ui/job.h"
#include "ui/session-form.h"

/* Long enough that a path is not called missing after every letter. */
#define CHECK_DELAY_MS 250

struct _WplSessionDialog {
  AdwWindow parent_instance;

  AdwPreferencesPage *page;
  GtkWidget *cancel_button;
  GtkWidget *save_button;
  GtkWidget *record_button;
  GtkWidget *banner;
  GtkLabel *banner_label;
  GtkLabel *command_label;
  GtkWidget *copy_button;
  GtkWidget *check_button;
  AdwToastOverlay *toasts;

  WplSession *session;
  WplSessionForm form;
  gboolean is_ready; /* the form is built, and not yet torn down */
  guint check_source;
  WplJob preflight;
  gboolean is_settled;      /* the messages are those of the present text */
  gboolean records_if_fine; /* Record was pressed, and waits for the preflight */
};

G_DEFINE_FINAL_TYPE (WplSessionDialog, wpl_session_dialog, ADW_TYPE_WINDOW)

static guint saved_signal;

static gboolean
has_command (const WplSettings *settings)
{
  return settings->command != NULL && settings->command[0] != NULL;
}

static WplSession *
store (WplSessionDialog *self, const WplSettings *settings, GError **error)
{
  g_autofree char *name = g_strstrip (g_strdup (wpl_form_field_get_text (self->form.name)));

  if (self->session == NULL) {
    g_autofree char *location = wpl_session_form_dup_location (&self->form);
    return wpl_session_create (*name != '\0' ? name : NULL, location, settings, error);
  }
  if (!wpl_session_set_settings (self->session, settings, error) ||
      (*name != '\0' && !wpl_session_rename (self->session, name, error)))
    return NULL;
  return g_object_ref (self->session);
}

static void
save (WplSessionDialog *self, gboolean should_record)
{
  g_autoptr (GPtrArray) faults = wpl_checks_new ();
  g_autoptr (WplSettings) settings = wpl_session_form_read (&self->form, faults);
  g_autoptr (GError) error = NULL;
  g_autoptr (WplSession) session = store (self, settings, &error);

  if (session == NULL) {
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Save the Session"), error->message);
    return;
  }
  g_signal_emit (self, saved_signal, 0, session, should_record);
  gtk_window_destroy (GTK_WINDOW (self));
}

static gpointer
run_preflight (WplTrace *unused, gpointer settings, GCancellable *cancellable)
{
  GPtrArray *checks = wpl_preflight (settings);

  /* These are about the current folder, where a session saves nothing. */
  for (guint i = checks->len; i > 0; i--)
    if (g_str_equal (((WplCheck *) checks->pdata[i - 1])->field, "output"))
      g_ptr_array_remove_index (checks, i - 1);
  return checks;
}

static void
show_checks (WplSessionDialog *self, const GPtrArray *checks)
{
  wpl_session_form_show_checks (&self->form, checks);
  self->is_settled = TRUE;
}

static void
on_preflight_done (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplSessionDialog *self = owner;
  g_autoptr (GPtrArray) checks = result;
  const WplCheck *fault = wpl_checks_find_error (checks);
  gboolean wants_record = self->records_if_fine;

  self->records_if_fine = FALSE;
  show_checks (self, checks);
  if (wants_record && fault == NULL)
    save (self, TRUE);
  else if (wants_record) /* The reason may have scrolled out of sight. */
    wpl_form_field_focus (wpl_session_form_find_field (&self->form, fault));
}

static gboolean
check (gpointer data)
{
  static const WplJobType type = {run_preflight, on_preflight_done,
                                  (GDestroyNotify) wpl_settings_free,
                                  (GDestroyNotify) g_ptr_array_unref};
  WplSessionDialog *self = data;
  g_autoptr (GPtrArray) faults = wpl_checks_new ();
  g_autoptr (WplSettings) settings = wpl_session_form_read (&self->form, faults);

  g_clear_handle_id (&self->check_source, g_source_remove);
  if (faults->len > 0 || !has_command (settings))
    show_checks (self, faults);
  else
    wpl_job_run (&self->preflight, &type, self, NULL, g_steal_pointer (&settings));
  return G_SOURCE_REMOVE;
}

/* What is amiss on the host, or else that all is well. */
static gpointer
examine_host (WplTrace *unused, gpointer settings, GCancellable *cancellable)
{
  g_autoptr (WplDiagnosis) diagnosis = wpl_doctor_examine (settings, cancellable);
  GPtrArray *checks = g_ptr_array_ref (diagnosis->checks);

  for (guint i = checks->len; i > 0; i--)
    if (((WplCheck *) checks->pdata[i - 1])->level < WPL_CHECK_WARNING)
      g_ptr_array_remove_index (checks, i - 1);
  if (diagnosis->can_record)
    wpl_checks_add (checks, "host", "host", WPL_CHECK_OK, g_strdup (diagnosis->verdict), NULL);
  return checks;
}

/* Only on request: half a name may be another machine's, and logging in may take a password. */
static void
on_check_clicked (WplSessionDialog *self)
{
  static const WplJobType type = {examine_host, on_preflight_done,
                                  (GDestroyNotify) wpl_settings_free,
                                  (GDestroyNotify) g_ptr_array_unref};
  g_autoptr (GPtrArray) faults = wpl_checks_new ();
  WplSettings *settings = wpl_session_form_read (&self->form, faults);

  self->records_if_fine = FALSE;
  g_clear_handle_id (&self->check_source, g_source_remove);
  wpl_checks_add (faults, "host", "connecting", WPL_CHECK_NOTE, g_strdup (_ ("Connecting…")), NULL);
  show_checks (self, faults);
  wpl_job_run (&self->preflight, &type, self, NULL, settings);
}

static void
add_check_button (WplSessionDialog *self)
{
  self->check_button =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("C_heck"), "use-underline", TRUE, "tooltip-text",
                    _ ("Connect, and check the GPU and the program there"), NULL);
  g_signal_connect_swapped (self->check_button, "clicked", G_CALLBACK (on_check_clicked), self);
  wpl_form_field_add_suffix (self->form.host, self->check_button);
}

static void
on_changed (gpointer owner)
{
  WplSessionDialog *self = owner;

  if (!self->is_ready)
    return;

  g_autoptr (GPtrArray) faults = wpl_checks_new ();
  g_autoptr (WplSettings) settings = wpl_session_form_read (&self->form, faults);
  gboolean is_complete = faults->len == 0 && has_command (settings);
  g_autofree char *command = is_complete ? wpl_settings_to_command_line (settings) : NULL;

  gtk_label_set_text (self->command_label, is_complete ? command : "warpline record …");
  gtk_widget_set_visible (self->check_button, settings->host != NULL);
  gtk_widget_set_sensitive (self->copy_button, is_complete);
  gtk_widget_set_sensitive (self->save_button, is_complete);
  gtk_widget_set_sensitive (self->record_button, is_complete);

  self->records_if_fine = FALSE;
  self->is_settled = FALSE;
  wpl_job_cancel (&self->preflight);
  g_clear_handle_id (&self->check_source, g_source_remove);
  self->check_source = g_timeout_add (CHECK_DELAY_MS, check, self);
}

static void
on_save_clicked (WplSessionDialog *self)
{
  save (self, FALSE);
}

static void
on_record_clicked (WplSessionDialog *self)
{
  self->records_if_fine = TRUE;
  check (self);
}

static void
on_copy_clicked (WplSessionDialog *self)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)),
                          gtk_label_get_text (self->command_label));
  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (_ ("The command was copied")));
}

/* Running an untrusted command takes a deliberate press: Enter only cancels. */
static void
warn (WplSessionDialog *self, const char *text)
{
  gtk_label_set_text (self->banner_label, text);
  gtk_widget_show (self->banner);
  gtk_window_set_default_widget (GTK_WINDOW (self), NULL);
  gtk_widget_grab_focus (self->cancel_button);
}

void
wpl_session_dialog_propose (WplSessionDialog *self, const WplSettings *settings, const char *source)
{
  g_autofree char *text = g_strdup_printf (
      _ ("These settings come from “%s”. Read the command below before you record: "
         "it will run with your permissions."),
      source);

  wpl_session_form_fill (&self->form, settings);
  warn (self, text);
}

WplSessionDialog *
wpl_session_dialog_new (GtkWindow *parent, WplSession *session, gboolean may_record)
{
  WplSessionDialog *self =
      g_object_new (WPL_TYPE_SESSION_DIALOG, "transient-for", parent, "title",
                    session != NULL ? _ ("Edit Session") : _ ("New Session"), "default-height",
                    CLAMP (gtk_widget_get_height (GTK_WIDGET (parent)) - 48, 480, 860), NULL);

  g_set_object (&self->session, session);
  wpl_session_form_init (&self->form, self->page, session == NULL, on_changed, self);
  add_check_button (self);
  if (session != NULL) {
    wpl_session_form_fill (&self->form, wpl_session_get_settings (session));
    wpl_form_field_set_text (self->form.name, wpl_session_get_name (session));
  }
  self->is_ready = TRUE;
  on_changed (self);

  gtk_widget_set_visible (self->record_button, may_record);
  gtk_window_set_default_widget (GTK_WINDOW (self),
                                 may_record ? self->record_button : self->save_button);
  gtk_widget_grab_focus (GTK_WIDGET (wpl_form_field_get_editable (self->form.program)));
  if (session != NULL && wpl_session_is_foreign (session))
    warn (self,
          _ ("This session was last saved by someone else, or somewhere else. Read the command "
             "below before you record: it will run with your permissions."));
  return self;
}

static void
wpl_session_dialog_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, WPL_SESSION_DIALOG (object)->is_settled);
}

static void
wpl_session_dialog_dispose (GObject *object)
{
  WplSessionDialog *self = WPL_SESSION_DIALOG (object);

  self->is_ready = FALSE;
  wpl_job_cancel (&self->preflight);
  g_clear_handle_id (&self->check_source, g_source_remove);
  wpl_session_form_clear (&self->form);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (wpl_session_dialog_parent_class)->dispose (object);
}

static void
wpl_session_dialog_class_init (WplSessionDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_session_dialog_dispose;
  G_OBJECT_CLASS (klass)->get_property = wpl_session_dialog_get_property;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1,
      g_param_spec_boolean ("settled", NULL, NULL, FALSE, G_PARAM_READABLE));
  saved_signal = g_signal_new ("saved", WPL_TYPE_SESSION_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 2, WPL_TYPE_SESSION, G_TYPE_BOOLEAN);

  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/session-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, page);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, cancel_button);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, save_button);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, record_button);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, banner);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, banner_label);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, command_label);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, copy_button);
  gtk_widget_class_bind_template_child (widget_class, WplSessionDialog, toasts);
  gtk_widget_class_bind_template_callback (widget_class, on_save_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_record_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_copy_clicked);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
wpl_session_dialog_init (WplSessionDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
