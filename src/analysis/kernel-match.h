/* Finds the kernels that a name on the command line means. */
#pragma once

#include "base/table.h"
#include "query/filter.h"

typedef struct {
  WplTable *kernels;   /* the summary's, for the whole run */
  GArray *rows;        /* of guint: those that match, largest total first */
  uint8_t *sites;      /* as WplFilter takes them */
  const char **labels; /* by site id; NULL where it does not match */
  uint32_t n_sites;
} WplKernelMatch;

/* `name` is a function's own name, with or without its namespace, which matches all instances of a
 * template; a label from the summary; or a whole or mangled name. For an unknown one, the error
 * lists the nearest. */
WplKernelMatch *wpl_kernel_match_new (WplTrace *trace, const char *name, GError **error);
void wpl_kernel_match_free (WplKernelMatch *match);

/* Narrows a filter to these kernels. It borrows from the match. */
void wpl_kernel_match_narrow (const WplKernelMatch *match, WplFilter *filter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplKernelMatch, wpl_kernel_match_free)
