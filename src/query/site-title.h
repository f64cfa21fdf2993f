/* What single events are called on the timeline and in the inspector. Any thread may call this. */
#pragma once

#include "store/trace.h"

/* The short name, unless that says nothing: CUTLASS launches every kernel through "Kernel2" and its
 * like, and their template argument is the real name. It lives as long as the short name. */
const char *wpl_site_get_title (const WplTrace *trace, WplId site);
