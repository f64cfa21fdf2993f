/* Migrations and page faults of unified memory, by device. */
#include "cli/nvprof/sections.h"
#include "import/nvprof/ids.h"

typedef enum {
  ROW_TO_DEVICE,
  ROW_TO_HOST,
  ROW_FAULT_GROUPS,
  ROW_THROTTLES,
  ROW_THRASHES,
  ROW_MAPPED_FROM,
  ROW_MAPPED_TO,
  ROW_FROM_PEER,
  ROW_TO_PEER,
  N_ROWS
} Row;

static const struct {
  const char *name;
  gboolean has_size;
  gboolean has_time;
} rows[N_ROWS] = {
    {"Host To Device", TRUE, TRUE},
    {"Device To Host", TRUE, TRUE},
    {"Gpu page fault groups", FALSE, TRUE},
    {"Page throttles", FALSE, TRUE},
    {"Memory thrashes", TRUE, FALSE},
    {"Remote mapping from device", TRUE, FALSE},
    {"Remote mapping to device", TRUE, FALSE},
    {"Transfers from Device", TRUE, TRUE},
    {"Transfers to Device", TRUE, TRUE},
};

typedef struct {
  WplTally sizes; /* with bytes in the place of nanoseconds */
  int64_t total_ns;
} Traffic;

typedef struct {
  const WplView *view;
  WplId only_device;
  Traffic (*traffic)[N_ROWS]; /* by device; the first is the CPU's */
  int64_t n_cpu_faults;
} Unified;

WplPageMark
wpl_view_get_page_mark (const WplView *view, const WplEvent *event)
{
  static const char *const names[] = {NULL, WPL_NVPROF_THRASHING, WPL_NVPROF_THROTTLING,
                                      WPL_NVPROF_REMOTE_MAP};

  if (wpl_view_get_track (view, event)->kind == WPL_TRACK_UNIFIED_MEMORY)
    for (WplPageMark mark = 1; mark < G_N_ELEMENTS (names); mark++)
      if (g_str_equal (wpl_view_get_site_name (view, event->site), names[mark]))
        return mark;
  return WPL_PAGE_MARK_NONE;
}

gboolean
wpl_view_is_thrashing_on (const WplView *view, const WplEvent *event, WplId device)
{
  int64_t mask = wpl_view_get_detail_number (view, event, device ? "device mask" : "on CPU");
  uint32_t bit = device ? (uint32_t) wpl_trace_get_device (view->trace, device)->ordinal : 0;

  return mask > 0 && bit < 32 && (mask >> bit & 1);
}

static void
count (Unified *unified, WplId device, Row row, const WplEvent *event)
{
  Traffic *traffic = &unified->traffic[device][row];

  wpl_tally_add (&traffic->sizes, event->fields[WPL_FIELD_BYTES], 0);
  traffic->total_ns += wpl_event_get_duration (event);
}

static WplId
find_end (const WplView *view, const WplEvent *event, const char *key)
{
  return wpl_view_find_device (view, wpl_view_get_detail_number (view, event, key));
}

static void
count_event (Unified *unified, const WplEvent *event)
{
  const WplView *view = unified->view;
  const WplSite *site = wpl_view_get_site (view, event);
  WplId device = wpl_view_get_track (view, event)->device;
  WplPageMark mark = wpl_view_get_page_mark (view, event);

  if (site->kind == WPL_KIND_PAGE_FAULT && !(site->flags & WPL_SITE_ON_GPU)) {
    unified->n_cpu_faults += MAX (event->fields[WPL_FIELD_COUNT], 1);
  } else if (site->kind == WPL_KIND_PAGE_FAULT) {
    count (unified, device, ROW_FAULT_GROUPS, event);
  } else if (mark == WPL_PAGE_MARK_REMOTE_MAP) {
    count (unified, find_end (view, event, "source device"), ROW_MAPPED_FROM, event);
    count (unified, find_end (view, event, "target device"), ROW_MAPPED_TO, event);
  } else if (mark == WPL_PAGE_MARK_THROTTLING) {
    count (unified, device, ROW_THROTTLES, event);
  } else if (mark == WPL_PAGE_MARK_THRASHING) {
    for (WplId id = 0; id <= wpl_trace_get_n_devices (view->trace); id++)
      if (wpl_view_is_thrashing_on (view, event, id))
        count (unified, id, ROW_THRASHES, event);
  } else if (site->copy_kind == WPL_COPY_DEVICE_TO_DEVICE) {
    count (unified, device, ROW_FROM_PEER, event);
    count (unified, find_end (view, event, "target device"), ROW_TO_PEER, event);
  } else if (site->kind == WPL_KIND_MIGRATION) {
    count (unified, device,
           site->copy_kind == WPL_COPY_HOST_TO_DEVICE ? ROW_TO_DEVICE : ROW_TO_HOST, event);
  }
}

