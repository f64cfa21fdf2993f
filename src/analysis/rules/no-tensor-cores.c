/* Library matrix products and convolutions in plain FP32, on a GPU that has tensor cores. */
#include <string.h>

#include "analysis/rules/rule.h"

/* A shorter product is bound by latency or memory. */
#define MIN_DURATION_NS 30000

/* Both are well below the ratio of the peaks, which is 8 to 16 in data centres and 2 to 8
 * elsewhere.
 */
#define DATA_CENTRE_SPEED_UP 5
#define OTHER_SPEED_UP 2

static gboolean
is_plain_product (const char *name)
{
  static const char *const marks[] = {
      "volta_sgemm",  "turing_sgemm",  "ampere_sgemm",  "simt_sgemm",
      "volta_scudnn", "turing_scudnn", "ampere_scudnn", "_f32f32_f32f32_f32_",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (marks); i++)
    if (strstr (name, marks[i]))
      return TRUE;
  return FALSE;
}

static int
estimate_speed_up (const WplDevice *device, const char *name)
{
  /* The GTX 16 and T series are Turing without tensor cores. */
  if (device->compute_major < 7 || strstr (name, "GTX") || strstr (name, "Quadro T") ||
      g_str_has_prefix (name, "NVIDIA T") || strstr (name, "MX"))
    return 1;
  return device->compute_minor == 0 && device->compute_major <= 10 ? DATA_CENTRE_SPEED_UP
                                                                   : OTHER_SPEED_UP;
}

void
wpl_rule_no_tensor_cores (WplRuleContext *context)
{
  const WplModel *model = context->model;
  const WplTrace *trace = model->trace;
  const WplDevice *device =
      wpl_trace_get_device (trace, wpl_model_get_chain (model, model->first_work)->device);
  int speed_up = estimate_speed_up (device, wpl_trace_get_string (trace, device->name));
  g_autofree uint8_t *sites = g_malloc0 ((size_t) wpl_trace_get_n_sites (trace) + 1);
  gboolean found = FALSE;

  for (WplId site = 1; speed_up > 1 && site <= wpl_trace_get_n_sites (trace); site++) {
    sites[site] = model->roles[site] == WPL_ROLE_KERNEL &&
                  is_plain_product (wpl_trace_get_site_name (trace, site));
    found |= sites[site];
  }
  if (!found)
    return;

  g_autoptr (WplFinding) finding = wpl_finding_new ("no-tensor-cores", model, wpl_edit_scale);

  WPL_FOR_EACH_OP (op, context, context->in_extent)
    if (sites[model->ops[op].site] && wpl_model_get_duration (model, op) >= MIN_DURATION_NS)
      wpl_finding_blame (finding, model, op, wpl_model_get_duration (model, op));
  if (finding->cost_ns < context->min_saved_ns)
    return;

  finding->change->parameter = 1.0 / speed_up;
  finding->title = g_strdup (_ ("Run the FP32 matrix products on tensor cores"));
  finding->evidence = g_strdup_printf (
      _ ("Library products and convolutions ran for %s in plain FP32, which leaves the tensor "
         "cores unused. The largest part is %s."),
      wpl_rule_time (context, finding->cost_ns), wpl_rule_name_culprit (context, finding));
  finding->advice = g_strdup (
      context->is_pytorch
          ? _ ("Run the forward pass under torch.autocast(\"cuda\") with bfloat16 or float16. From "
               "Ampere on, torch.set_float32_matmul_precision(\"high\") gives much of the gain.")
          : _ ("If less precision will do, use cublasGemmEx with half or bfloat16 inputs or, from "
               "Ampere on, cublasSetMathMode with CUBLAS_TF32_TENSOR_OP_MATH."));
  finding->assumption = g_strdup_printf (
      _ ("The results can do with less precision, and these kernels become %d times as fast."),
      speed_up);
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
