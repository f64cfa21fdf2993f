#include "ui/dialogs.h"

#include <glib/gi18n.h>

#include "base/text.h"

#define MIN_HEADING_WIDTH 100

/* Newer versions of libadwaita keep a large heading, shown only where it fits, beside one that
 * wraps. They measure both at any width, and GTK warns unless the large one can shrink too. */
static void
mend_label_sizes (GtkWidget *dialog)
{
  GObject *label = gtk_widget_get_template_child (dialog, ADW_TYPE_MESSAGE_DIALOG, "heading_label");

  if (!GTK_IS_LABEL (label) || gtk_label_get_wrap (GTK_LABEL (label)))
    return;
  gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_END);

  GtkWidget *heading = gtk_widget_get_parent (GTK_WIDGET (label));
  GtkWidget *body = gtk_widget_get_next_sibling (heading);

  gtk_widget_set_size_request (heading, MIN_HEADING_WIDTH, -1);
  /* GTK also warns when the body, to fill a given height, asks for less width than is needed. */
  if (GTK_IS_LABEL (body))
    gtk_label_set_natural_wrap_mode (GTK_LABEL (body), GTK_NATURAL_WRAP_NONE);
}

AdwMessageDialog *
wpl_dialog_new (GtkWidget *parent, const char *heading, const char *body)
{
  g_autofree char *safe_heading = wpl_text_make_safe (heading);
  g_autofree char *safe_body = body != NULL ? wpl_text_make_safe_lines (body) : NULL;
  GtkWidget *dialog =
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (parent)), safe_heading, safe_body);

  mend_label_sizes (dialog);
  return ADW_MESSAGE_DIALOG (dialog);
}

void
wpl_dialog_show_error (GtkWidget *parent, const char *heading, const char *body)
{
  AdwMessageDialog *dialog = wpl_dialog_new (parent, heading, body);

  adw_message_dialog_add_response (dialog, "close", _ ("_Close"));
  adw_message_dialog_set_default_response (dialog, "close");
  gtk_window_present (GTK_WINDOW (dialog));
}

AdwMessageDialog *
wpl_dialog_ask (GtkWidget *parent, const char *heading, const char *body, const char *accept_label,
                AdwResponseAppearance appearance)
{
  AdwMessageDialog *dialog = wpl_dialog_new (parent, heading, body);

  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "accept", accept_label, NULL);
  adw_message_dialog_set_response_appearance (dialog, "accept", appearance);
  adw_message_dialog_set_default_response (
      dialog, appearance == ADW_RESPONSE_DESTRUCTIVE ? "close" : "accept");
  gtk_window_present (GTK_WINDOW (dialog));
  return dialog;
}

typedef struct {
  GtkWidget *owner;
  WplChosenFunc chosen;
  WplAllChosenFunc all_chosen;
} Choice;

static void
on_chooser_response (GtkFileChooser *chooser, int response, Choice *choice)
{
  g_autoptr (GListModel) files =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files (chooser) : NULL;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (guint i = 0; files != NULL && i < g_list_model_get_n_items (files); i++) {
    g_autoptr (GFile) file = g_list_model_get_item (files, i);

    if (g_file_peek_path (file) != NULL)
      g_ptr_array_add (paths, g_file_get_path (file));
    else
      wpl_dialog_show_error (choice->owner, _ ("Not a Local File"),
                             _ ("Mount its location, or copy it to this machine first."));
  }
  if (paths->len > 1)
    choice->all_chosen (choice->owner, (const char *const *) paths->pdata);
  else if (paths->len == 1)
    choice->chosen (choice->owner, paths->pdata[0]);
  g_object_set_data (G_OBJECT (choice->owner), "chooser", NULL);
}

GtkFileChooser *
wpl_chooser_new (GtkWidget *owner, const char *title, GtkFileChooserAction action,
                 const char *accept_label, WplChosenFunc chosen)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
      title, GTK_WINDOW (gtk_widget_get_root (owner)), action, accept_label, NULL);
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){owner, chosen};
  g_object_set_data_full (G_OBJECT (chooser), "choice", choice, g_free);
  g_object_set_data_full (G_OBJECT (owner), "chooser", chooser, g_object_unref);
  g_signal_connect (chooser, "response", G_CALLBACK (on_chooser_response), choice);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  return GTK_FILE_CHOOSER (chooser);
}

void
wpl_chooser_allow_several (GtkFileChooser *chooser, WplAllChosenFunc all_chosen)
{
  Choice *choice = g_object_get_data (G_OBJECT (chooser), "choice");

  choice->all_chosen = all_chosen;
  gtk_file_chooser_set_select_multiple (chooser, TRUE);
}

void
wpl_chooser_show (GtkFileChooser *chooser, const char *folder)
{
  g_autoptr (GFile) start = g_file_new_for_path (folder != NULL ? folder : ".");

  gtk_file_chooser_set_current_folder (chooser, start, NULL);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

char *
wpl_format_path (const char *path)
{
  const char *home = g_get_home_dir ();
  size_t length = strlen (home);

  if (length < 2 || !g_str_has_prefix (path, home) || (path[length] != '/' && path[length] != '\0'))
    return wpl_text_from_path (path);

  g_autofree char *shortened = g_strconcat ("~", path + length, NULL);
  return wpl_text_from_path (shortened);
}

char *
wpl_format_moment (gint64 seconds_since_1970)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autoptr (GDateTime) then = g_date_time_new_from_unix_local (seconds_since_1970);

  if (then == NULL)
    return g_strdup ("");
  /* Translators: these three are formats of g_date_time_format(). xgettext:no-c-format */
  const char *format = _ ("%-d %b %Y");
  if (g_date_time_get_year (now) == g_date_time_get_year (then))
    /* xgettext:no-c-format */
    format = g_date_time_get_day_of_year (now) == g_date_time_get_day_of_year (then) ? _ ("%H:%M")
                                                                                     : _ ("%-d %b");
  return g_date_time_format (then, format);
}

void
wpl_widget_set_name_and_tooltip (GtkWidget *widget, const char *name)
{
  gtk_widget_set_tooltip_text (widget, name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void
wpl_list_box_clear (GtkListBox *list)
{
  GtkListBoxRow *row = NULL;

  while ((row = gtk_list_box_get_row_at_index (list, 0)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (row));
}
