/* How a libcupti is chosen, as far as the front ends need to know. The injected library includes
 * this, so it includes nothing. */
#pragma once

#define WPL_ENV_CUPTI "WARPLINE_CUPTI"

typedef enum {
  WPL_CUPTI_FROM_OVERRIDE,
  WPL_CUPTI_FROM_PROCESS,
  WPL_CUPTI_FROM_PYTHON,
  WPL_CUPTI_FROM_TOOLKIT,
  WPL_CUPTI_FROM_SYSTEM,
} WplCuptiOrigin;
