/* NVTX 3.2.0 and 3.2.1 take every domain to be off unless the tool says otherwise, and Python's
 * nvtx module then makes no ranges. The question belongs to an extension of NVTX, with a way in of
 * its own. The rest of that extension stays turned off.
 */
#include "collector/inject/channel.h"

#define PAYLOAD_MODULE 2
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

int
InitializeInjectionNvtxExtension (const Module *module)
{
  if (module->id == PAYLOAD_MODULE && module->n_segments > 0 &&
      module->segments[0].n_slots > DOMAIN_IS_ENABLED_SLOT)
    module->segments[0].slots[DOMAIN_IS_ENABLED_SLOT] = (intptr_t) is_domain_enabled;
  return 1;
}
