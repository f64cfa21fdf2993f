/* Clocks, temperature, power and fan. */
#include <math.h>

#include "cli/nvprof/sections.h"

static const struct {
  const char *counter; /* in the trace */
  const char *title;
  double factor;
} sensors[WPL_N_SENSORS] = {
    {"SM clock", "SM Clock (MHz)", 1},     {"Memory clock", "Memory Clock (MHz)", 1},
    {"Temperature", "Temperature (C)", 1}, {"Power", "Power (mW)", 1000},
    {"Fan speed", "Fan (%)", 1},
};

typedef struct {
  const WplView *view;
  WplTally (*readings)[WPL_N_SENSORS]; /* by device */
} Readings;

WplSensor
wpl_view_read_sensor (const WplView *view, const WplEvent *sample, int64_t *reading)
{
  const char *counter =
      wpl_trace_get_string (view->trace, wpl_view_get_track (view, sample)->label);
  double value = wpl_event_get_value (sample);
  WplSensor sensor = 0;

  while (sensor < WPL_N_SENSORS && !g_str_equal (sensors[sensor].counter, counter))
    sensor++;
  if (sensor == WPL_N_SENSORS || !(fabs (value) <= UINT32_MAX))
    return WPL_N_SENSORS;
  *reading = llround (value * sensors[sensor].factor);
  return sensor;
}

WplCursor *
wpl_view_new_sample_cursor (const WplView *view, WplId device)
{
  WplFilter filter = wpl_view_get_filter (view, WPL_KINDS (WPL_KIND_SAMPLE));

  filter.process = 0;
  filter.device = device;
  return wpl_cursor_new (view->trace, &filter, WPL_CURSOR_FORWARD, NULL);
}

static void
add_rows (WplListing *listing, gconstpointer data)
{
  const Readings *all = data;
  const WplView *view = all->view;

  for (WplId device = 1; device <= wpl_trace_get_n_devices (view->trace); device++) {
    const char *name = wpl_view_get_device_name (view, device);
    gboolean is_introduced = view->printer->csv;

    for (WplSensor sensor = 0; sensor < WPL_N_SENSORS; sensor++) {
      const WplTally *tally = &all->readings[device][sensor];

      if (tally->count == 0)
        continue;
      if (!is_introduced) {
        wpl_listing_add_caption (listing, "Device \"%s\"", name);
        wpl_listing_add_header (listing);
        is_introduced = TRUE;
      }
      WPL_LISTING_ADD_ROW (
          listing, wpl_value_text (sensors[sensor].title), wpl_value_text (name),
          wpl_value_count (tally->count), wpl_value_number (wpl_tally_get_mean (tally)),
          wpl_value_number ((double) tally->min_ns), wpl_value_number ((double) tally->max_ns));
    }
  }
}

void
wpl_print_system_summary (const WplView *view, WplId device)
{
  static const WplListingColumn columns[] = {
      {"", 20},     {"Device", .flags = WPL_LISTING_CSV_ONLY},
      {"Count", 8}, {"Avg", 10},
      {"Min", 10},  {"Max", 10},
  };
  size_t n_devices = wpl_trace_get_n_devices (view->trace);
  g_autofree void *memory = g_new0 (WplTally, (n_devices + 1) * WPL_N_SENSORS);
  Readings all = {view, memory};
  g_autoptr (WplCursor) cursor = wpl_view_new_sample_cursor (view, device);
  gboolean has_any = FALSE;
  WplEvent sample;

  while (wpl_cursor_next (cursor, &sample)) {
    int64_t reading;
    WplSensor sensor = wpl_view_read_sensor (view, &sample, &reading);
    WplId owner = wpl_view_get_track (view, &sample)->device;

    if (sensor == WPL_N_SENSORS || !owner)
      continue;
    wpl_tally_add (&all.readings[owner][sensor], reading, 0);
    has_any = TRUE;
  }
  if (!has_any)
    return;
  wpl_printer_add_gap (view->printer);
  wpl_printer_say (view->printer, "System profiling result:");
  wpl_listing_print (view->printer, columns, G_N_ELEMENTS (columns), add_rows, &all);
}

static void
add_counter_tracks (WplListing *listing, gconstpointer data)
{
  const WplView *view = data;

  for (WplId id = 1; id <= wpl_trace_get_n_tracks (view->trace); id++) {
    const WplTrack *track = wpl_trace_get_track (view->trace, id);
    WplFilter filter = WPL_FILTER_ALL;
    g_autoptr (WplCursor) cursor = NULL;
    double min = INFINITY, max = -INFINITY, sum = 0;
    int64_t count = 0;
    WplEvent sample;

    if (track->kind != WPL_TRACK_COUNTER || !track->device)
      continue;
    filter.tracks = &id;
    filter.n_tracks = 1;
    cursor = wpl_cursor_new (view->trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
    for (; wpl_cursor_next (cursor, &sample); count++) {
      double value = wpl_event_get_value (&sample);

      min = MIN (min, value);
      max = MAX (max, value);
      sum += value;
    }
    WPL_LISTING_ADD_ROW (
        listing, wpl_value_text (wpl_view_get_device_name (view, track->device)),
        wpl_value_count (count), wpl_value_text (wpl_trace_get_string (view->trace, track->label)),
        wpl_value_text (wpl_trace_get_string (view->trace, track->unit)), wpl_value_number (min),
        wpl_value_number (max), wpl_value_number (sum / (double) count));
  }
}

void
wpl_print_counters_over_time (const WplView *view)
{
  static const WplListingColumn columns[] = {
      {"Device", 15, .flags = WPL_LISTING_CUT},        {"Samples", 8},
      {"Metric Name", 30, .flags = WPL_LISTING_GROWS}, {"Unit", 4},
      {"Min", 10, .flags = WPL_LISTING_METRIC},        {"Max", 10, .flags = WPL_LISTING_METRIC},
      {"Avg", 10, .flags = WPL_LISTING_METRIC},
  };

  wpl_printer_add_gap (view->printer);
  wpl_printer_say (view->printer, "Continuous metric result:");
  wpl_listing_print (view->printer, columns, G_N_ELEMENTS (columns), add_counter_tracks, view);
}
