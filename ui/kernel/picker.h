/* A button that opens a list of choices with long names, and a search if they are many. Unlike a
 * drop-down it holds no selection, so a choice can also be an action.
 *
 * Signals: opening (the owner adds the choices), picked (guint kind, guint id).
 */
#pragma once

#include <adwaita.h>

#define WPL_TYPE_PICKER (wpl_picker_get_type ())
G_DECLARE_FINAL_TYPE (WplPicker, wpl_picker, WPL, PICKER, AdwBin)

/* Texts may be the user's. `detail` is nullable. */
void wpl_picker_set_label (WplPicker *self, const char *label);
void wpl_picker_add (WplPicker *self, const char *title, const char *detail, guint kind, guint id);
