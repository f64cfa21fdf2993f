#include "ui/panels/columns.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "ui/panels/row-model.h"

#define MAX_TOOLTIP_CELLS 600
#define TOOLTIP_WIDTH_CHARS 70
#define GOOD_NAME_CHARS 30
#define CELL_PADDING_CHARS 2
#define METER_CHARS 6

typedef struct {
  WplColumns *self;
  guint index; /* in the shape */
  gboolean is_name;
  gboolean has_meter;
  GtkColumnViewColumn *view;
} Column;

struct _WplColumns {
  AdwBin parent_instance;
  GtkColumnView *view;
  WplRowModel *rows;
  GtkSingleSelection *selection;
  WplTable *shape;
  Column *columns;   /* by index; `view` is NULL for those that people do not see */
  GHashTable *bound; /* the cells on screen: GtkListItem to Column */
  const WplCellSource *source;
  gpointer owner;
  guint n_rows;
  gboolean is_updating;
  guint fit_source;
  int sort_column;
  gboolean descending;
};

enum {
  PROP_N_ROWS = 1,
  PROP_SELECTED
};
enum {
  SORT_CHANGED,
  ROW_CHOSEN,
  ROW_ACTIVATED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WplColumns, wpl_columns, ADW_TYPE_BIN)

static const WplTableColumn *
describe_column (const Column *column)
{
  return wpl_table_get_column (column->self->shape, column->index);
}

static void
fill_cell (gpointer item, gpointer data, gpointer unused)
{
  const Column *column = data;
  WplColumns *self = column->self;
  guint row = gtk_list_item_get_position (item);
  GtkWidget *child = gtk_list_item_get_child (item);
  WplValue value = row < self->n_rows ? self->source->get_cell (self->owner, row, column->index)
                                      : wpl_value_none ();
  g_autofree char *text = wpl_table_column_format (describe_column (column), value);

  if (column->has_meter) {
    gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (gtk_widget_get_last_child (child)),
                                   value.type == WPL_VALUE_PERCENT ? CLAMP (value.number, 0, 1)
                                                                   : 0);
    child = gtk_widget_get_first_child (child);
  }
  gtk_inscription_set_text (GTK_INSCRIPTION (child), text);
}

static gboolean
on_query_tooltip (GtkWidget *cell, int x, int y, gboolean keyboard, GtkTooltip *tooltip,
                  GtkListItem *item)
{
  const Column *column = g_object_get_data (G_OBJECT (cell), "column");
  WplColumns *self = column->self;
  guint row = gtk_list_item_get_position (item);
  const char *whole = NULL;
  g_autofree char *safe = NULL;
  g_autofree char *text = NULL;

  if (row >= self->n_rows)
    return FALSE;
  if (column->is_name && self->source->get_whole_name != NULL)
    whole = self->source->get_whole_name (self->owner, row);
  safe = whole != NULL ? wpl_text_make_safe (whole)
                       : g_strdup (gtk_inscription_get_text (GTK_INSCRIPTION (cell)));
  text = wpl_text_ellipsize (safe, MAX_TOOLTIP_CELLS);
  /* A plain tooltip breaks only between words, and a signature has few. */
  gtk_tooltip_set_custom (tooltip,
                          g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                        PANGO_WRAP_WORD_CHAR, "max-width-chars",
                                        TOOLTIP_WIDTH_CHARS, "xalign", 0.0, NULL));
  return TRUE;
}

static guint
choose_width_chars (const Column *column)
{
  if (describe_column (column)->flags & WPL_TABLE_LONG)
    return 16;
  switch (describe_column (column)->type) {
  case WPL_VALUE_TEXT:
    if (describe_column (column)->flags & WPL_TABLE_WORD)
      return 7;
    return describe_column (column)->flags & WPL_TABLE_OPTIONAL ? 11 : 18;
  case WPL_VALUE_TIME:
    return 11;
  case WPL_VALUE_COUNT:
    return 9;
  case WPL_VALUE_RATE:
  case WPL_VALUE_BYTES:
    return 8;
  case WPL_VALUE_PERCENT:
    return describe_column (column)->flags & WPL_TABLE_SIGNED ? 8 : 6;
  default:
    return describe_column (column)->flags & WPL_TABLE_SIGNED ? 8 : 7;
  }
}

