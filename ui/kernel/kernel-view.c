#include "ui/kernel/kernel-view.h"

#include <glib/gi18n.h>

#include "analysis/captions.h"
#include "analysis/site-groups.h"
#include "base/text.h"
#include "base/units.h"
#include "ui/dialogs.h"
#include "ui/kernel/cards.h"
#include "ui/kernel/collect-bar.h"
#include "ui/kernel/picker.h"
#include "ui/kernel/question.h"
#include "ui/kernel/source-panel.h"
#include "ui/opening.h"
#include "ui/panels/table-view.h"
#include "ui/panels/watch.h"

typedef enum {
  BASELINE_NONE,
  BASELINE_THIS,
  BASELINE_FILE,
  BASELINE_TAB,
  BASELINE_KERNEL,
} BaselineKind;

struct _WplKernelView {
  GtkBox parent_instance;
  GtkStack *content;
  GtkWidget *page;
  WplPicker *kernel_picker;
  WplPicker *launch_picker;
  WplPicker *baseline_picker;
  GtkSpinner *spinner;
  GtkWidget *collect_button;
  GtkToggleButton *expand_button;
  WplCollectBar *collect_bar;
  GtkStack *sections;

  WplCardGrid *grids[WPL_N_TOPICS];
  WplSourcePanel *source; /* made when first needed, since it is slow to make */
  AdwBin *source_bin;
  WplTableView *metrics;

  WplWatch watch;
  WplJob opening_job;
  WplKernelQuestion *question;
  WplKernelAnswer *answer;
  char *baseline_name;
  gboolean is_answered;      /* the answer is about the kernel in the question */
  gboolean wants_collecting; /* once it is */
};

static GParamSpec *expanded_prop;

G_DEFINE_FINAL_TYPE (WplKernelView, wpl_kernel_view, GTK_TYPE_BOX)

/* NULL until there is one. */
static WplKernelProfile *
get_profile (WplKernelView *self)
{
  return self->answer != NULL && self->answer->page != NULL ? self->answer->page->profile : NULL;
}

static gboolean
is_same_kernel (WplKernelView *self, WplId site, WplId other)
{
  WplTrace *trace = wpl_document_get_trace (self->watch.document);

  return wpl_trace_get_site (trace, site)->name == wpl_trace_get_site (trace, other)->name;
}

/* With as much as tells it from the other kernels. */
static const char *
get_label (WplKernelView *self, WplId site)
{
  for (guint i = 0; i < self->answer->kernels->len; i++)
    if (is_same_kernel (self, g_array_index (self->answer->kernels, WplSiteGroup, i).site, site))
      return g_array_index (self->answer->kernels, WplSiteGroup, i).label;
  return wpl_trace_get_site_short_name (wpl_document_get_trace (self->watch.document), site);
}

/* Showing the answer */

static void
update_collect_button (WplKernelView *self)
{
  WplKernelProfile *profile = get_profile (self);
  gboolean is_recording = wpl_document_is_recording (self->watch.document);
  const char *obstacle = profile != NULL ? profile->obstacle : NULL;
  gboolean is_running = FALSE;

  g_object_get (self->collect_bar, "running", &is_running, NULL);
  gtk_widget_set_sensitive (self->collect_button, !is_running && !is_recording && obstacle == NULL);
  gtk_widget_set_tooltip_text (self->collect_button,
                               is_recording ? _ ("Wait until the recording has ended")
                               : obstacle != NULL
                                   ? obstacle
                                   : _ ("Run the program again to measure this kernel"));
  if (profile != NULL && obstacle == NULL && (profile->measured == 0 || profile->is_other_shape))
    gtk_widget_add_css_class (self->collect_button, "suggested-action");
  else
    gtk_widget_remove_css_class (self->collect_button, "suggested-action");
}

