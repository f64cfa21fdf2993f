#include "analysis/kernel-match.h"

#include <glib/gi18n-lib.h>

#include "analysis/summary.h"
#include "base/error.h"
#include "base/names.h"

#define MAX_SUGGESTIONS 5

static const char *
get_label (const WplTable *kernels, guint row)
{
  return wpl_table_get_value (kernels, row, wpl_table_find_column (kernels, "label")).text;
}

/* Whether `name` is the part of `whole` that ends with the function's name or its template
 * arguments, as "ns::axpy" and "axpy<float>" are of "void ns::axpy<float>(float*)". */
static gboolean
names_function (const char *whole, const char *short_name, const char *name)
{
  const char *at = strstr (whole, name);
  size_t length = strlen (name);
  const char *own = strstr (name, short_name);

  if (at == NULL || own == NULL ||
      (own[strlen (short_name)] != '\0' && own[strlen (short_name)] != '<'))
    return FALSE;
  return (at == whole || at[-1] == ' ' || at[-1] == ':') && strchr ("<(", at[length]) != NULL;
}

static gboolean
is_meant (WplTrace *trace, const WplTable *kernels, guint row, const char *name)
{
  WplId site = ((const WplSummaryRow *) wpl_table_get_row_data (kernels, row))->sites[0];
  const char *whole = wpl_trace_get_site_name (trace, site);
  const char *short_name = wpl_trace_get_site_short_name (trace, site);

  return g_str_equal (name, short_name) || g_str_equal (name, whole) ||
         g_str_equal (name, get_label (kernels, row)) ||
         g_str_equal (name, wpl_trace_get_string (trace, wpl_trace_get_site (trace, site)->name)) ||
         names_function (whole, short_name, name);
}

static void
explain_unknown (WplTrace *trace, const WplTable *kernels, const char *name, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_auto (GStrv) nearest = NULL;
  g_autofree char *list = NULL;

  for (guint row = 0; row < wpl_table_get_n_rows (kernels); row++) {
    const WplSummaryRow *about = wpl_table_get_row_data (kernels, row);
    gpointer short_name = (gpointer) wpl_trace_get_site_short_name (trace, about->sites[0]);

    if (g_hash_table_add (seen, short_name))
      g_ptr_array_add (names, short_name);
  }
  if (names->len == 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("No kernel is called “%s”: this trace has no kernels."), name);
    return;
  }

  nearest = wpl_name_suggest (name, (const char *const *) names->pdata, MAX_SUGGESTIONS);
  g_ptr_array_set_size (names, (int) MIN (names->len, MAX_SUGGESTIONS));
  list = g_strjoinv ("\n  ", nearest[0] != NULL ? nearest : (char **) names->pdata);
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
               nearest[0] != NULL
                   ? _ ("No kernel is called “%s”. The nearest names are:\n  %s")
                   : _ ("No kernel is called “%s”. Those that take the most time are:\n  %s"),
               name, list);
}

WplKernelMatch *
wpl_kernel_match_new (WplTrace *trace, const char *name, GError **error)
{
  WplKernelMatch *match = g_new0 (WplKernelMatch, 1);
  g_autoptr (WplSummary) summary = wpl_summary_new (trace, &(WplFilter) WPL_FILTER_ALL, NULL);

  match->kernels = wpl_summary_build_table (summary, WPL_SUMMARY_KERNELS);
  match->rows = g_array_new (FALSE, FALSE, sizeof (guint));
  match->n_sites = wpl_trace_get_n_sites (trace) + 1;
  match->sites = g_malloc0 (match->n_sites);
  match->labels = g_new0 (const char *, match->n_sites);

  for (guint row = 0; row < wpl_table_get_n_rows (match->kernels); row++) {
    const WplSummaryRow *about = wpl_table_get_row_data (match->kernels, row);

    if (!is_meant (trace, match->kernels, row, name))
      continue;
    g_array_append_val (match->rows, row);
    for (uint32_t i = 0; i < about->n_sites; i++) {
      match->sites[about->sites[i]] = 1;
      match->labels[about->sites[i]] = get_label (match->kernels, row);
    }
  }
  if (match->rows->len > 0)
    return match;
  explain_unknown (trace, match->kernels, name, error);
  wpl_kernel_match_free (match);
  return NULL;
}

void
wpl_kernel_match_free (WplKernelMatch *match)
{
  wpl_table_unref (match->kernels);
  g_array_unref (match->rows);
  g_free (match->sites);
  g_free ((gpointer) match->labels);
  g_free (match);
}

void
wpl_kernel_match_narrow (const WplKernelMatch *match, WplFilter *filter)
{
  filter->kinds = WPL_KINDS (WPL_KIND_KERNEL);
  filter->sites = match->sites;
  filter->n_sites = match->n_sites;
}
