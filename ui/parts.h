/* Small pieces that the pages of the bottom panel share. Text is plain, and may be the user's. */
#pragma once

#include "ui/colors.h"
#include "ui/panels/table-view.h"

/* Each appends a label and returns it; `text` is nullable, like `classes`, which spaces separate. A
 * line takes the spare width and is cut short, a paragraph wraps, and a figure keeps its width at
 * the right. */
GtkWidget *wpl_box_add_line (GtkWidget *box, const char *text, const char *classes);
GtkWidget *wpl_box_add_paragraph (GtkWidget *box, const char *text, const char *classes);
GtkWidget *wpl_box_add_figure (GtkWidget *box, const char *text, const char *classes);

void wpl_box_clear (GtkWidget *box);

/* A label without text is hidden. */
void wpl_label_set_safe_text (GtkLabel *label, const char *text);

/* An AdwStatusPage that fits the bottom panel. */
GtkWidget *wpl_status_page_new (void);
void wpl_status_page_say (GtkWidget *page, const char *title, const char *text);

/* Makes the widget draw again when light and dark change places. */
void wpl_widget_follow_theme (GtkWidget *widget);

/* Highlights all events that share the site's kind and name. Site 0 clears the highlight. */
void wpl_document_highlight_group (WplDocument *document, WplId site);

/* Makes a chosen row highlight its events, and an activated one show the longest of them.
 * `get_site` turns a row's data into one of its sites, or 0; NULL means that it is one. */
void wpl_table_view_link_sites (WplTableView *view, WplDocument *document,
                                WplId (*get_site) (gconstpointer row_data));

/* A table without the bar above it, for where there is little room. */
WplTableView *wpl_table_view_new_bare (WplDocument *document, const char *empty_title,
                                       const char *empty_text);