static void
update_pickers (WplKernelView *self, const WplKernelProfile *profile)
{
  g_autofree char *baseline =
      self->baseline_name != NULL ? g_strdup_printf (_ ("Against %s"), self->baseline_name) : NULL;

  wpl_picker_set_label (self->kernel_picker, get_label (self, profile->site));
  wpl_picker_set_label (self->baseline_picker, baseline != NULL ? baseline : _ ("Compare"));
  gtk_widget_set_visible (GTK_WIDGET (self->launch_picker), profile->launches->len > 1);
  for (guint i = 0; i < profile->launches->len; i++) {
    if (g_array_index (profile->launches, WplMeasuredLaunch, i).id == profile->measured) {
      g_autofree char *label = g_strdup_printf (_ ("%u of %u"), i + 1, profile->launches->len);

      wpl_picker_set_label (self->launch_picker, label);
    }
  }
}

static void
ask_again (WplKernelView *self)
{
  wpl_watch_invalidate (&self->watch);
}

static void
on_source_located (WplKernelView *self, const char *path)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *name = g_filename_display_basename (path);
  const WplKernelCode *code = get_profile (self)->code;
  gboolean is_known = FALSE;

  for (guint i = 0; code != NULL && i < code->files->len; i++)
    is_known |= g_str_equal (g_array_index (code->files, WplCodeFile, i).name, name);
  if (!is_known) {
    wpl_document_show_message (self->watch.document,
                               _ ("The kernel has no lines in a file of that name"));
    return;
  }
  if (self->question->sources != NULL)
    g_strv_builder_addv (builder, (const char **) self->question->sources);
  g_strv_builder_add (builder, path);
  g_strfreev (self->question->sources);
  self->question->sources = g_strv_builder_end (builder);
  ask_again (self);
}

static void
show_section (WplKernelView *self, gpointer content, gboolean is_shown)
{
  GtkWidget *section = content;

  while (gtk_widget_get_parent (section) != GTK_WIDGET (self->sections))
    section = gtk_widget_get_parent (section);
  gtk_stack_page_set_visible (gtk_stack_get_page (self->sections, section), is_shown);
  if (!is_shown && gtk_stack_get_visible_child (self->sections) == section)
    gtk_stack_set_visible_child (self->sections,
                                 gtk_widget_get_first_child (GTK_WIDGET (self->sections)));
}

static void
show_page (WplKernelView *self, const WplKernelPage *page)
{
  WplKernelProfile *profile = page->profile;

  for (WplKernelTopic topic = 0; topic < WPL_N_TOPICS; topic++)
    show_section (self, self->grids[topic], wpl_cards_fill (self->grids[topic], page, topic));
  if (profile->code != NULL && self->source == NULL) {
    self->source = wpl_source_panel_new ();
    adw_bin_set_child (self->source_bin, GTK_WIDGET (self->source));
    g_signal_connect_swapped (self->source, "source-located", G_CALLBACK (on_source_located), self);
  }
  if (profile->code != NULL)
    wpl_source_panel_set_profile (self->source, profile);
  show_section (self, self->source_bin, profile->code != NULL);
  wpl_table_view_set_table (self->metrics, self->answer->metrics, NULL);
  show_section (self, self->metrics, profile->metrics->len > 0);
  update_pickers (self, profile);
}

/* Only the page knows whether the kernel can be measured, so this may have to wait for it. */
static void
collect (WplKernelView *self)
{
  const WplKernelQuestion *question = self->question;
  const WplKernelProfile *profile = get_profile (self);

  self->wants_collecting = !self->is_answered;
  if (!self->is_answered || profile == NULL || wpl_document_is_recording (self->watch.document))
    return;
  if (profile->obstacle != NULL) {
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Cannot Collect Counters"), profile->obstacle);
    return;
  }
  /* Without a launch, it is the shape on the page that is meant. */
  if (question->launch.site == 0)
    self->question->site = profile->site;
  wpl_collect_bar_offer (self->collect_bar, self->watch.document, question->site,
                         question->launch.site != 0 ? &question->launch : NULL);
}

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplKernelView *self = owner;
  WplKernelAnswer *previous = self->answer;

  wpl_watch_finish (&self->watch);
  self->answer = result;
  gtk_stack_set_visible_child_name (self->content, self->answer->page != NULL ? "page" : "empty");
  if (self->answer->page != NULL)
    show_page (self, self->answer->page);
  if (self->answer->problem != NULL) {
    wpl_document_show_message (self->watch.document, self->answer->problem);
    g_clear_pointer (&self->question->sources, g_strfreev);
  }
  update_collect_button (self);
  g_clear_pointer (&previous, wpl_kernel_answer_free);
  self->is_answered |= ((const WplKernelQuestion *) input)->site == self->question->site;
  if (self->wants_collecting)
    collect (self);
}

