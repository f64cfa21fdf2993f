/* One trace in the window: its timeline, inspector and bottom panel. Before there is a trace, it
 * shows the progress of opening or starting, or why that failed.
 *
 * Read-only properties: "title", "subtitle", "busy", and "document", which is NULL until the trace
 * is open.
 */
#pragma once

#include <adwaita.h>

#include "ui/document.h"
#include "ui/library.h"
#include "ui/preferences.h"
#include "ui/recording.h"
#include "ui/timeline/timeline.h"

#define WPL_TYPE_TAB (wpl_tab_get_type ())
G_DECLARE_FINAL_TYPE (WplTab, wpl_tab, WPL, TAB, GtkBox)

/* Follow it with one of the next two. */
WplTab *wpl_tab_new (WplLibrary *library, WplPreferences *preferences);
void wpl_tab_open (WplTab *self, const char *path);
void wpl_tab_follow_recording (WplTab *self, WplRecording *recording);

/* Each may be NULL. The path is of the user's file, not of a converted copy. */
const char *wpl_tab_get_path (WplTab *self);
WplDocument *wpl_tab_get_document (WplTab *self);
WplTimeline *wpl_tab_get_timeline (WplTab *self);
WplRecording *wpl_tab_get_recording (WplTab *self);

/* The session that this is a run of, or NULL. */
WplSession *wpl_tab_get_session (WplTab *self, guint *run_number);

/* Whether it ended up without a trace. */
gboolean wpl_tab_has_failed (WplTab *self);

/* A line of plain text above the timeline, until the user dismisses it. */
void wpl_tab_show_banner (WplTab *self, const char *text, gboolean is_warning);

/* Adds a page on what changed since the run in that file, in place of any earlier such page. */
void wpl_tab_compare (WplTab *self, const char *before_path);

#define WPL_TAB_LAST_PAGE (-1)

/* Raises and focuses a page of the bottom panel: one counted from 0, or WPL_TAB_LAST_PAGE. */
void wpl_tab_focus_page (WplTab *self, int position);

/* The host that has the rest of a trace whose link dropped, or NULL. */
const char *wpl_tab_get_host_with_more (WplTab *self);
