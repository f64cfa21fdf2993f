/* Reads Chrome trace JSON: offers each event to the dialects, and keeps the rest as plain tracks.
 */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "import/chrome/generic.h"
#include "import/chrome/kineto.h"
#include "import/chrome/own-export.h"
#include "import/chrome/reader.h"
#include "import/chrome/rocprof.h"
#include "import/chrome/tensorflow.h"

/* "ts" and "dur" are microseconds, whatever "displayTimeUnit" says. */
#define NS_DIGITS_PER_US 3

/* A clock that reads more than this (September 2001) counts from 1970. */
#define WALL_CLOCK_NS INT64_C (1000000000000000000)

typedef struct {
  WplChrome *chrome;
  WplKineto *kineto;
  WplGeneric *generic;
  gboolean has_phases;
  gboolean has_late_names;
  gboolean has_base_time;
  gboolean is_rocprofiler_sdk;
} Import;

static gboolean
read_time (const WplChrome *chrome, WplKey key, int64_t *ns)
{
  return wpl_json_to_scaled (wpl_chrome_field (chrome, key), NS_DIGITS_PER_US, ns) &&
         *ns >= -WPL_TIME_LIMIT_NS && *ns <= WPL_TIME_LIMIT_NS;
}

/* Returns whether the name would have changed how earlier events were read. */
static gboolean
read_metadata (WplChrome *chrome)
{
  const WplJsonValue *kind = wpl_chrome_field (chrome, WPL_KEY_NAME);
  const WplJsonValue *name = wpl_chrome_arg (chrome, WPL_KEY_NAME);

  if (wpl_json_equals (kind, "process_name")) {
    WplChromeProcess *process = wpl_chrome_get_thread (chrome)->process;
    WplChromeRole old_role = process->role;

    process->name = wpl_texts_intern (chrome->texts, name);
    wpl_tensorflow_assign_role (process, name);
    wpl_rocprof_assign_role (process, name);
    return process->has_intervals && process->role != old_role;
  }
  if (wpl_json_equals (kind, "thread_name")) {
    WplChromeThread *thread = wpl_chrome_get_thread (chrome);
    g_autofree char *old_name = thread->name;

    thread->name = wpl_json_dup_text (name);
    return thread->has_intervals && old_name == NULL && thread->process->role == WPL_ROLE_XLA_GPU;
  }
  return FALSE;
}

static void
read_interval (Import *import)
{
  WplChrome *chrome = import->chrome;
  const WplJsonValue *duration = wpl_chrome_field (chrome, WPL_KEY_DUR);
  int64_t duration_ns;

  if (!read_time (chrome, WPL_KEY_DUR, &duration_ns) || duration_ns < 0 ||
      chrome->start_ns + duration_ns > WPL_TIME_LIMIT_NS) {
    if (chrome->source == NULL &&
        (duration->type == WPL_JSON_ABSENT || wpl_json_equals (duration, "-1")))
      wpl_generic_read_unfinished (import->generic);
    else
      wpl_chrome_add_fault (chrome, WPL_FAULT_NO_TIME);
    return;
  }

  chrome->end_ns = chrome->start_ns + duration_ns;
  if (wpl_kineto_read_interval (import->kineto))
    return;

  WplChromeThread *thread = wpl_chrome_get_thread (chrome);

  thread->has_intervals = thread->process->has_intervals = TRUE;
  if (!wpl_tensorflow_read_interval (chrome, thread) && !wpl_rocprof_read_interval (chrome, thread))
    wpl_generic_read_whole (import->generic, WPL_KIND_GENERIC);
}

static void
read_timed_event (Import *import, char phase)
{
  switch (phase) {
  case 'X':
    read_interval (import);
    break;
  case 'B':
    wpl_generic_read_begin (import->generic);
    break;
  case 'E':
    wpl_generic_read_end (import->generic);
    break;
  case 'b':
  case 'S':
    wpl_generic_read_async_begin (import->generic);
    break;
  case 'e':
  case 'F':
    wpl_generic_read_async_end (import->generic);
    break;
  case 'C':
    wpl_generic_read_counter (import->generic);
    break;
  default:
    if (!wpl_kineto_read_instant (import->kineto))
      wpl_generic_read_whole (import->generic, WPL_KIND_MARK);
  }
}

static void
read_event (Import *import)
{
  static const char timed_phases[] = "XBEbSeFCiInRTp";
  WplChrome *chrome = import->chrome;
  const WplJsonValue *ph = wpl_chrome_field (chrome, WPL_KEY_PH);
  const char *phase = ph->size == 1 ? ph->text : "?";

  if (chrome->json.fields.n_members == 0)
    return; /* writers use {} to spare themselves a comma */
  import->has_phases |= ph->size == 1;

  if (*phase == 's' || *phase == 't' || *phase == 'f') {
    wpl_chrome_add_fault (chrome, WPL_FAULT_FLOWS);
  } else if (*phase == 'M') {
    import->has_late_names |= read_metadata (chrome);
  } else if (memchr (timed_phases, *phase, sizeof timed_phases - 1) == NULL) {
    wpl_chrome_add_fault (chrome, WPL_FAULT_UNKNOWN_PHASE);
  } else if (read_time (chrome, WPL_KEY_TS, &chrome->start_ns)) {
    chrome->end_ns = chrome->start_ns;
    read_timed_event (import, *phase);
  } else {
    wpl_chrome_add_fault (chrome, WPL_FAULT_NO_TIME);
  }
}

