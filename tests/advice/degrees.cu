// The faults of a launch shape, each in several degrees and in kernels with different bounds, so
// that an estimate cannot be right by luck. "After" does the same number of steps in a sound shape.
// Record one kind of work at a time, with --metrics full --launch-count 1.
#include <utility>

#include "cases.cuh"

constexpr int n_launches = 4;

// What a step does, and so what bounds a well-shaped kernel.
enum Work {
  arithmetic,
  latency,
  mixed,
  bandwidth,
  special,
  shared,
  gather
};

// Who takes `factor` times as many steps as the others.
enum Heavy {
  nobody,
  few_blocks,
  one_warp,
  half_the_warps
};

struct Shape {
  int block;
  double blocks_per_sm;
  int shared_kib;
  int n_steps;
  Heavy heavy;
  int factor;
};

__host__ __device__ inline bool
is_heavy (Heavy heavy, unsigned block, unsigned warp)
{
  return (heavy == few_blocks && block % 128 == 5) || (heavy == one_warp && warp == block % 7) ||
         (heavy == half_the_warps && warp >= 4);
}

// Counters are kept by kernel, so `id` makes each case's a kernel of its own.
template <Work work, int id>
__global__ void __launch_bounds__ (1024, 2)
    take_steps (float *zeros, int n_steps, Heavy heavy, int factor)
{
  const unsigned stride = gridDim.x * blockDim.x;
  __shared__ volatile float tile[64];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 x = make_float4 (i, i + 1, i + 2, i + 3);

  if (is_heavy (heavy, blockIdx.x, threadIdx.x / 32))
    n_steps *= factor;
#pragma unroll 1
  for (int step = 0; step < n_steps; step++, i += stride) {
    if (work == latency) {
      i += __ldcg (reinterpret_cast<unsigned char *> (zeros) + i % (4 << 20));
      x.x = static_cast<int> (i);
    } else if (work == mixed) {
      x.x += zeros[i % (buffer_bytes / sizeof (float))];
    } else if (work == bandwidth) {
      float4 y = reinterpret_cast<float4 *> (zeros)[i % (buffer_bytes / sizeof (float4))];

      x.x += y.x + y.y + y.z + y.w;
    } else if (work == special) {
      for (int k = 0; k < 4; k++)
        x = make_float4 (__sinf (x.x), __cosf (x.y), __sinf (x.z), __cosf (x.w));
    } else if (work == shared) {
      for (int k = 0; k < 16; k++)
        x.x += tile[threadIdx.x % 32 + k];
    } else if (work == gather) {
      x.x += __ldcg (zeros + (i / 8 * 2654435761u >> 13) * 8 + i % 8);
    }
#pragma unroll
    for (int k = 0; k < (work == arithmetic ? 24 : work == mixed ? 6 : 0); k++)
      x = make_float4 (x.x * x.x - 1, x.y * x.y - 1, x.z * x.z - 1, x.w * x.w - 1);
  }
  if (x.x + x.y + x.z + x.w == -1)
    *zeros = 0;
}

struct Degree {
  const char *name;
  Work work;
  Shape before;
  Shape after; // its steps follow from those before
};

constexpr Shape sound = {256, 32};
constexpr Shape one_wave = {256, 8};

