/* nvprof's way to lay out a table of WplValues, as text or CSV.
 *
 * A column's unit may depend on all of its rows, and a trace may have millions, so rows are not
 * kept: a function makes them, twice if need be. Nothing here is translated, since scripts read it.
 */
#pragma once

#include <stdio.h>

#include "cli/nvprof/numbers.h"

typedef struct {
  FILE *stream; /* NULL to print nothing */
  int pid;      /* for the "==PID==" before lines that are no rows; 0 gives "========" */
  gboolean csv;
  gboolean unit_per_column;  /* in text; CSV always has one */
  const WplScale *time_unit; /* NULL to choose */
  GString *pending;
  int write_errno;
} WplPrinter;

/* A line with the prefix, and one without. Both make the user's text safe. */
void wpl_printer_say (WplPrinter *printer, const char *format, ...) G_GNUC_PRINTF (2, 3);
void wpl_printer_add_line (WplPrinter *printer, const char *format, ...) G_GNUC_PRINTF (2, 3);
void wpl_printer_add_gap (WplPrinter *printer);
void wpl_printer_flush (WplPrinter *printer);

typedef enum {
  WPL_LISTING_HIDDEN = 1 << 0,
  WPL_LISTING_TEXT_ONLY = 1 << 1,
  WPL_LISTING_CSV_ONLY = 1 << 2,
  WPL_LISTING_CUT = 1 << 3,           /* longer text loses its end */
  WPL_LISTING_GROWS = 1 << 4,         /* to its longest text and a space */
  WPL_LISTING_PRECISE = 1 << 5,       /* six decimals before a cell's own unit, however wide */
  WPL_LISTING_OWN_UNITS = 1 << 6,     /* each cell has its unit, also in CSV */
  WPL_LISTING_WHOLE_BYTES = 1 << 7,   /* a size in bytes has no decimals */
  WPL_LISTING_BASE_UNIT = 1 << 8,     /* the column's unit is always the smallest */
  WPL_LISTING_METRIC = 1 << 9,        /* a number that does not fit gets an exponent */
  WPL_LISTING_UNIT_OF_LEFT = 1 << 10, /* the column's unit is that of the one before it */
} WplListingFlags;

typedef struct {
  const char *title;
  int width;
  WplValueType type; /* a duration, size, rate or percentage gives the column a unit */
  WplListingFlags flags;
  const char *csv_title; /* if it differs */
} WplListingColumn;

typedef struct WplListing WplListing;
typedef void (*WplListingFunc) (WplListing *listing, gconstpointer data);

/* The header is printed by wpl_listing_add_header(), or else before the first row. */
void wpl_listing_print (WplPrinter *printer, const WplListingColumn *columns, guint n_columns,
                        WplListingFunc make_rows, gconstpointer data);

/* Takes a value for each column, hidden or not. */
void wpl_listing_add_row (WplListing *listing, const WplValue *values);
#define WPL_LISTING_ADD_ROW(listing, ...) \
  wpl_listing_add_row ((listing), (const WplValue[]){__VA_ARGS__})

void wpl_listing_add_header (WplListing *listing);

/* A line between the rows of the text form. */
void wpl_listing_add_caption (WplListing *listing, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Says whether the rows that follow have a say in the columns' units. At first they do. */
void wpl_listing_set_deciding (WplListing *listing, gboolean deciding);

/* One cell of a column with WPL_LISTING_OWN_UNITS, without padding. */
void wpl_listing_append_value (const WplPrinter *printer, GString *out,
                               const WplListingColumn *column, WplValue value);
