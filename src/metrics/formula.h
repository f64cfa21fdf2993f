/* A metric's formula: Perfworks counters and numbers with + - * / and parentheses, and level(x),
 * which turns a percentage into nvprof's 0 to 10. Dividing by zero gives 0, as it does in nvprof.
 * Chips differ in their counters, so "a | b" is the first of a and b whose counters a chip has.
 *
 * Formulas come from the catalogue, and are trusted.
 */
#pragma once

#include <glib.h>

#define WPL_FORMULA_NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_."

/* Returns FALSE if there is no such counter. */
typedef gboolean (*WplCounterFunc) (const char *name, double *value, gpointer user_data);

/* Returns FALSE if every alternative lacks a counter. */
gboolean wpl_formula_evaluate (const char *formula, WplCounterFunc get_counter, gpointer user_data,
                               double *value);

/* Appends the counters that it needs, as a line of a plan (see perfworks.h): "a,b|c;". */
void wpl_formula_append_needs (GString *plan, const char *formula);
