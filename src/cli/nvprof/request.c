#include "cli/nvprof/request.h"

#include "base/error.h"
#include "metrics/catalogue.h"

enum {
  CONTEXT,
  STREAM,
  KERNEL,
  INVOCATION,
  N_FIELDS
};

/* With neither member, it matches everything. */
typedef struct {
  int64_t number;
  GRegex *regex;
} Field;

struct WplRequest {
  char *list;
  GStrv names;
  GPtrArray *refusals;
  gboolean is_events;
  GArray *devices; /* of int64_t; empty for all */
  Field fields[N_FIELDS];
};

static char *
explain_gone (const WplMetric *entry)
{
  if (!entry->near)
    return g_strdup_printf ("Today's GPUs cannot measure %s.", entry->name);
  return g_strdup_printf ("Today's GPUs cannot measure %s. The nearest metric is %s.", entry->name,
                          entry->near);
}

static gboolean
parse_names (WplRequest *request, const char *names, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = g_strsplit (names, ",", -1);
  g_autoptr (GString) list = g_string_new (NULL);
  g_autoptr (GPtrArray) choices = NULL;

  for (char **word = words; *word; word++) {
    const char *all = request->is_events ? "nvprof-events" : "nvprof";
    const char *name = g_str_equal (g_strstrip (*word), "all") ? all : *word;
    const WplMetric *entry = wpl_catalogue_find (name);
    g_autoptr (GError) refusal = NULL;
    g_autoptr (GPtrArray) chosen = *name ? wpl_catalogue_choose (name, &refusal) : NULL;

    /* Old scripts name the counters of old GPUs, and nvprof went on without those too. */
    if (refusal)
      g_ptr_array_add (request->refusals, g_strdup (refusal->message));
    else if (entry && !entry->formula)
      g_ptr_array_add (request->refusals, explain_gone (entry));
    else if (chosen)
      g_string_append_printf (list, "%s%s", list->len ? "," : "", name);
  }
  request->list = g_strdup (list->str);
  if (list->len > 0 && !(choices = wpl_catalogue_choose (request->list, error)))
    return FALSE;
  for (guint i = 0; choices && i < choices->len; i++)
    g_strv_builder_add (builder, ((WplMetricChoice *) choices->pdata[i])->name);
  request->names = g_strv_builder_end (builder);
  return TRUE;
}

static gboolean
parse_devices (WplRequest *request, const char *devices, GError **error)
{
  g_auto (GStrv) words = g_strsplit (devices, ",", -1);

  for (char **word = words; *word && !g_str_equal (devices, "all"); word++) {
    gint64 device;

    if (!g_ascii_string_to_signed (g_strstrip (*word), 10, 0, G_MAXINT, &device, NULL)) {
      g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                   "--devices takes \"all\" or numbers with commas between, not \"%s\".", devices);
      return FALSE;
    }
    g_array_append_val (request->devices, device);
  }
  return TRUE;
}

/* Fewer than three colons can only belong to a name, such as "ns::kernel". With more, the name has
 * the spare ones. */
static GStrv
split_path (const char *kernels)
{
  g_auto (GStrv) parts = g_strsplit (kernels, ":", -1);
  guint n_parts = g_strv_length (parts);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  gboolean is_qualified_name = n_parts % 2 == 1 && *parts[0] && *parts[n_parts - 1];

  for (guint i = 1; i < n_parts; i++)
    is_qualified_name &= (*parts[i] == '\0') == (i % 2 == 1);
  if (n_parts < N_FIELDS || is_qualified_name) {
    g_strv_builder_add_many (builder, "", "", kernels, "", NULL);
  } else {
    g_autofree char *invocation = g_steal_pointer (&parts[n_parts - 1]);
    g_autofree char *name = g_strjoinv (":", parts + KERNEL);

    g_strv_builder_add_many (builder, parts[CONTEXT], parts[STREAM], name, invocation, NULL);
  }
  return g_strv_builder_end (builder);
}

static gboolean
parse_kernels (WplRequest *request, const char *kernels, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (kernels, -1);
  g_auto (GStrv) texts = split_path (valid);

  for (int i = 0; i < N_FIELDS; i++) {
    Field *field = &request->fields[i];
    gint64 number;

    if (i != KERNEL && g_ascii_string_to_signed (texts[i], 10, 1, G_MAXINT, &number, NULL)) {
      field->number = number;
    } else if (*texts[i] && !(field->regex = g_regex_new (texts[i], 0, 0, error))) {
      g_prefix_error (error, "--kernels takes regular expressions. ");
      return FALSE;
    }
  }
  return TRUE;
}

WplRequest *
wpl_request_new (const char *names, gboolean is_events, const char *devices, const char *kernels,
                 GError **error)
{
  g_autoptr (WplRequest) request = g_new0 (WplRequest, 1);

  request->is_events = is_events;
  request->refusals = g_ptr_array_new_with_free_func (g_free);
  request->devices = g_array_new (FALSE, FALSE, sizeof (int64_t));
  if (!parse_names (request, names, error) ||
      (devices && !parse_devices (request, devices, error)) ||
      (kernels && !parse_kernels (request, kernels, error)))
    return NULL;
  return g_steal_pointer (&request);
}

void
wpl_request_free (WplRequest *request)
{
  for (int i = 0; i < N_FIELDS; i++)
    g_clear_pointer (&request->fields[i].regex, g_regex_unref);
  g_array_unref (request->devices);
  g_ptr_array_unref (request->refusals);
  g_strfreev (request->names);
  g_free (request->list);
  g_free (request);
}

const char *const *
wpl_request_get_names (const WplRequest *request)
{
  return (const char *const *) request->names;
}

const char *
wpl_request_get_list (const WplRequest *request)
{
  return request->list;
}

const GPtrArray *
wpl_request_get_refusals (const WplRequest *request)
{
  return request->refusals;
}

gboolean
wpl_request_is_events (const WplRequest *request)
{
  return request->is_events;
}

const char *
wpl_request_get_kernel (const WplRequest *request)
{
  const GRegex *regex = request->fields[KERNEL].regex;

  return regex ? g_regex_get_pattern (regex) : "";
}

int64_t
wpl_request_get_invocation (const WplRequest *request)
{
  return request->fields[INVOCATION].number;
}

gboolean
wpl_request_has_device (const WplRequest *request, int64_t device)
{
  for (guint i = 0; i < request->devices->len; i++)
    if (g_array_index (request->devices, int64_t, i) == device)
      return TRUE;
  return request->devices->len == 0;
}

static gboolean
field_matches (const Field *field, int64_t number, const char *text)
{
  if (field->number)
    return field->number == number;
  return !field->regex || g_regex_match (field->regex, text, 0, NULL);
}

gboolean
wpl_request_matches (const WplRequest *request, const WplLaunchPath *launch)
{
  const Field *fields = request->fields;
  char invocation[24];

  g_snprintf (invocation, sizeof invocation, "%" G_GINT64_FORMAT, launch->invocation);
  return wpl_request_has_device (request, launch->device) &&
         field_matches (&fields[CONTEXT], launch->context, launch->context_name) &&
         field_matches (&fields[STREAM], launch->stream, launch->stream_name) &&
         field_matches (&fields[INVOCATION], launch->invocation, invocation) &&
         (field_matches (&fields[KERNEL], 0, launch->kernel) ||
          field_matches (&fields[KERNEL], 0, launch->mangled_kernel));
}
