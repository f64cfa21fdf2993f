/* Where each row goes, given what the user has collapsed, pinned, hidden and filtered. A row is
 * drawn as one or more bands: one for each lane, or one for all of them.
 *
 * Laying out is linear in the rows and happens only when a choice changes; a frame then finds its
 * bands by binary search.
 */
#pragma once

#include "render/canvas.h"
#include "render/rows.h"

/* Kept by row id, so that they outlast the rows of a growing trace. */
typedef struct WplRowChoices WplRowChoices;

WplRowChoices *wpl_row_choices_new (void);
void wpl_row_choices_free (WplRowChoices *choices);

typedef enum {
  WPL_ROW_COLLAPSED = 1 << 0,
  WPL_ROW_PINNED = 1 << 1,
  WPL_ROW_HIDDEN = 1 << 2,
} WplRowFlag;

gboolean wpl_row_choices_get (const WplRowChoices *choices, const WplRow *row, WplRowFlag flag);
void wpl_row_choices_set (WplRowChoices *choices, const WplRow *row, WplRowFlag flag,
                          gboolean value);

/* Keeps the rows whose title or note contains `text` in any case, with their ancestors and
 * descendants. "" keeps all. */
void wpl_row_choices_set_filter (WplRowChoices *choices, const char *text);

typedef struct {
  const WplRow *row;
  int y; /* from the top of the pinned or of the scrolling part */
  int height;
  int indent;
  uint32_t n_bands;
  gboolean collapsed;
  gboolean pinned; /* a copy at the top; the row also keeps its place below */
} WplPlace;

/* Whether it shows a quantity, whose scale a second line of the title gives. */
gboolean wpl_place_is_chart (const WplPlace *place);

typedef struct {
  WplRowTree *rows;
  GArray *places; /* the pinned ones first */
  guint n_pinned;
  guint n_hidden;
  int pinned_height;
  int height; /* of the scrolling part */
  GHashTable *by_row;
} WplLayout;

WplLayout *wpl_layout_new (WplRowTree *rows, const WplRowChoices *choices);
void wpl_layout_free (WplLayout *layout);

/* Prefers the pinned copy. NULL if the row is not shown. */
const WplPlace *wpl_layout_find (const WplLayout *layout, const WplRow *row);

#define WPL_OVERVIEW_HEIGHT 36
#define WPL_RULER_HEIGHT 24

/* The parts of a picture, in logical pixels. */
typedef struct {
  int width;
  int height;
  int scroll_y;
  WplRect overview;
  WplRect ruler;
  WplRect titles; /* beside both the pinned and the scrolling rows, as is `chart` */
  WplRect chart;
  WplRect pinned; /* this and the next are as wide as the picture */
  WplRect scrolling;
} WplRegions;

/* Clamps `title_width` and `scroll_y`. `layout` is nullable. */
WplRegions wpl_layout_get_regions (const WplLayout *layout, int width, int height, int title_width,
                                   int scroll_y);

typedef struct {
  const WplPlace *place;
  int lane; /* or WPL_LANE_ALL */
  int y;    /* in the picture */
  int height;
} WplBand;

/* Where the title starts, after the indent and the expander. */
int wpl_place_get_title_x (const WplPlace *place);

int wpl_place_get_top (const WplPlace *place, const WplRegions *regions);
WplBand wpl_place_get_band (const WplPlace *place, const WplRegions *regions, uint32_t index);

/* The bands within `margin` of what is in sight, pinned ones first. */
GArray *wpl_layout_list_bands (const WplLayout *layout, const WplRegions *regions, int margin);

gboolean wpl_layout_find_band_at (const WplLayout *layout, const WplRegions *regions, double y,
                                  WplBand *band);

/* The band that shows an event of the trace: its own lane, or else the collapsed row that holds it.
 * It may be scrolled out of sight. */
gboolean wpl_layout_find_event_band (const WplLayout *layout, const WplRegions *regions,
                                     const WplEvent *event, WplBand *band);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplRowChoices, wpl_row_choices_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplLayout, wpl_layout_free)
