/* Imports small traces of each dialect, and compares every event, as a line of text. */
#include "base/error.h"
#include "import/chrome/context.h"
#include "import/import.h"
#include "query/cursor.h"
#include "support/trace-text.h"

static WplTrace *
import_file (const char *path, GError **error)
{
  g_autofree char *output = wpl_test_build_temp_path ("imported.warp");
  const char *paths[] = {path, NULL};

  if (!wpl_import_convert (paths, output, WPL_IMPORT_OVERWRITE, NULL, NULL, NULL, error))
    return NULL;
  return wpl_trace_open (output, error);
}

static WplTrace *
import_fixture (const char *name)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "fixtures", "chrome", name, NULL);
  g_autoptr (GError) error = NULL;
  WplTrace *trace = import_file (path, &error);

  g_assert_no_error (error);
  return trace;
}

/* Single quotes stand for double ones. */
static WplTrace *
import_text (const char *text, GError **error)
{
  g_autofree char *path = wpl_test_build_temp_path ("trace.json");
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');

  g_assert_true (g_file_set_contents (path, json, -1, NULL));
  return import_file (path, error);
}

static void
append_number (GString *line, const char *label, int64_t number)
{
  if (number != 0)
    g_string_append_printf (line, " %s=%" G_GINT64_FORMAT, label, number);
}

static void
append_string (GString *line, const char *label, WplTrace *trace, WplId string)
{
  if (string != 0)
    g_string_append_printf (line, " %s=%s", label, wpl_trace_get_string (trace, string));
}

static void
describe_site (GString *line, const WplSite *site)
{
  if (site->grid[0] != 0)
    g_string_append_printf (line, " <<<%u,%u,%u %u,%u,%u>>>", site->grid[0], site->grid[1],
                            site->grid[2], site->block[0], site->block[1], site->block[2]);
  append_number (line, "regs", site->registers);
  append_number (line, site->flags & WPL_SITE_SHARED_COMBINED ? "shared" : "static",
                 site->static_shared_bytes);
  append_number (line, "dynamic", site->dynamic_shared_bytes);
  if (site->source_memory != 0)
    g_string_append_printf (line, " from=%s", wpl_memory_kind_get_id (site->source_memory));
  if (site->target_memory != 0)
    g_string_append_printf (line, " to=%s", wpl_memory_kind_get_id (site->target_memory));
  append_number (line, "sync", site->sync_kind);
  g_string_append (line, site->flags & WPL_SITE_SIZE_UNKNOWN ? " no-size" : "");
  g_string_append (line, site->flags & WPL_SITE_UNFINISHED ? " unfinished" : "");
}

static char *
describe_event (WplTrace *trace, const WplEvent *event)
{
  const WplSite *site = wpl_trace_get_site (trace, event->site);
  const WplTrack *track = wpl_trace_get_track (trace, event->track);
  const int64_t *fields = event->fields;
  GString *line = g_string_new (NULL);

  g_string_printf (line, "%06" G_GINT64_FORMAT "+%" G_GINT64_FORMAT " %s [%s]", event->start_ns,
                   wpl_event_get_duration (event), wpl_kind_get_id (site->kind),
                   wpl_trace_get_string (trace, site->name));
  append_number (line, "pid", wpl_trace_get_process (trace, track->process)->pid);
  append_number (line, "gpu", wpl_trace_get_device (trace, track->device)->ordinal);
  append_number (line, "on", MAX (track->native_id, 0));
  append_string (line, "row", trace, track->name);
  describe_site (line, site);
  append_number (line, "corr", (int64_t) event->correlation);
  append_number (line, "ext", fields[WPL_FIELD_EXTERNAL]);
  append_number (line, "bytes", fields[WPL_FIELD_BYTES]);
  append_number (line, "graph", fields[WPL_FIELD_GRAPH]);
  append_number (line, "node", fields[WPL_FIELD_GRAPH_NODE]);
  append_number (line, "stream", wpl_trace_get_track (trace, fields[WPL_FIELD_STREAM])->native_id);
  append_number (line, "event", fields[WPL_FIELD_CUDA_EVENT]);
  append_number (line, "record", fields[WPL_FIELD_SYNC_ID]);
  if (site->kind == WPL_KIND_SAMPLE)
    g_string_append_printf (line, " value=%.10g", wpl_event_get_value (event));
  append_string (line, "detail", trace, fields[WPL_FIELD_DETAIL]);
  return g_string_free (g_string_append_c (line, '\n'), FALSE);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Events by time, and then problems. */
static void
assert_holds (WplTrace *trace, const char *expected)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  WplFilter all = WPL_FILTER_ALL;
  WplEvent event;

  g_assert_nonnull (trace);
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &all, WPL_CURSOR_ANY_ORDER, NULL);
  while (wpl_cursor_next (cursor, &event))
    g_ptr_array_add (lines, describe_event (trace, &event));
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++) {
    WplProblem problem = wpl_trace_get_problem (trace, i);

    g_ptr_array_add (lines, g_strdup_printf ("problem %s %d\n", problem.kind, (int) problem.count));
  }
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_add (lines, NULL);

  g_autofree char *actual = g_strjoinv (NULL, (char **) lines->pdata);
  if (strcmp (actual, expected) != 0)
    g_test_fail_printf ("Expected:\n%sGot:\n%s", expected, actual);
}

