#include "import/chrome/tensorflow.h"

#include "import/chrome/transfer.h"

void
wpl_tensorflow_assign_role (WplChromeProcess *process, const WplJsonValue *name)
{
  WplJsonValue rest = wpl_json_after (name, "/device:GPU:");

  if (rest.type == WPL_JSON_ABSENT)
    rest = wpl_json_after (name, "/gpu:");
  if (wpl_json_contains (name, "/host:CPU") && !wpl_json_contains (name, " Compute"))
    process->role = WPL_ROLE_XLA_HOST;
  if (rest.type == WPL_JSON_ABSENT)
    return;

  process->device = wpl_json_take_int (&rest);
  process->stream = wpl_json_int_after (&rest, "stream:", 0);
  if (wpl_json_has_prefix (&rest, "stream:all") || wpl_json_has_prefix (&rest, "memcpy"))
    process->role = WPL_ROLE_TF1_REPEAT;
  else if (wpl_json_has_prefix (&rest, "stream:"))
    process->role = WPL_ROLE_TF1_STREAM;
  else if (!wpl_json_contains (name, " Compute") && !wpl_json_contains (name, " Tensors"))
    process->role = WPL_ROLE_XLA_GPU;
}

static void
read_dimensions (const WplJsonValue *details, const char *label, uint32_t dimensions[3])
{
  WplJsonValue rest = wpl_json_after (details, label);

  for (int i = 0; i < 3; i++)
    dimensions[i] = (uint32_t) wpl_json_take_int (&rest);
}

/* "regs:32 static_shared:0 dynamic_shared:1024 grid:64,1,1 block:256,1,1 occ_pct:50" */
static void
read_launch (const WplJsonValue *details, WplSite *site)
{
  site->registers = (uint32_t) wpl_json_int_after (details, "regs:", 0);
  site->static_shared_bytes = (uint32_t) wpl_json_int_after (details, "static_shared:", 0);
  site->dynamic_shared_bytes = (uint32_t) wpl_json_int_after (details, "dynamic_shared:", 0);
  read_dimensions (details, "grid:", site->grid);
  read_dimensions (details, "block:", site->block);
}

/* "kind_src:pinned kind_dst:device size:4096 dest:0 async:1", or "kind:device num_bytes:64" */
static void
read_transfer (const WplJsonValue *details, WplSite *site, WplEvent *event)
{
  WplJsonValue source = wpl_json_after (details, "kind_src:");
  WplJsonValue target =
      wpl_json_after (details, site->kind == WPL_KIND_MEMCPY ? "kind_dst:" : "kind:");
  int64_t bytes = wpl_json_int_after (details, "num_bytes:", -1);

  site->source_memory = wpl_read_memory_kind (&source);
  site->target_memory = wpl_read_memory_kind (&target);
  if (wpl_json_int_after (details, "async:", 0) != 0)
    site->flags |= WPL_SITE_ASYNC;
  wpl_set_transfer_size (site, event, wpl_json_int_after (details, "size:", bytes));
}

static WplKind
classify_gpu_event (const WplChrome *chrome)
{
  const WplJsonValue *name = wpl_chrome_field (chrome, WPL_KEY_NAME);

  if (wpl_chrome_has_arg (chrome, WPL_KEY_KERNEL_DETAILS))
    return WPL_KIND_KERNEL;
  if (wpl_chrome_has_arg (chrome, WPL_KEY_MEMCPY_DETAILS) || wpl_json_has_prefix (name, "Memcpy") ||
      wpl_json_has_prefix (name, "MEMCPY"))
    return WPL_KIND_MEMCPY;
  if (wpl_chrome_has_arg (chrome, WPL_KEY_MEMSET_DETAILS) || wpl_json_has_prefix (name, "Memset"))
    return WPL_KIND_MEMSET;
  if (wpl_json_has_prefix (name, "CudaGraphExec") || wpl_json_equals (name, "CudaGraph"))
    return WPL_KIND_GRAPH;
  return WPL_KIND_KERNEL;
}

static WplEvent
start_event (WplChrome *chrome)
{
  return (WplEvent){
      .correlation = wpl_chrome_id_arg (chrome, WPL_KEY_CORRELATION_ID),
      .fields[WPL_FIELD_GRAPH] = wpl_chrome_int_arg (chrome, WPL_KEY_CUDA_GRAPH_ID, 0),
      .fields[WPL_FIELD_GRAPH_NODE] = wpl_chrome_int_arg (chrome, WPL_KEY_CUDA_GRAPH_NODE_ID, 0),
      .fields[WPL_FIELD_DETAIL] = wpl_chrome_intern_detail (chrome, WPL_KEY_NOT_DETAIL),
  };
}

static WplId
intern_gpu_track (WplChrome *chrome, const WplChromeProcess *gpu, WplTrack track)
{
  track.process = wpl_chrome_get_owner (chrome);
  track.device = wpl_chrome_get_device (chrome, gpu->device);
  return wpl_chrome_intern_track (chrome, &track);
}

