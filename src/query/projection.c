#include "query/projection.h"

#include <glib/gstdio.h>
#include <string.h>

#include "query/cursor.h"
#include "store/writer.h"

/* Work is matched with one of this many latest launches: far more than the driver will queue. */
#define MAX_LAUNCHES 131072
/* A prime, so that ids which come in steps still spread. */
#define N_BUCKETS 131071
/* Each piece of work extends every open range, so a thread's further ones are not projected. */
#define MAX_OPEN_RANGES 256
/* The GPU's clock may put work this long before its own launch. */
#define SKEW_NS 2000000

/* Where a projected event keeps the whereabouts of its source. */
#define FIELD_SOURCE_TRACK WPL_FIELD_STREAM
#define FIELD_SOURCE_LEAD WPL_FIELD_ADDRESS
#define FIELD_SOURCE_DEPTH WPL_FIELD_COUNT

struct WplProjection {
  WplTrace *trace;
  char *folder;
  GArray *source_sites; /* WplId, by projected site */
  int64_t horizon_ns;
};

typedef enum {
  ROLE_NONE,
  ROLE_LAUNCH,
  ROLE_GRAPH_LAUNCH,
} Role;

typedef struct {
  WplId device;
  int64_t start_ns;
  int64_t end_ns;
} Span;

/* A range or graph launch, written out when the last launch that could extend it is forgotten. */
typedef struct Claim Claim;
struct Claim {
  guint references;
  WplId track;
  WplId site;
  uint32_t depth;
  int64_t start_ns;
  int64_t end_ns;
  int64_t graph;
  GArray *spans; /* nullable */
};

/* The ranges open on a thread, as a list that shares its tail with earlier ones. */
typedef struct Scope Scope;
struct Scope {
  guint references;
  Claim *claim;
  Scope *outer;
  int64_t first_end_ns; /* of all claims in the list */
  guint length;
};

typedef struct {
  uint64_t correlation;
  WplId process;
  Scope *scope;
  Claim *graph;
  guint64 previous; /* the number of the launch before it in its bucket */
} Launch;

typedef struct {
  WplTrace *source;
  WplWriter *writer;
  GArray *source_sites;
  WplId *projected_sites; /* by source site */
  uint8_t *roles;         /* by source site */
  guint *thread_of_track;
  Scope **scopes;   /* by thread */
  Launch *launches; /* a ring, by number; those count from 1 */
  guint64 n_launches;
  guint64 *buckets; /* the number of each one's latest launch */
} Pass;

static gboolean
has_track (WplTrace *trace, WplTrackKind kind)
{
  for (WplId track = 1; track <= wpl_trace_get_n_tracks (trace); track++)
    if (wpl_trace_get_track (trace, track)->kind == kind &&
        wpl_trace_get_track_span (trace, track, NULL, NULL) > 0)
      return TRUE;
  return FALSE;
}

static Role
get_role (WplTrace *trace, WplId id)
{
  const WplSite *site = wpl_trace_get_site (trace, id);
  const char *name = wpl_trace_get_string (trace, site->name);

  if (!(WPL_KINDS (site->kind) & WPL_KINDS_CALLS))
    return ROLE_NONE;
  if (strstr (name, "GraphLaunch") != NULL)
    return ROLE_GRAPH_LAUNCH;
  if (strstr (name, "Launch") != NULL || strstr (name, "Memcpy") != NULL ||
      strstr (name, "Memset") != NULL)
    return ROLE_LAUNCH;
  return ROLE_NONE;
}

gboolean
wpl_projection_is_needed (WplTrace *source)
{
  gboolean ranges = !has_track (source, WPL_TRACK_GPU_RANGES);
  gboolean graphs = !has_track (source, WPL_TRACK_GRAPHS);

  if (!has_track (source, WPL_TRACK_STREAM))
    return FALSE;
  for (WplId site = 1; site <= wpl_trace_get_n_sites (source); site++)
    if ((ranges && wpl_trace_get_site (source, site)->kind == WPL_KIND_RANGE) ||
        (graphs && get_role (source, site) == ROLE_GRAPH_LAUNCH))
      return TRUE;
  return FALSE;
}

