/* Shows a program's output as it comes, and takes its input. It keeps the last few thousand lines,
 * and redraws at a steady rate however fast the program prints.
 *
 * Signal: "input" (const char *text), as if typed at a terminal.
 */
#pragma once

#include <gtk/gtk.h>

#define WPL_TYPE_CONSOLE (wpl_console_get_type ())
G_DECLARE_FINAL_TYPE (WplConsole, wpl_console, WPL, CONSOLE, GtkBox)

WplConsole *wpl_console_new (void);
void wpl_console_add_output (WplConsole *self, GBytes *output);
void wpl_console_add_notice (WplConsole *self, const char *text);
void wpl_console_set_takes_input (WplConsole *self, gboolean takes_input);
