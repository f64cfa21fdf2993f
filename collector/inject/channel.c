#include "collector/inject/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "collector/inject/identity.h"
#include "collector/inject/socket.h"
#include "collector/inject/summon.h"

#define MEBIBYTE ((size_t) 1024 * 1024)
/* Rides out a stall of the collector of 0.3 s at 2M records a second. */
#define DEFAULT_RING_MB 64
#define PATIENCE_MS 2000

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

typedef enum {
  STATE_NEW,
  STATE_OPEN,
  STATE_CLOSED,
} State;

static struct {
  _Atomic int state;
  pthread_mutex_t opening;
  uint32_t generation;
  uint32_t features;
  WplWireShared *shared;
  WplRing ring;
  WplSocket socket;
  _Atomic uint64_t stalled_tail; /* where the reader stood, plus 1, when patience last ran out */
  uint64_t maintained_head;
  size_t populated_bytes;
} channel = {.opening = PTHREAD_MUTEX_INITIALIZER, .generation = 1};

static void
forget_parent (void)
{
  wpl_socket_close (&channel.socket);
  wpl_summon_forget ();
  channel.opening = (pthread_mutex_t) PTHREAD_MUTEX_INITIALIZER;
  channel.generation++;
  channel.stalled_tail = channel.maintained_head = channel.populated_bytes = 0;
  channel.state = STATE_NEW;
}

__attribute__ ((constructor)) static void
watch_forks (void)
{
  pthread_atfork (NULL, NULL, forget_parent);
}

unsigned long
wpl_channel_get_setting (const char *variable)
{
  const char *text = wpl_summon_get_variable (variable);
  return text ? strtoul (text, NULL, 10) : 0;
}

/* 0 if no ring is possible. */
static size_t
choose_capacity (void)
{
  unsigned long wanted_mb = wpl_channel_get_setting (WPL_ENV_RING_MB);
  size_t capacity = WPL_RING_MIN_BYTES;
  struct rlimit limit;

  while (capacity / MEBIBYTE < (wanted_mb ? wanted_mb : DEFAULT_RING_MB) &&
         capacity < WPL_WIRE_MAX_RING_BYTES)
    capacity *= 2;
  /* `ulimit -f` applies to a memfd too, and passing it would kill the program. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0)
    while (capacity > 0 && WPL_WIRE_RING_OFFSET + capacity > limit.rlim_cur)
      capacity /= 2;
  return capacity >= WPL_RING_MIN_BYTES ? capacity : 0;
}

static int
map_ring (void)
{
  size_t capacity = choose_capacity ();
  size_t size = WPL_WIRE_RING_OFFSET + capacity;
  int memory = capacity ? memfd_create ("warpline-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
  uint8_t *map = MAP_FAILED;

  if (memory < 0)
    return -1;
  if (ftruncate (memory, (off_t) size) == 0 && fcntl (memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
    map = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (map == MAP_FAILED) {
    close (memory);
    return -1;
  }
  madvise (map, size, MADV_DONTFORK);
  madvise (map, size, MADV_DONTDUMP);
  channel.shared = (WplWireShared *) map;
  channel.ring = (WplRing){&channel.shared->cursors, map + WPL_WIRE_RING_OFFSET, capacity};
  return memory;
}

/* Without a ring the collector still hears from us, and tells the user. */
static bool
send_hello (int connection, int memory)
{
  uint32_t version = WPL_WIRE_VERSION;
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE (sizeof memory)];
  } control = {.header = {CMSG_LEN (sizeof memory), SOL_SOCKET, SCM_RIGHTS}};
  struct iovec data = {&version, sizeof version};
  struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1};

  if (memory >= 0) {
    memcpy (CMSG_DATA (&control.header), &memory, sizeof memory);
    message.msg_control = &control;
    message.msg_controllen = sizeof control;
  }
  return TEMP_FAILURE_RETRY (sendmsg (connection, &message, MSG_NOSIGNAL)) > 0 && memory >= 0;
}

static bool
connect_to_collector (void)
{
  int connection = wpl_socket_connect (wpl_summon_get_variable (WPL_ENV_SOCKET), 0);

  if (!wpl_socket_adopt (&channel.socket, connection))
    return false;

  int memory = map_ring ();
  bool greeted = send_hello (connection, memory);
  if (memory >= 0)
    close (memory);
  if (!greeted) {
    wpl_socket_close (&channel.socket);
    return false;
  }
  channel.features = wpl_channel_get_setting (WPL_ENV_FEATURES);
  return true;
}

