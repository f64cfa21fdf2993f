/* The parts of the preflight that concern the program: finding it, then looking inside it. */
#pragma once

#include "session/preflight.h"

typedef struct {
  const WplSettings *settings;
  char **envp; /* the program's */
  GPtrArray *checks;
} WplPreflight;

void wpl_check_program (const WplPreflight *preflight);
void wpl_check_counters (const WplPreflight *preflight);

/* `path` is as the program sees it, and names an executable file. */
void wpl_check_contents (const WplPreflight *preflight, const char *path);

/* `loader` is the file's ELF interpreter, which exists. */
void wpl_check_libraries (const WplPreflight *preflight, const char *path, const char *loader);

/* A check on the command; as an error, it means "found, but cannot run". Takes the texts. */
WplCheck *wpl_check_command (const WplPreflight *preflight, const char *kind, WplCheckLevel level,
                             char *cause, char *fix);
