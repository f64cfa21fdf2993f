#include "ui/kernel/picker.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "ui/dialogs.h"
#include "ui/panels/sheet.h"

#define MIN_FOR_SEARCH 9
#define MAX_ROWS 100 /* the search reaches the rest */
#define MAX_LIST_PX 340
#define MAX_LABEL_CHARS 34
#define MAX_ROW_CHARS 56
#define MAX_TITLE_CELLS 400

typedef struct {
  char *title;
  char *detail;
  guint kind;
  guint id;
} Choice;

struct _WplPicker {
  AdwBin parent_instance;
  GtkLabel *label;
  GtkPopover *popover;
  GtkEditable *search;
  GtkListBox *list;
  GArray *choices;
};

enum {
  OPENING,
  PICKED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WplPicker, wpl_picker, ADW_TYPE_BIN)

static char *
make_showable (const char *text)
{
  g_autofree char *safe = wpl_text_make_safe (text != NULL ? text : "");

  return wpl_text_ellipsize (safe, MAX_TITLE_CELLS);
}

static void
clear_choice (gpointer data)
{
  Choice *choice = data;

  g_free (choice->title);
  g_free (choice->detail);
}

static GtkWidget *
new_label (const char *text, int max_chars)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                       PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", max_chars, NULL);
}

static void
add_row (WplPicker *self, guint index)
{
  const Choice *choice = &g_array_index (self->choices, Choice, index);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *detail = new_label (choice->detail, MAX_ROW_CHARS);

  gtk_widget_set_css_classes (detail, (const char *[]){"caption", "dim-label", NULL});
  gtk_widget_set_visible (detail, *choice->detail != '\0');
  gtk_box_append (GTK_BOX (box), new_label (choice->title, MAX_ROW_CHARS));
  gtk_box_append (GTK_BOX (box), detail);
  g_object_set_data (G_OBJECT (box), "choice", GUINT_TO_POINTER (index));
  gtk_list_box_append (self->list, box);
}

static void
list_matches (WplPicker *self)
{
  g_autofree char *text = g_utf8_casefold (gtk_editable_get_text (self->search), -1);
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  wpl_list_box_clear (self->list);
  for (guint i = 0, n_rows = 0; i < self->choices->len && n_rows < MAX_ROWS; i++) {
    if (wpl_words_match ((const char *const *) words,
                         g_array_index (self->choices, Choice, i).title)) {
      add_row (self, i);
      n_rows++;
    }
  }
}

static void
prepare (GtkMenuButton *button, gpointer data)
{
  WplPicker *self = data;

  g_array_set_size (self->choices, 0);
  gtk_editable_set_text (self->search, "");
  g_signal_emit (self, signals[OPENING], 0);
  gtk_widget_set_visible (GTK_WIDGET (self->search), self->choices->len >= MIN_FOR_SEARCH);
  list_matches (self);
}

static void
pick (WplPicker *self, GtkListBoxRow *row)
{
  gpointer index = g_object_get_data (G_OBJECT (gtk_list_box_row_get_child (row)), "choice");
  const Choice *choice = &g_array_index (self->choices, Choice, GPOINTER_TO_UINT (index));

  gtk_popover_popdown (self->popover);
  g_signal_emit (self, signals[PICKED], 0, choice->kind, choice->id);
}

static void
pick_first (WplPicker *self)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->list, 0);

  if (row != NULL)
    pick (self, row);
}

void
wpl_picker_set_label (WplPicker *self, const char *label)
{
  g_autofree char *text = make_showable (label);

  gtk_label_set_text (self->label, text);
}

void
wpl_picker_add (WplPicker *self, const char *title, const char *detail, guint kind, guint id)
{
  Choice choice = {make_showable (title), make_showable (detail), kind, id};

  g_array_append_val (self->choices, choice);
}

static void
wpl_picker_finalize (GObject *object)
{
  g_array_unref (WPL_PICKER (object)->choices);
  G_OBJECT_CLASS (wpl_picker_parent_class)->finalize (object);
}

static void
wpl_picker_class_init (WplPickerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_picker_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "picker");
  signals[OPENING] = g_signal_new ("opening", WPL_TYPE_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[PICKED] = g_signal_new ("picked", WPL_TYPE_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
}

static void
wpl_picker_init (WplPicker *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkMenuButton *button;

  self->choices = g_array_new (FALSE, FALSE, sizeof (Choice));
  g_array_set_clear_func (self->choices, clear_choice);
  self->label = GTK_LABEL (new_label ("", MAX_LABEL_CHARS));
  self->search =
      g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("Filter by name"), NULL);
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  self->popover = g_object_new (GTK_TYPE_POPOVER, "child", box, "has-arrow", FALSE, "halign",
                                GTK_ALIGN_START, NULL);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->search));
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list, "hscrollbar-policy",
                                GTK_POLICY_NEVER, "propagate-natural-width", TRUE,
                                "propagate-natural-height", TRUE, "max-content-height", MAX_LIST_PX,
                                NULL));

  button = g_object_new (GTK_TYPE_MENU_BUTTON, "child", self->label, "always-show-arrow", TRUE,
                         "popover", self->popover, NULL);
  gtk_menu_button_set_create_popup_func (button, prepare, self, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (button));
  g_object_connect (self->search, "swapped-signal::changed", list_matches, self,
                    "swapped-signal::activate", pick_first, self, "swapped-signal::stop-search",
                    gtk_popover_popdown, self->popover, NULL);
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (pick), self);
}
