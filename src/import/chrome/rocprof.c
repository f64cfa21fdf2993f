#include "import/chrome/rocprof.h"

#include "import/chrome/transfer.h"

void
wpl_rocprof_assign_role (WplChromeProcess *process, const WplJsonValue *name)
{
  WplJsonValue number = wpl_json_after (name, "GPU");

  if (wpl_json_equals (name, "CPU HIP API"))
    process->role = WPL_ROLE_ROCPROF_HIP;
  else if (wpl_json_equals (name, "CPU HSA API"))
    process->role = WPL_ROLE_ROCPROF_HSA;
  else if (wpl_json_equals (name, "COPY"))
    process->role = WPL_ROLE_ROCPROF_COPIES;
  else if (wpl_json_has_prefix (name, "GPU") && wpl_json_to_scaled (&number, 0, &process->device))
    process->role = WPL_ROLE_ROCPROF_GPU;
}

static void
read_call (WplChrome *chrome, WplChromeThread *thread, WplKind kind, WplTrackKind track)
{
  WplSite site = {.kind = kind, .name = wpl_chrome_intern_name (chrome)};

  wpl_chrome_merge_into_owner (chrome, thread->process);
  wpl_chrome_add (chrome, &site,
                  &(WplEvent){.track = wpl_chrome_get_thread_track (chrome, thread, track)});
}

/* rocprof has given a dispatch the times of the one before it. */
static gboolean
is_repeat (const WplChrome *chrome, WplChromeThread *thread)
{
  gboolean is_same =
      thread->last_work_ns[0] == chrome->start_ns && thread->last_work_ns[1] == chrome->end_ns;

  thread->last_work_ns[0] = chrome->start_ns;
  thread->last_work_ns[1] = chrome->end_ns;
  return is_same && chrome->end_ns > chrome->start_ns;
}

static void
read_gpu_work (WplChrome *chrome, WplChromeThread *thread, int64_t device)
{
  if (is_repeat (chrome, thread)) {
    wpl_chrome_add_fault (chrome, WPL_FAULT_REPEATED);
    return;
  }

  const WplJsonValue *name = wpl_chrome_field (chrome, WPL_KEY_NAME);
  WplTrack track = {
      .kind = WPL_TRACK_STREAM,
      .process = wpl_chrome_get_owner (chrome),
      .device = wpl_chrome_get_device (chrome, device),
      .native_id = thread->tid.number,
  };
  WplSite site = {.kind = WPL_KIND_KERNEL};
  WplEvent event = {.track = wpl_chrome_intern_track (chrome, &track)};

  if (wpl_json_equals (name, "FillBuffer"))
    site = (WplSite){.kind = WPL_KIND_MEMSET, .flags = WPL_SITE_SIZE_UNKNOWN};
  else if (thread->process->role == WPL_ROLE_ROCPROF_COPIES)
    site = (WplSite){.kind = WPL_KIND_MEMCPY,
                     .flags = WPL_SITE_SIZE_UNKNOWN,
                     .copy_kind = wpl_find_copy_kind (name)};
  else
    site.name = wpl_chrome_intern_name (chrome);
  wpl_chrome_add_gpu_work (chrome, &site, &event);
}

gboolean
wpl_rocprof_read_interval (WplChrome *chrome, WplChromeThread *thread)
{
  int64_t start_ns = wpl_chrome_int_arg (chrome, WPL_KEY_BEGIN_NS, -1);
  int64_t end_ns = wpl_chrome_int_arg (chrome, WPL_KEY_END_NS, -1);
  WplChromeRole role = thread->process->role;

  if (role < WPL_ROLE_ROCPROF_GPU || start_ns < 0 || end_ns < start_ns ||
      end_ns > WPL_TIME_LIMIT_NS)
    return FALSE;
  chrome->source = "rocprof";
  chrome->start_ns = start_ns;
  chrome->end_ns = end_ns;

  if (role == WPL_ROLE_ROCPROF_HIP)
    read_call (chrome, thread, WPL_KIND_RUNTIME_CALL, WPL_TRACK_RUNTIME_API);
  else if (role == WPL_ROLE_ROCPROF_HSA)
    read_call (chrome, thread, WPL_KIND_DRIVER_CALL, WPL_TRACK_DRIVER_API);
  else if (role == WPL_ROLE_ROCPROF_GPU)
    read_gpu_work (chrome, thread, thread->process->device);
  else if (wpl_chrome_has_arg (chrome, WPL_KEY_DEV_ID))
    read_gpu_work (chrome, thread, wpl_chrome_int_arg (chrome, WPL_KEY_DEV_ID, 0));
  else
    return FALSE; /* a copy that names no GPU */
  return TRUE;
}
