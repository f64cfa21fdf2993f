#include "analysis/labels.h"

#include "base/names.h"

#define MAX_WHOLE_LABEL_BYTES 44
#define MAX_HINTS 3

typedef struct {
  const char *name;
  char *label;
  GHashTable *words; /* of Word, by text; only once the short name proves to be shared */
  char *hints;       /* NULL until there is one */
} Kernel;

typedef struct {
  guint position;
  gboolean is_plain; /* a number, built-in type, namespace or argument: it says little */
} Word;

/* A map from text to a GPtrArray of the kernels that share it. */
static GHashTable *
new_groups (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                (GDestroyNotify) g_ptr_array_unref);
}

static void
add_to_group (GHashTable *groups, const char *key, Kernel *kernel)
{
  GPtrArray *group = g_hash_table_lookup (groups, key);

  if (!group) {
    group = g_ptr_array_new ();
    g_hash_table_insert (groups, g_strdup (key), group);
  }
  g_ptr_array_add (group, kernel);
}

static char *
trim_signature (const char *name, gboolean keep_arguments)
{
  const char *start = g_str_has_prefix (name, "void ") ? name + strlen ("void ") : name;
  const char *end = start + strlen (start);

  if (!keep_arguments && g_str_has_suffix (start, ")")) {
    int depth = 0;

    do {
      end--;
      depth += (*end == ')') - (*end == '(');
    } while (depth > 0 && end > start);
  }
  return g_strndup (start, (gsize) (end - start));
}

static gboolean
try_whole_names (GPtrArray *group, gboolean keep_arguments)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < group->len; i++) {
    char *label = trim_signature (((Kernel *) group->pdata[i])->name, keep_arguments);
    size_t length = strlen (label);

    if (!g_hash_table_add (seen, label) || length > MAX_WHOLE_LABEL_BYTES || length == 0)
      return FALSE;
  }
  for (guint i = 0; i < group->len; i++) {
    Kernel *kernel = group->pdata[i];

    g_free (kernel->label);
    kernel->label = trim_signature (kernel->name, keep_arguments);
  }
  return TRUE;
}

static gboolean
is_plain_word (const char *word)
{
  static const char *const plain[] = {
      "bool",  "char",  "const",    "double", "false",     "float",     "int",      "lambda",
      "long",  "short", "signed",   "true",   "unsigned",  "void",      "array",    "Array",
      "tuple", "Half",  "BFloat16", "__half", "anonymous", "namespace", "operator", NULL,
  };

  return g_ascii_isdigit (word[0]) || g_strv_contains (plain, word);
}

static GHashTable *
split_words (const char *name)
{
  GHashTable *words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  int depth = 0;

  for (const char *at = name; *at;) {
    const char *start = at;

    while (g_ascii_isalnum (*at) || *at == '_' || (guchar) *at >= 0x80)
      at++;
    if (at == start) {
      depth += (*at == '(') - (*at == ')');
      at++;
      continue;
    }

    g_autofree char *text = g_strndup (start, (gsize) (at - start));
    Word word = {(guint) (start - name), depth > 0 || *at == ':' || is_plain_word (text)};
    if (!g_hash_table_contains (words, text))
      g_hash_table_insert (words, g_steal_pointer (&text), g_memdup2 (&word, sizeof word));
  }
  return words;
}

static GHashTable *
count_words (const GPtrArray *group)
{
  GHashTable *counts = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < group->len; i++) {
    Kernel *kernel = group->pdata[i];
    GHashTableIter iter;
    gpointer text;

    if (!kernel->words)
      kernel->words = split_words (kernel->name);
    for (g_hash_table_iter_init (&iter, kernel->words);
         g_hash_table_iter_next (&iter, &text, NULL);)
      g_hash_table_insert (
          counts, text,
          GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, text)) + 1));
  }
  return counts;
}

/* Of the words that some kernel of the group lacks: a telling one, then the rarest, then the first.
 * Returns "" if there is none. */
