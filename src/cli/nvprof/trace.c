/* One row for each record: the GPU, API and OpenACC traces, which share one table. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cli/nvprof/sections.h"
#include "import/id-map.h"
#include "import/nvprof/ids.h"

#define KINDS_UNIFIED (WPL_KINDS (WPL_KIND_MIGRATION) | WPL_KINDS (WPL_KIND_PAGE_FAULT))
#define KINDS_TRANSFERS (WPL_KINDS (WPL_KIND_MEMCPY) | WPL_KINDS (WPL_KIND_MEMSET))

enum {
  START,
  DURATION,
  GRID,
  GRID_X,
  BLOCK = GRID_X + 3,
  BLOCK_X,
  REGISTERS = BLOCK_X + 3,
  STATIC_SHARED,
  DYNAMIC_SHARED,
  SIZE,
  THROUGHPUT,
  SOURCE_MEMORY,
  TARGET_MEMORY,
  DEVICE,
  CONTEXT,
  STREAM,
  SOURCE_DEVICE,
  SOURCE_CONTEXT,
  TARGET_DEVICE,
  TARGET_CONTEXT,
  SYSTEM,
  UNIFIED,
  ADDRESS,
  NAME,
  CORRELATION,
  N_COLUMNS
};

static const WplListingColumn all_columns[N_COLUMNS] = {
    {"Start", 8, WPL_VALUE_DURATION},
    {"Duration", 8, WPL_VALUE_DURATION},
    {"Grid Size", 19, .flags = WPL_LISTING_TEXT_ONLY},
    {"Grid X", .flags = WPL_LISTING_CSV_ONLY},
    {"Grid Y", .flags = WPL_LISTING_CSV_ONLY},
    {"Grid Z", .flags = WPL_LISTING_CSV_ONLY},
    {"Block Size", 14, .flags = WPL_LISTING_TEXT_ONLY},
    {"Block X", .flags = WPL_LISTING_CSV_ONLY},
    {"Block Y", .flags = WPL_LISTING_CSV_ONLY},
    {"Block Z", .flags = WPL_LISTING_CSV_ONLY},
    {"Regs*", 8, .csv_title = "Registers Per Thread"},
    {"SSMem*", 8, WPL_VALUE_BYTES, WPL_LISTING_WHOLE_BYTES, "Static SMem"},
    {"DSMem*", 8, WPL_VALUE_BYTES, WPL_LISTING_WHOLE_BYTES, "Dynamic SMem"},
    {"Size", 8, WPL_VALUE_BYTES},
    {"Throughput", 10, WPL_VALUE_RATE},
    {"SrcMemType", 10},
    {"DstMemType", 10},
    {"Device", 15, .flags = WPL_LISTING_CUT},
    {"Context", 8},
    {"Stream", 8},
    {"Src Dev", 15, .flags = WPL_LISTING_CUT},
    {"Src Ctx", 8},
    {"Dst Dev", 15, .flags = WPL_LISTING_CUT},
    {"Dst Ctx", 8},
    {"System", 20},
    {"Unified Memory", 20, WPL_VALUE_BYTES, WPL_LISTING_PRECISE | WPL_LISTING_BASE_UNIT},
    {"Virtual Address", 15},
    {"Name", 4},
    {"Correlation_ID", .flags = WPL_LISTING_CSV_ONLY},
};

typedef struct {
  const WplView *view;
  WplPrints prints;
  WplKinds kinds;
  WplIdMap *kernels; /* the site that a call launched, by correlation id */
} Table;

typedef struct {
  int64_t time_ns;
  WplId site;
  WplId track;
} RangeEnd;

/* One pass over the records. */
typedef struct {
  const Table *table;
  const WplView *view;
  WplListing *listing;
  gboolean has_origin;
  int64_t origin_ns;
  GSequence *range_ends;
  GStringChunk *texts; /* of the row */
  WplValue row[N_COLUMNS];
} Pass;

static G_GNUC_PRINTF (3, 4) void set_text (Pass *pass, int column, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  pass->row[column] = wpl_value_text (g_string_chunk_insert (pass->texts, text));
}

