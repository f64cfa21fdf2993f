#include "ui/panels/sheet.h"

#include <glib/gi18n.h>

#include "base/units.h"

struct _WplSheet {
  GtkBox parent_instance;
  GtkEditable *filter;
  AdwBin *controls;
  GtkLabel *status;
  GtkSpinner *spinner;
  GtkWidget *whole_run;
  GtkMenuButton *sort;
  GtkWidget *export;
  WplColumns *columns;
  AdwStatusPage *empty;

  GSimpleAction *sort_action; /* its state is the column that sorts */
  WplDocument *document;
  char *empty_title;
  char *empty_advice;
};

enum {
  FILTER_CHANGED,
  EXPORT,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WplSheet, wpl_sheet, GTK_TYPE_BOX)

static void
on_filter_changed (WplSheet *self)
{
  wpl_columns_scroll_to_top (self->columns);
  g_signal_emit (self, signals[FILTER_CHANGED], 0);
}

static void
on_stop_search (WplSheet *self)
{
  gtk_editable_set_text (self->filter, "");
}

static void
on_filter_activate (WplSheet *self)
{
  wpl_columns_focus_rows (self->columns);
}

static void
on_whole_run (WplSheet *self)
{
  wpl_document_clear_range (self->document);
}

static void
on_export (WplSheet *self)
{
  g_signal_emit (self, signals[EXPORT], 0);
}

static void
sort_by (GSimpleAction *action, GVariant *column, gpointer self)
{
  wpl_columns_sort_by (WPL_SHEET (self)->columns, g_variant_get_int32 (column));
}

static void
mark_sort_column (WplSheet *self)
{
  gboolean descending;

  g_simple_action_set_state (
      self->sort_action, g_variant_new_int32 (wpl_columns_get_sort (self->columns, &descending)));
}

void
wpl_sheet_set_shape (WplSheet *self, WplTable *shape)
{
  GMenuModel *before = gtk_menu_button_get_menu_model (self->sort);
  g_autoptr (GMenu) menu = g_menu_new ();

  wpl_columns_set_shape (self->columns, shape);
  mark_sort_column (self);
  for (guint i = 0; i < wpl_table_get_n_columns (shape); i++) {
    const WplTableColumn *column = wpl_table_get_column (shape, i);
    g_autofree char *action = g_strdup_printf ("sheet.sort(%u)", i);

    if ((column->flags & WPL_TABLE_DATA_ONLY) == 0)
      g_menu_append (menu, column->title, action);
  }
  /* A new model would close the menu under the pointer at each refresh of a recording. */
  if (before == NULL ||
      !gtk_widget_get_visible (GTK_WIDGET (gtk_menu_button_get_popover (self->sort))))
    gtk_menu_button_set_menu_model (self->sort, G_MENU_MODEL (menu));
}

static char *
describe_rows (guint n_rows, int64_t n_matches, const WplFilter *range)
{
  g_autofree char *rows = wpl_format_count (n_rows);
  g_autofree char *matches = wpl_format_count (n_matches);
  g_autofree char *length = NULL;
  g_autofree char *listed =
      n_matches > n_rows ? g_strdup_printf (_ ("First %s of %s rows, in this order"), rows, matches)
                         : g_strdup_printf (ngettext ("%s row", "%s rows", n_rows), rows);

  if (range == NULL)
    return g_steal_pointer (&listed);
  length = wpl_format_duration (range->end_ns - range->start_ns);
  /* Translators: as in "12 rows · events that start in the selected 40.2 ms". */
  return g_strdup_printf (_ ("%s · events that start in the selected %s"), listed, length);
}

static void
explain_emptiness (WplSheet *self, gboolean has_range)
{
  const char *title = self->empty_title;
  const char *advice = self->empty_advice;
  g_autofree char *markup = NULL;

  if (*gtk_editable_get_text (self->filter) != '\0') {
    title = _ ("No Matches");
    advice = has_range ? _ ("Try fewer words, or the whole run.") : _ ("Try fewer words.");
  } else if (has_range) {
    title = _ ("Nothing in This Range");
    advice = _ (
        "An event belongs to the range that it starts in. Select a wider range, or the whole run.");
  } else if (wpl_document_is_recording (self->document)) {
    advice = _ ("They appear here as the program runs.");
  }
  markup = g_markup_escape_text (advice != NULL ? advice : "", -1);
  adw_status_page_set_title (self->empty, title != NULL ? title : _ ("No Rows"));
  adw_status_page_set_description (self->empty, markup);
}

