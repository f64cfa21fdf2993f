/* What there is to draw in each band, as plain data: worked out on any thread, tested without a
 * display, and painted later, rescaled if the view has moved since.
 *
 * A picture takes two scenes. The quick one comes from stored summaries, at a cost that does not
 * depend on the size of the trace. The scanned one reads every event in view, so it may come later:
 * it holds the rows of single kernels, counters, and the highlighted events of all bands.
 */
#pragma once

#include "query/frame.h"
#include "render/layout.h"
#include "render/span.h"

/* An event this wide, in logical pixels, is drawn as a box rather than as columns. */
#define WPL_MIN_BOX_WIDTH 2
/* A column with any event in it is at least this high. */
#define WPL_MIN_BAR_HEIGHT 3

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint64_t correlation;
  WplId site; /* of the rows' trace, as is every site in a scene; `track` is 0 if it is not */
  WplId track;
} WplBox;

/* The contents of one band. Arrays have one item for each column. */
typedef struct {
  uint64_t row;
  int lane;
  WplColumn *columns; /* NULL for counters */
  float *shares;      /* of the band's height; WPL_SHARE_NONE where no bar is to be drawn */
  GArray *boxes;
  double full_scale; /* what a share of 1 stands for: a number of events at once, or a value */
  double floor;      /* for counters, what a share of 0 stands for */
  double *lows;      /* for counters, the least and the greatest value; NAN before any sample */
  double *highs;
} WplPlot;

#define WPL_SHARE_NONE (-1.0f)

typedef enum {
  WPL_SCENE_QUICK,
  WPL_SCENE_SCANNED,
} WplSceneDepth;

typedef struct {
  WplSceneDepth depth;
  WplRowTree *rows;
  WplView view; /* a column for each device pixel */
  int scale;
  GBytes *highlight; /* nullable: a byte for each site id */
  GArray *plots;
  int64_t *edges; /* NULL until filled */
} WplScene;

WplScene *wpl_scene_new (WplSceneDepth depth, WplRowTree *rows, WplSpan span, int width, int scale,
                         GBytes *highlight);
WplScene *wpl_scene_ref (WplScene *scene);
void wpl_scene_unref (WplScene *scene);

/* Asks for those bands (of WplBand) that belong in a scene of this depth. */
void wpl_scene_add_bands (WplScene *scene, GArray *bands);

/* A scene of the one band that sums up the whole of `span`. */
WplScene *wpl_scene_new_overview (WplRowTree *rows, WplSpan span, int width, int scale);

/* Runs the queries. Returns FALSE if cancelled, and the scene is then of no use. */
gboolean wpl_scene_fill (WplScene *scene, GCancellable *cancellable);

/* Whether `scene` (nullable) has all that `wanted` asks for. */
gboolean wpl_scene_covers (const WplScene *scene, const WplScene *wanted);

/* NULL if the scene (nullable) lacks the band. */
const WplPlot *wpl_scene_find (const WplScene *scene, const WplRow *row, int lane);

/* The depth of the scene that has a row's own plot. */
WplSceneDepth wpl_row_get_depth (const WplRow *row);

/* Whether a band shows anything; an open heading does not. */
gboolean wpl_band_has_plot (const WplBand *band);

/* How high to draw a bar: never too low to see, and never full height unless the share is 1. */
int wpl_get_bar_height (float share, int full_height, int scale);

/* Whether a site is in a set of them, such as a highlight. */
gboolean wpl_sites_contain (GBytes *sites, WplId site);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplScene, wpl_scene_unref)
