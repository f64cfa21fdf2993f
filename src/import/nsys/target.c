/* What the export says about the session, its GPUs, contexts, streams, processes and threads. */
#include <glib/gi18n-lib.h>

#include "import/nsys/nsys.h"

#define MAX_DIAGNOSTICS 10
#define DIAGNOSTIC_WARNING 2
#define DIAGNOSTIC_ERROR 3

/* No GPU has less memory than this many bytes, or as many MiB. */
#define LEAST_MEMORY_BYTES (16 << 20)

static char *
dup_setting (WplActivity *activity, const char *table, const char *key)
{
  const char *name = NULL;
  const char *value = NULL;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, table, WPL_BIND ("name", &name), WPL_BIND ("value", &value));

  while (wpl_rows_next (rows)) {
    if (g_strcmp0 (name, key) == 0)
      return g_strdup (value);
  }
  return NULL;
}

static void
read_session (WplActivity *activity)
{
  WplWriter *writer = activity->importer->writer;
  const char *table = wpl_database_has_table (activity->db, "META_DATA_EXPORT")
                          ? "META_DATA_EXPORT"
                          : "EXPORT_META_DATA";
  g_autofree char *version = dup_setting (activity, table, "EXPORT_PRODUCT_VERSION");
  g_autofree char *source = g_strjoin (" ", "Nsight Systems", version, NULL);
  g_autofree char *host = dup_setting (activity, "TARGET_INFO_SYSTEM_ENV", "Hostname");
  const char *epoch_ns = NULL;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, "TARGET_INFO_SESSION_START_TIME", WPL_BIND ("utcEpochNs", &epoch_ns));

  wpl_writer_set_meta (writer, WPL_META_SOURCE, source);
  if (host)
    wpl_writer_set_meta (writer, WPL_META_HOST, host);
  if (wpl_rows_next (rows) && epoch_ns && g_ascii_strtoll (epoch_ns, NULL, 10) > 0)
    wpl_writer_set_meta (writer, WPL_META_EPOCH_NS, epoch_ns);
}

static int
compare_ordinals (gconstpointer a, gconstpointer b)
{
  int32_t x = ((const WplDevice *) a)->ordinal;
  int32_t y = ((const WplDevice *) b)->ordinal;

  return (x > y) - (x < y);
}

/* The old table, TARGET_INFO_CUDA_GPU, has CUPTI's names and units, but for its size in 2021. */
static void
read_gpus (WplActivity *activity, const char *table)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (WplDevice));
  WplDevice gpu = {0};
  const char *name = NULL;
  const char *uuid = NULL;
  uint32_t kb_per_s = 0;
  uint32_t khz = 0;
  uint32_t warps = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, table, WPL_BIND ("id|deviceId", &gpu.ordinal), WPL_BIND ("name", &name),
      WPL_BIND ("uuid", &uuid),
      WPL_BIND ("computeMajor|computeCapabilityMajor", &gpu.compute_major),
      WPL_BIND ("computeMinor|computeCapabilityMinor", &gpu.compute_minor),
      WPL_BIND ("smCount|numMultiprocessors", &gpu.sm_count),
      WPL_BIND ("threadsPerWarp|numThreadsPerWarp", &gpu.warp_size),
      WPL_BIND ("maxWarpsPerSm|maxWarpsPerMultiprocessor", &warps),
      WPL_BIND ("maxThreadsPerBlock", &gpu.max_threads_per_block),
      WPL_BIND ("maxBlocksPerSm|maxBlocksPerMultiprocessor", &gpu.max_blocks_per_sm),
      WPL_BIND ("maxRegistersPerSm|maxRegistersPerMultiprocessor", &gpu.registers_per_sm),
      WPL_BIND ("maxRegistersPerBlock", &gpu.registers_per_block),
      WPL_BIND ("maxShmemPerSm|maxSharedMemoryPerMultiprocessor", &gpu.shared_bytes_per_sm),
      WPL_BIND ("maxShmemPerBlock|maxSharedMemoryPerBlock", &gpu.shared_bytes_per_block),
      WPL_BIND ("asyncEngines|numMemcpyEngines", &gpu.copy_engines),
      WPL_BIND ("totalMemory|globalMemorySize", &gpu.memory_bytes),
      WPL_BIND ("l2CacheSize", &gpu.l2_bytes),
      WPL_BIND ("memoryBandwidth", &gpu.memory_bytes_per_s),
      WPL_BIND ("globalMemoryBandwidth", &kb_per_s), WPL_BIND ("clockRate", &gpu.clock_hz),
      WPL_BIND ("coreClockRate", &khz));

  while (wpl_rows_next (rows)) {
    WplDevice device = gpu;

    device.name = wpl_builder_intern (activity->builder, name);
    if (uuid && uuid[strspn (uuid, "0-")] != '\0')
      device.uuid = wpl_builder_intern_printf (activity->builder, "GPU-%s", uuid);
    device.max_threads_per_sm = warps * gpu.warp_size;
    if (gpu.memory_bytes > 0 && gpu.memory_bytes < LEAST_MEMORY_BYTES)
      device.memory_bytes <<= 20;
    if (kb_per_s)
      device.memory_bytes_per_s = INT64_C (1000) * kb_per_s;
    if (khz)
      device.clock_hz = INT64_C (1000) * khz;
    g_array_append_val (devices, device);
  }

  g_array_sort (devices, compare_ordinals);
  for (guint i = 0; i < devices->len; i++) {
    const WplDevice *device = &g_array_index (devices, WplDevice, i);

    if (!wpl_builder_find_device (activity->builder, 0, device->ordinal))
      wpl_builder_add_device (activity->builder, 0, device);
  }
}

