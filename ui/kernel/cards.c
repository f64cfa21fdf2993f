#include "ui/kernel/cards.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/units.h"
#include "ui/kernel/chart-view.h"
#include "ui/parts.h"

#define N_HOT_LINES 4
#define MIN_HEAT 0.02

static GtkWidget *
add_box (GtkWidget *parent, GtkOrientation orientation, int spacing)
{
  GtkWidget *box = gtk_box_new (orientation, spacing);

  gtk_box_append (GTK_BOX (parent), box);
  return box;
}

static GtkWidget *
add_card (WplCardGrid *grid, const char *title, gboolean is_wide)
{
  GtkWidget *card = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_widget_add_css_class (card, "card");
  gtk_widget_add_css_class (card, "kernel-card");
  if (is_wide)
    gtk_widget_add_css_class (card, "wide");
  wpl_box_add_paragraph (card, title, "heading");
  wpl_card_grid_append (grid, card);
  return card;
}

static void
add_spot (GtkWidget *parent, const WplKernelCode *code, const WplCodeSpot *spot, gboolean with_heat)
{
  guint index = (guint) (spot - (const WplCodeSpot *) wpl_kernel_code_get_spots (code)->data);
  g_autofree char *place = wpl_kernel_code_dup_place (code, spot);
  g_autofree char *text = wpl_kernel_code_dup_text (code, spot);
  g_autofree char *heat = with_heat ? wpl_format_percent (spot->heat) : NULL;
  GtkWidget *button = gtk_button_new ();
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10);

  gtk_label_set_width_chars (GTK_LABEL (wpl_box_add_figure (line, heat, NULL)), 5);
  gtk_label_set_ellipsize (GTK_LABEL (wpl_box_add_figure (line, place, "place")),
                           PANGO_ELLIPSIZE_START);
  gtk_label_set_max_width_chars (GTK_LABEL (wpl_box_add_line (line, text, "monospace")), 1);
  gtk_button_set_child (GTK_BUTTON (button), line);
  gtk_widget_add_css_class (button, "spot");
  gtk_widget_set_tooltip_text (button, _ ("Show in the Source"));
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "u", index);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "kernel.show-spot");
  gtk_box_append (GTK_BOX (parent), button);
}

static void
add_fault (GtkWidget *card, const WplKernelPage *page, const WplKernelFault *fault)
{
  GtkWidget *box = add_box (card, GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *head = add_box (box, GTK_ORIENTATION_HORIZONTAL, 8);

  gtk_widget_add_css_class (box, "fault");
  wpl_box_add_paragraph (head, fault->title, "heading");
  if (isfinite (fault->gain)) {
    g_autofree char *gain = g_strdup_printf (_ ("Could save about %.0f%%"), 100 * fault->gain);

    g_object_set (
        wpl_box_add_figure (head, gain, "gain"), "valign", GTK_ALIGN_START, "tooltip-text",
        _ ("Of this kernel’s time. It is estimated from the counters, not measured."), NULL);
  }
  wpl_box_add_paragraph (box, fault->evidence, "dim-label");
  wpl_box_add_paragraph (box, fault->advice, NULL);
  if (fault->spot != NULL)
    add_spot (box, page->profile->code, fault->spot, FALSE);
}

static void
add_verdict (WplCardGrid *grid, const WplKernelPage *page)
{
  const WplVerdict *verdict = page->verdict;
  GtkWidget *card = add_card (grid, NULL, TRUE);

  gtk_widget_add_css_class (card, "verdict");
  wpl_box_add_paragraph (card, verdict->title, "title-2");
  wpl_box_add_paragraph (card, verdict->evidence, "dim-label");
  wpl_box_add_paragraph (card, verdict->advice, NULL);
  wpl_box_add_paragraph (card, verdict->caveat, "caveat");
  for (guint i = 0; i < verdict->faults->len; i++)
    add_fault (card, page, &g_array_index (verdict->faults, WplKernelFault, i));
  for (guint i = 0; i < page->notes->len; i++)
    wpl_box_add_paragraph (card, page->notes->pdata[i],
                           i == 0 ? "caption dim-label ruled" : "caption dim-label");
}

static void
add_hot_lines (WplCardGrid *grid, const WplKernelCode *code)
{
  GtkWidget *list;

  if (code == NULL || code->lines->len == 0)
    return;
  list = add_card (grid, _ ("Hottest lines"), TRUE);
  wpl_box_add_paragraph (
      list,
      code->total.costs[WPL_COST_SAMPLES] > 0
          ? _ ("Where the warps spent their time. A wait for data counts on the line that "
               "uses it.")
          : _ ("By executed instructions, since the trace has no samples of time."),
      "dim-label");
  list = add_box (list, GTK_ORIENTATION_VERTICAL, 4);
  for (guint i = 0; i < MIN (code->lines->len, N_HOT_LINES); i++)
    if (i == 0 || g_array_index (code->lines, WplCodeSpot, i).heat >= MIN_HEAT)
      add_spot (list, code, &g_array_index (code->lines, WplCodeSpot, i), TRUE);
  if (g_array_index (code->files, WplCodeFile, 0).text == NULL)
    wpl_box_add_paragraph (list,
                           _ ("The trace lacks their text. Choose a line to locate its file."),
                           "caption dim-label");
}

static void
add_figures (WplCardGrid *grid, const WplKernelPage *page, const WplKernelCard *content)
{
  GtkWidget *card =
      add_card (grid, content->title,
                content->chart == WPL_CHART_STALLS || content->chart == WPL_CHART_OCCUPANCY_CURVES);
  GtkWidget *list = NULL;

  wpl_box_add_paragraph (card, content->sentence, "dim-label");
  if (content->chart != WPL_CHART_NONE)
    gtk_box_append (GTK_BOX (card), wpl_chart_view_new (page, content));
  for (guint i = 0; i < content->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (content->rows, WplKernelRow, i);
    GtkWidget *line;

    if (row->is_charted)
      continue;
    list = list != NULL ? list : add_box (card, GTK_ORIENTATION_VERTICAL, 5);
    line = add_box (list, GTK_ORIENTATION_HORIZONTAL, 10);
    gtk_widget_set_tooltip_text (line, row->hint);
    wpl_box_add_paragraph (line, row->label, NULL);
    wpl_box_add_figure (line, row->change, "caption dim-label");
    wpl_box_add_figure (line, row->text, row->is_at_fault ? "at-fault" : NULL);
  }
  wpl_box_add_paragraph (card, content->remark, "caption dim-label");
}

gboolean
wpl_cards_fill (WplCardGrid *grid, const WplKernelPage *page, WplKernelTopic topic)
{
  wpl_card_grid_clear (grid);
  if (topic == WPL_TOPIC_SUMMARY)
    add_verdict (grid, page);
  for (guint i = 0; i < page->cards->len; i++) {
    const WplKernelCard *card = page->cards->pdata[i];

    if (card->topic == topic)
      add_figures (grid, page, card);
  }
  if (topic == WPL_TOPIC_SUMMARY)
    add_hot_lines (grid, page->profile->code);
  return gtk_widget_get_first_child (GTK_WIDGET (grid)) != NULL;
}
