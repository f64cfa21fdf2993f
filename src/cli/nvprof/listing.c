#include "cli/nvprof/listing.h"

#include <errno.h>
#include <math.h>

#include "base/text.h"

#define FLUSH_BYTES (64 * 1024)
#define DECIMALS 6
#define METRIC_DIGITS 10

typedef struct {
  WplListingColumn spec;
  guint index; /* of its value in a row */
  double largest;
  const WplScale *scale; /* NULL if each cell has its own */
} Column;

struct WplListing {
  WplPrinter *printer;
  Column *columns; /* those that are shown */
  guint n_columns;
  gboolean measuring;
  gboolean deciding;
  gboolean has_header;
  GString *cell;
};

void
wpl_printer_flush (WplPrinter *printer)
{
  GString *text = printer->pending;

  if (printer->stream && !printer->write_errno &&
      (fwrite (text->str, 1, text->len, printer->stream) != text->len ||
       fflush (printer->stream) != 0))
    printer->write_errno = errno;
  g_string_truncate (text, 0);
}

static void
end_line (WplPrinter *printer)
{
  g_string_append_c (printer->pending, '\n');
  if (printer->pending->len >= FLUSH_BYTES)
    wpl_printer_flush (printer);
}

static G_GNUC_PRINTF (2, 0) void add_line (WplPrinter *printer, const char *format,
                                           va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  g_autofree char *safe = wpl_text_make_safe (text);

  g_string_append (printer->pending, safe);
  end_line (printer);
}

void
wpl_printer_say (WplPrinter *printer, const char *format, ...)
{
  va_list arguments;

  if (printer->pid)
    g_string_append_printf (printer->pending, "==%d== ", printer->pid);
  else
    g_string_append (printer->pending, "======== ");
  va_start (arguments, format);
  add_line (printer, format, arguments);
  va_end (arguments);
}

void
wpl_printer_add_line (WplPrinter *printer, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  add_line (printer, format, arguments);
  va_end (arguments);
}

void
wpl_printer_add_gap (WplPrinter *printer)
{
  end_line (printer);
}

static gboolean
is_scaled (WplValueType type)
{
  return type == WPL_VALUE_DURATION || type == WPL_VALUE_BYTES || type == WPL_VALUE_RATE;
}

static double
get_amount (WplValue value)
{
  return value.type >= WPL_VALUE_RATE ? value.number : (double) value.integer;
}

static gboolean
is_plain (const char *text)
{
  for (; *text; text++)
    if (!g_ascii_isprint (*text))
      return FALSE;
  return TRUE;
}

static void
append_text (const WplPrinter *printer, GString *out, const char *text)
{
  g_autofree char *safe = is_plain (text) ? NULL : wpl_text_make_safe (text);
  gsize start = out->len;

  if (!printer->csv) {
    g_string_append (out, safe ? safe : text);
    return;
  }
  wpl_text_append_csv (out, safe ? safe : text);
  if (out->len == start || out->str[start] != '"')
    g_string_append_c (g_string_insert_c (out, (gssize) start, '"'), '"');
}

/* A duration, size or rate, followed by the unit that suits it. */
static void
append_with_unit (const WplPrinter *printer, GString *out, const WplListingColumn *column,
                  WplValue value)
{
  gboolean is_forced = value.type == WPL_VALUE_DURATION && printer->time_unit;
  const WplScale *scale =
      is_forced ? printer->time_unit : wpl_scale_choose (value.type, get_amount (value));
  double number = get_amount (value) / scale->size;
  gsize start = out->len;

  if (scale->size == 1 && value.type != WPL_VALUE_RATE && number < 1000)
    wpl_text_append_integer (out, value.integer);
  else if (printer->csv || is_forced || (column->flags & WPL_LISTING_PRECISE))
    wpl_number_append_fixed (out, number, DECIMALS);
  else
    wpl_number_append_fitted (out, number, column->width - (int) strlen (scale->label),
                              value.type == WPL_VALUE_RATE ? 10000 : 1000);
  while (is_forced && !printer->csv && out->len - start < (gsize) column->width)
    g_string_insert_c (out, (gssize) start, ' ');
  g_string_append (out, scale->label);
}

