/* Looks at the NVIDIA driver, for session/doctor.h. */
#pragma once

#include <glib.h>

/* Whether a program with this environment could load the driver's library. */
gboolean wpl_probe_has_driver (char **envp);

/* Prints a key file, a line as soon as it is known, so that a crash or a hang leaves the rest:
 *
 *   [Driver]  missing, version, nvml-error, cuda (as 13000), init (a CUresult), init-error
 *   [GPU n]   name, major, minor, memory, pci-id, pci-bridges, pci-generation, pci-lanes, nvlinks,
 *             nvlink-peers
 *   [CUPTI]   path, origin, major, too-new, error, version; absent if there is none
 *   [Done]
 *
 * `program` is the path whose CUPTI to look for, or NULL. */
void wpl_probe_print (const char *program);
