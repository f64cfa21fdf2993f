/* Turns an event's name and arguments into the trace's strings. The same few recur millions of
 * times, so each is looked up by its raw bytes, and decoded only when it is new. */
#pragma once

#include "import/chrome/parser.h"
#include "store/writer.h"

/* Arguments are optional, and the writer holds every distinct string in memory. So once the
 * distinct details reach this size, only those seen before are kept. */
#define WPL_MAX_DETAILS_BYTES (16 << 20)
#define WPL_MAX_DETAIL_BYTES (64 << 10)

typedef struct WplTexts WplTexts;

WplTexts *wpl_texts_new (WplWriter *writer);
void wpl_texts_free (WplTexts *texts);

WplId wpl_texts_intern (WplTexts *texts, const WplJsonValue *value);

/* Interns the members whose keys have none of the `omitted` flags, as a valid JSON object; 0 if
 * there are none. Returns FALSE if a limit made it leave some out. */
gboolean wpl_texts_intern_detail (WplTexts *texts, const WplJsonObject *args, WplKeyFlags omitted,
                                  WplId *detail);