static void
read_member (Import *import, const WplJsonMember *member)
{
  import->is_rocprofiler_sdk |= member->key == WPL_KEY_ROCPROFILER_SDK;
  import->has_base_time |= member->key == WPL_KEY_BASE_TIME;
  wpl_kineto_read_member (import->kineto, member);
  wpl_own_export_read_member (import->chrome, member);
}

/* A sound trace without events opens. */
static gboolean
check_empty_result (const Import *import, gboolean found_events, const char *name, GError **error)
{
  g_autofree char *loss = wpl_faults_describe_loss (&import->chrome->faults);
  gboolean looks_like_trace = found_events || import->has_phases;

  if (import->is_rocprofiler_sdk)
    return wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, name,
                            _ ("it is rocprofv3’s own JSON, not a Chrome trace. Open the JSON that "
                               "rocprof 1 or PyTorch’s profiler writes."));
  if (loss != NULL && (looks_like_trace || import->chrome->faults.counts[WPL_FAULT_CUT_SHORT] > 0))
    return wpl_import_fail (error, WPL_ERROR_DAMAGED, name, _ ("no event in it could be read. %s"),
                            loss);
  if (looks_like_trace)
    return TRUE;
  return wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, name,
                          _ ("it is JSON, but has no “traceEvents”. Open a Chrome trace, such as "
                             "the file that PyTorch’s export_chrome_trace() writes."));
}

static void
finish (Import *import)
{
  WplChrome *chrome = import->chrome;

  wpl_kineto_finish (import->kineto);
  wpl_own_export_finish (chrome);
  wpl_generic_finish (import->generic);
  wpl_chrome_finish (chrome);

  wpl_writer_set_meta (chrome->writer, WPL_META_SOURCE,
                       chrome->source != NULL ? chrome->source : "Chrome trace");
  if (!import->has_base_time && chrome->first_ns > WALL_CLOCK_NS)
    wpl_writer_set_meta (chrome->writer, WPL_META_EPOCH_NS, "0");
  /* PyTorch's flows only repeat its correlations. */
  if (wpl_kineto_is_recognised (import->kineto))
    chrome->faults.counts[WPL_FAULT_FLOWS] = 0;
}

static gboolean
check_track_count (const WplChrome *chrome, const char *name, GError **error)
{
  return !chrome->has_too_many_tracks ||
         wpl_import_fail (error, WPL_ERROR_LIMIT, name,
                          _ ("it has more than %d threads, streams and counters. Record a "
                             "shorter part of the run."),
                          WPL_CHROME_MAX_TRACKS);
}

/* A pass of its own, for a file whose names follow the events that they explain. */
static gboolean
read_names (WplChrome *chrome, WplImporter *importer, GError **error)
{
  WplFaults faults = {0}; /* the next pass meets them again */
  g_autoptr (WplJsonReader) reader = wpl_json_reader_new (importer, &faults);
  WplJsonMember member;
  WplJsonRead read;

  while ((read = wpl_json_reader_next (reader, &chrome->json, &member, error)) !=
         WPL_JSON_READ_END) {
    if (read == WPL_JSON_READ_ERROR || !check_track_count (chrome, importer->name, error))
      return FALSE;
    if (read == WPL_JSON_READ_EVENT && wpl_json_equals (wpl_chrome_field (chrome, WPL_KEY_PH), "M"))
      read_metadata (chrome);
  }
  wpl_source_rewind (importer->source);
  return TRUE;
}

gboolean
wpl_read_chrome (WplImporter *importer, GError **error)
{
  g_autoptr (WplChrome) chrome = wpl_chrome_new (importer->writer);
  g_autoptr (WplKineto) kineto = wpl_kineto_new (chrome);
  g_autoptr (WplGeneric) generic = wpl_generic_new (chrome);
  g_autoptr (WplJsonReader) reader = wpl_json_reader_new (importer, &chrome->faults);
  Import import = {chrome, kineto, generic};
  WplJsonMember member;
  WplJsonRead read;

  if (importer->is_second_try && !read_names (chrome, importer, error))
    return FALSE;
  while ((read = wpl_json_reader_next (reader, &chrome->json, &member, error)) !=
         WPL_JSON_READ_END) {
    chrome->offset = wpl_json_reader_get_offset (reader);
    if (read == WPL_JSON_READ_ERROR)
      return FALSE;
    if (read == WPL_JSON_READ_EVENT)
      read_event (&import);
    else
      read_member (&import, &member);
    if (!check_track_count (chrome, importer->name, error))
      return FALSE;
    if (import.has_late_names && !importer->is_second_try) {
      importer->wants_second_try = TRUE;
      return TRUE;
    }
  }

  finish (&import);
  if (chrome->n_events == 0 &&
      !check_empty_result (&import, wpl_json_reader_found_events (reader), importer->name, error))
    return FALSE;
  wpl_faults_report (&chrome->faults, importer);
  return TRUE;
}
