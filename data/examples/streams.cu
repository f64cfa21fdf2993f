// Cleans up a burst of noisy signals twice, and then smooths a small one twice. Each time the slow
// way comes first and the fast way second, so the timeline shows what the change buys:
//
//   1. One frame at a time, from pageable memory: the GPU waits for every copy.
//   2. The same frames through four streams, from pinned memory: copies and kernels overlap.
//   3. Hundreds of tiny kernels, with a wait after each: the GPU is mostly idle.
//   4. The same kernels as one CUDA graph.
//
// Build it with `nvcc -O2 streams.cu -o streams`, and run `warpline ./streams`.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>

constexpr int n_frames = 8;
constexpr int n_streams = 4;
constexpr int frame_size = 2 << 20;
constexpr size_t frame_bytes = frame_size * sizeof (float);
constexpr int block_size = 256;
constexpr int n_blocks = frame_size / block_size;
constexpr int small_size = 4096;
constexpr int n_relaxations = 600;

#define CHECK(call) check (call, #call)

static void
check (cudaError_t result, const char *call)
{
  if (result == cudaSuccess)
    return;
  std::fprintf (stderr, "%s: %s\n", call, cudaGetErrorString (result));
  std::exit (1);
}

// An NVTX range that lasts to the end of its scope.
struct Range {
  explicit Range (const char *name)
  {
    nvtxRangePushA (name);
  }
  ~Range ()
  {
    nvtxRangePop ();
  }
};

__device__ float
sample (const float *signal, int i, int size)
{
  return signal[min (max (i, 0), size - 1)];
}

// A bilateral filter: it averages neighbours, but not across an edge.
__global__ void
denoise (const float *in, float *out)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0, weights = 0;

  for (int offset = -256; offset <= 256; offset++) {
    float value = sample (in, i + offset, frame_size);
    float weight = expf (-offset * offset / 32768.0f - 8 * (value - in[i]) * (value - in[i]));
    sum += weight * value;
    weights += weight;
  }
  out[i] = sum / weights;
}

__global__ void
sharpen (const float *in, float *out)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float blurred = 0;

  for (int offset = -256; offset <= 256; offset++)
    blurred += sample (in, i + offset, frame_size) / 513;
  out[i] = 1.5f * in[i] - 0.5f * blurred;
}

__global__ void
tone_map (float *signal)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = signal[i];

  for (int pass = 0; pass < 256; pass++)
    value = tanhf (1.01f * value);
  signal[i] = value;
}

__global__ void
relax (const float *in, float *out)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (sample (in, i - 1, small_size) + in[i] + sample (in, i + 1, small_size)) / 3;
}

// A stream with its own two buffers on the GPU.
struct Lane {
  cudaStream_t stream;
  float *a;
  float *b;
};

static void
process_frame (const Lane &lane, cudaStream_t stream, const float *in, float *out)
{
  Range range ("frame");

  CHECK (cudaMemcpyAsync (lane.a, in, frame_bytes, cudaMemcpyHostToDevice, stream));
  denoise<<<n_blocks, block_size, 0, stream>>> (lane.a, lane.b);
  sharpen<<<n_blocks, block_size, 0, stream>>> (lane.b, lane.a);
  tone_map<<<n_blocks, block_size, 0, stream>>> (lane.a);
  CHECK (cudaMemcpyAsync (out, lane.a, frame_bytes, cudaMemcpyDeviceToHost, stream));
}

static void
process_one_at_a_time (const Lane &lane, const float *in, float *out)
{
  Range range ("1. One frame at a time");

  for (size_t frame = 0; frame < n_frames; frame++)
    process_frame (lane, nullptr, in + frame * frame_size, out + frame * frame_size);
  CHECK (cudaDeviceSynchronize ());
}

