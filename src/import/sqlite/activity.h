/* The tables that nvprof and Nsight Systems both fill from CUPTI's activity records. They differ in
 * a few column names and in how they number things, and this hides that.
 */
#pragma once

#include "import/builder.h"
#include "import/id-map.h"
#include "import/sqlite/database.h"

#define WPL_ACTIVITY(table) "CUPTI_ACTIVITY_KIND_" table

/* A stream or event id that is not there. */
#define WPL_NO_ID UINT32_MAX

typedef struct {
  WplDatabase *db;
  WplBuilder *builder;
  WplImporter *importer;
  WplId only_process; /* nvprof's; 0 for Nsight Systems, whose rows name theirs */
  gpointer last_string;
  int64_t last_string_id;
  GHashTable *strings;
  WplIdMap *context_devices;
  GArray *event_records;
  int64_t n_untimed;
} WplActivity;

/* Loads the table of strings, of which only those that are used reach the trace. */
void wpl_activity_init (WplActivity *activity, WplDatabase *db, WplBuilder *builder,
                        WplId only_process);
void wpl_activity_clear (WplActivity *activity);

/* Records the problems met, and reports the database's failure, if any. */
gboolean wpl_activity_finish (WplActivity *activity, GError **error);

/* NULL and 0 for an id that is absent or stands for "none". */
const char *wpl_activity_get_text (WplActivity *activity, int64_t id);
WplId wpl_activity_get_string (WplActivity *activity, int64_t id);
WplId wpl_activity_get_call_name (WplActivity *activity, int64_t id);

/* Nsight Systems packs a machine, a pid and a thread id into 16, 24 and 24 bits. */
WplId wpl_activity_get_process (WplActivity *activity, int64_t global_id);
#define WPL_GLOBAL_PROCESS(global_id) ((int64_t) ((uint64_t) (global_id) >> 24))
#define WPL_GLOBAL_PID(global_id) (WPL_GLOBAL_PROCESS (global_id) & 0xffffff)
#define WPL_GLOBAL_THREAD(global_id) ((global_id) &0xffffff)

/* Counts an event whose times the profiler could not take, and returns FALSE for it. */
gboolean wpl_activity_is_timed (WplActivity *activity, const WplEvent *event);

/* These two come before any events. `flag` is CUPTI's CUpti_ActivityStreamFlag. */
void wpl_activity_add_context (WplActivity *activity, WplId process, uint32_t context,
                               uint32_t device, uint32_t null_stream);
void wpl_activity_add_stream (WplActivity *activity, WplId process, uint32_t stream, uint32_t flag,
                              int32_t priority);

typedef struct {
  WplEvent event;
  WplSite site;
  const char *name;
  WplId process;
  WplId device;
  uint32_t context;
  uint32_t stream;
} WplKernelRow;

typedef void (*WplKernelFunc) (WplActivity *activity, WplKernelRow *kernel, gpointer user_data);

/* Gives every timed kernel to `visit`. wpl_activity_add_kernel() puts one on the timeline. */
void wpl_activity_read_kernels (WplActivity *activity, WplKernelFunc visit, gpointer user_data);
void wpl_activity_add_kernel (WplActivity *activity, WplKernelRow *kernel, gpointer unused);

/* Copies, memsets, graph launches and allocations. */
void wpl_activity_read_gpu_work (WplActivity *activity);

/* Event records have no time but that of their call: load them, add the calls, and then read the
 * waits. */
void wpl_activity_load_event_records (WplActivity *activity);
void wpl_activity_add_call (WplActivity *activity, WplId process, int64_t thread, WplEvent *event,
                            const WplSite *site);
void wpl_activity_read_waits (WplActivity *activity);

void wpl_activity_read_openacc (WplActivity *activity);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplActivity, wpl_activity_clear)
