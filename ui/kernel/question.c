#include "ui/kernel/question.h"

#include <glib/gi18n.h>

#include "analysis/kernel-report.h"
#include "analysis/site-groups.h"

WplKernelQuestion *
wpl_kernel_question_copy (const WplKernelQuestion *question)
{
  WplKernelQuestion *copy = g_memdup2 (question, sizeof *question);

  copy->sources = g_strdupv (question->sources);
  if (copy->baseline != NULL)
    wpl_kernel_profile_ref (copy->baseline);
  if (copy->baseline_run != NULL)
    wpl_trace_ref (copy->baseline_run);
  return copy;
}

void
wpl_kernel_question_drop_baseline (WplKernelQuestion *question)
{
  g_clear_pointer (&question->baseline, wpl_kernel_profile_unref);
  g_clear_pointer (&question->baseline_run, wpl_trace_unref);
  question->baseline_site = 0;
}

void
wpl_kernel_question_free (WplKernelQuestion *question)
{
  wpl_kernel_question_drop_baseline (question);
  g_strfreev (question->sources);
  g_free (question);
}

static WplKernelProfile *
find_profile (WplTrace *trace, const WplKernelQuestion *question, WplKernelAnswer *answer,
              GCancellable *cancellable)
{
  WplKernelQuery query = {
      .site = question->site,
      .launch = question->launch.site != 0 ? &question->launch : NULL,
      .measured = question->measured,
      .with_sass = TRUE,
      .sources = (const char *const *) question->sources,
  };
  g_autoptr (GError) error = NULL;
  WplKernelProfile *profile;

  if (query.site == 0)
    query.site = answer->measured->len > 0 ? g_array_index (answer->measured, WplId, 0)
                                           : g_array_index (answer->kernels, WplSiteGroup, 0).site;
  for (guint i = 0; i < answer->kernels->len && query.launch == NULL && query.measured == 0; i++) {
    WplId costliest = g_array_index (answer->kernels, WplSiteGroup, i).site;

    if (wpl_trace_get_site (trace, costliest)->name == wpl_trace_get_site (trace, query.site)->name)
      query.site = costliest;
  }
  profile = wpl_kernel_profile_new (trace, &query, cancellable, &error);
  if (profile != NULL)
    return profile;
  answer->problem = g_strdup (error->message);
  query.sources = NULL;
  return wpl_kernel_profile_new (trace, &query, cancellable, NULL);
}

/* A fix often changes a kernel's arguments, so its own name counts if its whole name is not there.
 */
static WplKernelProfile *
find_namesake (WplTrace *run, const WplKernelProfile *profile)
{
  const char *names[] = {wpl_trace_get_site_name (profile->trace, profile->site), profile->name};
  WplKernelProfile *found = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (names) && found == NULL; i++)
    found = wpl_kernel_request_find_profile (run, &(WplScope) WPL_SCOPE_ALL,
                                             &(WplKernelRequest){names[i]}, NULL);
  return found;
}

gpointer
wpl_kernel_question_answer (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  const WplKernelQuestion *question = input;
  WplKernelAnswer *answer = g_new0 (WplKernelAnswer, 1);
  g_autoptr (WplKernelProfile) profile = NULL;
  g_autoptr (WplKernelProfile) baseline = NULL;

  answer->kernels = wpl_kernel_profile_list_groups (trace, TRUE);
  answer->measured = wpl_kernel_profile_list_sites (trace, FALSE);
  if (answer->kernels->len == 0)
    return answer;

  profile = find_profile (trace, question, answer, cancellable);
  if (question->baseline != NULL)
    baseline = wpl_kernel_profile_ref (question->baseline);
  else if (question->baseline_site != 0)
    baseline = wpl_kernel_profile_new (trace, &(WplKernelQuery){question->baseline_site},
                                       cancellable, NULL);
  else if (question->baseline_run != NULL)
    baseline = find_namesake (question->baseline_run, profile);

  answer->page = wpl_kernel_page_new (profile, baseline);
  answer->metrics = wpl_kernel_page_build_metrics (answer->page);
  if (question->baseline_run != NULL && baseline == NULL)
    g_ptr_array_add (answer->page->notes,
                     g_strdup (_ ("The baseline’s run has no kernel of this name.")));
  return answer;
}

void
wpl_kernel_answer_free (WplKernelAnswer *answer)
{
  g_clear_pointer (&answer->page, wpl_kernel_page_free);
  g_clear_pointer (&answer->metrics, wpl_table_unref);
  g_array_unref (answer->kernels);
  g_array_unref (answer->measured);
  g_free (answer->problem);
  g_free (answer);
}
