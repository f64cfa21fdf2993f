/* The intervals in which a process communicates with others, as told by their names: kernels of
 * NCCL and the like, MPI's blocking calls, and PyTorch's annotations of Gloo.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"

typedef enum {
  WPL_EXCHANGE_ON_GPU = 1 << 0,
  WPL_EXCHANGE_TOGETHER = 1 << 1, /* as a rule, all who take part finish at about the same time */
} WplExchangeFlags;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint32_t key;   /* equal, in any trace, for exchanges that may be each other's counterparts */
  uint32_t flags; /* WplExchangeFlags */
  WplId site;
  WplId process;
} WplExchange;

/* Returns the first `max_count` WplExchange that match the filter's times and process, in order of
 * start. Of a call and a range of the same name around it, only the outer one counts. */
GArray *wpl_exchanges_list (WplTrace *trace, const WplFilter *filter, guint max_count,
                            GCancellable *cancellable);

/* 0 if the site's events are not exchanges. `flags` is nullable. */
uint32_t wpl_exchange_get_key (const WplTrace *trace, WplId site, uint32_t *flags);

/* Orders by key, then by end. */
int wpl_exchange_compare (gconstpointer a, gconstpointer b);
