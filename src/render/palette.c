#include "render/palette.h"

#include <string.h>

#include "query/site-title.h"

#define NEUTRAL 0xff979793
#define YELLOW 0xfff1c343
#define ORANGE 0xffe4701e
#define BRICK 0xffaa3e27
#define OLIVE 0xffa7914a
#define SLATE 0xff6f8fb5
#define RED 0xffe0474f

static const WplColor kernel_colors[WPL_N_KERNEL_COLORS] = {
    0xff438ae9, 0xff31c37f, 0xff8f3c9a, 0xff91d2e7, 0xffc55ba0, 0xff187565, 0xffc89eef, 0xff3658c2,
};

static const WplColor host_colors[] = {
    0xff438ae9, 0xff31c37f, 0xffa45cc0, 0xff2fb4c9, 0xffd5609a,
    0xff8fb63a, 0xff7f74e0, 0xffe0a030, 0xff2a9d8f, 0xffe07b53,
};

struct WplPalette {
  WplTrace *trace;
  const WplTheme *theme;
  WplColorBy color_by;
  WplColor *of_site;         /* 0 until first asked for */
  WplColor *of_track;        /* when colouring by stream */
  GHashTable *first_kernels; /* short name to colour, for those that have one to themselves */
};

/* FNV-1a, spelt out because GLib may change its own hash, and colours must not. */
static guint
hash_name (const char *name)
{
  uint32_t hash = 2166136261u;

  for (; *name != '\0'; name++)
    hash = (hash ^ (uint8_t) *name) * 16777619u;
  return hash ^ hash >> 16;
}

static void
reserve_first_kernels (WplPalette *palette)
{
  gboolean taken[WPL_N_KERNEL_COLORS] = {FALSE};
  uint32_t n_sites = wpl_trace_get_n_sites (palette->trace);

  for (WplId site = 1;
       site <= n_sites && g_hash_table_size (palette->first_kernels) < WPL_N_KERNEL_COLORS;
       site++) {
    if (wpl_trace_get_site (palette->trace, site)->kind != WPL_KIND_KERNEL)
      continue;
    const char *name = wpl_site_get_title (palette->trace, site);
    if (g_hash_table_contains (palette->first_kernels, name))
      continue;
    guint index = hash_name (name) % WPL_N_KERNEL_COLORS;
    while (taken[index])
      index = (index + 1) % WPL_N_KERNEL_COLORS;
    taken[index] = TRUE;
    g_hash_table_insert (palette->first_kernels, (gpointer) name, (gpointer) &kernel_colors[index]);
  }
}

static void
color_streams (WplPalette *palette)
{
  uint32_t n_tracks = wpl_trace_get_n_tracks (palette->trace);
  guint n_streams = 0;

  palette->of_track = g_new0 (WplColor, n_tracks + 1);
  for (WplId track = 1; track <= n_tracks; track++)
    if (wpl_trace_get_track (palette->trace, track)->kind == WPL_TRACK_STREAM)
      palette->of_track[track] = wpl_palette_get_kernel_color (n_streams++);
}

WplPalette *
wpl_palette_new (WplTrace *trace, const WplTheme *theme, WplColorBy color_by)
{
  WplPalette *palette = g_new0 (WplPalette, 1);

  palette->trace = wpl_trace_ref (trace);
  palette->theme = theme;
  palette->color_by = color_by;
  palette->of_site = g_new0 (WplColor, wpl_trace_get_n_sites (trace) + 1);
  palette->first_kernels = g_hash_table_new (g_str_hash, g_str_equal);
  reserve_first_kernels (palette);
  color_streams (palette);
  return palette;
}

void
wpl_palette_free (WplPalette *palette)
{
  g_hash_table_unref (palette->first_kernels);
  g_free (palette->of_site);
  g_free (palette->of_track);
  wpl_trace_unref (palette->trace);
  g_free (palette);
}

WplColor
wpl_palette_get_kernel_color (guint index)
{
  return kernel_colors[index % WPL_N_KERNEL_COLORS];
}

WplColor
wpl_palette_get_copy_color (WplCopyKind kind)
{
  switch (kind) {
  case WPL_COPY_HOST_TO_DEVICE:
  case WPL_COPY_HOST_TO_ARRAY:
    return YELLOW;
  case WPL_COPY_DEVICE_TO_HOST:
  case WPL_COPY_ARRAY_TO_HOST:
    return ORANGE;
  case WPL_COPY_PEER_TO_PEER:
    return BRICK;
  default:
    return OLIVE;
  }
}

