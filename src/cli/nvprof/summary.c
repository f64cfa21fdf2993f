/* The table of times by name. */
#include "cli/nvprof/sections.h"
#include "query/stats.h"

typedef struct {
  const char *name;
  WplTally tally;
} Total;

typedef struct {
  const WplSummaryPart *parts;
  guint n_parts;
} Summary;

WplTotals *
wpl_totals_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
}

WplTally *
wpl_totals_get (WplTotals *totals, const char *key, const char *name)
{
  Total *total = g_hash_table_lookup (totals, key);

  if (!total) {
    total = g_new0 (Total, 1);
    total->name = name;
    g_hash_table_insert (totals, (gpointer) key, total);
  }
  return &total->tally;
}

void
wpl_totals_add (WplTotals *totals, const char *name, int64_t duration_ns)
{
  wpl_tally_add (wpl_totals_get (totals, name, name), duration_ns, 0);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  const Total *x = a;
  const Total *y = b;

  if (x->tally.total_ns != y->tally.total_ns)
    return x->tally.total_ns > y->tally.total_ns ? -1 : 1;
  return strcmp (x->name, y->name);
}

static void
add_part (WplListing *listing, const WplSummaryPart *part)
{
  g_autoptr (GList) totals = g_list_sort (g_hash_table_get_values (part->totals), compare_totals);
  g_autofree char *heading =
      g_strconcat (part->label, g_str_has_suffix (part->label, ":") ? "" : ":", NULL);
  double sum_ns = 0;

  for (GList *link = totals; link; link = link->next)
    sum_ns += (double) ((Total *) link->data)->tally.total_ns;
  wpl_listing_set_deciding (listing, part->decides_units);
  for (GList *link = totals; link; link = link->next) {
    const Total *total = link->data;
    const WplTally *tally = &total->tally;

    WPL_LISTING_ADD_ROW (
        listing, wpl_value_text (link == totals ? heading : ""), wpl_value_text (part->label),
        wpl_value_percent (sum_ns > 0 ? (double) tally->total_ns / sum_ns : 0),
        wpl_value_duration (tally->total_ns), wpl_value_count (tally->count),
        wpl_value_duration (tally->total_ns / tally->count), wpl_value_duration (tally->min_ns),
        wpl_value_duration (tally->max_ns), wpl_value_text (total->name));
  }
}

static void
add_parts (WplListing *listing, gconstpointer data)
{
  const Summary *summary = data;

  for (guint i = 0; i < summary->n_parts; i++)
    add_part (listing, &summary->parts[i]);
}

void
wpl_print_totals (WplPrinter *printer, const WplSummaryPart *parts, guint n_parts)
{
  static const WplListingColumn columns[] = {
      {"Type", 16, WPL_VALUE_TEXT, WPL_LISTING_TEXT_ONLY},
      {"Type", 0, WPL_VALUE_TEXT, WPL_LISTING_CSV_ONLY},
      {"Time(%)", 7, WPL_VALUE_PERCENT},
      {"Time", 8, WPL_VALUE_DURATION},
      {"Calls", 8},
      {"Avg", 8, WPL_VALUE_DURATION},
      {"Min", 8, WPL_VALUE_DURATION},
      {"Max", 8, WPL_VALUE_DURATION},
      {"Name", 4},
  };

  wpl_listing_print (printer, columns, G_N_ELEMENTS (columns), add_parts,
                     &(Summary){parts, n_parts});
}

