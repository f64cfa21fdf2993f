/* The tables of a trace. Those that hold one struct per row are described once, here, and the
 * schema, the writer and the reader all follow the description.
 */
#pragma once

#include <sqlite3.h>

#include "store/node.h"

#define WPL_APPLICATION_ID 0x57504C4E
#define WPL_FORMAT_VERSION 1

/* Metadata that the store keeps for itself. */
#define WPL_META_STATE "state"
#define WPL_META_ORIGIN "origin_ns"
#define WPL_STATE_RECORDING "recording"
#define WPL_STATE_COMPLETE "complete"

typedef enum {
  WPL_RECORD_SITE,
  WPL_RECORD_STACK_FRAME,
  WPL_RECORD_PROCESS,
  WPL_RECORD_DEVICE,
  WPL_RECORD_TRACK,
  WPL_RECORD_LANE,
  WPL_RECORD_NODE,
  WPL_N_RECORD_TYPES
} WplRecordType;

char *wpl_schema_dup_sql (void);

const char *wpl_part_get_table (WplPart part);

size_t wpl_record_get_size (WplRecordType type);

/* "INSERT OR REPLACE", for wpl_record_bind(). */
char *wpl_record_dup_insert (WplRecordType type);
void wpl_record_bind (WplRecordType type, sqlite3_stmt *statement, WplId id, const void *record);

/* "SELECT id, … FROM table", with `tail` after it, for wpl_record_read(). */
char *wpl_record_dup_select (WplRecordType type, const char *tail);
void wpl_record_read (WplRecordType type, sqlite3_stmt *statement, void *record);
