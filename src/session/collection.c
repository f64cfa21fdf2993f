#include "session/collection.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"
#include "session/collection-private.h"
#include "session/output.h"
#include "store/journal.h"

#define POLL_INTERVAL_MS 200
#define DEEP_METRICS "full"
#define RERUN_NAME "rerun.warp"

/* A rerun of a program that had a time limit stops when its launches are measured. In case they
 * never come, it has this much longer. */
#define LIMIT_FACTOR 4
#define LIMIT_PER_LAUNCH_NS INT64_C (30000000000)

/* The longest launch gets about this many PC samples from each SM, unless that would take a shorter
 * period than the GPU keeps up with. */
#define SAMPLES_PER_SM 65536
#define MIN_PC_PERIOD_LOG2 7

typedef enum {
  STEP_CHOOSE,
  STEP_COUNTERS,
  STEP_SAMPLES,
  STEP_DONE,
} Step;

struct _WplCollection {
  GObject parent_instance;
  WplCollectionPlan plan; /* the worker's alone, while there is one */
  WplRunFlags flags;
  Step step;
  guint n_runs_done;
  gboolean cancelled;
  GError *error;
  GHashTable *told; /* the notices so far */

  char *folder; /* for the reruns' traces */
  WplRun *run;
  GSource *poll;
  char *rerun_path;
  gboolean was_cut;
  guint n_started; /* launches that the present run has come to */
};

enum {
  PROGRESS,
  OUTPUT,
  NOTICE,
  FINISHED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WplCollection, wpl_collection, G_TYPE_OBJECT)

static void advance (WplCollection *self);

WplSettings *
wpl_collection_dup_settings (WplTrace *trace, GError **error)
{
  const char *text = wpl_trace_get_meta (trace, WPL_META_SETTINGS);

  if (wpl_trace_get_state (trace) == WPL_TRACE_RECORDING)
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE,
                         _ ("The program is still being recorded. Wait until it has ended."));
  else if (!text || wpl_trace_get_meta (trace, WPL_META_MERGED_FILES))
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                         _ ("This trace does not say how to run its program again. Record the "
                            "program with Warpline to collect its counters."));
  else
    return wpl_settings_from_text (text, error);
  return NULL;
}

static gboolean
is_wanted (const WplSettings *settings, Step step)
{
  if (settings->single_run)
    return FALSE;
  return settings->deep ||
         (step == STEP_COUNTERS ? settings->metrics != NULL : settings->pc_sampling);
}

guint
wpl_collection_count_runs (const WplSettings *settings)
{
  return is_wanted (settings, STEP_COUNTERS) + is_wanted (settings, STEP_SAMPLES);
}

static gboolean
has_problem (WplTrace *trace, const char *kind)
{
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++)
    if (g_str_equal (wpl_trace_get_problem (trace, i).kind, kind))
      return TRUE;
  return FALSE;
}

/* A program that did not end by itself may never do so. */
static gboolean
was_stopped (WplTrace *trace)
{
  const char *status = wpl_trace_get_meta (trace, WPL_META_EXIT_STATUS);

  return !status || g_ascii_strtoll (status, NULL, 10) > 128 || has_problem (trace, "time-limit") ||
         has_problem (trace, "stopped");
}

static int
choose_pc_period (const WplCollectionPlan *plan)
{
  int64_t longest_ns = 0;

  for (guint i = 0; i < plan->launches->len; i++)
    longest_ns = MAX (longest_ns, g_array_index (plan->launches, WplMeasuredLaunch, i).duration_ns);
  /* A cycle takes about half a nanosecond. */
  return (int) CLAMP (g_bit_storage (longest_ns / SAMPLES_PER_SM) + 1, MIN_PC_PERIOD_LOG2, 31);
}

static char *
choose_metrics (const WplSettings *settings)
{
  if (settings->deep && settings->metrics)
    return g_strconcat (DEEP_METRICS ",", settings->metrics, NULL);
  return g_strdup (settings->deep ? DEEP_METRICS : settings->metrics);
}