static void
on_setup (GtkListItemFactory *factory, GtkListItem *item, Column *column)
{
  gboolean is_text = describe_column (column)->type == WPL_VALUE_TEXT;
  guint width = choose_width_chars (column);
  GtkWidget *cell =
      g_object_new (GTK_TYPE_INSCRIPTION, "min-chars", width, "nat-chars", width, "xalign",
                    is_text ? 0.0 : 1.0, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                    "valign", GTK_ALIGN_CENTER, "has-tooltip", is_text, NULL);

  if (is_text) {
    g_object_set_data (G_OBJECT (cell), "column", column);
    g_signal_connect_object (cell, "query-tooltip", G_CALLBACK (on_query_tooltip), item, 0);
  } else {
    gtk_widget_add_css_class (cell, "numeric");
  }
  if (column->has_meter) {
    GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

    gtk_box_append (GTK_BOX (box), cell);
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER,
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
    cell = box;
  }
  gtk_list_item_set_child (item, cell);
}

static void
on_bind (GtkListItemFactory *factory, GtkListItem *item, Column *column)
{
  g_hash_table_insert (column->self->bound, item, column);
  fill_cell (item, column, NULL);
}

static void
on_unbind (GtkListItemFactory *factory, GtkListItem *item, Column *column)
{
  g_hash_table_remove (column->self->bound, item);
}

/* GTK 4.8 does not tell which column sorts, so each column's sorter owns up when it is asked. */
static int
claim_sorting (gconstpointer a, gconstpointer b, gpointer data)
{
  Column *column = data;

  column->self->sort_column = (int) column->index;
  return GTK_ORDERING_SMALLER;
}

/* Optional columns give way to the name, the rightmost first, but never the one that sorts. */
static gboolean
fit_columns (gpointer data)
{
  WplColumns *self = data;
  g_autoptr (PangoLayout) digit = gtk_widget_create_pango_layout (GTK_WIDGET (self->view), "0");
  guint n_columns = self->shape != NULL ? wpl_table_get_n_columns (self->shape) : 0;
  int digit_px;
  int spare;

  self->fit_source = 0;
  pango_layout_get_pixel_size (digit, &digit_px, NULL);
  spare = gtk_widget_get_width (GTK_WIDGET (self)) / MAX (digit_px, 1);
  for (int optional = FALSE; optional <= TRUE; optional++) {
    for (guint i = 0; i < n_columns; i++) {
      const Column *column = &self->columns[i];
      gboolean may_hide = (describe_column (column)->flags & WPL_TABLE_OPTIONAL) != 0 &&
                          (int) i != self->sort_column;

      if (column->view == NULL || may_hide != optional)
        continue;
      spare -= (column->is_name ? GOOD_NAME_CHARS : (int) choose_width_chars (column)) +
               CELL_PADDING_CHARS + column->has_meter * METER_CHARS;
      gtk_column_view_column_set_visible (column->view, !may_hide || spare >= 0);
    }
  }
  return G_SOURCE_REMOVE;
}

/* The width is learnt during layout, which must not change the columns. */
static void
queue_fit (WplColumns *self)
{
  if (self->fit_source == 0)
    self->fit_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, fit_columns, self, NULL);
}

static gboolean
starts_descending (const Column *column)
{
  WplValueType type = describe_column (column)->type;

  return type != WPL_VALUE_TEXT && type != WPL_VALUE_TIME;
}

static void
on_sorter_changed (GtkSorter *sorter, GtkSorterChange change, WplColumns *self)
{
  int before = self->sort_column;

  self->sort_column = -1;
  self->descending = gtk_sorter_compare (sorter, self, self->rows) == GTK_ORDERING_LARGER;
  if (self->is_updating)
    return;
  queue_fit (self);

  /* People who click on a quantity want the largest first. */
  if (self->sort_column >= 0 && self->sort_column != before && !self->descending &&
      starts_descending (&self->columns[self->sort_column]))
    gtk_column_view_sort_by_column (self->view, self->columns[self->sort_column].view,
                                    GTK_SORT_DESCENDING);
  else
    g_signal_emit (self, signals[SORT_CHANGED], 0);
}

