/* What the inspector says about one thing: a report of headings, facts and notes, in which a fact
 * may also lead to another event. See describe.h for what fills it.
 */
#pragma once

#include "analysis/spread.h"
#include "base/report.h"

typedef struct {
  const char *hint; /* what the term means; static and translated; nullable */
  gboolean is_link;
  WplEvent target;
} WplFactExtra;

typedef struct {
  char *title; /* may be the user's text */
  char *subtitle;
  char *signature; /* the whole name, if the title is less or is long; nullable */
  WplReport *report;
  GArray *extras; /* of WplFactExtra, by item */

  WplSpread *spread;   /* nullable */
  guint histogram_at;  /* the item above which the spread's histogram belongs */
  gboolean is_partial; /* the parts that take a scan were left out */
} WplDescription;

WplDescription *wpl_description_new (const char *title, const char *subtitle);
void wpl_description_free (WplDescription *description);

/* As in WplReport, `key` and `title` are nullable. A fact without a value is not shown. */
void wpl_description_add (WplDescription *description, const char *key, const char *title,
                          WplValue value);

/* Takes `text`, which is nullable. */
void wpl_description_take_text (WplDescription *description, const char *key, const char *title,
                                char *text);

void wpl_description_add_link (WplDescription *description, const char *title, WplValue value,
                               const WplEvent *target);

/* Gives the last item a hint. */
void wpl_description_explain (WplDescription *description, const char *hint);

/* Never NULL. */
const WplFactExtra *wpl_description_get_extra (const WplDescription *description, guint item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplDescription, wpl_description_free)
