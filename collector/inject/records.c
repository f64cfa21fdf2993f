#include "collector/inject/records.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/inject/channel.h"
#include "collector/inject/launches.h"

/* CUPTI's clock is ours, except under WSL. A smaller difference is only the time between reads. */
#define SAME_CLOCK_NS 1000000

typedef struct {
  CUpti_ActivityKind kind;
  size_t size;
  bool (*send) (const void *record, size_t size, WplRecordState state);
} Translator;

static _Atomic int64_t clock_offset_ns;
static _Atomic uint32_t ignored_thread;

/* What the flush that is under way has seen. */
static struct {
  uint64_t count;
  WplWireWork first;
  WplWireWork other; /* the first in another stream, if there is one */
  bool in_several_streams;
} unfinished;

/* The kernel names that the collector has, by the address that CUPTI gave. Addresses are reused
 * after a module is unloaded, so the text is compared too. */
static char *sent_names[WPL_WIRE_MAX_NAMES];

void
wpl_records_begin (void)
{
  uint64_t theirs;
  int64_t before = wpl_now_ns ();

  if (wpl_cupti.GetTimestamp (&theirs) != CUPTI_SUCCESS)
    return;
  int64_t after = wpl_now_ns ();
  int64_t offset = before + (after - before) / 2 - (int64_t) theirs;
  /* Measuring again only after a drift keeps neighbouring batches from overlapping. */
  if (llabs (offset - clock_offset_ns) > SAME_CLOCK_NS + (after - before))
    clock_offset_ns = offset;
}

void
wpl_records_ignore_this_thread (void)
{
  ignored_thread = syscall (SYS_gettid);
}

int64_t
wpl_records_to_our_clock (uint64_t time)
{
  return (int64_t) (time + (uint64_t) clock_offset_ns);
}

static bool
is_final (WplRecordState state)
{
  return state == WPL_RECORD_DELIVERED || state == WPL_RECORD_FORCED;
}

static void
send_plain (WplWireKind kind, const void *record, size_t size)
{
  wpl_channel_send (kind, record, size, NULL, WPL_SEND_PATIENT);
}

/* Returns whether the work should be sent. */
static bool
time_work (WplWireWork *work, uint64_t start, uint64_t end, WplRecordState state)
{
  if (state != WPL_RECORD_IN_PROGRESS && start != 0 && end >= start) {
    work->start_ns = wpl_records_to_our_clock (start);
    work->end_ns = wpl_records_to_our_clock (end);
    return true;
  }
  if (state == WPL_RECORD_DELIVERED || state == WPL_RECORD_HELD)
    return state == WPL_RECORD_DELIVERED;
  work->unfinished = true;
  if (unfinished.count++ == 0)
    unfinished.first = *work;
  if (!unfinished.in_several_streams && work->stream != unfinished.first.stream) {
    unfinished.other = *work;
    unfinished.in_several_streams = true;
  }
  return unfinished.count <= WPL_WIRE_MAX_UNFINISHED;
}

#define WORK_OF(record)                                                                            \
  {                                                                                                \
    .graph_node = (record)->graphNodeId, .graph = (record)->graphId, .device = (record)->deviceId, \
    .context = (record)->contextId, .stream = (record)->streamId,                                  \
    .correlation = (record)->correlationId                                                         \
  }

static bool
find_name_slot (const char *name, uint32_t *slot)
{
  *slot = ((uintptr_t) name * UINT64_C (0x9e3779b97f4a7c15) >> 40) % WPL_WIRE_MAX_NAMES;
  if (!name)
    name = "";
  if (sent_names[*slot] && strcmp (sent_names[*slot], name) == 0)
    return true;
  if (!wpl_channel_send_name (WPL_WIRE_KERNEL_NAME, *slot, 0, name, WPL_SEND_PATIENT))
    return false;
  free (sent_names[*slot]);
  sent_names[*slot] = strdup (name);
  return true;
}

