/* The Kernel page of the bottom panel. It shows the kernel that was last selected or asked for,
 * and before that the one that matters most.
 *
 * Property: "expanded", which asks for the whole tab.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

#define WPL_TYPE_KERNEL_VIEW (wpl_kernel_view_get_type ())
G_DECLARE_FINAL_TYPE (WplKernelView, wpl_kernel_view, WPL, KERNEL_VIEW, GtkBox)

GtkWidget *wpl_kernel_view_new (WplDocument *document);
