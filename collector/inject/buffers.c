/* CUPTI keeps a whole buffer back while one record in it is unfinished, so one long or hung kernel
 * would hide the finished work before it; and a forced flush loses the times of all that is queued.
 * But the memory is ours, and a flush completes records in place. So after each flush we read the
 * buffers that were kept back, and note which records have been sent.
 *
 * That rests on one thing that NVIDIA does not document, seen in 12.4 and 13.0: an unfinished
 * record has the top bit of its kind set. On anything unexpected, reading stops, and the records
 * arrive when CUPTI delivers their buffer.
 *
 * CUPTI completes each thread's records in order, whatever their streams. Work that finished behind
 * a hung kernel therefore comes out only in a forced flush, which costs that kernel its times.
 */
#include "collector/inject/buffers.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include "collector/inject/channel.h"
#include "collector/inject/records.h"

#define BUFFER_BYTES ((size_t) 1024 * 1024)
#define RECORD_ALIGNMENT 8
#define MIN_SPARE 4
#define MAX_SPARE 32
#define MAX_READ_PER_FLUSH 64

#define KIND_IN_PROGRESS (UINT32_C (1) << 31)
#define MAX_KIND 128
#define MAX_RECORD_BYTES 2048

typedef struct Buffer {
  TAILQ_ENTRY (Buffer) link;
  uint64_t flush; /* how many had begun when CUPTI asked for it */
  bool has_sent;
  uint8_t sent[BUFFER_BYTES / RECORD_ALIGNMENT / 8]; /* a bit for each place a record can start */
  _Alignas(64) uint8_t data[BUFFER_BYTES];
} Buffer;

TAILQ_HEAD (BufferList, Buffer);

/* The program's threads take this one, so it is never held for long. */
static pthread_mutex_t lists_lock = PTHREAD_MUTEX_INITIALIZER;
static struct BufferList held = TAILQ_HEAD_INITIALIZER (held);
static struct BufferList spare = TAILQ_HEAD_INITIALIZER (spare);
static _Atomic size_t n_spare;

/* Held while records are sent. No buffer leaves `held` without it. */
static pthread_mutex_t sending_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool forced;
static _Atomic uint64_t n_flushes;
static unsigned long max_stall_ms; /* 0 for no limit */

