/* The mouse and the touchpad. */
#include "ui/timeline/timeline-private.h"

#include <math.h>

#define CLICK_SLOP 3
#define GRIP 4
#define ZOOM_PER_NOTCH 1.5
#define PAN_PER_NOTCH 0.12
#define PIXELS_PER_NOTCH 57

static double
get_position (WplRect rect, double x)
{
  return (x - rect.x) / MAX (rect.width, 1);
}

/* If `x` is on one end of a span that lies in `rect`, gives the other end. */
static gboolean
grips_edge (WplRect rect, WplSpan shown, WplSpan span, double x, int64_t *other_ns)
{
  double start = rect.x + wpl_span_locate (shown, span.start_ns) * rect.width;
  double end = rect.x + wpl_span_locate (shown, span.end_ns) * rect.width;

  if (end - start < 3 * GRIP || MIN (fabs (x - start), fabs (x - end)) > GRIP)
    return FALSE;
  *other_ns = fabs (x - start) < fabs (x - end) ? span.end_ns : span.start_ns;
  return TRUE;
}

/* What a drag from a point would do, and which time it would hold still. */
static WplDragMode
plan_drag (const WplPicture *picture, double x, double y, GdkModifierType modifiers,
           int64_t *anchor_ns, const char **cursor)
{
  const WplRegions *regions = &picture->regions;

  *anchor_ns = wpl_picture_get_time (picture, x);
  *cursor = NULL;
  /* No ruler is drawn then, so a range could not be seen. */
  if (picture->layout == NULL || picture->layout->rows->root->children->len == 0)
    return WPL_DRAG_NONE;
  *cursor = "col-resize";
  if (wpl_rect_contains (regions->overview, x, y)) {
    if (grips_edge (regions->overview, picture->run, picture->span, x, anchor_ns))
      return WPL_DRAG_OVERVIEW_EDGE;
    *cursor = "grab";
    return WPL_DRAG_OVERVIEW;
  }
  if (wpl_rect_contains (regions->ruler, x, y)) {
    if (!grips_edge (regions->ruler, picture->span, picture->range, x, anchor_ns))
      *cursor = "text";
    return modifiers & GDK_CONTROL_MASK ? WPL_DRAG_ZOOM : WPL_DRAG_RANGE;
  }
  if (x < regions->chart.x && x >= regions->chart.x - GRIP - 1)
    return WPL_DRAG_DIVIDER;
  *cursor = NULL;
  if (x >= regions->chart.x && modifiers & (GDK_CONTROL_MASK | GDK_SHIFT_MASK))
    return modifiers & GDK_CONTROL_MASK ? WPL_DRAG_ZOOM : WPL_DRAG_RANGE;
  return WPL_DRAG_PAN;
}

static void
set_cursor (WplTimeline *self, const char *name)
{
  GdkCursor *cursor = gtk_widget_get_cursor (self->surface);

  if (g_strcmp0 (cursor != NULL ? gdk_cursor_get_name (cursor) : NULL, name) != 0)
    gtk_widget_set_cursor_from_name (self->surface, name);
}

static void
on_motion (WplTimeline *self, double x, double y)
{
  if (self->pointer.inside && x == self->pointer.x && y == self->pointer.y)
    return;
  self->pointer.inside = TRUE;
  self->pointer.x = x;
  self->pointer.y = y;
  if (self->pointer.drag == WPL_DRAG_NONE) {
    WplPicture picture = wpl_timeline_get_picture (self);
    const char *cursor;
    int64_t anchor_ns;

    plan_drag (&picture, x, y, 0, &anchor_ns, &cursor);
    set_cursor (self, cursor);
  }
  wpl_timeline_redraw (self);
}

static void
on_leave (WplTimeline *self)
{
  self->pointer.inside = FALSE;
  wpl_timeline_redraw (self);
}

static void
centre_on_overview (WplTimeline *self, const WplPicture *picture, double x, WplMove move)
{
  int64_t time_ns = wpl_span_get_time (picture->run, get_position (picture->regions.overview, x));
  WplSpan view = self->view.target;

  wpl_timeline_move (self, wpl_span_pan (view, wpl_span_locate (view, time_ns) - 0.5), move);
}

static void
on_drag_begin (WplTimeline *self, double x, double y, GtkGesture *gesture)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  WplPicture picture = wpl_timeline_get_picture (self);
  const char *cursor;

  gtk_widget_grab_focus (self->surface);
  if (gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == GDK_BUTTON_SECONDARY)
    return;
  self->pointer.drag = plan_drag (&picture, x, y, modifiers, &self->pointer.anchor_ns, &cursor);
  if (self->pointer.drag == WPL_DRAG_OVERVIEW &&
      !wpl_rect_contains (wpl_picture_get_overview_window (&picture), x, y))
    centre_on_overview (self, &picture, x, WPL_MOVE_DIRECT);
  self->pointer.start_x = x;
  self->pointer.start_y = y;
  self->pointer.start_span = self->view.span;
  self->pointer.start_offset =
      self->pointer.drag == WPL_DRAG_DIVIDER ? picture.regions.chart.x : picture.regions.scroll_y;
}

