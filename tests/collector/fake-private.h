/* Shared by the parts of the fake CUPTI. */
#pragma once

#include "fake-cupti.h"

#define FAKE_MAX_KINDS 128

/* Aborts with the rule that was broken. */
void fake_require (bool condition, const char *rule);

CUptiResult fake_get_refusal (CUpti_ActivityKind kind);
bool fake_is_in_resource_callback (void);

/* The driver is inside this call, which launches `kernel` unless that is NULL. */
void fake_counters_note_call (const char *name, const char *kernel);
void fake_counters_note_flush (void);
void fake_counters_note_context_gone (void);
const CUpti_ModuleResourceData *fake_counters_get_module (void);
