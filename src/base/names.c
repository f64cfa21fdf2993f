#include "base/names.h"

/* Longer words are not typed by hand, and edit distance is quadratic. */
#define MAX_COMPARED_BYTES 128

static gboolean
is_identifier_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || byte == '$' || (guchar) byte >= 0x80;
}

/* Returns what follows the bracketed group that opens at `at`, or NULL if it never closes. Within
 * round brackets, < and > may be operators, so they count only outside them. */
static const char *
skip_group (const char *at)
{
  int round = 0;
  int angle = 0;

  do {
    if (*at == '\0')
      return NULL;
    if (*at == '(' || *at == '[' || *at == '{')
      round++;
    else if (*at == ')' || *at == ']' || *at == '}')
      round--;
    else if (round == 0)
      angle += (*at == '<') - (*at == '>');
    at++;
  } while (round > 0 || angle > 0);
  return at;
}

char *
wpl_name_shorten (const char *demangled)
{
  const char *name = NULL;
  const char *name_end = NULL;
  gboolean is_signature = FALSE;
  const char *at = demangled;

  /* The name is the last word outside brackets, up to the arguments. A source may have cut the
   * text short, so an open bracket ends it too. */
  while (at && *at) {
    if (is_identifier_byte (*at)) {
      name = at;
      while (is_identifier_byte (*at) || *at == '.')
        at++;
      name_end = at;
    } else if (strchr ("<([{", *at)) {
      char bracket = *at;
      gboolean follows_name = name && at[-1] != ' ' && at[-1] != ':';

      at = skip_group (at);
      if (follows_name && (bracket == '<' || bracket == '('))
        is_signature = TRUE;
      if (follows_name && bracket == '(' && !(at && at[0] == ':'))
        break;
    } else if (at[0] == ':' && at[1] == ':') {
      is_signature = TRUE;
      at += 2;
    } else if (strchr (" *&", *at)) {
      at++;
    } else {
      return g_strdup (demangled);
    }
  }

  return is_signature && name ? g_strndup (name, (gsize) (name_end - name)) : g_strdup (demangled);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static guint
edit_distance (const char *a, const char *b)
{
  guint rows[3][MAX_COMPARED_BYTES + 1] = {{0}};
  guint a_length = (guint) strnlen (a, MAX_COMPARED_BYTES);
  guint b_length = (guint) strnlen (b, MAX_COMPARED_BYTES);

  for (guint j = 0; j <= b_length; j++)
    rows[0][j] = j;
  for (guint i = 1; i <= a_length; i++) {
    guint *row = rows[i % 3];
    const guint *above = rows[(i + 2) % 3];
    const guint *two_above = rows[(i + 1) % 3];

    row[0] = i;
    for (guint j = 1; j <= b_length; j++) {
      row[j] = MIN (MIN (above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = MIN (row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a_length % 3][b_length];
}

typedef struct {
  const char *name;
  guint distance;
} Suggestion;

static int
compare_suggestions (gconstpointer a, gconstpointer b)
{
  const Suggestion *left = a;
  const Suggestion *right = b;

  if (left->distance != right->distance)
    return left->distance < right->distance ? -1 : 1;
  return strcmp (left->name, right->name);
}

GStrv
wpl_name_suggest (const char *word, const char *const *candidates, guint limit)
{
  g_autofree char *folded_word = g_ascii_strdown (word, -1);
  g_autoptr (GArray) near = g_array_new (FALSE, FALSE, sizeof (Suggestion));
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  size_t length = strlen (word);
  size_t allowed = CLAMP ((length + 1) / 3, 1, 4);

  for (; *candidates; candidates++) {
    g_autofree char *folded = g_ascii_strdown (*candidates, -1);
    Suggestion suggestion = {*candidates, edit_distance (folded_word, folded)};

    if (suggestion.distance <= allowed || (length >= 2 && strstr (folded, folded_word)))
      g_array_append_val (near, suggestion);
  }
  g_array_sort (near, compare_suggestions);

  const char *previous = NULL;
  for (guint i = 0; i < near->len && limit > 0; i++) {
    const char *name = g_array_index (near, Suggestion, i).name;

    if (g_strcmp0 (name, previous) != 0) {
      g_strv_builder_add (names, name);
      limit--;
    }
    previous = name;
  }
  return g_strv_builder_end (names);
}
