#include "import/chrome/kineto.h"

#include "import/chrome/kineto-memory.h"
#include "import/chrome/kineto-metadata.h"
#include "import/chrome/kineto-syncs.h"
#include "import/chrome/transfer.h"

#define SOURCE "PyTorch profiler"

struct WplKineto {
  WplChrome *chrome;
  WplKinetoSyncs *syncs;
  WplKinetoMetadata metadata;
  WplKinetoMemory memory;
  gboolean is_recognised;
  WplId caller;          /* the process of the latest API call */
  gboolean has_callers;  /* several */
  gboolean names_owners; /* GPU work has a "process" argument, as in our own exports */
};

typedef struct Category Category;

struct Category {
  const char *name;
  size_t size;
  void (*read) (WplKineto *kineto, const Category *category);
  WplKind kind;
  WplTrackKind track;
  /* Other producers use some of these words too. Such a category counts only with this argument,
   * or in a file already recognised. */
  WplKey proof;
};

WplKineto *
wpl_kineto_new (WplChrome *chrome)
{
  WplKineto *kineto = g_new0 (WplKineto, 1);

  kineto->chrome = chrome;
  kineto->syncs = wpl_kineto_syncs_new (chrome);
  return kineto;
}

void
wpl_kineto_free (WplKineto *kineto)
{
  wpl_kineto_syncs_free (kineto->syncs);
  wpl_kineto_metadata_clear (&kineto->metadata);
  g_free (kineto);
}

static void
recognise (WplKineto *kineto)
{
  kineto->is_recognised = TRUE;
  kineto->chrome->source = SOURCE;
}

gboolean
wpl_kineto_is_recognised (const WplKineto *kineto)
{
  return kineto->is_recognised;
}

static WplEvent
start_event (WplChrome *chrome)
{
  WplEvent event = {.correlation = wpl_chrome_id_arg (chrome, WPL_KEY_CORRELATION)};
  WplKey key = wpl_chrome_has_arg (chrome, WPL_KEY_EXTERNAL_ID) ? WPL_KEY_EXTERNAL_ID
                                                                : WPL_KEY_OLD_EXTERNAL_ID;
  uint64_t external = wpl_chrome_id_arg (chrome, key);

  /* In 2023, Kineto wrote the correlation here, which would point to an unrelated operator. */
  if (external != event.correlation)
    event.fields[WPL_FIELD_EXTERNAL] = (int64_t) external;
  return event;
}

static WplChromeThread *
get_host_thread (WplChrome *chrome)
{
  WplChromeThread *thread = wpl_chrome_get_thread (chrome);
  WplChromeProcess *process = thread->process;

  /* Python threads that were idle throughout are given pid 0. */
  if (process->pid.number == 0 && process->pid.label == 0)
    wpl_chrome_merge_into_owner (chrome, process);
  else if (!process->is_alias)
    wpl_chrome_set_owner (chrome, process);
  return thread;
}

/* With its address, "<built-in method add of Tensor object at 0x7f01>" is a new name every time. */
static WplId
intern_frame_name (WplChrome *chrome)
{
  static const char marker[] = " at 0x";
  WplJsonValue name = *wpl_chrome_field (chrome, WPL_KEY_NAME);
  char shortened[256];

  if (name.size < sizeof shortened && wpl_json_has_prefix (&name, "<built-in ")) {
    WplJsonValue address = wpl_json_after (&name, marker);

    if (address.type != WPL_JSON_ABSENT) {
      name.size -= address.size + strlen (marker);
      name.text = memcpy (shortened, name.text, name.size);
      shortened[name.size++] = '>';
    }
  }
  return wpl_texts_intern (chrome->texts, &name);
}

static void
read_host_interval (WplKineto *kineto, const Category *category)
{
  WplChrome *chrome = kineto->chrome;
  WplId name = category->kind == WPL_KIND_PYTHON ? intern_frame_name (chrome)
                                                 : wpl_chrome_intern_name (chrome);
  WplEvent event = start_event (chrome);

  event.track = wpl_chrome_get_thread_track (chrome, get_host_thread (chrome), category->track);
  event.fields[WPL_FIELD_DETAIL] = wpl_chrome_intern_detail (chrome, WPL_KEY_NOT_DETAIL);
  wpl_chrome_add_named (chrome, category->kind, name, &event);
}

