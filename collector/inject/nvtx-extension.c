/* NVTX 3.2.0 and 3.2.1 take every domain to be off unless the tool says otherwise, and Python's
 * nvtx module then makes no ranges. The question belongs to an extension of NVTX, with a way in of
 * its own. NCCL 2.28 also ends some ranges through that extension. Payloads are not read.
 */
#include "collector/inject/channel.h"
#include "collector/inject/nvtx.h"

#define PAYLOAD_MODULE 2
#define PUSH_SLOT 3
#define POP_SLOT 4
#define DOMAIN_IS_ENABLED_SLOT 7

/* nvtxExtModuleSegment_t and nvtxExtModuleInfo_t, which CUDA 12.4's headers lack. */
typedef struct {
  size_t id;
  size_t n_slots;
  intptr_t *slots;
} Segment;

typedef struct {
  uint16_t nvtx_version;
  uint16_t size;
  uint16_t id;
  uint16_t compatibility;
  size_t n_segments;
  Segment *segments;
} Module;

WPL_EXPORT int InitializeInjectionNvtxExtension (const Module *module);

static uint8_t
is_domain_enabled (const void *domain)
{
  return 1;
}

/* Its name is in the payload, but the push must be there for the pop to end. */
static int
push (void *domain, const void *payloads, size_t count)
{
  return wpl_nvtx_push_unnamed (domain);
}

static int
pop (void *domain, const void *payloads, size_t count)
{
  return wpl_nvtx_pop_by_handle (domain);
}

int
InitializeInjectionNvtxExtension (const Module *module)
{
  if (module->id == PAYLOAD_MODULE && module->n_segments > 0 &&
      module->segments[0].n_slots > DOMAIN_IS_ENABLED_SLOT) {
    module->segments[0].slots[PUSH_SLOT] = (intptr_t) push;
    module->segments[0].slots[POP_SLOT] = (intptr_t) pop;
    module->segments[0].slots[DOMAIN_IS_ENABLED_SLOT] = (intptr_t) is_domain_enabled;
  }
  return 1;
}
