#include "ui/advice/breakdown-view.h"

#include <glib/gi18n.h>

#include "base/compare.h"
#include "base/units.h"
#include "render/breakdown-bar.h"
#include "render/chart-private.h"
#include "ui/dialogs.h"
#include "ui/parts.h"

#define BAR_HEIGHT_PX 26
#define SWATCH_PX 12
#define LEGEND_WIDTH_PX 310

static const char *const explanations[WPL_N_SPENT] = {
    [WPL_SPENT_COMPUTE] = N_ ("A kernel was running."),
    [WPL_SPENT_COMMUNICATION] = N_ ("Only collectives were running, with no compute beside them."),
    [WPL_SPENT_COPIES] = N_ ("Only copies and memsets were running, with no kernel beside them."),
    [WPL_SPENT_START_UP] = N_ ("The first kernel had not been launched yet."),
    [WPL_SPENT_HOST] = N_ ("The program was busy on the CPU, and made no CUDA call."),
    [WPL_SPENT_LAUNCH] = N_ ("Work was being launched, and had not reached the GPU yet."),
    [WPL_SPENT_SYNC] = N_ ("The program was still returning from a wait for the GPU."),
    [WPL_SPENT_COPY_CALLS] = N_ ("The driver was preparing or finishing a copy."),
    [WPL_SPENT_ALLOCATION] = N_ ("The program was allocating or releasing memory."),
    [WPL_SPENT_MODULES] = N_ ("The driver was loading or compiling kernels."),
    [WPL_SPENT_OTHER_CALLS] = N_ ("The program was in some other CUDA call."),
    [WPL_SPENT_QUEUED] = N_ ("Launched work waited for something that the trace does not show."),
    [WPL_SPENT_SHUTDOWN] = N_ ("The GPU had finished its last work."),
};

struct _WplBreakdownView {
  GtkBox parent_instance;
  GtkWidget *bar;
  GtkListBox *legend;
  WplTableView *table;

  const WplBreakdown *breakdown;
  const WplTable *blame;
  int marked; /* a WplSpent, or -1 */
};

G_DEFINE_FINAL_TYPE (WplBreakdownView, wpl_breakdown_view, GTK_TYPE_BOX)

static void
draw_bar (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  WplBreakdownView *self = data;
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (area), NULL);
  WplBreakdownLook look = {wpl_theme_get_current (), width, height, self->marked};

  if (self->breakdown != NULL)
    wpl_breakdown_bar_draw (self->breakdown, &look, cr, layout);
}

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer spent)
{
  wpl_chart_set_color (cr, wpl_spent_get_color (GPOINTER_TO_INT (spent), wpl_theme_get_current ()));
  cairo_paint (cr);
}

static int
get_spent (GtkListBoxRow *row)
{
  return row != NULL ? GPOINTER_TO_INT (g_object_get_data (G_OBJECT (row), "spent")) : -1;
}

static void
show_blame (WplBreakdownView *self)
{
  static const WplTableColumn columns[] = {
      {"label", N_ ("The GPU was idle for"), WPL_VALUE_TEXT},
      {"time_ns", N_ ("Time"), WPL_VALUE_DURATION},
      {"cause", N_ ("Cause"), WPL_VALUE_TEXT},
  };
  g_autoptr (WplTable) table = wpl_table_new ("idle", NULL, columns, G_N_ELEMENTS (columns));
  guint category = (guint) wpl_table_find_column (self->blame, "category");
  WplValue values[G_N_ELEMENTS (columns)];

  for (guint row = 0; row < wpl_table_get_n_rows (self->blame); row++) {
    if (self->marked >= 0 && !g_str_equal (wpl_table_get_value (self->blame, row, category).text,
                                           wpl_spent_get_id (self->marked)))
      continue;
    for (size_t i = 0; i < G_N_ELEMENTS (columns); i++)
      values[i] = wpl_table_get_value (self->blame, row,
                                       (guint) wpl_table_find_column (self->blame, columns[i].key));
    wpl_table_set_row_data (table, wpl_table_add_row (table, values, G_N_ELEMENTS (values)),
                            wpl_table_get_row_data (self->blame, row), NULL);
  }
  wpl_sheet_set_empty_text (
      wpl_table_view_get_sheet (self->table),
      self->marked >= 0 ? wpl_spent_get_label (self->marked) : _ ("Never Idle"),
      self->marked >= 0 ? _ (explanations[self->marked]) : _ ("The GPU always had work."));
  wpl_table_view_set_table (self->table, table, NULL);
}

static void
mark (WplBreakdownView *self, int spent)
{
  GtkListBoxRow *row = NULL;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->legend, i)) != NULL; i++)
    if (get_spent (row) == spent)
      break;
  self->marked = get_spent (row);
  gtk_list_box_select_row (self->legend, row);
  gtk_widget_queue_draw (self->bar);
  show_blame (self);
}

static void
toggle (WplBreakdownView *self, int spent)
{
  mark (self, spent == self->marked ? -1 : spent);
}

