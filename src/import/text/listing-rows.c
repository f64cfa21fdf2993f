#include "import/text/listing-rows.h"

#include <glib/gi18n-lib.h>

#include "import/id-map.h"

#define DOMAIN_PREFIX " (Domain: "

/* A duration of fewer steps than this may be off by more than 5%. */
#define MIN_DURATION_STEPS 10

struct WplListingRows {
  WplBuilder *builder;
  WplWriter *writer;
  GArray *stream_ends;     /* by track */
  GHashTable *open_ranges; /* stacks of start times, by track and name */
  int64_t n_moved;
  int64_t n_coarse;
  int64_t n_lone_ends;

  /* The row. */
  const WplListingTable *table;
  WplId process;
  WplEvent event;
  int64_t step_ns; /* of its start */
  int64_t duration_step_ns;
  gboolean has_duration;
  GString *name;
};

WplListingRows *
wpl_listing_rows_new (WplBuilder *builder)
{
  WplListingRows *rows = g_new0 (WplListingRows, 1);

  rows->builder = builder;
  rows->writer = wpl_builder_get_importer (builder)->writer;
  rows->stream_ends = g_array_new (FALSE, TRUE, sizeof (int64_t));
  rows->open_ranges =
      g_hash_table_new_full (wpl_id_hash, NULL, NULL, (GDestroyNotify) g_array_unref);
  rows->name = g_string_new (NULL);
  return rows;
}

void
wpl_listing_rows_free (WplListingRows *rows)
{
  g_array_unref (rows->stream_ends);
  g_hash_table_unref (rows->open_ranges);
  g_string_free (rows->name, TRUE);
  g_free (rows);
}

WplCopyKind
wpl_text_parse_copy_kind (const char *text)
{
  for (WplCopyKind kind = WPL_COPY_UNKNOWN + 1; kind < WPL_N_COPY_KINDS; kind++) {
    if (g_ascii_strncasecmp (text, wpl_copy_kind_get_id (kind), 4) == 0)
      return kind;
  }
  return WPL_COPY_UNKNOWN;
}

static const char *
get_text (WplListingRows *rows, WplListingColumn column)
{
  return wpl_listing_table_get_text (rows->table, column);
}

static uint32_t
get_count (WplListingRows *rows, WplListingColumn column)
{
  return wpl_listing_table_get_count (rows->table, column);
}

static uint32_t
get_small_size (WplListingRows *rows, WplListingColumn column)
{
  int64_t bytes = 0;

  wpl_listing_table_get_bytes (rows->table, column, &bytes);
  return MIN (bytes, UINT32_MAX);
}

/* Returns what follows `prefix` in the row's name, or NULL. */
static const char *
match (WplListingRows *rows, const char *prefix)
{
  size_t length = strlen (prefix);

  return g_ascii_strncasecmp (rows->name->str, prefix, length) == 0 ? rows->name->str + length
                                                                    : NULL;
}

/* "TITAN V (0)". Text cuts the cell to 15 characters, so the number may be missing; the name then
 * stands for the GPU. */
static WplId
get_device (WplListingRows *rows)
{
  const char *text = get_text (rows, WPL_LISTING_DEVICE);
  const char *bracket = strrchr (text, '(');
  WplId cell = wpl_builder_intern (rows->builder, text);
  WplId id = wpl_builder_find_device (rows->builder, 0, cell);
  g_autofree char *name = NULL;
  WplDevice device = {0};

  if (id)
    return id;
  if (!bracket && g_ascii_isdigit (text[0]))
    bracket = text;
  name = g_strchomp (g_strndup (text, bracket ? (size_t) (bracket - text) : strlen (text)));
  device.name = wpl_builder_intern (rows->builder, name);
  if (bracket)
    device.ordinal =
        (int32_t) MIN (g_ascii_strtoull (bracket + (*bracket == '('), NULL, 10), G_MAXINT32);
  id = wpl_writer_add_device (rows->writer, &device);
  wpl_builder_alias_device (rows->builder, 0, cell, id);
  return id;
}

