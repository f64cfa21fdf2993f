/* make-ranks FOLDER N_RANKS N_EVENTS: writes a simulated data-parallel job, a file for each rank
 * and eight ranks to a host. Host H's clock is H × 3 ms ahead, and rank 5 loads its data slowly.
 */
#include <stdlib.h>

#include "store/writer.h"

#define RANKS_PER_HOST 8
#define CLOCK_ERROR_NS 3000000
#define SLOW_RANK 5
#define SLOWNESS_NS 2000000
#define N_KERNELS 200
#define LAUNCHES_PER_STEP 499
#define EVENTS_PER_STEP (2 * LAUNCHES_PER_STEP + 2)
#define STEP_NS 25000000
#define EPOCH_NS INT64_C (1700000000000000000)

typedef struct {
  WplWriter *writer;
  int rank;
  GRand *rand;
  WplId calls;
  WplId ranges;
  WplId stream;
  WplId kernels[N_KERNELS];
  WplId launch;
  WplId collective;
  WplId load;
  WplId step;
  uint64_t correlation;
} Rank;

static WplId
add_site (WplWriter *writer, WplKind kind, const char *name)
{
  return wpl_writer_intern_site (writer, &(WplSite){kind, wpl_writer_intern_string (writer, name)});
}

static void
describe (Rank *rank)
{
  WplWriter *writer = rank->writer;
  int64_t host = rank->rank / RANKS_PER_HOST;
  g_autofree char *host_name = g_strdup_printf ("node%d", (int) host);
  g_autofree char *uuid = g_strdup_printf ("GPU-%d", rank->rank);
  g_autofree char *epoch = g_strdup_printf ("%" G_GINT64_FORMAT, EPOCH_NS + host * CLOCK_ERROR_NS);
  WplId name = wpl_writer_intern_string (writer, "Simulated");

  wpl_writer_set_origin (writer, 0);
  wpl_writer_set_meta (writer, WPL_META_HOST, host_name);
  wpl_writer_set_meta (writer, WPL_META_EPOCH_NS, epoch);
  wpl_writer_add_process (writer,
                          &(WplProcess){4000 + rank->rank, .name = name, .rank = rank->rank});
  wpl_writer_add_device (writer, &(WplDevice){name, wpl_writer_intern_string (writer, uuid),
                                              .ordinal = rank->rank % RANKS_PER_HOST});
  rank->calls =
      wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_RUNTIME_API, 1, .native_id = 1});
  rank->ranges = wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_RANGES, 1, .native_id = 1});
  rank->stream = wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_STREAM, 1, 1, 1, 7});
  for (int i = 0; i < N_KERNELS; i++) {
    g_autofree char *kernel = g_strdup_printf ("layer_%d", i);

    rank->kernels[i] = add_site (writer, WPL_KIND_KERNEL, kernel);
  }
  rank->collective = add_site (writer, WPL_KIND_KERNEL, "ncclDevKernel_AllReduce_Sum_f32_RING_LL");
  rank->launch = add_site (writer, WPL_KIND_RUNTIME_CALL, "cudaLaunchKernel");
  rank->load = add_site (writer, WPL_KIND_RANGE, "load");
  rank->step = add_site (writer, WPL_KIND_RANGE, "step");
}

static int64_t
jitter (Rank *rank, int64_t time_ns)
{
  return time_ns + g_rand_int (rank->rand) % (time_ns / 4);
}

static void
add_event (Rank *rank, WplId track, WplId site, int64_t start_ns, int64_t end_ns)
{
  uint64_t correlation = track == rank->ranges ? 0 : rank->correlation;

  wpl_writer_add_event (rank->writer, &(WplEvent){start_ns, end_ns, correlation, track, site});
}

static void
run_step (Rank *rank, int64_t start_ns, int64_t end_ns)
{
  int64_t host_ns = start_ns + jitter (rank, 400000) + (rank->rank == SLOW_RANK ? SLOWNESS_NS : 0);
  int64_t gpu_ns = host_ns;

  add_event (rank, rank->ranges, rank->step, start_ns, end_ns);
  add_event (rank, rank->ranges, rank->load, start_ns, host_ns);
  for (int i = 0; i < LAUNCHES_PER_STEP; i++) {
    gboolean is_last = i == LAUNCHES_PER_STEP - 1;
    int64_t call_ns = host_ns + jitter (rank, 7000);
    int64_t work_ns;

    rank->correlation++;
    host_ns = call_ns + jitter (rank, 4000);
    work_ns = MAX (host_ns + 2000, gpu_ns + 900);
    gpu_ns = is_last ? end_ns - jitter (rank, 40000)
                     : work_ns + jitter (rank, 10000 + 200 * (int64_t) (i % N_KERNELS));
    add_event (rank, rank->calls, rank->launch, call_ns, host_ns);
    add_event (rank, rank->stream, is_last ? rank->collective : rank->kernels[i % N_KERNELS],
               work_ns, gpu_ns);
  }
}

static void
write_rank (const char *folder, int number, int64_t n_events)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = g_strdup_printf ("%s/run.%d.warp", folder, number);
  g_autoptr (WplWriter) writer = wpl_writer_new (path, WPL_WRITER_OVERWRITE, &error);
  g_autoptr (GRand) own = g_rand_new_with_seed (number + 1);
  g_autoptr (GRand) shared = g_rand_new_with_seed (0);
  Rank rank = {writer, number, own};

  g_assert_no_error (error);
  describe (&rank);
  for (int64_t start_ns = 0, end_ns; n_events > 0; n_events -= EVENTS_PER_STEP, start_ns = end_ns) {
    end_ns = start_ns + STEP_NS + g_rand_int (shared) % (STEP_NS / 20);
    run_step (&rank, start_ns, end_ns);
  }
  wpl_writer_finish (writer, &error);
  g_assert_no_error (error);
}

int
main (int argc, char **argv)
{
  if (argc != 4) {
    g_printerr ("usage: make-ranks FOLDER N_RANKS N_EVENTS\n");
    return 2;
  }
  for (int rank = 0; rank < strtol (argv[2], NULL, 10); rank++)
    write_rank (argv[1], rank, strtoll (argv[3], NULL, 10));
  return 0;
}
