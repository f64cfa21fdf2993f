#include "base/text.h"

static gboolean
is_direction_override (gunichar c)
{
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static char *
make_safe (const char *text, gboolean keep_lines)
{
  GString *safe = g_string_new (NULL);

  while (*text) {
    gunichar c = g_utf8_get_char_validated (text, -1);

    if (!g_unichar_validate (c)) {
      g_string_append_printf (safe, "\\x%02x", (guchar) *text++);
      continue;
    }
    if (!keep_lines && (c == '\n' || c == '\t'))
      g_string_append (safe, c == '\n' ? "\\n" : "\\t");
    else if ((c < 0x20 && c != '\n' && c != '\t') || c == 0x7f)
      g_string_append_printf (safe, "\\x%02x", c);
    else if ((c >= 0x80 && c < 0xa0) || is_direction_override (c))
      g_string_append_printf (safe, "\\u%04x", c);
    else
      g_string_append_unichar (safe, c);
    text = g_utf8_next_char (text);
  }
  return g_string_free (safe, FALSE);
}

char *
wpl_text_make_safe (const char *text)
{
  return make_safe (text, FALSE);
}

char *
wpl_text_make_safe_lines (const char *text)
{
  return make_safe (text, TRUE);
}

char *
wpl_text_from_path (const char *path)
{
  g_autofree char *converted = g_filename_to_utf8 (path, -1, NULL, NULL, NULL);

  return wpl_text_make_safe (converted ? converted : path);
}

static guint
get_char_width (const char *at)
{
  if ((guchar) *at < 0x80)
    return 1;

  gunichar c = g_utf8_get_char (at);
  return g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
}

guint
wpl_text_get_width (const char *text)
{
  guint width = 0;

  for (; *text; text = g_utf8_next_char (text))
    width += get_char_width (text);
  return width;
}

char *
wpl_text_ellipsize (const char *text, guint width)
{
  if (wpl_text_get_width (text) <= width)
    return g_strdup (text);
  if (width == 0)
    return g_strdup ("");

  const char *head_end = text;
  const char *tail = text + strlen (text);
  guint used = 1;

  for (; used + get_char_width (head_end) <= width - width / 3;
       head_end = g_utf8_next_char (head_end))
    used += get_char_width (head_end);
  while (used + get_char_width (g_utf8_prev_char (tail)) <= width) {
    tail = g_utf8_prev_char (tail);
    used += get_char_width (tail);
  }
  while (*tail && get_char_width (tail) == 0)
    tail = g_utf8_next_char (tail);
  return g_strdup_printf ("%.*s…%s", (int) (head_end - text), text, tail);
}

static gboolean
is_opening (gunichar c)
{
  GUnicodeType type = g_unichar_type (c);

  return type == G_UNICODE_OPEN_PUNCTUATION || type == G_UNICODE_INITIAL_PUNCTUATION;
}

/* Chinese has no spaces, so a line may end beside any of its characters. Punctuation stays with
 * what it belongs to. */
static gboolean
may_break_between (gunichar before, gunichar after)
{
  return (g_unichar_iswide (before) || g_unichar_iswide (after)) && !is_opening (before) &&
         !g_unichar_iszerowidth (after) && (is_opening (after) || !g_unichar_ispunct (after));
}

/* The bytes up to the next place where a line may end. A path is one word in any script. */
static size_t
measure_word (const char *text)
{
  const char *at = text;
  gunichar previous = 0;
  gboolean in_path = FALSE;

  for (; *at && *at != ' ' && *at != '\n'; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);

    if (previous && !in_path && may_break_between (previous, c))
      break;
    in_path = c == '/' || (in_path && (c < 0x80 || !g_unichar_ispunct (c)));
    previous = c;
  }
  return (size_t) (at - text);
}

void
wpl_text_append_wrapped (GString *out, const char *text, guint indent, guint width)
{
  guint column = indent;
  gboolean follows_space = FALSE;

  while (*text) {
    size_t length = measure_word (text);
    g_autofree char *word = g_strndup (text, length);
    guint word_width = wpl_text_get_width (word);

    if (column > indent && column + follows_space + word_width > width) {
      g_string_append_printf (out, "\n%*s", (int) indent, "");
      column = indent;
    } else if (column > indent && follows_space) {
      g_string_append_c (out, ' ');
      column++;
    }
    g_string_append (out, word);
    column += word_width;

    text += length;
    if (text[0] == '\n' && text[1]) {
      g_string_append_printf (out, "\n%*s", text[1] == '\n' ? 0 : (int) indent, "");
      column = indent;
    }
    follows_space = *text == ' ' && !g_str_has_suffix (word, "。"); /* it has room of its own */
    text += *text == ' ' || *text == '\n';
  }
  g_string_append_c (out, '\n');
}

void
wpl_text_append_json (GString *out, const char *text)
{
  g_autofree char *repaired =
      g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);
  const char *at = repaired ? repaired : text;

  g_string_append_c (out, '"');
  while (*at) {
    const char *run = at;

    while ((guchar) *at >= 0x20 && *at != '"' && *at != '\\' && *at != 0x7f)
      at++;
    g_string_append_len (out, run, at - run);
    if (*at == '"' || *at == '\\') {
      g_string_append_c (out, '\\');
      g_string_append_c (out, *at++);
    } else if (*at) {
      g_string_append_printf (out, "\\u%04x", (guint) *at++);
    }
  }
  g_string_append_c (out, '"');
}

void
wpl_text_append_csv (GString *out, const char *text)
{
  const char *at = text;

  while (g_ascii_isprint (*at))
    at++;

  g_autofree char *safe = *at ? wpl_text_make_safe_lines (text) : NULL;
  if (safe)
    text = safe;

  gboolean quoted = strpbrk (text, ",;\"\n\t") != NULL;
  if (quoted)
    g_string_append_c (out, '"');
  if (*text && strchr ("=+-@\t\n", *text))
    g_string_append_c (out, '\'');
  for (const char *quote; (quote = strchr (text, '"')); text = quote + 1) {
    g_string_append_len (out, text, quote + 1 - text);
    g_string_append_c (out, '"');
  }
  g_string_append (out, text);
  if (quoted)
    g_string_append_c (out, '"');
}

void
wpl_text_append_integer (GString *out, gint64 number)
{
  char digits[20];
  char *first = digits + sizeof digits;
  guint64 rest = number < 0 ? -(guint64) number : (guint64) number;

  do {
    *--first = (char) ('0' + rest % 10);
    rest /= 10;
  } while (rest);
  if (number < 0)
    *--first = '-';
  g_string_append_len (out, first, digits + sizeof digits - first);
}

void
wpl_text_append_double (GString *out, double number)
{
  static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, formats[i], number), NULL) ==
        number)
      break;
  g_string_append (out, digits);
}
