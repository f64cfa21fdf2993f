/* The text formats: CUDA_PROFILE logs, and nvprof's listings as text or CSV. */
#pragma once

#include "import/importer.h"

/* Whether a file that starts with `head` is one. */
gboolean wpl_text_has_cuda_profile_header (const char *head, size_t size);
gboolean wpl_text_has_listing (const char *head, size_t size);

gboolean wpl_read_cuda_profile (WplImporter *importer, GError **error);

/* Takes any text, and looks for listings in it. */
gboolean wpl_read_listing (WplImporter *importer, GError **error);
