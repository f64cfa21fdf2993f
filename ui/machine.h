/* Whether this machine can record: `warpline doctor`, for the window. */
#pragma once

#include <gtk/gtk.h>

#include "session/doctor.h"
#include "ui/job.h"

/* A job whose result is a WplDiagnosis. It takes no input. */
#define WPL_MACHINE_JOB_TYPE(done)                                         \
  {                                                                        \
    wpl_machine_examine, (done), NULL, (GDestroyNotify) wpl_diagnosis_free \
  }
gpointer wpl_machine_examine (WplTrace *unused, gpointer input, GCancellable *cancellable);

/* Shows every check in a dialog. */
void wpl_machine_show (GtkWindow *parent);

/* Gives an image the icon and the colour of a level. */
void wpl_image_show_check_level (GtkImage *image, WplCheckLevel level);
