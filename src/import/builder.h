/* Turns a source's own numbers for processes, GPUs, streams and threads into a trace's ids, and
 * makes each of these when it is first used.
 */
#pragma once

#include "import/importer.h"

typedef struct WplBuilder WplBuilder;

WplBuilder *wpl_builder_new (WplImporter *importer);
void wpl_builder_free (WplBuilder *builder);
WplImporter *wpl_builder_get_importer (WplBuilder *builder);

/* `key` is whatever tells the source's processes apart. Finding gives 0 for one not yet made. */
WplId wpl_builder_get_process (WplBuilder *builder, int64_t key, int64_t pid);
WplId wpl_builder_find_process (WplBuilder *builder, int64_t key);

/* Also names the process after its program. */
void wpl_builder_set_command (WplBuilder *builder, WplId process, const char *command);

/* Says which GPU `process` (0 for any) means by `device->ordinal`. Equal UUIDs are one GPU. */
WplId wpl_builder_add_device (WplBuilder *builder, WplId process, const WplDevice *device);
void wpl_builder_alias_device (WplBuilder *builder, WplId process, uint32_t ordinal, WplId device);

/* Getting makes a nameless one if the source has not described it; finding gives 0. */
WplId wpl_builder_get_device (WplBuilder *builder, WplId process, uint32_t ordinal);
WplId wpl_builder_find_device (WplBuilder *builder, WplId process, uint32_t ordinal);

/* The name, flags and priority set here go to the stream's track, if it is ever used. */
WplTrack *wpl_builder_describe_stream (WplBuilder *builder, WplId process, uint32_t stream);
WplId wpl_builder_get_stream (WplBuilder *builder, WplId process, WplId device, uint32_t context,
                              uint32_t stream);

WplId wpl_builder_get_thread_track (WplBuilder *builder, WplTrackKind kind, WplId process,
                                    int64_t thread, WplId label);
WplId wpl_builder_get_device_track (WplBuilder *builder, WplTrackKind kind, WplId process,
                                    WplId device);

WplId wpl_builder_intern (WplBuilder *builder, const char *text);
WplId wpl_builder_intern_printf (WplBuilder *builder, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Drops the version from an API function's name: "cudaMemcpy_v3020" becomes "cudaMemcpy". */
WplId wpl_builder_intern_call (WplBuilder *builder, const char *name);

/* Adds `event` at `site`. A site with no name gets that of its kind, as in "Memcpy HtoD". */
void wpl_builder_add (WplBuilder *builder, WplEvent *event, const WplSite *site);

/* Adds a range that never ended. It will end with the last event. */
void wpl_builder_add_unfinished (WplBuilder *builder, const WplEvent *event, const WplSite *site);

/* Counts ends of ranges whose starts the source lacks. */
void wpl_builder_count_lone_ends (WplBuilder *builder, int64_t count);

/* Adds a sample of the counter that `label` names. */
void wpl_builder_add_sample (WplBuilder *builder, WplId device, const char *label, const char *unit,
                             int64_t time_ns, double value);

void wpl_builder_finish (WplBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplBuilder, wpl_builder_free)
