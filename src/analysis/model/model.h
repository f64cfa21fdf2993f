/* What waited for what in a run. docs/analysis.md describes the dependencies that it rebuilds.
 *
 * The run is an array of operations (API calls and GPU work) in order of start, and every
 * dependency points backwards in it, so a replay is one pass and there can be no cycle. A call that
 * blocks depends on work that starts after it does: its return is a "wait", which has its own place
 * in the order. Each dependency has a slack, by which its source could have been later without
 * delaying the target; the one that held the target up has none. So a replay with nothing changed
 * gives the recorded times exactly.
 *
 * It takes about 32 bytes an operation, never changes, and may be read by any thread.
 */
#pragma once

#include <gio/gio.h>

#include "analysis/model/role.h"
#include "base/report.h"

#define WPL_MODEL_MAX_OPS 200000000

/* Counts from 1; 0 is "none". */
typedef uint32_t WplOpId;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  WplId site;
  uint32_t chain;
  WplOpId previous; /* on the same thread or stream */
  union {
    WplOpId launch; /* for work: its call */
    uint32_t wait;  /* for a call: its index in `waits`, or 0 */
  };
} WplOp;

/* A thread or a stream. */
typedef struct {
  WplId track;
  WplId process;
  WplId device;
  gboolean is_stream;
  gboolean is_bystander; /* a thread that neither launches nor waits, such as a watchdog */
  WplOpId last;
} WplChain;

typedef enum {
  WPL_EDGE_ORDER, /* the operation before, on the thread or stream */
  WPL_EDGE_LAUNCH,
  WPL_EDGE_EVENT,          /* cudaStreamWaitEvent */
  WPL_EDGE_DEFAULT_STREAM, /* the legacy default stream's implicit waits */
  WPL_EDGE_HARDWARE,       /* the copy engine or the SMs were taken */
  WPL_EDGE_INFERRED,       /* no record says so, but the times do */
  WPL_EDGE_HAND_OFF,       /* one thread took over from another */
  WPL_EDGE_WAIT,           /* the source of a wait */
} WplEdgeKind;

typedef struct {
  WplOpId target;
  WplOpId source;
  WplEdgeKind kind;
} WplEdge;

typedef struct {
  WplOpId call;
  WplOpId position;      /* the call returns just before this operation starts */
  uint32_t first_source; /* in `wait_sources` */
  uint32_t n_sources;
  WplOpId held_by; /* the source that ended last, or 0 if all had ended before the call */
  int64_t own_ns;  /* how long the call takes with nothing to wait for */
  int64_t tail_ns; /* from the end of the last source to the return */
} WplWait;

typedef enum {
  WPL_MODEL_LACKS_CALLS = 1 << 0,        /* GPU work whose launch call is not in the trace */
  WPL_MODEL_LACKS_SYNC_RECORDS = 1 << 1, /* waits that do not name their stream or event */
  WPL_MODEL_LACKS_STREAM_FLAGS = 1 << 2,
  WPL_MODEL_HAS_GRAPHS = 1 << 3,
  WPL_MODEL_HAS_HAND_OFFS = 1 << 4,
  WPL_MODEL_HAS_COMMUNICATION = 1 << 5,
  WPL_MODEL_LACKS_QUERIES = 1 << 6,        /* sync records whose call is not in the trace */
  WPL_MODEL_HAS_INFERRED_QUERIES = 1 << 7, /* such records that stand in for their calls */
} WplModelFlags;

typedef struct {
  WplOpId op;
  int64_t bytes;
} WplOpBytes;

typedef struct {
  WplTrace *trace;
  int64_t start_ns; /* of the run */
  int64_t end_ns;
  int64_t window_start_ns; /* only what starts between these is in the model */
  int64_t window_end_ns;

  WplOp *ops;
  uint32_t n_ops;       /* the highest id, plus 1 */
  uint8_t *roles;       /* WplRole, by site */
  GArray *chains;       /* WplChain */
  GArray *edges;        /* WplEdge, by target: all but `previous` and `launch` */
  GArray *waits;        /* WplWait, by position; the first is unused */
  GArray *wait_sources; /* WplOpId */
  GArray *bytes;        /* WplOpBytes, by operation */

  WplOpId first_work; /* 0 if the GPU did nothing */
  int64_t work_end_ns;

  /* Measured in this run: from a launch call's return to the start of its work on an idle stream,
   * and between two pieces of work that were both queued. */
  int64_t launch_latency_ns;
  int64_t stream_gap_ns;

  int64_t skew_ns; /* added to the GPU's times, so that work does not start before its call */
  WplModelFlags flags;
} WplModel;

/* Fails if cancelled, and past WPL_MODEL_MAX_OPS. */
WplModel *wpl_model_new (WplTrace *trace, GCancellable *cancellable, GError **error);

/* The same for a part of a run that is too large to model whole. Nothing near the window's edges
 * has all its dependencies, so make it wider than what is asked about. */
WplModel *wpl_model_new_for_window (WplTrace *trace, int64_t start_ns, int64_t end_ns,
                                    GCancellable *cancellable, GError **error);

/* How many operations that model would have at most. The stored summaries answer it. */
int64_t wpl_model_count_ops (WplTrace *trace, int64_t start_ns, int64_t end_ns);

WplModel *wpl_model_ref (WplModel *model);
void wpl_model_unref (WplModel *model);

static inline WplRole
wpl_model_get_role (const WplModel *model, WplOpId op)
{
  return (WplRole) model->roles[model->ops[op].site];
}

static inline gboolean
wpl_model_is_work (const WplModel *model, WplOpId op)
{
  return wpl_role_is_work (wpl_model_get_role (model, op));
}

static inline int64_t
wpl_model_get_duration (const WplModel *model, WplOpId op)
{
  return model->ops[op].end_ns - model->ops[op].start_ns;
}

static inline const WplChain *
wpl_model_get_chain (const WplModel *model, WplOpId op)
{
  return &g_array_index (model->chains, WplChain, model->ops[op].chain);
}

static inline const WplSite *
wpl_model_get_site (const WplModel *model, WplOpId op)
{
  return wpl_trace_get_site (model->trace, model->ops[op].site);
}

/* NULL for a call that cannot block. */
static inline const WplWait *
wpl_model_get_wait (const WplModel *model, WplOpId call)
{
  return model->ops[call].wait ? &g_array_index (model->waits, WplWait, model->ops[call].wait)
                               : NULL;
}

/* The call that the program made for this operation: itself, its launch, or 0. */
static inline WplOpId
wpl_model_get_call (const WplModel *model, WplOpId op)
{
  return wpl_model_is_work (model, op) ? model->ops[op].launch : op;
}

int64_t wpl_model_get_bytes (const WplModel *model, WplOpId op);

/* The first operation that starts at or after `time_ns`, or `n_ops`. */
WplOpId wpl_model_find_op (const WplModel *model, int64_t time_ns);

/* The index of the first edge whose target is `op` or later. */
guint wpl_model_find_edges (const WplModel *model, WplOpId op);

/* The operation's span on the trace's clock, which is without the correction for skew. */
void wpl_model_get_trace_span (const WplModel *model, WplOpId op, int64_t *start_ns,
                               int64_t *end_ns);

/* Says, as problems of the report, what the trace lacks and what was inferred instead. */
void wpl_model_add_caveats (const WplModel *model, WplReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplModel, wpl_model_unref)
