/* The one table type. An analysis fills it, and the terminal, CSV, JSON and the window each show
 * any table, so a new report needs no code in any of them.
 *
 * Rows keep the index that they were added with until the table is sorted. Several threads may
 * read a table that none of them changes.
 */
#pragma once

#include "base/value.h"

typedef struct WplTable WplTable;

typedef enum {
  WPL_TABLE_DATA_ONLY = 1 << 0,    /* in JSON and CSV, but not shown to people */
  WPL_TABLE_DISPLAY_ONLY = 1 << 1, /* the reverse */
  WPL_TABLE_OPTIONAL = 1 << 2,     /* left out of a narrow terminal, the rightmost first */
  WPL_TABLE_BELOW = 1 << 3,        /* sentences, which a terminal wraps below their row */
  WPL_TABLE_SIGNED = 1 << 4,       /* a change: people see a plus before one above 0 */
  WPL_TABLE_WORD = 1 << 5,         /* one short word, which needs no share of the spare width */
  WPL_TABLE_LONG = 1 << 6,         /* exact numbers, of up to 13 digits */
} WplTableFlags;

typedef struct {
  const char *key;   /* stable, for scripts; ends in its unit, as in "total_ns" */
  const char *title; /* for people: mark it with N_(), and the table translates it */
  WplValueType type; /* of its cells, though any one of them may differ */
  WplTableFlags flags;
  const char *unit; /* nullable; for WPL_VALUE_NUMBER */
} WplTableColumn;

/* Copies its arguments. `title` is already translated, and may be NULL. */
WplTable *wpl_table_new (const char *key, const char *title, const WplTableColumn *columns,
                         guint n_columns);
WplTable *wpl_table_ref (WplTable *table);
void wpl_table_unref (WplTable *table);

/* Takes one value for each column, and returns the row's index. */
guint wpl_table_add_row (WplTable *table, const WplValue *values, guint n_values);

#define WPL_TABLE_ADD_ROW(table, ...)                          \
  wpl_table_add_row ((table), (const WplValue[]){__VA_ARGS__}, \
                     sizeof ((const WplValue[]){__VA_ARGS__}) / sizeof (WplValue))

/* What a row is about, such as the sites to highlight. It moves with the row, and is not shown. */
void wpl_table_set_row_data (WplTable *table, guint row, gpointer data, GDestroyNotify destroy);
gpointer wpl_table_get_row_data (const WplTable *table, guint row);

/* For a table that a report holds twice, about different parts of a run. */
void wpl_table_rename (WplTable *table, const char *key, const char *title);

/* Stable. */
void wpl_table_sort (WplTable *table, guint column, gboolean descending);

/* What these lend lives as long as the table. */
const char *wpl_table_get_key (const WplTable *table);
const char *wpl_table_get_title (const WplTable *table);
guint wpl_table_get_n_rows (const WplTable *table);
guint wpl_table_get_n_columns (const WplTable *table);
const WplTableColumn *wpl_table_get_column (const WplTable *table, guint column);
WplValue wpl_table_get_value (const WplTable *table, guint row, guint column);

/* -1 if no column has this key. */
int wpl_table_find_column (const WplTable *table, const char *key);

/* A cell for people, as wpl_value_format() gives it. */
char *wpl_table_column_format (const WplTableColumn *column, WplValue value);
char *wpl_table_format_cell (const WplTable *table, guint row, guint column);

typedef struct {
  guint width;    /* in cells; 0 for no limit */
  guint max_rows; /* of each table; 0 for all */
  gboolean color;
} WplTextStyle;

/* Aligned columns under the table's title. To fit the width, optional columns go, and long text
 * loses its middle. */
void wpl_table_append_text (GString *out, const WplTable *table, const WplTextStyle *style);

/* A line of keys, then the rows. */
void wpl_table_append_csv (GString *out, const WplTable *table);

/* An array of objects, one to a line, for a place that is indented by `indent` spaces. */
void wpl_table_append_json (GString *out, const WplTable *table, guint indent);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplTable, wpl_table_unref)
