#include "store/measurements.h"

struct WplMeasurementCopier {
  WplMeasurements *from;
  WplMeasurementWriter *to;
  GHashTable *functions; /* like the next two, from an id there to the id here */
  GHashTable *modules;
  GHashTable *files;
};

static WplId
look_up (GHashTable *map, WplId id)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (map, GUINT_TO_POINTER (id)));
}

static WplId
remember (GHashTable *map, WplId id, WplId copy)
{
  g_hash_table_insert (map, GUINT_TO_POINTER (id), GUINT_TO_POINTER (copy));
  return copy;
}

static WplId
copy_module (WplMeasurementCopier *copier, WplId module)
{
  WplId known = look_up (copier->modules, module);
  g_autoptr (GBytes) cubin = known ? NULL : wpl_measurements_dup_cubin (copier->from, module);

  if (!cubin)
    return known;
  return remember (copier->modules, module,
                   wpl_measurement_writer_add_module (copier->to, g_bytes_get_data (cubin, NULL),
                                                      g_bytes_get_size (cubin)));
}

static WplId
copy_file (WplMeasurementCopier *copier, WplId file)
{
  WplId known = look_up (copier->files, file);

  if (known)
    return known;
  return remember (copier->files, file,
                   wpl_measurement_writer_add_file (
                       copier->to, wpl_measurements_get_file_path (copier->from, file),
                       wpl_measurements_get_file_text (copier->from, file)));
}

static gboolean
have_same_code (WplMeasurements *a, const WplCodeFunction *in_a, WplMeasurements *b,
                const WplCodeFunction *in_b)
{
  g_autoptr (GBytes) a_cubin = wpl_measurements_dup_cubin (a, in_a->module);
  g_autoptr (GBytes) b_cubin = wpl_measurements_dup_cubin (b, in_b->module);
  g_autoptr (GArray) a_sass = wpl_measurements_dup_instructions (a, in_a->id);
  g_autoptr (GArray) b_sass = wpl_measurements_dup_instructions (b, in_b->id);
  g_autoptr (GArray) a_lines = wpl_measurements_dup_lines (a, in_a->id);
  g_autoptr (GArray) b_lines = wpl_measurements_dup_lines (b, in_b->id);
  gboolean same = a_sass->len == b_sass->len &&
                  (a_cubin && b_cubin ? g_bytes_equal (a_cubin, b_cubin) : a_cubin == b_cubin);

  for (guint i = 0; same && i < a_sass->len; i++)
    same = g_str_equal (g_array_index (a_sass, WplCodeInstruction, i).text,
                        g_array_index (b_sass, WplCodeInstruction, i).text);
  /* Without SASS, the lines reach only as far as the results do. */
  for (guint i = 0; same && i < MIN (a_lines->len, b_lines->len); i++)
    same = g_array_index (a_lines, WplCodeLine, i).line ==
           g_array_index (b_lines, WplCodeLine, i).line;
  return same;
}

/* Returns the id that the same function has in `stored`, or 0. */
static WplId
find_stored (WplMeasurementCopier *copier, const WplCodeFunction *function, WplMeasurements *stored)
{
  g_autoptr (GArray) others = wpl_measurements_dup_functions (stored);

  for (guint i = others->len; i-- > 0;) {
    const WplCodeFunction *other = &g_array_index (others, WplCodeFunction, i);

    if (other->symbol_index == function->symbol_index &&
        g_str_equal (other->name, function->name) &&
        have_same_code (copier->from, function, stored, other))
      return other->id;
  }
  return 0;
}

/* Lines and instructions replace any that a function has already. */
static void
copy_code (WplMeasurementCopier *copier, WplMeasurements *stored)
{
  g_autoptr (GArray) functions = wpl_measurements_dup_functions (copier->from);
  g_autoptr (GArray) lines = wpl_measurements_dup_lines (copier->from, 0);
  g_autoptr (GArray) instructions = wpl_measurements_dup_instructions (copier->from, 0);

  for (guint i = 0; i < functions->len; i++) {
    WplCodeFunction *function = &g_array_index (functions, WplCodeFunction, i);
    WplId id = stored ? find_stored (copier, function, stored) : 0;

    if (id == 0) {
      function->module = copy_module (copier, function->module);
      id = wpl_measurement_writer_add_function (copier->to, function);
    }
    remember (copier->functions, function->id, id);
  }
  for (guint i = 0; i < lines->len; i++) {
    WplCodeLine *line = &g_array_index (lines, WplCodeLine, i);

    line->file = copy_file (copier, line->file);
    line->function = look_up (copier->functions, line->function);
    wpl_measurement_writer_add_line (copier->to, line);
  }
  for (guint i = 0; i < instructions->len; i++) {
    WplCodeInstruction *instruction = &g_array_index (instructions, WplCodeInstruction, i);

    instruction->function = look_up (copier->functions, instruction->function);
    wpl_measurement_writer_add_instruction (copier->to, instruction);
  }
}

WplMeasurementCopier *
wpl_measurement_copier_new_onto (WplMeasurements *from, WplMeasurements *stored,
                                 WplMeasurementWriter *to)
{
  WplMeasurementCopier *copier = g_new (WplMeasurementCopier, 1);

  *copier = (WplMeasurementCopier){from, to, g_hash_table_new (NULL, NULL),
                                   g_hash_table_new (NULL, NULL), g_hash_table_new (NULL, NULL)};
  copy_code (copier, stored);
  return copier;
}

WplMeasurementCopier *
wpl_measurement_copier_new (WplMeasurements *from, WplMeasurementWriter *to)
{
  return wpl_measurement_copier_new_onto (from, NULL, to);
}

void
wpl_measurement_copier_free (WplMeasurementCopier *copier)
{
  g_hash_table_unref (copier->functions);
  g_hash_table_unref (copier->modules);
  g_hash_table_unref (copier->files);
  g_free (copier);
}

void
wpl_measurement_copier_copy_results (WplMeasurementCopier *copier, WplId from_launch,
                                     WplId to_launch)
{
  g_autoptr (GArray) metrics = wpl_measurements_dup_metrics (copier->from, from_launch);
  g_autoptr (GArray) samples = wpl_measurements_dup_samples (copier->from, from_launch);
  g_autoptr (GArray) counts = wpl_measurements_dup_counts (copier->from, from_launch);

  for (guint i = 0; i < metrics->len; i++) {
    WplMetricValue *metric = &g_array_index (metrics, WplMetricValue, i);

    metric->launch = to_launch;
    wpl_measurement_writer_add_metric (copier->to, metric);
  }
  for (guint i = 0; i < samples->len; i++) {
    WplPcSamples *row = &g_array_index (samples, WplPcSamples, i);

    row->launch = to_launch;
    row->function = look_up (copier->functions, row->function);
    wpl_measurement_writer_add_samples (copier->to, row);
  }
  for (guint i = 0; i < counts->len; i++) {
    WplInstructionCount *count = &g_array_index (counts, WplInstructionCount, i);

    count->launch = to_launch;
    count->function = look_up (copier->functions, count->function);
    wpl_measurement_writer_add_count (copier->to, count);
  }
}
