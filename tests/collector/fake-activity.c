/* Activity buffers: one for each thread, retired by a flush, and delivered only when every record
 * in them is complete. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/wire.h"
#include "fake-private.h"

#define IN_PROGRESS (UINT32_C (1) << 31)
#define TIMES_OFFSET 16 /* of start and end, in every kind of GPU work */

typedef struct Pending {
  struct Pending *next;
  uint8_t *record;
  uint64_t times[2];
  FakeProgress progress;
} Pending;

typedef struct Buffer {
  struct Buffer *next;
  uint8_t *data;
  size_t size;
  size_t used;
  pthread_t thread;
  bool retired;
  Pending *pending; /* oldest first */
  Pending *last_pending;
} Buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Buffer *buffers;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static atomic_bool enabled[FAKE_MAX_KINDS];
static _Atomic size_t replayed_sizes[FAKE_MAX_KINDS];
static _Atomic size_t n_dropped;
static atomic_uint n_flushes;
static bool promised_zeros;
static bool times_latency;
static bool forced;
static pid_t owner;

size_t
fake_cupti_get_size (CUpti_ActivityKind kind)
{
  uint32_t version;

  cuptiGetVersion (&version);
  if (kind >= FAKE_MAX_KINDS || replayed_sizes[kind] != 0)
    return kind < FAKE_MAX_KINDS ? replayed_sizes[kind] : 0;

  size_t future = version >= 140000 ? 64 : 0;
  switch (kind) {
  case CUPTI_ACTIVITY_KIND_KERNEL:
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    return 208 + 8 * (version >= 130000) + 8 * (version >= 130100) + future;
  case CUPTI_ACTIVITY_KIND_MEMCPY:
    return 88 + 8 * (version >= 26) + future;
  case CUPTI_ACTIVITY_KIND_MEMCPY2:
    return 96 + future;
  case CUPTI_ACTIVITY_KIND_MEMSET:
    return 88 + future;
  case CUPTI_ACTIVITY_KIND_DEVICE:
    return 184 + 8 * (version >= 130200) + future;
  case CUPTI_ACTIVITY_KIND_CONTEXT:
    return 24 + 8 * (version >= 24) + 8 * (version >= 130200) + future;
  case CUPTI_ACTIVITY_KIND_STREAM:
    return 24 + future;
  case CUPTI_ACTIVITY_KIND_MEMORY2:
    return 120 + 8 * (version >= 24) + future;
  default:
    return 0;
  }
}

