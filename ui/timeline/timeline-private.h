/* The timeline's state, shared by the files of this folder. Each of them owns one group of fields:
 *
 *   content.c  what the trace holds: rows, projection, search      view.c     the span in view
 *   frame.c    turning all that into pixels                        focus.c    selection and focus
 *   pointer.c  mouse and touchpad                                  actions.c  keys and menus
 *   path.c     the critical path
 *
 * Main thread only.
 */
#pragma once

#include "render/pick.h"
#include "ui/job.h"
#include "ui/timeline/scene-loader.h"
#include "ui/timeline/timeline.h"

typedef enum {
  WPL_MOTION_LEFT,
  WPL_MOTION_RIGHT,
  WPL_MOTION_IN,
  WPL_MOTION_OUT,
  WPL_N_MOTIONS
} WplMotion;

typedef enum {
  WPL_DRAG_NONE,
  WPL_DRAG_PAN,
  WPL_DRAG_RANGE,
  WPL_DRAG_ZOOM,
  WPL_DRAG_DIVIDER,
  WPL_DRAG_OVERVIEW,
  WPL_DRAG_OVERVIEW_EDGE,
} WplDragMode;

struct _WplTimeline {
  GtkWidget parent_instance;

  WplDocument *document;
  GtkWidget *surface;
  GtkWidget *scrollbar;
  GtkWidget *filter_entry;
  GtkWidget *follow_button;
  GtkWidget *unhide_button;
  GtkAdjustment *scroll;

  struct {
    WplLayout *layout; /* NULL until the first rows are built; holds the rows and their trace */
    WplRowChoices *choices;
    WplProjection *projection;
    WplSpan activity;
    GBytes *matches; /* the sites that the search finds; NULL without one */
    int steps_due;   /* through the matches; negative for backwards */
    WplJob rows_job;
    WplJob projection_job;
    WplJob search_job;
    WplJob step_job;
    guint projection_timer;
    int64_t projection_rest_us; /* no new pass over a growing trace before this time */
    gboolean projection_final;
  } content;

  struct {
    WplSpan span;
    WplSpan run;
    WplSpan from; /* `span` is on its way from here to `target` */
    WplSpan target;
    int64_t departure_us;
    int64_t last_move_us;
    gboolean moved; /* by the user, so that new data must not move it again */
    gboolean following;
    int64_t follow_length_ns; /* 0 to grow with the run */
    GArray *past;
    GArray *future;
    guint tick;
    int64_t last_tick_us;
    gboolean held[WPL_N_MOTIONS];
    int64_t held_until_us[WPL_N_MOTIONS];
  } view;

  struct {
    WplSceneLoader quick;
    WplSceneLoader scanned;
    WplSceneLoader overview;
    cairo_surface_t *image;
    WplPalette *palette;
    WplLabels *labels;
    WplColorBy color_by;
    int title_width; /* 0 until the user chooses one */
    gboolean dirty;
    WplHint hint;
  } frame;

  struct {
    WplSpot spot;
    gboolean selecting;      /* the document's selection is being set from `spot` */
    gboolean range_is_newer; /* than the selected event */
    gboolean crossing;       /* the last move was up or down, at this time: */
    int64_t crossing_ns;
    WplEvent launch;
    GArray *work; /* NULL unless the selection is a launch or its work */
    WplJob links_job;
  } focus;

  struct {
    gboolean inside;
    double x;
    double y;
    WplDragMode drag;
    gboolean dragged; /* far enough to be no click */
    double start_x;
    double start_y;
    double start_offset; /* the scroll position, or the title width */
    WplSpan start_span;
    int64_t anchor_ns; /* the end of a span that stays put while the other is dragged */
    WplSpan band;      /* the range being dragged out */
    double spare_ns;   /* of scrolling, too little to pan by */
  } pointer;

  struct {
    GSimpleAction *action;
    gboolean is_wanted;
    GArray *legs; /* NULL unless the critical path is shown */
    WplJob job;
  } path;