/* ROCm lists a call's pointers among its arguments; they would make every detail different. */
static void
read_call (WplKineto *kineto, const Category *category)
{
  WplChrome *chrome = kineto->chrome;
  WplChromeThread *thread = get_host_thread (chrome);
  WplId name = wpl_chrome_intern_name (chrome);
  WplEvent event = start_event (chrome);

  event.track = wpl_chrome_get_thread_track (chrome, thread, category->track);
  wpl_chrome_add_named (chrome, category->kind, name, &event);
  wpl_kineto_syncs_read_call (kineto->syncs, thread->process->id, event.correlation);
  kineto->has_callers |= kineto->caller != 0 && kineto->caller != thread->process->id;
  kineto->caller = thread->process->id;
}

static void
read_overhead (WplKineto *kineto, const Category *category)
{
  WplChrome *chrome = kineto->chrome;
  WplTrack track = {.kind = category->track};
  WplId name = wpl_chrome_intern_name (chrome);

  /* Kineto gives overhead pid -1, and our own exports give it its thread. */
  if (wpl_json_get_int (wpl_chrome_field (chrome, WPL_KEY_PID), -1) > 0) {
    read_host_interval (kineto, category);
    return;
  }
  track.process = wpl_chrome_get_owner (chrome);
  wpl_chrome_add_named (chrome, category->kind, name,
                        &(WplEvent){.track = wpl_chrome_intern_track (chrome, &track)});
}

static int64_t
read_stream_id (const WplChrome *chrome)
{
  const WplJsonValue *tid = wpl_chrome_field (chrome, WPL_KEY_TID);
  int64_t stream;

  if (wpl_json_to_scaled (wpl_chrome_arg (chrome, WPL_KEY_STREAM), 0, &stream) ||
      wpl_json_to_scaled (tid, 0, &stream))
    return stream;
  return wpl_json_int_after (tid, "stream ", 0);
}

static WplId
read_owner (WplKineto *kineto)
{
  WplChrome *chrome = kineto->chrome;

  if (wpl_chrome_has_arg (chrome, WPL_KEY_PROCESS)) {
    WplChromeId owner = {.number = wpl_chrome_int_arg (chrome, WPL_KEY_PROCESS, 0)};

    wpl_chrome_set_owner (chrome, wpl_chrome_get_process (chrome, owner));
    kineto->names_owners = TRUE;
  }
  return wpl_chrome_get_owner (chrome);
}

static WplTrack
describe_gpu_track (WplKineto *kineto, WplTrackKind kind)
{
  WplChrome *chrome = kineto->chrome;
  int64_t pid = wpl_json_get_int (wpl_chrome_field (chrome, WPL_KEY_PID), 0);

  return (WplTrack){
      .kind = kind,
      .process = read_owner (kineto),
      .device = wpl_chrome_get_device (chrome, wpl_chrome_int_arg (chrome, WPL_KEY_DEVICE, pid)),
      .context = wpl_json_get_uint32 (wpl_chrome_arg (chrome, WPL_KEY_CONTEXT)),
      .native_id = read_stream_id (chrome),
  };
}

static void
read_dimensions (const WplJsonValue *list, uint32_t dimensions[3])
{
  WplJsonMember member;
  WplJsonIter iter;

  wpl_json_iter_init (&iter, list);
  for (int i = 0; i < 3 && wpl_json_iter_next (&iter, &member); i++)
    dimensions[i] = wpl_json_get_uint32 (&member.value);
}

static void
read_launch (WplChrome *chrome, WplSite *site)
{
  site->name = wpl_chrome_intern_name (chrome);
  read_dimensions (wpl_chrome_arg (chrome, WPL_KEY_GRID), site->grid);
  read_dimensions (wpl_chrome_arg (chrome, WPL_KEY_BLOCK), site->block);
  site->registers = wpl_json_get_uint32 (wpl_chrome_arg (chrome, WPL_KEY_REGISTERS));
  site->static_shared_bytes = wpl_json_get_uint32 (wpl_chrome_arg (chrome, WPL_KEY_SHARED_MEMORY));
  if (site->static_shared_bytes > 0)
    site->flags |= WPL_SITE_SHARED_COMBINED;
}