static WplSpan
join (int64_t a_ns, int64_t b_ns)
{
  return (WplSpan){MIN (a_ns, b_ns), MAX (a_ns, b_ns)};
}

static void
on_drag_update (WplTimeline *self, double dx, double dy)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  WplRect chart = picture.regions.chart;
  WplSpan start = self->pointer.start_span;
  double x = CLAMP (self->pointer.start_x + dx, chart.x, chart.x + chart.width);
  double lengths = dx / MAX (chart.width, 1);

  self->pointer.dragged |= self->pointer.drag != WPL_DRAG_NONE && hypot (dx, dy) > CLICK_SLOP;
  switch (self->pointer.dragged ? self->pointer.drag : WPL_DRAG_NONE) {
  case WPL_DRAG_PAN:
    set_cursor (self, "grabbing");
    if (self->pointer.start_x >= chart.x)
      wpl_timeline_move (self, wpl_span_pan (start, -lengths), WPL_MOVE_DIRECT);
    gtk_adjustment_set_value (self->scroll, self->pointer.start_offset - dy);
    break;
  case WPL_DRAG_RANGE:
  case WPL_DRAG_ZOOM:
    wpl_timeline_set_following (self, FALSE);
    self->pointer.band = join (self->pointer.anchor_ns, wpl_picture_get_time (&picture, x));
    break;
  case WPL_DRAG_DIVIDER:
    self->frame.title_width = MAX ((int) (self->pointer.start_offset + dx), 1);
    gtk_widget_queue_allocate (GTK_WIDGET (self));
    break;
  case WPL_DRAG_OVERVIEW:
    lengths *= (double) wpl_span_get_length (picture.run) / (double) wpl_span_get_length (start);
    wpl_timeline_move (self, wpl_span_pan (start, lengths), WPL_MOVE_DIRECT);
    break;
  case WPL_DRAG_OVERVIEW_EDGE:
    wpl_timeline_move (
        self,
        join (self->pointer.anchor_ns, wpl_span_get_time (picture.run, get_position (chart, x))),
        WPL_MOVE_DIRECT);
    break;
  case WPL_DRAG_NONE:
    break;
  }
  wpl_timeline_redraw (self);
}

static void
on_drag_end (WplTimeline *self)
{
  WplSpan band = self->pointer.band;

  if (self->pointer.dragged && self->pointer.drag == WPL_DRAG_RANGE)
    wpl_document_set_range (self->document, band.start_ns, band.end_ns);
  else if (self->pointer.drag == WPL_DRAG_ZOOM && wpl_span_get_length (band) > 0)
    wpl_timeline_move (self, band, WPL_MOVE_JUMP);
  if (self->pointer.drag == WPL_DRAG_PAN)
    set_cursor (self, NULL);
  self->pointer.drag = WPL_DRAG_NONE;
  self->pointer.dragged = FALSE;
  self->pointer.band = (WplSpan){0};
  wpl_timeline_redraw (self);
}

static void
click_title (WplTimeline *self, const WplPicture *picture, int n_presses, double x, double y)
{
  WplBand band;

  if (!wpl_layout_find_band_at (picture->layout, &picture->regions, y, &band))
    return;

  const WplRow *row = band.place->row;
  gboolean on_expander = x < wpl_place_get_title_x (band.place);
  gboolean collapsed = band.place->collapsed;
  if (wpl_row_can_collapse (row) && (on_expander || n_presses == 2))
    wpl_timeline_set_row_flag (self, row, WPL_ROW_COLLAPSED, !collapsed);
  else
    wpl_timeline_select (self, &(WplSpot){row->id, band.lane});
}

static void
click_ruler (WplTimeline *self, const WplPicture *picture, int n_presses, double x)
{
  int bookmark = wpl_timeline_find_bookmark (self, x, TRUE);
  int64_t time_ns = wpl_picture_get_time (picture, x);

  if (bookmark >= 0)
    wpl_timeline_rename_bookmark (self, bookmark);
  else if (time_ns < picture->range.start_ns || time_ns >= picture->range.end_ns)
    wpl_document_clear_range (self->document);
  else if (n_presses == 2)
    wpl_document_show_span (self->document, picture->range.start_ns, picture->range.end_ns);
}

