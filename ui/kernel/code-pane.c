#include "ui/kernel/code-pane.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/compare.h"
#include "render/kernel-chart.h"
#include "ui/colors.h"
#include "ui/kernel/heat-gutter.h"

#define N_SHADES 8

/* A text view lays out a whole line at once, however long. */
#define MAX_LINE_BYTES 1000

struct _WplCodePane {
  AdwBin parent_instance;
  GtkTextView *view;
  GtkTextBuffer *buffer;
  WplHeatGutter *gutter;
  GtkTextTag *shades[N_SHADES];
  GtkTextTag *marked;
  GtkTextTag *dim;
  GPtrArray *spots; /* by line; NULL where it has none */
  gboolean is_changing;
  gboolean must_scroll;
  guint scroll_source;
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE (WplCodePane, wpl_code_pane, ADW_TYPE_BIN)

static void
follow_theme (WplCodePane *self)
{
  const WplTheme *theme = wpl_theme_get_current ();
  GdkRGBA marked = wpl_color_to_rgba (wpl_color_with_alpha (theme->accent, 0.24));
  GdkRGBA dim = wpl_color_to_rgba (theme->dim_text);

  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                  theme->dark ? "Adwaita-dark" : "Adwaita"));
  for (int i = 0; i < N_SHADES; i++) {
    GdkRGBA shade = wpl_color_to_rgba (wpl_heat_get_color ((i + 1.0) / N_SHADES, theme));

    g_object_set (self->shades[i], "paragraph-background-rgba", &shade, NULL);
  }
  g_object_set (self->marked, "paragraph-background-rgba", &marked, NULL);
  g_object_set (self->dim, "foreground-rgba", &dim, NULL);
}

/* `n_chars` is -1 for the whole line. */
static void
tag_line (WplCodePane *self, GtkTextTag *tag, guint line, int n_chars)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_iter_at_line (self->buffer, &start, (int) line);
  end = start;
  if (n_chars < 0)
    gtk_text_iter_forward_line (&end);
  else
    gtk_text_iter_forward_chars (&end, n_chars);
  gtk_text_buffer_apply_tag (self->buffer, tag, &start, &end);
}

/* The spots are set. Heat is scaled to the hottest of `peers`. */
static void
show (WplCodePane *self, const GString *text, GtkSourceLanguage *language, const GArray *peers)
{
  double most = G_MINDOUBLE;

  self->is_changing = TRUE;
  gtk_source_buffer_set_language (GTK_SOURCE_BUFFER (self->buffer), language);
  gtk_source_view_set_show_line_numbers (GTK_SOURCE_VIEW (self->view), language != NULL);
  gtk_text_buffer_set_text (self->buffer, text->str, (int) text->len);
  self->is_changing = FALSE;

  for (guint i = 0; peers != NULL && i < peers->len; i++)
    most = fmax (most, g_array_index (peers, WplCodeSpot, i).heat);
  for (guint line = 0; line < self->spots->len; line++) {
    const WplCodeSpot *spot = self->spots->pdata[line];
    long shade = spot != NULL ? lround (spot->heat / most * N_SHADES) : 0;

    if (shade > 0)
      tag_line (self, self->shades[MIN (shade, N_SHADES) - 1], line, -1);
  }
  wpl_heat_gutter_set_spots (self->gutter, self->spots, most);
}

static void
begin_line (WplCodePane *self, GString *text, const WplCodeSpot *spot)
{
  if (self->spots->len > 0)
    g_string_append_c (text, '\n');
  g_ptr_array_add (self->spots, (gpointer) spot);
}

/* Lines must stay as the compiler counted them, so nothing else may end one. */
static void
append_source (WplCodePane *self, GString *text, const char *source)
{
  for (const char *at = source; at != NULL;) {
    size_t length = strcspn (at, "\n");
    g_autofree char *line = g_utf8_make_valid (at, (gssize) MIN (length, MAX_LINE_BYTES));

    begin_line (self, text, NULL);
    for (const char *next = line; *next != '\0'; next = g_utf8_next_char (next))
      if (*next != '\r' && g_utf8_get_char (next) != 0x2029)
        g_string_append_unichar (text, g_utf8_get_char (next));
    at = at[length] != '\0' ? at + length + 1 : NULL;
  }
}