static WplId
project_site (Pass *pass, WplId source_site, WplKind kind)
{
  if (pass->projected_sites[source_site] == 0) {
    /* Names stay in the source; its site id keeps the projected sites apart. */
    WplId site =
        wpl_writer_intern_site (pass->writer, &(WplSite){.kind = kind, .color = source_site});

    g_array_set_size (pass->source_sites, MAX (pass->source_sites->len, site + 1));
    g_array_index (pass->source_sites, WplId, site) = source_site;
    pass->projected_sites[source_site] = site;
  }
  return pass->projected_sites[source_site];
}

static void
write_span (Pass *pass, const Claim *claim, const Span *span)
{
  gboolean is_graph = pass->roles[claim->site] == ROLE_GRAPH_LAUNCH;
  WplTrack track = {
      .kind = is_graph ? WPL_TRACK_GRAPHS : WPL_TRACK_GPU_RANGES,
      .process = wpl_trace_get_track (pass->source, claim->track)->process,
      .device = span->device,
      .native_id = -1,
  };
  WplEvent event = {
      .start_ns = span->start_ns + wpl_trace_get_origin (pass->source),
      .end_ns = span->end_ns + wpl_trace_get_origin (pass->source),
      .track = wpl_writer_intern_track (pass->writer, &track),
      .site = project_site (pass, claim->site, is_graph ? WPL_KIND_GRAPH : WPL_KIND_GPU_RANGE),
      .depth = is_graph ? 0 : claim->depth,
  };

  event.fields[WPL_FIELD_GRAPH] = claim->graph;
  event.fields[FIELD_SOURCE_TRACK] = claim->track;
  event.fields[FIELD_SOURCE_LEAD] = span->start_ns - claim->start_ns;
  event.fields[FIELD_SOURCE_DEPTH] = claim->depth;
  wpl_writer_add_event (pass->writer, &event);
}

static Claim *
new_claim (const WplEvent *event)
{
  Claim claim = {1, event->track, event->site, event->depth, event->start_ns, event->end_ns};

  return g_memdup2 (&claim, sizeof claim);
}

static void
release_claim (Pass *pass, Claim *claim)
{
  if (claim == NULL || --claim->references > 0)
    return;
  for (guint i = 0; claim->spans != NULL && i < claim->spans->len; i++)
    write_span (pass, claim, &g_array_index (claim->spans, Span, i));
  g_clear_pointer (&claim->spans, g_array_unref);
  g_free (claim);
}

static void
extend_claim (Claim *claim, WplId device, const WplEvent *work)
{
  if (claim->spans == NULL)
    claim->spans = g_array_sized_new (FALSE, FALSE, sizeof (Span), 1);
  for (guint i = 0; i < claim->spans->len; i++) {
    Span *span = &g_array_index (claim->spans, Span, i);

    if (span->device == device) {
      span->end_ns = MAX (span->end_ns, work->end_ns);
      return;
    }
  }
  g_array_append_vals (claim->spans, &(Span){device, work->start_ns, work->end_ns}, 1);
}

/* Takes a reference to each argument. */
static Scope *
push_scope (Scope *outer, Claim *claim)
{
  Scope scope = {1, claim, outer,
                 outer != NULL ? MIN (outer->first_end_ns, claim->end_ns) : claim->end_ns,
                 outer != NULL ? outer->length + 1 : 1};

  return g_memdup2 (&scope, sizeof scope);
}

static Scope *
hold_scope (Scope *scope)
{
  if (scope != NULL)
    scope->references++;
  return scope;
}

static void
release_scope (Pass *pass, Scope *scope)
{
  while (scope != NULL && --scope->references == 0) {
    Scope *outer = scope->outer;

    release_claim (pass, scope->claim);
    g_free (scope);
    scope = outer;
  }
}

