// Ordinary uses of CUDA.
#include "common.cuh"

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <thread>
#include <vector>

__global__ void
increment (int *values)
{
  values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

static void
loop ()
{
  launch_empty (300000);
  CHECK (cudaDeviceSynchronize ());
}

static void
threads ()
{
  std::vector<std::thread> workers;

  for (int i = 0; i < 16; i++)
    workers.emplace_back ([] {
      launch_empty (1000, cudaStreamPerThread);
      CHECK (cudaStreamSynchronize (cudaStreamPerThread));
    });
  for (std::thread &worker : workers)
    worker.join ();
}

static void
waits ()
{
  cudaStream_t producer = make_stream (cudaStreamDefault), consumer = make_stream ();
  static char host[4096];
  char *device;
  cudaEvent_t event;

  CHECK (cudaMalloc (&device, sizeof host));
  CHECK (cudaEventCreateWithFlags (&event, cudaEventDisableTiming));
  CHECK (cudaMemcpy (device, host, sizeof host, cudaMemcpyHostToDevice));
  for (int round = 0; round < 2; round++) {
    spin<<<dim3 (2, 3), 64, 128, producer>>> (milliseconds / 10);
    CHECK (cudaEventRecord (event, producer));
    CHECK (cudaStreamWaitEvent (consumer, event));
    CHECK (cudaMemsetAsync (device, 0, 64, consumer));
  }
  CHECK (cudaEventSynchronize (event));
  CHECK (cudaStreamSynchronize (consumer));
  CHECK (cudaStreamSynchronize (nullptr));
  CHECK (cudaDeviceSynchronize ());
  CHECK (cudaGetLastError ());
}

static void
graph ()
{
  cudaStream_t trunk = make_stream (), branch = make_stream ();
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  char *device;

  CHECK (cudaMalloc (&device, 4096));
  CHECK (cudaEventCreate (&event));
  CHECK (cudaStreamBeginCapture (trunk, cudaStreamCaptureModeGlobal));
  CHECK (cudaMemsetAsync (device, 0, 4096, trunk));
  CHECK (cudaEventRecord (event, trunk));
  CHECK (cudaStreamWaitEvent (branch, event));
  launch_empty (2, trunk);
  spin<<<1, 1, 0, branch>>> (1000);
  CHECK (cudaEventRecord (event, branch));
  CHECK (cudaStreamWaitEvent (trunk, event));
  CHECK (cudaStreamEndCapture (trunk, &graph));
  CHECK (cudaGraphInstantiateWithFlags (&runnable, graph, 0));
  for (int i = 0; i < 5; i++)
    CHECK (cudaGraphLaunch (runnable, trunk));
  CHECK (cudaStreamSynchronize (trunk));
}

// One event is recorded outside the captures, after the first has been spoilt and ended.
static void
two_captures ()
{
  cudaStream_t spoilt = make_stream (), other = make_stream ();
  cudaEvent_t event;
  cudaGraph_t graph;

  launch_empty (1, spoilt);
  CHECK (cudaEventCreate (&event));
  CHECK (cudaStreamBeginCapture (spoilt, cudaStreamCaptureModeRelaxed));
  CHECK (cudaStreamBeginCapture (other, cudaStreamCaptureModeRelaxed));
  cudaStreamSynchronize (spoilt);
  if (cudaStreamEndCapture (spoilt, &graph) != cudaErrorStreamCaptureInvalidated)
    std::abort ();
  CHECK (cudaEventRecord (event, spoilt));
  CHECK (cudaEventRecord (event, other));
  CHECK (cudaStreamEndCapture (other, &graph));
  CHECK (cudaDeviceSynchronize ());
}

static void
allocations ()
{
  void *first, *second, *pinned;

  CHECK (cudaMalloc (&first, 8 << 20));
  CHECK (cudaMalloc (&second, 2 << 20));
  CHECK (cudaMallocHost (&pinned, 1 << 20));
  launch_empty (1);
  CHECK (cudaFree (first));
  CHECK (cudaDeviceSynchronize ());
}

static void
managed ()
{
  constexpr int n_values = 256 * 1024;
  int *values;

  CHECK (cudaMallocManaged (&values, n_values * sizeof *values));
  std::memset (values, 0, n_values * sizeof *values);
  increment<<<n_values / 256, 256>>> (values);
  CHECK (cudaDeviceSynchronize ());
  for (int i = 0; i < n_values; i++)
    if (values[i] != 1)
      std::exit (1);
}

// The first kernel makes all the others run after their windows have closed.
static void
windows ()
{
  launch_empty (1);
  spin<<<1, 1>>> (50 * milliseconds);
  CHECK (cudaProfilerStart ());
  launch_empty (10);
  nvtxRangePushA ("wanted");
  launch_empty (5);
  nvtxRangePop ();
  CHECK (cudaProfilerStop ());
  launch_empty (100);
  CHECK (cudaDeviceSynchronize ());
}

static void
steady ()
{
  for (;;) {
    launch_empty (10);
    CHECK (cudaDeviceSynchronize ());
    usleep (2000);
  }
}

int
main (int argc, char **argv)
{
  return run_behaviour (argc, argv,
                        {{"loop", loop},
                         {"threads", threads},
                         {"waits", waits},
                         {"graph", graph},
                         {"two-captures", two_captures},
                         {"allocations", allocations},
                         {"managed", managed},
                         {"windows", windows},
                         {"steady", steady}});
}
