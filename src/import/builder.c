#include "import/builder.h"

#include <glib/gi18n-lib.h>

#include "import/id-map.h"

struct WplBuilder {
  WplImporter *importer;
  WplWriter *writer;
  WplIdMap *processes;
  WplIdMap *devices;
  WplIdMap *devices_by_uuid;
  GHashTable *stream_descriptions;
  WplId newest_stream;
  WplTrack last_thread;
  WplId last_thread_id;
  WplIdMap *default_names;
  GArray *unfinished;
  int64_t last_ns;
};

WplBuilder *
wpl_builder_new (WplImporter *importer)
{
  WplBuilder *builder = g_new0 (WplBuilder, 1);

  builder->importer = importer;
  builder->writer = importer->writer;
  builder->processes = wpl_id_map_new ();
  builder->devices = wpl_id_map_new ();
  builder->devices_by_uuid = wpl_id_map_new ();
  builder->stream_descriptions = g_hash_table_new_full (wpl_id_hash, NULL, NULL, g_free);
  builder->default_names = wpl_id_map_new ();
  builder->unfinished = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  builder->last_ns = INT64_MIN;
  return builder;
}

void
wpl_builder_free (WplBuilder *builder)
{
  wpl_id_map_free (builder->processes);
  wpl_id_map_free (builder->devices);
  wpl_id_map_free (builder->devices_by_uuid);
  g_hash_table_unref (builder->stream_descriptions);
  wpl_id_map_free (builder->default_names);
  g_array_unref (builder->unfinished);
  g_free (builder);
}

WplImporter *
wpl_builder_get_importer (WplBuilder *builder)
{
  return builder->importer;
}

WplId
wpl_builder_find_process (WplBuilder *builder, int64_t key)
{
  return wpl_id_map_get (builder->processes, key);
}

WplId
wpl_builder_get_process (WplBuilder *builder, int64_t key, int64_t pid)
{
  WplId id = wpl_builder_find_process (builder, key);

  if (!id) {
    WplProcess process = WPL_PROCESS_INIT;

    process.pid = pid;
    id = wpl_writer_add_process (builder->writer, &process);
    wpl_id_map_set (builder->processes, key, id);
  }
  return id;
}

void
wpl_builder_set_command (WplBuilder *builder, WplId process, const char *command)
{
  g_autofree char *program = g_strndup (command, strcspn (command, " "));
  g_autofree char *base = g_path_get_basename (program);
  WplId name = wpl_builder_intern (builder, base);
  WplId whole = wpl_builder_intern (builder, command);
  WplProcess *edited = wpl_writer_edit_process (builder->writer, process);

  edited->name = name;
  edited->command = whole;
  if (process == 1)
    wpl_writer_set_meta (builder->writer, WPL_META_COMMAND, command);
}

void
wpl_builder_alias_device (WplBuilder *builder, WplId process, uint32_t ordinal, WplId device)
{
  wpl_id_map_set (builder->devices, wpl_id_pair (process, ordinal), device);
}

WplId
wpl_builder_add_device (WplBuilder *builder, WplId process, const WplDevice *device)
{
  WplId id = device->uuid ? wpl_id_map_get (builder->devices_by_uuid, device->uuid) : 0;

  if (!id)
    id = wpl_writer_add_device (builder->writer, device);
  wpl_id_map_set (builder->devices_by_uuid, device->uuid, id);
  wpl_builder_alias_device (builder, process, device->ordinal, id);
  return id;
}

WplId
wpl_builder_find_device (WplBuilder *builder, WplId process, uint32_t ordinal)
{
  WplId id = wpl_id_map_get (builder->devices, wpl_id_pair (process, ordinal));

  return id ? id : wpl_id_map_get (builder->devices, wpl_id_pair (0, ordinal));
}

WplId
wpl_builder_get_device (WplBuilder *builder, WplId process, uint32_t ordinal)
{
  WplId id = wpl_builder_find_device (builder, process, ordinal);

  return id ? id : wpl_builder_add_device (builder, 0, &(WplDevice){.ordinal = (int32_t) ordinal});
}

WplTrack *
wpl_builder_describe_stream (WplBuilder *builder, WplId process, uint32_t stream)
{
  gpointer key = GSIZE_TO_POINTER (wpl_id_pair (process, stream));
  WplTrack *description = g_hash_table_lookup (builder->stream_descriptions, key);

  if (!description) {
    description = g_new0 (WplTrack, 1);
    g_hash_table_insert (builder->stream_descriptions, key, description);
  }
  return description;
}

WplId
wpl_builder_get_stream (WplBuilder *builder, WplId process, WplId device, uint32_t context,
                        uint32_t stream)
{
  WplTrack identity = {WPL_TRACK_STREAM, process, device, context, stream};
  WplId id = wpl_writer_intern_track (builder->writer, &identity);

  if (id > builder->newest_stream) {
    const WplTrack *description = wpl_builder_describe_stream (builder, process, stream);
    WplTrack *track = wpl_writer_edit_track (builder->writer, id);

    track->name = description->name;
    track->flags = description->flags;
    track->priority = description->priority;
    builder->newest_stream = id;
  }
  return id;
}

WplId
wpl_builder_get_thread_track (WplBuilder *builder, WplTrackKind kind, WplId process, int64_t thread,
                              WplId label)
{
  WplTrack track = {.kind = kind, .process = process, .native_id = thread, .label = label};
  WplTrack *last = &builder->last_thread;

  /* A thread's records come in long stretches. */
  if (!builder->last_thread_id || last->kind != kind || last->process != process ||
      last->native_id != thread || last->label != label) {
    *last = track;
    builder->last_thread_id = wpl_writer_intern_track (builder->writer, &track);
  }
  return builder->last_thread_id;
}

