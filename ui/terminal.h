/* Turns what a program prints into lines of styled characters. It understands enough of a terminal
 * for logs and progress bars: carriage returns, backspaces, tabs, colours, erasing, and moving up a
 * few lines. Other sequences are swallowed. Input may be cut anywhere, and memory is bounded: the
 * oldest lines go first. No GTK.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Longer lines are broken. */
#define WPL_TERMINAL_MAX_COLUMNS 1000

typedef enum {
  WPL_TERMINAL_COLOR_MASK = 7, /* 0 for the default, then red, green, yellow, blue, magenta, cyan */
  WPL_TERMINAL_BOLD = 1 << 3,
  WPL_TERMINAL_NOTICE = 1 << 4, /* Warpline's own words */
} WplTerminalStyle;

typedef struct {
  gunichar character : 24;
  guint style : 8;
} WplTerminalCell;

typedef struct WplTerminal WplTerminal;

WplTerminal *wpl_terminal_new (guint max_lines, guint max_cells);
void wpl_terminal_free (WplTerminal *terminal);

void wpl_terminal_feed (WplTerminal *terminal, const void *bytes, size_t size);

/* Adds plain text on lines of its own. */
void wpl_terminal_add_notice (WplTerminal *terminal, const char *text);

/* Lines keep their numbers for good. Those from `first` up to `end` are held, and are never none.
 */
int64_t wpl_terminal_get_first_line (const WplTerminal *terminal);
int64_t wpl_terminal_get_end_line (const WplTerminal *terminal);

/* Of WplTerminalCell; lent until the next change. */
const GArray *wpl_terminal_get_line (const WplTerminal *terminal, int64_t number);

/* The first held line that may have changed since the last call; at most the last line. */
int64_t wpl_terminal_take_first_changed (WplTerminal *terminal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplTerminal, wpl_terminal_free)
