#include "ui/console.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "base/units.h"
#include "ui/terminal.h"

#define MAX_LINES 5000
#define MAX_CELLS 500000
#define UPDATE_INTERVAL_MS 80
#define END_OF_INPUT "\004"

/* By WplTerminalStyle; each is legible on its background. */
static const char *const light_colors[] = {NULL,      "#c01c28", "#1b7f4c", "#8f6400",
                                           "#1a5fb4", "#813d9c", "#0a7585", NULL};
static const char *const dark_colors[] = {NULL,      "#ff7b63", "#8ff0a4", "#f8e45c",
                                          "#78aeed", "#dc8add", "#5bd6e0", NULL};

struct _WplConsole {
  GtkBox parent_instance;

  GtkTextView *view;
  GtkTextBuffer *buffer;
  GtkAdjustment *scrolling;
  GtkLabel *dropped_label;
  GtkWidget *input_bar;
  GtkEditable *input;

  WplTerminal *terminal;
  int64_t first_shown; /* the terminal's line that the buffer starts with */
  GtkTextTag *tags[WPL_TERMINAL_NOTICE + 1];
  GtkTextMark *end_mark;
  gboolean follows_end;
  guint update_source;
};

G_DEFINE_FINAL_TYPE (WplConsole, wpl_console, GTK_TYPE_BOX)

static guint input_signal;

static void
append_run (WplConsole *self, GString *text, guint style)
{
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (self->buffer, &end);
  gtk_text_buffer_insert_with_tags (self->buffer, &end, text->str, (int) text->len,
                                    self->tags[style], NULL);
  g_string_truncate (text, 0);
}

static void
append_lines (WplConsole *self, int64_t first)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint style = 0;

  for (int64_t number = first; number < wpl_terminal_get_end_line (self->terminal); number++) {
    const GArray *line = wpl_terminal_get_line (self->terminal, number);

    if (number > first)
      g_string_append_c (text, '\n');
    for (guint column = 0; column < line->len; column++) {
      WplTerminalCell cell = g_array_index (line, WplTerminalCell, column);

      if (cell.style != style)
        append_run (self, text, style);
      style = cell.style;
      g_string_append_unichar (text, cell.character);
    }
  }
  append_run (self, text, style);
}

static void
delete_lines (WplConsole *self, int64_t first, int64_t end)
{
  GtkTextIter from, to;

  gtk_text_buffer_get_iter_at_line (self->buffer, &from, (int) MIN (first, MAX_LINES));
  gtk_text_buffer_get_iter_at_line (self->buffer, &to, (int) MIN (end, MAX_LINES));
  gtk_text_buffer_delete (self->buffer, &from, &to);
}

static void
tell_of_dropped_lines (WplConsole *self)
{
  g_autofree char *count = wpl_format_count (self->first_shown);
  g_autofree char *text =
      g_strdup_printf (ngettext ("%s earlier line is not shown", "%s earlier lines are not shown",
                                 self->first_shown),
                       count);

  gtk_label_set_text (self->dropped_label, text);
  gtk_widget_set_visible (GTK_WIDGET (self->dropped_label), self->first_shown > 0);
}

static gboolean
update (gpointer data)
{
  WplConsole *self = data;
  int64_t first = wpl_terminal_get_first_line (self->terminal);
  int64_t changed = wpl_terminal_take_first_changed (self->terminal);

  self->update_source = 0;
  delete_lines (self, changed - self->first_shown, MAX_LINES);
  delete_lines (self, 0, first - self->first_shown);
  self->first_shown = first;
  append_lines (self, changed);
  tell_of_dropped_lines (self);
  if (self->follows_end)
    gtk_text_view_scroll_mark_onscreen (self->view, self->end_mark);
  return G_SOURCE_REMOVE;
}

static void
schedule_update (WplConsole *self)
{
  if (self->update_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->update_source =
        g_timeout_add_full (GDK_PRIORITY_REDRAW, UPDATE_INTERVAL_MS, update, self, NULL);
}

static void
on_scrolled (WplConsole *self, GtkAdjustment *scrolling)
{
  double end = gtk_adjustment_get_upper (scrolling) - gtk_adjustment_get_page_size (scrolling);

  if (gtk_adjustment_get_value (scrolling) >= end - 1)
    self->follows_end = TRUE;
}

/* Only the user ends the following: the view also scrolls by itself as lines come and go. */
static gboolean
on_event (WplConsole *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);
  double dx = 0, dy = 0;

  if (type == GDK_SCROLL && gdk_scroll_event_get_direction (event) == GDK_SCROLL_SMOOTH)
    gdk_scroll_event_get_deltas (event, &dx, &dy);
  else if (type == GDK_SCROLL)
    dy = gdk_scroll_event_get_direction (event) == GDK_SCROLL_UP ? -1 : 1;

  gboolean looks_back = dy < 0 || type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN ||
                        (type == GDK_KEY_PRESS && !gdk_key_event_is_modifier (event));
  if (looks_back && gtk_adjustment_get_value (self->scrolling) > 0)
    self->follows_end = FALSE;
  return GDK_EVENT_PROPAGATE;
}

