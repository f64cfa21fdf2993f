/* Turns a kernel's page into cards. Their buttons activate "kernel.show-spot", with an index into
 * wpl_kernel_code_get_spots().
 */
#pragma once

#include "analysis/kernel/page.h"
#include "ui/kernel/card-grid.h"

/* Replaces the grid's cards, which borrow from the page. Returns whether the topic has any. */
gboolean wpl_cards_fill (WplCardGrid *grid, const WplKernelPage *page, WplKernelTopic topic);
