/* The tokens of parser.c: where a string, number or word ends, and what was wrong with it. Each
 * function returns the position after its token, or NULL with the parser's `stop` set. */
#pragma once

#include "import/chrome/parser.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* What may follow a value depends on where it stands. */
typedef enum {
  WPL_PLACE_EVENT,
  WPL_PLACE_OBJECT,
  WPL_PLACE_ARRAY,
} WplPlace;

static inline void
wpl_scan_note_repair (WplJsonParser *parser, WplRepair repair, const char *p)
{
  if (!(parser->repairs & (1U << repair)))
    parser->repaired_at[repair] = p;
  parser->repairs |= 1U << repair;
}

static inline const char *
wpl_scan_fail (WplJsonParser *parser, const char *p)
{
  parser->stop = p;
  return NULL;
}

/* Finds the next quote, backslash, control byte or byte beyond ASCII. */
static inline const char *
wpl_scan_plain_text (const char *p)
{
#ifdef __SSE2__
  for (;; p += 16) {
    __m128i bytes = _mm_loadu_si128 ((const __m128i *) (const void *) p);
    __m128i marks = _mm_or_si128 (_mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('"')),
                                  _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('\\')));
    int mask =
        _mm_movemask_epi8 (_mm_or_si128 (marks, _mm_cmplt_epi8 (bytes, _mm_set1_epi8 (' '))));

    if (mask != 0)
      return p + __builtin_ctz (mask);
  }
#else
  while ((signed char) *p >= ' ' && *p != '"' && *p != '\\')
    p++;
  return p;
#endif
}

/* Passes over digits, points and minus signs, and slashes, which lie between them in ASCII. */
static inline const char *
wpl_scan_digits (const char *p)
{
#ifdef __SSE2__
  for (;; p += 16) {
    __m128i bytes = _mm_loadu_si128 ((const __m128i *) (const void *) p);
    int mask = _mm_movemask_epi8 (_mm_or_si128 (_mm_cmplt_epi8 (bytes, _mm_set1_epi8 ('-')),
                                                _mm_cmpgt_epi8 (bytes, _mm_set1_epi8 ('9'))));

    if (mask != 0)
      return p + __builtin_ctz (mask);
  }
#else
  while (*p >= '-' && *p <= '9')
    p++;
  return p;
#endif
}

/* `p` is after the opening quote. */
const char *wpl_scan_string (WplJsonParser *parser, const char *p, WplPlace place,
                             WplJsonValue *value);

/* A number or a word. */
const char *wpl_scan_bare (WplJsonParser *parser, const char *p, WplJsonValue *value);
