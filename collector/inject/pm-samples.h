/* PM sampling: a whole device's counters at a fixed interval, while the program runs undisturbed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Does nothing for a device that was added before. */
void wpl_pm_samples_add_device (uint32_t device);

/* For the flush thread. Sampling ends with the `last` one. */
void wpl_pm_samples_flush (bool last);