void
wpl_sheet_set_rows (WplSheet *self, guint n_rows, guint selected, int64_t n_matches,
                    const WplFilter *scope)
{
  gboolean has_range = scope != NULL && scope->start_ns != INT64_MIN;
  g_autofree char *status = describe_rows (n_rows, n_matches, has_range ? scope : NULL);

  wpl_columns_set_rows (self->columns, n_rows, selected);
  gtk_label_set_text (self->status, status);
  gtk_widget_set_visible (self->whole_run, has_range);
  gtk_widget_set_sensitive (self->export, n_rows > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->columns), n_rows > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->empty), n_rows == 0);
  if (n_rows == 0)
    explain_emptiness (self, has_range);
}

void
wpl_sheet_set_empty_text (WplSheet *self, const char *title, const char *advice)
{
  g_free (self->empty_title);
  g_free (self->empty_advice);
  self->empty_title = g_strdup (title);
  self->empty_advice = g_strdup (advice);
}

void
wpl_sheet_set_controls (WplSheet *self, GtkWidget *controls)
{
  adw_bin_set_child (self->controls, controls);
  gtk_widget_set_visible (GTK_WIDGET (self->controls), TRUE);
}

void
wpl_sheet_hide_bar (WplSheet *self)
{
  gtk_widget_hide (gtk_widget_get_parent (GTK_WIDGET (self->filter)));
}

WplColumns *
wpl_sheet_get_columns (WplSheet *self)
{
  return self->columns;
}

GtkSpinner *
wpl_sheet_get_spinner (WplSheet *self)
{
  return self->spinner;
}

GStrv
wpl_sheet_dup_words (WplSheet *self)
{
  g_autofree char *folded = g_utf8_casefold (gtk_editable_get_text (self->filter), -1);

  return g_strsplit (g_strstrip (folded), " ", -1);
}

gboolean
wpl_words_match (const char *const *words, const char *text)
{
  g_autofree char *folded = NULL;

  if (*words == NULL)
    return TRUE;
  folded = g_str_is_ascii (text) ? g_ascii_strdown (text, -1) : g_utf8_casefold (text, -1);
  for (; *words != NULL; words++)
    if (strstr (folded, *words) == NULL)
      return FALSE;
  return TRUE;
}

static void
wpl_sheet_finalize (GObject *object)
{
  WplSheet *self = WPL_SHEET (object);

  g_clear_object (&self->document);
  g_free (self->empty_title);
  g_free (self->empty_advice);
  G_OBJECT_CLASS (wpl_sheet_parent_class)->finalize (object);
}

static void
wpl_sheet_class_init (WplSheetClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = wpl_sheet_finalize;
  signals[FILTER_CHANGED] = g_signal_new ("filter-changed", WPL_TYPE_SHEET, G_SIGNAL_RUN_LAST, 0,
                                          NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[EXPORT] = g_signal_new ("export", WPL_TYPE_SHEET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);

  g_type_ensure (WPL_TYPE_COLUMNS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/warpline/Warpline/panels/sheet.ui");
  gtk_widget_class_bind_template_child (widget_class, WplSheet, filter);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, controls);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, status);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, spinner);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, whole_run);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, sort);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, export);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, columns);
  gtk_widget_class_bind_template_child (widget_class, WplSheet, empty);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_whole_run);
  gtk_widget_class_bind_template_callback (widget_class, on_export);
}

static void
wpl_sheet_init (WplSheet *self)
{
  static const GActionEntry sort = {"sort", sort_by, "i", "-1"};
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (actions), &sort, 1, self);
  self->sort_action = G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (actions), "sort"));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "sheet", G_ACTION_GROUP (actions));
  g_signal_connect_swapped (self->columns, "sort-changed", G_CALLBACK (mark_sort_column), self);
  /* The inner button takes the focus, and newer versions of GTK do not link it to this name. */
  gtk_accessible_update_relation (
      GTK_ACCESSIBLE (gtk_widget_get_first_child (GTK_WIDGET (self->sort))),
      GTK_ACCESSIBLE_RELATION_LABELLED_BY, self->sort, NULL, -1);
  g_signal_connect (self->columns, "sort-changed", G_CALLBACK (wpl_columns_scroll_to_top), NULL);
}

WplSheet *
wpl_sheet_new (WplDocument *document)
{
  WplSheet *self = g_object_new (WPL_TYPE_SHEET, NULL);

  self->document = g_object_ref (document);
  return self;
}
