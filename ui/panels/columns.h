/* Shows rows under the columns of a WplTable, and asks its owner for the cells on screen. It
 * neither sorts nor filters, so the rows may number millions. Text is never read as markup.
 *
 * Signals, all caused by the user:
 *   sort-changed   row-chosen (guint row, or GTK_INVALID_LIST_POSITION)   row-activated (guint row)
 * Read-only properties: "n-rows", "selected".
 */
#pragma once

#include <adwaita.h>

#include "base/table.h"

#define WPL_TYPE_COLUMNS (wpl_columns_get_type ())
G_DECLARE_FINAL_TYPE (WplColumns, wpl_columns, WPL, COLUMNS, AdwBin)

typedef struct {
  /* Text need only live until the next call. */
  WplValue (*get_cell) (gpointer owner, guint row, guint column);
  /* The tooltip of a row's name, such as a kernel's whole signature; nullable, as is its result. */
  const char *(*get_whole_name) (gpointer owner, guint row);
} WplCellSource;

void wpl_columns_set_source (WplColumns *self, const WplCellSource *source, gpointer owner);

/* Takes the columns of `shape`, unless it has them already. Its rows are not used. */
void wpl_columns_set_shape (WplColumns *self, WplTable *shape);

/* Reads the cells on screen anew, and stays scrolled where it is. */
void wpl_columns_set_rows (WplColumns *self, guint n_rows, guint selected);
void wpl_columns_select (WplColumns *self, guint row);
void wpl_columns_scroll_to_top (WplColumns *self);

/* The index of the shape's column that the user sorts by, or -1. */
int wpl_columns_get_sort (WplColumns *self, gboolean *descending);

/* Sorts as a click on the column's header does. */
void wpl_columns_sort_by (WplColumns *self, guint column);

/* Moves the keyboard into the rows. */
void wpl_columns_focus_rows (WplColumns *self);
