#include "cli/nvprof/view.h"

#include "base/names.h"
#include "import/id-map.h"
#include "import/nvprof/ids.h"
#include "query/stats.h"
#include "session/output.h"

typedef enum {
  TEXT_SITE,
  TEXT_DEVICE,
  TEXT_CONTEXT,
  TEXT_STREAM,
} TextKind;

typedef char *(*TextFunc) (const WplView *view, uint32_t id);

WplView *
wpl_view_new (const WplViewOptions *options, WplPrinter *printer, WplTrace *trace, WplId process)
{
  WplView *view = g_new (WplView, 1);
  const char *source = wpl_trace_get_meta (trace, WPL_META_SOURCE);
  WplFilter filter = WPL_FILTER_ALL;

  filter.process = process;
  *view = (WplView){
      .options = options,
      .printer = printer,
      .trace = trace,
      .process = process,
      .is_from_nvprof = source && g_str_has_prefix (source, "nvprof"),
      .tallies = wpl_stats_by_site (trace, &filter, NULL),
      .texts = g_hash_table_new_full (wpl_id_hash, NULL, NULL, g_free),
      .details = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) json_object_unref),
  };
  return view;
}

void
wpl_view_free (WplView *view)
{
  g_hash_table_unref (view->details);
  g_hash_table_unref (view->texts);
  g_free (view->tallies);
  g_free (view);
}

WplFilter
wpl_view_get_filter (const WplView *view, WplKinds kinds)
{
  WplFilter filter = WPL_FILTER_ALL;

  filter.process = view->process;
  filter.kinds = kinds & ~view->options->hidden_kinds;
  if (filter.kinds == 0)
    filter.end_ns = filter.start_ns;
  return filter;
}

WplCursor *
wpl_view_new_cursor (const WplView *view, WplKinds kinds)
{
  WplFilter filter = wpl_view_get_filter (view, kinds);

  return wpl_cursor_new (view->trace, &filter, WPL_CURSOR_FORWARD, NULL);
}

WplKinds
wpl_view_find_kinds (const WplView *view, WplKinds kinds)
{
  WplKinds found = 0;

  for (WplId site = 1; site <= wpl_trace_get_n_sites (view->trace); site++)
    if (view->tallies[site].count > 0)
      found |= WPL_KINDS (wpl_trace_get_site (view->trace, site)->kind);
  return found & kinds & ~view->options->hidden_kinds;
}

static const char *
get_text (const WplView *view, TextKind kind, uint32_t id, TextFunc make)
{
  gpointer key = GSIZE_TO_POINTER (wpl_id_pair (kind, id));
  char *text = g_hash_table_lookup (view->texts, key);

  if (!text) {
    text = make (view, id);
    g_hash_table_insert (view->texts, key, text);
  }
  return text;
}

static void
name_anonymous_namespace (GString *name, const char *mangled)
{
  const char *start = strstr (mangled, "_GLOBAL__N");
  const char *digits = start;
  g_autofree char *identifier = NULL;

  while (digits && digits > mangled && g_ascii_isdigit (digits[-1]))
    digits--;
  if (digits == start)
    return;
  identifier = g_strndup (start, MIN (g_ascii_strtoull (digits, NULL, 10), strlen (start)));
  g_string_replace (name, "(anonymous namespace)", identifier, 0);
}

char *
wpl_view_dup_kernel_name (const WplView *view, const char *stored)
{
  g_autofree char *demangled = view->options->mangled ? NULL : wpl_name_demangle (stored);
  GString *name;

  /* nvprof's demangler predates these two. */
  if (demangled && view->is_from_nvprof &&
      (strstr (demangled, "{lambda(") || strstr (demangled, "[abi:")))
    return g_strdup (stored);
  name = g_string_new (demangled ? demangled : stored);

  /* Scripts look kernels up by their signatures, which nvprof spaced in its own way. */
  if (demangled && !g_str_equal (demangled, stored)) {
    if (view->is_from_nvprof)
      name_anonymous_namespace (name, stored);
    g_string_replace (name, " const*", " const *", 0);
    g_string_replace (name, " const&", " const &", 0);
    g_string_replace (name, " volatile*", " volatile *", 0);
    if (g_str_has_suffix (name->str, "()"))
      g_string_insert (name, (gssize) name->len - 1, "void");
  }
  return g_string_free (name, FALSE);
}

static char *
name_site (const WplView *view, WplId id)
{
  const WplSite *site = wpl_trace_get_site (view->trace, id);
  const char *stored = wpl_trace_get_string (view->trace, site->name);

  switch (site->kind) {
  case WPL_KIND_KERNEL:
    return wpl_view_dup_kernel_name (view, stored);
  case WPL_KIND_MEMCPY:
    return g_strdup_printf ("[CUDA memcpy %s]", wpl_copy_kind_get_id (site->copy_kind));
  case WPL_KIND_MEMSET:
    return g_strdup ("[CUDA memset]");
  case WPL_KIND_MIGRATION:
    return g_strdup_printf ("[Unified Memory Memcpy %s]", wpl_copy_kind_get_id (site->copy_kind));
  case WPL_KIND_PAGE_FAULT:
    return g_strdup_printf ("[Unified Memory %s page faults]",
                            site->flags & WPL_SITE_ON_GPU ? "GPU" : "CPU");
  case WPL_KIND_RUNTIME_CALL:
  case WPL_KIND_DRIVER_CALL:
    /* The variants for per-thread default streams go by the name that the program wrote. */
    if (g_str_has_suffix (stored, "_ptsz") || g_str_has_suffix (stored, "_ptds"))
      return g_strndup (stored, strlen (stored) - strlen ("_ptsz"));
    return g_strdup (stored);
  default:
    return g_strdup (stored);
  }
}

