#include "ui/timeline/hint-card.h"

#define MAX_WIDTH 400
#define PADDING_X 10
#define PADDING_Y 7
#define DISTANCE 16
#define MARGIN 4

static PangoLayout *
create_layout (GtkWidget *widget, const WplHint *hint)
{
  g_autofree char *text = *hint->body != '\0' ? g_strjoin ("\n", hint->title, hint->body, NULL)
                                              : g_strdup (hint->title);
  PangoLayout *layout = gtk_widget_create_pango_layout (widget, text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *bold = pango_attr_weight_new (PANGO_WEIGHT_BOLD);
  int width = MIN (MAX_WIDTH, gtk_widget_get_width (widget) - 2 * (PADDING_X + MARGIN));

  bold->end_index = strlen (hint->title);
  pango_attr_list_insert (attributes, bold);
  pango_attr_list_insert (attributes, pango_attr_scale_new (0.88));
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_width (layout, MAX (width, 1) * PANGO_SCALE);
  return layout;
}

/* After the pointer if it fits, and else before it. */
static float
choose_position (double pointer, int size, int room)
{
  int position = (int) pointer + DISTANCE;

  if (position + size > room - MARGIN)
    position = (int) pointer - DISTANCE - size;
  return (float) MAX (position, MARGIN);
}

void
wpl_hint_card_snapshot (GtkWidget *widget, GtkSnapshot *snapshot, const WplHint *hint, double x,
                        double y)
{
  static const GdkRGBA fill = {0.07f, 0.07f, 0.08f, 0.93f};
  static const GdkRGBA ink = {1, 1, 1, 1};
  static const GdkRGBA edge = {1, 1, 1, 0.16f};
  g_autoptr (PangoLayout) layout = create_layout (widget, hint);
  GskRoundedRect card;
  int width;
  int height;

  pango_layout_get_pixel_size (layout, &width, &height);
  width += 2 * PADDING_X;
  height += 2 * PADDING_Y;
  gsk_rounded_rect_init_from_rect (&card, &GRAPHENE_RECT_INIT (0, 0, width, height), 8);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot, &GRAPHENE_POINT_INIT (choose_position (x, width, gtk_widget_get_width (widget)),
                                      choose_position (y, height, gtk_widget_get_height (widget))));
  gtk_snapshot_push_rounded_clip (snapshot, &card);
  gtk_snapshot_append_color (snapshot, &fill, &card.bounds);
  gtk_snapshot_pop (snapshot);
  gtk_snapshot_append_border (snapshot, &card, (float[]){1, 1, 1, 1},
                              (GdkRGBA[]){edge, edge, edge, edge});
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (PADDING_X, PADDING_Y));
  gtk_snapshot_append_layout (snapshot, layout, &ink);
  gtk_snapshot_restore (snapshot);
}
