#include "cli/terminal.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/ink.h"
#include "base/text.h"
#include "cli/command.h"

#define PIPE_WIDTH 132
#define MIN_WIDTH 20

static guint
get_width (FILE *stream)
{
  const char *columns = g_getenv ("COLUMNS");
  struct winsize size;
  guint64 width;

  if (columns && g_ascii_string_to_unsigned (columns, 10, MIN_WIDTH, G_MAXUINT16, &width, NULL))
    return (guint) width;
  if (ioctl (fileno (stream), TIOCGWINSZ, &size) == 0)
    return size.ws_col ? MAX (size.ws_col, MIN_WIDTH) : 80;
  return PIPE_WIDTH;
}

gboolean
wpl_terminal_is_capable (FILE *stream)
{
  return isatty (fileno (stream)) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

WplTextStyle
wpl_terminal_get_style (FILE *stream)
{
  const char *no_color = g_getenv ("NO_COLOR");

  return (WplTextStyle){
      .width = get_width (stream),
      .color = wpl_terminal_is_capable (stream) && !(no_color && *no_color),
  };
}

static WplMessageSink sink;
static gpointer sink_data;

void
wpl_terminal_redirect (WplMessageSink func, gpointer user_data)
{
  sink = func;
  sink_data = user_data;
}

G_GNUC_PRINTF (3, 0)
static void
print_message (WplInk ink, const char *prefix, const char *format, va_list arguments)
{
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  g_autofree char *safe = wpl_text_make_safe_lines (message);
  g_autoptr (GString) text = g_string_new (NULL);

  if (sink) {
    sink (ink, safe, sink_data);
    return;
  }
  wpl_ink_append (text, wpl_terminal_get_style (stderr).color, ink, prefix);
  g_string_append_printf (text, " %s\n", safe);
  wpl_terminal_write (stderr, text, NULL);
}

void
wpl_terminal_print_error (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  print_message (WPL_INK_ERROR, "warpline:", format, arguments);
  va_end (arguments);
}

void
wpl_terminal_print_warning (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  print_message (WPL_INK_WARNING, _ ("warpline: warning:"), format, arguments);
  va_end (arguments);
}

void
wpl_terminal_print_note (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  print_message (WPL_INK_BOLD, "warpline:", format, arguments);
  va_end (arguments);
}

int
wpl_terminal_fail (const GError *error)
{
  wpl_terminal_print_error ("%s", error->message);
  return WPL_STATUS_BAD_INPUT;
}

gboolean
wpl_terminal_write (FILE *stream, const GString *text, GError **error)
{
  if (fwrite (text->str, 1, text->len, stream) == text->len && fflush (stream) == 0)
    return TRUE;

  /* As after "| head": the reader has all that it wants, even if our parent ignores the signal. */
  if (errno == EPIPE && stream == stdout) {
    (void) signal (SIGPIPE, SIG_DFL);
    (void) raise (SIGPIPE);
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot write the output: %s."),
               g_strerror (errno));
  return FALSE;
}
