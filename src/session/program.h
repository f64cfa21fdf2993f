/* Finds the file that a command names, the same way for the preflight and for the launch. */
#pragma once

#include "session/settings.h"

/* Returns the path to execute from the working directory, or NULL if there is no such file. A bare
 * name is sought on the PATH of `envp`, as by a shell, and then in the working directory. */
char *wpl_program_find (const WplSettings *settings, char **envp);

/* Only the PATH, for any name. */
char *wpl_program_search_path (const WplSettings *settings, char **envp, const char *name);

GStrv wpl_program_dup_path_folders (char **envp);

/* Turns a path as the program sees it into one that works from our own directory. */
char *wpl_program_anchor (const WplSettings *settings, const char *path);

/* Whether a shell would run a file that starts with these bytes as a script of its own. */
gboolean wpl_program_is_text (const char *head, size_t size);

/* If a standard stream is closed, keeps our own files from taking its number. A program that we
 * start still finds it closed. */
void wpl_program_reserve_streams (void);
