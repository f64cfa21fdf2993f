/* The streaming JSON reader alone, which runs far faster than a whole import. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "import/chrome/reader.h"

static void
visit (const WplJsonValue *value, int depth)
{
  g_autofree char *text = wpl_json_dup_text (value);
  WplJsonMember member;
  WplJsonIter iter;
  int64_t ns;
  double number;

  g_assert_cmpint (depth, <=, WPL_JSON_MAX_DEPTH + 1);
  g_assert_true (g_utf8_validate (text, -1, NULL));
  if (wpl_json_to_scaled (value, 3, &ns) && wpl_json_to_double (value, &number))
    g_assert_cmpfloat_with_epsilon ((double) ns, number * 1000, 1 + ABS (number) * 1e-9);
  for (wpl_json_iter_init (&iter, value); wpl_json_iter_next (&iter, &member);)
    visit (&member.value, depth + 1);
}

static void
visit_object (const WplJsonObject *object)
{
  for (unsigned i = 0; i < object->n_members; i++) {
    visit (&object->members[i].name, 1);
    visit (&object->members[i].value, 1);
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd = memfd_create ("json", 0);

  g_assert_cmpint (write (fd, data, size), ==, size);

  g_autoptr (WplSource) source = wpl_source_new (fd, "input", NULL);
  WplImporter importer = {.name = "input", .fd = fd, .source = source};
  WplFaults faults = {0};
  g_autoptr (WplJsonReader) reader = wpl_json_reader_new (&importer, &faults);
  WplJsonMember member;
  WplJsonEvent event;

  for (;;) {
    WplJsonRead read = wpl_json_reader_next (reader, &event, &member, NULL);

    if (read == WPL_JSON_READ_MEMBER) {
      visit (&member.value, 1);
    } else if (read == WPL_JSON_READ_EVENT) {
      visit_object (&event.fields);
      visit_object (&event.args);
    } else {
      break;
    }
  }
  close (fd);
  return 0;
}
