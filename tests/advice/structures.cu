// Programs that differ in structure. In each, only the time of the kernel `changed` differs between
// "before" and "after"; accuracy.py holds the factors.
#include <thread>

#include "cases.cuh"

__global__ void
changed (int us)
{
  spin (us);
}

__global__ void
other (int us)
{
  spin (us);
}

// Fills every SM, so that two of them cannot run side by side.
template <typename Kernel>
static void
launch_wide (Kernel kernel, const Resources &r, cudaStream_t stream, int us)
{
  kernel<<<r.n_sms * 8, 1024, 0, stream>>> (us / 4);
}

static void
serial (const Resources &r, bool after)
{
  for (int i = 0; i < 50; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? 200 : 400);
    other<<<8, 64, 0, r.streams[0]>>> (300);
    CHECK (cudaStreamSynchronize (r.streams[0]));
    work_on_host (100);
  }
}

static void
fork_and_join (const Resources &r, int changed_us, int other_us)
{
  other<<<8, 64, 0, r.streams[0]>>> (100);
  CHECK (cudaEventRecord (r.events[0], r.streams[0]));
  CHECK (cudaStreamWaitEvent (r.streams[1], r.events[0]));
  changed<<<8, 64, 0, r.streams[1]>>> (changed_us);
  other<<<8, 64, 0, r.streams[0]>>> (other_us);
  CHECK (cudaEventRecord (r.events[1], r.streams[1]));
  CHECK (cudaStreamWaitEvent (r.streams[0], r.events[1]));
  other<<<8, 64, 0, r.streams[0]>>> (100);
}

template <int before_us, int after_us>
static void
fork_join (const Resources &r, bool after)
{
  for (int i = 0; i < 40; i++)
    fork_and_join (r, after ? after_us : before_us, 600);
}

template <int before_us, int after_us>
static void
graph (const Resources &r, bool after)
{
  static cudaGraphExec_t executables[2];

  if (!executables[after]) {
    cudaGraph_t graph;

    CHECK (cudaStreamBeginCapture (r.streams[0], cudaStreamCaptureModeGlobal));
    fork_and_join (r, after ? after_us : before_us, 600);
    CHECK (cudaStreamEndCapture (r.streams[0], &graph));
    CHECK (cudaGraphInstantiate (&executables[after], graph));
  }
  for (int i = 0; i < 40; i++)
    CHECK (cudaGraphLaunch (executables[after], r.streams[0]));
}

static void
pipeline (const Resources &r, bool after)
{
  for (int i = 0; i < 50; i++) {
    other<<<8, 64, 0, r.streams[0]>>> (300);
    CHECK (cudaEventRecord (r.events[0], r.streams[0]));
    CHECK (cudaStreamWaitEvent (r.streams[1], r.events[0]));
    changed<<<8, 64, 0, r.streams[1]>>> (after ? 200 : 800);
    CHECK (cudaEventRecord (r.events[1], r.streams[1]));
    CHECK (cudaStreamWaitEvent (r.streams[2], r.events[1]));
    other<<<8, 64, 0, r.streams[2]>>> (500);
  }
}

template <int after_us>
static void
host_bound (const Resources &r, bool after)
{
  for (int i = 0; i < 50; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? after_us : 400);
    work_on_host (600);
  }
}

static void
default_stream (const Resources &r, bool after)
{
  for (int i = 0; i < 40; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? 300 : 600);
    other<<<8, 64, 0, r.streams[1]>>> (400);
    other<<<8, 64>>> (200);
  }
}

static void
copies_overlap (const Resources &r, bool after)
{
  const size_t bytes = 16 << 20;

  for (int i = 0; i < 48; i++) {
    cudaStream_t stream = r.streams[i % 3];
    size_t offset = i % 3 * bytes;

    CHECK (
        cudaMemcpyAsync (r.device + offset, r.pinned + offset, bytes, cudaMemcpyDefault, stream));
    launch_wide (changed, r, stream, after ? 200 : 800);
  }
}

