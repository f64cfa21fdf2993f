#include "import/chrome/scan.h"

#define MAX_KEY_BYTES 128

const char *
wpl_json_match_key (const char *p, WplKey *key)
{
  const char *name = p + 1;

  if (*p != '"')
    return NULL;
  p = wpl_scan_plain_text (name);
  if (*p != '"' || p - name > MAX_KEY_BYTES)
    return NULL;

  const char *colon = wpl_json_skip_space (p + 1);
  if (*colon != ':')
    return NULL;
  *key = wpl_key_find (name, p - name);
  return wpl_json_skip_space (colon + 1);
}

static gboolean
is_one_of (char c, const char *set)
{
  return c != '\0' && strchr (set, c) != NULL;
}

/* In an event only the format's own keys count, because a name may quote a dictionary. */
static gboolean
starts_member (const char *p, WplPlace place)
{
  WplKey key;

  return wpl_json_match_key (p, &key) != NULL &&
         (place != WPL_PLACE_EVENT || (wpl_key_flags[key] & WPL_KEY_OF_EVENT));
}

/* Whether the text at `p` reads like what comes after an array or object. */
static gboolean
can_follow_closer (const WplJsonParser *parser, const char *p, WplPlace place)
{
  p = wpl_json_skip_space (p);
  if (p == parser->end)
    return TRUE;
  if (place != WPL_PLACE_EVENT)
    return is_one_of (*p, ",]}");
  if (*p == ',')
    p = wpl_json_skip_space (p + 1);
  return p == parser->end || is_one_of (*p, "{]");
}

/* Whether the text at `p` reads like what comes after a value. */
static gboolean
can_follow_value (const WplJsonParser *parser, const char *p, WplPlace place)
{
  char closer = place == WPL_PLACE_ARRAY ? ']' : '}';
  gboolean has_comma;

  p = wpl_json_skip_space (p);
  has_comma = *p == ',';
  p = wpl_json_skip_space (p + has_comma);
  if (*p == closer)
    return can_follow_closer (parser, p + 1, place);
  if (place == WPL_PLACE_ARRAY)
    return has_comma && (is_one_of (*p, "\"[{-tfn") || g_ascii_isdigit (*p));
  if (*p == '{')
    return has_comma && starts_member (wpl_json_skip_space (p + 1), WPL_PLACE_EVENT);
  return starts_member (p, place);
}

static gboolean
is_valid_escape (const char *p)
{
  if (p[1] == 'u')
    return g_ascii_isxdigit (p[2]) && g_ascii_isxdigit (p[3]) && g_ascii_isxdigit (p[4]) &&
           g_ascii_isxdigit (p[5]);
  return is_one_of (p[1], "\"\\/bfnrt");
}

/* One backslash that escapes nothing shows that none in the string was meant to: "C:\temp\lib". */
static const char *
scan_backslash (WplJsonParser *parser, const char *p, WplPlace place, WplJsonValue *value)
{
  gboolean ends_path = parser->lenient && p[1] == '"' && can_follow_value (parser, p + 2, place);

  if (is_valid_escape (p) && !ends_path)
    return p + 2;
  value->flags |= WPL_JSON_BACKSLASHES;
  wpl_scan_note_repair (parser, WPL_REPAIR_BACKSLASHES, p);
  return p + 1;
}

static const char *
scan_multibyte (WplJsonParser *parser, const char *p)
{
  if (g_utf8_get_char_validated (p, parser->end - p) < (gunichar) -2)
    return g_utf8_next_char (p);
  wpl_scan_note_repair (parser, WPL_REPAIR_UTF8, p);
  return p + 1;
}

const char *
wpl_scan_string (WplJsonParser *parser, const char *p, WplPlace place, WplJsonValue *value)
{
  *value = (WplJsonValue){.text = p, .type = WPL_JSON_STRING};
  for (;;) {
    p = wpl_scan_plain_text (p);
    if (p >= parser->end)
      return wpl_scan_fail (parser, parser->end);
    if (*p == '"' && (!parser->lenient || can_follow_value (parser, p + 1, place)))
      break;

    value->flags |= WPL_JSON_ENCODED;
    if (*p == '\\')
      p = scan_backslash (parser, p, place, value);
    else if ((guchar) *p >= 0x80)
      p = scan_multibyte (parser, p);
    else if (*p == '"' && p[-1] == '{' && g_str_has_prefix (p, "\"ph\":"))
      return wpl_scan_fail (parser, p); /* the string broke off, and this is the next event */
    else {
      wpl_scan_note_repair (parser, *p == '"' ? WPL_REPAIR_QUOTES : WPL_REPAIR_CONTROL_BYTES, p);
      p++;
    }
  }
  value->size = p - value->text;
  return p + 1;
}

/* As C's printf, Python and JavaScript write them: inf, -nan, -nan(ind), NaN, Infinity. */
static gboolean
is_not_finite (const char *word)
{
  word += *word == '-' || *word == '+';
  return g_ascii_strncasecmp (word, "inf", 3) == 0 || g_ascii_strncasecmp (word, "nan", 3) == 0;
}

const char *
wpl_scan_bare (WplJsonParser *parser, const char *p, WplJsonValue *value)
{
  const char *start = p;

  while (g_ascii_isalnum (*p) || is_one_of (*p, "+-._()"))
    p++;
  *value = (WplJsonValue){.text = start, .size = p - start, .type = WPL_JSON_WORD};

  if (wpl_json_is_strict_number (value))
    value->type = WPL_JSON_NUMBER;
  else if (is_not_finite (start))
    wpl_scan_note_repair (parser, WPL_REPAIR_NOT_FINITE, start);
  else if (!wpl_json_is_literal (value)) {
    /* PyTorch has written `"Process Group Description": ,` and left other text unquoted. */
    if (!parser->lenient)
      return wpl_scan_fail (parser, p);
    p += strcspn (p, "\",{}[]\r\n");
    value->size = p - start;
    wpl_scan_note_repair (parser, WPL_REPAIR_PUNCTUATION, start);
  }
  return p;
}
