/* The one HTML renderer: any report or table, in a page that needs no script and no other file.
 * All text is escaped here, and the page's own policy forbids scripts and requests as well.
 */
#pragma once

#include "base/report.h"

typedef struct {
  guint level;     /* of headings, as in <h2> */
  guint open_rows; /* of each table; further ones unfold. 0 for all */
  guint max_rows;  /* of each table; further ones are only counted. 0 for all */

  /* Each is nullable. */
  void (*append_figure) (GString *out, const WplTable *table, gpointer data); /* above a table */
  void (*append_row_mark) (GString *out, const WplTable *table, guint row, gpointer data);
  char *(*dup_row_anchor) (const WplTable *table, guint row, gpointer data); /* to link a row to */
  gpointer data;
} WplHtmlStyle;

void wpl_html_begin_page (GString *out, const char *title);
void wpl_html_end_page (GString *out);

void wpl_html_append_element (GString *out, const char *tag, const char *text);
void wpl_html_append_heading (GString *out, guint level, const char *text);

/* One picture in two themes. Paper gets the light one. */
void wpl_html_append_picture (GString *out, const char *media_type, GBytes *light, GBytes *dark,
                              const char *description);

/* The items from `first` to before `end`, without the problems. */
void wpl_html_append_items (GString *out, const WplReport *report, guint first, guint end,
                            const WplHtmlStyle *style);
void wpl_html_append_problems (GString *out, const WplReport *report, const WplHtmlStyle *style);

/* A whole page of one report. */
void wpl_html_append_report_page (GString *out, const WplReport *report, guint max_rows);
