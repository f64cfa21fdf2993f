#include "import/chrome/kineto-metadata.h"

#define MAX_DEVICES 4096

#define PROPERTY(name, member)           \
  {                                      \
    (name), offsetof (WplDevice, member) \
  }

/* Where there are two spellings, the second is that of "computeProperties" in 2021. */
static const struct {
  const char *name;
  size_t offset;
} counts[] = {
    PROPERTY ("computeMajor", compute_major),
    PROPERTY ("major", compute_major),
    PROPERTY ("computeMinor", compute_minor),
    PROPERTY ("minor", compute_minor),
    PROPERTY ("numSms", sm_count),
    PROPERTY ("multiProcessorCount", sm_count),
    PROPERTY ("maxThreadsPerMultiprocessor", max_threads_per_sm),
    PROPERTY ("maxThreadsPerMultiProcessor", max_threads_per_sm),
    PROPERTY ("maxThreadsPerBlock", max_threads_per_block),
    PROPERTY ("warpSize", warp_size),
    PROPERTY ("regsPerMultiprocessor", registers_per_sm),
    PROPERTY ("regsPerBlock", registers_per_block),
    PROPERTY ("sharedMemPerMultiprocessor", shared_bytes_per_sm),
    PROPERTY ("maxSharedMemoryPerMultiProcessor", shared_bytes_per_sm),
    PROPERTY ("sharedMemPerBlock", shared_bytes_per_block),
};

static void
read_property (WplChrome *chrome, const WplJsonMember *member, WplDevice *device)
{
  if (member->key == WPL_KEY_ID)
    device->ordinal = (int32_t) wpl_json_get_int (&member->value, device->ordinal);
  else if (member->key == WPL_KEY_NAME)
    device->name = wpl_texts_intern (chrome->texts, &member->value);
  else if (wpl_json_equals (&member->name, "totalGlobalMem"))
    device->memory_bytes = MAX (wpl_json_get_int (&member->value, 0), 0);

  for (size_t i = 0; i < G_N_ELEMENTS (counts); i++) {
    if (wpl_json_equals (&member->name, counts[i].name))
      G_STRUCT_MEMBER (uint32_t, device, counts[i].offset) = wpl_json_get_uint32 (&member->value);
  }
}

static void
read_devices (WplKinetoMetadata *metadata, WplChrome *chrome, const WplJsonValue *list)
{
  WplJsonMember element;
  WplJsonIter elements;

  if (metadata->devices == NULL)
    metadata->devices = g_array_new (FALSE, FALSE, sizeof (WplDevice));
  wpl_json_iter_init (&elements, list);
  while (metadata->devices->len < MAX_DEVICES && wpl_json_iter_next (&elements, &element)) {
    WplDevice device = {.ordinal = (int32_t) metadata->devices->len};
    WplJsonMember property;
    WplJsonIter iter;

    for (wpl_json_iter_init (&iter, &element.value); wpl_json_iter_next (&iter, &property);)
      read_property (chrome, &property, &device);
    g_array_append_val (metadata->devices, device);
  }
}

static void
read_rank (WplKinetoMetadata *metadata, const WplJsonValue *info)
{
  WplJsonMember member;
  WplJsonIter iter;

  for (wpl_json_iter_init (&iter, info); wpl_json_iter_next (&iter, &member);) {
    int64_t rank = wpl_json_get_int (&member.value, -1);

    if (wpl_json_equals (&member.name, "rank") && rank >= 0 && rank <= INT32_MAX) {
      metadata->rank = (int32_t) rank;
      metadata->has_rank = TRUE;
    }
    if (wpl_json_equals (&member.name, "world_size"))
      metadata->world_size = wpl_json_get_int (&member.value, 0);
  }
}

gboolean
wpl_kineto_metadata_read (WplKinetoMetadata *metadata, WplChrome *chrome,
                          const WplJsonMember *member)
{
  switch (member->key) {
  case WPL_KEY_DEVICE_PROPERTIES:
  case WPL_KEY_COMPUTE_PROPERTIES:
    read_devices (metadata, chrome, &member->value);
    return TRUE;
  case WPL_KEY_DISTRIBUTED_INFO:
    read_rank (metadata, &member->value);
    return TRUE;
  case WPL_KEY_BASE_TIME:
    metadata->epoch_ns = wpl_json_get_int (&member->value, 0);
    return TRUE;
  case WPL_KEY_HOST_NAME:
    g_free (metadata->host);
    metadata->host = wpl_json_dup_text (&member->value);
    return FALSE;
  default:
    return member->key == WPL_KEY_SCHEMA_VERSION;
  }
}

static void
apply_devices (const GArray *devices, WplChrome *chrome, WplId host)
{
  for (guint i = 0; devices != NULL && i < devices->len; i++) {
    const WplDevice *device = &g_array_index (devices, WplDevice, i);
    WplId id = wpl_chrome_find_device (chrome, device->ordinal);

    if (id != 0)
      *wpl_writer_edit_device (chrome->writer, id) = *device;
  }
  for (WplId id = 1; id <= g_hash_table_size (chrome->devices); id++)
    wpl_writer_edit_device (chrome->writer, id)->host = host;
}

void
wpl_kineto_metadata_apply (const WplKinetoMetadata *metadata, WplChrome *chrome)
{
  WplId host = wpl_writer_intern_string (chrome->writer, metadata->host);

  apply_devices (metadata->devices, chrome, host);
  for (WplId id = 1; host != 0 && id <= chrome->n_processes; id++)
    wpl_writer_edit_process (chrome->writer, id)->host = host;
  if (host != 0)
    wpl_writer_set_meta (chrome->writer, WPL_META_HOST, metadata->host);
  if (metadata->has_rank && chrome->owner != 0)
    wpl_writer_edit_process (chrome->writer, chrome->owner)->rank = metadata->rank;
  if (metadata->world_size > 0) {
    g_autofree char *size = g_strdup_printf ("%" G_GINT64_FORMAT, metadata->world_size);

    wpl_writer_set_meta (chrome->writer, WPL_META_WORLD_SIZE, size);
  }
  if (metadata->epoch_ns > 0 && metadata->epoch_ns < WPL_TIME_LIMIT_NS) {
    g_autofree char *epoch = g_strdup_printf ("%" G_GINT64_FORMAT, metadata->epoch_ns);

    wpl_writer_set_meta (chrome->writer, WPL_META_EPOCH_NS, epoch);
  }
}

void
wpl_kineto_metadata_clear (WplKinetoMetadata *metadata)
{
  g_clear_pointer (&metadata->devices, g_array_unref);
  g_clear_pointer (&metadata->host, g_free);
}
