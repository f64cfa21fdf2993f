/* Follows what the kernel would do with an executable file: its #! line or its ELF loader. These
 * are the failures that a shell reports as "No such file" about a file that exists.
 */
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <string.h>
#include <unistd.h>

#include "session/check-private.h"
#include "session/elf-file.h"
#include "session/program.h"
#include "session/shell.h"

/* The kernel's limits: how much of a #! line it reads, and how many it follows. */
#define HEAD_BYTES 256
#define MAX_INTERPRETERS 4

static gboolean
exists (const WplPreflight *preflight, const char *path)
{
  g_autofree char *anchored = wpl_program_anchor (preflight->settings, path);

  return g_file_test (anchored, G_FILE_TEST_EXISTS);
}

static void
report_crlf (const WplPreflight *preflight, const char *path, WplCheckLevel level)
{
  g_autofree char *shown = wpl_shell_show (path);
  g_autofree char *quoted = wpl_shell_quote (path);

  wpl_check_command (
      preflight, "crlf", level,
      g_strdup_printf (_ ("%s has Windows (CRLF) line ends, so its #! line ends in a "
                          "stray carriage return."),
                       shown),
      g_strdup_printf (_ ("Convert it with dos2unix, or: sed -i 's/\\r$//' %s"), quoted));
}

static void
report_interpreter (const WplPreflight *preflight, const char *path, const char *interpreter)
{
  g_autofree char *shown = wpl_shell_show (path);
  g_autofree char *shown_interpreter = wpl_shell_show (interpreter);

  if (g_str_has_suffix (interpreter, "\r"))
    report_crlf (preflight, path, WPL_CHECK_ERROR);
  else
    wpl_check_command (preflight, "missing-interpreter", WPL_CHECK_ERROR,
                       g_strdup_printf (_ ("%s needs the interpreter %s, which was not found."),
                                        shown, shown_interpreter),
                       g_strdup (_ ("Install it, activate the environment that has it, or correct "
                                    "the script’s first line.")));
}

/* Returns the interpreter if it is there to be checked in its turn. `line` follows the "#!". */
static char *
check_script (const WplPreflight *preflight, const char *path, char *line)
{
  char *name = line + strspn (line, " \t");
  g_autofree char *interpreter = g_strndup (name, strcspn (name, " \t\n"));
  char *argument = name + strlen (interpreter);
  size_t length;

  argument += strspn (argument, " \t");
  length = strcspn (argument, "\n");
  while (length > 0 && strchr (" \t", argument[length - 1]))
    length--;
  argument[length] = '\0';

  if (!*interpreter)
    return NULL;
  if (!exists (preflight, interpreter)) {
    report_interpreter (preflight, path, interpreter);
    return NULL;
  }
  if (g_str_has_suffix (interpreter, "/bin/env") && *argument && *argument != '-' &&
      !strpbrk (argument, " \t=/")) {
    char *found = wpl_program_search_path (preflight->settings, preflight->envp, argument);

    if (!found)
      report_interpreter (preflight, path, argument);
    return found;
  }
  if (g_str_has_suffix (argument, "\r"))
    report_crlf (preflight, path, WPL_CHECK_WARNING);
  return g_steal_pointer (&interpreter);
}

static void
report_foreign (const WplPreflight *preflight, const char *shown, const WplElf *elf)
{
  g_autofree char *loader = wpl_shell_show (elf->loader);
  g_autofree char *kind = g_strdup_printf (_ ("%d-bit %s"), elf->is_32_bit ? 32 : 64,
                                           elf->processor ? elf->processor : _ ("foreign"));
  /* An emulator may be registered with the kernel, and bring a loader of its own. */
  gboolean certain = *elf->loader && !exists (preflight, elf->loader) &&
                     !g_environ_getenv (preflight->envp, "QEMU_LD_PREFIX");

  wpl_check_command (
      preflight, certain ? "missing-loader" : "foreign-program",
      certain ? WPL_CHECK_ERROR : WPL_CHECK_WARNING,
      certain ? g_strdup_printf (_ ("%s is a %s program, and its loader %s is not installed."),
                                 shown, kind, loader)
              : g_strdup_printf (_ ("%s is a %s program, which cannot use CUDA on this machine."),
                                 shown, kind),
      g_strdup (_ ("Build it again on this machine, as a 64-bit program.")));
}

static void
check_elf (const WplPreflight *preflight, const char *path, const WplElf *elf)
{
  g_autofree char *shown = wpl_shell_show (path);
  g_autofree char *loader = wpl_shell_show (elf->loader);

  if (!elf->is_program)
    wpl_check_command (preflight, "not-linked", WPL_CHECK_ERROR,
                       g_strdup_printf (_ ("%s is an object file, not a linked program."), shown),
                       g_strdup (_ ("Link it: run the compiler without -c.")));
  else if (!elf->is_native)
    report_foreign (preflight, shown, elf);
  else if (*elf->loader && !exists (preflight, elf->loader))
    wpl_check_command (
        preflight, "missing-loader", WPL_CHECK_ERROR,
        g_strdup_printf (_ ("%s exists, but its ELF loader %s does not."), shown, loader),
        g_strdup (_ ("It was built for another system. Build it again on this one, or run it where "
                     "it was built.")));
  else if (*elf->loader && !elf->has_audit)
    wpl_check_libraries (preflight, path, elf->loader);
}

/* Only a warning, since the kernel may have a handler for the format. */
static void
report_format (const WplPreflight *preflight, const char *path, const char *head)
{
  g_autofree char *shown = wpl_shell_show (path);

  wpl_check_command (preflight, "unknown-format", WPL_CHECK_WARNING,
                     g_str_has_prefix (head, "MZ")
                         ? g_strdup_printf (_ ("%s is a Windows program."), shown)
                         : g_strdup_printf (_ ("%s is not a Linux program, or is damaged."), shown),
                     g_strdup (_ ("Build it again on this machine.")));
}

static void
report_byte_order_mark (const WplPreflight *preflight, const char *path)
{
  g_autofree char *shown = wpl_shell_show (path);

  wpl_check_command (
      preflight, "byte-order-mark", WPL_CHECK_WARNING,
      g_strdup_printf (_ ("%s starts with a byte order mark, which hides its #! line, "
                          "so /bin/sh will run it."),
                       shown),
      g_strdup (_ ("Save it as UTF-8 without the mark.")));
}

/* Returns the file that the kernel would open next, if any. */
static char *
check_file (const WplPreflight *preflight, const char *path)
{
  g_autofree char *anchored = wpl_program_anchor (preflight->settings, path);
  int fd = open (anchored, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  char head[HEAD_BYTES + 1] = "";
  ssize_t size;
  gboolean is_elf;
  WplElf elf;

  /* A program may be executable without being readable. */
  if (fd < 0)
    return NULL;
  size = pread (fd, head, HEAD_BYTES, 0);
  is_elf = wpl_elf_read (fd, &elf);
  close (fd);

  if (g_str_has_prefix (head, "#!"))
    return check_script (preflight, path, head + 2);
  if (is_elf)
    check_elf (preflight, path, &elf);
  else if (g_str_has_prefix (head, "\xef\xbb\xbf#!"))
    report_byte_order_mark (preflight, path);
  else if (size > 0 && !wpl_program_is_text (head, (size_t) size))
    report_format (preflight, path, head);
  return NULL;
}

void
wpl_check_contents (const WplPreflight *preflight, const char *path)
{
  g_autofree char *next = g_strdup (path);

  for (int depth = 0; next && depth <= MAX_INTERPRETERS; depth++) {
    g_autofree char *current = next;

    next = check_file (preflight, current);
  }
}
