#include "ui/timeline/commands.h"

#include <glib/gi18n.h>

#include "query/site-title.h"
#include "ui/timeline/timeline-private.h"

#define BANDS_PER_PAGE 10

enum {
  BACKWARD,
  FORWARD
};

enum {
  AT_FOCUS,
  AT_MENU
};

static const WplRow *
get_focus_row (WplTimeline *self)
{
  return wpl_row_tree_find (wpl_timeline_get_rows (self), self->focus.spot.row);
}

static void
zoom (WplTimeline *self, int inwards)
{
  wpl_timeline_zoom (self, inwards ? 0.5 : 2, WPL_MOVE_SMOOTH);
}

static gboolean
has_event (WplTimeline *self, int unused)
{
  return wpl_document_get_selected_event (self->document) != NULL;
}

static gboolean
has_range (WplTimeline *self, int unused)
{
  return wpl_document_get_range (self->document, NULL, NULL);
}

static gboolean
has_selection (WplTimeline *self, int unused)
{
  return has_event (self, 0) || has_range (self, 0);
}

/* Whichever of the event and the range was selected last. */
static void
frame_selection (WplTimeline *self, int unused)
{
  WplSpan span;

  if ((self->focus.range_is_newer &&
       wpl_document_get_range (self->document, &span.start_ns, &span.end_ns)) ||
      wpl_timeline_get_selected_span (self, &span) ||
      wpl_document_get_range (self->document, &span.start_ns, &span.end_ns))
    wpl_timeline_move (
        self,
        wpl_span_get_length (span) > 0
            ? wpl_span_pad (span, 0.1)
            : wpl_span_pan (self->view.target,
                            wpl_span_locate (self->view.target, span.start_ns) - 0.5),
        WPL_MOVE_JUMP);
}

static void
frame_run (WplTimeline *self, int unused)
{
  wpl_timeline_move (self, self->view.run, WPL_MOVE_JUMP);
}

static void
frame_activity (WplTimeline *self, int unused)
{
  wpl_timeline_move (self, self->content.activity, WPL_MOVE_JUMP);
}

static gboolean
can_travel (WplTimeline *self, int forward)
{
  return (forward ? self->view.future : self->view.past)->len > 0;
}

static void
go_to_end (WplTimeline *self, int unused)
{
  WplSpan view = self->view.target;

  wpl_timeline_set_following (self, TRUE);
  if (!self->view.following)
    wpl_timeline_move (self, wpl_span_pan (view, wpl_span_locate (view, self->view.run.end_ns)),
                       WPL_MOVE_JUMP);
}

static gboolean
has_link (WplTimeline *self, int unused)
{
  return self->focus.work != NULL && has_event (self, 0);
}

static void
follow_link (WplTimeline *self, int unused)
{
  const WplEvent *selected = wpl_document_get_selected_event (self->document);
  gboolean at_launch = selected->track == self->focus.launch.track;

  wpl_document_show_event (self->document, at_launch
                                               ? &g_array_index (self->focus.work, WplEvent, 0)
                                               : &self->focus.launch);
}

static void
highlight_alike (WplTimeline *self, int unused)
{
  WplTrace *trace = wpl_document_get_trace (self->document);
  const char *name =
      wpl_site_get_title (trace, wpl_document_get_selected_event (self->document)->site);
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  uint8_t *sites = g_new0 (uint8_t, n_sites);

  for (WplId site = 1; site < n_sites; site++)
    sites[site] = g_str_equal (wpl_site_get_title (trace, site), name);

  g_autoptr (GBytes) highlight = g_bytes_new_take (sites, n_sites);
  wpl_document_set_highlight (self->document, highlight);
}

static void
copy_name (WplTimeline *self, int unused)
{
  gdk_clipboard_set_text (
      gtk_widget_get_clipboard (self->surface),
      wpl_trace_get_site_name (wpl_document_get_trace (self->document),
                               wpl_document_get_selected_event (self->document)->site));
}

static void
select_span (WplTimeline *self, int unused)
{
  WplSpan span;

  if (wpl_timeline_get_selected_span (self, &span))
    wpl_document_set_range (self->document, span.start_ns, span.end_ns);
}

/* The selected event if it is in view, or else the pointer, or else the middle. */
static WplSpan
get_cursor (WplTimeline *self)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  int64_t time_ns = wpl_span_get_time (picture.span, 0.5);
  WplSpan span;

  if (wpl_timeline_get_selected_span (self, &span) && span.end_ns >= self->view.target.start_ns &&
      span.start_ns <= self->view.target.end_ns)
    return span;
  if (self->pointer.inside && self->pointer.x >= picture.regions.chart.x)
    time_ns = wpl_picture_get_time (&picture, self->pointer.x);
  return (WplSpan){time_ns, time_ns};
}

