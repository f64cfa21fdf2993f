/* The tree of a trace's rows: GPUs above processes, and both under hosts if there are several.
 * It never changes once built, so any thread may use it. Building reads only stored summaries.
 */
#pragma once

#include "query/filter.h"
#include "query/projection.h"

typedef enum {
  WPL_ROW_GROUP,   /* host, process, thread; collapsed, it shows the concurrency of its tracks */
  WPL_ROW_DEVICE,  /* a group that always shows how busy the GPU is */
  WPL_ROW_KERNELS, /* a group that shows `hint` when collapsed */
  WPL_ROW_TRACK,   /* one band for each lane */
  WPL_ROW_KERNEL,  /* the kernels of one name, from all streams */
  WPL_ROW_COUNTER,
  WPL_ROW_MEMORY, /* the running sum of allocations */
} WplRowType;

typedef struct WplRow WplRow;
struct WplRow {
  uint64_t id; /* the same in every state of a growing trace; never 0 */
  WplRowType type;
  char *title;
  char *note; /* nullable: a figure or qualifier beside the title */
  char *hint; /* nullable: a sentence about the row */
  WplRow *parent;
  GPtrArray *children;

  GArray *tracks;     /* WplId */
  gboolean projected; /* `tracks` are those of the projection's trace */
  GArray *sites;      /* WplId; only for WPL_ROW_KERNEL */
  uint32_t n_lanes;   /* only for WPL_ROW_TRACK */
  WplId device;
  WplId process;
  int64_t settled_ns; /* later events may be yet to arrive; INT64_MAX in a complete trace */
  gboolean starts_collapsed;
};

typedef struct {
  WplTrace *trace;
  WplProjection *projection; /* nullable */
  WplRow *root;              /* not shown; its children are the top-level rows */
  WplRow *overview;          /* outside the tree: all GPUs, or all threads if no GPU worked */
  GPtrArray *all;            /* owns every row */
  GHashTable *by_id;
  const WplRow **by_track; /* indexed by track id of `trace` */
} WplRowTree;

WplRowTree *wpl_row_tree_new (WplTrace *trace, WplProjection *projection);
WplRowTree *wpl_row_tree_ref (WplRowTree *rows);
void wpl_row_tree_unref (WplRowTree *rows);

/* Both return NULL if there is none. */
const WplRow *wpl_row_tree_find (const WplRowTree *rows, uint64_t id);
const WplRow *wpl_row_tree_find_track (const WplRowTree *rows, WplId track);

gboolean wpl_row_can_collapse (const WplRow *row);
gboolean wpl_row_is_group (const WplRow *row);

/* With its ancestors, as in "GPU 0 · H100 › Stream 7". */
char *wpl_row_dup_path (const WplRow *row);

/* Stands for all of a row's lanes, shown as one. */
#define WPL_LANE_ALL (-1)

/* The trace that a row's tracks belong to. */
WplTrace *wpl_row_tree_get_source (const WplRowTree *rows, const WplRow *row);

/* Selects the events of one lane of a row, in its source. The filter borrows from the row. For a
 * kernel's row it takes all of the streams, unless `sites` is given: that gets an array to free. */
WplFilter wpl_row_tree_get_filter (const WplRowTree *rows, const WplRow *row, int lane,
                                   uint8_t **sites);

/* Turns a site of the row's source into one of `rows->trace`. */
WplId wpl_row_tree_resolve_site (const WplRowTree *rows, const WplRow *row, WplId site);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplRowTree, wpl_row_tree_unref)
