/* Records runtime and driver calls from CUPTI's callbacks.
 *
 * CUPTI's own records of calls, synchronisations and events cost the program more, appear only
 * when a call has returned, and differ from version to version. Here a call is in shared memory
 * from the moment that it starts, and what it waited for is read from its arguments. A driver call
 * inside a runtime call is part of that call.
 */
#pragma once

#include "collector/inject/library.h"

void wpl_calls_enable (void);
void wpl_calls_handle (CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData *data);

/* Given what cuStreamEndCapture() returned: a capture that was spoilt ends all the same. */
bool wpl_calls_has_ended_capture (CUresult result);
