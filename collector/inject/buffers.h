/* The buffers that CUPTI fills with activity records. */
#pragma once

#include <stdbool.h>

/* Call once, before any kind of record is enabled. */
bool wpl_buffers_register (void);

/* Sends all finished work. With `last`, CUPTI also gives up on the times of unfinished work.
 * Only the flush thread calls this. */
void wpl_buffers_flush (bool last);
