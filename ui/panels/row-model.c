#include "ui/panels/row-model.h"

struct _WplRowModel {
  GObject parent_instance;
  guint length;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return WPL_ROW_MODEL (model)->length;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < WPL_ROW_MODEL (model)->length ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (WplRowModel, wpl_row_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
wpl_row_model_class_init (WplRowModelClass *klass)
{
}

static void
wpl_row_model_init (WplRowModel *self)
{
}

WplRowModel *
wpl_row_model_new (void)
{
  return g_object_new (WPL_TYPE_ROW_MODEL, NULL);
}

void
wpl_row_model_set_length (WplRowModel *self, guint length)
{
  guint before = self->length;
  guint kept = MIN (before, length);

  self->length = length;
  if (length != before)
    g_list_model_items_changed (G_LIST_MODEL (self), kept, before - kept, length - kept);
}
