#include "analysis/scope.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/names.h"
#include "base/units.h"
#include "query/cursor.h"

#define MAX_LISTED_NAMES 8

/* Until late 2022, PyTorch listed its steps among the operators. */
static gboolean
is_range_site (const WplTrace *trace, WplId site)
{
  WplKind kind = wpl_trace_get_site (trace, site)->kind;

  return kind == WPL_KIND_RANGE ||
         (kind == WPL_KIND_OPERATOR &&
          g_str_has_prefix (wpl_trace_get_site_name (trace, site), "ProfilerStep#"));
}

static GArray *
list_occurrences (WplTrace *trace, WplFilter filter, const char *name)
{
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  g_autofree uint8_t *sites = g_malloc0 (n_sites);
  GArray *occurrences = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  WplEvent event;

  for (WplId site = 1; site < n_sites; site++)
    sites[site] =
        is_range_site (trace, site) && g_str_equal (wpl_trace_get_site_name (trace, site), name);
  filter.kinds = WPL_KINDS (WPL_KIND_RANGE) | WPL_KINDS (WPL_KIND_OPERATOR);
  filter.sites = sites;
  filter.n_sites = n_sites;

  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, NULL);
  while (wpl_cursor_next (cursor, &event))
    g_array_append_val (occurrences, event);
  return occurrences;
}

static GStrv
list_range_names (const WplTrace *trace)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    if (is_range_site (trace, site) &&
        g_hash_table_add (seen, (gpointer) wpl_trace_get_site_name (trace, site)))
      g_strv_builder_add (names, wpl_trace_get_site_name (trace, site));
  return g_strv_builder_end (names);
}

static char *
quote_names (char **names)
{
  GString *list = g_string_new (NULL);
  guint i = 0;

  for (; names[i] && i < MAX_LISTED_NAMES; i++)
    g_string_append_printf (list, "%s“%s”", i ? ", " : "", names[i]);
  if (names[i])
    g_string_append (list, ", …");
  return g_string_free (list, FALSE);
}

static void
explain_missing_range (const WplTrace *trace, const char *name, GError **error)
{
  g_auto (GStrv) names = list_range_names (trace);
  g_auto (GStrv) near = wpl_name_suggest (name, (const char *const *) names, MAX_LISTED_NAMES);
  g_autofree char *list = quote_names (near[0] ? near : names);

  if (!names[0])
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("This trace has no ranges. Mark the code with NVTX, or choose times instead."));
  else if (g_strv_contains ((const char *const *) names, name))
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("No range “%s” starts in the chosen time. Choose a longer time."), name);
  else
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 near[0] ? _ ("No range is called “%s”. The nearest: %s.")
                         : _ ("No range is called “%s”. This trace has: %s."),
                 name, list);
}

static GArray *
find_occurrences (WplTrace *trace, const WplFilter *filter, const char *name, GError **error)
{
  g_autoptr (GArray) occurrences = list_occurrences (trace, *filter, name);
  const char *at = strrchr (name, '@');
  guint64 number;

  /* A name may itself end in "@3". */
  if (occurrences->len > 0)
    return g_steal_pointer (&occurrences);
  if (!at || !g_ascii_string_to_unsigned (at + 1, 10, 0, G_MAXUINT, &number, NULL)) {
    explain_missing_range (trace, name, error);
    return NULL;
  }

  g_autofree char *stem = g_strndup (name, (gsize) (at - name));
  g_autoptr (GArray) all = list_occurrences (trace, *filter, stem);
  if (all->len == 0) {
    explain_missing_range (trace, stem, error);
    return NULL;
  }
  if (number == 0 || number > all->len) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("There is no “%s”: the occurrences of “%s” count from 1 to %u."), name, stem,
                 all->len);
    return NULL;
  }
  g_array_append_val (occurrences, g_array_index (all, WplEvent, number - 1));
  return g_steal_pointer (&occurrences);
}

gboolean
wpl_scope_narrow_to_range (WplScope *scope, WplTrace *trace, const char *name, GError **error)
{
  GArray *occurrences = find_occurrences (trace, &scope->filter, name, error);

  if (!occurrences)
    return FALSE;

  wpl_scope_clear (scope);
  scope->range_name = g_strdup (name);
  scope->occurrences = occurrences;
  scope->filter.start_ns = g_array_index (occurrences, WplEvent, 0).start_ns;
  scope->filter.end_ns = scope->filter.start_ns + 1;
  for (guint i = 0; i < occurrences->len; i++)
    scope->filter.end_ns =
        MAX (scope->filter.end_ns, g_array_index (occurrences, WplEvent, i).end_ns);
  return TRUE;
}

char *
wpl_scope_describe (const WplScope *scope)
{
  gboolean has_start = scope->filter.start_ns != INT64_MIN;
  gboolean has_end = scope->filter.end_ns != INT64_MAX;
  int64_t step_ns = has_start && has_end ? scope->filter.end_ns / 100 - scope->filter.start_ns / 100
                    : has_start          ? scope->filter.start_ns / 1000
                                         : scope->filter.end_ns / 1000;
  g_autofree char *start = wpl_format_time (scope->filter.start_ns, step_ns);
  g_autofree char *end = wpl_format_time (scope->filter.end_ns, step_ns);

  if (scope->occurrences) {
    guint count = scope->occurrences->len;

    if (count == 1)
      return g_strdup_printf (_ ("“%s”, from %s to %s"), scope->range_name, start, end);
    return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "“%s”, %u time between %s and %s",
                                         "“%s”, %u times between %s and %s", count),
                            scope->range_name, count, start, end);
  }
  if (has_start && has_end)
    return g_strdup_printf (_ ("%s to %s"), start, end);
  if (has_start)
    return g_strdup_printf (_ ("%s to the end"), start);
  return has_end ? g_strdup_printf (_ ("the start to %s"), end) : NULL;
}

void
wpl_scope_clear (WplScope *scope)
{
  g_clear_pointer (&scope->range_name, g_free);
  g_clear_pointer (&scope->occurrences, g_array_unref);
}
