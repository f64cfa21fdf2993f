#include "ui/panels/row-model.h"

static void
test_identity (void)
{
  g_autoptr (WplRowModel) rows = wpl_row_model_new ();
  GListModel *model = G_LIST_MODEL (rows);

  wpl_row_model_set_length (rows, 2);
  g_autoptr (GObject) first = g_list_model_get_item (model, 0);
  g_autoptr (GObject) second = g_list_model_get_item (model, 1);
  g_assert_true (first != second);

  wpl_row_model_set_length (rows, 1);
  g_autoptr (GObject) again = g_list_model_get_item (model, 0);
  g_assert_true (again == first);
  g_assert_null (g_list_model_get_item (model, 1));
  g_clear_object (&rows); /* items may outlive their model */
}

static void
test_keeps_no_items (void)
{
  g_autoptr (WplRowModel) rows = wpl_row_model_new ();

  wpl_row_model_set_length (rows, 1);
  for (int i = 0; i < 2; i++)
    g_assert_finalize_object (g_list_model_get_item (G_LIST_MODEL (rows), 0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/row-model/identity", test_identity);
  g_test_add_func ("/row-model/keeps-no-items", test_keeps_no_items);
  return g_test_run ();
}
