#include "analysis/kernel/roofline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/units.h"

/* A kind of arithmetic with less than this share of all would only stretch the chart. */
#define MIN_SHARE 0.001

/* Compilers also move registers through the tensor pipe. */
#define MIN_TENSOR_USE 0.05

#define FMA_PEAK(type) "sm__sass_thread_inst_executed_op_" type "fma_pred_on.sum.peak_sustained"

/* Fused multiply-adds per cycle of one SM, by compute capability. GeForce cards of some
 * generations have less FP64 or tensor throughput than the chip that is listed. */
static const struct {
  uint32_t capability;
  double per_cycle[WPL_N_ROOFS];
} units[] = {
    {30, {8, 192}},        {35, {64, 192}},        {37, {64, 192}},       {50, {4, 128}},
    {52, {4, 128}},        {53, {4, 128}},         {60, {32, 64}},        {61, {4, 128}},
    {62, {4, 128}},        {70, {32, 64, 512}},    {72, {2, 64, 512}},    {75, {2, 64, 512}},
    {80, {32, 64, 1024}},  {86, {2, 128, 512}},    {87, {2, 128, 1024}},  {89, {2, 128, 512}},
    {90, {64, 128, 2048}}, {100, {64, 128, 4096}}, {103, {2, 128, 4096}}, {120, {2, 128, 512}},
    {121, {2, 128, 512}},
};

/* Operations per second, from the GPU's own counters, or NAN. The peak that they state for the
 * tensor cores is that of sparse matrices, so theirs is scaled up from the time that they were
 * busy. */
static double
find_measured_peak (const WplKernelProfile *profile, WplRoof roof, double hertz)
{
  const double *of = profile->figures.of;
  double busy = of[WPL_FIGURE_PIPE_TENSOR] * of[WPL_FIGURE_SM_ACTIVE];

  if (roof != WPL_ROOF_TENSOR)
    return 2 * hertz *
           wpl_metrics_find_value (profile->metrics,
                                   roof == WPL_ROOF_FP64 ? FMA_PEAK ("d") : FMA_PEAK ("f"));
  if (!(busy >= MIN_TENSOR_USE) || profile->figures.is_coarse[WPL_FIGURE_PIPE_TENSOR])
    return NAN;
  return of[WPL_FIGURE_TENSOR_OPS] / (busy * of[WPL_FIGURE_MEASURED_DURATION] / 1e9);
}

gboolean
wpl_roofline_compute (const WplKernelProfile *profile, WplRoofline *roofline)
{
  const WplDevice *device = wpl_kernel_profile_get_device (profile);
  const double *of = profile->figures.of;
  const double operations[WPL_N_ROOFS] = {of[WPL_FIGURE_FP64_OPS], of[WPL_FIGURE_FP32_OPS],
                                          of[WPL_FIGURE_TENSOR_OPS]};
  double hertz = of[WPL_FIGURE_CLOCK] > 0 ? of[WPL_FIGURE_CLOCK] : (double) device->clock_hz;
  double seconds = of[WPL_FIGURE_MEASURED_DURATION] / 1e9;
  double bytes = of[WPL_FIGURE_DRAM_RATE] * seconds;
  gboolean has_point = FALSE;

  *roofline = (WplRoofline){(double) device->memory_bytes_per_s};
  if (device->memory_bytes_per_s <= 0 && !profile->figures.is_coarse[WPL_FIGURE_DRAM_USE])
    roofline->bytes_per_s = of[WPL_FIGURE_DRAM_RATE] / of[WPL_FIGURE_DRAM_USE];

  for (size_t i = 0; i < G_N_ELEMENTS (units); i++)
    for (WplRoof roof = 0; roof < WPL_N_ROOFS; roof++)
      if (units[i].capability == device->compute_major * 10 + device->compute_minor)
        roofline->ceilings[roof] = 2 * units[i].per_cycle[roof] * device->sm_count * hertz;

  for (WplRoof roof = 0; roof < WPL_N_ROOFS; roof++) {
    double measured = find_measured_peak (profile, roof, hertz);

    if (measured > 0)
      roofline->ceilings[roof] = measured;
    if (isnormal (operations[roof] / bytes) && isnormal (operations[roof] / seconds) &&
        isnormal (roofline->ceilings[roof]) &&
        operations[roof] >= MIN_SHARE * of[WPL_FIGURE_INTENSITY] * bytes) {
      roofline->achieved[roof] = operations[roof] / seconds;
      roofline->intensities[roof] = operations[roof] / bytes;
      has_point = TRUE;
    }
  }
  return has_point && roofline->bytes_per_s >= 1 && isfinite (roofline->bytes_per_s);
}

const char *
wpl_roof_get_label (WplRoof roof)
{
  return roof == WPL_ROOF_FP64 ? "FP64" : roof == WPL_ROOF_FP32 ? "FP32" : _ ("Tensor");
}

char *
wpl_format_operation_rate (double per_s)
{
  static const char *const names[] = {"FLOP/s",  "kFLOP/s", "MFLOP/s",
                                      "GFLOP/s", "TFLOP/s", "PFLOP/s"};
  size_t unit = 0;

  for (; per_s >= 999.5 && unit + 1 < G_N_ELEMENTS (names); unit++)
    per_s /= 1000;
  return wpl_format_number (per_s, names[unit]);
}
