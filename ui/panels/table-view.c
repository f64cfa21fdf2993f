#include "ui/panels/table-view.h"

#include "ui/job.h"
#include "ui/panels/csv-export.h"

/* A table and the way to show it. The worker fills in `rows` and `selected`. */
typedef struct {
  WplTable *table;
  WplFilter scope;
  GStrv words;
  int sort_column;
  gboolean descending;
  char *chosen;
  GArray *rows; /* of guint: the table's rows, in the order shown */
  guint selected;
} Listing;

struct _WplTableView {
  AdwBin parent_instance;
  WplDocument *document;
  WplSheet *sheet;
  WplJob job;
  WplTable *newest;
  WplFilter scope;
  Listing *shown;
  char *chosen; /* the texts of the chosen row */
};

enum {
  ROW_CHOSEN,
  ROW_ACTIVATED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WplTableView, wpl_table_view, ADW_TYPE_BIN)

static void
listing_clear (gpointer data)
{
  Listing *listing = data;

  wpl_table_unref (listing->table);
  g_strfreev (listing->words);
  g_free (listing->chosen);
  g_array_unref (listing->rows);
}

static void
listing_unref (gpointer listing)
{
  g_atomic_rc_box_release_full (listing, listing_clear);
}

static guint
get_table_row (const Listing *listing, guint position)
{
  return position < listing->rows->len ? g_array_index (listing->rows, guint, position)
                                       : GTK_INVALID_LIST_POSITION;
}

/* Hidden columns count too, so that the filter finds a word in a kernel's whole name. */
static char *
join_texts (const WplTable *table, guint row)
{
  GString *texts = g_string_new (NULL);

  for (guint column = 0; column < wpl_table_get_n_columns (table); column++) {
    WplValue value = wpl_table_get_value (table, row, column);

    if (value.type == WPL_VALUE_TEXT &&
        (wpl_table_get_column (table, column)->flags & WPL_TABLE_OPTIONAL) == 0)
      g_string_append_c (g_string_append (texts, value.text), '\n');
  }
  return g_string_free (texts, FALSE);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Listing *listing = data;
  int order = wpl_value_compare (
      wpl_table_get_value (listing->table, *(const guint *) a, listing->sort_column),
      wpl_table_get_value (listing->table, *(const guint *) b, listing->sort_column));

  return listing->descending ? -order : order;
}

static gpointer
arrange (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Listing *listing = input;
  guint chosen_row = GTK_INVALID_LIST_POSITION;

  for (guint row = 0; row < wpl_table_get_n_rows (listing->table); row++) {
    g_autofree char *texts = join_texts (listing->table, row);

    if (chosen_row == GTK_INVALID_LIST_POSITION && g_strcmp0 (texts, listing->chosen) == 0)
      chosen_row = row;
    if (wpl_words_match ((const char *const *) listing->words, texts))
      g_array_append_val (listing->rows, row);
  }
  if (listing->sort_column >= 0 &&
      listing->sort_column < (int) wpl_table_get_n_columns (listing->table))
    g_array_sort_with_data (listing->rows, compare_rows, listing);

  for (guint position = 0; position < listing->rows->len; position++)
    if (get_table_row (listing, position) == chosen_row)
      listing->selected = position;
  return NULL;
}

static void rearrange (WplTableView *self);

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplTableView *self = owner;
  Listing *listing = input;
  gboolean descending;

  /* New columns reset the order, and the user may have chosen a row meanwhile. */
  wpl_sheet_set_shape (self->sheet, listing->table);
  if (wpl_columns_get_sort (wpl_sheet_get_columns (self->sheet), &descending) !=
          listing->sort_column ||
      g_strcmp0 (listing->chosen, self->chosen) != 0) {
    rearrange (self);
    return;
  }
  g_clear_pointer (&self->shown, listing_unref);
  self->shown = g_atomic_rc_box_acquire (listing);
  wpl_sheet_set_rows (self->sheet, listing->rows->len, listing->selected, listing->rows->len,
                      &listing->scope);
}

static void
rearrange (WplTableView *self)
{
  static const WplJobType type = {arrange, show, listing_unref, NULL};
  Listing *listing;

  if (self->newest == NULL)
    return;

  listing = g_atomic_rc_box_new0 (Listing);
  listing->table = wpl_table_ref (self->newest);
  listing->scope = self->scope;
  listing->words = wpl_sheet_dup_words (self->sheet);
  listing->sort_column =
      wpl_columns_get_sort (wpl_sheet_get_columns (self->sheet), &listing->descending);

  listing->chosen = g_strdup (self->chosen);
  listing->rows = g_array_new (FALSE, FALSE, sizeof (guint));
  listing->selected = GTK_INVALID_LIST_POSITION;
  wpl_job_queue (&self->job, &type, self, NULL, listing);
}

