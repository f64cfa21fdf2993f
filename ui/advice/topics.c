#include "ui/advice/topics.h"

#include <glib/gi18n.h>

#include "analysis/site-groups.h"
#include "base/units.h"
#include "query/cursor.h"

#define MAX_ITEMS 5
#define MIN_ITEM_SHARE 0.01
#define MIN_START_UP_SHARE 0.03

/* Evidence is shown with this many times its length on either side, for what led to it. */
#define CONTEXT_LENGTHS 2
#define MIN_CONTEXT_NS 50000

static void
item_clear (gpointer data)
{
  g_free (((WplTopicItem *) data)->label);
}

static void
topic_free (gpointer data)
{
  WplTopic *topic = data;

  g_free (topic->title);
  g_free (topic->figure);
  g_free (topic->saving);
  g_free (topic->evidence);
  g_free (topic->advice);
  g_free (topic->assumption);
  g_array_unref (topic->items);
  g_clear_pointer (&topic->highlight, g_bytes_unref);
  g_free (topic);
}

static WplTopic *
add_topic (GPtrArray *topics, WplTopicKind kind, const char *title)
{
  WplTopic *topic = g_new (WplTopic, 1);

  *topic = (WplTopic){kind, g_strdup (title),
                      .items = g_array_new (FALSE, FALSE, sizeof (WplTopicItem))};
  g_array_set_clear_func (topic->items, item_clear);
  g_ptr_array_add (topics, topic);
  return topic;
}

static char *
format_share (int64_t part_ns, int64_t whole_ns)
{
  return wpl_format_percent ((double) part_ns / (double) MAX (whole_ns, 1));
}

static void
describe_saving (WplTopic *topic, const WplAnalysis *analysis, const WplFinding *finding)
{
  int64_t step_ns = wpl_analysis_get_mean_step (analysis);
  gboolean per_step = step_ns > 0 && finding->step_saved_ns > 0 && !finding->is_paid_once;
  g_autofree char *saved = wpl_format_duration (finding->saved_ns);
  g_autofree char *whole = wpl_format_duration (analysis->baseline_ns);
  g_autofree char *share = format_share (finding->saved_ns, analysis->baseline_ns);
  g_autofree char *step_share = format_share (finding->step_saved_ns, step_ns);

  topic->figure = per_step ? g_strdup_printf (_ ("Saves ≈%s, %s of a step"), saved, step_share)
                           : g_strdup_printf (_ ("Saves ≈%s (%s)"), saved, share);
  topic->saving =
      per_step ? g_strdup_printf (_ ("Estimated saving: %s of %s (%s), or %s of each step"), saved,
                                  whole, share, step_share)
               : g_strdup_printf (_ ("Estimated saving: %s of %s (%s)"), saved, whole, share);
}

static void
find_example (WplTopic *topic, const WplModel *model, const WplFinding *finding)
{
  WplEvent event;

  wpl_model_get_trace_span (model, finding->example, &topic->start_ns, &topic->end_ns);

  WplFilter filter = {topic->start_ns, topic->start_ns + 1,
                      .kinds = WPL_KINDS (wpl_model_get_site (model, finding->example)->kind)};
  g_autoptr (WplCursor) cursor = wpl_cursor_new (model->trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);

  while (wpl_cursor_next (cursor, &event))
    if (event.site == model->ops[finding->example].site &&
        (topic->example.site == 0 ||
         event.track == wpl_model_get_chain (model, finding->example)->track))
      topic->example = event;

  int64_t length_ns = MAX (topic->end_ns - topic->start_ns, finding->example_cost_ns);
  int64_t context_ns = MAX (CONTEXT_LENGTHS * length_ns, MIN_CONTEXT_NS);

  topic->start_ns = MAX (topic->start_ns - context_ns, model->start_ns);
  topic->end_ns = MIN (topic->end_ns + context_ns, model->end_ns);
}

/* The kernel that bears most of the finding's cost, or 0. */
static WplId
find_kernel (const WplModel *model, const WplFinding *finding)
{
  g_autoptr (GArray) groups = wpl_site_groups_add_up (model->trace, finding->site_cost_ns);
  const WplSiteGroup *largest = (const WplSiteGroup *) groups->data;

  return groups->len > 0 && model->roles[largest->site] == WPL_ROLE_KERNEL &&
                 largest->total > finding->cost_ns / 2
             ? largest->site
             : 0;
}

static void
add_finding (GPtrArray *topics, const WplAnalysis *analysis, const WplFinding *finding)
{
  const WplModel *model = analysis->model;
  WplTopic *topic =
      add_topic (topics, finding->is_paid_once ? WPL_TOPIC_ONE_TIME_FINDING : WPL_TOPIC_FINDING,
                 finding->title);
  size_t n_sites = (size_t) wpl_trace_get_n_sites (model->trace) + 1;
  g_autofree uint8_t *sites = g_malloc0 (n_sites);

  topic->evidence = g_strdup (finding->evidence);
  topic->advice = g_strdup (finding->advice);
  topic->assumption = g_strdup (finding->assumption);
  describe_saving (topic, analysis, finding);
  for (size_t site = 1; site < n_sites; site++)
    sites[site] = finding->site_cost_ns[site] > 0;
  topic->is_gap = g_str_equal (finding->rule, "host-bound");
  topic->highlight = topic->is_gap ? NULL : g_bytes_new (sites, n_sites);
  if (finding->example == 0)
    return;
  find_example (topic, model, finding);
  topic->kernel = find_kernel (model, finding);
}