/* Start/end ranges and other domains need not nest, so an ended one may lie beneath open ones. */
static void
close_ended_ranges (Pass *pass, Scope **head, int64_t now_ns)
{
  if (*head == NULL || (*head)->first_end_ns > now_ns)
    return;

  g_autoptr (GSList) survivors = NULL;
  Scope *rest = *head;
  for (; rest != NULL && rest->first_end_ns <= now_ns; rest = rest->outer)
    if (rest->claim->end_ns > now_ns)
      survivors = g_slist_prepend (survivors, rest->claim);
  hold_scope (rest);
  for (GSList *link = survivors; link != NULL; link = link->next) {
    ((Claim *) link->data)->references++;
    rest = push_scope (rest, link->data);
  }
  release_scope (pass, *head);
  *head = rest;
}

/* A process's ids are nearly consecutive, so its buckets are too. */
static guint64 *
get_bucket (const Pass *pass, uint64_t correlation, WplId process)
{
  return &pass->buckets[((correlation ^ correlation >> 32) + process * UINT64_C (0x9e3779b1)) %
                        N_BUCKETS];
}

/* A chain ends at the first launch that the ring has overwritten, so none has to be unlinked. */
static const Launch *
find_launch (const Pass *pass, uint64_t correlation, WplId process)
{
  guint64 number = *get_bucket (pass, correlation, process);

  while (number != 0 && pass->n_launches - number < MAX_LAUNCHES) {
    const Launch *launch = &pass->launches[number % MAX_LAUNCHES];

    if (launch->correlation == correlation && launch->process == process)
      return launch;
    number = launch->previous;
  }
  return NULL;
}

static void
forget_launch (Pass *pass, const Launch *launch)
{
  release_scope (pass, launch->scope);
  release_claim (pass, launch->graph);
}

static Scope **
get_scope (Pass *pass, const WplEvent *event)
{
  Scope **scope = &pass->scopes[pass->thread_of_track[event->track]];

  close_ended_ranges (pass, scope, event->start_ns);
  return scope;
}

static void
take_range (Pass *pass, const WplEvent *range)
{
  Scope **scope = get_scope (pass, range);

  if (*scope == NULL || (*scope)->length < MAX_OPEN_RANGES)
    *scope = push_scope (*scope, new_claim (range));
}

static void
take_call (Pass *pass, const WplEvent *event, gboolean graphs)
{
  Scope **scope = get_scope (pass, event);
  Launch launch = {event->correlation, wpl_trace_get_track (pass->source, event->track)->process};

  graphs = graphs && pass->roles[event->site] == ROLE_GRAPH_LAUNCH;
  if (launch.correlation == 0 || (*scope == NULL && !graphs) ||
      find_launch (pass, launch.correlation, launch.process) != NULL)
    return;

  guint64 *bucket = get_bucket (pass, launch.correlation, launch.process);
  Launch *slot = &pass->launches[++pass->n_launches % MAX_LAUNCHES];
  forget_launch (pass, slot);
  launch.scope = hold_scope (*scope);
  launch.graph = graphs ? new_claim (event) : NULL;
  launch.previous = *bucket;
  *slot = launch;
  *bucket = pass->n_launches;
}

static void
take_work (Pass *pass, const WplEvent *work)
{
  const WplTrack *track = wpl_trace_get_track (pass->source, work->track);
  const Launch *launch = find_launch (pass, work->correlation, track->process);

  if (launch == NULL)
    return;
  for (Scope *scope = launch->scope; scope != NULL; scope = scope->outer)
    extend_claim (scope->claim, track->device, work);
  if (launch->graph != NULL) {
    extend_claim (launch->graph, track->device, work);
    launch->graph->graph = MAX (launch->graph->graph, work->fields[WPL_FIELD_GRAPH]);
  }
}

