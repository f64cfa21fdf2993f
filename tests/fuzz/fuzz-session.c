/* Session files, launch settings, typed command lines, and the headers of programs. */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "session/elf-file.h"
#include "session/session-file.h"
#include "session/shell.h"

static void
check_command_line (const char *text)
{
  gboolean needs_shell;
  g_auto (GStrv) words = wpl_shell_split (text, &needs_shell, NULL);

  if (words == NULL)
    return;

  g_autofree char *joined = wpl_shell_join ((const char *const *) words);
  g_auto (GStrv) again = wpl_shell_split (joined, &needs_shell, NULL);
  g_assert_true (g_utf8_validate (joined, -1, NULL));
  g_assert_false (needs_shell);
  g_assert_cmpstrv (words, again);
}

static void
check_settings (const WplSettings *settings)
{
  g_autofree char *text = wpl_settings_to_text (settings);
  g_autoptr (WplSettings) copy = wpl_settings_from_text (text, NULL);

  g_assert_nonnull (copy);

  g_autofree char *again = wpl_settings_to_text (copy);
  g_assert_cmpstr (text, ==, again);
  g_free (wpl_settings_to_command_line (settings));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autofree char *path = wpl_fuzz_write_file ("session.ini", data, size);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (WplSessionFile) file = wpl_session_file_load (folder, NULL);
  g_autoptr (WplSettings) settings = wpl_settings_from_text (text, NULL);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  WplElf elf;

  if (wpl_elf_read (fd, &elf))
    g_assert_nonnull (memchr (elf.loader, '\0', sizeof elf.loader));
  close (fd);
  if (settings != NULL)
    check_settings (settings);
  check_command_line (text);
  return 0;
}
