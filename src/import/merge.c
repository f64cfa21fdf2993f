#include "import/merge.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "import/copy.h"
#include "import/file-set.h"
#include "import/merge-clocks.h"

/* The share of the progress that opening the sources takes. */
#define SURVEYED_AT 0.3

/* A problem that more files than this have is listed once. */
#define MAX_REPEATED_PROBLEMS 3
#define MAX_LISTED_RANKS 8

/* What the first reading of a file found. */
typedef struct {
  WplClock clock;
  const char *path;
  WplTrace *trace;               /* kept only if it could not be opened again */
  guint64 world_size;            /* 0 if unknown */
  gboolean is_derived;           /* a merge, slice or export */
  gboolean has_ownerless_tracks; /* which any other source may share */
  GArray *ranks;                 /* int32_t */
  GPtrArray *uuids;
  GPtrArray *problems; /* messages */
  GPtrArray *meta;     /* the values of wpl_copied_meta_keys */
} Source;

static void
add_input (WplMergeInputs *inputs, GHashTable *seen, const char *path, gboolean found)
{
  struct stat status;

  if (stat (path, &status) == 0 &&
      !g_hash_table_add (
          seen, g_strdup_printf ("%ju:%ju", (uintmax_t) status.st_dev, (uintmax_t) status.st_ino)))
    return;

  char *copy = g_strdup (path);

  g_ptr_array_add (inputs->paths, copy);
  if (found)
    g_hash_table_add (inputs->found, copy);
}

gboolean
wpl_merge_inputs_init (WplMergeInputs *inputs, const char *const *paths, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  inputs->paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  inputs->found = g_hash_table_new (NULL, NULL);
  for (; *paths; paths++) {
    g_auto (GStrv) members = wpl_file_set_split (*paths);

    for (char **member = members; *member; member++) {
      g_auto (GStrv) files = NULL;

      if (!g_file_test (*member, G_FILE_TEST_IS_DIR))
        add_input (inputs, seen, *member, FALSE);
      else if (!(files = wpl_file_set_list_folder (*member, error)))
        return FALSE;
      for (char **file = files; file && *file; file++)
        add_input (inputs, seen, *file, TRUE);
    }
  }
  return TRUE;
}

void
wpl_merge_inputs_clear (WplMergeInputs *inputs)
{
  g_clear_pointer (&inputs->found, g_hash_table_unref);
  g_clear_pointer (&inputs->paths, g_ptr_array_unref);
}

/* As in "rank3.json" and "trace-rank-03.sqlite"; -1 if there is none. */
static int32_t
read_rank_in_name (const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autoptr (GRegex) regex =
      g_regex_new ("(?<![a-z])rank[-_. =]?([0-9]{1,7})(?![0-9])", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, name, 0, &match))
    return -1;

  g_autofree char *digits = g_match_info_fetch (match, 1);
  return (int32_t) g_ascii_strtoll (digits, NULL, 10);
}

static void
source_free (gpointer data)
{
  Source *source = data;

  wpl_clock_clear (&source->clock);
  g_clear_pointer (&source->trace, wpl_trace_unref);
  g_array_unref (source->ranks);
  g_ptr_array_unref (source->uuids);
  g_ptr_array_unref (source->problems);
  g_ptr_array_unref (source->meta);
  g_free (source);
}

