// Loads for the benchmarks.
//
// load turns COMMANDS RESULTS: for each line of one FIFO, times launches and writes to the other.
// load graphs COUNT: launches COUNT thousand kernels, as graphs.
// load launches COUNT: launches COUNT kernels, and prints when it ends.
#include "common.cuh"

#include <chrono>
#include <ctime>

static double
time_launch_us (int count)
{
  auto start = std::chrono::steady_clock::now ();

  launch_empty (count);
  CHECK (cudaDeviceSynchronize ());
  return std::chrono::duration<double, std::micro> (std::chrono::steady_clock::now () - start)
             .count () /
         count;
}

static void
take_turns (const char *commands_path, const char *results_path)
{
  std::FILE *commands = std::fopen (commands_path, "r"), *results = std::fopen (results_path, "w");

  for (char line[64]; commands && results && std::fgets (line, sizeof line, commands);) {
    std::fprintf (results, "%f\n", time_launch_us (10000));
    std::fflush (results);
  }
}

// Eight chains of nodes, so that the GPU gets through them sooner.
static void
launch_graphs (int count)
{
  constexpr int n_chains = 8, n_nodes = 1000;
  cudaStream_t stream = make_stream ();
  cudaKernelNodeParams kernel = {(void *) empty, 1, 1};
  cudaGraphNode_t nodes[n_nodes];
  cudaGraph_t graph;
  cudaGraphExec_t runnable;

  CHECK (cudaGraphCreate (&graph, 0));
  for (int i = 0; i < n_nodes; i++)
    CHECK (cudaGraphAddKernelNode (&nodes[i], graph, i < n_chains ? nullptr : &nodes[i - n_chains],
                                   i < n_chains ? 0 : 1, &kernel));
  CHECK (cudaGraphInstantiateWithFlags (&runnable, graph, 0));
  for (int i = 1; i <= count; i++) {
    size_t free_bytes, total_bytes;

    CHECK (cudaGraphLaunch (runnable, stream));
    if (i % 50 == 0 || i == count)
      CHECK (cudaStreamSynchronize (stream));
    if (i % (count / 10 + (count < 10)) == 0) {
      CHECK (cudaMemGetInfo (&free_bytes, &total_bytes));
      std::printf ("%d %zu\n", i * n_nodes, total_bytes - free_bytes);
      std::fflush (stdout);
    }
  }
}

int
main (int argc, char **argv)
{
  if (argc == 4 && std::strcmp (argv[1], "turns") == 0) {
    take_turns (argv[2], argv[3]);
  } else if (argc == 3 && std::strcmp (argv[1], "graphs") == 0) {
    launch_graphs (std::atoi (argv[2]));
  } else if (argc == 3 && std::strcmp (argv[1], "launches") == 0) {
    timespec now;

    time_launch_us (std::atoi (argv[2]));
    clock_gettime (CLOCK_REALTIME, &now);
    std::printf ("%ld.%09ld\n", now.tv_sec, now.tv_nsec);
  } else {
    return 2;
  }
}
