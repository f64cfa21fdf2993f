#include "import/chrome/generic.h"

#define MAX_ID_BYTES 96
#define MAX_SEARCH_DEPTH 64
#define MAX_COUNTER_NAME_BYTES 1024

typedef struct {
  int64_t start_ns;
  int64_t offset;
  WplId track;
  WplId name;
  WplId category;
  WplId detail;
  uint32_t flags;
} Open;

struct WplGeneric {
  WplChrome *chrome;
  GHashTable *async; /* scope and id to a GArray of Open, innermost last */
  GArray *unfinished;
  guint n_open;
};

static GArray *
new_stack (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Open));
}

WplGeneric *
wpl_generic_new (WplChrome *chrome)
{
  WplGeneric *generic = g_new0 (WplGeneric, 1);

  generic->chrome = chrome;
  generic->async =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  generic->unfinished = new_stack ();
  return generic;
}

void
wpl_generic_free (WplGeneric *generic)
{
  g_hash_table_unref (generic->async);
  g_array_unref (generic->unfinished);
  g_free (generic);
}

static WplId
intern_category (WplChrome *chrome)
{
  return wpl_texts_intern (chrome->texts, wpl_chrome_field (chrome, WPL_KEY_CAT));
}

static WplId
get_thread_track (WplChrome *chrome)
{
  return wpl_chrome_get_thread_track (chrome, wpl_chrome_get_thread (chrome), WPL_TRACK_GENERIC);
}

static WplId
get_process (WplChrome *chrome)
{
  return wpl_chrome_get_process_id (chrome, wpl_chrome_get_thread (chrome)->process);
}

static Open
open_interval (WplChrome *chrome, WplId track, uint32_t flags)
{
  Open open = {chrome->start_ns, chrome->offset, track, .flags = flags};

  open.name = wpl_chrome_intern_name (chrome);
  open.category = intern_category (chrome);
  open.detail = wpl_chrome_intern_detail (chrome, 0);
  return open;
}

static void
write_interval (WplChrome *chrome, const Open *open, WplKind kind, int64_t end_ns)
{
  WplSite site = {
      .kind = kind, .name = open->name, .flags = open->flags, .category = open->category};
  WplEvent event = {
      .start_ns = open->start_ns,
      .end_ns = end_ns,
      .track = open->track,
      .site = wpl_writer_intern_site (chrome->writer, &site),
      .fields[WPL_FIELD_DETAIL] = open->detail,
  };

  if (end_ns < open->start_ns)
    wpl_faults_add (&chrome->faults, WPL_FAULT_NO_TIME, open->offset);
  else
    wpl_chrome_write (chrome, &event);
}

void
wpl_generic_read_whole (WplGeneric *generic, WplKind kind)
{
  Open open = open_interval (generic->chrome, get_thread_track (generic->chrome), 0);

  write_interval (generic->chrome, &open, kind, generic->chrome->end_ns);
}

static gboolean
has_room (WplGeneric *generic)
{
  if (generic->n_open < WPL_GENERIC_MAX_OPEN)
    return TRUE;
  wpl_chrome_add_fault (generic->chrome, WPL_FAULT_TOO_MANY_OPEN);
  return FALSE;
}

static void
push (WplGeneric *generic, GArray *stack, WplId track, uint32_t flags)
{
  Open open = open_interval (generic->chrome, track, flags);

  g_array_append_val (stack, open);
  generic->n_open++;
}

static void
close_interval (WplGeneric *generic, GArray *stack, guint index)
{
  Open *open = &g_array_index (stack, Open, index);

  if (open->detail == 0)
    open->detail = wpl_chrome_intern_detail (generic->chrome, 0);
  write_interval (generic->chrome, open, WPL_KIND_GENERIC, generic->chrome->start_ns);
  g_array_remove_index (stack, index);
  generic->n_open--;
}

void
wpl_generic_read_begin (WplGeneric *generic)
{
  WplChromeThread *thread = wpl_chrome_get_thread (generic->chrome);

  if (thread->open == NULL)
    thread->open = new_stack ();
  if (has_room (generic))
    push (generic, thread->open, get_thread_track (generic->chrome), 0);
}

void
wpl_generic_read_end (WplGeneric *generic)
{
  GArray *stack = wpl_chrome_get_thread (generic->chrome)->open;

  if (stack == NULL || stack->len == 0)
    wpl_chrome_add_fault (generic->chrome, WPL_FAULT_NEVER_BEGAN);
  else
    close_interval (generic, stack, stack->len - 1);
}

void
wpl_generic_read_unfinished (WplGeneric *generic)
{
  if (has_room (generic))
    push (generic, generic->unfinished, get_thread_track (generic->chrome), 0);
}

