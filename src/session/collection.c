#include "session/collection.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/names.h"
#include "base/paths.h"
#include "base/text.h"
#include "session/collection-private.h"
#include "session/output.h"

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

struct _WplCollection {
  GObject parent_instance;
  WplCollectionPlan plan; /* the worker's alone, while there is one */
  WplRunFlags flags;
  guint n_steps_done;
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
  const char *text = wpl_trace_get_rerun_settings (trace);

  if (wpl_trace_get_state (trace) == WPL_TRACE_RECORDING)
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE,
                         _ ("The program is still being recorded. Wait until it has ended."));
  else if (!text)
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                         _ ("This trace does not say how to run its program again. Record the "
                            "program with Warpline to collect its counters."));
  else
    return wpl_settings_from_text (text, error);
  return NULL;
}

static gboolean
is_wanted (const WplSettings *settings, WplCollectionStep step)
{
  if (settings->single_run)
    return FALSE;
  if (step == WPL_STEP_COUNTS)
    return settings->instruction_counts;
  return settings->deep ||
         (step == WPL_STEP_COUNTERS ? settings->metrics != NULL : settings->pc_sampling);
}

guint
wpl_collection_count_runs (const WplSettings *settings)
{
  return is_wanted (settings, WPL_STEP_COUNTERS) + is_wanted (settings, WPL_STEP_SAMPLES) +
         is_wanted (settings, WPL_STEP_COUNTS);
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

/* Those that were named come first, in case not all fit. */
static char *
choose_metrics (const WplSettings *settings)
{
  if (settings->deep && settings->metrics)
    return g_strconcat (settings->metrics, "," DEEP_METRICS, NULL);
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
  settings->pc_sampling = self->plan.step == WPL_STEP_SAMPLES;
  settings->instruction_counts = self->plan.step == WPL_STEP_COUNTS;
  settings->pass = self->plan.pass;
  if (self->plan.step == WPL_STEP_COUNTERS)
    settings->metrics = choose_metrics (original);
  else
    settings->pass_series = 0;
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
  const WplCollectionPlan *plan = &self->plan;
  double of_step = (plan->pass + MIN (n_done / plan->launches->len, 1)) / plan->n_passes;
  double fraction = (self->n_steps_done + of_step) / wpl_collection_count_runs (plan->settings);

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
      self->plan.step == WPL_STEP_SAMPLES
          ? g_strdup_printf (_ ("Sampling launch %u of %u: %s"), number, total, name)
      : self->plan.step == WPL_STEP_COUNTS
          ? g_strdup_printf (_ ("Counting the instructions of launch %u of %u: %s"), number, total,
                             name)
          : g_strdup_printf (ngettext ("Measuring launch %u of %u in %d pass: %s",
                                       "Measuring launch %u of %u in %d passes: %s",
                                       (unsigned long) launch->n_passes),
                             number, total, (int) launch->n_passes, name);

  if (self->plan.settings->pass_series)
    self->plan.n_passes = (int) CLAMP (launch->n_passes, self->plan.n_passes, WPL_MAX_PASSES);
  show_progress (self, number - 0.5, text);
}

static gboolean
should_cut (const WplCollectionPlan *plan, WplTrace *rerun, const GArray *launches)
{
  if (has_problem (rerun, "counters-not-permitted"))
    return TRUE;
  if (!was_stopped (plan->trace))
    return FALSE;
  return launches->len == 0 ? has_problem (rerun, "counters-failed")
                            : wpl_collection_plan_is_met (plan, rerun, launches);
}

static gboolean
on_poll (gpointer user_data)
{
  WplCollection *self = user_data;
  const char *path = wpl_run_get_trace_path (self->run);
  g_autoptr (WplTrace) rerun = path && !self->was_cut ? wpl_trace_open (path, NULL) : NULL;
  g_autoptr (WplMeasurements) measurements = rerun ? wpl_measurements_new (rerun) : NULL;
  g_autoptr (GArray) launches = rerun ? wpl_measurements_dup_launches (measurements) : NULL;

  if (!rerun)
    return G_SOURCE_CONTINUE;
  if (should_cut (&self->plan, rerun, launches)) {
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

  if (self->plan.step != WPL_STEP_CHOOSE)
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
  if (self->plan.step != WPL_STEP_CHOOSE && !self->error && !self->cancelled &&
      g_hash_table_size (self->plan.pending) == 0 && wpl_collection_get_n_launches (self) == 0)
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
  drop_run (self);
  start_worker (self);
}

static void
on_run_output (WplCollection *self, GBytes *bytes)
{
  g_signal_emit (self, signals[OUTPUT], 0, bytes);
}

static char *
describe_run (const WplCollectionPlan *plan)
{
  guint n = plan->launches->len;

  if (plan->pass > 0)
    return g_strdup_printf (_ ("Running the program again, for pass %d of %d."), plan->pass + 1,
                            plan->n_passes);
  if (plan->step == WPL_STEP_COUNTERS)
    return g_strdup_printf (ngettext ("Running the program again, for the counters of %u launch.",
                                      "Running the program again, for the counters of %u launches.",
                                      n),
                            n);
  if (plan->step == WPL_STEP_SAMPLES)
    return g_strdup_printf (
        ngettext ("Running the program again, for the PC samples of %u launch.",
                  "Running the program again, for the PC samples of %u launches.", n),
        n);
  return g_strdup_printf (
      ngettext ("Running the program again, for the instruction counts of %u launch.",
                "Running the program again, for the instruction counts of %u launches.", n),
      n);
}

static void
start_run (WplCollection *self)
{
  g_autoptr (GError) error = NULL;

  if (!self->folder && !(self->folder = g_dir_make_tmp ("warpline-XXXXXX", &error))) {
    g_set_error (&self->error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("The program cannot be run again. %s. Set TMPDIR to a folder that you may "
                    "write to."),
                 error->message);
    return;
  }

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

  g_autofree char *text = describe_run (&self->plan);
  show_progress (self, 0, text);
}

/* Not only when finalising: a worker may still hold a reference when the process exits. */
static void
remove_folders (WplCollection *self)
{
  g_autofree char *folder = g_steal_pointer (&self->folder);
  g_autofree char *pass_folder = wpl_settings_dup_pass_folder (self->plan.settings);

  if (folder)
    wpl_paths_remove_folder (folder);
  /* The collector has removed it, unless passes are missing. */
  if (folder && pass_folder)
    wpl_paths_remove_folder (pass_folder);
}

static void
take_next_step (WplCollection *self)
{
  WplCollectionPlan *plan = &self->plan;

  self->n_steps_done += plan->step != WPL_STEP_CHOOSE;
  plan->pass = 0;
  plan->n_passes = 1;
  do
    plan->step++;
  while (plan->step < WPL_STEP_DONE && !is_wanted (plan->settings, plan->step));
}

static void
advance (WplCollection *self)
{
  if (g_hash_table_size (self->plan.pending) > 0)
    self->plan.pass++;
  else
    take_next_step (self);

  if (self->cancelled && !self->error)
    self->error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED,
                                       _ ("Collecting was stopped before it was done."));
  if (self->plan.step < WPL_STEP_DONE && !self->error)
    start_run (self);
  if (!self->run) {
    self->plan.step = WPL_STEP_DONE;
    remove_folders (self);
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
  self->plan.settings->pass_series =
      settings->replay == WPL_REPLAY_APPLICATION ? g_random_int_range (1, WPL_COUNT_ALL) : 0;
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
wpl_collection_start_later (WplTrace *trace, const WplSettings *settings, WplRunFlags flags)
{
  WplCollection *self = new_collection (trace, settings, flags);

  self->plan.clears_old_problems = TRUE;
  start_worker (self);
  return self;
}

WplCollection *
wpl_collection_start_for_kernel (WplTrace *trace, const WplSettings *settings, WplId site,
                                 const WplEvent *launch, WplRunFlags flags)
{
  WplCollection *self = new_collection (trace, settings, flags);

  self->plan.clears_old_problems = TRUE;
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
  return self->plan.step == WPL_STEP_DONE;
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
  remove_folders (self);
  wpl_trace_unref (self->plan.trace);
  wpl_settings_free (self->plan.settings);
  g_array_unref (self->plan.launches);
  g_array_unref (self->plan.problems);
  g_ptr_array_unref (self->plan.notices);
  g_free (self->plan.first_failure);
  g_hash_table_unref (self->plan.pending);
  g_hash_table_unref (self->told);
  g_clear_error (&self->error);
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
  self->plan.pending = g_hash_table_new (NULL, NULL);
  self->told = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_array_set_clear_func (self->plan.problems, clear_problem);
}
