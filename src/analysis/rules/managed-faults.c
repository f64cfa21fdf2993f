/* Kernels that stall while managed memory is fetched to the GPU page by page. */
#include "analysis/rules/rule.h"
#include "query/cursor.h"

/* Goes forwards through one GPU's faults and migrations. */
typedef struct {
  WplCursor *cursor;
  WplEvent event;
  gboolean has_event;
  int64_t counted_ns; /* up to here */
} Faults;

typedef struct {
  int64_t stalled_ns;
  int64_t n_faults;
  double bytes;
} Totals;

/* Returns how much of the kernel's time they cover. */
static int64_t
measure_stall (const WplModel *model, Faults *faults, WplOpId kernel, Totals *totals)
{
  int64_t start_ns;
  int64_t end_ns;
  int64_t stalled_ns = 0;

  wpl_model_get_trace_span (model, kernel, &start_ns, &end_ns);
  for (; faults->has_event && faults->event.start_ns < end_ns;
       faults->has_event = wpl_cursor_next (faults->cursor, &faults->event)) {
    const WplEvent *event = &faults->event;
    const WplSite *site = wpl_trace_get_site (model->trace, event->site);
    gboolean is_fault = site->kind == WPL_KIND_PAGE_FAULT;
    int64_t from_ns = MAX (MAX (event->start_ns, start_ns), faults->counted_ns);
    int64_t to_ns = MIN (event->end_ns, end_ns);

    if (event->end_ns <= start_ns ||
        (is_fault ? !(site->flags & WPL_SITE_ON_GPU) : site->copy_kind == WPL_COPY_DEVICE_TO_HOST))
      continue;
    totals->n_faults += is_fault ? CLAMP (event->fields[WPL_FIELD_COUNT], 1, UINT32_MAX) : 0;
    totals->bytes += is_fault ? 0 : (double) MAX (event->fields[WPL_FIELD_BYTES], 0);
    stalled_ns += MAX (to_ns - from_ns, 0);
    faults->counted_ns = MAX (faults->counted_ns, to_ns);
  }
  return stalled_ns;
}

static void
blame_kernels (WplRuleContext *context, WplId device, WplFinding *finding, Totals *totals)
{
  const WplModel *model = context->model;
  WplFilter filter = {INT64_MIN, INT64_MAX,
                      .kinds = WPL_KINDS (WPL_KIND_PAGE_FAULT) | WPL_KINDS (WPL_KIND_MIGRATION),
                      .device = device};
  g_autoptr (WplCursor) cursor = wpl_cursor_new (model->trace, &filter, WPL_CURSOR_FORWARD, NULL);
  Faults faults = {cursor, .counted_ns = INT64_MIN};

  faults.has_event = wpl_cursor_next (cursor, &faults.event);
  WPL_FOR_EACH_OP (op, context, context->in_extent) {
    if (!faults.has_event)
      break;
    if (wpl_model_get_role (model, op) != WPL_ROLE_KERNEL ||
        wpl_model_get_chain (model, op)->device != device)
      continue;

    int64_t stalled_ns = measure_stall (model, &faults, op, totals);

    if (stalled_ns > 0)
      wpl_finding_blame (finding, model, op, wpl_model_get_duration (model, op));
    totals->stalled_ns += stalled_ns;
  }
}

void
wpl_rule_managed_faults (WplRuleContext *context)
{
  g_autoptr (WplFinding) finding =
      wpl_finding_new ("managed-faults", context->model, wpl_edit_scale);
  Totals totals = {0};
  gboolean measured;

  for (WplId device = 1; device <= wpl_trace_get_n_devices (context->model->trace); device++)
    blame_kernels (context, device, finding, &totals);
  if (totals.n_faults == 0 || totals.stalled_ns < context->min_saved_ns)
    return;

  double rate = wpl_rule_find_link_rate (context, &measured);

  finding->change->parameter =
      1 - MAX ((double) totals.stalled_ns - totals.bytes / rate, 0) / (double) finding->cost_ns;
  finding->title = g_strdup_printf (_ ("Prefetch the managed memory that %s uses"),
                                    wpl_rule_name_culprit (context, finding));
  finding->evidence = g_strdup_printf (
      _ ("Kernels spent %s of their %s on %s page faults, which brought %s to the GPU."),
      wpl_rule_time (context, totals.stalled_ns), wpl_rule_time (context, finding->cost_ns),
      wpl_rule_count (context, totals.n_faults),
      wpl_rule_bytes (context, (int64_t) MIN (totals.bytes, 0x1p62)));
  finding->advice =
      g_strdup (_ ("Call cudaMemPrefetchAsync before the launch, or fill the data on the GPU. If "
                   "the host only reads it in between, add cudaMemAdviseSetReadMostly."));
  finding->assumption = g_strdup_printf (_ ("The same data is prefetched at %s, and the kernels do "
                                            "nothing useful while they wait for a page."),
                                         wpl_rule_rate (context, rate));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
