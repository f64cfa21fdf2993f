/* Metrics and events: by kernel, or launch by launch. */
#include <math.h>

#include "cli/nvprof/readings.h"
#include "cli/nvprof/sections.h"
#include "store/measurements.h"

#define VALUE_WIDTH 10
#define VALUE_FLAGS (WPL_LISTING_METRIC | WPL_LISTING_OWN_UNITS)
#define N_LAUNCH_COLUMNS 5

/* Doubles from here on do not fit in an integer. */
#define MAX_WHOLE 9e18

typedef struct {
  const WplView *view;
  const WplReadings *readings;
  gboolean events;
  GPtrArray *kernels; /* for each device and kernel, a GPtrArray of its WplReadings */
} Table;

typedef struct {
  int64_t count;
  double min;
  double max;
  long double sum;
  long double weighted; /* by the launches' durations, as rates are */
  long double weight;
} Spread;

static gboolean
has_unit (const WplCounter *counter, const char *unit)
{
  return g_str_equal (counter->unit, unit);
}

static WplValue
to_value (const WplCounter *counter, double number)
{
  static const char *const levels[] = {"Idle (0)", "Low (1)",  "Low (2)", "Low (3)",
                                       "Mid (4)",  "Mid (5)",  "Mid (6)", "High (7)",
                                       "High (8)", "High (9)", "Max (10)"};

  if (!(fabs (number) < MAX_WHOLE))
    return wpl_value_number (number);
  if (has_unit (counter, "%"))
    return wpl_value_percent (number / 100);
  if (has_unit (counter, "B/s"))
    return wpl_value_rate (floor (number));
  if (has_unit (counter, WPL_UNIT_LEVEL))
    return wpl_value_text (levels[(int) CLAMP (number, 0, 10)]);
  if (has_unit (counter, WPL_UNIT_COUNT) || has_unit (counter, "B") ||
      has_unit (counter, WPL_UNIT_RAW))
    return wpl_value_integer ((int64_t) number);
  return wpl_value_number (number);
}

static Spread
find_spread (const GPtrArray *launches, guint slot)
{
  Spread spread = {0, INFINITY, -INFINITY, 0};

  for (guint i = 0; i < launches->len; i++) {
    const WplReading *reading = launches->pdata[i];
    double value = reading->values[slot];
    double ms = (double) reading->duration_ns / 1e6;

    if (isnan (value))
      continue;
    spread = (Spread){spread.count + 1,
                      MIN (spread.min, value),
                      MAX (spread.max, value),
                      spread.sum + value,
                      spread.weighted + floor (value * ms),
                      spread.weight + ms};
  }
  return spread;
}

static WplValue
get_mean (const WplCounter *counter, Spread spread)
{
  if (has_unit (counter, "B/s") && spread.weight > 0)
    return to_value (counter, (double) (spread.weighted / spread.weight));
  return to_value (counter, spread.count ? (double) (spread.sum / spread.count) : NAN);
}

static char *
list_instances (const Table *table, const GPtrArray *launches, const WplCounter *counter)
{
  static const WplListingColumn column = {"", VALUE_WIDTH, .flags = VALUE_FLAGS};
  const WplPrinter *printer = table->view->printer;
  GString *list = g_string_new (printer->csv ? "" : "[");

  for (guint i = 0; i < counter->n_instances; i++) {
    g_autoptr (GString) cell = g_string_new (NULL);

    wpl_listing_append_value (printer, cell, &column,
                              get_mean (counter, find_spread (launches, counter->slot + i)));
    if (printer->csv)
      g_string_append_printf (list, i ? ",%s" : "%s", cell->str);
    else
      g_string_append_printf (list, " %*s", VALUE_WIDTH, cell->str);
  }
  return g_string_free (g_string_append (list, printer->csv ? "" : " ]"), FALSE);
}

