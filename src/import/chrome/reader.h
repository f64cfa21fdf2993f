/* Streams a Chrome trace through a small window, one event or top-level member at a time.
 *
 * What does not parse strictly is tried leniently (see parser.h). What fails that too is skipped up
 * to the next thing that starts like an event or a known top-level key, so damage costs only the
 * events that it touches. Events may be in "traceEvents", in a bare array, or one after another.
 */
#pragma once

#include "import/chrome/faults.h"

/* The window grows no further, so this limits an event and every string in it. */
#define WPL_JSON_MAX_EVENT_BYTES (16 << 20)

typedef struct WplJsonReader WplJsonReader;

typedef enum {
  WPL_JSON_READ_ERROR,
  WPL_JSON_READ_END,
  WPL_JSON_READ_EVENT,
  WPL_JSON_READ_MEMBER,
} WplJsonRead;

WplJsonReader *wpl_json_reader_new (WplImporter *importer, WplFaults *faults);
void wpl_json_reader_free (WplJsonReader *reader);

/* Fills one of `event` and `member`, whose text lives until the next call. */
WplJsonRead wpl_json_reader_next (WplJsonReader *reader, WplJsonEvent *event, WplJsonMember *member,
                                  GError **error);

/* Where the latest event starts, in bytes of unpacked text. */
int64_t wpl_json_reader_get_offset (const WplJsonReader *reader);

/* Whether the file has a "traceEvents" array, even an empty one. */
gboolean wpl_json_reader_found_events (const WplJsonReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplJsonReader, wpl_json_reader_free)
