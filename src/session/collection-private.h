/* The two halves of a collection that read and write traces. They run on a worker thread. */
#pragma once

#include "session/settings.h"
#include "store/measurements.h"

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
  gboolean has_merged;
} WplCollectionPlan;

/* Takes `message`. `kind` is static. */
void wpl_collection_plan_report (WplCollectionPlan *plan, const char *kind, WplSeverity severity,
                                 char *message);

/* Fills in the launches. Fails if there are none. */
gboolean wpl_collection_plan_choose (WplCollectionPlan *plan, GError **error);

/* As WplSettings.launches takes them. */
char *wpl_collection_plan_list_launches (const WplCollectionPlan *plan);

/* Adds to the trace the plan's problems, and the results of the rerun that was recorded at
 * `rerun_path` (nullable). After one that `was_cut`, launches are expected to be missing. */
gboolean wpl_collection_plan_merge (WplCollectionPlan *plan, const char *rerun_path,
                                    gboolean was_cut, GError **error);