/* For titles that are too short to explain themselves. */
static const char *
explain_title (const char *key)
{
  static const char *const meanings[][2] = {
      {"path_ns", N_ ("Time on the critical path: the chain of work that set the run’s length")},
      {"stddev_ns", N_ ("Standard deviation of the durations")},
      {"exposed_ns", N_ ("Time in communication with no compute beside it")},
      {"waiting_ns", N_ ("Time in an exchange that another rank had yet to reach")},
      {"late_ns", N_ ("Time for which the median rank of an exchange waited for this one")},
      {"matched_exchanges", N_ ("Exchanges whose counterpart on another rank was found")},
      {"noise_share", N_ ("How large a change could be by chance")},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (meanings); i++)
    if (g_str_equal (meanings[i][0], key))
      return _ (meanings[i][1]);
  return NULL;
}

/* GTK 4.8 can neither align nor explain a title, so this reaches into the header of the newest
 * column. */
static void
finish_title (WplColumns *self, const Column *column)
{
  GtkWidget *header = gtk_widget_get_first_child (GTK_WIDGET (self->view));
  GtkWidget *title = header != NULL ? gtk_widget_get_last_child (header) : NULL;
  GtkWidget *box = title != NULL ? gtk_widget_get_first_child (title) : NULL;

  if (!GTK_IS_BOX (box))
    return;
  gtk_widget_set_tooltip_text (title, explain_title (describe_column (column)->key));
  if (describe_column (column)->type == WPL_VALUE_TEXT || column->has_meter)
    return;
  gtk_widget_set_halign (box, GTK_ALIGN_END);
  gtk_box_reorder_child_after (GTK_BOX (box), gtk_widget_get_last_child (box), NULL);
}

static gboolean
wants_room (const WplTableColumn *about)
{
  return about->type == WPL_VALUE_TEXT &&
         (about->flags & (WPL_TABLE_DATA_ONLY | WPL_TABLE_OPTIONAL | WPL_TABLE_WORD)) == 0;
}

static void
add_column (WplColumns *self, Column *column, gboolean expands)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkCustomSorter) sorter = gtk_custom_sorter_new (claim_sorting, column, NULL);
  g_autoptr (GtkColumnViewColumn) view =
      gtk_column_view_column_new (describe_column (column)->title, factory);

  g_signal_connect (factory, "setup", G_CALLBACK (on_setup), column);
  g_signal_connect (factory, "bind", G_CALLBACK (on_bind), column);
  g_signal_connect (factory, "unbind", G_CALLBACK (on_unbind), column);
  g_object_set (view, "sorter", sorter, "resizable", TRUE, "expand", expands, NULL);
  gtk_column_view_append_column (self->view, view);
  column->view = view;
  finish_title (self, column);
}

static gboolean
has_same_columns (const WplTable *a, const WplTable *b)
{
  if (wpl_table_get_n_columns (a) != wpl_table_get_n_columns (b))
    return FALSE;
  for (guint i = 0; i < wpl_table_get_n_columns (a); i++)
    if (g_strcmp0 (wpl_table_get_column (a, i)->key, wpl_table_get_column (b, i)->key) != 0 ||
        wpl_table_get_column (a, i)->flags != wpl_table_get_column (b, i)->flags)
      return FALSE;
  return TRUE;
}

static void
remove_columns (WplColumns *self)
{
  wpl_columns_set_rows (self, 0, GTK_INVALID_LIST_POSITION);
  self->is_updating = TRUE;
  for (guint i = 0; self->shape != NULL && i < wpl_table_get_n_columns (self->shape); i++)
    if (self->columns[i].view != NULL)
      gtk_column_view_remove_column (self->view, self->columns[i].view);
  self->is_updating = FALSE;
  self->sort_column = -1;
  g_hash_table_remove_all (self->bound);
  g_clear_pointer (&self->columns, g_free);
  g_clear_pointer (&self->shape, wpl_table_unref);
}

