/* Command lines as people type them. Quoting gives valid UTF-8 without control characters, whatever
 * the bytes ($'\377' where needed), and splitting gives the same bytes back. So quoted text is safe
 * for an entry, a key file or a terminal, and means the same to bash, zsh and ksh.
 */
#pragma once

#include <glib.h>

char *wpl_shell_quote (const char *word);
char *wpl_shell_join (const char *const *words);

/* Honours quotes, backslashes and a leading ~/, and expands nothing else. Blank text gives no
 * words. `needs_shell`, if given, says whether a shell would have done more: a pipe, a redirection,
 * a variable, a wildcard. */
GStrv wpl_shell_split (const char *text, gboolean *needs_shell, GError **error);

/* A path or a word for use in a sentence: safe to show, and in quotation marks. */
char *wpl_shell_show (const char *bytes);
