// Faults in kernels of a few microseconds, of which starting and ending take a share that no fix
// saves. Each kernel is named after its fault, with the binary logarithm of its size and whether it
// is fixed. Record with --metrics full --launch-skip 10 --launch-count 1.
#include "cases.cuh"

constexpr int n_launches = 20;
constexpr int block = 256;

// The textbook's sum of two vectors, and the same with four elements for each thread.
template <int size, bool fixed>
__global__ void
vector_add (float *data)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float *a = data, *b = a + (1 << size), *sum = b + (1 << size);

  if (fixed) {
    float4 x = reinterpret_cast<float4 *> (a)[i], y = reinterpret_cast<float4 *> (b)[i];

    reinterpret_cast<float4 *> (sum)[i] = make_float4 (x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  } else {
    sum[i] = a[i] + b[i];
  }
}

template <int size, bool fixed>
__global__ void
uncoalesced_access (float *data)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int place = fixed ? i : i % 512 * (1 << size >> 9) + i / 512;

  data[(1 << size) + place] = data[place];
}

template <int size, bool fixed>
__global__ void
bank_conflicts (float *data)
{
  __shared__ volatile float tile[32][fixed ? 33 : 32];
  float sum = 0;

  for (int k = 0; k < 4; k++)
    sum += tile[threadIdx.x % 32][k];
  if (sum == -1)
    *data = sum;
}

__device__ inline void
square_often (float *data, int n_steps)
{
  float x = threadIdx.x;

#pragma unroll 8
  for (int step = 0; step < n_steps; step++)
    x = x * x - 1;
  if (x == -2)
    *data = x;
}

template <int size, bool fixed>
__global__ void
uneven_work (float *data)
{
  constexpr int n_steps = 1 << size >> 14;

  square_often (data, fixed ? n_steps : blockIdx.x % 64 == 5 ? 64 * n_steps : 0);
}

template <int size, bool fixed>
__global__ void
small_grid (float *data)
{
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1 << size >> 5;
       i += gridDim.x * blockDim.x)
    data[i] += 1;
}

static void
launch (void (*kernel) (float *), int n_blocks, const Resources &r)
{
  for (int i = 0; i < n_launches; i++)
    kernel<<<n_blocks, block>>> (reinterpret_cast<float *> (r.device));
  CHECK (cudaDeviceSynchronize ());
}

template <int size, bool fixed>
static void
launch_all (const Resources &r)
{
  constexpr int n_blocks = (1 << size) / block;

  launch (vector_add<size, fixed>, fixed ? n_blocks / 4 : n_blocks, r);
  launch (uncoalesced_access<size, fixed>, n_blocks, r);
  launch (bank_conflicts<size, fixed>, n_blocks / 2, r);
  launch (uneven_work<size, fixed>, 8 * r.n_sms, r);
  launch (small_grid<size, fixed>, fixed ? n_blocks >> 5 : 4, r);
}

template <int... sizes>
static void
launch_sizes (const Resources &r)
{
  ((launch_all<sizes, false> (r), launch_all<sizes, true> (r)), ...);
}

int
main ()
{
  launch_sizes<18, 19, 20, 21, 22> (Resources ());
}
