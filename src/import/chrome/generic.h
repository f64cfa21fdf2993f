/* Any Chrome trace, as plain tracks. Each function reads the current event, of one phase. */
#pragma once

#include "import/chrome/context.h"

#define WPL_GENERIC_MAX_OPEN (1 << 18)

typedef struct WplGeneric WplGeneric;

WplGeneric *wpl_generic_new (WplChrome *chrome);
void wpl_generic_free (WplGeneric *generic);

/* `kind` is WPL_KIND_GENERIC for an interval, or WPL_KIND_MARK. */
void wpl_generic_read_whole (WplGeneric *generic, WplKind kind);

void wpl_generic_read_begin (WplGeneric *generic);
void wpl_generic_read_end (WplGeneric *generic);
void wpl_generic_read_async_begin (WplGeneric *generic);
void wpl_generic_read_async_end (WplGeneric *generic);
void wpl_generic_read_counter (WplGeneric *generic);

/* A whole interval whose writer stopped before it knew the duration. */
void wpl_generic_read_unfinished (WplGeneric *generic);

/* Ends the intervals that are still open at the end of the trace. */
void wpl_generic_finish (WplGeneric *generic);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplGeneric, wpl_generic_free)
