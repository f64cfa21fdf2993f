#include "import/convert.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "import/importer.h"
#include "import/nsys/nsys.h"
#include "import/nvprof/nvprof.h"
#include "import/sniff.h"
#include "import/sqlite/salvage.h"
#include "import/text/text.h"
#include "store/journal.h"

#define UNPACK_BYTES (256 << 10)

/* Shares of the progress bar. */
#define UNWRAPPED_AT 0.2
#define READ_AT 0.65

typedef struct {
  const WplConversion *conversion;
  WplImporter importer;
  WplProgressSlice slice;
  const char *output;
  WplSourceDamage damage; /* of the layers unwrapped so far */
  gboolean is_nested;
  struct stat opened; /* the file, before it was read */
  gboolean has_writer;
  gboolean is_rolled_back;
  gboolean lacks_journal;
  guint n_salvaged; /* databases */
} Job;

void
wpl_progress_slice_report (double fraction, gpointer data)
{
  const WplProgressSlice *slice = data;

  if (slice->progress)
    slice->progress (slice->from + fraction * (slice->to - slice->from), slice->user_data);
}

static void
begin_stage (Job *job, double ends_at)
{
  job->slice.from = job->slice.to;
  job->slice.to = ends_at;
}

static WplWriter *
open_writer (Job *job, GError **error)
{
  job->output = wpl_scratch_make_path (job->conversion->scratch, ".warp");
  job->importer.writer = wpl_writer_new (job->output, WPL_WRITER_UNORDERED, error);
  return job->importer.writer;
}

static gboolean
has_changed (const Job *job)
{
  struct stat now;

  return fstat (job->importer.fd, &now) == 0 &&
         (now.st_size != job->opened.st_size || now.st_mtim.tv_sec != job->opened.st_mtim.tv_sec ||
          now.st_mtim.tv_nsec != job->opened.st_mtim.tv_nsec);
}

static void
report_state_of_file (Job *job)
{
  WplImporter *importer = &job->importer;
  WplSourceDamage damage = MAX (job->damage, wpl_source_get_damage (importer->source));

  wpl_importer_add_problem (
      importer, WPL_SEVERITY_LOSS, "damaged-database", job->n_salvaged,
      _ ("The profile's database is cut short or damaged. The records that could still be read "
         "are shown; any others are missing, so totals may be too low. Copy the file again if "
         "the original is whole."));
  wpl_importer_add_problem (importer, WPL_SEVERITY_LOSS, "gzip-cut-short",
                            damage == WPL_SOURCE_CUT_SHORT,
                            _ ("The compressed file ends too early, so whatever came after the cut "
                               "is missing. Copy it again if the original is whole."));
  wpl_importer_add_problem (importer, WPL_SEVERITY_LOSS, "gzip-damaged",
                            damage == WPL_SOURCE_CORRUPT,
                            _ ("The compressed data is damaged, so records may be wrong or "
                               "missing. Copy the file again if the original is whole."));
  if (job->has_writer || has_changed (job))
    wpl_importer_add_problem (importer, WPL_SEVERITY_LOSS, "still-being-written", 1,
                              _ ("Another program was still writing the file, so records may be "
                                 "missing or wrong. Open it again when that has finished."));
  else if (job->lacks_journal)
    wpl_importer_add_problem (importer, WPL_SEVERITY_LOSS, "unread-journal", 1,
                              _ ("The “-wal” or “-journal” file beside the database cannot be "
                                 "read, so records may be missing or wrong. Check its permissions, "
                                 "or copy both files again."));
  else if (job->is_rolled_back)
    wpl_importer_add_problem (importer, WPL_SEVERITY_LOSS, "unfinished-write", 1,
                              _ ("The profiler was stopped, or the database was copied, in the "
                                 "middle of a write. It is shown as it was before that write, so "
                                 "the last records are missing."));
  else if (damage == WPL_SOURCE_INTACT && job->n_salvaged == 0)
    wpl_importer_add_problem (importer, WPL_SEVERITY_WARNING, "no-events",
                              !wpl_writer_has_events (importer->writer),
                              _ ("The trace has no events. Check that the profiler was running "
                                 "while the program worked."));
}

