#include "support/trace-text.h"

#include <ftw.h>
#include <stdio.h>

#include "base/units.h"
#include "store/measurements.h"
#include "store/writer.h"

typedef struct {
  WplWriter *writer;
  gboolean has_process;
  gboolean has_device;
  WplMeasurementWriter *measurements; /* NULL until a kernel is measured */
  WplId launch;
  WplId function;
  WplId file;
  char **words; /* of the current line */
} Builder;

static const char *
get_text (const Builder *builder, const char *key, const char *fallback)
{
  size_t length = strlen (key);

  for (char **word = builder->words + 2; *word; word++)
    if (g_str_has_prefix (*word, key) && (*word)[length] == '=')
      return *word + length + 1;
  return fallback;
}

static int64_t
get_integer (const Builder *builder, const char *key, int64_t fallback)
{
  const char *text = get_text (builder, key, NULL);
  int64_t number = fallback;

  if (text && !g_ascii_string_to_signed (text, 10, INT64_MIN, INT64_MAX, &number, NULL) &&
      !wpl_parse_bytes (text, &number, NULL))
    g_error ("%s=%s is not a number", key, text);
  return number;
}

static WplId
get_string (const Builder *builder, const char *key)
{
  return wpl_writer_intern_string (builder->writer, get_text (builder, key, NULL));
}

static void
get_numbers (const Builder *builder, const char *key, uint32_t numbers[3])
{
  g_auto (GStrv) parts = g_strsplit_set (get_text (builder, key, ""), ",.", 3);
  guint n_parts = g_strv_length (parts);

  for (guint i = 0; i < 3; i++)
    numbers[i] = i < n_parts ? (uint32_t) g_ascii_strtoull (parts[i], NULL, 10) : n_parts > 0;
}

static int64_t
parse_time (const char *text)
{
  int64_t ns = 0;

  if (!g_ascii_string_to_signed (text, 10, INT64_MIN, INT64_MAX, &ns, NULL) &&
      !wpl_parse_duration (text, &ns, NULL))
    g_error ("%s is not a time", text);
  return ns;
}

/* `choices` are separated by spaces. */
static uint32_t
find_choice (const char *choices, const char *word)
{
  g_auto (GStrv) list = g_strsplit (choices, " ", -1);

  for (uint32_t i = 0; list[i]; i++)
    if (g_str_equal (list[i], word))
      return i;
  g_error ("%s is not one of: %s", word, choices);
}

static void
add_process (Builder *builder, const char *name)
{
  WplProcess process = WPL_PROCESS_INIT;

  process.name = wpl_writer_intern_string (builder->writer, name);
  process.pid = get_integer (builder, "pid", 100);
  process.rank = (int32_t) get_integer (builder, "rank", -1);
  process.host = get_string (builder, "host");
  wpl_writer_add_process (builder->writer, &process);
  builder->has_process = TRUE;
}

static void
add_device (Builder *builder, const char *name)
{
  WplDevice device = {
      .name = wpl_writer_intern_string (builder->writer, name),
      .sm_count = (uint32_t) get_integer (builder, "sms", 0),
      .memory_bytes = get_integer (builder, "memory", 0),
      .memory_bytes_per_s = get_integer (builder, "bandwidth", 0),
      .clock_hz = get_integer (builder, "clock", 0),
  };
  uint32_t capability[3];

  get_numbers (builder, "cc", capability);
  device.compute_major = capability[0];
  device.compute_minor = capability[1];

  WplId id = wpl_writer_add_device (builder->writer, &device);
  wpl_writer_edit_device (builder->writer, id)->ordinal =
      (int32_t) get_integer (builder, "ordinal", id - 1);
  builder->has_device = TRUE;
}

static WplId
intern_stream (Builder *builder, WplTrackKind kind)
{
  WplTrack track = {
      .kind = kind,
      .process = (WplId) get_integer (builder, "process", 1),
      .device = (WplId) get_integer (builder, "device", 1),
      .context = (uint32_t) get_integer (builder, "context", 1),
      .native_id = get_integer (builder, "stream", 7),
  };

  if (!builder->has_device)
    add_device (builder, "Test GPU");
  return wpl_writer_intern_track (builder->writer, &track);
}

