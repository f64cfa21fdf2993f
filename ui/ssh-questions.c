#include "ui/ssh-questions.h"

#include <glib/gi18n.h>

#include "session/remote/askpass.h"
#include "ui/dialogs.h"

#define DIALOG_WIDTH_PX 560 /* holds a fingerprint on one line */

/* The dialog that is on top, or else the window: a question must not appear behind either. */
static GtkWidget *
find_parent (GtkApplication *application)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint i = g_list_model_get_n_items (windows); i > 0; i--) {
    g_autoptr (GtkWindow) window = g_list_model_get_item (windows, i - 1);

    if (gtk_window_get_modal (window) && gtk_widget_get_visible (GTK_WIDGET (window)) &&
        !ADW_IS_MESSAGE_DIALOG (window))
      return GTK_WIDGET (window);
  }
  return GTK_WIDGET (gtk_application_get_active_window (application));
}

static void
refuse (gpointer question)
{
  wpl_question_answer (question, NULL);
}

static void
on_response (AdwMessageDialog *dialog, const char *response)
{
  WplQuestion *question = g_object_steal_data (G_OBJECT (dialog), "question");
  GtkWidget *entry = adw_message_dialog_get_extra_child (dialog);

  if (question == NULL)
    return;
  if (!g_str_equal (response, "accept"))
    refuse (question);
  else
    wpl_question_answer (question, entry ? gtk_editable_get_text (GTK_EDITABLE (entry)) : "yes");
}

static AdwMessageDialog *
ask_secret (GtkWidget *parent, const char *text)
{
  AdwMessageDialog *dialog = wpl_dialog_ask (parent, _ ("Log In to the Host"), text, _ ("_Log In"),
                                             ADW_RESPONSE_SUGGESTED);
  g_autoptr (GtkEntryBuffer) locked = gtk_password_entry_buffer_new ();
  /* In GTK 4.8, a GtkPasswordEntry in a dialog still hears the keyboard after it has gone. */
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "buffer", locked, "visibility", FALSE, "input-purpose",
                    GTK_INPUT_PURPOSE_PASSWORD, "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  adw_message_dialog_set_extra_child (dialog, entry);
  gtk_widget_grab_focus (entry);
  return dialog;
}

/* Trust takes a deliberate press: Enter only cancels. */
static AdwMessageDialog *
ask_about_key (GtkWidget *parent, const char *text)
{
  const char *choices = g_strrstr (text, "(yes/no");
  const char *last_line = g_strrstr_len (text, choices ? choices - text : 0, "\n");
  g_autoptr (GString) facts = g_string_new_len (text, last_line ? last_line - text : -1);

  g_string_replace (facts, " SHA256:", "\nSHA256:", 0);
  g_autofree char *body =
      g_strjoin ("\n\n", facts->str,
                 _ ("Go on only if the host’s administrator gives the same fingerprint."), NULL);
  AdwMessageDialog *dialog = wpl_dialog_ask (parent, _ ("Trust This Host?"), body,
                                             _ ("_Trust and Connect"), ADW_RESPONSE_DESTRUCTIVE);

  adw_message_dialog_set_response_appearance (dialog, "accept", ADW_RESPONSE_DEFAULT);
  gtk_widget_set_size_request (GTK_WIDGET (dialog), DIALOG_WIDTH_PX, -1);
  return dialog;
}

static AdwMessageDialog *
show (GtkWidget *parent, const WplQuestion *question)
{
  if (question->kind == WPL_QUESTION_SECRET)
    return ask_secret (parent, question->text);
  if (question->kind == WPL_QUESTION_HOST_KEY)
    return ask_about_key (parent, question->text);
  return wpl_dialog_ask (parent, _ ("Log In to the Host"), question->text,
                         question->kind == WPL_QUESTION_CONFIRM ? _ ("_Allow") : _ ("_OK"),
                         ADW_RESPONSE_DEFAULT);
}

static void
on_question (WplQuestion *question, gpointer application)
{
  GtkWidget *parent = find_parent (application);

  if (parent == NULL) {
    refuse (question);
    return;
  }

  AdwMessageDialog *dialog = show (parent, question);
  g_object_set_data_full (G_OBJECT (dialog), "question", question, refuse);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), NULL);
  g_signal_connect_object (question->withdrawn, "cancelled", G_CALLBACK (gtk_window_close), dialog,
                           G_CONNECT_SWAPPED);
}

void
wpl_ssh_questions_listen (GtkApplication *application)
{
  wpl_askpass_listen (on_question, application);
}
