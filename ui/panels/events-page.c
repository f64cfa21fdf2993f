#include "ui/panels/events-page.h"

#include <glib/gi18n.h>

#include "analysis/captions.h"
#include "analysis/event-list.h"
#include "query/site-title.h"
#include "ui/panels/csv-export.h"
#include "ui/panels/sheet.h"
#include "ui/panels/watch.h"

/* 64 MB of rows. The sheet says when more events match. */
#define MAX_ROWS 2000000

enum {
  START,
  DURATION,
  SHORT_NAME,
  KIND,
  TRACK,
  BYTES,
  NAME,
  KIND_ID,
  N_COLUMNS
};

static const WplTableColumn columns[N_COLUMNS] = {
    [START] = {"start_ns", N_ ("Start"), WPL_VALUE_TIME},
    [DURATION] = {"duration_ns", N_ ("Duration"), WPL_VALUE_DURATION},
    [SHORT_NAME] = {"short_name", N_ ("Name"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
    [KIND] = {"kind_label", N_ ("Kind"), WPL_VALUE_TEXT,
              WPL_TABLE_DISPLAY_ONLY | WPL_TABLE_OPTIONAL},
    [TRACK] = {"track", N_ ("Where"), WPL_VALUE_TEXT},
    [BYTES] = {"bytes", N_ ("Size"), WPL_VALUE_BYTES, WPL_TABLE_OPTIONAL},
    [NAME] = {"name", N_ ("Name"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
    [KIND_ID] = {"kind", N_ ("Kind"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
};

static const WplEventKey sort_keys[N_COLUMNS] = {
    [START] = WPL_EVENT_KEY_START,     [DURATION] = WPL_EVENT_KEY_DURATION,
    [SHORT_NAME] = WPL_EVENT_KEY_NAME, [KIND] = WPL_EVENT_KEY_KIND,
    [TRACK] = WPL_EVENT_KEY_TRACK,     [BYTES] = WPL_EVENT_KEY_BYTES,
};

static const struct {
  const char *title;
  WplKinds kinds;
} kind_choices[] = {
    {N_ ("All Kinds"), 0},
    {N_ ("Kernels"), WPL_KINDS (WPL_KIND_KERNEL)},
    {N_ ("Copies"),
     WPL_KINDS (WPL_KIND_MEMCPY) | WPL_KINDS (WPL_KIND_MEMSET) | WPL_KINDS (WPL_KIND_MIGRATION)},
    {N_ ("API Calls"), WPL_KINDS_CALLS},
    {N_ ("Ranges"), WPL_KINDS (WPL_KIND_RANGE) | WPL_KINDS (WPL_KIND_MARK)},
    {N_ ("Operators"), WPL_KINDS (WPL_KIND_OPERATOR) | WPL_KINDS (WPL_KIND_DIRECTIVE)},
};

typedef struct {
  WplFilter filter;
  WplEventOrder order;
  GStrv words;
} Question;

struct _WplEventsPage {
  AdwBin parent_instance;
  WplSheet *sheet;
  GtkDropDown *kinds;
  WplWatch watch;
  WplJob load_job;
  WplEventList *list;
  char *track_label; /* of the cell last asked for */
};

G_DEFINE_FINAL_TYPE (WplEventsPage, wpl_events_page, ADW_TYPE_BIN)

/* `track_label` keeps the text of that column alive. */
static WplValue
read_cell (const WplEventList *list, guint index, guint column, char **track_label)
{
  const WplEventRow *row = wpl_event_list_get_row (list, index);
  WplTrace *trace = wpl_event_list_get_trace (list);

  switch (column) {
  case START:
    return wpl_value_time (row->start_ns);
  case DURATION:
    return wpl_value_duration (row->duration_ns);
  case SHORT_NAME:
    return wpl_value_text (wpl_site_get_title (trace, row->site));
  case KIND:
    return wpl_value_text (wpl_caption_kind (wpl_trace_get_site (trace, row->site)->kind));
  case TRACK:
    g_free (*track_label);
    *track_label = wpl_caption_track (trace, row->track);
    return wpl_value_text (*track_label);
  case BYTES:
    return row->bytes != 0 ? wpl_value_bytes (row->bytes) : wpl_value_none ();
  case NAME:
    return wpl_value_text (wpl_trace_get_site_name (trace, row->site));
  default:
    return wpl_value_text (wpl_kind_get_id (wpl_trace_get_site (trace, row->site)->kind));
  }
}

static WplValue
get_cell (gpointer owner, guint row, guint column)
{
  WplEventsPage *self = owner;

  return read_cell (self->list, row, column, &self->track_label);
}

static const char *
get_whole_name (gpointer owner, guint row)
{
  return get_cell (owner, row, NAME).text;
}

static WplTable *
dup_batch (gpointer list, guint first, guint count)
{
  WplTable *batch = wpl_table_new ("events", NULL, columns, N_COLUMNS);
  g_autofree char *track_label = NULL;
  WplValue values[N_COLUMNS];

  for (guint row = first; row < first + count; row++) {
    for (guint column = 0; column < N_COLUMNS; column++)
      values[column] = read_cell (list, row, column, &track_label);
    wpl_table_add_row (batch, values, N_COLUMNS);
  }
  return batch;
}

static void
on_export (WplEventsPage *self)
{
  WplCsvRows rows = {
      .name = "events",
      .n_rows = wpl_event_list_get_n_rows (self->list),
      .dup_batch = dup_batch,
      .data = wpl_event_list_ref (self->list),
      .free_data = (GDestroyNotify) wpl_event_list_unref,
  };

  wpl_csv_export (GTK_WIDGET (self), self->watch.document, &rows);
}

static void
question_free (gpointer data)
{
  Question *question = data;

  g_strfreev (question->words);
  g_free (question);
}

static gpointer
list_events (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  const Question *question = input;
  WplFilter filter = question->filter;
  g_autofree uint8_t *sites = NULL;

  if (question->words[0] != NULL) {
    filter.n_sites = wpl_trace_get_n_sites (trace) + 1;
    filter.sites = sites = g_malloc0 (filter.n_sites);
    for (WplId site = 1; site < filter.n_sites; site++)
      sites[site] = wpl_words_match ((const char *const *) question->words,
                                     wpl_trace_get_site_name (trace, site));
  }
  return wpl_event_list_new (trace, &filter, &question->order, cancellable);
}

static guint
find_selected_row (WplEventsPage *self)
{
  const WplEvent *event = wpl_document_get_selected_event (self->watch.document);
  WplEventRow row;
  uint32_t index;

  if (event == NULL || self->list == NULL)
    return GTK_INVALID_LIST_POSITION;
  row = wpl_event_row_from_event (event);
  return wpl_event_list_find_row (self->list, &row, &index) ? index : GTK_INVALID_LIST_POSITION;
}

static void
show_events (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplEventsPage *self = owner;
  const Question *question = input;

  wpl_watch_finish (&self->watch);
  g_clear_pointer (&self->list, wpl_event_list_unref);
  self->list = result;
  wpl_sheet_set_rows (self->sheet, wpl_event_list_get_n_rows (self->list), find_selected_row (self),
                      wpl_event_list_get_n_matches (self->list), &question->filter);
}

static void
ask (gpointer panel)
{
  static const WplJobType type = {list_events, show_events, question_free,
                                  (GDestroyNotify) wpl_event_list_unref};
  WplEventsPage *self = panel;
  Question *question = g_new0 (Question, 1);
  int sort_column =
      wpl_columns_get_sort (wpl_sheet_get_columns (self->sheet), &question->order.descending);

  question->filter = wpl_document_get_scope (self->watch.document);
  question->filter.kinds = kind_choices[gtk_drop_down_get_selected (self->kinds)].kinds;
  question->order.key = sort_keys[MAX (sort_column, 0)];
  question->order.max_rows = MAX_ROWS;
  question->words = wpl_sheet_dup_words (self->sheet);
  wpl_watch_run (&self->watch, &type, question);
}

static gpointer
load_event (WplTrace *trace, gpointer row, GCancellable *cancellable)
{
  WplEvent event;

  return wpl_event_row_load (row, trace, &event) ? g_memdup2 (&event, sizeof event) : NULL;
}

static void
select_loaded (gpointer owner, WplTrace *trace, gpointer row, gpointer event)
{
  if (event != NULL)
    wpl_document_select_event (WPL_EVENTS_PAGE (owner)->watch.document, event);
  g_free (event);
}

static void
show_loaded (gpointer owner, WplTrace *trace, gpointer row, gpointer event)
{
  if (event != NULL)
    wpl_document_show_event (WPL_EVENTS_PAGE (owner)->watch.document, event);
  g_free (event);
}

static void
load_row (WplEventsPage *self, guint row, const WplJobType *type)
{
  wpl_job_run (&self->load_job, type, self, wpl_event_list_get_trace (self->list),
               g_memdup2 (wpl_event_list_get_row (self->list, row), sizeof (WplEventRow)));
}

static void
on_row_chosen (WplEventsPage *self, guint row)
{
  static const WplJobType type = {load_event, select_loaded, g_free, g_free};

  if (row != GTK_INVALID_LIST_POSITION) {
    load_row (self, row, &type);
  } else {
    wpl_job_cancel (&self->load_job);
    wpl_document_select_event (self->watch.document, NULL);
  }
}

static void
on_row_activated (WplEventsPage *self, guint row)
{
  static const WplJobType type = {load_event, show_loaded, g_free, g_free};

  load_row (self, row, &type);
}

static void
on_selection_changed (WplEventsPage *self)
{
  wpl_columns_select (wpl_sheet_get_columns (self->sheet), find_selected_row (self));
}

static void
invalidate (WplEventsPage *self)
{
  wpl_watch_invalidate (&self->watch);
}

static GtkDropDown *
create_kind_chooser (void)
{
  const char *titles[G_N_ELEMENTS (kind_choices) + 1] = {NULL};
  GtkWidget *chooser;

  for (size_t i = 0; i < G_N_ELEMENTS (kind_choices); i++)
    titles[i] = _ (kind_choices[i].title);
  chooser = gtk_drop_down_new_from_strings (titles);
  gtk_accessible_update_property (GTK_ACCESSIBLE (chooser), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Kind of event"), -1);
  return GTK_DROP_DOWN (chooser);
}

static void
wpl_events_page_dispose (GObject *object)
{
  WplEventsPage *self = WPL_EVENTS_PAGE (object);

  wpl_job_cancel (&self->load_job);
  wpl_watch_clear (&self->watch);
  G_OBJECT_CLASS (wpl_events_page_parent_class)->dispose (object);
  g_clear_pointer (&self->list, wpl_event_list_unref);
  g_clear_pointer (&self->track_label, g_free);
}

static void
wpl_events_page_class_init (WplEventsPageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wpl_events_page_dispose;
}

static void
wpl_events_page_init (WplEventsPage *self)
{
}

GtkWidget *
wpl_events_page_new (WplDocument *document)
{
  static const WplCellSource source = {get_cell, get_whole_name};
  WplEventsPage *self = g_object_new (WPL_TYPE_EVENTS_PAGE, NULL);
  g_autoptr (WplTable) shape = wpl_table_new ("events", NULL, columns, N_COLUMNS);
  WplColumns *view;

  self->sheet = wpl_sheet_new (document);
  self->kinds = create_kind_chooser ();
  view = wpl_sheet_get_columns (self->sheet);
  wpl_columns_set_source (view, &source, self);
  wpl_sheet_set_shape (self->sheet, shape);
  wpl_columns_sort_by (view, START);
  wpl_sheet_set_controls (self->sheet, GTK_WIDGET (self->kinds));
  wpl_sheet_set_empty_text (self->sheet, _ ("No Events"),
                            _ ("Choose another kind, or record a program that uses CUDA."));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->sheet));

  wpl_watch_init (&self->watch, self, document, wpl_sheet_get_spinner (self->sheet), ask);
  g_signal_connect_swapped (document, "range-changed", G_CALLBACK (invalidate), self);
  g_signal_connect_swapped (document, "selection-changed", G_CALLBACK (on_selection_changed), self);
  g_signal_connect_swapped (self->kinds, "notify::selected", G_CALLBACK (invalidate), self);
  g_signal_connect_swapped (self->sheet, "filter-changed", G_CALLBACK (invalidate), self);
  g_signal_connect_swapped (self->sheet, "export", G_CALLBACK (on_export), self);
  g_signal_connect_swapped (view, "sort-changed", G_CALLBACK (invalidate), self);
  g_signal_connect_swapped (view, "row-chosen", G_CALLBACK (on_row_chosen), self);
  g_signal_connect_swapped (view, "row-activated", G_CALLBACK (on_row_activated), self);
  return GTK_WIDGET (self);
}
