/* Metrics, events and source-level data, and the kernels that they belong to. */
#include <glib/gi18n-lib.h>

#include "import/nvprof/ids.h"
#include "import/nvprof/nvprof.h"
#include "store/measurements.h"

#define METRIC_INVALID (1 << 1)
#define ACCESS_IS_LOAD (1 << 8)
#define MAX_COUNTS 4

/* Ties a correlation id to a launch that is yet to be met. */
#define WANTED UINT32_MAX

typedef struct {
  WplActivity *activity;
  WplMeasurementWriter *writer;
  gboolean is_rerun;
  WplIdMap *launches;
  GHashTable *sampling; /* of WplMeasuredLaunch, by correlation id */
  WplIdMap *functions;
  WplIdMap *locator_files;
  WplIdMap *locator_lines;
  GTree *metric_ids;
  GTree *event_ids;
  int64_t n_launches;
  int64_t n_unknown;
  int64_t n_invalid;
} Reader;

/* A table with counts per instruction. A name has "load" or "store" in place of "*". */
static const struct {
  const char *table;
  const char *columns[MAX_COUNTS];
  const char *names[MAX_COUNTS];
} count_tables[] = {
    {WPL_ACTIVITY ("INSTRUCTION_EXECUTION"),
     {"executed", "threadsExecuted", "notPredOffThreadsExecuted"},
     {"executed", "threads_executed", "threads_not_predicated_off"}},
    {WPL_ACTIVITY ("GLOBAL_ACCESS"),
     {"executed", "threadsExecuted", "l2_transactions", "theoreticalL2Transactions"},
     {"global_*_executed", "global_*_threads", "global_*_transactions",
      "global_*_ideal_transactions"}},
    {WPL_ACTIVITY ("SHARED_ACCESS"),
     {"executed", "threadsExecuted", "sharedTransactions", "theoreticalSharedTransactions"},
     {"shared_*_executed", "shared_*_threads", "shared_*_transactions",
      "shared_*_ideal_transactions"}},
    {WPL_ACTIVITY ("BRANCH"),
     {"executed", "threadsExecuted", "diverged"},
     {"branch_executed", "branch_threads", "branch_diverged"}},
};

static const char *const value_tables[] = {
    WPL_ACTIVITY ("METRIC"),         WPL_ACTIVITY ("METRIC_INSTANCE"), WPL_ACTIVITY ("EVENT"),
    WPL_ACTIVITY ("EVENT_INSTANCE"), WPL_ACTIVITY ("PC_SAMPLING"),
};

static void
want_launches_of (Reader *reader, const char *table)
{
  uint32_t correlation = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (reader->activity->db, table, WPL_BIND ("correlationId", &correlation));

  while (wpl_rows_next (rows))
    wpl_id_map_set (reader->launches, correlation, WANTED);
}

static WplId
get_launch (Reader *reader, uint32_t correlation)
{
  WplId launch = wpl_id_map_get (reader->launches, correlation);

  return launch == WANTED ? 0 : launch;
}

static void
load_sampling (Reader *reader)
{
  WplMeasuredLaunch row = {0};
  uint32_t correlation = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      reader->activity->db, WPL_ACTIVITY ("PC_SAMPLING_RECORD_INFO"),
      WPL_BIND ("correlationId", &correlation), WPL_BIND ("totalSamples", &row.total_samples),
      WPL_BIND ("droppedSamples", &row.dropped_samples),
      WPL_BIND ("samplingPeriodInCycles", &row.sampling_period_cycles));

  while (wpl_rows_next (rows))
    g_hash_table_insert (reader->sampling, GUINT_TO_POINTER (correlation),
                         g_memdup2 (&row, sizeof row));
}

static void
visit_kernel (WplActivity *activity, WplKernelRow *kernel, gpointer data)
{
  Reader *reader = data;
  const WplEvent *event = &kernel->event;
  const WplMeasuredLaunch *sampling;
  WplMeasuredLaunch launch = {0};

  if (!reader->is_rerun)
    wpl_activity_add_kernel (activity, kernel, NULL);
  if (wpl_id_map_get (reader->launches, (int64_t) event->correlation) != WANTED)
    return;
  sampling = g_hash_table_lookup (reader->sampling, GUINT_TO_POINTER (event->correlation));
  if (sampling)
    launch = *sampling;
  launch.kernel = kernel->name;
  launch.site = wpl_writer_intern_site (activity->importer->writer, &kernel->site);
  launch.device = kernel->device;
  launch.process = kernel->process;
  /* Another run's ids say nothing about this one's launches. */
  launch.correlation = reader->is_rerun ? 0 : event->correlation;
  launch.duration_ns = MAX (wpl_event_get_duration (event), 0);
  wpl_id_map_set (reader->launches, (int64_t) event->correlation,
                  wpl_measurement_writer_add_launch (reader->writer, &launch));
  reader->n_launches++;
}

