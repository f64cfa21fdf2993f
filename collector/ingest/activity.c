/* A device's counters over time, as tracks. */
#include "collector/ingest/client.h"

#include <glib/gi18n.h>
#include <math.h>

#include "metrics/formula.h"

#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"

/* The first sample reaches back to long before sampling began. */
#define MAX_INTERVALS_PER_SAMPLE 8

/* They must fit into one pass, and the first have priority. The labels are stored in the trace, so
 * they are not translated. */
static const struct {
  const char *label;
  const char *formula;
  gboolean is_bytes; /* and not a percentage */
} tracks[] = {
    {"SM active", "sm__cycles_active" ELAPSED},
    {"Tensor active", "sm__pipe_tensor_cycles_active_realtime" ELAPSED},
    {"DRAM read", "dram__bytes_read.sum | dram__bytes_op_read.sum", TRUE},
    {"DRAM write", "dram__bytes_write.sum | dram__bytes_op_write.sum", TRUE},
    {"PCIe to GPU", "pcie__read_bytes.sum", TRUE},
    {"PCIe from GPU", "pcie__write_bytes.sum", TRUE},
};

typedef struct {
  WplEvent sample; /* the last one; its track is 0 before the first */
  int64_t end_ns;  /* of the time that its value holds for */
} Series;

struct WplActivity {
  int64_t end_ns[WPL_WIRE_MAX_DEVICES]; /* of the last sample, kept or not */
  Series series[WPL_WIRE_MAX_DEVICES][G_N_ELEMENTS (tracks)];
};

void
wpl_activity_append_plan (GString *plan)
{
  for (size_t i = 0; i < G_N_ELEMENTS (tracks); i++)
    wpl_formula_append_needs (plan, tracks[i].formula);
}

void
wpl_activity_report_missing (WplClient *client, const WplCounterSet *set, const char *chip)
{
  double unused;

  for (size_t i = 0; i < G_N_ELEMENTS (tracks); i++)
    if (!wpl_counter_set_evaluate (set, tracks[i].formula, &unused))
      wpl_client_report (client, (WplProblem){"counters-missing", .severity = WPL_SEVERITY_NOTE},
                         _ ("This GPU (%s) cannot sample “%s” beside the other counters."), chip,
                         tracks[i].label);
}

static void
start_series (WplClient *client, Series *series, uint32_t device, size_t index)
{
  const WplTrack track = {
      .kind = WPL_TRACK_COUNTER,
      .device = wpl_places_intern_device (client, device),
      .label = wpl_writer_intern_string (client->writer, tracks[index].label),
      .unit = wpl_writer_intern_string (client->writer, tracks[index].is_bytes ? "B/s" : "%"),
  };

  series->sample.track = wpl_writer_intern_track (client->writer, &track);
  series->sample.site =
      wpl_client_intern_site (client, (WplSite){WPL_KIND_SAMPLE}, tracks[index].label);
  wpl_event_set_value (&series->sample, NAN);
}

/* Not counted among the program's events, of which there may well be none. */
static void
write_sample (WplClient *client, Series *series, int64_t time_ns, double value)
{
  series->sample.start_ns = series->sample.end_ns = time_ns;
  wpl_event_set_value (&series->sample, value);
  wpl_writer_add_event (client->writer, &series->sample);
}

/* Or the last values would seem to hold on. */
static void
end_series (WplClient *client, uint32_t device)
{
  for (size_t i = 0; i < G_N_ELEMENTS (tracks); i++) {
    Series *series = &client->activity->series[device][i];

    if (series->end_ns != 0)
      write_sample (client, series, series->end_ns, 0);
    series->end_ns = 0;
  }
}

/* Returns whether the sample is one to keep. */
static gboolean
admit (WplClient *client, const WplWireCounters *sample)
{
  double longest_ns = MAX_INTERVALS_PER_SAMPLE * (double) client->run->options.pm_interval_ns;
  int64_t *last_end_ns = &client->activity->end_ns[sample->device];
  double span_ns = (double) sample->end_ns - (double) sample->start_ns;
  gboolean kept = wpl_capture_keeps (client, sample->start_ns);

  if (span_ns <= 0 || span_ns > longest_ns)
    return FALSE;

  gboolean follows_gap =
      *last_end_ns != 0 && (double) sample->start_ns - (double) *last_end_ns > longest_ns;
  if (follows_gap && kept)
    wpl_client_report (client,
                       (WplProblem){"counters-overflowed", .severity = WPL_SEVERITY_WARNING,
                                    .start_ns = *last_end_ns, .end_ns = sample->start_ns},
                       _ ("The counters over time have gaps, which are drawn as zero, because they "
                          "could not be read in time. Choose a longer --pm-interval."));
  if (follows_gap || !kept)
    end_series (client, sample->device);
  *last_end_ns = sample->end_ns;
  return kept;
}

void
wpl_activity_add_sample (WplClient *client, const WplCounterSet *set, const WplWireCounters *sample)
{
  double span_ns = (double) sample->end_ns - (double) sample->start_ns;

  if (!client->activity)
    client->activity = g_new0 (WplActivity, 1);
  if (!admit (client, sample))
    return;

  for (size_t i = 0; i < G_N_ELEMENTS (tracks); i++) {
    Series *series = &client->activity->series[sample->device][i];
    double value;

    if (!wpl_counter_set_evaluate (set, tracks[i].formula, &value))
      continue;
    /* To 0.1% and 1 MB/s, so that an idle GPU takes no room. */
    value = tracks[i].is_bytes ? round (value / span_ns * 1000) * 1e6 : round (value * 10) / 10;
    if (series->sample.track == 0)
      start_series (client, series, sample->device, i);
    if (value != wpl_event_get_value (&series->sample))
      write_sample (client, series, sample->start_ns, value);
    series->end_ns = sample->end_ns;
  }
}

void
wpl_activity_end (WplClient *client)
{
  for (uint32_t device = 0; client->activity && device < WPL_WIRE_MAX_DEVICES; device++)
    end_series (client, device);
}
