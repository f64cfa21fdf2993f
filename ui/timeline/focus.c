/* The focus is a band and perhaps one of its events. It follows the document's selection, sets it
 * when the user picks something, and is what the arrow keys move. */
#include "ui/timeline/timeline-private.h"

#include "query/links.h"

#define MAX_LINKED_WORK 20000
/* An event that is zoomed to takes this share of the view: enough for its name, with context. */
#define REVEALED_SHARE 0.12
#define EDGE_SHARE 0.03

typedef struct {
  WplEvent launch;
  GArray *work;
} Links;

static void
free_links (gpointer data)
{
  g_clear_pointer (&((Links *) data)->work, g_array_unref);
  g_free (data);
}

static gpointer
find_links (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  const WplEvent *event = input;
  WplKinds kind = WPL_KINDS (wpl_trace_get_site (trace, event->site)->kind);
  Links *links = g_new0 (Links, 1);

  if (kind & WPL_KINDS_CALLS) {
    links->launch = *event;
    links->work = wpl_links_list_work (trace, event, MAX_LINKED_WORK, NULL);
    if (links->work->len == 0)
      g_clear_pointer (&links->work, g_array_unref);
  } else if (kind & (WPL_KINDS_GPU_WORK | WPL_KINDS (WPL_KIND_GRAPH)) &&
             wpl_links_find_call (trace, event, &links->launch)) {
    links->work = g_array_new (FALSE, FALSE, sizeof (WplEvent));
    g_array_append_vals (links->work, event, 1);
  }
  return links;
}

static void
set_work (WplTimeline *self, GArray *work)
{
  g_clear_pointer (&self->focus.work, g_array_unref);
  self->focus.work = work;
  wpl_timeline_update_actions (self);
  wpl_timeline_redraw (self);
}

static void
on_links_found (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplTimeline *self = owner;
  Links *links = result;

  self->focus.launch = links->launch;
  set_work (self, g_steal_pointer (&links->work));
  free_links (links);
}

/* The old arrow stays until the new one is known, so that stepping does not flicker. */
void
wpl_timeline_refresh_links (WplTimeline *self)
{
  static const WplJobType type = {find_links, on_links_found, g_free, free_links};
  const WplEvent *event = wpl_document_get_selected_event (self->document);

  if (event != NULL && event->correlation != 0) {
    wpl_job_run (&self->focus.links_job, &type, self, wpl_document_get_trace (self->document),
                 g_memdup2 (event, sizeof *event));
  } else {
    wpl_job_cancel (&self->focus.links_job);
    set_work (self, NULL);
  }
}

static void
set_spot (WplTimeline *self, const WplSpot *spot)
{
  WplRowTree *rows = wpl_timeline_get_rows (self);

  self->focus.spot = *spot;
  self->focus.crossing = FALSE;
  self->focus.range_is_newer = FALSE;
  if (rows != NULL && spot->row != 0) {
    g_autofree char *description = wpl_spot_describe (rows, spot);

    /* Screen readers speak a change in the name of the focused widget. */
    gtk_accessible_update_property (GTK_ACCESSIBLE (self->surface), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                    description, -1);
  }
  wpl_timeline_update_actions (self);
  wpl_timeline_redraw (self);
}

void
wpl_timeline_select (WplTimeline *self, const WplSpot *spot)
{
  WplRowTree *rows = wpl_timeline_get_rows (self);
  const WplRow *row = rows != NULL ? wpl_row_tree_find (rows, spot->row) : NULL;
  WplEvent event;

  self->focus.selecting = TRUE;
  if (row == NULL) {
    wpl_document_select_event (self->document, NULL);
  } else if (wpl_pick_resolve (rows, spot, &event)) {
    wpl_document_select_event (self->document, &event);
  } else {
    gboolean has_track = !wpl_row_is_group (row) && row->type != WPL_ROW_KERNEL && !row->projected;

    wpl_document_select_row (
        self->document, &(WplDocumentRow){has_track ? g_array_index (row->tracks, WplId, 0) : 0,
                                          row->device, row->process});
  }
  self->focus.selecting = FALSE;
  set_spot (self, spot);
}

static void
focus_on_event (WplTimeline *self, const WplEvent *event)
{
  WplRegions regions = wpl_timeline_get_regions (self);
  WplSpot spot = {0};
  WplBand band;

  if (event != NULL && self->content.layout != NULL &&
      wpl_layout_find_event_band (self->content.layout, &regions, event, &band))
    spot = (WplSpot){band.place->row->id, band.lane, TRUE, *event};
  set_spot (self, &spot);
}