static void
list_path (WplTopic *topic, const WplCriticalPath *path, gboolean only_kernels)
{
  g_autoptr (WplTable) table = wpl_critical_path_build_table (path);
  guint label = (guint) wpl_table_find_column (table, "label");
  guint time = (guint) wpl_table_find_column (table, "path_ns");
  guint share = (guint) wpl_table_find_column (table, "share");

  for (guint row = 0; row < wpl_table_get_n_rows (table) && topic->items->len < MAX_ITEMS; row++) {
    WplId site = GPOINTER_TO_UINT (wpl_table_get_row_data (table, row));
    WplTopicItem item = {NULL, wpl_table_get_value (table, row, time).integer,
                         wpl_table_get_value (table, row, share).number, site,
                         wpl_trace_get_site (path->model->trace, site)->kind == WPL_KIND_KERNEL};

    /* Even a kernel that hardly counts leads on to its page. */
    if ((only_kernels && !item.is_kernel) || (item.share < MIN_ITEM_SHARE && topic->items->len > 0))
      continue;
    item.label = g_strdup (wpl_table_get_value (table, row, label).text);
    g_array_append_val (topic->items, item);
  }
}

static void
add_rest (GPtrArray *topics, const WplAnalysis *analysis)
{
  WplTopic *topic;

  if (analysis->findings->len > 0) {
    topic = add_topic (topics, WPL_TOPIC_REST, _ ("Look inside the kernels"));
  } else if (wpl_analysis_is_well_fed (analysis)) {
    topic = add_topic (topics, WPL_TOPIC_ALL_CLEAR, _ ("The GPU is well fed"));
  } else {
    topic = add_topic (topics, WPL_TOPIC_REST, _ ("No fix stands out"));
  }
  topic->evidence = wpl_analysis_describe_verdict (analysis);
  topic->items_heading = _ ("Kernels on the critical path: only these can shorten the run");
  list_path (topic, analysis->steady_path != NULL ? analysis->steady_path : analysis->path, TRUE);
  if (topic->items->len > 0) {
    const WplTopicItem *largest = &g_array_index (topic->items, WplTopicItem, 0);

    topic->figure = g_strdup_printf (_ ("Most critical kernel: %s"), largest->label);
  } else if (analysis->findings->len > 0) {
    g_ptr_array_remove (topics, topic);
  }
}

static void
add_start_up (GPtrArray *topics, const WplAnalysis *analysis)
{
  int64_t start_up_ns = wpl_analysis_get_start_up (analysis);

  if ((double) start_up_ns < MIN_START_UP_SHARE * (double) analysis->baseline_ns)
    return;

  WplTopic *topic = add_topic (topics, WPL_TOPIC_START_UP, _ ("Start-up and warm-up"));
  WplStretch stretch = g_array_index (analysis->extent, WplStretch, 0);
  g_autoptr (GArray) extent = g_array_new (FALSE, FALSE, sizeof (WplStretch));
  g_autofree char *time = wpl_format_duration (start_up_ns);
  g_autofree char *share = format_share (start_up_ns, analysis->baseline_ns);

  topic->start_ns = stretch.start.time_ns;
  topic->end_ns = stretch.end.time_ns = stretch.start.time_ns + start_up_ns;
  topic->figure = g_strdup_printf (_ ("Took %s (%s)"), time, share);
  topic->evidence = g_strdup_printf (
      _ ("%s passed before steady work began. A longer run pays that only once, so it matters "
         "only if the program is started often."),
      time);
  topic->items_heading = _ ("What it was spent on");
  g_array_append_val (extent, stretch);

  g_autoptr (WplCriticalPath) path = wpl_critical_path_new (analysis->model, extent, NULL);

  list_path (topic, path, FALSE);
}

static char *
list_caveats (const WplModel *model)
{
  g_autoptr (WplReport) report = wpl_report_new (NULL);
  GString *text = g_string_new (NULL);

  for (uint32_t i = 0; i < wpl_trace_get_n_problems (model->trace) && text->len == 0; i++)
    if (wpl_trace_get_problem (model->trace, i).severity == WPL_SEVERITY_LOSS)
      g_string_append (text, _ ("Some records were lost, so the estimates may be off: see the "
                                "Problems page."));
  wpl_model_add_caveats (model, report);
  for (guint i = 0; i < wpl_report_get_n_items (report); i++)
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "",
                            wpl_report_get_item (report, i)->text);
  return g_string_free (text, FALSE);
}

static int
compare_kinds (gconstpointer a, gconstpointer b)
{
  return (int) (*(WplTopic *const *) a)->kind - (int) (*(WplTopic *const *) b)->kind;
}

WplTopics *
wpl_topics_new (const WplAnalysis *analysis)
{
  WplTopics *self = g_new (WplTopics, 1);

  *self = (WplTopics){g_ptr_array_new_with_free_func (topic_free), list_caveats (analysis->model)};
  for (guint i = 0; i < analysis->findings->len; i++)
    add_finding (self->topics, analysis, analysis->findings->pdata[i]);
  add_rest (self->topics, analysis);
  add_start_up (self->topics, analysis);
  g_ptr_array_sort (self->topics, compare_kinds);
  return self;
}

void
wpl_topics_free (WplTopics *topics)
{
  g_ptr_array_unref (topics->topics);
  g_free (topics->caveats);
  g_free (topics);
}