/* Numbers each thread by the first of its tracks. */
static guint *
find_threads (WplTrace *trace)
{
  uint32_t n_tracks = wpl_trace_get_n_tracks (trace);
  guint *threads = g_new0 (guint, n_tracks + 1);
  g_autoptr (GHashTable) first = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (WplId id = 1; id <= n_tracks; id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);
    char *key = g_strdup_printf ("%u %" G_GINT64_FORMAT, track->process, track->native_id);
    const guint *known = g_hash_table_lookup (first, key);

    threads[id] = known != NULL ? *known : id;
    g_hash_table_insert (first, key, &threads[id]);
  }
  return threads;
}

/* A cursor and the event that it is at. */
typedef struct {
  WplCursor *cursor;
  WplEvent event;
  gboolean has_event;
} Feed;

static void
advance (Feed *feed)
{
  feed->has_event = feed->cursor != NULL && wpl_cursor_next (feed->cursor, &feed->event);
}

static void
scan (Pass *pass, GCancellable *cancellable)
{
  uint32_t n_sites = wpl_trace_get_n_sites (pass->source) + 1;
  gboolean with_ranges = !has_track (pass->source, WPL_TRACK_GPU_RANGES);
  gboolean with_graphs = !has_track (pass->source, WPL_TRACK_GRAPHS);
  WplFilter range_filter = WPL_FILTER_ALL;
  WplFilter call_filter = WPL_FILTER_ALL;
  WplFilter work_filter = WPL_FILTER_ALL;

  for (WplId site = 1; site < n_sites; site++)
    pass->roles[site] = get_role (pass->source, site);
  range_filter.kinds = WPL_KINDS (WPL_KIND_RANGE);
  call_filter.sites = pass->roles;
  call_filter.n_sites = n_sites;
  work_filter.kinds = WPL_KINDS_GPU_WORK;

  Feed ranges = {with_ranges
                     ? wpl_cursor_new (pass->source, &range_filter, WPL_CURSOR_FORWARD, cancellable)
                     : NULL};
  Feed calls = {wpl_cursor_new (pass->source, &call_filter, WPL_CURSOR_FORWARD, cancellable)};
  Feed work = {wpl_cursor_new (pass->source, &work_filter, WPL_CURSOR_FORWARD, cancellable)};

  advance (&ranges);
  advance (&calls);
  for (advance (&work); work.has_event; advance (&work)) {
    for (; calls.has_event && calls.event.start_ns <= work.event.start_ns + SKEW_NS;
         advance (&calls)) {
      for (; ranges.has_event && ranges.event.start_ns <= calls.event.start_ns; advance (&ranges))
        take_range (pass, &ranges.event);
      take_call (pass, &calls.event, with_graphs);
    }
    take_work (pass, &work.event);
  }
  g_clear_pointer (&ranges.cursor, wpl_cursor_free);
  wpl_cursor_free (calls.cursor);
  wpl_cursor_free (work.cursor);
}

static void
write_spans (WplTrace *source, WplWriter *writer, GArray *source_sites, GCancellable *cancellable)
{
  uint32_t n_tracks = wpl_trace_get_n_tracks (source);
  Pass pass = {
      .source = source,
      .writer = writer,
      .source_sites = source_sites,
      .projected_sites = g_new0 (WplId, wpl_trace_get_n_sites (source) + 1),
      .roles = g_new0 (uint8_t, wpl_trace_get_n_sites (source) + 1),
      .thread_of_track = find_threads (source),
      .scopes = g_new0 (Scope *, n_tracks + 1),
      .launches = g_new0 (Launch, MAX_LAUNCHES),
      .buckets = g_new0 (guint64, N_BUCKETS),
  };

  /* Summaries are aligned to the source's clock, so this gives both traces the same columns. */
  wpl_writer_set_origin (writer, wpl_trace_get_origin (source));
  for (uint32_t i = 0; i < wpl_trace_get_n_processes (source); i++)
    wpl_writer_add_process (writer, &(WplProcess) WPL_PROCESS_INIT);
  for (uint32_t i = 0; i < wpl_trace_get_n_devices (source); i++)
    wpl_writer_add_device (writer, &(WplDevice){0});

  scan (&pass, cancellable);

  for (guint i = 0; i < MIN (pass.n_launches + 1, MAX_LAUNCHES); i++)
    forget_launch (&pass, &pass.launches[i]);
  for (guint thread = 0; thread <= n_tracks; thread++)
    release_scope (&pass, pass.scopes[thread]);
  g_free (pass.buckets);
  g_free (pass.launches);
  g_free (pass.scopes);
  g_free (pass.thread_of_track);
  g_free (pass.roles);
  g_free (pass.projected_sites);
}