static void
add_counter (WplListing *listing, const Table *table, const GPtrArray *launches,
             const WplCounter *counter, Spread spread)
{
  const WplReading *first = launches->pdata[0];
  g_autofree char *name = NULL;
  g_autofree char *instances = NULL;
  WplValue row[] = {
      wpl_value_text (wpl_view_get_device_name (table->view, first->device)),
      wpl_value_text (first->kernel),
      wpl_value_count (spread.count),
      wpl_value_text (counter->name),
      wpl_value_text (counter->label),
      to_value (counter, spread.min),
      to_value (counter, spread.max),
      get_mean (counter, spread),
      to_value (counter, (double) spread.sum),
  };

  if (counter->n_instances > 0) {
    name = g_strdup_printf ("%s (%u instances)", counter->name, counter->n_instances);
    instances = list_instances (table, launches, counter);
    row[3] = wpl_value_text (name);
    row[5] = row[6] = row[8] = wpl_value_none ();
    row[7] = wpl_value_text (instances);
  }
  wpl_listing_add_row (listing, row);
}

static void
add_kernels (WplListing *listing, gconstpointer data)
{
  const Table *table = data;
  const GArray *counters = table->readings->counters;
  const WplReading *introduced = NULL;

  wpl_listing_add_header (listing);
  for (guint k = 0; k < table->kernels->len; k++) {
    const GPtrArray *launches = table->kernels->pdata[k];
    const WplReading *first = launches->pdata[0];

    for (guint i = 0; i < counters->len; i++) {
      const WplCounter *counter = &g_array_index (counters, WplCounter, i);
      Spread spread = find_spread (launches, counter->slot);
      const char *device = wpl_view_get_device_name (table->view, first->device);

      if (counter->is_event != table->events || spread.count == 0)
        continue;
      if (device && (!introduced || introduced->device != first->device))
        wpl_listing_add_caption (listing, "Device \"%s\"", device);
      if (introduced != first)
        wpl_listing_add_caption (listing, "    Kernel: %s", first->kernel);
      introduced = first;
      add_counter (listing, table, launches, counter, spread);
    }
  }
}

static double
get_total_ns (const GPtrArray *launches)
{
  double total_ns = 0;

  for (guint i = 0; i < launches->len; i++)
    total_ns += (double) ((const WplReading *) launches->pdata[i])->duration_ns;
  return total_ns;
}

/* By device, and then the longest first. */
static int
compare_kernels (gconstpointer a, gconstpointer b)
{
  const GPtrArray *x = *(GPtrArray *const *) a;
  const GPtrArray *y = *(GPtrArray *const *) b;
  WplId x_device = ((const WplReading *) x->pdata[0])->device;
  WplId y_device = ((const WplReading *) y->pdata[0])->device;
  double difference_ns = get_total_ns (y) - get_total_ns (x);

  if (x_device != y_device)
    return x_device < y_device ? -1 : 1;
  return (difference_ns > 0) - (difference_ns < 0);
}

static GPtrArray *
group_by_kernel (const WplReadings *readings)
{
  GPtrArray *kernels = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < readings->launches->len; i++) {
    WplReading *reading = readings->launches->pdata[i];
    g_autofree char *key = g_strdup_printf ("%u %s", reading->device, reading->kernel);
    GPtrArray *launches = g_hash_table_lookup (known, key);

    if (!launches) {
      launches = g_ptr_array_new ();
      g_ptr_array_add (kernels, launches);
      g_hash_table_insert (known, g_steal_pointer (&key), launches);
    }
    g_ptr_array_add (launches, reading);
  }
  g_ptr_array_sort (kernels, compare_kernels);
  return kernels;
}

static void
print_by_kernel (const WplView *view, const WplReadings *readings, gboolean events)
{
  const WplListingColumn columns[] = {
      {"Device", .flags = WPL_LISTING_CSV_ONLY},
      {"Kernel", .flags = WPL_LISTING_CSV_ONLY},
      {"Invocations", 11},
      {events ? "Event Name" : "Metric Name", 40, .flags = WPL_LISTING_GROWS},
      {"Metric Description", 40, .flags = events ? WPL_LISTING_HIDDEN : WPL_LISTING_GROWS},
      {"Min", VALUE_WIDTH, .flags = VALUE_FLAGS},
      {"Max", VALUE_WIDTH, .flags = VALUE_FLAGS},
      {"Avg", VALUE_WIDTH, .flags = VALUE_FLAGS},
      {"Total", VALUE_WIDTH, .flags = events ? VALUE_FLAGS : WPL_LISTING_HIDDEN},
  };
  g_autoptr (GPtrArray) kernels = group_by_kernel (readings);

  wpl_printer_say (view->printer, events ? "Event result:" : "Metric result:");
  wpl_listing_print (view->printer, columns, G_N_ELEMENTS (columns), add_kernels,
                     &(Table){view, readings, events, kernels});
}

