#include "ui/kernel/card-grid.h"

#define GAP_PX 12
#define MIN_COLUMN_PX 340
#define MAX_COLUMN_PX 560
#define MAX_COLUMNS 3

struct _WplCardGrid {
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE (WplCardGrid, wpl_card_grid, GTK_TYPE_WIDGET)

#define FOR_EACH_CARD(card, grid)                                           \
  for (GtkWidget *card = gtk_widget_get_first_child (grid); (card) != NULL; \
       (card) = gtk_widget_get_next_sibling (card))

static int
get_span (GtkWidget *card)
{
  return gtk_widget_has_css_class (card, "wide") ? 2 : 1;
}

static int
get_min_width (GtkWidget *card)
{
  int minimum;

  gtk_widget_measure (card, GTK_ORIENTATION_HORIZONTAL, -1, &minimum, NULL, NULL, NULL);
  return minimum;
}

static int
count_columns (GtkWidget *grid, int width)
{
  int needed = MIN_COLUMN_PX;
  int total = 0;

  FOR_EACH_CARD (card, grid) {
    total += get_span (card);
    needed = MAX (needed, get_min_width (card) / get_span (card));
  }
  return MAX (MIN (MIN ((width + GAP_PX) / (needed + GAP_PX), MAX_COLUMNS), total), 1);
}

static gboolean
precedes_wide_card (GtkWidget *card)
{
  while ((card = gtk_widget_get_next_sibling (card)) != NULL)
    if (get_span (card) > 1)
      return TRUE;
  return FALSE;
}

/* Returns the height. */
static int
arrange (GtkWidget *grid, int width, gboolean allocate)
{
  int n_columns = count_columns (grid, width);
  int pitch = MIN ((width + GAP_PX) / n_columns, n_columns > 1 ? MAX_COLUMN_PX : 2 * MIN_COLUMN_PX);
  int margin = (width + GAP_PX - n_columns * pitch) / 2;
  GtkWidget *leader = gtk_widget_get_first_child (grid);
  int side = leader != NULL && get_span (leader) > 1 ? 2 : 0;
  int tops[MAX_COLUMNS] = {0};
  int bottom = 0;

  FOR_EACH_CARD (card, grid) {
    int span = MIN (get_span (card), n_columns);
    GtkAllocation place = {.y = G_MAXINT,
                           .width = MAX (span * pitch - GAP_PX, get_min_width (card))};
    /* A narrow card in the columns of the wide ones would leave a hole beside it. */
    gboolean keeps_aside = span == 1 && n_columns == 3 && precedes_wide_card (card);
    int first = keeps_aside ? side : 0;
    int last = keeps_aside ? side : n_columns - span;

    for (int column = first; column <= last; column++) {
      if (MAX (tops[column], tops[column + span - 1]) < place.y) {
        place.y = MAX (tops[column], tops[column + span - 1]);
        first = column;
      }
    }
    place.x = margin + first * pitch;
    gtk_widget_measure (card, GTK_ORIENTATION_VERTICAL, place.width, NULL, &place.height, NULL,
                        NULL);
    if (allocate)
      gtk_widget_size_allocate (card, &place, -1);
    tops[first] = tops[first + span - 1] = place.y + place.height + GAP_PX;
    bottom = MAX (bottom, place.y + place.height);
  }
  return bottom;
}

static void
wpl_card_grid_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                       int *natural, int *minimum_baseline, int *natural_baseline)
{
  *minimum = 0;
  if (orientation == GTK_ORIENTATION_HORIZONTAL) {
    FOR_EACH_CARD (card, widget)
      *minimum = MAX (*minimum, get_min_width (card));
  } else {
    *minimum = arrange (widget, for_size >= 0 ? for_size : MAX_COLUMNS * MAX_COLUMN_PX, FALSE);
  }
  *natural = *minimum;
}

static void
wpl_card_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  arrange (widget, width, TRUE);
}

static GtkSizeRequestMode
wpl_card_grid_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

void
wpl_card_grid_append (WplCardGrid *self, GtkWidget *card)
{
  gtk_widget_set_parent (card, GTK_WIDGET (self));
}

void
wpl_card_grid_clear (WplCardGrid *self)
{
  for (GtkWidget *card; (card = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL;)
    gtk_widget_unparent (card);
}

static void
wpl_card_grid_dispose (GObject *object)
{
  wpl_card_grid_clear (WPL_CARD_GRID (object));
  G_OBJECT_CLASS (wpl_card_grid_parent_class)->dispose (object);
}

static void
wpl_card_grid_class_init (WplCardGridClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_card_grid_dispose;
  widget_class->measure = wpl_card_grid_measure;
  widget_class->size_allocate = wpl_card_grid_size_allocate;
  widget_class->get_request_mode = wpl_card_grid_get_request_mode;
  gtk_widget_class_set_css_name (widget_class, "cardgrid");
}

static void
wpl_card_grid_init (WplCardGrid *self)
{
}