static void
on_selection_changed (WplTimeline *self)
{
  if (!self->focus.selecting)
    focus_on_event (self, wpl_document_get_selected_event (self->document));
  wpl_timeline_refresh_links (self);
}

gboolean
wpl_timeline_get_focus_band (WplTimeline *self, WplBand *band)
{
  WplRowTree *rows = wpl_timeline_get_rows (self);
  const WplRow *row = rows != NULL ? wpl_row_tree_find (rows, self->focus.spot.row) : NULL;
  const WplPlace *place = row != NULL ? wpl_layout_find (self->content.layout, row) : NULL;
  WplRegions regions = wpl_timeline_get_regions (self);

  if (place != NULL)
    *band = wpl_place_get_band (place, &regions,
                                MIN ((guint) MAX (self->focus.spot.lane, 0), place->n_bands - 1));
  return place != NULL;
}

gboolean
wpl_timeline_get_selected_span (WplTimeline *self, WplSpan *span)
{
  const WplEvent *event = self->focus.spot.has_event
                              ? &self->focus.spot.event
                              : wpl_document_get_selected_event (self->document);

  if (event != NULL)
    *span = (WplSpan){event->start_ns, event->end_ns};
  return event != NULL;
}

static void
scroll_to_focus (WplTimeline *self)
{
  WplRegions regions = wpl_timeline_get_regions (self);
  WplBand band;

  if (!wpl_timeline_get_focus_band (self, &band) || band.place->pinned)
    return;

  double top = band.y - regions.scrolling.y + regions.scroll_y;
  gtk_adjustment_clamp_page (self->scroll, top - band.height, top + 2 * band.height);
}

/* Keeps the zoom, and moves only if the event is out of sight or at the very edge. */
static void
pan_to_event (WplTimeline *self, const WplEvent *event, WplMove move)
{
  WplSpan view = self->view.target;
  double start = wpl_span_locate (view, event->start_ns);
  double end = wpl_span_locate (view, event->end_ns);

  if (end < EDGE_SHARE || start > 1 - EDGE_SHARE || (end - start < 0.5 && (start < 0 || end > 1)))
    wpl_timeline_move (self, wpl_span_pan (view, start + MIN (end - start, 0.8) / 2 - 0.5), move);
}

static void
uncover_row (WplTimeline *self, const WplRow *own)
{
  for (const WplRow *row = own; row != NULL; row = row->parent) {
    wpl_row_choices_set (self->content.choices, row, WPL_ROW_HIDDEN, FALSE);
    wpl_row_choices_set (self->content.choices, row, WPL_ROW_COLLAPSED, FALSE);
  }
  wpl_timeline_lay_out (self);
  if (wpl_layout_find (self->content.layout, own) == NULL)
    gtk_editable_set_text (GTK_EDITABLE (self->filter_entry), "");
}

static void
on_show_event (WplTimeline *self, const WplEvent *event)
{
  WplRowTree *rows = wpl_timeline_get_rows (self);
  const WplRow *row = rows != NULL ? wpl_row_tree_find_track (rows, event->track) : NULL;
  WplSpan span = {event->start_ns, event->end_ns};
  double share =
      (double) wpl_span_get_length (span) / (double) wpl_span_get_length (self->view.target);

  if (row != NULL)
    uncover_row (self, row);
  focus_on_event (self, event);
  scroll_to_focus (self);
  if (share > 1)
    wpl_timeline_move (self, wpl_span_pad (span, 0.1), WPL_MOVE_JUMP);
  else if (share > 0 && share * wpl_timeline_get_regions (self).chart.width < WPL_MIN_BOX_WIDTH)
    wpl_timeline_move (self, wpl_span_pad (span, (1 / REVEALED_SHARE - 1) / 2), WPL_MOVE_JUMP);
  else
    pan_to_event (self, event, WPL_MOVE_JUMP);
}

static int64_t
get_focus_time (WplTimeline *self)
{
  WplSpan view = self->view.target;
  WplSpan span;

  if (!wpl_timeline_get_selected_span (self, &span) || span.end_ns < view.start_ns ||
      span.start_ns > view.end_ns)
    return wpl_span_get_time (view, 0.5);
  return wpl_span_get_time (
      (WplSpan){MAX (span.start_ns, view.start_ns), MIN (span.end_ns, view.end_ns)}, 0.5);
}

