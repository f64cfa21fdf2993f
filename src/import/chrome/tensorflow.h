/* TensorFlow 1's timelines, and the traces that TensorFlow 2 and JAX write through XLA. Only the
 * names of processes and threads tell what an event is; these writers put them first. */
#pragma once

#include "import/chrome/context.h"

void wpl_tensorflow_assign_role (WplChromeProcess *process, const WplJsonValue *name);

/* Returns FALSE if the current event, which is on `thread`, is not of these dialects. */
gboolean wpl_tensorflow_read_interval (WplChrome *chrome, WplChromeThread *thread);
