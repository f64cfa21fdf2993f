#include "ui/tab.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "base/units.h"
#include "session/shell.h"
#include "ui/advice/compare-page.h"
#include "ui/console.h"
#include "ui/dialogs.h"
#include "ui/dock.h"
#include "ui/kernel/kernel-view.h"
#include "ui/opening.h"
#include "ui/panels/inspector.h"
#include "ui/panels/panels.h"

#define PROGRESS_INTERVAL_MS 120
#define MAX_SUBTITLE_WIDTH 70
/* Enough of the next title shows to tell that there is one. */
#define PAGE_BAR_REACH 40

struct _WplTab {
  GtkBox parent_instance;

  GtkWidget *banner;
  GtkLabel *banner_label;
  GtkWidget *fetch_button;
  GtkWidget *inspector_dock;
  GtkWidget *panel_dock;
  GtkStack *stage;
  GtkLabel *waiting_label;
  GtkProgressBar *progress;
  GtkWidget *cancel_button;
  GtkLabel *failure_heading;
  GtkLabel *failure_label;
  GtkWidget *failure_button;
  GtkWidget *panel;
  GtkScrolledWindow *page_bar;
  GtkWidget *switcher;
  GtkStack *pages;
  AdwBin *inspector;

  WplLibrary *library;
  WplPreferences *preferences;
  char *path;
  WplJob job;
  WplOpening *opening;
  guint progress_source;
  guint reveal_source;
  WplDocument *document;
  WplTimeline *timeline;
  WplRecording *recording;
  WplConsole *console;
  char *before_path; /* of the run that this one is compared with */
  gboolean has_concluded;
  gboolean has_offered_fetch;
};

G_DEFINE_FINAL_TYPE (WplTab, wpl_tab, GTK_TYPE_BOX)

enum {
  PROP_TITLE = 1,
  PROP_SUBTITLE,
  PROP_BUSY,
  PROP_DOCUMENT,
  N_PROPS
};

static GParamSpec *props[N_PROPS];

static WplRunState
get_run_state (WplTab *self)
{
  return self->recording != NULL ? wpl_recording_get_state (self->recording) : WPL_RUN_FINISHED;
}

static char *
dup_title (WplTab *self)
{
  if (self->recording != NULL)
    return wpl_library_dup_run_title (wpl_recording_get_session (self->recording),
                                      wpl_recording_get_number (self->recording));
  return self->path != NULL ? wpl_library_dup_title (self->library, self->path) : NULL;
}

static char *
describe_trace (WplTab *self, WplTrace *trace)
{
  if (wpl_trace_get_state (trace) == WPL_TRACE_RECORDING) {
    int64_t n_events = wpl_trace_get_n_events (trace);
    g_autofree char *count = wpl_format_count (n_events);
    return g_strdup_printf (ngettext ("Recording: %s event", "Recording: %s events", n_events),
                            count);
  }

  const char *text = wpl_trace_get_meta (trace, WPL_META_NOTE);
  if (text == NULL)
    text = wpl_trace_get_meta (trace, WPL_META_COMMAND);
  if (text == NULL)
    text = wpl_trace_get_meta (trace, WPL_META_SOURCE);

  g_autofree char *safe = wpl_text_make_safe (text != NULL ? text : "");
  return wpl_text_ellipsize (safe, MAX_SUBTITLE_WIDTH);
}

static char *
dup_subtitle (WplTab *self)
{
  if (get_run_state (self) == WPL_RUN_STOPPING)
    return g_strdup (_ ("Stopping…"));
  if (self->document != NULL)
    return describe_trace (self, wpl_document_get_trace (self->document));
  return g_strdup ("");
}

static void
update (WplTab *self)
{
  g_autofree char *title = dup_title (self);
  GtkWidget *page = gtk_stack_get_visible_child (self->pages);
  gboolean show_inspector = FALSE, show_panel = FALSE, is_expanded = FALSE;

  g_object_get (self->preferences, "show-inspector", &show_inspector, "show-panel", &show_panel,
                NULL);
  if (show_panel && WPL_IS_KERNEL_VIEW (page))
    g_object_get (page, "expanded", &is_expanded, NULL);
  wpl_dock_set_large (WPL_DOCK (self->panel_dock), WPL_IS_KERNEL_VIEW (page));
  gtk_widget_set_visible (GTK_WIDGET (self->stage), !is_expanded);
  gtk_widget_set_visible (GTK_WIDGET (self->inspector),
                          show_inspector && self->document != NULL && !is_expanded);
  gtk_widget_set_visible (self->panel, self->document != NULL ? show_panel : self->console != NULL);
  if (self->document != NULL)
    wpl_document_set_title (self->document, title);
  for (guint id = PROP_TITLE; id <= PROP_BUSY; id++)
    g_object_notify_by_pspec (G_OBJECT (self), props[id]);
}

