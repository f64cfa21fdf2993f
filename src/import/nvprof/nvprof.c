#include "import/nvprof/nvprof.h"

#include "import/nvprof/ids.h"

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

/* The flag of thrashing and throttling that concern the CPU. */
#define UNIFIED_ON_CPU 1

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
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);
  g_autoptr (WplIdMap) variants = wpl_id_map_new (); /* of calls that share a name */
  gboolean has_externals = g_hash_table_size (externals) > 0;
  WplSite site = {.kind = kind};
  WplEvent event = {0};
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
      if (!g_hash_table_add (taken, GUINT_TO_POINTER (site.name)))
        wpl_id_map_set (variants, callback_id,
                        wpl_builder_intern_printf (activity->builder, "variant %u", callback_id));
    }
    site.category = g_hash_table_size (variants) ? wpl_id_map_get (variants, callback_id) : 0;
    event.correlation = correlation;
    event.fields[WPL_FIELD_EXTERNAL] = has_externals ? wpl_id_map_get (externals, correlation) : 0;
    wpl_activity_add_call (activity, activity->only_process, thread, &event, &site);
  }
  if (pid != 0)
    wpl_writer_edit_process (activity->importer->writer, activity->only_process)->pid = pid;
}

static const char *
name_overhead (uint32_t kind)
{
  static const char *const names[] = {
      "Other overhead",      "Profiler: flush",      "Profiler: instrumentation",
      "Profiler: resources", "Module loading",       "Lazy function loading",
      "Command buffer full", "Profiler: new buffer", "Profiler: unified memory set-up",
  };

  if (kind == 1)
    return "JIT compilation";
  return names[kind >> 16 < G_N_ELEMENTS (names) ? kind >> 16 : 0];
}

static void
read_overhead (WplActivity *activity)
{
  WplEvent event = {0};
  WplBlob object = {NULL};
  uint32_t object_kind = 0;
  uint32_t kind = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("OVERHEAD"), WPL_BIND ("start", &event.start_ns),
                WPL_BIND ("end", &event.end_ns), WPL_BIND ("overheadKind", &kind),
                WPL_BIND ("objectKind", &object_kind), WPL_BIND ("objectId", &object));

  while (wpl_rows_next (rows)) {
    WplSite site = {.kind = WPL_KIND_OVERHEAD,
                    .name = wpl_builder_intern (activity->builder, name_overhead (kind))};
    uint32_t thread = object_kind == WPL_OBJECT_THREAD ? wpl_blob_get_u32 (object, 1) : 0;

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
  static const char *const kinds[] = {"omp_event", "omp_parallel",     "omp_task",    "omp_thread",
                                      "omp_idle",  "omp_wait_barrier", "omp_taskwait"};
  WplEvent event = {0};
  uint32_t kind = 0;
  uint32_t thread = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("OPENMP"), WPL_BIND ("start", &event.start_ns),
                WPL_BIND ("end", &event.end_ns), WPL_BIND ("eventKind", &kind),
                WPL_BIND ("cuThreadId", &thread));

  while (wpl_rows_next (rows)) {
    WplSite site = {.kind = WPL_KIND_DIRECTIVE};

    if (!wpl_activity_is_timed (activity, &event))
      continue;
    site.name =
        wpl_builder_intern (activity->builder, kinds[kind < G_N_ELEMENTS (kinds) ? kind : 0]);
    site.category = wpl_builder_intern (activity->builder, "OpenMP");
    event.track = wpl_builder_get_thread_track (activity->builder, WPL_TRACK_OPERATORS,
                                                activity->only_process, thread, site.category);
    wpl_builder_add (activity->builder, &event, &site);
  }
}

static WplSite
describe_unified (WplActivity *activity, uint32_t kind)
{
  static const char *const marks[] = {WPL_NVPROF_THRASHING, WPL_NVPROF_THROTTLING,
                                      WPL_NVPROF_REMOTE_MAP};

  switch (kind) {
  case UNIFIED_TO_DEVICE:
    return (WplSite){.kind = WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_HOST_TO_DEVICE};
  case UNIFIED_TO_HOST:
    return (WplSite){.kind = WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_DEVICE_TO_HOST};
  case UNIFIED_BETWEEN_DEVICES:
    return (WplSite){.kind = WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_DEVICE_TO_DEVICE};
  case UNIFIED_CPU_FAULT:
    return (WplSite){.kind = WPL_KIND_PAGE_FAULT};
  case UNIFIED_GPU_FAULTS:
    return (WplSite){.kind = WPL_KIND_PAGE_FAULT, .flags = WPL_SITE_ON_GPU};
  default:
    return (WplSite){.kind = WPL_KIND_MARK,
                     .name =
                         wpl_builder_intern (activity->builder, marks[kind - UNIFIED_THRASHING])};
  }
}

