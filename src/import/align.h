/* Measures how far two ranks' clocks differ, from the collectives that both took part in.
 *
 * A collective ends at about the same moment on every rank, however late each joined it. So the
 * offset is the median difference between the ends of counterparts. The difficulty is to know the
 * counterparts, as a loop makes every step look like the next: three pairings are tried (by the
 * wall clock, by order, and by the rhythm of the gaps), and the one that fits best is kept.
 */
#pragma once

#include "query/exchanges.h"

typedef struct {
  int64_t offset_ns;  /* to add to the other's times */
  int64_t scatter_ns; /* of the differences around it: a robust standard deviation */
  guint n_pairs;
  gboolean on_gpu;    /* most pairs are kernels, whose ends lie closer than those of host calls */
  gboolean is_needed; /* without the offset, many would end before their counterparts start */
} WplClockOffset;

/* Both arrays hold WplExchange, ordered by wpl_exchange_compare(). Returns FALSE if too few
 * collectives match to tell. */
gboolean wpl_align_measure (const GArray *reference, const GArray *other, gboolean on_one_host,
                            WplClockOffset *offset);