static void
send_latency (const CUpti_ActivityKernel9 *kernel)
{
  static atomic_flag seen_without = ATOMIC_FLAG_INIT;
  const WplWireLatency latency = {(int64_t) kernel->queued, (int64_t) kernel->submitted};
  static _Atomic int wanted = -1;

  if (wanted < 0)
    wanted = wpl_channel_get_setting (WPL_ENV_LAUNCH_LATENCY) != 0;
  if (wanted && latency.queued_ns > 0 && latency.submitted_ns > 0)
    send_plain (WPL_WIRE_LATENCY, &latency, sizeof latency);
  else if (wanted && !atomic_flag_test_and_set (&seen_without))
    wpl_channel_send_status (WPL_STATUS_FEATURE_REFUSED, 0,
                             "launch latency: it gave no such times");
}

static bool
send_kernel (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityKernel9 *source = record;
  WplWireKernel kernel = {
      .work = WORK_OF (source),
      .grid = {source->gridX, source->gridY, source->gridZ},
      .block = {source->blockX, source->blockY, source->blockZ},
      .cluster = {source->clusterX, source->clusterY, source->clusterZ},
      .registers = source->registersPerThread,
      .cooperative = source->launchType == CUPTI_ACTIVITY_LAUNCH_TYPE_COOPERATIVE_SINGLE_DEVICE ||
                     source->launchType == CUPTI_ACTIVITY_LAUNCH_TYPE_COOPERATIVE_MULTI_DEVICE,
      .static_shared_bytes = source->staticSharedMemory,
      .dynamic_shared_bytes = source->dynamicSharedMemory,
      .shared_limit_bytes = source->sharedMemoryExecuted,
      .local_bytes = source->localMemoryPerThread,
  };

  /* A replayed kernel has no times, although it has finished. */
  if (state == WPL_RECORD_FORCED && source->correlationId <= wpl_launches_get_last_measured ())
    state = WPL_RECORD_DELIVERED;
  if (!time_work (&kernel.work, source->start, source->end, state))
    return false;
  if (find_name_slot (source->name, &kernel.name)) {
    if (!kernel.work.unfinished)
      send_latency (source);
    send_plain (WPL_WIRE_KERNEL, &kernel, sizeof kernel);
  }
  return !kernel.work.unfinished;
}

static bool
send_transfer (WplWireKind kind, WplWireTransfer *transfer, uint64_t start, uint64_t end,
               WplRecordState state)
{
  if (!time_work (&transfer->work, start, end, state))
    return false;
  send_plain (kind, transfer, sizeof *transfer);
  return !transfer->work.unfinished;
}

#define COPY_OF(record)                                                                  \
  {                                                                                      \
    .work = WORK_OF (record), .bytes = (record)->bytes, .copy_kind = (record)->copyKind, \
    .source_memory = (record)->srcKind, .target_memory = (record)->dstKind,              \
    .async = ((record)->flags & CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC) != 0                   \
  }

static bool
send_copy (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityMemcpy5 *source = record;
  WplWireTransfer copy = COPY_OF (source);
  uint64_t count = 0;

  /* 12.8 appended the number of copies in a batch. */
  if (size >= sizeof *source + sizeof count)
    memcpy (&count, source + 1, sizeof count);
  copy.count = count > 1 ? count : 0;
  /* Only the outermost call is recorded. 12.4 to 13.0 give both calls one id, and leave this 0. */
  if (source->runtimeCorrelationId != 0)
    copy.work.correlation = source->runtimeCorrelationId;
  return send_transfer (WPL_WIRE_COPY, &copy, source->start, source->end, state);
}

static bool
send_peer_copy (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityMemcpyPtoP4 *source = record;
  WplWireTransfer copy = COPY_OF (source);

  return send_transfer (WPL_WIRE_COPY, &copy, source->start, source->end, state);
}

static bool
send_memset (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityMemset4 *source = record;
  WplWireTransfer fill = {
      .work = WORK_OF (source),
      .bytes = source->bytes,
      .target_memory = source->memoryKind,
      .async = (source->flags & CUPTI_ACTIVITY_FLAG_MEMSET_ASYNC) != 0,
  };

  return send_transfer (WPL_WIRE_MEMSET, &fill, source->start, source->end, state);
}

