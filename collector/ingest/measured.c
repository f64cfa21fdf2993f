/* The launches that are measured. A process measures one at a time, and CUPTI's record of its
 * kernel may come during that or long after. */
#include "collector/ingest/client.h"

#include <glib/gi18n.h>

#define STALL_PREFIX "smsp__pcsamp_warps_issue_stalled_"
#define NOT_ISSUED_SUFFIX "_not_issued"

typedef struct {
  WplMeasuredLaunch row;
  int64_t start_ns;
  WplId track; /* 0 until the kernel's record has come */
  gboolean has_ended;
} Launch;

struct WplMeasured {
  GHashTable *launches; /* correlation → Launch */
  GStringChunk *names;
  Launch *current;
  WplSampledFunction *function; /* that the next samples are in */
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

static void
update (WplClient *client, const Launch *launch)
{
  wpl_measurement_writer_update_launch (client->run->measurements, &launch->row);
  if (launch->row.n_passes > 0 && launch->row.duration_ns > 0 && launch->has_ended && launch->track)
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
  launch->row.dropped_samples = (int64_t) MIN (record->dropped_samples, INT64_MAX);
  update (client, launch);
  if (!record->succeeded)
    wpl_client_report (client, (WplProblem){"counters-failed", .severity = WPL_SEVERITY_WARNING},
                       _ ("Launches failed, or could not be measured."));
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
  gboolean is_replayed = launch->row.n_passes > 0;

  if (launch->track == 0 && (is_replayed || !work->unfinished)) {
    launch->track = wpl_places_intern_stream (client, work->device, work->context, work->stream);
    launch->row.site = wpl_writer_intern_site (client->writer, site);
    launch->row.device = wpl_places_intern_device (client, work->device);
    if (!is_replayed && work->start_ns > 0 && work->end_ns > work->start_ns)
      launch->row.duration_ns = work->end_ns - work->start_ns;
    update (client, launch);
  }
  return is_replayed;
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
