#include "analysis/breakdown.h"

#include <glib/gi18n-lib.h>

#include "analysis/model/causes.h"
#include "analysis/site-groups.h"

/* A kernel's first launch that takes this long was loading its module. */
#define MIN_LAZY_LOAD_NS 100000

/* No launch takes this long to reach an idle GPU. */
#define MAX_LAUNCH_LATENCY_NS 1000000

#define N_BUSY_LEVELS (WPL_SPENT_COPIES + 1)

typedef struct {
  /* The end of the union of compute; of that and communication; and of all work. */
  int64_t covered_ns[N_BUSY_LEVELS];
  gboolean worked;
} Gpu;

typedef struct {
  WplBreakdown *breakdown;
  const WplModel *model;
  const GArray *extent;
  const WplRangeIndex *ranges;
  uint8_t *launched; /* by string id: kernels that have run before */

  /* The idle time being explained, which shrinks from its end. */
  int64_t idle_start_ns;
  int64_t idle_end_ns;
  gboolean starting_up;
} Sweep;

static const struct {
  const char *id;
  const char *label;
} spent_names[WPL_N_SPENT] = {
    {"compute", N_ ("Kernels")},
    {"communication", N_ ("Exposed communication")},
    {"copies", N_ ("Exposed copies")},
    {"start-up", N_ ("Idle: start-up")},
    {"host", N_ ("Idle: host work")},
    {"launch", N_ ("Idle: launch latency")},
    {"synchronisation", N_ ("Idle: synchronisation")},
    {"copy-calls", N_ ("Idle: setting up copies")},
    {"allocation", N_ ("Idle: allocation")},
    {"module-loading", N_ ("Idle: module loading")},
    {"other-calls", N_ ("Idle: other CUDA calls")},
    {"queued", N_ ("Idle: launched work held up")},
    {"shutdown", N_ ("Idle: after the last work")},
};

const char *
wpl_spent_get_id (WplSpent spent)
{
  return spent_names[spent].id;
}

const char *
wpl_spent_get_label (WplSpent spent)
{
  return _ (spent_names[spent].label);
}

static void
charge (Sweep *sweep, WplSpent spent, WplId site, int64_t start_ns, int64_t end_ns)
{
  int64_t time_ns = wpl_extent_get_overlap (sweep->extent, start_ns, end_ns);

  spent = sweep->starting_up ? WPL_SPENT_START_UP : spent;
  sweep->breakdown->spent_ns[spent] += time_ns;
  sweep->breakdown->blame_ns[spent][site] += time_ns;
}

/* Explains the idle time from `start_ns` on. */
static void
blame (Sweep *sweep, WplSpent spent, WplId site, int64_t start_ns)
{
  start_ns = MAX (start_ns, sweep->idle_start_ns);
  charge (sweep, spent, site, start_ns, sweep->idle_end_ns);
  sweep->idle_end_ns = MIN (sweep->idle_end_ns, start_ns);
}

static void
blame_host (Sweep *sweep, WplOpId call, int64_t start_ns)
{
  start_ns = MAX (start_ns, sweep->idle_start_ns);
  for (int64_t time_ns = start_ns, until_ns; time_ns < sweep->idle_end_ns; time_ns = until_ns) {
    WplId site = wpl_range_index_find (sweep->ranges, call, time_ns, &until_ns);

    charge (sweep, WPL_SPENT_HOST, site, time_ns, MIN (until_ns, sweep->idle_end_ns));
  }
  sweep->idle_end_ns = MIN (sweep->idle_end_ns, start_ns);
}

static WplSpent
classify_call (const Sweep *sweep, WplOpId call, WplOpId work)
{
  const WplModel *model = sweep->model;
  WplRole role = wpl_model_get_role (model, call);

  if (role == WPL_ROLE_MODULE_LOAD || (role == WPL_ROLE_LAUNCH && call == model->ops[work].launch &&
                                       !sweep->launched[wpl_model_get_site (model, work)->name] &&
                                       wpl_model_get_duration (model, call) >= MIN_LAZY_LOAD_NS))
    return WPL_SPENT_MODULES;
  if (role == WPL_ROLE_BLOCKING_COPY_CALL || role == WPL_ROLE_ASYNC_COPY_CALL)
    return WPL_SPENT_COPY_CALLS;
  if (wpl_role_submits (role))
    return WPL_SPENT_LAUNCH;
  if (wpl_role_is_sync (role) || role == WPL_ROLE_STREAM_WAIT)
    return WPL_SPENT_SYNC;
  return role == WPL_ROLE_ALLOCATE || role == WPL_ROLE_FREE ? WPL_SPENT_ALLOCATION
                                                            : WPL_SPENT_OTHER_CALLS;
}

