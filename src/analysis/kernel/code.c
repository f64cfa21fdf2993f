#include "analysis/kernel/code.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "base/compare.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "metrics/disassembly.h"

#define MAX_SOURCE_BYTES (16 << 20)
#define MAX_TEXT_BYTES 400

/* Less than this is not worth a remark. */
#define MIN_EXCESS 0.1
#define MIN_DIVERGED 0.05

static const struct {
  const char *name;
  WplCost cost;
} counts[] = {
    {"executed", WPL_COST_EXECUTED},
    {"global_load_executed", WPL_COST_LOADS},
    {"global_load_transactions", WPL_COST_LOAD_TRANSACTIONS},
    {"global_load_ideal_transactions", WPL_COST_LOAD_IDEAL},
    {"global_store_executed", WPL_COST_STORES},
    {"global_store_transactions", WPL_COST_STORE_TRANSACTIONS},
    {"global_store_ideal_transactions", WPL_COST_STORE_IDEAL},
    {"shared_load_executed", WPL_COST_SHARED},
    {"shared_load_transactions", WPL_COST_SHARED_TRANSACTIONS},
    {"shared_load_ideal_transactions", WPL_COST_SHARED_IDEAL},
    {"shared_store_executed", WPL_COST_SHARED},
    {"shared_store_transactions", WPL_COST_SHARED_TRANSACTIONS},
    {"shared_store_ideal_transactions", WPL_COST_SHARED_IDEAL},
    {"branch_executed", WPL_COST_BRANCHES},
    {"branch_diverged", WPL_COST_DIVERGED},
};

static int
compare_addresses (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const WplCodeSpot *a = a_pointer;
  const WplCodeSpot *b = b_pointer;

  return a->function != b->function ? WPL_COMPARE (a->function, b->function)
                                    : WPL_COMPARE (a->pc_offset, b->pc_offset);
}

static int
compare_lines (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const WplCodeSpot *a = a_pointer;
  const WplCodeSpot *b = b_pointer;

  return a->file != b->file ? WPL_COMPARE (a->file, b->file) : WPL_COMPARE (a->line, b->line);
}

static int
compare_heat (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const WplCodeSpot *) b)->heat, ((const WplCodeSpot *) a)->heat);
}

static int
compare_files (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const WplCodeFile *) b)->heat, ((const WplCodeFile *) a)->heat);
}

/* `spots` is a tree whose keys are its values. */
static WplCodeSpot *
obtain (GTree *spots, const WplCodeSpot *like)
{
  WplCodeSpot *spot = g_tree_lookup (spots, like);

  if (spot == NULL) {
    spot = g_memdup2 (like, sizeof *like);
    g_tree_insert (spots, spot, spot);
  }
  return spot;
}

static WplCodeSpot *
obtain_instruction (GTree *spots, WplId function, uint64_t pc_offset)
{
  return obtain (spots, &(WplCodeSpot){.function = function, .pc_offset = pc_offset});
}

static GArray *
flatten (GTree *spots)
{
  GArray *array = g_array_sized_new (FALSE, FALSE, sizeof (WplCodeSpot), g_tree_nnodes (spots));

  for (GTreeNode *node = g_tree_node_first (spots); node != NULL; node = g_tree_node_next (node)) {
    g_array_append_vals (array, g_tree_node_value (node), 1);
    g_free (g_tree_node_value (node));
  }
  g_tree_unref (spots);
  return array;
}

static void
read_samples (GTree *spots, WplMeasurements *measurements, WplId launch)
{
  g_autoptr (GArray) rows = wpl_measurements_dup_samples (measurements, launch);

  for (guint i = 0; i < rows->len; i++) {
    const WplPcSamples *row = &g_array_index (rows, WplPcSamples, i);
    WplCodeSpot *spot = obtain_instruction (spots, row->function, row->pc_offset);

    spot->costs[WPL_COST_SAMPLES] += (double) row->samples;
    spot->stalls[wpl_stall_find (row->reason)] += (double) row->samples;
  }
}