/* Devices, contexts and streams may be sent twice, so a held one never counts as finished. */
static bool
send_device (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityDevice5 *source = record;
  WplWireDevice device = {
      .memory_bytes = (int64_t) source->globalMemorySize,
      .memory_bytes_per_s = (int64_t) (source->globalMemoryBandwidth * 1000),
      .clock_hz = (int64_t) source->coreClockRate * 1000,
      .device = source->id,
      .visible = source->isCudaVisible,
      .compute_major = source->computeCapabilityMajor,
      .compute_minor = source->computeCapabilityMinor,
      .sm_count = source->numMultiprocessors,
      .warp_size = source->numThreadsPerWarp,
      .max_threads_per_sm = source->maxWarpsPerMultiprocessor * source->numThreadsPerWarp,
      .max_threads_per_block = source->maxThreadsPerBlock,
      .max_blocks_per_sm = source->maxBlocksPerMultiprocessor,
      .registers_per_sm = source->maxRegistersPerMultiprocessor,
      .registers_per_block = source->maxRegistersPerBlock,
      .shared_bytes_per_sm = source->maxSharedMemoryPerMultiprocessor,
      .shared_bytes_per_block = source->maxSharedMemoryPerBlock,
      .copy_engines = source->numMemcpyEngines,
      .l2_bytes = source->l2CacheSize,
      .is_mig_instance = source->isMigEnabled,
  };

  /* The instances of a partitioned GPU all have its `uuid`. */
  memcpy (device.uuid, source->isMigEnabled ? &source->migUuid : &source->uuid, sizeof device.uuid);
  wpl_channel_send (WPL_WIRE_DEVICE, &device, sizeof device, source->name ? source->name : "",
                    WPL_SEND_PATIENT);
  return false;
}

static bool
send_context (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityContext2 *source = record;
  const WplWireContext context = {source->contextId, source->deviceId};

  send_plain (WPL_WIRE_CONTEXT, &context, sizeof context);
  return false;
}

static bool
send_stream (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityStream *source = record;
  WplWireStream stream = {source->contextId, source->streamId, WPL_STREAM_UNKNOWN,
                          (int32_t) source->priority};

  switch (source->flag & CUPTI_ACTIVITY_STREAM_CREATE_MASK) {
  case CUPTI_ACTIVITY_STREAM_CREATE_FLAG_DEFAULT:
    stream.type = WPL_STREAM_BLOCKING;
    break;
  case CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING:
    stream.type = WPL_STREAM_NON_BLOCKING;
    break;
  case CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL:
    stream.type = WPL_STREAM_DEFAULT;
    break;
  default:
    break;
  }
  send_plain (WPL_WIRE_STREAM, &stream, sizeof stream);
  return false;
}

static WplOverhead
classify_overhead (uint32_t kind)
{
  /* After the compiler, CUPTI numbers them in the upper half, in the order of WplOverhead. */
  uint32_t cause = (kind >> 16) + WPL_OVERHEAD_JIT;

  if (kind == CUPTI_ACTIVITY_OVERHEAD_UNKNOWN || cause >= WPL_N_OVERHEADS)
    return WPL_OVERHEAD_OTHER;
  return cause;
}

static bool
send_overhead (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityOverhead3 *source = record;
  const WplWireOverhead overhead = {
      .start_ns = wpl_records_to_our_clock (source->start),
      .end_ns = wpl_records_to_our_clock (source->end),
      .cause = classify_overhead (source->overheadKind),
      .thread =
          source->objectKind == CUPTI_ACTIVITY_OBJECT_THREAD ? source->objectId.pt.threadId : 0,
  };

  if (source->start == 0 || source->end < source->start)
    return false;
  if (overhead.thread != ignored_thread)
    send_plain (WPL_WIRE_OVERHEAD, &overhead, sizeof overhead);
  return true;
}

static bool
send_allocation (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityMemory3 *source = record;
  bool release = source->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
  const WplWireAllocation allocation = {
      .time_ns = wpl_records_to_our_clock (source->timestamp),
      .bytes = (int64_t) (release ? -source->bytes : source->bytes),
      .address = source->address,
      .memory = source->memoryKind,
      .device = source->deviceId,
      .correlation = source->correlationId,
  };

  if (source->timestamp == 0)
    return false;
  send_plain (WPL_WIRE_ALLOCATION, &allocation, sizeof allocation);
  return true;
}

