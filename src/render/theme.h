/* The colours of everything but events, in light and dark, and the arithmetic on colours. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* 0xAARRGGBB, not premultiplied. */
typedef uint32_t WplColor;

typedef struct {
  gboolean dark;
  WplColor background; /* behind events */
  WplColor panel;      /* behind row titles, the ruler and the overview */
  WplColor heading;    /* behind the rows that head a GPU or a process */
  WplColor line;
  WplColor grid;
  WplColor text;
  WplColor dim_text;
  WplColor accent;
  WplColor busy;
  WplColor lost;
  WplColor bookmark;
  WplColor path; /* the critical path */
} WplTheme;

const WplTheme *wpl_theme_get (gboolean dark);

/* An opaque colour, `amount` (0 to 1) of the way from one to the other. */
WplColor wpl_color_mix (WplColor from, WplColor to, double amount);
WplColor wpl_color_with_alpha (WplColor color, double alpha);

/* WCAG's ratio, from 1 to 21. */
double wpl_color_get_contrast (WplColor a, WplColor b);

/* Black or white, whichever reads better on `fill`: a contrast of at least 4.5. */
WplColor wpl_color_get_ink (WplColor fill);