void
wpl_columns_set_shape (WplColumns *self, WplTable *shape)
{
  gboolean has_name = FALSE;
  gboolean has_meter = FALSE;
  gboolean any_wants_room = FALSE;

  if (self->shape != NULL && has_same_columns (self->shape, shape))
    return;

  /* GTK draws a table that is narrower than its view as if it were scrolled past its end. */
  for (guint i = 0; i < wpl_table_get_n_columns (shape); i++)
    any_wants_room |= wants_room (wpl_table_get_column (shape, i));
  remove_columns (self);
  self->shape = wpl_table_ref (shape);
  self->columns = g_new0 (Column, wpl_table_get_n_columns (shape));
  for (guint i = 0; i < wpl_table_get_n_columns (shape); i++) {
    const WplTableColumn *about = wpl_table_get_column (shape, i);
    Column *column = &self->columns[i];

    *column = (Column){.self = self, .index = i};
    if (about->flags & WPL_TABLE_DATA_ONLY)
      continue;
    column->is_name = !has_name && about->type == WPL_VALUE_TEXT;
    column->has_meter =
        !has_meter && about->type == WPL_VALUE_PERCENT && !(about->flags & WPL_TABLE_SIGNED);
    has_name |= column->is_name;
    has_meter |= about->type == WPL_VALUE_PERCENT;
    add_column (self, column, wants_room (about) || !any_wants_room);
  }
  queue_fit (self);
}

void
wpl_columns_select (WplColumns *self, guint row)
{
  self->is_updating = TRUE;
  gtk_single_selection_set_selected (self->selection, row);
  self->is_updating = FALSE;
}

void
wpl_columns_set_rows (WplColumns *self, guint n_rows, guint selected)
{
  /* First, since any change of selection makes GTK bind cells. */
  self->n_rows = n_rows;
  /* GTK would look through every added row for a selected item that has gone. */
  wpl_columns_select (self, GTK_INVALID_LIST_POSITION);
  wpl_row_model_set_length (self->rows, n_rows);
  wpl_columns_select (self, selected);
  g_hash_table_foreach (self->bound, fill_cell, NULL);
}

void
wpl_columns_scroll_to_top (WplColumns *self)
{
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view)), 0);
}

int
wpl_columns_get_sort (WplColumns *self, gboolean *descending)
{
  *descending = self->descending;
  return self->sort_column;
}

void
wpl_columns_sort_by (WplColumns *self, guint column)
{
  gboolean descending;

  g_return_if_fail (column < wpl_table_get_n_columns (self->shape));

  descending = (int) column == self->sort_column ? !self->descending
                                                 : starts_descending (&self->columns[column]);
  gtk_column_view_sort_by_column (self->view, self->columns[column].view,
                                  descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

/* GTK would go back to the place that last had the focus, whichever row is there by now. */
static gboolean
focus_selected_row (WplColumns *self)
{
  GtkWidget *list = gtk_widget_get_last_child (GTK_WIDGET (self->view));

  for (GtkWidget *row = gtk_widget_get_first_child (list); row != NULL;
       row = gtk_widget_get_next_sibling (row))
    if (gtk_widget_get_state_flags (row) & GTK_STATE_FLAG_SELECTED)
      return gtk_widget_grab_focus (row);
  return FALSE;
}

/* The table is one stop for Tab, which would otherwise visit each of millions of rows. */
static gboolean
wpl_columns_focus (GtkWidget *widget, GtkDirectionType direction)
{
  WplColumns *self = WPL_COLUMNS (widget);

  if (direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD)
    return GTK_WIDGET_CLASS (wpl_columns_parent_class)->focus (widget, direction);
  return gtk_widget_get_focus_child (widget) == NULL &&
         (focus_selected_row (self) ||
          gtk_widget_child_focus (GTK_WIDGET (self->view), GTK_DIR_TAB_FORWARD));
}

void
wpl_columns_focus_rows (WplColumns *self)
{
  gtk_widget_child_focus (GTK_WIDGET (self), GTK_DIR_TAB_FORWARD);
}

void
wpl_columns_set_source (WplColumns *self, const WplCellSource *source, gpointer owner)
{
  self->source = source;
  self->owner = owner;
}

static void
on_selected (WplColumns *self)
{
  if (!self->is_updating)
    g_signal_emit (self, signals[ROW_CHOSEN], 0,
                   gtk_single_selection_get_selected (self->selection));
}

static void
on_activate (WplColumns *self, guint row)
{
  g_signal_emit (self, signals[ROW_ACTIVATED], 0, row);
}

static gboolean
unselect (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  WplColumns *self = WPL_COLUMNS (widget);

  if (gtk_single_selection_get_selected (self->selection) == GTK_INVALID_LIST_POSITION)
    return FALSE;
  gtk_single_selection_set_selected (self->selection, GTK_INVALID_LIST_POSITION);
  return TRUE;
}

static gboolean
copy_row (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  WplColumns *self = WPL_COLUMNS (widget);
  guint row = gtk_single_selection_get_selected (self->selection);
  g_autoptr (GString) line = g_string_new (NULL);

  if (row >= self->n_rows)
    return FALSE;
  for (guint i = 0; i < wpl_table_get_n_columns (self->shape); i++) {
    g_autofree char *text = NULL;

    if (self->columns[i].view == NULL)
      continue;
    text = wpl_value_format (self->source->get_cell (self->owner, row, i),
                             describe_column (&self->columns[i])->unit);
    g_string_append_printf (line, "%s%s", line->len > 0 ? "\t" : "", text);
  }
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), line->str);
  return TRUE;
}