static GtkSourceLanguage *
guess_language (const char *name)
{
  GtkSourceLanguageManager *manager = gtk_source_language_manager_get_default ();

  return gtk_source_language_manager_get_language (
      manager, g_str_has_suffix (name, ".py") ? "python3" : "cuda");
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE ((*(const WplCodeSpot *const *) a)->line,
                      (*(const WplCodeSpot *const *) b)->line);
}

void
wpl_code_pane_show_file (WplCodePane *self, const WplKernelCode *code, const WplCodeFile *file)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GPtrArray) lines = g_ptr_array_new ();

  for (guint i = 0; i < code->lines->len; i++)
    if (g_array_index (code->lines, WplCodeSpot, i).file == file->id)
      g_ptr_array_add (lines, &g_array_index (code->lines, WplCodeSpot, i));
  g_ptr_array_sort (lines, compare_lines);

  g_ptr_array_set_size (self->spots, 0);
  append_source (self, text, file->text);
  for (guint i = 0, n_written = self->spots->len; i < lines->len; i++) {
    WplCodeSpot *spot = lines->pdata[i];

    if (spot->line <= n_written) {
      self->spots->pdata[spot->line - 1] = spot;
    } else {
      begin_line (self, text, spot);
      g_string_append_printf (text, _ ("Line %u"), spot->line);
    }
  }
  show (self, text, file->text != NULL ? guess_language (file->name) : NULL, code->lines);
}

void
wpl_code_pane_show_sass (WplCodePane *self, const WplKernelCode *code)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_ptr_array_set_size (self->spots, 0);
  for (guint i = 0; i < code->instructions->len; i++) {
    const WplCodeSpot *spot = &g_array_index (code->instructions, WplCodeSpot, i);

    /* Offsets start anew in each function that the kernel calls. */
    if (i > 0 && spot[-1].function != spot->function)
      begin_line (self, text, NULL);
    begin_line (self, text, spot);
    g_string_append_printf (text, "%04" G_GINT64_MODIFIER "x  %s", spot->pc_offset,
                            spot->sass != NULL ? spot->sass : "");
  }
  show (self, text, NULL, code->instructions);
  for (guint line = 0; line < self->spots->len; line++) {
    const WplCodeSpot *spot = self->spots->pdata[line];

    if (spot != NULL)
      tag_line (self, self->dim, line, MAX ((int) (g_bit_storage (spot->pc_offset) + 3) / 4, 4));
  }
}

void
wpl_code_pane_clear (WplCodePane *self)
{
  g_autoptr (GString) nothing = g_string_new (NULL);

  g_ptr_array_set_size (self->spots, 0);
  show (self, nothing, NULL, NULL);
}

static gboolean
belongs_to (const WplCodeSpot *candidate, const WplCodeSpot *spot)
{
  gboolean are_instructions = candidate->function != 0 && spot->function != 0;

  return candidate == spot || (!are_instructions && spot->file != 0 &&
                               candidate->file == spot->file && candidate->line == spot->line);
}

static GtkTextIter
get_cursor (WplCodePane *self)
{
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark (self->buffer, &cursor,
                                    gtk_text_buffer_get_insert (self->buffer));
  return cursor;
}

static gboolean
scroll_to_cursor (gpointer data)
{
  WplCodePane *self = data;
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  double room = gtk_adjustment_get_page_size (adjustment);
  GtkTextIter cursor = get_cursor (self);
  int top, height;

  self->scroll_source = 0;
  gtk_text_view_get_line_yrange (self->view, &cursor, &top, &height);
  self->must_scroll =
      room == 0 || height == 0 || top + height > gtk_adjustment_get_upper (adjustment);
  if (!self->must_scroll)
    gtk_adjustment_set_value (adjustment, top - floor (room / height / 2) * height);
  return G_SOURCE_REMOVE;
}

/* The view's own scrolling aims before it has measured a new text, and misses. It measures in an
 * idle call of a higher priority than this one. */
static void
queue_scroll (WplCodePane *self)
{
  if (self->must_scroll && self->scroll_source == 0)
    self->scroll_source = g_idle_add (scroll_to_cursor, self);
}

