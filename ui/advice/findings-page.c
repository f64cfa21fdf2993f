#include "ui/advice/findings-page.h"

#include <glib/gi18n.h>

#include "base/units.h"
#include "ui/advice/analysis-frame.h"
#include "ui/advice/topics.h"
#include "ui/dialogs.h"
#include "ui/parts.h"

#define LIST_SHARE 0.34
#define MIN_LIST_PX 220
#define MAX_LIST_PX 420

#define WPL_TYPE_FINDINGS_PAGE (wpl_findings_page_get_type ())
G_DECLARE_FINAL_TYPE (WplFindingsPage, wpl_findings_page, WPL, FINDINGS_PAGE, GtkWidget)

struct _WplFindingsPage {
  GtkWidget parent_instance;
  GtkWidget *list_side;
  GtkListBox *list;
  GtkScrolledWindow *detail_side;
  GtkLabel *title;
  GtkLabel *saving;
  GtkWidget *show_button;
  GtkWidget *kernel_button;
  GtkWidget *paragraphs;
  GtkLabel *items_heading;
  GtkListBox *items;
  GtkLabel *caveats;

  WplDocument *document;
  WplTopics *topics;
  const WplTopic *topic; /* the chosen one */
};

G_DEFINE_FINAL_TYPE (WplFindingsPage, wpl_findings_page, GTK_TYPE_WIDGET)

static const WplTopic *
get_topic (WplFindingsPage *self, GtkListBoxRow *row)
{
  return self->topics->topics->pdata[gtk_list_box_row_get_index (row)];
}

/* `heading` is nullable. */
static void
add_paragraph (WplFindingsPage *self, GtkSizeGroup *headings, const char *heading, const char *text,
               const char *css_class)
{
  if (text == NULL || *text == '\0')
    return;

  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  if (heading != NULL) {
    GtkWidget *label = wpl_box_add_figure (box, heading, "term");

    g_object_set (label, "xalign", 0.0, "yalign", 0.0, NULL);
    gtk_size_group_add_widget (headings, label);
  }
  /* The names of calls are there to be copied, but the text is no stop for the Tab key. */
  g_object_set (wpl_box_add_paragraph (box, text, css_class), "selectable", TRUE, "can-focus",
                FALSE, "yalign", 0.0, NULL);
  gtk_box_append (GTK_BOX (self->paragraphs), box);
}

static void
add_item (WplFindingsPage *self, const WplTopicItem *item)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10);
  GtkWidget *arrow = gtk_image_new_from_icon_name ("go-next-symbolic");
  g_autofree char *time = wpl_format_duration (item->time_ns);
  g_autofree char *share = wpl_format_percent (item->share);

  gtk_label_set_ellipsize (GTK_LABEL (wpl_box_add_line (box, item->label, NULL)),
                           PANGO_ELLIPSIZE_MIDDLE);
  wpl_box_add_figure (box, time, NULL);
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_PROGRESS_BAR, "fraction", item->share,
                                               "valign", GTK_ALIGN_CENTER, "accessible-role",
                                               GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_label_set_width_chars (GTK_LABEL (wpl_box_add_figure (box, share, "dim-label")), 6);
  gtk_widget_set_opacity (arrow, item->is_kernel);
  gtk_box_append (GTK_BOX (box), arrow);
  gtk_list_box_append (self->items,
                       g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable",
                                     item->site != 0, "tooltip-text",
                                     item->is_kernel   ? _ ("Open the kernel’s page")
                                     : item->site != 0 ? _ ("Highlight on the timeline")
                                                       : NULL,
                                     NULL));
}

