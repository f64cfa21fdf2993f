#include "import/nvprof/nvprof.h"

#include "import/nvprof/ids.h"

/* 2001: a clock that counts from the machine's start stays far below. */
#define EARLIEST_WALL_TIME_NS INT64_C (1000000000000000000)

/* CUPTI's CUpti_ActivityObjectKind, with what the object's id holds. */
enum {
  OBJECT_PROCESS = 1, /* pid */
  OBJECT_THREAD,      /* pid, thread */
  OBJECT_DEVICE,      /* device */
  OBJECT_CONTEXT,     /* device, context */
  OBJECT_STREAM,      /* device, context, stream */
};

/* The driver's CUdevice_attribute. */
enum {
  ATTRIBUTE_SHARED_BYTES_PER_SM = 81,
  ATTRIBUTE_REGISTERS_PER_SM = 82,
};

enum {
  UNIFIED_TO_DEVICE = 1,
  UNIFIED_TO_HOST,
  UNIFIED_CPU_FAULT,
  UNIFIED_GPU_FAULTS,
  UNIFIED_THRASHING,
  UNIFIED_THROTTLING,
  UNIFIED_REMOTE_MAP,
  UNIFIED_BETWEEN_DEVICES,
};

enum {
  ENVIRONMENT_CLOCKS = 1,
  ENVIRONMENT_TEMPERATURE,
  ENVIRONMENT_POWER,
  ENVIRONMENT_FAN,
};

gboolean
wpl_nvprof_recognize (WplDatabase *db)
{
  return wpl_database_has_table (db, "StringTable") ||
         wpl_database_has_column (db, WPL_ACTIVITY ("MEMCPY"), "_id_");
}

static WplProcess *
edit_process (WplActivity *activity)
{
  return wpl_writer_edit_process (activity->importer->writer, activity->only_process);
}

static void
read_version (WplActivity *activity)
{
  uint32_t version = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (activity->db, "Version", WPL_BIND ("version", &version));
  g_autofree char *source =
      wpl_rows_next (rows) ? g_strdup_printf ("nvprof (file version %u)", version) : NULL;

  wpl_writer_set_meta (activity->importer->writer, WPL_META_SOURCE, source ? source : "nvprof");
}

static void
detect_wall_time (WplActivity *activity)
{
  static const char *const tables[] = { WPL_ACTIVITY ("DRIVER"), WPL_ACTIVITY ("RUNTIME"),
                                        WPL_ACTIVITY ("CONCURRENT_KERNEL"), WPL_ACTIVITY ("KERNEL"),
                                        WPL_ACTIVITY ("MEMCPY"), WPL_ACTIVITY ("OVERHEAD") };

  for (size_t i = 0; i < G_N_ELEMENTS (tables); i++) {
    int64_t start_ns = 0;
    g_autoptr (WplRows) rows = WPL_ROWS (activity->db, tables[i], WPL_BIND ("start", &start_ns));

    if (wpl_rows_next (rows) && start_ns >= EARLIEST_WALL_TIME_NS)
      wpl_writer_set_meta (activity->importer->writer, WPL_META_EPOCH_NS, "0");
  }
}

