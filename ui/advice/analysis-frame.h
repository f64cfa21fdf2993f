/* Surrounds a page that shows an analysis. It analyses the run or the selected range on a worker
 * whenever the page is in sight, and says why when there is nothing to show.
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/analysis.h"
#include "ui/document.h"

#define WPL_TYPE_ANALYSIS_FRAME (wpl_analysis_frame_get_type ())
G_DECLARE_FINAL_TYPE (WplAnalysisFrame, wpl_analysis_frame, WPL, ANALYSIS_FRAME, GtkBox)

typedef struct {
  /* Runs on the worker, takes the analysis, and returns what the page will show. */
  gpointer (*prepare) (WplAnalysis *analysis);
  /* Takes that. */
  void (*show) (GtkWidget *page, gpointer prepared);
  GDestroyNotify free_prepared;
} WplAnalysisPageType;

GtkWidget *wpl_analysis_frame_new (WplDocument *document, const WplAnalysisPageType *type,
                                   GtkWidget *page);
