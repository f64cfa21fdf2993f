#include "ui/panels/row-model.h"

struct _WplRowModel {
  GObject parent_instance;
  guint length;
  GHashTable *items; /* position to item, for as long as someone else holds that */
};

#define WPL_TYPE_ROW_ITEM (wpl_row_item_get_type ())
G_DECLARE_FINAL_TYPE (WplRowItem, wpl_row_item, WPL, ROW_ITEM, GObject)

struct _WplRowItem {
  GObject parent_instance;
  GHashTable *items;
  guint position;
};

G_DEFINE_FINAL_TYPE (WplRowItem, wpl_row_item, G_TYPE_OBJECT)

static void
wpl_row_item_finalize (GObject *object)
{
  WplRowItem *self = WPL_ROW_ITEM (object);

  g_hash_table_remove (self->items, GUINT_TO_POINTER (self->position));
  g_hash_table_unref (self->items);
  G_OBJECT_CLASS (wpl_row_item_parent_class)->finalize (object);
}

static void
wpl_row_item_class_init (WplRowItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_row_item_finalize;
}

static void
wpl_row_item_init (WplRowItem *self)
{
}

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

/* A list model must give the same object for a position until all references to it are gone. */
static gpointer
get_item (GListModel *model, guint position)
{
  WplRowModel *self = WPL_ROW_MODEL (model);
  WplRowItem *item = g_hash_table_lookup (self->items, GUINT_TO_POINTER (position));

  if (position >= self->length)
    return NULL;
  if (item != NULL)
    return g_object_ref (item);
  item = g_object_new (WPL_TYPE_ROW_ITEM, NULL);
  item->items = g_hash_table_ref (self->items);
  item->position = position;
  g_hash_table_insert (self->items, GUINT_TO_POINTER (position), item);
  return item;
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
wpl_row_model_finalize (GObject *object)
{
  g_hash_table_unref (WPL_ROW_MODEL (object)->items);
  G_OBJECT_CLASS (wpl_row_model_parent_class)->finalize (object);
}

static void
wpl_row_model_class_init (WplRowModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_row_model_finalize;
}

static void
wpl_row_model_init (WplRowModel *self)
{
  self->items = g_hash_table_new (NULL, NULL);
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
