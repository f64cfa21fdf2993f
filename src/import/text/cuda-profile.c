/* The log of the profiler that drivers once had built in. Rows are "key=[ value ]" pairs or CSV,
 * and unless the user asked for more, they hold only a name and two durations.
 */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "import/text/listing-rows.h"
#include "import/text/text.h"
#include "store/measurements.h"

#define SURVEYED_ROWS 1000

/* Every other column is a hardware counter. */
static const char *const known_prefixes[] = {
    "method",          "gputime",  "cputime",         "timestamp",       "gpustarttimestamp",
    "gpuendtimestamp", "gridsize", "threadblocksize", "dynsmemperblock", "stasmemperblock",
    "regperthread",    "streamid", "memtransfer",     "cacheconfig",
};

typedef struct {
  WplLines lines;
  WplBuilder *builder;
  WplMeasurementWriter *measurements;
  WplId process;
  WplId device;
  uint32_t context;
  char delimiter;
  char decimal_mark;
  gboolean has_comments;
  char *header_text;
  WplCells header;

  WplCells keys;
  WplCells values;
  int n_copy_values; /* in the latest row of that kind */
  int n_other_values;
  int64_t n_rows;
  int64_t n_untimed;
  int64_t next_start_ns;
  double total_us;
} Log;

static gboolean
is_header (const char *line)
{
  return strcasestr (line, "method") && strcasestr (line, "gputime") && !strpbrk (line, "={:");
}

gboolean
wpl_text_has_cuda_profile_header (const char *head, size_t size)
{
  g_auto (GStrv) lines = g_strsplit_set (head, "\r\n", -1);

  for (char **line = lines; *line; line++) {
    if (g_str_has_prefix (*line + strspn (*line, "\" "), "# CUDA_PROFILE_LOG_VERSION") ||
        (is_header (*line) && wpl_text_find_delimiter (*line)))
      return TRUE;
  }
  return FALSE;
}

static void
take_comment (Log *log, char *text)
{
  WplWriter *writer = log->lines.importer->writer;
  char *rest;

  text[strcspn (text, ",;\t\"")] = '\0';
  g_strchomp (text);
  if (g_str_has_prefix (text, "# CUDA_PROFILE_LOG_VERSION ")) {
    g_autofree char *source = g_strconcat ("CUDA_PROFILE log", strrchr (text, ' '), NULL);

    wpl_writer_set_meta (writer, WPL_META_SOURCE, source);
  } else if (g_str_has_prefix (text, "# CUDA_DEVICE ")) {
    uint32_t ordinal = g_ascii_strtoull (text + strlen ("# CUDA_DEVICE "), &rest, 10);
    WplId name = wpl_builder_intern (log->builder, g_strchug (rest));

    log->device = wpl_builder_get_device (log->builder, 0, ordinal);
    wpl_writer_edit_device (writer, log->device)->name = name;
  } else if (g_str_has_prefix (text, "# CUDA_CONTEXT ")) {
    log->context = g_ascii_strtoull (strrchr (text, ' '), NULL, 10);
  }
}

static void
take_header (Log *log, const char *line)
{
  g_free (log->header_text);
  log->header_text = g_strdup (line);
  log->delimiter = wpl_text_find_delimiter (line);
  wpl_cells_split (&log->header, log->header_text, log->delimiter ? log->delimiter : ',', -1);
}

static gboolean
split_pairs (Log *log, char *line)
{
  char *open;
  int n = 0;

  for (; n < WPL_MAX_CELLS && (open = strstr (line, "=[")); n++) {
    char *close = strchr (open, ']');

    if (!close)
      return FALSE;
    *open = *close = '\0';
    log->keys.cells[n] = line + strspn (line, " \t\"");
    log->values.cells[n] = g_strstrip (open + 2);
    line = close + 1;
  }
  log->keys.n_cells = log->values.n_cells = n;
  return TRUE;
}

