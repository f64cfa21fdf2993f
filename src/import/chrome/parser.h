/* Parses one event, or one other value, that lies whole in memory. It allocates and copies nothing.
 *
 * The strict rules already forgive what cannot be misread, such as a control byte in a string or a
 * trailing comma. The lenient rules, for a second try, also guess: a quote ends a string only if
 * what follows makes sense, and a missing comma or brace is supplied.
 *
 * The text must be followed by WPL_JSON_PADDING NUL bytes, so that scans need no bounds checks.
 */
#pragma once

#include "import/chrome/keys.h"
#include "import/chrome/value.h"

#define WPL_JSON_PADDING 64
#define WPL_JSON_MAX_DEPTH 64
#define WPL_JSON_MAX_MEMBERS 255

/* The parser's verdict holds if this many bytes follow where it stopped, or the file ends. */
#define WPL_JSON_LOOKAHEAD 1024

typedef enum {
  WPL_REPAIR_CONTROL_BYTES,
  WPL_REPAIR_UTF8,
  WPL_REPAIR_BACKSLASHES,
  WPL_REPAIR_QUOTES,
  WPL_REPAIR_NOT_FINITE,
  WPL_REPAIR_PUNCTUATION,
  WPL_N_REPAIRS
} WplRepair;

typedef struct {
  WplJsonValue name; /* absent for an element of an array */
  WplJsonValue value;
  WplKey key;
} WplJsonMember;

typedef struct {
  guint8 positions[WPL_N_KEYS]; /* in `members`, counted from 1 */
  gboolean overflowed;          /* members with unknown keys were left out */
  unsigned n_members;
  WplJsonMember members[WPL_JSON_MAX_MEMBERS];
} WplJsonObject;

typedef struct {
  WplJsonObject fields;
  WplJsonObject args;
} WplJsonEvent;

typedef struct WplJsonLayout WplJsonLayout;

typedef struct {
  const char *end;
  gboolean lenient;
  WplJsonLayout *layout; /* nullable */

  /* Start the rest at 0. */
  gboolean in_event;
  const char *stop; /* after the value, or where parsing failed */
  gboolean too_deep;
  unsigned repairs;                       /* a bit for each WplRepair */
  const char *repaired_at[WPL_N_REPAIRS]; /* the first place of each that is in `repairs` */
} WplJsonParser;

/* Remembers the text between one value of an event and the next, such as `, "ts": `. A producer
 * repeats it exactly, so one comparison stands in for most of the parsing. Free with g_free(). */
WplJsonLayout *wpl_json_layout_new (void);

/* `p` is at the opening brace. */
gboolean wpl_json_parse_event (WplJsonParser *parser, const char *p, WplJsonEvent *event);

/* Parses `"name": value`; `p` is at the first quote. */
gboolean wpl_json_parse_member (WplJsonParser *parser, const char *p, WplJsonMember *member);

/* If `p` is at a short, plain key and its colon, gives the key and returns where the value starts.
 * Otherwise returns NULL. */
const char *wpl_json_match_key (const char *p, WplKey *key);

static inline const char *
wpl_json_skip_space (const char *p)
{
  while (*p == ' ' || *p == '\n' || *p == '\r' || *p == '\t')
    p++;
  return p;
}

static inline gboolean
wpl_json_has (const WplJsonObject *object, WplKey key)
{
  return object->positions[key] != 0;
}

/* Never NULL: a missing member is a value of type WPL_JSON_ABSENT. */
static inline const WplJsonValue *
wpl_json_get (const WplJsonObject *object, WplKey key)
{
  static const WplJsonValue absent = {.text = ""};

  return wpl_json_has (object, key) ? &object->members[object->positions[key] - 1].value : &absent;
}

/* Walks through an array or an object; any other value has no members. */
typedef struct {
  WplJsonParser parser;
  const char *next;
  char closer;
  gboolean started;
} WplJsonIter;

void wpl_json_iter_init (WplJsonIter *iter, const WplJsonValue *value);
gboolean wpl_json_iter_next (WplJsonIter *iter, WplJsonMember *member);
