/* Kernels, copies, memsets, graph launches and allocations. */
#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "import/sqlite/activity.h"

#define FLAG_ASYNC 1

/* Nsight Systems lists unified-memory migrations among the copies. */
enum {
  COPY_MIGRATION_TO_DEVICE = 11,
  COPY_MIGRATION_TO_HOST,
  COPY_MIGRATION_BETWEEN_DEVICES,
};

/* What all GPU work has. */
typedef struct {
  WplEvent event;
  int64_t global_pid;
  uint32_t correlation;
  uint32_t runtime_correlation;
  uint32_t graph;
  uint32_t ordinal;
  uint32_t context;
  uint32_t stream;
  WplId process;
  WplId device;
} Work;

#define BIND_WORK(work)                                                                   \
  WPL_BIND ("start", &(work).event.start_ns), WPL_BIND ("end", &(work).event.end_ns),     \
      WPL_BIND ("globalPid", &(work).global_pid), WPL_BIND ("deviceId", &(work).ordinal), \
      WPL_BIND ("contextId", &(work).context), WPL_BIND ("streamId", &(work).stream),     \
      WPL_BIND ("correlationId", &(work).correlation),                                    \
      WPL_BIND ("runtimeCorrelationId", &(work).runtime_correlation),                     \
      WPL_BIND ("graphId", &(work).graph),                                                \
      WPL_BIND ("graphNodeId", &(work).event.fields[WPL_FIELD_GRAPH_NODE])

static gboolean
next_work (WplActivity *activity, WplRows *rows, Work *work)
{
  int64_t *fields = work->event.fields;
  int64_t last_pid = work->global_pid;
  uint32_t last_ordinal = work->ordinal;

  do {
    if (!wpl_rows_next (rows))
      return FALSE;
  } while (!wpl_activity_is_timed (activity, &work->event));

  if (!work->device || work->global_pid != last_pid || work->ordinal != last_ordinal) {
    work->process = wpl_activity_get_process (activity, work->global_pid);
    work->device = wpl_builder_get_device (activity->builder, work->process, work->ordinal);
  }
  work->event.correlation =
      work->runtime_correlation ? work->runtime_correlation : work->correlation;
  /* A node's id holds its graph's in the upper half. */
  fields[WPL_FIELD_GRAPH] =
      work->graph ? work->graph : (int64_t) ((uint64_t) fields[WPL_FIELD_GRAPH_NODE] >> 32);
  return TRUE;
}

static WplId
get_stream (WplActivity *activity, const Work *work)
{
  return wpl_builder_get_stream (activity->builder, work->process, work->device, work->context,
                                 work->stream);
}

/* Nsight Systems' memory and launch kinds are CUPTI's, moved by one. */
static uint32_t
to_memory_kind (WplActivity *activity, uint32_t stored)
{
  uint32_t kind = activity->only_process ? stored : stored + 1;

  return kind < WPL_N_MEMORY_KINDS ? kind : WPL_MEMORY_UNKNOWN;
}

static gboolean
is_cooperative (WplActivity *activity, uint32_t launch_type)
{
  uint32_t regular = activity->only_process ? 0 : 1;

  return launch_type == regular + 1 || launch_type == regular + 2;
}

static void
read_kernel_table (WplActivity *activity, const char *table, WplKernelFunc visit, gpointer data)
{
  WplKernelRow kernel = {.site.kind = WPL_KIND_KERNEL};
  WplSite *site = &kernel.site;
  Work work = {0};
  int64_t mangled = -1;
  int64_t demangled = -1;
  uint32_t launch_type = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, table, BIND_WORK (work), WPL_BIND ("mangledName|name", &mangled),
      WPL_BIND ("demangledName|shortName", &demangled), WPL_BIND ("launchType", &launch_type),
      WPL_BIND ("gridX", &site->grid[0]), WPL_BIND ("gridY", &site->grid[1]),
      WPL_BIND ("gridZ", &site->grid[2]), WPL_BIND ("blockX", &site->block[0]),
      WPL_BIND ("blockY", &site->block[1]), WPL_BIND ("blockZ", &site->block[2]),
      WPL_BIND ("clusterX", &site->cluster[0]), WPL_BIND ("clusterY", &site->cluster[1]),
      WPL_BIND ("clusterZ", &site->cluster[2]), WPL_BIND ("registersPerThread", &site->registers),
      WPL_BIND ("staticSharedMemory", &site->static_shared_bytes),
      WPL_BIND ("dynamicSharedMemory", &site->dynamic_shared_bytes),
      WPL_BIND ("localMemoryPerThread", &site->local_bytes),
      WPL_BIND ("sharedMemoryExecuted", &site->shared_limit_bytes));

  while (next_work (activity, rows, &work)) {
    int64_t name = wpl_activity_get_text (activity, mangled) ? mangled : demangled;

    kernel.name = wpl_activity_get_text (activity, name);
    /* A damaged file may have lost the name, but its number still tells kernels apart. */
    site->name = kernel.name ? wpl_activity_get_string (activity, name)
                             : wpl_builder_intern_printf (activity->builder, "kernel_%" PRId64,
                                                          MAX (mangled, demangled));
    site->flags = is_cooperative (activity, launch_type) ? WPL_SITE_COOPERATIVE : 0;
    kernel.event = work.event;
    kernel.process = work.process;
    kernel.device = work.device;
    kernel.context = work.context;
    kernel.stream = work.stream;
    visit (activity, &kernel, data);
  }
}

