/* Where the warps of each measured launch were, and why they stalled there. */
#include <inttypes.h>

#include "base/compare.h"
#include "cli/nvprof/sections.h"
#include "store/measurements.h"

#define N_REASONS 13
#define OTHER 11
#define SLEEPING 12
#define VOLTA 7

/* nvprof's reasons, each with its name in nvprof's files, and those of today's GPUs that it covers
 * as the stall_* metrics do. */
static const struct {
  const char *title;
  const char *names[5];
} reasons[N_REASONS] = {
    {"INVALID", {"invalid"}},
    {"NONE", {"none", "selected"}},
    {"INST_FETCH", {"instruction_fetch", "no_instructions", "no_instruction"}},
    {"EXEC_DEP", {"execution_dependency", "short_scoreboard", "wait"}},
    {"MEM_DEP", {"memory_dependency", "long_scoreboard"}},
    {"TEXTURE", {"texture", "tex_throttle"}},
    {"SYNC", {"synchronization", "barrier", "membar"}},
    {"CONST_MEM_DEP", {"constant_memory_dependency", "imc_miss"}},
    {"PIPE_BUSY", {"pipe_busy", "math_pipe_throttle", "mio_throttle"}},
    {"MEM_THROTTLE", {"memory_throttle", "drain", "lg_throttle"}},
    {"NOT_SEL", {"not_selected"}},
    [OTHER] = {"OTHER", {"other"}},
    [SLEEPING] = {"SLEEPING", {"sleeping"}},
};

static int
find_reason (const char *name)
{
  for (int i = 0; i < N_REASONS; i++)
    if (g_strv_contains (reasons[i].names, name))
      return i;
  return OTHER;
}

/* The table has no column for the function, so those that a kernel calls share its rows. nvprof
 * keeps only one function's samples at each offset; here they add up. */
static int
compare_samples (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const WplPcSamples *) a)->pc_offset, ((const WplPcSamples *) b)->pc_offset);
}

static void
add_row (WplListing *listing, const char *label, const int64_t *counts)
{
  WplValue row[N_REASONS + 2] = {wpl_value_text (label)};
  int64_t total = 0;

  for (int i = 0; i < N_REASONS; i++) {
    row[i + 1] = wpl_value_count (counts[i]);
    total += counts[i];
  }
  row[N_REASONS + 1] = wpl_value_count (total);
  wpl_listing_add_row (listing, row);
}

static void
add_rows (WplListing *listing, gconstpointer data)
{
  const GArray *all = data;
  int64_t counts[N_REASONS] = {0};
  int64_t totals[N_REASONS] = {0};

  for (guint i = 0; i < all->len; i++) {
    const WplPcSamples *samples = &g_array_index (all, WplPcSamples, i);
    int reason = find_reason (samples->reason);
    char label[24];

    counts[reason] += samples->samples;
    totals[reason] += samples->samples;
    if (i + 1 < all->len && compare_samples (samples, samples + 1) == 0)
      continue;
    g_snprintf (label, sizeof label, "0x%" PRIx64, samples->pc_offset);
    add_row (listing, label, counts);
    memset (counts, 0, sizeof counts);
  }
  add_row (listing, "Total", totals);
}

static void
print_launch (const WplView *view, const WplMeasuredLaunch *launch, GArray *samples)
{
  WplListingColumn columns[N_REASONS + 2] = {{"PC", 13}, [N_REASONS + 1] = {"TOTAL", 8}};
  g_autofree char *name = wpl_view_dup_kernel_name (view, launch->kernel);
  int64_t total = 0;

  for (int i = 0; i < N_REASONS; i++)
    columns[i + 1] = (WplListingColumn){reasons[i].title, 13};
  if (wpl_trace_get_device (view->trace, launch->device)->compute_major < VOLTA)
    columns[SLEEPING + 1].flags = WPL_LISTING_HIDDEN;
  for (guint i = 0; i < samples->len; i++)
    total += g_array_index (samples, WplPcSamples, i).samples;
  g_array_sort (samples, compare_samples);
  wpl_printer_add_line (view->printer, "%s", name);
  wpl_listing_print (view->printer, columns, G_N_ELEMENTS (columns), add_rows, samples);
  wpl_printer_add_line (view->printer, "Total Samples: %" PRId64, total);
  wpl_printer_add_line (view->printer, "Dropped Samples: %" PRId64, launch->dropped_samples);
}

void
wpl_print_pc_samples (const WplView *view)
{
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (view->trace);
  g_autoptr (GArray) launches = wpl_measurements_dup_launches (measurements);
  gboolean is_introduced = FALSE;

  for (guint i = 0; i < launches->len; i++) {
    const WplMeasuredLaunch *launch = &g_array_index (launches, WplMeasuredLaunch, i);
    g_autoptr (GArray) samples = wpl_measurements_dup_samples (measurements, launch->id);

    if (samples->len == 0 || (launch->process && launch->process != view->process))
      continue;
    if (!is_introduced)
      wpl_printer_say (view->printer, "PC SAMPLING SUMMARY:");
    is_introduced = TRUE;
    print_launch (view, launch, samples);
  }
}
