#include <json-glib/json-glib.h>

#include "base/report.h"
#include "base/text.h"

static void
test_safe_text (void)
{
  g_autofree char *safe = wpl_text_make_safe ("a\033[2J\n\xff\xc2\x9b\xe2\x80\xae\xe2\x80\xac核");
  g_autofree char *lines = wpl_text_make_safe_lines ("a\nb\r");

  g_assert_cmpstr (safe, ==, "a\\x1b[2J\\n\\xff\\u009b\\u202e\\u202c核");
  g_assert_cmpstr (lines, ==, "a\nb\\x0d");
}

static void
test_width (void)
{
  static const char text[] = "矩阵e\u0301乘法_kernel";

  g_assert_cmpuint (wpl_text_get_width (text), ==, 16);
  for (guint width = 0; width <= 16; width++) {
    g_autofree char *cut = wpl_text_ellipsize (text, width);

    g_assert_true (g_utf8_validate (cut, -1, NULL));
    g_assert_cmpuint (wpl_text_get_width (cut), <=, width);
    g_assert_cmpuint (wpl_text_get_width (cut) + 1, >=, width);
  }
}

static void
test_wrapping (void)
{
  static const char *const cases[][2] = {
      {"one two three four", "one two\n  three four\n"},
      {"one\ntwo", "one\n  two\n"},
      {"unbreakable_word ends", "unbreakable_word\n  ends\n"},
      {"一二三四五六七", "一二三四五\n  六七\n"},
      {"用 GPU 运行程序", "用 GPU 运\n  行程序\n"},
      {"一二三四五。六", "一二三四\n  五。六\n"},
      {"一。 二", "一。二\n"},
      {"一二三四（五）", "一二三四\n  （五）\n"},
      {"读取“/家目录/运行结果”失败", "读取\n  “/家目录/运行结果”\n  失败\n"},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) out = g_string_new (NULL);

    wpl_text_append_wrapped (out, cases[i][0], 2, 12);
    g_assert_cmpstr (out->str, ==, cases[i][1]);
  }
}

static void
test_csv_field (void)
{
  static const char *const cases[][2] = {
      {"plain", "plain"},
      {"a,b", "\"a,b\""},
      {"say \"hi\"", "\"say \"\"hi\"\"\""},
      {"=1+1", "'=1+1"},
      {"@x,y", "\"'@x,y\""},
      {"a\nb", "\"a\nb\""},
      {"\033c", "\\x1bc"},
      {"", ""},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) field = g_string_new (NULL);

    wpl_text_append_csv (field, cases[i][0]);
    g_assert_cmpstr (field->str, ==, cases[i][1]);
  }
}

static void
test_json_reads_back (void)
{
  for (int round = 0; round < 2000; round++) {
    g_autoptr (GString) json = g_string_new ("[");
    char text[12] = "";

    for (size_t i = 0; i + 1 < sizeof text; i++)
      text[i] = (char) g_test_rand_int_range (1, round % 2 ? 256 : 128);
    wpl_text_append_json (json, text);
    g_string_append_c (json, ']');

    g_autoptr (JsonNode) root = json_from_string (json->str, NULL);
    g_autofree char *valid = g_utf8_make_valid (text, -1);
    g_assert_nonnull (root);
    g_assert_cmpstr (json_array_get_string_element (json_node_get_array (root), 0), ==, valid);
  }
}

static WplTable *
new_kernel_table (void)
{
  static const WplTableColumn columns[] = {
      {"name", "Name", WPL_VALUE_TEXT},
      {"id", "Id", WPL_VALUE_INTEGER, WPL_TABLE_DATA_ONLY},
      {"total_ns", "Total", WPL_VALUE_DURATION},
      {"share", "Share", WPL_VALUE_PERCENT, WPL_TABLE_OPTIONAL},
  };
  WplTable *table = wpl_table_new ("kernels", "Kernels", columns, G_N_ELEMENTS (columns));

  WPL_TABLE_ADD_ROW (table, wpl_value_text ("矩阵"), wpl_value_integer (-1),
                     wpl_value_duration (1500), wpl_value_percent (0.1));
  WPL_TABLE_ADD_ROW (table, wpl_value_text ("a_rather_long_kernel_name"), wpl_value_integer (2),
                     wpl_value_duration (2000000), wpl_value_none ());
  return table;
}

