/* The catalogue as a report, to list and to search. */
#pragma once

#include "base/report.h"
#include "metrics/perfworks.h"

/* `text` is valid UTF-8: "" for everything, a set, a metric, or words to find. With a `chip`
 * (nullable), the report says what it lacks and how many passes each set takes, and the words are
 * also sought among all its counters. Fails if CUPTI does not know the chip. */
WplReport *wpl_listing_new (const char *text, const WplChip *chip, GError **error);