static WplId
intern_track (Builder *builder, WplKind kind)
{
  static const WplTrackKind track_kinds[WPL_N_KINDS] = {
      [WPL_KIND_KERNEL] = WPL_TRACK_STREAM,
      [WPL_KIND_MEMCPY] = WPL_TRACK_STREAM,
      [WPL_KIND_MEMSET] = WPL_TRACK_STREAM,
      [WPL_KIND_RUNTIME_CALL] = WPL_TRACK_RUNTIME_API,
      [WPL_KIND_DRIVER_CALL] = WPL_TRACK_DRIVER_API,
      [WPL_KIND_RANGE] = WPL_TRACK_RANGES,
      [WPL_KIND_MARK] = WPL_TRACK_RANGES,
      [WPL_KIND_OPERATOR] = WPL_TRACK_OPERATORS,
      [WPL_KIND_PYTHON] = WPL_TRACK_PYTHON,
      [WPL_KIND_SYNC] = WPL_TRACK_SYNC,
      [WPL_KIND_EVENT_RECORD] = WPL_TRACK_SYNC,
      [WPL_KIND_OVERHEAD] = WPL_TRACK_OVERHEAD,
      [WPL_KIND_MIGRATION] = WPL_TRACK_UNIFIED_MEMORY,
      [WPL_KIND_PAGE_FAULT] = WPL_TRACK_UNIFIED_MEMORY,
      [WPL_KIND_ALLOCATION] = WPL_TRACK_ALLOCATIONS,
      [WPL_KIND_SAMPLE] = WPL_TRACK_COUNTER,
      [WPL_KIND_DIRECTIVE] = WPL_TRACK_OPERATORS,
      [WPL_KIND_GPU_RANGE] = WPL_TRACK_GPU_RANGES,
      [WPL_KIND_GRAPH] = WPL_TRACK_GRAPHS,
  };
  WplTrack track = {
      .kind = track_kinds[kind],
      .process = (WplId) get_integer (builder, "process", 1),
      .label = get_string (builder, "domain"),
  };

  if (track.kind == WPL_TRACK_STREAM || track.kind == WPL_TRACK_GPU_RANGES)
    return intern_stream (builder, track.kind);

  if (track.kind <= WPL_TRACK_OVERHEAD) {
    track.native_id = get_integer (builder, "thread", 1);
  } else {
    track.device = (WplId) get_integer (builder, "device", 1);
    if (!builder->has_device)
      add_device (builder, "Test GPU");
  }
  if (track.kind == WPL_TRACK_SYNC)
    track.context = (uint32_t) get_integer (builder, "context", 1);
  if (track.kind == WPL_TRACK_COUNTER) {
    track.label = wpl_writer_intern_string (builder->writer, builder->words[1]);
    track.unit = get_string (builder, "unit");
  }
  return wpl_writer_intern_track (builder->writer, &track);
}

static WplId
intern_site (Builder *builder, WplKind kind)
{
  static const char memories[] = "unknown pageable pinned device array managed";
  const char *name = builder->words[1];
  g_autofree char *copy_name = g_strconcat ("Memcpy ", name, NULL);
  WplSite site = {
      .kind = kind,
      .name =
          wpl_writer_intern_string (builder->writer, kind == WPL_KIND_MEMCPY ? copy_name : name),
      .flags = (get_integer (builder, "unfinished", 0) ? WPL_SITE_UNFINISHED : 0) |
               (get_integer (builder, "async", 0) ? WPL_SITE_ASYNC : 0),
      .registers = (uint32_t) get_integer (builder, "regs", 0),
      .static_shared_bytes = (uint32_t) get_integer (builder, "shared", 0),
      .dynamic_shared_bytes = (uint32_t) get_integer (builder, "dynamic-shared", 0),
      .source_memory = find_choice (memories, get_text (builder, "from", "unknown")),
      .target_memory = find_choice (memories, get_text (builder, "to", "unknown")),
      .category = get_string (builder, "category"),
  };

  get_numbers (builder, "grid", site.grid);
  get_numbers (builder, "block", site.block);
  if (kind == WPL_KIND_MEMCPY || kind == WPL_KIND_MIGRATION)
    site.copy_kind =
        find_choice ("unknown HtoD DtoH HtoA AtoH AtoA AtoD DtoA DtoD HtoH PtoP", name);
  if (kind == WPL_KIND_SYNC)
    site.sync_kind = find_choice ("unknown event stream-wait stream context", name);
  if (kind == WPL_KIND_PAGE_FAULT && get_integer (builder, "device", 1) != 0)
    site.flags |= WPL_SITE_ON_GPU;
  return wpl_writer_intern_site (builder->writer, &site);
}