static const char *
choose_hint (const Kernel *kernel, GHashTable *counts, guint group_size)
{
  const char *best = "";
  guint64 best_rank = G_MAXUINT64;
  GHashTableIter iter;
  gpointer text;
  gpointer value;

  for (g_hash_table_iter_init (&iter, kernel->words);
       g_hash_table_iter_next (&iter, &text, &value);) {
    const Word *word = value;
    guint64 count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, text));
    guint64 rank = (guint64) word->is_plain << 62 | count << 32 | word->position;

    if (count < group_size && rank < best_rank) {
      best = text;
      best_rank = rank;
    }
  }
  return best;
}

static void
add_hint (Kernel *kernel, const char *hint)
{
  g_autofree char *earlier = NULL;

  if (!*hint)
    return;
  earlier = kernel->hints;
  kernel->hints = earlier ? g_strjoin (", ", earlier, hint, NULL) : g_strdup (hint);
}

/* Gives each kernel one more word, and goes on with those that got the same one. */
static void
add_hints (const GPtrArray *group, guint hints_left)
{
  g_autoptr (GHashTable) counts = count_words (group);
  g_autoptr (GHashTable) subgroups = new_groups ();
  GHashTableIter iter;
  gpointer subgroup;

  for (guint i = 0; i < group->len; i++) {
    Kernel *kernel = group->pdata[i];
    const char *hint = choose_hint (kernel, counts, group->len);

    add_hint (kernel, hint);
    add_to_group (subgroups, hint, kernel);
  }
  for (g_hash_table_iter_init (&iter, subgroups); g_hash_table_iter_next (&iter, NULL, &subgroup);)
    if (hints_left > 1 && ((GPtrArray *) subgroup)->len > 1)
      add_hints (subgroup, hints_left - 1);
}

static void
tell_apart (gpointer short_name, gpointer value, gpointer unused)
{
  /* CUTLASS and Kokkos run all their work through a few wrappers, whose names say nothing. */
  static const char *const wrappers[] = {
      "Kernel",
      "Kernel2",
      "device_kernel",
      "cuda_parallel_launch_local_memory",
      "cuda_parallel_launch_constant_memory",
      NULL,
  };
  GPtrArray *group = value;

  if (group->len == 1 && g_strv_contains (wrappers, short_name)) {
    g_autoptr (GHashTable) counts = count_words (group);
    Kernel *kernel = group->pdata[0];

    g_hash_table_insert (counts, short_name, GUINT_TO_POINTER (2));
    add_hint (kernel, choose_hint (kernel, counts, 2));
  }
  if (group->len > 1 && !try_whole_names (group, FALSE) && !try_whole_names (group, TRUE))
    add_hints (group, MAX_HINTS);
}

static void
tell_all_apart (Kernel *kernels, guint n_kernels)
{
  g_autoptr (GHashTable) by_short_name = new_groups ();

  for (guint i = 0; i < n_kernels; i++)
    add_to_group (by_short_name, kernels[i].label, &kernels[i]);
  g_hash_table_foreach (by_short_name, tell_apart, NULL);
}

GStrv
wpl_labels_make (const char *const *names, guint n_names)
{
  g_autofree Kernel *kernels = g_new0 (Kernel, n_names);
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal); /* by label */
  GStrv labels = g_new0 (char *, n_names + 1);

  for (guint i = 0; i < n_names; i++)
    kernels[i] = (Kernel){names[i], wpl_name_shorten (names[i])};
  tell_all_apart (kernels, n_names);

  for (guint i = 0; i < n_names; i++) {
    Kernel *kernel = &kernels[i];
    g_autofree char *label = kernel->hints
                                 ? g_strdup_printf ("%s [%s]", kernel->label, kernel->hints)
                                 : g_steal_pointer (&kernel->label);
    guint number = GPOINTER_TO_UINT (g_hash_table_lookup (counts, label)) + 1;

    /* Names may differ only in the order of their words. The table keeps the first as its key. */
    g_hash_table_insert (counts, label, GUINT_TO_POINTER (number));
    labels[i] = number > 1 ? g_strdup_printf ("%s #%u", label, number) : g_steal_pointer (&label);
    g_free (kernel->label);
    g_free (kernel->hints);
    g_clear_pointer (&kernel->words, g_hash_table_unref);
  }
  return labels;
}