WplId
wpl_builder_get_device_track (WplBuilder *builder, WplTrackKind kind, WplId process, WplId device)
{
  WplTrack track = {.kind = kind, .process = process, .device = device};

  return wpl_writer_intern_track (builder->writer, &track);
}

WplId
wpl_builder_intern (WplBuilder *builder, const char *text)
{
  return wpl_writer_intern_string (builder->writer, text);
}

WplId
wpl_builder_intern_printf (WplBuilder *builder, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return wpl_builder_intern (builder, text);
}

WplId
wpl_builder_intern_call (WplBuilder *builder, const char *name)
{
  g_autofree char *plain = g_strdup (name);
  char *to = plain;

  for (const char *from = name; *from;) {
    size_t digits = g_str_has_prefix (from, "_v") ? strspn (from + 2, "0123456789") : 0;

    if (digits > 0 && (from[2 + digits] == '\0' || from[2 + digits] == '_'))
      from += 2 + digits;
    else
      *to++ = *from++;
  }
  *to = '\0';
  return wpl_builder_intern (builder, plain);
}

static WplId
make_default_name (WplBuilder *builder, const WplSite *site)
{
  static const char *const syncs[WPL_N_SYNC_KINDS] = {"Sync", "Event sync", "Stream wait",
                                                      "Stream sync", "Context sync"};
  const char *direction = wpl_copy_kind_get_id (site->copy_kind);

  switch (site->kind) {
  case WPL_KIND_MEMCPY:
    return site->copy_kind ? wpl_builder_intern_printf (builder, "Memcpy %s", direction)
                           : wpl_builder_intern (builder, "Memcpy");
  case WPL_KIND_MIGRATION:
    return wpl_builder_intern_printf (builder, "Migration %s", direction);
  case WPL_KIND_MEMSET:
    return wpl_builder_intern (builder, "Memset");
  case WPL_KIND_SYNC:
    return wpl_builder_intern (builder, syncs[site->sync_kind]);
  case WPL_KIND_EVENT_RECORD:
    return wpl_builder_intern (builder, "Event record");
  case WPL_KIND_PAGE_FAULT:
    return wpl_builder_intern (builder, site->flags & WPL_SITE_ON_GPU ? "GPU page faults"
                                                                      : "CPU page fault");
  case WPL_KIND_GRAPH:
    return wpl_builder_intern (builder, "Graph launch");
  default:
    return wpl_builder_intern (builder, "(unnamed)");
  }
}

static WplId
intern_site (WplBuilder *builder, const WplSite *site)
{
  WplSite named;
  int64_t key;

  if (site->name)
    return wpl_writer_intern_site (builder->writer, site);
  named = *site;
  key = wpl_id_pair (site->flags, site->kind << 16 | site->copy_kind << 8 | site->sync_kind);
  named.name = wpl_id_map_get (builder->default_names, key);
  if (!named.name) {
    named.name = make_default_name (builder, site);
    wpl_id_map_set (builder->default_names, key, named.name);
  }
  return wpl_writer_intern_site (builder->writer, &named);
}

void
wpl_builder_add (WplBuilder *builder, WplEvent *event, const WplSite *site)
{
  event->site = intern_site (builder, site);
  if (event->start_ns <= event->end_ns && event->end_ns <= WPL_TIME_LIMIT_NS)
    builder->last_ns = MAX (builder->last_ns, event->end_ns);
  wpl_writer_add_event (builder->writer, event);
}

void
wpl_builder_add_unfinished (WplBuilder *builder, const WplEvent *event, const WplSite *site)
{
  WplSite flagged = *site;
  WplEvent open = *event;

  flagged.flags |= WPL_SITE_UNFINISHED;
  open.site = intern_site (builder, &flagged);
  g_array_append_val (builder->unfinished, open);
}

void
wpl_builder_count_lone_ends (WplBuilder *builder, int64_t count)
{
  wpl_importer_add_problem (builder->importer, WPL_SEVERITY_WARNING, "unmatched-range-ends", count,
                            _ ("Some NVTX ranges ended whose start is not in the file, so they are "
                               "left out. They may have begun before the recording did."));
}

void
wpl_builder_add_sample (WplBuilder *builder, WplId device, const char *label, const char *unit,
                        int64_t time_ns, double value)
{
  WplSite site = {.kind = WPL_KIND_SAMPLE, .name = wpl_builder_intern (builder, label)};
  WplTrack track = {.kind = WPL_TRACK_COUNTER,
                    .device = device,
                    .label = site.name,
                    .unit = wpl_builder_intern (builder, unit)};
  WplEvent event = {time_ns, time_ns, .track = wpl_writer_intern_track (builder->writer, &track)};

  wpl_event_set_value (&event, value);
  wpl_builder_add (builder, &event, &site);
}

void
wpl_builder_finish (WplBuilder *builder)
{
  for (guint i = 0; i < builder->unfinished->len; i++) {
    WplEvent *event = &g_array_index (builder->unfinished, WplEvent, i);

    event->end_ns = MAX (event->start_ns, builder->last_ns);
    wpl_writer_add_event (builder->writer, event);
  }
  wpl_importer_add_problem (builder->importer, WPL_SEVERITY_WARNING, "unfinished-ranges",
                            builder->unfinished->len,
                            _ ("Some NVTX ranges were still open when the recording stopped. They "
                               "are drawn up to its end."));
}
