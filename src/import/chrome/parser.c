#include "import/chrome/parser.h"

#include "import/chrome/scan.h"

#define MAX_JOINT_BYTES 44
#define N_QUICK_WORDS 2
#define QUICK_BYTES (N_QUICK_WORDS * sizeof (uint64_t))
#define N_WAYS 4
#define KEY_CLOSER WPL_N_KEYS /* stands for the closing brace in a joint */
#define KEY_OPENER WPL_N_KEYS /* and for the opening one, as the key before */

/* The text from the end of one value to the start of the next, or past the closing brace. */
typedef struct {
  uint64_t masks[N_QUICK_WORDS]; /* of the bytes of `text` in its first words */
  char text[MAX_JOINT_BYTES];
  guint8 size;
  guint8 key;
  guint8 name_offset;
  guint8 name_size;
} Joint;

struct WplJsonLayout {
  Joint joints[2][WPL_N_KEYS + 1][N_WAYS]; /* of events and of args, by the key before */
};

G_STATIC_ASSERT (MAX_JOINT_BYTES <= WPL_JSON_PADDING);
G_STATIC_ASSERT (WPL_N_KEYS < WPL_JSON_MAX_MEMBERS);

WplJsonLayout *
wpl_json_layout_new (void)
{
  return g_new0 (WplJsonLayout, 1);
}

static const char *parse_container (WplJsonParser *parser, const char *p, int depth,
                                    WplJsonValue *value);

static inline const char *
parse_value (WplJsonParser *parser, const char *p, WplPlace place, int depth, WplJsonValue *value)
{
  const char *end;

  if (*p == '"') {
    end = wpl_scan_plain_text (p + 1);
    if (*end != '"' || parser->lenient)
      return wpl_scan_string (parser, p + 1, place, value);
    *value = (WplJsonValue){p + 1, end - p - 1, WPL_JSON_STRING};
    return end + 1;
  }

  end = wpl_scan_digits (p);
  if (end > p && (*end < 'A' || *end == ']' || *end == '}')) {
    *value = (WplJsonValue){p, end - p, WPL_JSON_NUMBER};
    return end;
  }
  if (*p == '[' || *p == '{')
    return parse_container (parser, p, depth + 1, value);
  return wpl_scan_bare (parser, p, value);
}

/* Returns where the member's value starts. */
static const char *
parse_name (WplJsonParser *parser, const char *p, WplJsonMember *member)
{
  gboolean lenient = parser->lenient;

  if (*p != '"')
    return wpl_scan_fail (parser, p);
  parser->lenient = FALSE;
  p = wpl_scan_string (parser, p + 1, WPL_PLACE_OBJECT, &member->name);
  parser->lenient = lenient;
  if (p == NULL)
    return NULL;

  p = wpl_json_skip_space (p);
  if (*p != ':')
    return wpl_scan_fail (parser, p);
  member->key = wpl_key_find (member->name.text, member->name.size);
  return wpl_json_skip_space (p + 1);
}

static const char *
skip_commas (WplJsonParser *parser, const char *p)
{
  for (; *p == ','; p = wpl_json_skip_space (p + 1))
    wpl_scan_note_repair (parser, WPL_REPAIR_PUNCTUATION, p);
  return p;
}

/* Passes over what lies before the next member, or over the closing bracket, setting `closed`. */
static inline const char *
parse_separator (WplJsonParser *parser, const char *p, char closer, gboolean started,
                 gboolean *closed)
{
  const char *before = p;
  gboolean has_comma;

  p = wpl_json_skip_space (p);
  has_comma = started && *p == ',';
  p = wpl_json_skip_space (p + has_comma);
  if (G_UNLIKELY (*p == ','))
    p = skip_commas (parser, p);

  *closed = *p == closer;
  if (*closed) {
    if (has_comma)
      wpl_scan_note_repair (parser, WPL_REPAIR_PUNCTUATION, before);
    return p + 1;
  }
  if (G_LIKELY (!parser->lenient))
    return has_comma || !started ? p : wpl_scan_fail (parser, p);

  /* A bracket that cannot stand here belongs to what surrounds this value. */
  *closed = *p == '}' || (*p == '{' && closer == '}') ||
            (*p == ']' && strchr (",]}", *wpl_json_skip_space (p + 1)) != NULL);
  if (*closed || (started && !has_comma))
    wpl_scan_note_repair (parser, WPL_REPAIR_PUNCTUATION, before);
  if (*closed)
    return before;
  return has_comma || !started || *p == '"' ? p : wpl_scan_fail (parser, p);
}

