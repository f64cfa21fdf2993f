/* Reads the table pages of a SQLite file without SQLite, trusting nothing. The layout is that of
 * https://sqlite.org/fileformat2.html. Pages count from 1.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define WPL_RECORD_MAX_VALUES 128
#define WPL_MAX_TREE_DEPTH 20

typedef struct {
  int fd;
  int64_t size;
  uint32_t page_size;
  uint32_t usable_size;
  uint32_t n_pages;         /* the last may be cut short */
  int64_t overflow_budget;  /* pages; a whole file has no more, but cells may share a chain */
  struct WplWindow *window; /* pages that a scan has read ahead; nullable */
} WplPageFile;

typedef struct {
  uint8_t *bytes;
  uint32_t size; /* of those that the file still has */
  gboolean is_leaf;
  uint32_t n_cells;
  uint32_t pointers_at;
  uint32_t last_child;
} WplPage;

typedef struct {
  int type; /* SQLITE_INTEGER and the like */
  int64_t integer;
  double real;
  const char *bytes;
  size_t size;
} WplRecordValue;

typedef struct {
  int64_t rowid;
  int n_values;
  WplRecordValue values[WPL_RECORD_MAX_VALUES];
  GByteArray *payload; /* the caller's buffer; the values point into it or into the page */
} WplRecord;

/* Borrows `fd`. Fails if the header gives no page size. */
gboolean wpl_page_file_init (WplPageFile *file, int fd);

/* Each of these fails for what is missing or malformed. */
gboolean wpl_page_read (WplPage *page, const WplPageFile *file, uint32_t number);
gboolean wpl_page_get_child (const WplPage *page, uint32_t cell, uint32_t *child,
                             int64_t *last_rowid);
gboolean wpl_page_get_record (const WplPage *page, WplPageFile *file, uint32_t cell,
                              WplRecord *record);

void wpl_page_clear (WplPage *page);

/* Walks a whole table in order, several times as fast as SQLite steps through it. */
typedef struct WplTableScan WplTableScan;

/* Returns NULL unless `root` is a page of a table with rowids. */
WplTableScan *wpl_table_scan_new (int fd, uint32_t root);
void wpl_table_scan_free (WplTableScan *scan);

/* A row's values as integers. Those that were stored as reals or text are converted. */
typedef struct {
  int n_values;
  int64_t values[WPL_RECORD_MAX_VALUES];
  uint8_t is_null[WPL_RECORD_MAX_VALUES];
} WplIntegerRow;

/* Returns NULL at the end, and at the first damage, for which it also sets `is_damaged`. Blobs read
 * as 0. */
const WplIntegerRow *wpl_table_scan_next (WplTableScan *scan, gboolean *is_damaged);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplPage, wpl_page_clear)