void
wpl_activity_read_kernels (WplActivity *activity, WplKernelFunc visit, gpointer user_data)
{
  read_kernel_table (activity, WPL_ACTIVITY ("CONCURRENT_KERNEL"), visit, user_data);
  read_kernel_table (activity, WPL_ACTIVITY ("KERNEL"), visit, user_data);
  read_kernel_table (activity, WPL_ACTIVITY ("CDP_KERNEL"), visit, user_data);
}

void
wpl_activity_add_kernel (WplActivity *activity, WplKernelRow *kernel, gpointer unused)
{
  kernel->event.track = wpl_builder_get_stream (activity->builder, kernel->process, kernel->device,
                                                kernel->context, kernel->stream);
  wpl_builder_add (activity->builder, &kernel->event, &kernel->site);
}

static void
add_migration (WplActivity *activity, Work *work, uint32_t copy_kind)
{
  static const uint32_t directions[] = {WPL_COPY_HOST_TO_DEVICE, WPL_COPY_DEVICE_TO_HOST,
                                        WPL_COPY_DEVICE_TO_DEVICE};
  WplSite site = {.kind = WPL_KIND_MIGRATION,
                  .copy_kind = directions[copy_kind - COPY_MIGRATION_TO_DEVICE]};

  work->event.track = wpl_builder_get_device_track (activity->builder, WPL_TRACK_UNIFIED_MEMORY,
                                                    work->process, work->device);
  wpl_builder_add (activity->builder, &work->event, &site);
}

/* Each array holds the source's number, then the target's. */
static WplId
describe_peers (WplActivity *activity, const uint32_t *devices, const uint32_t *contexts)
{
  g_autoptr (GString) json = NULL;

  if (devices[0] == devices[1])
    return 0;
  json = g_string_new (NULL);
  g_string_printf (json, "{\"source device\":%d,\"target device\":%d", (int) devices[0],
                   (int) devices[1]);
  if (contexts[0] && contexts[1])
    g_string_append_printf (json, ",\"source context\":%u,\"target context\":%u", contexts[0],
                            contexts[1]);
  return wpl_builder_intern (activity->builder, g_string_append_c (json, '}')->str);
}

static void
read_copies (WplActivity *activity, const char *table)
{
  Work work = {0};
  int64_t *fields = work.event.fields;
  uint32_t copy_kind = 0;
  uint32_t source = WPL_NO_ID;
  uint32_t target = WPL_NO_ID;
  uint32_t flags = 0;
  uint32_t n_copies = 0;
  uint32_t devices[2] = {WPL_NO_ID, WPL_NO_ID};
  uint32_t contexts[2] = {0};
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, table, BIND_WORK (work), WPL_BIND ("bytes", &fields[WPL_FIELD_BYTES]),
      WPL_BIND ("virtualAddress", &fields[WPL_FIELD_ADDRESS]), WPL_BIND ("copyKind", &copy_kind),
      WPL_BIND ("srcKind", &source), WPL_BIND ("dstKind", &target), WPL_BIND ("flags", &flags),
      WPL_BIND ("copyCount", &n_copies), WPL_BIND ("srcDeviceId", &devices[0]),
      WPL_BIND ("dstDeviceId", &devices[1]), WPL_BIND ("srcContextId", &contexts[0]),
      WPL_BIND ("dstContextId", &contexts[1]));

  while (next_work (activity, rows, &work)) {
    WplSite site = {.kind = WPL_KIND_MEMCPY,
                    .flags = flags & FLAG_ASYNC ? WPL_SITE_ASYNC : 0,
                    .copy_kind = copy_kind < WPL_N_COPY_KINDS ? copy_kind : WPL_COPY_UNKNOWN,
                    .source_memory = to_memory_kind (activity, source),
                    .target_memory = to_memory_kind (activity, target)};

    fields[WPL_FIELD_COUNT] = n_copies > 1 ? n_copies : 0;
    fields[WPL_FIELD_DETAIL] = describe_peers (activity, devices, contexts);
    if (copy_kind >= COPY_MIGRATION_TO_DEVICE && copy_kind <= COPY_MIGRATION_BETWEEN_DEVICES) {
      add_migration (activity, &work, copy_kind);
    } else {
      work.event.track = get_stream (activity, &work);
      wpl_builder_add (activity->builder, &work.event, &site);
    }
  }
}

