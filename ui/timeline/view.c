/* The span in view: moves and their animation, held keys, history, and following a recording. */
#include "ui/timeline/timeline-private.h"

#include <math.h>

#define ANIMATION_US 160000
/* Moves closer together than this are one gesture, and one step of history. */
#define GESTURE_GAP_US 600000
#define MAX_HISTORY 200

/* A tap of a key moves for this long. */
#define MIN_HOLD_US 140000
#define PAN_PER_SECOND 1.1
#define OCTAVES_PER_SECOND 4.5

#define MAX_FOLLOW_LENGTH_NS INT64_C (10000000000)
#define FOLLOW_MARGIN 0.08

static gboolean
is_recording (WplTimeline *self)
{
  WplRowTree *rows = wpl_timeline_get_rows (self);

  return rows != NULL && wpl_trace_get_state (rows->trace) == WPL_TRACE_RECORDING;
}

static void
place (WplTimeline *self, WplSpan span)
{
  self->view.span = self->view.target = wpl_span_clamp (span, self->view.run);
  wpl_timeline_redraw (self);
}

static void
follow (WplTimeline *self)
{
  int64_t length_ns =
      self->view.follow_length_ns != 0 ? self->view.follow_length_ns : MAX_FOLLOW_LENGTH_NS;
  WplSpan span;

  wpl_trace_get_span (wpl_timeline_get_rows (self)->trace, &span.start_ns, &span.end_ns);
  span.start_ns = span.end_ns - length_ns;
  place (self, wpl_span_pan (span, FOLLOW_MARGIN));
}

/* Zooming holds still what the user is looking at. */
static double
choose_pivot (WplTimeline *self)
{
  WplRect chart = wpl_timeline_get_regions (self).chart;
  WplSpan selected;

  if (self->pointer.inside && self->pointer.x >= chart.x)
    return (self->pointer.x - chart.x) / MAX (chart.width, 1);
  if (wpl_timeline_get_selected_span (self, &selected)) {
    double middle = wpl_span_locate (self->view.target, wpl_span_get_time (selected, 0.5));

    if (middle >= 0 && middle <= 1)
      return middle;
  }
  return 0.5;
}

static double
get_seconds_held (WplTimeline *self, WplMotion motion, int64_t now_us)
{
  int64_t until_us =
      self->view.held[motion] ? now_us : MIN (now_us, self->view.held_until_us[motion]);

  return (double) CLAMP (until_us - self->view.last_tick_us, 0, MIN_HOLD_US) / G_USEC_PER_SEC;
}

/* Returns whether any key is still moving the view. */
static gboolean
apply_held_keys (WplTimeline *self, int64_t now_us)
{
  double seconds[WPL_N_MOTIONS];
  gboolean moving = FALSE;

  for (WplMotion motion = 0; motion < WPL_N_MOTIONS; motion++) {
    seconds[motion] = get_seconds_held (self, motion, now_us);
    moving |= self->view.held[motion] || self->view.held_until_us[motion] > now_us;
  }
  self->view.last_tick_us = now_us;

  double pan = (seconds[WPL_MOTION_RIGHT] - seconds[WPL_MOTION_LEFT]) * PAN_PER_SECOND;
  double octaves = (seconds[WPL_MOTION_OUT] - seconds[WPL_MOTION_IN]) * OCTAVES_PER_SECOND;
  if (pan != 0) {
    double least = 1 / (double) wpl_span_get_length (self->view.target);

    wpl_timeline_move (self,
                       wpl_span_pan (self->view.target, copysign (MAX (fabs (pan), least), pan)),
                       WPL_MOVE_DIRECT);
  }
  if (octaves != 0)
    wpl_timeline_zoom (self, exp2 (octaves), WPL_MOVE_DIRECT);
  return moving;
}

static gboolean
on_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  WplTimeline *self = WPL_TIMELINE (widget);
  int64_t now_us = g_get_monotonic_time ();
  gboolean moving = apply_held_keys (self, now_us);
  double left = 1 - (double) (now_us - self->view.departure_us) / ANIMATION_US;

  if (!wpl_span_equal (self->view.span, self->view.target)) {
    self->view.span =
        left > 0 ? wpl_span_interpolate (self->view.from, self->view.target, 1 - pow (left, 3))
                 : self->view.target;
    wpl_timeline_redraw (self);
  }
  if (moving || !wpl_span_equal (self->view.span, self->view.target))
    return G_SOURCE_CONTINUE;
  self->view.tick = 0;
  return G_SOURCE_REMOVE;
}

static void
start_ticking (WplTimeline *self)
{
  if (self->view.tick != 0)
    return;
  self->view.last_tick_us = g_get_monotonic_time ();
  self->view.tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_tick, NULL, NULL);
}