static void
ask (gpointer panel)
{
  static const WplJobType type = {wpl_kernel_question_answer, show,
                                  (GDestroyNotify) wpl_kernel_question_free,
                                  (GDestroyNotify) wpl_kernel_answer_free};
  WplKernelView *self = panel;

  wpl_watch_run (&self->watch, &type, wpl_kernel_question_copy (self->question));
}

static void
show_spot (GtkWidget *widget, const char *action, GVariant *index)
{
  WplKernelView *self = WPL_KERNEL_VIEW (widget);
  const GArray *spots = wpl_kernel_code_get_spots (get_profile (self)->code);

  gtk_stack_set_visible_child (self->sections, GTK_WIDGET (self->source_bin));
  wpl_source_panel_show_spot (self->source,
                              &g_array_index (spots, WplCodeSpot, g_variant_get_uint32 (index)));
}

/* Choosing the kernel */

static void
turn_to (WplKernelView *self, WplId site, const WplEvent *launch, WplId measured)
{
  self->question->site = site;
  self->question->launch = launch != NULL ? *launch : (WplEvent){0};
  self->question->measured = measured;
  self->is_answered = self->wants_collecting = FALSE;
  ask_again (self);
}

static void
follow_selection (WplKernelView *self)
{
  const WplEvent *event = wpl_document_get_selected_event (self->watch.document);
  WplTrace *trace = wpl_document_get_trace (self->watch.document);

  if (event != NULL && wpl_trace_get_site (trace, event->site)->kind == WPL_KIND_KERNEL)
    turn_to (self, event->site, event, 0);
}

static void
on_kernel_requested (WplKernelView *self, guint site)
{
  if (site != 0)
    turn_to (self, site, NULL, 0);
  else
    follow_selection (self);
}

static void
list_kernels (WplKernelView *self)
{
  const WplKernelAnswer *answer = self->answer;

  for (guint i = 0; i < answer->kernels->len; i++) {
    const WplSiteGroup *group = &g_array_index (answer->kernels, WplSiteGroup, i);
    g_autofree char *time = wpl_format_duration (group->total);
    gboolean is_measured = FALSE;

    for (guint j = 0; j < answer->measured->len; j++)
      is_measured |= is_same_kernel (self, g_array_index (answer->measured, WplId, j), group->site);

    g_autofree char *detail =
        g_strdup_printf (is_measured ? _ ("%s in all, with counters") : _ ("%s in all"), time);
    wpl_picker_add (self->kernel_picker, group->label, detail, 0, group->site);
  }
}

static void
on_kernel_picked (WplKernelView *self, guint kind, guint site)
{
  turn_to (self, site, NULL, 0);
}

static void
list_launches (WplKernelView *self)
{
  const WplKernelProfile *profile = get_profile (self);

  for (guint i = 0; i < profile->launches->len; i++) {
    const WplMeasuredLaunch *launch = &g_array_index (profile->launches, WplMeasuredLaunch, i);
    g_autofree char *title = g_strdup_printf (_ ("Measured launch %u"), i + 1);
    g_autofree char *grid =
        wpl_caption_dimensions (wpl_trace_get_site (profile->trace, launch->site)->grid);
    g_autofree char *time = wpl_format_duration (launch->duration_ns);
    g_autofree char *detail = grid != NULL && launch->duration_ns > 0
                                  ? g_strdup_printf (_ ("%s, grid %s"), time, grid)
                                  : NULL;

    wpl_picker_add (self->launch_picker, title, detail, 0, launch->id);
  }
}

static void
on_launch_picked (WplKernelView *self, guint kind, guint measured)
{
  turn_to (self, get_profile (self)->site, NULL, measured);
}