static void
finish_row (Pass *pass, int64_t time_ns)
{
  if (!pass->has_origin)
    pass->origin_ns = time_ns;
  pass->has_origin = TRUE;
  pass->row[START] = wpl_value_duration (time_ns - pass->origin_ns);
  wpl_listing_add_row (pass->listing, pass->row);
  memset (pass->row, 0, sizeof pass->row);
  g_string_chunk_clear (pass->texts);
}

static void
describe_shape (Pass *pass, int column, const uint32_t *sizes)
{
  if (!pass->view->printer->csv)
    set_text (pass, column, "(%u %u %u)", sizes[0], sizes[1], sizes[2]);
  for (int i = 0; i < 3; i++)
    pass->row[column + 1 + i] = wpl_value_integer (sizes[i]);
}

static void
describe_kernel (Pass *pass, const WplEvent *event, const WplSite *site)
{
  describe_shape (pass, GRID, site->grid);
  describe_shape (pass, BLOCK, site->block);
  pass->row[REGISTERS] = wpl_value_integer (site->registers);
  pass->row[STATIC_SHARED] = wpl_value_bytes (site->static_shared_bytes);
  pass->row[DYNAMIC_SHARED] = wpl_value_bytes (site->dynamic_shared_bytes);
  if (!pass->view->printer->csv)
    set_text (pass, NAME, "%s [%" PRIu64 "]", pass->row[NAME].text, event->correlation);
}

static WplValue
name_memory (uint32_t kind)
{
  static const char *const names[WPL_N_MEMORY_KINDS] = {"Unknown", "Pageable", "Pinned",
                                                        "Device",  "Array",    "Managed"};

  return wpl_value_text (names[kind < WPL_N_MEMORY_KINDS ? kind : 0]);
}

static const char *
name_device_in_detail (const WplView *view, const WplEvent *event, const char *key)
{
  return wpl_view_get_device_name (
      view, wpl_view_find_device (view, wpl_view_get_detail_number (view, event, key)));
}

static const char *
name_context_in_detail (const WplView *view, const WplEvent *event, const char *key)
{
  int64_t context = wpl_view_get_detail_number (view, event, key);

  return context >= 0 ? wpl_view_get_context_name (view, (uint32_t) context) : NULL;
}

static void
describe_transfer (Pass *pass, const WplEvent *event, const WplSite *site)
{
  const WplView *view = pass->view;
  WplValue *row = pass->row;
  int64_t bytes = event->fields[WPL_FIELD_BYTES];
  double seconds = (double) wpl_event_get_duration (event) / 1e9;

  if (!(site->flags & WPL_SITE_SIZE_UNKNOWN)) {
    row[SIZE] = wpl_value_bytes (bytes);
    row[THROUGHPUT] = wpl_value_rate (seconds > 0 ? floor ((double) bytes / seconds) : 0);
  }
  if (site->kind == WPL_KIND_MEMSET) {
    row[SOURCE_MEMORY] = name_memory (site->target_memory);
    return;
  }
  row[SOURCE_MEMORY] = name_memory (site->source_memory);
  row[TARGET_MEMORY] = name_memory (site->target_memory);
  if (site->copy_kind == WPL_COPY_PEER_TO_PEER) {
    row[SOURCE_DEVICE] = wpl_value_text (name_device_in_detail (view, event, "source device"));
    row[SOURCE_CONTEXT] = wpl_value_text (name_context_in_detail (view, event, "source context"));
    row[TARGET_DEVICE] = wpl_value_text (name_device_in_detail (view, event, "target device"));
    row[TARGET_CONTEXT] = wpl_value_text (name_context_in_detail (view, event, "target context"));
  }
}

static void
describe_work (Pass *pass, const WplEvent *event, const WplSite *site)
{
  const WplView *view = pass->view;

  pass->row[CONTEXT] =
      wpl_value_text (wpl_view_get_context_name (view, wpl_view_get_track (view, event)->context));
  pass->row[STREAM] = wpl_value_text (wpl_view_get_stream_name (view, event->track));
  if (site->kind == WPL_KIND_KERNEL)
    describe_kernel (pass, event, site);
  else
    describe_transfer (pass, event, site);
}

