/* Fills scenes on a worker thread, and keeps the latest one for drawing meanwhile.
 *
 * A frame asks for what it wants, then waits a few milliseconds: most scenes are ready by then, so
 * that the picture is exact even in motion. Embed a zeroed loader and set `widget`, which is
 * redrawn when a scene comes later. Main thread only.
 */
#pragma once

#include <gtk/gtk.h>

#include "render/scene.h"
#include "ui/job.h"

typedef struct WplSceneOrder WplSceneOrder;

typedef struct {
  GtkWidget *widget;
  WplScene *scene;  /* the latest to be filled; nullable */
  WplScene *wanted; /* NULL once that is being filled */
  WplSceneOrder *order;
  WplJob job;
} WplSceneLoader;

/* Takes an unfilled scene, and drops it if the one at hand will do. With `interrupt`, a slow scene
 * of another view is given up; without, this one waits for its turn. */
void wpl_scene_loader_request (WplSceneLoader *loader, WplScene *wanted, gboolean interrupt);

/* Until the wanted scene is there, or the monotonic clock reaches `deadline_us`. */
void wpl_scene_loader_wait (WplSceneLoader *loader, int64_t deadline_us);

gboolean wpl_scene_loader_is_busy (const WplSceneLoader *loader);
void wpl_scene_loader_clear (WplSceneLoader *loader);
