#include "collector/inject/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "collector/find-cupti.h"
#include "collector/inject/channel.h"
#include "metrics/perfworks.h"

#define CUPTI_12_4 22
#define DRIVER_STEM "/libcuda.so."

WplCupti wpl_cupti;

static uint32_t attached_generation;

/* CUPTI 13's CUpti_SubscriberParams, which the headers of 12 lack. */
typedef struct {
  size_t size;
  const char *name;
  char *other_name;
  size_t other_name_size;
} SubscriberNames;

typedef CUptiResult SubscribeByName (CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *,
                                     SubscriberNames *);

/* Calling the driver from inside its own start-up is not allowed, but its file has the version in
 * its name. That also holds for forward-compatibility packages. */
static int
read_driver_major (struct dl_phdr_info *object, size_t size, void *unused)
{
  char path[PATH_MAX];

  if (!strstr (object->dlpi_name, "/libcuda.so") || !realpath (object->dlpi_name, path))
    return 0;
  const char *stem = strstr (path, DRIVER_STEM);
  const char *version = stem ? stem + strlen (DRIVER_STEM) : "";
  return strchr (version, '.') && strlen (version) > strlen ("1.1")
             ? wpl_driver_cuda_major (version)
             : 0;
}

/* For a script, the first argument is its interpreter, whose environment is the one that counts. */
static const char *
get_program_path (void)
{
  if (strstr (program_invocation_name, "/bin/"))
    return program_invocation_name;
  return (const char *) getauxval (AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
}

static bool
find_functions (void *library, const char *path)
{
  const struct {
    const char *name;
    void *slot;
  } functions[] = {
#define LIST_FUNCTION(name) {"cupti" #name, (void *) &wpl_cupti.name},
      WPL_CUPTI_FUNCTIONS (LIST_FUNCTION)};

  for (size_t i = 0; i < WPL_N_ITEMS (functions); i++) {
    void *function = dlsym (library, functions[i].name);

    if (!function) {
      wpl_channel_send_status (WPL_STATUS_NO_CUPTI, 0, "%s has no %s", path, functions[i].name);
      return false;
    }
    memcpy (functions[i].slot, (void *) &function, sizeof function);
  }
  return true;
}

static const char *
describe (CUptiResult result)
{
  const char *text = NULL;
  return wpl_cupti.GetResultString (result, &text) == CUPTI_SUCCESS && text ? text
                                                                            : "unknown error";
}

bool
wpl_cupti_report (WplStatus status, CUptiResult result, const char *what)
{
  if (result != CUPTI_SUCCESS)
    wpl_channel_send_status (status, result, "%s: %s", what, describe (result));
  return result == CUPTI_SUCCESS;
}

bool
wpl_cupti_check (CUptiResult result, const char *what)
{
  return wpl_cupti_report (WPL_STATUS_FEATURE_REFUSED, result, what);
}

bool
wpl_cupti_require (CUptiResult result, const char *what)
{
  return wpl_cupti_report (WPL_STATUS_CUPTI_FAILED, result, what);
}

static bool
subscribe (void *library, const char *path, int driver_major, CUpti_CallbackFunc callback)
{
  SubscribeByName *subscribe_by_name = (SubscribeByName *) dlsym (library, "cuptiSubscribe_v2");
  char other_name[128] = "";
  SubscriberNames names = {sizeof names, "Warpline", other_name, sizeof other_name - 1};
  CUptiResult result = subscribe_by_name
                           ? subscribe_by_name (&wpl_cupti.subscriber, callback, NULL, &names)
                           : wpl_cupti.Subscribe (&wpl_cupti.subscriber, callback, NULL);

  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    wpl_channel_send_status (WPL_STATUS_OTHER_PROFILER, 0, "%s", other_name);
  else if (result == CUPTI_ERROR_NOT_INITIALIZED)
    wpl_channel_send_status (WPL_STATUS_CUPTI_TOO_NEW, driver_major, "%s", path);
  else
    wpl_cupti_require (result, path);
  return result == CUPTI_SUCCESS;
}

bool
wpl_cupti_attach (CUpti_CallbackFunc callback)
{
  static WplCuptiChoice choice;
  int driver_major = dl_iterate_phdr (read_driver_major, NULL);

  if (!wpl_find_cupti (get_program_path (), driver_major, &choice)) {
    wpl_channel_send_status (WPL_STATUS_NO_CUPTI, 0, "%s", "");
    return false;
  }
  if (choice.too_new) {
    wpl_channel_send_status (WPL_STATUS_CUPTI_TOO_NEW, driver_major, "%s", choice.path);
    return false;
  }

  void *library = wpl_cupti.library = wpl_channel_wants (WPL_FEATURES_THAT_MEASURE)
                                          ? wpl_perfworks_open (choice.path)
                                          : dlopen (choice.path, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    wpl_channel_send_status (WPL_STATUS_NO_CUPTI, 0, "%s", dlerror ());
    return false;
  }
  if (!find_functions (library, choice.path) ||
      !wpl_cupti_require (wpl_cupti.GetVersion (&wpl_cupti.version), choice.path))
    return false;
  if (wpl_cupti.version < CUPTI_12_4) {
    wpl_channel_send_status (WPL_STATUS_CUPTI_TOO_OLD, wpl_cupti.version, "%s", choice.path);
    return false;
  }
  if (!subscribe (library, choice.path, driver_major, callback))
    return false;

  attached_generation = wpl_channel_get_generation ();
  wpl_channel_send_status (WPL_STATUS_TRACING, wpl_cupti.version, "%s", choice.path);
  return true;
}

bool
wpl_cupti_is_attached (void)
{
  return attached_generation == wpl_channel_get_generation ();
}