static void
set_range_edge (WplTimeline *self, int end)
{
  WplSpan cursor = get_cursor (self);
  WplSpan range;

  if (!wpl_document_get_range (self->document, &range.start_ns, &range.end_ns) ||
      (end ? cursor.end_ns <= range.start_ns : cursor.start_ns >= range.end_ns))
    range = self->view.run;
  wpl_document_set_range (self->document, end ? range.start_ns : cursor.start_ns,
                          end ? cursor.end_ns : range.end_ns);
}

static void
clear_range (WplTimeline *self, int unused)
{
  wpl_document_clear_range (self->document);
}

static gboolean
can_clear (WplTimeline *self, int unused)
{
  return self->focus.spot.row != 0 || has_selection (self, 0) ||
         wpl_document_get_highlight (self->document) != NULL;
}

/* One thing at a time, so that a range outlasts a look at one of its events. */
static void
clear (WplTimeline *self, int unused)
{
  if (self->focus.spot.row != 0 || has_event (self, 0))
    wpl_timeline_select (self, &(WplSpot){0});
  else if (wpl_document_get_highlight (self->document) != NULL)
    wpl_document_set_highlight (self->document, NULL);
  else
    wpl_document_clear_range (self->document);
}

static void
toggle_bookmark (WplTimeline *self, int where)
{
  wpl_timeline_toggle_bookmark (self,
                                where == AT_MENU ? self->menu_time_ns : get_cursor (self).start_ns);
}

static gboolean
has_bookmarks (WplTimeline *self, int unused)
{
  return self->bookmarks->len > 0;
}

static void
rename_nearest_bookmark (WplTimeline *self, int where)
{
  int64_t time_ns = where == AT_MENU ? self->menu_time_ns : get_cursor (self).start_ns;
  const WplBookmark *bookmarks = &g_array_index (self->bookmarks, WplBookmark, 0);
  guint nearest = 0;

  for (guint i = 1; i < self->bookmarks->len; i++)
    if (ABS (bookmarks[i].time_ns - time_ns) < ABS (bookmarks[nearest].time_ns - time_ns))
      nearest = i;
  wpl_timeline_rename_bookmark (self, nearest);
}

static gboolean
can_toggle_row (WplTimeline *self, int flag)
{
  const WplRow *row = get_focus_row (self);

  return row != NULL && (flag != WPL_ROW_COLLAPSED || wpl_row_can_collapse (row)) &&
         (flag != WPL_ROW_PINNED || row->tracks->len > 0);
}

static gboolean
can_set_flag (WplTimeline *self, int flag)
{
  return can_toggle_row (self, flag) &&
         !wpl_row_choices_get (self->content.choices, get_focus_row (self), flag);
}

static gboolean
can_unset_flag (WplTimeline *self, int flag)
{
  return can_toggle_row (self, flag) && !can_set_flag (self, flag);
}

static void
toggle_row (WplTimeline *self, int flag)
{
  const WplRow *row = get_focus_row (self);

  wpl_timeline_set_row_flag (self, row, flag,
                             !wpl_row_choices_get (self->content.choices, row, flag));
  wpl_timeline_select (self, &(WplSpot){flag == WPL_ROW_HIDDEN ? 0 : row->id, WPL_LANE_ALL});
}

static void
set_all_rows (WplTimeline *self, WplRowFlag flag, gboolean value)
{
  const WplRowTree *rows = wpl_timeline_get_rows (self);

  for (guint i = 0; i < rows->all->len; i++) {
    const WplRow *row = rows->all->pdata[i];

    /* Collapsing the top level hides the rest, which is then as it was when opened again. */
    if (!value || row->parent == rows->root)
      wpl_row_choices_set (self->content.choices, row, flag, value);
  }
  wpl_timeline_lay_out (self);
}

static void
collapse_all (WplTimeline *self, int collapsed)
{
  set_all_rows (self, WPL_ROW_COLLAPSED, collapsed);
}

static gboolean
has_hidden_rows (WplTimeline *self, int unused)
{
  return self->content.layout->n_hidden > 0;
}

static void
show_hidden_rows (WplTimeline *self, int unused)
{
  set_all_rows (self, WPL_ROW_HIDDEN, FALSE);
}

static void
filter_rows (WplTimeline *self, int unused)
{
  gtk_widget_grab_focus (self->filter_entry);
}

static void
show_menu (WplTimeline *self, int unused)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  double x = wpl_picture_get_x (&picture, get_cursor (self).start_ns);
  WplBand band = {.y = (int) picture.regions.chart.y};

  wpl_timeline_get_focus_band (self, &band);
  wpl_timeline_show_context_menu (self, MAX (x, picture.regions.chart.x), band.y + band.height);
}

static void
save_image (WplTimeline *self, int unused)
{
  wpl_timeline_save_image (self);
}

