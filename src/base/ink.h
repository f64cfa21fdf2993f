/* The few terminal styles that Warpline uses. They suit light and dark backgrounds alike. */
#pragma once

#include <glib.h>

typedef enum {
  WPL_INK_PLAIN,
  WPL_INK_BOLD,
  WPL_INK_DIM,
  WPL_INK_GOOD,
  WPL_INK_WARNING,
  WPL_INK_ERROR,
} WplInk;

/* Appends `text`, which is already safe, in that style if `color` is set. */
void wpl_ink_append (GString *out, gboolean color, WplInk ink, const char *text);