static void
show_failure (WplTab *self, const char *heading, const char *message)
{
  g_autofree char *safe = wpl_text_make_safe_lines (message);

  gtk_label_set_text (self->failure_heading, heading);
  gtk_label_set_text (self->failure_label, safe);
  gtk_widget_set_visible (self->failure_button, self->recording != NULL);
  gtk_stack_set_visible_child_name (self->stage, "failure");
}

void
wpl_tab_show_banner (WplTab *self, const char *text, gboolean is_warning)
{
  g_autofree char *safe = wpl_text_make_safe_lines (text);

  gtk_label_set_text (self->banner_label, safe);
  gtk_widget_set_css_classes (self->banner,
                              (const char *[]){"banner", is_warning ? "trouble" : NULL, NULL});
  gtk_widget_set_visible (self->fetch_button, wpl_tab_get_host_with_more (self) != NULL);
  gtk_widget_show (self->banner);
}

const char *
wpl_tab_get_host_with_more (WplTab *self)
{
  WplTrace *trace = self->document != NULL ? wpl_document_get_trace (self->document) : NULL;

  return trace != NULL && wpl_trace_get_state (trace) == WPL_TRACE_INTERRUPTED
             ? wpl_trace_get_meta (trace, WPL_META_REMOTE_HOST)
             : NULL;
}

static void
offer_fetch (WplTab *self)
{
  if (self->has_offered_fetch || get_run_state (self) != WPL_RUN_FINISHED ||
      wpl_tab_get_host_with_more (self) == NULL)
    return;

  g_autofree char *host = wpl_shell_show (wpl_tab_get_host_with_more (self));
  g_autofree char *text = g_strdup_printf (
      _ ("The link to %s ended before this run had arrived. The rest is kept there."), host);

  self->has_offered_fetch = TRUE;
  wpl_tab_show_banner (self, text, TRUE);
}

/* Once a run and its trace have both ended, turns to what the user needs next. */
static void
conclude (WplTab *self)
{
  if (self->recording == NULL || self->has_concluded || get_run_state (self) != WPL_RUN_FINISHED ||
      self->document == NULL || wpl_document_is_recording (self->document))
    return;

  WplTrace *trace = wpl_document_get_trace (self->document);
  const char *failure = wpl_recording_get_failure (self->recording);

  self->has_concluded = TRUE;
  if (failure != NULL)
    wpl_tab_show_banner (self, failure, TRUE);
  else if (gtk_stack_get_visible_child (self->pages) != GTK_WIDGET (self->console))
    return;
  else if (wpl_trace_get_n_events (trace) > 0)
    gtk_stack_set_visible_child_name (self->pages, "findings");
  else if (wpl_trace_get_n_problems (trace) > 0)
    wpl_tab_show_banner (self, wpl_trace_get_problem (trace, 0).message, TRUE);
}

static void
on_trace_changed (WplTab *self)
{
  conclude (self);
  offer_fetch (self);
  update (self);
}

static void
on_message (WplTab *self, const char *text)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "win.show-message", "s", text);
}

static void
on_page_requested (WplTab *self, const char *name)
{
  g_object_set (self->preferences, "show-panel", TRUE, NULL);
  gtk_stack_set_visible_child_name (self->pages, name);
}

/* A narrow bar scrolls, which must not hide the title of the page on show. */
static void
reveal_page_title (gpointer data)
{
  WplTab *self = data;
  graphene_rect_t bounds;

  self->reveal_source = 0;
  for (GtkWidget *button = gtk_widget_get_first_child (self->switcher); button != NULL;
       button = gtk_widget_get_next_sibling (button))
    if (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (button)) &&
        gtk_widget_compute_bounds (button, self->switcher, &bounds))
      gtk_adjustment_clamp_page (gtk_scrolled_window_get_hadjustment (self->page_bar),
                                 bounds.origin.x - PAGE_BAR_REACH,
                                 bounds.origin.x + bounds.size.width + PAGE_BAR_REACH);
}