/* Spelt as by nvidia-smi. */
static WplId
intern_uuid (WplActivity *activity, WplBlob uuid)
{
  g_autoptr (GString) text = g_string_new ("GPU-");

  if (uuid.size != 16 || wpl_blob_get_u64 (uuid) == 0)
    return 0;
  for (size_t i = 0; i < uuid.size; i++)
    g_string_append_printf (text, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", uuid.data[i]);
  return wpl_builder_intern (activity->builder, text->str);
}

static void
read_devices (WplActivity *activity)
{
  WplDevice device = { 0 };
  WplBlob uuid = { NULL };
  int64_t name = 0;
  uint32_t kb_per_s = 0;
  uint32_t khz = 0;
  uint32_t warps = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("DEVICE"), WPL_BIND ("id", &device.ordinal),
      WPL_BIND ("name", &name), WPL_BIND ("uuid", &uuid),
      WPL_BIND ("computeCapabilityMajor", &device.compute_major),
      WPL_BIND ("computeCapabilityMinor", &device.compute_minor),
      WPL_BIND ("numMultiprocessors", &device.sm_count),
      WPL_BIND ("numThreadsPerWarp", &device.warp_size),
      WPL_BIND ("maxWarpsPerMultiprocessor", &warps),
      WPL_BIND ("maxThreadsPerBlock", &device.max_threads_per_block),
      WPL_BIND ("maxBlocksPerMultiprocessor", &device.max_blocks_per_sm),
      WPL_BIND ("maxRegistersPerMultiprocessor", &device.registers_per_sm),
      WPL_BIND ("maxRegistersPerBlock", &device.registers_per_block),
      WPL_BIND ("maxSharedMemoryPerMultiprocessor", &device.shared_bytes_per_sm),
      WPL_BIND ("maxSharedMemoryPerBlock", &device.shared_bytes_per_block),
      WPL_BIND ("numMemcpyEngines", &device.copy_engines),
      WPL_BIND ("globalMemorySize", &device.memory_bytes), WPL_BIND ("l2CacheSize", &device.l2_bytes),
      WPL_BIND ("globalMemoryBandwidth", &kb_per_s), WPL_BIND ("coreClockRate", &khz));

  while (wpl_rows_next (rows)) {
    if (wpl_builder_find_device (activity->builder, activity->only_process, device.ordinal))
      continue;
    device.name = wpl_activity_get_string (activity, name);
    device.uuid = intern_uuid (activity, uuid);
    device.max_threads_per_sm = warps * device.warp_size;
    device.memory_bytes_per_s = INT64_C (1000) * kb_per_s;
    device.clock_hz = INT64_C (1000) * khz;
    wpl_builder_add_device (activity->builder, activity->only_process, &device);
  }
}

/* Older files keep the limits per SM only here. */
static void
read_device_attributes (WplActivity *activity)
{
  WplBlob attribute = { NULL };
  WplBlob value = { NULL };
  uint32_t ordinal = 0;
  uint32_t is_drivers = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("DEVICE_ATTRIBUTE"), WPL_BIND ("deviceId", &ordinal),
                WPL_BIND ("flags", &is_drivers), WPL_BIND ("attribute", &attribute),
                WPL_BIND ("value", &value));

  while (wpl_rows_next (rows)) {
    WplId id = wpl_builder_find_device (activity->builder, activity->only_process, ordinal);
    WplDevice *device = id ? wpl_writer_edit_device (activity->importer->writer, id) : NULL;
    uint32_t number = device && is_drivers ? wpl_blob_get_u32 (attribute, 0) : 0;

    if (number == ATTRIBUTE_SHARED_BYTES_PER_SM)
      device->shared_bytes_per_sm = wpl_blob_get_u32 (value, 0);
    else if (number == ATTRIBUTE_REGISTERS_PER_SM)
      device->registers_per_sm = wpl_blob_get_u32 (value, 0);
  }
}

static void
read_contexts_and_streams (WplActivity *activity)
{
  uint32_t context = 0;
  uint32_t device = 0;
  uint32_t stream = 0;
  uint32_t flag = 0;
  int32_t priority = 0;
  g_autoptr (WplRows) contexts =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("CONTEXT"), WPL_BIND ("contextId", &context),
                WPL_BIND ("deviceId", &device), WPL_BIND ("nullStreamId", &stream));
  g_autoptr (WplRows) streams =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("STREAM"), WPL_BIND ("streamId", &stream),
                WPL_BIND ("flag", &flag), WPL_BIND ("priority", &priority));

  while (wpl_rows_next (contexts))
    wpl_activity_add_context (activity, activity->only_process, context, device, stream);
  while (wpl_rows_next (streams))
    wpl_activity_add_stream (activity, activity->only_process, stream, flag, priority);
}

/* The name is the command line, unless --process-name gave another, usually "MPI Rank 3". */
static void
name_process (WplActivity *activity, uint32_t pid, const char *text)
{
  const char *rank = strcasestr (text, "rank ");

  edit_process (activity)->pid = pid;
  if (rank && rank - text <= 4 && g_ascii_isdigit (rank[5]))
    edit_process (activity)->rank = (int32_t) MIN (g_ascii_strtoull (rank + 5, NULL, 10), G_MAXINT32);
  else
    wpl_builder_set_command (activity->builder, activity->only_process, text);
}

