#include <glib/gi18n.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "import/file-set.h"
#include "import/import.h"
#include "query/search.h"
#include "render/image.h"

#define DEFAULT_WIDTH 1600
#define MIN_WIDTH 320
#define MIN_HEIGHT 100
#define MAX_SCALE 4
#define HEAD_BYTES 512
#define MAX_PROJECTED_EVENTS 10000000
/* The bounds of the height that is chosen to fit the rows. */
#define MIN_FITTED_HEIGHT 200
#define MAX_FITTED_HEIGHT 4000

typedef struct {
  char *output;
  gboolean force;
  int width;
  int height; /* FIT to fit the rows */
  int scale;
  gboolean dark;
  gboolean whole;
  gboolean expand;
  gboolean critical_path;
  char *color_by;
  char *rows;
  char *highlight;
  WplScopeOptions scope;
} Options;

#define FIT G_MININT

static void
clear_options (Options *options)
{
  g_free (options->output);
  g_free (options->color_by);
  g_free (options->rows);
  g_free (options->highlight);
  wpl_scope_options_clear (&options->scope);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, clear_options)

static gboolean
parse_options (Options *options, int *argc, char ***argv)
{
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
       N_ ("The image to write, ending in .png or .svg"), N_ ("OUT")},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &options->force,
       N_ ("Replace OUT even if it is no image")},
      {"width", 0, 0, G_OPTION_ARG_INT, &options->width, N_ ("In pixels (default: 1600)"), "N"},
      {"height", 0, 0, G_OPTION_ARG_INT, &options->height,
       N_ ("In pixels (default: to fit the rows)"), "N"},
      {"scale", 0, 0, G_OPTION_ARG_INT, &options->scale,
       N_ ("Draw a PNG N times as large, for dense screens"), "N"},
      {"dark", 0, 0, G_OPTION_ARG_NONE, &options->dark, N_ ("Use a dark background")},
      {"whole", 0, 0, G_OPTION_ARG_NONE, &options->whole,
       N_ ("Show the whole run, start-up included")},
      {"expand", 0, 0, G_OPTION_ARG_NONE, &options->expand,
       N_ ("Open the rows that start collapsed")},
      {"rows", 0, 0, G_OPTION_ARG_FILENAME, &options->rows,
       N_ ("Keep the rows whose title contains TEXT"), N_ ("TEXT")},
      {"highlight", 0, 0, G_OPTION_ARG_FILENAME, &options->highlight,
       N_ ("Dim the events whose name lacks TEXT"), N_ ("TEXT")},
      {"critical-path", 0, 0, G_OPTION_ARG_NONE, &options->critical_path,
       N_ ("Mark the critical path, and dim what is off it")},
      {"color-by", 0, 0, G_OPTION_ARG_FILENAME, &options->color_by,
       N_ ("kernel (default), stream or process"), N_ ("WHAT")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_render_command, entries);

  wpl_scope_options_add (&options->scope, parser);
  return wpl_input_parse (&wpl_render_command, parser, argc, argv, 0);
}

/* A picture can be drawn again, and an empty file, as from mktemp, holds nothing to lose. */
static gboolean
is_replaceable (const char *path)
{
  FILE *stream = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "re") : NULL;
  char head[HEAD_BYTES + 1] = "";

  if (stream == NULL)
    return !g_file_test (path, G_FILE_TEST_IS_REGULAR);

  gboolean is_empty = fread (head, 1, HEAD_BYTES, stream) == 0 && !ferror (stream);
  (void) fclose (stream);
  return is_empty || g_str_has_prefix (head, "\x89PNG\r\n") || g_str_has_prefix (head, "<svg") ||
         (g_str_has_prefix (head, "<?xml") && strstr (head, "<svg") != NULL);
}