static void
add_row (WplListing *listing, const WplView *view, const char *device, Row row,
         const Traffic *traffic)
{
  const WplTally *sizes = &traffic->sizes;
  WplValue values[] = {
      wpl_value_text (device),
      wpl_value_count (sizes->count),
      wpl_value_bytes (sizes->total_ns / sizes->count),
      wpl_value_bytes (sizes->min_ns),
      wpl_value_bytes (sizes->max_ns),
      wpl_value_bytes (sizes->total_ns),
      rows[row].has_time ? wpl_value_duration (traffic->total_ns) : wpl_value_none (),
      wpl_value_text (rows[row].name),
  };

  for (int i = 2; i <= 5 && !rows[row].has_size; i++)
    values[i] = wpl_value_none ();
  /* nvprof slips here, and scripts have learnt where the count is in listings of its files. */
  if (!rows[row].has_size && view->is_from_nvprof && view->printer->csv) {
    values[1] = wpl_value_none ();
    values[5] = wpl_value_bytes (sizes->count);
  }
  wpl_listing_add_row (listing, values);
}

static void
add_rows (WplListing *listing, gconstpointer data)
{
  const Unified *unified = data;
  const WplView *view = unified->view;

  for (WplId device = 1; device <= wpl_trace_get_n_devices (view->trace); device++) {
    const char *name = wpl_view_get_device_name (view, device);
    gboolean is_introduced = view->printer->csv;

    for (Row row = 0; row < N_ROWS; row++) {
      if (unified->traffic[device][row].sizes.count == 0 ||
          (unified->only_device && unified->only_device != device))
        continue;
      if (!is_introduced) {
        wpl_listing_add_caption (listing, "Device \"%s\"", name);
        wpl_listing_add_header (listing);
        is_introduced = TRUE;
      }
      add_row (listing, view, name, row, &unified->traffic[device][row]);
    }
  }
}

static void
print_cpu_total (WplPrinter *printer, const char *what, int64_t total)
{
  if (total > 0)
    wpl_printer_add_line (printer, "Total CPU %s: %" G_GINT64_FORMAT, what, total);
}

void
wpl_print_unified_summary (const WplView *view, WplId device)
{
  static const WplListingColumn columns[] = {
      {"Device", .flags = WPL_LISTING_CSV_ONLY},
      {"Count", 8},
      {"Avg Size", 8, .flags = WPL_LISTING_OWN_UNITS},
      {"Min Size", 8, .flags = WPL_LISTING_OWN_UNITS},
      {"Max Size", 8, .flags = WPL_LISTING_OWN_UNITS},
      {"Total Size", 10, .flags = WPL_LISTING_OWN_UNITS},
      {"Total Time", 10, .flags = WPL_LISTING_OWN_UNITS},
      {"Name", 4, .csv_title = ""},
  };
  size_t n_devices = wpl_trace_get_n_devices (view->trace);
  g_autofree void *memory = g_new0 (Traffic, (n_devices + 1) * N_ROWS);
  Unified unified = {view, device, memory};
  g_autoptr (WplCursor) cursor =
      wpl_view_new_cursor (view, WPL_KINDS (WPL_KIND_MIGRATION) | WPL_KINDS (WPL_KIND_PAGE_FAULT) |
                                     WPL_KINDS (WPL_KIND_MARK));
  gboolean has_any = FALSE;
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    const WplTrack *track = wpl_view_get_track (view, &event);

    if (track->kind != WPL_TRACK_UNIFIED_MEMORY)
      continue;
    count_event (&unified, &event);
    has_any |= !device || track->device == device;
  }
  if (!has_any)
    return;
  wpl_printer_add_gap (view->printer);
  wpl_printer_say (view->printer, "Unified Memory profiling result:");
  wpl_listing_print (view->printer, columns, G_N_ELEMENTS (columns), add_rows, &unified);
  if (device)
    return;
  print_cpu_total (view->printer, "Page faults", unified.n_cpu_faults);
  print_cpu_total (view->printer, "thrashes", unified.traffic[0][ROW_THRASHES].sizes.count);
  print_cpu_total (view->printer, "throttles", unified.traffic[0][ROW_THROTTLES].sizes.count);
}
