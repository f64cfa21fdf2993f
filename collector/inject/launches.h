/* Picks the launches to measure, and measures each between the start and the end of the driver call
 * that launches it. No other launch starts meanwhile, so the results are that launch's alone.
 */
#pragma once

#include "collector/inject/library.h"
#include "collector/wire.h"

/* A way to measure one launch. Its functions are never called at the same time. */
typedef struct {
  void (*add_context) (CUcontext context); /* nullable, like the next */
  void (*remove_context) (CUcontext context);

  /* Fills in what it knows of the launch, whose device is below WPL_WIRE_MAX_DEVICES. If this
   * succeeds, `end` follows. */
  bool (*begin) (CUcontext context, const char *kernel, WplWireMeasuring *launch);
  bool (*end) (CUcontext context, bool launched, WplWireMeasured *result);

  /* No launch is left to measure. Nullable. */
  void (*finish) (void);
} WplMeter;

/* Does nothing for NULL. */
void wpl_launches_enable (const WplMeter *meter);

/* These do nothing unless measuring is enabled. The first takes driver calls. */
void wpl_launches_handle_call (CUpti_CallbackId id, const CUpti_CallbackData *data);
void wpl_launches_add_context (CUcontext context);
void wpl_launches_remove_context (CUcontext context);

/* Whether this thread is inside a meter, whose CUDA calls are not the program's. */
bool wpl_launches_is_busy (void);

/* The correlation id of the last launch that was measured, and so has finished; 0 before that. */
uint32_t wpl_launches_get_last_measured (void);
