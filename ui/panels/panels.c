#include "ui/panels/panels.h"

#include <glib/gi18n.h>

#include "ui/advice/findings-page.h"
#include "ui/advice/time-page.h"
#include "ui/kernel/kernel-view.h"
#include "ui/panels/events-page.h"
#include "ui/panels/problems-page.h"
#include "ui/panels/ranks-page.h"
#include "ui/panels/summary-page.h"

void
wpl_panels_add_pages (GtkStack *stack, WplDocument *document)
{
  static const struct {
    const char *name;
    const char *title;
    WplSummaryTable first;
    WplSummaryTable last;
  } summaries[] = {
      {"kernels", N_ ("Kernels"), WPL_SUMMARY_KERNELS, WPL_SUMMARY_KERNELS},
      {"copies", N_ ("Copies"), WPL_SUMMARY_COPIES, WPL_SUMMARY_UNIFIED_MEMORY},
      {"api", N_ ("API"), WPL_SUMMARY_API_CALLS, WPL_SUMMARY_API_CALLS},
      {"ranges", N_ ("Ranges"), WPL_SUMMARY_RANGES, WPL_SUMMARY_OTHER},
  };
  GtkWidget *problems = wpl_problems_page_new (document);
  GtkWidget *ranks = wpl_ranks_page_new (document);
  GtkStackPage *page;

  gtk_stack_add_titled (stack, wpl_findings_page_new (document), "findings", _ ("Findings"));
  gtk_stack_add_titled (stack, wpl_time_page_new (document), "time", _ ("Time"));
  for (size_t i = 0; i < G_N_ELEMENTS (summaries); i++)
    gtk_stack_add_titled (stack,
                          wpl_summary_page_new (document, summaries[i].first, summaries[i].last),
                          summaries[i].name, _ (summaries[i].title));
  gtk_stack_add_titled (stack, wpl_kernel_view_new (document), "kernel",
                        C_ ("the page about one kernel", "Kernel"));
  page = gtk_stack_add_titled (stack, ranks, "ranks", _ ("Ranks"));
  g_object_bind_property (ranks, "visible", page, "visible", G_BINDING_SYNC_CREATE);
  gtk_stack_add_titled (stack, wpl_events_page_new (document), "events", _ ("Events"));

  page = gtk_stack_add_titled (stack, problems, "problems", _ ("Problems"));
  g_object_bind_property (problems, "title", page, "title", G_BINDING_SYNC_CREATE);
  g_object_bind_property (problems, "needs-attention", page, "needs-attention",
                          G_BINDING_SYNC_CREATE);
}
