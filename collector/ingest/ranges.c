#include "collector/ingest/client.h"

#include <glib/gi18n.h>
#include <string.h>

/* For each thread's pushed ranges, and for the process's started ones. */
#define MAX_OPEN_RANGES 100000

typedef struct {
  guint64 id; /* of a started range; the depth of a pushed one */
  int64_t start_ns;
  double payload;
  WplSite site;
  WplTrack track;
  uint32_t lane;
  gboolean kept;
  gboolean captures; /* it is the range that the recording was asked to keep */
} Range;

typedef struct {
  guint64 key;
  GArray *ranges; /* Range, outermost first */
} Stack;

struct WplRanges {
  GHashTable *stacks;     /* domain and thread → Stack */
  GHashTable *started;    /* id → Range */
  GHashTable *categories; /* domain and number → string id */
  guint n_capturing;
};

static void
free_stack (gpointer stack)
{
  g_array_unref (((Stack *) stack)->ranges);
  g_free (stack);
}

WplRanges *
wpl_ranges_new (void)
{
  WplRanges *ranges = g_new0 (WplRanges, 1);

  ranges->stacks = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_stack);
  ranges->started = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  ranges->categories = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  return ranges;
}

void
wpl_ranges_free (WplRanges *ranges)
{
  g_hash_table_unref (ranges->stacks);
  g_hash_table_unref (ranges->started);
  g_hash_table_unref (ranges->categories);
  g_free (ranges);
}

static guint64
make_key (WplId domain, uint32_t number)
{
  return (guint64) domain << 32 | number;
}

static GArray *
ensure_stack (WplRanges *ranges, WplId domain, uint32_t thread)
{
  guint64 key = make_key (domain, thread);
  Stack *stack = g_hash_table_lookup (ranges->stacks, &key);

  if (!stack) {
    stack = g_new (Stack, 1);
    *stack = (Stack){key, g_array_new (FALSE, FALSE, sizeof (Range))};
    g_hash_table_insert (ranges->stacks, &stack->key, stack);
  }
  return stack->ranges;
}

static WplId
intern_category (WplClient *client, WplId domain, uint32_t category)
{
  guint64 key = make_key (domain, category);
  WplId name = GPOINTER_TO_UINT (g_hash_table_lookup (client->ranges->categories, &key));
  char number[16];

  if (name != 0 || category == 0)
    return name;
  g_snprintf (number, sizeof number, "%u", category);
  return wpl_writer_intern_string (client->writer, number);
}

static Range
open_range (WplClient *client, const WplWireNvtx *record, WplId domain, const char *message)
{
  const WplIngestOptions *options = &client->run->options;
  Range range = {
      .id = record->id,
      .start_ns = record->time_ns,
      .payload = record->has_payload ? record->payload : 0,
      .track = {WPL_TRACK_RANGES, .native_id = record->thread, .label = domain},
      .lane = ensure_stack (client->ranges, domain, record->thread)->len,
      .captures = options->capture == WPL_CAPTURE_NVTX_RANGE && record->type != WPL_NVTX_MARK &&
                  g_strcmp0 (message, options->capture_range) == 0,
  };

  if (range.captures && client->ranges->n_capturing++ == 0)
    wpl_capture_start (client, record->time_ns);
  range.kept = wpl_capture_keeps (client, record->time_ns);
  if (range.kept)
    range.site = (WplSite){
        .kind = record->type == WPL_NVTX_MARK ? WPL_KIND_MARK : WPL_KIND_RANGE,
        .name = wpl_writer_intern_string (client->writer, *message ? message : "(unnamed)"),
        .flags = (record->type == WPL_NVTX_START ? WPL_SITE_ASYNC : 0) |
                 (record->has_color ? WPL_SITE_HAS_COLOR : 0),
        .category = intern_category (client, domain, record->category),
        .color = record->has_color ? record->color : 0,
    };
  return range;
}

static void
finish_range (WplClient *client, Range *range, int64_t end_ns, WplSiteFlags flags)
{
  if (range->captures && --client->ranges->n_capturing == 0)
    wpl_capture_stop (client, end_ns);
  if (!range->kept)
    return;

  range->site.flags |= flags;
  WplEvent event = {
      .start_ns = range->start_ns,
      .end_ns = end_ns,
      .track = wpl_client_intern_track (client, range->track),
      .site = wpl_writer_intern_site (client->writer, &range->site),
      .depth = range->lane,
  };
  wpl_event_set_value (&event, range->payload);
  wpl_client_add_event (client, &event);
}

