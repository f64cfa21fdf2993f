#include "import/chrome/own-export.h"

static WplJsonValue
find_member (const WplJsonValue *object, const char *name)
{
  WplJsonMember member;
  WplJsonIter iter;

  for (wpl_json_iter_init (&iter, object); wpl_json_iter_next (&iter, &member);) {
    if (wpl_json_equals (&member.name, name))
      return member.value;
  }
  return (WplJsonValue){.text = ""};
}

static int64_t
get_number (const WplJsonValue *object, const char *name, int64_t fallback)
{
  WplJsonValue value = find_member (object, name);
  int64_t number = wpl_json_get_int (&value, fallback);

  return CLAMP (number, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS);
}

static WplId
get_string (WplChrome *chrome, const WplJsonValue *object, const char *name)
{
  WplJsonValue value = find_member (object, name);

  return wpl_texts_intern (chrome->texts, &value);
}

static void
copy_meta (WplChrome *chrome, const char *key, const WplJsonValue *value)
{
  g_autofree char *text = wpl_json_dup_text (value);

  if (*text != '\0')
    wpl_writer_set_meta (chrome->writer, key, text);
}

static void
describe_gpu (WplChrome *chrome, WplChromeProcess *row, const WplJsonValue *facts)
{
  row->role = WPL_ROLE_OWN_GPU;
  row->device = get_number (facts, "device", 0);
  row->ordinal = (int32_t) get_number (facts, "ordinal", 0);
  row->host = get_string (chrome, facts, "host");
}

static void
describe_process (WplChrome *chrome, WplChromeProcess *row, const WplJsonValue *facts)
{
  WplId id = wpl_chrome_get_process_id (chrome, row);
  g_autofree char *clock_key = g_strdup_printf (WPL_META_OF_PROCESS, id, WPL_META_CLOCK);
  WplJsonValue clock = find_member (facts, "clock");
  int64_t rank = get_number (facts, "rank", -1);
  WplProcess process = WPL_PROCESS_INIT;

  process.pid = get_number (facts, "pid", 0);
  process.name = get_string (chrome, facts, "name");
  process.host = get_string (chrome, facts, "host");
  process.rank = (int32_t) CLAMP (rank, -1, INT32_MAX);
  process.clock_shift_ns = get_number (facts, "clockShiftNs", 0);
  process.clock_uncertainty_ns = get_number (facts, "clockUncertaintyNs", 0);
  *wpl_writer_edit_process (chrome->writer, id) = process;
  copy_meta (chrome, clock_key, &clock);
  row->keeps_name = TRUE;
}

static void
read_rows (WplChrome *chrome, const WplJsonValue *list,
           void (*describe) (WplChrome *, WplChromeProcess *, const WplJsonValue *))
{
  WplJsonMember element;
  WplJsonIter iter;

  wpl_json_iter_init (&iter, list);
  while (g_hash_table_size (chrome->processes) < WPL_CHROME_MAX_TRACKS &&
         wpl_json_iter_next (&iter, &element)) {
    WplChromeId pid = {.number = get_number (&element.value, "row", 0)};

    describe (chrome, wpl_chrome_get_process (chrome, pid), &element.value);
  }
}

void
wpl_own_export_read_member (WplChrome *chrome, const WplJsonMember *member)
{
  if (wpl_json_equals (&member->name, "exportedBy") && wpl_json_equals (&member->value, "Warpline"))
    wpl_writer_set_meta (chrome->writer, WPL_META_DERIVED, "export");
  else if (wpl_json_equals (&member->name, "warplineMergedFiles"))
    copy_meta (chrome, WPL_META_MERGED_FILES, &member->value);
  else if (wpl_json_equals (&member->name, "warplineWorldSize"))
    copy_meta (chrome, WPL_META_WORLD_SIZE, &member->value);
  else if (wpl_json_equals (&member->name, "warplineProcesses"))
    read_rows (chrome, &member->value, describe_process);
  else if (wpl_json_equals (&member->name, "warplineGpus"))
    read_rows (chrome, &member->value, describe_gpu);
}

static void
renumber_gpu (gpointer key, gpointer value, gpointer data)
{
  const WplChromeProcess *row = value;
  WplChrome *chrome = data;
  WplId id = row->role == WPL_ROLE_OWN_GPU ? wpl_chrome_find_device (chrome, row->device) : 0;

  if (id != 0) {
    wpl_writer_edit_device (chrome->writer, id)->ordinal = row->ordinal;
    wpl_writer_edit_device (chrome->writer, id)->host = row->host;
  }
}

void
wpl_own_export_finish (WplChrome *chrome)
{
  g_hash_table_foreach (chrome->processes, renumber_gpu, chrome);
}