static void
add_measured_launch (Builder *builder, const WplEvent *event)
{
  WplMeasuredLaunch launch = {
      .kernel = builder->words[1],
      .site = event->site,
      .device = (WplId) get_integer (builder, "device", 1),
      .process = (WplId) get_integer (builder, "process", 1),
      .correlation = event->correlation,
      .duration_ns = wpl_event_get_duration (event),
  };

  if (!builder->measurements)
    builder->measurements = wpl_measurement_writer_new (builder->writer);
  builder->launch = wpl_measurement_writer_add_launch (builder->measurements, &launch);
  builder->function = wpl_measurement_writer_add_function (
      builder->measurements, &(WplCodeFunction){.name = launch.kernel});
}

static void
add_instruction (Builder *builder)
{
  WplMeasurementWriter *writer = builder->measurements;
  uint64_t offset = g_ascii_strtoull (builder->words[1], NULL, 0);
  uint32_t line = (uint32_t) get_integer (builder, "line", 0);

  wpl_measurement_writer_add_instruction (
      writer, &(WplCodeInstruction){builder->function, offset, builder->words[2]});
  if (line > 0)
    wpl_measurement_writer_add_line (
        writer, &(WplCodeLine){builder->function, offset, builder->file, line});
  for (char **word = builder->words + 3; *word; word++) {
    g_auto (GStrv) parts = g_strsplit_set (*word, ":=", 3);
    int64_t value = g_strv_length (parts) == 3 ? g_ascii_strtoll (parts[2], NULL, 10) : 0;

    if (g_str_equal (parts[0], "stall"))
      wpl_measurement_writer_add_samples (
          writer, &(WplPcSamples){builder->launch, builder->function, offset, parts[1], value});
    else if (g_str_equal (parts[0], "count"))
      wpl_measurement_writer_add_count (
          writer,
          &(WplInstructionCount){builder->launch, builder->function, offset, parts[1], value});
  }
}

static void
add_event (Builder *builder)
{
  WplKind kind = find_choice ("generic kernel memcpy memset runtime driver range mark operator "
                              "python sync event-record overhead migration fault allocation "
                              "sample directive gpu-range graph",
                              builder->words[0]);

  g_assert_cmpuint (g_strv_length (builder->words), >=, 4);
  if (!builder->has_process)
    add_process (builder, "app");

  WplEvent event = {
      .start_ns = parse_time (builder->words[2]),
      .end_ns = parse_time (builder->words[3]),
      .correlation = (uint64_t) get_integer (builder, "corr", 0),
      .fields[WPL_FIELD_BYTES] = get_integer (builder, "bytes", 0),
      .fields[WPL_FIELD_RESULT] = get_integer (builder, "result", 0),
      .fields[WPL_FIELD_GRAPH] = get_integer (builder, "graph", 0),
      .fields[WPL_FIELD_GRAPH_NODE] = get_integer (builder, "node", 0),
      .fields[WPL_FIELD_CUDA_EVENT] = get_integer (builder, "event", 0),
      .fields[WPL_FIELD_SYNC_ID] = get_integer (builder, "sync-id", 0),
      .fields[WPL_FIELD_EXTERNAL] = get_integer (builder, "external", 0),
      .fields[WPL_FIELD_COUNT] = get_integer (builder, "count", 0),
      .fields[WPL_FIELD_DETAIL] = get_string (builder, "detail"),
  };

  event.track = intern_track (builder, kind);
  event.site = intern_site (builder, kind);
  if (get_text (builder, "value", NULL))
    wpl_event_set_value (&event, g_ascii_strtod (get_text (builder, "value", NULL), NULL));
  if ((kind == WPL_KIND_SYNC || kind == WPL_KIND_EVENT_RECORD) &&
      get_text (builder, "stream", NULL))
    event.fields[WPL_FIELD_STREAM] = intern_stream (builder, WPL_TRACK_STREAM);
  wpl_writer_add_event (builder->writer, &event);
  if (get_integer (builder, "measured", 0))
    add_measured_launch (builder, &event);
}