static bool
send_unified (const void *record, size_t size, WplRecordState state)
{
  const CUpti_ActivityUnifiedMemoryCounter2 *source = record;
  WplWireUnified unified = {
      .start_ns = wpl_records_to_our_clock (source->start),
      .end_ns =
          wpl_records_to_our_clock (source->end > source->start ? source->end : source->start),
      .amount = source->value,
      .address = source->address,
      .device = source->dstId,
  };

  /* A thread of CUPTI's own writes these at any moment, so a held one may be half written. */
  if (!is_final (state) || source->start == 0)
    return false;
  switch (source->counterKind) {
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
    unified.type = WPL_UNIFIED_TO_DEVICE;
    break;
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
    unified.type = WPL_UNIFIED_TO_HOST;
    unified.device = source->srcId;
    break;
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
    unified.type = WPL_UNIFIED_TO_PEER;
    break;
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT:
    unified.type = WPL_UNIFIED_CPU_FAULT;
    unified.amount = 1;                /* `value` is the faulting instruction's address */
    unified.end_ns = unified.start_ns; /* and `end` is undefined */
    break;
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
    unified.type = WPL_UNIFIED_GPU_FAULTS;
    unified.device = source->srcId;
    break;
  default:
    return true;
  }
  send_plain (WPL_WIRE_UNIFIED, &unified, sizeof unified);
  return true;
}

/* The first five are GPU work. */
#define N_WORK_TRANSLATORS 5
static const Translator translators[] = {
    {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, sizeof (CUpti_ActivityKernel9), send_kernel},
    {CUPTI_ACTIVITY_KIND_KERNEL, sizeof (CUpti_ActivityKernel9), send_kernel},
    {CUPTI_ACTIVITY_KIND_MEMCPY, sizeof (CUpti_ActivityMemcpy5), send_copy},
    {CUPTI_ACTIVITY_KIND_MEMSET, sizeof (CUpti_ActivityMemset4), send_memset},
    {CUPTI_ACTIVITY_KIND_MEMCPY2, sizeof (CUpti_ActivityMemcpyPtoP4), send_peer_copy},
    {CUPTI_ACTIVITY_KIND_OVERHEAD, sizeof (CUpti_ActivityOverhead3), send_overhead},
    {CUPTI_ACTIVITY_KIND_MEMORY2, sizeof (CUpti_ActivityMemory3), send_allocation},
    {CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, sizeof (CUpti_ActivityUnifiedMemoryCounter2),
     send_unified},
    {CUPTI_ACTIVITY_KIND_STREAM, sizeof (CUpti_ActivityStream), send_stream},
    {CUPTI_ACTIVITY_KIND_CONTEXT, sizeof (CUpti_ActivityContext2), send_context},
    {CUPTI_ACTIVITY_KIND_DEVICE, sizeof (CUpti_ActivityDevice5), send_device},
};

bool
wpl_records_send (CUpti_ActivityKind kind, const void *record, size_t size, WplRecordState state)
{
  size_t n = state == WPL_RECORD_IN_PROGRESS ? N_WORK_TRANSLATORS : WPL_N_ITEMS (translators);

  for (size_t i = 0; i < n; i++) {
    if (translators[i].kind != kind)
      continue;
    if (size >= translators[i].size)
      return translators[i].send (record, size, state);
    if (is_final (state))
      wpl_channel_get_shared ()->n_dropped_by_cupti++;
  }
  return false;
}

static bool
is_same_work (const WplWireWork *a, const WplWireWork *b)
{
  return a->correlation == b->correlation && a->graph_node == b->graph_node;
}

/* Both must stand still: a stream whose records keep coming is not being held up. */
static int64_t
measure_stall (void)
{
  static WplWireWork first, other;
  static int64_t since_ms;

  if (!is_same_work (&unfinished.first, &first) || !is_same_work (&unfinished.other, &other)) {
    first = unfinished.first;
    other = unfinished.other;
    since_ms = wpl_monotonic_ms ();
  }
  return unfinished.in_several_streams ? wpl_monotonic_ms () - since_ms : 0;
}

int64_t
wpl_records_send_flushed (int64_t time_ns, bool gave_up)
{
  const WplWireFlushed flushed = {time_ns, unfinished.count, gave_up};
  int64_t stall_ms = measure_stall ();

  unfinished = (__typeof__ (unfinished)){0};
  send_plain (WPL_WIRE_FLUSHED, &flushed, sizeof flushed);
  return stall_ms;
}