static void
on_topic_selected (WplFindingsPage *self, GtkListBoxRow *row)
{
  if (row == NULL)
    return;

  const WplTopic *topic = self->topic = get_topic (self, row);
  g_autoptr (GtkSizeGroup) headings = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);

  wpl_label_set_safe_text (self->title, topic->title);
  wpl_label_set_safe_text (self->saving, topic->saving);
  gtk_widget_set_visible (self->show_button, topic->start_ns < topic->end_ns);
  gtk_widget_set_visible (self->kernel_button, topic->kernel != 0);

  wpl_box_clear (self->paragraphs);
  add_paragraph (self, headings, topic->advice != NULL ? _ ("Why") : NULL, topic->evidence, NULL);
  add_paragraph (self, headings, _ ("Fix"), topic->advice, "fix");
  add_paragraph (self, headings, _ ("Assumes"), topic->assumption, "dim-label");

  wpl_list_box_clear (self->items);
  for (guint i = 0; i < topic->items->len; i++)
    add_item (self, &g_array_index (topic->items, WplTopicItem, i));
  wpl_label_set_safe_text (self->items_heading,
                           topic->items->len > 0 ? topic->items_heading : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->items), topic->items->len > 0);
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->detail_side), 0);
}

static void
show_evidence (WplFindingsPage *self)
{
  const WplTopic *topic = self->topic;

  if (topic->start_ns >= topic->end_ns)
    return;
  /* A search would dim the evidence. */
  wpl_document_set_search (self->document, "");
  wpl_document_set_highlight (self->document, topic->highlight);
  if (topic->example.site != 0)
    wpl_document_show_event (self->document, &topic->example);
  wpl_document_show_span (self->document, topic->start_ns, topic->end_ns);
  if (topic->is_gap)
    gtk_widget_activate_action (GTK_WIDGET (self), "timeline.explain-path", NULL);
}

static void
show_kernel (WplFindingsPage *self)
{
  wpl_document_show_kernel (self->document, self->topic->kernel);
}

static void
on_item_activated (WplFindingsPage *self, GtkListBoxRow *row)
{
  const WplTopicItem *item =
      &g_array_index (self->topic->items, WplTopicItem, gtk_list_box_row_get_index (row));

  show_evidence (self);
  wpl_document_highlight_group (self->document, item->site);
  if (item->is_kernel)
    wpl_document_show_kernel (self->document, item->site);
}

static GtkWidget *
new_badge (const WplTopic *topic, guint rank)
{
  g_autofree char *number = g_strdup_printf ("%u", rank);
  gboolean is_finding = topic->advice != NULL;
  const char *icon = topic->kind == WPL_TOPIC_ALL_CLEAR  ? "object-select-symbolic"
                     : topic->kind == WPL_TOPIC_START_UP ? "media-playback-start-symbolic"
                                                         : "edit-find-symbolic";
  GtkWidget *badge = is_finding ? gtk_label_new (number) : gtk_image_new_from_icon_name (icon);

  gtk_widget_set_valign (badge, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (badge, "rank");
  if (topic->kind == WPL_TOPIC_FINDING || topic->kind == WPL_TOPIC_ALL_CLEAR)
    gtk_widget_add_css_class (badge, is_finding ? "urgent" : "clear");
  return badge;
}

static void
add_topic (WplFindingsPage *self, const WplTopic *topic, guint rank)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10);
  GtkWidget *texts = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign",
                                   GTK_ALIGN_CENTER, NULL);
  GtkWidget *title = wpl_box_add_paragraph (texts, topic->title, NULL);

  g_object_set (title, "lines", 2, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  if (topic->figure != NULL)
    wpl_box_add_line (texts, topic->figure, "figure");
  gtk_box_append (GTK_BOX (box), new_badge (topic, rank));
  gtk_box_append (GTK_BOX (box), texts);
  gtk_list_box_append (self->list, box);
}

static void
set_header (GtkListBoxRow *row, GtkListBoxRow *before, gpointer self)
{
  gboolean starts_section =
      get_topic (self, row)->kind >= WPL_TOPIC_ONE_TIME_FINDING &&
      (before == NULL || get_topic (self, before)->kind < WPL_TOPIC_ONE_TIME_FINDING);

  gtk_list_box_row_set_header (
      row, starts_section ? g_object_new (GTK_TYPE_LABEL, "label", _ ("Paid only once"), "xalign",
                                          0.0, "css-classes", (const char *[]){"term", NULL}, NULL)
                          : NULL);
}

static gpointer
prepare (WplAnalysis *taken)
{
  g_autoptr (WplAnalysis) analysis = taken;

  return wpl_topics_new (analysis);
}

