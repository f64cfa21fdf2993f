#include "ui/parts.h"

#include "analysis/site-groups.h"
#include "base/text.h"
#include "query/frame.h"
#include "ui/job.h"

/* Laying out more would stall the window. */
#define MAX_LABEL_CELLS 2000

/* A hyphen at a line break would read as part of a name, and a number needs its unit beside it. */
static PangoAttrList *
choose_breaks (const char *text)
{
  PangoAttrList *attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  for (guint i = 0; text[i] != '\0'; i++) {
    if (g_ascii_isdigit (text[i]) && text[i + 1] == ' ' && text[i + 2] != '\0') {
      PangoAttribute *glue = pango_attr_allow_breaks_new (FALSE);

      glue->start_index = i;
      glue->end_index = (guint) (g_utf8_next_char (text + i + 2) - text);
      pango_attr_list_insert (attributes, glue);
    }
  }
  return attributes;
}

void
wpl_label_set_safe_text (GtkLabel *label, const char *text)
{
  g_autofree char *safe = wpl_text_make_safe (text != NULL ? text : "");
  g_autofree char *fitted = wpl_text_ellipsize (safe, MAX_LABEL_CELLS);
  g_autoptr (PangoAttrList) breaks = choose_breaks (fitted);

  gtk_label_set_text (label, fitted);
  gtk_label_set_attributes (label, breaks);
  gtk_widget_set_visible (GTK_WIDGET (label), *fitted != '\0');
}

static GtkWidget *
add_label (GtkWidget *box, const char *text, const char *classes)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);
  g_auto (GStrv) names = g_strsplit (classes != NULL ? classes : "", " ", -1);

  wpl_label_set_safe_text (GTK_LABEL (label), text);
  for (char **name = names; *name != NULL; name++)
    gtk_widget_add_css_class (label, *name);
  gtk_box_append (GTK_BOX (box), label);
  return label;
}

GtkWidget *
wpl_box_add_line (GtkWidget *box, const char *text, const char *classes)
{
  GtkWidget *label = add_label (box, text, classes);

  g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_END, "hexpand", TRUE, NULL);
  return label;
}

GtkWidget *
wpl_box_add_paragraph (GtkWidget *box, const char *text, const char *classes)
{
  GtkWidget *label = add_label (box, text, classes);

  g_object_set (label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, NULL);
  return label;
}

GtkWidget *
wpl_box_add_figure (GtkWidget *box, const char *text, const char *classes)
{
  GtkWidget *label = add_label (box, text, classes);

  gtk_label_set_xalign (GTK_LABEL (label), 1);
  gtk_widget_add_css_class (label, "numeric");
  return label;
}

void
wpl_box_clear (GtkWidget *box)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (box)) != NULL)
    gtk_box_remove (GTK_BOX (box), child);
}

GtkWidget *
wpl_status_page_new (void)
{
  return g_object_new (ADW_TYPE_STATUS_PAGE, "css-classes",
                       (const char *[]){"compact", "panel-status", NULL}, NULL);
}

void
wpl_status_page_say (GtkWidget *page, const char *title, const char *text)
{
  g_autofree char *safe = wpl_text_make_safe_lines (text);
  g_autofree char *markup = g_markup_escape_text (safe, -1);

  g_object_set (page, "title", title, "description", markup, NULL);
}

void
wpl_widget_follow_theme (GtkWidget *widget)
{
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), widget, G_CONNECT_SWAPPED);
}

void
wpl_document_highlight_group (WplDocument *document, WplId site)
{
  WplTrace *trace = wpl_document_get_trace (document);
  g_autoptr (GBytes) sites = site != 0 ? g_bytes_new_take (wpl_site_group_list_sites (trace, site),
                                                           wpl_trace_get_n_sites (trace) + 1)
                                       : NULL;

  wpl_document_set_highlight (document, sites);
}

typedef struct {
  WplDocument *document;
  WplId (*get_site) (gconstpointer row_data);
  WplJob job;
} Link;

typedef struct {
  WplFilter filter;
  WplId site;
  WplEvent event;
} Search;

static void
link_free (gpointer data)
{
  Link *link = data;

  wpl_job_cancel (&link->job);
  g_object_unref (link->document);
  g_free (link);
}

static WplId
get_row_site (WplTableView *view, guint row, const Link *link)
{
  if (row == GTK_INVALID_LIST_POSITION)
    return 0;

  gpointer data = wpl_table_get_row_data (wpl_table_view_get_table (view), row);

  return link->get_site != NULL ? link->get_site (data) : GPOINTER_TO_UINT (data);
}

static void
on_row_chosen (WplTableView *view, guint row, Link *link)
{
  wpl_document_highlight_group (link->document, get_row_site (view, row, link));
}

static gpointer
find_longest (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Search *search = input;
  g_autofree uint8_t *sites = wpl_site_group_list_sites (trace, search->site);
  WplFilter filter = search->filter;

  filter.touching = TRUE;
  filter.sites = sites;
  filter.n_sites = wpl_trace_get_n_sites (trace) + 1;
  return wpl_frame_find_longest (trace, &filter, &search->event) ? &search->event : NULL;
}

static void
show_longest (gpointer owner, WplTrace *trace, gpointer input, gpointer event)
{
  if (event != NULL)
    wpl_document_show_event (((Link *) owner)->document, event);
}

static void
on_row_activated (WplTableView *view, guint row, Link *link)
{
  static const WplJobType type = {find_longest, show_longest, g_free, NULL};
  Search search = {wpl_document_get_scope (link->document), get_row_site (view, row, link)};

  if (search.site != 0)
    wpl_job_run (&link->job, &type, link, wpl_document_get_trace (link->document),
                 g_memdup2 (&search, sizeof search));
}

static void
on_highlight_changed (WplDocument *document, WplTableView *view)
{
  if (wpl_document_get_highlight (document) == NULL)
    wpl_table_view_unselect (view);
}

void
wpl_table_view_link_sites (WplTableView *view, WplDocument *document,
                           WplId (*get_site) (gconstpointer row_data))
{
  Link *link = g_new (Link, 1);

  *link = (Link){g_object_ref (document), get_site};
  g_object_set_data_full (G_OBJECT (view), "site-link", link, link_free);
  g_signal_connect (view, "row-chosen", G_CALLBACK (on_row_chosen), link);
  g_signal_connect (view, "row-activated", G_CALLBACK (on_row_activated), link);
  g_signal_connect_object (document, "highlight-changed", G_CALLBACK (on_highlight_changed), view,
                           0);
}

WplTableView *
wpl_table_view_new_bare (WplDocument *document, const char *empty_title, const char *empty_text)
{
  WplTableView *view = wpl_table_view_new (document);

  wpl_sheet_hide_bar (wpl_table_view_get_sheet (view));
  wpl_sheet_set_empty_text (wpl_table_view_get_sheet (view), empty_title, empty_text);
  g_object_set (view, "hexpand", TRUE, "vexpand", TRUE, NULL);
  return view;
}
