#include "import/text/listing-table.h"

#include <math.h>

#define MAX_HEADER_BYTES 8192
#define MAX_HEADING_BYTES 32

/* The two bases differ by 2.4% or more; printed values are good to far less. */
#define BASE_TOLERANCE 0.005

/* Headings in lower case, with only their letters. */
static const char *const headings[WPL_N_LISTING_COLUMNS][2] = {
    [WPL_LISTING_START] = {"start"},
    [WPL_LISTING_DURATION] = {"duration"},
    [WPL_LISTING_NAME] = {"name"},
    [WPL_LISTING_GRID] = {"gridsize"},
    [WPL_LISTING_GRID_X] = {"gridx"},
    [WPL_LISTING_GRID_Y] = {"gridy"},
    [WPL_LISTING_GRID_Z] = {"gridz"},
    [WPL_LISTING_BLOCK] = {"blocksize"},
    [WPL_LISTING_BLOCK_X] = {"blockx"},
    [WPL_LISTING_BLOCK_Y] = {"blocky"},
    [WPL_LISTING_BLOCK_Z] = {"blockz"},
    [WPL_LISTING_REGISTERS] = {"regs", "registersperthread"},
    [WPL_LISTING_STATIC_SHARED] = {"ssmem", "staticsmem"},
    [WPL_LISTING_DYNAMIC_SHARED] = {"dsmem", "dynamicsmem"},
    [WPL_LISTING_SIZE] = {"size"},
    [WPL_LISTING_THROUGHPUT] = {"throughput"},
    [WPL_LISTING_SOURCE_MEMORY] = {"srcmemtype"},
    [WPL_LISTING_TARGET_MEMORY] = {"dstmemtype"},
    [WPL_LISTING_DEVICE] = {"device"},
    [WPL_LISTING_CONTEXT] = {"context"},
    [WPL_LISTING_STREAM] = {"stream"},
    [WPL_LISTING_SYSTEM] = {"system"},
    [WPL_LISTING_UNIFIED] = {"unifiedmemory"},
    [WPL_LISTING_ADDRESS] = {"virtualaddress"},
    [WPL_LISTING_CORRELATION] = {"correlationid"},
};

static int
find_column (const char *cell)
{
  char letters[MAX_HEADING_BYTES] = "";
  size_t length = 0;

  for (; *cell && length < MAX_HEADING_BYTES - 1; cell++) {
    if (g_ascii_isalpha (*cell))
      letters[length++] = g_ascii_tolower (*cell);
  }
  for (int column = 0; column < WPL_N_LISTING_COLUMNS; column++) {
    if (strcmp (letters, headings[column][0]) == 0 || g_strcmp0 (letters, headings[column][1]) == 0)
      return column;
  }
  return -1;
}

static gboolean
take_header (WplListingTable *table, const char *line, char delimiter)
{
  int positions[WPL_N_LISTING_COLUMNS];
  g_autofree char *copy = g_strdup (line);
  WplCells cells;

  wpl_cells_split (&cells, copy, delimiter, -1);
  memset (positions, -1, sizeof positions);
  for (int i = cells.n_cells - 1; i >= 0; i--) {
    int column = find_column (cells.cells[i]);

    if (column >= 0)
      positions[column] = i;
  }
  /* The last heading is followed by anything that was typed or printed on its line. */
  if (positions[WPL_LISTING_NAME] < 0 &&
      g_str_has_prefix (wpl_cells_get (&cells, cells.n_cells - 1), "Name "))
    positions[WPL_LISTING_NAME] = cells.n_cells - 1;
  if (positions[WPL_LISTING_START] < 0 || positions[WPL_LISTING_DURATION] < 0 ||
      positions[WPL_LISTING_NAME] < 0)
    return FALSE;
  table->delimiter = delimiter;
  table->n_columns = cells.n_cells;
  memcpy (table->positions, positions, sizeof positions);
  memset (table->units, 0, sizeof table->units);
  return TRUE;
}

gboolean
wpl_listing_table_take_header (WplListingTable *table, const char *line)
{
  if (!strcasestr (line, "duration") || strstr (line, WPL_DEPENDENCY_HEADING) ||
      strlen (line) > MAX_HEADER_BYTES)
    return FALSE;

  char delimiter = wpl_text_find_delimiter (line);

  return (delimiter && take_header (table, line, delimiter)) ||
         take_header (table, line, WPL_ALIGNED);
}

void
wpl_listing_table_split (WplListingTable *table, char *line)
{
  wpl_cells_split (&table->row, line, table->delimiter, table->n_columns - 1);
}