/* Returns FALSE for a line that is no row. A row that is broken gets no values. */
static gboolean
split_row (Log *log)
{
  char *line = log->lines.line->str;
  char *text = line + strspn (line, "\" \t");

  /* They pointed into the line before. */
  log->keys.n_cells = 0;
  if (*text == '#') {
    log->has_comments = TRUE;
    take_comment (log, text);
    return FALSE;
  }
  if (is_header (line)) {
    take_header (log, line);
    return FALSE;
  }
  if (strstr (line, "NV_Warning")) {
    wpl_importer_add_problem (log->lines.importer, WPL_SEVERITY_NOTE, "profiler-warning",
                              log->measurements != NULL, text);
    return FALSE;
  }
  if (strstr (line, "=[")) {
    if (!split_pairs (log, line))
      log->values.n_cells = 0;
    return TRUE;
  }
  /* Above a header there may be a title. Below the comments, it is a row that lacks its header. */
  log->values.n_cells = 0;
  if (!log->delimiter)
    return log->has_comments && strpbrk (text, "0123456789") != NULL;
  log->keys = log->header;
  wpl_cells_split (&log->values, line, log->delimiter, -1);
  return log->values.n_cells > 0;
}

static const char *
get_text (const Log *log, const char *key)
{
  for (int i = 0; i < log->keys.n_cells; i++) {
    if (g_ascii_strcasecmp (log->keys.cells[i], key) == 0)
      return wpl_cells_get (&log->values, i);
  }
  return "";
}

static gboolean
parse_amount (const Log *log, const char *text, double *number)
{
  const char *rest;

  return wpl_text_parse_number (text, log->decimal_mark, number, NULL, &rest) && *rest == '\0' &&
         *number >= 0 && *number < 1e15;
}

static uint32_t
get_count (const Log *log, const char *key)
{
  double number;

  return parse_amount (log, get_text (log, key), &number) ? (uint32_t) MIN (number, UINT32_MAX) : 0;
}

/* Either "gridsize=[ 4096, 1 ]", or a column for each of X, Y and Z. */
static void
get_dimensions (const Log *log, const char *key, uint32_t dimensions[3])
{
  g_auto (GStrv) parts = g_strsplit (get_text (log, key), ",", 3);

  for (guint i = 0; i < 3; i++) {
    g_autofree char *column = g_strdup_printf ("%s%c", key, "XYZ"[i]);

    dimensions[i] =
        i < g_strv_length (parts) ? g_ascii_strtoull (parts[i], NULL, 10) : get_count (log, column);
    if (dimensions[0] != 0)
      dimensions[i] = MAX (dimensions[i], 1);
  }
}

static void
describe_copy (const Log *log, const char *direction, WplSite *site, WplEvent *event)
{
  const char *host_type = get_text (log, "memtransferhostmemtype");
  uint32_t host = *host_type == '0'   ? WPL_MEMORY_PAGEABLE
                  : *host_type == '1' ? WPL_MEMORY_PINNED
                                      : WPL_MEMORY_UNKNOWN;
  double bytes;

  site->kind = WPL_KIND_MEMCPY;
  site->copy_kind = wpl_text_parse_copy_kind (direction);
  site->flags = strcasestr (direction, "async") ? WPL_SITE_ASYNC : 0;
  if (site->copy_kind != WPL_COPY_UNKNOWN) {
    site->source_memory = direction[0] == 'H' ? host : WPL_MEMORY_UNKNOWN;
    site->target_memory = direction[3] == 'H' ? host : WPL_MEMORY_UNKNOWN;
  }
  if (parse_amount (log, get_text (log, "memtransfersize"), &bytes))
    event->fields[WPL_FIELD_BYTES] = (int64_t) bytes;
  else
    site->flags |= WPL_SITE_SIZE_UNKNOWN;
}

/* The driver's own kernels are called memset8, memset128, memset32_aligned1D and the like. */
static gboolean
is_memset (const char *method)
{
  return g_ascii_strncasecmp (method, "memset", 6) == 0 &&
         (!method[6] || g_ascii_isdigit (method[6]));
}