static void
show (GtkWidget *page, gpointer topics)
{
  WplFindingsPage *self = WPL_FINDINGS_PAGE (page);

  gtk_list_box_set_header_func (self->list, NULL, NULL, NULL);
  gtk_list_box_select_row (self->list, NULL);
  wpl_list_box_clear (self->list);
  g_clear_pointer (&self->topics, wpl_topics_free);
  self->topics = topics;
  for (guint i = 0, rank = 0; i < self->topics->topics->len; i++) {
    const WplTopic *topic = self->topics->topics->pdata[i];

    rank += topic->advice != NULL;
    add_topic (self, topic, rank);
  }
  gtk_list_box_set_header_func (self->list, set_header, self, NULL);
  wpl_label_set_safe_text (self->caveats, self->topics->caveats);
  gtk_list_box_select_row (self->list, gtk_list_box_get_row_at_index (self->list, 0));
}

static void
wpl_findings_page_measure (GtkWidget *widget, GtkOrientation orientation, int for_size,
                           int *minimum, int *natural, int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (GTK_WIDGET (WPL_FINDINGS_PAGE (widget)->detail_side), orientation, -1,
                      minimum, NULL, NULL, NULL);
  *minimum += orientation == GTK_ORIENTATION_HORIZONTAL ? MIN_LIST_PX : 0;
  *natural = *minimum;
}

/* A box would give the list a fixed width or half of all. */
static void
wpl_findings_page_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WplFindingsPage *self = WPL_FINDINGS_PAGE (widget);
  int least_px;

  gtk_widget_measure (GTK_WIDGET (self->detail_side), GTK_ORIENTATION_HORIZONTAL, -1, &least_px,
                      NULL, NULL, NULL);
  gtk_widget_measure (self->list_side, GTK_ORIENTATION_HORIZONTAL, -1, NULL, NULL, NULL, NULL);

  int list_px =
      MIN (CLAMP ((int) (width * LIST_SHARE), MIN_LIST_PX, MAX_LIST_PX), width - least_px);

  gtk_widget_size_allocate (self->list_side, &(GtkAllocation){0, 0, list_px, height}, -1);
  gtk_widget_size_allocate (GTK_WIDGET (self->detail_side),
                            &(GtkAllocation){list_px, 0, width - list_px, height}, -1);
}

static void
wpl_findings_page_dispose (GObject *object)
{
  WplFindingsPage *self = WPL_FINDINGS_PAGE (object);

  if (self->list != NULL) {
    gtk_list_box_set_header_func (self->list, NULL, NULL, NULL);
    g_signal_handlers_disconnect_by_data (self->list, self);
  }
  gtk_widget_dispose_template (GTK_WIDGET (self), WPL_TYPE_FINDINGS_PAGE);
  g_clear_pointer (&self->topics, wpl_topics_free);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (wpl_findings_page_parent_class)->dispose (object);
}

static void
wpl_findings_page_class_init (WplFindingsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_findings_page_dispose;
  widget_class->measure = wpl_findings_page_measure;
  widget_class->size_allocate = wpl_findings_page_size_allocate;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               WPL_RESOURCES "/advice/findings-page.ui");
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, list_side);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, list);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, detail_side);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, title);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, saving);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, show_button);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, kernel_button);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, paragraphs);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, items_heading);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, items);
  gtk_widget_class_bind_template_child (widget_class, WplFindingsPage, caveats);
  gtk_widget_class_bind_template_callback (widget_class, on_topic_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_item_activated);
  gtk_widget_class_bind_template_callback (widget_class, show_evidence);
  gtk_widget_class_bind_template_callback (widget_class, show_kernel);
}

static void
wpl_findings_page_init (WplFindingsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
wpl_findings_page_new (WplDocument *document)
{
  static const WplAnalysisPageType type = {prepare, show, (GDestroyNotify) wpl_topics_free};
  WplFindingsPage *self = g_object_new (WPL_TYPE_FINDINGS_PAGE, NULL);

  self->document = g_object_ref (document);
  return wpl_analysis_frame_new (document, &type, GTK_WIDGET (self));
}
