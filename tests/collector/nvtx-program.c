/* Uses every form of NVTX that Warpline records, and no CUDA. Given the injected library, it
 * asks that whether domains are enabled instead. */
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *
end_range (void *range)
{
  nvtxNameOsThreadW (syscall (SYS_gettid), L"loader");
  nvtxMarkA ("on the other thread");
  nvtxRangeEnd (*(nvtxRangeId_t *) range);
  return NULL;
}

static void
use_domain (void)
{
  nvtxDomainHandle_t domain = nvtxDomainCreateA ("solver");
  nvtxEventAttributes_t attributes = {
      .version = NVTX_VERSION,
      .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
      .category = 3,
      .colorType = NVTX_COLOR_ARGB,
      .color = 0xff336699,
      .payloadType = NVTX_PAYLOAD_TYPE_DOUBLE,
      .payload.dValue = 2.5,
      .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
      .message.registered = nvtxDomainRegisterStringA (domain, "iterate"),
  };

  nvtxDomainNameCategoryA (domain, 3, "numerics");
  printf ("%d ", nvtxDomainRangePushEx (domain, &attributes));
  /* The same name is the same domain. */
  printf ("%d ", nvtxDomainRangePop (nvtxDomainCreateW (L"solver")));
}

/* As NVTX 3.2.0 does, for which an empty slot means no. Later headers would hide that. */
static int
ask_whether_enabled (const char *path)
{
  uint8_t (*slots[63]) (nvtxDomainHandle_t) = {NULL};
  const struct {
    size_t id;
    size_t n_slots;
    void *slots;
  } segment = {0, 63, (void *) slots};
  const struct {
    uint16_t version, size, module, compatibility;
    size_t n_segments;
    const void *segments, *get_export, *details;
  } module = {3, sizeof module, 2, 0x0104, 1, &segment};
  void *library = dlopen (path, RTLD_NOW);
  int (*initialize) (const void *) =
      library ? (int (*) (const void *)) dlsym (library, "InitializeInjectionNvtxExtension") : NULL;

  printf ("%d\n", initialize && initialize (&module) && slots[7] && slots[7](NULL));

  /* Two pushes and a pop with payloads, as NCCL makes them; each returns its level. */
  for (const char *slot = "334"; initialize && *slot; slot++) {
    int (*call) (nvtxDomainHandle_t, const void *, size_t);

    memcpy (&call, &slots[*slot - '0'], sizeof call);
    printf ("%d", call (NULL, NULL, 0));
  }
  return 0;
}

int
main (int argc, char **argv)
{
  if (argc > 1)
    return ask_whether_enabled (argv[1]);

  nvtxRangeId_t range = nvtxRangeStartA ("across threads");
  pthread_t thread;

  pthread_create (&thread, NULL, end_range, &range);
  pthread_join (thread, NULL);

  printf ("%d ", nvtxRangePushA ("outer"));
  printf ("%d ", nvtxRangePushW (L"größe 大 😀"));
  use_domain ();
  nvtxMarkA (NULL);
  printf ("%d ", nvtxRangePop ());
  printf ("%d ", nvtxRangePop ());
  printf ("%d\n", nvtxRangePop ());
  nvtxRangePushA ("never closed");
  return 0;
}
