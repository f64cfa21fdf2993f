#include "ui/advice/compare-page.h"

#include <glib/gi18n.h>

#include "analysis/diff/diff.h"
#include "base/units.h"
#include "import/import.h"
#include "ui/job.h"
#include "ui/parts.h"

typedef struct {
  char *path;
  GError *error;
} Question;

struct _WplComparePage {
  GtkBox parent_instance;
  GtkLabel *heading;
  GtkLabel *outcome;
  GtkWidget *totals;
  GtkWidget *caveats;
  GtkStack *stack;
  GtkWidget *status;
  WplTableView *table;

  WplDocument *document;
  char *before_path; /* until the job takes it */
  WplJob job;
  WplDiff *diff;
};

G_DEFINE_FINAL_TYPE (WplComparePage, wpl_compare_page, GTK_TYPE_BOX)

static void
question_free (gpointer data)
{
  Question *question = data;

  g_clear_error (&question->error);
  g_free (question->path);
  g_free (question);
}

static gpointer
compare (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  static const WplScope all = WPL_SCOPE_ALL;
  Question *question = input;
  g_autoptr (WplTrace) before =
      wpl_import_open (question->path, NULL, NULL, cancellable, &question->error);

  return before != NULL
             ? wpl_diff_new ((WplDiffRun){before, &all}, (WplDiffRun){trace, &all}, cancellable)
             : NULL;
}

static void
add_total (WplComparePage *self, const WplDiffItem *total)
{
  static const WplTableColumn signed_column = {.flags = WPL_TABLE_SIGNED};
  const int64_t *time_ns = total->time_ns;
  gboolean is_worse = time_ns[WPL_DIFF_AFTER] > time_ns[WPL_DIFF_BEFORE];
  g_autofree char *before = wpl_format_duration (time_ns[WPL_DIFF_BEFORE]);
  g_autofree char *after = wpl_format_duration (time_ns[WPL_DIFF_AFTER]);
  g_autofree char *times = g_strdup_printf ("%s → %s", before, after);
  g_autofree char *change = wpl_table_column_format (
      &signed_column,
      wpl_value_percent ((double) time_ns[WPL_DIFF_AFTER] / (double) time_ns[WPL_DIFF_BEFORE] - 1));
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *texts = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  wpl_box_add_line (texts, total->label, NULL);
  wpl_box_add_line (texts, times, "footnote");
  gtk_box_append (GTK_BOX (row), texts);

  GtkWidget *chip = wpl_box_add_figure (
      row, total->verdict == WPL_VERDICT_NEW ? wpl_verdict_get_label (total->verdict) : change,
      "chip");

  gtk_widget_set_valign (chip, GTK_ALIGN_CENTER);
  if (total->verdict < WPL_VERDICT_UNCLEAR)
    gtk_widget_add_css_class (chip, is_worse ? "worse" : "better");
  else
    gtk_widget_set_tooltip_text (chip, total->verdict == WPL_VERDICT_NOISE
                                           ? _ ("Within the noise")
                                           : _ ("Too few measurements to tell this from noise"));
  gtk_box_append (GTK_BOX (self->totals), row);
}

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplComparePage *self = owner;

  self->diff = result;
  if (self->diff == NULL) {
    wpl_status_page_say (self->status, _ ("Could Not Compare"),
                         ((Question *) input)->error->message);
    return;
  }

  g_autofree char *outcome = wpl_diff_describe (self->diff);
  g_autoptr (WplTable) changes = wpl_diff_build_changes_table (self->diff);
  g_autoptr (WplReport) caveats = wpl_report_new (NULL);

  wpl_label_set_safe_text (self->outcome, outcome);
  for (guint i = 0; i < self->diff->totals->len; i++)
    add_total (self, self->diff->totals->pdata[i]);
  wpl_diff_add_caveats (self->diff, caveats);
  for (guint i = 0; i < wpl_report_get_n_items (caveats); i++)
    wpl_box_add_paragraph (self->caveats, wpl_report_get_item (caveats, i)->text, "warning");
  gtk_widget_set_visible (self->caveats, wpl_report_get_n_items (caveats) > 0);
  wpl_table_view_set_table (self->table, changes, NULL);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->table));
}

static void
ask (WplComparePage *self)
{
  static const WplJobType type = {compare, show, question_free, (GDestroyNotify) wpl_diff_free};

  if (self->before_path == NULL)
    return;
  if (wpl_document_is_recording (self->document)) {
    wpl_status_page_say (self->status, _ ("Still Recording"),
                         _ ("The runs are compared as soon as the recording ends."));
    return;
  }

  Question *question = g_new0 (Question, 1);

  question->path = g_steal_pointer (&self->before_path);
  wpl_status_page_say (self->status, _ ("Comparing…"), _ ("Reading both runs."));
  wpl_job_run (&self->job, &type, self, wpl_document_get_trace (self->document), question);
}

static WplId
get_site (gconstpointer item)
{
  return ((const WplDiffItem *) item)->site[WPL_DIFF_AFTER];
}

static void
on_swap (WplComparePage *self)
{
  g_signal_emit_by_name (self, "swap");
}

static void
on_close (WplComparePage *self)
{
  g_signal_emit_by_name (self, "close");
}

static void
wpl_compare_page_dispose (GObject *object)
{
  WplComparePage *self = WPL_COMPARE_PAGE (object);

  wpl_job_cancel (&self->job);
  g_clear_pointer (&self->before_path, g_free);
  G_OBJECT_CLASS (wpl_compare_page_parent_class)->dispose (object);
  g_clear_pointer (&self->diff, wpl_diff_free);
  g_clear_object (&self->document);
}

static void
wpl_compare_page_class_init (WplComparePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_compare_page_dispose;
  g_signal_new ("swap", WPL_TYPE_COMPARE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  g_signal_new ("close", WPL_TYPE_COMPARE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               WPL_RESOURCES "/advice/compare-page.ui");
  gtk_widget_class_bind_template_child (widget_class, WplComparePage, heading);
  gtk_widget_class_bind_template_child (widget_class, WplComparePage, outcome);
  gtk_widget_class_bind_template_child (widget_class, WplComparePage, totals);
  gtk_widget_class_bind_template_child (widget_class, WplComparePage, caveats);
  gtk_widget_class_bind_template_child (widget_class, WplComparePage, stack);
  gtk_widget_class_bind_template_callback (widget_class, on_swap);
  gtk_widget_class_bind_template_callback (widget_class, on_close);
}

static void
wpl_compare_page_init (WplComparePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

WplComparePage *
wpl_compare_page_new (WplDocument *document, const char *before_path, const char *before_title)
{
  WplComparePage *self = g_object_new (WPL_TYPE_COMPARE_PAGE, NULL);
  g_autofree char *heading = g_strdup_printf (_ ("Since %s"), before_title);

  self->document = g_object_ref (document);
  self->before_path = g_strdup (before_path);
  self->status = wpl_status_page_new ();
  self->table = wpl_table_view_new (document);
  wpl_label_set_safe_text (self->heading, heading);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->heading), gtk_label_get_text (self->heading));
  wpl_sheet_set_empty_text (wpl_table_view_get_sheet (self->table), _ ("Nothing to Compare"),
                            _ ("Neither run has kernels, copies, ranges or calls."));
  wpl_table_view_link_sites (self->table, document, get_site);
  gtk_stack_add_child (self->stack, self->status);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->table));
  g_signal_connect_object (document, "trace-changed", G_CALLBACK (ask), self, G_CONNECT_SWAPPED);
  ask (self);
  return self;
}
