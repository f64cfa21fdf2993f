#include "import/chrome/texts.h"

#define MAX_NAMES_BYTES (8 << 20)
#define ENTRY_OVERHEAD_BYTES 64

typedef struct {
  const char *text;
  size_t size;
  guint hash;
  WplId id;
} Entry;

typedef struct {
  GHashTable *entries;
  size_t size;
} Cache;

struct WplTexts {
  WplWriter *writer;
  Cache names;
  Cache details;
  GString *decoded;
  GString *json;
  char raw_detail[WPL_MAX_DETAIL_BYTES];
};

static uint64_t
mix (uint64_t state, const char *bytes)
{
  uint64_t word;

  memcpy (&word, bytes, sizeof word);
  state = (state ^ word) * UINT64_C (0x9e3779b97f4a7c15);
  return state ^ (state >> 29);
}

/* Two lanes of eight bytes, since a kernel's name can run to kilobytes. */
static Entry
make_probe (const char *text, size_t size)
{
  uint64_t left = size;
  uint64_t right = 1;
  char padded[16] = {0};
  const char *tail = padded;

  for (size_t i = 0; i + 16 < size; i += 16) {
    left = mix (left, text + i);
    right = mix (right, text + i + 8);
  }
  if (size >= 16)
    tail = text + size - 16;
  else
    memcpy (padded, text, size);
  return (Entry){text, size, (guint) ((mix (left, tail) + 3 * mix (right, tail + 8)) >> 24)};
}

static guint
hash_entry (gconstpointer entry)
{
  return ((const Entry *) entry)->hash;
}

static gboolean
entries_are_equal (gconstpointer first, gconstpointer second)
{
  const Entry *a = first;
  const Entry *b = second;

  return a->size == b->size && memcmp (a->text, b->text, a->size) == 0;
}

static void
remember (Cache *cache, const Entry *probe, WplId id)
{
  Entry *entry = g_malloc (sizeof *entry + probe->size);

  *entry = (Entry){memcpy (entry + 1, probe->text, probe->size), probe->size, probe->hash, id};
  g_hash_table_add (cache->entries, entry);
  cache->size += probe->size + ENTRY_OVERHEAD_BYTES;
}

WplTexts *
wpl_texts_new (WplWriter *writer)
{
  WplTexts *texts = g_new0 (WplTexts, 1);

  texts->writer = writer;
  texts->names.entries = g_hash_table_new_full (hash_entry, entries_are_equal, g_free, NULL);
  texts->details.entries = g_hash_table_new_full (hash_entry, entries_are_equal, g_free, NULL);
  texts->decoded = g_string_new (NULL);
  texts->json = g_string_new (NULL);
  return texts;
}

void
wpl_texts_free (WplTexts *texts)
{
  g_hash_table_unref (texts->names.entries);
  g_hash_table_unref (texts->details.entries);
  g_string_free (texts->decoded, TRUE);
  g_string_free (texts->json, TRUE);
  g_free (texts);
}

static const char *
decode (WplTexts *texts, const WplJsonValue *value)
{
  wpl_json_append_text (g_string_truncate (texts->decoded, 0), value);
  return texts->decoded->str;
}

WplId
wpl_texts_intern (WplTexts *texts, const WplJsonValue *value)
{
  if (value->size == 0)
    return 0;

  Entry probe = make_probe (value->text, value->size);
  const Entry *entry = g_hash_table_lookup (texts->names.entries, &probe);
  if (entry != NULL)
    return entry->id;

  WplId id = wpl_writer_intern_string (texts->writer, decode (texts, value));
  if (texts->names.size > MAX_NAMES_BYTES) {
    g_hash_table_remove_all (texts->names.entries);
    texts->names.size = 0;
  }
  remember (&texts->names, &probe, id);
  return id;
}

static void
write_string (WplTexts *texts, const WplJsonValue *value)
{
  g_string_append_c (texts->json, '"');
  for (const char *p = decode (texts, value); *p != '\0'; p++) {
    if (*p == '"' || *p == '\\')
      g_string_append_c (texts->json, '\\');
    if ((guchar) *p < ' ')
      g_string_append_printf (texts->json, "\\u%04x", *p);
    else
      g_string_append_c (texts->json, *p);
  }
  g_string_append_c (texts->json, '"');
}

static void write_value (WplTexts *texts, const WplJsonValue *value);

static void
write_member (WplTexts *texts, const WplJsonMember *member)
{
  char last = texts->json->str[texts->json->len - 1];

  if (last != '{' && last != '[')
    g_string_append_c (texts->json, ',');
  if (member->name.type != WPL_JSON_ABSENT) {
    write_string (texts, &member->name);
    g_string_append_c (texts->json, ':');
  }
  write_value (texts, &member->value);
}

/* What JSON cannot spell, such as inf, becomes a string. */
static void
write_value (WplTexts *texts, const WplJsonValue *value)
{
  WplJsonMember member;
  WplJsonIter iter;

  if (value->type == WPL_JSON_ARRAY || value->type == WPL_JSON_OBJECT) {
    g_string_append_c (texts->json, value->text[0]);
    for (wpl_json_iter_init (&iter, value); wpl_json_iter_next (&iter, &member);)
      write_member (texts, &member);
    g_string_append_c (texts->json, iter.closer);
  } else if (value->type != WPL_JSON_STRING &&
             (wpl_json_is_strict_number (value) || wpl_json_is_literal (value))) {
    g_string_append_len (texts->json, value->text, value->size);
  } else {
    write_string (texts, value);
  }
}

/* Joins the raw text of the wanted members, and lists them. Returns FALSE if some do not fit. */
static gboolean
gather_detail (WplTexts *texts, const WplJsonObject *args, WplKeyFlags omitted, guint8 *chosen,
               size_t *n_chosen, size_t *size)
{
  gboolean fits = !args->overflowed;

  for (unsigned i = 0; i < args->n_members; i++) {
    const WplJsonMember *member = &args->members[i];
    size_t length = member->value.text + member->value.size - member->name.text;

    if (wpl_key_flags[member->key] & omitted)
      continue;
    if (length >= sizeof texts->raw_detail - *size) {
      fits = FALSE;
      continue;
    }
    memcpy (texts->raw_detail + *size, member->name.text, length);
    *size += length;
    texts->raw_detail[(*size)++] = '\0';
    chosen[(*n_chosen)++] = i;
  }
  return fits;
}

gboolean
wpl_texts_intern_detail (WplTexts *texts, const WplJsonObject *args, WplKeyFlags omitted,
                         WplId *detail)
{
  guint8 chosen[WPL_JSON_MAX_MEMBERS];
  size_t n_chosen = 0;
  size_t size = 0;
  gboolean fits = gather_detail (texts, args, omitted, chosen, &n_chosen, &size);

  *detail = 0;
  if (n_chosen == 0)
    return fits;

  Entry probe = make_probe (texts->raw_detail, size);
  const Entry *entry = g_hash_table_lookup (texts->details.entries, &probe);
  if (entry != NULL) {
    *detail = entry->id;
    return fits;
  }
  if (texts->details.size > WPL_MAX_DETAILS_BYTES)
    return FALSE;

  g_string_assign (texts->json, "{");
  for (size_t i = 0; i < n_chosen; i++)
    write_member (texts, &args->members[chosen[i]]);
  g_string_append_c (texts->json, '}');
  *detail = wpl_writer_intern_string (texts->writer, texts->json->str);
  remember (&texts->details, &probe, *detail);
  return fits;
}
