/* The half of CUPTI that needs no GPU: which counters a chip has, how they fit into passes, and
 * what the bytes that a GPU collected mean. It is compiled into the injected library too, so it
 * uses libc alone; and it builds without the CUDA Toolkit.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Opens a libcupti, after the libnvperf_host beside it, which it would otherwise take from any
 * other release on the loader's path. Returns NULL if it cannot be loaded. Never close it. */
void *wpl_perfworks_open (const char *cupti_path);

/* False before CUPTI 12.6. */
bool wpl_perfworks_is_supported (void *cupti);

typedef enum {
  WPL_COUNTING_LAUNCHES,  /* the range profiler, in as many passes as it takes */
  WPL_COUNTING_OVER_TIME, /* PM sampling, in one pass */
  WPL_COUNTING_ONE_PASS,  /* the range profiler, in one pass */
} WplCounting;

typedef struct {
  void *cupti;
  WplCounting counting;
  const char *name;            /* such as "GH100" */
  const uint8_t *availability; /* of one GPU's counters, or NULL */
} WplChip;

/* Counters that can be collected together. */
typedef struct {
  WplChip chip;
  const char **names;
  size_t n_names;
  uint8_t *image; /* what the GPU is configured with */
  size_t image_size;
  size_t n_passes;
  void *host;
  int (*evaluate) (void *); /* looked up once, since that waits for the loader's lock */
  char *plan;
} WplCounterConfig;

/* A plan has a line for each metric, ending in ';'. A line has alternatives with '|' between them,
 * and each of those is counters with ',' between them. Of each line, this takes the first
 * alternative that the chip can collect beside the lines before, if any: there may be no names.
 * Returns NULL if CUPTI does not know the chip. */
WplCounterConfig *wpl_counter_config_new (const WplChip *chip, const char *plan);
void wpl_counter_config_free (WplCounterConfig *config);

bool wpl_counter_config_has (const WplCounterConfig *config, const char *name);

/* Fills in a value for each name, from one launch or sample. Returns a CUptiResult. */
int wpl_counter_config_evaluate (const WplCounterConfig *config, const uint8_t *data, size_t size,
                                 size_t index, double *values);

/* Lends Perfworks' own words for a counter. Returns false if the chip lacks it. */
bool wpl_counter_config_describe (const WplCounterConfig *config, const char *name,
                                  const char **description, const char **unit);

/* Every metric of the chip, with the ending that is most often wanted, such as ".sum". */
typedef void (*WplChipMetricFunc) (const char *base, const char *ending, void *user_data);
void wpl_counter_config_list (const WplCounterConfig *config, WplChipMetricFunc func,
                              void *user_data);

/* The source line of an instruction, or 0 if the cubin does not say. Free `*path` with free(). */
uint32_t wpl_perfworks_find_line (void *cupti, const void *cubin, size_t size, const char *function,
                                  uint64_t pc_offset, char **path);
