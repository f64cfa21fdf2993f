/* A process numbers its devices, contexts and streams in its own way, and describes them in no
 * fixed order with their work. Only those that it uses reach the trace. */
#include "collector/ingest/client.h"

typedef struct {
  WplWireDevice description;
  char *name; /* NULL until it is described */
  WplId id;   /* 0 until it is used */
} Device;

typedef struct {
  guint64 key;
  WplWireStream description;
  WplId track;
} Stream;

struct WplPlaces {
  GHashTable *devices;      /* number → Device */
  GHashTable *contexts;     /* number → device number */
  GHashTable *streams;      /* key → Stream */
  GHashTable *stream_names; /* number → string id */
};

static void
free_device (gpointer device)
{
  g_free (((Device *) device)->name);
  g_free (device);
}

WplPlaces *
wpl_places_new (void)
{
  WplPlaces *places = g_new (WplPlaces, 1);

  places->devices = g_hash_table_new_full (NULL, NULL, NULL, free_device);
  places->contexts = g_hash_table_new (NULL, NULL);
  places->streams = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  places->stream_names = g_hash_table_new (NULL, NULL);
  return places;
}

void
wpl_places_free (WplPlaces *places)
{
  g_hash_table_unref (places->devices);
  g_hash_table_unref (places->contexts);
  g_hash_table_unref (places->streams);
  g_hash_table_unref (places->stream_names);
  g_free (places);
}

static Device *
ensure_device (WplPlaces *places, uint32_t number)
{
  Device *device = g_hash_table_lookup (places->devices, GUINT_TO_POINTER (number));

  if (!device) {
    device = g_new0 (Device, 1);
    device->description.device = number;
    g_hash_table_insert (places->devices, GUINT_TO_POINTER (number), device);
  }
  return device;
}

static char *
format_uuid (const WplWireDevice *device)
{
  GString *text = g_string_new (device->is_mig_instance ? "MIG" : "GPU");

  for (int i = 0; i < 16; i++)
    g_string_append_printf (text, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                            device->uuid[i]);
  return g_string_free (text, FALSE);
}

/* Processes that share a GPU share its entry, whatever number each knows it by. One whose work
 * came before the description keeps its own, because its tracks already lie there. */
static void
write_device (WplClient *client, Device *device)
{
  const WplWireDevice *known = &device->description;
  g_autofree char *uuid = device->name ? format_uuid (known) : NULL;
  WplId shared = uuid ? GPOINTER_TO_UINT (g_hash_table_lookup (client->run->devices, uuid)) : 0;

  if (shared != 0 && (device->id == 0 || device->id == shared)) {
    device->id = shared;
    return;
  }

  const WplDevice entry = {
      .name = wpl_writer_intern_string (client->writer, device->name),
      .uuid = wpl_writer_intern_string (client->writer, uuid),
      .host = client->run->host,
      .ordinal = (int32_t) known->device,
      .compute_major = known->compute_major,
      .compute_minor = known->compute_minor,
      .sm_count = known->sm_count,
      .warp_size = known->warp_size,
      .max_threads_per_sm = known->max_threads_per_sm,
      .max_threads_per_block = known->max_threads_per_block,
      .max_blocks_per_sm = known->max_blocks_per_sm,
      .registers_per_sm = known->registers_per_sm,
      .registers_per_block = known->registers_per_block,
      .shared_bytes_per_sm = known->shared_bytes_per_sm,
      .shared_bytes_per_block = known->shared_bytes_per_block,
      .copy_engines = known->copy_engines,
      .memory_bytes = known->memory_bytes,
      .l2_bytes = known->l2_bytes,
      .memory_bytes_per_s = known->memory_bytes_per_s,
      .clock_hz = known->clock_hz,
  };
  if (device->id == 0)
    device->id = wpl_writer_add_device (client->writer, &entry);
  else
    *wpl_writer_edit_device (client->writer, device->id) = entry;
  if (uuid && shared == 0)
    g_hash_table_insert (client->run->devices, g_steal_pointer (&uuid),
                         GUINT_TO_POINTER (device->id));
}

WplId
wpl_places_intern_device (WplClient *client, uint32_t number)
{
  Device *device = ensure_device (client->places, number);

  if (device->id == 0)
    write_device (client, device);
  return device->id;
}

gboolean
wpl_places_read_device (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireDevice *record = data;
  Device *device = ensure_device (client->places, record->device);

  /* A GPU that CUDA_VISIBLE_DEVICES hides may have the number of one that it shows. */
  if (device->name && (device->description.visible || !record->visible))
    return TRUE;
  g_free (device->name);
  device->name = g_strdup ((const char *) (record + 1));
  device->description = *record;
  if (device->id != 0)
    write_device (client, device);
  return TRUE;
}

