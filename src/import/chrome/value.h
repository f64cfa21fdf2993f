/* A JSON value is a span of the reader's window, converted only when a dialect asks. Producers
 * disagree on types, so the numeric getters also take numbers in quotes, and "10.0" for 10. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

typedef enum {
  WPL_JSON_ABSENT,
  WPL_JSON_STRING,
  WPL_JSON_NUMBER,
  WPL_JSON_WORD, /* true, null, inf and the like; it may be empty */
  WPL_JSON_ARRAY,
  WPL_JSON_OBJECT,
} WplJsonType;

typedef enum {
  WPL_JSON_ENCODED = 1 << 0,     /* a string with escapes, control bytes or more than ASCII */
  WPL_JSON_BACKSLASHES = 1 << 1, /* a string whose backslashes stand for themselves */
  WPL_JSON_LENIENT = 1 << 2,     /* an array or object that was read by the lenient rules */
} WplJsonFlags;

typedef struct {
  const char *text; /* without a string's quotes; never NULL, and not terminated */
  uint32_t size;
  uint8_t type;  /* WplJsonType */
  uint8_t flags; /* WplJsonFlags */
} WplJsonValue;

/* These two compare the text as it is in the file. */
static inline gboolean
wpl_json_has_prefix (const WplJsonValue *value, const char *prefix)
{
  return value->size >= strlen (prefix) && memcmp (value->text, prefix, strlen (prefix)) == 0;
}

static inline gboolean
wpl_json_equals (const WplJsonValue *value, const char *text)
{
  return value->size == strlen (text) && wpl_json_has_prefix (value, text);
}

static inline gboolean
wpl_json_is_literal (const WplJsonValue *value)
{
  return wpl_json_equals (value, "null") || wpl_json_equals (value, "true") ||
         wpl_json_equals (value, "false");
}

/* Returns what follows the first `needle` in the value; it is absent if there is none. */
WplJsonValue wpl_json_after (const WplJsonValue *value, const char *needle);

gboolean wpl_json_contains (const WplJsonValue *value, const char *needle);

/* Reads the digits after `label`, as in "size:4096". */
int64_t wpl_json_int_after (const WplJsonValue *value, const char *label, int64_t fallback);

/* Reads the digits that `rest` starts with, and moves past them and one separator. 0 if none. */
int64_t wpl_json_take_int (WplJsonValue *rest);

/* Reads the value times 10^scale, rounded to the nearest integer, exactly: no double is involved.
 * Fails for what is not a number, or does not fit. */
gboolean wpl_json_to_scaled (const WplJsonValue *value, int scale, int64_t *number);

int64_t wpl_json_get_int (const WplJsonValue *value, int64_t fallback);

/* 0 for a value that is missing or out of range. */
uint32_t wpl_json_get_uint32 (const WplJsonValue *value);

/* Fails for infinities and NaN too. */
gboolean wpl_json_to_double (const WplJsonValue *value, double *number);

/* Whether the text is a number as RFC 8259 spells them. */
gboolean wpl_json_is_strict_number (const WplJsonValue *value);

/* Appends a string's content, or another value's spelling, as valid UTF-8. What cannot be text
 * (invalid bytes, lone surrogates, raw control bytes other than white space) becomes U+FFFD. */
void wpl_json_append_text (GString *out, const WplJsonValue *value);
char *wpl_json_dup_text (const WplJsonValue *value);