/* Returns what is wrong, or NULL. */
static char *
find_mistake (const Options *options, const char *input, WplColorBy *color_by)
{
  if (options->output == NULL)
    return g_strdup (_ ("Name the image to write, as in -o timeline.png."));
  if (wpl_import_reads (input, options->output))
    return g_strdup (_ ("The image would replace the trace. Give -o another name."));
  if (!options->force && !is_replaceable (options->output))
    return g_strdup_printf (
        _ ("%s exists, and is no image. Choose another name, or add --force to replace it."),
        options->output);
  if (options->color_by != NULL && !wpl_color_by_parse (options->color_by, color_by))
    return g_strdup (_ ("--color-by takes kernel, stream or process."));
  if (options->scale < 1 || options->scale > MAX_SCALE)
    return g_strdup_printf (_ ("--scale must be from 1 to %d."), MAX_SCALE);

  int most = WPL_MAX_IMAGE_SIDE / options->scale;
  int height = options->height == FIT ? MIN_FITTED_HEIGHT : options->height;
  if (options->width < MIN_WIDTH || options->width > most)
    return g_strdup_printf (_ ("--width must be from %d to %d."), MIN_WIDTH, most);
  if (height < MIN_HEIGHT || height > most)
    return g_strdup_printf (_ ("--height must be from %d to %d."), MIN_HEIGHT, most);
  if ((int64_t) options->width * height * options->scale * options->scale > WPL_MAX_IMAGE_PIXELS)
    return g_strdup_printf (
        _ ("An image may have at most %d million pixels. Ask for a smaller one."),
        WPL_MAX_IMAGE_PIXELS / 1000000);
  return NULL;
}