static void
click_chart (WplTimeline *self, const WplPicture *picture, int n_presses, double x, double y)
{
  WplSpot spot = wpl_pick_at (picture, x, y);
  WplBand band;

  wpl_timeline_select (self, spot.has_event ? &spot : &(WplSpot){0});
  if (spot.has_event && n_presses == 2)
    wpl_document_show_span (self->document, spot.event.start_ns, spot.event.end_ns);
  else if (!spot.has_event &&
           wpl_layout_find_band_at (picture->layout, &picture->regions, y, &band) &&
           band.place->row->type == WPL_ROW_KERNELS && band.place->collapsed)
    wpl_timeline_set_row_flag (self, band.place->row, WPL_ROW_COLLAPSED, FALSE);
}

static void
on_released (WplTimeline *self, int n_presses, double x, double y)
{
  WplPicture picture = wpl_timeline_get_picture (self);

  if (picture.layout == NULL ||
      hypot (x - self->pointer.start_x, y - self->pointer.start_y) > CLICK_SLOP)
    return;
  if (wpl_rect_contains (picture.regions.titles, x, y))
    click_title (self, &picture, n_presses, x, y);
  else if (wpl_rect_contains (picture.regions.ruler, x, y))
    click_ruler (self, &picture, n_presses, x);
  else if (wpl_rect_contains (picture.regions.chart, x, y))
    click_chart (self, &picture, n_presses, x, y);
}

static void
on_secondary_pressed (WplTimeline *self, int n_presses, double x, double y)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  WplSpot spot = wpl_pick_at (&picture, x, y);

  if (spot.row != 0)
    wpl_timeline_select (self, &spot);
  wpl_timeline_show_context_menu (self, x, y);
}

/* Close in, one step of a touchpad is less than a nanosecond, so what is left over is kept. */
static void
pan (WplTimeline *self, double lengths, WplMove move)
{
  double length_ns = (double) wpl_span_get_length (self->view.target);
  double whole_ns;

  self->pointer.spare_ns = modf (lengths * length_ns + self->pointer.spare_ns, &whole_ns);
  wpl_timeline_move (self, wpl_span_pan (self->view.target, whole_ns / length_ns), move);
}

static gboolean
on_scroll (WplTimeline *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  /* X11 passes a touchpad off as a wheel that turns by parts of a notch. The view would lag behind
   * the fingers if each were animated. */
  WplMove move = is_wheel && fmod (dx + dy, 1) == 0 ? WPL_MOVE_SMOOTH : WPL_MOVE_DIRECT;
  WplRegions regions = wpl_timeline_get_regions (self);
  double notches = is_wheel ? 1 : 1.0 / PIXELS_PER_NOTCH;
  gboolean sideways = modifiers & GDK_SHIFT_MASK || fabs (dx) > fabs (dy);

  if (modifiers & GDK_CONTROL_MASK || (!sideways && self->pointer.y < regions.chart.y))
    wpl_timeline_zoom (self, pow (ZOOM_PER_NOTCH, dy * notches), move);
  else if (sideways)
    pan (self,
         (fabs (dx) > fabs (dy) ? dx : dy) *
             (is_wheel ? PAN_PER_NOTCH : 2 / MAX (regions.chart.width, 1)),
         move);
  else
    gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) +
                                                dy * (is_wheel ? PIXELS_PER_NOTCH : 2));
  return TRUE;
}

static void
on_pinch_begin (WplTimeline *self, GdkEventSequence *sequence, GtkGesture *gesture)
{
  double x = self->pointer.x;
  double y;

  gtk_gesture_get_bounding_box_center (gesture, &x, &y);
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  self->pointer.start_x = x;
  self->pointer.start_span = self->view.span;
}

static void
on_pinch (WplTimeline *self, double scale)
{
  double position = get_position (wpl_timeline_get_regions (self).chart, self->pointer.start_x);

  /* Squared, since fingers span a factor of three and a trace a factor of a billion. */
  if (scale > 0)
    wpl_timeline_move (
        self, wpl_span_zoom (self->pointer.start_span, 1 / (scale * scale), CLAMP (position, 0, 1)),
        WPL_MOVE_DIRECT);
}

static gpointer
add_controller (WplTimeline *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (self->surface, controller);
  return controller;
}

void
wpl_timeline_init_pointer (WplTimeline *self)
{
  gpointer motion =
      add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  gpointer drag =
      add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin));
  gpointer pinch =
      add_controller (self, gtk_gesture_zoom_new (), "begin", G_CALLBACK (on_pinch_begin));
  gpointer secondary =
      add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_secondary_pressed));

  add_controller (self, gtk_gesture_click_new (), "released", G_CALLBACK (on_released));
  add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                  "scroll", G_CALLBACK (on_scroll));
  gtk_gesture_single_set_button (drag, 0);
  gtk_gesture_single_set_button (secondary, GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
}
