/* The chain of work, calls and host time that set the length of a run: only a change to something
 * on it can shorten the run.
 */
#pragma once

#include "analysis/model/extent.h"
#include "analysis/model/op-set.h"
#include "base/table.h"

typedef struct {
  WplModel *model;
  WplOpSet *ops;      /* those with time on the path */
  int64_t *site_ns;   /* by site: their time on it, within the extent */
  int64_t *chain_ns;  /* by chain, likewise; a thread's includes its host work */
  int64_t host_ns;    /* between calls */
  int64_t latency_ns; /* before GPU work starts */
} WplCriticalPath;

/* `shifts` (nullable) are a replay's, to follow the path that the run would then take; the times
 * that it adds up are still the recorded ones. */
WplCriticalPath *wpl_critical_path_new (WplModel *model, const GArray *extent,
                                        const int64_t *shifts);
void wpl_critical_path_free (WplCriticalPath *path);

/* Each operation's time on the path of the whole run, by id. Free with g_free(). */
int64_t *wpl_critical_path_dup_op_times (WplModel *model);

/* A part of the path that stays on one stream or thread. It lasts until the next one starts. */
typedef struct {
  int64_t start_ns; /* on the trace's clock */
  WplId track;      /* the stream, or one of the thread's tracks of calls; 0 ends the path */
} WplPathLeg;

/* Returns the whole path as WplPathLeg, in order. */
GArray *wpl_critical_path_list_legs (WplModel *model);

/* Whether a kernel, copy, memset or call of the trace is on the path. */
gboolean wpl_critical_path_has_event (const WplCriticalPath *path, const WplEvent *event);

/* Time on the path by name, largest first. Row data is a WplId: one of the row's sites, or 0. */
WplTable *wpl_critical_path_build_table (const WplCriticalPath *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplCriticalPath, wpl_critical_path_free)