/* Choosing the baseline */

/* The window's documents are those of its tabs. Returns NULL for a tab that has none yet. */
static WplDocument *
dup_document_of_tab (WplKernelView *self, guint position)
{
  AdwTabView *tabs = ADW_TAB_VIEW (gtk_widget_get_ancestor (GTK_WIDGET (self), ADW_TYPE_TAB_VIEW));
  WplDocument *document = NULL;

  if ((int) position < adw_tab_view_get_n_pages (tabs))
    g_object_get (adw_tab_page_get_child (adw_tab_view_get_nth_page (tabs, (int) position)),
                  "document", &document, NULL);
  return document;
}

static void
list_baselines (WplKernelView *self)
{
  GtkWidget *tabs = gtk_widget_get_ancestor (GTK_WIDGET (self), ADW_TYPE_TAB_VIEW);
  WplPicker *picker = self->baseline_picker;

  if (self->baseline_name != NULL)
    wpl_picker_add (picker, _ ("No Baseline"), NULL, BASELINE_NONE, 0);
  wpl_picker_add (picker, _ ("Use This as the Baseline"),
                  _ ("Then choose another launch or kernel"), BASELINE_THIS, 0);
  wpl_picker_add (picker, _ ("Another Run…"), _ ("The same kernel in a trace file"), BASELINE_FILE,
                  0);
  for (guint i = 0; (int) i < adw_tab_view_get_n_pages (ADW_TAB_VIEW (tabs)); i++) {
    g_autoptr (WplDocument) document = dup_document_of_tab (self, i);

    if (document != NULL && document != self->watch.document)
      wpl_picker_add (picker, wpl_document_get_title (document), _ ("The same kernel in that tab"),
                      BASELINE_TAB, i);
  }
  for (guint i = 0; i < self->answer->measured->len; i++) {
    WplId site = g_array_index (self->answer->measured, WplId, i);

    if (!is_same_kernel (self, site, get_profile (self)->site))
      wpl_picker_add (picker, get_label (self, site), _ ("Another kernel of this run"),
                      BASELINE_KERNEL, site);
  }
}

/* `name` is NULL for no baseline. The caller goes on to set it, and to ask again. */
static void
replace_baseline (WplKernelView *self, const char *name)
{
  wpl_job_cancel (&self->opening_job);
  wpl_kernel_question_drop_baseline (self->question);
  g_free (self->baseline_name);
  self->baseline_name = g_strdup (name);
}

static void
on_baseline_opened (gpointer owner, WplTrace *trace, const GError *error)
{
  WplKernelView *self = owner;

  if (trace != NULL) {
    self->question->baseline_run = wpl_trace_ref (trace);
  } else {
    g_clear_pointer (&self->baseline_name, g_free);
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Open the Baseline"), error->message);
  }
  ask_again (self);
}

static void
open_baseline (gpointer owner, const char *path)
{
  WplKernelView *self = owner;
  g_autofree char *name = g_filename_display_basename (path);

  replace_baseline (self, name);
  wpl_picker_set_label (self->baseline_picker, _ ("Opening…"));
  wpl_opening_start (&self->opening_job, path, on_baseline_opened, self);
}

static void
on_baseline_picked (WplKernelView *self, BaselineKind kind, guint id)
{
  g_autoptr (WplDocument) other = kind == BASELINE_TAB ? dup_document_of_tab (self, id) : NULL;

  if (kind == BASELINE_FILE) {
    wpl_chooser_show (wpl_chooser_new (GTK_WIDGET (self), _ ("Choose a Baseline"),
                                       GTK_FILE_CHOOSER_ACTION_OPEN, _ ("_Open"), open_baseline),
                      NULL);
    return;
  }
  if (kind == BASELINE_THIS) {
    replace_baseline (self, get_label (self, get_profile (self)->site));
    self->question->baseline = wpl_kernel_profile_ref (get_profile (self));
  } else if (kind == BASELINE_KERNEL) {
    replace_baseline (self, get_label (self, id));
    self->question->baseline_site = id;
  } else if (other != NULL) {
    replace_baseline (self, wpl_document_get_title (other));
    self->question->baseline_run = wpl_trace_ref (wpl_document_get_trace (other));
  } else {
    replace_baseline (self, NULL);
  }
  ask_again (self);
}

