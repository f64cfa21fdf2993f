/* Shows any WplTable, with sorting, a filter and export. Given a newer table with the same columns,
 * it keeps the user's order, filter, scroll position and chosen row; a row is known by its texts.
 *
 * Signals, with the row's index in the table:
 *   row-chosen (guint row, or GTK_INVALID_LIST_POSITION)   row-activated (guint row)
 */
#pragma once

#include "ui/panels/sheet.h"

#define WPL_TYPE_TABLE_VIEW (wpl_table_view_get_type ())
G_DECLARE_FINAL_TYPE (WplTableView, wpl_table_view, WPL, TABLE_VIEW, AdwBin)

WplTableView *wpl_table_view_new (WplDocument *document);
WplSheet *wpl_table_view_get_sheet (WplTableView *self);

/* Takes a reference, and the table must not change afterwards. `scope` (nullable) holds the times
 * that it was made for. It is shown once a worker has sorted and filtered it. */
void wpl_table_view_set_table (WplTableView *self, WplTable *table, const WplFilter *scope);

/* The table on screen, which the signals' rows refer to; NULL before the first. */
WplTable *wpl_table_view_get_table (WplTableView *self);

/* Emits nothing. */
void wpl_table_view_unselect (WplTableView *self);