static Source *
source_new (const char *path, WplTrace *trace, GCancellable *cancellable)
{
  const char *world_size = wpl_trace_get_meta (trace, WPL_META_WORLD_SIZE);
  Source *source = g_new (Source, 1);

  *source = (Source){
      .path = path,
      .is_derived = wpl_trace_get_meta (trace, WPL_META_MERGED_FILES) != NULL ||
                    wpl_trace_get_meta (trace, WPL_META_DERIVED) != NULL,
      .ranks = g_array_new (FALSE, FALSE, sizeof (int32_t)),
      .uuids = g_ptr_array_new_with_free_func (g_free),
      .problems = g_ptr_array_new_with_free_func (g_free),
      .meta = g_ptr_array_new_with_free_func (g_free),
  };
  if (world_size)
    g_ascii_string_to_unsigned (world_size, 10, 1, G_MAXINT32, &source->world_size, NULL);
  wpl_clock_init (&source->clock, trace, read_rank_in_name (path), cancellable);
  /* A pipe, or a conversion that the cache did not keep. */
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_test (wpl_trace_get_path (trace), G_FILE_TEST_EXISTS))
    source->trace = wpl_trace_ref (trace);

  for (WplId id = 1; id <= wpl_trace_get_n_processes (trace); id++)
    g_array_append_vals (source->ranks, &wpl_trace_get_process (trace, id)->rank, 1);
  g_array_append_val (source->ranks, source->clock.rank);
  for (WplId id = 1; id <= wpl_trace_get_n_devices (trace); id++) {
    WplId uuid = wpl_trace_get_device (trace, id)->uuid;

    if (uuid)
      g_ptr_array_add (source->uuids, g_strdup (wpl_trace_get_string (trace, uuid)));
  }
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);

    source->has_ownerless_tracks |=
        !track->device && (!track->process || track->kind == WPL_TRACK_STREAM);
  }
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++)
    g_ptr_array_add (source->problems, g_strdup (wpl_trace_get_problem (trace, i).message));
  for (const char *const *key = wpl_copied_meta_keys; *key; key++)
    g_ptr_array_add (source->meta, g_strdup (wpl_trace_get_meta (trace, *key)));
  return source;
}

/* Those without a rank come last. */
static int
compare_sources (gconstpointer a, gconstpointer b)
{
  uint32_t first = (uint32_t) (*(Source *const *) a)->clock.rank;
  uint32_t second = (uint32_t) (*(Source *const *) b)->clock.rank;

  return (first > second) - (first < second);
}

/* A merge, slice or export that lies beside its sources would count everything twice. */
static void
drop_derived (GPtrArray *sources, const WplMergeInputs *inputs, WplImporter *out)
{
  gboolean has_others = FALSE;

  for (guint i = 0; i < sources->len; i++)
    has_others |= !((Source *) sources->pdata[i])->is_derived;
  for (guint i = sources->len; has_others && i-- > 0;) {
    const Source *source = sources->pdata[i];

    if (source->is_derived && g_hash_table_contains (inputs->found, source->path)) {
      g_autofree char *name = g_filename_display_basename (source->path);
      g_autofree char *message =
          g_strdup_printf (_ ("%s was left out, as it was made from other traces."), name);

      wpl_importer_add_problem (out, WPL_SEVERITY_NOTE, "skipped-merge", 1, message);
      g_ptr_array_remove_index (sources, i);
    }
  }
}

/* Returns Source, in order of rank. */
static GPtrArray *
survey (const WplMergeInputs *inputs, WplImporter *out, GError **error)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (source_free);
  g_autoptr (GError) first_failure = NULL;
  WplProgressSlice *part = out->user_data;

  for (guint i = 0; i < inputs->paths->len; i++) {
    const char *path = inputs->paths->pdata[i];
    g_autoptr (GError) failure = NULL;

    part->from = part->to;
    part->to = SURVEYED_AT * (i + 1) / inputs->paths->len;
    if (!wpl_importer_tick (out, 0, error))
      return NULL;

    g_autoptr (WplTrace) trace =
        wpl_import_open_file (path, out->progress, part, out->cancellable, &failure);

    if (trace) {
      g_ptr_array_add (sources, source_new (path, trace, out->cancellable));
    } else if (failure->domain == WPL_ERROR && g_hash_table_contains (inputs->found, path)) {
      g_autofree char *message = g_strdup_printf (_ ("A file was left out. %s"), failure->message);

      wpl_importer_add_problem (out, WPL_SEVERITY_WARNING, "skipped-file", 1, message);
      if (!first_failure)
        first_failure = g_steal_pointer (&failure);
    } else {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  }
  if (sources->len == 0) {
    g_propagate_error (error, g_steal_pointer (&first_failure));
    return NULL;
  }
  drop_derived (sources, inputs, out);
  g_ptr_array_sort (sources, compare_sources);
  return g_steal_pointer (&sources);
}