static void
test_pytorch (void)
{
  g_autoptr (WplTrace) trace = import_fixture ("pytorch.json");

  assert_holds (
      trace,
      "000000+200000 python [<built-in method acquire of lock object>] pid=41\n"
      "001000+150000 range [ProfilerStep#1] pid=41 on=41 row=pt_main ext=1\n"
      "010000+15000 operator [aten::mm] pid=41 on=41 row=pt_main ext=2 detail={\"Input "
      "type\":[\"float\",\"float\"],\"Input Dims\":[[8,4],[4,2]]}\n"
      "011000+0 allocation [Tensor allocation] pid=41 gpu=1 to=device bytes=512\n"
      "011000+0 sample [Reserved memory] pid=41 gpu=1 value=2097152\n"
      "011000+0 sample [Tensor memory] pid=41 gpu=1 value=1536\n"
      "015000+5000 runtime [cudaLaunchKernel] pid=41 on=41 row=pt_main corr=11 ext=2\n"
      "016000+2000 overhead [Activity Buffer Request] pid=41\n"
      "026000+0 event-record [Event Record] pid=41 gpu=1 corr=12 stream=7 event=9 record=12\n"
      "026000+1000 runtime [cudaEventRecord] pid=41 on=41 row=pt_main corr=12\n"
      "028000+3000 runtime [cudaStreamWaitEvent] pid=41 on=41 row=pt_main corr=13\n"
      "028000+3000 sync [Stream Wait Event] pid=41 gpu=1 sync=2 corr=13 stream=20 event=9 "
      "record=12\n"
      "030000+21000 gpu-range [ProfilerStep#1] pid=41 gpu=1 on=7 ext=1\n"
      "030125+20500 kernel [gemm] pid=41 gpu=1 on=7 <<<64,2,1 256,1,1>>> regs=96 shared=2048 "
      "corr=11 ext=2 graph=5 node=8589934593 detail={\"Collective name\":\"allreduce\"}\n"
      "035000+4000 driver [cuMemcpyDtoHAsync] pid=41 on=41 row=pt_main corr=14\n"
      "040000+2000 runtime [cudaEventQuery] pid=41 on=41 row=pt_main corr=16\n"
      "045000+20000 sync [Context Sync] pid=41 gpu=1 sync=4 corr=17\n"
      "052000+8000 memcpy [Memcpy DtoH] pid=41 gpu=1 on=20 from=device to=pinned corr=14 "
      "bytes=4096\n"
      "061000+0 memset [Memset] pid=41 gpu=1 on=20 to=device no-size corr=15\n");
}

