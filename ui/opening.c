#include "ui/opening.h"

#include "import/import.h"

#define PROGRESS_STEPS 1000

struct WplOpening {
  char *path;
  WplOpenedFunc opened;
  int steps_done; /* atomic */
  GError *error;
};

static void
note_progress (double fraction, gpointer data)
{
  WplOpening *opening = data;

  g_atomic_int_set (&opening->steps_done, (int) (fraction * PROGRESS_STEPS));
}

static gpointer
open_file (WplTrace *unused, gpointer input, GCancellable *cancellable)
{
  WplOpening *opening = input;

  return wpl_import_open (opening->path, note_progress, opening, cancellable, &opening->error);
}

static void
on_opened (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplOpening *opening = input;
  g_autoptr (WplTrace) trace = result;

  opening->opened (owner, trace, opening->error);
}

static void
opening_free (gpointer data)
{
  WplOpening *opening = data;

  g_clear_error (&opening->error);
  g_free (opening->path);
  g_free (opening);
}

WplOpening *
wpl_opening_start (WplJob *job, const char *path, WplOpenedFunc opened, gpointer owner)
{
  static const WplJobType type = {open_file, on_opened, opening_free,
                                  (GDestroyNotify) wpl_trace_unref};
  WplOpening *opening = g_new (WplOpening, 1);

  *opening = (WplOpening){g_strdup (path), opened, .steps_done = -1};
  wpl_job_run (job, &type, owner, NULL, opening);
  return opening;
}

double
wpl_opening_get_progress (WplOpening *opening)
{
  return (double) g_atomic_int_get (&opening->steps_done) / PROGRESS_STEPS;
}