/* Keeps what all sources agree on. */
static void
copy_metadata (GPtrArray *sources, WplWriter *writer)
{
  g_autofree char *count = g_strdup_printf ("%u", sources->len);

  if (sources->len > 1)
    wpl_writer_set_meta (writer, WPL_META_MERGED_FILES, count);
  for (size_t k = 0; wpl_copied_meta_keys[k]; k++) {
    const char *value = ((Source *) sources->pdata[0])->meta->pdata[k];

    for (guint i = 1; value && i < sources->len; i++)
      if (g_strcmp0 (value, ((Source *) sources->pdata[i])->meta->pdata[k]) != 0)
        value = NULL;
    if (value)
      wpl_writer_set_meta (writer, wpl_copied_meta_keys[k], value);
    else if (sources->len > 1 && g_str_equal (wpl_copied_meta_keys[k], WPL_META_SOURCE))
      wpl_writer_set_meta (writer, WPL_META_SOURCE, "Several files");
  }
}

static void
check_ranks (GPtrArray *sources, WplImporter *out)
{
  g_autoptr (GHashTable) present = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) missing = g_string_new (NULL);
  guint n_repeated = 0;
  int32_t highest = -1;

  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];

    highest = MAX (highest, (int32_t) source->world_size - 1);
    n_repeated += g_hash_table_contains (present, GINT_TO_POINTER (source->clock.rank));
    for (guint j = 0; j < source->ranks->len; j++) {
      int32_t rank = g_array_index (source->ranks, int32_t, j);

      if (rank >= 0)
        g_hash_table_add (present, GINT_TO_POINTER (rank));
      highest = MAX (highest, rank);
    }
  }
  wpl_importer_add_problem (out, WPL_SEVERITY_WARNING, "repeated-ranks", n_repeated,
                            _ ("Several files have the same rank, so they may be of different "
                               "runs or steps. Name the files of one to compare its ranks."));
  if (g_hash_table_size (present) < 2)
    return;

  int64_t n_missing = (int64_t) highest + 1 - g_hash_table_size (present);

  for (int32_t rank = 0, n_listed = 0; n_listed < MIN (n_missing, MAX_LISTED_RANKS); rank++)
    if (!g_hash_table_contains (present, GINT_TO_POINTER (rank)))
      g_string_append_printf (missing, n_listed++ ? ", %d" : "%d", rank);
  if (n_missing > MAX_LISTED_RANKS)
    /* Translators: it follows a list of ranks. */
    g_string_append (missing, _ (" and more"));

  g_autofree char *message = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "There is no file for rank %s. Others may have waited for it.",
                   "There are no files for ranks %s. Others may have waited for them.",
                   (gulong) n_missing),
      missing->str);
  wpl_importer_add_problem (out, WPL_SEVERITY_NOTE, "missing-ranks", n_missing, message);
}

static GHashTable *
list_common_problems (GPtrArray *sources)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *common = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < sources->len; i++) {
    const GPtrArray *messages = ((Source *) sources->pdata[i])->problems;

    for (guint j = 0; j < messages->len; j++) {
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, messages->pdata[j])) + 1;

      g_hash_table_insert (counts, messages->pdata[j], GUINT_TO_POINTER (count));
      if (count > MAX_REPEATED_PROBLEMS)
        g_hash_table_add (common, messages->pdata[j]);
    }
  }
  return common;
}

/* Maps each GPU's UUID to the index of the last source that has it. */
static GHashTable *
find_last_users (GPtrArray *sources)
{
  GHashTable *last_users = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < sources->len; i++) {
    const GPtrArray *uuids = ((Source *) sources->pdata[i])->uuids;

    for (guint j = 0; j < uuids->len; j++)
      g_hash_table_insert (last_users, uuids->pdata[j], GUINT_TO_POINTER (i));
  }
  return last_users;
}

static gboolean
copy_source (WplCopyTarget *target, Source *source, GHashTable *common_problems, gboolean is_alone,
             GError **error)
{
  const WplClock *clock = &source->clock;
  g_autofree char *name = g_filename_display_basename (source->path);
  g_autoptr (WplTrace) trace =
      source->trace
          ? g_steal_pointer (&source->trace)
          : wpl_import_open_file (source->path, NULL, NULL, target->out.cancellable, error);
  WplCopySource copy = {trace,
                        name,
                        is_alone ? -1 : clock->rank,
                        clock->origin_ns + clock->correction_ns,
                        clock->correction_ns,
                        clock->uncertainty_ns,
                        is_alone ? NULL : wpl_clock_method_get_id (clock->method),
                        .common_problems = common_problems};

  return trace && wpl_copy_trace (target, &copy, error);
}

