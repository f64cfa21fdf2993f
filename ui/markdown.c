#include "ui/markdown.h"

typedef struct {
  GtkBox *box;
  char **lines; /* those still to read */
  GCallback on_link;
  gpointer owner;
} Renderer;

static char *to_markup (const char *text);

static void
append_escaped (GString *out, const char *before, const char *text, gssize length,
                const char *after)
{
  g_autofree char *escaped = g_markup_escape_text (text, length);

  g_string_append_printf (out, "%s%s%s", before, escaped, after);
}

static void
append_span (GString *out, GMatchInfo *match)
{
  enum {
    CODE = 1,
    STRONG,
    EMPHASIS,
    LINK_TEXT,
    LINK_TARGET,
    ESCAPED
  };
  g_auto (GStrv) groups = g_match_info_fetch_all (match);
  guint last = g_strv_length (groups) - 1; /* the alternative that matched ends with this group */
  g_autofree char *inner = NULL;

  if (last == CODE || last == ESCAPED) {
    append_escaped (out, last == CODE ? "<tt>" : "", groups[last], -1, last == CODE ? "</tt>" : "");
  } else if (last == STRONG || last == EMPHASIS) {
    inner = to_markup (groups[last]);
    g_string_append_printf (out, last == STRONG ? "<b>%s</b>" : "<i>%s</i>", inner);
  } else {
    inner = to_markup (groups[LINK_TEXT]);
    append_escaped (out, "<a href=\"", groups[LINK_TARGET], -1, "\">");
    g_string_append_printf (out, "%s</a>", inner);
  }
}

static char *
to_markup (const char *text)
{
  static GRegex *span;
  g_autoptr (GMatchInfo) match = NULL;
  GString *out = g_string_new (NULL);
  int done = 0, start = 0, end = 0;

  if (span == NULL)
    span = g_regex_new ("`([^`]+)`|\\*\\*(.+?)\\*\\*|\\*(\\w[^*`]*)\\*|"
                        "\\[([^]]*)\\]\\(([^) ]+)\\)|\\\\([[:punct:]])",
                        0, 0, NULL);
  for (g_regex_match (span, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_match_info_fetch_pos (match, 0, &start, &end);
    append_escaped (out, "", text + done, start - done, "");
    append_span (out, match);
    done = end;
  }
  append_escaped (out, "", text + done, -1, "");
  return g_string_free (out, FALSE);
}

static GtkWidget *
new_text (Renderer *renderer, const char *text, const char *css_class)
{
  g_autofree char *markup = to_markup (text);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "yalign", 0.0, "wrap", TRUE,
                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, "selectable", TRUE,
                                   "css-classes", (const char *[]){css_class, NULL}, NULL);

  gtk_label_set_markup (GTK_LABEL (label), markup);
  g_signal_connect_swapped (label, "activate-link", renderer->on_link, renderer->owner);
  return label;
}

static const char *
skip_spaces (const char *line)
{
  return line + strspn (line, " ");
}

/* The length of a list item's marker with its space, or 0. */
static size_t
measure_marker (const char *line)
{
  size_t digits = strspn (line, "0123456789");

  if (digits > 0)
    return g_str_has_prefix (line + digits, ". ") ? digits + 2 : 0;
  return g_str_has_prefix (line, "- ") || g_str_has_prefix (line, "* ") ? 2 : 0;
}

static gboolean
ends_paragraph (const char *line)
{
  return line == NULL || strchr ("#|", *skip_spaces (line)) != NULL ||
         g_str_has_prefix (skip_spaces (line), "```") || measure_marker (skip_spaces (line)) > 0;
}

static GtkWidget *
read_paragraph (Renderer *renderer)
{
  const char *first = *renderer->lines++;
  const char *marker = skip_spaces (first);
  size_t marker_length = measure_marker (marker);
  g_autoptr (GString) text = g_string_new (marker + marker_length);

  while (!ends_paragraph (*renderer->lines))
    g_string_append_printf (text, " %s", skip_spaces (*renderer->lines++));
  if (marker_length == 0)
    return new_text (renderer, text->str, NULL);

  g_autofree char *bullet =
      marker_length > 2 ? g_strndup (marker, marker_length - 1) : g_strdup ("•");
  GtkWidget *item = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);
  gtk_widget_set_margin_start (item, 6 + 8 * (int) (marker - first));
  gtk_box_append (GTK_BOX (item),
                  g_object_new (GTK_TYPE_LABEL, "label", bullet, "yalign", 0.0, NULL));
  gtk_box_append (GTK_BOX (item), new_text (renderer, text->str, NULL));
  return item;
}