/* The first band with events, from the focus or else from the top. */
static gboolean
find_band_to_start_in (WplTimeline *self, WplSpot *spot)
{
  const WplLayout *layout = self->content.layout;
  WplRegions regions = wpl_timeline_get_regions (self);
  WplBand band;
  guint first = 0;

  if (wpl_timeline_get_focus_band (self, &band)) {
    *spot = (WplSpot){band.place->row->id, band.lane};
    if (wpl_pick_nearest (layout->rows, spot, get_focus_time (self)))
      return TRUE;
    first = band.place - &g_array_index (layout->places, WplPlace, 0);
  }
  for (guint i = first; i < layout->places->len; i++) {
    band = wpl_place_get_band (&g_array_index (layout->places, WplPlace, i), &regions, 0);
    *spot = (WplSpot){band.place->row->id, band.lane};
    if (wpl_pick_nearest (layout->rows, spot, get_focus_time (self)))
      return TRUE;
  }
  return FALSE;
}

void
wpl_timeline_step_along (WplTimeline *self, gboolean forward)
{
  WplRowTree *rows = wpl_timeline_get_rows (self);
  WplSpot spot = self->focus.spot;

  if (rows == NULL)
    return;
  if (spot.has_event ? !wpl_pick_step (rows, &spot, forward)
                     : !find_band_to_start_in (self, &spot)) {
    gtk_widget_error_bell (self->surface);
    return;
  }
  wpl_timeline_select (self, &spot);
  scroll_to_focus (self);
  pan_to_event (self, &spot.event, WPL_MOVE_SMOOTH);
}

/* Moves a place's index and a band's within it by one band. A row that is pinned is visited there.
 */
static gboolean
advance (const WplLayout *layout, int direction, int *index, int *band)
{
  const WplPlace *places = &g_array_index (layout->places, WplPlace, 0);

  if (*index >= 0 && *band + direction >= 0 && *band + direction < (int) places[*index].n_bands) {
    *band += direction;
    return TRUE;
  }
  for (int next = *index + direction; next >= 0 && next < (int) layout->places->len;
       next += direction)
    if (wpl_layout_find (layout, places[next].row) == &places[next]) {
      *index = next;
      *band = direction > 0 ? 0 : (int) places[next].n_bands - 1;
      return TRUE;
    }
  return FALSE;
}

void
wpl_timeline_step_across (WplTimeline *self, int bands)
{
  const WplLayout *layout = self->content.layout;
  WplRegions regions = wpl_timeline_get_regions (self);
  WplBand band;
  int index = -1;
  int lane = 0;

  if (layout == NULL || layout->places->len == 0)
    return;

  const WplPlace *places = &g_array_index (layout->places, WplPlace, 0);
  if (wpl_timeline_get_focus_band (self, &band)) {
    index = (int) (band.place - places);
    lane = MAX (band.lane, 0);
  } else {
    bands = MAX (bands, 1);
  }
  for (int i = 0; i < ABS (bands); i++)
    advance (layout, bands > 0 ? 1 : -1, &index, &lane);
  band = wpl_place_get_band (&places[index], &regions, lane);

  /* The time is kept across headings and empty lanes, so that going up and down stays in line. */
  WplSpot spot = {band.place->row->id, band.lane};
  WplSpan view = self->view.target;
  if (!self->focus.crossing || self->focus.crossing_ns < view.start_ns ||
      self->focus.crossing_ns > view.end_ns)
    self->focus.crossing_ns = get_focus_time (self);
  if (wpl_pick_nearest (layout->rows, &spot, self->focus.crossing_ns))
    spot.has_event = spot.event.end_ns >= view.start_ns && spot.event.start_ns <= view.end_ns;
  wpl_timeline_select (self, &spot);
  self->focus.crossing = TRUE;
  scroll_to_focus (self);
}

static void
on_range_changed (WplTimeline *self)
{
  self->focus.range_is_newer = TRUE;
  wpl_timeline_update_actions (self);
  wpl_timeline_redraw (self);
}

void
wpl_timeline_init_focus (WplTimeline *self)
{
  g_signal_connect_object (self->document, "range-changed", G_CALLBACK (on_range_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "selection-changed", G_CALLBACK (on_selection_changed),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "show-event", G_CALLBACK (on_show_event), self,
                           G_CONNECT_SWAPPED);
}

void
wpl_timeline_clear_focus (WplTimeline *self)
{
  wpl_job_cancel (&self->focus.links_job);
  g_clear_pointer (&self->focus.work, g_array_unref);
}
