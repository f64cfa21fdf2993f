/* Shared by the two halves of the fake CUPTI. */
#pragma once

#include "fake-cupti.h"

#define FAKE_MAX_KINDS 128

/* Aborts with the rule that was broken. */
void fake_require (bool condition, const char *rule);

CUptiResult fake_get_refusal (CUpti_ActivityKind kind);
bool fake_is_in_resource_callback (void);
