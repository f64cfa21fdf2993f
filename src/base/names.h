/* Kernel names for people. Names come from files and programs, so time, memory and stack stay
 * bounded whatever they hold. Any thread may call these.
 */
#pragma once

#include <glib.h>

/* A name that is longer, or would become longer, stays mangled. */
#define WPL_MAX_MANGLED_BYTES (16 * 1024)
#define WPL_MAX_DEMANGLED_BYTES (256 * 1024)

/* Returns a copy of a name that is not mangled. */
char *wpl_name_demangle (const char *name);

/* The function's own name: "void at::native::fill<float>(float*)" becomes "fill". Text that is no
 * C++ signature, such as "Memcpy HtoD", is copied whole. */
char *wpl_name_shorten (const char *demangled);

/* Up to `limit` of the NULL-terminated `candidates` that `word` may have meant, nearest first:
 * those a few slips of the keyboard away, and those that contain it. Case is ignored. */
GStrv wpl_name_suggest (const char *word, const char *const *candidates, guint limit);
