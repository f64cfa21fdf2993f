/* Predicts how long a run would take if some kernels, copies or calls took another time. */
#pragma once

#include "analysis/model/extent.h"

typedef struct {
  const uint8_t *sites; /* by site id, non-zero for those to change */
  double factor;        /* of their time; for calls, 0 removes them along with their waits */
} WplWhatIf;

typedef struct {
  int64_t baseline_ns;
  int64_t predicted_ns;
  int64_t count;     /* of the changed events within the extent */
  int64_t direct_ns; /* how much their own time there changes by */
  char *explanation; /* why the run changes by less than that; NULL if it does not */
} WplPrediction;

WplPrediction wpl_whatif_predict (WplModel *model, const GArray *extent, const WplWhatIf *whatifs,
                                  guint n_whatifs);
void wpl_prediction_clear (WplPrediction *prediction);

/* One sentence, as "The run would be 3.0% faster, because stream 14 then holds it up." */
char *wpl_prediction_describe (const WplPrediction *prediction);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplPrediction, wpl_prediction_clear)
