#include "ui/recording.h"

#include <glib/gi18n.h>

#include "session/collection.h"
#include "session/shell.h"
#include "ui/job.h"

struct _WplRecording {
  GObject parent_instance;

  WplSession *session;
  guint number;
  WplJob preflight;
  WplSettings *settings;
  WplRun *run;
  WplCollection *collection; /* follows the run, if the settings ask for counters */
  WplRunState state;
  char *failure;
};

G_DEFINE_FINAL_TYPE (WplRecording, wpl_recording, G_TYPE_OBJECT)

enum {
  CHANGED,
  STARTED,
  OUTPUT,
  NOTICE,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
set_state (WplRecording *self, WplRunState state)
{
  self->state = state;
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
add_notice (WplRecording *self, const char *text)
{
  g_signal_emit (self, signals[NOTICE], 0, text);
}

/* Takes `failure`, which may be NULL. */
static void
finish (WplRecording *self, int exit_status, char *failure)
{
  /* Whoever waited for the end may drop the last other reference. */
  g_autoptr (WplRecording) held = g_object_ref (self);
  g_autoptr (GError) error = NULL;

  self->failure = failure;
  if (failure != NULL)
    add_notice (self, failure);
  if (!wpl_session_end_run (self->session, self->number, exit_status, &error))
    add_notice (self, error->message);
  set_state (held, WPL_RUN_FINISHED);
}

static char *
describe_failure (WplRun *run)
{
  int status = wpl_run_get_exit_status (run);
  int signal_number = wpl_run_get_term_signal (run);

  if (signal_number != 0)
    return g_strdup_printf (_ ("The program was ended by signal %d (%s)."), signal_number,
                            g_strsignal (signal_number));
  return status > 0 ? g_strdup_printf (_ ("The program exited with status %d."), status) : NULL;
}

static void
on_output (WplRecording *self, GBytes *output)
{
  g_signal_emit (self, signals[OUTPUT], 0, output);
}

static void
on_collection_progress (WplRecording *self, double fraction, const char *text)
{
  add_notice (self, text);
}

static void
on_collected (WplRecording *self)
{
  const GError *error = wpl_collection_get_error (self->collection);

  add_notice (self, error != NULL ? error->message
                                  : _ ("The kernels are measured. Select one to see its page."));
  finish (self, wpl_run_get_exit_status (self->run), describe_failure (self->run));
}

static gboolean
start_collection (WplRecording *self)
{
  const char *path = wpl_run_get_trace_path (self->run);
  gboolean is_wanted = path != NULL && wpl_collection_count_runs (self->settings) > 0;
  g_autoptr (WplTrace) trace = is_wanted ? wpl_trace_open (path, NULL) : NULL;

  if (trace == NULL)
    return FALSE;
  self->collection = wpl_collection_start (trace, self->settings, WPL_RUN_CONSOLE);
  g_object_connect (self->collection, "swapped-object-signal::progress", on_collection_progress,
                    self, "swapped-object-signal::output", on_output, self,
                    "swapped-object-signal::notice", add_notice, self,
                    "swapped-object-signal::finished", on_collected, self, NULL);
  return TRUE;
}

static void
on_finished (WplRecording *self, WplRun *run)
{
  const GError *error = wpl_run_get_error (run);
  int status = wpl_run_get_exit_status (run);
  char *failure = NULL;

  if (error == NULL && self->state != WPL_RUN_STOPPING && start_collection (self))
    return;
  if (error != NULL)
    failure = g_strdup (error->message);
  else if (self->state == WPL_RUN_STOPPING)
    add_notice (self, _ ("The recording was stopped."));
  else if (status == 0)
    add_notice (self, _ ("The program finished."));
  else if (status < 0)
    add_notice (self, _ ("The recording ended before the program did."));
  else
    failure = describe_failure (run);
  finish (self, status, failure);
}

static void
on_started (WplRecording *self)
{
  g_signal_emit (self, signals[STARTED], 0);
  if (self->state == WPL_RUN_STARTING)
    set_state (self, WPL_RUN_RECORDING);
}

char *
wpl_check_dup_message (const WplCheck *check)
{
  return g_strjoin (" ", check->cause, check->fix, NULL);
}

static gpointer
run_preflight (WplTrace *unused, gpointer settings, GCancellable *cancellable)
{
  return wpl_preflight (settings);
}

static void
on_preflight_done (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplRecording *self = owner;
  const WplSettings *settings = input;
  g_autoptr (GPtrArray) checks = result;
  g_autoptr (GError) error = NULL;
  g_autofree char *command = wpl_shell_join ((const char *const *) settings->command);
  g_autofree char *prompt = g_strconcat (settings->host ? settings->host : "", "$ ", command, NULL);
  const WplCheck *fatal = wpl_checks_find_error (checks);

  add_notice (self, prompt);
  if (fatal != NULL) {
    finish (self, fatal->exit_status, wpl_check_dup_message (fatal));
    return;
  }
  for (guint i = 0; i < checks->len; i++) {
    g_autofree char *message = wpl_check_dup_message (checks->pdata[i]);
    add_notice (self, message);
  }

  self->settings = wpl_settings_copy (settings);
  self->run = wpl_run_start (settings, WPL_RUN_CONSOLE, &error);
  if (self->run == NULL) {
    finish (self, WPL_EXIT_OWN_FAILURE, g_strdup (error->message));
    return;
  }
  g_signal_connect_object (self->run, "started", G_CALLBACK (on_started), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->run, "output", G_CALLBACK (on_output), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->run, "notice", G_CALLBACK (add_notice), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->run, "finished", G_CALLBACK (on_finished), self,
                           G_CONNECT_SWAPPED);
}

WplRecording *
wpl_recording_start (WplSession *session, GError **error)
{
  static const WplJobType type = {run_preflight, on_preflight_done,
                                  (GDestroyNotify) wpl_settings_free,
                                  (GDestroyNotify) g_ptr_array_unref};
  guint number = 0;
  WplSettings *settings = wpl_session_begin_run (session, &number, error);

  if (settings == NULL)
    return NULL;

  WplRecording *self = g_object_new (WPL_TYPE_RECORDING, NULL);
  self->session = g_object_ref (session);
  self->number = number;
  wpl_job_run (&self->preflight, &type, self, NULL, settings);
  return self;
}

WplSession *
wpl_recording_get_session (WplRecording *self)
{
  return self->session;
}

guint
wpl_recording_get_number (WplRecording *self)
{
  return self->number;
}

WplRunState
wpl_recording_get_state (WplRecording *self)
{
  return self->state;
}

const char *
wpl_recording_get_path (WplRecording *self)
{
  return self->run != NULL ? wpl_run_get_trace_path (self->run) : NULL;
}

const char *
wpl_recording_get_failure (WplRecording *self)
{
  return self->failure;
}

void
wpl_recording_stop (WplRecording *self)
{
  if (self->state == WPL_RUN_FINISHED)
    return;
  if (self->run == NULL) {
    wpl_job_cancel (&self->preflight);
    finish (self, -1, g_strdup (_ ("The recording was stopped before the program started.")));
  } else if (self->collection != NULL) {
    wpl_collection_cancel (self->collection);
    set_state (self, WPL_RUN_STOPPING);
  } else if (self->state == WPL_RUN_STOPPING) {
    wpl_run_force_stop (self->run);
  } else {
    wpl_run_stop (self->run);
    set_state (self, WPL_RUN_STOPPING);
  }
}

void
wpl_recording_send_input (WplRecording *self, const char *text)
{
  WplRun *run = self->collection != NULL ? wpl_collection_get_run (self->collection) : self->run;

  if (run != NULL && self->state != WPL_RUN_FINISHED)
    wpl_run_send_input (run, text, strlen (text));
}

static void
wpl_recording_finalize (GObject *object)
{
  WplRecording *self = WPL_RECORDING (object);

  wpl_job_cancel (&self->preflight);
  if (self->collection != NULL)
    wpl_collection_cancel (self->collection);
  g_clear_object (&self->collection);
  g_clear_pointer (&self->settings, wpl_settings_free);
  g_clear_object (&self->run);
  g_clear_object (&self->session);
  g_free (self->failure);
  G_OBJECT_CLASS (wpl_recording_parent_class)->finalize (object);
}

static guint
new_signal (const char *name, GType parameter)
{
  return g_signal_new (name, WPL_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                       G_TYPE_NONE, parameter != G_TYPE_NONE, parameter);
}

static void
wpl_recording_class_init (WplRecordingClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_recording_finalize;
  signals[CHANGED] = new_signal ("changed", G_TYPE_NONE);
  signals[STARTED] = new_signal ("started", G_TYPE_NONE);
  signals[OUTPUT] = new_signal ("output", G_TYPE_BYTES);
  signals[NOTICE] = new_signal ("notice", G_TYPE_STRING);
}

static void
wpl_recording_init (WplRecording *self)
{
  self->state = WPL_RUN_STARTING;
}
