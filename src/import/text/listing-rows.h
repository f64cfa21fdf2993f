/* Turns the rows of nvprof's listings into events. */
#pragma once

#include "import/builder.h"
#include "import/text/listing-table.h"

typedef struct WplListingRows WplListingRows;

WplListingRows *wpl_listing_rows_new (WplBuilder *builder);
void wpl_listing_rows_free (WplListingRows *rows);

/* Adds the table's current row. Fails if that is not a whole one. */
gboolean wpl_listing_rows_add (WplListingRows *rows, const WplListingTable *table, WplId process);

void wpl_listing_rows_finish (WplListingRows *rows);

/* The direction that `text` starts with, as in "HtoD". */
WplCopyKind wpl_text_parse_copy_kind (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplListingRows, wpl_listing_rows_free)
