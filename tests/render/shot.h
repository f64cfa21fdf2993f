/* A painted picture of a trace, with its chart 1,024 pixels wide, for tests to inspect. */
#pragma once

#include "render/pick.h"

#define SHOT_TITLE_WIDTH 200
#define SHOT_CHART_WIDTH 1024
#define SHOT_HEIGHT 600

typedef struct {
  WplRowTree *rows;
  WplRowChoices *choices;
  WplLayout *layout;
  WplPicture picture;
  int scale;
  GPtrArray *scenes;
  cairo_surface_t *image;
} Shot;

/* Takes the trace. Nothing is painted until shot_take(). */
Shot *shot_new (WplTrace *trace);
void shot_free (Shot *shot);

/* Lays out, fills the scenes and paints. */
void shot_take (Shot *shot, int64_t start_ns, int64_t end_ns);

/* Paints with the scenes at hand. */
void shot_paint (Shot *shot);

const WplRow *shot_get_row (const Shot *shot, const char *title);
WplBand shot_get_band (const Shot *shot, const char *title, uint32_t index);

/* The titles in the layout, each indented by a space for each level, one to a line. */
char *shot_list_rows (Shot *shot);

/* `column` counts device pixels from the left of the chart, and `y` from the top of the picture. */
WplColor shot_get_pixel (const Shot *shot, int column, int y);

/* How many device pixels of a column, from the bottom of a band, are of one colour that is not the
 * background or the grid. */
int shot_measure_bar (const Shot *shot, WplBand band, int column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Shot, shot_free)
