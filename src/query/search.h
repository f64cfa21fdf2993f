/* Finds events by name. A name belongs to a site, so a search is a set of sites, which filters and
 * highlights take as it is.
 */
#pragma once

#include <gio/gio.h>

#include "store/trace.h"

/* Returns a byte for each site id: non-zero where the whole name contains `text`, in any case.
 * Samples and allocations, which are not drawn one by one, never match. */
GBytes *wpl_search_sites (WplTrace *trace, const char *text);

/* How many events have those sites. Of no meaning if cancelled. */
int64_t wpl_search_count (WplTrace *trace, GBytes *sites, GCancellable *cancellable);
