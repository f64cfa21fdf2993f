#include "find-event.h"
#include "query/links.h"
#include "support/trace-text.h"

static const char *const text = "process first pid=1\n"
                                "process second pid=2\n"
                                "range step 0 1000\n"
                                "range forward 10 500\n"
                                "operator aten::mm 20 100\n"
                                "range elsewhere 0 1000 thread=2\n"
                                "range cut-short 25 35 domain=other\n"
                                "runtime cudaLaunchKernel 30 60 corr=1\n"
                                "driver cuLaunchKernel 35 55 corr=1\n"
                                "kernel gemm 700 800 corr=1\n"
                                "runtime foreignLaunch 31 61 corr=1 process=2\n"
                                "kernel foreign 710 790 corr=1 process=2\n"
                                "runtime cudaGraphLaunch 200 250 corr=2\n"
                                "kernel node1 800 850 corr=2\n"
                                "memset Memset 810 820 corr=2 stream=8\n"
                                "kernel node2 850 900 corr=2\n"
                                "runtime cudaEventRecord 260 270 corr=3\n"
                                "event-record record 260 260 corr=3 stream=7 event=5\n"
                                "driver lateLaunch 600 610 corr=4\n"
                                "kernel late 900 910 corr=4\n"
                                "runtime cudaEventSynchronize 620 920 corr=5\n"
                                "sync event 620 920 corr=5 event=5\n"
                                "runtime cudaStreamSynchronize 630 930 corr=6 thread=2\n"
                                "sync stream 630 930 corr=6 stream=8\n"
                                "kernel orphan 2000 2010 corr=99\n";

static char *
join_names (WplTrace *trace, GArray *events)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < events->len; i++)
    g_string_append_printf (
        names, "%s;", wpl_trace_get_site_name (trace, g_array_index (events, WplEvent, i).site));
  g_array_unref (events);
  return g_string_free (names, FALSE);
}

static const char *
name_call (WplTrace *trace, const char *name)
{
  WplEvent event = find_event (trace, name);
  WplEvent call;

  return wpl_links_find_call (trace, &event, &call) ? wpl_trace_get_site_name (trace, call.site)
                                                    : NULL;
}

static void
test_call (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);

  g_assert_cmpstr (name_call (trace, "gemm"), ==, "cudaLaunchKernel");
  g_assert_cmpstr (name_call (trace, "foreign"), ==, "foreignLaunch");
  g_assert_cmpstr (name_call (trace, "late"), ==, "lateLaunch");
  g_assert_null (name_call (trace, "orphan"));
  g_assert_null (name_call (trace, "cuLaunchKernel"));
  g_assert_null (name_call (trace, "step"));
}

static void
test_reused_id (void)
{
  g_autoptr (WplTrace) trace =
      wpl_test_trace_new ("runtime a 0 10 corr=1\n kernel one 20 30 corr=1\n"
                          "runtime b 40 50 corr=1\n kernel two 60 70 corr=1\n");

  g_assert_cmpstr (name_call (trace, "one"), ==, "a");
  g_assert_cmpstr (name_call (trace, "two"), ==, "b");
}

static void
test_work (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);
  WplEvent call = find_event (trace, "cudaGraphLaunch");
  int64_t total;
  g_autofree char *names = join_names (trace, wpl_links_list_work (trace, &call, 2, &total));

  g_assert_cmpstr (names, ==, "node1;Memset;");
  g_assert_cmpint (total, ==, 3);
}

static void
test_enclosing (void)
{
  static const char *const cases[][2] = {
      {"gemm", "step;forward;aten::mm;"},
      {"node2", "step;forward;"},
      {"forward", "step;"},
      {"step", ""},
      {"orphan", ""},
  };
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    WplEvent event = find_event (trace, cases[i][0]);
    g_autofree char *names = join_names (trace, wpl_links_list_enclosing (trace, &event));

    g_assert_cmpstr (names, ==, cases[i][1]);
  }
}

static void
test_awaited (void)
{
  /* "late" ends last, but was launched after the CUDA event was recorded. */
  static const char *const cases[][2] = {{"cudaEventSynchronize", "node2"},
                                         {"cudaStreamSynchronize", "Memset"}};
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    WplEvent call = find_event (trace, cases[i][0]);
    WplEvent sync;
    WplEvent work;

    g_assert_true (wpl_links_find_sync (trace, &call, &sync));
    g_assert_true (wpl_links_find_awaited_work (trace, &sync, &work));
    g_assert_cmpstr (wpl_trace_get_site_name (trace, work.site), ==, cases[i][1]);
  }
}

static void
test_launched (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);
  WplEvent range = find_event (trace, "forward");
  WplLaunchedWork work;

  g_assert_true (wpl_links_tally_launched (trace, &range, NULL, &work));
  g_assert_cmpint (work.n_calls, ==, 4);
  g_assert_cmpint (work.n_kernels, ==, 3);
  g_assert_cmpint (work.n_others, ==, 1);
  g_assert_cmpint (work.total_ns, ==, 210);
  g_assert_cmpint (work.first.start_ns, ==, 700);
  g_assert_cmpint (work.end_ns, ==, 900);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/links/call", test_call);
  g_test_add_func ("/links/reused-id", test_reused_id);
  g_test_add_func ("/links/work", test_work);
  g_test_add_func ("/links/enclosing", test_enclosing);
  g_test_add_func ("/links/awaited", test_awaited);
  g_test_add_func ("/links/launched", test_launched);
  return g_test_run ();
}
