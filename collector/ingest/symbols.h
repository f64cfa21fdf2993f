/* The functions and source lines of one ELF file, from its own tables or from a debug file on this
 * machine. Nothing is downloaded. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct WplSymbols WplSymbols;

/* The strings live as long as the WplSymbols. Each is NULL, or 0, if the file does not say. */
typedef struct {
  const char *function; /* mangled */
  const char *file;
  int line;
} WplLocation;

/* A file that cannot be read has no symbols. */
WplSymbols *wpl_symbols_new (const char *path);
void wpl_symbols_free (WplSymbols *symbols);

/* `address` is as the file was linked: without the bias that it was loaded with. Returns a
 * WplLocation for each function that was inlined there, innermost first, and then the real one. */
GArray *wpl_symbols_locate (WplSymbols *symbols, uint64_t address);
