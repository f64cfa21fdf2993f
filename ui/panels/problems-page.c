#include "ui/panels/problems-page.h"

#include <glib/gi18n.h>

#include "analysis/captions.h"
#include "base/text.h"
#include "base/units.h"
#include "ui/dialogs.h"

#define MAX_SHOWN 200
#define MAX_MESSAGE_CELLS 2000
/* Any query may come upon a damaged block, and no signal tells of that. */
#define CHECK_INTERVAL_S 2

struct _WplProblemsPage {
  AdwBin parent_instance;
  WplDocument *document;
  GtkListBox *list;
  GtkWidget *scroller;
  GtkWidget *empty;
  guint timer;
  guint n_problems;
  uint64_t total_count; /* tells when a problem has grown */
  gboolean is_serious;
};

enum {
  PROP_TITLE = 1,
  PROP_NEEDS_ATTENTION
};

static const struct {
  const char *label;
  const char *icon;
  const char *style;
} severities[] = {
    [WPL_SEVERITY_NOTE] = {N_ ("Note"), "dialog-information-symbolic", "dim-label"},
    [WPL_SEVERITY_WARNING] = {N_ ("Warning"), "dialog-warning-symbolic", "warning"},
    [WPL_SEVERITY_LOSS] = {N_ ("Data lost"), "dialog-error-symbolic", "error"},
};

G_DEFINE_FINAL_TYPE (WplProblemsPage, wpl_problems_page, ADW_TYPE_BIN)

static void
show_span (GtkWidget *widget, const char *name, GVariant *span)
{
  gint64 start_ns;
  gint64 end_ns;

  g_variant_get (span, "(xx)", &start_ns, &end_ns);
  wpl_document_show_span (WPL_PROBLEMS_PAGE (widget)->document, start_ns, end_ns);
}

static char *
describe_circumstances (WplTrace *trace, const WplProblem *problem)
{
  g_autoptr (GString) text = g_string_new (_ (severities[problem->severity].label));

  if (problem->count > 1) {
    g_autofree char *count = wpl_format_count (problem->count);

    g_string_append (text, " · ");
    g_string_append_printf (text, _ ("%s in all"), count);
  }
  if (problem->process != 0 && wpl_trace_get_n_processes (trace) > 1) {
    g_autofree char *process = wpl_caption_process (trace, problem->process);

    g_string_append_printf (text, " · %s", process);
  }
  if (problem->end_ns > problem->start_ns) {
    g_autofree char *length = wpl_format_duration (problem->end_ns - problem->start_ns);
    g_autofree char *start = wpl_format_time (problem->start_ns, 1000);

    g_string_append (text, " · ");
    /* Translators: a length of time and its start, as in "40.2 ms from 1.203400 s". */
    g_string_append_printf (text, _ ("%s from %s"), length, start);
  }
  return wpl_text_make_safe (text->str);
}

static GtkWidget *
create_row (WplTrace *trace, const WplProblem *problem)
{
  g_autofree char *safe = wpl_text_make_safe (problem->message);
  g_autofree char *message = wpl_text_ellipsize (safe, MAX_MESSAGE_CELLS);
  g_autofree char *circumstances = describe_circumstances (trace, problem);
  GtkWidget *icon = gtk_image_new_from_icon_name (severities[problem->severity].icon);
  GtkWidget *texts = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);
  const char *dim[] = {"dim-label", "caption", NULL};

  gtk_widget_add_css_class (icon, severities[problem->severity].style);
  gtk_box_append (GTK_BOX (texts),
                  g_object_new (GTK_TYPE_LABEL, "label", message, "xalign", 0.0, "wrap", TRUE,
                                "wrap-mode", PANGO_WRAP_WORD_CHAR, "selectable", TRUE, "can-focus",
                                FALSE, "hexpand", TRUE, NULL));
  gtk_box_append (GTK_BOX (texts),
                  g_object_new (GTK_TYPE_LABEL, "label", circumstances, "xalign", 0.0, "ellipsize",
                                PANGO_ELLIPSIZE_END, "css-classes", dim, NULL));
  gtk_box_append (GTK_BOX (box), icon);
  gtk_box_append (GTK_BOX (box), texts);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, message,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, circumstances, -1);

  if (problem->end_ns > problem->start_ns) {
    GtkWidget *button =
        g_object_new (GTK_TYPE_BUTTON, "label", _ ("Show"), "valign", GTK_ALIGN_CENTER,
                      "tooltip-text", _ ("Show this span on the timeline"), NULL);

    gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "(xx)", (gint64) problem->start_ns,
                                      (gint64) problem->end_ns);
    gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "problems.show");
    gtk_box_append (GTK_BOX (box), button);
  }
  return row;
}

