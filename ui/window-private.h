/* Shared by the files that make up WplWindow:
 *   window.c           tabs, search and layout
 *   window-compare.c   comparing two runs
 *   window-fetch.c     getting the rest of a trace from its host
 *   window-files.c     opening, recent files and drag and drop
 *   window-record.c    recording, and closing while it runs
 *   window-sessions.c  creating and changing sessions
 *   window-several.c   opening several files together
 */
#pragma once

#include "ui/job.h"
#include "ui/sidebar.h"
#include "ui/tab.h"
#include "ui/window.h"

struct _WplWindow {
  AdwApplicationWindow parent_instance;

  GtkWidget *menu_bar;
  AdwWindowTitle *title;
  GtkWidget *record_button;
  GtkWidget *stop_button;
  GtkSearchEntry *search_entry;
  GtkWidget *search_results;
  GtkLabel *search_count;
  AdwToastOverlay *toasts;
  GtkPaned *sidebar_paned;
  GtkStack *content;
  AdwTabView *tabs;
  GMenu *recent_menu;
  GMenu *timeline_menu;

  WplPreferences *preferences;
  WplLibrary *library;
  WplSidebar *sidebar;
  WplTab *tab;
  GSignalGroup *tab_signals;
  GSignalGroup *document_signals;

  WplSession *session;     /* what Record and the Run menu act on; may be NULL */
  WplRecording *recording; /* only while it runs: two would distort each other's times */
  WplSettings *pending;    /* to record once the sessions are known */
  WplRun *fetch;           /* only while it runs, and never beside a recording */
  gboolean fetch_was_stopped;
  WplJob example_job;
  WplJob several_job;
  guint several_timer;
  gboolean closes_with_run; /* the window waits for the recording to end */
  AdwTabPage *closing_page; /* likewise */
};

/* window.c */
void wpl_window_add_tab (WplWindow *self, WplTab *tab);
WplTab *wpl_window_get_nth_tab (WplWindow *self, int position);
void wpl_window_close_tab (WplWindow *self, WplTab *tab);
void wpl_window_show_message (WplWindow *self, const char *text);
void wpl_window_enable_action (WplWindow *self, const char *name, gboolean enabled);

/* window-compare.c */
void wpl_window_init_comparing (WplWindow *self);

/* window-fetch.c */
void wpl_window_fetch (WplWindow *self);
void wpl_window_stop_fetching (WplWindow *self);

/* window-files.c */
void wpl_window_init_files (WplWindow *self);
WplTab *wpl_window_open_trace (WplWindow *self, const char *path);

/* window-record.c */
void wpl_window_init_recording (WplWindow *self);
void wpl_window_record_session (WplWindow *self, WplSession *session);
void wpl_window_update_run_actions (WplWindow *self);

/* window-sessions.c */
void wpl_window_init_sessions (WplWindow *self);
/* Returns the library's own object for it. */
WplSession *wpl_window_add_session (WplWindow *self, WplSession *session);
void wpl_window_select_session (WplWindow *self, WplSession *session, guint run_number);
/* Asks about a session or a trace's command before it runs, or else about a new session. */
void wpl_window_ask_what_to_record (WplWindow *self);
