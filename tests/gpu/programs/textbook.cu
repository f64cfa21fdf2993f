// The programs that courses run under nvprof. A copy named after a behaviour needs no argument.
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

int
main (int argc, char **argv)
{
  char *by_name[] = {argv[0], basename (argv[0])};

  return run_behaviour (
      2, argc > 1 ? argv : by_name,
      {{"vectorAdd", add}, {"hello", hello}, {"query", query}, {"stride", stride}});
}