static void
read_counts (GTree *spots, WplMeasurements *measurements, WplId launch)
{
  g_autoptr (GArray) rows = wpl_measurements_dup_counts (measurements, launch);

  for (guint i = 0; i < rows->len; i++) {
    const WplInstructionCount *row = &g_array_index (rows, WplInstructionCount, i);

    for (size_t j = 0; j < G_N_ELEMENTS (counts); j++)
      if (row->value > 0 && g_str_equal (row->name, counts[j].name))
        obtain_instruction (spots, row->function, row->pc_offset)->costs[counts[j].cost] +=
            (double) row->value;
  }
}

/* A recording stores the text if its machine had nvdisasm. */
static gboolean
read_stored_sass (WplKernelCode *code, GTree *spots, WplMeasurements *measurements, WplId function)
{
  g_autoptr (GArray) rows = wpl_measurements_dup_instructions (measurements, function);

  for (guint i = 0; i < rows->len; i++) {
    const WplCodeInstruction *row = &g_array_index (rows, WplCodeInstruction, i);
    g_autofree char *text = wpl_text_make_safe (row->text);

    obtain_instruction (spots, function, row->pc_offset)->sass =
        g_string_chunk_insert (code->strings, text);
  }
  code->has_sass |= rows->len > 0;
  return rows->len > 0;
}

static void
read_sass (WplKernelCode *code, GTree *spots, WplMeasurements *measurements,
           const WplCodeFunction *function, GCancellable *cancellable)
{
  g_autoptr (GBytes) cubin = wpl_measurements_dup_cubin (measurements, function->module);
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) lines =
      cubin != NULL ? wpl_disassemble (cubin, function, cancellable, &error) : NULL;

  if (lines == NULL) {
    g_free (code->sass_problem);
    code->sass_problem = g_strdup (
        error != NULL ? error->message : _ ("This trace does not hold the kernel’s machine code."));
    return;
  }
  for (guint i = 0; i < lines->len; i++) {
    const WplSassLine *line = &g_array_index (lines, WplSassLine, i);

    obtain_instruction (spots, function->id, line->pc_offset)->sass =
        g_string_chunk_insert (code->strings, line->text);
  }
  code->has_sass = TRUE;
}

static void
read_lines (GTree *spots, WplMeasurements *measurements, WplId function)
{
  g_autoptr (GArray) rows = wpl_measurements_dup_lines (measurements, function);

  for (guint i = 0; i < rows->len; i++) {
    const WplCodeLine *row = &g_array_index (rows, WplCodeLine, i);
    WplCodeSpot *spot =
        g_tree_lookup (spots, &(WplCodeSpot){.function = function, .pc_offset = row->pc_offset});

    if (spot != NULL && row->line > 0) {
      spot->file = row->file;
      spot->line = row->line;
    }
  }
}

static void
read_functions (WplKernelCode *code, GTree *spots, WplMeasurements *measurements,
                gboolean with_sass, GCancellable *cancellable)
{
  g_autoptr (GArray) all = wpl_measurements_dup_functions (measurements);

  for (guint i = 0; i < all->len; i++) {
    const WplCodeFunction *function = &g_array_index (all, WplCodeFunction, i);
    GTreeNode *first = g_tree_lower_bound (spots, &(WplCodeSpot){.function = function->id});

    if (function->id == 0 || first == NULL ||
        ((const WplCodeSpot *) g_tree_node_value (first))->function != function->id)
      continue;
    g_array_append_vals (code->functions, function, 1);
    if (!read_stored_sass (code, spots, measurements, function->id) && with_sass)
      read_sass (code, spots, measurements, function, cancellable);
    read_lines (spots, measurements, function->id);
  }
}

static void
add_spot (WplCodeSpot *sum, const WplCodeSpot *spot)
{
  sum->heat += spot->heat;
  for (WplCost cost = 0; cost < WPL_N_COSTS; cost++)
    sum->costs[cost] += spot->costs[cost];
  for (WplStall stall = 0; stall < WPL_N_STALLS; stall++)
    sum->stalls[stall] += spot->stalls[stall];
}