/* Parses the next member of an array or object, unless that ends first. */
static inline const char *
parse_next (WplJsonParser *parser, const char *p, char closer, gboolean started, int depth,
            WplJsonMember *member, gboolean *closed)
{
  p = parse_separator (parser, p, closer, started, closed);
  if (p == NULL || *closed)
    return p;
  if (closer == ']')
    return parse_value (parser, p, WPL_PLACE_ARRAY, depth, &member->value);
  p = parse_name (parser, p, member);
  return p == NULL ? NULL : parse_value (parser, p, WPL_PLACE_OBJECT, depth, &member->value);
}

static void
set_container (const WplJsonParser *parser, const char *start, const char *end, WplJsonValue *value)
{
  *value = (WplJsonValue){start, end - start, *start == '[' ? WPL_JSON_ARRAY : WPL_JSON_OBJECT,
                          parser->lenient ? WPL_JSON_LENIENT : 0};
}

static const char *
parse_container (WplJsonParser *parser, const char *p, int depth, WplJsonValue *value)
{
  const char *start = p++;
  char closer = *start == '[' ? ']' : '}';
  gboolean closed = FALSE;
  gboolean has_phase = FALSE;
  gboolean has_time = FALSE;
  WplJsonMember member = {0};

  if (depth > WPL_JSON_MAX_DEPTH) {
    parser->too_deep = TRUE;
    return wpl_scan_fail (parser, p);
  }
  for (gboolean started = FALSE; !closed; started = TRUE) {
    p = parse_next (parser, p, closer, started, depth, &member, &closed);
    if (p == NULL)
      return NULL;
    has_phase |= member.key == WPL_KEY_PH;
    has_time |= member.key == WPL_KEY_TS;
  }

  /* An event within an event: a stray bracket is about to swallow the rest of the file. */
  if (has_phase && has_time && parser->in_event)
    return wpl_scan_fail (parser, p);
  set_container (parser, start, p, value);
  return p;
}

static inline uint64_t
load_word (const char *p, int index)
{
  uint64_t word;

  memcpy (&word, p + index * sizeof word, sizeof word);
  return word;
}

static inline gboolean
matches_joint (const Joint *joint, const char *p)
{
  uint64_t difference = 0;

  for (int i = 0; i < N_QUICK_WORDS; i++)
    difference |= (load_word (p, i) & joint->masks[i]) ^ load_word (joint->text, i);
  return difference == 0 &&
         (joint->size <= QUICK_BYTES ||
          memcmp (p + QUICK_BYTES, joint->text + QUICK_BYTES, joint->size - QUICK_BYTES) == 0);
}

static inline const Joint *
find_joint (const Joint *ways, const char *p)
{
  for (int way = 0; way < N_WAYS && ways[way].size > 0; way++) {
    /* White space after it would have been part of it. */
    if (matches_joint (&ways[way], p) &&
        ((guchar) p[ways[way].size] > ' ' || ways[way].key == KEY_CLOSER))
      return &ways[way];
  }
  return NULL;
}

static void
learn_joint (Joint *ways, const char *start, const char *end, const WplJsonMember *member)
{
  if (end - start > MAX_JOINT_BYTES || (member != NULL && member->name.flags != 0))
    return;
  memmove (ways + 1, ways, (N_WAYS - 1) * sizeof *ways);
  ways[0] = (Joint){.size = end - start, .key = KEY_CLOSER};
  memcpy (ways[0].text, start, end - start);
  memset (ways[0].masks, 0xff, MIN (ways[0].size, QUICK_BYTES));
  if (member != NULL) {
    ways[0].key = member->key;
    ways[0].name_offset = member->name.text - start;
    ways[0].name_size = member->name.size;
  }
}

/* Moves to the next value of an event or its args and names the member, or sets `closed`. */
static inline const char *
parse_joint (WplJsonParser *parser, const char *p, Joint *ways, gboolean started,
             WplJsonMember *member, gboolean *closed)
{
  const Joint *joint = ways != NULL ? find_joint (ways, p) : NULL;
  const char *start = p;

  if (G_LIKELY (joint != NULL)) {
    member->name = (WplJsonValue){p + joint->name_offset, joint->name_size, WPL_JSON_STRING};
    member->key = joint->key;
    *closed = joint->key == KEY_CLOSER;
    return p + joint->size;
  }

  p = parse_separator (parser, p, '}', started, closed);
  if (p != NULL && !*closed)
    p = parse_name (parser, p, member);
  if (p != NULL && ways != NULL && parser->repairs == 0)
    learn_joint (ways, start, p, *closed ? NULL : member);
  return p;
}

