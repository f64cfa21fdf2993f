/* The two halves of a collection that read and write traces. They run on a worker thread. */
#pragma once

#include "session/settings.h"
#include "store/measurements.h"

/* All the metrics of a chip take far fewer. */
#define WPL_MAX_PASSES 1000

typedef enum {
  WPL_STEP_CHOOSE,
  WPL_STEP_COUNTERS,
  WPL_STEP_SAMPLES,
  WPL_STEP_COUNTS,
  WPL_STEP_DONE,
} WplCollectionStep;

/* What is to be measured, and what has come of it. */
typedef struct {
  WplTrace *trace;
  WplSettings *settings;
  WplId site;    /* the one kernel that was asked for, or 0 to go by the settings */
  WplEvent hint; /* the launch of it that was asked for, unless its site is 0 */

  GArray *launches;    /* WplMeasuredLaunch, as on the timeline; the id is 0 until it has results */
  GPtrArray *notices;  /* for the user, and not yet passed on */
  GArray *problems;    /* WplProblem, which become notices when stored; each owns its message */
  char *first_failure; /* the likeliest reason if there are no results */
  gboolean clears_old_problems; /* with its first rerun */

  WplCollectionStep step;
  int pass;            /* of the step; each has one but the counters under application replay */
  int n_passes;        /* as far as is known */
  GHashTable *pending; /* the launches that have had every pass so far, and need more */
} WplCollectionPlan;

/* Takes `message`. `kind` is static. */
void wpl_collection_plan_report (WplCollectionPlan *plan, const char *kind, WplSeverity severity,
                                 char *message);

/* Fills in the launches. Fails if there are none. */
gboolean wpl_collection_plan_choose (WplCollectionPlan *plan, GError **error);

/* Whether the present run is to measure this one of the plan's launches. */
gboolean wpl_collection_plan_is_due (const WplCollectionPlan *plan,
                                     const WplMeasuredLaunch *launch);

/* Those, as WplSettings.launches takes them. */
char *wpl_collection_plan_list_launches (const WplCollectionPlan *plan);

/* Whether a rerun that has measured `launches` so far has results for all of those. */
gboolean wpl_collection_plan_is_met (const WplCollectionPlan *plan, WplTrace *rerun,
                                     const GArray *launches);

/* Adds to the trace the plan's problems, and the results of the rerun that was recorded at
 * `rerun_path` (nullable). After one that `was_cut`, launches are expected to be missing. */
gboolean wpl_collection_plan_merge (WplCollectionPlan *plan, const char *rerun_path,
                                    gboolean was_cut, GError **error);
