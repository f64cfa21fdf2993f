/* The names of the codes that CUDA's runtime and driver calls return. */
#pragma once

#include "store/model.h"

/* As numbered since CUDA 10.1, such as "cudaErrorNotReady". NULL for an unknown code. */
const char *wpl_result_get_name (WplKind call_kind, int64_t code);
