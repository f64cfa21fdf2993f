/* Copies of the program's machine code, for samples and counts to point into. Any thread may call
 * these. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* CUPTI lends a module's cubin only while it is being loaded. */
void wpl_cubins_add (const void *cubin, size_t size);

/* Names the function that the next samples or counts are in, after its cubin unless that was sent
 * before or is unknown. `name` is nullable. */
void wpl_cubins_send_function (uint64_t checksum, uint32_t index, const char *name);
