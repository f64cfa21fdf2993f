#include "ui/panels/fact-list.h"

#include <glib/gi18n.h>

#include "base/text.h"

/* A title and a value that are wider than this together go on two lines. */
#define ONE_LINE_CELLS 34
/* Laying out more would stall the window. A copy is whole. */
#define MAX_SHOWN_CELLS 4000

/* Letters, so that the shape of a whole list is a string. */
typedef enum {
  SHAPE_HIDDEN = 0,
  SHAPE_HEADING = 'h',
  SHAPE_NOTE = 'n',
  SHAPE_FACT = 'f',
  SHAPE_METER = 'm',
  SHAPE_LINK = 'l',
} Shape;

typedef struct {
  GtkWidget *row;
  GtkWidget *box;
  GtkLabel *title;
  GtkLabel *value;
  GtkProgressBar *meter;
  WplFactExtra extra;
  char *copied;
} Line;

struct _WplFactList {
  GtkBox parent_instance;
  WplDocument *document;
  char *shapes;
  GPtrArray *lines;
};

G_DEFINE_FINAL_TYPE (WplFactList, wpl_fact_list, GTK_TYPE_BOX)

static void
line_free (gpointer data)
{
  Line *line = data;

  g_free (line->copied);
  g_free (line);
}

static Shape
get_shape (const WplDescription *description, guint index)
{
  const WplReportItem *item = wpl_report_get_item (description->report, index);

  if (item->kind == WPL_REPORT_HEADING)
    return SHAPE_HEADING;
  if (item->kind == WPL_REPORT_NOTE)
    return SHAPE_NOTE;
  if (item->kind != WPL_REPORT_FACT || item->text == NULL)
    return SHAPE_HIDDEN;
  if (wpl_description_get_extra (description, index)->is_link)
    return SHAPE_LINK;
  return item->value.type == WPL_VALUE_PERCENT ? SHAPE_METER : SHAPE_FACT;
}

static void
copy_line (WplFactList *self, const Line *line)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), line->copied);
  wpl_document_show_message (self->document, _ ("Copied to the clipboard"));
}

static void
on_row_activated (WplFactList *self, GObject *row)
{
  const Line *line = g_object_get_data (row, "line");
  WplEvent target = line->extra.target;

  if (line->extra.is_link)
    wpl_document_show_event (self->document, &target);
  else
    copy_line (self, line);
}

static const Line *
find_line (WplFactList *self, GtkWidget *inside)
{
  GtkWidget *row = inside != NULL ? gtk_widget_get_ancestor (inside, GTK_TYPE_LIST_BOX_ROW) : NULL;

  return row != NULL && gtk_widget_is_ancestor (row, GTK_WIDGET (self))
             ? g_object_get_data (G_OBJECT (row), "line")
             : NULL;
}

static const Line *
find_focused_line (WplFactList *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));

  return root != NULL ? find_line (self, gtk_root_get_focus (root)) : NULL;
}

static gboolean
copy_focused (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  const Line *line = find_focused_line (WPL_FACT_LIST (widget));

  if (line != NULL)
    copy_line (WPL_FACT_LIST (widget), line);
  return line != NULL;
}

static void
on_right_click (WplFactList *self, int n_presses, double x, double y)
{
  const Line *line = find_line (self, gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT));

  if (line != NULL)
    copy_line (self, line);
}

/* The arrow keys go on from one card to the next. */
static gboolean
on_keynav_failed (GtkWidget *card, GtkDirectionType direction)
{
  if (direction != GTK_DIR_UP && direction != GTK_DIR_DOWN)
    return FALSE;
  return gtk_widget_child_focus (GTK_WIDGET (gtk_widget_get_root (card)),
                                 direction == GTK_DIR_UP ? GTK_DIR_TAB_BACKWARD
                                                         : GTK_DIR_TAB_FORWARD);
}

static GtkLabel *
append_label (GtkWidget *box, const char *style)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

  gtk_widget_add_css_class (label, style);
  gtk_box_append (GTK_BOX (box), label);
  return GTK_LABEL (label);
}