static void
add_valid_work (const WplView *view, WplFilter filter, const uint8_t *sites, WplTotals *totals)
{
  g_autoptr (WplCursor) cursor = NULL;
  WplEvent event;

  filter.sites = sites;
  filter.n_sites = wpl_trace_get_n_sites (view->trace) + 1;
  cursor = wpl_cursor_new (view->trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  while (wpl_cursor_next (cursor, &event))
    if (!wpl_view_is_invalid (view, &event))
      wpl_totals_add (totals, wpl_view_get_site_name (view, event.site),
                      wpl_event_get_duration (&event));
}

/* Two versions of one call have a row each. */
static const char *
get_key (const WplView *view, WplId id)
{
  const WplSite *site = wpl_trace_get_site (view->trace, id);
  g_autofree char *key = NULL;

  if (!view->is_from_nvprof || !(WPL_KINDS (site->kind) & WPL_KINDS_CALLS))
    return wpl_view_get_site_name (view, id);
  key = g_strdup_printf ("%u %u", site->name, site->category);
  return g_intern_string (key);
}

static void
add_kinds (const WplView *view, WplKinds kinds, WplId device, WplTotals *totals)
{
  uint32_t n_sites = wpl_trace_get_n_sites (view->trace);
  WplFilter filter = wpl_view_get_filter (view, kinds);
  g_autofree uint8_t *doubtful = g_new0 (uint8_t, (size_t) n_sites + 1);
  g_autofree WplTally *tallies = NULL;

  filter.device = device;
  tallies = wpl_stats_by_site (view->trace, &filter, NULL);
  for (WplId site = 1; site <= n_sites; site++) {
    if (tallies[site].count == 0)
      continue;
    doubtful[site] = tallies[site].min_ns == 0 && (kinds & WPL_KINDS_GPU_WORK);
    if (!doubtful[site])
      wpl_tally_merge (
          wpl_totals_get (totals, get_key (view, site), wpl_view_get_site_name (view, site)),
          &tallies[site]);
  }
  if (memchr (doubtful, 1, (size_t) n_sites + 1))
    add_valid_work (view, filter, doubtful, totals);
}

typedef struct {
  const char *name;
  int64_t end_ns;
  int64_t own_ns;
} Construct;

static void
close_constructs (GArray *open, int64_t before_ns, WplTotals *totals)
{
  while (open->len > 0 && g_array_index (open, Construct, open->len - 1).end_ns < before_ns) {
    const Construct *construct = &g_array_index (open, Construct, open->len - 1);

    wpl_totals_add (totals, construct->name, MAX (construct->own_ns, 0));
    g_array_set_size (open, open->len - 1);
  }
}

static void
add_thread_directives (const WplView *view, WplId track, WplPrints prints, WplTotals *openacc,
                       WplTotals *openmp)
{
  WplFilter filter = wpl_view_get_filter (view, WPL_KINDS (WPL_KIND_DIRECTIVE));
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (Construct));
  g_autoptr (WplCursor) cursor = NULL;
  WplEvent event;

  filter.tracks = &track;
  filter.n_tracks = 1;
  cursor = wpl_cursor_new (view->trace, &filter, WPL_CURSOR_FORWARD, NULL);
  while (wpl_cursor_next (cursor, &event)) {
    Construct construct = {wpl_view_get_directive_name (view, &event), event.end_ns,
                           wpl_event_get_duration (&event)};

    if (wpl_view_is_openmp (view, event.site)) {
      if (prints & WPL_PRINT_OPENMP_SUMMARY)
        wpl_totals_add (openmp, construct.name, construct.own_ns);
    } else if (prints & WPL_PRINT_OPENACC_SUMMARY) {
      close_constructs (open, event.end_ns, openacc);
      if (open->len > 0 && !view->options->inclusive)
        g_array_index (open, Construct, open->len - 1).own_ns -= construct.own_ns;
      g_array_append_val (open, construct);
    }
  }
  close_constructs (open, INT64_MAX, openacc);
}

void
wpl_print_summary (const WplView *view, WplPrints prints, WplId device)
{
  g_autoptr (GHashTable) work = wpl_totals_new ();
  g_autoptr (GHashTable) calls = wpl_totals_new ();
  g_autoptr (GHashTable) openacc = wpl_totals_new ();
  g_autoptr (GHashTable) openmp = wpl_totals_new ();
  gboolean has_directives = wpl_view_find_kinds (view, WPL_KINDS (WPL_KIND_DIRECTIVE)) != 0;
  WplSummaryPart parts[] = {
      {"GPU activities", work},
      {"API calls", calls},
      {view->options->inclusive ? "OpenACC (incl)" : "OpenACC (excl)", openacc},
      {"OpenMP (incl)", openmp},
  };

  if (prints & WPL_PRINT_GPU_SUMMARY)
    add_kinds (view, WPL_KINDS_GPU_WORK, device, work);
  if (prints & WPL_PRINT_API_SUMMARY)
    add_kinds (view, WPL_KINDS_CALLS, 0, calls);
  for (WplId track = 1; has_directives && track <= wpl_trace_get_n_tracks (view->trace); track++)
    if (wpl_trace_get_track (view->trace, track)->kind == WPL_TRACK_OPERATORS)
      add_thread_directives (view, track, prints, openacc, openmp);
  for (size_t i = 0; i < G_N_ELEMENTS (parts); i++) {
    parts[i].decides_units = g_hash_table_size (parts[i].totals) > 0;
    if (parts[i].decides_units)
      break;
  }

  if ((prints & WPL_PRINT_GPU_SUMMARY) && g_hash_table_size (work) == 0)
    wpl_printer_add_line (view->printer, "No kernels were profiled.");
  wpl_print_totals (view->printer, parts, G_N_ELEMENTS (parts));
  if ((prints & WPL_PRINT_API_SUMMARY) && g_hash_table_size (calls) == 0)
    wpl_printer_add_line (view->printer, "No API activities were profiled.");
  if ((prints & WPL_PRINT_OPENACC_SUMMARY) && !(prints & WPL_PRINT_GPU_SUMMARY) &&
      g_hash_table_size (openacc) == 0)
    wpl_printer_add_line (view->printer, "No OpenACC activities were profiled.");
}
