#include "ui/help.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "base/paths.h"
#include "ui/dialogs.h"
#include "ui/markdown.h"

#define FIRST_PAGE "window.md"
#define HEADING_MARGIN 12

#define WPL_TYPE_HELP (wpl_help_get_type ())
G_DECLARE_FINAL_TYPE (WplHelp, wpl_help, WPL, HELP, AdwWindow)

struct _WplHelp {
  AdwWindow parent_instance;

  GtkListBox *pages; /* a row is named after its file, and holds its text */
  GtkEditable *search;
  AdwClamp *content;
  GtkScrolledWindow *scroller;
};

G_DEFINE_FINAL_TYPE (WplHelp, wpl_help, ADW_TYPE_WINDOW)

static const char *
get_text (GtkListBoxRow *row)
{
  return g_object_get_data (G_OBJECT (row), "text");
}

static gboolean
select_page (WplHelp *self, const char *name)
{
  GtkListBoxRow *row = NULL;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->pages, i)) != NULL; i++) {
    if (g_str_equal (gtk_widget_get_name (GTK_WIDGET (row)), name)) {
      gtk_list_box_select_row (self->pages, row);
      gtk_widget_grab_focus (GTK_WIDGET (row));
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
scroll_to_heading (GtkWidget *heading, GdkFrameClock *clock, gpointer data)
{
  WplHelp *self = data;
  graphene_rect_t bounds;

  /* A page that has just been turned to is not laid out yet. */
  if (gtk_widget_get_height (heading) == 0)
    return G_SOURCE_CONTINUE;
  if (gtk_widget_compute_bounds (heading, GTK_WIDGET (self->content), &bounds))
    gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller),
                              bounds.origin.y - HEADING_MARGIN);
  return G_SOURCE_REMOVE;
}

static gboolean
on_link (WplHelp *self, const char *target, GtkWidget *label)
{
  /* Turning the page destroys the label, which still has work to do after this. */
  g_object_set_data_full (G_OBJECT (self), "clicked", g_object_ref (label), g_object_unref);

  g_auto (GStrv) parts = g_strsplit (target, "#", 2);
  if (*parts[0] != '\0' && !select_page (self, parts[0]))
    return !g_str_has_prefix (target, "https://");

  GtkWidget *heading =
      parts[1] != NULL ? wpl_markdown_find_heading (adw_clamp_get_child (self->content), parts[1])
                       : NULL;
  if (heading != NULL)
    gtk_widget_add_tick_callback (heading, scroll_to_heading, self, NULL);
  return TRUE;
}

static void
on_page_selected (WplHelp *self, GtkListBoxRow *row)
{
  if (row == NULL)
    return;
  adw_clamp_set_child (self->content,
                       wpl_markdown_render (get_text (row), G_CALLBACK (on_link), self));
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
}

static gboolean
mentions_search (GtkListBoxRow *row, gpointer data)
{
  WplHelp *self = data;
  g_autofree char *wanted = g_utf8_casefold (gtk_editable_get_text (self->search), -1);
  g_autofree char *text = g_utf8_casefold (get_text (row), -1);

  return strstr (text, wanted) != NULL;
}

/* The pages that a newcomer needs come before the rest, which go by title. */
static int
rank_page (GtkListBoxRow *row)
{
  static const char *const first[] = {FIRST_PAGE,      "tutorial.md", "timeline.md",
                                      "inspecting.md", "findings.md", "kernel-page.md"};
  guint rank = 0;

  while (rank < G_N_ELEMENTS (first) &&
         !g_str_equal (first[rank], gtk_widget_get_name (GTK_WIDGET (row))))
    rank++;
  return (int) rank;
}

static int
compare_pages (GtkListBoxRow *a, GtkListBoxRow *b, gpointer unused)
{
  int order = rank_page (a) - rank_page (b);

  return order != 0 ? order : g_ascii_strcasecmp (get_text (a), get_text (b));
}

static void
add_page (WplHelp *self, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *bytes = NULL;

  if (!g_file_get_contents (path, &bytes, NULL, NULL))
    return;

  char *text = g_utf8_make_valid (bytes, -1);
  const char *heading = text + strspn (text, "# ");
  g_autofree char *title = g_strndup (heading, strcspn (heading, "\n"));
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "wrap", TRUE, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "name", name, "child", label, NULL);

  g_object_set_data_full (G_OBJECT (row), "text", text, g_free);
  gtk_list_box_append (self->pages, row);
}

void
wpl_help_show (GtkWindow *parent)
{
  static WplHelp *self;
  g_autofree char *first = wpl_paths_find_data ("docs/" FIRST_PAGE);

  if (first == NULL) {
    wpl_dialog_show_error (GTK_WIDGET (parent), _ ("The Manual Is Not Installed"),
                           _ ("The docs folder is missing from Warpline’s data folder. Install "
                              "Warpline again."));
    return;
  }
  if (self == NULL) {
    g_autofree char *folder = g_path_get_dirname (first);
    g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

    g_set_weak_pointer (&self, g_object_new (WPL_TYPE_HELP, "transient-for", parent, NULL));
    for (const char *name = NULL; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
      if (g_str_has_suffix (name, ".md"))
        add_page (self, folder, name);
    select_page (self, FIRST_PAGE);
  }
  gtk_window_present (GTK_WINDOW (self));
}

static void
wpl_help_class_init (WplHelpClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/help.ui");
  gtk_widget_class_bind_template_child (widget_class, WplHelp, pages);
  gtk_widget_class_bind_template_child (widget_class, WplHelp, search);
  gtk_widget_class_bind_template_child (widget_class, WplHelp, content);
  gtk_widget_class_bind_template_child (widget_class, WplHelp, scroller);
  gtk_widget_class_bind_template_callback (widget_class, on_page_selected);
  gtk_widget_class_bind_template_callback (widget_class, gtk_list_box_invalidate_filter);
  gtk_widget_class_bind_template_callback (widget_class, gtk_window_close);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
wpl_help_init (WplHelp *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_entry_set_key_capture_widget (GTK_SEARCH_ENTRY (self->search), GTK_WIDGET (self));
  gtk_list_box_set_sort_func (self->pages, compare_pages, NULL, NULL);
  gtk_list_box_set_filter_func (self->pages, mentions_search, self, NULL);
}
