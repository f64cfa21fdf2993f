/* CUPTI stays on throughout, because turning it off and on has deadlocked and has spoilt the ids of
 * graphs. What lies outside the wanted part is left out here instead.
 *
 * GPU work belongs to a capture window if its launch does. Correlation ids rise, so a window is
 * also a span of them.
 */
#include "collector/ingest/client.h"

#include <glib/gi18n.h>

typedef struct {
  int64_t from; /* inclusive */
  int64_t to;   /* exclusive */
} Span;

/* One kernel's launches, as WPL_META_LEFT_OUT tells of them. */
typedef struct {
  int64_t n_before;
  int64_t n_after;
  gboolean has_gap;
} Launches;

struct WplCapture {
  GHashTable *kernels;  /* name → Launches */
  GArray *times;        /* Span, rising */
  GArray *correlations; /* Span, rising */
  gboolean open;
  uint32_t last_correlation;
  gboolean kept_work;
  gboolean left_out_work;
};

WplCapture *
wpl_capture_new (void)
{
  WplCapture *capture = g_new0 (WplCapture, 1);

  capture->times = g_array_new (FALSE, FALSE, sizeof (Span));
  capture->correlations = g_array_new (FALSE, FALSE, sizeof (Span));
  capture->kernels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return capture;
}

void
wpl_capture_free (WplCapture *capture)
{
  g_array_unref (capture->times);
  g_array_unref (capture->correlations);
  g_hash_table_unref (capture->kernels);
  g_free (capture);
}

void
wpl_capture_note_call (WplClient *client, uint32_t correlation)
{
  client->capture->last_correlation = MAX (client->capture->last_correlation, correlation);
}

void
wpl_capture_start (WplClient *client, int64_t time_ns)
{
  WplCapture *capture = client->capture;

  if (capture->open)
    return;
  capture->open = TRUE;
  g_array_append_val (capture->times, ((Span){time_ns, INT64_MAX}));
  g_array_append_val (capture->correlations,
                      ((Span){capture->last_correlation + INT64_C (1), INT64_MAX}));
}

void
wpl_capture_stop (WplClient *client, int64_t time_ns)
{
  WplCapture *capture = client->capture;

  if (!capture->open)
    return;
  capture->open = FALSE;
  g_array_index (capture->times, Span, capture->times->len - 1).to = time_ns;
  g_array_index (capture->correlations, Span, capture->correlations->len - 1).to =
      capture->last_correlation + INT64_C (1);
}

static gboolean
contains (const GArray *spans, int64_t value)
{
  guint low = 0;

  for (guint high = spans->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (spans, Span, middle).from <= value)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && value < g_array_index (spans, Span, low - 1).to;
}

static gboolean
keeps (const WplRun *run, int64_t time_ns, const GArray *windows, int64_t value)
{
  return time_ns >= run->start_ns && time_ns < run->end_ns &&
         (run->options.capture == WPL_CAPTURE_ALL || contains (windows, value));
}

gboolean
wpl_capture_keeps (WplClient *client, int64_t time_ns)
{
  return keeps (client->run, time_ns, client->capture->times, time_ns);
}

gboolean
wpl_capture_keeps_work (WplClient *client, const WplWireWork *work)
{
  gboolean kept =
      keeps (client->run, work->start_ns, client->capture->correlations, work->correlation);

  client->capture->kept_work |= kept;
  client->capture->left_out_work |= !kept;
  return kept;
}

void
wpl_capture_count_launch (WplClient *client, const char *kernel, gboolean kept)
{
  if (client->run->options.capture == WPL_CAPTURE_ALL && client->run->options.delay_ns == 0)
    return;

  Launches *launches = g_hash_table_lookup (client->capture->kernels, kernel);
  if (!launches) {
    launches = g_new0 (Launches, 1);
    g_hash_table_insert (client->capture->kernels, g_strdup (kernel), launches);
  }
  if (kept)
    launches->n_after += !launches->has_gap;
  else if (launches->n_after == 0)
    launches->n_before++;
  else
    launches->has_gap = TRUE;
}

/* A rerun for counters needs this to find the launches again. */
static void
store_left_out (WplClient *client)
{
  g_autofree char *key = g_strdup_printf (WPL_META_LEFT_OUT, client->process);
  g_autoptr (GString) text = g_string_new (NULL);
  const Launches *launches;
  GHashTableIter iter;
  const char *name;

  g_hash_table_iter_init (&iter, client->capture->kernels);
  while (g_hash_table_iter_next (&iter, (gpointer *) &name, (gpointer *) &launches))
    if (launches->n_after > 0 && (launches->n_before > 0 || launches->has_gap) &&
        g_utf8_validate (name, -1, NULL))
      g_string_append_printf (text, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s\n",
                              launches->n_before, launches->n_after, name);
  if (text->len > 0)
    wpl_writer_set_meta (client->writer, key, text->str);
}

void
wpl_capture_end (WplClient *client)
{
  const WplIngestOptions *options = &client->run->options;
  const WplCapture *capture = client->capture;
  const WplProblem problem = {"nothing-captured", .severity = WPL_SEVERITY_WARNING};

  store_left_out (client);
  if (capture->kept_work || !capture->left_out_work)
    return;
  if (options->capture == WPL_CAPTURE_PROFILER_API && capture->times->len == 0)
    wpl_client_report (client, problem,
                       _ ("%s used the GPU, but never called cudaProfilerStart(), so nothing of it "
                          "was kept. Add the call, or record the whole run."),
                       client->name);
  else if (options->capture == WPL_CAPTURE_NVTX_RANGE && capture->times->len == 0)
    wpl_client_report (client, problem,
                       _ ("%s used the GPU, but never opened an NVTX range named “%s”, so nothing "
                          "of it was kept. Record the whole run to see the names of its ranges."),
                       client->name, options->capture_range);
  else
    wpl_client_report (client, problem,
                       _ ("%s used the GPU only outside the part of the run that was to be kept. "
                          "Change the delay, duration or capture range, or record the whole run."),
                       client->name);
}
