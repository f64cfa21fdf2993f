#include "ui/form-field.h"

#include <glib/gi18n.h>

#include "session/shell.h"
#include "ui/dialogs.h"
#include "ui/machine.h"

#define ENTRY_NATURAL_CHARS 100

struct WplFormField {
  const WplOption *option; /* NULL for a plain entry */
  GtkWidget *row;
  GtkWidget *control; /* a GtkEditable, a GtkSwitch or an AdwComboRow */
  GtkWidget *message_row;
  GtkImage *message_icon;
  GtkLabel *message_label;
  WplCheckLevel level;
  GtkWidget *chooser_button;
  GtkFileChooserAction chooser_action;
};

static WplFormField *
add_field (AdwPreferencesGroup *group, const char *id, GtkWidget *row, GtkWidget *control)
{
  WplFormField *field = g_new0 (WplFormField, 1);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);
  g_autofree char *message_id = g_strconcat (id, "-message", NULL);

  field->row = row;
  field->control = control;
  field->message_icon = g_object_new (GTK_TYPE_IMAGE, "valign", GTK_ALIGN_START, NULL);
  field->message_label = g_object_new (GTK_TYPE_LABEL, "name", message_id, "xalign", 0.0, "wrap",
                                       TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
  /* Tab steps over an insensitive row. At one that merely refuses the focus, it leaves the list. */
  field->message_row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE,
                                     "sensitive", FALSE, "visible", FALSE, NULL);
  gtk_widget_add_css_class (field->message_row, "field-message");
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (field->message_icon));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (field->message_label));

  gtk_widget_set_name (control, id);
  g_object_set_data_full (G_OBJECT (row), "field", field, g_free);
  adw_preferences_group_add (group, row);
  /* The group puts only rows of its own sort into its list. */
  gtk_list_box_append (GTK_LIST_BOX (gtk_widget_get_parent (row)), field->message_row);
  return field;
}

static void
activate_default (GtkWidget *widget)
{
  gtk_widget_activate_default (widget);
}

WplFormField *
wpl_form_field_add_entry (AdwPreferencesGroup *group, const char *id, const char *title,
                          GCallback changed, gpointer owner)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ENTRY_ROW, "title", title, NULL);

  /* Ask for all of the page's width. With less, libadwaita 1.7 measures the form at two widths,
   * and GTK warns when the heights disagree. */
  gtk_editable_set_max_width_chars (GTK_EDITABLE (row), ENTRY_NATURAL_CHARS);
  g_signal_connect_swapped (row, "changed", changed, owner);
  g_signal_connect (row, "entry-activated", G_CALLBACK (activate_default), NULL);
  return add_field (group, id, row, row);
}

/* libadwaita cuts a choice off after about 20 characters, even in the list. */
static void
allow_whole_text (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *label = gtk_widget_get_first_child (gtk_list_item_get_child (item));

  if (GTK_IS_LABEL (label))
    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_NONE);
}

static GtkWidget *
new_choice_row (const WplOption *option)
{
  g_autoptr (GtkStringList) labels = gtk_string_list_new (NULL);
  AdwComboRow *row = ADW_COMBO_ROW (adw_combo_row_new ());

  for (const WplOptionChoice *choice = option->choices; choice->id != NULL; choice++)
    gtk_string_list_append (labels, _ (choice->label));
  g_signal_connect (adw_combo_row_get_factory (row), "bind", G_CALLBACK (allow_whole_text), NULL);
  adw_combo_row_set_model (row, G_LIST_MODEL (labels));
  return GTK_WIDGET (row);
}

static GtkWidget *
new_control (const WplOption *option)
{
  if (option->type == WPL_OPTION_SWITCH)
    return g_object_new (GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL);
  return g_object_new (GTK_TYPE_ENTRY, "valign", GTK_ALIGN_CENTER, "activates-default", TRUE,
                       "width-chars", option->type == WPL_OPTION_TIME ? 8 : 18, "max-width-chars",
                       1, "placeholder-text",
                       option->type == WPL_OPTION_TIME ? _ ("Not set") : NULL, NULL);
}

static WplFormField *
add_described_option (AdwPreferencesGroup *group, const WplOption *option, GCallback changed,
                      gpointer owner)
{
  gboolean is_choice = option->type == WPL_OPTION_CHOICE;
  GtkWidget *row = is_choice ? new_choice_row (option) : adw_action_row_new ();
  GtkWidget *control = is_choice ? row : new_control (option);
  const char *signal = option->type == WPL_OPTION_SWITCH ? "notify::active" : "changed";

  g_object_set (row, "use-markup", FALSE, NULL);
  g_object_set (row, "title", _ (option->label), "subtitle", _ (option->description), NULL);
  if (!is_choice) {
    adw_action_row_add_suffix (ADW_ACTION_ROW (row), control);
    adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), control);
    gtk_widget_set_focusable (row, FALSE);
  }
  g_signal_connect_swapped (control, is_choice ? "notify::selected" : signal, changed, owner);
  return add_field (group, option->id, row, control);
}

