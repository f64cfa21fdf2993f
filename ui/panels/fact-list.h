/* Shows a run of a description's items as headed cards of rows. Activating a row follows its link,
 * or else copies its value. As far as new items have the shape of the old, it changes only the
 * texts, so nothing flickers, and the focus and a click in progress stay.
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/description.h"
#include "ui/document.h"

#define WPL_TYPE_FACT_LIST (wpl_fact_list_get_type ())
G_DECLARE_FINAL_TYPE (WplFactList, wpl_fact_list, WPL, FACT_LIST, GtkBox)

/* Links are followed in this document. */
void wpl_fact_list_set_document (WplFactList *self, WplDocument *document);

/* Shows the items from `first` up to `end`, and copies what it needs. */
void wpl_fact_list_show (WplFactList *self, const WplDescription *description, guint first,
                         guint end);
