#include "analysis/summary-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/captions.h"
#include "analysis/labels.h"
#include "base/compare.h"
#include "store/integers.h"

/* The sites that make one row. It is small, as there may be millions. */
typedef struct {
  const char *name;
  int64_t total_ns;
  WplId first_site; /* the others follow it in `next_sites` */
  uint32_t n_sites;
} Group;

/* What a group's sites add up to. */
typedef struct {
  const WplSite *site; /* one that knows its kinds of memory, if any does */
  int64_t sized_ns;    /* the time of the events whose size is known */
  gboolean has_size;
  int64_t faults;
  WplValue on_path;
} Sums;

/* Every column that a table of events can have, in the order that they stand. */
typedef enum {
  LABEL,
  NAME,
  API,
  DIRECTION,
  SOURCE,
  TARGET,
  SHARE,
  TOTAL,
  CALLS,
  FAULTS,
  BYTES,
  RATE,
  ON_PATH,
  MEAN,
  MINIMUM,
  MAXIMUM,
  DEVIATION,
  N_COLUMNS
} Column;

#define HAS(column) (1U << (column))
#define HAS_TIMES                                                                      \
  (HAS (LABEL) | HAS (NAME) | HAS (TOTAL) | HAS (CALLS) | HAS (MEAN) | HAS (MINIMUM) | \
   HAS (MAXIMUM) | HAS (DEVIATION))
#define HAS_SIZES (HAS (BYTES) | HAS (RATE))

