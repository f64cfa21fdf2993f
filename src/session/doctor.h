/* What works on this machine, and how to fix what does not. NVIDIA's libraries are loaded in a
 * child process, so a broken driver can neither crash nor hang the caller.
 */
#pragma once

#include <gio/gio.h>

#include "session/preflight.h"

typedef struct {
  /* WplChecks in the order to show them, the good ones too. `field` is "warpline", "driver", "gpu"
   * (one for each), "cupti", "counters" or "display", and `cause` says what was found. */
  GPtrArray *checks;
  gboolean can_record;
  char *verdict; /* one line: "Ready to record on NVIDIA H100 (driver 580.82)." */
} WplDiagnosis;

/* Blocks for up to some seconds: a window calls it from a worker thread. `settings` may be NULL;
 * otherwise their program and environment decide which CUPTI would load, their command gets
 * the preflight, and their host is examined in place of this machine. */
WplDiagnosis *wpl_doctor_examine (const WplSettings *settings, GCancellable *cancellable);
void wpl_diagnosis_free (WplDiagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplDiagnosis, wpl_diagnosis_free)

/* A translated heading for a check's field. */
const char *wpl_doctor_get_heading (const char *field);
