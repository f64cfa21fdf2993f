/* The stages that build a model, in their order. */
#pragma once

#include "analysis/model/model.h"

/* Clocks, and sources that round to microseconds, may be off by this much. */
#define WPL_TOLERANCE_NS 5000

/* A sync record or an event record, tied to its call. */
typedef struct {
  WplOpId call;
  gboolean is_event_record;
  WplSyncKind kind;
  WplId stream; /* track */
  WplId device;
  int64_t event;
  int64_t sync_id;
} WplSyncRecord;

/* A wait for a stream whose call is not in the trace. */
typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint64_t correlation;
  WplId site;
  WplId stream; /* track */
  WplId thread; /* track; 0 until it is known */
} WplPoll;

typedef struct {
  WplModel *model;
  GCancellable *cancellable;
  uint32_t *chain_of_track;  /* 0 for none; the first chain is unused */
  GArray *sync_records;      /* WplSyncRecord, by call */
  GHashTable *polling_calls; /* ids of calls that stand for a whole loop of queries */
  GArray *polls;             /* WplPoll, by start */
} WplModelBuilder;

/* Fills in the operations, with their chains and launches, and the sync records. Returns by how
 * much the GPU's clock still seems to be behind the host's. The first load lists the polls, and
 * the second makes calls of them. */
int64_t wpl_model_load (WplModelBuilder *builder);

/* Gives each poll its thread, and drops those for which there is none. */
void wpl_model_find_pollers (WplModelBuilder *builder);

/* Follows the calls in the order in which the program made them, for edges and waits. */
void wpl_model_link_calls (WplModelBuilder *builder);

/* Adds what only the times can tell. */
void wpl_model_link_hardware (WplModel *model);
void wpl_model_link_threads (WplModel *model);

/* Leaves out an edge that would not point backwards, or that the times contradict. */
void wpl_model_add_edge (WplModel *model, WplOpId target, WplOpId source, WplEdgeKind kind);