static void
test_pytorch_metadata (void)
{
  g_autoptr (WplTrace) trace = import_fixture ("pytorch.json");
  const WplProcess *process = wpl_trace_get_process (trace, 1);
  const WplDevice *device = wpl_trace_get_device (trace, 1);

  g_assert_cmpuint (wpl_trace_get_n_processes (trace), ==, 1);
  g_assert_cmpstr (wpl_trace_get_string (trace, process->name), ==, "python3");
  g_assert_cmpstr (wpl_trace_get_string (trace, process->host), ==, "node.example.org");
  g_assert_cmpint (process->rank, ==, 3);
  g_assert_cmpuint (wpl_trace_get_n_devices (trace), ==, 1);
  g_assert_cmpstr (wpl_trace_get_string (trace, device->name), ==, "NVIDIA H100");
  g_assert_cmpuint (device->sm_count, ==, 132);
  g_assert_cmpuint (device->compute_major, ==, 9);
  g_assert_cmpint (device->memory_bytes, ==, INT64_C (80) << 30);
  g_assert_cmpstr (wpl_trace_get_meta (trace, WPL_META_SOURCE), ==, "PyTorch profiler");
  g_assert_cmpstr (wpl_trace_get_meta (trace, WPL_META_EPOCH_NS), ==, "1751410836000000001");
}

static void
test_pytorch_2021 (void)
{
  g_autoptr (WplTrace) trace = import_fixture ("pytorch-2021.json");

  assert_holds (trace, "000000+13000 operator [aten::to] pid=41 on=4093687616 ext=2 "
                       "detail={\"Input dims\":[[2,3]]}\n"
                       "002000+5000 runtime [cudaMemcpyAsync] pid=41 on=4093687616 corr=60 ext=2\n"
                       "008000+2000 memcpy [Memcpy HtoD] pid=41 on=7 from=pageable to=device "
                       "corr=60 ext=2 bytes=24\n"
                       "017000+0 kernel [fill] pid=41 on=7 <<<1,1,1 32,1,1>>> corr=61\n");
  g_assert_cmpint (wpl_trace_get_origin (trace), ==, INT64_C (1606910596297023000));
  g_assert_cmpstr (wpl_trace_get_meta (trace, WPL_META_EPOCH_NS), ==, "0");
}

#define CALL(pid, ts) \
  "{'ph':'X','cat':'cuda_runtime','name':'c','pid':" #pid ",'ts':" #ts ",'dur':1}"
#define KERNEL(ts, dur) \
  "{'ph':'X','cat':'kernel','name':'k','ts':" #ts ",'dur':" #dur ",'args':{'stream':7}}"

static void
test_time_zero (void)
{
  g_autoptr (WplTrace) untimed = import_text ("[" KERNEL (0, 0) "," KERNEL (5, 1) "]", NULL);
  assert_holds (untimed, "000000+1000 kernel [k] on=7\nproblem untimed-records 1\n");

  g_autoptr (WplTrace) half_timed =
      import_text ("[" KERNEL (0, 2e12) "," KERNEL (1e12, 1) "]", NULL);
  assert_holds (half_timed, "000000+1000 kernel [k] on=7\nproblem untimed-records 1\n");

  g_autoptr (WplTrace) from_zero = import_text ("[" KERNEL (0, 6) "," KERNEL (5, 1) "]", NULL);
  assert_holds (from_zero, "000000+6000 kernel [k] on=7\n005000+1000 kernel [k] on=7\n");
}

static void
test_bad_times (void)
{
  g_autoptr (WplTrace) trace =
      import_text ("[" KERNEL (1, 1) "," KERNEL (2, -5) "," KERNEL (1e30, 1) "," KERNEL (
                       3, null) "," KERNEL (4e15, 4e15) "]",
                   NULL);

  assert_holds (trace, "000000+1000 kernel [k] on=7\nproblem invalid-times 4\n");
}

static void
test_joined_files (void)
{
  g_autoptr (WplTrace) trace =
      import_text ("[" CALL (8, 1) "," KERNEL (2, 1) "," CALL (9, 3) "," KERNEL (4, 1) "]", NULL);

  assert_holds (trace, "000000+1000 runtime [c] pid=8\n"
                       "001000+1000 kernel [k] pid=8 on=7\n"
                       "002000+1000 runtime [c] pid=9\n"
                       "003000+1000 kernel [k] pid=9 on=7\n"
                       "problem merged-processes 1\n");
}

static void
test_no_events (void)
{
  g_autoptr (WplTrace) trace = import_text ("{'traceEvents':[{}]}", NULL);

  assert_holds (trace, "problem no-events 1\n");
}

