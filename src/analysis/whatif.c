#include "analysis/whatif.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/captions.h"
#include "analysis/model/critical-path.h"
#include "analysis/model/replay.h"
#include "base/units.h"

/* A run that changes by less than this share of the direct change needs explaining. */
#define FULL_EFFECT 0.9

/* A smaller change of the run is none. */
#define NO_EFFECT 0.0005

static WplChange *
make_change (const WplModel *model, const GArray *extent, const WplWhatIf *whatif,
             WplPrediction *prediction, double *direct_ns)
{
  WplChange *change =
      wpl_change_new (model, whatif->factor == 0 ? wpl_edit_remove : wpl_edit_scale);

  change->parameter = whatif->factor;
  for (WplOpId op = 1; op < model->n_ops; op++) {
    if (!whatif->sites[model->ops[op].site])
      continue;
    wpl_op_set_add (change->ops, op);
    if (wpl_extent_has_op (extent, model, op)) {
      prediction->count++;
      *direct_ns += (whatif->factor - 1) * (double) wpl_model_get_duration (model, op);
    }
  }
  return change;
}

/* The part of the extent in which changed events run: start-up holds none of them up. */
static GArray *
clip_to_changes (const WplModel *model, const GArray *extent, const GPtrArray *changes)
{
  GArray *clipped = g_array_new (FALSE, FALSE, sizeof (WplStretch));
  int64_t start_ns = INT64_MAX;
  int64_t end_ns = INT64_MIN;

  for (guint i = 0; i < changes->len; i++) {
    const WplChange *change = g_ptr_array_index (changes, i);

    for (WplOpId op = 0; (op = wpl_op_set_next (change->ops, model, op)) != 0;) {
      start_ns = MIN (start_ns, model->ops[op].start_ns);
      end_ns = MAX (end_ns, model->ops[op].end_ns);
    }
  }
  for (guint i = 0; i < extent->len; i++) {
    WplStretch stretch = g_array_index (extent, WplStretch, i);

    stretch.start.time_ns = MAX (stretch.start.time_ns, start_ns);
    stretch.end.time_ns = MIN (stretch.end.time_ns, end_ns);
    if (stretch.start.time_ns < stretch.end.time_ns)
      g_array_append_val (clipped, stretch);
  }
  return clipped;
}

/* Names the thread or stream with the most unchanged time on the path that the run would take. */
static char *
explain (WplModel *model, const GArray *extent, const int64_t *shifts, const GPtrArray *changes)
{
  g_autoptr (GArray) clipped = clip_to_changes (model, extent, changes);
  g_autoptr (WplCriticalPath) path = wpl_critical_path_new (model, clipped, shifts);
  guint holder = 0;

  for (guint i = 0; i < changes->len; i++) {
    const WplChange *change = g_ptr_array_index (changes, i);

    for (WplOpId op = 0; (op = wpl_op_set_next (change->ops, model, op)) != 0;)
      if (wpl_op_set_has (path->ops, op) && wpl_model_is_work (model, op))
        path->chain_ns[model->ops[op].chain] -= wpl_model_get_duration (model, op);
  }
  for (guint i = 1; i < model->chains->len; i++)
    holder = path->chain_ns[i] > path->chain_ns[holder] ? i : holder;
  if (holder == 0)
    return g_strdup (_ ("it runs beside other work"));

  const WplChain *chain = &g_array_index (model->chains, WplChain, holder);
  g_autofree char *name = wpl_caption_track (model->trace, chain->track);

  return g_strdup_printf (chain->is_stream ? _ ("other work in %s holds it up")
                                           : _ ("host work on %s holds it up"),
                          name);
}

WplPrediction
wpl_whatif_predict (WplModel *model, const GArray *extent, const WplWhatIf *whatifs,
                    guint n_whatifs)
{
  WplPrediction prediction = {wpl_extent_get_duration (extent)};
  g_autoptr (GPtrArray) changes = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_change_free);
  double direct_ns = 0;

  for (guint i = 0; i < n_whatifs; i++)
    g_ptr_array_add (changes, make_change (model, extent, &whatifs[i], &prediction, &direct_ns));

  WplReplay replay =
      wpl_replay_run (model, extent, (WplChange *const *) changes->pdata, changes->len);

  prediction.predicted_ns = replay.duration_ns;
  prediction.direct_ns = (int64_t) CLAMP (direct_ns, -0x1p62, 0x1p62);
  if (fabs ((double) (prediction.predicted_ns - prediction.baseline_ns)) <
      FULL_EFFECT * fabs (direct_ns))
    prediction.explanation = explain (model, extent, replay.shifts, changes);
  g_free (replay.shifts);
  return prediction;
}

void
wpl_prediction_clear (WplPrediction *prediction)
{
  g_clear_pointer (&prediction->explanation, g_free);
}

char *
wpl_prediction_describe (const WplPrediction *prediction)
{
  int64_t change_ns = prediction->predicted_ns - prediction->baseline_ns;
  double share = fabs ((double) change_ns) / (double) MAX (prediction->baseline_ns, 1);
  g_autofree char *time = wpl_format_duration (ABS (change_ns));
  g_autofree char *percent = wpl_format_percent (share);
  g_autofree char *direct = wpl_format_duration (ABS (prediction->direct_ns));
  const char *reason = prediction->explanation;

  if (prediction->count == 0 && change_ns == 0)
    return g_strdup (_ ("None of those events is in this part of the run, so nothing changes."));
  if (reason && share < NO_EFFECT && ABS (change_ns) <= ABS (prediction->direct_ns) / 20)
    return g_strdup_printf (_ ("It would take as long as it does now, because %s."), reason);
  if (change_ns == 0)
    return g_strdup (_ ("It would take as long as it does now."));
  if (!reason)
    return g_strdup_printf (change_ns < 0 ? _ ("It would take %s (%s) less.")
                                          : _ ("It would take %s (%s) more."),
                            time, percent);
  return g_strdup_printf (
      change_ns < 0 ? _ ("It would take %s (%s) less, not the full %s, because then %s.")
                    : _ ("It would take %s (%s) more, not the full %s, because for now %s."),
      time, percent, direct, reason);
}
