/* Shows the Markdown that the manual is written in: headings, paragraphs, lists, tables, fenced
 * code, and inline code, emphasis and links. Anything else stays as text.
 */
#pragma once

#include <gtk/gtk.h>

/* `on_link` handles GtkLabel::activate-link, swapped with `owner`. */
GtkWidget *wpl_markdown_render (const char *text, GCallback on_link, gpointer owner);

/* The heading of a rendered page that a link's "#anchor" names, or NULL. */
GtkWidget *wpl_markdown_find_heading (GtkWidget *page, const char *anchor);
