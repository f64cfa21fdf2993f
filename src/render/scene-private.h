/* Shared by the files that fill scenes. */
#pragma once

#include "render/scene.h"

/* Fills the plot of a WPL_ROW_COUNTER or a WPL_ROW_MEMORY. */
void wpl_scene_fill_counter (const WplScene *scene, const WplRow *row, WplPlot *plot,
                             GCancellable *cancellable);