gboolean
wpl_places_read_context (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireContext *record = data;

  g_hash_table_insert (client->places->contexts, GUINT_TO_POINTER (record->context),
                       GUINT_TO_POINTER (record->device));
  return TRUE;
}

gboolean
wpl_places_has_context (WplClient *client)
{
  return g_hash_table_size (client->places->contexts) > 0;
}

static gboolean
find_device_number (WplClient *client, uint32_t context, uint32_t *number)
{
  gpointer value = NULL;
  gboolean found = g_hash_table_lookup_extended (client->places->contexts,
                                                 GUINT_TO_POINTER (context), NULL, &value);

  *number = GPOINTER_TO_UINT (value);
  return found && ensure_device (client->places, *number)->name != NULL;
}

gboolean
wpl_places_awaits_device (WplClient *client, uint32_t context)
{
  uint32_t number;

  return context != 0 && !find_device_number (client, context, &number);
}

WplId
wpl_places_find_device (WplClient *client, uint32_t context)
{
  uint32_t number;

  return find_device_number (client, context, &number) ? wpl_places_intern_device (client, number)
                                                       : 0;
}

static Stream *
ensure_stream (WplPlaces *places, uint32_t context, uint32_t number)
{
  guint64 key = (guint64) context << 32 | number;
  Stream *stream = g_hash_table_lookup (places->streams, &key);

  if (!stream) {
    stream = g_new (Stream, 1);
    *stream = (Stream){key, {context, number}};
    g_hash_table_insert (places->streams, &stream->key, stream);
  }
  return stream;
}

static void
write_stream (WplClient *client, const Stream *stream)
{
  static const WplTrackFlags flags[] = {
      [WPL_STREAM_BLOCKING] = WPL_TRACK_BLOCKING,
      [WPL_STREAM_NON_BLOCKING] = WPL_TRACK_NON_BLOCKING,
      [WPL_STREAM_DEFAULT] = WPL_TRACK_DEFAULT_STREAM,
  };

  if (stream->track == 0)
    return;
  WplTrack *track = wpl_writer_edit_track (client->writer, stream->track);
  track->flags = flags[stream->description.type];
  track->priority = stream->description.priority;
  track->name = GPOINTER_TO_UINT (g_hash_table_lookup (
      client->places->stream_names, GUINT_TO_POINTER (stream->description.stream)));
}

WplId
wpl_places_intern_stream (WplClient *client, uint32_t device, uint32_t context, uint32_t number)
{
  Stream *stream = ensure_stream (client->places, context, number);

  if (G_UNLIKELY (stream->track == 0)) {
    stream->track = wpl_client_intern_track (
        client, (WplTrack){WPL_TRACK_STREAM, .device = wpl_places_intern_device (client, device),
                           .context = context, .native_id = number});
    write_stream (client, stream);
  }
  return stream->track;
}

/* CUPTI has numbered streams across contexts so far, but does not promise to. NULL if the number
 * is not that of exactly one. */
static Stream *
find_by_number (WplPlaces *places, uint32_t number)
{
  GHashTableIter iter;
  gpointer stream;
  Stream *found = NULL;

  g_hash_table_iter_init (&iter, places->streams);
  while (g_hash_table_iter_next (&iter, NULL, &stream)) {
    if (((Stream *) stream)->description.stream != number)
      continue;
    if (found)
      return NULL;
    found = stream;
  }
  return found;
}

WplId
wpl_places_find_stream (WplClient *client, uint32_t context, uint32_t number)
{
  const Stream *stream = context == 0 ? find_by_number (client->places, number) : NULL;
  uint32_t device;

  if (stream)
    context = stream->description.context;
  if (number == 0 || !find_device_number (client, context, &device))
    return 0;
  return wpl_places_intern_stream (client, device, context, number);
}

gboolean
wpl_places_read_stream (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireStream *record = data;

  if (record->type > WPL_STREAM_DEFAULT)
    return FALSE;
  Stream *stream = ensure_stream (client->places, record->context, record->stream);
  stream->description = *record;
  write_stream (client, stream);
  return TRUE;
}

gboolean
wpl_places_read_stream_name (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireName *record = data;
  WplId name = wpl_writer_intern_string (client->writer, (const char *) (record + 1));
  const Stream *stream = find_by_number (client->places, record->id);

  g_hash_table_insert (client->places->stream_names, GUINT_TO_POINTER (record->id),
                       GUINT_TO_POINTER (name));
  if (stream)
    write_stream (client, stream);
  return TRUE;
}
