/* libcupti, loaded at run time: its symbols carry the major version, so linking would pin one. */
#pragma once

#include <cupti.h>
#include <stdbool.h>

#include "collector/wire.h"

#define WPL_CUPTI_FUNCTIONS(X)              \
  X (GetVersion)                            \
  X (GetResultString)                       \
  X (GetTimestamp)                          \
  X (GetCallbackName)                       \
  X (GetContextId)                          \
  X (GetDeviceId)                           \
  X (GetStreamIdEx)                         \
  X (SetThreadIdType)                       \
  X (Subscribe)                             \
  X (EnableCallback)                        \
  X (EnableDomain)                          \
  X (ActivitySetAttribute)                  \
  X (ActivityRegisterCallbacks)             \
  X (ActivityConfigureUnifiedMemoryCounter) \
  X (ActivityEnable)                        \
  X (ActivityEnableLatencyTimestamps)       \
  X (ActivityDisable)                       \
  X (ActivityFlushAll)                      \
  X (ActivityGetNextRecord)                 \
  X (ActivityGetNumDroppedRecords)

#define WPL_CUPTI_13_0_UPDATE_1 130001

typedef struct {
#define WPL_DECLARE_FUNCTION(name) __typeof__ (cupti##name) *(name);
  WPL_CUPTI_FUNCTIONS (WPL_DECLARE_FUNCTION)
  void *library; /* for the functions that not every version has */
  uint32_t version;
  CUpti_SubscriberHandle subscriber;
} WplCupti;

extern WplCupti wpl_cupti;

/* Loads CUPTI and subscribes. On failure it has told the collector why, and CUPTI is left alone. */
bool wpl_cupti_attach (CUpti_CallbackFunc callback);

/* False in a forked child, where CUPTI's threads are gone and a call might wait for ever. */
bool wpl_cupti_is_attached (void);

/* Returns whether `result` is success. If not, tells the collector that `what` is not recorded,
 * or, for wpl_cupti_require(), that nothing is. */
bool wpl_cupti_check (CUptiResult result, const char *what);
bool wpl_cupti_require (CUptiResult result, const char *what);
bool wpl_cupti_report (WplStatus status, CUptiResult result, const char *what);