/* An id holds within its category and, unless it says that it is global, its process. */
static char *
dup_async_key (WplChrome *chrome)
{
  WplKey key = wpl_json_has (&chrome->json.fields, WPL_KEY_ID2) ? WPL_KEY_ID2 : WPL_KEY_ID;
  const WplJsonValue *id = wpl_chrome_field (chrome, key);
  WplId process = wpl_json_contains (id, "\"global\"") ? 0 : get_process (chrome);

  return g_strdup_printf ("%u %u %.*s", process, intern_category (chrome),
                          (int) MIN (id->size, MAX_ID_BYTES), id->text);
}

void
wpl_generic_read_async_begin (WplGeneric *generic)
{
  WplChrome *chrome = generic->chrome;

  if (!has_room (generic))
    return;

  g_autofree char *key = dup_async_key (chrome);
  GArray *stack = g_hash_table_lookup (generic->async, key);
  WplTrack track = {.kind = WPL_TRACK_GENERIC, .process = get_process (chrome), .native_id = -1};

  if (stack == NULL) {
    stack = new_stack ();
    g_hash_table_insert (generic->async, g_steal_pointer (&key), stack);
  }
  track.label = intern_category (chrome);
  track.name = track.label != 0 ? track.label : wpl_writer_intern_string (chrome->writer, "async");
  push (generic, stack, wpl_chrome_intern_track (chrome, &track), WPL_SITE_ASYNC);
}

/* Intervals that share an id need not nest, so an end goes to the innermost one of its name. */
static guint
find_named (const GArray *stack, WplId name)
{
  for (guint depth = 1; depth <= MIN (stack->len, MAX_SEARCH_DEPTH); depth++) {
    if (g_array_index (stack, Open, stack->len - depth).name == name)
      return stack->len - depth;
  }
  return stack->len - 1;
}

void
wpl_generic_read_async_end (WplGeneric *generic)
{
  g_autofree char *key = dup_async_key (generic->chrome);
  GArray *stack = g_hash_table_lookup (generic->async, key);

  if (stack == NULL) {
    wpl_chrome_add_fault (generic->chrome, WPL_FAULT_NEVER_BEGAN);
    return;
  }
  close_interval (generic, stack, find_named (stack, wpl_chrome_intern_name (generic->chrome)));
  if (stack->len == 0)
    g_hash_table_remove (generic->async, key);
}

static void
append_word (GString *label, WplJsonValue word)
{
  if (label->len > 0 && word.size > 0)
    g_string_append_c (label, ' ');
  word.size = MIN (word.size, MAX_COUNTER_NAME_BYTES);
  wpl_json_append_text (label, &word);
}

/* Each argument is a series of its own. */
void
wpl_generic_read_counter (WplGeneric *generic)
{
  WplChrome *chrome = generic->chrome;
  const WplJsonValue *name = wpl_chrome_field (chrome, WPL_KEY_NAME);
  const WplChromeProcess *owner = wpl_chrome_get_thread (chrome)->process;
  g_autoptr (GString) label = g_string_new (NULL);

  for (unsigned i = 0; i < chrome->json.args.n_members; i++) {
    const WplJsonMember *series = &chrome->json.args.members[i];
    WplTrack track = {.kind = WPL_TRACK_COUNTER};
    double value;

    if (!wpl_json_to_double (&series->value, &value))
      continue;
    append_word (g_string_truncate (label, 0), *name);
    append_word (label, *wpl_chrome_field (chrome, WPL_KEY_ID));
    if (!wpl_json_equals (&series->name, "value") &&
        (series->name.size != name->size ||
         memcmp (series->name.text, name->text, name->size) != 0))
      append_word (label, series->name);
    if (owner->role == WPL_ROLE_OWN_GPU)
      track.device = wpl_chrome_get_device (chrome, owner->device);
    else
      track.process = get_process (chrome);
    track.label = wpl_writer_intern_string (chrome->writer, label->str);
    wpl_chrome_add_sample (chrome, &track, value);
  }
}

static void
give_up_on (WplGeneric *generic, const GArray *stack)
{
  if (stack != NULL)
    g_array_append_vals (generic->unfinished, stack->data, stack->len);
}

void
wpl_generic_finish (WplGeneric *generic)
{
  WplChrome *chrome = generic->chrome;
  int64_t end_ns = chrome->last_ns;
  GHashTableIter iter;
  gpointer stack;

  for (guint i = 0; i < chrome->thread_list->len; i++)
    give_up_on (generic, ((WplChromeThread *) chrome->thread_list->pdata[i])->open);
  for (g_hash_table_iter_init (&iter, generic->async);
       g_hash_table_iter_next (&iter, NULL, &stack);)
    give_up_on (generic, stack);

  for (guint i = 0; i < generic->unfinished->len; i++)
    end_ns = MAX (end_ns, g_array_index (generic->unfinished, Open, i).start_ns);
  for (guint i = 0; i < generic->unfinished->len; i++) {
    Open *open = &g_array_index (generic->unfinished, Open, i);

    open->flags |= WPL_SITE_UNFINISHED;
    wpl_faults_add (&chrome->faults, WPL_FAULT_NEVER_ENDED, open->offset);
    write_interval (chrome, open, WPL_KIND_GENERIC, end_ns);
  }
}