static gboolean
finish_writer (Job *job, GError **error)
{
  WplImporter *importer = &job->importer;

  report_state_of_file (job);
  begin_stage (job, 1.0);
  wpl_writer_set_progress (importer->writer, wpl_progress_slice_report, &job->slice,
                           importer->cancellable);
  return wpl_writer_finish (importer->writer, error);
}

static gboolean
run_reader (Job *job, WplReadFunc read, GError **error)
{
  WplImporter *importer = &job->importer;
  g_autoptr (WplWriter) writer = open_writer (job, error);

  begin_stage (job, READ_AT);
  if (!writer || !read (importer, error))
    return FALSE;
  if (importer->wants_second_try) {
    g_clear_pointer (&writer, wpl_writer_free);
    wpl_source_rewind (importer->source);
    importer->is_second_try = TRUE;
    writer = open_writer (job, error);
    if (!writer || !read (importer, error))
      return FALSE;
  }
  return finish_writer (job, error);
}

static const char *
unpack (Job *job, const char *suffix, GError **error)
{
  const char *path = wpl_scratch_make_path (job->conversion->scratch, suffix);
  g_auto (WplScratchFile) file = WPL_SCRATCH_FILE_INIT;
  g_autofree char *buffer = g_malloc (UNPACK_BYTES);
  gssize n;

  begin_stage (job, UNWRAPPED_AT);
  if (!wpl_scratch_file_open (&file, path, error))
    return NULL;
  while ((n = wpl_importer_read (&job->importer, buffer, UNPACK_BYTES, error)) > 0) {
    if (!wpl_scratch_file_write (&file, buffer, n, error))
      return NULL;
  }
  job->damage = MAX (job->damage, wpl_source_get_damage (job->importer.source));
  return n == 0 ? path : NULL;
}

static gboolean
read_database (Job *job, const WplEmbeddedProfile *profile, WplBuilder *builder, GError **error)
{
  g_autoptr (WplDatabase) db = wpl_database_open (profile->path, &job->importer, error);

  if (!db)
    return FALSE;
  if (wpl_nvprof_recognize (db))
    return wpl_read_nvprof (db, profile, builder, error);
  if (wpl_nsys_recognize (db))
    return wpl_read_nsys (db, builder, error);
  if (profile->is_salvaged)
    return wpl_import_fail (
        error, WPL_ERROR_DAMAGED, job->importer.name,
        _ ("it is a SQLite database that is cut short or damaged, and what is left of it holds no "
           "profile. Copy it again if the original is whole."));
  if (wpl_database_has_table (db, "rocpd_op"))
    return wpl_import_fail (
        error, WPL_ERROR_UNSUPPORTED, job->importer.name,
        _ ("it is a ROCm profiler's database. Export it as a Chrome trace, and open that."));
  return wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, job->importer.name,
                          _ ("it is a SQLite database, but not one from nvprof, Visual Profiler or "
                             "Nsight Systems: it has none of their tables."));
}

/* Returns the index of the profile that failed, or else their number. */
static guint
read_all_databases (Job *job, GArray *profiles, GError **error)
{
  g_autoptr (WplBuilder) builder = wpl_builder_new (&job->importer);
  WplProgressSlice whole = job->slice;
  guint i;

  for (i = 0; i < profiles->len; i++) {
    job->slice.from = whole.from + (whole.to - whole.from) * i / profiles->len;
    job->slice.to = whole.from + (whole.to - whole.from) * (i + 1) / profiles->len;
    if (!read_database (job, &g_array_index (profiles, WplEmbeddedProfile, i), builder, error))
      break;
  }
  job->slice = whole;
  wpl_builder_finish (builder);
  return i;
}