typedef struct {
  uint32_t hardware;
  uint32_t machine;
  uint32_t pid;
} Owner;

#define BIND_OWNER(owner)                                                    \
  WPL_BIND ("hwId", &(owner).hardware), WPL_BIND ("vmId", &(owner).machine), \
      WPL_BIND ("processId", &(owner).pid)

static WplId
get_owner (WplActivity *activity, const Owner *owner)
{
  uint64_t machine = (owner->hardware & 0xff) << 8 | (owner->machine & 0xff);

  return wpl_activity_get_process (
      activity, (int64_t) (machine << 48 | (uint64_t) (owner->pid & 0xffffff) << 24));
}

/* CUDA_VISIBLE_DEVICES renumbers the GPUs for each process. The table gives a bare pid. */
static GHashTable *
load_gpu_numbers (WplActivity *activity)
{
  WplIdMap *numbers = wpl_id_map_new ();
  uint32_t gpu = 0;
  uint32_t ordinal = 0;
  uint32_t pid = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, "TARGET_INFO_CUDA_DEVICE", WPL_BIND ("gpuId", &gpu),
                WPL_BIND ("cudaId", &ordinal), WPL_BIND ("pid", &pid));

  while (wpl_rows_next (rows))
    wpl_id_map_set (numbers, wpl_id_pair (pid, ordinal),
                    wpl_builder_get_device (activity->builder, 0, gpu));
  return numbers;
}

static void
read_contexts (WplActivity *activity, const char *table)
{
  g_autoptr (WplIdMap) numbers = load_gpu_numbers (activity);
  Owner owner = {0};
  uint32_t context = 0;
  uint32_t ordinal = 0;
  uint32_t null_stream = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, table, BIND_OWNER (owner), WPL_BIND ("contextId", &context),
                WPL_BIND ("deviceId", &ordinal), WPL_BIND ("nullStreamId|streamId", &null_stream));

  while (wpl_rows_next (rows)) {
    WplId process = get_owner (activity, &owner);
    WplId device = wpl_id_map_get (numbers, wpl_id_pair (owner.pid, ordinal));

    if (device)
      wpl_builder_alias_device (activity->builder, process, ordinal, device);
    wpl_activity_add_context (activity, process, context, ordinal, null_stream);
  }
}

static void
read_streams (WplActivity *activity)
{
  Owner owner = {0};
  uint32_t stream = 0;
  uint32_t flag = 0;
  int32_t priority = 0;
  const char *name = NULL;
  g_autoptr (WplRows) streams = WPL_ROWS (
      activity->db, "TARGET_INFO_CUDA_STREAM", BIND_OWNER (owner), WPL_BIND ("streamId", &stream),
      WPL_BIND ("flag", &flag), WPL_BIND ("priority", &priority));
  g_autoptr (WplRows) names =
      WPL_ROWS (activity->db, "TARGET_INFO_NVTX_CUDA_STREAM", BIND_OWNER (owner),
                WPL_BIND ("streamId", &stream), WPL_BIND ("name", &name));

  while (wpl_rows_next (streams))
    wpl_activity_add_stream (activity, get_owner (activity, &owner), stream, flag, priority);
  while (wpl_rows_next (names))
    wpl_builder_describe_stream (activity->builder, get_owner (activity, &owner), stream)->name =
        wpl_builder_intern (activity->builder, name);
}