static WplId
describe_ends (WplBuilder *builder, uint32_t kind, uint32_t flags, uint32_t from, uint32_t to)
{
  if (kind == UNIFIED_THRASHING)
    return wpl_builder_intern_printf (builder, "{\"device mask\":%u,\"on CPU\":%u}", from,
                                      flags & UNIFIED_ON_CPU);
  if (kind == UNIFIED_REMOTE_MAP || kind == UNIFIED_BETWEEN_DEVICES)
    return wpl_builder_intern_printf (builder, "{\"source device\":%u,\"target device\":%u}", from,
                                      to);
  return 0;
}

/* `value` is a size, a number of faults or the address of the code that faulted. */
static void
read_unified_memory (WplActivity *activity)
{
  WplBuilder *builder = activity->builder;
  WplEvent event = {0};
  int64_t *fields = event.fields;
  int64_t end_ns = 0;
  int64_t value = 0;
  uint32_t kind = 0;
  uint32_t from = 0;
  uint32_t to = 0;
  uint32_t flags = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("UNIFIED_MEMORY_COUNTER"), WPL_BIND ("counterKind", &kind),
      WPL_BIND ("start|timestamp", &event.start_ns), WPL_BIND ("end", &end_ns),
      WPL_BIND ("value", &value), WPL_BIND ("address", &fields[WPL_FIELD_ADDRESS]),
      WPL_BIND ("srcId|deviceId", &from), WPL_BIND ("dstId|deviceId", &to),
      WPL_BIND ("flags", &flags));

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
    else if (kind == UNIFIED_THROTTLING && flags != UNIFIED_ON_CPU)
      device = wpl_builder_find_device (builder, activity->only_process, ordinal);
    fields[WPL_FIELD_BYTES] = site.kind == WPL_KIND_PAGE_FAULT ? 0 : value;
    fields[WPL_FIELD_COUNT] = kind == UNIFIED_GPU_FAULTS ? value : kind == UNIFIED_CPU_FAULT;
    fields[WPL_FIELD_DETAIL] =
        kind != UNIFIED_CPU_FAULT
            ? describe_ends (builder, kind, flags, from, to)
            : wpl_builder_intern_printf (builder, "{\"pc\":\"0x%" G_GINT64_MODIFIER "x\"}", value);
    event.track = wpl_builder_get_device_track (builder, WPL_TRACK_UNIFIED_MEMORY,
                                                activity->only_process, device);
    wpl_builder_add (builder, &event, &site);
  }
}

static void
note_power_limit (WplActivity *activity, uint32_t ordinal, uint32_t milliwatts)
{
  g_autofree char *key = g_strdup_printf (WPL_META_NVPROF_POWER_LIMIT "%u", ordinal);
  g_autofree char *text = g_strdup_printf ("%u", milliwatts);

  wpl_writer_set_meta (activity->importer->writer, key, text);
}

static void
read_environment (WplActivity *activity)
{
  WplBuilder *builder = activity->builder;
  WplBlob data = {NULL};
  int64_t time_ns = 0;
  uint32_t ordinal = 0;
  uint32_t kind = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("ENVIRONMENT"), WPL_BIND ("deviceId", &ordinal),
                WPL_BIND ("timestamp", &time_ns), WPL_BIND ("environmentKind", &kind),
                WPL_BIND ("data", &data));

  while (wpl_rows_next (rows)) {
    WplId device = wpl_builder_get_device (builder, activity->only_process, ordinal);
    double value = wpl_blob_get_u32 (data, 0);

    if (!wpl_activity_is_timed (activity, &(WplEvent){time_ns, time_ns}))
      continue;
    if (kind == ENVIRONMENT_CLOCKS) {
      wpl_builder_add_sample (builder, device, "SM clock", "MHz", time_ns, value);
      wpl_builder_add_sample (builder, device, "Memory clock", "MHz", time_ns,
                              wpl_blob_get_u32 (data, 1));
    } else if (kind == ENVIRONMENT_TEMPERATURE) {
      wpl_builder_add_sample (builder, device, "Temperature", "°C", time_ns, value);
    } else if (kind == ENVIRONMENT_POWER) {
      wpl_builder_add_sample (builder, device, "Power", "W", time_ns, value / 1000);
      note_power_limit (activity, ordinal, wpl_blob_get_u32 (data, 1));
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
  g_auto (WplActivity) activity = {NULL};

  wpl_activity_init (&activity, db, builder,
                     wpl_builder_get_process (builder, profile->process_key, 0));
  wpl_nvprof_read_target (&activity, profile);
  if (!profile->is_rerun)
    read_timeline (&activity);
  return wpl_nvprof_read_measured_kernels (&activity, profile->is_rerun, error) &&
         wpl_activity_finish (&activity, error);
}
