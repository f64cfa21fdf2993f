/* What changed from another run to the document's. A page makes one comparison, as soon as the
 * document's recording has ended.
 *
 * Signals: "swap" and "close", for its buttons.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

#define WPL_TYPE_COMPARE_PAGE (wpl_compare_page_get_type ())
G_DECLARE_FINAL_TYPE (WplComparePage, wpl_compare_page, WPL, COMPARE_PAGE, GtkBox)

/* The other run may be in any format. */
WplComparePage *wpl_compare_page_new (WplDocument *document, const char *before_path,
                                      const char *before_title);
