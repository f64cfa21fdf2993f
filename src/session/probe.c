#include "session/probe.h"

#include <gio/gunixinputstream.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "session/cupti-origin.h"
#include "session/program.h"

/* Eight idle GPUs can take ten seconds to wake. */
#define TIMEOUT_US (30 * G_TIME_SPAN_SECOND)
#define CANCEL_CHECK_MS 100

static GSubprocess *
spawn (const WplSettings *settings, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autofree char *collector = wpl_paths_find_part (WPL_PART_COLLECTOR, error);
  g_auto (GStrv) envp = wpl_settings_dup_environ (settings);
  g_autofree char *found = wpl_program_find (settings, envp);
  g_autofree char *anchored = found ? wpl_program_anchor (settings, found) : NULL;
  g_autofree char *program = anchored ? g_canonicalize_filename (anchored, NULL) : NULL;

  if (!collector)
    return NULL;
  g_subprocess_launcher_set_environ (launcher, envp);
  g_subprocess_launcher_unsetenv (launcher, "CUDA_INJECTION64_PATH");
  if (settings->cupti)
    g_subprocess_launcher_setenv (launcher, WPL_ENV_CUPTI, settings->cupti, TRUE);
  return g_subprocess_launcher_spawn (launcher, error, collector, "--probe", program, NULL);
}

static GString *
read_output (GSubprocess *child, GCancellable *cancellable)
{
  GUnixInputStream *stream = G_UNIX_INPUT_STREAM (g_subprocess_get_stdout_pipe (child));
  struct pollfd output = {.fd = g_unix_input_stream_get_fd (stream), .events = POLLIN};
  int64_t deadline_us = g_get_monotonic_time () + TIMEOUT_US;
  GString *text = g_string_new (NULL);

  while (!g_str_has_suffix (text->str, "[Done]\n") && !g_cancellable_is_cancelled (cancellable) &&
         g_get_monotonic_time () < deadline_us) {
    char buffer[4096];
    ssize_t size;

    if (poll (&output, 1, CANCEL_CHECK_MS) <= 0)
      continue;
    size = read (output.fd, buffer, sizeof buffer);
    if (size <= 0)
      break;
    g_string_append_len (text, buffer, size);
  }
  return text;
}

GKeyFile *
wpl_probe_run (const WplSettings *settings, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocess) child = spawn (settings, error);
  g_autoptr (GString) text = NULL;
  GKeyFile *facts;

  if (!child)
    return NULL;
  text = read_output (child, cancellable);
  g_subprocess_force_exit (child);

  /* A line that does not parse ends the reading, and what came before it stays. */
  facts = g_key_file_new ();
  g_key_file_load_from_data (facts, text->str, text->len, G_KEY_FILE_NONE, NULL);
  return facts;
}