void
wpl_code_pane_mark (WplCodePane *self, const WplCodeSpot *spot, gboolean move)
{
  GtkTextIter start, end;
  double most = -1;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_text_buffer_remove_tag (self->buffer, self->marked, &start, &end);
  for (guint line = 0; line < self->spots->len; line++) {
    const WplCodeSpot *candidate = self->spots->pdata[line];

    if (candidate == NULL || !belongs_to (candidate, spot))
      continue;
    tag_line (self, self->marked, line, -1);
    if (candidate->heat > most) {
      most = candidate->heat;
      gtk_text_buffer_get_iter_at_line (self->buffer, &start, (int) line);
    }
  }
  if (!move || most < 0)
    return;
  self->is_changing = TRUE;
  gtk_text_buffer_place_cursor (self->buffer, &start);
  self->is_changing = FALSE;
  self->must_scroll = TRUE;
  queue_scroll (self);
}

static void
on_cursor_moved (WplCodePane *self)
{
  GtkTextIter cursor = get_cursor (self);
  guint line = (guint) gtk_text_iter_get_line (&cursor);

  if (!self->is_changing && line < self->spots->len && self->spots->pdata[line] != NULL)
    g_signal_emit (self, chosen_signal, 0, self->spots->pdata[line]);
}

static void
wpl_code_pane_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GtkTextIter start = get_cursor (WPL_CODE_PANE (object));
  GtkTextIter end = start;

  gtk_text_iter_set_line_offset (&start, 0);
  gtk_text_iter_forward_line (&end);
  g_value_take_string (value, g_strstrip (gtk_text_iter_get_text (&start, &end)));
}

static void
wpl_code_pane_dispose (GObject *object)
{
  WplCodePane *self = WPL_CODE_PANE (object);

  self->must_scroll = FALSE;
  g_clear_handle_id (&self->scroll_source, g_source_remove);
  G_OBJECT_CLASS (wpl_code_pane_parent_class)->dispose (object);
}

static void
wpl_code_pane_finalize (GObject *object)
{
  WplCodePane *self = WPL_CODE_PANE (object);

  g_ptr_array_unref (self->spots);
  g_object_unref (self->buffer);
  G_OBJECT_CLASS (wpl_code_pane_parent_class)->finalize (object);
}

static void
wpl_code_pane_class_init (WplCodePaneClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = wpl_code_pane_get_property;
  G_OBJECT_CLASS (klass)->dispose = wpl_code_pane_dispose;
  G_OBJECT_CLASS (klass)->finalize = wpl_code_pane_finalize;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1, g_param_spec_string ("line", NULL, NULL, NULL, G_PARAM_READABLE));
  chosen_signal = g_signal_new ("spot-chosen", WPL_TYPE_CODE_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

/* Otherwise, on a line with a bold keyword, the other letters lose their top row of pixels. */
static void
hint_font_metrics (GtkWidget *view)
{
  cairo_font_options_t *options = cairo_font_options_create ();

  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_ON);
  gtk_widget_set_font_options (view, options);
  cairo_font_options_destroy (options);
}

static void
wpl_code_pane_init (WplCodePane *self)
{
  self->spots = g_ptr_array_new ();
  self->buffer = g_object_new (GTK_SOURCE_TYPE_BUFFER, "highlight-matching-brackets", FALSE,
                               "enable-undo", FALSE, NULL);
  for (int i = 0; i < N_SHADES; i++)
    self->shades[i] = gtk_text_buffer_create_tag (self->buffer, NULL, NULL);
  self->marked = gtk_text_buffer_create_tag (self->buffer, NULL, NULL);
  self->dim = gtk_text_buffer_create_tag (self->buffer, NULL, NULL);

  self->view = g_object_new (GTK_SOURCE_TYPE_VIEW, "buffer", self->buffer, "editable", FALSE,
                             "monospace", TRUE, "tab-width", 4, "left-margin", 4,
                             "pixels-above-lines", 1, "pixels-below-lines", 1, NULL);
  hint_font_metrics (GTK_WIDGET (self->view));
  self->gutter = g_object_new (WPL_TYPE_HEAT_GUTTER, NULL);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER (self->gutter), GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                   "vexpand", TRUE, NULL));
  gtk_widget_add_css_class (GTK_WIDGET (self), "code-pane");

  follow_theme (self);
  g_signal_connect_object (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view)), "changed",
                           G_CALLBACK (queue_scroll), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (follow_theme), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->buffer, "notify::cursor-position", G_CALLBACK (on_cursor_moved),
                           self, G_CONNECT_SWAPPED);
}