/* Its button has no place before the next layout. */
static void
queue_reveal_page_title (WplTab *self)
{
  if (self->reveal_source == 0)
    self->reveal_source = g_idle_add_once (reveal_page_title, self);
}

static void
add_console_page (WplTab *self)
{
  gtk_stack_add_titled (self->pages, GTK_WIDGET (self->console), "console", _ ("Console"));
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->console));
}

static void
remove_compare_page (WplTab *self)
{
  GtkWidget *page = gtk_stack_get_child_by_name (self->pages, "compare");

  if (page == NULL)
    return;
  gtk_stack_set_visible_child_name (self->pages, "findings");
  gtk_stack_remove (self->pages, page);
}

static void
swap_runs (WplTab *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "win.compare-paths", "(^ay^ay)", self->path,
                              self->before_path);
}

static void
add_compare_page (WplTab *self)
{
  g_autofree char *title = wpl_library_dup_title (self->library, self->before_path);
  WplComparePage *page = wpl_compare_page_new (self->document, self->before_path, title);

  remove_compare_page (self);
  g_object_connect (page, "swapped-object-signal::swap", swap_runs, self,
                    "swapped-object-signal::close", remove_compare_page, self, NULL);
  gtk_stack_add_titled (self->pages, GTK_WIDGET (page), "compare", _ ("Compare"));
  on_page_requested (self, "compare");
}

void
wpl_tab_compare (WplTab *self, const char *before_path)
{
  g_free (self->before_path);
  self->before_path = g_strdup (before_path);
  if (self->document != NULL)
    add_compare_page (self);
}

static void
show_trace (WplTab *self, WplTrace *trace)
{
  self->document = wpl_document_new (trace, NULL);
  g_object_connect (self->document, "swapped-object-signal::trace-changed", on_trace_changed, self,
                    "swapped-object-signal::message", on_message, self,
                    "swapped-object-signal::show-page", on_page_requested, self, NULL);

  self->timeline = WPL_TIMELINE (wpl_timeline_new (self->document));
  gtk_stack_add_child (self->stage, GTK_WIDGET (self->timeline));
  gtk_stack_set_visible_child (self->stage, GTK_WIDGET (self->timeline));
  adw_bin_set_child (self->inspector, wpl_inspector_new (self->document));

  /* The console stays the last page. */
  if (self->console != NULL)
    gtk_stack_remove (self->pages, GTK_WIDGET (self->console));
  wpl_panels_add_pages (self->pages, self->document);
  if (self->console != NULL)
    add_console_page (self);
  if (self->before_path != NULL)
    add_compare_page (self);

  g_signal_connect_object (self->pages, "notify::visible-child", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->pages, "notify::visible-child",
                            G_CALLBACK (queue_reveal_page_title), self);
  g_signal_connect_swapped (gtk_scrolled_window_get_hadjustment (self->page_bar), "changed",
                            G_CALLBACK (queue_reveal_page_title), self);
  g_signal_connect_object (gtk_stack_get_child_by_name (self->pages, "kernel"), "notify::expanded",
                           G_CALLBACK (update), self, G_CONNECT_SWAPPED);

  wpl_preferences_add_recent (self->preferences, self->path);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_DOCUMENT]);
}

static void
on_opened (gpointer owner, WplTrace *trace, const GError *error)
{
  WplTab *self = owner;

  self->opening = NULL;
  g_clear_handle_id (&self->progress_source, g_source_remove);
  if (trace != NULL)
    show_trace (self, trace);
  else
    show_failure (self, _ ("Could Not Open the Trace"), error->message);
  on_trace_changed (self);
}

static gboolean
show_progress (gpointer data)
{
  WplTab *self = data;
  double fraction = self->opening != NULL ? wpl_opening_get_progress (self->opening) : -1;

  /* Not before the first tick, so that a quick file does not flash it. */
  gtk_stack_set_visible_child_name (self->stage, "waiting");
  if (fraction > 0)
    gtk_progress_bar_set_fraction (self->progress, fraction);
  else
    gtk_progress_bar_pulse (self->progress);
  return G_SOURCE_CONTINUE;
}