static GtkWidget *
read_heading (Renderer *renderer)
{
  const char *line = *renderer->lines++;
  size_t level = strspn (line, "#");
  const char *title = skip_spaces (line + level);
  GtkWidget *heading = new_text (renderer, title,
                                 level == 1   ? "title-1"
                                 : level == 2 ? "title-3"
                                              : "heading");
  GString *anchor = g_string_new (NULL);

  for (const char *c = title; *c != '\0'; c++)
    if (g_ascii_isalnum (*c) || strchr (" -_", *c) != NULL)
      g_string_append_c (anchor, *c == ' ' ? '-' : g_ascii_tolower (*c));
  g_object_set_data_full (G_OBJECT (heading), "anchor", g_string_free (anchor, FALSE), g_free);
  return heading;
}

static GtkWidget *
read_code (Renderer *renderer)
{
  g_autoptr (GString) code = g_string_new (NULL);

  for (renderer->lines++; *renderer->lines != NULL; renderer->lines++) {
    if (g_str_has_prefix (skip_spaces (*renderer->lines), "```")) {
      renderer->lines++;
      break;
    }
    g_string_append_printf (code, "%s%s", code->len > 0 ? "\n" : "", *renderer->lines);
  }

  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", code->str, "xalign", 0.0, "selectable", TRUE, NULL);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", label, "vscrollbar-policy",
                       GTK_POLICY_NEVER, "css-classes", (const char *[]){"code", "monospace", NULL},
                       NULL);
}

static GtkWidget *
read_table (Renderer *renderer)
{
  GtkGrid *grid =
      g_object_new (GTK_TYPE_GRID, "css-classes", (const char *[]){"table", NULL}, NULL);

  for (int row = 0; *renderer->lines != NULL && **renderer->lines == '|'; row++) {
    const char *line = *renderer->lines++;
    g_auto (GStrv) cells = g_regex_split_simple ("(?<!\\\\)\\|", line + 1, 0, 0);

    if (row == 1 && line[strspn (line, "|-: ")] == '\0')
      continue;
    for (int column = 0; cells[column] != NULL && cells[column + 1] != NULL; column++) {
      g_autoptr (GString) text = g_string_new (g_strstrip (cells[column]));

      g_string_replace (text, "\\|", "|", 0);
      GtkWidget *cell = new_text (renderer, text->str, row == 0 ? "heading" : NULL);
      gtk_widget_set_hexpand (cell, cells[column + 2] == NULL);
      gtk_grid_attach (grid, cell, column, row, 1, 1);
    }
  }
  return GTK_WIDGET (grid);
}

GtkWidget *
wpl_markdown_render (const char *text, GCallback on_link, gpointer owner)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  Renderer renderer = {GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 10)), lines, on_link, owner};

  while (*renderer.lines != NULL) {
    const char *line = *renderer.lines;

    /* Pictures are left out: the window is right there. */
    if (*skip_spaces (line) == '\0' || g_str_has_prefix (line, "!["))
      renderer.lines++;
    else if (*line == '#')
      gtk_box_append (renderer.box, read_heading (&renderer));
    else if (*line == '|')
      gtk_box_append (renderer.box, read_table (&renderer));
    else if (g_str_has_prefix (skip_spaces (line), "```"))
      gtk_box_append (renderer.box, read_code (&renderer));
    else
      gtk_box_append (renderer.box, read_paragraph (&renderer));
  }
  gtk_widget_add_css_class (GTK_WIDGET (renderer.box), "manual");
  return GTK_WIDGET (renderer.box);
}

GtkWidget *
wpl_markdown_find_heading (GtkWidget *page, const char *anchor)
{
  GtkWidget *child = gtk_widget_get_first_child (page);

  while (child != NULL && g_strcmp0 (g_object_get_data (G_OBJECT (child), "anchor"), anchor) != 0)
    child = gtk_widget_get_next_sibling (child);
  return child;
}
