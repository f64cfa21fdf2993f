/* The words that profilers use for the direction of a copy and for kinds of memory. */
#pragma once

#include "import/chrome/value.h"
#include "store/model.h"

/* Finds "HtoD", "H2D", "HostToDevice" or the like anywhere in the text. */
WplCopyKind wpl_find_copy_kind (const WplJsonValue *text);

/* Reads the word that the text starts with, such as "Pageable" or "device_static". */
WplMemoryKind wpl_read_memory_kind (const WplJsonValue *text);

/* Sets the event's size, or with a negative `bytes` flags the site as having none. */
void wpl_set_transfer_size (WplSite *site, WplEvent *event, int64_t bytes);