/* As in "Memcpy HtoD (Pageable -> Device)" and "Memset (Device)", unless the arguments tell. */
static void
read_transfer (const WplChrome *chrome, WplSite *site, WplEvent *event)
{
  const WplJsonValue *name = wpl_chrome_field (chrome, WPL_KEY_NAME);
  WplJsonValue first = wpl_json_after (name, "(");
  WplJsonValue second = wpl_json_after (name, "-> ");

  if (site->kind == WPL_KIND_MEMSET) {
    site->target_memory = wpl_read_memory_kind (&first);
  } else if (wpl_chrome_has_arg (chrome, WPL_KEY_COPY_KIND)) {
    site->copy_kind = wpl_find_copy_kind (wpl_chrome_arg (chrome, WPL_KEY_COPY_KIND));
    site->source_memory = wpl_read_memory_kind (wpl_chrome_arg (chrome, WPL_KEY_SOURCE_KIND));
    site->target_memory = wpl_read_memory_kind (wpl_chrome_arg (chrome, WPL_KEY_TARGET_KIND));
  } else {
    site->copy_kind = wpl_find_copy_kind (name);
    site->source_memory = wpl_read_memory_kind (&first);
    site->target_memory = wpl_read_memory_kind (&second);
  }
  wpl_set_transfer_size (site, event, wpl_chrome_int_arg (chrome, WPL_KEY_BYTES, -1));
}

static void
read_gpu_work (WplKineto *kineto, const Category *category)
{
  WplChrome *chrome = kineto->chrome;
  WplTrack track = describe_gpu_track (kineto, category->track);
  WplSite site = {.kind = category->kind};
  WplEvent event = start_event (chrome);

  if (site.kind == WPL_KIND_KERNEL)
    read_launch (chrome, &site);
  else
    read_transfer (chrome, &site, &event);
  event.track = wpl_chrome_intern_track (chrome, &track);
  event.fields[WPL_FIELD_GRAPH] = wpl_chrome_int_arg (chrome, WPL_KEY_GRAPH_ID, 0);
  event.fields[WPL_FIELD_GRAPH_NODE] = wpl_chrome_int_arg (chrome, WPL_KEY_GRAPH_NODE_ID, 0);
  event.fields[WPL_FIELD_DETAIL] = wpl_chrome_intern_detail (chrome, WPL_KEY_NOT_DETAIL);
  wpl_chrome_add_gpu_work (chrome, &site, &event);
}

static void
read_gpu_range (WplKineto *kineto, const Category *category)
{
  WplChrome *chrome = kineto->chrome;
  WplTrack track = describe_gpu_track (kineto, category->track);
  WplId name = wpl_chrome_intern_name (chrome);
  WplEvent event = start_event (chrome);

  event.track = wpl_chrome_intern_track (chrome, &track);
  event.fields[WPL_FIELD_DETAIL] = wpl_chrome_intern_detail (chrome, WPL_KEY_NOT_DETAIL);
  wpl_chrome_add_named (chrome, category->kind, name, &event);
}

static void
read_counter_range (WplKineto *kineto, const Category *category)
{
  wpl_chrome_add_fault (kineto->chrome, WPL_FAULT_RANGE_PROFILER);
  read_gpu_range (kineto, category);
}

static void
read_sync (WplKineto *kineto, const Category *category)
{
  WplTrack stream = describe_gpu_track (kineto, category->track);

  wpl_kineto_syncs_read_wait (kineto->syncs, &stream);
}

