/* The launches that are measured. A process measures one at a time, and CUPTI's record of its
 * kernel may come during that or long after. */
#include "collector/ingest/client.h"

#include <glib/gi18n.h>

#define STALL_PREFIX "smsp__pcsamp_warps_issue_stalled_"
#define NOT_ISSUED_SUFFIX "_not_issued"

/* CUPTI launches this beside a kernel whose counters it reads without replay. */
#define CUPTI_KERNEL "WaitNs"

typedef struct {
  WplMeasuredLaunch row;
  int64_t start_ns;
  WplId track;       /* 0 until the kernel's record has come */
  int64_t traced_ns; /* the duration in that record */
  gboolean has_ended;
  gboolean has_succeeded;
} Launch;

struct WplMeasured {
  GHashTable *launches; /* correlation → Launch */
  GStringChunk *names;
  Launch *current;
  WplSampledFunction *function; /* that the next samples or counts are in */
};

WplMeasured *
wpl_measured_new (void)
{
  WplMeasured *measured = g_new0 (WplMeasured, 1);

  measured->launches = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  measured->names = g_string_chunk_new (4096);
  return measured;
}

void
wpl_measured_free (WplMeasured *measured)
{
  g_hash_table_unref (measured->launches);
  g_string_chunk_free (measured->names);
  g_free (measured);
}

WplMeasuredLaunch *
wpl_measured_get_current (WplClient *client)
{
  return client->measured->current ? &client->measured->current->row : NULL;
}

gboolean
wpl_measured_read_begin (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireMeasuring *record = data;
  WplMeasured *measured = client->measured;

  if (record->period_log2 > 31 || record->ordinal > INT64_MAX ||
      ABS (record->time_ns / 2) > WPL_TIME_LIMIT_NS / 2)
    return FALSE;

  Launch *launch = measured->current = g_new0 (Launch, 1);
  launch->start_ns = record->time_ns;
  launch->row = (WplMeasuredLaunch){
      .kernel = g_string_chunk_insert_const (measured->names, (const char *) (record + 1)),
      .process = client->process,
      .correlation = record->correlation,
      .ordinal = (int64_t) record->ordinal,
      .n_passes = wpl_counters_get_n_passes (client, record->device),
      .sampling_period_cycles = record->period_log2 ? INT64_C (1) << record->period_log2 : 0,
  };
  launch->row.id = wpl_measurement_writer_add_launch (client->run->measurements, &launch->row);
  g_hash_table_insert (measured->launches, GUINT_TO_POINTER (record->correlation), launch);
  return TRUE;
}

/* CUPTI gives a replayed kernel no times. */
static void
add_replayed_kernel (WplClient *client, const Launch *launch)
{
  wpl_client_add_event (client,
                        &(WplEvent){launch->start_ns, launch->start_ns + launch->row.duration_ns,
                                    launch->row.correlation, launch->track, launch->row.site});
  client->run->seen.n_gpu_events++;
  wpl_client_report (client, (WplProblem){"replayed-launches", .severity = WPL_SEVERITY_WARNING},
                     _ ("Kernels were replayed for their counters, which held up the program. Each "
                        "is drawn once, at its launch, as long as one pass took."));
}

static gboolean
is_replayed (WplClient *client, const Launch *launch)
{
  return launch->row.n_passes > 0 && !client->run->options.no_replay;
}

static void
update (WplClient *client, Launch *launch)
{
  if (launch->row.duration_ns == 0 && launch->has_succeeded)
    launch->row.duration_ns = launch->traced_ns;
  wpl_measurement_writer_update_launch (client->run->measurements, &launch->row);
  if (is_replayed (client, launch) && launch->row.duration_ns > 0 && launch->has_ended &&
      launch->track)
    add_replayed_kernel (client, launch);
}

gboolean
wpl_measured_read_end (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireMeasured *record = data;
  Launch *launch = g_steal_pointer (&client->measured->current);

  client->measured->function = NULL;
  if (!launch)
    return FALSE;
  launch->has_ended = TRUE;
  launch->has_succeeded = record->succeeded != 0;
  launch->row.dropped_samples = (int64_t) MIN (record->dropped_samples, INT64_MAX);
  update (client, launch);
  if (!record->succeeded)
    wpl_client_report (client, (WplProblem){"counters-failed", .severity = WPL_SEVERITY_WARNING},
                       _ ("Launches failed, or could not be measured."));
  else if (client->run->options.no_replay || client->run->options.instruction_counts)
    wpl_client_report (client, (WplProblem){"replayed-launches", .severity = WPL_SEVERITY_WARNING},
                       _ ("Measuring ran the kernels one at a time, and held up the program. Those "
                          "that were patched to count their instructions took many times longer."));
  return TRUE;
}

gboolean
wpl_measured_is_expected (WplClient *client, const WplWireWork *work)
{
  return g_hash_table_contains (client->measured->launches, GUINT_TO_POINTER (work->correlation));
}

