/* `warpline doctor` for another machine. */
#pragma once

#include "session/doctor.h"

/* What wpl_doctor_examine() does with a host. A host that cannot be reached is an error among the
 * checks. */
WplDiagnosis *wpl_remote_examine (const WplSettings *settings, GCancellable *cancellable);

/* The host's side: a floating WPL_DIAGNOSIS_TYPE. */
GVariant *wpl_diagnosis_to_variant (const WplDiagnosis *diagnosis);
