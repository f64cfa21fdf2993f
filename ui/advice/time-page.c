#include "ui/advice/time-page.h"

#include <glib/gi18n.h>

#include "base/units.h"
#include "ui/advice/analysis-frame.h"
#include "ui/advice/breakdown-view.h"
#include "ui/advice/steps-view.h"
#include "ui/parts.h"

typedef struct {
  const WplBreakdown *breakdown;
  WplTable *blame;
  WplTable *path;
} Part;

typedef struct {
  WplAnalysis *analysis;
  Part all;
  Part steady; /* all NULL unless it differs enough */
  WplTable *unusual_steps;
} Prepared;

#define WPL_TYPE_TIME_PAGE (wpl_time_page_get_type ())
G_DECLARE_FINAL_TYPE (WplTimePage, wpl_time_page, WPL, TIME_PAGE, GtkBox)

struct _WplTimePage {
  GtkBox parent_instance;
  GtkStack *views;
  GtkLabel *summary;
  GtkWidget *path_button;
  GtkCheckButton *steady_button;
  WplBreakdownView *breakdown;
  WplTableView *path;
  WplStepsView *steps;

  Prepared *shown;
};

G_DEFINE_FINAL_TYPE (WplTimePage, wpl_time_page, GTK_TYPE_BOX)

static Part
make_part (const WplBreakdown *breakdown, const WplCriticalPath *path)
{
  return (Part){breakdown, wpl_breakdown_build_blame_table (breakdown),
                wpl_critical_path_build_table (path)};
}

static void
part_clear (Part *part)
{
  g_clear_pointer (&part->blame, wpl_table_unref);
  g_clear_pointer (&part->path, wpl_table_unref);
}

static gpointer
prepare (WplAnalysis *analysis)
{
  Prepared *prepared = g_new0 (Prepared, 1);

  prepared->analysis = analysis;
  prepared->all = make_part (analysis->breakdown, analysis->path);
  if (analysis->steady_path != NULL)
    prepared->steady = make_part (analysis->steady_breakdown, analysis->steady_path);
  prepared->unusual_steps = wpl_steps_build_table (analysis->steps);
  return prepared;
}

static void
prepared_free (gpointer data)
{
  Prepared *prepared = data;

  part_clear (&prepared->all);
  part_clear (&prepared->steady);
  wpl_table_unref (prepared->unusual_steps);
  wpl_analysis_free (prepared->analysis);
  g_free (prepared);
}

static const Part *
get_part (WplTimePage *self)
{
  return self->shown->steady.breakdown != NULL && gtk_check_button_get_active (self->steady_button)
             ? &self->shown->steady
             : &self->shown->all;
}

static char *
describe_breakdown (const WplBreakdown *breakdown)
{
  g_autofree char *total = wpl_format_duration (breakdown->total_ns);
  g_autofree char *busy = wpl_format_percent ((double) wpl_breakdown_get_busy (breakdown) /
                                              (double) MAX (breakdown->total_ns, 1));

  return g_strdup_printf (breakdown->n_gpus > 1 ? _ ("The GPUs worked for %s of %s, on average")
                                                : _ ("The GPU worked for %s of %s"),
                          busy, total);
}

static char *
describe_steps (const WplSteps *steps)
{
  g_autofree char *text = wpl_steps_describe (steps);

  return text != NULL ? g_strdup_printf (_ ("Steps: %s"), text) : NULL;
}

static void
update_bar (WplTimePage *self)
{
  GtkWidget *view = gtk_stack_get_visible_child (self->views);
  gboolean is_path = view == GTK_WIDGET (self->path);
  gboolean is_steps = view == GTK_WIDGET (self->steps);

  if (self->shown == NULL)
    return;

  g_autofree char *text = is_steps  ? describe_steps (self->shown->analysis->steps)
                          : is_path ? g_strdup (_ ("Only what is on it can shorten the run"))
                                    : describe_breakdown (get_part (self)->breakdown);

  wpl_label_set_safe_text (self->summary, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), gtk_label_get_text (self->summary));
  gtk_widget_set_visible (self->path_button, is_path);
  gtk_widget_set_visible (GTK_WIDGET (self->steady_button),
                          !is_steps && self->shown->steady.breakdown != NULL);
}

static void
show_part (WplTimePage *self)
{
  const Part *part = get_part (self);

  wpl_breakdown_view_show (self->breakdown, part->breakdown, part->blame);
  wpl_table_view_set_table (self->path, part->path, NULL);
  update_bar (self);
}

static void
show (GtkWidget *page, gpointer prepared)
{
  WplTimePage *self = WPL_TIME_PAGE (page);

  g_clear_pointer (&self->shown, prepared_free);
  self->shown = prepared;
  wpl_steps_view_show (self->steps, self->shown->analysis->steps, self->shown->unusual_steps);
  show_part (self);
}

static void
wpl_time_page_dispose (GObject *object)
{
  g_clear_pointer (&WPL_TIME_PAGE (object)->shown, prepared_free);
  G_OBJECT_CLASS (wpl_time_page_parent_class)->dispose (object);
}

static void
wpl_time_page_class_init (WplTimePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_time_page_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/advice/time-page.ui");
  gtk_widget_class_bind_template_child (widget_class, WplTimePage, views);
  gtk_widget_class_bind_template_child (widget_class, WplTimePage, summary);
  gtk_widget_class_bind_template_child (widget_class, WplTimePage, path_button);
  gtk_widget_class_bind_template_child (widget_class, WplTimePage, steady_button);
  gtk_widget_class_bind_template_callback (widget_class, update_bar);
  gtk_widget_class_bind_template_callback (widget_class, show_part);
}

static void
wpl_time_page_init (WplTimePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
wpl_time_page_new (WplDocument *document)
{
  static const WplAnalysisPageType type = {prepare, show, prepared_free};
  WplTimePage *self = g_object_new (WPL_TYPE_TIME_PAGE, NULL);

  self->breakdown = wpl_breakdown_view_new (document);
  self->path = wpl_table_view_new_bare (document, NULL, NULL);
  self->steps = wpl_steps_view_new (document);
  wpl_table_view_link_sites (self->path, document, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->path), "ruled");
  gtk_stack_add_titled (self->views, GTK_WIDGET (self->breakdown), "causes", _ ("Causes"));
  gtk_stack_add_titled (self->views, GTK_WIDGET (self->path), "path", _ ("Critical Path"));
  gtk_stack_add_titled (self->views, GTK_WIDGET (self->steps), "steps", _ ("Steps"));
  return wpl_analysis_frame_new (document, &type, GTK_WIDGET (self));
}
