// Heat spreading through a square plate, by Jacobi iteration, as people first write it.
// docs/tutorial.md makes it faster step by step.

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check ((call), #call)

constexpr int SIDE = 4096;
constexpr int CELLS = SIDE * SIDE;
constexpr size_t BYTES = CELLS * sizeof (float);
constexpr int STEPS = 50;

static void
check (cudaError_t error, const char *call)
{
  if (error != cudaSuccess) {
    fprintf (stderr, "%s: %s\n", call, cudaGetErrorString (error));
    exit (1);
  }
}

__global__ void
stencil (const float *plate, float *next)
{
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
  int i = row * SIDE + column;

  if (row == 0 || row == SIDE - 1 || column == 0 || column == SIDE - 1)
    next[i] = plate[i];
  else
    next[i] = 0.25f * (plate[i - 1] + plate[i + 1] + plate[i - SIDE] + plate[i + SIDE]);
}

__global__ void
squared_change (const float *plate, const float *next, float *total)
{
  __shared__ float sums[256];
  float sum = 0;

  for (int i = threadIdx.x; i < CELLS; i += blockDim.x)
    sum += (next[i] - plate[i]) * (next[i] - plate[i]);
  sums[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads ();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    atomicAdd (total, sums[0]);
}

int
main ()
{
  std::vector<float> host (CELLS);
  float *plate, *next, *total, change = 0;

  for (int column = 0; column < SIDE; column++)
    host[column] = 100;

  for (int step = 0; step < STEPS; step++) {
    CHECK (cudaMalloc (&plate, BYTES));
    CHECK (cudaMalloc (&next, BYTES));
    CHECK (cudaMalloc (&total, sizeof (float)));
    CHECK (cudaMemcpy (plate, host.data (), BYTES, cudaMemcpyHostToDevice));
    CHECK (cudaMemset (total, 0, sizeof (float)));
    stencil<<<dim3 (SIDE / 32, SIDE / 8), dim3 (32, 8)>>> (plate, next);
    squared_change<<<1, 256>>> (plate, next, total);
    CHECK (cudaMemcpy (&change, total, sizeof (float), cudaMemcpyDeviceToHost));
    CHECK (cudaMemcpy (host.data (), next, BYTES, cudaMemcpyDeviceToHost));
    CHECK (cudaFree (plate));
    CHECK (cudaFree (next));
    CHECK (cudaFree (total));
  }
  printf ("Last change %.0f; %.2f degrees five cells from the hot edge\n", change,
          host[5 * SIDE + SIDE / 2]);
}