static WplValue
get_cell (gpointer owner, guint position, guint column)
{
  const Listing *shown = WPL_TABLE_VIEW (owner)->shown;

  return wpl_table_get_value (shown->table, get_table_row (shown, position), column);
}

static const char *
get_whole_name (gpointer owner, guint position)
{
  int column = wpl_table_find_column (WPL_TABLE_VIEW (owner)->shown->table, "name");
  WplValue name = column >= 0 ? get_cell (owner, position, column) : wpl_value_none ();

  return name.type == WPL_VALUE_TEXT ? name.text : NULL;
}

static void
on_row_chosen (WplTableView *self, guint position)
{
  guint row = get_table_row (self->shown, position);

  g_free (self->chosen);
  self->chosen = row != GTK_INVALID_LIST_POSITION ? join_texts (self->shown->table, row) : NULL;
  g_signal_emit (self, signals[ROW_CHOSEN], 0, row);
}

static void
on_row_activated (WplTableView *self, guint position)
{
  g_signal_emit (self, signals[ROW_ACTIVATED], 0, get_table_row (self->shown, position));
}

static WplTable *
dup_batch (gpointer data, guint first, guint count)
{
  const Listing *listing = data;
  guint n_columns = wpl_table_get_n_columns (listing->table);
  g_autofree WplTableColumn *columns = g_new (WplTableColumn, n_columns);
  g_autofree WplValue *values = g_new (WplValue, n_columns);
  WplTable *batch;

  for (guint column = 0; column < n_columns; column++)
    columns[column] = *wpl_table_get_column (listing->table, column);
  batch = wpl_table_new (wpl_table_get_key (listing->table), NULL, columns, n_columns);

  for (guint position = first; position < first + count; position++) {
    for (guint column = 0; column < n_columns; column++)
      values[column] =
          wpl_table_get_value (listing->table, get_table_row (listing, position), column);
    wpl_table_add_row (batch, values, n_columns);
  }
  return batch;
}

static void
on_export (WplTableView *self)
{
  WplCsvRows rows = {
      .name = wpl_table_get_key (self->shown->table),
      .n_rows = self->shown->rows->len,
      .dup_batch = dup_batch,
      .data = g_atomic_rc_box_acquire (self->shown),
      .free_data = listing_unref,
  };

  wpl_csv_export (GTK_WIDGET (self), self->document, &rows);
}

void
wpl_table_view_set_table (WplTableView *self, WplTable *table, const WplFilter *scope)
{
  wpl_table_ref (table);
  g_clear_pointer (&self->newest, wpl_table_unref);
  self->newest = table;
  self->scope = scope != NULL ? *scope : (WplFilter) WPL_FILTER_ALL;
  rearrange (self);
}

WplTable *
wpl_table_view_get_table (WplTableView *self)
{
  return self->shown != NULL ? self->shown->table : NULL;
}

WplSheet *
wpl_table_view_get_sheet (WplTableView *self)
{
  return self->sheet;
}

void
wpl_table_view_unselect (WplTableView *self)
{
  g_clear_pointer (&self->chosen, g_free);
  wpl_columns_select (wpl_sheet_get_columns (self->sheet), GTK_INVALID_LIST_POSITION);
}

static void
wpl_table_view_dispose (GObject *object)
{
  WplTableView *self = WPL_TABLE_VIEW (object);

  wpl_job_cancel (&self->job);
  g_clear_pointer (&self->newest, wpl_table_unref);
  G_OBJECT_CLASS (wpl_table_view_parent_class)->dispose (object);
  g_clear_pointer (&self->shown, listing_unref);
  g_clear_pointer (&self->chosen, g_free);
  g_clear_object (&self->document);
}

static void
wpl_table_view_class_init (WplTableViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wpl_table_view_dispose;
  signals[ROW_CHOSEN] = g_signal_new ("row-chosen", WPL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[ROW_ACTIVATED] = g_signal_new ("row-activated", WPL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
wpl_table_view_init (WplTableView *self)
{
}

WplTableView *
wpl_table_view_new (WplDocument *document)
{
  static const WplCellSource source = {get_cell, get_whole_name};
  WplTableView *self = g_object_new (WPL_TYPE_TABLE_VIEW, NULL);
  WplColumns *columns;

  self->document = g_object_ref (document);
  self->sheet = wpl_sheet_new (document);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->sheet));

  columns = wpl_sheet_get_columns (self->sheet);
  wpl_columns_set_source (columns, &source, self);
  g_signal_connect_swapped (columns, "sort-changed", G_CALLBACK (rearrange), self);
  g_signal_connect_swapped (columns, "row-chosen", G_CALLBACK (on_row_chosen), self);
  g_signal_connect_swapped (columns, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect_swapped (self->sheet, "filter-changed", G_CALLBACK (rearrange), self);
  g_signal_connect_swapped (self->sheet, "export", G_CALLBACK (on_export), self);
  return self;
}