static void
remove_folder (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_unlink (path);
  }
  g_rmdir (folder);
}

static void
clear_projection (gpointer data)
{
  WplProjection *projection = data;

  g_clear_pointer (&projection->trace, wpl_trace_unref);
  if (projection->folder != NULL)
    remove_folder (projection->folder);
  g_free (projection->folder);
  g_array_unref (projection->source_sites);
}

WplProjection *
wpl_projection_new (WplTrace *source, GCancellable *cancellable, GError **error)
{
  g_autoptr (WplProjection) projection = g_atomic_rc_box_new0 (WplProjection);
  int64_t start_ns;

  projection->source_sites = g_array_new (FALSE, TRUE, sizeof (WplId));
  projection->horizon_ns = INT64_MAX;
  if (wpl_trace_get_state (source) == WPL_TRACE_RECORDING)
    wpl_trace_get_span (source, &start_ns, &projection->horizon_ns);
  projection->folder = g_dir_make_tmp ("warpline-ranges-XXXXXX", error);
  if (projection->folder == NULL)
    return NULL;

  g_autofree char *path = g_build_filename (projection->folder, "ranges.warp", NULL);
  g_autoptr (WplWriter) writer = wpl_writer_new (path, WPL_WRITER_UNORDERED, error);
  if (writer == NULL)
    return NULL;
  wpl_writer_set_progress (writer, NULL, NULL, cancellable);
  write_spans (source, writer, projection->source_sites, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !wpl_writer_finish (writer, error))
    return NULL;
  projection->trace = wpl_trace_open (path, error);
  return projection->trace != NULL ? g_steal_pointer (&projection) : NULL;
}

WplProjection *
wpl_projection_ref (WplProjection *projection)
{
  return g_atomic_rc_box_acquire (projection);
}

void
wpl_projection_unref (WplProjection *projection)
{
  g_atomic_rc_box_release_full (projection, clear_projection);
}

WplTrace *
wpl_projection_get_trace (const WplProjection *projection)
{
  return projection->trace;
}

int64_t
wpl_projection_get_horizon (const WplProjection *projection)
{
  return projection->horizon_ns;
}

WplId
wpl_projection_get_source_site (const WplProjection *projection, WplId site)
{
  return site < projection->source_sites->len
             ? g_array_index (projection->source_sites, WplId, site)
             : 0;
}

gboolean
wpl_projection_find_source (const WplProjection *projection, WplTrace *source,
                            const WplEvent *projected, WplEvent *event)
{
  WplId track = (WplId) projected->fields[FIELD_SOURCE_TRACK];
  int64_t start_ns = projected->start_ns - projected->fields[FIELD_SOURCE_LEAD];
  WplFilter filter = {
      .start_ns = start_ns,
      .end_ns = start_ns + 1,
      .tracks = &track,
      .n_tracks = 1,
      .one_lane = TRUE,
      .depth = (uint32_t) projected->fields[FIELD_SOURCE_DEPTH],
  };
  g_autoptr (WplCursor) cursor = wpl_cursor_new (source, &filter, WPL_CURSOR_FORWARD, NULL);

  while (wpl_cursor_next (cursor, event))
    if (event->site == wpl_projection_get_source_site (projection, projected->site))
      return TRUE;
  return FALSE;
}
