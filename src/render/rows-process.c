/* The rows under a process: its threads, each with ranges, operators and calls, then the rest. */
#include "render/rows-private.h"

#include <glib/gi18n-lib.h>

/* Within a thread, callers are above what they call. The last four belong to no thread. */
static const struct {
  WplTrackKind kind;
  const char *title;
} kinds[] = {
    {WPL_TRACK_RANGES, N_ ("Ranges")},
    {WPL_TRACK_PYTHON, N_ ("Python")},
    {WPL_TRACK_OPERATORS, N_ ("Operators")},
    {WPL_TRACK_GENERIC, N_ ("Events")},
    {WPL_TRACK_RUNTIME_API, N_ ("Runtime calls")},
    {WPL_TRACK_DRIVER_API, N_ ("Driver calls")},
    {WPL_TRACK_OVERHEAD, N_ ("Overhead")},
    {WPL_TRACK_SYNC, N_ ("Waits")},
    {WPL_TRACK_UNIFIED_MEMORY, N_ ("CPU page faults")},
    {WPL_TRACK_ALLOCATIONS, N_ ("Host memory allocated")},
    {WPL_TRACK_COUNTER, N_ ("Counter")},
};
#define N_THREAD_KINDS (G_N_ELEMENTS (kinds) - 4)

typedef enum {
  STANDING_MAIN_WITH_CALLS,
  STANDING_WITH_CALLS,
  STANDING_MAIN,
  STANDING_OTHER,
  STANDING_NO_THREAD,
} Standing;

typedef struct {
  WplId id;
  const WplTrack *track;
  guint kind_index;
  Standing standing;
} Entry;

static guint
find_kind (WplTrackKind kind)
{
  guint generic = 0;

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (kinds[i].kind == kind)
      return i;
    if (kinds[i].kind == WPL_TRACK_GENERIC)
      generic = i;
  }
  return generic;
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *first = a;
  const Entry *second = b;

  if (first->standing != second->standing)
    return WPL_COMPARE (first->standing, second->standing);
  if (first->standing != STANDING_NO_THREAD && first->track->native_id != second->track->native_id)
    return WPL_COMPARE (first->track->native_id, second->track->native_id);
  return WPL_COMPARE (first->kind_index, second->kind_index);
}

/* Threads that call CUDA come first, since they feed the GPU rows above. */
static GArray *
list_entries (WplTrace *trace, const WplProcess *process, GArray *tracks)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GHashTable) callers = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < tracks->len; i++) {
    Entry entry = {g_array_index (tracks, WplId, i)};

    entry.track = wpl_trace_get_track (trace, entry.id);
    entry.kind_index = find_kind (entry.track->kind);
    if (entry.track->kind == WPL_TRACK_RUNTIME_API || entry.track->kind == WPL_TRACK_DRIVER_API)
      g_hash_table_add (callers, (gpointer) &entry.track->native_id);
    g_array_append_val (entries, entry);
  }
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = &g_array_index (entries, Entry, i);
    gboolean is_main = entry->track->native_id == process->pid;

    if (entry->kind_index >= N_THREAD_KINDS)
      entry->standing = STANDING_NO_THREAD;
    else if (g_hash_table_contains (callers, &entry->track->native_id))
      entry->standing = is_main ? STANDING_MAIN_WITH_CALLS : STANDING_WITH_CALLS;
    else
      entry->standing = is_main ? STANDING_MAIN : STANDING_OTHER;
  }
  g_array_sort (entries, compare_entries);
  return entries;
}