static void
fill_list (WplProblemsPage *self, WplTrace *trace)
{
  guint shown = 0;

  wpl_list_box_clear (self->list);
  for (int severity = WPL_SEVERITY_LOSS; severity >= WPL_SEVERITY_NOTE; severity--) {
    for (guint i = 0; i < self->n_problems && shown < MAX_SHOWN; i++) {
      WplProblem problem = wpl_trace_get_problem (trace, i);

      if ((int) problem.severity == severity) {
        gtk_list_box_append (self->list, create_row (trace, &problem));
        shown++;
      }
    }
  }
  if (shown < self->n_problems) {
    g_autofree char *message =
        g_strdup_printf (_ ("These are the first %u of %u. “warpline summary” lists them all."),
                         shown, self->n_problems);

    gtk_list_box_append (self->list, create_row (trace, &(WplProblem){.message = message}));
  }
}

static gboolean
refresh (gpointer data)
{
  WplProblemsPage *self = data;
  WplTrace *trace = wpl_document_get_trace (self->document);
  guint n_problems = wpl_trace_get_n_problems (trace);
  gboolean is_serious = FALSE;
  uint64_t total_count = 0;

  for (guint i = 0; i < n_problems; i++) {
    WplProblem problem = wpl_trace_get_problem (trace, i);

    total_count += (uint64_t) problem.count;
    is_serious |= problem.severity != WPL_SEVERITY_NOTE;
  }
  if (n_problems == self->n_problems && total_count == self->total_count)
    return G_SOURCE_CONTINUE;

  self->n_problems = n_problems;
  self->total_count = total_count;
  self->is_serious = is_serious;
  fill_list (self, trace);
  adw_bin_set_child (ADW_BIN (self), n_problems > 0 ? self->scroller : self->empty);
  g_object_notify (G_OBJECT (self), "title");
  g_object_notify (G_OBJECT (self), "needs-attention");
  return G_SOURCE_CONTINUE;
}

static void
on_trace_changed (WplProblemsPage *self)
{
  refresh (self);
}

static void
wpl_problems_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  WplProblemsPage *self = WPL_PROBLEMS_PAGE (object);

  if (id == PROP_NEEDS_ATTENTION)
    g_value_set_boolean (value, self->is_serious);
  else if (self->n_problems == 0)
    g_value_set_string (value, _ ("Problems"));
  else
    g_value_take_string (value, g_strdup_printf (_ ("Problems (%u)"), self->n_problems));
}

static void
wpl_problems_page_dispose (GObject *object)
{
  WplProblemsPage *self = WPL_PROBLEMS_PAGE (object);

  g_clear_handle_id (&self->timer, g_source_remove);
  g_clear_object (&self->document);
  g_clear_object (&self->scroller);
  g_clear_object (&self->empty);
  G_OBJECT_CLASS (wpl_problems_page_parent_class)->dispose (object);
}

static void
wpl_problems_page_class_init (WplProblemsPageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = wpl_problems_page_get_property;
  object_class->dispose = wpl_problems_page_dispose;
  g_object_class_install_property (object_class, PROP_TITLE,
                                   g_param_spec_string ("title", NULL, NULL, NULL, readable));
  g_object_class_install_property (
      object_class, PROP_NEEDS_ATTENTION,
      g_param_spec_boolean ("needs-attention", NULL, NULL, FALSE, readable));
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "problems.show", "(xx)", show_span);
}

static void
wpl_problems_page_init (WplProblemsPage *self)
{
  const char *status_classes[] = {"compact", "panel-status", NULL};

  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                             "show-separators", TRUE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "problems");
  self->scroller = g_object_ref_sink (g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list,
                                                    "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
  self->empty = g_object_ref_sink (
      g_object_new (ADW_TYPE_STATUS_PAGE, "title", _ ("No Problems"), "description",
                    _ ("Anything that was dropped, repaired or estimated would be listed here."),
                    "css-classes", status_classes, NULL));
  adw_bin_set_child (ADW_BIN (self), self->empty);
}

GtkWidget *
wpl_problems_page_new (WplDocument *document)
{
  WplProblemsPage *self = g_object_new (WPL_TYPE_PROBLEMS_PAGE, NULL);

  self->document = g_object_ref (document);
  self->timer = g_timeout_add_seconds (CHECK_INTERVAL_S, refresh, self);
  g_signal_connect_object (document, "trace-changed", G_CALLBACK (on_trace_changed), self,
                           G_CONNECT_SWAPPED);
  refresh (self);
  return GTK_WIDGET (self);
}