static void
describe_call (Pass *pass, const WplEvent *event)
{
  WplIdMap *kernels = pass->table->kernels;
  WplId kernel = kernels ? wpl_id_map_get (kernels, (int64_t) event->correlation) : 0;

  if (kernel)
    set_text (pass, NAME, "%s (%s [%" PRIu64 "])", pass->row[NAME].text,
              wpl_view_get_site_name (pass->view, kernel), event->correlation);
}

static void
describe_directive (Pass *pass, const WplEvent *event)
{
  const WplView *view = pass->view;
  int64_t stream = wpl_view_get_detail_number (view, event, "stream");

  pass->row[NAME] = wpl_value_text (wpl_view_get_directive_name (view, event));
  if (event->fields[WPL_FIELD_BYTES])
    pass->row[SIZE] = wpl_value_bytes (event->fields[WPL_FIELD_BYTES]);
  pass->row[DEVICE] = wpl_value_text (name_device_in_detail (view, event, "device"));
  pass->row[CONTEXT] = wpl_value_text (name_context_in_detail (view, event, "context"));
  if (stream >= 0)
    set_text (pass, STREAM, "%" PRId64, stream);
}

static void
name_thrashers (Pass *pass, const WplEvent *event)
{
  const WplView *view = pass->view;
  g_autoptr (GString) names = g_string_new (NULL);

  for (WplId id = 0; id <= wpl_trace_get_n_devices (view->trace); id++)
    if (wpl_view_is_thrashing_on (view, event, id))
      g_string_append_printf (names, names->len ? ", %s" : "%s",
                              id ? wpl_view_get_device_name (view, id) : "CPU");
  set_text (pass, DEVICE, "%s", names->str);
}

static void
describe_unified (Pass *pass, const WplEvent *event, const WplSite *site)
{
  static const char *const mark_names[] = {NULL, "[Unified Memory page thrash]",
                                           "[Unified Memory page throttle]",
                                           "[Unified Memory remote map]"};
  const WplView *view = pass->view;
  WplPageMark mark = wpl_view_get_page_mark (view, event);
  const char *source = name_device_in_detail (view, event, "source device");
  const char *target = name_device_in_detail (view, event, "target device");
  const char *pc = wpl_view_get_detail_text (view, event, "pc");

  if (mark)
    pass->row[NAME] = wpl_value_text (mark_names[mark]);
  if (mark == WPL_PAGE_MARK_THRASHING)
    name_thrashers (pass, event);
  else if (source || target)
    set_text (pass, DEVICE, "%s, %s", source ? source : "CPU", target ? target : "CPU");
  else if (mark && pass->row[DEVICE].type == WPL_VALUE_NONE)
    pass->row[DEVICE] = wpl_value_text ("CPU");

  if (event->start_ns == event->end_ns && site->kind != WPL_KIND_MIGRATION)
    pass->row[DURATION] = wpl_value_none ();
  if (pc && view->is_from_nvprof)
    set_text (pass, UNIFIED, "PC 0x%" PRIx32, (uint32_t) g_ascii_strtoull (pc, NULL, 16));
  else if (pc)
    set_text (pass, UNIFIED, "PC %s", pc);
  else if (site->flags & WPL_SITE_ON_GPU)
    set_text (pass, UNIFIED, "%" PRId64, event->fields[WPL_FIELD_COUNT]);
  else if (site->kind != WPL_KIND_PAGE_FAULT && mark != WPL_PAGE_MARK_THROTTLING)
    pass->row[UNIFIED] = wpl_value_bytes (event->fields[WPL_FIELD_BYTES]);
  set_text (pass, ADDRESS, "0x%" PRIx64, (uint64_t) event->fields[WPL_FIELD_ADDRESS]);
}

static void
add_marker (Pass *pass, const char *what, WplId site, WplId track, int64_t time_ns)
{
  WplTrace *trace = pass->view->trace;
  WplId domain = wpl_trace_get_track (trace, track)->label;

  set_text (pass, NAME, "[%s] %s (Domain: %s)", what, wpl_view_get_site_name (pass->view, site),
            domain ? wpl_trace_get_string (trace, domain) : "<unnamed>");
  finish_row (pass, time_ns);
}

