/* The collector's decoder, given records that a program has overwritten. The input is a byte of
 * options, and then records: a kind, a size in words of 8 bytes, and the payload. */
#include "collector/ingest/client.h"
#include "collector/ingest/symbols.h"
#include "fuzz.h"
#include "metrics/catalogue.h"
#include "support/trace-text.h"

static void
feed (WplClient *client, const uint8_t *data, size_t size)
{
  WplRingRecord *record = g_new (WplRingRecord, 1);

  while (size >= 2 && (size_t) data[1] * 8 <= size - 2) {
    record->kind = data[0];
    record->size = data[1] * 8;
    memcpy (record->payload, data + 2, record->size);
    memset (record->payload + record->size, 0, 8);

    /* A module's path would be opened, and a fuzzer must touch no file but its own. */
    if (record->kind == WPL_WIRE_MODULE)
      record->payload[sizeof (WplWireModule)] = '\0';
    data += 2 + record->size;
    size -= 2 + record->size;
    wpl_client_read (client, record);
    /* And so would CUPTI's. */
    g_clear_pointer (&client->cupti_path, g_free);
  }
  g_free (record);
}

static void
record_run (WplWriter *writer, uint8_t options, const uint8_t *data, size_t size)
{
  static const WplWireThread threads[WPL_WIRE_MAX_THREADS] = {{7, 211, 1, 500}};
  g_autoptr (GHashTable) devices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) processes = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) symbols =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) wpl_symbols_free);
  g_autoptr (GArray) idleness = g_array_new (FALSE, FALSE, sizeof (WplProblem));
  g_autoptr (WplMeasurementWriter) measurements = wpl_measurement_writer_new (writer);
  g_autoptr (GPtrArray) metrics = wpl_catalogue_choose ("achieved_occupancy", NULL);
  WplRun run = {
      .writer = writer,
      .options = {.allocations = TRUE,
                  .call_stacks = TRUE,
                  .capture = options % 3,
                  .capture_range = "a",
                  .pm_sampling = options >> 5 & 1,
                  .pm_interval_ns = 1000},
      .start_ns = INT64_MIN,
      .end_ns = INT64_MAX,
      .devices = devices,
      .processes = processes,
      .symbols = symbols,
      .idleness = idleness,
      .measurements = measurements,
      .metrics = metrics,
      .code = wpl_code_new (),
  };
  WplProcess process = WPL_PROCESS_INIT;
  WplClient *client = wpl_client_new (&run, wpl_writer_add_process (writer, &process), 41);

  feed (client, data, size);
  wpl_client_end (client, &(WplClientEnd){1000, .ending = options >> 6, .threads = threads});
  wpl_client_free (client);
  wpl_code_free (run.code);
  for (guint i = 0; i < idleness->len; i++)
    g_free ((char *) g_array_index (idleness, WplProblem, i).message);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  if (size == 0)
    return 0;

  g_autofree char *path = wpl_test_build_temp_path ("recorded.warp");
  g_autoptr (WplWriter) writer = wpl_writer_new (path, WPL_WRITER_OVERWRITE, NULL);

  record_run (writer, data[0], data + 1, size - 1);
  g_assert_true (wpl_writer_finish (writer, NULL));

  g_autoptr (WplTrace) trace = wpl_trace_open (path, NULL);
  g_assert_nonnull (trace);
  wpl_fuzz_query_trace (trace);
  return 0;
}
