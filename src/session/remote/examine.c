#include "session/remote/examine.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "session/channel.h"
#include "session/output.h"
#include "session/remote/askpass.h"
#include "session/remote/ssh.h"
#include "session/run.h"
#include "session/shell.h"

GVariant *
wpl_diagnosis_to_variant (const WplDiagnosis *diagnosis)
{
  GVariantBuilder checks;

  g_variant_builder_init (&checks, G_VARIANT_TYPE ("a(ssusms)"));
  for (guint i = 0; i < diagnosis->checks->len; i++) {
    const WplCheck *check = diagnosis->checks->pdata[i];

    /* The window opens at the other end. */
    if (!g_str_equal (check->field, "display"))
      g_variant_builder_add (&checks, "(ssusms)", check->field, check->kind, check->level,
                             check->cause, check->fix);
  }
  return g_variant_new (WPL_DIAGNOSIS_TYPE, diagnosis->verdict, &checks);
}

/* Returns the host's verdict. */
static char *
add_checks (GVariant *value, GPtrArray *checks)
{
  g_autoptr (GVariantIter) iter = NULL;
  const char *verdict, *field, *kind, *cause, *fix;
  guint32 level;

  g_variant_get (value, "(&sa(ssusms))", &verdict, &iter);
  while (g_variant_iter_next (iter, "(&s&su&sm&s)", &field, &kind, &level, &cause, &fix)) {
    g_autofree char *safe_field = wpl_text_make_safe (field);

    wpl_checks_add (checks, g_intern_string (safe_field), g_intern_string (kind),
                    MIN (level, WPL_CHECK_ERROR), wpl_text_make_safe (cause),
                    fix ? wpl_text_make_safe (fix) : NULL);
  }
  return wpl_text_make_safe (verdict);
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer run)
{
  wpl_run_stop (run);
  return G_SOURCE_REMOVE;
}

static WplRun *
run_to_end (const WplSettings *settings, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) watch = g_cancellable_source_new (cancellable);
  WplRun *run;

  g_main_context_push_thread_default (context);
  run = wpl_run_examine (settings, wpl_askpass_get_address () ? WPL_RUN_CONSOLE : 0, error);
  g_source_set_callback (watch, G_SOURCE_FUNC (on_cancelled), run, NULL);
  g_source_attach (watch, context);
  while (run && wpl_run_get_state (run) != WPL_RUN_FINISHED)
    g_main_context_iteration (context, TRUE);
  g_source_destroy (watch);
  g_main_context_pop_thread_default (context);
  return run;
}

/* Returns the host's verdict, or NULL after adding an error. */
static char *
ask_host (const WplSettings *settings, GCancellable *cancellable, GPtrArray *checks)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplRun) run = run_to_end (settings, cancellable, &error);
  g_autofree char *shown = wpl_shell_show (settings->host);
  const GError *failure = run ? wpl_run_get_error (run) : error;

  if (!run || !wpl_run_get_diagnosis (run)) {
    wpl_checks_add (checks, "host", "host-unusable", WPL_CHECK_ERROR,
                    wpl_text_make_safe (failure ? failure->message : _ ("It gave no answer.")),
                    NULL);
    return NULL;
  }
  wpl_checks_add (checks, "host", "host", WPL_CHECK_OK,
                  g_strdup_printf (_ ("ssh reaches %s, and Warpline runs there."), shown), NULL);
  return add_checks (wpl_run_get_diagnosis (run), checks);
}

WplDiagnosis *
wpl_remote_examine (const WplSettings *settings, GCancellable *cancellable)
{
  WplDiagnosis *diagnosis = g_new0 (WplDiagnosis, 1);
  g_autofree char *host = wpl_text_make_safe (settings->host);
  g_autofree char *verdict = NULL;

  diagnosis->checks = wpl_checks_new ();
  wpl_remote_check (settings->host, diagnosis->checks);
  if (diagnosis->checks->len == 0)
    verdict = ask_host (settings, cancellable, diagnosis->checks);
  if (settings->output)
    wpl_output_check (settings, diagnosis->checks);

  diagnosis->can_record = !wpl_checks_find_error (diagnosis->checks);
  diagnosis->verdict = diagnosis->can_record
                           /* Translators: a host, and a sentence about it. */
                           ? g_strdup_printf (_ ("%s: %s"), host, verdict)
                           : g_strdup_printf (_ ("Recording on “%s” would fail."), host);
  return diagnosis;
}