/* Of ranges that end together, the one that started last comes first. */
static int
compare_ends (gconstpointer a, gconstpointer b, gpointer new_one)
{
  const RangeEnd *x = a;
  const RangeEnd *y = b;

  if (x->time_ns != y->time_ns)
    return x->time_ns < y->time_ns ? -1 : 1;
  return x == new_one ? -1 : 1;
}

static void
end_ranges (Pass *pass, int64_t until_ns)
{
  while (!g_sequence_is_empty (pass->range_ends)) {
    GSequenceIter *first = g_sequence_get_begin_iter (pass->range_ends);
    const RangeEnd *end = g_sequence_get (first);

    if (end->time_ns > until_ns)
      return;
    add_marker (pass, "Range end", end->site, end->track, end->time_ns);
    g_sequence_remove (first);
  }
}

static void
add_nvtx (Pass *pass, const WplEvent *event, const WplSite *site)
{
  add_marker (pass, site->kind == WPL_KIND_RANGE ? "Range start" : "Marker", event->site,
              event->track, event->start_ns);
  if (site->kind == WPL_KIND_RANGE && !(site->flags & WPL_SITE_UNFINISHED)) {
    RangeEnd *end = g_new (RangeEnd, 1);

    *end = (RangeEnd){event->end_ns, event->site, event->track};
    g_sequence_insert_sorted (pass->range_ends, end, compare_ends, end);
  }
}

static void
add_event (Pass *pass, const WplEvent *event)
{
  const WplView *view = pass->view;
  const WplSite *site = wpl_view_get_site (view, event);
  const WplTrack *track = wpl_view_get_track (view, event);
  gboolean is_unified = track->kind == WPL_TRACK_UNIFIED_MEMORY;

  if (wpl_view_is_invalid (view, event) ||
      (site->kind == WPL_KIND_DIRECTIVE && wpl_view_is_openmp (view, event->site)))
    return;
  if (!is_unified && (site->kind == WPL_KIND_RANGE || site->kind == WPL_KIND_MARK)) {
    if (pass->table->prints & WPL_PRINT_API_TRACE)
      add_nvtx (pass, event, site);
    return;
  }

  pass->row[DURATION] = wpl_value_duration (wpl_event_get_duration (event));
  pass->row[NAME] = wpl_value_text (wpl_view_get_site_name (view, event->site));
  pass->row[DEVICE] = wpl_value_text (wpl_view_get_device_name (view, track->device));
  if (event->correlation)
    pass->row[CORRELATION] = wpl_value_integer ((int64_t) event->correlation);
  if (is_unified)
    describe_unified (pass, event, site);
  else if (site->kind == WPL_KIND_DIRECTIVE)
    describe_directive (pass, event);
  else if (WPL_KINDS (site->kind) & WPL_KINDS_CALLS)
    describe_call (pass, event);
  else
    describe_work (pass, event, site);
  finish_row (pass, event->start_ns);
}

typedef struct {
  WplCursor *cursor;
  gboolean has_next;
  WplEvent next;
  int64_t *sm_clocks; /* by device: the reading that waits for the memory's */
} Samples;

static void
add_sample (Pass *pass, Samples *samples)
{
  static const char *const names[WPL_N_SENSORS] = {NULL, "[SM/Memory Clock (MHz)]",
                                                   "[Temperature (C)]", "[Power/Limit (mW)]",
                                                   "[Fan Speed (%)]"};
  const WplView *view = pass->view;
  WplId device = wpl_view_get_track (view, &samples->next)->device;
  int64_t reading = 0;
  WplSensor sensor = wpl_view_read_sensor (view, &samples->next, &reading);

  if (sensor == WPL_SENSOR_SM_CLOCK)
    samples->sm_clocks[device] = reading;
  if (sensor == WPL_SENSOR_SM_CLOCK || sensor == WPL_N_SENSORS)
    return;

  if (sensor == WPL_SENSOR_MEMORY_CLOCK) {
    set_text (pass, SYSTEM, "%" PRId64 "/%" PRId64, samples->sm_clocks[device], reading);
  } else if (sensor == WPL_SENSOR_POWER) {
    g_autofree char *key = g_strdup_printf (WPL_META_NVPROF_POWER_LIMIT "%d",
                                            wpl_trace_get_device (view->trace, device)->ordinal);
    const char *limit = wpl_trace_get_meta (view->trace, key);

    set_text (pass, SYSTEM, "%" PRId64 "/%s", reading, limit ? limit : "-");
  } else {
    set_text (pass, SYSTEM, "%" PRId64, reading);
  }
  pass->row[DEVICE] = wpl_value_text (wpl_view_get_device_name (view, device));
  pass->row[NAME] = wpl_value_text (names[sensor]);
  finish_row (pass, samples->next.start_ns);
}

