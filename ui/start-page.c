#include "ui/start-page.h"
#include "import/file-set.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "ui/dialogs.h"
#include "ui/machine.h"

#define MAX_RECENT_ROWS 4

struct _WplStartPage {
  AdwBin parent_instance;

  GtkListBox *recent;
  GtkWidget *recent_group;
  GtkImage *machine_icon;
  GtkLabel *machine_label;

  WplLibrary *library;
  WplPreferences *preferences;
  WplJob recent_job;
  WplJob machine_job;
  gboolean has_examined;
};

G_DEFINE_FINAL_TYPE (WplStartPage, wpl_start_page, ADW_TYPE_BIN)

/* Returns when each file was last changed, or -1 where it is gone. A network folder can be slow. */
static gpointer
read_times (WplTrace *unused, gpointer input, GCancellable *cancellable)
{
  GStrv paths = input;
  gint64 *times = g_new (gint64, g_strv_length (paths) + 1);
  GStatBuf status;

  for (guint i = 0; paths[i] != NULL; i++) {
    g_auto (GStrv) members = wpl_file_set_split (paths[i]);

    times[i] = g_stat (members[0], &status) == 0 ? status.st_mtime : -1;
  }
  return times;
}

static GtkWidget *
new_label (const char *text, const char *css_class, gboolean is_elastic)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", is_elastic,
                       "ellipsize", is_elastic ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_NONE,
                       "css-classes", (const char *[]){css_class, NULL}, NULL);
}

static GtkWidget *
new_recent_row (WplStartPage *self, const char *path, gint64 time)
{
  g_autofree char *title = wpl_library_dup_title (self->library, path);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *folder = wpl_format_path (parent);
  g_autofree char *moment = wpl_format_moment (time);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", grid, NULL);

  gtk_grid_attach (grid, new_label (title, NULL, TRUE), 0, 0, 1, 1);
  gtk_grid_attach (grid, new_label (folder, "detail", TRUE), 0, 1, 1, 1);
  gtk_grid_attach (grid, new_label (moment, "detail", FALSE), 1, 0, 1, 2);
  gtk_widget_add_css_class (row, "recent");
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "^ay", path);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-path");
  return row;
}

static void
on_times_read (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplStartPage *self = owner;
  GStrv paths = input;
  g_autofree gint64 *times = result;
  guint n_rows = 0;

  wpl_list_box_clear (self->recent);
  for (guint i = 0; paths[i] != NULL && n_rows < MAX_RECENT_ROWS; i++) {
    if (times[i] >= 0) {
      gtk_list_box_append (self->recent, new_recent_row (self, paths[i], times[i]));
      n_rows++;
    }
  }
  gtk_widget_set_visible (self->recent_group, n_rows > 0);
}

static void
update_recent (WplStartPage *self)
{
  static const WplJobType type = {read_times, on_times_read, (GDestroyNotify) g_strfreev, g_free};

  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    wpl_job_run (&self->recent_job, &type, self, NULL,
                 wpl_preferences_dup_recent (self->preferences));
}

static void
on_examined (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplStartPage *self = owner;
  g_autoptr (WplDiagnosis) diagnosis = result;

  g_autofree char *text = g_strjoin (
      "\n", diagnosis->verdict,
      diagnosis->can_record ? NULL : _ ("A session can record on another machine, over ssh."),
      NULL);

  gtk_label_set_text (self->machine_label, text);
  wpl_image_show_check_level (self->machine_icon,
                              diagnosis->can_record ? WPL_CHECK_OK : WPL_CHECK_WARNING);
}

static void
on_map (WplStartPage *self)
{
  static const WplJobType type = WPL_MACHINE_JOB_TYPE (on_examined);

  update_recent (self);
  if (!self->has_examined)
    wpl_job_run (&self->machine_job, &type, self, NULL, NULL);
  self->has_examined = TRUE;
}

GtkWidget *
wpl_start_page_new (WplLibrary *library, WplPreferences *preferences)
{
  WplStartPage *self = g_object_new (WPL_TYPE_START_PAGE, NULL);

  self->library = g_object_ref (library);
  self->preferences = g_object_ref (preferences);
  g_signal_connect_object (library, "changed", G_CALLBACK (update_recent), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (preferences, "notify::recent", G_CALLBACK (update_recent), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
wpl_start_page_dispose (GObject *object)
{
  WplStartPage *self = WPL_START_PAGE (object);

  wpl_job_cancel (&self->recent_job);
  wpl_job_cancel (&self->machine_job);
  g_clear_object (&self->library);
  g_clear_object (&self->preferences);
  G_OBJECT_CLASS (wpl_start_page_parent_class)->dispose (object);
}

static void
wpl_start_page_class_init (WplStartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_start_page_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/start-page.ui");
  gtk_widget_class_bind_template_child (widget_class, WplStartPage, recent);
  gtk_widget_class_bind_template_child (widget_class, WplStartPage, recent_group);
  gtk_widget_class_bind_template_child (widget_class, WplStartPage, machine_icon);
  gtk_widget_class_bind_template_child (widget_class, WplStartPage, machine_label);
  gtk_widget_class_bind_template_callback (widget_class, on_map);
}

static void
wpl_start_page_init (WplStartPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
