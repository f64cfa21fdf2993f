/* Which kernels may be measured. The injected library compiles this too, so that a pattern means
 * the same in every kind of run; it uses libc alone. */
#pragma once

#include <regex.h>
#include <stdbool.h>

/* A kernel of NCCL or the like. It waits for its peers, so replaying it alone would hang. */
bool wpl_kernel_name_is_communication (const char *name);

/* Compiles a POSIX extended expression, and returns as regcomp() does. */
int wpl_kernel_pattern_compile (regex_t *pattern, const char *text);

/* Seeks it in the mangled name, in the whole `demangled` one (nullable), and in the function's own
 * name, so that "^copy$" finds "void ns::copy<float>(float*)". */
bool wpl_kernel_pattern_matches (const regex_t *pattern, const char *name, const char *demangled);