/* The whole run counts, since the ordinals do, and nothing of it is needed but the measurements. */
static WplSettings *
make_rerun_settings (WplCollection *self)
{
  const WplSettings *original = self->plan.settings;
  WplSettings *settings = wpl_settings_copy (original);
  g_autofree char *path = g_build_filename (self->folder, RERUN_NAME, NULL);

  g_clear_pointer (&settings->capture_range, g_free);
  g_clear_pointer (&settings->kernels, g_free);
  g_clear_pointer (&settings->metrics, g_free);
  g_free (settings->output);
  g_free (settings->launches);
  settings->output = wpl_output_escape (path);
  settings->launches = wpl_collection_plan_list_launches (&self->plan);
  settings->trace = WPL_TRACE_LEVEL_GPU;
  settings->capture = WPL_TRIGGER_NONE;
  settings->delay_ns = 0;
  settings->unified_memory = settings->allocations = settings->system_samples = FALSE;
  settings->deep = settings->pm_sampling = settings->keep_running = settings->attach = FALSE;
  settings->single_run = settings->overwrite = TRUE;
  settings->pc_sampling = self->step == STEP_SAMPLES;
  if (self->step == STEP_COUNTERS)
    settings->metrics = choose_metrics (original);
  if (settings->pc_period_log2 == 0)
    settings->pc_period_log2 = choose_pc_period (&self->plan);
  if (original->duration_ns > 0)
    settings->duration_ns = (int64_t) MIN (
        ((double) original->delay_ns + (double) original->duration_ns) * LIMIT_FACTOR +
            (double) self->plan.launches->len * LIMIT_PER_LAUNCH_NS,
        1e17);
  return settings;
}

static void
show_progress (WplCollection *self, double n_done, const char *text)
{
  double fraction = (self->n_runs_done + MIN (n_done / self->plan.launches->len, 1)) /
                    wpl_collection_count_runs (self->plan.settings);

  g_signal_emit (self, signals[PROGRESS], 0, fraction, text);
}

static void
show_launch (WplCollection *self, const WplMeasuredLaunch *launch, guint number)
{
  g_autofree char *demangled = wpl_name_demangle (launch->kernel);
  g_autofree char *short_name = wpl_name_shorten (demangled);
  g_autofree char *name = wpl_text_make_safe (short_name);
  guint total = MAX (self->plan.launches->len, number);
  g_autofree char *text =
      self->step == STEP_SAMPLES
          ? g_strdup_printf (_ ("Sampling launch %u of %u: %s"), number, total, name)
          : g_strdup_printf (ngettext ("Measuring launch %u of %u in %d pass: %s",
                                       "Measuring launch %u of %u in %d passes: %s",
                                       (unsigned long) launch->n_passes),
                             number, total, (int) launch->n_passes, name);

  show_progress (self, number - 0.5, text);
}

static gboolean
on_poll (gpointer user_data)
{
  WplCollection *self = user_data;
  const char *path = wpl_run_get_trace_path (self->run);
  g_autoptr (WplTrace) rerun = path && !self->was_cut ? wpl_trace_open (path, NULL) : NULL;
  g_autoptr (WplMeasurements) measurements = rerun ? wpl_measurements_new (rerun) : NULL;
  g_autoptr (GArray) launches = rerun ? wpl_measurements_dup_launches (measurements) : NULL;
  guint n_done = 0;

  if (!rerun)
    return G_SOURCE_CONTINUE;
  for (guint i = 0; i < launches->len; i++) {
    const WplMeasuredLaunch *launch = &g_array_index (launches, WplMeasuredLaunch, i);

    n_done += launch->site != 0 &&
              (self->step == STEP_SAMPLES ? launch->total_samples : launch->duration_ns) > 0;
  }
  if (has_problem (rerun, "counters-not-permitted") ||
      (n_done >= self->plan.launches->len && was_stopped (self->plan.trace))) {
    self->was_cut = TRUE;
    wpl_run_stop (self->run);
  }
  if (launches->len > self->n_started) {
    self->n_started = launches->len;
    show_launch (self, &g_array_index (launches, WplMeasuredLaunch, launches->len - 1),
                 launches->len);
  }
  return G_SOURCE_CONTINUE;
}

