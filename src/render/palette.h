/* The colours of events. GPU work is saturated and host work is pale, so that the eye goes to the
 * GPU. Kernels and copies stay apart from each other under the three kinds of colour blindness.
 *
 * A kernel's name picks its colour, so it is the same from run to run. Only while colours are left
 * over does a name move to a free one, rather than share that of a kernel launched before it.
 */
#pragma once

#include "render/theme.h"
#include "store/trace.h"

#define WPL_N_KERNEL_COLORS 8

typedef enum {
  WPL_COLOR_BY_KERNEL,
  WPL_COLOR_BY_STREAM,
  WPL_COLOR_BY_PROCESS,
} WplColorBy;

typedef struct WplPalette WplPalette;

/* One thread at a time. */
WplPalette *wpl_palette_new (WplTrace *trace, const WplTheme *theme, WplColorBy color_by);
void wpl_palette_free (WplPalette *palette);

/* `track` is 0 where several are shown as one. */
WplColor wpl_palette_get_color (WplPalette *palette, WplId site, WplId track);

WplColor wpl_palette_get_kernel_color (guint index);
WplColor wpl_palette_get_copy_color (WplCopyKind kind);

/* Reads "kernel", "stream" or "process". */
gboolean wpl_color_by_parse (const char *text, WplColorBy *color_by);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplPalette, wpl_palette_free)