static WplSite
describe (const Log *log, const char *method, WplEvent *event)
{
  WplSite site = {.kind = WPL_KIND_KERNEL};

  if (g_ascii_strcasecmp (method, "memcopy") == 0) {
    describe_copy (log, "", &site, event);
  } else if (g_ascii_strncasecmp (method, "memcpy", 6) == 0 &&
             wpl_text_parse_copy_kind (method + 6)) {
    describe_copy (log, method + 6, &site, event);
  } else if (is_memset (method)) {
    site = (WplSite){.kind = WPL_KIND_MEMSET, .flags = WPL_SITE_SIZE_UNKNOWN};
  } else {
    site.name = wpl_builder_intern (log->builder, method);
    site.registers = get_count (log, "regperthread");
    site.static_shared_bytes = get_count (log, "stasmemperblock");
    site.dynamic_shared_bytes = get_count (log, "dynsmemperblock");
    get_dimensions (log, "gridsize", site.grid);
    get_dimensions (log, "threadblocksize", site.block);
  }
  return site;
}

static gboolean
is_counter (const char *key)
{
  for (size_t i = 0; i < G_N_ELEMENTS (known_prefixes); i++) {
    if (g_ascii_strncasecmp (key, known_prefixes[i], strlen (known_prefixes[i])) == 0)
      return FALSE;
  }
  return *key != '\0';
}

static void
add_counters (Log *log, const char *kernel, const WplEvent *event)
{
  WplMeasuredLaunch launch = {.kernel = kernel,
                              .site = event->site,
                              .device = log->device,
                              .process = log->process,
                              .correlation = event->correlation,
                              .duration_ns = wpl_event_get_duration (event)};
  WplMetricValue metric = {.instance = WPL_WHOLE_DEVICE};

  for (int i = 0; i < log->keys.n_cells; i++) {
    metric.name = log->keys.cells[i];
    if (!is_counter (metric.name) ||
        !parse_amount (log, wpl_cells_get (&log->values, i), &metric.value))
      continue;
    metric.unit =
        g_ascii_strcasecmp (metric.name, "occupancy") == 0 ? WPL_UNIT_RATIO : WPL_UNIT_COUNT;
    if (!metric.launch)
      metric.launch = wpl_measurement_writer_add_launch (log->measurements, &launch);
    wpl_measurement_writer_add_metric (log->measurements, &metric);
  }
}

static int64_t
get_start (Log *log)
{
  const char *text = get_text (log, "gpustarttimestamp");
  guint64 start_ns;
  double start_us;

  if (g_ascii_string_to_unsigned (text, 16, 1, WPL_TIME_LIMIT_NS / 2, &start_ns, NULL))
    return (int64_t) start_ns;
  if (!*text && parse_amount (log, get_text (log, "timestamp"), &start_us))
    return llround (start_us * 1000);
  log->n_untimed++;
  return log->next_start_ns;
}

/* Someone may have summed the columns in a spreadsheet. */
static gboolean
is_total (const Log *log, const char *method, double gpu_us)
{
  return (g_ascii_strcasecmp (method, "total") == 0 || g_ascii_strcasecmp (method, "sum") == 0) &&
         log->n_rows > 1 && fabs (gpu_us - log->total_us) < 1e-6 * gpu_us;
}

/* A last line need not end in a line break, but one that also has fewer values than the row of its
 * kind before it was cut, perhaps inside a number. */
static gboolean
lacks_values (Log *log, const char *method)
{
  int *n_before =
      g_ascii_strncasecmp (method, "memc", 4) == 0 ? &log->n_copy_values : &log->n_other_values;
  gboolean has_fewer = log->values.n_cells < *n_before;

  *n_before = log->values.n_cells;
  return has_fewer && log->lines.is_unterminated;
}

