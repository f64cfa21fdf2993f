/* The small dialogs and bits of text that several parts of the window need. Text is plain. */
#pragma once

#include <adwaita.h>

/* Returns a dialog without buttons. Add some, then present it. */
AdwMessageDialog *wpl_dialog_new (GtkWidget *parent, const char *heading, const char *body);

void wpl_dialog_show_error (GtkWidget *parent, const char *heading, const char *body);

/* Shows a question with Cancel and one other button. Connect to "response::accept". */
AdwMessageDialog *wpl_dialog_ask (GtkWidget *parent, const char *heading, const char *body,
                                  const char *accept_label, AdwResponseAppearance appearance);

typedef void (*WplChosenFunc) (gpointer owner, const char *path);
typedef void (*WplAllChosenFunc) (gpointer owner, const char *const *paths);

/* Returns a chooser that lives until it is answered or `owner` goes. Adjust it, then show it. */
GtkFileChooser *wpl_chooser_new (GtkWidget *owner, const char *title, GtkFileChooserAction action,
                                 const char *accept_label, WplChosenFunc chosen);
void wpl_chooser_show (GtkFileChooser *chooser, const char *folder);

/* `all_chosen` is called instead of `chosen` for more than one file. */
void wpl_chooser_allow_several (GtkFileChooser *chooser, WplAllChosenFunc all_chosen);

/* A path for people, with "~" for the home folder. */
char *wpl_format_path (const char *path);

/* "14:05" today, and with the date before that. */
char *wpl_format_moment (gint64 seconds_since_1970);

/* Gives a widget without a visible label its name, for screen readers and as a tooltip. */
void wpl_widget_set_name_and_tooltip (GtkWidget *widget, const char *name);

void wpl_list_box_clear (GtkListBox *list);