/* Nanoseconds in a unit, or 0. */
static double
get_time_scale (const char *unit)
{
  static const struct {
    const char *unit;
    double ns;
  } scales[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};

  for (size_t i = 0; i < G_N_ELEMENTS (scales); i++) {
    if (g_ascii_strcasecmp (unit, scales[i].unit) == 0)
      return scales[i].ns;
  }
  return 0;
}

/* 0 for "B", 1 for "KB" or "KB/s", and so on; -1 for anything else. */
static int
get_size_power (const char *unit)
{
  static const char prefixes[] = "KMGT";
  const char *prefix = *unit ? strchr (prefixes, g_ascii_toupper (*unit)) : NULL;

  if (g_ascii_toupper (unit[prefix ? 1 : 0]) != 'B')
    return -1;
  return prefix ? (int) (prefix - prefixes) + 1 : 0;
}

/* An aligned row of units has gaps for the columns without one, so the rest are taken in order. */
gboolean
wpl_listing_table_take_units (WplListingTable *table)
{
  static const WplListingColumn measured[] = {
      WPL_LISTING_START,          WPL_LISTING_DURATION, WPL_LISTING_STATIC_SHARED,
      WPL_LISTING_DYNAMIC_SHARED, WPL_LISTING_SIZE,     WPL_LISTING_THROUGHPUT,
      WPL_LISTING_UNIFIED,
  };
  int next = 0;

  if (get_time_scale (wpl_listing_table_get_text (table, WPL_LISTING_START)) == 0)
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS (measured); i++) {
    int position = table->positions[measured[i]];

    if (position >= 0)
      g_strlcpy (table->units[measured[i]],
                 wpl_cells_get (&table->row, table->delimiter == WPL_ALIGNED ? next++ : position),
                 WPL_MAX_UNIT_BYTES);
  }
  return TRUE;
}

const char *
wpl_listing_table_get_text (const WplListingTable *table, WplListingColumn column)
{
  const char *text = wpl_cells_get (&table->row, table->positions[column]);

  return strcmp (text, "-") == 0 ? "" : text;
}

/* A cell's own unit overrides the column's. */
static gboolean
get_quantity (const WplListingTable *table, WplListingColumn column, double *number, double *step,
              const char **unit)
{
  if (!wpl_text_parse_number (wpl_listing_table_get_text (table, column), table->decimal_mark,
                              number, step, unit))
    return FALSE;
  if (**unit == '\0')
    *unit = table->units[column];
  return TRUE;
}

static gboolean
to_integer (double number, int64_t *integer)
{
  if (!(number >= 0 && number < (double) WPL_TIME_LIMIT_NS / 2))
    return FALSE;
  *integer = llround (number);
  return TRUE;
}

gboolean
wpl_listing_table_get_time (const WplListingTable *table, WplListingColumn column, int64_t *time_ns,
                            int64_t *step_ns)
{
  const char *unit;
  double number;
  double step;
  double scale;

  if (!get_quantity (table, column, &number, &step, &unit))
    return FALSE;
  scale = get_time_scale (unit);
  /* A spreadsheet drops the zeros at the end of CSV's six decimals. */
  if (table->delimiter != WPL_ALIGNED)
    step = MIN (step, 1e-6);
  return scale > 0 && to_integer (number * scale, time_ns) &&
         (!step_ns || to_integer (step * scale, step_ns));
}

gboolean
wpl_listing_table_get_bytes (const WplListingTable *table, WplListingColumn column, int64_t *bytes)
{
  const char *unit;
  double number;

  return get_quantity (table, column, &number, NULL, &unit) && get_size_power (unit) >= 0 &&
         to_integer (number * pow (table->size_base, get_size_power (unit)), bytes);
}

uint32_t
wpl_listing_table_get_count (const WplListingTable *table, WplListingColumn column)
{
  const char *unit;
  double number;

  if (!get_quantity (table, column, &number, NULL, &unit) || number < 0 || number > UINT32_MAX)
    return 0;
  return (uint32_t) number;
}

double
wpl_listing_table_infer_size_base (const WplListingTable *table)
{
  const char *size_unit;
  const char *rate_unit;
  int64_t duration_ns;
  double size;
  double rate;
  int power;

  if (!wpl_listing_table_get_time (table, WPL_LISTING_DURATION, &duration_ns, NULL) ||
      !get_quantity (table, WPL_LISTING_SIZE, &size, NULL, &size_unit) ||
      !get_quantity (table, WPL_LISTING_THROUGHPUT, &rate, NULL, &rate_unit))
    return 0;
  power = get_size_power (rate_unit) - get_size_power (size_unit);
  for (int base = 1000; base <= 1024 && power != 0; base += 24) {
    double expected = rate * pow (base, power) * (double) duration_ns / 1e9;

    if (fabs (expected - size) < BASE_TOLERANCE * size)
      return base;
  }
  return 0;
}
