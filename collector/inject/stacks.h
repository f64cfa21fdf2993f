/* Sends call stacks as bare addresses, with the list of loaded files; the collector names them. */
#pragma once

#include <stdint.h>

/* Call once before the first stack. */
void wpl_stacks_prepare (void);

void wpl_stacks_send (uint32_t thread);