static void
append_in_unit (const WplPrinter *printer, GString *out, const Column *column, WplValue value)
{
  WplListingFlags flags = column->spec.flags;
  double number = get_amount (value) / column->scale->size;
  gboolean is_base = column->scale->size == 1;
  gboolean is_whole =
      value.type == WPL_VALUE_DURATION ? number < 1000 : (flags & WPL_LISTING_WHOLE_BYTES) != 0;

  if (is_base && is_whole)
    wpl_text_append_integer (out, value.integer);
  else if (!printer->csv && number != 0 && number < 0.01)
    wpl_number_append_exponent (out, number, column->spec.width);
  else if (printer->csv || (flags & WPL_LISTING_METRIC))
    wpl_number_append_fixed (out, number, DECIMALS);
  else
    wpl_number_append_fitted (out, number, column->spec.width, 1000);
}

static void
append_cell (const WplPrinter *printer, GString *out, const Column *column, WplValue value)
{
  const WplListingColumn *spec = &column->spec;
  gsize start = out->len;

  if (value.type == WPL_VALUE_NONE) {
    g_string_append (out, printer->csv ? "" : "-");
  } else if (value.type == WPL_VALUE_TEXT) {
    append_text (printer, out, value.text);
  } else if (value.type == WPL_VALUE_PERCENT) {
    wpl_number_append_fixed (out, value.number * 100, printer->csv ? DECIMALS : 2);
    g_string_append (out, column->scale ? "" : "%");
  } else if (!is_scaled (value.type)) {
    if (value.type == WPL_VALUE_NUMBER)
      wpl_number_append_fixed (out, value.number,
                               printer->csv || (spec->flags & WPL_LISTING_METRIC) ? DECIMALS : 2);
    else
      wpl_text_append_integer (out, value.integer);
    if (!printer->csv && (spec->flags & WPL_LISTING_METRIC) &&
        out->len - start > (gsize) (value.type == WPL_VALUE_NUMBER ? spec->width : METRIC_DIGITS))
      wpl_number_append_exponent (g_string_truncate (out, start), get_amount (value), spec->width);
  } else if (column->scale) {
    append_in_unit (printer, out, column, value);
  } else {
    append_with_unit (printer, out, spec, value);
  }
}

void
wpl_listing_append_value (const WplPrinter *printer, GString *out, const WplListingColumn *column,
                          WplValue value)
{
  append_cell (printer, out, &(Column){*column}, value);
}

/* Moves `listing->cell` to the end of the line. */
static void
place_cell (WplListing *listing, guint position, gboolean may_cut)
{
  const WplListingColumn *spec = &listing->columns[position].spec;
  GString *out = listing->printer->pending;
  GString *cell = listing->cell;

  if (position > 0)
    g_string_append (out, listing->printer->csv ? "," : "  ");
  if (!listing->printer->csv) {
    int width = is_plain (cell->str) ? (int) cell->len : (int) wpl_text_get_width (cell->str);

    if (may_cut && (spec->flags & WPL_LISTING_CUT) && width > spec->width &&
        g_utf8_strlen (cell->str, -1) > spec->width)
      g_string_truncate (cell, g_utf8_offset_to_pointer (cell->str, spec->width) - cell->str);
    for (; width < spec->width; width++)
      g_string_append_c (out, ' ');
  }
  g_string_append_len (out, cell->str, (gssize) cell->len);
  g_string_truncate (cell, 0);
}

static void
add_units (WplListing *listing)
{
  GString *out = listing->printer->pending;
  gboolean has_units = FALSE;

  for (guint i = 0; i < listing->n_columns; i++)
    has_units |= listing->columns[i].scale != NULL;
  if (!has_units)
    return;
  for (guint i = 0; i < listing->n_columns; i++) {
    if (listing->columns[i].scale)
      g_string_append (listing->cell, listing->columns[i].scale->label);
    place_cell (listing, i, FALSE);
  }
  while (out->str[out->len - 1] == ' ')
    g_string_truncate (out, out->len - 1);
  end_line (listing->printer);
}

