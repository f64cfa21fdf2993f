/* Private to import/: copies a part of a trace. */
#pragma once

#include "import/convert.h"
#include "import/import.h"

/* Returns the path of the new trace, in the conversion's scratch folder. */
const char *wpl_slice_write (WplTrace *trace, const WplSlice *slice,
                             const WplConversion *conversion, GError **error);