/* Follows what held the work up, back to the start of the idle time before it. */
static void
explain_idle_time (Sweep *sweep, WplOpId work)
{
  const WplModel *model = sweep->model;
  WplOpId launch = model->ops[work].launch;
  WplCause cause = wpl_causes_find_binding (model, work);

  if (!cause.source || !launch) {
    blame (sweep, WPL_SPENT_HOST, 0, INT64_MIN);
    return;
  }
  if (model->ops[work].start_ns - model->ops[launch].end_ns > MAX_LAUNCH_LATENCY_NS &&
      model->ops[work].start_ns - cause.time_ns > MAX_LAUNCH_LATENCY_NS)
    blame (sweep, WPL_SPENT_QUEUED, model->ops[launch].site,
           MAX (cause.time_ns, model->ops[launch].end_ns));
  blame (sweep, WPL_SPENT_LAUNCH, model->ops[launch].site, cause.time_ns);

  /* Work that held it up while this GPU was idle ran on another. */
  if (wpl_model_is_work (model, cause.source))
    blame (sweep, WPL_SPENT_SYNC, model->ops[cause.source].site, INT64_MIN);

  for (WplOpId call = cause.source; sweep->idle_end_ns > sweep->idle_start_ns;
       call = cause.source) {
    blame (sweep, classify_call (sweep, call, work), model->ops[call].site,
           model->ops[call].start_ns);
    cause = wpl_causes_find_binding (model, call);
    blame_host (sweep, call, cause.source ? cause.time_ns : INT64_MIN);
  }
}

static void
add_work (Sweep *sweep, Gpu *gpu, WplOpId id)
{
  const WplOp *op = &sweep->model->ops[id];
  WplRole role = wpl_model_get_role (sweep->model, id);
  int level = role == WPL_ROLE_KERNEL          ? WPL_SPENT_COMPUTE
              : role == WPL_ROLE_COMMUNICATION ? WPL_SPENT_COMMUNICATION
                                               : WPL_SPENT_COPIES;

  if (op->start_ns > gpu->covered_ns[WPL_SPENT_COPIES]) {
    sweep->idle_start_ns = gpu->covered_ns[WPL_SPENT_COPIES];
    sweep->idle_end_ns = op->start_ns;
    if (wpl_extent_get_overlap (sweep->extent, sweep->idle_start_ns, op->start_ns) > 0)
      explain_idle_time (sweep, id);
  }
  if (level != WPL_SPENT_COPIES) {
    sweep->starting_up = FALSE;
    sweep->launched[wpl_model_get_site (sweep->model, id)->name] = TRUE;
  }
  for (; level < N_BUSY_LEVELS; level++) {
    sweep->breakdown->spent_ns[level] += wpl_extent_get_overlap (
        sweep->extent, MAX (op->start_ns, gpu->covered_ns[level]), op->end_ns);
    gpu->covered_ns[level] = MAX (gpu->covered_ns[level], op->end_ns);
  }
  gpu->worked = TRUE;
}

static void
take_means (WplBreakdown *breakdown)
{
  int64_t n_gpus = MAX (breakdown->n_gpus, 1);

  breakdown->spent_ns[WPL_SPENT_COPIES] -= breakdown->spent_ns[WPL_SPENT_COMMUNICATION];
  breakdown->spent_ns[WPL_SPENT_COMMUNICATION] -= breakdown->spent_ns[WPL_SPENT_COMPUTE];
  for (WplSpent spent = 0; spent < WPL_N_SPENT; spent++) {
    breakdown->spent_ns[spent] /= n_gpus;
    for (WplId site = 0; site <= wpl_trace_get_n_sites (breakdown->trace); site++)
      breakdown->blame_ns[spent][site] /= n_gpus;
  }
}

WplBreakdown *
wpl_breakdown_new (const WplModel *model, const GArray *extent, const WplRangeIndex *ranges)
{
  WplBreakdown *breakdown = g_new0 (WplBreakdown, 1);
  size_t n_devices = (size_t) wpl_trace_get_n_devices (model->trace) + 1;
  g_autofree Gpu *gpus = g_new (Gpu, n_devices);
  g_autofree uint8_t *launched = g_malloc0 ((size_t) wpl_trace_get_n_strings (model->trace) + 1);
  Sweep sweep = {breakdown, model, extent, ranges, launched, .starting_up = TRUE};

  breakdown->trace = wpl_trace_ref (model->trace);
  breakdown->total_ns = wpl_extent_get_duration (extent);
  for (WplSpent spent = 0; spent < WPL_N_SPENT; spent++)
    breakdown->blame_ns[spent] =
        g_new0 (int64_t, (size_t) wpl_trace_get_n_sites (model->trace) + 1);
  for (size_t i = 0; i < n_devices; i++)
    gpus[i] = (Gpu){{model->start_ns, model->start_ns, model->start_ns}};

  for (WplOpId id = 1; id < model->n_ops; id++)
    if (wpl_model_is_work (model, id))
      add_work (&sweep, &gpus[wpl_model_get_chain (model, id)->device], id);

  sweep.starting_up = FALSE;
  for (size_t i = 0; i < n_devices; i++) {
    if (gpus[i].worked) {
      breakdown->n_gpus++;
      charge (&sweep, WPL_SPENT_SHUTDOWN, 0, gpus[i].covered_ns[WPL_SPENT_COPIES], model->end_ns);
    }
  }
  take_means (breakdown);
  return breakdown;
}