static void
begin_waiting (WplTab *self, const char *text)
{
  gtk_label_set_text (self->waiting_label, text);
  gtk_widget_set_visible (self->cancel_button, self->recording == NULL);
  if (self->progress_source == 0)
    self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
  update (self);
}

void
wpl_tab_open (WplTab *self, const char *path)
{
  g_return_if_fail (self->path == NULL);

  self->path = g_strdup (path);
  self->opening = wpl_opening_start (&self->job, path, on_opened, self);

  g_autofree char *title = dup_title (self);
  g_autofree char *text = g_strdup_printf (_ ("Opening %s…"), title);
  begin_waiting (self, text);
}

static void
on_recording_started (WplTab *self)
{
  wpl_tab_open (self, wpl_recording_get_path (self->recording));
}

static void
on_recording_changed (WplTab *self)
{
  gboolean has_finished = get_run_state (self) == WPL_RUN_FINISHED;
  const char *failure = wpl_recording_get_failure (self->recording);

  wpl_console_set_takes_input (self->console, !has_finished);
  if (has_finished && self->path == NULL) {
    g_clear_handle_id (&self->progress_source, g_source_remove);
    show_failure (self, _ ("Could Not Record"),
                  failure != NULL ? failure : _ ("The program did not start."));
  } else if (has_finished && self->document != NULL) {
    wpl_document_refresh (self->document);
  }
  on_trace_changed (self);
}

void
wpl_tab_follow_recording (WplTab *self, WplRecording *recording)
{
  self->recording = g_object_ref (recording);
  self->console = g_object_ref_sink (wpl_console_new ());
  add_console_page (self);
  g_object_connect (recording, "swapped-object-signal::started", on_recording_started, self,
                    "swapped-object-signal::changed", on_recording_changed, self,
                    "swapped-object-signal::output", wpl_console_add_output, self->console,
                    "swapped-object-signal::notice", wpl_console_add_notice, self->console, NULL);
  g_signal_connect_object (self->console, "input", G_CALLBACK (wpl_recording_send_input), recording,
                           G_CONNECT_SWAPPED);

  const char *host = wpl_session_get_settings (wpl_recording_get_session (recording))->host;
  g_autofree char *shown = host != NULL ? wpl_shell_show (host) : NULL;
  g_autofree char *text = host != NULL ? g_strdup_printf (_ ("Starting the program on %s…"), shown)
                                       : g_strdup (_ ("Starting the program…"));
  begin_waiting (self, text);
}

WplTab *
wpl_tab_new (WplLibrary *library, WplPreferences *preferences)
{
  WplTab *self = g_object_new (WPL_TYPE_TAB, NULL);
  const GBindingFlags both_ways = G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE;

  self->library = g_object_ref (library);
  self->preferences = g_object_ref (preferences);
  g_object_bind_property (preferences, "inspector-width", self->inspector_dock, "size", both_ways);
  g_object_bind_property (preferences, "panel-height", self->panel_dock, "size", both_ways);
  g_object_connect (preferences, "swapped-object-signal::notify::show-inspector", update, self,
                    "swapped-object-signal::notify::show-panel", update, self, NULL);
  g_signal_connect_object (library, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return self;
}

const char *
wpl_tab_get_path (WplTab *self)
{
  return self->path;
}

WplDocument *
wpl_tab_get_document (WplTab *self)
{
  return self->document;
}

WplTimeline *
wpl_tab_get_timeline (WplTab *self)
{
  return self->timeline;
}

WplRecording *
wpl_tab_get_recording (WplTab *self)
{
  return self->recording;
}

WplSession *
wpl_tab_get_session (WplTab *self, guint *run_number)
{
  if (self->recording == NULL)
    return wpl_library_find_run (self->library, self->path, run_number);
  *run_number = wpl_recording_get_number (self->recording);
  return wpl_recording_get_session (self->recording);
}

gboolean
wpl_tab_has_failed (WplTab *self)
{
  return g_strcmp0 (gtk_stack_get_visible_child_name (self->stage), "failure") == 0;
}

void
wpl_tab_focus_page (WplTab *self, int position)
{
  GtkWidget *pages = GTK_WIDGET (self->pages);
  GtkWidget *page = position == WPL_TAB_LAST_PAGE ? gtk_widget_get_last_child (pages)
                                                  : gtk_widget_get_first_child (pages);

  /* A page that does not apply is hidden, and has no number. */
  for (; page != NULL && position > 0; position -= page != NULL && gtk_widget_get_visible (page))
    page = gtk_widget_get_next_sibling (page);
  if (page == NULL)
    return;
  on_page_requested (self, gtk_stack_page_get_name (gtk_stack_get_page (self->pages, page)));
  /* From within the page, the focus would move on rather than to its start. */
  gtk_root_set_focus (gtk_widget_get_root (page), NULL);
  gtk_widget_child_focus (page, GTK_DIR_TAB_FORWARD);
}

static void
wpl_tab_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WplTab *self = WPL_TAB (object);

  if (id == PROP_TITLE)
    g_value_take_string (value, dup_title (self));
  else if (id == PROP_SUBTITLE)
    g_value_take_string (value, dup_subtitle (self));
  else if (id == PROP_BUSY)
    g_value_set_boolean (value, self->opening != NULL || get_run_state (self) != WPL_RUN_FINISHED);
  else
    g_value_set_object (value, self->document);
}

