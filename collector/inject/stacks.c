#include "collector/inject/stacks.h"

#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "collector/inject/channel.h"

static _Atomic unsigned long long n_loads_sent;

static int
send_module (struct dl_phdr_info *object, size_t size, void *first)
{
  WplWireModule module = {.bias = object->dlpi_addr, .start = UINT64_MAX};
  char path[PATH_MAX];

  if (*(bool *) first && atomic_exchange (&n_loads_sent, object->dlpi_adds) == object->dlpi_adds)
    return 1;
  *(bool *) first = false;

  for (int i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[i];
    uint64_t start = module.bias + segment->p_vaddr;

    if (segment->p_type == PT_LOAD && start < module.start)
      module.start = start;
    if (segment->p_type == PT_LOAD && start + segment->p_memsz > module.end)
      module.end = start + segment->p_memsz;
  }
  const char *name = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
  /* The collector has another working directory, and another self. */
  if (name[0] != '/' || !*object->dlpi_name)
    name = realpath (name, path);
  if (name)
    wpl_channel_send (WPL_WIRE_MODULE, &module, sizeof module, name, WPL_SEND_NOW);
  return 0;
}

/* The first use loads the unwinder, which must not happen inside the driver's locks. */
void
wpl_stacks_prepare (void)
{
  void *frame;
  backtrace (&frame, 1);
}

void
wpl_stacks_send (uint32_t thread)
{
  void *frames[WPL_WIRE_MAX_FRAMES];
  size_t n_frames = backtrace (frames, WPL_WIRE_MAX_FRAMES);
  bool first = true;

  dl_iterate_phdr (send_module, &first);

  WplWireStack *stack =
      wpl_channel_reserve (sizeof *stack + n_frames * sizeof *frames, WPL_SEND_NOW);
  if (!stack)
    return;
  *stack = (WplWireStack){thread, n_frames};
  memcpy (stack + 1, (void *) frames, n_frames * sizeof *frames);
  wpl_ring_publish (stack, WPL_WIRE_STACK);
}
