/* Read-only code with the heat of each line: a source file, or the SASS.
 *
 * Signal: spot-chosen (const WplCodeSpot *), when the user moves to a line that has one.
 * Read-only property: "line", the text of the line that the cursor is on.
 */
#pragma once

#include <adwaita.h>

#include "analysis/kernel/code.h"

#define WPL_TYPE_CODE_PANE (wpl_code_pane_get_type ())
G_DECLARE_FINAL_TYPE (WplCodePane, wpl_code_pane, WPL, CODE_PANE, AdwBin)

/* Both borrow from the code until the next of these three calls. */
void wpl_code_pane_show_file (WplCodePane *self, const WplKernelCode *code,
                              const WplCodeFile *file);
void wpl_code_pane_show_sass (WplCodePane *self, const WplKernelCode *code);
void wpl_code_pane_clear (WplCodePane *self);

/* Marks the lines that are `spot` or belong to its source line, and goes to the hottest of them.
 * Without `move` the cursor and the view stay. */
void wpl_code_pane_mark (WplCodePane *self, const WplCodeSpot *spot, gboolean move);
