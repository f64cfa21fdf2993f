#include "store/sorter.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "store/integers.h"

#define VARINT_SIZE 10
#define MAX_PAYLOAD_SIZE ((5 + WPL_N_FIELDS) * VARINT_SIZE)
#define MAX_RECORD_SIZE (2 * VARINT_SIZE + MAX_PAYLOAD_SIZE)
#define BUFFER_SIZE 65536

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint32_t offset; /* of the rest of the event, in `payloads` */
  uint32_t size;
} Key;

typedef struct {
  off_t offset; /* of what is still in the file */
  off_t end;
  uint8_t *buffer;
  size_t position;
  size_t length;
  WplEvent event; /* the next one */
} Run;

struct WplSorter {
  char *folder;
  int fd;
  int error;
  off_t file_size;
  uint32_t run_events;
  GArray *keys;
  GByteArray *payloads;
  GArray *runs;
  Run **heap; /* NULL until the first event is taken */
  uint32_t heap_size;
};

static inline uint8_t *
put_varint (uint8_t *out, uint64_t value)
{
  for (; value >= 0x80; value >>= 7)
    *out++ = (uint8_t) (value | 0x80);
  *out++ = (uint8_t) value;
  return out;
}

static inline uint64_t
get_varint (const uint8_t **in)
{
  uint64_t value = 0;

  for (int shift = 0;; shift += 7) {
    uint8_t byte = *(*in)++;

    value |= (uint64_t) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
}

static void
run_clear (gpointer data)
{
  g_free (((Run *) data)->buffer);
}

WplSorter *
wpl_sorter_new (const char *folder, uint32_t run_events)
{
  WplSorter *sorter = g_new0 (WplSorter, 1);

  sorter->folder = g_strdup (folder);
  sorter->fd = -1;
  sorter->run_events = run_events;
  sorter->keys = g_array_new (FALSE, FALSE, sizeof (Key));
  sorter->payloads = g_byte_array_new ();
  sorter->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  g_array_set_clear_func (sorter->runs, run_clear);
  return sorter;
}

void
wpl_sorter_free (WplSorter *sorter)
{
  if (sorter->fd >= 0)
    close (sorter->fd);
  g_clear_pointer (&sorter->keys, g_array_unref);
  g_clear_pointer (&sorter->payloads, g_byte_array_unref);
  g_array_unref (sorter->runs);
  g_free (sorter->heap);
  g_free (sorter->folder);
  g_free (sorter);
}

int
wpl_sorter_get_error (const WplSorter *sorter)
{
  return sorter->error;
}

static inline gboolean
key_precedes (const Key *a, const Key *b)
{
  return a->start_ns < b->start_ns || (a->start_ns == b->start_ns && a->end_ns > b->end_ns);
}

static size_t
find_stretch_end (const Key *keys, size_t start, size_t n_keys)
{
  size_t end = MIN (start + 1, n_keys);

  while (end < n_keys && !key_precedes (&keys[end], &keys[end - 1]))
    end++;
  return end;
}

/* A natural merge sort: sources list their events in long sorted stretches, a table or a thread at
 * a time, and those cost a few passes where qsort() would take twenty. Returns `keys` or `spare`.
 */
static const Key *
sort_keys (Key *keys, Key *spare, size_t n_keys)
{
  while (find_stretch_end (keys, 0, n_keys) < n_keys) {
    Key *out = spare;

    for (size_t left = 0; left < n_keys;) {
      size_t middle = find_stretch_end (keys, left, n_keys);
      size_t end = find_stretch_end (keys, middle, n_keys);
      size_t right = middle;

      while (left < middle && right < end)
        *out++ = key_precedes (&keys[right], &keys[left]) ? keys[right++] : keys[left++];
      out = mempcpy (out, keys + left, (middle - left) * sizeof (Key));
      out = mempcpy (out, keys + right, (end - right) * sizeof (Key));
      left = end;
    }
    spare = keys;
    keys = out - n_keys;
  }
  return keys;
}

static void
open_file (WplSorter *sorter)
{
  g_autofree char *path = g_build_filename (sorter->folder, ".warpline-sort-XXXXXX", NULL);

  sorter->fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (sorter->fd < 0)
    sorter->error = errno;
  else
    unlink (path);
}

static void
write_bytes (WplSorter *sorter, const uint8_t *data, const uint8_t *end)
{
  while (data < end && !sorter->error) {
    ssize_t written = write (sorter->fd, data, (size_t) (end - data));

    if (written >= 0) {
      data += written;
      sorter->file_size += written;
    } else if (errno != EINTR) {
      sorter->error = errno;
    }
  }
}

static void
write_run (WplSorter *sorter)
{
  size_t n_keys = sorter->keys->len;

  if (n_keys == 0)
    return;
  if (sorter->fd < 0)
    open_file (sorter);

  g_autofree Key *spare = g_new (Key, n_keys);
  const Key *keys = sort_keys (&g_array_index (sorter->keys, Key, 0), spare, n_keys);
  Run run = {.offset = sorter->file_size, .buffer = g_malloc (BUFFER_SIZE)};
  uint8_t *out = run.buffer;
  int64_t last_ns = 0;

  for (const Key *key = keys; key < keys + n_keys; key++) {
    if (out + MAX_RECORD_SIZE > run.buffer + BUFFER_SIZE) {
      write_bytes (sorter, run.buffer, out);
      out = run.buffer;
    }
    out = put_varint (out, (uint64_t) (key->start_ns - last_ns));
    out = put_varint (out, (uint64_t) (key->end_ns - key->start_ns));
    out = mempcpy (out, sorter->payloads->data + key->offset, key->size);
    last_ns = key->start_ns;
  }
  write_bytes (sorter, run.buffer, out);

  run.end = sorter->file_size;
  g_array_append_val (sorter->runs, run);
  g_array_set_size (sorter->keys, 0);
  g_byte_array_set_size (sorter->payloads, 0);
}

void
wpl_sorter_add (WplSorter *sorter, const WplEvent *event)
{
  uint8_t payload[MAX_PAYLOAD_SIZE];
  uint8_t *out = payload;
  uint32_t fields = 0;

  g_return_if_fail (sorter->heap == NULL);

  for (uint32_t field = 0; field < WPL_N_FIELDS; field++)
    fields |= (uint32_t) (event->fields[field] != 0) << field;
  out = put_varint (out, event->track);
  out = put_varint (out, event->site);
  out = put_varint (out, event->depth);
  out = put_varint (out, event->correlation);
  out = put_varint (out, fields);
  for (; fields; fields &= fields - 1)
    out = put_varint (out, wpl_zigzag ((uint64_t) event->fields[__builtin_ctz (fields)]));

  Key key = {event->start_ns, event->end_ns, sorter->payloads->len, (uint32_t) (out - payload)};

  g_array_append_val (sorter->keys, key);
  g_byte_array_append (sorter->payloads, payload, key.size);
  if (sorter->keys->len == sorter->run_events)
    write_run (sorter);
}

static void
refill (WplSorter *sorter, Run *run)
{
  run->length -= run->position;
  memmove (run->buffer, run->buffer + run->position, run->length);
  run->position = 0;

  while (run->length < MAX_RECORD_SIZE && run->offset < run->end && !sorter->error) {
    size_t wanted = MIN (BUFFER_SIZE - run->length, (size_t) (run->end - run->offset));
    ssize_t got = pread (sorter->fd, run->buffer + run->length, wanted, run->offset);

    if (got > 0) {
      run->length += (size_t) got;
      run->offset += got;
    } else if (got == 0 || errno != EINTR) {
      sorter->error = got == 0 ? EIO : errno;
    }
  }
}

static gboolean
advance (WplSorter *sorter, Run *run)
{
  if (run->length - run->position < MAX_RECORD_SIZE)
    refill (sorter, run);
  if (run->position == run->length || sorter->error)
    return FALSE;

  const uint8_t *in = run->buffer + run->position;
  WplEvent *event = &run->event;

  event->start_ns += (int64_t) get_varint (&in);
  event->end_ns = event->start_ns + (int64_t) get_varint (&in);
  event->track = (WplId) get_varint (&in);
  event->site = (WplId) get_varint (&in);
  event->depth = (uint32_t) get_varint (&in);
  event->correlation = get_varint (&in);
  memset (event->fields, 0, sizeof event->fields);
  for (uint32_t fields = (uint32_t) get_varint (&in); fields; fields &= fields - 1)
    event->fields[__builtin_ctz (fields)] = (int64_t) wpl_unzigzag (get_varint (&in));
  run->position = (size_t) (in - run->buffer);
  return TRUE;
}

static inline gboolean
run_precedes (const Run *a, const Run *b)
{
  if (a->event.start_ns != b->event.start_ns)
    return a->event.start_ns < b->event.start_ns;
  return a->event.end_ns != b->event.end_ns ? a->event.end_ns > b->event.end_ns : a < b;
}

static void
sift_down (WplSorter *sorter, uint32_t parent)
{
  Run **heap = sorter->heap;

  for (uint32_t child; (child = 2 * parent + 1) < sorter->heap_size; parent = child) {
    Run *run = heap[parent];

    if (child + 1 < sorter->heap_size && run_precedes (heap[child + 1], heap[child]))
      child++;
    if (!run_precedes (heap[child], run))
      break;
    heap[parent] = heap[child];
    heap[child] = run;
  }
}

static void
start_merge (WplSorter *sorter)
{
  write_run (sorter);
  g_clear_pointer (&sorter->keys, g_array_unref);
  g_clear_pointer (&sorter->payloads, g_byte_array_unref);

  sorter->heap = g_new (Run *, sorter->runs->len + 1);
  sorter->heap_size = 0;
  for (guint i = 0; i < sorter->runs->len; i++)
    if (advance (sorter, &g_array_index (sorter->runs, Run, i)))
      sorter->heap[sorter->heap_size++] = &g_array_index (sorter->runs, Run, i);
  for (uint32_t i = sorter->heap_size / 2; i-- > 0;)
    sift_down (sorter, i);
}

gboolean
wpl_sorter_take (WplSorter *sorter, WplEvent *event)
{
  if (!sorter->heap)
    start_merge (sorter);
  if (sorter->heap_size == 0 || sorter->error)
    return FALSE;

  *event = sorter->heap[0]->event;
  if (!advance (sorter, sorter->heap[0]))
    sorter->heap[0] = sorter->heap[--sorter->heap_size];
  sift_down (sorter, 0);
  return TRUE;
}
