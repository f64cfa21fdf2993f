/* Saves the view as an image. */
#include "ui/timeline/timeline-private.h"

#include <glib/gi18n.h>

#include "render/image.h"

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
on_response (WplTimeline *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GFile) file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser));
  g_autoptr (GError) error = NULL;

  if (response != GTK_RESPONSE_ACCEPT || file == NULL)
    return;
  if (g_file_peek_path (file) == NULL) {
    wpl_document_show_message (self->document, _("Images can be saved only in a local folder."));
  } else if (write_image (self, g_file_peek_path (file), &error)) {
    g_autofree char *name = g_filename_display_basename (g_file_peek_path (file));
    g_autofree char *message = g_strdup_printf (_("Saved “%s”"), name);

    wpl_document_show_message (self->document, message);
  } else {
    wpl_document_show_message (self->document, error->message);
  }
}

void
wpl_timeline_save_image (WplTimeline *self)
{
  if (self->chooser != NULL)
    return;

  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();
  gtk_file_filter_set_name (filter, _("PNG and SVG Images"));
  gtk_file_filter_add_suffix (filter, "png");
  gtk_file_filter_add_suffix (filter, "svg");
  self->chooser = gtk_file_chooser_native_new (
      _("Save View as PNG or SVG"), GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))),
         GTK_FILE_CHOOSER_ACTION_SAVE, NULL, NULL);
  gtk_file_chooser_add_filter (GTK_FILE_CHOOSER (self->chooser), filter);
  /* Translators: a file name; keep the ending. */
  gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (self->chooser), _("timeline.png"));
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (self->chooser), TRUE);
  g_signal_connect_swapped (self->chooser, "response", G_CALLBACK (on_response), self);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}
