#include "analysis/kernel-report.h"

#include <glib/gi18n-lib.h>

#include "analysis/captions.h"
#include "analysis/describe.h"
#include "analysis/kernel-match.h"
#include "analysis/summary.h"
#include "base/error.h"
#include "base/units.h"
#include "query/cursor.h"
#include "query/links.h"

/* The launches of one shape on one model of GPU. */
typedef struct {
  gint64 key;
  WplId site;
  WplId device;
  WplTally tally;
} Shape;

typedef struct {
  WplTrace *trace;
  WplKernelMatch *match;
  WplScopeWork *work;
  WplFilter filter;
  GHashTable *shapes;
  GList *ranked;     /* those shapes, the costliest first; NULL if one launch is asked for */
  WplSpread *spread; /* likewise */
  WplEvent launch;
} Survey;

static void
survey_clear (Survey *survey)
{
  g_clear_pointer (&survey->match, wpl_kernel_match_free);
  g_clear_pointer (&survey->work, wpl_scope_work_free);
  g_clear_pointer (&survey->shapes, g_hash_table_unref);
  g_clear_pointer (&survey->ranked, g_list_free);
  g_clear_pointer (&survey->spread, wpl_spread_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

static gboolean
survey_begin (Survey *survey, WplTrace *trace, const WplScope *scope, const char *name,
              GError **error)
{
  survey->trace = trace;
  survey->match = wpl_kernel_match_new (trace, name, error);
  if (survey->match == NULL)
    return FALSE;

  survey->work = wpl_scope_work_new (trace, scope, NULL);
  survey->filter = wpl_scope_work_get_filter (survey->work);
  survey->shapes = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  wpl_kernel_match_narrow (survey->match, &survey->filter);
  return TRUE;
}

static gboolean
count_launch (const WplEvent *launch, gpointer data)
{
  Survey *survey = data;
  WplId device = wpl_trace_get_track (survey->trace, launch->track)->device;
  gint64 key =
      (gint64) ((guint64) wpl_trace_get_device (survey->trace, device)->name << 32 | launch->site);
  Shape *shape;

  if (!wpl_scope_work_contains (survey->work, launch))
    return FALSE;

  shape = g_hash_table_lookup (survey->shapes, &key);
  if (shape == NULL) {
    shape = g_memdup2 (&(Shape){key, launch->site, device}, sizeof (Shape));
    g_hash_table_add (survey->shapes, shape);
  }
  wpl_tally_add (&shape->tally, wpl_event_get_duration (launch), 0);
  return TRUE;
}

static int
compare_shapes (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const Shape *a = a_pointer;
  const Shape *b = b_pointer;

  if (a->tally.total_ns != b->tally.total_ns)
    return a->tally.total_ns > b->tally.total_ns ? -1 : 1;
  return a->key < b->key ? -1 : 1;
}

static void
add_shape_row (WplTable *table, const Survey *survey, const Shape *shape)
{
  const WplSite *site = wpl_trace_get_site (survey->trace, shape->site);
  const WplDevice *device = wpl_trace_get_device (survey->trace, shape->device);
  g_autofree char *grid = wpl_caption_dimensions (site->grid);
  g_autofree char *block = wpl_caption_dimensions (site->block);
  WplOccupancy occupancy = {0};
  gboolean is_known = wpl_occupancy_for_launch (device, site, &occupancy);
  WplLimiter limiter = is_known ? wpl_occupancy_get_limiter (&occupancy) : WPL_N_LIMITERS;
  int64_t shared_bytes = (int64_t) site->static_shared_bytes + site->dynamic_shared_bytes;

  WPL_TABLE_ADD_ROW (
      table, wpl_value_text (survey->match->labels[shape->site]),
      wpl_value_text (wpl_trace_get_site_name (survey->trace, shape->site)), wpl_value_text (grid),
      wpl_value_text (block), wpl_value_count (shape->tally.count),
      wpl_value_duration (shape->tally.total_ns),
      wpl_value_duration ((int64_t) (wpl_tally_get_mean (&shape->tally) + 0.5)),
      is_known ? wpl_value_percent (wpl_occupancy_get_fraction (&occupancy)) : wpl_value_none (),
      wpl_value_text (limiter != WPL_N_LIMITERS ? wpl_limiter_get_id (limiter) : NULL),
      site->registers != 0 ? wpl_value_count (site->registers) : wpl_value_none (),
      site->registers != 0 ? wpl_value_bytes (shared_bytes) : wpl_value_none (),
      wpl_value_text (device->name != 0 ? wpl_trace_get_string (survey->trace, device->name)
                                        : NULL));
}

static void
add_shapes (WplReport *report, const Survey *survey, const GList *shapes)
{
  gboolean has_several_models = FALSE;

  for (const GList *link = shapes; link != NULL; link = link->next)
    has_several_models |=
        ((const Shape *) link->data)->key >> 32 != ((const Shape *) shapes->data)->key >> 32;

  const WplTableColumn columns[] = {
      {"label", N_ ("Name"), WPL_VALUE_TEXT,
       survey->match->rows->len > 1 ? 0 : WPL_TABLE_DATA_ONLY},
      {"name", N_ ("Full name"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"grid", N_ ("Grid"), WPL_VALUE_TEXT},
      {"block", N_ ("Block"), WPL_VALUE_TEXT},
      {"calls", N_ ("Count"), WPL_VALUE_COUNT},
      {"total_ns", N_ ("Total"), WPL_VALUE_DURATION},
      {"mean_ns", N_ ("Mean"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
      {"theoretical_occupancy", N_ ("Occupancy"), WPL_VALUE_PERCENT},
      {"limiter", N_ ("Limiter"), WPL_VALUE_TEXT, WPL_TABLE_OPTIONAL},
      {"registers", N_ ("Registers"), WPL_VALUE_COUNT, WPL_TABLE_OPTIONAL},
      {"shared_bytes", N_ ("Shared"), WPL_VALUE_BYTES, WPL_TABLE_OPTIONAL},
      {"device", N_ ("GPU"), WPL_VALUE_TEXT, has_several_models ? 0 : WPL_TABLE_DATA_ONLY},
  };
  g_autoptr (WplTable) table =
      wpl_table_new ("shapes", _ ("Launch shapes"), columns, G_N_ELEMENTS (columns));

  for (const GList *link = shapes; link != NULL; link = link->next)
    add_shape_row (table, survey, link->data);
  if (shapes->next != NULL)
    wpl_report_add_table (report, table);
  else
    wpl_report_add_hidden_table (report, table);
}

static void
add_histogram (WplReport *report, const WplHistogram *histogram)
{
  static const WplTableColumn columns[] = {
      {"min_ns", N_ ("From"), WPL_VALUE_DURATION},
      {"max_ns", N_ ("To"), WPL_VALUE_DURATION},
      {"calls", N_ ("Count"), WPL_VALUE_COUNT},
  };
  static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  g_autoptr (WplTable) table =
      wpl_table_new ("histogram", _ ("Histogram"), columns, G_N_ELEMENTS (columns));
  g_autofree char *fastest = wpl_format_duration (histogram->bins[0].min_ns);
  g_autofree char *slowest = wpl_format_duration (histogram->bins[histogram->n_bins - 1].max_ns);
  g_autoptr (GString) picture = g_string_new (fastest);
  int64_t most = 1;

  for (uint32_t i = 0; i < histogram->n_bins; i++)
    most = MAX (most, histogram->bins[i].count);

  g_string_append_c (picture, ' ');
  for (uint32_t i = 0; i < histogram->n_bins; i++) {
    const WplBin *bin = &histogram->bins[i];

    WPL_TABLE_ADD_ROW (table, wpl_value_duration (bin->min_ns), wpl_value_duration (bin->max_ns),
                       wpl_value_count (bin->count));
    g_string_append (picture, bin->count == 0 ? "·" : bars[(bin->count * 8 - 1) / most]);
  }
  g_string_append_printf (picture, " %s", slowest);

  if (histogram->n_bins > 1)
    wpl_report_add_fact (report, NULL,
                         histogram->logarithmic ? _ ("Spread (log scale)") : _ ("Spread"),
                         wpl_value_text (picture->str));
  wpl_report_add_hidden_table (report, table);
}

static void
add_outlier_row (WplTable *table, WplTrace *trace, const WplEvent *launch)
{
  g_autoptr (GArray) scopes = wpl_links_list_enclosing (trace, launch);
  g_autofree char *grid = wpl_caption_dimensions (wpl_trace_get_site (trace, launch->site)->grid);
  g_autofree char *track = wpl_caption_track (trace, launch->track);
  const char *inside = NULL;
  WplEvent call;

  for (guint i = 0; i < scopes->len; i++) {
    WplId site = g_array_index (scopes, WplEvent, i).site;

    if (wpl_trace_get_site (trace, site)->kind != WPL_KIND_PYTHON)
      inside = wpl_trace_get_site_name (trace, site);
  }

  WPL_TABLE_ADD_ROW (table, wpl_value_time (launch->start_ns),
                     wpl_value_duration (wpl_event_get_duration (launch)),
                     wpl_links_find_call (trace, launch, &call)
                         ? wpl_measure_queue_delay (&call, launch)
                         : wpl_value_none (),
                     wpl_value_text (grid), wpl_value_text (track), wpl_value_text (inside));
}

static void
add_outliers (WplReport *report, WplTrace *trace, const WplSpread *spread)
{
  static const WplTableColumn columns[] = {
      {"start_ns", N_ ("Start"), WPL_VALUE_TIME},
      {"duration_ns", N_ ("Duration"), WPL_VALUE_DURATION},
      {"queue_delay_ns", N_ ("Queue delay"), WPL_VALUE_DURATION},
      {"grid", N_ ("Grid"), WPL_VALUE_TEXT},
      {"track", N_ ("Where"), WPL_VALUE_TEXT, WPL_TABLE_OPTIONAL},
      {"inside", N_ ("Inside"), WPL_VALUE_TEXT},
  };
  g_autoptr (WplTable) table =
      wpl_table_new ("outliers", _ ("Slowest outliers"), columns, G_N_ELEMENTS (columns));
  uint32_t n_slowest;
  const WplEvent *slowest = wpl_spread_get_slowest (spread, &n_slowest);

  for (int64_t i = 0; i < MIN (n_slowest, wpl_spread_count_outliers (spread)); i++)
    add_outlier_row (table, trace, &slowest[i]);
  wpl_report_add_table (report, table);
}

static void
add_identity (WplDescription *description, const Survey *survey, const WplScope *scope,
              const Shape *main_shape)
{
  guint n_kernels = survey->match->rows->len;

  wpl_description_add (
      description, "name", n_kernels == 1 ? _ ("Full name") : NULL,
      wpl_value_text (n_kernels == 1 ? wpl_trace_get_site_name (survey->trace, main_shape->site)
                                     : description->title));
  wpl_description_take_text (description, NULL,
                             scope->range_name != NULL ? _ ("Range") : _ ("Time"),
                             wpl_scope_describe (scope));
  wpl_description_take_text (description, NULL,
                             wpl_trace_get_n_devices (survey->trace) == 1 ? _ ("GPU") : NULL,
                             wpl_caption_device (survey->trace, main_shape->device));
  if (n_kernels > 1)
    wpl_report_add_note (description->report,
                         _ ("%u kernels have this name, and are taken together. For one of them, "
                            "give its name as under “Launch shapes”."),
                         n_kernels);
}

static gboolean
survey_all (Survey *survey, const char *name, GError **error)
{
  survey->spread =
      wpl_spread_new_where (survey->trace, &survey->filter, count_launch, survey, NULL);
  survey->ranked = g_list_sort (g_hash_table_get_keys (survey->shapes), compare_shapes);
  if (survey->ranked == NULL)
    g_set_error (
        error, WPL_ERROR, WPL_ERROR_USAGE,
        _ ("“%s” has no launch in this part of the run. Try it without --from, --to and --range."),
        name);
  return survey->ranked != NULL;
}

static gboolean
survey_one (Survey *survey, const WplKernelRequest *request, GError **error)
{
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (survey->trace, &survey->filter, WPL_CURSOR_FORWARD, NULL);
  int64_t count = 0;

  while (count < request->launch && wpl_cursor_next (cursor, &survey->launch))
    count += wpl_scope_work_contains (survey->work, &survey->launch);
  if (count < request->launch)
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("There is no launch %lld of “%s”: the count is %lld."),
                 (long long) request->launch, request->name, (long long) count);
  return count == request->launch;
}

/* Of several kernels with one name, a measured one has the most to tell. */
static const Shape *
choose_shape (const Survey *survey)
{
  g_autoptr (GArray) measured = wpl_kernel_profile_list_sites (survey->trace, FALSE);

  for (const GList *link = survey->ranked; link != NULL; link = link->next) {
    const Shape *shape = link->data;

    for (guint i = 0; i < measured->len; i++)
      if (wpl_trace_get_site (survey->trace, g_array_index (measured, WplId, i))->name ==
          wpl_trace_get_site (survey->trace, shape->site)->name)
        return shape;
  }
  return survey->ranked->data;
}

static WplKernelProfile *
survey_run (Survey *survey, WplTrace *trace, const WplScope *scope, const WplKernelRequest *request,
            GError **error)
{
  WplKernelQuery query = {.with_sass = TRUE, .sources = request->sources};

  if (!survey_begin (survey, trace, scope, request->name, error) ||
      !(request->launch > 0 ? survey_one (survey, request, error)
                            : survey_all (survey, request->name, error)))
    return NULL;
  if (survey->ranked != NULL) {
    const Shape *shape = choose_shape (survey);

    query.site = shape->site;
    query.device = shape->device;
  } else {
    query.launch = &survey->launch;
  }
  return wpl_kernel_profile_new (trace, &query, NULL, error);
}

WplKernelProfile *
wpl_kernel_request_find_profile (WplTrace *trace, const WplScope *scope,
                                 const WplKernelRequest *request, GError **error)
{
  g_auto (Survey) survey = {0};

  return survey_run (&survey, trace, scope, request, error);
}

static WplDescription *
describe_verdict (const Survey *survey, const WplScope *scope, const WplKernelPage *page)
{
  WplTrace *trace = survey->trace;
  const Shape *main_shape = survey->ranked->data;
  WplDescription *description =
      wpl_description_new (wpl_trace_get_site_short_name (trace, main_shape->site), NULL);

  add_identity (description, survey, scope, main_shape);
  if (survey->match->rows->len > 1 && page->profile->measured != 0 &&
      survey->match->labels[page->profile->site] != NULL)
    wpl_report_add_note (description->report, _ ("The verdict and the counters are those of %s."),
                         survey->match->labels[page->profile->site]);
  wpl_kernel_page_report_verdict (page, description->report);
  return description;
}

static WplDescription *
describe_all (const Survey *survey, const WplScope *scope, const WplKernelPage *page)
{
  WplTrace *trace = survey->trace;
  const Shape *main_shape = survey->ranked->data;
  WplDescription *description = describe_verdict (survey, scope, page);

  wpl_report_add_heading (description->report, _ ("Duration"));
  wpl_describe_spread (description, survey->spread);
  add_histogram (description->report, wpl_spread_get_histogram (survey->spread));
  add_outliers (description->report, trace, survey->spread);
  add_shapes (description->report, survey, survey->ranked);
  wpl_describe_launch (description,
                       survey->ranked->next != NULL ? _ ("The shape that takes the most time")
                                                    : _ ("Launch"),
                       wpl_trace_get_device (trace, main_shape->device),
                       wpl_trace_get_site (trace, main_shape->site));
  return description;
}

WplReport *
wpl_kernel_report_new (WplTrace *trace, const WplScope *scope, const WplKernelRequest *request,
                       WplKernelProfile *baseline, GError **error)
{
  g_auto (Survey) survey = {0};
  g_autoptr (WplKernelProfile) profile = survey_run (&survey, trace, scope, request, error);
  g_autoptr (WplKernelPage) page = profile != NULL ? wpl_kernel_page_new (profile, baseline) : NULL;
  g_autoptr (WplDescription) description = NULL;

  if (page == NULL)
    return NULL;
  if (survey.ranked != NULL) {
    description = describe_all (&survey, scope, page);
  } else {
    description = wpl_describe_event (trace, &survey.launch, &(WplDescribeOptions){0}, NULL);

    guint verdict_at = wpl_report_get_n_items (description->report);

    wpl_kernel_page_report_verdict (page, description->report);
    wpl_report_promote (description->report, verdict_at);
  }
  wpl_kernel_page_report_details (page, description->report);
  wpl_summary_add_problems (description->report, trace);
  return g_steal_pointer (&description->report);
}

WplKernelParts *
wpl_kernel_parts_new (WplTrace *trace, const WplScope *scope, const char *name, GError **error)
{
  g_auto (Survey) survey = {0};
  g_autoptr (WplKernelProfile) profile =
      survey_run (&survey, trace, scope, &(WplKernelRequest){name}, error);

  if (profile == NULL)
    return NULL;

  WplKernelPage *page = wpl_kernel_page_new (profile, NULL);
  g_autoptr (WplDescription) verdict = describe_verdict (&survey, scope, page);
  g_autoptr (WplDescription) durations = wpl_description_new (_ ("Duration"), NULL);
  WplKernelParts parts = {page, wpl_spread_ref (survey.spread), .launches = wpl_report_new (NULL)};

  wpl_describe_spread (durations, survey.spread);
  add_outliers (parts.launches, trace, survey.spread);
  add_shapes (parts.launches, &survey, survey.ranked);
  parts.verdict = g_steal_pointer (&verdict->report);
  parts.durations = g_steal_pointer (&durations->report);
  return g_memdup2 (&parts, sizeof parts);
}

void
wpl_kernel_parts_free (WplKernelParts *parts)
{
  wpl_kernel_page_free (parts->page);
  wpl_spread_unref (parts->spread);
  wpl_report_free (parts->verdict);
  wpl_report_free (parts->durations);
  wpl_report_free (parts->launches);
  g_free (parts);
}
