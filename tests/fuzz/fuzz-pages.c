/* The reader of SQLite's pages, which scans large tables and salvages damaged files. */
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "fuzz.h"
#include "import/sqlite/pages.h"

#define MAX_PAGES 16

/* Reads every byte, for the sanitizer to check. */
static void
check_record (const WplRecord *record)
{
  g_assert_cmpint (record->n_values, <=, WPL_RECORD_MAX_VALUES);
  for (int i = 0; i < record->n_values; i++)
    if (record->values[i].type == SQLITE_TEXT || record->values[i].type == SQLITE_BLOB)
      g_free (g_memdup2 (record->values[i].bytes, record->values[i].size));
}

static void
read_cells (WplPageFile *file, uint32_t number)
{
  g_autoptr (GByteArray) payload = g_byte_array_new ();
  g_auto (WplPage) page = {0};
  WplRecord record = {.payload = payload};
  int64_t last_rowid;
  uint32_t child;

  if (!wpl_page_read (&page, file, number))
    return;
  for (uint32_t cell = 0; cell < page.n_cells; cell++) {
    if (!page.is_leaf)
      wpl_page_get_child (&page, cell, &child, &last_rowid);
    else if (wpl_page_get_record (&page, file, cell, &record))
      check_record (&record);
  }
}

static void
scan_table (int fd, uint32_t root)
{
  WplTableScan *scan = wpl_table_scan_new (fd, root);
  gboolean is_damaged = FALSE;

  if (scan == NULL)
    return;
  for (const WplIntegerRow *row; (row = wpl_table_scan_next (scan, &is_damaged)) != NULL;)
    g_assert_cmpint (row->n_values, <=, WPL_RECORD_MAX_VALUES);
  wpl_table_scan_free (scan);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *path = wpl_fuzz_write_file ("pages", data, size);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  WplPageFile file;

  if (wpl_page_file_init (&file, fd)) {
    for (uint32_t number = 0; number <= MIN (file.n_pages + 1, MAX_PAGES); number++) {
      read_cells (&file, number);
      scan_table (fd, number);
    }
  }
  close (fd);
  return 0;
}