/* What belongs to a GPU, or to the host beside it, and to no stream. */
static void
read_device_event (WplKineto *kineto, const Category *category)
{
  WplChrome *chrome = kineto->chrome;
  gboolean on_gpu = wpl_chrome_has_arg (chrome, WPL_KEY_DEVICE);
  WplTrack track = {.kind = category->track, .process = read_owner (kineto)};
  WplSite site = {.kind = category->kind, .name = wpl_chrome_intern_name (chrome)};
  WplEvent event = {
      .correlation = wpl_chrome_id_arg (chrome, WPL_KEY_CORRELATION),
      .fields[WPL_FIELD_GRAPH] = wpl_chrome_int_arg (chrome, WPL_KEY_GRAPH_ID, 0),
      .fields[WPL_FIELD_BYTES] = wpl_chrome_int_arg (chrome, WPL_KEY_BYTES, 0),
      .fields[WPL_FIELD_COUNT] = wpl_chrome_int_arg (chrome, WPL_KEY_COUNT, 0),
      .fields[WPL_FIELD_ADDRESS] = wpl_chrome_int_arg (chrome, WPL_KEY_ADDRESS, 0),
  };

  if (on_gpu)
    track.device = wpl_chrome_get_device (chrome, wpl_chrome_int_arg (chrome, WPL_KEY_DEVICE, 0));
  if (site.kind == WPL_KIND_MIGRATION)
    site.copy_kind = wpl_find_copy_kind (wpl_chrome_field (chrome, WPL_KEY_NAME));
  else if (site.kind == WPL_KIND_PAGE_FAULT && on_gpu)
    site.flags = WPL_SITE_ON_GPU;
  event.track = wpl_chrome_intern_track (chrome, &track);
  wpl_chrome_add (chrome, &site, &event);
}

#define NAME(text) (text), sizeof (text) - 1

/* The commonest come first. Those with capitals were used until late 2022. */
static const Category categories[] = {
    {NAME ("cpu_op"), read_host_interval, WPL_KIND_OPERATOR, WPL_TRACK_OPERATORS},
    {NAME ("python_function"), read_host_interval, WPL_KIND_PYTHON, WPL_TRACK_PYTHON},
    {NAME ("cuda_runtime"), read_call, WPL_KIND_RUNTIME_CALL, WPL_TRACK_RUNTIME_API},
    {NAME ("kernel"), read_gpu_work, WPL_KIND_KERNEL, WPL_TRACK_STREAM, WPL_KEY_STREAM},
    {NAME ("cuda_driver"), read_call, WPL_KIND_DRIVER_CALL, WPL_TRACK_DRIVER_API},
    {NAME ("gpu_memcpy"), read_gpu_work, WPL_KIND_MEMCPY, WPL_TRACK_STREAM},
    {NAME ("gpu_memset"), read_gpu_work, WPL_KIND_MEMSET, WPL_TRACK_STREAM},
    {NAME ("user_annotation"), read_host_interval, WPL_KIND_RANGE, WPL_TRACK_RANGES},
    {NAME ("gpu_user_annotation"), read_gpu_range, WPL_KIND_GPU_RANGE, WPL_TRACK_GPU_RANGES},
    {NAME ("cuda_sync"), read_sync, WPL_KIND_SYNC, WPL_TRACK_STREAM},
    {NAME ("cuda_profiler_range"), read_counter_range, WPL_KIND_GPU_RANGE, WPL_TRACK_GPU_RANGES},
    {NAME ("overhead"), read_overhead, WPL_KIND_OVERHEAD, WPL_TRACK_OVERHEAD, WPL_KEY_CORRELATION},
    {NAME ("xpu_runtime"), read_call, WPL_KIND_RUNTIME_CALL, WPL_TRACK_RUNTIME_API},
    {NAME ("xpu_driver"), read_call, WPL_KIND_DRIVER_CALL, WPL_TRACK_DRIVER_API},
    {NAME ("privateuse1_runtime"), read_call, WPL_KIND_RUNTIME_CALL, WPL_TRACK_RUNTIME_API},
    {NAME ("privateuse1_driver"), read_call, WPL_KIND_DRIVER_CALL, WPL_TRACK_DRIVER_API},
    {NAME ("Operator"), read_host_interval, WPL_KIND_OPERATOR, WPL_TRACK_OPERATORS,
     WPL_KEY_EXTERNAL_ID},
    {NAME ("Runtime"), read_call, WPL_KIND_RUNTIME_CALL, WPL_TRACK_RUNTIME_API,
     WPL_KEY_CORRELATION},
    {NAME ("Kernel"), read_gpu_work, WPL_KIND_KERNEL, WPL_TRACK_STREAM, WPL_KEY_STREAM},
    {NAME ("Memcpy"), read_gpu_work, WPL_KIND_MEMCPY, WPL_TRACK_STREAM, WPL_KEY_STREAM},
    {NAME ("Memset"), read_gpu_work, WPL_KIND_MEMSET, WPL_TRACK_STREAM, WPL_KEY_STREAM},
    /* Our own exports add these. */
    {NAME ("migration"), read_device_event, WPL_KIND_MIGRATION, WPL_TRACK_UNIFIED_MEMORY,
     WPL_KEY_PROCESS},
    {NAME ("page-fault"), read_device_event, WPL_KIND_PAGE_FAULT, WPL_TRACK_UNIFIED_MEMORY,
     WPL_KEY_PROCESS},
    {NAME ("graph"), read_device_event, WPL_KIND_GRAPH, WPL_TRACK_GRAPHS, WPL_KEY_PROCESS},
    {NAME ("directive"), read_host_interval, WPL_KIND_DIRECTIVE, WPL_TRACK_OPERATORS,
     WPL_KEY_CORRELATION},
};

