// Ways to end. Most first run 1,007 kernels named `empty`, and wait for them.
#include "common.cuh"

#include <csignal>

// Long enough to look hung, and short enough to free the GPU if a test goes wrong.
constexpr long long hung_ns = 30000 * milliseconds;
constexpr int promised_us = 250000;

__global__ void
stray (int *nowhere)
{
  *nowhere = 1;
}

static void
work (cudaStream_t stream = nullptr)
{
  launch_empty (1007, stream);
  CHECK (cudaStreamSynchronize (stream));
}

// Loading a kernel waits for those that are running.
static void
load_kernels ()
{
  cudaFuncAttributes attributes;

  CHECK (cudaFuncGetAttributes (&attributes, empty));
  CHECK (cudaFuncGetAttributes (&attributes, spin));
}

static void
work_then_hang_gpu ()
{
  load_kernels ();
  work ();
  spin<<<1, 1>>> (hung_ns);
  spin<<<1, 1>>> (0);
}

static void
work_beside_hung_gpu (long long for_ns = hung_ns)
{
  cudaStream_t hung = make_stream (), busy = make_stream ();

  load_kernels ();
  spin<<<1, 1, 0, hung>>> (for_ns);
  work (busy);
}

static void
be_killed ()
{
  usleep (promised_us);
  raise (SIGKILL);
}

static void
wait_for_signal ()
{
  say ("ready");
  for (;;)
    pause ();
}

static void
outlive_collector ()
{
  work ();
  say ("ready");
  std::getchar ();
  for (int round = 0; round < 100; round++) {
    work ();
    usleep (3000);
  }
  say ("finished");
}

int
main (int argc, char **argv)
{
  // clang-format off
  return run_behaviour (argc, argv, {
    { "kill", [] { work (); be_killed (); } },
    { "abort", [] { work (); usleep (promised_us); std::abort (); } },
    { "_exit", [] { work (); _exit (0); } },
    { "signal", [] { work (); wait_for_signal (); } },
    { "reset", [] { work (); CHECK (cudaDeviceReset ()); work (); } },
    { "kill-ahead-of-hang", [] { work_then_hang_gpu (); be_killed (); } },
    { "kill-beside-hang", [] { work_beside_hung_gpu (); be_killed (); } },
    { "abort-beside-hang", [] { work_beside_hung_gpu (); std::abort (); } },
    { "crash-beside-hang", [] { work_beside_hung_gpu (); *(volatile int *) 8 = 1; } },
    { "deaf-beside-hang", [] { signal (SIGTERM, SIG_IGN); work_beside_hung_gpu (); wait_for_signal (); } },
    { "signal-beside-hang", [] { work_beside_hung_gpu (); wait_for_signal (); } },
    { "outlast-stall", [] { work_beside_hung_gpu (4000 * milliseconds); CHECK (cudaDeviceSynchronize ()); work (); } },
    { "hang", [] { work_then_hang_gpu (); say ("ready"); cudaDeviceSynchronize (); } },
    { "exit-early", [] { load_kernels (); work (); spin<<<1, 1>>> (2000 * milliseconds); } },
    { "outlive-collector", outlive_collector },
    { "query", [] { int count; cudaGetDeviceCount (&count); } },
    { "bad-launch", [] { empty<<<1, 5000>>> (); } },
    { "fault", [] { stray<<<1, 1>>> (nullptr); cudaDeviceSynchronize (); } },
  });
  // clang-format on
}