static Buffer *
map_buffer (int flags)
{
  Buffer *buffer = mmap (NULL, sizeof *buffer, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return buffer == MAP_FAILED ? NULL : buffer;
}

static void
add_spare (Buffer *buffer)
{
  pthread_mutex_lock (&lists_lock);
  TAILQ_INSERT_HEAD (&spare, buffer, link);
  n_spare++;
  pthread_mutex_unlock (&lists_lock);
}

/* So that the program's threads find a buffer ready, with its pages present. */
static void
top_up_spares (void)
{
  for (Buffer *buffer; n_spare < MIN_SPARE && (buffer = map_buffer (MAP_POPULATE));)
    add_spare (buffer);
}

static void CUPTIAPI
on_buffer_requested (uint8_t **data, size_t *size, size_t *max_records)
{
  pthread_mutex_lock (&lists_lock);
  Buffer *buffer = TAILQ_FIRST (&spare);
  if (buffer) {
    TAILQ_REMOVE (&spare, buffer, link);
    n_spare--;
  } else {
    buffer = map_buffer (0);
  }
  if (buffer) {
    buffer->flush = n_flushes;
    TAILQ_INSERT_TAIL (&held, buffer, link);
  }
  pthread_mutex_unlock (&lists_lock);

  *data = buffer ? buffer->data : NULL;
  *size = buffer ? BUFFER_BYTES : 0;
  *max_records = 0;
}

/* NULL for a buffer that another client of CUPTI supplied. */
static Buffer *
take_held (const uint8_t *data)
{
  pthread_mutex_lock (&lists_lock);
  Buffer *buffer = TAILQ_FIRST (&held);
  while (buffer && buffer->data != data)
    buffer = TAILQ_NEXT (buffer, link);
  if (buffer)
    TAILQ_REMOVE (&held, buffer, link);
  pthread_mutex_unlock (&lists_lock);
  return buffer;
}

static bool
was_sent (const Buffer *buffer, size_t offset)
{
  size_t place = offset / RECORD_ALIGNMENT;
  return buffer->has_sent && (buffer->sent[place / 8] >> (place % 8) & 1);
}

static void
mark_sent (Buffer *buffer, size_t offset)
{
  size_t place = offset / RECORD_ALIGNMENT;

  buffer->sent[place / 8] |= 1 << (place % 8);
  buffer->has_sent = true;
}

/* CUPTI knows the size of each kind in its own version; this asks it to step over one. 0 if it
 * does not know the kind. */
static size_t
get_record_size (uint32_t kind)
{
  static uint16_t sizes[MAX_KIND];

  if (kind == CUPTI_ACTIVITY_KIND_INVALID || kind >= MAX_KIND)
    return 0;
  if (sizes[kind] == 0) {
    uint64_t words[MAX_RECORD_BYTES / sizeof (uint64_t)];
    CUpti_Activity *record = NULL;

    for (size_t i = 0; i < WPL_N_ITEMS (words); i++)
      words[i] = kind;
    for (int i = 0; i < 2; i++)
      if (wpl_cupti.ActivityGetNextRecord ((uint8_t *) words, sizeof words, &record) !=
          CUPTI_SUCCESS)
        return 0;
    sizes[kind] = (uint8_t *) record - (uint8_t *) words;
  }
  return sizes[kind] % RECORD_ALIGNMENT == 0 ? sizes[kind] : 0;
}

static void
send_delivered (const Buffer *buffer, uint8_t *data, size_t valid_bytes)
{
  WplRecordState state = forced ? WPL_RECORD_FORCED : WPL_RECORD_DELIVERED;
  CUpti_Activity *record = NULL;
  CUptiResult result;

  while ((result = wpl_cupti.ActivityGetNextRecord (data, valid_bytes, &record)) == CUPTI_SUCCESS) {
    size_t offset = (uint8_t *) record - data;
    size_t size = get_record_size (record->kind);

    if (size > valid_bytes - offset)
      size = valid_bytes - offset;
    if (!was_sent (buffer, offset))
      wpl_records_send (record->kind, record, size, state);
  }
  /* There is no way past an invalid record, and no telling how many follow it. */
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
    wpl_channel_get_shared ()->n_dropped_by_cupti++;
}

static void
recycle (Buffer *buffer, size_t valid_bytes)
{
  /* After a forced flush CUPTI may still point into the buffer. */
  if (forced)
    return;
  if (n_spare >= MAX_SPARE) {
    munmap (buffer, sizeof *buffer);
    return;
  }
  memset (buffer->data, 0, valid_bytes);
  if (buffer->has_sent)
    memset (buffer->sent, 0, sizeof buffer->sent);
  buffer->has_sent = false;
  add_spare (buffer);
}

static void CUPTIAPI
on_buffer_completed (CUcontext context, uint32_t stream, uint8_t *data, size_t size,
                     size_t valid_bytes)
{
  if (!wpl_cupti_is_attached ())
    return;

  pthread_mutex_lock (&sending_lock);
  Buffer *buffer = take_held (data);
  if (buffer && valid_bytes > 0) {
    wpl_records_begin ();
    send_delivered (buffer, data, valid_bytes);
  }
  pthread_mutex_unlock (&sending_lock);
  if (buffer)
    recycle (buffer, valid_bytes);
}

static void
send_held (Buffer *buffer)
{
  for (size_t offset = 0; offset < BUFFER_BYTES;) {
    const uint8_t *record = buffer->data + offset;
    uint32_t word = __atomic_load_n ((const uint32_t *) record, __ATOMIC_ACQUIRE);
    uint32_t kind = word & ~KIND_IN_PROGRESS;
    size_t size = get_record_size (kind);

    if (size == 0 || size > BUFFER_BYTES - offset)
      return;
    if (!was_sent (buffer, offset) &&
        wpl_records_send (kind, record, size,
                          word == kind ? WPL_RECORD_HELD : WPL_RECORD_IN_PROGRESS))
      mark_sent (buffer, offset);
    offset += size;
  }
}

static Buffer *
get_next_held (Buffer *buffer)
{
  pthread_mutex_lock (&lists_lock);
  Buffer *next = buffer ? TAILQ_NEXT (buffer, link) : TAILQ_FIRST (&held);
  pthread_mutex_unlock (&lists_lock);
  return next;
}

/* Returns the stall, as wpl_records_send_flushed() does. */
static int64_t
flush (bool force, bool last)
{
  int64_t start_ns = wpl_now_ns ();
  size_t n_dropped = 0;

  forced = force;
  n_flushes++;
  wpl_cupti.ActivityFlushAll (force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  if (wpl_cupti.ActivityGetNumDroppedRecords (NULL, 0, &n_dropped) == CUPTI_SUCCESS)
    wpl_channel_get_shared ()->n_dropped_by_cupti += n_dropped;

  pthread_mutex_lock (&sending_lock);
  wpl_records_begin ();
  /* A buffer that was asked for during the flush is still being written. */
  Buffer *buffer = NULL;
  for (int i = 0; i < MAX_READ_PER_FLUSH && (buffer = get_next_held (buffer)); i++)
    if (buffer->flush < n_flushes)
      send_held (buffer);
  int64_t stall_ms = wpl_records_send_flushed (start_ns, force && !last);
  forced = last;
  pthread_mutex_unlock (&sending_lock);
  return stall_ms;
}

void
wpl_buffers_flush (bool last)
{
  int64_t stall_ms = flush (last, last);

  if (last)
    return;
  if (max_stall_ms > 0 && (uint64_t) stall_ms >= max_stall_ms)
    flush (true, false);
  top_up_spares ();
}

static void
turn_on (CUpti_ActivityAttribute attribute)
{
  uint8_t on = 1;
  size_t size = sizeof on;

  wpl_cupti.ActivitySetAttribute (attribute, &size, &on);
}

bool
wpl_buffers_register (void)
{
  max_stall_ms = wpl_channel_get_setting (WPL_ENV_STALL_MS);
  /* Both only save the program time, so a refusal does no harm. */
  turn_on (CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER);
  turn_on (CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER);
  top_up_spares ();
  return wpl_cupti_require (
      wpl_cupti.ActivityRegisterCallbacks (on_buffer_requested, on_buffer_completed),
      "cuptiActivityRegisterCallbacks");
}
