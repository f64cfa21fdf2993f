/* The critical path and waiting times, from the model that `warpline analyze` uses. */
#include "analysis/model/critical-path.h"
#include "cli/nvprof/sections.h"

typedef struct {
  const char *name;
  int64_t path_ns;
  int64_t waiting_ns;
} Share;

typedef struct {
  const WplView *view;
  const WplModel *model;
  const int64_t *path_ns; /* by operation */
  GList *shares;
  int64_t total_ns;
} Analysis;

static int64_t
get_waiting (const WplModel *model, WplOpId op)
{
  const WplWait *wait = wpl_model_is_work (model, op) ? NULL : wpl_model_get_wait (model, op);

  if (!wait || !wait->held_by)
    return 0;
  return CLAMP (model->ops[wait->held_by].end_ns - model->ops[op].start_ns, 0,
                wpl_model_get_duration (model, op));
}

static gboolean
is_shown (const Analysis *analysis, WplOpId op)
{
  return wpl_model_get_chain (analysis->model, op)->process == analysis->view->process;
}

static void
add_instances (WplListing *listing, gconstpointer data)
{
  const Analysis *analysis = data;
  const WplModel *model = analysis->model;

  for (WplOpId op = 1; op < model->n_ops; op++)
    if (is_shown (analysis, op))
      WPL_LISTING_ADD_ROW (
          listing, wpl_value_duration (model->ops[op].start_ns - model->ops[1].start_ns),
          wpl_value_duration (wpl_model_get_duration (model, op)),
          wpl_value_duration (analysis->path_ns[op]), wpl_value_duration (get_waiting (model, op)),
          wpl_value_text (wpl_view_get_site_name (analysis->view, model->ops[op].site)));
}

static void
add_shares (WplListing *listing, gconstpointer data)
{
  const Analysis *analysis = data;

  for (GList *link = analysis->shares; link; link = link->next) {
    const Share *share = link->data;

    WPL_LISTING_ADD_ROW (
        listing, wpl_value_percent ((double) share->path_ns / (double) MAX (analysis->total_ns, 1)),
        wpl_value_duration (share->path_ns), wpl_value_duration (share->waiting_ns),
        wpl_value_text (share->name));
  }
}

static Share *
get_share (GHashTable *shares, const char *name)
{
  Share *share = g_hash_table_lookup (shares, name);

  if (!share) {
    share = g_new0 (Share, 1);
    share->name = name;
    g_hash_table_insert (shares, (gpointer) name, share);
  }
  return share;
}

static int
compare_shares (gconstpointer a, gconstpointer b)
{
  const Share *x = a;
  const Share *y = b;

  if (x->path_ns != y->path_ns)
    return x->path_ns > y->path_ns ? -1 : 1;
  if (x->waiting_ns != y->waiting_ns)
    return x->waiting_ns > y->waiting_ns ? -1 : 1;
  return strcmp (y->name, x->name);
}

/* nvprof's path runs from the first call to the last call or work, not over the whole trace. */
static int64_t
measure_path (const WplModel *model)
{
  int64_t start_ns = INT64_MAX;
  int64_t end_ns = INT64_MIN;

  for (WplOpId op = 1; op < model->n_ops; op++) {
    start_ns = MIN (start_ns, model->ops[op].start_ns);
    end_ns = MAX (end_ns, model->ops[op].end_ns);
  }
  return model->n_ops > 1 ? end_ns - start_ns : 0;
}

static void
print_shares (Analysis *analysis)
{
  static const WplListingColumn columns[] = {
      {"Critical path(%)", 16, WPL_VALUE_PERCENT},
      {"Critical path", 13, WPL_VALUE_DURATION, WPL_LISTING_PRECISE},
      {"Waiting time", 12, WPL_VALUE_DURATION, WPL_LISTING_PRECISE | WPL_LISTING_UNIT_OF_LEFT},
      {"Name", 4},
  };
  const WplModel *model = analysis->model;
  g_autoptr (GHashTable) shares = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  Share *other = get_share (shares, "<Other>");

  other->path_ns = analysis->total_ns = measure_path (model);
  for (WplOpId op = 1; op < model->n_ops; op++) {
    Share *share;

    if (!is_shown (analysis, op))
      continue;
    share = get_share (shares, wpl_view_get_site_name (analysis->view, model->ops[op].site));
    share->path_ns += analysis->path_ns[op];
    share->waiting_ns += get_waiting (model, op);
    other->path_ns -= analysis->path_ns[op];
  }
  analysis->shares = g_list_sort (g_hash_table_get_values (shares), compare_shares);
  wpl_listing_print (analysis->view->printer, columns, G_N_ELEMENTS (columns), add_shares,
                     analysis);
  g_list_free (analysis->shares);
}

void
wpl_print_dependencies (const WplView *view)
{
  static const WplListingColumn instance_columns[] = {
      {"Start", 8, WPL_VALUE_DURATION},
      {"Duration", 8, WPL_VALUE_DURATION},
      {"Critical path", 13, WPL_VALUE_DURATION, WPL_LISTING_PRECISE},
      {"Waiting time", 12, WPL_VALUE_DURATION, WPL_LISTING_PRECISE},
      {"Name", 4},
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (WplModel) model = wpl_model_new (view->trace, NULL, &error);
  g_autofree int64_t *path_ns = model ? wpl_critical_path_dup_op_times (model) : NULL;
  Analysis analysis = {view, model, path_ns};

  wpl_printer_add_gap (view->printer);
  wpl_printer_say (view->printer, "Dependency Analysis:");
  if (!model)
    wpl_printer_say (view->printer, "Error: %s", error->message);
  else if (view->options->prints & WPL_PRINT_DEPENDENCY_TRACE)
    wpl_listing_print (view->printer, instance_columns, G_N_ELEMENTS (instance_columns),
                       add_instances, &analysis);
  else
    print_shares (&analysis);
}
