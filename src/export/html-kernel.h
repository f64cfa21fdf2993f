/* A kernel's page in the HTML report: the verdict, the cards with their charts, and the launches.
 */
#pragma once

#include "analysis/scope.h"
#include "export/html.h"

/* `name` is as in kernel-match.h. */
void wpl_html_append_kernel (GString *out, WplTrace *trace, const WplScope *scope, const char *name,
                             const WplHtmlStyle *style);
