#include <stdio.h>

#include "store/measurements.h"
#include "support/trace-text.h"

static void
add_results (WplTrace *trace, const char *text, gboolean finish)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplMeasurementWriter) writer = wpl_measurement_writer_open (trace, &error);
  WplMetricValue metric = {.name = "ipc", .unit = WPL_UNIT_RATIO, .instance = WPL_WHOLE_DEVICE};

  g_assert_no_error (error);
  metric.launch =
      wpl_measurement_writer_add_launch (writer, &(WplMeasuredLaunch){.kernel = "axpy"});
  wpl_measurement_writer_add_metric (writer, &metric);
  metric.value = metric.launch;
  wpl_measurement_writer_add_metric (writer, &metric);
  g_assert_cmpuint (wpl_measurement_writer_add_file (writer, "axpy.cu", text), ==, 1);
  if (finish)
    wpl_measurement_writer_finish (writer, &error);
  g_assert_no_error (error);
}

static void
test_add_to_finished_trace (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("finished.warp");
  g_autoptr (WplTrace) trace = NULL;
  g_autoptr (WplMeasurements) measurements = NULL;
  g_autoptr (GArray) before = NULL;
  g_autoptr (GArray) launches = NULL;
  g_autoptr (GArray) metrics = NULL;

  wpl_test_write_trace (path, "kernel axpy 0 10");
  trace = wpl_trace_open (path, NULL);
  measurements = wpl_measurements_new (trace);
  before = wpl_measurements_dup_launches (measurements);
  g_assert_cmpuint (before->len, ==, 0);

  add_results (trace, "y += a * x; \xff", TRUE);
  add_results (trace, NULL, FALSE);
  add_results (trace, NULL, TRUE);
  launches = wpl_measurements_dup_launches (measurements);
  metrics = wpl_measurements_dup_metrics (measurements, 2);
  g_assert_cmpuint (launches->len, ==, 2);
  g_assert_cmpuint (metrics->len, ==, 1);
  g_assert_cmpfloat (g_array_index (metrics, WplMetricValue, 0).value, ==, 2);
  g_assert_cmpstr (wpl_measurements_get_file_text (measurements, 1), ==,
                   "y += a * x; \xef\xbf\xbd");
  g_assert_null (wpl_measurements_get_file_text (measurements, 2));
  g_assert_null (wpl_measurements_dup_cubin (measurements, 1));
}

static void
test_edited_source (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("edited.warp");

  wpl_test_write_trace (path, "kernel axpy 0 10");

  g_autoptr (WplTrace) trace = wpl_trace_open (path, NULL);
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (trace);
  g_autoptr (WplMeasurementWriter) writer = wpl_measurement_writer_open (trace, NULL);

  g_assert_cmpuint (wpl_measurement_writer_add_file (writer, "a.cu", NULL), ==, 1);
  g_assert_cmpuint (wpl_measurement_writer_add_file (writer, "a.cu", "before"), ==, 1);
  g_assert_cmpuint (wpl_measurement_writer_add_file (writer, "a.cu", "after"), ==, 2);
  g_assert_cmpuint (wpl_measurement_writer_add_file (writer, "a.cu", "before"), ==, 1);
  g_assert_true (wpl_measurement_writer_finish (writer, NULL));
  g_assert_cmpstr (wpl_measurements_get_file_text (measurements, 1), ==, "before");
  g_assert_cmpstr (wpl_measurements_get_file_text (measurements, 2), ==, "after");
}

static void
test_impossible_values (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("impossible.warp");

  wpl_test_write_trace (path, "kernel axpy 0 10");

  g_autoptr (WplTrace) trace = wpl_trace_open (path, NULL);
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (trace);
  g_autoptr (WplMeasurementWriter) writer = wpl_measurement_writer_open (trace, NULL);
  WplId id = wpl_measurement_writer_add_launch (
      writer, &(WplMeasuredLaunch){0, "axpy", 99, 99, 99, .duration_ns = INT64_MIN});

  wpl_measurement_writer_add_samples (writer, &(WplPcSamples){id, 1, 0, "wait", INT64_MAX, -1});
  g_assert_true (wpl_measurement_writer_finish (writer, NULL));

  g_autoptr (GArray) launches = wpl_measurements_dup_launches (measurements);
  g_autoptr (GArray) rows = wpl_measurements_dup_samples (measurements, id);
  const WplMeasuredLaunch *launch = &g_array_index (launches, WplMeasuredLaunch, 0);

  g_assert_cmpuint (launch->site + launch->device + launch->process, ==, 0);
  g_assert_cmpint (launch->duration_ns, ==, 0);
  g_assert_cmpint (g_array_index (rows, WplPcSamples, 0).samples, ==, G_MAXUINT32);
  g_assert_cmpint (g_array_index (rows, WplPcSamples, 0).not_issued_samples, ==, 0);
}

static void
test_refuse_replaced_trace (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("replaced.warp");
  g_autofree char *other = wpl_test_build_temp_path ("other.warp");
  g_autoptr (GError) error = NULL;

  wpl_test_write_trace (path, "kernel axpy 0 10");
  wpl_test_write_trace (other, "kernel gemm 0 10");

  g_autoptr (WplTrace) trace = wpl_trace_open (path, NULL);

  g_assert_no_errno (rename (other, path));
  g_assert_null (wpl_measurement_writer_open (trace, &error));
  g_assert_nonnull (strstr (error->message, "replaced. Open it again"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/measurements/add-to-finished-trace", test_add_to_finished_trace);
  g_test_add_func ("/measurements/refuse-replaced-trace", test_refuse_replaced_trace);
  g_test_add_func ("/measurements/edited-source", test_edited_source);
  g_test_add_func ("/measurements/impossible-values", test_impossible_values);
  return g_test_run ();
}
