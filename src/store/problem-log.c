#include "store/problem-log.h"

#include <glib/gi18n-lib.h>

#include "store/integers.h"

/* Further ones are counted by kind alone. */
#define MAX_DISTINCT_PROBLEMS 1000

typedef struct {
  WplProblem problem; /* first, so that an entry is its own key */
  WplId id;
  gboolean changed;
} Entry;

struct WplProblemLog {
  GHashTable *entries;
  GStringChunk *texts;
};

static guint
problem_hash (gconstpointer data)
{
  const WplProblem *problem = data;

  return g_str_hash (problem->kind) ^ g_str_hash (problem->message) ^ problem->process;
}

static gboolean
problem_equal (gconstpointer a, gconstpointer b)
{
  const WplProblem *first = a;
  const WplProblem *second = b;

  return first->process == second->process && g_str_equal (first->kind, second->kind) &&
         g_str_equal (first->message, second->message);
}

WplProblemLog *
wpl_problem_log_new (void)
{
  WplProblemLog *log = g_new (WplProblemLog, 1);

  log->entries = g_hash_table_new_full (problem_hash, problem_equal, g_free, NULL);
  log->texts = g_string_chunk_new (1024);
  return log;
}

void
wpl_problem_log_free (WplProblemLog *log)
{
  g_hash_table_unref (log->entries);
  g_string_chunk_free (log->texts);
  g_free (log);
}

static Entry *
ensure_entry (WplProblemLog *log, WplProblem key)
{
  Entry *entry = g_hash_table_lookup (log->entries, &key);

  if (!entry && g_hash_table_size (log->entries) >= MAX_DISTINCT_PROBLEMS) {
    key.message = _ ("More problems of this kind, too many to list one by one.");
    key.process = 0;
    entry = g_hash_table_lookup (log->entries, &key);
  }
  if (!entry) {
    entry = g_new0 (Entry, 1);
    entry->problem.kind = g_string_chunk_insert_const (log->texts, key.kind);
    entry->problem.message = g_string_chunk_insert_const (log->texts, key.message);
    entry->problem.process = key.process;
    entry->id = g_hash_table_size (log->entries) + 1;
    g_hash_table_add (log->entries, entry);
  }
  return entry;
}

void
wpl_problem_log_add (WplProblemLog *log, const WplProblem *problem)
{
  Entry *entry = ensure_entry (log, *problem);
  WplProblem *sum = &entry->problem;
  gboolean had_span = sum->start_ns < sum->end_ns;

  sum->count = wpl_add_saturating (sum->count, problem->count);
  sum->severity = MAX (sum->severity, problem->severity);
  if (problem->start_ns < problem->end_ns) {
    sum->start_ns = had_span ? MIN (sum->start_ns, problem->start_ns) : problem->start_ns;
    sum->end_ns = had_span ? MAX (sum->end_ns, problem->end_ns) : problem->end_ns;
  }
  entry->changed = TRUE;
}

void
wpl_problem_log_flush (WplProblemLog *log, WplSink *sink)
{
  sqlite3_stmt *statement = sink->statements[WPL_SINK_PUT_PROBLEM];
  GHashTableIter iter;
  Entry *entry;

  g_hash_table_iter_init (&iter, log->entries);
  while (g_hash_table_iter_next (&iter, (gpointer *) &entry, NULL)) {
    if (!entry->changed)
      continue;
    entry->changed = FALSE;
    sqlite3_bind_int64 (statement, 1, entry->id);
    sqlite3_bind_text (statement, 2, entry->problem.kind, -1, SQLITE_STATIC);
    sqlite3_bind_text (statement, 3, g_utf8_make_valid (entry->problem.message, -1), -1, g_free);
    sqlite3_bind_int64 (statement, 4, entry->problem.severity);
    sqlite3_bind_int64 (statement, 5, entry->problem.process);
    sqlite3_bind_int64 (statement, 6, entry->problem.count);
    sqlite3_bind_int64 (statement, 7, entry->problem.start_ns);
    sqlite3_bind_int64 (statement, 8, entry->problem.end_ns);
    wpl_sink_run (sink, statement);
  }
}