/* Adds the samples and ends of ranges up to this time. */
static void
catch_up (Pass *pass, Samples *samples, int64_t time_ns)
{
  while (samples->has_next && samples->next.start_ns <= time_ns) {
    end_ranges (pass, samples->next.start_ns);
    add_sample (pass, samples);
    samples->has_next = wpl_cursor_next (samples->cursor, &samples->next);
  }
  end_ranges (pass, time_ns);
}

static void
add_rows (WplListing *listing, gconstpointer data)
{
  const Table *table = data;
  const WplView *view = table->view;
  g_autoptr (GSequence) range_ends = g_sequence_new (g_free);
  g_autoptr (GStringChunk) texts = g_string_chunk_new (1024);
  g_autoptr (WplCursor) cursor = wpl_view_new_cursor (view, table->kinds);
  g_autoptr (WplCursor) sample_cursor = wpl_view_new_sample_cursor (view, 0);
  g_autofree int64_t *sm_clocks = g_new0 (int64_t, wpl_trace_get_n_devices (view->trace) + 1);
  Samples samples = {sample_cursor, .sm_clocks = sm_clocks};
  Pass pass = {table, view, listing, view->options->from_launch, 0, range_ends, texts};
  WplEvent event;

  samples.has_next = wpl_cursor_next (sample_cursor, &samples.next);
  while (!view->printer->write_errno && wpl_cursor_next (cursor, &event)) {
    catch_up (&pass, &samples, event.start_ns);
    add_event (&pass, &event);
  }
  catch_up (&pass, &samples, INT64_MAX);
}

static WplIdMap *
map_kernels (const WplView *view)
{
  WplIdMap *kernels = wpl_id_map_new ();
  g_autoptr (WplCursor) cursor = wpl_view_new_cursor (view, WPL_KINDS (WPL_KIND_KERNEL));
  WplEvent event;

  while (wpl_cursor_next (cursor, &event))
    if (event.correlation && !event.fields[WPL_FIELD_GRAPH])
      wpl_id_map_set (kernels, (int64_t) event.correlation, event.site);
  return kernels;
}

static gboolean
has_samples (const WplView *view)
{
  g_autoptr (WplCursor) cursor = wpl_view_new_sample_cursor (view, 0);
  WplEvent sample;
  int64_t reading;

  while (wpl_cursor_next (cursor, &sample))
    if (wpl_view_read_sensor (view, &sample, &reading) != WPL_N_SENSORS)
      return TRUE;
  return FALSE;
}

static gboolean
has_peer_copies (const WplView *view)
{
  for (WplId id = 1; id <= wpl_trace_get_n_sites (view->trace); id++)
    if (view->tallies[id].count > 0 &&
        wpl_trace_get_site (view->trace, id)->copy_kind == WPL_COPY_PEER_TO_PEER)
      return TRUE;
  return FALSE;
}

static void
show_columns (WplListingColumn *columns, int first, int last, gboolean shown)
{
  for (int i = first; i <= last && !shown; i++)
    columns[i].flags |= WPL_LISTING_HIDDEN;
}

static void
fit_names (const WplView *view, WplListingColumn *columns)
{
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (view->trace); id++) {
    const WplTrack *track = wpl_trace_get_track (view->trace, id);

    if (track->kind != WPL_TRACK_STREAM || track->process != view->process)
      continue;
    columns[STREAM].width =
        MAX (columns[STREAM].width, (int) wpl_text_get_width (wpl_view_get_stream_name (view, id)));
    columns[CONTEXT].width =
        MAX (columns[CONTEXT].width,
             (int) wpl_text_get_width (wpl_view_get_context_name (view, track->context)));
  }
}

