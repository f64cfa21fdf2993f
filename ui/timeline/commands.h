/* Everything that the timeline can be told to do. Actions, keys and menus are made from this one
 * table.
 */
#pragma once

#include "ui/timeline/timeline.h"

typedef struct {
  const char *name;
  const char *label; /* marked with N_(); NULL if no menu shows it */
  const char *keys;  /* a GtkShortcutTrigger, whose first alternative menus show; nullable */
  void (*run) (WplTimeline *self, int argument);
  int argument;
  gboolean (*is_enabled) (WplTimeline *self, int argument); /* NULL for whenever there are rows */
} WplTimelineCommand;

/* Ends with a NULL name. */
extern const WplTimelineCommand wpl_timeline_commands[];
