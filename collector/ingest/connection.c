#include "collector/ingest/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "collector/futex.h"

#define RECORDS_PER_DRAIN 32768
#define RECORDS_PER_RELEASE 1024

struct WplConnection {
  int socket;
  WplClient *client;
  WplWireShared *shared; /* NULL until the process has sent it */
  WplRing ring;
  gboolean unreadable;
  int64_t closed_ns; /* 0 while the process has the socket open */
  uint32_t flush_ticket;
  uint64_t n_dropped;
  uint64_t n_dropped_by_cupti;
  int64_t caught_up_ns;
};

WplConnection *
wpl_connection_new (int socket, WplClient *client)
{
  WplConnection *connection = g_new0 (WplConnection, 1);

  connection->socket = socket;
  connection->client = client;
  connection->caught_up_ns = wpl_ingest_now_ns ();
  return connection;
}

void
wpl_connection_free (WplConnection *connection)
{
  if (connection->shared)
    munmap (connection->shared, WPL_WIRE_RING_OFFSET + connection->ring.capacity);
  close (connection->socket);
  wpl_client_free (connection->client);
  g_free (connection);
}

/* Without the seal, the process could shrink the memory, and reading it would crash us. */
static gboolean
map_ring (WplConnection *connection, int memory)
{
  int seals = fcntl (memory, F_GET_SEALS);
  struct stat status;

  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat (memory, &status) != 0)
    return FALSE;

  size_t capacity = status.st_size - WPL_WIRE_RING_OFFSET;
  if (capacity < WPL_RING_MIN_BYTES || capacity > WPL_WIRE_MAX_RING_BYTES ||
      capacity & (capacity - 1))
    return FALSE;
  uint8_t *map = mmap (NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (map == MAP_FAILED)
    return FALSE;
  connection->shared = (WplWireShared *) map;
  connection->ring = (WplRing){&connection->shared->cursors, map + WPL_WIRE_RING_OFFSET, capacity};
  return TRUE;
}

static void
give_up (WplConnection *connection, const char *kind, const char *reason)
{
  WplClient *client = connection->client;

  connection->unreadable = TRUE;
  wpl_client_report (client, (WplProblem){kind, .severity = WPL_SEVERITY_LOSS},
                     _ ("Process %d could not be recorded from here on. %s"), (int) client->pid,
                     reason);
}

static void
read_hello (WplConnection *connection, uint32_t version, int memory)
{
  if (version != WPL_WIRE_VERSION)
    give_up (connection, "version-mismatch",
             _ ("It loaded the libwarpline-inject.so of another version of Warpline: install one "
                "version whole."));
  else if (memory < 0 || !map_ring (connection, memory))
    give_up (connection, "no-shared-memory",
             _ ("It could not share memory with the collector. Check its limits on file size, "
                "memory and open files with “ulimit -a”."));
}

