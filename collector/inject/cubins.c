#include "collector/inject/cubins.h"

#include <cupti_pcsampling.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "collector/inject/channel.h"
#include "collector/inject/profiler.h"

/* Only a program that loads its libraries eagerly comes near this. */
#define MAX_KEPT_BYTES ((size_t) 2048 * 1024 * 1024)
#define PIECE_BYTES (WPL_RING_MAX_PAYLOAD / 2)

typedef struct Cubin {
  LIST_ENTRY (Cubin) link;
  uint64_t checksum; /* 0 until it is needed */
  size_t size;
  uint8_t bytes[];
} Cubin;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD (, Cubin) unsent; /* the newest first, which is the likeliest to be wanted */
static size_t kept_bytes;

void
wpl_cubins_add (const void *bytes, size_t size)
{
  Cubin *cubin = NULL;

  pthread_mutex_lock (&lock);
  if (bytes && size <= WPL_WIRE_MAX_CUBIN_BYTES && kept_bytes + size <= MAX_KEPT_BYTES)
    cubin = malloc (sizeof *cubin + size);
  if (cubin) {
    *cubin = (Cubin){.size = size};
    memcpy (cubin->bytes, bytes, size);
    kept_bytes += size;
    LIST_INSERT_HEAD (&unsent, cubin, link);
  }
  pthread_mutex_unlock (&lock);
}

static uint64_t
get_checksum (Cubin *cubin)
{
  CUpti_GetCubinCrcParams sum = {CUpti_GetCubinCrcParamsSize, cubin->size, cubin->bytes};

  if (cubin->checksum == 0 && WPL_PROFILER_CALL (GetCubinCrc, &sum))
    cubin->checksum = sum.cubinCrc;
  return cubin->checksum;
}

static void
send_pieces (const Cubin *cubin)
{
  for (size_t offset = 0; offset < cubin->size; offset += PIECE_BYTES) {
    size_t size = cubin->size - offset < PIECE_BYTES ? cubin->size - offset : PIECE_BYTES;
    WplWireCubin *piece = wpl_channel_reserve (sizeof *piece + size, WPL_SEND_PATIENT);

    if (!piece)
      return;
    *piece = (WplWireCubin){cubin->checksum, cubin->size, offset};
    memcpy (piece + 1, cubin->bytes + offset, size);
    wpl_ring_publish (piece, WPL_WIRE_CUBIN);
  }
}

static void
send_cubin (uint64_t checksum)
{
  static uint64_t last_sent;

  pthread_mutex_lock (&lock);
  Cubin *cubin = checksum != last_sent ? LIST_FIRST (&unsent) : NULL;
  while (cubin && get_checksum (cubin) != checksum)
    cubin = LIST_NEXT (cubin, link);
  if (cubin) {
    send_pieces (cubin);
    LIST_REMOVE (cubin, link);
    kept_bytes -= cubin->size;
    last_sent = checksum;
    free (cubin);
  }
  pthread_mutex_unlock (&lock);
}

void
wpl_cubins_send_function (uint64_t checksum, uint32_t index, const char *name)
{
  const WplWireFunction function = {checksum, index};

  send_cubin (checksum);
  wpl_channel_send (WPL_WIRE_FUNCTION, &function, sizeof function, name ? name : "",
                    WPL_SEND_PATIENT);
}