/* Rounding can make a row seem to start before the one ahead of it in its stream has ended. */
static void
add_to_stream (WplListingRows *rows, const WplSite *site)
{
  WplEvent *event = &rows->event;
  int64_t *last_end_ns;
  int64_t overlap_ns;

  event->track = wpl_builder_get_stream (rows->builder, rows->process, get_device (rows),
                                         get_count (rows, WPL_LISTING_CONTEXT),
                                         get_count (rows, WPL_LISTING_STREAM));
  g_array_set_size (rows->stream_ends, MAX (rows->stream_ends->len, event->track + 1));
  last_end_ns = &g_array_index (rows->stream_ends, int64_t, event->track);
  overlap_ns = *last_end_ns - event->start_ns;
  if (overlap_ns > 0 && overlap_ns <= 2 * rows->step_ns) {
    event->start_ns += overlap_ns;
    event->end_ns += overlap_ns;
    rows->n_moved++;
  }
  /* Text has as many digits for a short time as for a long one. */
  rows->n_coarse += rows->table->delimiter != WPL_ALIGNED && rows->duration_step_ns > 1 &&
                    wpl_event_get_duration (event) / MIN_DURATION_STEPS < rows->duration_step_ns;
  *last_end_ns = MIN (event->end_ns, WPL_TIME_LIMIT_NS / 2);
  wpl_builder_add (rows->builder, event, site);
}

/* Takes " [123]" off the end of the name, and makes it the correlation id. */
static void
take_correlation (WplListingRows *rows)
{
  GString *name = rows->name;
  const char *bracket = strrchr (name->str, '[');
  size_t n_digits = bracket ? strspn (bracket + 1, "0123456789") : 0;

  if (n_digits > 0 && bracket > name->str && bracket[-1] == ' ' &&
      strcmp (bracket + 1 + n_digits, "]") == 0) {
    rows->event.correlation = g_ascii_strtoull (bracket + 1, NULL, 10);
    g_string_truncate (name, bracket - 1 - name->str);
  }
}

/* `first` is the column with all three, which those for X, Y and Z follow. */
static void
get_dimensions (WplListingRows *rows, WplListingColumn first, uint32_t dimensions[3])
{
  const char *text = get_text (rows, first);

  for (int i = 0; i < 3; i++) {
    char *end;

    text += strspn (text, "( ");
    dimensions[i] = *text ? g_ascii_strtoull (text, &end, 10) : get_count (rows, first + 1 + i);
    text = *text ? end : text;
  }
}

static void
add_kernel (WplListingRows *rows)
{
  WplSite site = {.kind = WPL_KIND_KERNEL,
                  .registers = get_count (rows, WPL_LISTING_REGISTERS),
                  .static_shared_bytes = get_small_size (rows, WPL_LISTING_STATIC_SHARED),
                  .dynamic_shared_bytes = get_small_size (rows, WPL_LISTING_DYNAMIC_SHARED)};

  take_correlation (rows);
  site.name = wpl_builder_intern (rows->builder, rows->name->str);
  get_dimensions (rows, WPL_LISTING_GRID, site.grid);
  get_dimensions (rows, WPL_LISTING_BLOCK, site.block);
  add_to_stream (rows, &site);
}

static uint32_t
get_memory_kind (WplListingRows *rows, WplListingColumn column)
{
  for (WplMemoryKind kind = 0; kind < WPL_N_MEMORY_KINDS; kind++) {
    if (g_ascii_strcasecmp (get_text (rows, column), wpl_memory_kind_get_id (kind)) == 0)
      return kind;
  }
  return WPL_MEMORY_UNKNOWN;
}

