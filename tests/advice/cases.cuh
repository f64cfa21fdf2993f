// What the programs that check Warpline's predictions share. Each case runs twice, in the NVTX
// ranges "NAME before" and "NAME after", so that one recording holds both a prediction's input and
// its measured answer.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <nvtx3/nvToolsExt.h>
#include <string>
#include <vector>

#define CHECK(call) check (call, #call)

inline void
check (cudaError_t status, const char *call)
{
  if (status != cudaSuccess) {
    fprintf (stderr, "%s: %s\n", call, cudaGetErrorString (status));
    exit (1);
  }
}

// Takes the time that it is told to, on any GPU.
__device__ inline void
spin (int us)
{
  unsigned long long start;
  unsigned long long now;

  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now - start < us * 1000ull);
}

inline void
work_on_host (int us)
{
  auto end = std::chrono::steady_clock::now () + std::chrono::microseconds (us);

  while (std::chrono::steady_clock::now () < end)
    continue;
}

constexpr int n_streams = 4;
constexpr size_t buffer_bytes = 256 << 20;

struct Resources {
  int n_sms;
  cudaStream_t streams[n_streams];
  cudaEvent_t events[n_streams];
  char *device;
  char *pinned;
  char *pageable;

  Resources ()
  {
    CHECK (cudaDeviceGetAttribute (&n_sms, cudaDevAttrMultiProcessorCount, 0));
    for (int i = 0; i < n_streams; i++) {
      CHECK (cudaStreamCreate (&streams[i]));
      CHECK (cudaEventCreateWithFlags (&events[i], cudaEventDisableTiming));
    }
    CHECK (cudaMalloc (&device, buffer_bytes));
    CHECK (cudaMemset (device, 0, buffer_bytes));
    CHECK (cudaMallocHost (&pinned, buffer_bytes));
    pageable = static_cast<char *> (malloc (buffer_bytes));
    memset (pageable, 1, buffer_bytes);
  }
};

struct Case {
  const char *name;
  void (*run) (const Resources &, bool after);
};

inline void
run_once (const Case &test, const Resources &resources, const char *phase)
{
  nvtxRangePushA ((std::string (test.name) + " " + phase).c_str ());
  test.run (resources, strcmp (phase, "after") == 0);
  CHECK (cudaDeviceSynchronize ());
  nvtxRangePop ();
  CHECK (cudaGetLastError ());
}

// PROGRAM [TEXT] runs all cases with that in their names, after a warm-up of each.
// PROGRAM CASE before|after runs one, cold.
inline int
run_cases (const std::vector<Case> &cases, int argc, char **argv)
{
  Resources resources;

  for (const Case &test : cases) {
    if (argc == 3 && strcmp (argv[1], test.name) == 0) {
      run_once (test, resources, argv[2]);
      return 0;
    }
    if (argc == 1 || (argc == 2 && strstr (test.name, argv[1]))) {
      for (bool after : {false, true}) {
        test.run (resources, after);
        CHECK (cudaDeviceSynchronize ());
      }
      run_once (test, resources, "before");
      run_once (test, resources, "after");
    }
  }
  return argc <= 2 ? 0 : 2;
}
