/* What the file says about the run, its GPUs, contexts, streams and names. */
#include "import/nvprof/ids.h"
#include "import/nvprof/nvprof.h"

/* 2001: a clock that counts from the machine's start stays far below. */
#define EARLIEST_WALL_TIME_NS INT64_C (1000000000000000000)

/* The driver's CUdevice_attribute. */
enum {
  ATTRIBUTE_SHARED_BYTES_PER_SM = 81,
  ATTRIBUTE_REGISTERS_PER_SM = 82,
};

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
  static const char *const tables[] = {
      WPL_ACTIVITY ("DRIVER"), WPL_ACTIVITY ("RUNTIME"), WPL_ACTIVITY ("CONCURRENT_KERNEL"),
      WPL_ACTIVITY ("KERNEL"), WPL_ACTIVITY ("MEMCPY"),  WPL_ACTIVITY ("OVERHEAD")};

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
  WplDevice device = {0};
  WplBlob uuid = {NULL};
  int64_t name = 0;
  uint32_t kb_per_s = 0;
  uint32_t khz = 0;
  uint32_t warps = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("DEVICE"), WPL_BIND ("id", &device.ordinal),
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
                WPL_BIND ("globalMemorySize", &device.memory_bytes),
                WPL_BIND ("l2CacheSize", &device.l2_bytes),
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
  WplBlob attribute = {NULL};
  WplBlob value = {NULL};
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

/* The name is the command line from its last slash on, unless --process-name gave another, which is
 * usually "MPI Rank 3". */
static void
name_process (WplActivity *activity, uint32_t pid, const char *text)
{
  const char *rank = strcasestr (text, "rank ");

  edit_process (activity)->pid = pid;
  if (rank && rank - text <= 4 && g_ascii_isdigit (rank[5]))
    edit_process (activity)->rank =
        (int32_t) MIN (g_ascii_strtoull (rank + 5, NULL, 10), G_MAXINT32);
  else
    wpl_builder_set_command (activity->builder, activity->only_process, text);
}

static void
name_context (WplActivity *activity, uint32_t context, const char *name)
{
  g_autofree char *key = g_strdup_printf (WPL_META_NVPROF_CONTEXT "%u", context);

  wpl_writer_set_meta (activity->importer->writer, key, name);
}

static void
read_names (WplActivity *activity)
{
  WplId process = activity->only_process;
  WplBlob object = {NULL};
  uint32_t kind = 0;
  int64_t name = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("NAME"), WPL_BIND ("objectKind", &kind),
                WPL_BIND ("objectId", &object), WPL_BIND ("name", &name));

  while (wpl_rows_next (rows)) {
    const char *text = wpl_activity_get_text (activity, name);

    if (text && kind == WPL_OBJECT_PROCESS)
      name_process (activity, wpl_blob_get_u32 (object, 0), text);
    else if (text && kind == WPL_OBJECT_THREAD)
      wpl_writer_name_thread (activity->importer->writer, process, wpl_blob_get_u32 (object, 1),
                              text);
    else if (text && kind == WPL_OBJECT_CONTEXT)
      name_context (activity, wpl_blob_get_u32 (object, 1), text);
    else if (text && kind == WPL_OBJECT_STREAM)
      wpl_builder_describe_stream (activity->builder, process, wpl_blob_get_u32 (object, 2))->name =
          wpl_activity_get_string (activity, name);
  }
}

void
wpl_nvprof_read_target (WplActivity *activity, const WplEmbeddedProfile *profile)
{
  read_devices (activity);
  read_device_attributes (activity);
  if (profile->is_rerun)
    return;
  read_version (activity);
  detect_wall_time (activity);
  read_contexts_and_streams (activity);
  read_names (activity);
  if (profile->command)
    wpl_builder_set_command (activity->builder, activity->only_process, profile->command);
}
