/* Runs a model again with some operations changed. Time spent waiting is worked out afresh, and
 * host work between calls stays. A replay is one pass, and takes 8 bytes an operation.
 */
#pragma once

#include "analysis/model/extent.h"
#include "analysis/model/op-set.h"

/* It comes filled in as recorded. */
typedef struct {
  int64_t duration_ns; /* for a call, without the time that it waits */
  int64_t delay_ns;    /* from what held it up: host work before a call, latency before work */
  uint32_t ignored;    /* bits of WplEdgeKind: dependencies that it no longer has */
} WplEdit;

typedef struct WplChange WplChange;

struct WplChange {
  WplOpSet *ops; /* those that `edit` is called for */
  void (*edit) (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit);
  double parameter;
  gpointer data; /* nullable; freed with g_free() */
};

WplChange *wpl_change_new (const WplModel *model,
                           void (*edit) (const WplChange *, const WplModel *, WplOpId, WplEdit *));
void wpl_change_free (WplChange *change);

/* Edits for wpl_change_new(). The first multiplies durations by the parameter, and the second makes
 * calls take no time and wait for nothing. */
void wpl_edit_scale (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit);
void wpl_edit_remove (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit);

typedef struct {
  int64_t duration_ns; /* of the extent */
  int64_t *shifts;     /* by operation: how much later it ends. Free with g_free(). */
} WplReplay;

WplReplay wpl_replay_run (const WplModel *model, const GArray *extent, WplChange *const *changes,
                          guint n_changes);

/* Only the duration. */
int64_t wpl_replay_predict (const WplModel *model, const GArray *extent, WplChange *const *changes,
                            guint n_changes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplChange, wpl_change_free)
