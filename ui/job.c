#include "ui/job.h"

struct WplJobRequest {
  WplJob *job; /* NULL once cancelled */
  const WplJobType *type;
  gpointer owner;
  WplTrace *trace;
  gpointer input;
  gpointer result;
  GCancellable *cancellable;
};

static guint n_running;

static void start (WplJobRequest *request);

static WplJobRequest *
request_new (WplJob *job, const WplJobType *type, gpointer owner, WplTrace *trace, gpointer input)
{
  WplJobRequest *request = g_new (WplJobRequest, 1);
  *request = (WplJobRequest){
      .job = job,
      .type = type,
      .owner = owner,
      .trace = trace != NULL ? wpl_trace_ref (trace) : NULL,
      .input = input,
      .cancellable = g_cancellable_new (),
  };
  return request;
}

static void
request_free (WplJobRequest *request)
{
  if (request->result != NULL && request->type->free_result != NULL)
    request->type->free_result (request->result);
  if (request->input != NULL && request->type->free_input != NULL)
    request->type->free_input (request->input);
  g_clear_pointer (&request->trace, wpl_trace_unref);
  g_object_unref (request->cancellable);
  g_free (request);
}

static void
work_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  WplJobRequest *request = data;
  if (!g_cancellable_is_cancelled (request->cancellable))
    request->result = request->type->work (request->trace, request->input, request->cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer data)
{
  WplJobRequest *request = data;
  WplJob *job = request->job;

  n_running--;
  if (job != NULL) {
    /* The job is settled first, since done() may restart it or destroy its owner. */
    job->running = NULL;
    if (job->waiting != NULL)
      start (g_steal_pointer (&job->waiting));
    request->type->done (request->owner, request->trace, request->input,
                         g_steal_pointer (&request->result));
  }
  request_free (request);
}

static void
start (WplJobRequest *request)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_finished, request);

  request->job->running = request;
  n_running++;
  g_task_set_task_data (task, request, NULL);
  g_task_run_in_thread (task, work_in_thread);
}

void
wpl_job_run (WplJob *job, const WplJobType *type, gpointer owner, WplTrace *trace, gpointer input)
{
  wpl_job_cancel (job);
  start (request_new (job, type, owner, trace, input));
}

void
wpl_job_queue (WplJob *job, const WplJobType *type, gpointer owner, WplTrace *trace, gpointer input)
{
  WplJobRequest *request = request_new (job, type, owner, trace, input);

  g_clear_pointer (&job->waiting, request_free);
  if (job->running != NULL)
    job->waiting = request;
  else
    start (request);
}

void
wpl_job_cancel (WplJob *job)
{
  g_clear_pointer (&job->waiting, request_free);
  if (job->running != NULL) {
    job->running->job = NULL;
    g_cancellable_cancel (job->running->cancellable);
    job->running = NULL;
  }
}

gboolean
wpl_job_is_running (const WplJob *job)
{
  return job->running != NULL;
}

guint
wpl_job_count_running (void)
{
  return n_running;
}