void
wpl_breakdown_free (WplBreakdown *breakdown)
{
  for (WplSpent spent = 0; spent < WPL_N_SPENT; spent++)
    g_free (breakdown->blame_ns[spent]);
  wpl_trace_unref (breakdown->trace);
  g_free (breakdown);
}

int64_t
wpl_breakdown_get_busy (const WplBreakdown *breakdown)
{
  return breakdown->spent_ns[WPL_SPENT_COMPUTE] + breakdown->spent_ns[WPL_SPENT_COMMUNICATION] +
         breakdown->spent_ns[WPL_SPENT_COPIES];
}

static WplValue
get_share (const WplBreakdown *breakdown, int64_t time_ns)
{
  return wpl_value_percent ((double) time_ns / (double) breakdown->total_ns);
}

WplTable *
wpl_breakdown_build_table (const WplBreakdown *breakdown)
{
  static const WplTableColumn columns[] = {
      {"share", N_ ("Share"), WPL_VALUE_PERCENT},
      {"time_ns", N_ ("Time"), WPL_VALUE_DURATION},
      {"category", N_ ("Category"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"label", N_ ("Spent on"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
  };
  WplTable *table =
      wpl_table_new ("breakdown",
                     breakdown->n_gpus > 1 ? _ ("Where the time went, on average per GPU")
                                           : _ ("Where the GPU's time went"),
                     columns, G_N_ELEMENTS (columns));

  for (WplSpent spent = 0; spent < WPL_N_SPENT; spent++)
    if (breakdown->spent_ns[spent] > 0)
      WPL_TABLE_ADD_ROW (table, get_share (breakdown, breakdown->spent_ns[spent]),
                         wpl_value_duration (breakdown->spent_ns[spent]),
                         wpl_value_text (wpl_spent_get_id (spent)),
                         wpl_value_text (wpl_spent_get_label (spent)));
  wpl_table_sort (table, 1, TRUE);
  return table;
}

static void
add_blame_row (WplTable *table, const WplBreakdown *breakdown, WplSpent spent,
               const WplSiteGroup *group)
{
  guint row = WPL_TABLE_ADD_ROW (
      table, get_share (breakdown, group->total), wpl_value_duration (group->total),
      wpl_value_text (wpl_spent_get_id (spent)), wpl_value_text (wpl_spent_get_label (spent)),
      wpl_value_text (group->site ? group->label : _ ("(host work outside any range)")),
      wpl_value_text (group->label));

  wpl_table_set_row_data (table, row, GUINT_TO_POINTER (group->site), NULL);
}

WplTable *
wpl_breakdown_build_blame_table (const WplBreakdown *breakdown)
{
  static const WplTableColumn columns[] = {
      {"share", N_ ("Share"), WPL_VALUE_PERCENT},
      {"time_ns", N_ ("Time"), WPL_VALUE_DURATION},
      {"category", N_ ("Category"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"cause", N_ ("Cause"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
      {"label", N_ ("Range or call"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
      {"name", N_ ("Name"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
  };
  WplTable *table =
      wpl_table_new ("idle", _ ("What the GPU was idle for"), columns, G_N_ELEMENTS (columns));

  for (WplSpent spent = WPL_SPENT_START_UP; spent < WPL_SPENT_SHUTDOWN; spent++) {
    g_autoptr (GArray) groups =
        wpl_site_groups_add_up (breakdown->trace, breakdown->blame_ns[spent]);

    for (guint i = 0; i < groups->len; i++)
      add_blame_row (table, breakdown, spent, &g_array_index (groups, WplSiteGroup, i));
    if (breakdown->blame_ns[spent][0] > 0)
      add_blame_row (table, breakdown, spent,
                     &(WplSiteGroup){.total = breakdown->blame_ns[spent][0]});
  }
  wpl_table_sort (table, 1, TRUE);
  return table;
}
