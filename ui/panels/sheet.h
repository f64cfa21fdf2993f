/* What surrounds every table: a filter, a line on what is listed, sorting for the keyboard, export,
 * and the reason when there are no rows.
 *
 * Signals: filter-changed, export.
 */
#pragma once

#include "ui/document.h"
#include "ui/panels/columns.h"

#define WPL_TYPE_SHEET (wpl_sheet_get_type ())
G_DECLARE_FINAL_TYPE (WplSheet, wpl_sheet, WPL, SHEET, GtkBox)

WplSheet *wpl_sheet_new (WplDocument *document);

WplColumns *wpl_sheet_get_columns (WplSheet *self);
GtkSpinner *wpl_sheet_get_spinner (WplSheet *self);

/* Places a further control beside the filter. */
void wpl_sheet_set_controls (WplSheet *self, GtkWidget *controls);

/* Leaves only the rows, for a short table in a small place. */
void wpl_sheet_hide_bar (WplSheet *self);

/* What to say if the whole run has no rows: a title, and how to get some. */
void wpl_sheet_set_empty_text (WplSheet *self, const char *title, const char *advice);

/* As wpl_columns_set_shape(), and fills the sort menu. */
void wpl_sheet_set_shape (WplSheet *self, WplTable *shape);

/* As wpl_columns_set_rows(). `n_matches` is above `n_rows` if the list is capped. `scope`
 * (nullable) holds the times that the rows were made for. */
void wpl_sheet_set_rows (WplSheet *self, guint n_rows, guint selected, int64_t n_matches,
                         const WplFilter *scope);

/* The words of the filter, for wpl_words_match(). */
GStrv wpl_sheet_dup_words (WplSheet *self);

/* Whether the text holds all the words, in any case. Any thread may call. */
gboolean wpl_words_match (const char *const *words, const char *text);