constexpr Degree degrees[] = {
    {"partial-warps: 8 threads, arithmetic", arithmetic, {8, 1024, 0, 32}, sound},
    {"partial-warps: 16 threads, arithmetic", arithmetic, {16, 512, 0, 64}, sound},
    {"partial-warps: 33 threads, arithmetic", arithmetic, {33, 256, 0, 64}, sound},
    {"partial-warps: 48 threads, arithmetic", arithmetic, {48, 256, 0, 64}, sound},
    {"partial-warps: 100 threads, arithmetic", arithmetic, {100, 128, 0, 64}, sound},
    {"partial-warps: 16 threads, latency", latency, {16, 512, 0, 128}, sound},
    {"partial-warps: 48 threads, latency", latency, {48, 256, 0, 256}, sound},
    {"partial-warps: 72 threads, latency", latency, {72, 168, 0, 256}, sound},
    {"partial-warps: 8 threads, mixed", mixed, {8, 1024, 0, 64}, sound},
    {"partial-warps: 24 threads, mixed", mixed, {24, 512, 0, 64}, sound},
    {"partial-warps: 40 threads, mixed", mixed, {40, 256, 0, 128}, sound},
    {"partial-warps: 8 threads, bandwidth", bandwidth, {8, 1024, 0, 64}, sound},
    {"partial-warps: 16 threads, bandwidth", bandwidth, {16, 512, 0, 64}, sound},
    {"partial-warps: 48 threads, bandwidth", bandwidth, {48, 256, 0, 64}, sound},

    {"partial-wave: 1.1 of 1 block, arithmetic", arithmetic, {1024, 1.1, 128, 512}, {1024, 1, 128}},
    {"partial-wave: 1.5 of 1 block, arithmetic", arithmetic, {1024, 1.5, 128, 512}, {1024, 1, 128}},
    {"partial-wave: 2.2 of 1 block, arithmetic", arithmetic, {1024, 2.2, 128, 256}, {1024, 1, 128}},
    {"partial-wave: 1.1 of 2 blocks, arithmetic", arithmetic, {1024, 2.2, 0, 256}, {1024, 2}},
    {"partial-wave: 1.05 of 8 blocks, arithmetic", arithmetic, {256, 8.4, 0, 256}, one_wave},
    {"partial-wave: 1.05 of 8 blocks, latency", latency, {256, 8.4, 0, 1024}, one_wave},
    {"partial-wave: 1.5 of 8 blocks, latency", latency, {256, 12, 0, 1024}, one_wave},
    {"partial-wave: 2.1 of 8 blocks, latency", latency, {256, 16.8, 0, 512}, one_wave},
    {"partial-wave: 3.1 of 2 blocks, latency", latency, {1024, 6.2, 0, 512}, {1024, 2}},
    {"partial-wave: 1.05 of 8 blocks, mixed", mixed, {256, 8.4, 0, 512}, one_wave},
    {"partial-wave: 1.3 of 2 blocks, mixed", mixed, {1024, 2.6, 0, 512}, {1024, 2}},
    {"partial-wave: 2.2 of 8 blocks, mixed", mixed, {256, 17.6, 0, 256}, one_wave},
    {"partial-wave: 1.05 of 8 blocks, bandwidth", bandwidth, {256, 8.4, 0, 256}, one_wave},
    {"partial-wave: 1.5 of 8 blocks, bandwidth", bandwidth, {256, 12, 0, 256}, one_wave},

    {"uneven-work: few blocks ×8, arithmetic", arithmetic, {256, 32, 0, 64, few_blocks, 8}, sound},
    {"uneven-work: few blocks ×32, arithmetic",
     arithmetic,
     {256, 32, 0, 32, few_blocks, 32},
     sound},
    {"uneven-work: few blocks ×128, arithmetic",
     arithmetic,
     {256, 32, 0, 16, few_blocks, 128},
     sound},
    {"uneven-work: one warp ×16, arithmetic", arithmetic, {256, 32, 0, 32, one_warp, 16}, sound},
    {"uneven-work: few blocks ×6, latency", latency, {256, 32, 0, 128, few_blocks, 6}, sound},
    {"uneven-work: few blocks ×32, latency", latency, {256, 32, 0, 64, few_blocks, 32}, sound},
    {"uneven-work: one warp ×4, latency", latency, {256, 32, 0, 128, one_warp, 4}, sound},
    {"uneven-work: half the warps ×16, latency",
     latency,
     {256, 32, 0, 32, half_the_warps, 16},
     sound},
    {"uneven-work: few blocks ×8, mixed", mixed, {256, 32, 0, 64, few_blocks, 8}, sound},
    {"uneven-work: one warp ×8, mixed", mixed, {256, 32, 0, 32, one_warp, 8}, sound},
    {"uneven-work: few blocks ×32, bandwidth", bandwidth, {256, 32, 0, 32, few_blocks, 32}, sound},
    {"uneven-work: one warp ×16, bandwidth", bandwidth, {256, 32, 0, 16, one_warp, 16}, sound},
    {"uneven-work: brief blocks, arithmetic", arithmetic, {64, 4096, 0, 1}, sound},
    {"uneven-work: brief blocks, mixed", mixed, {64, 4096, 0, 1}, sound},

    {"low-occupancy: 12%, latency", latency, {128, 64, 100, 64}, sound},
    {"low-occupancy: 25%, latency", latency, {128, 64, 50, 128}, {128, 64, 24}},
    {"low-occupancy: 12%, mixed", mixed, {128, 64, 100, 32}, {128, 64, 24}},
    {"low-occupancy: 25%, mixed", mixed, {128, 64, 50, 64}, {128, 64, 24}},
    {"low-occupancy: 12%, bandwidth", bandwidth, {128, 64, 100, 32}, {128, 64, 24}},
    {"low-occupancy: 25%, bandwidth", bandwidth, {128, 64, 50, 32}, {128, 64, 24}},

    {"partial-warps: 20 threads, special", special, {20, 512, 0, 48}, sound},
    {"partial-warps: 65 threads, special", special, {65, 160, 0, 64}, sound},
    {"partial-wave: 1.25 of 1 block, special", special, {1024, 1.25, 128, 384}, {1024, 1, 128}},
    {"partial-wave: 1.2 of 2 blocks, special", special, {1024, 2.4, 0, 256}, {1024, 2}},
    {"uneven-work: few blocks ×64, special", special, {256, 32, 0, 16, few_blocks, 64}, sound},
    {"uneven-work: few blocks ×16 in one wave, special",
     special,
     {256, 8, 0, 128, few_blocks, 16},
     one_wave},
    {"low-occupancy: 3%, special", special, {32, 128, 100, 64}, sound},

    {"partial-warps: 12 threads, shared", shared, {12, 512, 0, 96}, sound},
    {"partial-warps: 40 threads, shared", shared, {40, 256, 0, 96}, sound},
    {"partial-wave: 2.05 of 1 block, shared", shared, {1024, 2.05, 128, 384}, {1024, 1, 128}},
    {"partial-wave: 1.1 of 4 blocks, shared", shared, {512, 4.4, 0, 384}, {512, 4}},
    {"uneven-work: few blocks ×48, shared", shared, {256, 32, 0, 32, few_blocks, 48}, sound},
    {"uneven-work: few blocks ×16 in one wave, shared",
     shared,
     {256, 8, 0, 128, few_blocks, 16},
     one_wave},
    {"low-occupancy: 6%, shared", shared, {64, 128, 100, 64}, sound},

    {"partial-warps: 16 threads, gather", gather, {16, 512, 0, 192}, sound},
    {"partial-warps: 40 threads, gather", gather, {40, 256, 0, 192}, sound},
    {"partial-wave: 1.1 of 8 blocks, gather", gather, {256, 8.8, 0, 512}, one_wave},
    {"partial-wave: 1.2 of 2 blocks, gather", gather, {1024, 2.4, 0, 512}, {1024, 2}},
    {"uneven-work: one warp ×6, gather", gather, {256, 32, 0, 64, one_warp, 6}, sound},
    {"uneven-work: few blocks ×3 in one wave, gather",
     gather,
     {256, 8, 0, 256, few_blocks, 3},
     one_wave},
    {"low-occupancy: 19%, gather", gather, {128, 64, 70, 64}, {128, 64, 24}},
};

