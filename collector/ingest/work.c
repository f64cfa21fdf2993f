#include "collector/ingest/client.h"

#include <glib/gi18n.h>

#include "base/names.h"

#define MAX_NAMED_UNFINISHED 5

typedef struct {
  char *name; /* NULL if the slot has none */
  WplId id;   /* 0 until a kernel of this name is kept */
} KernelName;

typedef struct {
  char *name;
  uint32_t stream;
} Unfinished;

struct WplWork {
  KernelName names[WPL_WIRE_MAX_NAMES];
  gboolean has_any;
  GArray *arriving;   /* Unfinished, of the flush that is under way */
  GArray *unfinished; /* Unfinished, oldest first, as of the last flush */
  uint64_t n_unfinished;
  WplWireLatency latency; /* of the next kernel, or zeros */
};

static void
clear_unfinished (gpointer unfinished)
{
  g_free (((Unfinished *) unfinished)->name);
}

static GArray *
new_unfinished_array (void)
{
  GArray *array = g_array_new (FALSE, FALSE, sizeof (Unfinished));

  g_array_set_clear_func (array, clear_unfinished);
  return array;
}

WplWork *
wpl_work_new (void)
{
  WplWork *work = g_new0 (WplWork, 1);

  work->arriving = new_unfinished_array ();
  work->unfinished = new_unfinished_array ();
  return work;
}

void
wpl_work_free (WplWork *work)
{
  for (size_t i = 0; i < G_N_ELEMENTS (work->names); i++)
    g_free (work->names[i].name);
  g_array_unref (work->arriving);
  g_array_unref (work->unfinished);
  g_free (work);
}

gboolean
wpl_work_has_any (WplClient *client)
{
  return client->work->has_any;
}

gboolean
wpl_work_read_kernel_name (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireName *record = data;

  if (record->id >= WPL_WIRE_MAX_NAMES)
    return FALSE;
  g_free (client->work->names[record->id].name);
  client->work->names[record->id] = (KernelName){g_strdup ((const char *) (record + 1))};
  return TRUE;
}

/* Returns whether the work becomes an event. */
static gboolean
admit (WplClient *client, const WplWireWork *work, const char *name)
{
  client->work->has_any = TRUE;
  if (work->unfinished) {
    if (client->work->arriving->len < WPL_WIRE_MAX_UNFINISHED)
      g_array_append_val (client->work->arriving, ((Unfinished){g_strdup (name), work->stream}));
    return FALSE;
  }

  /* The GPU has moved on, so the last list of unfinished work no longer holds. */
  client->work->n_unfinished = 0;
  if (work->start_ns == 0) {
    wpl_client_report (
        client, (WplProblem){"untimed-records", .severity = WPL_SEVERITY_LOSS},
        _ ("CUPTI gave no times for some kernels, copies or memsets, so they are "
           "left out. That happens when it runs out of GPU memory for its records, "
           "when their context fails, or when another profiler flushes them early."));
    return FALSE;
  }
  return wpl_capture_keeps_work (client, work);
}

static void
add_work (WplClient *client, const WplWireWork *work, const WplSite *site, WplEvent *event)
{
  event->start_ns = work->start_ns;
  event->end_ns = work->end_ns;
  event->correlation = work->correlation;
  event->track = wpl_places_intern_stream (client, work->device, work->context, work->stream);
  event->site = wpl_writer_intern_site (client->writer, site);
  event->fields[WPL_FIELD_GRAPH] = work->graph;
  event->fields[WPL_FIELD_GRAPH_NODE] = (int64_t) work->graph_node;
  wpl_client_add_event (client, event);
  client->run->seen.n_gpu_events++;
}

gboolean
wpl_work_read_latency (WplClient *client, const void *data, size_t extra_size)
{
  client->work->latency = *(const WplWireLatency *) data;
  return TRUE;
}

static WplId
describe_latency (WplClient *client, WplWireLatency latency, int64_t start_ns)
{
  char json[128];

  if (latency.queued_ns <= 0 || latency.submitted_ns <= 0 || start_ns <= 0)
    return 0;
  g_snprintf (json, sizeof json,
              "{\"queued to start, ns\":%" G_GINT64_FORMAT
              ",\"submitted to start, ns\":%" G_GINT64_FORMAT "}",
              start_ns - latency.queued_ns, start_ns - latency.submitted_ns);
  return wpl_writer_intern_string (client->writer, json);
}

static WplSite
describe_kernel (WplClient *client, const WplWireKernel *record, KernelName *name)
{
  if (name->id == 0)
    name->id = wpl_writer_intern_string (client->writer, *name->name ? name->name : "(unnamed)");
  return (WplSite){
      .kind = WPL_KIND_KERNEL,
      .name = name->id,
      .flags = record->cooperative ? WPL_SITE_COOPERATIVE : 0,
      .grid = {record->grid[0], record->grid[1], record->grid[2]},
      .block = {record->block[0], record->block[1], record->block[2]},
      .cluster = {record->cluster[0], record->cluster[1], record->cluster[2]},
      .registers = record->registers,
      .static_shared_bytes = record->static_shared_bytes,
      .dynamic_shared_bytes = record->dynamic_shared_bytes,
      .local_bytes = record->local_bytes,
      .shared_limit_bytes = record->shared_limit_bytes,
  };
}