/* The object */

static void
on_expand_toggled (WplKernelView *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), expanded_prop);
}

static void
wpl_kernel_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value,
                       gtk_toggle_button_get_active (WPL_KERNEL_VIEW (object)->expand_button));
}

static void
wpl_kernel_view_dispose (GObject *object)
{
  WplKernelView *self = WPL_KERNEL_VIEW (object);

  wpl_job_cancel (&self->opening_job);
  wpl_watch_clear (&self->watch);
  G_OBJECT_CLASS (wpl_kernel_view_parent_class)->dispose (object);
}

static void
wpl_kernel_view_finalize (GObject *object)
{
  WplKernelView *self = WPL_KERNEL_VIEW (object);

  g_clear_pointer (&self->answer, wpl_kernel_answer_free);
  wpl_kernel_question_free (self->question);
  g_free (self->baseline_name);
  G_OBJECT_CLASS (wpl_kernel_view_parent_class)->finalize (object);
}

static void
wpl_kernel_view_class_init (WplKernelViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = wpl_kernel_view_get_property;
  object_class->dispose = wpl_kernel_view_dispose;
  object_class->finalize = wpl_kernel_view_finalize;
  expanded_prop = g_param_spec_boolean ("expanded", NULL, NULL, FALSE, G_PARAM_READABLE);
  g_object_class_install_property (object_class, 1, expanded_prop);
  gtk_widget_class_install_action (widget_class, "kernel.show-spot", "u", show_spot);

  g_type_ensure (WPL_TYPE_COLLECT_BAR);
  g_type_ensure (WPL_TYPE_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               WPL_RESOURCES "/kernel/kernel-view.ui");
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, content);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, page);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, kernel_picker);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, launch_picker);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, baseline_picker);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, spinner);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, collect_button);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, expand_button);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, collect_bar);
  gtk_widget_class_bind_template_child (widget_class, WplKernelView, sections);
  gtk_widget_class_bind_template_callback (widget_class, collect);
  gtk_widget_class_bind_template_callback (widget_class, list_baselines);
  gtk_widget_class_bind_template_callback (widget_class, list_kernels);
  gtk_widget_class_bind_template_callback (widget_class, list_launches);
  gtk_widget_class_bind_template_callback (widget_class, on_baseline_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_expand_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_kernel_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_launch_picked);
  gtk_widget_class_bind_template_callback (widget_class, update_collect_button);
}

static void
wpl_kernel_view_init (WplKernelView *self)
{
  self->question = g_new0 (WplKernelQuestion, 1);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_stack_add_named (self->content, self->page, "page");
  for (WplKernelTopic topic = 0; topic < WPL_N_TOPICS; topic++) {
    self->grids[topic] = g_object_new (WPL_TYPE_CARD_GRID, NULL);
    gtk_stack_add_titled (self->sections,
                          g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->grids[topic],
                                        "hscrollbar-policy", GTK_POLICY_NEVER, NULL),
                          NULL, wpl_kernel_topic_get_title (topic));
  }
  self->source_bin = ADW_BIN (adw_bin_new ());
  gtk_stack_add_titled (self->sections, GTK_WIDGET (self->source_bin), NULL, C_ ("code", "Source"));
}

GtkWidget *
wpl_kernel_view_new (WplDocument *document)
{
  WplKernelView *self = g_object_new (WPL_TYPE_KERNEL_VIEW, NULL);

  self->metrics = wpl_table_view_new (document);
  gtk_stack_add_titled (self->sections, GTK_WIDGET (self->metrics), NULL, _ ("Metrics"));
  wpl_watch_init (&self->watch, self, document, self->spinner, ask);
  g_object_connect (document, "swapped-signal::selection-changed", follow_selection, self,
                    "swapped-signal::show-kernel", on_kernel_requested, self,
                    "swapped-signal::collect-counters", collect, self, NULL);
  return GTK_WIDGET (self);
}