static int
count_blocks (const Resources &r, const Shape &shape)
{
  return shape.blocks_per_sm * r.n_sms;
}

static double
count_steps (const Resources &r, const Shape &shape)
{
  double n_steps = 0;

  for (int block = 0; block < count_blocks (r, shape); block++)
    for (int thread = 0; thread < shape.block; thread += 32)
      n_steps += std::min (32, shape.block - thread) * shape.n_steps *
                 (is_heavy (shape.heavy, block, thread / 32) ? shape.factor : 1);
  return n_steps;
}

template <int index>
static void
run_degree (const Resources &r, bool after)
{
  constexpr Degree degree = degrees[index];
  static const int even_steps =
      lround (count_steps (r, degree.before) / count_blocks (r, degree.after) / degree.after.block);
  auto kernel = after ? take_steps<degree.work, 2 * index + 1> : take_steps<degree.work, 2 * index>;
  Shape shape = after ? degree.after : degree.before;

  CHECK (cudaFuncSetAttribute (kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               shape.shared_kib << 10));
  for (int i = 0; i < n_launches; i++)
    kernel<<<count_blocks (r, shape), shape.block, shape.shared_kib << 10>>> (
        reinterpret_cast<float *> (r.device), after ? even_steps : shape.n_steps, shape.heavy,
        shape.factor);
}

template <size_t... indices>
static std::vector<Case>
list_cases (std::index_sequence<indices...>)
{
  return {{degrees[indices].name, run_degree<indices>}...};
}

int
main (int argc, char **argv)
{
  return run_cases (list_cases (std::make_index_sequence<std::size (degrees)> ()), argc, argv);
}