static void
read_diagnostics (WplActivity *activity)
{
  const char *text = NULL;
  uint32_t severity = 0;
  int n_kept = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (activity->db, "DIAGNOSTIC_EVENT", WPL_BIND ("text", &text),
                                       WPL_BIND ("severity", &severity));

  while (n_kept < MAX_DIAGNOSTICS && wpl_rows_next (rows)) {
    g_autofree char *message = NULL;

    /* The others are about NVTX not being used, CPU sampling, and the like. */
    if (!text || (severity != DIAGNOSTIC_ERROR &&
                  !(severity == DIAGNOSTIC_WARNING && strstr (text, "CUDA"))))
      continue;
    message = g_strdup_printf (_ ("Nsight Systems reported: %s"), text);
    wpl_importer_add_problem (activity->importer, WPL_SEVERITY_NOTE, "profiler-warning", 1,
                              message);
    n_kept++;
  }
}

void
wpl_nsys_read_target (WplActivity *activity)
{
  read_session (activity);
  read_gpus (activity, "TARGET_INFO_CUDA_GPU");
  read_gpus (activity, "TARGET_INFO_GPU");
  read_contexts (activity, "TARGET_INFO_CUDA_CONTEXT_INFO");
  read_contexts (activity, "TARGET_INFO_CUDA_NULL_STREAM");
  read_streams (activity);
  read_diagnostics (activity);
}

void
wpl_nsys_name_thread (WplActivity *activity, WplId process, int64_t thread, const char *name)
{
  static const char prefix[] = "MPI Rank ";
  WplWriter *writer = activity->importer->writer;
  gint64 rank;

  wpl_writer_name_thread (writer, process, thread, name);
  if (g_str_has_prefix (name, prefix) &&
      g_ascii_string_to_signed (name + strlen (prefix), 10, 0, G_MAXINT32, &rank, NULL))
    wpl_writer_edit_process (writer, process)->rank = (int32_t) rank;
}

/* These tables list all that ran on the machine, so only processes with events are looked up. */
static WplId
find_process (WplActivity *activity, int64_t global_id)
{
  return wpl_builder_find_process (activity->builder, WPL_GLOBAL_PROCESS (global_id));
}

void
wpl_nsys_read_names (WplActivity *activity)
{
  WplWriter *writer = activity->importer->writer;
  int64_t global_id = 0;
  int64_t name_id = -1;
  int32_t rank = -1;
  const char *name = NULL;
  g_autoptr (WplRows) threads =
      WPL_ROWS (activity->db, "ThreadNames", WPL_BIND ("globalTid", &global_id),
                WPL_BIND ("nameId", &name_id));
  g_autoptr (WplRows) processes = WPL_ROWS (
      activity->db, "PROCESSES", WPL_BIND ("globalPid", &global_id), WPL_BIND ("name", &name));
  g_autoptr (WplRows) ranks = WPL_ROWS (
      activity->db, "MPI_RANKS", WPL_BIND ("globalTid", &global_id), WPL_BIND ("rank", &rank));

  while (wpl_rows_next (threads)) {
    WplId process = find_process (activity, global_id);
    const char *text = wpl_activity_get_text (activity, name_id);

    if (process && text)
      wpl_nsys_name_thread (activity, process, WPL_GLOBAL_THREAD (global_id), text);
  }
  while (wpl_rows_next (processes)) {
    WplId process = find_process (activity, global_id);
    const char *slash = name ? strrchr (name, '/') : NULL;
    WplId string = process ? wpl_builder_intern (activity->builder, slash ? slash + 1 : name) : 0;

    if (string)
      wpl_writer_edit_process (writer, process)->name = string;
  }
  while (wpl_rows_next (ranks)) {
    if (find_process (activity, global_id))
      wpl_writer_edit_process (writer, find_process (activity, global_id))->rank = rank;
  }
}
