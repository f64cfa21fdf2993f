/* What a command has to say: facts, tables and notes in reading order, and the problems of the
 * trace that they rest on. Any report renders as text, CSV and JSON.
 *
 * Titles, headings and notes are passed already translated. Everything is copied.
 */
#pragma once

#include "base/table.h"

typedef struct WplReport WplReport;

typedef enum {
  WPL_REPORT_FACT,
  WPL_REPORT_TABLE,
  WPL_REPORT_HEADING,
  WPL_REPORT_NOTE,
  WPL_REPORT_PROBLEM,
} WplReportItemKind;

/* Graded as a trace's problems are. */
typedef enum {
  WPL_REPORT_INFO,
  WPL_REPORT_WARNING,
  WPL_REPORT_LOSS,
} WplReportSeverity;

typedef struct {
  WplReportItemKind kind;
  char *key;      /* of a fact, or a problem's kind */
  char *text;     /* a fact's title, a heading, a note, or a problem's message */
  WplValue value; /* of a fact, or a problem's count */
  WplTable *table;
  gboolean hidden; /* a table for scripts only */
  WplReportSeverity severity;
} WplReportItem;

/* `title` is nullable. */
WplReport *wpl_report_new (const char *title);
void wpl_report_free (WplReport *report);

/* Scripts get the facts that have a key, and people see those that have a title. */
void wpl_report_add_fact (WplReport *report, const char *key, const char *title, WplValue value);

/* Takes a reference. People are not shown a table that is hidden or has no rows. */
void wpl_report_add_table (WplReport *report, WplTable *table);
void wpl_report_add_hidden_table (WplReport *report, WplTable *table);

/* For people only. */
void wpl_report_add_heading (WplReport *report, const char *heading);
void wpl_report_add_note (WplReport *report, const char *format, ...) G_GNUC_PRINTF (2, 3);

void wpl_report_add_problem (WplReport *report, const char *kind, WplReportSeverity severity,
                             int64_t count, const char *message);

/* Moves the items from `first` on above the first heading, after the facts that open the report.
 * There must be some. */
void wpl_report_promote (WplReport *report, guint first);

const char *wpl_report_get_title (const WplReport *report);
guint wpl_report_get_n_items (const WplReport *report);

/* The pointer lives until the next item is added. */
const WplReportItem *wpl_report_get_item (const WplReport *report, guint index);

/* NULL, and WPL_VALUE_NONE, if the report lacks the key. */
WplTable *wpl_report_find_table (const WplReport *report, const char *key);
WplValue wpl_report_find_fact (const WplReport *report, const char *key);

/* Problems come last, wherever they were added. */
void wpl_report_append_text (GString *out, const WplReport *report, const WplTextStyle *style);

/* One object: the facts and tables by key, then "problems", which is always there. */
void wpl_report_append_json (GString *out, const WplReport *report);

/* Always one rectangle. Several tables share it: a first column, "table", holds their keys, and
 * the others are the union of theirs. Facts are written only by a report without tables. */
void wpl_report_append_csv (GString *out, const WplReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplReport, wpl_report_free)
