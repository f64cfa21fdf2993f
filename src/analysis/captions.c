#include "analysis/captions.h"

#include <glib/gi18n-lib.h>

static const char *
look_up (const char *const *labels, size_t count, uint32_t index)
{
  return index < count && labels[index] != NULL ? _ (labels[index]) : NULL;
}

const char *
wpl_caption_kind (WplKind kind)
{
  static const char *const labels[] = {
      [WPL_KIND_KERNEL] = N_ ("Kernel"),
      [WPL_KIND_MEMCPY] = N_ ("Copy"),
      [WPL_KIND_MEMSET] = N_ ("Memset"),
      [WPL_KIND_RUNTIME_CALL] = N_ ("Runtime call"),
      [WPL_KIND_DRIVER_CALL] = N_ ("Driver call"),
      [WPL_KIND_RANGE] = N_ ("Range"),
      [WPL_KIND_MARK] = N_ ("Mark"),
      [WPL_KIND_OPERATOR] = N_ ("Operator"),
      [WPL_KIND_PYTHON] = N_ ("Python call"),
      [WPL_KIND_SYNC] = N_ ("Wait"),
      [WPL_KIND_EVENT_RECORD] = N_ ("Event record"),
      [WPL_KIND_OVERHEAD] = N_ ("Overhead"),
      [WPL_KIND_MIGRATION] = N_ ("Migration"),
      [WPL_KIND_PAGE_FAULT] = N_ ("Page faults"),
      [WPL_KIND_ALLOCATION] = N_ ("Allocation"),
      [WPL_KIND_SAMPLE] = N_ ("Sample"),
      [WPL_KIND_DIRECTIVE] = N_ ("Directive"),
      [WPL_KIND_GPU_RANGE] = N_ ("GPU range"),
      [WPL_KIND_GRAPH] = N_ ("Graph launch"),
      [WPL_KIND_BUSY] = N_ ("Busy time"),
  };
  const char *label = look_up (labels, G_N_ELEMENTS (labels), kind);

  return label != NULL ? label : _ ("Event");
}

const char *
wpl_caption_copy_kind (WplCopyKind kind)
{
  static const char *const labels[] = {
      [WPL_COPY_HOST_TO_DEVICE] = N_ ("Host to device"),
      [WPL_COPY_DEVICE_TO_HOST] = N_ ("Device to host"),
      [WPL_COPY_HOST_TO_ARRAY] = N_ ("Host to array"),
      [WPL_COPY_ARRAY_TO_HOST] = N_ ("Array to host"),
      [WPL_COPY_ARRAY_TO_ARRAY] = N_ ("Array to array"),
      [WPL_COPY_ARRAY_TO_DEVICE] = N_ ("Array to device"),
      [WPL_COPY_DEVICE_TO_ARRAY] = N_ ("Device to array"),
      [WPL_COPY_DEVICE_TO_DEVICE] = N_ ("Device to device"),
      [WPL_COPY_HOST_TO_HOST] = N_ ("Host to host"),
      [WPL_COPY_PEER_TO_PEER] = N_ ("GPU to GPU"),
  };
  const char *label = look_up (labels, G_N_ELEMENTS (labels), kind);

  return label != NULL ? label : _ ("Unknown direction");
}

const char *
wpl_caption_memory_kind (WplMemoryKind kind)
{
  static const char *const labels[] = {
      [WPL_MEMORY_PAGEABLE] = N_ ("Pageable memory"),
      [WPL_MEMORY_PINNED] = N_ ("Pinned memory"),
      [WPL_MEMORY_DEVICE] = N_ ("Device memory"),
      [WPL_MEMORY_ARRAY] = N_ ("CUDA array"),
      [WPL_MEMORY_MANAGED] = N_ ("Managed memory"),
      [WPL_MEMORY_DEVICE_STATIC] = N_ ("Static device memory"),
      [WPL_MEMORY_MANAGED_STATIC] = N_ ("Static managed memory"),
  };

  return look_up (labels, G_N_ELEMENTS (labels), kind);
}

