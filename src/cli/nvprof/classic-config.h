/* What the CUDA_PROFILE variables and their configuration file ask for. */
#pragma once

#include <glib.h>

/* In the order of the log's columns. */
typedef enum {
  WPL_CLASSIC_TIMESTAMP,
  WPL_CLASSIC_GPU_START,
  WPL_CLASSIC_GPU_END,
  WPL_CLASSIC_METHOD,
  WPL_CLASSIC_GPU_TIME,
  WPL_CLASSIC_CPU_TIME,
  WPL_CLASSIC_GRID,
  WPL_CLASSIC_BLOCK,
  WPL_CLASSIC_DYNAMIC_SHARED,
  WPL_CLASSIC_STATIC_SHARED,
  WPL_CLASSIC_REGISTERS,
  WPL_CLASSIC_OCCUPANCY,
  WPL_CLASSIC_STREAM,
  WPL_CLASSIC_TRANSFER_SIZE,
  WPL_CLASSIC_TRANSFER_DIRECTION,
  WPL_CLASSIC_TRANSFER_HOST_MEMORY,
  WPL_N_CLASSIC_FIELDS
} WplClassicField;

typedef struct {
  const char *log; /* may hold %d and %p */
  gboolean csv;
  gboolean wait_for_start;
  gboolean concurrent;
  guint n_values[WPL_N_CLASSIC_FIELDS]; /* 0 if it is not wanted; up to 3 for a shape */
  GPtrArray *counters;                  /* names in the catalogue */
  GPtrArray *warnings;
} WplClassicConfig;

WplClassicConfig *wpl_classic_config_new (void);
void wpl_classic_config_free (WplClassicConfig *config);

const char *wpl_classic_field_get_name (WplClassicField field);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplClassicConfig, wpl_classic_config_free)
