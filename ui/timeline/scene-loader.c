#include "ui/timeline/scene-loader.h"

/* A scene younger than this is left to finish, or steady panning would never see one. */
#define GRACE_US 60000

struct WplSceneOrder {
  WplScene *scene;
  int64_t start_us;
  GMutex mutex;
  GCond finished_cond;
  gboolean finished;
};

static void start (WplSceneLoader *loader);

static void
clear_order (gpointer data)
{
  WplSceneOrder *order = data;

  wpl_scene_unref (order->scene);
  g_mutex_clear (&order->mutex);
  g_cond_clear (&order->finished_cond);
}

static void
release_order (gpointer order)
{
  g_atomic_rc_box_release_full (order, clear_order);
}

static gpointer
fill (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  WplSceneOrder *order = input;

  wpl_scene_fill (order->scene, cancellable);
  g_mutex_lock (&order->mutex);
  order->finished = TRUE;
  g_cond_signal (&order->finished_cond);
  g_mutex_unlock (&order->mutex);
  return NULL;
}

static void
collect (WplSceneLoader *loader)
{
  g_clear_pointer (&loader->scene, wpl_scene_unref);
  loader->scene = wpl_scene_ref (loader->order->scene);
  g_clear_pointer (&loader->order, release_order);
  if (loader->wanted != NULL)
    start (loader);
}

static void
on_filled (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplSceneLoader *loader = owner;

  /* Otherwise a frame has waited for it, and drawn it. */
  if (loader->order == input) {
    collect (loader);
    gtk_widget_queue_draw (loader->widget);
  }
}

static void
start (WplSceneLoader *loader)
{
  static const WplJobType type = {fill, on_filled, release_order};
  WplSceneOrder *order = g_atomic_rc_box_new0 (WplSceneOrder);

  order->scene = g_steal_pointer (&loader->wanted);
  order->start_us = g_get_monotonic_time ();
  g_mutex_init (&order->mutex);
  g_cond_init (&order->finished_cond);
  g_clear_pointer (&loader->order, release_order);
  loader->order = order;
  wpl_job_run (&loader->job, &type, loader, NULL, g_atomic_rc_box_acquire (order));
}

static void
give_up (WplSceneLoader *loader)
{
  wpl_job_cancel (&loader->job);
  g_clear_pointer (&loader->order, release_order);
  g_clear_pointer (&loader->wanted, wpl_scene_unref);
}

void
wpl_scene_loader_request (WplSceneLoader *loader, WplScene *wanted, gboolean interrupt)
{
  g_clear_pointer (&loader->wanted, wpl_scene_unref);
  if (wanted->plots->len == 0 || wpl_scene_covers (loader->scene, wanted)) {
    give_up (loader);
    wpl_scene_unref (wanted);
  } else if (loader->order != NULL && wpl_scene_covers (loader->order->scene, wanted)) {
    wpl_scene_unref (wanted);
  } else {
    loader->wanted = wanted;
    if (loader->order == NULL ||
        (interrupt && g_get_monotonic_time () - loader->order->start_us > GRACE_US))
      start (loader);
  }
}

void
wpl_scene_loader_wait (WplSceneLoader *loader, int64_t deadline_us)
{
  while (loader->order != NULL) {
    WplSceneOrder *order = loader->order;

    g_mutex_lock (&order->mutex);
    while (!order->finished &&
           g_cond_wait_until (&order->finished_cond, &order->mutex, deadline_us))
      continue;
    gboolean finished = order->finished;
    g_mutex_unlock (&order->mutex);
    if (!finished)
      return;
    collect (loader);
  }
}

gboolean
wpl_scene_loader_is_busy (const WplSceneLoader *loader)
{
  return loader->order != NULL;
}

void
wpl_scene_loader_clear (WplSceneLoader *loader)
{
  give_up (loader);
  g_clear_pointer (&loader->scene, wpl_scene_unref);
}
