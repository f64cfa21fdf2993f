/* The collector's living descendants. It adopts orphans, so these are all that the program started.
 */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  pid_t pid;
  pid_t parent;
  pid_t session;
  gboolean exiting;
  char name[16];
} WplRelative;

/* Returns WplRelatives, parents first, leaving out the process `except`. */
GArray *wpl_family_list (pid_t except);

/* Whether a process is dead or dying. Giving back its GPU memory can take it seconds. */
gboolean wpl_family_is_exiting (pid_t pid);