static void
work (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  WplCollection *self = object;
  GError *error = NULL;

  if (self->step != STEP_CHOOSE)
    wpl_collection_plan_merge (&self->plan, self->rerun_path, self->was_cut, &error);
  else if (wpl_collection_plan_choose (&self->plan, &error))
    wpl_collection_plan_merge (&self->plan, NULL, FALSE, &error);

  if (error)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
tell (WplCollection *self, const char *notice)
{
  if (g_hash_table_add (self->told, g_strdup (notice)))
    g_signal_emit (self, signals[NOTICE], 0, notice);
}

static void
on_worked (GObject *object, GAsyncResult *result, gpointer unused)
{
  WplCollection *self = WPL_COLLECTION (object);
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error) && !self->error)
    self->error = g_steal_pointer (&error);
  /* Where the counters were refused or the run went otherwise, sampling would fare no better. */
  if (self->step != STEP_CHOOSE && !self->error && !self->cancelled &&
      wpl_collection_get_n_launches (self) == 0)
    self->error = g_error_new_literal (WPL_ERROR, WPL_ERROR_FAILED,
                                       self->plan.first_failure ? self->plan.first_failure
                                                                : _ ("No launch was measured."));
  for (guint i = 0; i < self->plan.notices->len; i++)
    if (!self->error || !g_str_equal (self->plan.notices->pdata[i], self->error->message))
      tell (self, self->plan.notices->pdata[i]);
  g_ptr_array_set_size (self->plan.notices, 0);
  g_clear_pointer (&self->plan.first_failure, g_free);
  advance (self);
}

static void
start_worker (WplCollection *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, on_worked, NULL);

  g_task_run_in_thread (task, work);
}

static void
drop_run (WplCollection *self)
{
  g_source_destroy (self->poll);
  g_clear_pointer (&self->poll, g_source_unref);
  g_signal_handlers_disconnect_by_data (self->run, self);
  g_clear_object (&self->run);
}

static void
on_run_finished (WplCollection *self)
{
  const GError *error = wpl_run_get_error (self->run);

  if (error)
    self->error = g_error_copy (error);
  g_free (self->rerun_path);
  self->rerun_path = g_strdup (wpl_run_get_trace_path (self->run));
  self->n_runs_done++;
  drop_run (self);
  start_worker (self);
}

static void
on_run_output (WplCollection *self, GBytes *bytes)
{
  g_signal_emit (self, signals[OUTPUT], 0, bytes);
}

static void
start_run (WplCollection *self)
{
  guint n_launches = self->plan.launches->len;

  if (!self->folder && !(self->folder = g_dir_make_tmp ("warpline-XXXXXX", &self->error)))
    return;

  g_autoptr (WplSettings) settings = make_rerun_settings (self);
  self->run = wpl_run_start (settings, self->flags, &self->error);
  if (!self->run)
    return;
  self->n_started = 0;
  self->was_cut = FALSE;
  g_signal_connect_swapped (self->run, "output", G_CALLBACK (on_run_output), self);
  g_signal_connect_swapped (self->run, "notice", G_CALLBACK (tell), self);
  g_signal_connect_swapped (self->run, "finished", G_CALLBACK (on_run_finished), self);
  self->poll = g_timeout_source_new (POLL_INTERVAL_MS);
  g_source_set_callback (self->poll, on_poll, self, NULL);
  g_source_attach (self->poll, g_main_context_get_thread_default ());

  g_autofree char *text = g_strdup_printf (
      self->step == STEP_COUNTERS
          ? ngettext ("Running the program again, for the counters of %u launch.",
                      "Running the program again, for the counters of %u launches.", n_launches)
          : ngettext ("Running the program again, for the PC samples of %u launch.",
                      "Running the program again, for the PC samples of %u launches.", n_launches),
      n_launches);
  show_progress (self, 0, text);
}

static void
advance (WplCollection *self)
{
  do
    self->step++;
  while (self->step < STEP_DONE && !is_wanted (self->plan.settings, self->step));

  if (self->cancelled && !self->error)
    self->error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED,
                                       _ ("Collecting was stopped before it was done."));
  if (self->step < STEP_DONE && !self->error)
    start_run (self);
  if (!self->run) {
    self->step = STEP_DONE;
    g_signal_emit (self, signals[FINISHED], 0);
  }
}