/* `direction` is NULL for a memset, whose memory is listed as its source. */
static void
add_transfer (WplListingRows *rows, const char *direction)
{
  WplSite site = {.kind = WPL_KIND_MEMSET,
                  .target_memory = get_memory_kind (rows, WPL_LISTING_SOURCE_MEMORY)};

  if (direction)
    site = (WplSite){.kind = WPL_KIND_MEMCPY,
                     .copy_kind = wpl_text_parse_copy_kind (direction),
                     .source_memory = site.target_memory,
                     .target_memory = get_memory_kind (rows, WPL_LISTING_TARGET_MEMORY)};
  if (!wpl_listing_table_get_bytes (rows->table, WPL_LISTING_SIZE,
                                    &rows->event.fields[WPL_FIELD_BYTES]))
    site.flags |= WPL_SITE_SIZE_UNKNOWN;
  add_to_stream (rows, &site);
}

/* A launch reads "cudaLaunch (kernel(int) [190])". */
static void
add_call (WplListingRows *rows)
{
  GString *name = rows->name;
  gboolean is_driver = match (rows, "cu") && !match (rows, "cuda");
  WplSite site = {.kind = is_driver ? WPL_KIND_DRIVER_CALL : WPL_KIND_RUNTIME_CALL};

  if (g_str_has_suffix (name->str, "])")) {
    g_string_truncate (name, name->len - 1);
    take_correlation (rows);
  }
  g_string_truncate (name, strcspn (name->str, " "));
  site.name = wpl_builder_intern_call (rows->builder, name->str);
  rows->event.track = wpl_builder_get_thread_track (
      rows->builder, is_driver ? WPL_TRACK_DRIVER_API : WPL_TRACK_RUNTIME_API, rows->process, 0, 0);
  wpl_builder_add (rows->builder, &rows->event, &site);
}

/* As in "acc_update@main.c:12". It names the GPU and stream that it is about, but runs on a thread.
 */
static void
add_directive (WplListingRows *rows)
{
  WplSite site = {.kind = WPL_KIND_DIRECTIVE,
                  .name = wpl_builder_intern (rows->builder, rows->name->str),
                  .category = wpl_builder_intern (rows->builder, "OpenACC")};

  wpl_listing_table_get_bytes (rows->table, WPL_LISTING_SIZE, &rows->event.fields[WPL_FIELD_BYTES]);
  rows->event.track = wpl_builder_get_thread_track (rows->builder, WPL_TRACK_OPERATORS,
                                                    rows->process, 0, site.category);
  wpl_builder_add (rows->builder, &rows->event, &site);
}

static void
add_unified (WplListingRows *rows)
{
  const char *direction = match (rows, "[Unified Memory Memcpy ");
  int64_t *fields = rows->event.fields;
  WplSite site = {.kind = WPL_KIND_PAGE_FAULT};
  WplId device = 0;

  if (direction) {
    site = (WplSite){.kind = WPL_KIND_MIGRATION, .copy_kind = wpl_text_parse_copy_kind (direction)};
    device = get_device (rows);
  } else if (match (rows, "[Unified Memory GPU page faults")) {
    site.flags = WPL_SITE_ON_GPU;
    fields[WPL_FIELD_COUNT] = get_count (rows, WPL_LISTING_UNIFIED);
    device = get_device (rows);
  } else if (match (rows, "[Unified Memory CPU page faults")) {
    fields[WPL_FIELD_COUNT] = 1;
  } else {
    const char *name = match (rows, "[Unified Memory page thrash")     ? "Page thrashing"
                       : match (rows, "[Unified Memory page throttle") ? "Page throttling"
                       : match (rows, "[Unified Memory remote map")    ? "Remote mapping"
                                                                       : rows->name->str;

    site = (WplSite){.kind = WPL_KIND_MARK, .name = wpl_builder_intern (rows->builder, name)};
  }
  if (site.kind != WPL_KIND_PAGE_FAULT)
    wpl_listing_table_get_bytes (rows->table, WPL_LISTING_UNIFIED, &fields[WPL_FIELD_BYTES]);
  fields[WPL_FIELD_ADDRESS] =
      (int64_t) g_ascii_strtoull (get_text (rows, WPL_LISTING_ADDRESS), NULL, 16);
  rows->event.track =
      wpl_builder_get_device_track (rows->builder, WPL_TRACK_UNIFIED_MEMORY, rows->process, device);
  wpl_builder_add (rows->builder, &rows->event, &site);
}