static void
read_names (WplActivity *activity)
{
  WplId process = activity->only_process;
  WplBlob object = { NULL };
  uint32_t kind = 0;
  int64_t name = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("NAME"), WPL_BIND ("objectKind", &kind),
                WPL_BIND ("objectId", &object), WPL_BIND ("name", &name));

  while (wpl_rows_next (rows)) {
    const char *text = wpl_activity_get_text (activity, name);

    if (text && kind == OBJECT_PROCESS)
      name_process (activity, wpl_blob_get_u32 (object, 0), text);
    else if (text && kind == OBJECT_THREAD)
      wpl_writer_name_thread (activity->importer->writer, process, wpl_blob_get_u32 (object, 1), text);
    else if (text && kind == OBJECT_STREAM)
      wpl_builder_describe_stream (activity->builder, process, wpl_blob_get_u32 (object, 2))->name =
          wpl_activity_get_string (activity, name);
  }
}

/* OpenACC's ids, by the correlation ids of the calls that it made. The innermost comes last. */
static WplIdMap *
load_external_ids (WplActivity *activity)
{
  WplIdMap *externals = wpl_id_map_new ();
  uint32_t correlation = 0;
  uint32_t external = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("EXTERNAL_CORRELATION"),
                WPL_BIND ("correlationId", &correlation), WPL_BIND ("externalId", &external));

  while (wpl_rows_next (rows))
    wpl_id_map_set (externals, correlation, external);
  return externals;
}

static WplId
name_call (WplActivity *activity, WplKind kind, uint32_t callback_id)
{
  gboolean is_driver = kind == WPL_KIND_DRIVER_CALL;
  const char *name = is_driver ? wpl_nvprof_get_driver_call (callback_id)
                               : wpl_nvprof_get_runtime_call (callback_id);

  return name ? wpl_builder_intern (activity->builder, name)
              : wpl_builder_intern_printf (activity->builder, "%s_call_%u",
                                           is_driver ? "driver" : "runtime", callback_id);
}

static void
read_calls (WplActivity *activity, const char *table, WplKind kind, WplIdMap *externals)
{
  g_autoptr (WplIdMap) names = wpl_id_map_new ();
  WplSite site = { .kind = kind };
  WplEvent event = { 0 };
  uint32_t callback_id = 0;
  uint32_t correlation = 0;
  uint32_t pid = 0;
  uint32_t thread = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, table, WPL_BIND ("cbid", &callback_id), WPL_BIND ("start", &event.start_ns),
      WPL_BIND ("end", &event.end_ns), WPL_BIND ("processId", &pid), WPL_BIND ("threadId", &thread),
      WPL_BIND ("correlationId", &correlation),
      WPL_BIND ("returnValue", &event.fields[WPL_FIELD_RESULT]));

  while (wpl_rows_next (rows)) {
    if (!wpl_activity_is_timed (activity, &event))
      continue;
    site.name = wpl_id_map_get (names, callback_id);
    if (!site.name) {
      site.name = name_call (activity, kind, callback_id);
      wpl_id_map_set (names, callback_id, site.name);
    }
    event.correlation = correlation;
    event.fields[WPL_FIELD_EXTERNAL] = wpl_id_map_get (externals, correlation);
    wpl_activity_add_call (activity, activity->only_process, thread, &event, &site);
  }
  if (pid != 0)
    edit_process (activity)->pid = pid;
}

static const char *
name_overhead (uint32_t kind)
{
  static const char *const names[] = {
    "Other overhead", "Profiler: flush", "Profiler: instrumentation", "Profiler: resources", "Module loading", "Lazy function loading", "Command buffer full", "Profiler: new buffer", "Profiler: unified memory set-up",
};

  if (kind == 1)
    return "JIT compilation";
  return names[kind >> 16 < G_N_ELEMENTS (names) ? kind >> 16 : 0];
}

