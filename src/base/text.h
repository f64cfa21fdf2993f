/* Names and paths are the user's text, and must stay text in a terminal, in CSV and in JSON. */
#pragma once

#include <glib.h>

/* Returns one line of valid UTF-8 that cannot steer a terminal. Control characters, direction
 * overrides and invalid bytes are spelt out, as in "\n" and "\x1b". */
char *wpl_text_make_safe (const char *text);

/* The same, but line breaks and tabs stay: for messages. */
char *wpl_text_make_safe_lines (const char *text);

/* A path for a message: safe, also if it is not UTF-8. */
char *wpl_text_from_path (const char *path);

/* The next three take valid UTF-8, and count terminal cells: two for a CJK character, none for a
 * combining one. */
guint wpl_text_get_width (const char *text);

/* Replaces the middle with "…" if the text is wider than `width`, as names differ at both ends. */
char *wpl_text_ellipsize (const char *text, guint width);

/* Appends words and a line break, as if `indent` cells of the line were already used, and indents
 * further lines by as much. A word longer than a line stays whole, so that it can be copied. */
void wpl_text_append_wrapped (GString *out, const char *text, guint indent, guint width);

/* A quoted JSON string. Invalid UTF-8 becomes U+FFFD. */
void wpl_text_append_json (GString *out, const char *text);

/* One CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe, and
 * control characters other than line breaks and tabs are spelt out. */
void wpl_text_append_csv (GString *out, const char *text);

/* Decimal digits, faster than printf. */
void wpl_text_append_integer (GString *out, gint64 number);

/* The fewest digits that read back as the same number, whatever the locale. */
void wpl_text_append_double (GString *out, double number);