gboolean
wpl_work_read_kernel (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireKernel *record = data;
  WplWireLatency latency = client->work->latency;
  WplEvent event = {0};
  WplSite site;

  client->work->latency = (WplWireLatency){0};
  if (record->name >= WPL_WIRE_MAX_NAMES || !client->work->names[record->name].name)
    return FALSE;

  KernelName *name = &client->work->names[record->name];
  if (wpl_measured_is_expected (client, &record->work)) {
    site = describe_kernel (client, record, name);
    client->work->has_any = TRUE;
    if (wpl_measured_take_kernel (client, &record->work, &site))
      return TRUE;
  }

  gboolean kept = admit (client, &record->work, name->name);
  if (!record->work.unfinished && record->work.graph == 0)
    wpl_capture_count_launch (client, name->name, kept);
  if (kept) {
    site = describe_kernel (client, record, name);
    event.fields[WPL_FIELD_DETAIL] = describe_latency (client, latency, record->work.start_ns);
    add_work (client, &record->work, &site, &event);
  }
  return TRUE;
}

/* A newer CUPTI may know kinds that we do not. */
static uint32_t
known_or_0 (uint32_t kind, uint32_t n_known)
{
  return kind < n_known ? kind : 0;
}

static void
add_transfer (WplClient *client, const WplWireTransfer *record, WplSite site)
{
  site.flags = record->async ? WPL_SITE_ASYNC : 0;
  site.source_memory = known_or_0 (record->source_memory, WPL_N_MEMORY_KINDS);
  site.target_memory = known_or_0 (record->target_memory, WPL_N_MEMORY_KINDS);
  add_work (
      client, &record->work, &site,
      &(WplEvent){
          .fields = {
              [WPL_FIELD_BYTES] = (int64_t) record->bytes, [WPL_FIELD_COUNT] = record->count}});
}

gboolean
wpl_work_read_copy (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireTransfer *record = data;
  WplCopyKind kind = known_or_0 (record->copy_kind, WPL_N_COPY_KINDS);
  char name[32];

  g_strlcpy (g_stpcpy (name, "Memcpy "), wpl_copy_kind_get_id (kind),
             sizeof name - sizeof "Memcpy ");
  if (admit (client, &record->work, name))
    add_transfer (client, record,
                  (WplSite){WPL_KIND_MEMCPY, wpl_writer_intern_string (client->writer, name),
                            .copy_kind = kind});
  return TRUE;
}

gboolean
wpl_work_read_memset (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireTransfer *record = data;

  if (admit (client, &record->work, "Memset"))
    add_transfer (client, record,
                  (WplSite){WPL_KIND_MEMSET, wpl_writer_intern_string (client->writer, "Memset")});
  return TRUE;
}

static char *
list_unfinished (const WplWork *work)
{
  GString *list = g_string_new (NULL);
  guint n_named = MIN (work->unfinished->len, MAX_NAMED_UNFINISHED);

  for (guint i = 0; i < n_named; i++) {
    const Unfinished *launch = &g_array_index (work->unfinished, Unfinished, i);
    g_autofree char *valid = g_utf8_make_valid (launch->name, -1);
    g_autofree char *demangled = wpl_name_demangle (valid);
    g_autofree char *name = wpl_name_shorten (demangled);

    g_string_append (list, i > 0 ? ", " : "");
    g_string_append_printf (list, _ ("%s in stream %u"), name, launch->stream);
  }
  if (work->n_unfinished > n_named)
    g_string_append (list, ", …");
  return g_string_free (list, FALSE);
}

static WplProblem
count_unfinished (const WplWork *work, const char *kind, WplSeverity severity)
{
  return (WplProblem){kind, .severity = severity,
                      .count = (int64_t) MIN (work->n_unfinished, INT64_MAX)};
}

void
wpl_work_note_flush (WplClient *client, const WplWireFlushed *flush)
{
  WplWork *work = client->work;
  GArray *previous = work->unfinished;

  work->unfinished = work->arriving;
  work->arriving = g_array_set_size (previous, 0);
  work->n_unfinished = flush->n_unfinished;
  if (!flush->gave_up || work->n_unfinished == 0)
    return;

  g_autofree char *list = list_unfinished (work);
  wpl_client_report (client, count_unfinished (work, "stalled-launches", WPL_SEVERITY_LOSS),
                     _ ("GPU work kept back the records of other streams for longer than "
                        "WARPLINE_STALL_MS allows, so all that was unfinished then is left out: "
                        "%s. If the program hung, the first is the likely cause; if not, raise the "
                        "limit."),
                     list);
  work->n_unfinished = 0;
}

void
wpl_work_end (WplClient *client, const WplClientEnd *end)
{
  if (client->work->n_unfinished == 0)
    return;

  g_autofree char *list = list_unfinished (client->work);
  WplProblem problem = count_unfinished (client->work, "unfinished-launches", WPL_SEVERITY_WARNING);

  if (wpl_calls_saw_fatal_error (client))
    wpl_client_report (client, problem,
                       _ ("GPU work did not finish, because of the error. The first is the likely "
                          "cause: %s."),
                       list);
  else if (end->ending == WPL_ENDING_EXIT && !end->still_running)
    wpl_client_report (
        client, problem,
        _ ("The program exited before its GPU work had finished, so that work has no "
           "times: %s. Call cudaDeviceSynchronize() before it exits."),
        list);
  else if (end->flushed)
    wpl_client_report (
        client, problem,
        _ ("GPU work was launched and never finished. If the program hung, the first "
           "is the likely cause: %s."),
        list);
  else
    wpl_client_report (
        client, problem,
        _ ("GPU work was launched and not seen to finish: %s. If the program hung, "
           "the first is the likely cause. Those in other streams may have finished, "
           "but CUPTI reports a thread’s work in the order of its launches. To keep them, stop the "
           "program with Ctrl+C or SIGTERM, or record with WARPLINE_STALL_MS=100."),
        list);
}