static void
on_extent_changed (WplConsole *self, GtkAdjustment *scrolling)
{
  if (self->follows_end)
    gtk_adjustment_set_value (scrolling, gtk_adjustment_get_upper (scrolling));
}

void
wpl_console_add_output (WplConsole *self, GBytes *output)
{
  wpl_terminal_feed (self->terminal, g_bytes_get_data (output, NULL), g_bytes_get_size (output));
  schedule_update (self);
}

void
wpl_console_add_notice (WplConsole *self, const char *text)
{
  wpl_terminal_add_notice (self->terminal, text);
  schedule_update (self);
}

void
wpl_console_set_takes_input (WplConsole *self, gboolean takes_input)
{
  gtk_widget_set_visible (self->input_bar, takes_input);
}

static void
send_input (WplConsole *self, const char *ending)
{
  g_autofree char *text = g_strconcat (gtk_editable_get_text (self->input), ending, NULL);

  gtk_editable_set_text (self->input, "");
  self->follows_end = TRUE;
  g_signal_emit (self, input_signal, 0, text);
}

static void
on_input_activated (WplConsole *self)
{
  send_input (self, "\n");
}

static void
end_input (WplConsole *self)
{
  /* A terminal takes the character for the end only at the start of a line. */
  send_input (self,
              *gtk_editable_get_text (self->input) == '\0' ? END_OF_INPUT : "\n" END_OF_INPUT);
}

static gboolean
on_end_input_key (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  end_input (WPL_CONSOLE (widget));
  return GDK_EVENT_STOP;
}

static void
color_tags (WplConsole *self)
{
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  for (guint style = 1; style < WPL_TERMINAL_NOTICE; style++)
    g_object_set (self->tags[style], "foreground",
                  (dark ? dark_colors : light_colors)[style & WPL_TERMINAL_COLOR_MASK], "weight",
                  style & WPL_TERMINAL_BOLD ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL, NULL);
  g_object_set (self->tags[WPL_TERMINAL_NOTICE], "foreground", dark ? "#a8a7a3" : "#66656b", NULL);
}

WplConsole *
wpl_console_new (void)
{
  return g_object_new (WPL_TYPE_CONSOLE, NULL);
}

static void
wpl_console_finalize (GObject *object)
{
  WplConsole *self = WPL_CONSOLE (object);

  wpl_terminal_free (self->terminal);
  G_OBJECT_CLASS (wpl_console_parent_class)->finalize (object);
}

static void
cancel_update (WplConsole *self)
{
  g_clear_handle_id (&self->update_source, g_source_remove);
}

static void
wpl_console_class_init (WplConsoleClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = wpl_console_finalize;
  input_signal = g_signal_new ("input", WPL_TYPE_CONSOLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_STRING);

  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/console.ui");
  gtk_widget_class_bind_template_child (widget_class, WplConsole, view);
  gtk_widget_class_bind_template_child (widget_class, WplConsole, scrolling);
  gtk_widget_class_bind_template_child (widget_class, WplConsole, dropped_label);
  gtk_widget_class_bind_template_child (widget_class, WplConsole, input_bar);
  gtk_widget_class_bind_template_child (widget_class, WplConsole, input);
  gtk_widget_class_bind_template_callback (widget_class, on_input_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_scrolled);
  gtk_widget_class_bind_template_callback (widget_class, on_event);
  gtk_widget_class_bind_template_callback (widget_class, on_extent_changed);
  gtk_widget_class_bind_template_callback (widget_class, schedule_update);
  gtk_widget_class_bind_template_callback (widget_class, cancel_update);
  gtk_widget_class_bind_template_callback (widget_class, end_input);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_d, GDK_CONTROL_MASK, on_end_input_key, NULL);
}

static void
wpl_console_init (WplConsole *self)
{
  GtkTextIter end;

  gtk_widget_init_template (GTK_WIDGET (self));
  self->terminal = wpl_terminal_new (MAX_LINES, MAX_CELLS);
  self->follows_end = TRUE;
  self->buffer = gtk_text_view_get_buffer (self->view);
  gtk_text_buffer_set_enable_undo (self->buffer, FALSE);
  gtk_text_buffer_get_end_iter (self->buffer, &end);
  self->end_mark = gtk_text_buffer_create_mark (self->buffer, NULL, &end, FALSE);

  for (guint style = 1; style < G_N_ELEMENTS (self->tags); style++)
    self->tags[style] = gtk_text_buffer_create_tag (self->buffer, NULL, NULL);
  color_tags (self);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (color_tags), self, G_CONNECT_SWAPPED);
}
