#include "ui/document.h"

#include "ui/job.h"

/* With the collector's commits, this keeps a live view well under a second behind. */
#define REFRESH_INTERVAL_MS 250

typedef enum {
  SELECTED_NOTHING,
  SELECTED_EVENT,
  SELECTED_ROW,
} Selected;

struct _WplDocument {
  GObject parent_instance;

  WplTrace *trace;
  char *title;
  WplJob refresh_job;
  guint refresh_source;
  gboolean refresh_failed;

  Selected selected;
  WplEvent event;
  WplDocumentRow row;
  int64_t range_start_ns;
  int64_t range_end_ns;
  GBytes *highlight;
  char *search;
  int64_t search_matches;
};

G_DEFINE_FINAL_TYPE (WplDocument, wpl_document, G_TYPE_OBJECT)

enum {
  PROP_TITLE = 1,
  PROP_SEARCH,
  PROP_SEARCH_MATCHES,
  PROP_RECORDING,
  PROP_N_EVENTS,
  PROP_SELECTED_NAME,
  PROP_SELECTED_START,
  PROP_HAS_RANGE,
  PROP_RANGE_START,
  PROP_RANGE_END,
  PROP_N_HIGHLIGHTED,
  N_PROPS
};

enum {
  TRACE_CHANGED,
  SELECTION_CHANGED,
  RANGE_CHANGED,
  HIGHLIGHT_CHANGED,
  SEARCH_CHANGED,
  SHOW_SPAN,
  SHOW_EVENT,
  SEARCH_STEP,
  SHOW_PAGE,
  SHOW_KERNEL,
  COLLECT_COUNTERS,
  MESSAGE,
  N_SIGNALS
};

static GParamSpec *props[N_PROPS];
static guint signals[N_SIGNALS];

/* Emits the signal, and notifies the properties from `first` to `last`. */
static void
announce (WplDocument *self, guint signal, guint first, guint last)
{
  g_signal_emit (self, signals[signal], 0);
  for (guint prop = first; prop <= last; prop++)
    g_object_notify_by_pspec (G_OBJECT (self), props[prop]);
}

static gpointer
read_latest (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  return wpl_trace_refresh (trace, input);
}

static void
on_latest_read (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplDocument *self = owner;
  g_autoptr (WplTrace) latest = result;
  GError **error = input;

  /* A failure may pass, so the ticks go on; it is told once. */
  if (latest == NULL && !self->refresh_failed)
    wpl_document_show_message (self, (*error)->message);
  self->refresh_failed = latest == NULL;
  if (latest == NULL || latest == self->trace)
    return;

  wpl_trace_unref (self->trace);
  self->trace = g_steal_pointer (&latest);
  if (!wpl_document_is_recording (self))
    g_clear_handle_id (&self->refresh_source, g_source_remove);
  announce (self, TRACE_CHANGED, PROP_RECORDING, PROP_N_EVENTS);
}

static void
free_error_slot (gpointer slot)
{
  g_clear_error (slot);
  g_free (slot);
}

void
wpl_document_reload (WplDocument *self)
{
  static const WplJobType type = {read_latest, on_latest_read, free_error_slot,
                                  (GDestroyNotify) wpl_trace_unref};

  wpl_job_run (&self->refresh_job, &type, self, self->trace, g_new0 (GError *, 1));
}

void
wpl_document_refresh (WplDocument *self)
{
  if (wpl_document_is_recording (self) && !wpl_job_is_running (&self->refresh_job))
    wpl_document_reload (self);
}

static gboolean
on_refresh_due (gpointer self)
{
  wpl_document_refresh (self);
  return G_SOURCE_CONTINUE;
}

WplDocument *
wpl_document_new (WplTrace *trace, const char *title)
{
  g_return_val_if_fail (trace != NULL, NULL);

  WplDocument *self = g_object_new (WPL_TYPE_DOCUMENT, "title", title, NULL);
  self->trace = wpl_trace_ref (trace);
  if (wpl_document_is_recording (self))
    self->refresh_source = g_timeout_add (REFRESH_INTERVAL_MS, on_refresh_due, self);
  return self;
}

