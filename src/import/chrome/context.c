#include "import/chrome/context.h"

#define MAX_WORK_AT_ZERO 4096
#define FAR_FROM_ZERO_NS (INT64_C (600) * 1000 * 1000 * 1000)

typedef struct {
  WplEvent event;
  int64_t offset;
} HeldEvent;

static guint
hash_id (gconstpointer key)
{
  const WplChromeId *id = key;

  return g_int64_hash (&id->number) + id->label * 0x9e3779b1U;
}

static gboolean
ids_are_equal (gconstpointer first, gconstpointer second)
{
  const WplChromeId *a = first;
  const WplChromeId *b = second;

  return a->number == b->number && a->label == b->label;
}

static guint
hash_thread (gconstpointer key)
{
  const WplChromeThread *thread = key;

  return hash_id (&thread->pid) * 65599U + hash_id (&thread->tid);
}

static gboolean
threads_are_equal (gconstpointer first, gconstpointer second)
{
  const WplChromeThread *a = first;
  const WplChromeThread *b = second;

  return ids_are_equal (&a->pid, &b->pid) && ids_are_equal (&a->tid, &b->tid);
}

static void
free_thread (gpointer data)
{
  WplChromeThread *thread = data;

  g_clear_pointer (&thread->open, g_array_unref);
  g_free (thread->name);
  g_free (thread);
}

WplChrome *
wpl_chrome_new (WplWriter *writer)
{
  WplChrome *chrome = g_new0 (WplChrome, 1);

  chrome->writer = writer;
  chrome->texts = wpl_texts_new (writer);
  chrome->processes = g_hash_table_new_full (hash_id, ids_are_equal, NULL, g_free);
  chrome->threads = g_hash_table_new (hash_thread, threads_are_equal);
  chrome->thread_list = g_ptr_array_new_with_free_func (free_thread);
  chrome->devices = g_hash_table_new (NULL, NULL);
  chrome->work_at_zero = g_array_new (FALSE, FALSE, sizeof (HeldEvent));
  chrome->first_ns = INT64_MAX;
  chrome->last_ns = INT64_MIN;
  return chrome;
}

void
wpl_chrome_free (WplChrome *chrome)
{
  wpl_texts_free (chrome->texts);
  g_hash_table_unref (chrome->processes);
  g_hash_table_unref (chrome->threads);
  g_ptr_array_unref (chrome->thread_list);
  g_hash_table_unref (chrome->devices);
  g_array_unref (chrome->work_at_zero);
  g_free (chrome);
}

void
wpl_chrome_add_fault (WplChrome *chrome, WplFault fault)
{
  wpl_faults_add (&chrome->faults, fault, chrome->offset);
}

WplId
wpl_chrome_intern_name (WplChrome *chrome)
{
  return wpl_texts_intern (chrome->texts, wpl_chrome_field (chrome, WPL_KEY_NAME));
}

WplId
wpl_chrome_intern_detail (WplChrome *chrome, WplKeyFlags omitted)
{
  WplId detail;

  if (!wpl_texts_intern_detail (chrome->texts, &chrome->json.args, omitted, &detail))
    wpl_chrome_add_fault (chrome, WPL_FAULT_DETAILS);
  return detail;
}

WplChromeProcess *
wpl_chrome_get_process (WplChrome *chrome, WplChromeId pid)
{
  WplChromeProcess *process = g_hash_table_lookup (chrome->processes, &pid);

  if (process == NULL) {
    process = g_new0 (WplChromeProcess, 1);
    process->pid = pid;
    process->name = pid.label;
    g_hash_table_insert (chrome->processes, &process->pid, process);
  }
  return process;
}

static WplChromeId
read_id (WplChrome *chrome, WplKey key)
{
  const WplJsonValue *value = wpl_chrome_field (chrome, key);
  int64_t number;

  if (wpl_json_to_scaled (value, 0, &number))
    return (WplChromeId){.number = number};
  return (WplChromeId){.label = wpl_texts_intern (chrome->texts, value)};
}

