#include "render/layout.h"

#include <string.h>

#define PADDING 2
#define LANE_PITCH 19
#define CHART_PITCH 30
#define TITLE_X 23
#define INDENT 10
#define MIN_TITLE_WIDTH 120
/* Lanes past this are left out of an open row, whose height must fit an int many times over. */
#define MAX_BANDS 20000

typedef struct {
  uint64_t id;
  guint chosen; /* the flags that the user has set either way */
  guint values;
} Choice;

struct WplRowChoices {
  GHashTable *by_id;
  char *filter; /* case-folded */
};

WplRowChoices *
wpl_row_choices_new (void)
{
  WplRowChoices *choices = g_new0 (WplRowChoices, 1);

  choices->by_id = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  choices->filter = g_strdup ("");
  return choices;
}

void
wpl_row_choices_free (WplRowChoices *choices)
{
  g_hash_table_unref (choices->by_id);
  g_free (choices->filter);
  g_free (choices);
}

gboolean
wpl_row_choices_get (const WplRowChoices *choices, const WplRow *row, WplRowFlag flag)
{
  const Choice *choice = g_hash_table_lookup (choices->by_id, &row->id);

  if (choice != NULL && choice->chosen & flag)
    return (choice->values & flag) != 0;
  return flag == WPL_ROW_COLLAPSED && row->starts_collapsed;
}

void
wpl_row_choices_set (WplRowChoices *choices, const WplRow *row, WplRowFlag flag, gboolean value)
{
  Choice *choice = g_hash_table_lookup (choices->by_id, &row->id);

  if (choice == NULL) {
    choice = g_new0 (Choice, 1);
    choice->id = row->id;
    g_hash_table_insert (choices->by_id, &choice->id, choice);
  }
  choice->chosen |= flag;
  choice->values = value ? choice->values | flag : choice->values & ~flag;
}

void
wpl_row_choices_set_filter (WplRowChoices *choices, const char *text)
{
  g_free (choices->filter);
  choices->filter = g_strstrip (g_utf8_casefold (text, -1));
}

static gboolean
matches (const WplRow *row, const char *filter)
{
  if (*filter == '\0')
    return TRUE;

  g_autofree char *text = g_strjoin (" ", row->title, row->note, NULL);
  g_autofree char *folded = g_utf8_casefold (text, -1);
  return strstr (folded, filter) != NULL;
}

/* The rows that must stay, and be open, for the sake of a descendant that passes the filter. */
static GHashTable *
find_ancestors_of_matches (const WplRowTree *rows, const char *filter)
{
  GHashTable *ancestors = g_hash_table_new (NULL, NULL);

  for (guint i = 0; *filter != '\0' && i < rows->all->len; i++) {
    const WplRow *row = rows->all->pdata[i];

    if (matches (row, filter))
      for (row = row->parent; row != NULL; row = row->parent)
        g_hash_table_add (ancestors, (gpointer) row);
  }
  return ancestors;
}

gboolean
wpl_place_is_chart (const WplPlace *place)
{
  WplRowType type = place->row->type;

  return type == WPL_ROW_DEVICE || type == WPL_ROW_COUNTER || type == WPL_ROW_MEMORY ||
         (place->collapsed && place->row->tracks->len > 0);
}

static int
get_pitch (const WplPlace *place)
{
  return wpl_place_is_chart (place) ? CHART_PITCH : LANE_PITCH;
}

static void
add_place (WplLayout *layout, WplPlace place)
{
  int *bottom = place.pinned ? &layout->pinned_height : &layout->height;
  gboolean has_lanes = place.row->type == WPL_ROW_TRACK && !place.collapsed;

  place.n_bands = has_lanes ? MIN (place.row->n_lanes, MAX_BANDS) : 1;
  place.y = *bottom;
  place.height = (int) place.n_bands * get_pitch (&place) + 2 * PADDING;
  if (place.y > G_MAXINT / 4)
    return;
  *bottom += place.height;
  g_array_append_val (layout->places, place);
}

