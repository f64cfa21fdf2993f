#include "store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "store/database.h"
#include "store/schema.h"

#define HEADER_BYTES 100
#define ROLLBACK_MAGIC "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"

static const char *const journal_suffixes[] = {WPL_LOG_SUFFIX, WPL_ROLLBACK_SUFFIX};

/* SQLite follows links, and keeps its journal beside the real file. */
static char *
dup_sibling (const char *path, const char *suffix)
{
  g_autofree char *real_path = realpath (path, NULL);

  return g_strconcat (real_path ? real_path : path, suffix, NULL);
}

/* Returns -1 if there is no such file. */
static off_t
get_sibling_size (const char *path, const char *suffix)
{
  g_autofree char *sibling = dup_sibling (path, suffix);
  struct stat info;

  return stat (sibling, &info) == 0 ? info.st_size : -1;
}

static int
open_sibling (const char *path, const char *suffix)
{
  g_autofree char *sibling = dup_sibling (path, suffix);

  return open (sibling, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static gboolean
has_rollback_magic (const char *path, off_t offset)
{
  char bytes[sizeof ROLLBACK_MAGIC - 1];
  int fd = open_sibling (path, WPL_ROLLBACK_SUFFIX);

  if (fd < 0)
    return FALSE;

  gboolean found = pread (fd, bytes, sizeof bytes, offset) == sizeof bytes &&
                   memcmp (bytes, ROLLBACK_MAGIC, sizeof bytes) == 0;

  close (fd);
  return found;
}

/* A rollback journal may end in the path of a "super-journal", and then the magic number again.
 * SQLite deletes whatever file that path names once it has rolled back. */
static gboolean
names_another_file (const char *path)
{
  return has_rollback_magic (path, get_sibling_size (path, WPL_ROLLBACK_SUFFIX) -
                                       (off_t) strlen (ROLLBACK_MAGIC));
}

static gboolean
is_on_network (const char *path)
{
  static const uint32_t magic_numbers[] = {
      0x6969,     /* NFS */
      0x517b,     /* SMB */
      0xfe534d42, /* SMB 2 */
      0xff534d42, /* CIFS */
      0x0bd00bd0, /* Lustre */
      0x47504653, /* GPFS */
      0x19830326, /* BeeGFS */
      0x00c36400, /* Ceph */
      0xaad7aaea, /* PanFS */
      0x18031977, /* WekaFS */
      0x5346414f, /* AFS */
      0x01021997, /* 9P */
      0x65735546, /* FUSE: sshfs, object stores */
  };
  struct statfs info;

  if (statfs (path, &info) != 0)
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS (magic_numbers); i++)
    if ((uint32_t) info.f_type == magic_numbers[i])
      return TRUE;
  return FALSE;
}

static int
open_uri (const char *path, int flags, const char *parameters, const char *vfs, sqlite3 **database)
{
  g_autofree char *escaped = g_uri_escape_string (path, NULL, FALSE);
  g_autofree char *uri =
      g_strconcat (g_path_is_absolute (path) ? "file:" : "file:./", escaped, "?", parameters, NULL);
  int status = sqlite3_open_v2 (uri, database, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, vfs);

  if (status == SQLITE_OK) {
    sqlite3_db_config (*database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config (*database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config (*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config (*database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  }
  return status;
}

int
wpl_journal_open_database (const char *path, int flags, const char *parameters, sqlite3 **database)
{
  if (flags & SQLITE_OPEN_READWRITE && names_another_file (path))
    flags = SQLITE_OPEN_READONLY;

  int status = open_uri (path, flags, parameters, NULL, database);

  if (status != SQLITE_OK || !is_on_network (path))
    return status;

  /* Lustre without the flock option, and NFS without a lock daemon. */
  sqlite3_exec (*database, "PRAGMA schema_version", NULL, NULL, NULL);
  int reason = sqlite3_system_errno (*database);
  int failure = sqlite3_extended_errcode (*database);

  if (failure != SQLITE_IOERR_LOCK && failure != SQLITE_IOERR_RDLOCK && reason != ENOLCK &&
      reason != ENOSYS)
    return SQLITE_OK;
  sqlite3_close (*database);
  return open_uri (path, flags, parameters, "unix-none", database);
}

gboolean
wpl_journal_sniff_trace (const char *path)
{
  sqlite3 *database = NULL;
  sqlite3_file *file = NULL;
  char header[HEADER_BYTES];

  /* A statement would wait for locks, and fail on a trace that is damaged. */
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) &&
      open_uri (path, SQLITE_OPEN_READONLY, NULL, NULL, &database) == SQLITE_OK)
    sqlite3_file_control (database, "main", SQLITE_FCNTL_FILE_POINTER, (void *) &file);

  gboolean found = file && file->pMethods &&
                   file->pMethods->xRead (file, header, sizeof header, 0) == SQLITE_OK &&
                   wpl_trace_has_signature (header, sizeof header);

  sqlite3_close (database);
  return found;
}

static gboolean
set_mode (sqlite3 *database, const char *mode)
{
  g_autofree char *sql = g_strconcat ("PRAGMA journal_mode = ", mode, NULL);
  g_autoptr (sqlite3_stmt) statement = NULL;

  return sqlite3_prepare_v2 (database, sql, -1, &statement, NULL) == SQLITE_OK &&
         sqlite3_step (statement) == SQLITE_ROW &&
         g_strcmp0 ((const char *) sqlite3_column_text (statement, 0), mode) == 0;
}

int
wpl_journal_begin (sqlite3 *database)
{
  const char *path = sqlite3_db_filename (database, "main");
  gboolean rollback =
      is_on_network (path) || g_strcmp0 (g_getenv ("WARPLINE_JOURNAL"), "rollback") == 0;

  if (rollback || !set_mode (database, "wal")) {
    rollback = TRUE;
    set_mode (database, "truncate");
  }
  /* The log is made at the first read, and is then kept small however long readers delay it. */
  sqlite3_exec (
      database,
      "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216; PRAGMA schema_version",
      NULL, NULL, NULL);

  g_autofree char *journal = dup_sibling (path, rollback ? WPL_ROLLBACK_SUFFIX : WPL_LOG_SUFFIX);
  int fd = open (journal, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

  if (fd >= 0)
    flock (fd, LOCK_EX);
  return fd;
}

void
wpl_journal_end (sqlite3 *database)
{
  sqlite3_wal_checkpoint_v2 (database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
  sqlite3_busy_timeout (database, 0);
  set_mode (database, "delete");
}

gboolean
wpl_journal_has_writer (const char *path)
{
  gboolean locked = FALSE;

  for (size_t i = 0; i < G_N_ELEMENTS (journal_suffixes) && !locked; i++) {
    int fd = open_sibling (path, journal_suffixes[i]);

    if (fd < 0)
      continue;
    locked = flock (fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close (fd);
  }
  return locked;
}

gboolean
wpl_journal_check_no_writer (const char *path, GError **error)
{
  if (!wpl_journal_has_writer (path))
    return TRUE;

  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, WPL_ERROR, WPL_ERROR_EXISTS,
               _ ("Cannot write “%s”: another run is being recorded into it. Choose another name."),
               name);
  return FALSE;
}

gboolean
wpl_journal_has_log (const char *path)
{
  return get_sibling_size (path, WPL_LOG_SUFFIX) > 0;
}

gboolean
wpl_journal_is_hot (const char *path)
{
  g_autofree char *journal = dup_sibling (path, WPL_ROLLBACK_SUFFIX);

  return has_rollback_magic (path, 0) ||
         (get_sibling_size (path, WPL_ROLLBACK_SUFFIX) > 0 && access (journal, R_OK) != 0);
}

static gboolean
is_trace (sqlite3 *database)
{
  g_autoptr (sqlite3_stmt) statement = NULL;

  return sqlite3_prepare_v2 (database, "PRAGMA application_id", -1, &statement, NULL) ==
             SQLITE_OK &&
         sqlite3_step (statement) == SQLITE_ROW &&
         sqlite3_column_int (statement, 0) == WPL_APPLICATION_ID;
}

void
wpl_journal_settle (const char *path)
{
  sqlite3 *database = NULL;

  if ((get_sibling_size (path, WPL_LOG_SUFFIX) < 0 &&
       get_sibling_size (path, WPL_ROLLBACK_SUFFIX) < 0) ||
      wpl_journal_has_writer (path))
    return;

  if (wpl_journal_open_database (path, SQLITE_OPEN_READWRITE, NULL, &database) == SQLITE_OK &&
      is_trace (database)) {
    /* SQLite drops an idle rollback journal only on leaving a mode that keeps one. */
    if (get_sibling_size (path, WPL_ROLLBACK_SUFFIX) >= 0)
      set_mode (database, "truncate");
    wpl_journal_end (database);
  }
  sqlite3_close (database);
}

void
wpl_journal_remove (const char *path)
{
  static const char *const suffixes[] = {WPL_LOG_SUFFIX, WPL_ROLLBACK_SUFFIX, "-shm"};

  for (size_t i = 0; i < G_N_ELEMENTS (suffixes); i++) {
    g_autofree char *sibling = dup_sibling (path, suffixes[i]);

    unlink (sibling);
  }
}
