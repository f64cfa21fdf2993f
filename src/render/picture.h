/* All that one picture of the timeline shows. The window and `warpline render` fill this in and
 * paint it with the same code. It owns nothing.
 */
#pragma once

#include "analysis/model/critical-path.h"
#include "render/palette.h"
#include "render/scene.h"

typedef struct {
  int64_t time_ns;
  char *name;
} WplBookmark;

/* A band, and perhaps one of its events. It stays valid as the trace grows. */
typedef struct {
  uint64_t row; /* 0 for nowhere */
  int lane;
  gboolean has_event;
  WplEvent event; /* of the row's source trace */
} WplSpot;

typedef struct {
  const WplLayout *layout; /* NULL while the rows are being built */
  WplRegions regions;
  WplSpan span;
  WplSpan run; /* what the overview shows */
  const WplTheme *theme;
  WplPalette *palette;

  /* Each is nullable, and may be of an earlier view. */
  const WplScene *quick;
  const WplScene *scanned;
  const WplScene *overview;

  /* The rest may be left zero. */
  const char *title;
  GBytes *highlight;
  GArray *path; /* WplPathLeg */
  WplSpan range;
  GArray *bookmarks;
  const WplEvent *selected;
  const WplEvent *launch; /* arrows go from this call to each WplEvent of `work` */
  GArray *work;
  WplSpot focus;
  WplSpot hover;
  gboolean has_pointer;
  double pointer_x;
} WplPicture;

void wpl_picture_paint (const WplPicture *picture, WplCanvas *canvas);

/* Between a time and a position in the picture. Far positions are clamped to just out of sight. */
double wpl_picture_get_x (const WplPicture *picture, int64_t time_ns);
int64_t wpl_picture_get_time (const WplPicture *picture, double x);

/* Where the overview marks the part in view. */
WplRect wpl_picture_get_overview_window (const WplPicture *picture);

/* A row's own plot, and the scene that it is in; NULL if that has not come yet. */
const WplPlot *wpl_picture_find_plot (const WplPicture *picture, const WplBand *band,
                                      const WplScene **scene);

/* The value of a counter row, with its unit. */
char *wpl_row_format_value (const WplRowTree *rows, const WplRow *row, double value);

/* Whether a problem is a loss that is hatched in this row. */
gboolean wpl_row_suffers (const WplRow *row, const WplProblem *problem);
