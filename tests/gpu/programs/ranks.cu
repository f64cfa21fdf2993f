// ranks host|kernel|none: MPI ranks that sum through the host. Rank 1 loses 10 ms in each step, to
// host work in "load", to a longer kernel, or not at all.
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>

#include "common.cuh"

constexpr int n_steps = 20;
constexpr int n_values = 4096;

int
main (int argc, char **argv)
{
  const char *fault = argc > 1 ? argv[1] : "none";
  float *device, *host;
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  CHECK (cudaMalloc (&device, n_values * sizeof *device));
  CHECK (cudaMallocHost (&host, n_values * sizeof *host));
  CHECK (cudaMemset (device, 0, n_values * sizeof *device));
  spin<<<1, 1>>> (0);
  CHECK (cudaDeviceSynchronize ());
  MPI_Barrier (MPI_COMM_WORLD);

  for (int step = 0; step < n_steps; step++) {
    nvtxRangePushA ("step");
    nvtxRangePushA ("load");
    usleep (rank == 1 && std::strcmp (fault, "host") == 0 ? 15000 : 5000);
    nvtxRangePop ();
    spin<<<1, 1>>> (rank == 1 && std::strcmp (fault, "kernel") == 0 ? 10 * milliseconds : 20000);
    CHECK (cudaMemcpy (host, device, n_values * sizeof *host, cudaMemcpyDeviceToHost));
    MPI_Allreduce (MPI_IN_PLACE, host, n_values, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    CHECK (cudaMemcpy (device, host, n_values * sizeof *host, cudaMemcpyHostToDevice));
    nvtxRangePop ();
  }
  return MPI_Finalize ();
}