static void
clear_object (WplJsonObject *object)
{
  memset (object->positions, 0, sizeof object->positions);
  object->n_members = 0;
  object->overflowed = FALSE;
}

/* Keeps the member that was parsed into the first free place. There is always room for every known
 * key, and for the next member. */
static inline void
keep_member (WplJsonObject *object, const WplJsonMember *member)
{
  if (member->key == WPL_KEY_OTHER) {
    if (object->n_members + WPL_N_KEYS < WPL_JSON_MAX_MEMBERS)
      object->n_members++;
    else
      object->overflowed = TRUE;
  } else if (wpl_json_has (object, member->key)) {
    object->members[object->positions[member->key] - 1] = *member;
  } else {
    object->positions[member->key] = ++object->n_members;
  }
}

/* Parses an event into `object` and `args`, or with no `args`, an event's args into `object`. */
static const char *
parse_object (WplJsonParser *parser, const char *p, WplJsonObject *object, WplJsonObject *args)
{
  gboolean is_event = args != NULL;
  WplJsonLayout *layout = parser->lenient ? NULL : parser->layout;
  unsigned key_before = KEY_OPENER;

  for (p++;;) {
    WplJsonMember *member = &object->members[object->n_members];
    Joint *ways = layout != NULL ? layout->joints[is_event][key_before] : NULL;
    gboolean closed;

    p = parse_joint (parser, p, ways, key_before != KEY_OPENER, member, &closed);
    if (p == NULL || closed)
      return p;
    key_before = member->key;

    /* A key that comes twice shows that a guess has run two events together. */
    if (parser->lenient && is_event && wpl_json_has (object, member->key))
      return wpl_scan_fail (parser, p);

    if (is_event && member->key == WPL_KEY_ARGS && *p == '{') {
      p = parse_object (parser, p, args, NULL);
      if (p == NULL)
        return NULL;
      continue;
    }
    p = parse_value (parser, p, is_event ? WPL_PLACE_EVENT : WPL_PLACE_OBJECT, is_event ? 1 : 2,
                     &member->value);
    if (p == NULL)
      return NULL;
    keep_member (object, member);
  }
}

gboolean
wpl_json_parse_event (WplJsonParser *parser, const char *p, WplJsonEvent *event)
{
  clear_object (&event->fields);
  clear_object (&event->args);
  parser->in_event = TRUE;
  p = parse_object (parser, p, &event->fields, &event->args);
  if (p == NULL)
    return FALSE;
  parser->stop = p;

  /* A name such as f("}") ends an event too soon, and leaves its own quote behind. */
  return *p != '"';
}

gboolean
wpl_json_parse_member (WplJsonParser *parser, const char *p, WplJsonMember *member)
{
  p = parse_name (parser, p, member);
  if (p != NULL)
    p = parse_value (parser, p, WPL_PLACE_OBJECT, 0, &member->value);
  if (p == NULL)
    return FALSE;
  parser->stop = p;
  p = wpl_json_skip_space (p);
  return parser->lenient || *p == ',' || *p == '}' || p == parser->end;
}

void
wpl_json_iter_init (WplJsonIter *iter, const WplJsonValue *value)
{
  *iter = (WplJsonIter){
      .parser = {.end = value->text + value->size, .lenient = value->flags & WPL_JSON_LENIENT},
      .closer = value->type == WPL_JSON_ARRAY ? ']' : '}',
  };
  if (value->type == WPL_JSON_ARRAY || value->type == WPL_JSON_OBJECT)
    iter->next = value->text + 1;
}

gboolean
wpl_json_iter_next (WplJsonIter *iter, WplJsonMember *member)
{
  gboolean closed;

  if (iter->next == NULL)
    return FALSE;
  *member = (WplJsonMember){.name.text = ""};
  iter->next =
      parse_next (&iter->parser, iter->next, iter->closer, iter->started, 0, member, &closed);
  iter->started = TRUE;
  if (closed)
    iter->next = NULL;
  return iter->next != NULL;
}