static gboolean
is_proven (const WplKineto *kineto, const Category *category)
{
  return kineto->is_recognised || category->proof == WPL_KEY_OTHER ||
         wpl_chrome_has_arg (kineto->chrome, category->proof) ||
         wpl_chrome_has_arg (kineto->chrome, WPL_KEY_CORRELATION);
}

gboolean
wpl_kineto_read_interval (WplKineto *kineto)
{
  const WplJsonValue *name = wpl_chrome_field (kineto->chrome, WPL_KEY_CAT);

  for (size_t i = 0; i < G_N_ELEMENTS (categories); i++) {
    const Category *category = &categories[i];

    if (name->size == category->size && memcmp (name->text, category->name, name->size) == 0 &&
        is_proven (kineto, category)) {
      recognise (kineto);
      category->read (kineto, category);
      return TRUE;
    }
  }
  /* The profiler's own span says nothing about the program. */
  return kineto->is_recognised && wpl_json_equals (name, "Trace");
}

gboolean
wpl_kineto_read_instant (WplKineto *kineto)
{
  static const Category mark = {.kind = WPL_KIND_MARK, .track = WPL_TRACK_RANGES};
  static const Category allocation = {.kind = WPL_KIND_ALLOCATION, .track = WPL_TRACK_ALLOCATIONS};
  WplChrome *chrome = kineto->chrome;
  const WplJsonValue *name = wpl_chrome_field (chrome, WPL_KEY_NAME);
  const WplJsonValue *category = wpl_chrome_field (chrome, WPL_KEY_CAT);

  if (wpl_json_equals (name, "[memory]") && wpl_chrome_has_arg (chrome, WPL_KEY_MEMORY_BYTES))
    wpl_kineto_memory_read (&kineto->memory, chrome, get_host_thread (chrome)->process->id);
  else if (wpl_json_equals (category, "cpu_instant_event"))
    read_host_interval (kineto, &mark);
  else if (wpl_json_equals (category, "allocation") && wpl_chrome_has_arg (chrome, WPL_KEY_PROCESS))
    read_device_event (kineto, &allocation);
  else
    return kineto->is_recognised && (wpl_json_has_prefix (name, "Iteration Start: ") ||
                                     wpl_json_equals (name, "Record Window End"));
  recognise (kineto);
  return TRUE;
}

void
wpl_kineto_read_member (WplKineto *kineto, const WplJsonMember *member)
{
  if (wpl_kineto_metadata_read (&kineto->metadata, kineto->chrome, member))
    recognise (kineto);
}

/* "thread 4121 (python3)" is "python3", since the id is shown anyway. */
static void
shorten_thread_name (gpointer data, gpointer user_data)
{
  WplChromeThread *thread = data;
  char *name = thread->name;
  const char *open = name != NULL ? strchr (name, '(') : NULL;

  if (open != NULL && g_str_has_prefix (name, "thread ") && g_str_has_suffix (name, ")")) {
    thread->name = g_strndup (open + 1, strlen (open) - 2);
    g_free (name);
  }
}

void
wpl_kineto_finish (WplKineto *kineto)
{
  WplChrome *chrome = kineto->chrome;

  if (!kineto->is_recognised)
    return;
  wpl_kineto_syncs_flush (kineto->syncs);
  wpl_kineto_metadata_apply (&kineto->metadata, chrome);
  g_ptr_array_foreach (chrome->thread_list, shorten_thread_name, NULL);
  if (kineto->has_callers && !kineto->names_owners && g_hash_table_size (chrome->devices) > 0)
    wpl_faults_add (&chrome->faults, WPL_FAULT_SEVERAL_PROCESSES, -1);
}
