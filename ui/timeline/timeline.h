/* The timeline of one document: overview, ruler and rows. It follows the document's trace,
 * selection, range, highlight and requests to show a span, and writes the user's picks back.
 *
 * Read-only properties tell what is on screen, and do not notify: "view-start", "view-end",
 * "chart-x", "following", "settled" (the picture is exact and at rest), "rows" (lines of "y height
 * indent title"), "hint", "focus", "n-linked" and "bookmarks" (lines of "time name").
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

#define WPL_TYPE_TIMELINE (wpl_timeline_get_type ())
G_DECLARE_FINAL_TYPE (WplTimeline, wpl_timeline, WPL, TIMELINE, GtkWidget)

GtkWidget *wpl_timeline_new (WplDocument *document);

/* To insert in the window with the prefix "timeline"; docs/timeline.md lists the actions. The
 * timeline binds its own keys, which work while it has the focus. */
GActionGroup *wpl_timeline_get_actions (WplTimeline *self);

/* Menu sections that use those actions, for the View menu. */
GMenuModel *wpl_timeline_get_menu (WplTimeline *self);
