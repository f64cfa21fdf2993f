/* Adding, naming and visiting bookmarks. */
#include "ui/timeline/timeline-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/timeline/bookmarks.h"

#define REACH 4
#define TAG_REACH 40
#define MAX_NAME_LENGTH 80

static WplBookmark *
get_bookmark (WplTimeline *self, guint index)
{
  return &g_array_index (self->bookmarks, WplBookmark, index);
}

static void
commit (WplTimeline *self)
{
  g_autoptr (GError) error = NULL;

  if (!wpl_bookmarks_save (wpl_document_get_trace (self->document), self->bookmarks, &error))
    wpl_document_show_message (self->document, error->message);
  wpl_timeline_update_actions (self);
  wpl_timeline_redraw (self);
}

int
wpl_timeline_find_bookmark (WplTimeline *self, double x, gboolean on_ruler)
{
  WplPicture picture = wpl_timeline_get_picture (self);

  for (guint i = self->bookmarks->len; i > 0; i--) {
    double distance = x - wpl_picture_get_x (&picture, get_bookmark (self, i - 1)->time_ns);

    if (distance >= -REACH && distance <= (on_ruler ? TAG_REACH : REACH))
      return (int) i - 1;
  }
  return -1;
}

static char *
choose_name (WplTimeline *self)
{
  for (guint number = self->bookmarks->len + 1;; number++) {
    g_autofree char *name = g_strdup_printf (_ ("Bookmark %u"), number);
    gboolean taken = FALSE;

    for (guint i = 0; i < self->bookmarks->len; i++)
      taken |= g_str_equal (get_bookmark (self, i)->name, name);
    if (!taken)
      return g_steal_pointer (&name);
  }
}

void
wpl_timeline_toggle_bookmark (WplTimeline *self, int64_t time_ns)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  int index = wpl_timeline_find_bookmark (self, wpl_picture_get_x (&picture, time_ns), FALSE);

  if (index >= 0)
    g_array_remove_index (self->bookmarks, index);
  else
    wpl_bookmarks_insert (self->bookmarks, time_ns, choose_name (self));
  commit (self);
}

void
wpl_timeline_visit_bookmark (WplTimeline *self, gboolean forward)
{
  WplSpan view = self->view.target;
  guint count = self->bookmarks->len;
  guint index = forward ? 0 : count - 1;

  if (count == 0)
    return;
  /* One near the end of the run cannot be centred, so go by where each would leave the view. */
  for (guint step = 0; step < count; step++) {
    guint each = forward ? step : count - 1 - step;
    WplSpan centred =
        wpl_span_pan (view, wpl_span_locate (view, get_bookmark (self, each)->time_ns) - 0.5);
    double shift = wpl_span_locate (view, wpl_span_clamp (centred, self->view.run).start_ns);

    if ((forward ? shift : -shift) > 0.002) {
      index = each;
      break;
    }
  }
  wpl_timeline_move (
      self, wpl_span_pan (view, wpl_span_locate (view, get_bookmark (self, index)->time_ns) - 0.5),
      WPL_MOVE_JUMP);
}

static int
find_edited (WplTimeline *self)
{
  for (guint i = 0; i < self->bookmarks->len; i++)
    if (get_bookmark (self, i)->time_ns == self->menu_time_ns)
      return (int) i;
  return -1;
}

static void
on_name_entered (WplTimeline *self, GtkEditable *entry)
{
  g_autofree char *name = g_strstrip (g_strdup (gtk_editable_get_text (entry)));
  int index = find_edited (self);

  if (index >= 0 && *name != '\0') {
    g_free (get_bookmark (self, index)->name);
    get_bookmark (self, index)->name = g_steal_pointer (&name);
    commit (self);
  }
  gtk_popover_popdown (GTK_POPOVER (self->popover));
}

static void
on_remove_clicked (WplTimeline *self)
{
  int index = find_edited (self);

  if (index >= 0) {
    g_array_remove_index (self->bookmarks, index);
    commit (self);
  }
  gtk_popover_popdown (GTK_POPOVER (self->popover));
}

void
wpl_timeline_rename_bookmark (WplTimeline *self, guint index)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", get_bookmark (self, index)->name,
                                   "max-length", MAX_NAME_LENGTH, NULL);
  GtkWidget *remove = gtk_button_new_with_mnemonic (_ ("_Remove"));

  self->menu_time_ns = get_bookmark (self, index)->time_ns;
  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Bookmark name"), -1);
  g_signal_connect_swapped (entry, "activate", G_CALLBACK (on_name_entered), self);
  g_signal_connect_swapped (remove, "clicked", G_CALLBACK (on_remove_clicked), self);
  gtk_box_append (GTK_BOX (box), entry);
  gtk_box_append (GTK_BOX (box), remove);
  wpl_timeline_show_popover (self, g_object_new (GTK_TYPE_POPOVER, "child", box, NULL),
                             wpl_picture_get_x (&picture, self->menu_time_ns),
                             picture.regions.chart.y - 4);
  gtk_widget_grab_focus (entry);
}
