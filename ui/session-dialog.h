/* New Session, and Edit Session. It checks the settings while they are typed, and saves the session
 * itself, so that a failure leaves the user's input in place.
 *
 * Signal: "saved" (WplSession *, gboolean should_record), just before the dialog closes.
 */
#pragma once

#include <adwaita.h>

#include "session/session.h"

#define WPL_TYPE_SESSION_DIALOG (wpl_session_dialog_get_type ())
G_DECLARE_FINAL_TYPE (WplSessionDialog, wpl_session_dialog, WPL, SESSION_DIALOG, AdwWindow)

/* `session` is NULL for a new one. A foreign session comes with a warning. */
WplSessionDialog *wpl_session_dialog_new (GtkWindow *parent, WplSession *session,
                                          gboolean may_record);

/* Fills in the untrusted settings of the trace named `source`, with a warning. */
void wpl_session_dialog_propose (WplSessionDialog *self, const WplSettings *settings,
                                 const char *source);
