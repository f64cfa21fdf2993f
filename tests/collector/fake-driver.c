#include "fake-driver.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#define COPY_NS 2000
#define MAX_STREAMS 256

typedef union {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
  CUpti_ActivityMemcpyPtoP4 peer_copy;
  CUpti_ActivityMemset4 fill;
  CUpti_ActivityDevice5 device;
  CUpti_ActivityContext2 context;
  CUpti_ActivityStream stream;
  CUpti_ActivityMemory3 memory;
  uint8_t bytes[512];
} Record;

static atomic_uint n_calls;
static uint32_t current_context;
static uint32_t current_device;
static int grid_width = 264;
static _Atomic uint64_t busy_until[MAX_STREAMS];

__attribute__ ((constructor)) static void
declare_calls (void)
{
  static const char *const names[] = {"cudaLaunchKernel_v7000", "cuLaunchKernel",
                                      "cudaGraphLaunch_v10000", "cudaMemcpyAsync_v3020",
                                      "cudaMemsetAsync_v3020"};

  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    fake_cupti_declare_call (names[i]);
}

void
fake_driver_inject (void)
{
  const char *path = getenv ("CUDA_INJECTION64_PATH");
  void *library = path ? dlopen (path, RTLD_NOW) : NULL;
  int (*initialize) (void) =
      library ? (int (*) (void)) dlsym (library, "InitializeInjection") : NULL;

  if (initialize)
    initialize ();
}

/* Whatever a later version appends must not be read as one of today's fields. */
static void
add (const void *fields, size_t size, FakeProgress progress)
{
  Record record;
  CUpti_ActivityKind kind = *(const CUpti_ActivityKind *) fields;

  memset (&record, kind == CUPTI_ACTIVITY_KIND_MEMCPY ? 0 : 0xee, sizeof record);
  memcpy (&record, fields, size);
  fake_cupti_add_record (&record, fake_cupti_get_size (kind), progress);
}

void
fake_driver_add_device (uint32_t device, uint8_t identity, const char *name)
{
  CUpti_ActivityDevice5 record = {
      .kind = CUPTI_ACTIVITY_KIND_DEVICE,
      .id = device,
      .name = name,
      .isCudaVisible = 1,
      .computeCapabilityMajor = 9,
      .numMultiprocessors = 132,
      .numThreadsPerWarp = 32,
      .maxWarpsPerMultiprocessor = 64,
      .globalMemorySize = UINT64_C (80) << 30,
  };

  memset (&record.uuid, identity, sizeof record.uuid);
  add (&record, sizeof record, FAKE_COMPLETE);
}

void
fake_driver_add_context (uint32_t context, uint32_t device)
{
  const CUpti_ActivityContext2 record = {CUPTI_ACTIVITY_KIND_CONTEXT, context, device};

  current_context = context;
  current_device = device;
  fake_driver_add_stream (7, CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL, 0);
  fake_cupti_create_context (context, device);
  add (&record, sizeof record, FAKE_COMPLETE);
}

void
fake_driver_add_stream (uint32_t stream, CUpti_ActivityStreamFlag flag, int priority)
{
  const CUpti_ActivityStream record = {CUPTI_ACTIVITY_KIND_STREAM, current_context, stream,
                                       priority, flag};

  add (&record, sizeof record, FAKE_COMPLETE);
}

static uint32_t
call (const char *outer, const char *inner, const uint64_t arguments[2], int result)
{
  uint32_t correlation = ++n_calls;

  fake_cupti_call (outer, CUPTI_API_ENTER, correlation, current_context, arguments, 0);
  if (inner) {
    fake_cupti_call (inner, CUPTI_API_ENTER, correlation, current_context, arguments, 0);
    fake_cupti_call (inner, CUPTI_API_EXIT, correlation, current_context, arguments, result);
  }
  fake_cupti_call (outer, CUPTI_API_EXIT, correlation, current_context, arguments, result);
  return correlation;
}

void
fake_driver_call (const char *outer, const char *inner, uint64_t first, uint64_t second, int result)
{
  call (outer, inner, (const uint64_t[]){first, second}, result);
}

void
fake_driver_enter (const char *name)
{
  fake_cupti_call (name, CUPTI_API_ENTER, ++n_calls, current_context, NULL, 0);
}

/* Returns the start: a stream runs one thing at a time. */
static uint64_t
occupy (uint32_t stream, int64_t duration_ns)
{
  uint64_t start;

  cuptiGetTimestamp (&start);
  if (start < busy_until[stream % MAX_STREAMS])
    start = busy_until[stream % MAX_STREAMS];
  busy_until[stream % MAX_STREAMS] = start + duration_ns;
  return start;
}

#define WORK(activity, stream, correlation, start_ns, duration_ns)                    \
  .kind = CUPTI_ACTIVITY_KIND_##activity, .deviceId = current_device,                 \
  .contextId = current_context, .streamId = (stream), .correlationId = (correlation), \
  .start = (start_ns), .end = (start_ns) + (duration_ns)