static void
add_up_lines (WplKernelCode *code)
{
  GTree *lines = g_tree_new (compare_lines);
  WplCost measure;

  for (guint i = 0; i < code->instructions->len; i++)
    add_spot (&code->total, &g_array_index (code->instructions, WplCodeSpot, i));
  measure = code->total.costs[WPL_COST_SAMPLES] > 0 ? WPL_COST_SAMPLES : WPL_COST_EXECUTED;

  for (guint i = 0; i < code->instructions->len; i++) {
    WplCodeSpot *spot = &g_array_index (code->instructions, WplCodeSpot, i);

    spot->heat = spot->costs[measure] / fmax (code->total.costs[measure], 1);
    if (spot->file != 0)
      add_spot (obtain (lines, &(WplCodeSpot){spot->file, spot->line}), spot);
  }
  code->lines = flatten (lines);
}

/* The lines are still in order of file. */
static void
list_files (WplKernelCode *code, WplMeasurements *measurements)
{
  WplCodeFile *file = NULL;

  for (guint i = 0; i < code->lines->len; i++) {
    const WplCodeSpot *line = &g_array_index (code->lines, WplCodeSpot, i);

    if (file == NULL || file->id != line->file) {
      const char *path = wpl_measurements_get_file_path (measurements, line->file);
      WplCodeFile added = {line->file, path != NULL ? path : "?"};

      added.name = added.path;
      for (const char *at = added.path; *at != '\0'; at++)
        added.name = *at == '/' || *at == '\\' ? at + 1 : added.name;
      added.text = wpl_measurements_get_file_text (measurements, line->file);
      g_array_append_val (code->files, added);
      file = &g_array_index (code->files, WplCodeFile, code->files->len - 1);
    }
    file->heat += line->heat;
  }
}

WplKernelCode *
wpl_kernel_code_new (WplMeasurements *measurements, WplId sampled, WplId counted,
                     gboolean with_sass, GCancellable *cancellable)
{
  GTree *spots = g_tree_new (compare_addresses);
  WplKernelCode *code;

  if (sampled != 0)
    read_samples (spots, measurements, sampled);
  if (counted != 0)
    read_counts (spots, measurements, counted);
  if (g_tree_nnodes (spots) == 0) {
    g_tree_unref (spots);
    return NULL;
  }

  code = g_new0 (WplKernelCode, 1);
  code->strings = g_string_chunk_new (4096);
  code->functions = g_array_new (FALSE, FALSE, sizeof (WplCodeFunction));
  code->files = g_array_new (FALSE, FALSE, sizeof (WplCodeFile));
  read_functions (code, spots, measurements, with_sass, cancellable);
  code->instructions = flatten (spots);
  add_up_lines (code);
  list_files (code, measurements);
  g_array_sort (code->lines, compare_heat);
  g_array_sort (code->files, compare_files);
  return code;
}

void
wpl_kernel_code_free (WplKernelCode *code)
{
  g_array_unref (code->instructions);
  g_array_unref (code->lines);
  g_array_unref (code->files);
  g_array_unref (code->functions);
  g_string_chunk_free (code->strings);
  g_free (code->sass_problem);
  g_free (code);
}

char *
wpl_source_file_read (const char *path, GError **error)
{
  g_autofree char *shown = wpl_text_from_path (path);
  g_autofree char *text = NULL;
  GStatBuf status;
  gsize length;

  if (g_stat (path, &status) != 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("Cannot read the source file “%s”: %s."),
                 shown, g_strerror (errno));
    return NULL;
  }
  if (!S_ISREG (status.st_mode) || status.st_size == 0 || status.st_size > MAX_SOURCE_BYTES) {
    g_set_error (
        error, WPL_ERROR, WPL_ERROR_USAGE,
        _ ("“%s” is not the kernel’s source. Give a file of up to 16 MiB that is not empty."),
        shown);
    return NULL;
  }
  return g_file_get_contents (path, &text, &length, error)
             ? g_utf8_make_valid (text, (gssize) length)
             : NULL;
}

gboolean
wpl_kernel_code_set_source (WplKernelCode *code, const char *name, const char *text)
{
  gboolean is_used = FALSE;

  for (guint i = 0; i < code->files->len; i++) {
    WplCodeFile *file = &g_array_index (code->files, WplCodeFile, i);

    if (g_str_equal (file->name, name)) {
      file->text = g_string_chunk_insert (code->strings, text);
      is_used = TRUE;
    }
  }
  return is_used;
}

