#include "metrics/formula.h"

/* The counters are a, b and zero. */
static gboolean
get_counter (const char *name, double *value, gpointer unused)
{
  *value = g_str_equal (name, "x__a.sum") ? 12 : g_str_equal (name, "x__b.sum") ? 3 : 0;
  return *value != 0 || g_str_equal (name, "x__zero.sum");
}

static void
test_values (void)
{
  static const struct {
    const char *formula;
    double value;
  } cases[] = {
      {"x__a.sum + x__b.sum * 2", 18}, {"(x__a.sum + x__b.sum) * 2", 30},
      {"x__a.sum - x__b.sum - 1", 8},  {"x__a.sum / x__b.sum / 2", 2},
      {"x__a.sum / x__zero.sum", 0},   {"x__absent.sum + x__a.sum | x__b.sum | x__a.sum", 3},
      {"level(x__zero.sum)", 0},       {"level(100)", 10},
  };
  double value;

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_assert_true (wpl_formula_evaluate (cases[i].formula, get_counter, NULL, &value));
    g_assert_cmpfloat (value, ==, cases[i].value);
  }
  g_assert_false (wpl_formula_evaluate ("x__a.sum * x__absent.sum", get_counter, NULL, &value));
}

static void
test_needs (void)
{
  g_autoptr (GString) plan = g_string_new (NULL);

  wpl_formula_append_needs (plan, "level(x__a.sum * 32 / x__b.sum) | x__c.pct");
  g_assert_cmpstr (plan->str, ==, "x__a.sum,x__b.sum|x__c.pct;");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/formula/values", test_values);
  g_test_add_func ("/formula/needs", test_needs);
  return g_test_run ();
}
