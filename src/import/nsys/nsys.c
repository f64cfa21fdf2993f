#include "import/nsys/nsys.h"

enum {
  CLASS_RUNTIME,
  CLASS_DRIVER,
  CLASS_BACKTRACE = 67, /* wraps a real call, to carry its call stack */
};

#define MAX_STACK_DEPTH 512

/* Calls into other libraries, which become plain tracks of their threads. */
static const struct {
  const char *table;
  const char *label;
} library_tables[] = {
    {"CUBLAS_EVENTS", "cuBLAS"},      {"CUDNN_EVENTS", "cuDNN"},
    {"MPI_P2P_EVENTS", "MPI"},        {"MPI_COLLECTIVES_EVENTS", "MPI"},
    {"MPI_START_WAIT_EVENTS", "MPI"}, {"MPI_OTHER_EVENTS", "MPI"},
    {"OSRT_API", "OS runtime"},
};

gboolean
wpl_nsys_recognize (WplDatabase *db)
{
  return wpl_database_has_table (db, "StringIds") ||
         wpl_database_has_column (db, WPL_ACTIVITY ("KERNEL"), "demangledName");
}

typedef struct {
  uint32_t chain;
  uint32_t depth;
  int64_t symbol;
  int64_t module;
} Frame;

static int
compare_outermost_first (gconstpointer a, gconstpointer b)
{
  const Frame *x = a;
  const Frame *y = b;

  if (x->chain != y->chain)
    return x->chain < y->chain ? -1 : 1;
  return (x->depth < y->depth) - (x->depth > y->depth);
}

/* Returns the innermost frames, by call chain. */
static WplIdMap *
load_call_chains (WplActivity *activity)
{
  WplIdMap *chains = wpl_id_map_new ();
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  Frame row = {.symbol = -1, .module = -1};
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, "CUDA_CALLCHAINS", WPL_BIND ("id", &row.chain),
                WPL_BIND ("stackDepth", &row.depth), WPL_BIND ("symbol", &row.symbol),
                WPL_BIND ("module", &row.module));

  while (wpl_rows_next (rows)) {
    if (row.depth < MAX_STACK_DEPTH)
      g_array_append_val (frames, row);
  }
  g_array_sort (frames, compare_outermost_first);
  for (guint i = 0; i < frames->len; i++) {
    const Frame *stored = &g_array_index (frames, Frame, i);
    WplStackFrame frame = {.caller = wpl_id_map_get (chains, stored->chain),
                           .function = wpl_activity_get_string (activity, stored->symbol),
                           .module = wpl_activity_get_string (activity, stored->module)};

    wpl_id_map_set (chains, stored->chain,
                    wpl_writer_intern_stack_frame (activity->importer->writer, &frame));
  }
  return chains;
}

/* Returns the innermost frames, by process and correlation id. */
static WplIdMap *
load_call_stacks (WplActivity *activity)
{
  WplIdMap *stacks = wpl_id_map_new ();
  g_autoptr (WplIdMap) chains = load_call_chains (activity);
  int64_t global_tid = 0;
  uint32_t correlation = 0;
  uint32_t chain = WPL_NO_ID;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("RUNTIME"), WPL_BIND ("globalTid", &global_tid),
                WPL_BIND ("correlationId", &correlation), WPL_BIND ("callchainId", &chain));

  while (g_hash_table_size (chains) > 0 && wpl_rows_next (rows)) {
    WplId frame = wpl_id_map_get (chains, chain);

    if (frame && correlation)
      wpl_id_map_set (stacks,
                      wpl_id_pair (wpl_activity_get_process (activity, global_tid), correlation),
                      frame);
  }
  return stacks;
}

static void
read_calls (WplActivity *activity)
{
  g_autoptr (WplIdMap) stacks = load_call_stacks (activity);
  WplEvent event = {0};
  int64_t global_tid = 0;
  int64_t name = -1;
  uint32_t correlation = 0;
  uint32_t class = CLASS_RUNTIME;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("RUNTIME"), WPL_BIND ("start", &event.start_ns),
      WPL_BIND ("end", &event.end_ns), WPL_BIND ("eventClass", &class),
      WPL_BIND ("globalTid", &global_tid), WPL_BIND ("correlationId", &correlation),
      WPL_BIND ("nameId", &name), WPL_BIND ("returnValue", &event.fields[WPL_FIELD_RESULT]));

  while (wpl_rows_next (rows)) {
    WplSite site = {.kind = class == CLASS_DRIVER ? WPL_KIND_DRIVER_CALL : WPL_KIND_RUNTIME_CALL};
    WplId process;

    if (class == CLASS_BACKTRACE || !wpl_activity_is_timed (activity, &event))
      continue;
    process = wpl_activity_get_process (activity, global_tid);
    site.name = wpl_activity_get_call_name (activity, name);
    event.correlation = correlation;
    event.fields[WPL_FIELD_STACK] = wpl_id_map_get (stacks, wpl_id_pair (process, correlation));
    wpl_activity_add_call (activity, process, WPL_GLOBAL_THREAD (global_tid), &event, &site);
  }
}