  GSimpleActionGroup *actions;
  GMenuModel *menu;
  GtkWidget *popover;
  GArray *bookmarks;
  int64_t menu_time_ns; /* where the context menu was opened */
};

/* content.c */
void wpl_timeline_init_content (WplTimeline *self);
void wpl_timeline_clear_content (WplTimeline *self);
void wpl_timeline_lay_out (WplTimeline *self);
void wpl_timeline_set_row_flag (WplTimeline *self, const WplRow *row, WplRowFlag flag,
                                gboolean value);
gboolean wpl_timeline_is_loading (WplTimeline *self);

/* search.c */
void wpl_timeline_init_search (WplTimeline *self);
void wpl_timeline_clear_search (WplTimeline *self);
void wpl_timeline_refresh_search (WplTimeline *self);

/* view.c */
typedef enum {
  WPL_MOVE_DIRECT, /* part of a gesture: at once, and one step of history for all of it */
  WPL_MOVE_SMOOTH, /* the same, but animated */
  WPL_MOVE_JUMP,   /* animated, and a step of history of its own */
} WplMove;

void wpl_timeline_init_view (WplTimeline *self);
void wpl_timeline_clear_view (WplTimeline *self);
void wpl_timeline_fit_view_to_trace (WplTimeline *self);
void wpl_timeline_move (WplTimeline *self, WplSpan span, WplMove move);
void wpl_timeline_zoom (WplTimeline *self, double factor, WplMove move);
void wpl_timeline_travel (WplTimeline *self, gboolean forward);
void wpl_timeline_set_following (WplTimeline *self, gboolean following);
void wpl_timeline_hold (WplTimeline *self, WplMotion motion, gboolean held);

/* frame.c */
GtkWidget *wpl_timeline_surface_new (WplTimeline *self);
void wpl_timeline_init_frame (WplTimeline *self);
void wpl_timeline_clear_frame (WplTimeline *self);
void wpl_timeline_redraw (WplTimeline *self);
void wpl_timeline_restyle (WplTimeline *self);
WplRegions wpl_timeline_get_regions (WplTimeline *self);
WplPicture wpl_timeline_get_picture (WplTimeline *self);
const char *wpl_timeline_get_font_family (WplTimeline *self);

/* focus.c */
void wpl_timeline_init_focus (WplTimeline *self);
void wpl_timeline_clear_focus (WplTimeline *self);
void wpl_timeline_refresh_links (WplTimeline *self);
void wpl_timeline_select (WplTimeline *self, const WplSpot *spot);
void wpl_timeline_step_along (WplTimeline *self, gboolean forward);
void wpl_timeline_step_across (WplTimeline *self, int bands);
gboolean wpl_timeline_get_focus_band (WplTimeline *self, WplBand *band);
gboolean wpl_timeline_get_selected_span (WplTimeline *self, WplSpan *span);

/* path.c */
void wpl_timeline_init_path (WplTimeline *self);
void wpl_timeline_clear_path (WplTimeline *self);

/* pointer.c */
void wpl_timeline_init_pointer (WplTimeline *self);

/* actions.c */
void wpl_timeline_init_actions (WplTimeline *self);
void wpl_timeline_update_actions (WplTimeline *self);
void wpl_timeline_show_context_menu (WplTimeline *self, double x, double y);

/* Takes a floating popover, in place of any other. */
void wpl_timeline_show_popover (WplTimeline *self, GtkWidget *popover, double x, double y);

/* marks.c */
void wpl_timeline_toggle_bookmark (WplTimeline *self, int64_t time_ns);
void wpl_timeline_rename_bookmark (WplTimeline *self, guint index);
void wpl_timeline_visit_bookmark (WplTimeline *self, gboolean forward);

/* The bookmark whose line or tag is at a point; -1 if none. */
int wpl_timeline_find_bookmark (WplTimeline *self, double x, gboolean on_ruler);

/* save.c */
void wpl_timeline_save_image (WplTimeline *self);

static inline WplRowTree *
wpl_timeline_get_rows (WplTimeline *self)
{
  return self->content.layout != NULL ? self->content.layout->rows : NULL;
}
