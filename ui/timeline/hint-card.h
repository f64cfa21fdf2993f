/* The card beside the pointer. GTK's own tooltip waits before it shows and does not follow the
 * pointer, which is too slow for reading along a row.
 */
#pragma once

#include <gtk/gtk.h>

#include "render/pick.h"

/* Keeps the card within the widget. */
void wpl_hint_card_snapshot (GtkWidget *widget, GtkSnapshot *snapshot, const WplHint *hint,
                             double x, double y);