static gboolean
add_row (Log *log)
{
  const char *method = get_text (log, "method");
  WplEvent event = {0};
  WplSite site;
  double gpu_us;
  double cpu_us;

  if (!*method || !parse_amount (log, get_text (log, "gputime"), &gpu_us))
    return FALSE;
  if (is_total (log, method, gpu_us))
    return TRUE;
  if (lacks_values (log, method))
    return FALSE;
  log->total_us += gpu_us;
  /* Every row has a cputime, so without one the last number may have lost digits. */
  if (parse_amount (log, get_text (log, "cputime"), &cpu_us))
    event.fields[WPL_FIELD_DETAIL] =
        wpl_builder_intern_printf (log->builder, "{\"host time (ns)\":%" G_GINT64_FORMAT "}",
                                   (gint64) llround (cpu_us * 1000));
  else if (log->lines.is_unterminated)
    return FALSE;
  if (!log->device)
    log->device = wpl_builder_get_device (log->builder, 0, 0);
  site = describe (log, method, &event);
  event.start_ns = get_start (log);
  event.end_ns = event.start_ns + llround (gpu_us * 1000);
  event.correlation = ++log->n_rows;
  event.track = wpl_builder_get_stream (log->builder, log->process, log->device, log->context,
                                        get_count (log, "streamid"));
  log->next_start_ns = MIN (event.end_ns, WPL_TIME_LIMIT_NS / 2);
  wpl_builder_add (log->builder, &event, &site);
  if (site.kind == WPL_KIND_KERNEL)
    add_counters (log, method, &event);
  return TRUE;
}

/* With three decimals, "4,096" could be either kind of number, until a row such as "0,832" comes.
 */
static void
survey (Log *log)
{
  char mark = '\0';

  for (int n = 0; n < SURVEYED_ROWS && !mark && wpl_lines_next (&log->lines); n++) {
    if (!split_row (log))
      continue;
    if (log->delimiter != ',' && strchr (get_text (log, "gputime"), ','))
      log->decimal_mark = ',';
    for (int i = 0; i < log->keys.n_cells && !mark; i++) {
      if (g_str_has_suffix (log->keys.cells[i], "time") || is_counter (log->keys.cells[i]))
        mark = wpl_text_guess_decimal_mark (wpl_cells_get (&log->values, i));
    }
  }
  if (mark)
    log->decimal_mark = mark;
  log->delimiter = '\0';
  log->has_comments = FALSE;
  wpl_lines_rewind (&log->lines);
}

static gboolean
read_rows (Log *log, GError **error)
{
  WplImporter *importer = log->lines.importer;
  g_autoptr (WplMeasurementWriter) measurements = wpl_measurement_writer_new (importer->writer);

  log->measurements = measurements;
  while (wpl_lines_next (&log->lines)) {
    if (split_row (log))
      wpl_lines_count_row (&log->lines, log->lines.number, add_row (log));
  }
  wpl_importer_add_problem (
      importer, WPL_SEVERITY_LOSS, "cut-short", log->lines.n_rows == 0 && !log->header_text,
      _ ("The log ends before the names of its columns, so it was cut short. Copy it again."));
  wpl_importer_add_problem (
      importer, WPL_SEVERITY_WARNING, "no-start-times", log->n_untimed,
      _ ("The log has durations but no start times, so its rows are laid end to end. Idle time and "
         "overlap are unknown, and how busy the GPU seems means nothing."));
  return wpl_lines_finish (&log->lines, error) &&
         wpl_measurement_writer_finish (measurements, error);
}

gboolean
wpl_read_cuda_profile (WplImporter *importer, GError **error)
{
  g_autoptr (WplBuilder) builder = wpl_builder_new (importer);
  Log log = {
      .builder = builder, .process = wpl_builder_get_process (builder, 0, 0), .decimal_mark = '.'};
  gboolean done;

  wpl_writer_set_meta (importer->writer, WPL_META_SOURCE, "CUDA_PROFILE log");
  wpl_lines_init (&log.lines, importer);
  survey (&log);
  done = read_rows (&log, error);
  wpl_lines_clear (&log.lines);
  g_free (log.header_text);
  return done;
}