WplFormField *
wpl_form_field_add_option (AdwPreferencesGroup *group, const WplOption *option, GCallback changed,
                           gpointer owner)
{
  WplFormField *field = NULL;

  if (option->type == WPL_OPTION_ENVIRONMENT) {
    field = wpl_form_field_add_entry (group, option->id, _ ("Environment, as NAME=value words"),
                                      changed, owner);
    gtk_widget_set_tooltip_text (field->row, _ (option->description));
  } else if (option->section == WPL_OPTION_SECTION_LAUNCH && option->type == WPL_OPTION_TEXT) {
    field = wpl_form_field_add_entry (group, option->id, _ (option->label), changed, owner);
  } else {
    field = add_described_option (group, option, changed, owner);
  }
  field->option = option;
  return field;
}

GtkEditable *
wpl_form_field_get_editable (WplFormField *field)
{
  return GTK_IS_EDITABLE (field->control) ? GTK_EDITABLE (field->control) : NULL;
}

static void
on_chosen (gpointer row, const char *path)
{
  WplFormField *field = g_object_get_data (row, "field");
  /* A program is a word of a command line, and a folder is only itself. */
  g_autofree char *text = field->chooser_action == GTK_FILE_CHOOSER_ACTION_OPEN
                              ? wpl_shell_quote (path)
                              : g_filename_display_name (path);

  wpl_form_field_set_text (field, text);
  gtk_editable_set_position (GTK_EDITABLE (field->control), -1);
}

static void
on_chooser_clicked (GtkWidget *button, WplFormField *field)
{
  const char *text = wpl_form_field_get_text (field);
  gboolean wants_file = field->chooser_action == GTK_FILE_CHOOSER_ACTION_OPEN;
  g_autofree char *folder = wants_file ? g_path_get_dirname (text) : g_strdup (text);
  g_autofree char *title = NULL;

  g_object_get (button, "tooltip-text", &title, NULL);
  /* No filter: programs have no extension, and may be scripts or links. */
  wpl_chooser_show (
      wpl_chooser_new (field->row, title, field->chooser_action, _ ("_Select"), on_chosen),
      g_file_test (folder, G_FILE_TEST_IS_DIR) ? folder : NULL);
}

void
wpl_form_field_add_chooser (WplFormField *field, const char *title, GtkFileChooserAction action)
{
  GtkWidget *button = gtk_button_new_from_icon_name (
      action == GTK_FILE_CHOOSER_ACTION_OPEN ? "document-open-symbolic" : "folder-symbolic");

  field->chooser_action = action;
  field->chooser_button = button;
  gtk_widget_add_css_class (button, "flat");
  wpl_widget_set_name_and_tooltip (button, title);
  g_signal_connect (button, "clicked", G_CALLBACK (on_chooser_clicked), field);
  wpl_form_field_add_suffix (field, button);
}

void
wpl_form_field_show_chooser (WplFormField *field, gboolean visible)
{
  gtk_widget_set_visible (field->chooser_button, visible);
}

void
wpl_form_field_set_title (WplFormField *field, const char *title)
{
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (field->row), title);
}

void
wpl_form_field_add_suffix (WplFormField *field, GtkWidget *widget)
{
  gtk_widget_set_valign (widget, GTK_ALIGN_CENTER);
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (field->row), widget);
}

const char *
wpl_form_field_get_text (WplFormField *field)
{
  if (GTK_IS_SWITCH (field->control))
    return gtk_switch_get_active (GTK_SWITCH (field->control)) ? "true" : "false";
  if (ADW_IS_COMBO_ROW (field->control))
    return field->option->choices[adw_combo_row_get_selected (ADW_COMBO_ROW (field->control))].id;
  return gtk_editable_get_text (GTK_EDITABLE (field->control));
}

void
wpl_form_field_set_text (WplFormField *field, const char *text)
{
  if (GTK_IS_SWITCH (field->control)) {
    gtk_switch_set_active (GTK_SWITCH (field->control), g_strcmp0 (text, "true") == 0);
  } else if (ADW_IS_COMBO_ROW (field->control)) {
    guint selected = 0;
    for (guint i = 0; field->option->choices[i].id != NULL; i++)
      if (g_strcmp0 (text, field->option->choices[i].id) == 0)
        selected = i;
    adw_combo_row_set_selected (ADW_COMBO_ROW (field->control), selected);
  } else {
    g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
    gtk_editable_set_text (GTK_EDITABLE (field->control), valid);
  }
}

static void
show_messages (WplFormField *field, const char *text)
{
  gtk_label_set_text (field->message_label, text);
  gtk_widget_set_visible (field->message_row, *text != '\0');
  wpl_image_show_check_level (field->message_icon, field->level);
  gtk_accessible_update_property (GTK_ACCESSIBLE (field->control),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
  if (*text != '\0')
    gtk_widget_add_css_class (field->row, "has-message");
  else
    gtk_widget_remove_css_class (field->row, "has-message");
}

void
wpl_form_field_add_message (WplFormField *field, WplCheckLevel level, const char *text)
{
  const char *earlier = gtk_label_get_text (field->message_label);
  g_autofree char *all = g_strconcat (earlier, *earlier != '\0' ? "\n" : "", text, NULL);

  field->level = MAX (field->level, level);
  show_messages (field, all);
}

void
wpl_form_field_clear_messages (WplFormField *field)
{
  field->level = WPL_CHECK_OK;
  show_messages (field, "");
}

void
wpl_form_field_focus (WplFormField *field)
{
  gtk_widget_grab_focus (field->control);
}
