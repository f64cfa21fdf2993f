/* Opens and styles the display. */
#pragma once

#include <glib.h>

/* Returns FALSE if there is none. The environment is as before when it returns, since recorded
 * programs inherit it. */
gboolean wpl_display_open (void);

/* Adds to the style.css at the top of the resources, which libadwaita loads. */
void wpl_display_load_styles (void);

/* Makes every list, also those that GTK and libadwaita make, take a click however long it lasts. */
void wpl_display_mend_lists (void);

/* Keeps the pointer motion that GTK makes up from swallowing a click. */
void wpl_display_mend_motion (void);
