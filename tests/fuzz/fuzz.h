/* Each fuzz-NAME.c feeds one input to a parser, and aborts if a promise is broken. `./dev fuzz`
 * links it with libFuzzer; the ordinary tests link it with replay.c, and run its seeds.
 */
#pragma once

#include "store/trace.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Writes the input to a temporary file, and returns its path. */
char *wpl_fuzz_write_file (const char *name, const void *data, size_t size);

/* Asks the trace everything that the window and the reports would. */
void wpl_fuzz_query_trace (WplTrace *trace);

/* Imports the file and, unless it is refused with a message, queries it. */
void wpl_fuzz_import (const char *path);

/* Writes a copy of a SQLite database, changed as the input says, and returns its path. After a
 * first byte of "b" the input overwrites bytes, and after "t" it truncates the file too. Otherwise
 * it changes cells: random bytes seldom get past SQLite's own checks, whereas this reaches our code
 * with a sound file that holds absurd values. */
char *wpl_fuzz_write_edited (GBytes *database, const uint8_t *data, size_t size);