WplChromeThread *
wpl_chrome_get_thread (WplChrome *chrome)
{
  WplChromeId pid = read_id (chrome, WPL_KEY_PID);
  WplChromeId tid = read_id (chrome, WPL_KEY_TID);
  WplChromeThread *thread = chrome->last_thread;

  if (thread != NULL && ids_are_equal (&thread->pid, &pid) && ids_are_equal (&thread->tid, &tid))
    return thread;

  WplChromeThread probe = {.pid = pid, .tid = tid};
  thread = g_hash_table_lookup (chrome->threads, &probe);
  if (thread == NULL) {
    thread = g_memdup2 (&probe, sizeof probe);
    thread->process = wpl_chrome_get_process (chrome, pid);
    g_hash_table_add (chrome->threads, thread);
    g_ptr_array_add (chrome->thread_list, thread);
    chrome->has_too_many_tracks |= chrome->thread_list->len > WPL_CHROME_MAX_TRACKS;
  }
  chrome->last_thread = thread;
  return thread;
}

static WplId
add_process (WplChrome *chrome, int64_t pid)
{
  WplProcess process = WPL_PROCESS_INIT;

  process.pid = pid;
  chrome->n_processes = wpl_writer_add_process (chrome->writer, &process);
  return chrome->n_processes;
}

WplId
wpl_chrome_get_process_id (WplChrome *chrome, WplChromeProcess *process)
{
  if (process->id == 0)
    process->id = add_process (chrome, process->pid.number);
  return process->id;
}

WplId
wpl_chrome_get_owner (WplChrome *chrome)
{
  if (chrome->owner == 0) {
    chrome->owner = add_process (chrome, 0);
    chrome->owner_is_unclaimed = TRUE;
  }
  return chrome->owner;
}

void
wpl_chrome_set_owner (WplChrome *chrome, WplChromeProcess *process)
{
  if (process->id == 0 && chrome->owner_is_unclaimed) {
    process->id = chrome->owner;
    wpl_writer_edit_process (chrome->writer, process->id)->pid = process->pid.number;
  }
  chrome->owner = wpl_chrome_get_process_id (chrome, process);
  chrome->owner_is_unclaimed = FALSE;
}

void
wpl_chrome_merge_into_owner (WplChrome *chrome, WplChromeProcess *process)
{
  if (process->id == 0) {
    process->id = wpl_chrome_get_owner (chrome);
    process->is_alias = TRUE;
  }
}

WplId
wpl_chrome_find_device (WplChrome *chrome, int64_t ordinal)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (chrome->devices, GINT_TO_POINTER ((int) ordinal)));
}

WplId
wpl_chrome_get_device (WplChrome *chrome, int64_t ordinal)
{
  WplId id = wpl_chrome_find_device (chrome, ordinal);

  if (id == 0) {
    id = wpl_writer_add_device (chrome->writer, &(WplDevice){.ordinal = (int32_t) ordinal});
    g_hash_table_insert (chrome->devices, GINT_TO_POINTER ((int) ordinal), GUINT_TO_POINTER (id));
  }
  return id;
}

WplId
wpl_chrome_intern_track (WplChrome *chrome, const WplTrack *track)
{
  WplId id = wpl_writer_intern_track (chrome->writer, track);

  chrome->has_too_many_tracks |= id > WPL_CHROME_MAX_TRACKS;
  return id;
}

static int64_t
get_native_id (const WplChromeThread *thread)
{
  return thread->tid.label != 0 ? -1 - (int64_t) thread->tid.label : thread->tid.number;
}

WplId
wpl_chrome_get_thread_track (WplChrome *chrome, WplChromeThread *thread, WplTrackKind kind)
{
  if (thread->tracks[kind] == 0) {
    WplTrack track = {
        .kind = kind,
        .process = wpl_chrome_get_process_id (chrome, thread->process),
        .native_id = get_native_id (thread),
        .name = thread->tid.label,
    };

    thread->tracks[kind] = wpl_chrome_intern_track (chrome, &track);
  }
  return thread->tracks[kind];
}

void
wpl_chrome_write (WplChrome *chrome, const WplEvent *event)
{
  chrome->n_events++;
  chrome->first_ns = MIN (chrome->first_ns, event->start_ns);
  chrome->last_ns = MAX (chrome->last_ns, event->end_ns);
  wpl_writer_add_event (chrome->writer, event);
}

