#include "metrics/architecture.h"

#define KIB 1024

static const WplArchitecture architectures[] = {
    {3, 0, "Kepler", 64, 16, 48 * KIB, 65536, 65536, 4, 256, 0},
    {3, 2, "Kepler", 64, 16, 48 * KIB, 65536, 32768, 4, 256, 0},
    {3, 5, "Kepler", 64, 16, 48 * KIB, 65536, 65536, 4, 256, 0},
    {3, 7, "Kepler", 64, 16, 112 * KIB, 131072, 65536, 4, 256, 0},
    {5, 0, "Maxwell", 64, 32, 64 * KIB, 65536, 65536, 4, 256, 0},
    {5, 2, "Maxwell", 64, 32, 96 * KIB, 65536, 65536, 4, 256, 0},
    {5, 3, "Maxwell", 64, 32, 64 * KIB, 65536, 32768, 4, 256, 0},
    {6, 0, "Pascal", 64, 32, 64 * KIB, 65536, 65536, 2, 256, 0},
    {6, 1, "Pascal", 64, 32, 96 * KIB, 65536, 65536, 4, 256, 0},
    {6, 2, "Pascal", 64, 32, 64 * KIB, 65536, 32768, 4, 256, 0},
    {7, 0, "Volta", 64, 32, 96 * KIB, 65536, 65536, 4, 256, 0},
    {7, 2, "Volta", 64, 32, 96 * KIB, 65536, 65536, 4, 256, 0},
    {7, 5, "Turing", 32, 16, 64 * KIB, 65536, 65536, 4, 256, 0},
    {8, 0, "Ampere", 64, 32, 164 * KIB, 65536, 65536, 4, 128, KIB},
    {8, 6, "Ampere", 48, 16, 100 * KIB, 65536, 65536, 4, 128, KIB},
    {8, 7, "Ampere", 48, 16, 164 * KIB, 65536, 65536, 4, 128, KIB},
    {8, 9, "Ada", 48, 24, 100 * KIB, 65536, 65536, 4, 128, KIB},
    {9, 0, "Hopper", 64, 32, 228 * KIB, 65536, 65536, 4, 128, KIB},
    {10, 0, "Blackwell", 64, 32, 228 * KIB, 65536, 65536, 4, 128, KIB},
    {10, 1, "Blackwell", 48, 24, 228 * KIB, 65536, 65536, 4, 128, KIB},
    {10, 3, "Blackwell", 64, 32, 228 * KIB, 65536, 65536, 4, 128, KIB},
    {11, 0, "Blackwell", 48, 24, 228 * KIB, 65536, 65536, 4, 128, KIB},
    {12, 0, "Blackwell", 48, 24, 100 * KIB, 65536, 65536, 4, 128, KIB},
    {12, 1, "Blackwell", 48, 24, 100 * KIB, 65536, 65536, 4, 128, KIB},
};

const WplArchitecture *
wpl_architecture_list (size_t *count)
{
  *count = G_N_ELEMENTS (architectures);
  return architectures;
}

/* The newest entry that is not newer than the device. */
static const WplArchitecture *
find_nearest (const WplDevice *device)
{
  for (size_t i = G_N_ELEMENTS (architectures); i-- > 0;) {
    const WplArchitecture *entry = &architectures[i];

    if (entry->compute_major < device->compute_major ||
        (entry->compute_major == device->compute_major &&
         entry->compute_minor <= device->compute_minor))
      return entry;
  }
  return NULL;
}

static void
prefer_stated (uint32_t *limit, uint32_t stated)
{
  if (stated != 0)
    *limit = stated;
}

gboolean
wpl_architecture_for_device (const WplDevice *device, WplArchitecture *architecture)
{
  const WplArchitecture *nearest = find_nearest (device);
  uint32_t stated_warps = device->max_threads_per_sm / WPL_WARP_SIZE;

  if (nearest == NULL)
    return FALSE;

  *architecture = *nearest;
  if (nearest->compute_major != device->compute_major ||
      nearest->compute_minor != device->compute_minor) {
    if (stated_warps == 0 || device->max_blocks_per_sm == 0 || device->registers_per_sm == 0 ||
        device->shared_bytes_per_sm == 0)
      return FALSE;
    architecture->compute_major = device->compute_major;
    architecture->compute_minor = device->compute_minor;
    architecture->family = NULL;
  }

  prefer_stated (&architecture->max_warps, stated_warps);
  prefer_stated (&architecture->max_blocks, device->max_blocks_per_sm);
  prefer_stated (&architecture->registers, device->registers_per_sm);
  prefer_stated (&architecture->registers_per_block, device->registers_per_block);
  prefer_stated (&architecture->shared_bytes, device->shared_bytes_per_sm);
  return TRUE;
}
