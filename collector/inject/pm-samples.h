/* PM sampling: a whole device's counters at a fixed interval, while the program runs undisturbed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Does nothing for a device that was added before. */
void wpl_pm_samples_add_device (uint32_t device);

/* Sends the last samples, and stops. */
void wpl_pm_samples_finish (void);