static void
complete (WplChrome *chrome, const WplSite *site, WplEvent *event)
{
  event->site = wpl_writer_intern_site (chrome->writer, site);
  event->start_ns = chrome->start_ns;
  event->end_ns = chrome->end_ns;
}

void
wpl_chrome_add (WplChrome *chrome, const WplSite *site, WplEvent *event)
{
  complete (chrome, site, event);
  wpl_chrome_write (chrome, event);
}

void
wpl_chrome_add_named (WplChrome *chrome, WplKind kind, WplId name, WplEvent *event)
{
  size_t slot = name % G_N_ELEMENTS (chrome->sites);

  if (chrome->sites[slot].id == 0 || chrome->sites[slot].name != name ||
      chrome->sites[slot].kind != kind) {
    chrome->sites[slot].kind = kind;
    chrome->sites[slot].name = name;
    chrome->sites[slot].id = wpl_writer_intern_site (chrome->writer, &(WplSite){kind, name});
  }
  event->site = chrome->sites[slot].id;
  event->start_ns = chrome->start_ns;
  event->end_ns = chrome->end_ns;
  wpl_chrome_write (chrome, event);
}

void
wpl_chrome_add_sample (WplChrome *chrome, const WplTrack *counter, double value)
{
  WplEvent event = {.track = wpl_chrome_intern_track (chrome, counter)};

  wpl_event_set_value (&event, value);
  wpl_chrome_add_named (chrome, WPL_KIND_SAMPLE, counter->label, &event);
}

static void
name_transfer (WplChrome *chrome, WplSite *site)
{
  char name[32] = "Memset";

  if (site->kind == WPL_KIND_MEMCPY) {
    g_strlcpy (name, "Memcpy ", sizeof name);
    g_strlcat (name, wpl_copy_kind_get_id (site->copy_kind), sizeof name);
  }
  site->name = wpl_writer_intern_string (chrome->writer, name);
}

void
wpl_chrome_add_gpu_work (WplChrome *chrome, WplSite *site, WplEvent *event)
{
  if (site->kind != WPL_KIND_KERNEL)
    name_transfer (chrome, site);
  complete (chrome, site, event);

  if (event->start_ns != 0)
    wpl_chrome_write (chrome, event);
  else if (chrome->work_at_zero->len < MAX_WORK_AT_ZERO)
    g_array_append_vals (chrome->work_at_zero, &(HeldEvent){*event, chrome->offset}, 1);
  else
    wpl_chrome_add_fault (chrome, WPL_FAULT_UNTIMED_WORK);
}

/* CUPTI gives time 0 to what it could not time, but a trace may also really start at 0. */
static void
settle_work_at_zero (WplChrome *chrome)
{
  gboolean starts_far_away = chrome->n_events > 0 && chrome->first_ns > FAR_FROM_ZERO_NS;

  for (guint i = 0; i < chrome->work_at_zero->len; i++) {
    const HeldEvent *held = &g_array_index (chrome->work_at_zero, HeldEvent, i);

    if (starts_far_away || held->event.end_ns == 0)
      wpl_faults_add (&chrome->faults, WPL_FAULT_UNTIMED_WORK, held->offset);
    else
      wpl_chrome_write (chrome, &held->event);
  }
}

static gboolean
has_tracks (const WplChromeThread *thread)
{
  for (int kind = 0; kind < WPL_N_TRACK_KINDS; kind++) {
    if (thread->tracks[kind] != 0)
      return TRUE;
  }
  return FALSE;
}

void
wpl_chrome_finish (WplChrome *chrome)
{
  settle_work_at_zero (chrome);
  for (guint i = 0; i < chrome->thread_list->len; i++) {
    const WplChromeThread *thread = chrome->thread_list->pdata[i];
    const WplChromeProcess *process = thread->process;

    if (process->id != 0 && !process->is_alias && !process->keeps_name)
      wpl_writer_edit_process (chrome->writer, process->id)->name = process->name;
    if (thread->name != NULL && has_tracks (thread))
      wpl_writer_name_thread (chrome->writer, process->id, get_native_id (thread), thread->name);
  }
}
