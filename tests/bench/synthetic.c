#include "bench/synthetic.h"

#include <time.h>

#include "store/writer.h"

#define N_THREADS 8
#define STREAMS_PER_THREAD 4
#define N_KERNELS 200
#define LAUNCHES_PER_STEP 600
#define EVENTS_PER_BATCH 4096
#define BATCHES_PER_COMMIT 128
#define BATCHES_HELD_BACK 32

typedef struct {
  WplId calls;
  WplId ranges;
  WplId streams[STREAMS_PER_THREAD];
  int64_t stream_free_ns[STREAMS_PER_THREAD];
  int64_t now_ns;
  int64_t step_start_ns;
  int64_t n_launches;
} Thread;

typedef struct {
  WplWriter *writer;
  GRand *rand;
  Thread threads[N_THREADS];
  WplId kernels[N_KERNELS];
  WplId launch;
  WplId copy_call;
  WplId copy;
  WplId step;
  uint64_t correlation;
  GArray *batch;
  GArray *late;
} Generator;

double
wpl_bench_get_cpu_seconds (void)
{
  struct timespec time;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static WplId
add_site (WplWriter *writer, const char *name, WplSite site)
{
  site.name = wpl_writer_intern_string (writer, name);
  return wpl_writer_intern_site (writer, &site);
}

static void
describe_run (Generator *generator)
{
  static const char *const families[] = {"gemm", "softmax", "layer_norm", "reduce", "elementwise"};
  WplWriter *writer = generator->writer;
  WplId process = wpl_writer_add_process (
      writer,
      &(WplProcess){4121, .name = wpl_writer_intern_string (writer, "synthetic"), .rank = -1});

  wpl_writer_set_meta (writer, WPL_META_NOTE, "Synthetic data");
  for (int i = 0; i < 2; i++)
    wpl_writer_add_device (writer, &(WplDevice){wpl_writer_intern_string (writer, "Synthetic GPU"),
                                                .ordinal = i, .compute_major = 9, .sm_count = 132});
  for (int i = 0; i < N_THREADS; i++) {
    Thread *thread = &generator->threads[i];

    thread->calls = wpl_writer_intern_track (
        writer, &(WplTrack){WPL_TRACK_RUNTIME_API, process, .native_id = 4121 + i});
    thread->ranges = wpl_writer_intern_track (
        writer, &(WplTrack){WPL_TRACK_RANGES, process, .native_id = 4121 + i});
    for (int j = 0; j < STREAMS_PER_THREAD; j++)
      thread->streams[j] =
          wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_STREAM, process, 1 + i % 2,
                                                       1 + i % 2, 7 + i * STREAMS_PER_THREAD + j});
  }
  for (int i = 0; i < N_KERNELS; i++) {
    g_autofree char *name = g_strdup_printf ("%s_%d", families[i % G_N_ELEMENTS (families)], i);

    generator->kernels[i] = add_site (writer, name,
                                      (WplSite){WPL_KIND_KERNEL, .grid = {16 << i % 7, 1, 1},
                                                .block = {256, 1, 1}, .registers = 32});
  }
  generator->launch = add_site (writer, "cudaLaunchKernel", (WplSite){WPL_KIND_RUNTIME_CALL});
  generator->copy_call = add_site (writer, "cudaMemcpyAsync", (WplSite){WPL_KIND_RUNTIME_CALL});
  generator->copy = add_site (writer, "Memcpy HtoD",
                              (WplSite){WPL_KIND_MEMCPY, .copy_kind = WPL_COPY_HOST_TO_DEVICE});
  generator->step = add_site (writer, "step", (WplSite){WPL_KIND_RANGE});
}

static gboolean
one_in (Generator *generator, uint32_t n)
{
  return g_rand_int (generator->rand) % n == 0;
}

static int64_t
jitter (Generator *generator, int64_t time_ns)
{
  return time_ns + g_rand_int (generator->rand) % (time_ns / 4);
}

static void
emit (Generator *generator, WplEvent event)
{
  g_array_append_val (one_in (generator, 1000) ? generator->late : generator->batch, event);
}

static void
launch (Generator *generator, Thread *thread)
{
  int64_t position = thread->n_launches++ % LAUNCHES_PER_STEP;
  int64_t kernel =
      (one_in (generator, 20) ? g_rand_int (generator->rand) : position * 7) % N_KERNELS;
  int64_t stream = position / 10 % STREAMS_PER_THREAD;
  int64_t *free_ns = &thread->stream_free_ns[stream];
  WplEvent call = {thread->now_ns + jitter (generator, 7000),
                   .correlation = ++generator->correlation, .track = thread->calls};
  WplEvent work = {.correlation = call.correlation, .track = thread->streams[stream]};

  call.end_ns = thread->now_ns = call.start_ns + jitter (generator, 4000);
  call.site = position == 0 ? generator->copy_call : generator->launch;
  work.start_ns = MAX (call.end_ns + 2000, *free_ns + (one_in (generator, 200) ? -500 : 900));
  work.end_ns = *free_ns =
      work.start_ns +
      jitter (generator, one_in (generator, 500000) ? 50000000 : 1000 + kernel * kernel / 2);
  work.site = position == 0 ? generator->copy : generator->kernels[kernel];
  work.fields[WPL_FIELD_BYTES] = position == 0 ? 65536 : 0;
  emit (generator, call);
  emit (generator, work);

  if (position == LAUNCHES_PER_STEP - 1) {
    emit (generator, (WplEvent){thread->step_start_ns, thread->now_ns, .track = thread->ranges,
                                .site = generator->step});
    thread->step_start_ns = thread->now_ns += one_in (generator, 1000) ? 300000000 : 20000;
  }
}

static void
make_batch (Generator *generator, int64_t index)
{
  g_array_set_size (generator->batch, 0);
  while (generator->batch->len < EVENTS_PER_BATCH) {
    Thread *earliest = generator->threads;

    for (int i = 1; i < N_THREADS; i++)
      earliest =
          generator->threads[i].now_ns < earliest->now_ns ? &generator->threads[i] : earliest;
    launch (generator, earliest);
  }
  if (index % BATCHES_HELD_BACK == 0) {
    g_array_append_vals (generator->batch, generator->late->data, generator->late->len);
    g_array_set_size (generator->late, 0);
  }
}

double
wpl_bench_write_synthetic (const char *path, int64_t n_events)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplWriter) writer = wpl_writer_new (path, WPL_WRITER_OVERWRITE, &error);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GArray) batch = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  g_autoptr (GArray) late = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  Generator generator = {writer, rand, .batch = batch, .late = late};
  double seconds = 0;

  g_assert_no_error (error);
  describe_run (&generator);
  for (int64_t index = 1; n_events > 0; index++) {
    make_batch (&generator, index);
    seconds -= wpl_bench_get_cpu_seconds ();
    for (guint i = 0; i < batch->len && n_events > 0; i++, n_events--)
      wpl_writer_add_event (writer, &g_array_index (batch, WplEvent, i));
    if (n_events == 0)
      wpl_writer_finish (writer, &error);
    else if (index % BATCHES_PER_COMMIT == 0)
      wpl_writer_commit (writer, &error);
    seconds += wpl_bench_get_cpu_seconds ();
    g_assert_no_error (error);
  }
  return seconds;
}
