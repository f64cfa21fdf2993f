/* A list model that is only a length. Its items are placeholders, made on request for the rows on
 * screen; what a row shows is looked up by position. So new contents never replace the items, and
 * the view keeps its scroll position and keyboard focus.
 */
#pragma once

#include <gio/gio.h>

#define WPL_TYPE_ROW_MODEL (wpl_row_model_get_type ())
G_DECLARE_FINAL_TYPE (WplRowModel, wpl_row_model, WPL, ROW_MODEL, GObject)

WplRowModel *wpl_row_model_new (void);
void wpl_row_model_set_length (WplRowModel *self, guint length);