static void
read_gpu_work (WplChrome *chrome, const WplChromeProcess *gpu, int64_t stream)
{
  WplSite site = {.kind = classify_gpu_event (chrome), .name = wpl_chrome_intern_name (chrome)};
  WplEvent event = start_event (chrome);

  if (site.kind == WPL_KIND_GRAPH) {
    event.track = intern_gpu_track (chrome, gpu, (WplTrack){.kind = WPL_TRACK_GRAPHS});
    wpl_chrome_add (chrome, &site, &event);
    return;
  }

  if (site.kind == WPL_KIND_KERNEL) {
    read_launch (wpl_chrome_arg (chrome, WPL_KEY_KERNEL_DETAILS), &site);
  } else if (site.kind == WPL_KIND_MEMSET) {
    read_transfer (wpl_chrome_arg (chrome, WPL_KEY_MEMSET_DETAILS), &site, &event);
  } else {
    read_transfer (wpl_chrome_arg (chrome, WPL_KEY_MEMCPY_DETAILS), &site, &event);
    site.copy_kind = wpl_find_copy_kind (wpl_chrome_field (chrome, WPL_KEY_NAME));
  }
  event.track =
      intern_gpu_track (chrome, gpu, (WplTrack){.kind = WPL_TRACK_STREAM, .native_id = stream});
  wpl_chrome_add_gpu_work (chrome, &site, &event);
}

/* Only "Stream #N(...)" is real. "Steps", "XLA Ops" and the like are derived from the streams, and
 * have ids from 2^31 up. */
static void
read_xla_gpu_event (WplChrome *chrome, WplChromeThread *thread)
{
  const char *name = thread->name != NULL ? thread->name : "";
  WplJsonValue line = {name, strlen (name), WPL_JSON_STRING};

  if (wpl_json_has_prefix (&line, "Stream #") ||
      (thread->tid.number <= INT32_MAX && wpl_chrome_has_arg (chrome, WPL_KEY_CORRELATION_ID))) {
    read_gpu_work (chrome, thread->process,
                   wpl_json_int_after (&line, "Stream #", thread->tid.number));
    return;
  }

  WplId label = wpl_writer_intern_string (chrome->writer, name);
  WplTrack track = {.kind = WPL_TRACK_GPU_RANGES, .native_id = -1, .label = label, .name = label};
  WplSite site = {.kind = WPL_KIND_GPU_RANGE, .name = wpl_chrome_intern_name (chrome)};
  WplEvent event = start_event (chrome);

  event.track = intern_gpu_track (chrome, thread->process, track);
  wpl_chrome_add (chrome, &site, &event);
}

static gboolean
is_api_name (const WplJsonValue *name)
{
  static const char *const prefixes[] = {"cu", "cuda", "hip"};

  for (size_t i = 0; i < G_N_ELEMENTS (prefixes); i++) {
    size_t size = strlen (prefixes[i]);

    if (name->size > size && wpl_json_has_prefix (name, prefixes[i]) &&
        g_ascii_isupper (name->text[size]))
      return TRUE;
  }
  return FALSE;
}

/* A launch or a copy is named after its work, or " ?? ", and the function called is not given. */
static WplId
intern_call_name (WplChrome *chrome)
{
  const WplJsonValue *name = wpl_chrome_field (chrome, WPL_KEY_NAME);
  WplKind work = classify_gpu_event (chrome);

  if (is_api_name (name) || wpl_json_has_prefix (name, "Memory"))
    return wpl_chrome_intern_name (chrome);
  if (work == WPL_KIND_MEMCPY || work == WPL_KIND_MEMSET)
    return wpl_writer_intern_string (chrome->writer,
                                     work == WPL_KIND_MEMCPY ? "Memcpy call" : "Memset call");
  return wpl_writer_intern_string (
      chrome->writer, wpl_json_contains (name, "??") ? "Unnamed call" : "Kernel launch");
}

static void
read_xla_host_event (WplChrome *chrome, WplChromeThread *thread)
{
  WplJsonValue name = *wpl_chrome_field (chrome, WPL_KEY_NAME);
  WplSite site = {.kind = WPL_KIND_OPERATOR};
  WplTrackKind track = WPL_TRACK_OPERATORS;
  WplEvent event = start_event (chrome);

  if (wpl_chrome_has_arg (chrome, WPL_KEY_CORRELATION_ID)) {
    site = (WplSite){.kind = WPL_KIND_DRIVER_CALL, .name = intern_call_name (chrome)};
    track = WPL_TRACK_DRIVER_API;
  } else if (wpl_json_has_prefix (&name, "$")) {
    name = wpl_json_after (&name, "$");
    site = (WplSite){.kind = WPL_KIND_PYTHON, .name = wpl_texts_intern (chrome->texts, &name)};
    track = WPL_TRACK_PYTHON;
  } else {
    site.name = wpl_chrome_intern_name (chrome);
  }

  /* The "pid" is only a row number. */
  wpl_chrome_merge_into_owner (chrome, thread->process);
  event.track = wpl_chrome_get_thread_track (chrome, thread, track);
  wpl_chrome_add (chrome, &site, &event);
}

gboolean
wpl_tensorflow_read_interval (WplChrome *chrome, WplChromeThread *thread)
{
  switch (thread->process->role) {
  case WPL_ROLE_XLA_HOST:
    chrome->source = "TensorFlow or JAX profiler";
    read_xla_host_event (chrome, thread);
    return TRUE;
  case WPL_ROLE_XLA_GPU:
    chrome->source = "TensorFlow or JAX profiler";
    read_xla_gpu_event (chrome, thread);
    return TRUE;
  case WPL_ROLE_TF1_STREAM:
    chrome->source = "TensorFlow 1 timeline";
    read_gpu_work (chrome, thread->process, thread->process->stream);
    return TRUE;
  default:
    return thread->process->role == WPL_ROLE_TF1_REPEAT;
  }
}
