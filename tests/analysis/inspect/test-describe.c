#include "analysis/describe.h"
#include "find-event.h"
#include "store/writer.h"
#include "support/trace-text.h"

static const char *const text =
    "device H100 sms=132 cc=9.0 memory=80GiB\n"
    "meta command './app --fast'\n"
    "range step 0 100us\n"
    "operator aten::mm 1us 9us detail='{\"Input Dims\": [[2, 3]], \"type\": \"float\"}'\n"
    "python 'lib/train.py(7): main' 0 20us\n"
    "runtime cudaLaunchKernel 2us 5us corr=1\n"
    "kernel _Z4gemmPf 8us 18us corr=1 grid=528,1,1 block=128,2,1 regs=128 graph=3 node=4\n"
    "runtime skewedLaunch 30us 33us corr=2\n"
    "kernel skewed 28us 29us corr=2 grid=4,1,1 block=256,1,1 regs=32\n"
    "kernel bare 40us 41us\n"
    "memcpy HtoD 50us 60us bytes=100000 from=pageable to=device\n"
    "runtime cudaMalloc 70us 71us result=2\n"
    "driver cuStreamQuery 72us 73us result=600\n"
    "sample Power 80us 80us value=310.5 unit=W\n"
    "range open 90us 200us unfinished=1 thread=2\n";

/* Checks that the description holds these lines, in this order, and frees it. */
static void
assert_says (WplDescription *description, const char *const *lines)
{
  g_autoptr (GString) said = g_string_new ("\n");
  const char *at;

  for (guint i = 0; i < wpl_report_get_n_items (description->report); i++) {
    const WplReportItem *item = wpl_report_get_item (description->report, i);
    g_autofree char *value = wpl_value_format (item->value, NULL);

    if (item->kind != WPL_REPORT_FACT)
      g_string_append_printf (said, "%s\n", item->text);
    else if (item->text != NULL)
      g_string_append_printf (said, "%s%s %s\n", item->text,
                              wpl_description_get_extra (description, i)->is_link ? " ->" : ":",
                              value);
  }
  for (at = said->str; *lines != NULL; lines++)
    if ((at = strstr (at, *lines)) == NULL)
      g_error ("“%s” is missing from:%s", *lines, said->str);
  wpl_description_free (description);
}

#define ASSERT_SAYS(description, ...) \
  assert_says (description, (const char *const[]){__VA_ARGS__, NULL})

static WplDescription *
describe (WplTrace *trace, const char *name)
{
  WplEvent event = find_event (trace, name);

  return wpl_describe_event (trace, &event, &(WplDescribeOptions){0}, NULL);
}

static void
test_kernels (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);

  ASSERT_SAYS (describe (trace, "gemm"), "Duration: 10.0 µs", "Where: Stream 7", "Block: 128 × 2",
               "Theoretical: 25.0%", "Limited by: registers", "Warps per SM: 16 of 64", "Waves: 2",
               "cudaLaunchKernel -> 3.00 µs", "Queue delay: 3.00 µs", "aten::mm -> ", "step -> ",
               "only launch", "Python stack\ntrain.py(7): main -> ", "Full name: gemm(float*)",
               "Graph node: 4");
  ASSERT_SAYS (describe (trace, "skewed"), "Theoretical: 100%", "only 4 of the GPU’s 132 SMs",
               "start 2.00 µs before its call");
  ASSERT_SAYS (describe (trace, "bare"), "does not hold launch shapes", "not in this trace");
}

static void
test_others (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);

  ASSERT_SAYS (describe (trace, "Memcpy HtoD"), "Rate: 10.0 GB/s", "From: Pageable memory",
               "To: Device memory");
  ASSERT_SAYS (describe (trace, "cudaLaunchKernel"), "Launched\ngemm -> 10.0 µs");
  ASSERT_SAYS (describe (trace, "cudaMalloc"), "Result: cudaErrorMemoryAllocation (2)");
  ASSERT_SAYS (describe (trace, "cuStreamQuery"), "Result: CUDA_ERROR_NOT_READY (600)");
  ASSERT_SAYS (describe (trace, "aten::mm"), "Kernels: 1", "GPU time: 10.0 µs",
               "Input Dims: [[2,3]]", "type: float");
  ASSERT_SAYS (describe (trace, "Power"), "Value: 31", " W\n");
  ASSERT_SAYS (describe (trace, "open"), "never ended");
}

static void
test_scopes (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);
  WplFilter range = {.start_ns = 13000, .end_ns = 33000};

  ASSERT_SAYS (wpl_describe_scope (trace, &(WplFilter) WPL_FILTER_ALL, NULL), "Length: 200 µs",
               "GPU busy: 42.3%", "Kernels: 3, taking 12.0 µs", "gemm: 10.0 µs",
               "Command: ./app --fast", "Architecture: Hopper (9.0)");
  /* gemm counts as busy time, but starts before the range. */
  ASSERT_SAYS (wpl_describe_scope (trace, &range, NULL), "Length: 20.0 µs", "GPU busy: 30.0%",
               "Kernels: 1, taking 1.00 µs");

  g_autoptr (WplTrace) three = wpl_test_trace_new ("device A\ndevice Unused\ndevice C\n"
                                                   "kernel k 0 1us\nkernel k 14us 16us device=3");

  ASSERT_SAYS (wpl_describe_scope (three, &range, NULL), "GPU 0 busy: 0%\nGPU 2 busy: 10.0%");
}

static void
test_stack (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("stack.warp");
  g_autoptr (WplWriter) writer = wpl_writer_new (path, 0, NULL);
  WplId process = wpl_writer_add_process (writer, &(WplProcess) WPL_PROCESS_INIT);
  WplStackFrame outer = {.function = wpl_writer_intern_string (writer, "main"),
                         .module = wpl_writer_intern_string (writer, "app")};
  WplStackFrame inner = {
      .caller = wpl_writer_intern_stack_frame (writer, &outer),
      .function = wpl_writer_intern_string (writer, "solve"),
      .file = wpl_writer_intern_string (writer, "solve.cu"),
      .line = 42,
  };
  WplEvent call = {
      .end_ns = 5,
      .correlation = 1,
      .track = wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_RUNTIME_API, process}),
      .site = wpl_writer_intern_site (writer, &(WplSite){WPL_KIND_RUNTIME_CALL}),
      .fields[WPL_FIELD_STACK] = wpl_writer_intern_stack_frame (writer, &inner),
  };
  WplEvent kernel = {
      .start_ns = 6,
      .end_ns = 9,
      .correlation = 1,
      .track = wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_STREAM, process}),
      .site = wpl_writer_intern_site (
          writer, &(WplSite){WPL_KIND_KERNEL, wpl_writer_intern_string (writer, "k")}),
  };
  g_autoptr (WplTrace) trace = NULL;

  wpl_writer_add_event (writer, &call);
  wpl_writer_add_event (writer, &kernel);
  g_assert_true (wpl_writer_finish (writer, NULL));
  trace = wpl_trace_open (path, NULL);
  ASSERT_SAYS (describe (trace, "k"), "Call stack\nsolve: solve.cu:42\nmain: app\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/describe/kernels", test_kernels);
  g_test_add_func ("/describe/others", test_others);
  g_test_add_func ("/describe/scopes", test_scopes);
  g_test_add_func ("/describe/stack", test_stack);
  return g_test_run ();
}