WplTrace *
wpl_document_get_trace (WplDocument *self)
{
  return self->trace;
}

gboolean
wpl_document_is_recording (WplDocument *self)
{
  return wpl_trace_get_state (self->trace) == WPL_TRACE_RECORDING;
}

const char *
wpl_document_get_title (WplDocument *self)
{
  return self->title;
}

void
wpl_document_set_title (WplDocument *self, const char *title)
{
  if (g_strcmp0 (title, self->title) == 0)
    return;
  g_free (self->title);
  self->title = g_strdup (title);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_TITLE]);
}

static void
set_selected (WplDocument *self, Selected selected)
{
  if (selected == SELECTED_NOTHING && self->selected == SELECTED_NOTHING)
    return;
  self->selected = selected;
  announce (self, SELECTION_CHANGED, PROP_SELECTED_NAME, PROP_SELECTED_START);
}

static gboolean
is_same_event (const WplEvent *a, const WplEvent *b)
{
  return a->track == b->track && a->depth == b->depth && a->start_ns == b->start_ns &&
         a->end_ns == b->end_ns && a->site == b->site && a->correlation == b->correlation;
}

const WplEvent *
wpl_document_get_selected_event (WplDocument *self)
{
  return self->selected == SELECTED_EVENT ? &self->event : NULL;
}

void
wpl_document_select_event (WplDocument *self, const WplEvent *event)
{
  if (event == NULL) {
    set_selected (self, SELECTED_NOTHING);
  } else if (self->selected != SELECTED_EVENT || !is_same_event (event, &self->event)) {
    self->event = *event;
    set_selected (self, SELECTED_EVENT);
  }
}

const WplDocumentRow *
wpl_document_get_selected_row (WplDocument *self)
{
  return self->selected == SELECTED_ROW ? &self->row : NULL;
}

void
wpl_document_select_row (WplDocument *self, const WplDocumentRow *row)
{
  if (row == NULL) {
    set_selected (self, SELECTED_NOTHING);
  } else if (self->selected != SELECTED_ROW || memcmp (row, &self->row, sizeof *row) != 0) {
    self->row = *row;
    set_selected (self, SELECTED_ROW);
  }
}

gboolean
wpl_document_get_range (WplDocument *self, int64_t *start_ns, int64_t *end_ns)
{
  if (self->range_start_ns == self->range_end_ns)
    return FALSE;
  if (start_ns != NULL)
    *start_ns = self->range_start_ns;
  if (end_ns != NULL)
    *end_ns = self->range_end_ns;
  return TRUE;
}

void
wpl_document_set_range (WplDocument *self, int64_t start_ns, int64_t end_ns)
{
  if (end_ns <= start_ns)
    start_ns = end_ns = 0;
  if (start_ns == self->range_start_ns && end_ns == self->range_end_ns)
    return;
  self->range_start_ns = start_ns;
  self->range_end_ns = end_ns;
  announce (self, RANGE_CHANGED, PROP_HAS_RANGE, PROP_RANGE_END);
}

void
wpl_document_clear_range (WplDocument *self)
{
  wpl_document_set_range (self, 0, 0);
}

WplFilter
wpl_document_get_scope (WplDocument *self)
{
  WplFilter filter = WPL_FILTER_ALL;
  wpl_document_get_range (self, &filter.start_ns, &filter.end_ns);
  return filter;
}

GBytes *
wpl_document_get_highlight (WplDocument *self)
{
  return self->highlight;
}

void
wpl_document_set_highlight (WplDocument *self, GBytes *sites)
{
  if (sites == self->highlight ||
      (sites != NULL && self->highlight != NULL && g_bytes_equal (sites, self->highlight)))
    return;
  g_clear_pointer (&self->highlight, g_bytes_unref);
  self->highlight = sites != NULL ? g_bytes_ref (sites) : NULL;
  announce (self, HIGHLIGHT_CHANGED, PROP_N_HIGHLIGHTED, PROP_N_HIGHLIGHTED);
}