static void
wpl_columns_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  WplColumns *self = WPL_COLUMNS (object);

  g_value_set_uint (value, id == PROP_N_ROWS ? self->n_rows
                                             : gtk_single_selection_get_selected (self->selection));
}

static void
wpl_columns_dispose (GObject *object)
{
  WplColumns *self = WPL_COLUMNS (object);

  if (self->selection != NULL) {
    remove_columns (self);
    g_signal_handlers_disconnect_by_data (self->selection, self);
    g_signal_handlers_disconnect_by_data (gtk_column_view_get_sorter (self->view), self);
    g_signal_handlers_disconnect_by_data (
        gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->view)), self);
    g_clear_handle_id (&self->fit_source, g_source_remove);
    g_clear_object (&self->selection);
    g_clear_pointer (&self->bound, g_hash_table_unref);
  }
  G_OBJECT_CLASS (wpl_columns_parent_class)->dispose (object);
}

static void
wpl_columns_class_init (WplColumnsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = wpl_columns_get_property;
  object_class->dispose = wpl_columns_dispose;
  widget_class->focus = wpl_columns_focus;
  g_object_class_install_property (
      object_class, PROP_N_ROWS,
      g_param_spec_uint ("n-rows", NULL, NULL, 0, G_MAXUINT, 0, readable));
  g_object_class_install_property (
      object_class, PROP_SELECTED,
      g_param_spec_uint ("selected", NULL, NULL, 0, G_MAXUINT, 0, readable));

  signals[SORT_CHANGED] = g_signal_new ("sort-changed", WPL_TYPE_COLUMNS, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[ROW_CHOSEN] = g_signal_new ("row-chosen", WPL_TYPE_COLUMNS, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[ROW_ACTIVATED] = g_signal_new ("row-activated", WPL_TYPE_COLUMNS, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);

  gtk_widget_class_add_binding (widget_class, GDK_KEY_Escape, 0, unselect, NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, copy_row, NULL);
}

static void
wpl_columns_init (WplColumns *self)
{
  GtkWidget *scroller = gtk_scrolled_window_new ();

  self->sort_column = -1;
  self->bound = g_hash_table_new (NULL, NULL);
  self->rows = wpl_row_model_new ();
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->rows));
  g_object_set (self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  /* In a wide window, the eye needs a line to follow from a name to its figures. */
  self->view = g_object_new (GTK_TYPE_COLUMN_VIEW, "model", self->selection, "show-row-separators",
                             TRUE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "data-table");
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (scroller), GTK_WIDGET (self->view));
  adw_bin_set_child (ADW_BIN (self), scroller);

  g_signal_connect_swapped (self->selection, "notify::selected", G_CALLBACK (on_selected), self);
  g_signal_connect_swapped (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->view)),
                            "notify::page-size", G_CALLBACK (queue_fit), self);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect (gtk_column_view_get_sorter (self->view), "changed",
                    G_CALLBACK (on_sorter_changed), self);
}
