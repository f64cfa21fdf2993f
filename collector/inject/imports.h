/* Points the program's calls of a few C library functions at ours.
 *
 * LD_PRELOAD would do this for every process that the program starts, and breaks AddressSanitizer
 * and 32-bit tools. This touches only a process that uses CUDA, by rewriting the entries of its
 * global offset tables. Libraries that are loaded later keep the originals.
 */
#pragma once

#include <stddef.h>

typedef void (*WplFunction) (void);

typedef struct {
  const char *name;
  WplFunction replacement; /* calls the original by its name */
} WplImport;

void wpl_imports_redirect (const WplImport *imports, size_t n_imports);
