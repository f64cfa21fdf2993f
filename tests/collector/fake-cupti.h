/* A libcupti that needs no GPU. It behaves as the real one was seen to, and aborts on the misuses
 * that make the real one hang or corrupt memory. These functions play the driver's part. */
#pragma once

#include <cupti.h>
#include <stdbool.h>

typedef enum {
  FAKE_COMPLETE,
  FAKE_FINISHED, /* on the GPU; CUPTI learns of it at the next flush */
  FAKE_STUCK,    /* until fake_cupti_finish() */
} FakeProgress;

void fake_cupti_set_version (uint32_t version);

/* CUPTI's clock reads `time_ns` now. */
void fake_cupti_set_clock (int64_t time_ns);

/* CUPTI_ACTIVITY_KIND_INVALID stands for the subscription. */
void fake_cupti_refuse (CUpti_ActivityKind kind, CUptiResult result);

/* Makes the call known, which must happen before CUDA starts. */
void fake_cupti_declare_call (const char *name);

/* A stream's handle is its id, or NULL for stream 7. */
void fake_cupti_call (const char *name, CUpti_ApiCallbackSite site, uint32_t correlation,
                      uint32_t context, const uint64_t arguments[2], int result);
void fake_cupti_create_context (uint32_t context, uint32_t device);
void fake_cupti_destroy_context (uint32_t context);

/* The size of a kind's records in the chosen version. */
size_t fake_cupti_get_size (CUpti_ActivityKind kind);

/* Does nothing unless the record's kind is enabled. */
void fake_cupti_add_record (const void *record, size_t size, FakeProgress progress);
void fake_cupti_finish (void);
void fake_cupti_drop (size_t n_records);

/* Returns once a whole flush has happened since the call. */
void fake_cupti_await_flush (void);

bool fake_cupti_is_enabled (CUpti_ActivityKind kind);
bool fake_cupti_times_latency (void);

/* The kernel that this thread's next cuLaunchKernel launches, and whether its last was replayed. */
void fake_cupti_set_kernel (const char *name);
bool fake_cupti_was_replayed (void);
bool fake_cupti_was_given_pass (void); /* of counters, without replay */

void fake_cupti_refuse_counters (CUptiResult result);
