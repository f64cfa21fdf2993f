#include "metrics/formula.h"

#include <math.h>

#define LEVEL_CALL "level("
#define MAX_LEVEL 10

typedef struct {
  const char *next;
  WplCounterFunc get_counter;
  gpointer user_data;
  gboolean lacks_counter;
} Parser;

static double parse_sum (Parser *parser);

static gboolean
skip (Parser *parser, const char *token)
{
  parser->next += strspn (parser->next, " ");
  if (!g_str_has_prefix (parser->next, token))
    return FALSE;
  parser->next += strlen (token);
  return TRUE;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the catalogue's parentheses. */
static double
parse_group (Parser *parser)
{
  double value = parse_sum (parser);

  if (!skip (parser, ")"))
    g_return_val_if_reached (NAN);
  return value;
}

static double
parse_term (Parser *parser)
{
  double value = 0;

  if (skip (parser, "("))
    return parse_group (parser);
  if (skip (parser, LEVEL_CALL))
    return fmin (ceil (parse_group (parser) / 10), MAX_LEVEL);

  g_autofree char *word =
      g_strndup (parser->next, strspn (parser->next, WPL_FORMULA_NAME_CHARACTERS));
  g_return_val_if_fail (*word, NAN);
  parser->next += strlen (word);
  if (g_ascii_isdigit (*word))
    return g_ascii_strtod (word, NULL);
  parser->lacks_counter |= !parser->get_counter (word, &value, parser->user_data);
  return value;
}

static double
parse_product (Parser *parser)
{
  double value = parse_term (parser);

  for (;;) {
    if (skip (parser, "*")) {
      value *= parse_term (parser);
    } else if (skip (parser, "/")) {
      double divisor = parse_term (parser);

      value = divisor != 0 ? value / divisor : 0;
    } else {
      return value;
    }
  }
}

static double
parse_sum (Parser *parser)
{
  double value = parse_product (parser);

  for (;;) {
    if (skip (parser, "+"))
      value += parse_product (parser);
    else if (skip (parser, "-"))
      value -= parse_product (parser);
    else
      return value;
  }
}
/* NOLINTEND(misc-no-recursion) */

gboolean
wpl_formula_evaluate (const char *formula, WplCounterFunc get_counter, gpointer user_data,
                      double *value)
{
  Parser parser = {formula, get_counter, user_data};

  do {
    parser.lacks_counter = FALSE;
    *value = parse_sum (&parser);
  } while (parser.lacks_counter && skip (&parser, "|"));
  return !parser.lacks_counter;
}

static gboolean
append_name (const char *name, double *value, gpointer user_data)
{
  g_string_append_printf (user_data, "%s,", name);
  return TRUE;
}

void
wpl_formula_append_needs (GString *plan, const char *formula)
{
  Parser parser = {formula, append_name, plan};

  do {
    parse_sum (&parser);
    plan->str[plan->len - 1] = '|';
  } while (skip (&parser, "|"));
  plan->str[plan->len - 1] = ';';
  g_warn_if_fail (*parser.next == '\0');
}