static void
add_launches (WplListing *listing, gconstpointer data)
{
  const Table *table = data;
  const WplView *view = table->view;
  const WplReadings *readings = table->readings;
  g_autofree WplValue *row = g_new0 (WplValue, N_LAUNCH_COLUMNS + readings->n_slots);

  for (guint i = 0; i < readings->launches->len; i++) {
    const WplReading *reading = readings->launches->pdata[i];
    uint32_t context = wpl_trace_get_track (view->trace, reading->track)->context;

    row[0] = wpl_value_text (wpl_view_get_device_name (view, reading->device));
    row[1] = wpl_value_text (reading->track ? wpl_view_get_context_name (view, context) : NULL);
    row[2] =
        wpl_value_text (reading->track ? wpl_view_get_stream_name (view, reading->track) : NULL);
    row[3] = wpl_value_text (reading->kernel);
    row[4] = wpl_value_integer ((int64_t) reading->correlation);
    for (guint c = 0; c < readings->counters->len; c++) {
      const WplCounter *counter = &g_array_index (readings->counters, WplCounter, c);

      for (guint slot = counter->slot; slot < counter->slot + MAX (counter->n_instances, 1); slot++)
        row[N_LAUNCH_COLUMNS + slot] = to_value (counter, reading->values[slot]);
    }
    wpl_listing_add_row (listing, row);
  }
}

static void
print_by_launch (const WplView *view, const WplReadings *readings)
{
  static const WplListingColumn launch_columns[N_LAUNCH_COLUMNS] = {
      {"Device", 15, .flags = WPL_LISTING_CUT},
      {"Context", 8},
      {"Stream", 8},
      {"Kernel", 20, .flags = WPL_LISTING_CUT},
      {"Correlation_ID", .flags = WPL_LISTING_CSV_ONLY},
  };
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (WplListingColumn));
  g_autoptr (GStringChunk) titles = g_string_chunk_new (1024);

  g_array_append_vals (columns, launch_columns, N_LAUNCH_COLUMNS);
  for (guint c = 0; c < readings->counters->len; c++) {
    const WplCounter *counter = &g_array_index (readings->counters, WplCounter, c);

    for (guint i = 0; i < MAX (counter->n_instances, 1); i++) {
      g_autofree char *title = counter->n_instances ? g_strdup_printf ("%s (%u)", counter->name, i)
                                                    : g_strdup (counter->name);
      WplListingColumn column = {g_string_chunk_insert (titles, title),
                                 MAX ((int) strlen (title), VALUE_WIDTH),
                                 to_value (counter, 0).type, WPL_LISTING_METRIC};

      g_array_append_val (columns, column);
    }
  }
  wpl_listing_print (view->printer, (WplListingColumn *) columns->data, columns->len, add_launches,
                     &(Table){view, readings});
}

gboolean
wpl_print_counters (const WplView *view)
{
  g_autoptr (WplReadings) readings = wpl_readings_new (view);
  const GArray *counters = readings->counters;
  gboolean has_events;
  gboolean has_metrics;

  if (readings->launches->len == 0)
    return FALSE;
  if (view->options->prints & WPL_PRINT_GPU_TRACE) {
    print_by_launch (view, readings);
    return TRUE;
  }
  has_events = g_array_index (counters, WplCounter, 0).is_event;
  has_metrics = !g_array_index (counters, WplCounter, counters->len - 1).is_event;
  if (has_events)
    print_by_kernel (view, readings, TRUE);
  if (has_events && has_metrics)
    wpl_printer_add_gap (view->printer);
  if (has_metrics)
    print_by_kernel (view, readings, FALSE);
  return TRUE;
}