/* Where some process used CUDA, others that show up only here, such as shells, are left out. */
static void
read_thread_intervals (WplActivity *activity, const char *table, const char *label)
{
  WplBuilder *builder = activity->builder;
  WplSite site = {.kind = label ? WPL_KIND_GENERIC : WPL_KIND_OVERHEAD};
  gboolean has_processes = g_hash_table_size (activity->context_devices) > 0;
  WplEvent event = {0};
  int64_t global_tid = 0;
  int64_t name = -1;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, table, WPL_BIND ("start", &event.start_ns), WPL_BIND ("end", &event.end_ns),
      WPL_BIND ("globalTid", &global_tid), WPL_BIND ("nameId|textId", &name),
      WPL_BIND ("size", &event.fields[WPL_FIELD_BYTES]));

  while (wpl_rows_next (rows)) {
    WplId process = has_processes
                        ? wpl_builder_find_process (builder, WPL_GLOBAL_PROCESS (global_tid))
                        : wpl_activity_get_process (activity, global_tid);

    if (!process || event.end_ns == 0)
      continue;
    if (!site.category)
      site.category = wpl_builder_intern (builder, label);
    site.name = wpl_activity_get_string (activity, name);
    event.track =
        wpl_builder_get_thread_track (builder, label ? WPL_TRACK_GENERIC : WPL_TRACK_OVERHEAD,
                                      process, WPL_GLOBAL_THREAD (global_tid), site.category);
    wpl_builder_add (builder, &event, &site);
  }
}

static void
read_page_faults (WplActivity *activity, const char *table, gboolean on_gpu)
{
  WplSite site = {.kind = WPL_KIND_PAGE_FAULT, .flags = on_gpu ? WPL_SITE_ON_GPU : 0};
  WplEvent event = {.fields[WPL_FIELD_COUNT] = 1};
  int64_t global_pid = 0;
  uint32_t ordinal = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, table, WPL_BIND ("start", &event.start_ns),
      WPL_BIND ("end|start", &event.end_ns), WPL_BIND ("globalPid", &global_pid),
      WPL_BIND ("deviceId", &ordinal), WPL_BIND ("address", &event.fields[WPL_FIELD_ADDRESS]),
      WPL_BIND ("numberOfPageFaults", &event.fields[WPL_FIELD_COUNT]));

  while (wpl_rows_next (rows)) {
    WplId process = wpl_activity_get_process (activity, global_pid);
    WplId device = on_gpu ? wpl_builder_get_device (activity->builder, process, ordinal) : 0;

    event.track =
        wpl_builder_get_device_track (activity->builder, WPL_TRACK_UNIFIED_MEMORY, process, device);
    wpl_builder_add (activity->builder, &event, &site);
  }
}

gboolean
wpl_read_nsys (WplDatabase *db, WplBuilder *builder, GError **error)
{
  g_auto (WplActivity) activity = {NULL};

  wpl_activity_init (&activity, db, builder, 0);
  wpl_nsys_read_target (&activity);
  wpl_activity_read_kernels (&activity, wpl_activity_add_kernel, NULL);
  wpl_activity_read_gpu_work (&activity);
  wpl_activity_load_event_records (&activity);
  read_calls (&activity);
  wpl_activity_read_waits (&activity);
  wpl_activity_read_openacc (&activity);
  read_page_faults (&activity, "CUDA_UM_CPU_PAGE_FAULT_EVENTS", FALSE);
  read_page_faults (&activity, "CUDA_UM_GPU_PAGE_FAULT_EVENTS", TRUE);
  wpl_nsys_read_nvtx (&activity);
  for (size_t i = 0; i < G_N_ELEMENTS (library_tables); i++)
    read_thread_intervals (&activity, library_tables[i].table, library_tables[i].label);
  read_thread_intervals (&activity, WPL_ACTIVITY ("OVERHEAD"), NULL);
  read_thread_intervals (&activity, "PROFILER_OVERHEAD", NULL);
  wpl_nsys_read_names (&activity);
  return wpl_activity_finish (&activity, error);
}
