/* Copies of the program's machine code, for PC samples to point into. Any thread may call these. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* CUPTI lends a module's cubin only while it is being loaded. */
void wpl_cubins_add (const void *cubin, size_t size);

/* Sends the cubin with this checksum, unless it was sent before or is unknown. */
void wpl_cubins_send (uint64_t checksum);
