/* Turns CUPTI's activity records into ours. Nothing else knows their layout.
 *
 * From 12.4 on, fields have only been appended, so the structs of 12.4 read every later version.
 * One thread at a time.
 */
#pragma once

#include "collector/inject/library.h"

typedef enum {
  WPL_RECORD_DELIVERED,   /* CUPTI has handed it over: it is as complete as it will get */
  WPL_RECORD_FORCED,      /* likewise, but work without times has not finished */
  WPL_RECORD_HELD,        /* CUPTI calls it complete, and still holds its buffer */
  WPL_RECORD_IN_PROGRESS, /* CUPTI is waiting for its times */
} WplRecordState;

/* Call before each batch of records. */
void wpl_records_begin (void);

/* Returns false if the record is not finished, and so must be offered again. */
bool wpl_records_send (CUpti_ActivityKind kind, const void *record, size_t size,
                       WplRecordState state);

/* Converts a time of CUPTI's. Any thread may call it. */
int64_t wpl_records_to_our_clock (uint64_t time);

/* Marks the end of a flush that began at `time_ns`. Returns for how many milliseconds one piece of
 * unfinished work has now kept back the records of another stream, or 0. */
int64_t wpl_records_send_flushed (int64_t time_ns, bool gave_up);

/* Leaves the calling thread's overhead out, since it is not the program's time. */
void wpl_records_ignore_this_thread (void);
