/* Shows the Markdown that the manual is written in: headings, paragraphs, lists, tables, fenced
 * code, and inline code, emphasis and links. Anything else stays as text.
 */
#pragma once

#include <gtk/gtk.h>

/* `on_link` handles GtkLabel::activate-link, swapped with `owner`. */
GtkWidget *wpl_markdown_render (const char *text, GCallback on_link, gpointer owner);

/* Pango markup for one paragraph. */
char *wpl_markdown_to_markup (const char *text);
