/* What Warpline's own exports add to PyTorch's dialect, which has one rank to a file and no two
 * processes or GPUs with one number. */
#pragma once

#include "import/chrome/context.h"

/* Takes a member of the outermost object, and ignores any that is not ours. */
void wpl_own_export_read_member (WplChrome *chrome, const WplJsonMember *member);

/* Gives GPUs their own numbers and hosts. Call it once they are described. */
void wpl_own_export_finish (WplChrome *chrome);