static CUpti_ActivityKernel9
make_kernel (uint32_t stream, uint32_t correlation, int64_t duration_ns, const char *name)
{
  uint64_t start = duration_ns < 0 ? 0 : occupy (stream, duration_ns);

  return (CUpti_ActivityKernel9){
      WORK (CONCURRENT_KERNEL, stream, correlation, start, start ? duration_ns : 0),
      .name = name,
      .gridX = grid_width,
      .gridY = 2,
      .gridZ = 1,
      .blockX = 256,
      .blockY = 1,
      .blockZ = 1,
      .registersPerThread = 32,
      .dynamicSharedMemory = 1024,
  };
}

void
fake_driver_set_grid (int width)
{
  grid_width = width;
}

uint32_t
fake_driver_call_launch (const char *name, int result)
{
  fake_cupti_set_kernel (name);

  uint32_t correlation = call ("cudaLaunchKernel_v7000", "cuLaunchKernel", NULL, result);
  fake_cupti_set_kernel (NULL);
  return correlation;
}

void
fake_driver_launch (uint32_t stream, int64_t duration_ns, const char *name, FakeProgress progress)
{
  uint32_t correlation = fake_driver_call_launch (name, 0);
  CUpti_ActivityKernel9 kernel =
      make_kernel (stream, correlation, fake_cupti_was_replayed () ? -1 : duration_ns, name);

  if (fake_cupti_is_enabled (CUPTI_ACTIVITY_KIND_KERNEL))
    kernel.kind = CUPTI_ACTIVITY_KIND_KERNEL;
  if (fake_cupti_times_latency ()) {
    kernel.queued = kernel.start - 3000;
    kernel.submitted = kernel.start - 1000;
  }
  if (fake_cupti_was_given_pass ()) {
    CUpti_ActivityKernel9 own = kernel;

    own.name = "WaitNs";
    own.registersPerThread++;
    add (&own, sizeof own, progress);
  }
  add (&kernel, sizeof kernel, progress);
}

void
fake_driver_launch_graph (uint32_t stream, uint32_t n_nodes)
{
  uint32_t correlation = call ("cudaGraphLaunch_v10000", NULL, NULL, 0);

  for (uint32_t i = 0; i < n_nodes; i++) {
    CUpti_ActivityKernel9 kernel = make_kernel (stream, correlation, 1000, "node");

    kernel.graphId = 2;
    kernel.graphNodeId = UINT64_C (2) << 32 | i;
    add (&kernel, sizeof kernel, FAKE_FINISHED);
  }
}

void
fake_driver_copy (uint32_t stream, uint64_t bytes)
{
  uint32_t correlation = call ("cudaMemcpyAsync_v3020", NULL, NULL, 0);
  uint64_t start = occupy (stream, COPY_NS);
  const CUpti_ActivityMemcpy5 copy = {
      WORK (MEMCPY, stream, correlation, start, COPY_NS),
      .bytes = bytes,
      .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
      .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
      .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
      .flags = CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC,
  };

  add (&copy, sizeof copy, FAKE_FINISHED);
}

void
fake_driver_copy_to_peer (uint32_t stream, uint64_t bytes)
{
  uint32_t correlation = call ("cudaMemcpyAsync_v3020", NULL, NULL, 0);
  uint64_t start = occupy (stream, COPY_NS);
  const CUpti_ActivityMemcpyPtoP4 copy = {WORK (MEMCPY2, stream, correlation, start, COPY_NS),
                                          .bytes = bytes,
                                          .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP};

  add (&copy, sizeof copy, FAKE_FINISHED);
}

void
fake_driver_memset (uint32_t stream, uint64_t bytes)
{
  uint32_t correlation = call ("cudaMemsetAsync_v3020", NULL, NULL, 0);
  uint64_t start = occupy (stream, COPY_NS);
  const CUpti_ActivityMemset4 fill = {WORK (MEMSET, stream, correlation, start, COPY_NS),
                                      .bytes = bytes,
                                      .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};

  add (&fill, sizeof fill, FAKE_FINISHED);
}

void
fake_driver_allocate (uint64_t address, int64_t bytes)
{
  uint64_t now;

  cuptiGetTimestamp (&now);
  const CUpti_ActivityMemory3 memory = {
      .kind = CUPTI_ACTIVITY_KIND_MEMORY2,
      .memoryOperationType = bytes < 0 ? CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE
                                       : CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
      .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
      .address = address,
      .bytes = llabs (bytes),
      .timestamp = now,
      .deviceId = current_device,
  };
  add (&memory, sizeof memory, FAKE_COMPLETE);
}

void
fake_driver_replay (const char *hex, const char *text)
{
  Record record = {0};
  size_t size = 0;

  for (; hex[0] && hex[1] && size < sizeof record; hex += 2)
    record.bytes[size++] = strtoul ((char[]){hex[0], hex[1], '\0'}, NULL, 16);
  if (record.kernel.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
    record.kernel.name = text;
  else if (record.device.kind == CUPTI_ACTIVITY_KIND_DEVICE)
    record.device.name = text;
  fake_cupti_add_record (&record, size, FAKE_COMPLETE);
}