static void
read_memsets (WplActivity *activity)
{
  Work work = {0};
  uint32_t memory = WPL_NO_ID;
  uint32_t flags = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("MEMSET"), BIND_WORK (work),
                WPL_BIND ("bytes", &work.event.fields[WPL_FIELD_BYTES]),
                WPL_BIND ("memoryKind|memKind", &memory), WPL_BIND ("flags", &flags));

  while (next_work (activity, rows, &work)) {
    WplSite site = {.kind = WPL_KIND_MEMSET,
                    .flags = flags & FLAG_ASYNC ? WPL_SITE_ASYNC : 0,
                    .target_memory = to_memory_kind (activity, memory)};

    work.event.track = get_stream (activity, &work);
    wpl_builder_add (activity->builder, &work.event, &site);
  }
}

static void
read_graph_launches (WplActivity *activity)
{
  Work work = {0};
  int64_t n_launches = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("GRAPH_TRACE"), BIND_WORK (work));

  for (; next_work (activity, rows, &work); n_launches++) {
    work.event.fields[WPL_FIELD_STREAM] = get_stream (activity, &work);
    work.event.track = wpl_builder_get_device_track (activity->builder, WPL_TRACK_GRAPHS,
                                                     work.process, work.device);
    wpl_builder_add (activity->builder, &work.event, &(WplSite){.kind = WPL_KIND_GRAPH});
  }
  wpl_importer_add_problem (
      activity->importer, WPL_SEVERITY_WARNING, "graphs-not-expanded", n_launches,
      _ ("CUDA graphs were recorded as whole launches, so the kernels and copies inside them are "
         "in no total and the GPU seems idler than it was. Record with “nsys profile "
         "--cuda-graph-trace=node”, or with Warpline, to see them."));
}

typedef struct {
  WplEvent event;
  int64_t global_pid;
  int64_t bytes;
  uint32_t ordinal;
  uint32_t memory;
} Allocation;

#define BIND_ALLOCATION(row)                                                            \
  WPL_BIND ("globalPid", &(row).global_pid), WPL_BIND ("deviceId", &(row).ordinal),     \
      WPL_BIND ("bytes", &(row).bytes), WPL_BIND ("memoryKind|memKind", &(row).memory), \
      WPL_BIND ("address", &(row).event.fields[WPL_FIELD_ADDRESS]),                     \
      WPL_BIND ("correlationId", &(row).event.correlation)

static void
add_allocation (WplActivity *activity, Allocation *row, int64_t time_ns, gboolean is_release)
{
  WplBuilder *builder = activity->builder;
  WplSite site = {.kind = WPL_KIND_ALLOCATION,
                  .name = wpl_builder_intern (builder, is_release ? "Free" : "Allocate"),
                  .target_memory = to_memory_kind (activity, row->memory)};
  gboolean on_host =
      site.target_memory == WPL_MEMORY_PAGEABLE || site.target_memory == WPL_MEMORY_PINNED;
  WplId process = wpl_activity_get_process (activity, row->global_pid);
  WplId device = on_host ? 0 : wpl_builder_get_device (builder, process, row->ordinal);

  if (time_ns == 0 || row->bytes < 0)
    return;
  row->event.start_ns = row->event.end_ns = time_ns;
  row->event.fields[WPL_FIELD_BYTES] = is_release ? -row->bytes : row->bytes;
  row->event.track = wpl_builder_get_device_track (builder, WPL_TRACK_ALLOCATIONS, process, device);
  wpl_builder_add (builder, &row->event, &site);
}

static void
read_memory_operations (WplActivity *activity, const char *table, uint32_t release)
{
  Allocation row = {.memory = WPL_NO_ID};
  int64_t time_ns = 0;
  uint32_t operation = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, table, BIND_ALLOCATION (row), WPL_BIND ("timestamp|start", &time_ns),
                WPL_BIND ("memoryOperationType", &operation));

  while (wpl_rows_next (rows))
    add_allocation (activity, &row, time_ns, operation == release);
}

/* Older files have one row for an allocation's whole life. */
static void
read_memory_lifetimes (WplActivity *activity)
{
  Allocation row = {.memory = WPL_NO_ID};
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (activity->db, WPL_ACTIVITY ("MEMORY"), BIND_ALLOCATION (row),
                                       WPL_BIND ("start", &start_ns), WPL_BIND ("end", &end_ns));

  while (wpl_rows_next (rows)) {
    add_allocation (activity, &row, start_ns, FALSE);
    add_allocation (activity, &row, end_ns, TRUE);
  }
}

void
wpl_activity_read_gpu_work (WplActivity *activity)
{
  read_copies (activity, WPL_ACTIVITY ("MEMCPY"));
  read_copies (activity, WPL_ACTIVITY ("MEMCPY2"));
  read_memsets (activity);
  read_graph_launches (activity);
  if (!activity->only_process)
    read_memory_operations (activity, "CUDA_GPU_MEMORY_USAGE_EVENTS", 1);
  else if (wpl_database_has_rows (activity->db, WPL_ACTIVITY ("MEMORY2")))
    read_memory_operations (activity, WPL_ACTIVITY ("MEMORY2"), 2);
  else
    read_memory_lifetimes (activity);
}