static guint
count_highlighted (WplDocument *self)
{
  gsize size = 0;
  const guint8 *sites = self->highlight != NULL ? g_bytes_get_data (self->highlight, &size) : NULL;
  guint count = 0;

  for (gsize site = 0; site < size; site++)
    count += sites[site] != 0;
  return count;
}

const char *
wpl_document_get_search (WplDocument *self)
{
  return self->search;
}

void
wpl_document_set_search (WplDocument *self, const char *text)
{
  if (text == NULL)
    text = "";
  if (g_str_equal (text, self->search))
    return;
  g_free (self->search);
  self->search = g_strdup (text);
  self->search_matches = -1;
  announce (self, SEARCH_CHANGED, PROP_SEARCH, PROP_SEARCH_MATCHES);
}

int64_t
wpl_document_get_search_matches (WplDocument *self)
{
  return self->search_matches;
}

void
wpl_document_set_search_matches (WplDocument *self, int64_t count)
{
  if (count == self->search_matches)
    return;
  self->search_matches = count;
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_SEARCH_MATCHES]);
}

void
wpl_document_show_span (WplDocument *self, int64_t start_ns, int64_t end_ns)
{
  g_signal_emit (self, signals[SHOW_SPAN], 0, start_ns, end_ns);
}

void
wpl_document_show_event (WplDocument *self, const WplEvent *event)
{
  /* The caller's event may belong to a widget that lets go of it when the selection changes. */
  WplEvent copy = *event;

  wpl_document_select_event (self, &copy);
  g_signal_emit (self, signals[SHOW_EVENT], 0, &copy);
}

void
wpl_document_step_search (WplDocument *self, gboolean forward)
{
  g_signal_emit (self, signals[SEARCH_STEP], 0, forward);
}

void
wpl_document_show_page (WplDocument *self, const char *name)
{
  g_signal_emit (self, signals[SHOW_PAGE], 0, name);
}

void
wpl_document_show_kernel (WplDocument *self, WplId site)
{
  g_signal_emit (self, signals[SHOW_KERNEL], 0, site);
  wpl_document_show_page (self, "kernel");
}

void
wpl_document_collect_counters (WplDocument *self)
{
  wpl_document_show_kernel (self, 0);
  g_signal_emit (self, signals[COLLECT_COUNTERS], 0);
}

void
wpl_document_show_message (WplDocument *self, const char *text)
{
  g_signal_emit (self, signals[MESSAGE], 0, text);
}