static WplProjection *
project (WplTrace *trace, const Options *options)
{
  if (!wpl_projection_is_needed (trace))
    return NULL;
  if (!options->expand && wpl_trace_get_n_events (trace) > MAX_PROJECTED_EVENTS) {
    wpl_terminal_print_note ("%s", _ ("Showing ranges and graph launches on the GPU takes a pass "
                                      "over this large trace. Ask for it with --expand."));
    return NULL;
  }

  g_autoptr (WplTask) task = wpl_task_new (_ ("Matching ranges with GPU work"));
  g_autoptr (GError) error = NULL;
  WplProjection *projection = wpl_projection_new (trace, wpl_task_get_cancellable (task), &error);
  if (projection == NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    wpl_terminal_print_warning (_ ("Ranges and graph launches are not shown on the GPU: %s"),
                                error->message);
  return projection;
}

static WplLayout *
lay_out (WplTrace *trace, const Options *options)
{
  g_autoptr (WplProjection) projection = project (trace, options);
  g_autoptr (WplRowTree) rows = wpl_row_tree_new (trace, projection);
  g_autoptr (WplRowChoices) choices = wpl_row_choices_new ();
  g_autofree char *filter = g_utf8_make_valid (options->rows != NULL ? options->rows : "", -1);

  wpl_row_choices_set_filter (choices, filter);
  for (guint i = 0; options->expand && i < rows->all->len; i++)
    wpl_row_choices_set (choices, rows->all->pdata[i], WPL_ROW_COLLAPSED, FALSE);
  return wpl_layout_new (rows, choices);
}

static WplRegions
choose_regions (const WplLayout *layout, const Options *options)
{
  int needed = WPL_OVERVIEW_HEIGHT + WPL_RULER_HEIGHT + layout->height;
  int most = WPL_MAX_IMAGE_PIXELS / (options->width * options->scale * options->scale);
  int height = options->height;

  if (height == FIT) {
    height = CLAMP (needed, MIN_FITTED_HEIGHT, MIN (most, MAX_FITTED_HEIGHT));
    if (height < needed)
      wpl_terminal_print_note (
          _ ("The lower rows are cut off. Choose some with --rows, or give --height %d."), needed);
  }
  return wpl_layout_get_regions (layout, options->width, height,
                                 WPL_DEFAULT_TITLE_WIDTH + options->width / 80, 0);
}

static WplSpan
choose_span (WplTrace *trace, const WplScope *scope, const Options *options)
{
  WplSpan run = wpl_span_of_run (trace);
  WplSpan span = {scope->filter.start_ns, scope->filter.end_ns};

  if (span.start_ns == INT64_MIN && span.end_ns == INT64_MAX)
    return options->whole ? run : wpl_span_of_activity (trace);
  if (span.start_ns == INT64_MIN)
    span.start_ns = MIN (run.start_ns, span.end_ns);
  if (span.end_ns == INT64_MAX)
    span.end_ns = MAX (run.end_ns, span.start_ns);
  return wpl_span_pad (span, scope->range_name != NULL ? 0.03 : 0);
}

static GBytes *
find_highlight (WplTrace *trace, const char *text)
{
  if (text == NULL)
    return NULL;

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GBytes *sites = wpl_search_sites (trace, valid);
  if (wpl_search_count (trace, sites, NULL) == 0)
    wpl_terminal_print_warning (_ ("No event’s name contains “%s”."), valid);
  return sites;
}

static GArray *
find_path (WplTrace *trace, GError **error)
{
  g_autoptr (WplModel) model = wpl_model_new (trace, NULL, error);

  return model != NULL ? wpl_critical_path_list_legs (model) : NULL;
}

static gboolean
save (const WplPicture *picture, const Options *options, WplImageFormat format, GError **error)
{
  g_autoptr (GBytes) image =
      wpl_image_encode (picture, format, WPL_DEFAULT_FONT, options->scale, error);

  return image != NULL && wpl_image_write (image, options->output, error);
}

static int
run_render (int argc, char **argv)
{
  g_auto (Options) options = {.width = DEFAULT_WIDTH, .height = FIT, .scale = 1};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;
  WplColorBy color_by = WPL_COLOR_BY_KERNEL;
  WplImageFormat format;

  if (!parse_options (&options, &argc, &argv))
    return WPL_STATUS_BAD_INPUT;
  g_autofree char *mistake = find_mistake (&options, argv[1], &color_by);
  if (mistake != NULL)
    return wpl_command_fail_usage (&wpl_render_command, "%s", mistake);
  if (!wpl_image_format_from_path (options.output, &format, &error))
    return wpl_terminal_fail (error);
  g_autoptr (WplTrace) trace = wpl_input_open_scoped (argv[1], &options.scope, &scope, &error);
  if (trace == NULL)
    return wpl_terminal_fail (error);

  g_autoptr (GArray) path = options.critical_path ? find_path (trace, &error) : NULL;
  if (options.critical_path && path == NULL)
    return wpl_terminal_fail (error);

  const WplTheme *theme = wpl_theme_get (options.dark);
  g_autoptr (WplLayout) layout = lay_out (trace, &options);
  g_autoptr (WplPalette) palette = wpl_palette_new (trace, theme, color_by);
  g_autoptr (GBytes) highlight = find_highlight (trace, options.highlight);
  g_autofree char *title = wpl_file_set_dup_title (argv[1]);
  WplPicture picture = {
      .layout = layout,
      .regions = choose_regions (layout, &options),
      .span = choose_span (trace, &scope, &options),
      .run = wpl_span_of_run (trace),
      .theme = theme,
      .palette = palette,
      .title = title,
      .highlight = highlight,
      .path = path,
  };
  g_autoptr (GPtrArray) scenes = wpl_picture_fill_scenes (&picture, options.scale);

  wpl_labels_use_bundled_fonts ();
  wpl_output_warn_of_problems (trace);
  return save (&picture, &options, format, &error) ? WPL_STATUS_OK : wpl_terminal_fail (error);
}

const WplCommand wpl_render_command = {
    .name = "render",
    .arguments = N_ ("FILE… -o OUT"),
    .purpose = N_ ("Draw the timeline as a PNG or SVG image"),
    .description = N_ ("Draws the timeline that the window shows, without a display. It shows the\n"
                       "time in which the GPU worked, unless you choose another part of the run."),
    .examples = N_ ("  warpline render run.warp -o timeline.png\n"
                    "  warpline render run.warp -o step.svg --range step@3 --dark\n"
                    "  warpline render run.warp -o gemm.png --highlight gemm --width 2400"),
    .run = run_render,
};