gboolean
wpl_measured_take_kernel (WplClient *client, const WplWireWork *work, const WplSite *site)
{
  Launch *launch =
      g_hash_table_lookup (client->measured->launches, GUINT_TO_POINTER (work->correlation));
  gboolean replayed = is_replayed (client, launch);

  if (client->run->options.no_replay && !g_str_equal (launch->row.kernel, CUPTI_KERNEL) &&
      site->name == wpl_writer_intern_string (client->writer, CUPTI_KERNEL))
    return TRUE;
  if (launch->track == 0 && (replayed || !work->unfinished)) {
    launch->track = wpl_places_intern_stream (client, work->device, work->context, work->stream);
    launch->row.site = wpl_writer_intern_site (client->writer, site);
    launch->row.device = wpl_places_intern_device (client, work->device);
    if (!replayed && work->start_ns > 0 && work->end_ns > work->start_ns)
      launch->traced_ns = work->end_ns - work->start_ns;
    update (client, launch);
  }
  return replayed;
}

gboolean
wpl_measured_read_function (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireFunction *record = data;

  if (!client->measured->current)
    return FALSE;
  client->measured->function = wpl_code_intern_function (client, record);
  return TRUE;
}

gboolean
wpl_measured_read_samples (WplClient *client, const void *data, size_t extra_size)
{
  const WplWirePcSamples *record = data;
  const char *counter = (const char *) (record + 1);
  WplMeasured *measured = client->measured;

  if (!measured->current || !measured->function || record->pc_offset > WPL_WIRE_MAX_CUBIN_BYTES)
    return FALSE;
  /* The other counters are totals. */
  if (!g_str_has_prefix (counter, STALL_PREFIX))
    return TRUE;

  g_autofree char *reason = g_strdup (counter + strlen (STALL_PREFIX));
  WplPcSamples row = {measured->current->row.id,
                      wpl_code_reach (client->run, measured->function, record->pc_offset),
                      record->pc_offset, reason};
  if (g_str_has_suffix (reason, NOT_ISSUED_SUFFIX)) {
    reason[strlen (reason) - strlen (NOT_ISSUED_SUFFIX)] = '\0';
    row.not_issued_samples = record->samples;
  } else {
    row.samples = record->samples;
    measured->current->row.total_samples += record->samples;
  }
  wpl_measurement_writer_add_samples (client->run->measurements, &row);
  return TRUE;
}

static void
add_count (WplClient *client, WplInstructionCount row, const char *kind, const char *what,
           uint64_t value)
{
  char name[64];

  g_snprintf (name, sizeof name, "%s%s", kind, what);
  row.name = name;
  row.value = (int64_t) MIN (value, INT64_MAX);
  wpl_measurement_writer_add_count (client->run->measurements, &row);
}

/* `access` is followed by its transactions and the ideal. */
static void
add_accesses (WplClient *client, WplInstructionCount row, const uint64_t *values,
              WplSassMetric access, const char *kind)
{
  uint64_t n_warps = MAX (values[access], values[WPL_SASS_ASYNC_COPIES]);

  if (n_warps == 0)
    return;
  add_count (client, row, kind, "executed", n_warps);
  add_count (client, row, kind, "threads", values[WPL_SASS_THREADS_ON]);
  add_count (client, row, kind, "transactions", values[access + 1]);
  add_count (client, row, kind, "ideal_transactions", values[access + 2]);
}

/* The names are those of nvprof's counts. An atomic is a store. */
gboolean
wpl_measured_read_counts (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireCounts *record = data;
  const uint64_t *values = record->values;
  WplMeasured *measured = client->measured;

  if (!measured->current || !measured->function || record->pc_offset > WPL_WIRE_MAX_CUBIN_BYTES)
    return FALSE;

  const WplInstructionCount row = {
      measured->current->row.id,
      wpl_code_reach (client->run, measured->function, record->pc_offset), record->pc_offset};
  uint64_t n_branches = values[WPL_SASS_UNIFORM] + values[WPL_SASS_DIVERGED];

  add_count (client, row, "", "executed", values[WPL_SASS_WARPS]);
  add_count (client, row, "", "threads_executed", values[WPL_SASS_THREADS]);
  add_count (client, row, "", "threads_not_predicated_off", values[WPL_SASS_THREADS_ON]);
  add_accesses (client, row, values, WPL_SASS_GLOBAL,
                values[WPL_SASS_LOADS] || values[WPL_SASS_ASYNC_COPIES] ? "global_load_"
                                                                        : "global_store_");
  add_accesses (client, row, values, WPL_SASS_SHARED,
                values[WPL_SASS_LOADS] || values[WPL_SASS_MATRIX_LOADS] ? "shared_load_"
                                                                        : "shared_store_");
  if (n_branches > 0) {
    add_count (client, row, "branch_", "executed", n_branches);
    add_count (client, row, "branch_", "threads", values[WPL_SASS_THREADS]);
    add_count (client, row, "branch_", "diverged", values[WPL_SASS_DIVERGED]);
  }
  return TRUE;
}