static gboolean
is_collapsed (const WplRowChoices *choices, const WplRow *row)
{
  return wpl_row_can_collapse (row) && wpl_row_choices_get (choices, row, WPL_ROW_COLLAPSED);
}

typedef struct {
  const WplRow *row;
  int indent;
  gboolean under_match;
} Visit;

static void
push_children (GArray *stack, const WplRow *row, int indent, gboolean under_match)
{
  for (guint i = row->children->len; i > 0; i--)
    g_array_append_vals (stack, &(Visit){row->children->pdata[i - 1], indent, under_match}, 1);
}

static void
add_tree (WplLayout *layout, const WplRowChoices *choices)
{
  g_autoptr (GHashTable) ancestors = find_ancestors_of_matches (layout->rows, choices->filter);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));

  push_children (stack, layout->rows->root, 0, FALSE);
  while (stack->len > 0) {
    Visit visit = g_array_index (stack, Visit, stack->len - 1);
    gboolean matched = visit.under_match || matches (visit.row, choices->filter);
    gboolean leads_to_match = g_hash_table_contains (ancestors, visit.row);
    gboolean collapsed = !leads_to_match && is_collapsed (choices, visit.row);

    g_array_set_size (stack, stack->len - 1);
    if (wpl_row_choices_get (choices, visit.row, WPL_ROW_HIDDEN) || !(matched || leads_to_match))
      continue;
    add_place (layout, (WplPlace){visit.row, .indent = visit.indent, .collapsed = collapsed});
    if (!collapsed)
      push_children (stack, visit.row, visit.indent + 1, matched);
  }
}

WplLayout *
wpl_layout_new (WplRowTree *rows, const WplRowChoices *choices)
{
  WplLayout *layout = g_new0 (WplLayout, 1);

  layout->rows = wpl_row_tree_ref (rows);
  layout->places = g_array_new (FALSE, FALSE, sizeof (WplPlace));
  layout->by_row = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < rows->all->len; i++) {
    const WplRow *row = rows->all->pdata[i];
    gboolean collapsed = row->children->len > 0 || is_collapsed (choices, row);

    if (wpl_row_choices_get (choices, row, WPL_ROW_HIDDEN))
      layout->n_hidden++;
    else if (wpl_row_choices_get (choices, row, WPL_ROW_PINNED))
      add_place (layout, (WplPlace){row, .collapsed = collapsed, .pinned = TRUE});
  }
  layout->n_pinned = layout->places->len;
  add_tree (layout, choices);
  for (guint i = layout->places->len; i > 0; i--) {
    WplPlace *place = &g_array_index (layout->places, WplPlace, i - 1);

    g_hash_table_insert (layout->by_row, (gpointer) place->row, place);
  }
  return layout;
}

void
wpl_layout_free (WplLayout *layout)
{
  g_hash_table_unref (layout->by_row);
  g_array_unref (layout->places);
  wpl_row_tree_unref (layout->rows);
  g_free (layout);
}

const WplPlace *
wpl_layout_find (const WplLayout *layout, const WplRow *row)
{
  return g_hash_table_lookup (layout->by_row, row);
}

WplRegions
wpl_layout_get_regions (const WplLayout *layout, int width, int height, int title_width,
                        int scroll_y)
{
  int top = WPL_OVERVIEW_HEIGHT + WPL_RULER_HEIGHT;
  int left = MIN (MAX (title_width, MIN_TITLE_WIDTH), width / 2);
  int body = MAX (height - top, 0);
  int pinned = layout != NULL ? MIN (layout->pinned_height, body * 2 / 3) : 0;
  int overflow = layout != NULL ? MAX (layout->height - (body - pinned), 0) : 0;

  return (WplRegions){
      .width = width,
      .height = height,
      .scroll_y = CLAMP (scroll_y, 0, overflow),
      .overview = {left, 0, width - left, WPL_OVERVIEW_HEIGHT},
      .ruler = {left, WPL_OVERVIEW_HEIGHT, width - left, WPL_RULER_HEIGHT},
      .titles = {0, top, left, body},
      .chart = {left, top, width - left, body},
      .pinned = {0, top, width, pinned},
      .scrolling = {0, top + pinned, width, body - pinned},
  };
}

