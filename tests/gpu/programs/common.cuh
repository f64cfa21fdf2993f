// What the test programs share. Each takes the name of one behaviour as its first argument.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <unistd.h>

#define CHECK(call)                                                          \
  do {                                                                       \
    if (cudaError_t result = (call)) {                                       \
      std::fprintf (stderr, "%s: %s\n", #call, cudaGetErrorString (result)); \
      std::exit (99);                                                        \
    }                                                                        \
  } while (0)

constexpr long long milliseconds = 1000000;

__global__ void
empty ()
{
}

__global__ void
spin (long long duration_ns)
{
  long long start, now;

  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now - start < duration_ns);
}

inline void
launch_empty (int count, cudaStream_t stream = nullptr)
{
  for (int i = 0; i < count; i++)
    empty<<<1, 1, 0, stream>>> ();
}

inline cudaStream_t
make_stream (unsigned flags = cudaStreamNonBlocking)
{
  cudaStream_t stream;

  CHECK (cudaStreamCreateWithFlags (&stream, flags));
  return stream;
}

inline void
say (const char *line)
{
  std::puts (line);
  std::fflush (stdout);
}

struct Behaviour {
  const char *name;
  void (*run) ();
};

inline int
run_behaviour (int argc, char **argv, std::initializer_list<Behaviour> behaviours)
{
  for (const Behaviour &behaviour : behaviours)
    if (argc > 1 && std::strcmp (argv[1], behaviour.name) == 0) {
      behaviour.run ();
      return 0;
    }
  std::fprintf (stderr, "Name a behaviour, such as %s.\n", behaviours.begin ()->name);
  return 2;
}