static void
process_in_streams (const Lane *lanes, const float *in, float *out)
{
  Range range ("2. Four streams, pinned");

  for (size_t frame = 0; frame < n_frames; frame++) {
    const Lane &lane = lanes[frame % n_streams];
    process_frame (lane, lane.stream, in + frame * frame_size, out + frame * frame_size);
  }
  CHECK (cudaDeviceSynchronize ());
}

static void
launch_relaxation (const Lane &lane, int step)
{
  relax<<<small_size / block_size, block_size, 0, lane.stream>>> (step % 2 ? lane.b : lane.a,
                                                                  step % 2 ? lane.a : lane.b);
}

static void
relax_with_waits (const Lane &lane)
{
  Range range ("3. Tiny kernels");

  for (int step = 0; step < n_relaxations; step++) {
    launch_relaxation (lane, step);
    CHECK (cudaStreamSynchronize (lane.stream));
  }
}

static cudaGraphExec_t
capture_relaxations (const Lane &lane)
{
  cudaGraph_t graph;
  cudaGraphExec_t runnable;

  CHECK (cudaStreamBeginCapture (lane.stream, cudaStreamCaptureModeGlobal));
  for (int step = 0; step < n_relaxations; step++)
    launch_relaxation (lane, step);
  CHECK (cudaStreamEndCapture (lane.stream, &graph));
  CHECK (cudaGraphInstantiateWithFlags (&runnable, graph, 0));
  CHECK (cudaGraphDestroy (graph));
  return runnable;
}

static void
relax_as_graph (const Lane &lane, cudaGraphExec_t relaxations)
{
  Range range ("4. Graph");

  CHECK (cudaGraphLaunch (relaxations, lane.stream));
  CHECK (cudaStreamSynchronize (lane.stream));
}

static Lane
make_lane (int index)
{
  Lane lane;
  char name[16];

  CHECK (cudaStreamCreateWithFlags (&lane.stream, cudaStreamNonBlocking));
  std::snprintf (name, sizeof name, "Lane %d", index + 1);
  nvtxNameCudaStreamA (lane.stream, name);
  CHECK (cudaMalloc (&lane.a, frame_bytes));
  CHECK (cudaMalloc (&lane.b, frame_bytes));
  return lane;
}

// CUDA loads a kernel at its first use, which would otherwise count against the slow ways.
static void
load_kernels ()
{
  cudaFuncAttributes attributes;

  CHECK (cudaFuncGetAttributes (&attributes, denoise));
  CHECK (cudaFuncGetAttributes (&attributes, sharpen));
  CHECK (cudaFuncGetAttributes (&attributes, tone_map));
}

int
main ()
{
  nvtxRangePushA ("Set up");
  std::vector<float> in (size_t{n_frames} * frame_size), out (in.size ());
  for (uint32_t i = 0; i < in.size (); i++)
    in[i] = (i >> 12 & 1) + (i * 2654435761u >> 24) / 2048.0f;

  float *pinned_in, *pinned_out;
  CHECK (cudaMallocHost (&pinned_in, n_frames * frame_bytes));
  CHECK (cudaMallocHost (&pinned_out, n_frames * frame_bytes));
  std::memcpy (pinned_in, in.data (), n_frames * frame_bytes);

  Lane lanes[n_streams];
  for (int i = 0; i < n_streams; i++)
    lanes[i] = make_lane (i);
  load_kernels ();
  cudaGraphExec_t relaxations = capture_relaxations (lanes[0]);
  nvtxRangePop ();

  process_one_at_a_time (lanes[0], in.data (), out.data ());
  process_in_streams (lanes, pinned_in, pinned_out);
  relax_with_waits (lanes[0]);
  relax_as_graph (lanes[0], relaxations);
  CHECK (cudaGetLastError ());

  bool same = std::memcmp (out.data (), pinned_out, n_frames * frame_bytes) == 0;
  std::printf ("Processed %d frames twice, with %s results.\n", n_frames,
               same ? "equal" : "different");
  return same ? 0 : 1;
}