static WplColor
make_pale (const WplPalette *palette, WplColor color)
{
  return wpl_color_mix (color, palette->theme->background, palette->theme->dark ? 0.42 : 0.4);
}

/* Calls are coloured by what they do, since waiting is what one looks for among them. */
static WplColor
choose_call_color (const char *name)
{
  if (strstr (name, "Synchronize") != NULL)
    return RED;
  if (strstr (name, "Memcpy") != NULL || strstr (name, "Memset") != NULL)
    return YELLOW;
  if (strstr (name, "Launch") != NULL)
    return kernel_colors[0];
  if (strstr (name, "alloc") != NULL || strstr (name, "Alloc") != NULL ||
      strstr (name, "Free") != NULL)
    return host_colors[2];
  return NEUTRAL;
}

/* PyTorch numbers every range, as in "aten::mm, seq = 4, op_id = 17". */
static guint
hash_unnumbered (const char *name)
{
  const char *number = strstr (name, ", seq = ");

  if (number == NULL)
    number = strstr (name, ", op_id = ");
  g_autofree char *stem = number != NULL ? g_strndup (name, number - name) : NULL;
  return hash_name (stem != NULL ? stem : name);
}

static WplColor
choose_site_color (const WplPalette *palette, WplId id)
{
  const WplSite *site = wpl_trace_get_site (palette->trace, id);
  const char *name = wpl_site_get_title (palette->trace, id);
  const WplColor *reserved;

  switch (site->kind) {
  case WPL_KIND_KERNEL:
    reserved = g_hash_table_lookup (palette->first_kernels, name);
    return reserved != NULL ? *reserved : wpl_palette_get_kernel_color (hash_name (name));
  case WPL_KIND_MEMCPY:
  case WPL_KIND_MIGRATION:
    return wpl_palette_get_copy_color (site->copy_kind);
  case WPL_KIND_MEMSET:
    return NEUTRAL;
  case WPL_KIND_PAGE_FAULT:
    return RED;
  case WPL_KIND_BUSY:
    return palette->theme->busy;
  case WPL_KIND_RUNTIME_CALL:
  case WPL_KIND_DRIVER_CALL:
    return make_pale (palette, choose_call_color (name));
  case WPL_KIND_SYNC:
    return make_pale (palette, RED);
  case WPL_KIND_OVERHEAD:
    return make_pale (palette, BRICK);
  case WPL_KIND_EVENT_RECORD:
    return SLATE;
  default:
    if (site->flags & WPL_SITE_HAS_COLOR)
      return make_pale (palette, site->color);
    return make_pale (palette, host_colors[hash_unnumbered (name) % G_N_ELEMENTS (host_colors)]);
  }
}

WplColor
wpl_palette_get_color (WplPalette *palette, WplId site, WplId track)
{
  if (site > wpl_trace_get_n_sites (palette->trace) ||
      track > wpl_trace_get_n_tracks (palette->trace))
    return NEUTRAL;

  if (palette->color_by != WPL_COLOR_BY_KERNEL) {
    gboolean on_gpu =
        (WPL_KINDS (wpl_trace_get_site (palette->trace, site)->kind) & WPL_KINDS_GPU_WORK) != 0;
    WplId process = wpl_trace_get_track (palette->trace, track)->process;

    if (palette->color_by == WPL_COLOR_BY_PROCESS && process != 0) {
      WplColor color = wpl_palette_get_kernel_color (process - 1);
      return on_gpu ? color : make_pale (palette, color);
    }
    if (on_gpu)
      return palette->color_by == WPL_COLOR_BY_STREAM && palette->of_track[track] != 0
                 ? palette->of_track[track]
                 : NEUTRAL;
  }
  if (palette->of_site[site] == 0)
    palette->of_site[site] = choose_site_color (palette, site);
  return palette->of_site[site];
}

gboolean
wpl_color_by_parse (const char *text, WplColorBy *color_by)
{
  static const char *const names[] = {"kernel", "stream", "process"};

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (text, names[i])) {
      *color_by = i;
      return TRUE;
    }
  return FALSE;
}