/* Damage shows only when it is met. The profile is then rebuilt, and all are read afresh. */
static gboolean
convert_databases (Job *job, GArray *profiles, GError **error)
{
  begin_stage (job, READ_AT);
  for (;;) {
    g_autoptr (WplWriter) writer = open_writer (job, error);
    g_autoptr (GError) failure = NULL;
    WplEmbeddedProfile *profile;
    const char *rebuilt;
    guint failed;

    if (!writer)
      return FALSE;
    failed = read_all_databases (job, profiles, &failure);
    if (!failure)
      return finish_writer (job, error);
    profile = &g_array_index (profiles, WplEmbeddedProfile, failed);
    if (!g_error_matches (failure, WPL_ERROR, WPL_ERROR_DAMAGED) || profile->is_salvaged) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    rebuilt = wpl_scratch_make_path (job->conversion->scratch, ".db");
    if (!wpl_salvage_database (profile->path, rebuilt, &job->importer, error))
      return FALSE;
    profile->path = rebuilt;
    profile->is_salvaged = TRUE;
    job->n_salvaged++;
  }
}

static gboolean
convert_database (Job *job, const char *path, GError **error)
{
  g_autoptr (GArray) profiles = g_array_new (FALSE, FALSE, sizeof (WplEmbeddedProfile));
  WplEmbeddedProfile profile = {.path = path};

  g_array_append_val (profiles, profile);
  return path && convert_databases (job, profiles, error);
}

/* A journal is part of its database. Applying it writes, so that is done to copies. The database is
 * copied first, as a later journal covers whatever was unfinished in it. */
