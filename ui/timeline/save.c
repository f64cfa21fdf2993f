/* Saves the view as an image. */
#include "ui/timeline/timeline-private.h"

#include <glib/gi18n.h>

#include "render/image.h"
#include "ui/dialogs.h"

static gboolean
write_image (WplTimeline *self, const char *path, GError **error)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  WplImageFormat format;

  if (!wpl_image_format_from_path (path, &format, error))
    return FALSE;
  picture.title = wpl_document_get_title (self->document);

  g_autoptr (GBytes) image =
      wpl_image_encode (&picture, format, wpl_timeline_get_font_family (self),
                        gtk_widget_get_scale_factor (self->surface), error);
  return image != NULL && wpl_image_write (image, path, error);
}

static void
on_chosen (gpointer owner, const char *path)
{
  WplTimeline *self = owner;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *message = g_strdup_printf (_ ("Saved “%s”"), name);

  if (write_image (self, path, &error))
    wpl_document_show_message (self->document, message);
  else
    wpl_dialog_show_error (owner, _ ("The View Was Not Saved"), error->message);
}

void
wpl_timeline_save_image (WplTimeline *self)
{
  GtkFileChooser *chooser = wpl_chooser_new (GTK_WIDGET (self), _ ("Save View as PNG or SVG"),
                                             GTK_FILE_CHOOSER_ACTION_SAVE, _ ("_Save"), on_chosen);
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, _ ("PNG and SVG Images"));
  gtk_file_filter_add_suffix (filter, "png");
  gtk_file_filter_add_suffix (filter, "svg");
  gtk_file_chooser_add_filter (chooser, filter);
  /* Translators: a file name; keep the ending. */
  gtk_file_chooser_set_current_name (chooser, _ ("timeline.png"));
  wpl_chooser_show (chooser, NULL);
}
