/* What the Findings page lists, as plain data: the findings, what is left after them, and start-up.
 */
#pragma once

#include "analysis/analysis.h"

typedef enum {
  WPL_TOPIC_FINDING,
  WPL_TOPIC_ALL_CLEAR,
  WPL_TOPIC_REST, /* what takes the time that no finding explains */
  WPL_TOPIC_ONE_TIME_FINDING,
  WPL_TOPIC_START_UP,
} WplTopicKind;

typedef struct {
  char *label;
  int64_t time_ns;
  double share;
  WplId site; /* 0 for time that no event holds */
  gboolean is_kernel;
} WplTopicItem;

typedef struct {
  WplTopicKind kind;
  char *title;
  char *figure; /* nullable; a few words for the list */
  char *saving; /* nullable, like the next three; a sentence */
  char *evidence;
  char *advice;
  char *assumption;
  const char *items_heading;
  GArray *items; /* of WplTopicItem, largest first */

  /* What Show does. */
  GBytes *highlight; /* nullable */
  int64_t start_ns;  /* equal to the end if there is nothing to show */
  int64_t end_ns;
  WplEvent example; /* its site is 0 if there is none */
  gboolean is_gap;  /* the evidence is the time before the example, which no event holds */
  WplId kernel;     /* the one that the finding is about, or 0 */
} WplTopic;

typedef struct {
  GPtrArray *topics; /* in the order of their kinds */
  char *caveats;     /* what the model had to infer, and what the trace lost; may be empty */
} WplTopics;

/* It decodes events, so it belongs on a worker. */
WplTopics *wpl_topics_new (const WplAnalysis *analysis);
void wpl_topics_free (WplTopics *topics);
