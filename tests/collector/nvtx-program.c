/* Uses every form of NVTX that Warpline records, and no CUDA. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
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

int
main (void)
{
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
