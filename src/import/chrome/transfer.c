#include "import/chrome/transfer.h"

WplCopyKind
wpl_find_copy_kind (const WplJsonValue *text)
{
  static const struct {
    const char *word;
    WplCopyKind kind;
  } synonyms[] = {
      {"H2D", WPL_COPY_HOST_TO_DEVICE},   {"HostToDevice", WPL_COPY_HOST_TO_DEVICE},
      {"D2H", WPL_COPY_DEVICE_TO_HOST},   {"DeviceToHost", WPL_COPY_DEVICE_TO_HOST},
      {"D2D", WPL_COPY_DEVICE_TO_DEVICE}, {"DeviceToDevice", WPL_COPY_DEVICE_TO_DEVICE},
      {"H2H", WPL_COPY_HOST_TO_HOST},     {"P2P", WPL_COPY_PEER_TO_PEER},
  };

  for (int kind = WPL_COPY_HOST_TO_DEVICE; kind < WPL_N_COPY_KINDS; kind++) {
    if (wpl_json_contains (text, wpl_copy_kind_get_id (kind)))
      return kind;
  }
  for (size_t i = 0; i < G_N_ELEMENTS (synonyms); i++) {
    if (wpl_json_contains (text, synonyms[i].word))
      return synonyms[i].kind;
  }
  return WPL_COPY_UNKNOWN;
}

WplMemoryKind
wpl_read_memory_kind (const WplJsonValue *text)
{
  static const struct {
    const char *word;
    WplMemoryKind kind;
  } words[] = {
      {"pageable", WPL_MEMORY_PAGEABLE},
      {"pinned", WPL_MEMORY_PINNED},
      {"device static", WPL_MEMORY_DEVICE_STATIC},
      {"device_static", WPL_MEMORY_DEVICE_STATIC},
      {"device", WPL_MEMORY_DEVICE},
      {"array", WPL_MEMORY_ARRAY},
      {"managed static", WPL_MEMORY_MANAGED_STATIC},
      {"managed_static", WPL_MEMORY_MANAGED_STATIC},
      {"managed", WPL_MEMORY_MANAGED},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (words); i++) {
    size_t size = strlen (words[i].word);

    if (text->size >= size && g_ascii_strncasecmp (text->text, words[i].word, size) == 0)
      return words[i].kind;
  }
  return WPL_MEMORY_UNKNOWN;
}

void
wpl_set_transfer_size (WplSite *site, WplEvent *event, int64_t bytes)
{
  if (bytes < 0)
    site->flags |= WPL_SITE_SIZE_UNKNOWN;
  else
    event->fields[WPL_FIELD_BYTES] = bytes;
}
