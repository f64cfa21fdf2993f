/* Each thread's allocations come in buffers of their own, and a running total needs them in order.
 * So they wait here until a flush says that no earlier one can follow. */
#include "collector/ingest/client.h"

#include "base/compare.h"

struct WplMemory {
  GArray *waiting;    /* WplWireAllocation */
  GHashTable *in_use; /* counter track → guint64 bytes */
};

WplMemory *
wpl_memory_new (void)
{
  WplMemory *memory = g_new (WplMemory, 1);

  memory->waiting = g_array_new (FALSE, FALSE, sizeof (WplWireAllocation));
  memory->in_use = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return memory;
}

void
wpl_memory_free (WplMemory *memory)
{
  g_array_unref (memory->waiting);
  g_hash_table_unref (memory->in_use);
  g_free (memory);
}

gboolean
wpl_memory_read_allocation (WplClient *client, const void *data, size_t extra_size)
{
  g_array_append_vals (client->memory->waiting, data, 1);
  return TRUE;
}

static void
write_total (WplClient *client, const WplWireAllocation *record, WplId device)
{
  const char *label = device ? "Memory in use" : "Pinned memory in use";
  WplEvent sample = {record->time_ns, record->time_ns};

  sample.track = wpl_client_intern_track (
      client, (WplTrack){WPL_TRACK_COUNTER, .device = device,
                         .label = wpl_writer_intern_string (client->writer, label),
                         .unit = wpl_writer_intern_string (client->writer, "B")});

  guint64 *bytes = g_hash_table_lookup (client->memory->in_use, GUINT_TO_POINTER (sample.track));
  if (!bytes) {
    bytes = g_new0 (guint64, 1);
    g_hash_table_insert (client->memory->in_use, GUINT_TO_POINTER (sample.track), bytes);
  }
  *bytes += (guint64) record->bytes;

  if (wpl_capture_keeps (client, record->time_ns)) {
    sample.site = wpl_client_intern_site (client, (WplSite){WPL_KIND_SAMPLE}, label);
    wpl_event_set_value (&sample, (double) MAX ((int64_t) *bytes, 0));
    wpl_client_add_event (client, &sample);
  }
}

static void
write_allocation (WplClient *client, const WplWireAllocation *record)
{
  WplMemoryKind kind = record->memory < WPL_N_MEMORY_KINDS ? record->memory : WPL_MEMORY_UNKNOWN;
  gboolean on_host = kind == WPL_MEMORY_PAGEABLE || kind == WPL_MEMORY_PINNED;
  WplId device = on_host ? 0 : wpl_places_intern_device (client, record->device);

  write_total (client, record, device);
  if (!wpl_capture_keeps (client, record->time_ns))
    return;
  wpl_client_add_event (
      client,
      &(WplEvent){
          .start_ns = record->time_ns,
          .end_ns = record->time_ns,
          .correlation = record->correlation,
          .track =
              wpl_client_intern_track (client, (WplTrack){WPL_TRACK_ALLOCATIONS, .device = device}),
          .site =
              wpl_client_intern_site (client, (WplSite){WPL_KIND_ALLOCATION, .target_memory = kind},
                                      record->bytes < 0 ? "Free" : "Allocate"),
          .fields =
              {[WPL_FIELD_BYTES] = record->bytes, [WPL_FIELD_ADDRESS] = (int64_t) record->address},
      });
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const WplWireAllocation *) a)->time_ns,
                      ((const WplWireAllocation *) b)->time_ns);
}

void
wpl_memory_write_until (WplClient *client, int64_t time_ns)
{
  GArray *waiting = client->memory->waiting;
  guint n = 0;

  g_array_sort (waiting, compare_times);
  while (n < waiting->len && g_array_index (waiting, WplWireAllocation, n).time_ns <= time_ns)
    write_allocation (client, &g_array_index (waiting, WplWireAllocation, n++));
  if (n > 0)
    g_array_remove_range (waiting, 0, n);
}

gboolean
wpl_memory_read_unified (WplClient *client, const void *data, size_t extra_size)
{
  static const struct {
    const char *name;
    WplSite site;
  } types[] = {
      [WPL_UNIFIED_TO_DEVICE] = {"Migration HtoD",
                                 {WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_HOST_TO_DEVICE}},
      [WPL_UNIFIED_TO_HOST] = {"Migration DtoH",
                               {WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_DEVICE_TO_HOST}},
      [WPL_UNIFIED_TO_PEER] = {"Migration DtoD",
                               {WPL_KIND_MIGRATION, .copy_kind = WPL_COPY_DEVICE_TO_DEVICE}},
      [WPL_UNIFIED_CPU_FAULT] = {"CPU page fault", {WPL_KIND_PAGE_FAULT}},
      [WPL_UNIFIED_GPU_FAULTS] = {"GPU page faults",
                                  {WPL_KIND_PAGE_FAULT, .flags = WPL_SITE_ON_GPU}},
  };
  const WplWireUnified *record = data;

  if (record->type >= G_N_ELEMENTS (types))
    return FALSE;
  if (!wpl_capture_keeps (client, record->start_ns))
    return TRUE;

  const WplSite *site = &types[record->type].site;
  WplId device =
      record->type == WPL_UNIFIED_CPU_FAULT ? 0 : wpl_places_intern_device (client, record->device);
  WplEvent event = {
      .start_ns = record->start_ns,
      .end_ns = record->end_ns,
      .track =
          wpl_client_intern_track (client, (WplTrack){WPL_TRACK_UNIFIED_MEMORY, .device = device}),
      .site = wpl_client_intern_site (client, *site, types[record->type].name),
  };
  event.fields[site->kind == WPL_KIND_MIGRATION ? WPL_FIELD_BYTES : WPL_FIELD_COUNT] =
      (int64_t) record->amount;
  event.fields[WPL_FIELD_ADDRESS] = (int64_t) record->address;
  wpl_client_add_event (client, &event);
  return TRUE;
}
