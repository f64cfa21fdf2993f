#include "metrics/occupancy.h"

#ifdef HAVE_CUDA_OCCUPANCY
#include <cuda_occupancy.h>

static cudaOccResult
ask_toolkit (const WplArchitecture *architecture, const WplBlockNeeds *needs)
{
  cudaOccDeviceProp device = {
      .computeMajor = (int) architecture->compute_major,
      .computeMinor = (int) architecture->compute_minor,
      .maxThreadsPerBlock = 1024,
      .maxThreadsPerMultiprocessor = (int) architecture->max_warps * WPL_WARP_SIZE,
      .regsPerBlock = (int) architecture->registers_per_block,
      .regsPerMultiprocessor = (int) architecture->registers,
      .warpSize = WPL_WARP_SIZE,
      .sharedMemPerBlock = 49152,
      .sharedMemPerMultiprocessor = architecture->shared_bytes,
      .numSms = 1,
      .sharedMemPerBlockOptin = architecture->shared_bytes - architecture->reserved_shared_bytes,
      .reservedSharedMemPerBlock = architecture->reserved_shared_bytes,
  };
  cudaOccFuncAttributes function = {
      .maxThreadsPerBlock = 1024,
      .numRegs = (int) needs->registers,
      .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
      .maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin,
  };
  cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
  cudaOccResult result = {0};

  g_assert_cmpint (cudaOccMaxActiveBlocksPerMultiprocessor (&result, &device, &function, &state,
                                                            (int) needs->threads,
                                                            needs->shared_bytes),
                   ==, CUDA_OCC_SUCCESS);
  return result;
}

static void
compare_with_toolkit (const WplArchitecture *architecture)
{
  uint32_t most_shared = architecture->compute_major < 7
                             ? 49152
                             : architecture->shared_bytes - architecture->reserved_shared_bytes;
  WplBlockNeeds needs = {
      .threads = g_test_rand_int_range (1, 1025),
      .registers = g_test_rand_int_range (0, 256) >> g_test_rand_int_range (0, 3),
      .shared_bytes =
          g_test_rand_int_range (0, (int) most_shared + 1) >> g_test_rand_int_range (0, 18),
  };
  WplOccupancy ours = wpl_occupancy_compute (architecture, &needs);
  cudaOccResult theirs = ask_toolkit (architecture, &needs);

  g_assert_cmpint (ours.blocks, ==, theirs.activeBlocksPerMultiprocessor);
  g_assert_cmpint (MIN (ours.block_limits[WPL_LIMITER_REGISTERS], INT_MAX), ==,
                   theirs.blockLimitRegs);
  g_assert_cmpint (MIN (ours.block_limits[WPL_LIMITER_SHARED_MEMORY], INT_MAX), ==,
                   theirs.blockLimitSharedMem);
  g_assert_cmpint (ours.block_limits[WPL_LIMITER_WARPS], ==, theirs.blockLimitWarps);
  g_assert_cmpint (ours.block_limits[WPL_LIMITER_BLOCKS], ==, theirs.blockLimitBlocks);
}
#endif

static void
test_against_toolkit (void)
{
#ifdef HAVE_CUDA_OCCUPANCY
  size_t count;
  const WplArchitecture *architectures = wpl_architecture_list (&count);

  /* An older Toolkit does not know the newest GPUs. */
  for (size_t i = 0; i < count && architectures[i].compute_major <= __CUDA_OCC_MAJOR__; i++)
    for (int round = 0; round < 20000; round++)
      compare_with_toolkit (&architectures[i]);
#else
  g_test_skip ("The CUDA Toolkit is not installed");
#endif
}

static void
test_limiters (void)
{
  static const struct {
    uint32_t threads, registers, shared, shared_limit, warps;
    int limiter;
  } cases[] = {
      {256, 32, 0, 0, 64, -1},
      {256, 128, 0, 0, 16, WPL_LIMITER_REGISTERS},
      {128, 32, 100000, 0, 8, WPL_LIMITER_SHARED_MEMORY},
      {32, 16, 0, 0, 32, WPL_LIMITER_BLOCKS},
      {768, 16, 0, 0, 48, WPL_LIMITER_WARPS},
      /* What the driver set up counts only if it alone lowers the result. */
      {256, 32, 7168, 32768, 32, WPL_LIMITER_SHARED_MEMORY},
      {256, 64, 7168, 32768, 32, WPL_LIMITER_REGISTERS},
  };
  const WplDevice hopper = {.compute_major = 9};

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    WplSite site = {
        .block = {cases[i].threads, 1, 1},
        .registers = cases[i].registers,
        .dynamic_shared_bytes = cases[i].shared,
        .shared_limit_bytes = cases[i].shared_limit,
    };
    WplOccupancy occupancy;

    g_assert_true (wpl_occupancy_for_launch (&hopper, &site, &occupancy));
    g_assert_cmpuint (occupancy.warps, ==, cases[i].warps);
    for (int limiter = 0; limiter < WPL_N_LIMITERS; limiter++)
      g_assert_cmpint (wpl_occupancy_is_limited_by (&occupancy, limiter), ==,
                       limiter == cases[i].limiter);
  }
}

static void
test_unknowns (void)
{
  const WplSite launch = {.block = {128, 1, 1}, .registers = 32};
  const WplSite no_registers = {.block = {128, 1, 1}};
  const WplSite too_large = {.block = {UINT32_MAX, UINT32_MAX, 2}, .registers = 32};
  WplDevice device = {0};
  WplOccupancy occupancy;

  g_assert_false (wpl_occupancy_for_launch (&device, &launch, &occupancy));

  device.compute_major = 15;
  g_assert_false (wpl_occupancy_for_launch (&device, &launch, &occupancy));

  device.max_threads_per_sm = 4096;
  device.max_blocks_per_sm = 64;
  device.registers_per_sm = 65536;
  device.shared_bytes_per_sm = 1 << 18;
  g_assert_true (wpl_occupancy_for_launch (&device, &launch, &occupancy));
  g_assert_cmpfloat (wpl_occupancy_get_fraction (&occupancy), ==, 0.5);

  g_assert_false (wpl_occupancy_for_launch (&device, &no_registers, &occupancy));
  g_assert_false (wpl_occupancy_for_launch (&device, &too_large, &occupancy));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/occupancy/against-toolkit", test_against_toolkit);
  g_test_add_func ("/occupancy/limiters", test_limiters);
  g_test_add_func ("/occupancy/unknowns", test_unknowns);
  return g_test_run ();
}
