/* One open trace and what the user has picked in it. The timeline, the inspector and the tables
 * never talk to each other: each changes the document, and follows its signals.
 *
 * A document always has a trace, and keeps the same file for life. While that is being recorded,
 * the document moves on to newer snapshots by itself. Main thread only.
 *
 * Signals without arguments, emitted only on a real change:
 *   trace-changed  selection-changed  range-changed  highlight-changed  search-changed
 * Requests:
 *   show-span (gint64 start_ns, gint64 end_ns)   the timeline frames it
 *   show-event (const WplEvent *)                the timeline brings it into view
 *   search-step (gboolean forward)               the timeline selects the next match
 *   show-page (const char *name)                 the window raises that page of the bottom panel
 *   show-kernel (guint site)                     the Kernel page turns to it
 *   collect-counters (void)                      the Kernel page offers to measure its kernel
 *   message (const char *text)                   the window shows plain text in a toast
 *
 * Properties: "title", "search", "search-matches"; read-only "recording", "n-events",
 * "selected-name", "selected-start", "has-range", "range-start", "range-end", "n-highlighted".
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"

#define WPL_TYPE_DOCUMENT (wpl_document_get_type ())
G_DECLARE_FINAL_TYPE (WplDocument, wpl_document, WPL, DOCUMENT, GObject)

WplDocument *wpl_document_new (WplTrace *trace, const char *title);

/* Lent until the next "trace-changed": take a reference to keep it. */
WplTrace *wpl_document_get_trace (WplDocument *self);
gboolean wpl_document_is_recording (WplDocument *self);

/* Looks for a newer snapshot now, rather than at the next tick. */
void wpl_document_refresh (WplDocument *self);

/* Takes in what was added to the file after the recording. */
void wpl_document_reload (WplDocument *self);

const char *wpl_document_get_title (WplDocument *self);
void wpl_document_set_title (WplDocument *self, const char *title);

/* The selection is an event, a row of the timeline, or nothing. */
typedef struct {
  WplId track; /* each is 0 where the row is not about a single one */
  WplId device;
  WplId process;
} WplDocumentRow;

/* Both return NULL unless the selection is of that sort; NULL clears it. */
const WplEvent *wpl_document_get_selected_event (WplDocument *self);
void wpl_document_select_event (WplDocument *self, const WplEvent *event);
const WplDocumentRow *wpl_document_get_selected_row (WplDocument *self);
void wpl_document_select_row (WplDocument *self, const WplDocumentRow *row);

/* The selected time range, which scopes every table. Either pointer may be NULL. Setting an empty
 * range clears it. */
gboolean wpl_document_get_range (WplDocument *self, int64_t *start_ns, int64_t *end_ns);
void wpl_document_set_range (WplDocument *self, int64_t start_ns, int64_t end_ns);
void wpl_document_clear_range (WplDocument *self);

/* WPL_FILTER_ALL, narrowed to the selected range if there is one. */
WplFilter wpl_document_get_scope (WplDocument *self);

/* The sites whose events stand out, as WplFilter.sites takes them: a byte per site id. NULL for
 * none. The bytes never change, so a worker may keep a reference. */
GBytes *wpl_document_get_highlight (WplDocument *self);
void wpl_document_set_highlight (WplDocument *self, GBytes *sites);

/* "" when there is no search. */
const char *wpl_document_get_search (WplDocument *self);
void wpl_document_set_search (WplDocument *self, const char *text);

/* How many events match, which the timeline tells and the search field shows; -1 while unknown. */
int64_t wpl_document_get_search_matches (WplDocument *self);
void wpl_document_set_search_matches (WplDocument *self, int64_t count);

void wpl_document_show_span (WplDocument *self, int64_t start_ns, int64_t end_ns);
/* Also selects it. */
void wpl_document_show_event (WplDocument *self, const WplEvent *event);
void wpl_document_step_search (WplDocument *self, gboolean forward);
void wpl_document_show_page (WplDocument *self, const char *name);
/* Both raise the Kernel page. Any site of a kernel stands for it, and 0 for the selected launch,
 * which is also what the second is about. */
void wpl_document_show_kernel (WplDocument *self, WplId site);
void wpl_document_collect_counters (WplDocument *self);
void wpl_document_show_message (WplDocument *self, const char *text);