static void
decode_metric (WplNvprofValueKind kind, WplBlob blob, WplMetricValue *metric)
{
  static const char *const units[] = {
      [WPL_NVPROF_DOUBLE] = WPL_UNIT_RATIO, [WPL_NVPROF_UINT64] = WPL_UNIT_COUNT,
      [WPL_NVPROF_PERCENT] = "%",           [WPL_NVPROF_THROUGHPUT] = "B/s",
      [WPL_NVPROF_INT64] = WPL_UNIT_COUNT,  [WPL_NVPROF_LEVEL] = WPL_UNIT_LEVEL,
  };

  metric->unit = units[kind];
  if (kind == WPL_NVPROF_DOUBLE || kind == WPL_NVPROF_PERCENT)
    metric->value = wpl_blob_get_double (blob);
  else if (kind == WPL_NVPROF_LEVEL)
    metric->value = wpl_blob_get_u32 (blob, 0);
  else if (kind == WPL_NVPROF_INT64)
    metric->value = (double) (int64_t) wpl_blob_get_u64 (blob);
  else
    metric->value = (double) wpl_blob_get_u64 (blob);
}

static void
read_metrics (Reader *reader, const char *table)
{
  WplMetricValue metric = {.instance = WPL_WHOLE_DEVICE};
  WplBlob value = {NULL};
  uint32_t id = 0;
  uint32_t correlation = 0;
  uint32_t flags = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (reader->activity->db, table, WPL_BIND ("id", &id), WPL_BIND ("value", &value),
                WPL_BIND ("instance", &metric.instance), WPL_BIND ("correlationId", &correlation),
                WPL_BIND ("flags", &flags));

  while (wpl_rows_next (rows)) {
    WplNvprofValueKind kind = WPL_NVPROF_UINT64;
    g_autofree char *numbered = NULL;

    metric.launch = get_launch (reader, correlation);
    reader->n_invalid += (flags & METRIC_INVALID) != 0;
    if (!metric.launch || (flags & METRIC_INVALID))
      continue;
    g_tree_insert (reader->metric_ids, GUINT_TO_POINTER (id), NULL);
    metric.name = wpl_nvprof_get_metric (id, &kind);
    decode_metric (kind, value, &metric);
    if (!metric.name) {
      metric.name = numbered = g_strdup_printf ("metric_%u", id);
      metric.unit = WPL_UNIT_RAW;
      reader->n_unknown++;
    }
    wpl_measurement_writer_add_metric (reader->writer, &metric);
  }
}

static void
read_events (Reader *reader, const char *table)
{
  WplMetricValue metric = {.instance = WPL_WHOLE_DEVICE, .unit = WPL_UNIT_COUNT};
  uint32_t id = 0;
  uint32_t correlation = 0;
  g_autoptr (WplRows) rows = WPL_ROWS (
      reader->activity->db, table, WPL_BIND ("id", &id), WPL_BIND ("value", &metric.value),
      WPL_BIND ("instance", &metric.instance), WPL_BIND ("correlationId", &correlation));

  while (wpl_rows_next (rows)) {
    g_autofree char *numbered = NULL;

    metric.launch = get_launch (reader, correlation);
    g_tree_insert (reader->event_ids, GUINT_TO_POINTER (id), NULL);
    metric.name = wpl_nvprof_get_event (id);
    if (!metric.name)
      metric.name = numbered = g_strdup_printf ("event_%u", id);
    if (metric.launch)
      wpl_measurement_writer_add_metric (reader->writer, &metric);
  }
}