static void
read_overhead (WplActivity *activity)
{
  WplEvent event = { 0 };
  WplBlob object = { NULL };
  uint32_t object_kind = 0;
  uint32_t kind = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("OVERHEAD"), WPL_BIND ("start", &event.start_ns),
      WPL_BIND ("end", &event.end_ns), WPL_BIND ("overheadKind", &kind),
      WPL_BIND ("objectKind", &object_kind), WPL_BIND ("objectId", &object));

  while (wpl_rows_next (rows)) {
    WplSite site = { .kind = WPL_KIND_OVERHEAD,
                     .name = wpl_builder_intern (activity->builder, name_overhead (kind)) };
    uint32_t thread = object_kind == OBJECT_THREAD ? wpl_blob_get_u32 (object, 1) : 0;

    if (!wpl_activity_is_timed (activity, &event))
      continue;
    event.track = wpl_builder_get_thread_track (activity->builder, WPL_TRACK_OVERHEAD,
                                                activity->only_process, thread, 0);
    wpl_builder_add (activity->builder, &event, &site);
  }
}

static void
read_openmp (WplActivity *activity)
{
  static const char *const kinds[] = { "omp_event", "omp_parallel",     "omp_task",     "omp_thread",
                                       "omp_idle",  "omp_wait_barrier", "omp_taskwait" };
  WplEvent event = { 0 };
  uint32_t kind = 0;
  uint32_t thread = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("OPENMP"), WPL_BIND ("start", &event.start_ns),
      WPL_BIND ("end", &event.end_ns), WPL_BIND ("eventKind", &kind), WPL_BIND ("cuThreadId", &thread));

  while (wpl_rows_next (rows)) {
    WplSite site = { .kind = WPL_KIND_DIRECTIVE };

    if (!wpl_activity_is_timed (activity, &event))
      continue;
    site.name = wpl_builder_intern (activity->builder, kinds[kind < G_N_ELEMENTS (kinds) ? kind : 0]);
    site.category = wpl_builder_intern (activity->builder, "OpenMP");
    event.track = wpl_builder_get_thread_track (activity->builder, WPL_TRACK_OPERATORS,
                                                activity->only_process, thread, site.category);
    wpl_builder_add (activity->builder, &event, &site);
  }
}

static WplSite
describe_unified (WplActivity *activity, uint32_t kind)
{
  static const char *const marks[] = { "Page thrashing", "Page throttling", "Remote mapping" };

  switch (kind) {
  case UNIFIED_TO_DEVICE:
    return (WplSite){ .kind = WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_HOST_TO_DEVICE };
  case UNIFIED_TO_HOST:
    return (WplSite){ .kind = WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_DEVICE_TO_HOST };
  case UNIFIED_BETWEEN_DEVICES:
    return (WplSite){ .kind = WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_DEVICE_TO_DEVICE };
  case UNIFIED_CPU_FAULT:
    return (WplSite){ .kind = WPL_KIND_PAGE_FAULT };
  case UNIFIED_GPU_FAULTS:
    return (WplSite){ .kind = WPL_KIND_PAGE_FAULT, .flags = WPL_SITE_ON_GPU };
  default:
    return (WplSite){ .kind = WPL_KIND_MARK,
                      .name = wpl_builder_intern (activity->builder, marks[kind - UNIFIED_THRASHING]) };
  }
}

