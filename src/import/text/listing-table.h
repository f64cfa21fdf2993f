/* The layout of one table in an nvprof listing, and the values in its rows. Columns vary with the
 * version and the run, so everything goes by the header.
 */
#pragma once

#include "import/text/lines.h"

typedef enum {
  WPL_LISTING_START,
  WPL_LISTING_DURATION,
  WPL_LISTING_NAME,
  WPL_LISTING_GRID, /* "(4096 1 1)" */
  WPL_LISTING_GRID_X,
  WPL_LISTING_GRID_Y,
  WPL_LISTING_GRID_Z,
  WPL_LISTING_BLOCK,
  WPL_LISTING_BLOCK_X,
  WPL_LISTING_BLOCK_Y,
  WPL_LISTING_BLOCK_Z,
  WPL_LISTING_REGISTERS,
  WPL_LISTING_STATIC_SHARED,
  WPL_LISTING_DYNAMIC_SHARED,
  WPL_LISTING_SIZE,
  WPL_LISTING_THROUGHPUT,
  WPL_LISTING_SOURCE_MEMORY,
  WPL_LISTING_TARGET_MEMORY,
  WPL_LISTING_DEVICE,
  WPL_LISTING_CONTEXT,
  WPL_LISTING_STREAM,
  WPL_LISTING_SYSTEM,
  WPL_LISTING_UNIFIED,
  WPL_LISTING_ADDRESS,
  WPL_LISTING_CORRELATION,
  WPL_N_LISTING_COLUMNS
} WplListingColumn;

#define WPL_MAX_UNIT_BYTES 8

/* The table of dependency analysis has times too, but does not tell GPU work from calls. */
#define WPL_DEPENDENCY_HEADING "Critical path"

typedef struct {
  char delimiter;
  int n_columns;
  int positions[WPL_N_LISTING_COLUMNS]; /* -1 for a column that is absent */
  char units[WPL_N_LISTING_COLUMNS][WPL_MAX_UNIT_BYTES];

  /* These two hold for the whole file. */
  char decimal_mark;
  double size_base; /* bytes in a KB */

  WplCells row;
} WplListingTable;

/* Each returns whether the line was of its kind, and if so has taken it. */
gboolean wpl_listing_table_take_header (WplListingTable *table, const char *line);
gboolean wpl_listing_table_take_units (WplListingTable *table);

/* Makes `line`, which it edits, the current row. */
void wpl_listing_table_split (WplListingTable *table, char *line);

/* "" for a cell that is absent, empty or a dash. */
const char *wpl_listing_table_get_text (const WplListingTable *table, WplListingColumn column);

/* Each fails for a cell that is empty or malformed. `step_ns` (nullable) gets the rounding. */
gboolean wpl_listing_table_get_time (const WplListingTable *table, WplListingColumn column,
                                     int64_t *time_ns, int64_t *step_ns);
gboolean wpl_listing_table_get_bytes (const WplListingTable *table, WplListingColumn column,
                                      int64_t *bytes);

/* 0 for a cell that is empty or malformed. */
uint32_t wpl_listing_table_get_count (const WplListingTable *table, WplListingColumn column);

/* Old versions print powers of 1,000, and new ones powers of 1,024. Returns which one the row's
 * size, duration and throughput agree with, or 0. */
double wpl_listing_table_infer_size_base (const WplListingTable *table);