static void
choose_columns (const Table *table, WplListingColumn *columns)
{
  const WplView *view = table->view;
  WplKinds found = wpl_view_find_kinds (view, table->kinds);
  gboolean with_gpu = (table->prints & WPL_PRINT_GPU_TRACE) != 0;
  gboolean with_openacc = (table->prints & WPL_PRINT_OPENACC_TRACE) != 0;

  memcpy (columns, all_columns, sizeof all_columns);
  show_columns (columns, GRID, DYNAMIC_SHARED, with_gpu);
  show_columns (columns, SIZE, SIZE,
                (found & (KINDS_TRANSFERS | WPL_KINDS (WPL_KIND_DIRECTIVE))) != 0);
  show_columns (columns, THROUGHPUT, TARGET_MEMORY, (found & KINDS_TRANSFERS) != 0);
  show_columns (columns, DEVICE, STREAM, with_gpu || with_openacc);
  show_columns (columns, SOURCE_DEVICE, TARGET_CONTEXT, with_gpu && has_peer_copies (view));
  show_columns (columns, SYSTEM, SYSTEM, has_samples (view));
  show_columns (columns, UNIFIED, UNIFIED, (found & KINDS_UNIFIED) != 0);
  show_columns (columns, ADDRESS, ADDRESS, with_gpu && (found & KINDS_UNIFIED));
  if (!(found & KINDS_TRANSFERS))
    columns[SIZE].flags |= WPL_LISTING_BASE_UNIT;
  fit_names (view, columns);
}

static void
print_legend (WplPrinter *printer, gboolean with_transfers)
{
  static const char *const lines[] = {
      "Regs: Registers per thread, with any that the driver or a tool adds to the compiler's.",
      "SSMem: Static shared memory per block.",
      "DSMem: Dynamic shared memory per block.",
      "SrcMemType: The kind of memory that a copy reads, or that a memset writes.",
      "DstMemType: The kind of memory that a copy writes.",
  };

  wpl_printer_add_gap (printer);
  for (size_t i = 0; i < G_N_ELEMENTS (lines) - (with_transfers ? 0 : 2); i++)
    wpl_printer_add_line (printer, "%s", lines[i]);
}

void
wpl_print_trace (const WplView *view)
{
  WplPrints prints = view->options->prints;
  gboolean csv = view->printer->csv;
  gboolean lacks_work = !wpl_view_find_kinds (view, WPL_KINDS_GPU_WORK);
  g_autoptr (WplIdMap) kernels = (prints & WPL_PRINT_API_TRACE) && !csv ? map_kernels (view) : NULL;
  Table table = {view, prints, KINDS_UNIFIED | WPL_KINDS (WPL_KIND_MARK), kernels};
  WplListingColumn columns[N_COLUMNS];

  if (prints & WPL_PRINT_GPU_TRACE)
    table.kinds |= WPL_KINDS_GPU_WORK;
  if (prints & WPL_PRINT_API_TRACE)
    table.kinds |= WPL_KINDS_CALLS | WPL_KINDS (WPL_KIND_RANGE);
  if (prints & WPL_PRINT_OPENACC_TRACE)
    table.kinds |= WPL_KINDS (WPL_KIND_DIRECTIVE);
  choose_columns (&table, columns);

  if (lacks_work && ((prints & WPL_PRINT_GPU_TRACE) || !wpl_view_find_kinds (view, table.kinds)))
    wpl_printer_add_line (view->printer, "No kernels were profiled.");
  else if ((prints & WPL_PRINT_API_TRACE) && !wpl_view_find_kinds (view, WPL_KINDS_CALLS))
    wpl_printer_add_line (view->printer, "No API activities were profiled.");
  else if ((prints & WPL_PRINT_OPENACC_TRACE) && !wpl_view_find_kinds (view, table.kinds))
    wpl_printer_add_line (view->printer, "No OpenACC activities were profiled.");
  wpl_listing_print (view->printer, columns, N_COLUMNS, add_rows, &table);
  if ((prints & WPL_PRINT_GPU_TRACE) && !lacks_work && !csv)
    print_legend (view->printer, !(columns[SOURCE_MEMORY].flags & WPL_LISTING_HIDDEN));
}
