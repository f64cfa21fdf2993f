// One planted fault for each rule, under the rule's id. "After" is the fix that the rule advises.
// The rules about PyTorch are in faults.py. Link with -lcuda.
#include <cuda.h>

#include "cases.cuh"

__global__ void
compute (int us)
{
  spin (us);
}

// Stands in for a collective, which needs several GPUs.
__global__ void
ncclDevKernel_AllReduce (int us)
{
  spin (us);
}

// Bound by memory latency: each thread has one load in flight.
__global__ void
scale (float *data, size_t n)
{
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] = 2 * data[i] + 1;
}

static void
launch (const Resources &r, cudaStream_t stream, int us)
{
  compute<<<r.n_sms * 2, 256, 0, stream>>> (us);
}

static void
pageable_copy (const Resources &r, bool after)
{
  const size_t bytes = 32 << 20;

  for (int i = 0; i < 8; i++) {
    CHECK (cudaMemcpy (r.device, (after ? r.pinned : r.pageable) + i * bytes, bytes,
                       cudaMemcpyHostToDevice));
    launch (r, nullptr, 1000);
  }
}

static void
small_copies (const Resources &r, bool after)
{
  const size_t total = 100 * 1024;
  const size_t bytes = after ? total : 1024;

  for (int i = 0; i < 10; i++) {
    for (size_t offset = 0; offset < total; offset += bytes)
      CHECK (cudaMemcpy (r.device + offset, r.pinned + offset, bytes, cudaMemcpyHostToDevice));
    launch (r, nullptr, 500);
  }
}

static void
slow_copies (const Resources &r, bool after)
{
  const size_t bytes = 8 << 20;
  const size_t row = 16;

  for (int i = 0; i < 4; i++) {
    CHECK (after ? cudaMemcpy (r.device, r.pinned, bytes, cudaMemcpyHostToDevice)
                 : cudaMemcpy2D (r.device, 4 * row, r.pinned, 2 * row, row, bytes / row,
                                 cudaMemcpyHostToDevice));
    launch (r, nullptr, 200);
    CHECK (cudaDeviceSynchronize ());
  }
}

static void
late_loading (const Resources &r, bool after)
{
  static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                            ".visible .entry loaded () { ret; }";
  CUmodule module;
  CUfunction function;

  for (int i = 0; i < 40; i++) {
    if ((i == 0 || !after) && (cuModuleLoadData (&module, ptx) != CUDA_SUCCESS ||
                               cuModuleGetFunction (&function, module, "loaded") != CUDA_SUCCESS))
      exit (1);
    cuLaunchKernel (function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
    launch (r, nullptr, 100);
  }
}

static void
no_overlap (const Resources &r, bool after)
{
  const size_t bytes = 32 << 20;

  for (int i = 0; i < 24; i++) {
    cudaStream_t stream = r.streams[after ? i % 2 : 0];

    CHECK (cudaMemcpyAsync (r.device + i % 2 * bytes, r.pinned, bytes, cudaMemcpyDefault, stream));
    compute<<<r.n_sms * 8, 1024, 0, stream>>> (200);
  }
}

static void
needless_sync (const Resources &r, bool after)
{
  for (int i = 0; i < 100; i++) {
    work_on_host (200);
    launch (r, r.streams[0], 300);
    if (!after)
      CHECK (cudaDeviceSynchronize ());
  }
}

static void
alloc_in_loop (const Resources &r, bool after)
{
  for (int i = 0; i < 40; i++) {
    void *scratch = nullptr;

    if (!after)
      CHECK (cudaMalloc (&scratch, 64 << 20));
    launch (r, r.streams[0], 300);
    if (!after)
      CHECK (cudaFree (scratch));
  }
}

static void
launch_bound (const Resources &r, bool after)
{
  static cudaGraphExec_t executable;
  auto step = [&] {
    for (int i = 0; i < 100; i++) {
      work_on_host (4);
      launch (r, r.streams[0], 1);
    }
  };

  if (after && !executable) {
    cudaGraph_t graph;

    CHECK (cudaStreamBeginCapture (r.streams[0], cudaStreamCaptureModeGlobal));
    step ();
    CHECK (cudaStreamEndCapture (r.streams[0], &graph));
    CHECK (cudaGraphInstantiate (&executable, graph));
  }
  for (int i = 0; i < 20; i++) {
    if (after)
      CHECK (cudaGraphLaunch (executable, r.streams[0]));
    else
      step ();
  }
}

static void
host_bound (const Resources &r, bool after)
{
  for (int i = 0; i < 20; i++) {
    nvtxRangePushA ("load batch");
    work_on_host (after ? 0 : 2000);
    nvtxRangePop ();
    launch (r, r.streams[0], 500);
  }
}

static void
small_grid (const Resources &r, bool after)
{
  for (int i = 0; i < 10; i++)
    scale<<<after ? r.n_sms * 2 : 8, 1024>>> (reinterpret_cast<float *> (r.device), 16 << 20);
}

static void
low_occupancy (const Resources &r, bool after)
{
  const int unused_shared_bytes = after ? 0 : 40 << 10;

  for (int i = 0; i < 10; i++)
    scale<<<r.n_sms * 40, 64, unused_shared_bytes>>> (reinterpret_cast<float *> (r.device),
                                                      64 << 20);
}

static void
default_stream (const Resources &r, bool after)
{
  for (int i = 0; i < 40; i++) {
    cudaStream_t stream = r.streams[i % n_streams];

    CHECK (cudaMemsetAsync (r.device, 0, 256, after ? stream : nullptr));
    compute<<<r.n_sms / n_streams, 1024, 0, stream>>> (500);
  }
}

static void
managed_faults (const Resources &r, bool after)
{
  const size_t n = 4 << 20;
  static float *data;
  cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};

  if (!data)
    CHECK (cudaMallocManaged (&data, n * sizeof *data));
  if (after)
    CHECK (cudaMemPrefetchAsync (data, n * sizeof *data, gpu, 0, nullptr));
  scale<<<r.n_sms * 8, 256>>> (data, n);
  launch (r, nullptr, 2000);
  CHECK (cudaMemPrefetchAsync (data, n * sizeof *data, {cudaMemLocationTypeHost, 0}, 0, nullptr));
}

static void
exposed_communication (const Resources &r, bool after)
{
  cudaStream_t stream = r.streams[after];

  for (int i = 0; i < 30; i++) {
    launch (r, r.streams[0], 600);
    CHECK (cudaEventRecord (r.events[0], r.streams[0]));
    CHECK (cudaStreamWaitEvent (stream, r.events[0]));
    ncclDevKernel_AllReduce<<<8, 256, 0, stream>>> (400);
  }
}

int
main (int argc, char **argv)
{
  return run_cases (
      {
          {"pageable-copy", pageable_copy},
          {"small-copies", small_copies},
          {"slow-copies", slow_copies},
          {"late-loading", late_loading},
          {"no-overlap", no_overlap},
          {"needless-sync", needless_sync},
          {"alloc-in-loop", alloc_in_loop},
          {"launch-bound", launch_bound},
          {"host-bound", host_bound},
          {"small-grid", small_grid},
          {"low-occupancy", low_occupancy},
          {"default-stream", default_stream},
          {"managed-faults", managed_faults},
          {"exposed-communication", exposed_communication},
      },
      argc, argv);
}
