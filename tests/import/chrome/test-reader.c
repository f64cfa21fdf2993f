/* The streaming reader alone: which events survive damage, and what is reported. */
#include <sys/mman.h>
#include <unistd.h>

#include "import/chrome/reader.h"

#define BEFORE "{\"traceEvents\": [{\"ph\": \"X\", \"name\": \"a\"},\n"
#define AFTER ",\n{\"ph\": \"X\", \"name\": \"z\"}], \"traceName\": \"end\"}"
#define NO_FAULT (-1)

typedef struct {
  char *names; /* of events, and the "traceName", each followed by | */
  WplFaults faults;
} Result;

static void
clear_result (Result *result)
{
  g_free (result->names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Result, clear_result)

static Result
read_bytes (const char *text, size_t size)
{
  int fd = memfd_create ("json", 0);

  g_assert_cmpint (write (fd, text, size), ==, size);

  Result result = {0};
  g_autoptr (WplSource) source = wpl_source_new (fd, "test", NULL);
  WplImporter importer = {.name = "test", .fd = fd, .source = source};
  g_autoptr (WplJsonReader) reader = wpl_json_reader_new (&importer, &result.faults);
  g_autofree WplJsonEvent *event = g_new (WplJsonEvent, 1);
  GString *names = g_string_new (NULL);
  WplJsonMember member;
  WplJsonRead read;

  while ((read = wpl_json_reader_next (reader, event, &member, NULL)) != WPL_JSON_READ_END) {
    g_assert_cmpint (read, !=, WPL_JSON_READ_ERROR);
    if (read == WPL_JSON_READ_EVENT)
      wpl_json_append_text (names, wpl_json_get (&event->fields, WPL_KEY_NAME));
    else if (member.key == WPL_KEY_TRACE_NAME)
      wpl_json_append_text (names, &member.value);
    else
      continue;
    g_string_append_c (names, '|');
  }
  close (fd);
  result.names = g_string_free (names, FALSE);
  return result;
}

/* The only fault must be `fault`. Returns where it was first seen. */
static int64_t
assert_reads (const char *text, const char *names, int fault)
{
  g_auto (Result) result = read_bytes (text, strlen (text));

  g_assert_cmpstr (result.names, ==, names);
  for (int other = 0; other < WPL_N_FAULTS; other++) {
    if ((result.faults.counts[other] > 0) != (other == fault))
      g_error ("Fault %d was counted %d times in %.300s", other, (int) result.faults.counts[other],
               text);
  }
  return fault == NO_FAULT ? -1 : result.faults.first_offsets[fault];
}

/* The name is tried first, last and in the middle of its event, and as an argument. */
static void
assert_name_survives (const char *raw, const char *decoded, int fault)
{
  static const char *const surroundings[][2] = {
      {"{\"name\": \"", "\", \"ph\": \"X\"}"},
      {"{\"ph\":\"X\",\"name\":\"", "\"}"},
      {"{\n \"ph\": \"X\", \"name\": \"", "\",\n \"args\": {\"n\": 1}\n}"},
  };
  g_autofree char *names = g_strconcat ("a|", decoded, "|z|end|", NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (surroundings); i++) {
    g_autofree char *text =
        g_strconcat (BEFORE, surroundings[i][0], raw, surroundings[i][1], AFTER, NULL);

    assert_reads (text, names, fault);
  }
}

static void
test_layouts (void)
{
  assert_reads ("[{\"name\":\"a\"},{\"name\":\"b\"}]", "a|b|", NO_FAULT);
  assert_reads ("{\"name\":\"run\",\"x\":{\"traceEvents\":1},\"traceEvents\":[{\"name\":\"a\"}]}",
                "a|", NO_FAULT);
  assert_reads ("{\"ph\":\"X\",\"name\":\"a\"}\r\n{\"ph\":\"X\",\"name\":\"b\"}\r\n", "a|b|",
                NO_FAULT);
  assert_reads ("{\"traceEvents\":[{\"name\":\"a\"}]}\n{\"traceEvents\":[{\"name\":\"b\"}]}",
                "a|b|", NO_FAULT);
  assert_reads ("[{\"name\":\"a\"},null]", "a|", NO_FAULT);
  assert_reads ("[{\"name\":\"a\"},\n", "a|", WPL_FAULT_UNCLOSED);
  assert_reads ("{\"traceEvents\":[{\"name\":\"a\"}]", "a|", WPL_FAULT_UNCLOSED);
  assert_reads ("{\"traceEvents\":[{\"name\":\"a\"},", "a|", WPL_FAULT_CUT_SHORT);
}

static void
test_damaged_text (void)
{
  assert_name_survives ("{\\\"a\\\": \\\"é\\\"}\\\\", "{\"a\": \"é\"}\\", NO_FAULT);
  assert_name_survives ("fwd\x01\nline", "fwd�\nline", WPL_REPAIR_CONTROL_BYTES);
  assert_name_survives ("f\xe3\x80", "f��", WPL_REPAIR_UTF8);
  assert_name_survives ("C:\\temp\\new\\users.py", "C:\\temp\\new\\users.py",
                        WPL_REPAIR_BACKSLASHES);
  assert_name_survives ("C:\\temp\\", "C:\\temp\\", WPL_REPAIR_BACKSLASHES);

  static const char *const quoted[] = {
      "loss[\"total\"]", "5\" disk", "\"", "f(\"a\", \"b\")", "{\"op\": \"add\", \"n\": \"2\"}",
  };
  for (size_t i = 0; i < G_N_ELEMENTS (quoted); i++)
    assert_name_survives (quoted[i], quoted[i], WPL_REPAIR_QUOTES);
}

static void
assert_event_survives (const char *event, int fault)
{
  g_autofree char *text = g_strconcat (BEFORE, event, AFTER, NULL);

  assert_reads (text, "a|m|z|end|", fault);
}

static void
test_damaged_syntax (void)
{
  assert_event_survives ("{\"args\":{\"a\":inf,\"b\":[-nan(ind),-Infinity,NaN]},\"name\":\"m\"}",
                         WPL_REPAIR_NOT_FINITE);
  assert_event_survives ("{\"args\":{\"a\":[\"x[\"y\"]\", \"z\"]},\"name\":\"m\"}",
                         WPL_REPAIR_QUOTES);
  assert_event_survives ("{\"name\":\"m\",\"args\":{\"a\":[1,],},}", WPL_REPAIR_PUNCTUATION);
  assert_event_survives ("{\"args\":{\"a\": ,\"b\":default pg},\"name\":\"m\"}",
                         WPL_REPAIR_PUNCTUATION);
  assert_event_survives ("{\"ph\":\"X\" \"name\":\"m\"}", WPL_REPAIR_PUNCTUATION);
  assert_event_survives ("{\"name\":\"m\",\"args\":{\"a\":1}", WPL_REPAIR_PUNCTUATION);
  assert_event_survives ("{\"name\":\"m\",\"args\":{\"a\":[1,2}}", WPL_REPAIR_PUNCTUATION);
  assert_event_survives ("{\"name\":\"m\"}}", WPL_REPAIR_PUNCTUATION);
  assert_reads ("[{\"name\":\"a\"} {\"name\":\"b\"}]", "a|b|", WPL_REPAIR_PUNCTUATION);
  assert_reads ("[{\"name\":\"a\"},]", "a|", WPL_REPAIR_PUNCTUATION);
  assert_reads ("{\"traceEvents\":[{\"name\":\"a\"}, \"traceName\":\"end\"}", "a|end|",
                WPL_REPAIR_PUNCTUATION);
}

static void
test_stray_brackets (void)
{
  assert_reads (BEFORE "{\"ts\":1.5]3,\"dur\":1}" AFTER, "a|z|end|", WPL_FAULT_DAMAGED);
  assert_reads (BEFORE "{\"x\":[1,{\"ph\":\"X\",\"ts\":1,\"name\":\"m\"}" AFTER, "a|m|z|end|",
                WPL_FAULT_DAMAGED);
}

static void
test_lost_events (void)
{
  int64_t offset =
      assert_reads (BEFORE "{\"ph\": \"X\", \"na#%$ \"args\": {\"name\": \"no\"}}" AFTER,
                    "a|z|end|", WPL_FAULT_DAMAGED);

  g_assert_cmpint (offset, ==, strlen (BEFORE));
  assert_reads (BEFORE "{\"ph\":\"X\",\"name\":\"bro{\"ph\":\"X\",\"name\":\"m\"}" AFTER,
                "a|m|z|end|", WPL_FAULT_DAMAGED);
  assert_reads (BEFORE "{\"ph\" 1}], \"traceName\": \"end\"}", "a|end|", WPL_FAULT_DAMAGED);
  assert_reads ("{\"info\": {1: 2}, \"traceEvents\": [{\"name\": \"a\"}]}", "a|",
                WPL_FAULT_DAMAGED);
}

static char *
nest (int depth)
{
  g_autofree char *open = g_strnfill (depth, '[');
  g_autofree char *close = g_strnfill (depth, ']');

  return g_strconcat (BEFORE "{\"name\":\"m\",\"x\":", open, close, "}" AFTER, NULL);
}

static void
test_limits (void)
{
  g_autofree char *deep = nest (WPL_JSON_MAX_DEPTH - 1);
  g_autofree char *too_deep = nest (WPL_JSON_MAX_DEPTH);
  g_autofree char *endless = nest (1000000);
  g_autofree char *filler = g_strnfill (WPL_JSON_MAX_EVENT_BYTES, 'x');
  g_autofree char *large =
      g_strconcat (BEFORE "{\"name\":\"m\",\"x\":\"", filler + 4096, "\"}" AFTER, NULL);
  g_autofree char *too_large =
      g_strconcat (BEFORE "{\"name\":\"m\",\"x\":\"", filler, "\"}" AFTER, NULL);
  g_autofree char *large_member = g_strconcat (
      "{\"traceEvents\":[{\"name\":\"a\"}],\"systemTraceEvents\":\"", filler, "\"}", NULL);

  assert_reads (deep, "a|m|z|end|", NO_FAULT);
  assert_reads (too_deep, "a|z|end|", WPL_FAULT_TOO_DEEP);
  assert_reads (endless, "a|z|end|", WPL_FAULT_TOO_DEEP);
  assert_reads (large, "a|m|z|end|", NO_FAULT);
  assert_reads (too_large, "a|z|end|", WPL_FAULT_TOO_LARGE);
  assert_reads (large_member, "a|", NO_FAULT);
}

/* Every one of these starts a guess that runs to the end of the file. */
static void
test_endless_guesses_are_given_up (void)
{
  g_autoptr (GString) text = g_string_new ("[");

  for (int i = 0; i < 100000; i++)
    g_string_append (
        text, "{\"name\":"
              "\"a\"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx");

  g_auto (Result) result = read_bytes (text->str, text->len);
  g_assert_cmpint (result.faults.counts[WPL_FAULT_GAVE_UP], ==, 1);
}

static void
append_space (GString *text)
{
  while (g_test_rand_int_range (0, 3) == 0)
    g_string_append_c (text, " \n\t\r"[g_test_rand_int_range (0, 4)]);
}

/* Members come in a random order, with random white space. */
static void
append_event (GString *text, int number)
{
  g_autofree char *name = g_strdup_printf ("\"n%d\"", number);
  const char *members[][2] = {
      {"\"name\"", name},
      {"\"ph\"", "\"X\""},
      {"\"ts\"", "1.5e3"},
      {"\"dur\"", "12.25"},
      {"\"args\"", "{\"name\": \"}\\\"\", \"d\": [[1, 2], [], null]}"},
  };
  int first = g_test_rand_int_range (0, G_N_ELEMENTS (members));

  for (size_t i = 0; i < G_N_ELEMENTS (members); i++) {
    const char **member = members[(first + i) % G_N_ELEMENTS (members)];
    const char *tokens[] = {i == 0 ? "{" : ",", member[0], ":", member[1]};

    for (size_t j = 0; j < G_N_ELEMENTS (tokens); j++)
      append_space (g_string_append (text, tokens[j]));
  }
  g_string_append_c (text, '}');
}

static void
test_events_across_windows (void)
{
  g_autoptr (GString) text = g_string_new ("{\"traceEvents\":[");
  g_autoptr (GString) names = g_string_new (NULL);

  for (int i = 0; i < 30000; i++) {
    append_event (g_string_append (text, i > 0 ? "," : ""), i);
    g_string_append_printf (names, "n%d|", i);
  }
  assert_reads (g_string_append (text, "]}")->str, names->str, NO_FAULT);
}

static void
test_cut_anywhere (void)
{
  g_autoptr (GString) text = g_string_new ("{\"traceEvents\":[");
  g_autoptr (GString) names = g_string_new (NULL);

  for (int i = 0; i < 5; i++) {
    size_t start = text->len;

    append_event (g_string_append (text, i > 0 ? "," : ""), i);
    for (size_t size = start; size < text->len; size++) {
      g_auto (Result) result = read_bytes (text->str, size);

      g_assert_cmpstr (result.names, ==, names->str);
      g_assert_cmpint (result.faults.counts[WPL_FAULT_CUT_SHORT] +
                           result.faults.counts[WPL_FAULT_DAMAGED],
                       >, 0);
    }
    g_string_append_printf (names, "n%d|", i);
  }
}

/* Whatever happens to one event, it may take along no more than its next neighbour. */
static void
test_damage_stays_local (void)
{
  for (int round = 0; round < 2000; round++) {
    g_autoptr (GString) text = g_string_new (BEFORE);
    int start = (int) text->len;

    append_event (text, 1);
    for (int i = g_test_rand_int_range (1, 4); i > 0; i--)
      text->str[g_test_rand_int_range (start, (int) text->len)] =
          "\"\\{}[],:\0\xff x"[g_test_rand_int_range (0, 12)];
    append_event (g_string_append_c (text, ','), 2);
    append_event (g_string_append_c (text, ','), 3);
    g_string_append (text, AFTER);

    g_auto (Result) result = read_bytes (text->str, text->len);
    if (!g_str_has_prefix (result.names, "a|") || !g_str_has_suffix (result.names, "|n3|z|end|"))
      g_error ("Read %s from %s", result.names, text->str);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chrome/reader/layouts", test_layouts);
  g_test_add_func ("/chrome/reader/damaged-text", test_damaged_text);
  g_test_add_func ("/chrome/reader/damaged-syntax", test_damaged_syntax);
  g_test_add_func ("/chrome/reader/stray-brackets", test_stray_brackets);
  g_test_add_func ("/chrome/reader/lost-events", test_lost_events);
  g_test_add_func ("/chrome/reader/limits", test_limits);
  g_test_add_func ("/chrome/reader/endless-guesses", test_endless_guesses_are_given_up);
  g_test_add_func ("/chrome/reader/events-across-windows", test_events_across_windows);
  g_test_add_func ("/chrome/reader/cut-anywhere", test_cut_anywhere);
  g_test_add_func ("/chrome/reader/damage-stays-local", test_damage_stays_local);
  return g_test_run ();
}
