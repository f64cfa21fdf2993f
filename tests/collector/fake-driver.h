/* Does what the CUDA driver and runtime do, as far as a profiler can tell. */
#pragma once

#include "fake-cupti.h"

/* Loads the library that CUDA_INJECTION64_PATH names. */
void fake_driver_inject (void);

/* `identity` fills the UUID. */
void fake_driver_add_device (uint32_t device, uint8_t identity, const char *name);

/* Makes it current on every thread. */
void fake_driver_add_context (uint32_t context, uint32_t device);
void fake_driver_add_stream (uint32_t stream, CUpti_ActivityStreamFlag flag, int priority);

/* A call, with a driver call inside it unless `inner` is NULL. */
void fake_driver_call (const char *outer, const char *inner, uint64_t first, uint64_t second,
                       int result);
void fake_driver_enter (const char *name);

/* A launch call that runs nothing, as in a capture or on an error. Returns its correlation id. */
uint32_t fake_driver_call_launch (const char *name, int result);
void fake_driver_set_grid (int width);

/* Work with a `duration_ns` below 0 gets no times. */
void fake_driver_launch (uint32_t stream, int64_t duration_ns, const char *name,
                         FakeProgress progress);
void fake_driver_launch_graph (uint32_t stream, uint32_t n_nodes);
void fake_driver_copy (uint32_t stream, uint64_t bytes);
void fake_driver_copy_to_peer (uint32_t stream, uint64_t bytes);
void fake_driver_memset (uint32_t stream, uint64_t bytes);
void fake_driver_allocate (uint64_t address, int64_t bytes);

/* A record that was captured from the real CUPTI, with the text that it pointed to. */
void fake_driver_replay (const char *hex, const char *text);