static void
test_own_export (void)
{
  g_autoptr (WplTrace) trace =
      import_text ("[" CALL (8, 1) "," CALL (
                       9, 2) ","
                             "{'ph':'X','cat':'migration','name':'Migration HtoD','ts':3,'dur':1,"
                             "'args':{'device':1,'bytes':64,'process':8}}]",
                   NULL);

  assert_holds (trace, "000000+1000 runtime [c] pid=8\n"
                       "001000+1000 runtime [c] pid=9\n"
                       "002000+1000 migration [Migration HtoD] pid=8 gpu=1 bytes=64\n");
}

static void
test_jax (void)
{
  g_autoptr (WplTrace) trace = import_fixture ("jax.json");

  assert_holds (
      trace, "000000+90000 python [train.py:12 step] on=88 row=python\n"
             "001000+50000 operator [PjitFunction(step)] on=88 row=python\n"
             "002000+3000 driver [Memcpy call] on=88 row=python corr=1\n"
             "006000+3000 driver [Kernel launch] on=88 row=python corr=2\n"
             "007500+1250 memcpy [Memcpy HtoD] gpu=1 on=14 from=pinned to=device corr=1 bytes=64\n"
             "010000+30000 driver [cuStreamSynchronize] on=88 row=python corr=4\n"
             "011000+13000 gpu-range [jit_step(7)] gpu=1 row=XLA Modules\n"
             "012000+10000 kernel [cutlass_fusion] gpu=1 on=13 <<<8,4,1 128,1,1>>> regs=40 "
             "static=16 dynamic=1024 corr=2 detail={\"hlo_op\":\"fusion.3\"}\n"
             "023000+1000 memset [Memset] gpu=1 on=13 to=device corr=3 bytes=256\n");
}

static void
test_tensorflow_1 (void)
{
  g_autoptr (WplTrace) trace = import_fixture ("tensorflow-1.json");

  assert_holds (trace, "000000+4000 generic [Conv2D] pid=7\n"
                       "005000+9000 kernel [Conv2D] on=7 detail={\"name\":\"conv1/Conv2D\"}\n"
                       "020000+2000 memcpy [Memcpy DtoH] on=7 no-size\n");
}

static void
test_rocprof (void)
{
  g_autoptr (WplTrace) trace = import_fixture ("rocprof.json");

  assert_holds (trace, "000000+9749 runtime [hipMemcpy] on=894\n"
                       "001751+5499 memcpy [Memcpy HtoD] gpu=2 no-size\n"
                       "010850+3800 kernel [scale(float*)] gpu=2 on=1\n"
                       "problem repeated-records 1\n");
}

static void
test_plain (void)
{
  g_autoptr (WplTrace) trace = import_fixture ("plain.json");

  assert_holds (trace, "000000+10000 generic [outer] pid=9 on=1 row=main\n"
                       "001000+1000 generic [inner] pid=9 on=1 row=main detail={\"id\":5}\n"
                       "003000+1000 generic [sys_read] pid=9 row=io\n"
                       "004000+2000 generic [fetch] pid=9 row=net\n"
                       "005000+2000 generic [parse] pid=9 row=net\n"
                       "008000+0 mark [tick] pid=9 on=1 row=main\n"
                       "009000+0 sample [queue length] pid=9 value=2.5\n"
                       "012000+8000 generic [hung] pid=9 on=1 row=main unfinished\n"
                       "013000+7000 generic [last]\n"
                       "problem flow-events 1\n"
                       "problem unfinished-ranges 1\n"
                       "problem unmatched-range-ends 1\n"
                       "problem unsupported-events 1\n");
  g_assert_cmpstr (wpl_trace_get_string (trace, wpl_trace_get_process (trace, 1)->name), ==,
                   "server");
  g_assert_cmpstr (wpl_trace_get_string (trace, wpl_trace_get_process (trace, 2)->name), ==,
                   "GPU queue");
}