/* "step (Domain: <unnamed>)". Sets the event's track, and returns the name. */
static WplId
place_marker (WplListingRows *rows, const char *text)
{
  g_autofree char *name = g_strdup (text);
  char *domain = g_str_has_suffix (name, ")") ? g_strrstr (name, DOMAIN_PREFIX) : NULL;

  if (domain) {
    name[strlen (name) - 1] = '\0';
    *domain = '\0';
    domain += strlen (DOMAIN_PREFIX);
  }
  rows->event.track = wpl_builder_get_thread_track (
      rows->builder, WPL_TRACK_RANGES, rows->process, 0,
      g_strcmp0 (domain, "<unnamed>") == 0 ? 0 : wpl_builder_intern (rows->builder, domain));
  return wpl_builder_intern (rows->builder, name);
}

/* Listings name no threads, so an end closes the latest start of its name. */
static void
add_range_edge (WplListingRows *rows, const char *text, gboolean is_start)
{
  WplSite site = {.kind = WPL_KIND_RANGE, .name = place_marker (rows, text)};
  gpointer key = GSIZE_TO_POINTER (wpl_id_pair (rows->event.track, site.name));
  GArray *starts = g_hash_table_lookup (rows->open_ranges, key);

  if (is_start) {
    if (!starts)
      g_hash_table_insert (rows->open_ranges, key,
                           starts = g_array_new (FALSE, FALSE, sizeof (int64_t)));
    g_array_append_val (starts, rows->event.start_ns);
  } else if (starts) {
    rows->event.start_ns = g_array_index (starts, int64_t, starts->len - 1);
    rows->event.correlation = 0;
    wpl_builder_add (rows->builder, &rows->event, &site);
    if (g_array_set_size (starts, starts->len - 1)->len == 0)
      g_hash_table_remove (rows->open_ranges, key);
  } else {
    rows->n_lone_ends++;
  }
}

/* The cell holds one value, or two as in "1455/850". */
static gboolean
add_system_sample (WplListingRows *rows)
{
  static const struct {
    const char *prefix;
    const char *labels[2];
    const char *unit;
    double scale;
  } counters[] = {
      {"[SM/Memory Clock", {"SM clock", "Memory clock"}, "MHz", 1},
      {"[Temperature", {"Temperature"}, "°C", 1},
      {"[Power/Limit", {"Power"}, "W", 1e-3},
      {"[Fan Speed", {"Fan speed"}, "%", 1},
  };
  const char *text = get_text (rows, WPL_LISTING_SYSTEM);
  double value;

  for (size_t i = 0; i < G_N_ELEMENTS (counters); i++) {
    if (!match (rows, counters[i].prefix))
      continue;
    for (int k = 0; k < 2 && counters[i].labels[k]; k++) {
      if (!wpl_text_parse_number (text, rows->table->decimal_mark, &value, NULL, &text))
        return k > 0;
      wpl_builder_add_sample (rows->builder, get_device (rows), counters[i].labels[k],
                              counters[i].unit, rows->event.start_ns, value * counters[i].scale);
      text += *text == '/';
    }
    return TRUE;
  }
  return FALSE;
}

