// The programs that courses run under nvprof. A copy named after a behaviour needs no argument.
#include <thread>
#include <vector>

#include "common.cuh"

constexpr int n = 1 << 20;
constexpr int block = 256;

__global__ void
vectorAdd (const float *a, const float *b, float *sum, int count)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;

  if (i < count)
    sum[i] = a[i] + b[i];
}

__global__ void
helloFromGPU ()
{
  printf ("Hello from thread %d\n", threadIdx.x);
}

template <int stride>
__global__ void
gather (const float *from, float *to)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;

  to[i] = from[i * stride];
}

// A stride of 32 puts a whole warp into one bank.
template <int stride>
__global__ void
exchange (float *to)
{
  __shared__ float tile[block * stride];

  tile[threadIdx.x * stride] = threadIdx.x;
  __syncthreads ();
  to[blockIdx.x * block + threadIdx.x] = tile[(block - 1 - threadIdx.x) * stride];
}

// Runs of `width` threads go the same way. The loop keeps the compiler from predicating the branch.
template <int width>
__global__ void
choose (float *to, int n_rounds)
{
  float value = threadIdx.x;

  if (threadIdx.x / width % 2)
#pragma unroll 1
    for (int i = 0; i < n_rounds; i++)
      value = sinf (value);
  to[blockIdx.x * block + threadIdx.x] = value;
}

// One of each rarer thing that a metric counts. All threads load the same word, twice.
__global__ void
sundry (const float *from, float *to, cudaTextureObject_t texture, cudaSurfaceObject_t surface)
{
  __shared__ int total;
  float value = __ldca (from) + tex2D<float> (texture, 0, 0) + surf2Dread<float> (surface, 0, 0);

  total = 0;
  __syncthreads ();
  value += atomicAdd (&total, (int) value + threadIdx.x) + atomicAdd (to, value);
  value += __shfl_xor_sync (~0u, value, 1) + __ldca (from + (value < 0));
  surf2Dwrite (value, surface, 0, 0);
  atomicAdd (to + 1, (float) fma ((double) value, 1.1, 0.3));
}

// The host answers once. The kernel gives up in the end, so that a replay fails a test and hangs
// none.
__global__ void
ask_host (volatile int *mailbox)
{
  long long start = clock64 ();

  mailbox[0] = 1;
  while (mailbox[1] == 0 && clock64 () - start < 500 * milliseconds)
    continue;
  mailbox[2] = mailbox[1];
  mailbox[1] = 0;
}

static float *
allocate (size_t count)
{
  float *memory;

  CHECK (cudaMalloc (&memory, count * sizeof (float)));
  return memory;
}

static void
add ()
{
  std::vector<float> host (n, 1);
  float *a = allocate (n), *sum = allocate (n);

  CHECK (cudaMemcpy (a, host.data (), n * sizeof (float), cudaMemcpyHostToDevice));
  vectorAdd<<<n / block, block>>> (a, a, sum, n);
  CHECK (cudaMemcpy (host.data (), sum, n * sizeof (float), cudaMemcpyDeviceToHost));
  say (host[n - 1] == 2 ? "Test PASSED" : "Test FAILED");
}

static void
hello ()
{
  helloFromGPU<<<1, 4>>> ();
  CHECK (cudaDeviceReset ());
}

static void
query ()
{
  cudaDeviceProp properties;
  int count;

  CHECK (cudaGetDeviceCount (&count));
  CHECK (cudaGetDeviceProperties (&properties, 0));
  say (properties.name);
}

static void
stride ()
{
  float *from = allocate (8 * n), *to = allocate (n);

  for (int i = 0; i < 2; i++) {
    gather<1><<<n / block, block>>> (from, to);
    gather<8><<<n / block, block>>> (from, to);
  }
  CHECK (cudaDeviceSynchronize ());
}

static void
patterns ()
{
  float *from = allocate (8 * n), *to = allocate (n);

  gather<1><<<n / block, block>>> (from, to);
  gather<8><<<n / block, block>>> (from, to);
  exchange<1><<<n / block, block>>> (to);
  exchange<32><<<n / block, block>>> (to);
  choose<32><<<n / block, block>>> (to, 4);
  choose<1><<<n / block, block>>> (to, 4);
  CHECK (cudaDeviceSynchronize ());
}

static void
rarities ()
{
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float> ();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaTextureDesc reading = {};
  cudaTextureObject_t texture;
  cudaSurfaceObject_t surface;

  CHECK (cudaMallocArray (&resource.res.array.array, &format, 1, 1, cudaArraySurfaceLoadStore));
  CHECK (cudaCreateTextureObject (&texture, &resource, &reading, nullptr));
  CHECK (cudaCreateSurfaceObject (&surface, &resource));
  sundry<<<1024, block>>> (allocate (2), allocate (2), texture, surface);
  gather<8><<<n / block, block>>> (allocate (8 * n), allocate (n));
  exchange<32><<<n / block, block>>> (allocate (n));
  CHECK (cudaDeviceSynchronize ());
}

static void
handshake ()
{
  volatile int *mailbox;

  CHECK (cudaMallocHost ((void **) &mailbox, 3 * sizeof (int)));
  for (int i = 0; i < 2; i++) {
    mailbox[0] = mailbox[1] = mailbox[2] = 0;

    std::thread answerer ([=] {
      while (mailbox[0] == 0)
        continue;
      mailbox[1] = 1;
    });
    ask_host<<<1, 1>>> (mailbox);
    CHECK (cudaDeviceSynchronize ());
    answerer.join ();
    say (mailbox[2] ? "answered" : "not answered");
  }
}

int
main (int argc, char **argv)
{
  char *by_name[] = {argv[0], basename (argv[0])};

  return run_behaviour (2, argc > 1 ? argv : by_name,
                        {{"vectorAdd", add},
                         {"hello", hello},
                         {"query", query},
                         {"stride", stride},
                         {"patterns", patterns},
                         {"rarities", rarities},
                         {"handshake", handshake}});
}