const WplTimelineCommand wpl_timeline_commands[] = {
    {"zoom-in", N_ ("Zoom _In"), "plus|equal|KP_Add|<Control>plus|<Control>equal", zoom, TRUE},
    {"zoom-out", N_ ("Zoom _Out"), "minus|KP_Subtract|<Control>minus", zoom, FALSE},
    {"frame-selection", N_ ("Zoom to _Selection"), "f", frame_selection, 0, has_selection},
    {"frame-activity", N_ ("Zoom to _GPU Activity"), "g", frame_activity},
    {"frame-run", N_ ("Zoom to Whole R_un"), "Home|KP_Home|<Control>0", frame_run},
    {"go-back", N_ ("_Back"), "<Alt>Left", wpl_timeline_travel, BACKWARD, can_travel},
    {"go-forward", N_ ("_Forward"), "<Alt>Right", wpl_timeline_travel, FORWARD, can_travel},
    {"go-to-end", NULL, "End|KP_End", go_to_end},

    {"previous-event", NULL, "Left|KP_Left", wpl_timeline_step_along, BACKWARD},
    {"next-event", NULL, "Right|KP_Right", wpl_timeline_step_along, FORWARD},
    {"previous-row", NULL, "Up|KP_Up", wpl_timeline_step_across, -1},
    {"next-row", NULL, "Down|KP_Down", wpl_timeline_step_across, 1},
    {"previous-page", NULL, "Page_Up", wpl_timeline_step_across, -BANDS_PER_PAGE},
    {"next-page", NULL, "Page_Down", wpl_timeline_step_across, BANDS_PER_PAGE},
    {"follow-launch", N_ ("Follow _Launch Arrow"), "l", follow_link, 0, has_link},
    {"highlight-alike", N_ ("_Highlight All With This Name"), "asterisk|KP_Multiply",
     highlight_alike, 0, has_event},
    {"copy-name", N_ ("_Copy Name"), "<Control>c", copy_name, 0, has_event},

    {"select-span", N_ ("Select Its _Time Range"), "m", select_span, 0, has_event},
    {"set-range-start", NULL, "bracketleft", set_range_edge, FALSE},
    {"set-range-end", NULL, "bracketright", set_range_edge, TRUE},
    {"clear-range", N_ ("Clear Time _Range"), NULL, clear_range, 0, has_range},
    {"clear", NULL, "Escape", clear, 0, can_clear},

    {"toggle-bookmark", N_ ("_Add or Remove Bookmark"), "b", toggle_bookmark, AT_FOCUS},
    {"rename-bookmark", N_ ("_Rename Bookmark…"), "F2", rename_nearest_bookmark, AT_FOCUS,
     has_bookmarks},
    {"previous-bookmark", N_ ("_Previous Bookmark"), "comma", wpl_timeline_visit_bookmark, BACKWARD,
     has_bookmarks},
    {"next-bookmark", N_ ("_Next Bookmark"), "period", wpl_timeline_visit_bookmark, FORWARD,
     has_bookmarks},
    {"add-bookmark-here", N_ ("Add _Bookmark Here"), NULL, toggle_bookmark, AT_MENU},
    {"remove-bookmark-here", N_ ("Remove _Bookmark"), NULL, toggle_bookmark, AT_MENU},
    {"rename-bookmark-here", N_ ("Re_name Bookmark…"), NULL, rename_nearest_bookmark, AT_MENU,
     has_bookmarks},

    /* Of two commands with one key, only one is enabled at a time. */
    {"collapse-row", N_ ("Collaps_e Row"), "space|Return|KP_Enter", toggle_row, WPL_ROW_COLLAPSED,
     can_set_flag},
    {"expand-row", N_ ("_Expand Row"), "space|Return|KP_Enter", toggle_row, WPL_ROW_COLLAPSED,
     can_unset_flag},
    {"pin-row", N_ ("_Pin Row"), "p", toggle_row, WPL_ROW_PINNED, can_set_flag},
    {"unpin-row", N_ ("Un_pin Row"), "p", toggle_row, WPL_ROW_PINNED, can_unset_flag},
    {"hide-row", N_ ("Hi_de Row"), "h", toggle_row, WPL_ROW_HIDDEN, can_toggle_row},
    {"show-hidden-rows", N_ ("Show _Hidden Rows"), "<Shift>h", show_hidden_rows, 0,
     has_hidden_rows},
    {"collapse-all", N_ ("_Collapse All"), NULL, collapse_all, TRUE},
    {"expand-all", N_ ("E_xpand All"), NULL, collapse_all, FALSE},
    {"filter-rows", N_ ("_Filter Rows"), "slash", filter_rows},

    {"show-menu", NULL, "Menu|<Shift>F10", show_menu},
    {"save-image", N_ ("Save _View as Image…"), NULL, save_image},
    {NULL},
};
