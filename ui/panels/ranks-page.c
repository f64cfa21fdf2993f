#include "ui/panels/ranks-page.h"

#include <glib/gi18n.h>

#include "analysis/ranks/ranks.h"
#include "base/text.h"
#include "ui/panels/table-view.h"
#include "ui/panels/watch.h"

enum {
  TABLE_TIMES,
  TABLE_CLOCKS
};

struct _WplRanksPage {
  GtkBox parent_instance;
  GtkLabel *verdict;
  GtkWidget *show_button;
  GtkDropDown *chooser;
  WplTableView *view;
  WplWatch watch;
  WplRanks *ranks; /* NULL before the first answer */
  WplFilter scope; /* of `ranks` */
};

G_DEFINE_FINAL_TYPE (WplRanksPage, wpl_ranks_page, GTK_TYPE_BOX)

static gpointer
compare (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  const WplFilter *scope = input;

  return wpl_ranks_new (trace, scope->start_ns, scope->end_ns, cancellable);
}

static void
show_table (WplRanksPage *self)
{
  if (self->ranks == NULL)
    return;

  gboolean wants_clocks = gtk_drop_down_get_selected (self->chooser) == TABLE_CLOCKS;
  g_autoptr (WplTable) table = wants_clocks ? wpl_ranks_build_clock_table (self->ranks)
                                            : wpl_ranks_build_table (self->ranks);

  wpl_sheet_set_empty_text (wpl_table_view_get_sheet (self->view),
                            wants_clocks ? _ ("One Clock") : _ ("No Ranks"),
                            wants_clocks ? _ ("These ranks were recorded into one file.")
                                         : _ ("No process ran a kernel or communicated."));
  wpl_table_view_set_table (self->view, table, &self->scope);
}

static void
show (gpointer owner, WplTrace *trace, gpointer input, gpointer result)
{
  WplRanksPage *self = owner;
  g_autofree char *verdict = wpl_ranks_describe (result);
  g_autofree char *safe = wpl_text_make_safe (verdict);

  wpl_watch_finish (&self->watch);
  g_clear_pointer (&self->ranks, wpl_ranks_free);
  self->ranks = result;
  self->scope = *(const WplFilter *) input;
  gtk_label_set_text (self->verdict, safe);
  gtk_widget_set_visible (self->show_button, self->ranks->straggler != NULL);
  show_table (self);
}

static void
ask (gpointer panel)
{
  static const WplJobType type = {compare, show, g_free, (GDestroyNotify) wpl_ranks_free};
  WplRanksPage *self = panel;
  WplFilter scope = wpl_document_get_scope (self->watch.document);

  wpl_watch_run (&self->watch, &type, g_memdup2 (&scope, sizeof scope));
}

static void
select_rank (WplRanksPage *self, const WplRank *rank)
{
  wpl_document_select_row (self->watch.document, &(WplDocumentRow){.process = rank->process});
}

static void
show_worst_wait (WplRanksPage *self, const WplRank *rank)
{
  int64_t margin_ns = (rank->worst_end_ns - rank->worst_start_ns) / 2;

  select_rank (self, rank);
  if (rank->late_ns > 0)
    wpl_document_show_span (self->watch.document, rank->worst_start_ns - margin_ns,
                            rank->worst_end_ns + margin_ns);
  else
    wpl_document_show_message (self->watch.document, _ ("No rank waited for this one"));
}

static const WplRank *
get_rank (WplRanksPage *self, guint row)
{
  return wpl_table_get_row_data (wpl_table_view_get_table (self->view), row);
}

static void
on_row_chosen (WplRanksPage *self, guint row)
{
  if (row != GTK_INVALID_LIST_POSITION)
    select_rank (self, get_rank (self, row));
}

static void
on_row_activated (WplRanksPage *self, guint row)
{
  show_worst_wait (self, get_rank (self, row));
}

static void
on_show_clicked (WplRanksPage *self)
{
  show_worst_wait (self, self->ranks->straggler);
}

static void
on_range_changed (WplRanksPage *self)
{
  wpl_watch_invalidate (&self->watch);
}

static void
update_visibility (WplRanksPage *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self),
                          wpl_trace_has_ranks (wpl_document_get_trace (self->watch.document)));
}

static void
wpl_ranks_page_dispose (GObject *object)
{
  WplRanksPage *self = WPL_RANKS_PAGE (object);

  wpl_watch_clear (&self->watch);
  g_clear_pointer (&self->ranks, wpl_ranks_free);
  G_OBJECT_CLASS (wpl_ranks_page_parent_class)->dispose (object);
}

static void
wpl_ranks_page_class_init (WplRanksPageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wpl_ranks_page_dispose;
}

static void
wpl_ranks_page_init (WplRanksPage *self)
{
  GtkBox *banner = g_object_new (GTK_TYPE_BOX, "spacing", 12, "margin-start", 12, "margin-end", 6,
                                 "margin-top", 6, "margin-bottom", 6, NULL);

  self->verdict = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "wrap", TRUE,
                                "wrap-mode", PANGO_WRAP_WORD_CHAR, "lines", 3, "ellipsize",
                                PANGO_ELLIPSIZE_END, "selectable", TRUE, "can-focus", FALSE, NULL);
  self->show_button = g_object_new (
      GTK_TYPE_BUTTON, "label", _ ("Show"), "valign", GTK_ALIGN_CENTER, "visible", FALSE,
      "tooltip-text", _ ("Show the longest wait for this rank on the timeline"), NULL);
  self->chooser = GTK_DROP_DOWN (
      gtk_drop_down_new_from_strings ((const char *[]){_ ("Times"), _ ("Clocks"), NULL}));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chooser), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Table"), -1);
  gtk_box_append (banner, GTK_WIDGET (self->verdict));
  gtk_box_append (banner, self->show_button);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (banner));
  g_signal_connect_swapped (self->show_button, "clicked", G_CALLBACK (on_show_clicked), self);
  g_signal_connect_swapped (self->chooser, "notify::selected", G_CALLBACK (show_table), self);
}

GtkWidget *
wpl_ranks_page_new (WplDocument *document)
{
  WplRanksPage *self =
      g_object_new (WPL_TYPE_RANKS_PAGE, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->view = wpl_table_view_new (document);
  gtk_widget_set_vexpand (GTK_WIDGET (self->view), TRUE);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->view));

  WplSheet *sheet = wpl_table_view_get_sheet (self->view);

  wpl_sheet_set_controls (sheet, GTK_WIDGET (self->chooser));
  wpl_watch_init (&self->watch, self, document, wpl_sheet_get_spinner (sheet), ask);
  g_signal_connect_object (document, "range-changed", G_CALLBACK (on_range_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "trace-changed", G_CALLBACK (update_visibility), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->view, "row-chosen", G_CALLBACK (on_row_chosen), self);
  g_signal_connect_swapped (self->view, "row-activated", G_CALLBACK (on_row_activated), self);
  update_visibility (self);
  return GTK_WIDGET (self);
}