static WplCollection *
new_collection (WplTrace *trace, const WplSettings *settings, WplRunFlags flags)
{
  WplCollection *self = g_object_new (WPL_TYPE_COLLECTION, NULL);

  self->plan.trace = wpl_trace_ref (trace);
  self->plan.settings = wpl_settings_copy (settings);
  self->plan.settings->single_run = FALSE;
  self->flags = flags;
  return self;
}

WplCollection *
wpl_collection_start (WplTrace *trace, const WplSettings *settings, WplRunFlags flags)
{
  WplCollection *self = new_collection (trace, settings, flags);

  start_worker (self);
  return self;
}

WplCollection *
wpl_collection_start_for_kernel (WplTrace *trace, const WplSettings *settings, WplId site,
                                 const WplEvent *launch, WplRunFlags flags)
{
  WplCollection *self = new_collection (trace, settings, flags);

  self->plan.settings->deep = TRUE;
  self->plan.site = launch ? launch->site : site;
  if (launch)
    self->plan.hint = *launch;
  start_worker (self);
  return self;
}

void
wpl_collection_cancel (WplCollection *self)
{
  if (self->run && wpl_run_get_state (self->run) == WPL_RUN_STOPPING)
    wpl_run_force_stop (self->run);
  else if (self->run)
    wpl_run_stop (self->run);
  if (self->run)
    self->was_cut = TRUE;
  self->cancelled = TRUE;
}

WplRun *
wpl_collection_get_run (WplCollection *self)
{
  return self->run;
}

gboolean
wpl_collection_is_finished (WplCollection *self)
{
  return self->step == STEP_DONE;
}

guint
wpl_collection_get_n_launches (WplCollection *self)
{
  guint count = 0;

  for (guint i = 0; i < self->plan.launches->len; i++)
    count += g_array_index (self->plan.launches, WplMeasuredLaunch, i).id != 0;
  return count;
}

const GError *
wpl_collection_get_error (WplCollection *self)
{
  return self->error;
}

static void
wpl_collection_finalize (GObject *object)
{
  WplCollection *self = WPL_COLLECTION (object);

  if (self->run) {
    wpl_run_force_stop (self->run);
    drop_run (self);
  }
  if (self->folder) {
    g_autofree char *path = g_build_filename (self->folder, RERUN_NAME, NULL);

    wpl_journal_remove (path);
    g_unlink (path);
    g_rmdir (self->folder);
  }
  wpl_trace_unref (self->plan.trace);
  wpl_settings_free (self->plan.settings);
  g_array_unref (self->plan.launches);
  g_array_unref (self->plan.problems);
  g_ptr_array_unref (self->plan.notices);
  g_free (self->plan.first_failure);
  g_hash_table_unref (self->told);
  g_clear_error (&self->error);
  g_free (self->folder);
  g_free (self->rerun_path);
  G_OBJECT_CLASS (wpl_collection_parent_class)->finalize (object);
}

static void
wpl_collection_class_init (WplCollectionClass *klass)
{
#define ADD_SIGNAL(name, ...)                                                                   \
  g_signal_new (name, WPL_TYPE_COLLECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, \
                __VA_ARGS__)

  G_OBJECT_CLASS (klass)->finalize = wpl_collection_finalize;
  signals[PROGRESS] = ADD_SIGNAL ("progress", 2, G_TYPE_DOUBLE, G_TYPE_STRING);
  signals[OUTPUT] = ADD_SIGNAL ("output", 1, G_TYPE_BYTES);
  signals[NOTICE] = ADD_SIGNAL ("notice", 1, G_TYPE_STRING);
  signals[FINISHED] = ADD_SIGNAL ("finished", 0);
}

static void
clear_problem (gpointer problem)
{
  g_free ((char *) ((WplProblem *) problem)->message);
}

static void
wpl_collection_init (WplCollection *self)
{
  self->plan.launches = g_array_new (FALSE, FALSE, sizeof (WplMeasuredLaunch));
  self->plan.problems = g_array_new (FALSE, FALSE, sizeof (WplProblem));
  self->plan.notices = g_ptr_array_new_with_free_func (g_free);
  self->told = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_array_set_clear_func (self->plan.problems, clear_problem);
}