const WplCodeFile *
wpl_kernel_code_find_file (const WplKernelCode *code, WplId file)
{
  for (guint i = 0; i < code->files->len; i++)
    if (g_array_index (code->files, WplCodeFile, i).id == file)
      return &g_array_index (code->files, WplCodeFile, i);
  return NULL;
}

const GArray *
wpl_kernel_code_get_spots (const WplKernelCode *code)
{
  return code->lines->len > 0 ? code->lines : code->instructions;
}

const WplCodeSpot *
wpl_kernel_code_find_worst (const WplKernelCode *code, double (*score) (const WplCodeSpot *spot))
{
  const GArray *spots = wpl_kernel_code_get_spots (code);
  const WplCodeSpot *worst = NULL;

  for (guint i = 0; i < spots->len; i++)
    if (score (&g_array_index (spots, WplCodeSpot, i)) > (worst != NULL ? score (worst) : 0))
      worst = &g_array_index (spots, WplCodeSpot, i);
  return worst;
}

static double
get_heat (const WplCodeSpot *spot)
{
  return spot->heat;
}

const WplCodeSpot *
wpl_kernel_code_find_hottest (const WplKernelCode *code)
{
  return wpl_kernel_code_find_worst (code, get_heat);
}

char *
wpl_kernel_code_dup_place (const WplKernelCode *code, const WplCodeSpot *spot)
{
  const WplCodeFile *file = wpl_kernel_code_find_file (code, spot->file);

  if (file != NULL)
    return g_strdup_printf ("%s:%u", file->name, spot->line);
  return g_strdup_printf (_ ("offset 0x%04llx"), (unsigned long long) spot->pc_offset);
}

char *
wpl_kernel_code_dup_text (const WplKernelCode *code, const WplCodeSpot *spot)
{
  const WplCodeFile *file = wpl_kernel_code_find_file (code, spot->file);
  const char *at = file != NULL ? file->text : NULL;

  for (uint32_t line = 1; at != NULL && line < spot->line; line++) {
    at = strchr (at, '\n');
    at = at != NULL ? at + 1 : NULL;
  }
  if (at == NULL)
    return g_strdup (spot->sass);
  return g_strstrip (g_strdelimit (
      g_utf8_make_valid (at, (gssize) MIN (strcspn (at, "\n"), MAX_TEXT_BYTES)), "\t", ' '));
}

double
wpl_code_spot_count_excess (const WplCodeSpot *spot, WplCost accesses)
{
  double ideal = spot->costs[accesses + 2];

  return ideal > 0 ? fmax (spot->costs[accesses + 1] - ideal, 0) : 0;
}

static void
remark_on_accesses (GString *remarks, const WplCodeSpot *spot, WplCost accesses)
{
  const double *costs = &spot->costs[accesses];

  if (costs[0] == 0 || wpl_code_spot_count_excess (spot, accesses) <= MIN_EXCESS * costs[2])
    return;

  g_autofree char *actual = wpl_format_number (costs[1] / costs[0], NULL);
  g_autofree char *ideal = wpl_format_number (costs[2] / costs[0], NULL);
  g_string_append (remarks, remarks->len > 0 ? " " : "");
  g_string_append_printf (
      remarks,
      accesses == WPL_COST_LOADS    ? _ ("A load takes %s transactions, where %s would do.")
      : accesses == WPL_COST_STORES ? _ ("A store takes %s transactions, where %s would do.")
                                    : _ ("A shared access takes %s passes, where %s would do."),
      actual, ideal);
}

char *
wpl_code_spot_dup_remarks (const WplCodeSpot *spot)
{
  GString *remarks = g_string_new (NULL);
  double branches = spot->costs[WPL_COST_BRANCHES];

  remark_on_accesses (remarks, spot, WPL_COST_LOADS);
  remark_on_accesses (remarks, spot, WPL_COST_STORES);
  remark_on_accesses (remarks, spot, WPL_COST_SHARED);
  if (branches > 0 && spot->costs[WPL_COST_DIVERGED] >= MIN_DIVERGED * branches) {
    g_autofree char *share = wpl_format_percent (spot->costs[WPL_COST_DIVERGED] / branches);

    g_string_append (remarks, remarks->len > 0 ? " " : "");
    g_string_append_printf (remarks, _ ("%s of its branches diverge."), share);
  }
  return g_string_free (remarks, remarks->len == 0);
}