static void
glide (WplTimeline *self, WplSpan span)
{
  gboolean animate;

  g_object_get (gtk_widget_get_settings (GTK_WIDGET (self)), "gtk-enable-animations", &animate,
                NULL);
  if (!animate || !gtk_widget_get_mapped (GTK_WIDGET (self))) {
    place (self, span);
    return;
  }
  self->view.from = self->view.span;
  self->view.target = wpl_span_clamp (span, self->view.run);
  self->view.departure_us = g_get_monotonic_time ();
  start_ticking (self);
}

static void
remember (WplTimeline *self, WplMove move)
{
  int64_t now_us = g_get_monotonic_time ();

  if (move == WPL_MOVE_JUMP || now_us - self->view.last_move_us > GESTURE_GAP_US) {
    if (self->view.past->len == MAX_HISTORY)
      g_array_remove_index (self->view.past, 0);
    g_array_append_val (self->view.past, self->view.target);
    g_array_set_size (self->view.future, 0);
    wpl_timeline_update_actions (self);
  }
  self->view.last_move_us = move == WPL_MOVE_JUMP ? 0 : now_us;
}

void
wpl_timeline_move (WplTimeline *self, WplSpan span, WplMove move)
{
  /* A request that comes before the first rows is kept, and clamped when they come. */
  if (self->content.layout == NULL) {
    self->view.span = self->view.target = span;
    self->view.moved = TRUE;
    return;
  }
  self->view.moved = TRUE;
  wpl_timeline_set_following (self, FALSE);
  if (wpl_span_equal (wpl_span_clamp (span, self->view.run), self->view.target))
    return;
  remember (self, move);
  if (move == WPL_MOVE_DIRECT)
    place (self, span);
  else
    glide (self, span);
}

void
wpl_timeline_zoom (WplTimeline *self, double factor, WplMove move)
{
  wpl_timeline_move (self, wpl_span_zoom (self->view.target, factor, choose_pivot (self)), move);
}

void
wpl_timeline_travel (WplTimeline *self, gboolean forward)
{
  GArray *from = forward ? self->view.future : self->view.past;

  if (from->len == 0)
    return;
  wpl_timeline_set_following (self, FALSE);
  g_array_append_val (forward ? self->view.past : self->view.future, self->view.target);
  glide (self, g_array_index (from, WplSpan, from->len - 1));
  g_array_set_size (from, from->len - 1);
  self->view.last_move_us = 0;
  wpl_timeline_update_actions (self);
}

void
wpl_timeline_set_following (WplTimeline *self, gboolean following)
{
  following = following && is_recording (self);
  if (following == self->view.following)
    return;
  self->view.following = following;
  if (following) {
    int64_t length_ns = wpl_span_get_length (self->view.target);

    self->view.follow_length_ns = self->view.moved ? length_ns : 0;
    follow (self);
  } else if (is_recording (self)) {
    self->view.moved = TRUE;
  }
  wpl_timeline_update_actions (self);
}

void
wpl_timeline_fit_view_to_trace (WplTimeline *self)
{
  gboolean was_following = self->view.following;

  self->view.run = wpl_span_of_run (wpl_timeline_get_rows (self)->trace);
  if (is_recording (self))
    self->view.run.end_ns = wpl_span_get_time (self->view.run, 1 + FOLLOW_MARGIN);
  wpl_timeline_set_following (self, was_following || !self->view.moved);
  if (self->view.following)
    follow (self);
  else if (!self->view.moved)
    place (self, self->content.activity);
  else if (self->view.tick == 0)
    place (self, self->view.target);
}

void
wpl_timeline_hold (WplTimeline *self, WplMotion motion, gboolean held)
{
  if (held && !self->view.held[motion]) {
    self->view.held_until_us[motion] = g_get_monotonic_time () + MIN_HOLD_US;
    start_ticking (self);
  }
  self->view.held[motion] = held;
}

static void
on_show_span (WplTimeline *self, int64_t start_ns, int64_t end_ns)
{
  wpl_timeline_move (self, wpl_span_pad ((WplSpan){start_ns, MAX (start_ns, end_ns)}, 0.1),
                     WPL_MOVE_JUMP);
}

void
wpl_timeline_init_view (WplTimeline *self)
{
  self->view.run = wpl_span_of_run (wpl_document_get_trace (self->document));
  self->view.span = self->view.target = self->view.run;
  self->view.past = g_array_new (FALSE, FALSE, sizeof (WplSpan));
  self->view.future = g_array_new (FALSE, FALSE, sizeof (WplSpan));
  g_signal_connect_object (self->document, "show-span", G_CALLBACK (on_show_span), self,
                           G_CONNECT_SWAPPED);
}

void
wpl_timeline_clear_view (WplTimeline *self)
{
  if (self->view.tick != 0)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->view.tick);
  self->view.tick = 0;
  g_clear_pointer (&self->view.past, g_array_unref);
  g_clear_pointer (&self->view.future, g_array_unref);
}
