/* mpi-program STEPS SLOW_RANK MS: real MPI over the fake GPU. In each step, the slow rank spends MS
 * milliseconds in "load", and then all ranks run a kernel and exchange numbers. It fails if any
 * number arrives wrong.
 */
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <unistd.h>

#include "fake-driver.h"

#define KERNEL_NS 200000

static void
exchange (int rank, int size)
{
  int left = (rank + size - 1) % size;
  int received = -1;
  int sum = 0;
  MPI_Status status;

  MPI_Allreduce (&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Sendrecv (&rank, 1, MPI_INT, (rank + 1) % size, 5, &received, 1, MPI_INT, left, 5,
                MPI_COMM_WORLD, &status);
  if (sum != size * (size - 1) / 2 || received != left || status.MPI_SOURCE != left)
    abort ();
}

int
main (int argc, char **argv)
{
  int rank;
  int size;

  if (argc != 4)
    return 2;
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &size);
  fake_driver_inject ();
  fake_driver_add_device (0, rank + 1, "Fake GPU");
  fake_driver_add_context (1, 0);
  MPI_Barrier (MPI_COMM_WORLD);

  for (long step = strtol (argv[1], NULL, 10); step > 0; step--) {
    nvtxRangePushA ("step");
    nvtxRangePushA ("load");
    if (rank == strtol (argv[2], NULL, 10))
      usleep (strtol (argv[3], NULL, 10) * 1000);
    nvtxRangePop ();
    fake_driver_launch (7, KERNEL_NS, "relax", FAKE_FINISHED);
    exchange (rank, size);
    nvtxRangePop ();
  }
  return MPI_Finalize ();
}
