/* dump-trace FILE [--totals]: all that a trace holds as JSON, for the tests of recording. With
 * --totals, events are only counted, by kind and name. */
#include <stdio.h>

#include "base/text.h"
#include "query/cursor.h"

static const char *const field_keys[WPL_N_FIELDS] = {
    [WPL_FIELD_BYTES] = "bytes",     [WPL_FIELD_RESULT] = "result",
    [WPL_FIELD_GRAPH] = "graph",     [WPL_FIELD_GRAPH_NODE] = "node",
    [WPL_FIELD_STREAM] = "about",    [WPL_FIELD_CUDA_EVENT] = "event",
    [WPL_FIELD_SYNC_ID] = "sync_id", [WPL_FIELD_ADDRESS] = "address",
    [WPL_FIELD_COUNT] = "count",
};

static WplTrace *trace;
static GString *out;

static void
separate (void)
{
  if (!strchr ("[{", out->str[out->len - 1]))
    g_string_append_c (out, ',');
}

/* `key` is NULL for an element of an array. */
static void
open_value (const char *key, const char *start)
{
  separate ();
  if (key)
    g_string_append_printf (out, "\"%s\":", key);
  g_string_append (out, start);
}

static void
put_number (const char *key, int64_t value)
{
  open_value (key, "");
  wpl_text_append_integer (out, value);
}

static void
put_text (const char *key, const char *text)
{
  open_value (key, "");
  wpl_text_append_json (out, text ? text : "");
}

static void
put_string (const char *key, WplId string)
{
  put_text (key, wpl_trace_get_string (trace, string));
}

static void
put_list (const char *key, uint32_t n_items, void (*put_item) (uint32_t id))
{
  open_value (key, "[");
  for (uint32_t id = 1; id <= n_items; id++) {
    open_value (NULL, "{");
    put_item (id);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}

static void
put_process (uint32_t id)
{
  const WplProcess *process = wpl_trace_get_process (trace, id);
  g_autofree char *variables = g_strdup_printf ("process.%u.rank_variables", id);
  g_autofree char *cupti = g_strdup_printf ("process.%u.cupti", id);

  put_number ("pid", process->pid);
  put_number ("parent", process->parent_pid);
  put_number ("rank", process->rank);
  put_number ("status", process->exit_status);
  put_string ("name", process->name);
  put_string ("command", process->command);
  put_text ("variables", wpl_trace_get_meta (trace, variables));
  put_text ("cupti", wpl_trace_get_meta (trace, cupti));
}

static void
put_device (uint32_t id)
{
  const WplDevice *device = wpl_trace_get_device (trace, id);

  put_string ("name", device->name);
  put_string ("uuid", device->uuid);
  put_number ("sm_count", device->sm_count);
  put_number ("memory_bytes", device->memory_bytes);
}

static void
put_track (uint32_t id)
{
  const WplTrack *track = wpl_trace_get_track (trace, id);

  put_number ("process", track->process);
  put_number ("device", track->device);
  put_number ("context", track->context);
  put_number ("native_id", track->native_id);
  put_number ("flags", track->flags);
  put_number ("priority", track->priority);
  put_string ("label", track->label);
  put_string ("name", track->name);
}

static void
put_problem (uint32_t id)
{
  WplProblem problem = wpl_trace_get_problem (trace, id - 1);

  put_text ("kind", problem.kind);
  put_text ("message", problem.message);
  put_number ("count", problem.count);
  put_number ("process", problem.process);
}

static void
put_stack (WplId id)
{
  open_value ("stack", "[");
  for (; id != 0; id = wpl_trace_get_stack_frame (trace, id)->caller) {
    const WplStackFrame *frame = wpl_trace_get_stack_frame (trace, id);

    open_value (NULL, "{");
    put_string ("function", frame->function);
    put_string ("file", frame->file);
    put_number ("line", frame->line);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}

static void
put_site (WplId id)
{
  const WplSite *site = wpl_trace_get_site (trace, id);

  put_text ("kind", wpl_kind_get_id (site->kind));
  put_text ("name", wpl_trace_get_site_short_name (trace, id));
  put_string ("stored_name", site->name);
  put_number ("flags", site->flags);
  put_string ("category", site->category);
  put_number ("color", site->color);
  put_text ("from_memory", wpl_memory_kind_get_id (site->source_memory));
  put_text ("to_memory", wpl_memory_kind_get_id (site->target_memory));
  g_string_append_printf (out, ",\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u]", site->grid[0],
                          site->grid[1], site->grid[2], site->block[0], site->block[1],
                          site->block[2]);
  put_number ("registers", site->registers);
  put_number ("dynamic_shared_bytes", site->dynamic_shared_bytes);
}

static void
put_event (const WplEvent *event)
{
  open_value (NULL, "{");
  put_number ("site", event->site);
  put_number ("track", event->track);
  put_number ("start", event->start_ns);
  put_number ("end", event->end_ns);
  put_number ("depth", event->depth);
  put_number ("correlation", (int64_t) event->correlation);
  for (size_t i = 0; i < WPL_N_FIELDS; i++)
    if (field_keys[i])
      put_number (field_keys[i], event->fields[i]);
  open_value ("value", "");
  wpl_text_append_double (out, wpl_event_get_value (event));
  put_stack (event->fields[WPL_FIELD_STACK]);
  g_string_append_c (out, '}');
}

static void
put_events (gboolean only_totals)
{
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (trace, &(WplFilter) WPL_FILTER_ALL,
                      only_totals ? WPL_CURSOR_ANY_ORDER : WPL_CURSOR_FORWARD, NULL);
  uint32_t n_sites = wpl_trace_get_n_sites (trace);
  g_autofree int64_t *counts = g_new0 (int64_t, n_sites + 1);
  g_autofree int64_t *totals_ns = g_new0 (int64_t, n_sites + 1);
  WplEvent event;

  open_value ("events", "[");
  while (wpl_cursor_next (cursor, &event)) {
    counts[event.site]++;
    totals_ns[event.site] += wpl_event_get_duration (&event);
    if (!only_totals)
      put_event (&event);
  }
  g_string_append (out, "],\"totals\":[");
  for (uint32_t id = 1; id <= n_sites; id++) {
    separate ();
    g_string_append_printf (out, "[%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "]", counts[id],
                            totals_ns[id]);
  }
  g_string_append_c (out, ']');
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  trace = argc > 1 ? wpl_trace_open (argv[1], &error) : NULL;
  if (!trace) {
    g_printerr ("%s\n", error ? error->message : "Usage: dump-trace FILE [--totals]");
    return 2;
  }
  out = g_string_new ("{");
  put_list ("processes", wpl_trace_get_n_processes (trace), put_process);
  put_list ("devices", wpl_trace_get_n_devices (trace), put_device);
  put_list ("tracks", wpl_trace_get_n_tracks (trace), put_track);
  put_list ("sites", wpl_trace_get_n_sites (trace), put_site);
  put_events (argc > 2);
  put_list ("problems", wpl_trace_get_n_problems (trace), put_problem);
  printf ("%s}\n", out->str);
  return 0;
}