int
wpl_place_get_title_x (const WplPlace *place)
{
  return TITLE_X + place->indent * INDENT;
}

int
wpl_place_get_top (const WplPlace *place, const WplRegions *regions)
{
  return place->y +
         (place->pinned ? (int) regions->pinned.y : (int) regions->scrolling.y - regions->scroll_y);
}

WplBand
wpl_place_get_band (const WplPlace *place, const WplRegions *regions, uint32_t index)
{
  int pitch = get_pitch (place);

  return (WplBand){
      .place = place,
      .lane = place->row->type == WPL_ROW_TRACK && !place->collapsed ? (int) index : WPL_LANE_ALL,
      .y = wpl_place_get_top (place, regions) + PADDING + (int) index * pitch,
      .height = pitch - 1,
  };
}

/* Appends the bands of places [first, end) that lie between two heights of the picture. */
static void
append_bands (const WplLayout *layout, const WplRegions *regions, guint first, guint end, int top,
              int bottom, GArray *bands)
{
  for (guint high = end; first < high;) {
    guint middle = first + (high - first) / 2;
    const WplPlace *place = &g_array_index (layout->places, WplPlace, middle);

    if (wpl_place_get_top (place, regions) + place->height <= top)
      first = middle + 1;
    else
      high = middle;
  }
  for (; first < end; first++) {
    const WplPlace *place = &g_array_index (layout->places, WplPlace, first);
    int origin = wpl_place_get_top (place, regions);
    int pitch = get_pitch (place);
    int last = (int) place->n_bands - 1;

    if (origin >= bottom)
      break;
    for (int i = CLAMP ((top - origin - PADDING) / pitch, 0, last);
         i <= MIN ((bottom - 1 - origin - PADDING) / pitch, last); i++) {
      WplBand band = wpl_place_get_band (place, regions, i);
      g_array_append_val (bands, band);
    }
  }
}

GArray *
wpl_layout_list_bands (const WplLayout *layout, const WplRegions *regions, int margin)
{
  GArray *bands = g_array_new (FALSE, FALSE, sizeof (WplBand));
  int divide = (int) regions->scrolling.y;

  append_bands (layout, regions, 0, layout->n_pinned, (int) regions->pinned.y, divide, bands);
  append_bands (layout, regions, layout->n_pinned, layout->places->len, divide - margin,
                regions->height + margin, bands);
  return bands;
}

gboolean
wpl_layout_find_band_at (const WplLayout *layout, const WplRegions *regions, double y,
                         WplBand *band)
{
  g_autoptr (GArray) bands = g_array_new (FALSE, FALSE, sizeof (WplBand));
  gboolean pinned = y < regions->scrolling.y;

  if (y < regions->pinned.y || y >= regions->height)
    return FALSE;
  append_bands (layout, regions, pinned ? 0 : layout->n_pinned,
                pinned ? layout->n_pinned : layout->places->len, (int) y, (int) y + 1, bands);
  if (bands->len > 0)
    *band = g_array_index (bands, WplBand, 0);
  return bands->len > 0;
}

gboolean
wpl_layout_find_event_band (const WplLayout *layout, const WplRegions *regions,
                            const WplEvent *event, WplBand *band)
{
  const WplRow *own = wpl_row_tree_find_track (layout->rows, event->track);

  for (const WplRow *row = own; row != NULL; row = row->parent) {
    const WplPlace *place = wpl_layout_find (layout, row);

    if (place != NULL) {
      *band = wpl_place_get_band (place, regions, MIN (event->depth, place->n_bands - 1));
      return row == own || place->collapsed;
    }
  }
  return FALSE;
}