static void
wpl_document_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WplDocument *self = WPL_DOCUMENT (object);
  const WplEvent *event = wpl_document_get_selected_event (self);

  switch (id) {
  case PROP_TITLE:
    g_value_set_string (value, self->title);
    break;
  case PROP_SEARCH:
    g_value_set_string (value, self->search);
    break;
  case PROP_SEARCH_MATCHES:
    g_value_set_int64 (value, self->search_matches);
    break;
  case PROP_RECORDING:
    g_value_set_boolean (value, wpl_document_is_recording (self));
    break;
  case PROP_N_EVENTS:
    g_value_set_int64 (value, wpl_trace_get_n_events (self->trace));
    break;
  case PROP_SELECTED_NAME:
    if (event != NULL)
      g_value_set_string (value, wpl_trace_get_site_short_name (self->trace, event->site));
    break;
  case PROP_SELECTED_START:
    g_value_set_int64 (value, event != NULL ? event->start_ns : 0);
    break;
  case PROP_HAS_RANGE:
    g_value_set_boolean (value, wpl_document_get_range (self, NULL, NULL));
    break;
  case PROP_RANGE_START:
    g_value_set_int64 (value, self->range_start_ns);
    break;
  case PROP_RANGE_END:
    g_value_set_int64 (value, self->range_end_ns);
    break;
  case PROP_N_HIGHLIGHTED:
    g_value_set_int64 (value, count_highlighted (self));
    break;
  default:
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
wpl_document_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WplDocument *self = WPL_DOCUMENT (object);

  if (id == PROP_TITLE)
    wpl_document_set_title (self, g_value_get_string (value));
  else if (id == PROP_SEARCH)
    wpl_document_set_search (self, g_value_get_string (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
wpl_document_finalize (GObject *object)
{
  WplDocument *self = WPL_DOCUMENT (object);

  wpl_job_cancel (&self->refresh_job);
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  g_clear_pointer (&self->trace, wpl_trace_unref);
  g_clear_pointer (&self->highlight, g_bytes_unref);
  g_free (self->title);
  g_free (self->search);
  G_OBJECT_CLASS (wpl_document_parent_class)->finalize (object);
}

static GParamSpec *
number_spec (const char *name)
{
  return g_param_spec_int64 (name, NULL, NULL, G_MININT64, G_MAXINT64, 0, G_PARAM_READABLE);
}

static guint
new_signal (const char *name, GType first, GType second)
{
  guint n_params = (first != G_TYPE_NONE) + (second != G_TYPE_NONE);

  return g_signal_new (name, WPL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       n_params, first, second);
}

static void
wpl_document_class_init (WplDocumentClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags writable = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY;

  object_class->get_property = wpl_document_get_property;
  object_class->set_property = wpl_document_set_property;
  object_class->finalize = wpl_document_finalize;

  props[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, writable);
  props[PROP_SEARCH] = g_param_spec_string ("search", NULL, NULL, "", writable);
  props[PROP_SEARCH_MATCHES] = number_spec ("search-matches");
  props[PROP_RECORDING] = g_param_spec_boolean ("recording", NULL, NULL, FALSE, G_PARAM_READABLE);
  props[PROP_N_EVENTS] = number_spec ("n-events");
  props[PROP_SELECTED_NAME] =
      g_param_spec_string ("selected-name", NULL, NULL, NULL, G_PARAM_READABLE);
  props[PROP_SELECTED_START] = number_spec ("selected-start");
  props[PROP_HAS_RANGE] = g_param_spec_boolean ("has-range", NULL, NULL, FALSE, G_PARAM_READABLE);
  props[PROP_RANGE_START] = number_spec ("range-start");
  props[PROP_RANGE_END] = number_spec ("range-end");
  props[PROP_N_HIGHLIGHTED] = number_spec ("n-highlighted");
  g_object_class_install_properties (object_class, N_PROPS, props);

  signals[TRACE_CHANGED] = new_signal ("trace-changed", G_TYPE_NONE, G_TYPE_NONE);
  signals[SELECTION_CHANGED] = new_signal ("selection-changed", G_TYPE_NONE, G_TYPE_NONE);
  signals[RANGE_CHANGED] = new_signal ("range-changed", G_TYPE_NONE, G_TYPE_NONE);
  signals[HIGHLIGHT_CHANGED] = new_signal ("highlight-changed", G_TYPE_NONE, G_TYPE_NONE);
  signals[SEARCH_CHANGED] = new_signal ("search-changed", G_TYPE_NONE, G_TYPE_NONE);
  signals[SHOW_SPAN] = new_signal ("show-span", G_TYPE_INT64, G_TYPE_INT64);
  signals[SHOW_EVENT] = new_signal ("show-event", G_TYPE_POINTER, G_TYPE_NONE);
  signals[SEARCH_STEP] = new_signal ("search-step", G_TYPE_BOOLEAN, G_TYPE_NONE);
  signals[SHOW_PAGE] = new_signal ("show-page", G_TYPE_STRING, G_TYPE_NONE);
  signals[SHOW_KERNEL] = new_signal ("show-kernel", G_TYPE_UINT, G_TYPE_NONE);
  signals[COLLECT_COUNTERS] = new_signal ("collect-counters", G_TYPE_NONE, G_TYPE_NONE);
  signals[MESSAGE] = new_signal ("message", G_TYPE_STRING, G_TYPE_NONE);
}

static void
wpl_document_init (WplDocument *self)
{
  self->search = g_strdup ("");
  self->search_matches = -1;
}