static void
on_row_activated (WplBreakdownView *self, GtkListBoxRow *row)
{
  toggle (self, get_spent (row));
}

static int
pick (WplBreakdownView *self, double x)
{
  return wpl_breakdown_bar_pick (self->breakdown, gtk_widget_get_width (self->bar), x);
}

static void
on_click (WplBreakdownView *self, int n_presses, double x, double y)
{
  toggle (self, pick (self, x));
}

static gboolean
on_query_tooltip (WplBreakdownView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  int spent = pick (self, x);

  if (spent < 0)
    return FALSE;

  g_autofree char *time = wpl_format_duration (self->breakdown->spent_ns[spent]);
  g_autofree char *text =
      g_strdup_printf ("%s, %s\n%s", wpl_spent_get_label (spent), time, _ (explanations[spent]));

  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
add_to_legend (WplBreakdownView *self, WplSpent spent)
{
  int64_t time_ns = self->breakdown->spent_ns[spent];
  g_autofree char *time = wpl_format_duration (time_ns);
  g_autofree char *share =
      wpl_format_percent ((double) time_ns / (double) self->breakdown->total_ns);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *swatch = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_PX,
                                    "content-height", SWATCH_PX, "valign", GTK_ALIGN_CENTER, NULL);
  GObject *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text",
                               _ (explanations[spent]), NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw_swatch, GINT_TO_POINTER (spent),
                                  NULL);
  wpl_widget_follow_theme (swatch);
  gtk_box_append (GTK_BOX (box), swatch);
  wpl_box_add_line (box, wpl_spent_get_label (spent), NULL);
  wpl_box_add_figure (box, time, NULL);
  gtk_label_set_width_chars (GTK_LABEL (wpl_box_add_figure (box, share, "dim-label")), 5);
  g_object_set_data (row, "spent", GINT_TO_POINTER (spent));
  gtk_list_box_append (self->legend, GTK_WIDGET (row));
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer breakdown)
{
  const int64_t *spent_ns = ((const WplBreakdown *) breakdown)->spent_ns;

  return WPL_COMPARE (spent_ns[*(const WplSpent *) b], spent_ns[*(const WplSpent *) a]);
}

void
wpl_breakdown_view_show (WplBreakdownView *self, const WplBreakdown *breakdown,
                         const WplTable *blame)
{
  WplSpent order[WPL_N_SPENT];

  self->breakdown = breakdown;
  self->blame = blame;
  for (WplSpent spent = 0; spent < WPL_N_SPENT; spent++)
    order[spent] = spent;
  g_qsort_with_data (order, WPL_N_SPENT, sizeof *order, compare_times, (gpointer) breakdown);
  wpl_list_box_clear (self->legend);
  for (int i = 0; i < WPL_N_SPENT && breakdown->spent_ns[order[i]] > 0; i++)
    add_to_legend (self, order[i]);
  mark (self, self->marked);
}

static void
wpl_breakdown_view_class_init (WplBreakdownViewClass *klass)
{
}

static void
wpl_breakdown_view_init (WplBreakdownView *self)
{
  GtkGesture *click = gtk_gesture_click_new ();

  self->marked = -1;
  self->bar = g_object_new (GTK_TYPE_DRAWING_AREA, "name", "breakdown-bar", "content-height",
                            BAR_HEIGHT_PX, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN,
                            "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->bar), draw_bar, self, NULL);
  gtk_widget_set_cursor_from_name (self->bar, "pointer");
  gtk_widget_add_controller (self->bar, GTK_EVENT_CONTROLLER (click));
  wpl_widget_follow_theme (self->bar);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_click), self);
  g_signal_connect_swapped (self->bar, "query-tooltip", G_CALLBACK (on_query_tooltip), self);

  self->legend = g_object_new (GTK_TYPE_LIST_BOX, "css-classes",
                               (const char *[]){"navigation-sidebar", "legend", NULL}, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->legend), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Where the time went"), -1);
  g_signal_connect_swapped (self->legend, "row-activated", G_CALLBACK (on_row_activated), self);
}

WplBreakdownView *
wpl_breakdown_view_new (WplDocument *document)
{
  WplBreakdownView *self =
      g_object_new (WPL_TYPE_BREAKDOWN_VIEW, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  GtkWidget *below =
      g_object_new (GTK_TYPE_BOX, "css-classes", (const char *[]){"ruled", NULL}, NULL);

  self->table = wpl_table_view_new_bare (document, NULL, NULL);
  wpl_table_view_link_sites (self->table, document, NULL);
  gtk_box_append (GTK_BOX (below),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                "width-request", LEGEND_WIDTH_PX, "hexpand", FALSE, "css-classes",
                                (const char *[]){"side", NULL}, "child", self->legend, NULL));
  gtk_box_append (GTK_BOX (below), GTK_WIDGET (self->table));
  gtk_box_append (GTK_BOX (self), self->bar);
  gtk_box_append (GTK_BOX (self), below);
  return self;
}
