#include "probe.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "collector/find-cupti.h"
#include "nvml.h"

#define DRIVER_LIBRARY "libcuda.so.1"

#define MAX_NVLINKS 36
#define NVML_PCI_INFO_WORDS 32 /* more than nvmlPciInfo_t has */

/* CUdevice_attribute */
#define COMPUTE_CAPABILITY_MAJOR 75
#define COMPUTE_CAPABILITY_MINOR 76

/* The stand-ins that tests and the toolkit have for the driver lack some functions. */
#define NOT_SUPPORTED 801
#define CALL(library, name, parameters, ...)                                          \
  (dlsym (library, name) ? ((int (*) parameters) dlsym (library, name)) (__VA_ARGS__) \
                         : NOT_SUPPORTED)

gboolean
wpl_probe_has_driver (char **envp)
{
  const char *value = g_environ_getenv (envp, "LD_LIBRARY_PATH");
  g_auto (GStrv) folders = g_strsplit (value ? value : "", ":", -1);

  for (char **folder = folders; *folder; folder++) {
    g_autofree char *path = g_build_filename (*folder, DRIVER_LIBRARY, NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return TRUE;
  }
  return dlopen (DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL) != NULL;
}

static void
print_text (const char *key, const char *text)
{
  g_autofree char *safe = wpl_text_make_safe (text);

  printf ("%s=%s\n", key, safe);
}

static void
print_driver_version (void)
{
  g_autoptr (GError) error = NULL;
  char version[WPL_NVML_TEXT_BYTES] = "";
  WplNvml nvml;

  if (!wpl_nvml_load (&nvml, &error))
    print_text ("nvml-error", error->message);
  else if (nvml.get_driver_version (version, sizeof version) == WPL_NVML_SUCCESS)
    print_text ("version", version);
}

/* The bridges between the root complex and the GPU, as the kernel nests them. */
static void
print_bridges (const char *bus_id)
{
  g_autofree char *name = g_ascii_strdown (bus_id, -1);
  g_autofree char *link = g_build_filename ("/sys/bus/pci/devices", name, NULL);
  g_autofree char *path = realpath (link, NULL);
  g_autofree char *parent = path ? g_path_get_dirname (path) : NULL;

  if (parent && strstr (parent, "/pci"))
    print_text ("pci-bridges", strstr (parent, "/pci") + 1);
}

static void
print_nvlinks (void *nvml, void *device)
{
  g_autoptr (GString) peers = g_string_new (NULL);
  int n_links = 0;

  for (unsigned link = 0; link < MAX_NVLINKS; link++) {
    uint32_t peer[NVML_PCI_INFO_WORDS] = {0}; /* it starts with the bus id, as text */
    int active = 0;

    if (CALL (nvml, "nvmlDeviceGetNvLinkState", (void *, unsigned, int *), device, link, &active) !=
            0 ||
        !active)
      continue;
    n_links++;
    if (CALL (nvml, "nvmlDeviceGetNvLinkRemotePciInfo_v2", (void *, unsigned, void *), device, link,
              peer) == 0 &&
        !strstr (peers->str, (char *) peer))
      g_string_append_printf (peers, peers->len ? " %s" : "%s", (char *) peer);
  }
  printf ("nvlinks=%d\n", n_links);
  if (peers->len > 0)
    print_text ("nvlink-peers", peers->str);
}

static void
print_links (void *driver, int cuda_device)
{
  void *nvml = dlopen (WPL_NVML_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
  char bus_id[32] = "";
  void *device = NULL;
  unsigned number = 0;

  if (CALL (driver, "cuDeviceGetPCIBusId", (char *, int, int), bus_id, sizeof bus_id,
            cuda_device) != 0)
    return;
  print_text ("pci-id", bus_id);
  print_bridges (bus_id);
  if (!nvml || CALL (nvml, "nvmlDeviceGetHandleByPciBusId_v2", (const char *, void **), bus_id,
                     &device) != 0)
    return;
  if (CALL (nvml, "nvmlDeviceGetMaxPcieLinkGeneration", (void *, unsigned *), device, &number) == 0)
    printf ("pci-generation=%u\n", number);
  if (CALL (nvml, "nvmlDeviceGetCurrPcieLinkWidth", (void *, unsigned *), device, &number) == 0)
    printf ("pci-lanes=%u\n", number);
  print_nvlinks (nvml, device);
}

static void
print_gpu (void *driver, int ordinal)
{
  char name[256] = "";
  int device = 0, major = 0, minor = 0;
  size_t memory = 0;

  if (CALL (driver, "cuDeviceGet", (int *, int), &device, ordinal) != 0)
    return;
  CALL (driver, "cuDeviceGetName", (char *, int, int), name, sizeof name, device);
  CALL (driver, "cuDeviceGetAttribute", (int *, int, int), &major, COMPUTE_CAPABILITY_MAJOR,
        device);
  CALL (driver, "cuDeviceGetAttribute", (int *, int, int), &minor, COMPUTE_CAPABILITY_MINOR,
        device);
  CALL (driver, "cuDeviceTotalMem_v2", (size_t *, int), &memory, device);
  printf ("[GPU %d]\nmajor=%d\nminor=%d\nmemory=%zu\n", ordinal, major, minor, memory);
  print_text ("name", name);
  print_links (driver, device);
}

/* Returns the newest CUDA major version that the driver supports, or 0. */
static int
print_driver (void)
{
  void *driver = dlopen (DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  const char *reason = NULL;
  int cuda = 0, n_gpus = 0, result;

  printf ("[Driver]\n");
  if (!driver) {
    print_text ("missing", dlerror ());
    return 0;
  }
  print_driver_version ();
  CALL (driver, "cuDriverGetVersion", (int *), &cuda);
  printf ("cuda=%d\n", cuda);

  result = CALL (driver, "cuInit", (unsigned), 0);
  printf ("init=%d\n", result);
  if (result == 0)
    CALL (driver, "cuDeviceGetCount", (int *), &n_gpus);
  else if (CALL (driver, "cuGetErrorString", (int, const char **), result, &reason) == 0 && reason)
    print_text ("init-error", reason);
  for (int i = 0; i < n_gpus; i++)
    print_gpu (driver, i);
  return cuda / 1000;
}

static void
print_cupti (const char *program, int driver_major)
{
  WplCuptiChoice choice;
  uint32_t version = 0;
  void *cupti;

  if (!wpl_find_cupti (program, driver_major, &choice))
    return;
  printf ("[CUPTI]\norigin=%d\nmajor=%d\ntoo-new=%d\n", choice.origin, choice.major,
          choice.too_new);
  print_text ("path", choice.path);
  cupti = dlopen (choice.path, RTLD_LAZY | RTLD_LOCAL);
  if (!cupti)
    print_text ("error", dlerror ());
  else if (CALL (cupti, "cuptiGetVersion", (uint32_t *), &version) == 0)
    printf ("version=%u\n", version);
  else
    print_text ("error", _ ("it is not a CUPTI library"));
}

void
wpl_probe_print (const char *program)
{
  (void) setvbuf (stdout, NULL, _IOLBF, 0);
  print_cupti (program, print_driver ());
  printf ("[Done]\n");
}
