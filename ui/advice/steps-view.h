/* A chart of every step's time, beside the unusual steps and what differed in them. A click on a
 * bar or a row, or Left, Right, Home and End on the chart, frames that step on the timeline.
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/steps.h"
#include "ui/document.h"

#define WPL_TYPE_STEPS_VIEW (wpl_steps_view_get_type ())
G_DECLARE_FINAL_TYPE (WplStepsView, wpl_steps_view, WPL, STEPS_VIEW, GtkBox)

WplStepsView *wpl_steps_view_new (WplDocument *document);

/* Borrows the steps until the next call. */
void wpl_steps_view_show (WplStepsView *self, const WplSteps *steps, WplTable *unusual);