static WplRow *
add_entry (WplRowTree *rows, WplRow *parent, const Entry *entry)
{
  const WplTrack *track = entry->track;
  const char *label = wpl_trace_get_string (rows->trace, track->label);
  gboolean titled_by_label =
      *label != '\0' && (track->kind == WPL_TRACK_COUNTER || track->kind == WPL_TRACK_GENERIC);
  const char *title = titled_by_label ? label : _ (kinds[entry->kind_index].title);
  WplRow *row = wpl_row_tree_add_track (rows, parent, entry->id, FALSE, g_strdup (title));

  if (*label != '\0' && !titled_by_label)
    row->note = g_strdup (label);
  else if (track->kind == WPL_TRACK_SYNC && track->device != 0)
    row->note =
        g_strdup_printf (_ ("GPU %d"), wpl_trace_get_device (rows->trace, track->device)->ordinal);
  if (track->kind == WPL_TRACK_OVERHEAD)
    row->hint = g_strdup (_ ("Time taken by the profiler, and by the driver to load modules"));
  else if (track->kind == WPL_TRACK_SYNC)
    row->hint = g_strdup (_ ("What synchronising calls waited for, and recorded CUDA events"));
  return row;
}

static char *
get_thread_title (WplTrace *trace, const Entry *entries, guint count)
{
  const WplProcess *process = wpl_trace_get_process (trace, entries->track->process);

  /* Linux gives every thread the name of its process, until it is given another. */
  for (guint i = 0; i < count; i++)
    if (entries[i].track->name != 0 && entries[i].track->name != process->name)
      return g_strdup (wpl_trace_get_string (trace, entries[i].track->name));
  if (entries->track->native_id == 0)
    return g_strdup (_ ("Thread"));
  if (entries->track->native_id == process->pid)
    return g_strdup (_ ("Main thread"));
  return g_strdup_printf (_ ("Thread %lld"), (long long) entries->track->native_id);
}

static void
add_thread (WplRowTree *rows, WplRow *parent, const Entry *entries, guint count)
{
  const WplTrack *first = entries->track;
  g_autofree char *key = g_strdup_printf ("thread %" G_GINT64_FORMAT, first->native_id);

  /* A heading for a single track would double the rows of a program with many threads. */
  if (count == 1 && first->kind == WPL_TRACK_OVERHEAD) {
    WplRow *row = add_entry (rows, parent, entries);

    if (row->note == NULL && first->native_id != 0)
      row->note = get_thread_title (rows->trace, entries, 1);
  } else if (count == 1) {
    WplRow *row = wpl_row_tree_add_track (rows, parent, entries->id, FALSE,
                                          get_thread_title (rows->trace, entries, 1));
    if (first->kind != WPL_TRACK_GENERIC)
      row->note = g_strdup (_ (kinds[entries->kind_index].title));
  } else {
    WplRow *row = wpl_row_tree_add (rows, parent, WPL_ROW_GROUP, key,
                                    get_thread_title (rows->trace, entries, count));
    row->hint = g_strdup_printf (_ ("Thread %lld"), (long long) first->native_id);
    for (guint i = 0; i < count; i++)
      add_entry (rows, row, &entries[i]);
  }
}

void
wpl_row_tree_add_process (WplRowTree *rows, WplRow *parent, WplId id, GArray *tracks)
{
  const WplProcess *process = wpl_trace_get_process (rows->trace, id);
  const char *name = wpl_trace_get_string (rows->trace, process->name);
  g_autofree char *key = g_strdup_printf ("process %u", id);
  g_autoptr (GArray) list = list_entries (rows->trace, process, tracks);
  const Entry *entries = &g_array_index (list, Entry, 0);
  WplRow *row = wpl_row_tree_add (rows, parent, WPL_ROW_GROUP, key,
                                  g_strdup (*name != '\0' ? name : _ ("Process")));

  row->process = id;
  row->note = wpl_row_tree_describe_process (rows, id);
  if (process->command != 0)
    row->hint = g_strdup (wpl_trace_get_string (rows->trace, process->command));
  for (guint first = 0, next = 1; first < list->len; first = next++) {
    if (entries[first].standing == STANDING_NO_THREAD) {
      add_entry (rows, row, &entries[first]);
      continue;
    }
    while (next < list->len && entries[next].standing != STANDING_NO_THREAD &&
           entries[next].track->native_id == entries[first].track->native_id)
      next++;
    add_thread (rows, row, &entries[first], next - first);
  }
}