static GtkListBox *
append_card (WplFactList *self)
{
  GtkWidget *card = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_add_css_class (card, "boxed-list");
  g_signal_connect_swapped (card, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect (card, "keynav-failed", G_CALLBACK (on_keynav_failed), NULL);
  gtk_box_append (GTK_BOX (self), card);
  return GTK_LIST_BOX (card);
}

static void
build_row (Line *line, Shape shape)
{
  g_autoptr (PangoAttrList) no_hyphens = pango_attr_list_new ();

  line->box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  line->title = append_label (line->box, shape == SHAPE_LINK ? "accent" : "dim-label");
  g_object_set (line->title, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "hexpand", TRUE, NULL);
  if (shape == SHAPE_METER) {
    line->meter = g_object_new (GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    gtk_box_append (GTK_BOX (line->box), GTK_WIDGET (line->meter));
  }
  line->value = append_label (line->box, "numeric");
  /* A hyphen at a line break would read as part of a name. */
  pango_attr_list_insert (no_hyphens, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (line->value, no_hyphens);
  if (shape == SHAPE_METER)
    g_object_set (line->value, "width-chars", 5, NULL);
  if (shape == SHAPE_LINK)
    gtk_box_append (GTK_BOX (line->box), gtk_image_new_from_icon_name ("go-next-symbolic"));

  line->row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", line->box, NULL);
  g_object_set_data (G_OBJECT (line->row), "line", line);
}

static void
remove_last_line (WplFactList *self)
{
  const Line *line = g_ptr_array_index (self->lines, self->lines->len - 1);
  GtkWidget *last = gtk_widget_get_last_child (GTK_WIDGET (self));

  if (line->row != NULL && gtk_widget_get_prev_sibling (line->row) != NULL)
    gtk_list_box_remove (GTK_LIST_BOX (last), line->row);
  else
    gtk_box_remove (GTK_BOX (self), last);
  g_ptr_array_remove_index (self->lines, self->lines->len - 1);
}

static void
reshape (WplFactList *self, const char *shapes)
{
  const Line *focused = find_focused_line (self);
  gboolean lost_focus = FALSE;
  guint n_kept = 0;

  while (n_kept < self->lines->len && self->shapes[n_kept] == shapes[n_kept])
    n_kept++;
  while (self->lines->len > n_kept) {
    lost_focus |= g_ptr_array_index (self->lines, self->lines->len - 1) == focused;
    remove_last_line (self);
  }
  g_free (self->shapes);
  self->shapes = g_strdup (shapes);

  GtkWidget *last = gtk_widget_get_last_child (GTK_WIDGET (self));
  GtkListBox *card = GTK_IS_LIST_BOX (last) ? GTK_LIST_BOX (last) : NULL;
  for (const char *shape = shapes + n_kept; *shape != '\0'; shape++) {
    Line *line = g_new0 (Line, 1);

    g_ptr_array_add (self->lines, line);
    if (*shape == SHAPE_HEADING || *shape == SHAPE_NOTE) {
      line->title = append_label (GTK_WIDGET (self), *shape == SHAPE_HEADING ? "heading" : "note");
      gtk_label_set_wrap (line->title, TRUE);
      card = NULL;
    } else {
      card = card != NULL ? card : append_card (self);
      build_row (line, (Shape) *shape);
      gtk_list_box_append (card, line->row);
    }
  }
  for (guint i = 0; lost_focus && i < self->lines->len; i++) {
    const Line *line = g_ptr_array_index (self->lines, i);

    lost_focus = line->row == NULL || !gtk_widget_grab_focus (line->row);
  }
}

static char *
choose_tooltip (const Line *line, const WplReportItem *item, const char *title, gboolean may_be_cut)
{
  g_autoptr (GString) text = g_string_new (may_be_cut ? title : NULL);

  if (line->extra.hint != NULL)
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", line->extra.hint);
  if (!line->extra.is_link &&
      (item->value.type == WPL_VALUE_DURATION || item->value.type == WPL_VALUE_TIME))
    g_string_append_printf (text, "%s%lld ns", text->len > 0 ? "\n" : "",
                            (long long) item->value.integer);
  else if (item->value.type == WPL_VALUE_BYTES)
    g_string_append_printf (text, "%s%lld B", text->len > 0 ? "\n" : "",
                            (long long) item->value.integer);
  g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "",
                          line->extra.is_link ? _ ("Click to show; right-click to copy")
                                              : _ ("Click to copy"));
  return g_strdup (text->str);
}

static void
fill_row (Line *line, const WplReportItem *item, const char *title)
{
  g_autofree char *whole = wpl_value_format (item->value, NULL);
  g_autofree char *value = wpl_text_ellipsize (whole, MAX_SHOWN_CELLS);
  gboolean is_long = wpl_text_get_width (title) + wpl_text_get_width (value) > ONE_LINE_CELLS;
  gboolean is_stacked = is_long && item->value.type == WPL_VALUE_TEXT;
  g_autofree char *tooltip = choose_tooltip (
      line, item, title, is_long && (!is_stacked || strlen (title) > ONE_LINE_CELLS));
  g_autofree char *spoken = g_strdup_printf ("%s: %s", title, value);

  g_object_set (line->box, "orientation",
                is_stacked ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL, "spacing",
                is_stacked ? 1 : 8, NULL);
  g_object_set (line->value, "label", value, "wrap", is_stacked, "xalign", is_stacked ? 0.0 : 1.0,
                NULL);
  if (line->meter != NULL)
    gtk_progress_bar_set_fraction (line->meter, CLAMP (item->value.number, 0, 1));
  gtk_widget_set_tooltip_text (line->row, tooltip);
  gtk_accessible_update_property (GTK_ACCESSIBLE (line->row), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken,
                                  -1);

  g_free (line->copied);
  line->copied = g_strdup (line->extra.is_link ? item->text : whole);
}

void
wpl_fact_list_show (WplFactList *self, const WplDescription *description, guint first, guint end)
{
  g_autoptr (GString) shapes = g_string_new (NULL);
  guint next = 0;

  for (guint i = first; i < end; i++)
    if (get_shape (description, i) != SHAPE_HIDDEN)
      g_string_append_c (shapes, (char) get_shape (description, i));
  reshape (self, shapes->str);

  for (guint i = first; i < end; i++) {
    const WplReportItem *item = wpl_report_get_item (description->report, i);
    g_autofree char *safe = NULL;
    g_autofree char *title = NULL;
    Line *line;

    if (get_shape (description, i) == SHAPE_HIDDEN)
      continue;
    line = g_ptr_array_index (self->lines, next++);
    line->extra = *wpl_description_get_extra (description, i);
    safe = wpl_text_make_safe (item->text);
    title = wpl_text_ellipsize (safe, MAX_SHOWN_CELLS / 10);
    gtk_label_set_text (line->title, title);
    if (line->row != NULL)
      fill_row (line, item, title);
  }
}

void
wpl_fact_list_set_document (WplFactList *self, WplDocument *document)
{
  g_set_object (&self->document, document);
}

static void
wpl_fact_list_finalize (GObject *object)
{
  WplFactList *self = WPL_FACT_LIST (object);

  g_clear_object (&self->document);
  g_free (self->shapes);
  g_ptr_array_unref (self->lines);
  G_OBJECT_CLASS (wpl_fact_list_parent_class)->finalize (object);
}

static void
wpl_fact_list_class_init (WplFactListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_fact_list_finalize;
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_c, GDK_CONTROL_MASK, copy_focused,
                                NULL);
}

static void
wpl_fact_list_init (WplFactList *self)
{
  GtkGesture *click = gtk_gesture_click_new ();

  self->lines = g_ptr_array_new_with_free_func (line_free);
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "facts");
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_right_click), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
}
