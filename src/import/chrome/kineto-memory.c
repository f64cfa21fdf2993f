#include "import/chrome/kineto-memory.h"

#define DEVICE_TYPE_CPU 0

static void
intern_words (WplKinetoMemory *memory, WplWriter *writer)
{
  memory->allocation_name = wpl_writer_intern_string (writer, "Tensor allocation");
  memory->release_name = wpl_writer_intern_string (writer, "Tensor release");
  memory->allocated_label = wpl_writer_intern_string (writer, "Tensor memory");
  memory->reserved_label = wpl_writer_intern_string (writer, "Reserved memory");
  memory->unit = wpl_writer_intern_string (writer, "B");
}

static void
add_samples (WplKinetoMemory *memory, WplChrome *chrome, const WplTrack *place, WplId place_id)
{
  int64_t allocated = wpl_chrome_int_arg (chrome, WPL_KEY_MEMORY_ALLOCATED, -1);
  int64_t reserved = wpl_chrome_int_arg (chrome, WPL_KEY_MEMORY_RESERVED, -1);
  WplTrack counter = {WPL_TRACK_COUNTER, place->process, place->device, .unit = memory->unit};

  counter.label = memory->allocated_label;
  if (allocated >= 0)
    wpl_chrome_add_sample (chrome, &counter, (double) allocated);

  /* Only a GPU has a reserve, and it seldom changes. */
  if (reserved < 0 || place->device == 0 ||
      (reserved == memory->reserved_bytes && place_id == memory->reserved_track))
    return;
  counter.label = memory->reserved_label;
  wpl_chrome_add_sample (chrome, &counter, (double) reserved);
  memory->reserved_track = place_id;
  memory->reserved_bytes = reserved;
}

void
wpl_kineto_memory_read (WplKinetoMemory *memory, WplChrome *chrome, WplId process)
{
  int64_t bytes = wpl_chrome_int_arg (chrome, WPL_KEY_MEMORY_BYTES, 0);
  WplTrack track = {WPL_TRACK_ALLOCATIONS, process};
  WplSite site = {.kind = WPL_KIND_ALLOCATION};
  WplEvent event = {
      .fields[WPL_FIELD_BYTES] = bytes,
      .fields[WPL_FIELD_ADDRESS] = wpl_chrome_int_arg (chrome, WPL_KEY_MEMORY_ADDRESS, 0),
  };

  if (memory->unit == 0)
    intern_words (memory, chrome->writer);
  if (wpl_chrome_int_arg (chrome, WPL_KEY_MEMORY_DEVICE_TYPE, 0) != DEVICE_TYPE_CPU) {
    track.device =
        wpl_chrome_get_device (chrome, wpl_chrome_int_arg (chrome, WPL_KEY_MEMORY_DEVICE, 0));
    site.target_memory = WPL_MEMORY_DEVICE;
  }
  site.name = bytes < 0 ? memory->release_name : memory->allocation_name;
  event.track = wpl_chrome_intern_track (chrome, &track);
  wpl_chrome_add (chrome, &site, &event);
  add_samples (memory, chrome, &track, event.track);
}
