/* A copy of a trace on another machine, written from its feed (feed.h). Readers follow it as they
 * would a recording. Until it is whole it says where the original is, so that it can be resumed.
 * The feed is untrusted.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct WplMirror WplMirror;

WplMirror *wpl_mirror_new (const char *path, gboolean overwrite, const char *host,
                           const char *remote_path, GError **error);
WplMirror *wpl_mirror_resume (const char *path, GError **error);

/* Drops what came after the feed's last commit. */
void wpl_mirror_free (WplMirror *mirror);

/* For wpl_feed_new(). */
uint32_t wpl_mirror_get_revision (WplMirror *mirror);

gboolean wpl_mirror_write (WplMirror *mirror, const void *bytes, size_t size, GError **error);

gboolean wpl_mirror_has_committed (const WplMirror *mirror);

/* Whether the feed has ended, and all of it is on disk. */
gboolean wpl_mirror_is_whole (const WplMirror *mirror);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplMirror, wpl_mirror_free)