/* Says whose a GPU is, where its number alone does not tell it from another. Otherwise NULL. */
static char *
dup_device_owner (const WplTrace *trace, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (trace, id);
  gboolean is_ambiguous = FALSE;

  for (WplId other = 1; other <= wpl_trace_get_n_devices (trace); other++)
    is_ambiguous |=
        other != id && (wpl_trace_get_device (trace, other)->ordinal == device->ordinal ||
                        wpl_trace_get_device (trace, other)->host != device->host);
  for (WplId t = 1; is_ambiguous && t <= wpl_trace_get_n_tracks (trace); t++) {
    const WplTrack *track = wpl_trace_get_track (trace, t);
    int32_t rank = wpl_trace_get_process (trace, track->process)->rank;

    if (track->device == id && track->kind == WPL_TRACK_STREAM && track->process && rank >= 0)
      return g_strdup_printf (_ ("rank %d"), rank);
  }
  return is_ambiguous && device->host ? g_strdup (wpl_trace_get_string (trace, device->host))
                                      : NULL;
}

char *
wpl_caption_device_number (const WplTrace *trace, WplId device)
{
  g_autofree char *owner = dup_device_owner (trace, device);
  g_autofree char *number =
      g_strdup_printf (_ ("GPU %d"), wpl_trace_get_device (trace, device)->ordinal);

  return owner ? g_strdup_printf ("%s (%s)", number, owner) : g_steal_pointer (&number);
}

char *
wpl_caption_device (const WplTrace *trace, WplId device)
{
  const WplDevice *gpu = wpl_trace_get_device (trace, device);
  g_autofree char *owner = dup_device_owner (trace, device);

  if (gpu->name == 0)
    return wpl_caption_device_number (trace, device);
  return g_strdup_printf ("%s (%d%s%s)", wpl_trace_get_string (trace, gpu->name), gpu->ordinal,
                          owner ? ", " : "", owner ? owner : "");
}

char *
wpl_caption_process (const WplTrace *trace, WplId process)
{
  const WplProcess *program = wpl_trace_get_process (trace, process);

  if (program->name == 0)
    return g_strdup_printf (_ ("Process %lld"), (long long) program->pid);
  return g_strdup_printf ("%s (%lld)", wpl_trace_get_string (trace, program->name),
                          (long long) program->pid);
}

static char *
label_track_alone (const WplTrace *trace, const WplTrack *track)
{
  switch (track->kind) {
  case WPL_TRACK_STREAM:
  case WPL_TRACK_GPU_RANGES:
    if (track->flags & WPL_TRACK_DEFAULT_STREAM)
      return g_strdup (_ ("Default stream"));
    if (track->native_id < 0)
      return g_strdup (_ ("All streams"));
    return g_strdup_printf (_ ("Stream %lld"), (long long) track->native_id);
  case WPL_TRACK_SYNC:
    return g_strdup (_ ("Synchronisation"));
  case WPL_TRACK_UNIFIED_MEMORY:
    return g_strdup (_ ("Unified memory"));
  case WPL_TRACK_ALLOCATIONS:
    return g_strdup (_ ("Allocations"));
  case WPL_TRACK_COUNTER:
    return g_strdup (wpl_trace_get_string (trace, track->label));
  case WPL_TRACK_GRAPHS:
    return g_strdup (_ ("Graphs"));
  case WPL_TRACK_BUSY:
    return g_strdup (_ ("GPU busy"));
  case WPL_TRACK_COPIES:
    return g_strdup (wpl_caption_copy_kind ((WplCopyKind) track->native_id));
  default:
    return g_strdup_printf (_ ("Thread %lld"), (long long) track->native_id);
  }
}

char *
wpl_caption_track (const WplTrace *trace, WplId track)
{
  const WplTrack *about = wpl_trace_get_track (trace, track);
  g_autofree char *alone = label_track_alone (trace, about);
  GString *label = g_string_new (NULL);

  if (about->device != 0 && wpl_trace_get_n_devices (trace) > 1) {
    g_string_append_printf (label, _ ("GPU %d"),
                            wpl_trace_get_device (trace, about->device)->ordinal);
    g_string_append (label, " · ");
  }
  g_string_append (label, alone);
  if (about->name != 0)
    g_string_append_printf (label, " (%s)", wpl_trace_get_string (trace, about->name));
  return g_string_free (label, FALSE);
}

char *
wpl_caption_dimensions (const uint32_t size[3])
{
  if (size[0] == 0)
    return NULL;
  if (size[2] > 1)
    return g_strdup_printf ("%u × %u × %u", size[0], size[1], size[2]);
  if (size[1] > 1)
    return g_strdup_printf ("%u × %u", size[0], size[1]);
  return g_strdup_printf ("%u", size[0]);
}

char *
wpl_caption_limiters (const WplOccupancy *occupancy)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < WPL_N_LIMITERS; i++)
    if (wpl_occupancy_is_limited_by (occupancy, i))
      g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", wpl_limiter_get_label (i));
  return g_string_free (text, text->len == 0);
}
