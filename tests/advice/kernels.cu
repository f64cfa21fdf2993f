// Like faults.cu, for the rules that need counters. Record it with --deep.
#include "cases.cuh"

constexpr int block = 256;
constexpr int n_launches = 10;

__device__ __forceinline__ int
get_thread ()
{
  return blockIdx.x * blockDim.x + threadIdx.x;
}

// One field of an array of structs, or of a struct of arrays.
template <bool fixed>
__global__ void
read_field (const float *in, float *out)
{
  int i = get_thread ();

  out[i] = 2 * in[fixed ? i : i * 8];
}

template <bool fixed>
__global__ void
add_columns (float *out, int n_steps)
{
  __shared__ volatile float tile[32][fixed ? 33 : 32];
  float sum = 0;

  for (int i = threadIdx.x; i < 32 * 32; i += block)
    tile[i / 32][i % 32] = i;
  __syncthreads ();
  for (int step = 0; step < n_steps; step++)
    for (int column = 0; column < 32; column++)
      sum += tile[threadIdx.x % 32][column];
  out[get_thread ()] = sum;
}

// A quarter of the threads take each path.
template <bool fixed>
__global__ void
four_paths (float *out, int n_steps)
{
  int path = (fixed ? threadIdx.x / 32 : threadIdx.x) % 4;
  float x = threadIdx.x;

  if (path == 0)
    for (int step = 0; step < n_steps; step++)
      x = x * x * 0.5f + 0.1f;
  else if (path == 1)
    for (int step = 0; step < n_steps; step++)
      x = (x + 0.2f) * (x - 0.2f);
  else if (path == 2)
    for (int step = 0; step < n_steps; step++)
      x = (1 - x) * x * 3;
  else
    for (int step = 0; step < n_steps; step++)
      x = (x * 0.3f + 1) * x - 0.4f;
  out[get_thread ()] = x;
}

template <bool fixed>
__global__ void
__launch_bounds__ (fixed ? block : 1024, 1) many_sums (float *out, int n_steps)
{
  constexpr int n_sums = 96;
  float sums[n_sums];
  float total = 0;

#pragma unroll
  for (int k = 0; k < n_sums; k++)
    sums[k] = k + threadIdx.x;
#pragma unroll 1
  for (int step = 0; step < n_steps; step++)
#pragma unroll
    for (int k = 0; k < n_sums; k++)
      sums[k] = sums[k] * 0.5f + sums[(k + 1) % n_sums];
#pragma unroll
  for (int k = 0; k < n_sums; k++)
    total += sums[k];
  out[get_thread ()] = total;
}

static void
uncoalesced_access (const Resources &r, bool after)
{
  constexpr int n = 32 << 20;
  static float *in, *out;

  if (!in) {
    CHECK (cudaMalloc (&in, 8 * sizeof (float) * n));
    CHECK (cudaMalloc (&out, sizeof (float) * n));
  }
  for (int i = 0; i < n_launches; i++)
    (after ? read_field<true> : read_field<false>) <<<n / block, block>>> (in, out);
}

template <auto before_kernel, auto after_kernel, int n_steps>
static void
repeat (const Resources &r, bool after)
{
  for (int i = 0; i < n_launches; i++)
    (after ? after_kernel : before_kernel)<<<8192, block>>> ((float *) r.device, n_steps);
}

int
main (int argc, char **argv)
{
  return run_cases (
      {
          {"uncoalesced-access", uncoalesced_access},
          {"bank-conflicts", repeat<add_columns<false>, add_columns<true>, 8>},
          {"divergence", repeat<four_paths<false>, four_paths<true>, 1000>},
          {"register-spills", repeat<many_sums<false>, many_sums<true>, 64>},
      },
      argc, argv);
}