static gboolean
add_bracketed (WplListingRows *rows)
{
  const char *rest;

  if (match (rows, "[Unified Memory")) {
    add_unified (rows);
  } else if ((rest = match (rows, "[Range start] ")) || (rest = match (rows, "[Range end] "))) {
    add_range_edge (rows, rest, match (rows, "[Range start] ") != NULL);
  } else if ((rest = match (rows, "[Marker] "))) {
    WplSite site = {.kind = WPL_KIND_MARK, .name = place_marker (rows, rest)};

    wpl_builder_add (rows->builder, &rows->event, &site);
  } else if (!rows->has_duration || !g_str_has_suffix (rows->name->str, "]")) {
    return add_system_sample (rows);
  } else if ((rest = match (rows, "[CUDA memcpy ")) || match (rows, "[CUDA memset")) {
    add_transfer (rows, rest);
  } else {
    WplSite site = {.kind = WPL_KIND_GENERIC,
                    .name = wpl_builder_intern (rows->builder, rows->name->str)};

    rows->event.track =
        wpl_builder_get_thread_track (rows->builder, WPL_TRACK_GENERIC, rows->process, 0, 0);
    wpl_builder_add (rows->builder, &rows->event, &site);
  }
  return TRUE;
}

gboolean
wpl_listing_rows_add (WplListingRows *rows, const WplListingTable *table, WplId process)
{
  WplEvent *event = &rows->event;
  int64_t duration_ns = 0;

  rows->table = table;
  rows->process = process;
  *event = (WplEvent){.correlation = get_count (rows, WPL_LISTING_CORRELATION)};
  g_string_assign (rows->name, get_text (rows, WPL_LISTING_NAME));
  if (rows->name->len == 0 || table->row.has_open_quote ||
      !wpl_listing_table_get_time (table, WPL_LISTING_START, &event->start_ns, &rows->step_ns))
    return FALSE;
  rows->has_duration = wpl_listing_table_get_time (table, WPL_LISTING_DURATION, &duration_ns,
                                                   &rows->duration_step_ns);
  event->end_ns = event->start_ns + duration_ns;

  if (rows->name->str[0] == '[')
    return add_bracketed (rows);
  if (!rows->has_duration)
    return FALSE;

  gboolean has_grid = get_count (rows, WPL_LISTING_GRID_X) || *get_text (rows, WPL_LISTING_GRID);

  if (!has_grid && match (rows, "acc_") && !g_str_has_suffix (rows->name->str, "]"))
    add_directive (rows);
  else if (!has_grid && !get_count (rows, WPL_LISTING_STREAM))
    add_call (rows);
  else if (!*get_text (rows, WPL_LISTING_SIZE))
    add_kernel (rows);
  else
    return FALSE;
  return TRUE;
}

void
wpl_listing_rows_finish (WplListingRows *rows)
{
  WplImporter *importer = wpl_builder_get_importer (rows->builder);
  GHashTableIter iterator;
  gpointer key;
  gpointer value;

  g_hash_table_iter_init (&iterator, rows->open_ranges);
  while (g_hash_table_iter_next (&iterator, &key, &value)) {
    WplSite site = {.kind = WPL_KIND_RANGE, .name = (WplId) GPOINTER_TO_SIZE (key)};
    WplEvent event = {.track = GPOINTER_TO_SIZE (key) >> 32};
    GArray *starts = value;

    for (guint i = 0; i < starts->len; i++) {
      event.start_ns = g_array_index (starts, int64_t, i);
      wpl_builder_add_unfinished (rows->builder, &event, &site);
    }
  }
  wpl_builder_count_lone_ends (rows->builder, rows->n_lone_ends);
  wpl_importer_add_problem (
      importer, WPL_SEVERITY_NOTE, "rounded-times", rows->n_moved,
      _ ("A listing rounds its times. Where that made GPU work seem to start before the work ahead "
         "of it had ended, it was moved later, within the rounding. Durations are as listed."));
  wpl_importer_add_problem (
      importer, WPL_SEVERITY_WARNING, "rounded-durations", rows->n_coarse,
      _ ("The listing gives durations in whole microseconds, so short ones are only rough. "
         "Give nvprof “-u us”, or open the file that “nvprof -o” writes."));
}