static void
assert_text (const WplTable *table, WplTextStyle style, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  wpl_table_append_text (text, table, &style);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_table_text (void)
{
  g_autoptr (WplTable) table = new_kernel_table ();

  assert_text (table, (WplTextStyle){0},
               "Kernels\n"
               "  Name                         Total  Share\n"
               "  矩阵                       1.50 µs  10.0%\n"
               "  a_rather_long_kernel_name  2.00 ms      –\n");
  assert_text (table, (WplTextStyle){.width = 26},
               "Kernels\n"
               "  Name               Total\n"
               "  矩阵             1.50 µs\n"
               "  a_rather_…_name  2.00 ms\n");
  assert_text (table, (WplTextStyle){.max_rows = 1, .color = TRUE},
               "\033[1mKernels\033[0m\n"
               "\033[2m  Name    Total  Share\033[0m\n"
               "  矩阵  1.50 µs  10.0%\n"
               "  \033[2m… and 1 more\033[0m\n");
}

static void
test_table_sort (void)
{
  g_autoptr (WplTable) table = new_kernel_table ();

  wpl_table_set_row_data (table, 1, g_strdup ("second"), g_free);
  wpl_table_sort (table, 2, TRUE);
  g_assert_cmpstr (wpl_table_get_row_data (table, 0), ==, "second");
  wpl_table_sort (table, 3, TRUE);
  g_assert_cmpstr (wpl_table_get_value (table, 0, 0).text, ==, "矩阵");
}

static WplReport *
new_report (void)
{
  static const WplTableColumn columns[] = {
      {"name", "Name", WPL_VALUE_TEXT},
      {"advice", "Advice", WPL_VALUE_TEXT, WPL_TABLE_BELOW},
  };
  g_autoptr (WplTable) kernels = new_kernel_table ();
  g_autoptr (WplTable) findings = wpl_table_new ("findings", NULL, columns, G_N_ELEMENTS (columns));
  WplReport *report = wpl_report_new ("run.warp");

  WPL_TABLE_ADD_ROW (findings, wpl_value_text ("=pin"),
                     wpl_value_text ("Allocate the buffer with cudaMallocHost."));
  wpl_report_add_problem (report, "dropped", WPL_REPORT_LOSS, 1200, "The ring was full.");
  wpl_report_add_fact (report, "busy_ns", "GPU busy", wpl_value_duration (5));
  wpl_report_add_fact (report, "count", NULL, wpl_value_count (1000));
  wpl_report_add_fact (report, NULL, "GPU", wpl_value_text ("H100"));
  wpl_report_add_hidden_table (report, kernels);
  wpl_report_add_table (report, findings);
  return report;
}

static void
test_report_text (void)
{
  g_autoptr (WplReport) report = new_report ();
  g_autoptr (GString) text = g_string_new (NULL);

  wpl_report_append_text (text, report, &(WplTextStyle){.width = 34});
  g_assert_cmpstr (text->str, ==,
                   "run.warp\n"
                   "  GPU busy  5 ns\n"
                   "  GPU       H100\n"
                   "\n"
                   "  Name\n"
                   "  =pin\n"
                   "      Allocate the buffer with\n"
                   "      cudaMallocHost.\n"
                   "\n"
                   "Problems\n"
                   "  Data lost  1,200× The ring was\n"
                   "             full.\n");
}

static void
test_report_json (void)
{
  g_autoptr (WplReport) report = new_report ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (JsonNode) expected = json_from_string (
      "{'busy_ns': 5, 'count': 1000,"
      " 'kernels': [{'name': '矩阵', 'id': -1, 'total_ns': 1500, 'share': 0.1},"
      "   {'name': 'a_rather_long_kernel_name', 'id': 2, 'total_ns': 2000000, 'share': null}],"
      " 'findings': [{'name': '=pin', 'advice': 'Allocate the buffer with cudaMallocHost.'}],"
      " 'problems': [{'kind': 'dropped', 'severity': 'loss', 'count': 1200,"
      "               'message': 'The ring was full.'}]}",
      NULL);

  wpl_report_append_json (text, report);

  g_autoptr (JsonNode) actual = json_from_string (text->str, NULL);
  g_assert_true (json_node_equal (actual, expected));
}

static void
test_report_csv (void)
{
  g_autoptr (WplReport) report = new_report ();
  g_autoptr (GString) text = g_string_new (NULL);

  wpl_report_append_csv (text, report);
  g_assert_cmpstr (text->str, ==,
                   "table,name,id,total_ns,share,advice\n"
                   "kernels,矩阵,-1,1500,0.1,\n"
                   "kernels,a_rather_long_kernel_name,2,2000000,,\n"
                   "findings,'=pin,,,,Allocate the buffer with cudaMallocHost.\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/safe", test_safe_text);
  g_test_add_func ("/text/width", test_width);
  g_test_add_func ("/text/wrapping", test_wrapping);
  g_test_add_func ("/text/csv-field", test_csv_field);
  g_test_add_func ("/text/json-reads-back", test_json_reads_back);
  g_test_add_func ("/table/text", test_table_text);
  g_test_add_func ("/table/sort", test_table_sort);
  g_test_add_func ("/report/text", test_report_text);
  g_test_add_func ("/report/json", test_report_json);
  g_test_add_func ("/report/csv", test_report_csv);
  return g_test_run ();
}
