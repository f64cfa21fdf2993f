// Kernels with one fault each, and two without, to try counters on:
//
//   warpline record --deep -o faults.warp ./faults
//   warpline kernel faults.warp strided_loads
//
// Build it with: nvcc -O2 -lineinfo faults.cu -o faults -ldl
// Each kernel's slow line ends in a comment that starts with "Fault".
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

#define CHECK(call)                                                          \
  do {                                                                       \
    if (cudaError_t result = (call)) {                                       \
      std::fprintf (stderr, "%s: %s\n", #call, cudaGetErrorString (result)); \
      std::exit (1);                                                         \
    }                                                                        \
  } while (0)

constexpr int block = 256;
constexpr int n_floats = 128 << 20; // 512 MiB, far more than any L2 cache holds
constexpr int stride = 8;
constexpr int n_rounds = 3;

__device__ __forceinline__ int
get_thread ()
{
  return blockIdx.x * blockDim.x + threadIdx.x;
}

// Neighbouring threads read 32 bytes apart, so seven eighths of what memory delivers is wasted.
__global__ void
strided_loads (const float *in, float *out)
{
  int i = get_thread ();

  out[i] = 2 * in[i * stride]; // Fault: strided loads
}

// A row is as long as there are banks, so a whole column lies in one bank.
__global__ void
bank_conflicts (float *out, int n_steps)
{
  __shared__ volatile float tile[32][32];
  float sum = 0;

  for (int i = threadIdx.x; i < 32 * 32; i += block)
    tile[i / 32][i % 32] = i;
  __syncthreads ();
  for (int step = 0; step < n_steps; step++)
    for (int column = 0; column < 32; column++)
      sum += tile[threadIdx.x % 32][column]; // Fault: bank conflicts
  out[get_thread ()] = sum;
}

// One thread in each warp has a long loop, and the other 31 wait for it.
__global__ void
divergence (float *out, int n_steps)
{
  float x = threadIdx.x;

  if (threadIdx.x % 32 == 0)
    for (int step = 0; step < n_steps; step++)
      x = (x * 0.5f + 1) * (x * 0.25f - 1) * 0.125f; // Fault: divergence
  out[get_thread ()] = x;
}

// So many values are alive at once that an SM holds one block, too few warps to hide any latency.
__global__ void
many_registers (const float *in, float *out, int n_steps)
{
  constexpr int n_sums = 160;
  float sums[n_sums];
  float total = 0;
  int i = get_thread ();

#pragma unroll
  for (int k = 0; k < n_sums; k++)
    sums[k] = k;
#pragma unroll 1
  for (int step = 0; step < n_steps; step++) {
    float x = in[step * gridDim.x * block + i];
#pragma unroll
    for (int k = 0; k < n_sums; k++)
      sums[k] = sums[k] * x + 1; // Fault: register-limited occupancy
  }
#pragma unroll
  for (int k = 0; k < n_sums; k++)
    total += sums[k];
  out[i] = total;
}

// The bounds leave a thread fewer registers than it has values, so the rest go to local memory.
__global__ void __launch_bounds__ (1024, 1) spills (float *out, int n_steps)
{
  constexpr int n_sums = 128;
  float sums[n_sums];
  float total = 0;

#pragma unroll
  for (int k = 0; k < n_sums; k++)
    sums[k] = k + threadIdx.x;
#pragma unroll 1
  for (int step = 0; step < n_steps; step++)
#pragma unroll
    for (int k = 0; k < n_sums; k++)
      sums[k] = sums[k] * 0.5f + sums[(k + 1) % n_sums]; // Fault: spills
#pragma unroll
  for (int k = 0; k < n_sums; k++)
    total += sums[k];
  out[get_thread ()] = total;
}

// It is launched with four blocks, so nearly every SM is idle.
__global__ void
tiny_grid (const float *in, float *out, int n)
{
  for (int i = get_thread (); i < n; i += gridDim.x * block)
    out[i] = 2 * in[i]; // Fault: a tiny grid
}

// This one is as fast as memory allows.
__global__ void
streaming_copy (const float4 *in, float4 *out)
{
  int i = get_thread ();

  out[i] = in[i];
}

// And this one as fast as arithmetic allows. cuBLAS is loaded here, so that the rest runs without.
static void
multiply_matrices (const float *in, float *out)
{
  using Create = int (void **);
  using Sgemm = int (void *, int, int, int, int, int, const float *, const float *, int,
                     const float *, int, const float *, float *, int);
  constexpr int n = 4096;
  const float one = 1, zero = 0;
  char name[32];
  void *handle;

  std::snprintf (name, sizeof name, "libcublas.so.%d", CUDART_VERSION / 1000);
  void *cublas = dlopen (name, RTLD_NOW);
  if (!cublas || ((Create *) dlsym (cublas, "cublasCreate_v2")) (&handle) != 0) {
    std::fprintf (stderr, "%s did not start, so no matrices are multiplied.\n", name);
    return;
  }
  for (int round = 0; round < n_rounds; round++)
    ((Sgemm *) dlsym (cublas, "cublasSgemm_v2")) (handle, 0, 0, n, n, n, &one, in, n, in + n * n, n,
                                                  &zero, out, n);
}

int
main ()
{
  float *in, *out;

  CHECK (cudaMalloc (&in, n_floats * sizeof *in));
  CHECK (cudaMalloc (&out, n_floats * sizeof *out));
  CHECK (cudaMemset (in, 0, n_floats * sizeof *in));

  for (int round = 0; round < n_rounds; round++) {
    strided_loads<<<n_floats / stride / block, block>>> (in, out);
    bank_conflicts<<<4096, block>>> (out, 4);
    divergence<<<8192, block>>> (out, 1000);
    many_registers<<<4096, block>>> (in, out, 32);
    spills<<<4096, block>>> (out, 16);
    tiny_grid<<<4, block>>> (in, out, 1 << 20);
    streaming_copy<<<n_floats / 4 / block, block>>> ((const float4 *) in, (float4 *) out);
    CHECK (cudaGetLastError ());
  }
  multiply_matrices (in, out);
  CHECK (cudaDeviceSynchronize ());
  return 0;
}
