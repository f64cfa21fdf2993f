/* PyTorch's profiler, Kineto, from 2021 on, with CUDA or ROCm. An event's category tells what it
 * is, so the order of events and metadata does not matter. */
#pragma once

#include "import/chrome/context.h"

typedef struct WplKineto WplKineto;

WplKineto *wpl_kineto_new (WplChrome *chrome);
void wpl_kineto_free (WplKineto *kineto);

/* These two return FALSE if the current event is not Kineto's. */
gboolean wpl_kineto_read_interval (WplKineto *kineto);
gboolean wpl_kineto_read_instant (WplKineto *kineto);

void wpl_kineto_read_member (WplKineto *kineto, const WplJsonMember *member);
void wpl_kineto_finish (WplKineto *kineto);

gboolean wpl_kineto_is_recognised (const WplKineto *kineto);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplKineto, wpl_kineto_free)