static void
read_code (Reader *reader)
{
  WplActivity *activity = reader->activity;
  g_autoptr (WplIdMap) modules = wpl_id_map_new ();
  WplCodeFunction function = {0};
  WplBlob cubin = {NULL};
  uint32_t id = 0;
  uint32_t module = 0;
  uint32_t line = 0;
  int64_t name = 0;
  g_autoptr (WplRows) cubins = WPL_ROWS (activity->db, WPL_ACTIVITY ("MODULE"),
                                         WPL_BIND ("id", &id), WPL_BIND ("cubin", &cubin));
  g_autoptr (WplRows) functions = WPL_ROWS (
      activity->db, WPL_ACTIVITY ("FUNCTION"), WPL_BIND ("id", &id), WPL_BIND ("moduleId", &module),
      WPL_BIND ("functionIndex", &function.symbol_index), WPL_BIND ("name", &name));
  g_autoptr (WplRows) locators =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("SOURCE_LOCATOR"), WPL_BIND ("id", &id),
                WPL_BIND ("lineNumber", &line), WPL_BIND ("fileName", &name));

  while (wpl_rows_next (cubins))
    wpl_id_map_set (modules, id,
                    wpl_measurement_writer_add_module (reader->writer, cubin.data, cubin.size));
  while (wpl_rows_next (functions)) {
    function.name = wpl_activity_get_text (activity, name);
    function.module = wpl_id_map_get (modules, module);
    wpl_id_map_set (reader->functions, id,
                    wpl_measurement_writer_add_function (reader->writer, &function));
  }
  while (wpl_rows_next (locators)) {
    const char *path = wpl_activity_get_text (activity, name);

    if (path) {
      wpl_id_map_set (reader->locator_files, id,
                      wpl_measurement_writer_add_file (reader->writer, path, NULL));
      wpl_id_map_set (reader->locator_lines, id, line);
    }
  }
}

typedef struct {
  uint32_t correlation;
  uint32_t function_id;
  uint32_t locator;
  uint64_t pc_offset;
  WplId launch;
  WplId function;
} Instruction;

#define BIND_INSTRUCTION(row)                                                                  \
  WPL_BIND ("correlationId", &(row).correlation), WPL_BIND ("functionId", &(row).function_id), \
      WPL_BIND ("sourceLocatorId", &(row).locator), WPL_BIND ("pcOffset", &(row).pc_offset)

/* Stores the instruction's line on the way. */
static gboolean
next_instruction (Reader *reader, WplRows *rows, Instruction *row)
{
  WplCodeLine line;

  if (!wpl_rows_next (rows))
    return FALSE;
  row->launch = get_launch (reader, row->correlation);
  row->function = wpl_id_map_get (reader->functions, row->function_id);
  line = (WplCodeLine){row->function, row->pc_offset,
                       wpl_id_map_get (reader->locator_files, row->locator),
                       wpl_id_map_get (reader->locator_lines, row->locator)};
  if (line.function && line.file)
    wpl_measurement_writer_add_line (reader->writer, &line);
  return TRUE;
}

static void
read_lines (Reader *reader)
{
  Instruction row = {0};
  g_autoptr (WplRows) rows = WPL_ROWS (
      reader->activity->db, WPL_ACTIVITY ("INSTRUCTION_CORRELATION"), BIND_INSTRUCTION (row));

  while (next_instruction (reader, rows, &row))
    continue;
}

static void
read_samples (Reader *reader)
{
  static const char *const reasons[] = {
      "invalid",           "none",
      "instruction_fetch", "execution_dependency",
      "memory_dependency", "texture",
      "synchronization",   "constant_memory_dependency",
      "pipe_busy",         "memory_throttle",
      "not_selected",      "other",
      "sleeping",
  };
  Instruction row = {0};
  uint32_t reason = 0;
  uint32_t n_samples = 0;
  uint32_t n_not_issued = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (reader->activity->db, WPL_ACTIVITY ("PC_SAMPLING"), BIND_INSTRUCTION (row),
                WPL_BIND ("stallReason", &reason), WPL_BIND ("samples", &n_samples),
                WPL_BIND ("latencySamples", &n_not_issued));

  while (next_instruction (reader, rows, &row)) {
    WplPcSamples samples = {row.launch,    row.function,
                            row.pc_offset, reasons[reason < G_N_ELEMENTS (reasons) ? reason : 0],
                            n_samples,     n_not_issued};

    if (row.launch)
      wpl_measurement_writer_add_samples (reader->writer, &samples);
  }
}