static void
wpl_tab_dispose (GObject *object)
{
  WplTab *self = WPL_TAB (object);

  wpl_job_cancel (&self->job);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_handle_id (&self->reveal_source, g_source_remove);
  if (self->pages != NULL) {
    g_signal_handlers_disconnect_by_data (self->pages, self);
    g_signal_handlers_disconnect_by_data (gtk_scrolled_window_get_hadjustment (self->page_bar),
                                          self);
  }
  gtk_widget_dispose_template (GTK_WIDGET (self), WPL_TYPE_TAB);
  G_OBJECT_CLASS (wpl_tab_parent_class)->dispose (object);

  g_clear_object (&self->console);
  g_clear_object (&self->recording);
  g_clear_object (&self->document);
  g_clear_object (&self->library);
  g_clear_object (&self->preferences);
  g_clear_pointer (&self->before_path, g_free);
  g_clear_pointer (&self->path, g_free);
}

static void
wpl_tab_class_init (WplTabClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = wpl_tab_get_property;
  object_class->dispose = wpl_tab_dispose;
  props[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READABLE);
  props[PROP_SUBTITLE] = g_param_spec_string ("subtitle", NULL, NULL, NULL, G_PARAM_READABLE);
  props[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE);
  props[PROP_DOCUMENT] =
      g_param_spec_object ("document", NULL, NULL, WPL_TYPE_DOCUMENT, G_PARAM_READABLE);
  g_object_class_install_properties (object_class, N_PROPS, props);

  g_type_ensure (WPL_TYPE_DOCK);
  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/tab.ui");
  gtk_widget_class_bind_template_child (widget_class, WplTab, banner);
  gtk_widget_class_bind_template_child (widget_class, WplTab, banner_label);
  gtk_widget_class_bind_template_child (widget_class, WplTab, fetch_button);
  gtk_widget_class_bind_template_child (widget_class, WplTab, inspector_dock);
  gtk_widget_class_bind_template_child (widget_class, WplTab, panel_dock);
  gtk_widget_class_bind_template_child (widget_class, WplTab, stage);
  gtk_widget_class_bind_template_child (widget_class, WplTab, waiting_label);
  gtk_widget_class_bind_template_child (widget_class, WplTab, progress);
  gtk_widget_class_bind_template_child (widget_class, WplTab, cancel_button);
  gtk_widget_class_bind_template_child (widget_class, WplTab, failure_heading);
  gtk_widget_class_bind_template_child (widget_class, WplTab, failure_label);
  gtk_widget_class_bind_template_child (widget_class, WplTab, failure_button);
  gtk_widget_class_bind_template_child (widget_class, WplTab, panel);
  gtk_widget_class_bind_template_child (widget_class, WplTab, page_bar);
  gtk_widget_class_bind_template_child (widget_class, WplTab, switcher);
  gtk_widget_class_bind_template_child (widget_class, WplTab, pages);
  gtk_widget_class_bind_template_child (widget_class, WplTab, inspector);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_hide);
}

static void
wpl_tab_init (WplTab *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
