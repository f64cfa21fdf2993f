/* The bundled example: a CUDA program, and a real recording of it for machines without a GPU. */
#pragma once

#include "session/settings.h"

/* NULL in a build without the CUDA Toolkit. */
WplSettings *wpl_example_new_settings (void);

char *wpl_example_find_recording (GError **error);