CUptiResult
cuptiActivityGetNextRecord (uint8_t *buffer, size_t validBufferSizeBytes, CUpti_Activity **record)
{
  uint8_t *next = *record ? (uint8_t *) *record + fake_cupti_get_size ((*record)->kind) : buffer;

  if (next >= buffer + validBufferSizeBytes)
    return CUPTI_ERROR_MAX_LIMIT_REACHED;
  if (fake_cupti_get_size (*(uint32_t *) next) == 0)
    return CUPTI_ERROR_INVALID_KIND;
  *record = (CUpti_Activity *) next;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivitySetAttribute (CUpti_ActivityAttribute attr, size_t *valueSize, void *value)
{
  fake_require (!request, "set attributes before registering the buffer callbacks");
  promised_zeros |= attr == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityRegisterCallbacks (CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
  request = funcBufferRequested;
  complete = funcBufferCompleted;
  owner = getpid ();
  return CUPTI_SUCCESS;
}

static bool
may_be_serial (void)
{
  const char *features = getenv (WPL_ENV_FEATURES);

  return features && strtoul (features, NULL, 10) & WPL_FEATURES_THAT_PATCH;
}

CUptiResult
cuptiActivityEnable (CUpti_ActivityKind kind)
{
  fake_require (request != NULL, "register the buffer callbacks before enabling a kind");
  fake_require (kind != CUPTI_ACTIVITY_KIND_KERNEL || getenv ("WARPLINE_SERIAL_KERNELS") ||
                    may_be_serial () || getenv ("CUDA_PROFILE") || getenv ("COMPUTE_PROFILE"),
                "KERNEL serialises the program");
  enabled[kind] = fake_get_refusal (kind) == CUPTI_SUCCESS;
  if (kind == CUPTI_ACTIVITY_KIND_MEMCPY)
    enabled[CUPTI_ACTIVITY_KIND_MEMCPY2] = enabled[kind];
  return fake_get_refusal (kind);
}

CUptiResult
cuptiActivityEnableLatencyTimestamps (uint8_t enable)
{
  times_latency = enable;
  return CUPTI_SUCCESS;
}

bool
fake_cupti_times_latency (void)
{
  return times_latency;
}

CUptiResult
cuptiActivityDisable (CUpti_ActivityKind kind)
{
  uint32_t version;

  cuptiGetVersion (&version);
  fake_require (version >= 130001, "disabling kernel records can deadlock in this version");
  enabled[kind] = false;
  return CUPTI_SUCCESS;
}

bool
fake_cupti_is_enabled (CUpti_ActivityKind kind)
{
  return enabled[kind];
}

static Buffer *
find_room (size_t size)
{
  Buffer **link = &buffers;
  size_t max_records;

  for (; *link; link = &(*link)->next) {
    Buffer *buffer = *link;

    if (!buffer->retired && pthread_equal (buffer->thread, pthread_self ())) {
      if (buffer->size - buffer->used >= size)
        return buffer;
      buffer->retired = true;
    }
  }
  *link = calloc (1, sizeof **link);
  (*link)->thread = pthread_self ();
  request (&(*link)->data, &(*link)->size, &max_records);
  fake_require ((*link)->data && (uintptr_t) (*link)->data % 8 == 0, "supply an aligned buffer");
  for (Buffer *held = buffers; held != *link; held = held->next)
    fake_require (held->data != (*link)->data, "reuse a buffer only once it is handed back");
  return *link;
}

void
fake_cupti_add_record (const void *record, size_t size, FakeProgress progress)
{
  uint32_t kind = *(const uint32_t *) record;

  /* Kinds that nobody asked for stand for those of a later version. */
  if (!request || (kind != 0 && kind < CUPTI_ACTIVITY_KIND_COUNT && !enabled[kind]))
    return;
  pthread_mutex_lock (&lock);
  if (kind != 0 && kind < FAKE_MAX_KINDS)
    replayed_sizes[kind] = size;

  Buffer *buffer = find_room (size);
  uint8_t *place = buffer->data + buffer->used;
  fake_require (!promised_zeros || (place[0] == 0 && memcmp (place, place + 1, size - 1) == 0),
                "zero the buffers");
  buffer->used += size;
  memcpy (place + sizeof kind, (const uint8_t *) record + sizeof kind, size - sizeof kind);
  if (progress != FAKE_COMPLETE) {
    Pending *pending = malloc (sizeof *pending);

    *pending = (Pending){NULL, place, .progress = progress};
    *(buffer->pending ? &buffer->last_pending->next : &buffer->pending) = pending;
    buffer->last_pending = pending;
    memcpy (pending->times, place + TIMES_OFFSET, sizeof pending->times);
    memset (place + TIMES_OFFSET, 0, sizeof pending->times);
    kind |= IN_PROGRESS;
  }
  __atomic_store_n ((uint32_t *) place, kind, __ATOMIC_RELEASE);
  pthread_mutex_unlock (&lock);
}

void
fake_cupti_finish (void)
{
  pthread_mutex_lock (&lock);
  for (Buffer *buffer = buffers; buffer; buffer = buffer->next)
    for (Pending *pending = buffer->pending; pending; pending = pending->next)
      pending->progress = FAKE_FINISHED;
  pthread_mutex_unlock (&lock);
}

/* Unless it is forced, a flush stops at the first work that has not finished, in any stream. */
static void
complete_records (Buffer *buffer, bool *stopped)
{
  while (buffer->pending) {
    Pending *pending = buffer->pending;

    *stopped |= pending->progress == FAKE_STUCK && !forced;
    if (*stopped)
      return;
    if (pending->progress == FAKE_FINISHED)
      memcpy (pending->record + TIMES_OFFSET, pending->times, sizeof pending->times);
    *(uint32_t *) pending->record &= ~IN_PROGRESS;
    buffer->pending = pending->next;
    free (pending);
  }
}

CUptiResult
cuptiActivityFlushAll (uint32_t flag)
{
  Buffer *ready = NULL;
  Buffer **ready_end = &ready;
  bool stopped = false;

  fake_counters_note_flush ();
  fake_require (getpid () == owner, "a flush in a forked child waits for ever");
  fake_require (!fake_is_in_resource_callback (), "a flush in a resource callback deadlocks");
  fake_require (!forced || getenv ("WARPLINE_STALL_MS"), "force only the last flush");
  pthread_mutex_lock (&lock);
  forced = flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED;
  for (Buffer **link = &buffers; *link;) {
    Buffer *buffer = *link;

    buffer->retired = true;
    complete_records (buffer, &stopped);
    if (buffer->pending) {
      link = &buffer->next;
      continue;
    }
    *link = buffer->next;
    buffer->next = NULL;
    *ready_end = buffer;
    ready_end = &buffer->next;
  }
  pthread_mutex_unlock (&lock);

  while (ready) {
    Buffer *buffer = ready;

    ready = buffer->next;
    complete (NULL, 0, buffer->data, buffer->size, buffer->used);
    free (buffer);
  }
  n_flushes++;
  return CUPTI_SUCCESS;
}

/* The first to end may have begun before the call, and the second is followed by work of its
 * caller's, which has ended by the third. */
void
fake_cupti_await_flush (void)
{
  for (unsigned wanted = n_flushes + 3; request && n_flushes < wanted;)
    usleep (2000);
}

void
fake_cupti_drop (size_t n_records)
{
  n_dropped += n_records;
}

CUptiResult
cuptiActivityGetNumDroppedRecords (CUcontext context, uint32_t streamId, size_t *dropped)
{
  *dropped = atomic_exchange (&n_dropped, 0);
  return CUPTI_SUCCESS;
}
