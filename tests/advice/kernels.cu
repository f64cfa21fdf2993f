// Like faults.cu, for the rules that need counters. Record it with --deep, which measures
// ten kernels, and add the others with “warpline collect --metrics full --launch-skip 11
// --launch-count 1”. A name may go on after a colon, for another form of the same fault.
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

template <typename Real>
__device__ __forceinline__ Real
iterate (Real x, int n_steps)
{
  Real y = 1 - x;

#pragma unroll 16
  for (int step = 0; step < n_steps; step++) {
    x = x * x - Real (0.7);
    y = y * y - Real (0.6);
  }
  return x + y;
}

template <typename Real>
__global__ void
orbits (float *out, int n_steps)
{
  out[get_thread ()] = iterate<Real> (threadIdx.x / 1024.0f, n_steps);
}

template <typename Real>
__global__ void
exponentials (float *out, int n_steps)
{
  Real x = threadIdx.x / 1024.0f;

  for (int step = 0; step < n_steps; step++)
    x = exp (-x);
  out[get_thread ()] = x;
}

template <typename Real>
__global__ void
constants (float *out, int n_steps)
{
  float x = threadIdx.x / 1024.0f;

  for (int step = 0; step < n_steps; step++)
    x = ((x * Real (0.3) + Real (0.2)) * x + Real (0.1)) * x + Real (0.1);
  out[get_thread ()] = x;
}

template <typename Real>
__global__ void
hashed_orbits (float *out, int n_steps)
{
  Real x = threadIdx.x / 1024.0f;
  unsigned hash = threadIdx.x;

#pragma unroll 4
  for (int step = 0; step < n_steps; step++) {
    x = iterate<Real> (x, 4);
    hash = (hash ^ hash >> 7) * 31 + step;
  }
  out[get_thread ()] = x + hash;
}

template <bool fixed>
__global__ void
small_blocks (float *out, int n_steps)
{
  out[get_thread ()] = iterate (threadIdx.x / 1024.0f, n_steps);
}

// Its shared memory leaves room for one block in an SM.
template <bool fixed>
__global__ void
large_blocks (float *out, int n_items, int n_steps)
{
  for (int i = get_thread (); i < n_items; i += gridDim.x * blockDim.x)
    out[i] = iterate (threadIdx.x / 1024.0f, n_steps);
}

// A block for each row of a ragged array, or for each equal piece of it.
template <bool fixed>
__global__ void
ragged_rows (float *out, const int *row_starts)
{
  for (int i = row_starts[blockIdx.x] + threadIdx.x; i < row_starts[blockIdx.x + 1]; i += block)
    out[i] = iterate (threadIdx.x / 1024.0f, 256);
}

// Each thread has one load in flight, of a narrow word or a wide one.
template <typename Word>
__global__ void
copy_words (const Word *in, Word *out, int n)
{
#pragma unroll 1
  for (int i = get_thread (); i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i];
}

// Each thread follows `n_chains` chains of dependent loads side by side.
template <int n_chains>
__global__ void
follow_chains (unsigned char *zeros, int n_steps)
{
  unsigned at[n_chains];
  unsigned sum = 0;

  for (int k = 0; k < n_chains; k++)
    at[k] = get_thread () + k * n_steps / n_chains * gridDim.x * blockDim.x;
#pragma unroll 1
  for (int step = 0; step < n_steps / n_chains; step++)
    for (int k = 0; k < n_chains; k++)
      at[k] += gridDim.x * blockDim.x + __ldcg (zeros + at[k] % buffer_bytes);
  for (int k = 0; k < n_chains; k++)
    sum += at[k];
  if (sum == n_steps)
    *zeros = 0;
}

static void
partial_warps (const Resources &r, bool after)
{
  constexpr int n = 48 << 16;
  int size = after ? block : 48;

  for (int i = 0; i < n_launches; i++)
    (after ? small_blocks<true> : small_blocks<false>) <<<n / size, size>>> ((float *) r.device,
                                                                             4096);
}

// The same items in 1.2 waves, or in one.
static void
partial_wave (const Resources &r, bool after)
{
  constexpr int shared_bytes = 128 << 10;
  auto kernel = after ? large_blocks<true> : large_blocks<false>;
  int n_blocks = r.n_sms * 6 / 5;

  CHECK (cudaFuncSetAttribute (kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  for (int i = 0; i < n_launches; i++)
    kernel<<<after ? r.n_sms : n_blocks, 1024, shared_bytes>>> ((float *) r.device,
                                                                n_blocks * 1024 * 32, 2048);
}

static void
uneven_work (const Resources &r, bool after)
{
  constexpr int piece = 8 * block;
  static int *row_starts[2];
  static int n_rows[2];

  if (!row_starts[after]) {
    std::vector<int> starts = {0};

    for (int row = 0; row < 8192; row++) {
      int n_pieces = row % 1000 == 999 ? 200 : 1;

      for (int i = 0; i < (after ? n_pieces : 1); i++)
        starts.push_back (starts.back () + piece * (after ? 1 : n_pieces));
    }
    n_rows[after] = starts.size () - 1;
    CHECK (cudaMalloc (&row_starts[after], starts.size () * sizeof (int)));
    CHECK (cudaMemcpy (row_starts[after], starts.data (), starts.size () * sizeof (int),
                       cudaMemcpyHostToDevice));
  }
  for (int i = 0; i < n_launches; i++)
    (after ? ragged_rows<true> : ragged_rows<false>) <<<n_rows[after], block>>> ((float *) r.device,
                                                                                 row_starts[after]);
}

static void
long_chains (const Resources &r, bool after)
{
  CHECK (cudaMemset (r.device, 0, buffer_bytes));
  for (int i = 0; i < n_launches; i++)
    (after ? follow_chains<4>
           : follow_chains<1>) <<<r.n_sms * 32, block>>> ((unsigned char *) r.device, 256);
}

template <typename Word>
static void
copy_half (const Resources &r)
{
  constexpr int n = buffer_bytes / 2 / sizeof (Word);

  for (int i = 0; i < n_launches; i++)
    copy_words<<<r.n_sms * 32, block>>> ((Word *) r.device, (Word *) r.device + n, n);
}

template <typename Narrow, typename Wide>
static void
long_stall (const Resources &r, bool after)
{
  (after ? copy_half<Wide> : copy_half<Narrow>) (r);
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
          {"partial-warps", partial_warps},
          {"partial-wave", partial_wave},
          {"uneven-work", uneven_work},
          {"double-precision", repeat<orbits<double>, orbits<float>, 2048>},
          {"double-precision: exp", repeat<exponentials<double>, exponentials<float>, 256>},
          {"double-precision: constants", repeat<constants<double>, constants<float>, 512>},
          {"double-precision: with integers",
           repeat<hashed_orbits<double>, hashed_orbits<float>, 512>},
          {"long-stall", long_stall<char, int4>},
          {"long-stall: two bytes to eight", long_stall<short, int2>},
          {"long-stall: chains", long_chains},
      },
      argc, argv);
}
