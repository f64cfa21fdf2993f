/* Records the MPI calls in which a rank can wait for others, as ranges in the domain "MPI". */
#pragma once

/* Does nothing in a process without MPI. Calls before this one are not recorded. */
void wpl_mpi_watch (void);
