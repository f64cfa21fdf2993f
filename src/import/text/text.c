#include "import/text/text.h"

#include "base/error.h"
#include "import/sniff.h"

gboolean
wpl_text_has_cuda_profile_header (const char *head, size_t size)
{
  return FALSE;
}

gboolean
wpl_text_has_listing (const char *head, size_t size)
{
  return FALSE;
}

gboolean
wpl_read_cuda_profile (WplImporter *importer, GError **error)
{
  return wpl_read_listing (importer, error);
}

gboolean
wpl_read_listing (WplImporter *importer, GError **error)
{
  return wpl_import_fail (error, WPL_ERROR_UNSUPPORTED, importer->name, "%s",
                          wpl_sniff_get_unknown_reason ());
}