static void
add_line (Builder *builder)
{
  char **words = builder->words;

  g_assert_nonnull (words[1]);
  if (g_str_equal (words[0], "device")) {
    add_device (builder, words[1]);
  } else if (g_str_equal (words[0], "process")) {
    add_process (builder, words[1]);
  } else if (g_str_equal (words[0], "meta")) {
    wpl_writer_set_meta (builder->writer, words[1], words[2]);
  } else if (g_str_equal (words[0], "metric")) {
    wpl_measurement_writer_add_metric (
        builder->measurements,
        &(WplMetricValue){builder->launch, words[1], get_text (builder, "unit", WPL_UNIT_COUNT),
                          WPL_WHOLE_DEVICE, g_ascii_strtod (words[2], NULL)});
  } else if (g_str_equal (words[0], "file")) {
    g_autofree char *text = g_strcompress (get_text (builder, "text", ""));

    builder->file =
        wpl_measurement_writer_add_file (builder->measurements, words[1], *text ? text : NULL);
  } else if (g_str_equal (words[0], "instruction")) {
    add_instruction (builder);
  } else if (g_str_equal (words[0], "problem")) {
    WplProblem problem = {
        .kind = words[1],
        .message = words[2],
        .severity = find_choice ("note warning loss", get_text (builder, "severity", "warning")),
        .count = get_integer (builder, "count", 1),
        .start_ns = parse_time (get_text (builder, "from", "0")),
        .end_ns = parse_time (get_text (builder, "to", "0")),
    };
    wpl_writer_add_problem (builder->writer, &problem);
  } else {
    add_event (builder);
  }
}

void
wpl_test_write_trace (const char *path, const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplWriter) writer =
      wpl_writer_new (path, WPL_WRITER_OVERWRITE | WPL_WRITER_UNORDERED, &error);
  g_autofree char *copy = g_strdup (text);
  Builder builder = {.writer = writer};
  char *rest = NULL;

  g_assert_no_error (error);
  wpl_writer_set_origin (writer, 0);
  for (char *line = strtok_r (copy, "\n", &rest); line; line = strtok_r (NULL, "\n", &rest)) {
    if (*g_strstrip (line) == '\0' || *line == '#')
      continue;
    g_shell_parse_argv (line, NULL, &builder.words, &error);
    g_assert_no_error (error);
    add_line (&builder);
    g_strfreev (builder.words);
  }
  if (builder.measurements) {
    wpl_measurement_writer_finish (builder.measurements, &error);
    g_assert_no_error (error);
    wpl_measurement_writer_free (builder.measurements);
  }
  wpl_writer_finish (writer, &error);
  g_assert_no_error (error);
}

static char *temp_dir;

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *position)
{
  return remove (path);
}

static void
remove_temp_dir (void)
{
  nftw (temp_dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *
wpl_test_build_temp_path (const char *name)
{
  if (!temp_dir) {
    temp_dir = g_dir_make_tmp ("warpline-test-XXXXXX", NULL);
    g_assert_nonnull (temp_dir);
    g_assert_cmpint (atexit (remove_temp_dir), ==, 0);
  }
  return g_build_filename (temp_dir, name, NULL);
}

WplTrace *
wpl_test_trace_new (const char *text)
{
  static int n_made;
  g_autofree char *name = g_strdup_printf ("text-%d.warp", n_made++);
  g_autofree char *path = wpl_test_build_temp_path (name);
  g_autoptr (GError) error = NULL;

  wpl_test_write_trace (path, text);

  WplTrace *trace = wpl_trace_open (path, &error);
  g_assert_no_error (error);
  return trace;
}
