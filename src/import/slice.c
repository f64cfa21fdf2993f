#include "import/slice.h"

#include "import/copy.h"

#define COPIED_AT 0.5

const char *
wpl_slice_write (WplTrace *trace, const WplSlice *slice, const WplConversion *conversion,
                 GError **error)
{
  const char *path = wpl_scratch_make_path (conversion->scratch, ".warp");
  g_autoptr (WplWriter) writer = wpl_writer_new (path, WPL_WRITER_UNORDERED, error);
  g_autoptr (GHashTable) devices_by_uuid = g_hash_table_new (NULL, NULL);
  WplProgressSlice part = {conversion->progress, conversion->user_data, 0.0, COPIED_AT};
  WplCopyTarget target = {{.writer = writer,
                           .cancellable = conversion->cancellable,
                           .progress = wpl_progress_slice_report,
                           .user_data = &part},
                          devices_by_uuid};
  WplCopySource source = {trace, .rank = -1, .slice = slice};

  if (!writer)
    return NULL;
  /* With the settings it would pass for a recording, whose launches a rerun finds by counting. */
  for (const char *const *key = wpl_copied_meta_keys; *key; key++)
    if (wpl_trace_get_meta (trace, *key) && !g_str_equal (*key, WPL_META_SETTINGS))
      wpl_writer_set_meta (writer, *key, wpl_trace_get_meta (trace, *key));
  wpl_writer_set_meta (writer, WPL_META_NOTE, slice->note);
  wpl_writer_set_meta (writer, WPL_META_DERIVED, "slice");
  if (wpl_trace_get_meta (trace, WPL_META_MERGED_FILES))
    wpl_writer_set_meta (writer, WPL_META_MERGED_FILES,
                         wpl_trace_get_meta (trace, WPL_META_MERGED_FILES));
  if (wpl_trace_find_wall_origin (trace, &source.shift_ns))
    wpl_writer_set_meta (writer, WPL_META_EPOCH_NS, "0");
  wpl_writer_set_origin (writer, source.shift_ns);
  if (!wpl_copy_trace (&target, &source, error))
    return NULL;

  part.from = COPIED_AT;
  part.to = 1.0;
  wpl_writer_set_progress (writer, wpl_progress_slice_report, &part, conversion->cancellable);
  return wpl_writer_finish (writer, error) ? path : NULL;
}
