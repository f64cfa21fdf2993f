#include "query/exchanges.h"

#include <string.h>

#include "base/compare.h"
#include "base/kernel-choice.h"
#include "query/cursor.h"

/* A send pairs with a receive or a wait, so they all share one key. */
#define POINT_TO_POINT_KEY 1

typedef enum {
  TOGETHER,
  ROOTED,
  POINT_TO_POINT
} Pattern;

/* By the start of the name, in any case. The first match counts. */
static const struct {
  const char *start;
  Pattern pattern;
} host_calls[] = {
    {"MPI_All", TOGETHER},         {"MPI_Barrier", TOGETHER},     {"MPI_Reduce_scatter", TOGETHER},
    {"MPI_Win_fence", TOGETHER},   {"MPI_Bcast", ROOTED},         {"MPI_Reduce", ROOTED},
    {"MPI_Gather", ROOTED},        {"MPI_Scatter", ROOTED},       {"MPI_Scan", ROOTED},
    {"MPI_Exscan", ROOTED},        {"MPI_Neighbor", ROOTED},      {"MPI_Send", POINT_TO_POINT},
    {"MPI_Ssend", POINT_TO_POINT}, {"MPI_Recv", POINT_TO_POINT},  {"MPI_Probe", POINT_TO_POINT},
    {"MPI_Wait", POINT_TO_POINT},  {"gloo:all", TOGETHER},        {"gloo:barrier", TOGETHER},
    {"gloo:send", POINT_TO_POINT}, {"gloo:recv", POINT_TO_POINT}, {"gloo:", ROOTED},
};

static uint32_t
hash_name (const char *name)
{
  return MAX (g_str_hash (name), POINT_TO_POINT_KEY + 1);
}

static uint32_t
get_host_key (const char *name, uint32_t *flags)
{
  for (size_t i = 0; i < G_N_ELEMENTS (host_calls); i++) {
    if (g_ascii_strncasecmp (name, host_calls[i].start, strlen (host_calls[i].start)) != 0)
      continue;
    if (g_str_has_suffix (name, "_init") || g_str_has_prefix (name, "MPI_Alloc"))
      return 0;
    *flags = host_calls[i].pattern == TOGETHER ? WPL_EXCHANGE_TOGETHER : 0;
    return host_calls[i].pattern == POINT_TO_POINT ? POINT_TO_POINT_KEY : hash_name (name);
  }
  return 0;
}

uint32_t
wpl_exchange_get_key (const WplTrace *trace, WplId id, uint32_t *flags)
{
  const WplSite *site = wpl_trace_get_site (trace, id);
  const char *name = wpl_trace_get_string (trace, site->name);
  uint32_t unused;

  flags = flags ? flags : &unused;
  switch (site->kind) {
  case WPL_KIND_KERNEL:
    *flags = WPL_EXCHANGE_ON_GPU | WPL_EXCHANGE_TOGETHER;
    return wpl_kernel_name_is_communication (name)
               ? hash_name (wpl_trace_get_site_short_name (trace, id))
               : 0;
  case WPL_KIND_RANGE:
  case WPL_KIND_OPERATOR:
  case WPL_KIND_GENERIC:
    return get_host_key (name, flags);
  default:
    return 0;
  }
}

GArray *
wpl_exchanges_list (WplTrace *trace, const WplFilter *scope, guint max_count,
                    GCancellable *cancellable)
{
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  g_autofree uint8_t *wanted = g_malloc0 (n_sites);
  g_autofree WplExchange *by_site = g_new0 (WplExchange, n_sites);
  g_autofree WplExchange *latest = g_new0 (WplExchange, wpl_trace_get_n_processes (trace) + 1);
  GArray *exchanges = g_array_new (FALSE, FALSE, sizeof (WplExchange));
  WplFilter filter = {scope->start_ns,           scope->end_ns,   scope->touching,
                      .process = scope->process, .sites = wanted, .n_sites = n_sites};
  WplEvent event;

  for (WplId site = 1; site < n_sites; site++) {
    by_site[site].key = wpl_exchange_get_key (trace, site, &by_site[site].flags);
    wanted[site] = by_site[site].key != 0;
    if (wanted[site])
      filter.kinds |= WPL_KINDS (wpl_trace_get_site (trace, site)->kind);
  }
  if (filter.kinds == 0)
    return exchanges;

  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, cancellable);
  while (exchanges->len < max_count && wpl_cursor_next (cursor, &event)) {
    WplExchange exchange = {event.start_ns,
                            event.end_ns,
                            by_site[event.site].key,
                            by_site[event.site].flags,
                            event.site,
                            wpl_trace_get_track (trace, event.track)->process};
    WplExchange *around = &latest[exchange.process];

    if (!(exchange.flags & WPL_EXCHANGE_ON_GPU)) {
      if (around->key == exchange.key && exchange.end_ns <= around->end_ns)
        continue;
      *around = exchange;
    }
    g_array_append_val (exchanges, exchange);
  }
  return exchanges;
}

int
wpl_exchange_compare (gconstpointer a, gconstpointer b)
{
  const WplExchange *x = a;
  const WplExchange *y = b;

  if (x->key != y->key)
    return x->key < y->key ? -1 : 1;
  return WPL_COMPARE (x->end_ns, y->end_ns);
}