static void
read_counts (Reader *reader, size_t which)
{
  Instruction row = {0};
  uint32_t flags = 0;
  int64_t values[MAX_COUNTS] = {-1, -1, -1, -1};
  const char *const *columns = count_tables[which].columns;
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (WplRows) rows =
      WPL_ROWS (reader->activity->db, count_tables[which].table, BIND_INSTRUCTION (row),
                WPL_BIND ("flags", &flags), WPL_BIND (columns[0], &values[0]),
                WPL_BIND (columns[1], &values[1]), WPL_BIND (columns[2], &values[2]),
                WPL_BIND (columns[3], &values[3]));

  while (next_instruction (reader, rows, &row)) {
    for (int i = 0; i < MAX_COUNTS && row.launch; i++) {
      if (values[i] < 0)
        continue;
      g_string_assign (name, count_tables[which].names[i]);
      g_string_replace (name, "*", flags & ACCESS_IS_LOAD ? "load" : "store", 1);
      wpl_measurement_writer_add_count (
          reader->writer,
          &(WplInstructionCount){row.launch, row.function, row.pc_offset, name->str, values[i]});
    }
  }
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return (GPOINTER_TO_UINT (a) > GPOINTER_TO_UINT (b)) -
         (GPOINTER_TO_UINT (a) < GPOINTER_TO_UINT (b));
}

static void
store_ids (Reader *reader, const char *key, GTree *ids)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (GTreeNode *node = g_tree_node_first (ids); node; node = g_tree_node_next (node))
    g_string_append_printf (text, text->len ? " %u" : "%u",
                            GPOINTER_TO_UINT (g_tree_node_key (node)));
  if (text->len > 0)
    wpl_writer_set_meta (reader->activity->importer->writer, key, text->str);
}

static void
read_measurements (Reader *reader)
{
  read_metrics (reader, WPL_ACTIVITY ("METRIC"));
  read_metrics (reader, WPL_ACTIVITY ("METRIC_INSTANCE"));
  read_events (reader, WPL_ACTIVITY ("EVENT"));
  read_events (reader, WPL_ACTIVITY ("EVENT_INSTANCE"));
  store_ids (reader, WPL_META_NVPROF_METRICS, reader->metric_ids);
  store_ids (reader, WPL_META_NVPROF_EVENTS, reader->event_ids);
  read_code (reader);
  read_lines (reader);
  read_samples (reader);
  for (size_t i = 0; i < G_N_ELEMENTS (count_tables); i++)
    read_counts (reader, i);
}

static void
report_problems (Reader *reader)
{
  WplImporter *importer = reader->activity->importer;

  if (!reader->is_rerun)
    wpl_importer_add_problem (
        importer, WPL_SEVERITY_WARNING, "replayed-kernels", reader->n_launches,
        _ ("This run measured counters, so its kernels ran one at a time and were replayed. The "
           "gaps between them are the profiler's, not the program's."));
  wpl_importer_add_problem (
      importer, WPL_SEVERITY_NOTE, "unknown-metrics", reader->n_unknown,
      _ ("The file gives metrics by number, and some numbers are not known. Those are listed as "
         "metric_NUMBER, with their stored bits as the value."));
  wpl_importer_add_problem (
      importer, WPL_SEVERITY_NOTE, "invalid-metrics", reader->n_invalid,
      _ ("nvprof marked some metric values as invalid, so they are left out."));
}

gboolean
wpl_nvprof_read_measured_kernels (WplActivity *activity, gboolean is_rerun, GError **error)
{
  g_autoptr (WplMeasurementWriter) writer = wpl_measurement_writer_new (activity->importer->writer);
  g_autoptr (WplIdMap) launches = wpl_id_map_new ();
  g_autoptr (GHashTable) sampling = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (WplIdMap) functions = wpl_id_map_new ();
  g_autoptr (WplIdMap) locator_files = wpl_id_map_new ();
  g_autoptr (WplIdMap) locator_lines = wpl_id_map_new ();
  g_autoptr (GTree) metric_ids = g_tree_new (compare_ids);
  g_autoptr (GTree) event_ids = g_tree_new (compare_ids);
  Reader reader = {activity,  writer,        is_rerun,      launches,   sampling,
                   functions, locator_files, locator_lines, metric_ids, event_ids};

  for (size_t i = 0; i < G_N_ELEMENTS (value_tables); i++)
    want_launches_of (&reader, value_tables[i]);
  for (size_t i = 0; i < G_N_ELEMENTS (count_tables); i++)
    want_launches_of (&reader, count_tables[i].table);
  load_sampling (&reader);
  wpl_activity_read_kernels (activity, visit_kernel, &reader);
  if (reader.n_launches > 0)
    read_measurements (&reader);
  report_problems (&reader);
  return wpl_measurement_writer_finish (writer, error);
}