static void
read_socket (WplConnection *connection)
{
  uint32_t version = 0;
  int memory = -1;
  union {
    struct cmsghdr header;
    char bytes[CMSG_LEN (sizeof memory)];
  } control;
  struct iovec data = {&version, sizeof version};
  /* With room for just one descriptor, the kernel closes any others. */
  struct msghdr message = {.msg_iov = &data,
                           .msg_iovlen = 1,
                           .msg_control = &control,
                           .msg_controllen = sizeof control.bytes};
  ssize_t length = recvmsg (connection->socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

  if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
    connection->closed_ns = wpl_ingest_now_ns ();
  if (length <= 0)
    return;

  const struct cmsghdr *header = CMSG_FIRSTHDR (&message);
  if (header && header->cmsg_type == SCM_RIGHTS && header->cmsg_len == CMSG_LEN (sizeof memory))
    memcpy (&memory, CMSG_DATA (header), sizeof memory);
  if (!connection->shared && !connection->unreadable)
    read_hello (connection, version, memory);
  if (memory >= 0)
    close (memory);
}

static int64_t
take_increase (uint64_t *known, uint64_t now)
{
  uint64_t increase = now > *known ? now - *known : 0;

  *known += increase;
  return (int64_t) MIN (increase, INT64_MAX);
}

static void
report_drops (WplConnection *connection)
{
  WplProblem problem = {"dropped-records", .severity = WPL_SEVERITY_LOSS,
                        .start_ns = connection->caught_up_ns, .end_ns = wpl_ingest_now_ns ()};

  problem.count = take_increase (&connection->n_dropped, connection->shared->n_dropped);
  if (problem.count > 0)
    wpl_client_report (connection->client, problem,
                       _ ("Records came faster than they could be written, and some were dropped. "
                          "Record to a faster disk, use --trace gpu, or set WARPLINE_RING_MB above "
                          "%u."),
                       (guint) (connection->ring.capacity >> 20));

  problem.kind = "dropped-by-cupti";
  problem.count =
      take_increase (&connection->n_dropped_by_cupti, connection->shared->n_dropped_by_cupti);
  if (problem.count > 0)
    wpl_client_report (connection->client, problem,
                       _ ("CUPTI dropped records, or handed over ones that could not be read. It "
                          "does that when the host or the GPU runs out of memory."));
}

/* Returns whether there may be more. */
static gboolean
read_ring (WplConnection *connection, WplRingRecord *scratch)
{
  WplRingStatus status = WPL_RING_GOT_RECORD;

  if (!connection->shared || connection->unreadable)
    return FALSE;
  for (guint n = 1; n <= RECORDS_PER_DRAIN; n++) {
    status = wpl_ring_read (&connection->ring, connection->closed_ns != 0, scratch);
    if (status != WPL_RING_GOT_RECORD)
      break;
    wpl_client_read (connection->client, scratch);
    if (n % RECORDS_PER_RELEASE == 0)
      wpl_ring_release (&connection->ring);
  }
  wpl_ring_release (&connection->ring);
  report_drops (connection);

  if (status == WPL_RING_EMPTY)
    connection->caught_up_ns = wpl_ingest_now_ns ();
  else if (status == WPL_RING_DAMAGED)
    give_up (connection, "damaged-records",
             _ ("It has overwritten the memory that it shares with the collector: check it with "
                "AddressSanitizer or Valgrind."));
  return status == WPL_RING_GOT_RECORD;
}

static void
end_client (WplConnection *connection)
{
  if (!connection->shared)
    return;

  WplClientEnd end = {
      .time_ns = connection->closed_ns ? connection->closed_ns : wpl_ingest_now_ns (),
      .still_running = connection->closed_ns == 0,
      .flushed = !connection->shared->flushing || connection->shared->ending == WPL_ENDING_EXEC,
      .ending = MIN (connection->shared->ending, WPL_ENDING_EXEC),
      .code = connection->shared->ending_code,
      .threads = connection->shared->threads,
  };
  wpl_client_end (connection->client, &end);
}

WplConnectionState
wpl_connection_drain (WplConnection *connection, WplRingRecord *scratch)
{
  if (connection->closed_ns == 0)
    read_socket (connection);
  if (read_ring (connection, scratch))
    return WPL_CONNECTION_BEHIND;
  if (connection->closed_ns == 0 && !connection->unreadable)
    return WPL_CONNECTION_DRAINED;
  end_client (connection);
  return WPL_CONNECTION_ENDED;
}

void
wpl_connection_ask_to_flush (WplConnection *connection, gboolean last)
{
  if (!connection->shared)
    return;
  if (last)
    connection->shared->flush_is_last = TRUE;
  connection->flush_ticket = ++connection->shared->flush_asked;
  wpl_futex_wake (&connection->shared->flush_asked);
}

gboolean
wpl_connection_has_flushed (WplConnection *connection)
{
  return !connection->shared || connection->closed_ns != 0 || !connection->shared->flushing ||
         (int32_t) (connection->shared->flush_done - connection->flush_ticket) >= 0;
}

void
wpl_connection_finish (WplConnection *connection, WplRingRecord *scratch)
{
  uint64_t start = connection->ring.position;

  /* The first may bring the ring, and the second the news that the process has gone. */
  for (int i = 0; i < 2 && connection->closed_ns == 0; i++)
    read_socket (connection);
  /* A process that still runs could keep us here for ever. */
  while (read_ring (connection, scratch) &&
         connection->ring.position - start <= connection->ring.capacity)
    continue;
  end_client (connection);
}
