#include "session/shell.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

/* The length of the printable character at `text`, or 0 if there is none. */
static size_t
printable_length (const char *text)
{
  gunichar c = g_utf8_get_char_validated (text, -1);

  return g_unichar_validate (c) && g_unichar_isprint (c) ? (size_t) g_utf8_skip[(guchar) *text] : 0;
}

static char *
quote_with_escapes (const char *word)
{
  GString *quoted = g_string_new ("$'");

  while (*word) {
    size_t length = printable_length (word);

    if (*word == '\'' || *word == '\\')
      g_string_append_c (quoted, '\\');
    if (length > 0)
      g_string_append_len (quoted, word, (gssize) length);
    else if (*word == '\n' || *word == '\r' || *word == '\t')
      g_string_append (quoted, *word == '\n' ? "\\n" : *word == '\r' ? "\\r" : "\\t");
    else
      g_string_append_printf (quoted, "\\%03o", (guchar) *word);
    word += MAX (length, 1);
  }
  g_string_append_c (quoted, '\'');
  return g_string_free (quoted, FALSE);
}

char *
wpl_shell_quote (const char *word)
{
  gboolean plain = *word != '\0';

  for (const char *p = word; *p; p = g_utf8_next_char (p)) {
    if (printable_length (p) == 0)
      return quote_with_escapes (word);
    if (!g_unichar_isalnum (g_utf8_get_char (p)) && !strchr ("_-+=.,/:@%", *p))
      plain = FALSE;
  }
  return plain ? g_strdup (word) : g_shell_quote (word);
}

char *
wpl_shell_join (const char *const *words)
{
  GString *line = g_string_new (NULL);

  for (size_t i = 0; words && words[i]; i++) {
    g_autofree char *quoted = wpl_shell_quote (words[i]);

    g_string_append_printf (line, i > 0 ? " %s" : "%s", quoted);
  }
  return g_string_free (line, FALSE);
}

typedef struct {
  const char *next;
  GString *word;
  gboolean needs_shell;
} Splitter;

static int
read_number (Splitter *splitter, int base, int max_digits)
{
  int value = 0;

  for (int i = 0; i < max_digits; i++) {
    int digit = g_ascii_xdigit_value (*splitter->next);

    if (digit < 0 || digit >= base)
      break;
    value = value * base + digit;
    splitter->next++;
  }
  return value & 0xff;
}

/* What follows a backslash in $'…'. */
static void
read_escape (Splitter *splitter)
{
  static const char letters[] = "abefnrtv\\'\"";
  static const char meanings[] = "\a\b\033\f\n\r\t\v\\'\"";
  const char *letter = strchr (letters, *splitter->next);
  int byte = '\\';

  if (letter) {
    byte = (guchar) meanings[letter - letters];
    splitter->next++;
  } else if (*splitter->next == 'x' && g_ascii_isxdigit (splitter->next[1])) {
    splitter->next++;
    byte = read_number (splitter, 16, 2);
  } else if (*splitter->next >= '0' && *splitter->next <= '7') {
    byte = read_number (splitter, 8, 3);
  }
  if (byte != 0)
    g_string_append_c (splitter->word, (char) byte);
}

/* Reads up to the closing quote; FALSE if there is none. `style` is ', " or $. */
static gboolean
read_quoted (Splitter *splitter, char style)
{
  char closer = style == '"' ? '"' : '\'';

  while (*splitter->next && *splitter->next != closer) {
    char c = *splitter->next++;
    gboolean escapes = c == '\\' && *splitter->next;

    if (escapes && style == '$') {
      read_escape (splitter);
    } else if (escapes && style == '"' && strchr ("$`\"\\\n", *splitter->next)) {
      if (*splitter->next++ != '\n')
        g_string_append_c (splitter->word, splitter->next[-1]);
    } else {
      splitter->needs_shell |= style == '"' && (c == '$' || c == '`');
      g_string_append_c (splitter->word, c);
    }
  }
  if (!*splitter->next)
    return FALSE;
  splitter->next++;
  return TRUE;
}

static gboolean
ends_word (char c)
{
  return c == '\0' || g_ascii_isspace (c);
}

static gboolean
read_word (Splitter *splitter)
{
  const char *start = splitter->next;

  splitter->needs_shell |= *start == '#';
  while (!ends_word (*splitter->next)) {
    gboolean may_be_home = splitter->next == start || splitter->next[-1] == '=';
    char c = *splitter->next++;

    if (c == '$' && *splitter->next == '\'') {
      splitter->next++;
      if (!read_quoted (splitter, '$'))
        return FALSE;
    } else if (c == '\'' || c == '"') {
      if (!read_quoted (splitter, c))
        return FALSE;
    } else if (c == '\\' && *splitter->next) {
      if (*splitter->next++ != '\n')
        g_string_append_c (splitter->word, splitter->next[-1]);
    } else if (c == '~' && may_be_home && (*splitter->next == '/' || ends_word (*splitter->next))) {
      g_string_append (splitter->word, g_get_home_dir ());
    } else {
      splitter->needs_shell |= strchr ("|&;<>()$`*?", c) != NULL;
      g_string_append_c (splitter->word, c);
    }
  }
  return TRUE;
}

/* Returns whether the blanks held a line end that no backslash continues. */
static gboolean
skip_blanks (Splitter *splitter)
{
  gboolean line_ended = FALSE;

  for (;;) {
    if (g_str_has_prefix (splitter->next, "\\\n"))
      splitter->next += 2;
    else if (g_str_has_prefix (splitter->next, "\\\r\n"))
      splitter->next += 3;
    else if (g_ascii_isspace (*splitter->next))
      line_ended |= *splitter->next++ == '\n';
    else
      return line_ended;
  }
}

GStrv
wpl_shell_split (const char *text, gboolean *needs_shell, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GString) word = g_string_new (NULL);
  Splitter splitter = {.next = text, .word = word};

  skip_blanks (&splitter);
  while (*splitter.next) {
    g_string_truncate (word, 0);
    if (!read_word (&splitter)) {
      g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE,
                           _ ("A quotation mark is not closed. Close it, or put a backslash "
                              "before it."));
      return NULL;
    }
    g_strv_builder_add (words, word->str);
    if (skip_blanks (&splitter) && *splitter.next)
      splitter.needs_shell = TRUE;
  }
  if (needs_shell)
    *needs_shell = splitter.needs_shell;
  return g_strv_builder_end (words);
}

char *
wpl_shell_show (const char *bytes)
{
  g_autofree char *safe = wpl_text_from_path (bytes);

  return g_strdup_printf (_ ("“%s”"), safe);
}