static gboolean
copy_sources (WplCopyTarget *target, GPtrArray *sources, GError **error)
{
  g_autoptr (GHashTable) common_problems = list_common_problems (sources);
  g_autoptr (GHashTable) last_users = find_last_users (sources);
  WplProgressSlice *part = target->out.user_data;
  guint shared_until = 0;

  for (guint i = 0; i < sources->len; i++)
    if (((Source *) sources->pdata[i])->has_ownerless_tracks)
      shared_until = i;
  wpl_writer_set_progress (target->out.writer, NULL, NULL, target->out.cancellable);
  for (guint i = 0; i < sources->len; i++) {
    Source *source = sources->pdata[i];

    part->from = part->to;
    part->to = SURVEYED_AT + (1 - SURVEYED_AT) * (i + 1) / sources->len;
    if (!copy_source (target, source, common_problems, sources->len == 1, error))
      return FALSE;

    /* Sorting and writing a few ranks at a time is faster than all at once, in far less memory. */
    for (guint j = 0; j < source->uuids->len; j++) {
      guint last_user =
          GPOINTER_TO_UINT (g_hash_table_lookup (last_users, source->uuids->pdata[j]));

      shared_until = MAX (shared_until, last_user);
    }
    if (i >= shared_until)
      wpl_writer_end_tracks (target->out.writer);
  }
  return TRUE;
}

const char *
wpl_merge (const WplMergeInputs *inputs, const WplConversion *conversion, GError **error)
{
  const char *path = wpl_scratch_make_path (conversion->scratch, ".warp");
  g_autoptr (WplWriter) writer = wpl_writer_new (path, WPL_WRITER_UNORDERED, error);
  g_autoptr (GHashTable) devices_by_uuid = g_hash_table_new (NULL, NULL);
  WplProgressSlice part = {conversion->progress, conversion->user_data};
  WplCopyTarget target = {{.writer = writer,
                           .cancellable = conversion->cancellable,
                           .progress = wpl_progress_slice_report,
                           .user_data = &part},
                          devices_by_uuid};
  g_autoptr (GPtrArray) sources = writer ? survey (inputs, &target.out, error) : NULL;
  g_autoptr (GPtrArray) clocks = g_ptr_array_new ();

  if (!sources)
    return NULL;
  for (guint i = 0; i < sources->len; i++)
    g_ptr_array_add (clocks, &((Source *) sources->pdata[i])->clock);
  copy_metadata (sources, writer);
  if (sources->len > 1)
    check_ranks (sources, &target.out);
  wpl_clocks_align (clocks, &target.out);
  return copy_sources (&target, sources, error) && wpl_writer_finish (writer, error) ? path : NULL;
}

gboolean
wpl_import_is_one_job (const char *first, const char *second, WplProgressFunc progress,
                       gpointer user_data, GCancellable *cancellable)
{
  const char *paths[] = {first, second};
  WplClock clocks[2] = {{0}};
  int64_t pids[2];
  size_t n_opened = 0;

  for (; n_opened < G_N_ELEMENTS (paths); n_opened++) {
    const char *path = paths[n_opened];
    g_autoptr (WplTrace) trace =
        wpl_import_open_file (path, progress, user_data, cancellable, NULL);

    if (!trace)
      break;
    wpl_clock_init (&clocks[n_opened], trace, read_rank_in_name (path), cancellable);
    wpl_clock_clear (&clocks[n_opened]);
    pids[n_opened] = wpl_trace_get_process (trace, 1)->pid;
  }
  if (n_opened < G_N_ELEMENTS (paths))
    return FALSE;
  if (clocks[0].rank >= 0 && clocks[1].rank >= 0)
    return clocks[0].rank != clocks[1].rank;
  return pids[0] != pids[1] && wpl_clocks_overlap (&clocks[0], &clocks[1]);
}