/* `value` is a size, a number of faults or the address of the code that faulted. */
static void
read_unified_memory (WplActivity *activity)
{
  WplBuilder *builder = activity->builder;
  WplEvent event = { 0 };
  int64_t *fields = event.fields;
  int64_t end_ns = 0;
  int64_t value = 0;
  uint32_t kind = 0;
  uint32_t from = 0;
  uint32_t to = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("UNIFIED_MEMORY_COUNTER"), WPL_BIND ("counterKind", &kind),
      WPL_BIND ("start|timestamp", &event.start_ns), WPL_BIND ("end", &end_ns),
      WPL_BIND ("value", &value), WPL_BIND ("address", &fields[WPL_FIELD_ADDRESS]),
      WPL_BIND ("srcId|deviceId", &from), WPL_BIND ("dstId|deviceId", &to));

  while (wpl_rows_next (rows)) {
    uint32_t ordinal = kind == UNIFIED_TO_DEVICE ? to : from;
    WplId device = 0;
    WplSite site;

    event.end_ns = end_ns ? end_ns : event.start_ns;
    if (kind == 0 || kind > UNIFIED_BETWEEN_DEVICES || !wpl_activity_is_timed (activity, &event))
      continue;
    site = describe_unified (activity, kind);
    /* For thrashing and mappings, the two ids are sets of processors or may be the CPU's. */
    if (site.kind != WPL_KIND_MARK && kind != UNIFIED_CPU_FAULT)
      device = wpl_builder_get_device (builder, activity->only_process, ordinal);
    fields[WPL_FIELD_BYTES] = site.kind == WPL_KIND_PAGE_FAULT ? 0 : value;
    fields[WPL_FIELD_COUNT] = kind == UNIFIED_GPU_FAULTS ? value : kind == UNIFIED_CPU_FAULT;
    fields[WPL_FIELD_DETAIL] =
        kind != UNIFIED_CPU_FAULT
            ? 0
            : wpl_builder_intern_printf (builder, "{\"pc\":\"0x%" G_GINT64_MODIFIER "x\"}", value);
    event.track = wpl_builder_get_device_track (builder, WPL_TRACK_UNIFIED_MEMORY,
                                                activity->only_process, device);
    wpl_builder_add (builder, &event, &site);
  }
}

static void
read_environment (WplActivity *activity)
{
  WplBuilder *builder = activity->builder;
  WplBlob data = { NULL };
  int64_t time_ns = 0;
  uint32_t ordinal = 0;
  uint32_t kind = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("ENVIRONMENT"), WPL_BIND ("deviceId", &ordinal),
      WPL_BIND ("timestamp", &time_ns), WPL_BIND ("environmentKind", &kind), WPL_BIND ("data", &data));

  while (wpl_rows_next (rows)) {
    WplId device = wpl_builder_get_device (builder, activity->only_process, ordinal);
    double value = wpl_blob_get_u32 (data, 0);

    if (!wpl_activity_is_timed (activity, &(WplEvent){ time_ns, time_ns }))
      continue;
    if (kind == ENVIRONMENT_CLOCKS) {
      wpl_builder_add_sample (builder, device, "SM clock", "MHz", time_ns, value);
      wpl_builder_add_sample (builder, device, "Memory clock", "MHz", time_ns,
                              wpl_blob_get_u32 (data, 1));
    } else if (kind == ENVIRONMENT_TEMPERATURE) {
      wpl_builder_add_sample (builder, device, "Temperature", "°C", time_ns, value);
    } else if (kind == ENVIRONMENT_POWER) {
      wpl_builder_add_sample (builder, device, "Power", "W", time_ns, value / 1000);
    } else if (kind == ENVIRONMENT_FAN) {
      wpl_builder_add_sample (builder, device, "Fan speed", "%", time_ns, value);
    }
  }
}

static void
read_timeline (WplActivity *activity)
{
  g_autoptr (WplIdMap) externals = load_external_ids (activity);

  wpl_activity_read_gpu_work (activity);
  wpl_activity_load_event_records (activity);
  read_calls (activity, WPL_ACTIVITY ("RUNTIME"), WPL_KIND_RUNTIME_CALL, externals);
  read_calls (activity, WPL_ACTIVITY ("DRIVER"), WPL_KIND_DRIVER_CALL, externals);
  wpl_activity_read_waits (activity);
  wpl_activity_read_openacc (activity);
  wpl_nvprof_read_markers (activity);
  read_openmp (activity);
  read_overhead (activity);
  read_unified_memory (activity);
  read_environment (activity);
}

gboolean
wpl_read_nvprof (WplDatabase *db, const WplEmbeddedProfile *profile, WplBuilder *builder,
                 GError **error)
{
  g_auto (WplActivity) activity = { NULL };

  wpl_activity_init (&activity, db, builder,
                     wpl_builder_get_process (builder, profile->process_key, 0));
  read_devices (&activity);
  read_device_attributes (&activity);
  if (!profile->is_rerun) {
    read_version (&activity);
    detect_wall_time (&activity);
    read_contexts_and_streams (&activity);
    read_names (&activity);
    read_timeline (&activity);
  }
  return wpl_nvprof_read_measured_kernels (&activity, profile->is_rerun, error) &&
         wpl_activity_finish (&activity, error);
}