void
wpl_listing_add_header (WplListing *listing)
{
  WplPrinter *printer = listing->printer;

  if (listing->measuring)
    return;
  listing->has_header = TRUE;
  for (guint i = 0; i < listing->n_columns; i++) {
    const WplListingColumn *spec = &listing->columns[i].spec;

    append_text (printer, listing->cell,
                 printer->csv && spec->csv_title ? spec->csv_title : spec->title);
    place_cell (listing, i, FALSE);
  }
  end_line (printer);
  add_units (listing);
}

static void
measure_row (WplListing *listing, const WplValue *values)
{
  for (guint i = 0; i < listing->n_columns; i++) {
    Column *column = &listing->columns[i];
    WplValue value = values[column->index];

    if (listing->deciding && is_scaled (value.type))
      column->largest = MAX (column->largest, get_amount (value));
    else if (value.type == WPL_VALUE_TEXT && (column->spec.flags & WPL_LISTING_GROWS))
      column->spec.width = MAX (column->spec.width, (int) wpl_text_get_width (value.text) + 1);
  }
}

void
wpl_listing_add_row (WplListing *listing, const WplValue *values)
{
  if (listing->measuring) {
    measure_row (listing, values);
    return;
  }
  if (!listing->has_header)
    wpl_listing_add_header (listing);
  for (guint i = 0; i < listing->n_columns; i++) {
    const Column *column = &listing->columns[i];

    append_cell (listing->printer, listing->cell, column, values[column->index]);
    place_cell (listing, i, TRUE);
  }
  end_line (listing->printer);
}

void
wpl_listing_add_caption (WplListing *listing, const char *format, ...)
{
  va_list arguments;

  if (listing->measuring || listing->printer->csv)
    return;
  va_start (arguments, format);
  add_line (listing->printer, format, arguments);
  va_end (arguments);
}

void
wpl_listing_set_deciding (WplListing *listing, gboolean deciding)
{
  listing->deciding = deciding;
}

static gboolean
has_one_unit (const WplPrinter *printer, const WplListingColumn *column)
{
  return (is_scaled (column->type) || column->type == WPL_VALUE_PERCENT) &&
         !(column->flags & WPL_LISTING_OWN_UNITS) &&
         (printer->csv || printer->unit_per_column || (column->flags & WPL_LISTING_METRIC));
}

static const WplScale *
choose_scale (const WplPrinter *printer, const Column *column)
{
  static const WplScale percent = {"%", 1};
  const WplListingColumn *spec = &column->spec;

  if (!has_one_unit (printer, spec))
    return NULL;
  if (spec->type == WPL_VALUE_PERCENT)
    return &percent;
  if (spec->type == WPL_VALUE_DURATION && printer->time_unit)
    return printer->time_unit;
  return wpl_scale_choose (spec->type, spec->flags & WPL_LISTING_BASE_UNIT ? 0 : column->largest);
}

void
wpl_listing_print (WplPrinter *printer, const WplListingColumn *columns, guint n_columns,
                   WplListingFunc make_rows, gconstpointer data)
{
  WplListingFlags hiding =
      WPL_LISTING_HIDDEN | (printer->csv ? WPL_LISTING_TEXT_ONLY : WPL_LISTING_CSV_ONLY);
  g_autofree Column *shown = g_new0 (Column, n_columns);
  g_autoptr (GString) cell = g_string_new (NULL);
  WplListing listing = {printer, shown, .deciding = TRUE, .cell = cell};

  for (guint i = 0; i < n_columns; i++) {
    if (columns[i].flags & hiding)
      continue;
    shown[listing.n_columns++] = (Column){columns[i], i};
    listing.measuring |=
        has_one_unit (printer, &columns[i]) || (columns[i].flags & WPL_LISTING_GROWS);
  }
  if (listing.measuring)
    make_rows (&listing, data);
  for (guint i = 0; i < listing.n_columns; i++)
    shown[i].scale = shown[i].spec.flags & WPL_LISTING_UNIT_OF_LEFT
                         ? shown[i - 1].scale
                         : choose_scale (printer, &shown[i]);
  listing.measuring = FALSE;
  make_rows (&listing, data);
}
