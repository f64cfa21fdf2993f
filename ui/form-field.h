/* One row of the session dialog, with room below it for what is wrong with its value. Values are
 * text, as wpl_settings_dup_option() gives them, whatever the widget.
 */
#pragma once

#include <adwaita.h>

#include "session/preflight.h"

typedef struct WplFormField WplFormField;

/* Both add to `group`, which owns the field. `changed` is called with `owner` after every edit. */
WplFormField *wpl_form_field_add_entry (AdwPreferencesGroup *group, const char *id,
                                        const char *title, GCallback changed, gpointer owner);
WplFormField *wpl_form_field_add_option (AdwPreferencesGroup *group, const WplOption *option,
                                         GCallback changed, gpointer owner);

/* NULL for a switch or a choice. */
GtkEditable *wpl_form_field_get_editable (WplFormField *field);

/* Adds a button that fills an entry from a file chooser. */
void wpl_form_field_add_chooser (WplFormField *field, const char *title,
                                 GtkFileChooserAction action);

/* A chooser shows this machine's files, which are of no use for another. */
void wpl_form_field_show_chooser (WplFormField *field, gboolean visible);

void wpl_form_field_set_title (WplFormField *field, const char *title);
void wpl_form_field_add_suffix (WplFormField *field, GtkWidget *widget);

const char *wpl_form_field_get_text (WplFormField *field);
void wpl_form_field_set_text (WplFormField *field, const char *text);

/* Plain text. The gravest message sets the icon. */
void wpl_form_field_add_message (WplFormField *field, WplCheckLevel level, const char *text);
void wpl_form_field_clear_messages (WplFormField *field);

/* Gives it the keyboard, which also scrolls it into view. */
void wpl_form_field_focus (WplFormField *field);
