#include "sampler.h"

#include <glib/gi18n.h>

#include "nvml.h"

#define INTERVAL_US (50 * G_TIME_SPAN_MILLISECOND)

enum {
  POWER,
  SM_CLOCK,
  MEMORY_CLOCK,
  TEMPERATURE,
  N_COUNTERS
};

/* The labels are stored in the trace, so they are not translated. */
static const struct {
  const char *label;
  const char *unit;
  double scale;
} counters[N_COUNTERS] = {
    [POWER] = {"Power", "W", 0.001},
    [SM_CLOCK] = {"SM clock", "MHz", 1},
    [MEMORY_CLOCK] = {"Memory clock", "MHz", 1},
    [TEMPERATURE] = {"Temperature", "°C", 1},
};

typedef struct {
  char uuid[WPL_NVML_TEXT_BYTES];
  int64_t time_ns;
  int results[N_COUNTERS];
  unsigned values[N_COUNTERS];
} Sample;

struct WplSampler {
  WplWriter *writer;
  WplIngest *ingest;
  int64_t start_ns;
  int64_t end_ns;
  int64_t n_written;
  GThread *thread;      /* returns a GError if NVML does not load */
  GAsyncQueue *samples; /* from the thread */
  GAsyncQueue *stop;    /* to the thread */
};

static void
sample_device (WplSampler *sampler, const WplNvml *nvml, unsigned index)
{
  Sample sample = {0};
  WplNvmlDevice *device = NULL;
  unsigned *values = sample.values;

  if (nvml->get_device (index, &device) != WPL_NVML_SUCCESS ||
      nvml->get_uuid (device, sample.uuid, sizeof sample.uuid) != WPL_NVML_SUCCESS)
    return;
  sample.time_ns = wpl_ingest_now_ns ();
  sample.results[POWER] = nvml->get_power (device, &values[POWER]);
  sample.results[SM_CLOCK] = nvml->get_clock (device, WPL_NVML_CLOCK_SM, &values[SM_CLOCK]);
  sample.results[MEMORY_CLOCK] =
      nvml->get_clock (device, WPL_NVML_CLOCK_MEMORY, &values[MEMORY_CLOCK]);
  sample.results[TEMPERATURE] =
      nvml->get_temperature (device, WPL_NVML_TEMPERATURE_GPU, &values[TEMPERATURE]);
  g_async_queue_push (sampler->samples, g_memdup2 (&sample, sizeof sample));
}

static gpointer
run_thread (gpointer user_data)
{
  WplSampler *sampler = user_data;
  GError *error = NULL;
  unsigned n_devices = 0;
  WplNvml nvml;

  if (!wpl_nvml_load (&nvml, &error))
    return error;
  nvml.get_count (&n_devices);
  do {
    for (unsigned i = 0; i < n_devices; i++)
      sample_device (sampler, &nvml, i);
  } while (!g_async_queue_timeout_pop (sampler->stop, INTERVAL_US));
  return NULL;
}

WplSampler *
wpl_sampler_new (WplWriter *writer, WplIngest *ingest, int64_t start_ns, int64_t end_ns)
{
  WplSampler *sampler = g_new0 (WplSampler, 1);

  sampler->writer = writer;
  sampler->ingest = ingest;
  sampler->start_ns = start_ns;
  sampler->end_ns = end_ns;
  sampler->samples = g_async_queue_new_full (g_free);
  sampler->stop = g_async_queue_new ();
  sampler->thread = g_thread_new ("wpl-nvml", run_thread, sampler);
  return sampler;
}

static void
write_value (WplSampler *sampler, WplId device, const Sample *sample, int counter)
{
  WplWriter *writer = sampler->writer;
  WplId label = wpl_writer_intern_string (writer, counters[counter].label);
  const WplSite site = {.kind = WPL_KIND_SAMPLE, .name = label};
  const WplTrack track = {
      .kind = WPL_TRACK_COUNTER,
      .device = device,
      .label = label,
      .unit = wpl_writer_intern_string (writer, counters[counter].unit),
  };
  WplEvent event = {
      .start_ns = sample->time_ns,
      .end_ns = sample->time_ns,
      .track = wpl_writer_intern_track (writer, &track),
      .site = wpl_writer_intern_site (writer, &site),
  };

  wpl_event_set_value (&event, sample->values[counter] * counters[counter].scale);
  wpl_writer_add_event (writer, &event);
  sampler->n_written++;
}

void
wpl_sampler_drain (WplSampler *sampler)
{
  Sample *sample;

  while ((sample = g_async_queue_try_pop (sampler->samples))) {
    WplId device = wpl_ingest_find_device (sampler->ingest, sample->uuid);

    if (device && sample->time_ns >= sampler->start_ns && sample->time_ns <= sampler->end_ns)
      for (int counter = 0; counter < N_COUNTERS; counter++)
        if (sample->results[counter] == WPL_NVML_SUCCESS)
          write_value (sampler, device, sample, counter);
    g_free (sample);
  }
}

void
wpl_sampler_free (WplSampler *sampler)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *message = NULL;

  g_async_queue_push (sampler->stop, sampler);
  error = g_thread_join (sampler->thread);
  wpl_sampler_drain (sampler);

  if (error)
    message =
        g_strdup_printf (_ ("Power, clocks and temperature were not sampled, because NVML did "
                            "not start (%s). It comes with the NVIDIA driver: check that "
                            "nvidia-smi works."),
                         error->message);
  else if (sampler->n_written == 0 && wpl_ingest_get_seen (sampler->ingest).n_gpu_events > 0)
    message =
        g_strdup (_ ("NVML gave no power, clocks or temperature for the GPUs that the program "
                     "used. It has none for a MIG instance or a virtual GPU."));
  if (message)
    wpl_writer_add_problem (sampler->writer, &(WplProblem){.kind = "no-system-samples",
                                                           .message = message,
                                                           .severity = WPL_SEVERITY_WARNING,
                                                           .count = 1});
  g_async_queue_unref (sampler->samples);
  g_async_queue_unref (sampler->stop);
  g_free (sampler);
}