bool
wpl_channel_open (void)
{
  if (atomic_load_explicit (&channel.state, memory_order_acquire) == STATE_NEW) {
    int saved_errno = errno;

    pthread_mutex_lock (&channel.opening);
    if (channel.state == STATE_NEW) {
      if (!getenv (WPL_ENV_SOCKET))
        wpl_summon_collector ();
      channel.state = connect_to_collector () ? STATE_OPEN : STATE_CLOSED;
      wpl_identity_send ();
    }
    pthread_mutex_unlock (&channel.opening);
    errno = saved_errno;
  }
  return atomic_load_explicit (&channel.state, memory_order_acquire) == STATE_OPEN;
}

void
wpl_channel_finish (void)
{
  if (!wpl_summon_was_answered ())
    return;
  if (wpl_socket_is_ours (&channel.socket))
    shutdown (channel.socket.fd, SHUT_WR);
  wpl_summon_finish ();
}

WplWireShared *
wpl_channel_get_shared (void)
{
  return channel.shared;
}

uint32_t
wpl_channel_get_generation (void)
{
  return channel.generation;
}

bool
wpl_channel_wants (WplFeatures feature)
{
  return (channel.features & feature) != 0;
}

static bool
check_collector (void)
{
  struct pollfd watch = {channel.socket.fd, POLLRDHUP};

  if (!wpl_socket_is_ours (&channel.socket) || poll (&watch, 1, 0) > 0)
    channel.state = STATE_CLOSED;
  return channel.state == STATE_OPEN;
}

/* Waits once for each stall of the reader, not once for each record. */
static void *
reserve_patiently (size_t size)
{
  size_t keep_free = channel.ring.capacity / 4;
  void *room = wpl_ring_reserve (&channel.ring, size, keep_free);

  if (room || channel.stalled_tail == channel.shared->cursors.tail + 1)
    return room;
  for (int64_t deadline = wpl_monotonic_ms () + PATIENCE_MS;
       !room && wpl_monotonic_ms () < deadline && check_collector ();) {
    poll (NULL, 0, 1);
    room = wpl_ring_reserve (&channel.ring, size, keep_free);
  }
  if (!room)
    channel.stalled_tail = channel.shared->cursors.tail + 1;
  return room;
}

void *
wpl_channel_reserve (size_t size, WplSendMode mode)
{
  if (atomic_load_explicit (&channel.state, memory_order_acquire) != STATE_OPEN)
    return NULL;

  void *room =
      mode == WPL_SEND_NOW ? wpl_ring_reserve (&channel.ring, size, 0) : reserve_patiently (size);
  if (!room)
    channel.shared->n_dropped++;
  return room;
}

bool
wpl_channel_send (WplWireKind kind, const void *record, size_t size, const char *text,
                  WplSendMode mode)
{
  size_t length = text ? strnlen (text, WPL_RING_MAX_PAYLOAD - size - 1) : 0;
  uint8_t *room = wpl_channel_reserve (size + (text ? length + 1 : 0), mode);

  if (!room)
    return false;
  memcpy (room, record, size);
  if (text)
    memcpy (room + size, text, length);
  wpl_ring_publish (room, kind);
  return true;
}

bool
wpl_channel_send_name (WplWireKind kind, uint32_t id, uint32_t flags, const char *name,
                       WplSendMode mode)
{
  const WplWireName record = {id, flags};
  return wpl_channel_send (kind, &record, sizeof record, name ? name : "", mode);
}

void
wpl_channel_send_status (WplStatus status, uint32_t code, const char *format, ...)
{
  const WplWireStatus record = {status, code};
  char text[4096];
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (text, sizeof text, format, arguments);
  va_end (arguments);
  wpl_channel_send (WPL_WIRE_STATUS, &record, sizeof record, text, WPL_SEND_NOW);
}

/* Takes the page faults of the ring's first lap off the program's threads, without making a quiet
 * process pay for the whole ring. */
static void
populate_ahead (void)
{
  uint64_t head = channel.shared->cursors.head;
  uint64_t wanted = (head + 2 * (head - channel.maintained_head) + 2 * MEBIBYTE) & ~(MEBIBYTE - 1);

  channel.maintained_head = head;
  if (wanted > channel.ring.capacity)
    wanted = channel.ring.capacity;
  if (wanted > channel.populated_bytes) {
    madvise (channel.ring.data + channel.populated_bytes, wanted - channel.populated_bytes,
             MADV_POPULATE_WRITE);
    channel.populated_bytes = wanted;
  }
}

bool
wpl_channel_maintain (void)
{
  if (!check_collector ())
    return false;
  populate_ahead ();
  return true;
}
