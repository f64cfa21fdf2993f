#include "ui/machine.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "ui/recording.h"

#define WPL_TYPE_MACHINE_DIALOG (wpl_machine_dialog_get_type ())
G_DECLARE_FINAL_TYPE (WplMachineDialog, wpl_machine_dialog, WPL, MACHINE_DIALOG, AdwWindow)

struct _WplMachineDialog {
  AdwWindow parent_instance;

  GtkLabel *verdict;
  GtkListBox *checks;
  WplJob job;
};

G_DEFINE_FINAL_TYPE (WplMachineDialog, wpl_machine_dialog, ADW_TYPE_WINDOW)

gpointer
wpl_machine_examine (WplTrace *unused, gpointer input, GCancellable *cancellable)
{
  return wpl_doctor_examine (NULL, cancellable);
}

void
wpl_image_show_check_level (GtkImage *image, WplCheckLevel level)
{
  static const char *const icons[] = {"object-select-symbolic", "dialog-information-symbolic",
                                      "dialog-warning-symbolic", "dialog-error-symbolic"};
  static const char *const classes[] = {"success", "dim-label", "warning", "error"};
  const char *names[] = {_ ("Fine"), _ ("Note"), _ ("Warning"), _ ("Error")};

  gtk_image_set_from_icon_name (image, icons[level]);
  gtk_widget_set_css_classes (GTK_WIDGET (image), (const char *[]){classes[level], NULL});
  gtk_accessible_update_property (GTK_ACCESSIBLE (image), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  names[level], -1);
}

static GtkWidget *
new_check_row (const WplCheck *check)
{
  g_autofree char *message = wpl_check_dup_message (check);
  GtkWidget *icon = gtk_image_new ();
  GtkWidget *text = g_object_new (GTK_TYPE_LABEL, "label", message, "xalign", 0.0, "wrap", TRUE,
                                  "wrap-mode", PANGO_WRAP_WORD_CHAR, "selectable", TRUE, NULL);
  GtkWidget *heading = g_object_new (GTK_TYPE_LABEL, "label", wpl_doctor_get_heading (check->field),
                                     "xalign", 0.0, NULL);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 3, NULL);

  wpl_image_show_check_level (GTK_IMAGE (icon), check->level);
  gtk_widget_add_css_class (heading, "heading");
  gtk_widget_add_css_class (GTK_WIDGET (grid), "check");
  gtk_grid_attach (grid, icon, 0, 0, 1, 1);
  gtk_grid_attach (grid, heading, 1, 0, 1, 1);
  gtk_grid_attach (grid, text, 1, 1, 1, 1);
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", grid, "activatable", FALSE, NULL);
}

static void
on_examined (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplMachineDialog *self = owner;
  g_autoptr (WplDiagnosis) diagnosis = result;

  gtk_label_set_text (self->verdict, diagnosis->verdict);
  for (guint i = 0; i < diagnosis->checks->len; i++) {
    const WplCheck *check = diagnosis->checks->pdata[i];

    /* Whether a window can open is plain by now. */
    if (!g_str_equal (check->field, "display"))
      gtk_list_box_append (self->checks, new_check_row (check));
  }
  gtk_widget_show (GTK_WIDGET (self->checks));
}

void
wpl_machine_show (GtkWindow *parent)
{
  static const WplJobType type = WPL_MACHINE_JOB_TYPE (on_examined);
  WplMachineDialog *self = g_object_new (WPL_TYPE_MACHINE_DIALOG, "transient-for", parent, NULL);

  wpl_job_run (&self->job, &type, self, NULL, NULL);
  gtk_window_present (GTK_WINDOW (self));
}

static void
wpl_machine_dialog_dispose (GObject *object)
{
  wpl_job_cancel (&WPL_MACHINE_DIALOG (object)->job);
  G_OBJECT_CLASS (wpl_machine_dialog_parent_class)->dispose (object);
}

static void
wpl_machine_dialog_class_init (WplMachineDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_machine_dialog_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/machine.ui");
  gtk_widget_class_bind_template_child (widget_class, WplMachineDialog, verdict);
  gtk_widget_class_bind_template_child (widget_class, WplMachineDialog, checks);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
wpl_machine_dialog_init (WplMachineDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