static void
blocking_calls (const Resources &r, bool after)
{
  for (int i = 0; i < 40; i++) {
    CHECK (cudaMemcpy (r.device, r.pinned, 4 << 20, cudaMemcpyHostToDevice));
    changed<<<8, 64>>> (after ? 1200 : 600);
    work_on_host (300);
    CHECK (cudaMemcpy (r.pageable, r.device, 4096, cudaMemcpyDeviceToHost));
  }
}

// So many launches that the driver's queue fills, and the launch calls themselves wait.
static void
full_queue (const Resources &r, bool after)
{
  for (int i = 0; i < 2500; i++)
    changed<<<8, 64, 0, r.streams[0]>>> (after ? 20 : 40);
}

// The host runs one step ahead of the GPU, as with double buffering.
static void
event_wait (const Resources &r, bool after)
{
  CHECK (cudaEventRecord (r.events[1], r.streams[0]));
  for (int i = 0; i < 50; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? 200 : 800);
    CHECK (cudaEventRecord (r.events[i % 2], r.streams[0]));
    CHECK (cudaEventSynchronize (r.events[(i + 1) % 2]));
    work_on_host (500);
  }
}

static void
polling (const Resources &r, bool after)
{
  for (int i = 0; i < 30; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? 300 : 600);
    while (cudaStreamQuery (r.streams[0]) == cudaErrorNotReady)
      work_on_host (10);
    work_on_host (200);
  }
}

// The host works for a while before it starts to poll, which limits the gain.
static void
polling_late (const Resources &r, bool after)
{
  for (int i = 0; i < 30; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? 200 : 800);
    work_on_host (500);
    while (cudaStreamQuery (r.streams[0]) == cudaErrorNotReady)
      work_on_host (10);
  }
}

// Polls for the first of two kernels, while another stream's work ends too.
template <int after_us>
static void
polling_event (const Resources &r, bool after)
{
  for (int i = 0; i < 30; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? after_us : 600);
    CHECK (cudaEventRecord (r.events[0], r.streams[0]));
    other<<<8, 64, 0, r.streams[0]>>> (100);
    other<<<8, 64, 0, r.streams[1]>>> (580);
    while (cudaEventQuery (r.events[0]) == cudaErrorNotReady)
      work_on_host (20);
    work_on_host (400);
  }
}

// Asks once, when the kernel has just ended, and so waits for nothing.
static void
one_query (const Resources &r, bool after)
{
  for (int i = 0; i < 30; i++) {
    changed<<<8, 64, 0, r.streams[0]>>> (after ? 300 : 600);
    work_on_host (630);
    cudaStreamQuery (r.streams[0]);
    work_on_host (200);
  }
}

static void
two_threads (const Resources &r, bool after)
{
  std::thread second ([&] {
    for (int i = 0; i < 50; i++) {
      changed<<<8, 64, 0, r.streams[1]>>> (after ? 400 : 800);
      CHECK (cudaStreamSynchronize (r.streams[1]));
    }
  });

  for (int i = 0; i < 50; i++) {
    other<<<8, 64, 0, r.streams[0]>>> (600);
    CHECK (cudaStreamSynchronize (r.streams[0]));
  }
  second.join ();
}

static void
shared_sms (const Resources &r, bool after)
{
  for (int i = 0; i < 30; i++) {
    launch_wide (changed, r, r.streams[0], after ? 400 : 800);
    launch_wide (other, r, r.streams[1], 600);
  }
}

int
main (int argc, char **argv)
{
  return run_cases (
      {
          {"serial", serial},
          {"fork-join", fork_join<1000, 250>},
          {"fork-join-hidden", fork_join<400, 200>},
          {"fork-join-slower", fork_join<400, 1000>},
          {"pipeline", pipeline},
          {"host-bound", host_bound<200>},
          {"host-bound-slower", host_bound<800>},
          {"default-stream", default_stream},
          {"graph", graph<1000, 250>},
          {"graph-hidden", graph<400, 200>},
          {"copies-overlap", copies_overlap},
          {"blocking-calls", blocking_calls},
          {"full-queue", full_queue},
          {"event-wait", event_wait},
          {"polling", polling},
          {"polling-late", polling_late},
          {"polling-event", polling_event<300>},
          {"polling-event-slower", polling_event<900>},
          {"one-query", one_query},
          {"two-threads", two_threads},
          {"shared-sms", shared_sms},
      },
      argc, argv);
}