static const WplTableColumn all_columns[N_COLUMNS] = {
    [LABEL] = {"label", N_ ("Name"), WPL_VALUE_TEXT},
    [NAME] = {"name", N_ ("Full name"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
    [API] = {"api", N_ ("API"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
    [DIRECTION] = {"direction", N_ ("Direction"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
    [SOURCE] = {"source_memory", N_ ("From"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
    [TARGET] = {"target_memory", N_ ("To"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
    [SHARE] = {"share", N_ ("Share"), WPL_VALUE_PERCENT},
    [TOTAL] = {"total_ns", N_ ("Total"), WPL_VALUE_DURATION},
    [CALLS] = {"calls", N_ ("Count"), WPL_VALUE_COUNT},
    [FAULTS] = {"faults", N_ ("Faults"), WPL_VALUE_COUNT},
    [BYTES] = {"bytes", N_ ("Size"), WPL_VALUE_BYTES},
    [RATE] = {"bytes_per_s", N_ ("Rate"), WPL_VALUE_RATE},
    [ON_PATH] = {"path_ns", N_ ("Critical"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
    [MEAN] = {"mean_ns", N_ ("Mean"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
    [MINIMUM] = {"min_ns", N_ ("Min"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
    [MAXIMUM] = {"max_ns", N_ ("Max"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
    [DEVIATION] = {"stddev_ns", N_ ("Std dev"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
};

typedef struct {
  const char *key;
  const char *title;
  WplKinds kinds;
  guint columns;
} Layout;

/* Ranges and operators nest, so a share of their sum would mean nothing. */
static const Layout layouts[WPL_N_SUMMARY_TABLES] = {
    [WPL_SUMMARY_KERNELS] = {"kernels", N_ ("Kernels"), WPL_KINDS (WPL_KIND_KERNEL),
                             HAS_TIMES | HAS (SHARE)},
    [WPL_SUMMARY_COPIES] = {"copies", N_ ("Copies"), WPL_KINDS (WPL_KIND_MEMCPY),
                            HAS_TIMES | HAS_SIZES | HAS (DIRECTION) | HAS (SOURCE) | HAS (TARGET)},
    [WPL_SUMMARY_MEMSETS] = {"memsets", N_ ("Memsets"), WPL_KINDS (WPL_KIND_MEMSET),
                             HAS_TIMES | HAS_SIZES | HAS (TARGET)},
    [WPL_SUMMARY_UNIFIED_MEMORY] = {"unified_memory", N_ ("Unified memory"),
                                    WPL_KINDS (WPL_KIND_MIGRATION) |
                                        WPL_KINDS (WPL_KIND_PAGE_FAULT),
                                    HAS_TIMES | HAS_SIZES | HAS (DIRECTION) | HAS (FAULTS)},
    [WPL_SUMMARY_API_CALLS] = {"api_calls", N_ ("API calls"), WPL_KINDS_CALLS,
                               HAS_TIMES | HAS (SHARE) | HAS (API)},
    [WPL_SUMMARY_RANGES] = {"ranges", N_ ("Ranges"), WPL_KINDS (WPL_KIND_RANGE), HAS_TIMES},
    [WPL_SUMMARY_OPERATORS] = {"operators", N_ ("Operators and directives"),
                               WPL_KINDS (WPL_KIND_OPERATOR) | WPL_KINDS (WPL_KIND_DIRECTIVE),
                               HAS_TIMES},
    [WPL_SUMMARY_OTHER] = {"other_events", N_ ("Other events"), WPL_KINDS (WPL_KIND_GENERIC),
                           HAS_TIMES},
};

static const char *
describe_direction (WplCopyKind kind)
{
  static const char *const directions[WPL_N_COPY_KINDS] = {
      N_ ("Unknown direction"), N_ ("Host to device"),  N_ ("Device to host"),
      N_ ("Host to array"),     N_ ("Array to host"),   N_ ("Array to array"),
      N_ ("Array to device"),   N_ ("Device to array"), N_ ("Within a device"),
      N_ ("Host to host"),      N_ ("Between devices"),
  };

  return _ (directions[kind < WPL_N_COPY_KINDS ? kind : 0]);
}

/* NULL for memory that the direction already implies. */
static const char *
describe_memory (WplMemoryKind kind)
{
  static const char *const memories[WPL_N_MEMORY_KINDS] = {
      [WPL_MEMORY_PAGEABLE] = N_ ("pageable"),
      [WPL_MEMORY_PINNED] = N_ ("pinned"),
      [WPL_MEMORY_MANAGED] = N_ ("managed"),
      [WPL_MEMORY_DEVICE_STATIC] = N_ ("symbol"),
      [WPL_MEMORY_MANAGED_STATIC] = N_ ("managed symbol"),
  };

  return kind < WPL_N_MEMORY_KINDS && memories[kind] ? _ (memories[kind]) : NULL;
}

static char *
add_memories (const char *label, const WplSite *site)
{
  const char *source = describe_memory (site->source_memory);
  const char *target = describe_memory (site->target_memory);

  if (source && target)
    return g_strdup_printf ("%s (%s → %s)", label, source, target);
  if (source || target)
    return g_strdup_printf ("%s (%s)", label, source ? source : target);
  return g_strdup (label);
}

static char *
make_label (const WplSite *site, const char *name)
{
  switch (site->kind) {
  case WPL_KIND_MEMCPY:
    return add_memories (describe_direction (site->copy_kind), site);
  case WPL_KIND_MEMSET:
    return add_memories (_ ("Memset"), site);
  case WPL_KIND_MIGRATION:
    return g_strdup (describe_direction (site->copy_kind));
  default:
    return g_strdup (*name ? name : _ ("(no name)"));
  }
}

/* Sites with equal keys share a row. Sources often leave memory unknown where it is implied. */
static char *
make_group_key (const WplSite *site, const char *name)
{
  if (site->kind == WPL_KIND_MEMCPY || site->kind == WPL_KIND_MEMSET)
    return g_strdup_printf ("%u %u %u", site->copy_kind,
                            describe_memory (site->source_memory) ? site->source_memory : 0,
                            describe_memory (site->target_memory) ? site->target_memory : 0);
  if (site->kind == WPL_KIND_MIGRATION)
    return g_strdup_printf ("%u", site->copy_kind);
  return g_strdup_printf ("%u %s", site->kind, name);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const Group *left = a;
  const Group *right = b;

  if (left->total_ns != right->total_ns)
    return left->total_ns > right->total_ns ? -1 : 1;

  int order = strcmp (left->name, right->name);

  return order != 0 ? order : WPL_COMPARE (left->first_site, right->first_site);
}

static GArray *
group_sites (const WplSummary *summary, WplKinds kinds, WplId *next_sites)
{
  g_autoptr (GStringChunk) keys = g_string_chunk_new (1 << 16);
  g_autoptr (GHashTable) ends = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (Group));

  for (WplId id = wpl_trace_get_n_sites (summary->trace); id > 0; id--) {
    if (!wpl_summary_counts_site (summary, id, kinds))
      continue;

    const char *name = wpl_trace_get_site_name (summary->trace, id);
    g_autofree char *key = make_group_key (wpl_trace_get_site (summary->trace, id), name);
    guint end = GPOINTER_TO_UINT (g_hash_table_lookup (ends, key));

    if (end == 0) {
      end = g_array_append_vals (groups, &(Group){0}, 1)->len;
      g_hash_table_insert (ends, g_string_chunk_insert (keys, key), GUINT_TO_POINTER (end));
    }

    Group *group = &g_array_index (groups, Group, end - 1);

    next_sites[id] = group->first_site;
    *group = (Group){name, wpl_add_saturating (group->total_ns, summary->tallies[id].total_ns), id,
                     group->n_sites + 1};
  }
  g_array_sort (groups, compare_groups);
  return groups;
}

static GStrv
make_kernel_labels (const GArray *groups)
{
  g_autofree const char **names = g_new0 (const char *, groups->len + 1);

  for (guint i = 0; i < groups->len; i++)
    names[i] = g_array_index (groups, Group, i).name;
  return wpl_labels_make (names, groups->len);
}

static WplSummaryRow *
new_row (const WplSummary *summary, const Group *group, const WplId *next_sites, Sums *sums)
{
  WplSummaryRow *row = g_malloc0 (sizeof *row + group->n_sites * sizeof (WplId));

  *sums = (Sums){wpl_trace_get_site (summary->trace, group->first_site)};
  for (WplId id = group->first_site; id != 0; id = next_sites[id]) {
    const WplSite *site = wpl_trace_get_site (summary->trace, id);

    row->sites[row->n_sites++] = id;
    wpl_tally_merge (&row->tally, &summary->tallies[id]);
    if (site->target_memory && (site->source_memory || site->kind == WPL_KIND_MEMSET))
      sums->site = site;
    sums->faults += summary->faults[id];
    if (summary->path_ns)
      sums->on_path = wpl_value_duration (sums->on_path.integer + summary->path_ns[id]);
    if (!(site->flags & WPL_SITE_SIZE_UNKNOWN) && site->kind != WPL_KIND_PAGE_FAULT) {
      sums->has_size = TRUE;
      sums->sized_ns = wpl_add_saturating (sums->sized_ns, summary->tallies[id].total_ns);
    }
  }
  return row;
}

/* Takes `row`. */
static void
add_row (WplTable *table, guint columns, WplSummaryRow *row, const Sums *sums, const char *name,
         const char *label, int64_t all_ns)
{
  const WplTally *tally = &row->tally;
  const WplSite *site = sums->site;
  gboolean is_fault = site->kind == WPL_KIND_PAGE_FAULT;
  WplValue none = wpl_value_none ();
  WplValue values[N_COLUMNS] = {
      [LABEL] = wpl_value_text (label),
      [NAME] = wpl_value_text (name),
      [API] = wpl_value_text (site->kind == WPL_KIND_DRIVER_CALL ? "driver" : "runtime"),
      [DIRECTION] = is_fault ? none : wpl_value_text (wpl_copy_kind_get_id (site->copy_kind)),
      [SOURCE] = wpl_value_text (wpl_memory_kind_get_id (site->source_memory)),
      [TARGET] = wpl_value_text (wpl_memory_kind_get_id (site->target_memory)),
      [SHARE] = all_ns ? wpl_value_percent ((double) tally->total_ns / (double) all_ns) : none,
      [TOTAL] = wpl_value_duration (tally->total_ns),
      [CALLS] = wpl_value_count (tally->count),
      [FAULTS] = is_fault ? wpl_value_count (sums->faults) : none,
      [BYTES] = sums->has_size ? wpl_value_bytes (tally->bytes) : none,
      [RATE] = sums->sized_ns
                   ? wpl_value_rate (round ((double) tally->bytes * 1e9 / (double) sums->sized_ns))
                   : none,
      [ON_PATH] = sums->on_path,
      [MEAN] = wpl_value_duration (llround (wpl_tally_get_mean (tally))),
      [MINIMUM] = wpl_value_duration (tally->min_ns),
      [MAXIMUM] = wpl_value_duration (tally->max_ns),
      [DEVIATION] =
          tally->count > 1 ? wpl_value_duration (llround (wpl_tally_get_deviation (tally))) : none,
  };
  guint n_values = 0;

  for (Column column = 0; column < N_COLUMNS; column++)
    if (columns & HAS (column))
      values[n_values++] = values[column];

  wpl_table_set_row_data (table, wpl_table_add_row (table, values, n_values), row, g_free);
}

static WplTable *
build_event_table (const WplSummary *summary, WplSummaryTable which)
{
  const Layout *layout = &layouts[which];
  g_autofree WplId *next_sites = g_new0 (WplId, wpl_trace_get_n_sites (summary->trace) + 1);
  g_autoptr (GArray) groups = group_sites (summary, layout->kinds, next_sites);
  g_autofree char **labels = which == WPL_SUMMARY_KERNELS ? make_kernel_labels (groups) : NULL;
  int64_t all_ns = wpl_summary_tally_kinds (summary, layout->kinds).total_ns;
  WplTableColumn columns[N_COLUMNS];
  guint n_columns = 0;
  guint shown = layout->columns;

  if (summary->shows_path && layout->kinds & (WPL_KINDS_GPU_WORK | WPL_KINDS_CALLS))
    shown |= HAS (ON_PATH);
  for (Column column = 0; column < N_COLUMNS; column++) {
    if (!(shown & HAS (column)))
      continue;
    columns[n_columns++] = all_columns[column];
    if (column == MEAN && !(layout->columns & HAS (RATE)))
      columns[n_columns - 1].flags &= ~WPL_TABLE_OPTIONAL;
  }

  WplTable *table = wpl_table_new (layout->key, _ (layout->title), columns, n_columns);
  for (guint i = 0; i < groups->len; i++) {
    const Group *group = &g_array_index (groups, Group, i);
    Sums sums;
    WplSummaryRow *row = new_row (summary, group, next_sites, &sums);
    g_autofree char *label = labels ? labels[i] : make_label (sums.site, group->name);

    add_row (table, shown, row, &sums, group->name, label, all_ns);
  }
  return table;
}

static char *
describe_device (const WplTrace *trace, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (trace, id);
  g_autofree char *number = wpl_caption_device_number (trace, id);

  return device->name
             ? g_strdup_printf ("%s: %s", number, wpl_trace_get_string (trace, device->name))
             : g_steal_pointer (&number);
}

/* Shares are of the time from the first work of any device to the last, so that they compare. */
static WplTable *
build_device_table (const WplSummary *summary)
{
  static const WplTableColumn columns[] = {
      {"label", N_ ("Name"), WPL_VALUE_TEXT},
      {"name", N_ ("Model"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"device", N_ ("Number"), WPL_VALUE_INTEGER, WPL_TABLE_DATA_ONLY},
      {"busy_share", N_ ("Busy"), WPL_VALUE_PERCENT},
      {"busy_ns", N_ ("Busy time"), WPL_VALUE_DURATION},
      {"start_ns", N_ ("First work"), WPL_VALUE_TIME, WPL_TABLE_OPTIONAL},
      {"end_ns", N_ ("Last work"), WPL_VALUE_TIME, WPL_TABLE_OPTIONAL},
  };
  WplTable *table = wpl_table_new ("devices", _ ("GPUs"), columns, G_N_ELEMENTS (columns));
  uint32_t n_devices = wpl_trace_get_n_devices (summary->trace);
  g_autofree WplGpuTime *times = g_new0 (WplGpuTime, n_devices + 1);
  int64_t start_ns = INT64_MAX;
  int64_t end_ns = INT64_MIN;

  for (WplId id = 1; id <= n_devices; id++) {
    if (!summary->filter.device || summary->filter.device == id)
      times[id] = wpl_summary_get_gpu_time (summary, id);
    if (times[id].busy_ns > 0) {
      start_ns = MIN (start_ns, times[id].start_ns);
      end_ns = MAX (end_ns, times[id].end_ns);
    }
  }
  for (WplId id = 1; id <= n_devices; id++) {
    if (times[id].busy_ns <= 0)
      continue;

    const WplDevice *device = wpl_trace_get_device (summary->trace, id);
    g_autofree char *label = describe_device (summary->trace, id);
    WPL_TABLE_ADD_ROW (
        table, wpl_value_text (label),
        wpl_value_text (device->name ? wpl_trace_get_string (summary->trace, device->name) : NULL),
        wpl_value_integer (device->ordinal),
        wpl_value_percent ((double) times[id].busy_ns / (double) (end_ns - start_ns)),
        wpl_value_duration (times[id].busy_ns), wpl_value_time (times[id].start_ns),
        wpl_value_time (times[id].end_ns));
  }
  return table;
}

WplTable *
wpl_summary_build_table (const WplSummary *summary, WplSummaryTable which)
{
  g_return_val_if_fail (which < WPL_N_SUMMARY_TABLES, NULL);

  return which == WPL_SUMMARY_DEVICES ? build_device_table (summary)
                                      : build_event_table (summary, which);
}