const char *
wpl_view_get_site_name (const WplView *view, WplId site)
{
  return get_text (view, TEXT_SITE, site, name_site);
}

static char *
name_device (const WplView *view, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (view->trace, id);
  const char *name = wpl_trace_get_string (view->trace, device->name);

  return g_strdup_printf ("%s (%d)", *name ? name : "Unknown device", device->ordinal);
}

const char *
wpl_view_get_device_name (const WplView *view, WplId device)
{
  return device ? get_text (view, TEXT_DEVICE, device, name_device) : NULL;
}

static char *
name_numbered (const WplView *view, const char *given, const char *pattern, int64_t id)
{
  g_auto (GStrv) envp = g_get_environ ();
  int pid = (int) wpl_trace_get_process (view->trace, view->process)->pid;
  char *name = pattern ? wpl_output_expand (pattern, envp, pid, id, NULL) : NULL;

  if (name)
    return name;
  return given && *given ? g_strdup (given) : g_strdup_printf ("%" G_GINT64_FORMAT, id);
}

static char *
name_context (const WplView *view, uint32_t context)
{
  g_autofree char *key = g_strdup_printf (WPL_META_NVPROF_CONTEXT "%u", context);

  return name_numbered (view, wpl_trace_get_meta (view->trace, key),
                        view->options->context_template, context);
}

const char *
wpl_view_get_context_name (const WplView *view, uint32_t context)
{
  return get_text (view, TEXT_CONTEXT, context, name_context);
}

static char *
name_stream (const WplView *view, WplId id)
{
  const WplTrack *track = wpl_trace_get_track (view->trace, id);

  return name_numbered (view, wpl_trace_get_string (view->trace, track->name),
                        view->options->stream_template, track->native_id);
}

const char *
wpl_view_get_stream_name (const WplView *view, WplId track)
{
  return get_text (view, TEXT_STREAM, track, name_stream);
}

const char *
wpl_view_get_directive_name (const WplView *view, const WplEvent *event)
{
  const char *construct = wpl_view_get_detail_text (view, event, "construct");
  const char *kernel = wpl_view_get_detail_text (view, event, "kernel");
  g_autoptr (GString) name = g_string_new (wpl_view_get_site_name (view, event->site));

  if (construct && (view->options->prints & WPL_PRINT_CONSTRUCTS)) {
    g_autofree char *bracketed = g_strdup_printf ("[%s]", construct);

    g_string_insert (name, (gssize) strcspn (name->str, "@"), bracketed);
  }
  if (kernel) {
    g_autofree char *shown = wpl_view_dup_kernel_name (view, kernel);

    g_string_append_printf (name, " (%s)", shown);
  }
  return g_intern_string (name->str);
}

gboolean
wpl_view_is_openmp (const WplView *view, WplId site)
{
  WplId category = wpl_trace_get_site (view->trace, site)->category;

  return g_str_equal (wpl_trace_get_string (view->trace, category), "OpenMP");
}

WplId
wpl_view_find_device (const WplView *view, int64_t ordinal)
{
  for (WplId id = 1; id <= wpl_trace_get_n_devices (view->trace); id++)
    if (wpl_trace_get_device (view->trace, id)->ordinal == ordinal)
      return id;
  return 0;
}

/* NULL unless the member is there, and of this type. */
static JsonNode *
find_detail (const WplView *view, const WplEvent *event, const char *key, GType type)
{
  WplId id = (WplId) event->fields[WPL_FIELD_DETAIL];
  JsonObject *object = g_hash_table_lookup (view->details, GUINT_TO_POINTER (id));
  JsonNode *member;

  if (!object) {
    g_autoptr (JsonNode) root = json_from_string (wpl_trace_get_string (view->trace, id), NULL);

    object =
        root && JSON_NODE_HOLDS_OBJECT (root) ? json_node_dup_object (root) : json_object_new ();
    g_hash_table_insert (view->details, GUINT_TO_POINTER (id), object);
  }
  member = json_object_get_member (object, key);
  return member && json_node_get_value_type (member) == type ? member : NULL;
}

int64_t
wpl_view_get_detail_number (const WplView *view, const WplEvent *event, const char *key)
{
  JsonNode *member = find_detail (view, event, key, G_TYPE_INT64);

  return member ? json_node_get_int (member) : -1;
}

const char *
wpl_view_get_detail_text (const WplView *view, const WplEvent *event, const char *key)
{
  JsonNode *member = find_detail (view, event, key, G_TYPE_STRING);

  return member ? json_node_get_string (member) : NULL;
}

gboolean
wpl_view_has_imported_counters (const WplView *view)
{
  return wpl_trace_get_meta (view->trace, WPL_META_NVPROF_METRICS) ||
         wpl_trace_get_meta (view->trace, WPL_META_NVPROF_EVENTS);
}

gboolean
wpl_view_is_replayed (const WplView *view)
{
  const char *text = wpl_trace_get_meta (view->trace, WPL_META_SETTINGS);
  g_autoptr (WplSettings) settings = text ? wpl_settings_from_text (text, NULL) : NULL;

  if (settings)
    return settings->single_run && settings->metrics;
  return wpl_view_has_imported_counters (view) && !wpl_view_find_kinds (view, WPL_KINDS_CALLS);
}

gboolean
wpl_view_is_invalid (const WplView *view, const WplEvent *event)
{
  return event->end_ns == event->start_ns &&
         (WPL_KINDS (wpl_view_get_site (view, event)->kind) & WPL_KINDS_GPU_WORK);
}