static void
test_details_are_valid_json (void)
{
  g_autoptr (WplTrace) trace =
      import_text ("[{'ph':'i','ts':1,'args':{'a':[inf,1e3,],'b':'x'y\n'}}]", NULL);

  assert_holds (trace, "000000+0 mark [] detail={\"a\":[\"inf\",1e3],\"b\":\"x\\\"y\\u000a\"}\n"
                       "problem control-bytes 1\n"
                       "problem json-syntax 1\n"
                       "problem non-finite-numbers 1\n"
                       "problem unescaped-quotes 1\n");
}

static void
test_problems_give_the_first_place (void)
{
  g_autoptr (WplTrace) trace =
      import_text ("[{'ph':'i','ts':1,'name':'\x01'},{'ph':'i','ts':2,'name':'\x02'}]", NULL);
  WplProblem problem = wpl_trace_get_problem (trace, 0);

  g_assert_cmpint (problem.count, ==, 2);
  g_assert_nonnull (strstr (problem.message, "The first is at byte 26 "));
}

static void
test_details_are_bounded (void)
{
  g_autofree char *filler = g_strnfill (WPL_MAX_DETAIL_BYTES - 100, 'x');
  g_autoptr (GString) text = g_string_new ("[");
  int n_events = WPL_MAX_DETAILS_BYTES / WPL_MAX_DETAIL_BYTES + 20;

  for (int i = 0; i < n_events; i++)
    g_string_append_printf (text, "{'ph':'i','ts':%d,'args':{'a':'%d%s'}},", i, i, filler);

  g_autoptr (WplTrace) trace = import_text (g_string_append (text, "{}]")->str, NULL);
  g_assert_cmpint (wpl_trace_get_n_events (trace), ==, n_events);
  g_assert_cmpstr (wpl_trace_get_problem (trace, 0).kind, ==, "details-dropped");
  g_assert_cmpint (wpl_trace_get_problem (trace, 0).count, ==, 19);
}

static void
assert_refused (const char *text, int code, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (import_text (text, &error));
  g_assert_error (error, WPL_ERROR, code);
  if (strstr (error->message, words) == NULL)
    g_test_fail_printf ("No “%s” in: %s", words, error->message);
}

static void
test_refusals (void)
{
  g_autoptr (GString) threads = g_string_new ("[");

  for (int i = 0; i <= WPL_CHROME_MAX_TRACKS; i++)
    g_string_append_printf (threads, "{'ph':'M','name':'thread_name','tid':%d},", i);

  assert_refused (threads->str, WPL_ERROR_LIMIT, "more than 65536 threads");
  assert_refused ("{'name':'app','version':'1.0'}", WPL_ERROR_UNSUPPORTED, "has no “traceEvents”");
  assert_refused ("[{'name':'Ada'}]", WPL_ERROR_UNSUPPORTED, "has no “traceEvents”");
  assert_refused ("{'rocprofiler-sdk-tool':[{}]}", WPL_ERROR_UNSUPPORTED, "rocprofv3");
  assert_refused ("{'traceEvents':[{'ph':'X','na", WPL_ERROR_DAMAGED, "cut short");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chrome/pytorch/events", test_pytorch);
  g_test_add_func ("/chrome/pytorch/metadata", test_pytorch_metadata);
  g_test_add_func ("/chrome/pytorch/2021", test_pytorch_2021);
  g_test_add_func ("/chrome/pytorch/time-zero", test_time_zero);
  g_test_add_func ("/chrome/pytorch/bad-times", test_bad_times);
  g_test_add_func ("/chrome/pytorch/joined-files", test_joined_files);
  g_test_add_func ("/chrome/no-events", test_no_events);
  g_test_add_func ("/chrome/own-export", test_own_export);
  g_test_add_func ("/chrome/jax", test_jax);
  g_test_add_func ("/chrome/tensorflow-1", test_tensorflow_1);
  g_test_add_func ("/chrome/rocprof", test_rocprof);
  g_test_add_func ("/chrome/plain", test_plain);
  g_test_add_func ("/chrome/details/valid-json", test_details_are_valid_json);
  g_test_add_func ("/chrome/details/bounded", test_details_are_bounded);
  g_test_add_func ("/chrome/problems/first-place", test_problems_give_the_first_place);
  g_test_add_func ("/chrome/refusals", test_refusals);
  return g_test_run ();
}