/* Each push and pop has its depth, so a dropped record spoils only its own range. */
static void
close_unpopped (WplClient *client, GArray *stack, guint64 from_depth, int64_t end_ns)
{
  while (stack->len > 0 && g_array_index (stack, Range, stack->len - 1).id >= from_depth) {
    finish_range (client, &g_array_index (stack, Range, stack->len - 1), end_ns,
                  WPL_SITE_UNFINISHED);
    g_array_set_size (stack, stack->len - 1);
  }
}

static gboolean
has_room (WplClient *client, guint n_open)
{
  if (n_open >= MAX_OPEN_RANGES)
    wpl_client_report (client, (WplProblem){"too-many-ranges", .severity = WPL_SEVERITY_LOSS},
                       _ ("More than 100,000 NVTX ranges were open at once, and further ones were "
                          "left out. Check that the program ends each range that it starts."));
  return n_open < MAX_OPEN_RANGES;
}

static void
push (WplClient *client, const WplWireNvtx *record, WplId domain, const char *message)
{
  GArray *stack = ensure_stack (client->ranges, domain, record->thread);

  close_unpopped (client, stack, record->id, record->time_ns);
  if (has_room (client, stack->len)) {
    Range range = open_range (client, record, domain, message);
    g_array_append_val (stack, range);
  }
}

static void
pop (WplClient *client, const WplWireNvtx *record, WplId domain)
{
  GArray *stack = ensure_stack (client->ranges, domain, record->thread);

  if (record->id == UINT64_MAX) {
    wpl_client_report (
        client, (WplProblem){"pop-without-push", .severity = WPL_SEVERITY_WARNING},
        _ ("The program popped an NVTX range on a thread that had none open. A range "
           "that ends on another thread needs nvtxRangeStart() and nvtxRangeEnd()."));
    return;
  }
  close_unpopped (client, stack, record->id + 1, record->time_ns);
  if (stack->len > 0 && g_array_index (stack, Range, stack->len - 1).id == record->id) {
    finish_range (client, &g_array_index (stack, Range, stack->len - 1), record->time_ns, 0);
    g_array_set_size (stack, stack->len - 1);
  }
}

static void
start (WplClient *client, const WplWireNvtx *record, WplId domain, const char *message)
{
  if (!has_room (client, g_hash_table_size (client->ranges->started)))
    return;

  Range *range = g_new (Range, 1);
  *range = open_range (client, record, domain, message);
  g_hash_table_replace (client->ranges->started, &range->id, range);
}

static void
end_started (WplClient *client, const WplWireNvtx *record)
{
  guint64 id = record->id;
  Range *range = g_hash_table_lookup (client->ranges->started, &id);

  if (range) {
    finish_range (client, range, record->time_ns, 0);
    g_hash_table_remove (client->ranges->started, &id);
  }
}

static void
mark (WplClient *client, const WplWireNvtx *record, WplId domain, const char *message)
{
  Range range = open_range (client, record, domain, message);
  finish_range (client, &range, record->time_ns, 0);
}

static void
name_category (WplClient *client, const WplWireNvtx *record, WplId domain, const char *name)
{
  guint64 key = make_key (domain, record->category);

  g_hash_table_insert (client->ranges->categories, g_memdup2 (&key, sizeof key),
                       GUINT_TO_POINTER (wpl_writer_intern_string (client->writer, name)));
}

gboolean
wpl_ranges_read (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireNvtx *record = data;
  const char *domain_name = (const char *) (record + 1);
  const char *message = wpl_next_text (domain_name, domain_name + extra_size);
  WplId domain = wpl_writer_intern_string (client->writer, domain_name);

  switch (record->type) {
  case WPL_NVTX_MARK:
    mark (client, record, domain, message);
    return TRUE;
  case WPL_NVTX_PUSH:
    push (client, record, domain, message);
    return TRUE;
  case WPL_NVTX_POP:
    pop (client, record, domain);
    return TRUE;
  case WPL_NVTX_START:
    start (client, record, domain, message);
    return TRUE;
  case WPL_NVTX_END:
    end_started (client, record);
    return TRUE;
  case WPL_NVTX_NAME_CATEGORY:
    name_category (client, record, domain, message);
    return TRUE;
  default:
    return FALSE;
  }
}

void
wpl_ranges_end (WplClient *client, const WplClientEnd *end)
{
  GHashTableIter iter;
  gpointer value;

  g_hash_table_iter_init (&iter, client->ranges->stacks);
  while (g_hash_table_iter_next (&iter, NULL, &value))
    close_unpopped (client, ((Stack *) value)->ranges, 0, end->time_ns);
  g_hash_table_iter_init (&iter, client->ranges->started);
  while (g_hash_table_iter_next (&iter, NULL, &value))
    finish_range (client, value, end->time_ns, WPL_SITE_UNFINISHED);
}