static const char *
apply_journal (Job *job, const char *path, GError **error)
{
  job->has_writer = wpl_database_has_writer (job->importer.fd);
  job->is_rolled_back = wpl_journal_is_hot (path);
  if (!job->is_rolled_back && !wpl_journal_has_log (path))
    return path;

  const char *suffix = job->is_rolled_back ? WPL_ROLLBACK_SUFFIX : WPL_LOG_SUFFIX;
  g_autofree char *journal = g_strconcat (path, suffix, NULL);
  g_auto (WplFd) fd = g_file_test (journal, G_FILE_TEST_IS_REGULAR)
                          ? open (journal, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                          : -1;

  job->lacks_journal = fd < 0;
  if (job->lacks_journal)
    return path;

  const char *copy = unpack (job, ".db", error);
  g_autofree char *journal_copy = g_strconcat (copy, suffix, NULL);

  if (!copy || !wpl_scratch_copy (fd, journal, journal_copy, job->importer.cancellable, error))
    return NULL;
  job->lacks_journal = !wpl_database_apply_journal (copy);
  return copy;
}

static gboolean
convert_session (Job *job, GError **error)
{
  g_autoptr (GArray) profiles = NULL;

  begin_stage (job, UNWRAPPED_AT);
  profiles = wpl_nvvp_unpack_session (&job->importer, job->conversion->scratch, error);
  return profiles && convert_databases (job, profiles, error);
}

/* nsys goes by the extension, and writes beside an old report, so it gets a copy. */
static gboolean
convert_report (Job *job, const char *head, GError **error)
{
  gboolean is_old = g_str_has_prefix (head, "NVIDIA Tegra Profiler Report 1.\n");
  const char *report = unpack (job, is_old ? ".qdrep" : ".nsys-rep", error);

  return report &&
         convert_database (job, wpl_convert_nsys_report (job->conversion, report, error), error);
}

/* A trace that was printed may stand below the program's other output. */
static gboolean
has_trace_events (const char *head)
{
  return g_regex_match_simple ("\"traceEvents\"\\s*:\\s*\\[\\s*\\{", head, G_REGEX_RAW, 0);
}

/* Sets `inner` if the file is only a wrapper, and else `job->output`. */
static gboolean
convert_source (Job *job, const char *path, const char **inner, GError **error)
{
  WplImporter *importer = &job->importer;
  const char *reason = wpl_sniff_get_unknown_reason ();
  gboolean is_plain;
  const char *head;
  size_t size;

  head = wpl_source_peek (importer->source, &size, error);
  if (!head)
    return FALSE;
  if (size == 0 && wpl_source_get_damage (importer->source) != WPL_SOURCE_INTACT)
    return wpl_import_fail (
        error, WPL_ERROR_DAMAGED, importer->name,
        _ ("its compressed data is cut short or damaged right at the start. Copy it again."));
  is_plain = !wpl_source_is_transformed (importer->source);

  switch (wpl_sniff (head, size, &reason)) {
  case WPL_FORMAT_WARPLINE:
    job->output = is_plain ? path : unpack (job, ".warp", error);
    return job->output != NULL;
  case WPL_FORMAT_SQLITE:
    path = is_plain ? apply_journal (job, path, error) : unpack (job, ".db", error);
    return convert_database (job, path, error);
  case WPL_FORMAT_NVVP_SESSION:
    return convert_session (job, error);
  case WPL_FORMAT_NSYS_REPORT:
    return convert_report (job, head, error);
  case WPL_FORMAT_GZIP:
    if (job->is_nested)
      return wpl_import_fail (error, WPL_ERROR_LIMIT, importer->name,
                              _ ("it is gzipped more than twice. Unpack it with gunzip first."));
    job->is_nested = TRUE;
    *inner = unpack (job, ".gz", error);
    return *inner != NULL;
  case WPL_FORMAT_CHROME:
    return run_reader (job, wpl_read_chrome, error);
  case WPL_FORMAT_CUDA_PROFILE:
    return run_reader (job, wpl_read_cuda_profile, error);
  case WPL_FORMAT_LISTING:
    return run_reader (job, wpl_read_listing, error);
  case WPL_FORMAT_TEXT:
    return run_reader (job, has_trace_events (head) ? wpl_read_chrome : wpl_read_listing, error);
  case WPL_FORMAT_CLOSED:
  case WPL_FORMAT_OTHER:
    break;
  }
  return wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, importer->name, "%s", reason);
}

/* Browsers gzip files that are gzipped already, which saves nothing. One that shrank much the
 * second time would multiply the limit on unpacking. */
static gboolean
check_inner_size (Job *job, const char *inner, GError **error)
{
  struct stat status;

  if (stat (inner, &status) == 0 && status.st_size / 4 > job->opened.st_size)
    return wpl_import_fail (error, WPL_ERROR_LIMIT, job->importer.name,
                            _ ("it is gzipped twice, and unpacks to far more than a trace would. "
                               "If it is one, unpack it with gunzip first."));
  return TRUE;
}

const char *
wpl_convert (const WplConversion *conversion, const char *path, GError **error)
{
  Job job = {
      .conversion = conversion,
      .importer = {.name = conversion->name,
                   .cancellable = conversion->cancellable,
                   .progress = wpl_progress_slice_report,
                   .user_data = &job.slice},
      .slice = {conversion->progress, conversion->user_data},
  };

  while (path) {
    g_auto (WplFd) fd = open (path, O_RDONLY | O_CLOEXEC);
    g_autoptr (WplSource) source = NULL;
    const char *inner = NULL;

    if (fd < 0 || fstat (fd, &job.opened) != 0) {
      wpl_import_fail (error, WPL_ERROR_IO, conversion->name, "%s.", g_strerror (errno));
      return NULL;
    }
    source = wpl_source_new (fd, conversion->name, conversion->cancellable);
    job.importer.fd = fd;
    job.importer.source = source;
    if (!convert_source (&job, path, &inner, error) ||
        (inner && !check_inner_size (&job, inner, error)))
      return NULL;
    path = inner;
  }
  return job.output;
}
