/* `warpline metrics`: the catalogue, and what a chip has of it and beyond it. */
#include <glib/gi18n.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "metrics/listing.h"
#include "session/probe.h"

/* The probe has loaded it in a process of its own, since some releases crash without a driver. */
static void *
open_cupti (GError **error)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autoptr (GKeyFile) facts = wpl_probe_run (settings, NULL, error);

  if (!facts)
    return NULL;

  g_autofree char *path = g_key_file_get_string (facts, "CUPTI", "path", NULL);
  void *cupti = path && g_key_file_has_key (facts, "CUPTI", "version", NULL)
                    ? wpl_perfworks_open (path)
                    : NULL;
  if (cupti && wpl_perfworks_is_supported (cupti))
    return cupti;
  g_set_error_literal (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                       _ ("--chip needs the CUPTI of CUDA 12.6 or later, and none was found that "
                          "loads here. Set WARPLINE_CUPTI to the path of a libcupti.so."));
  return NULL;
}

static int
run_metrics (int argc, char **argv)
{
  g_autofree char *typed_chip = NULL;
  const GOptionEntry entries[] = {
      {"chip", 0, 0, G_OPTION_ARG_FILENAME, &typed_chip,
       N_ ("Say what this chip has, such as GH100, and search all its counters"), N_ ("NAME")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_metrics_command, entries);
  g_auto (WplOutputOptions) output = {0};
  g_autoptr (GError) error = NULL;

  wpl_output_options_add (&output, parser);
  if (!wpl_command_parse (&wpl_metrics_command, parser, &argc, &argv, 0, G_MAXINT))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error))
    return wpl_terminal_fail (error);

  g_autofree char *typed = g_strjoinv (" ", argv + 1);
  g_autofree char *text = g_strstrip (wpl_text_make_safe (typed));
  g_autofree char *safe_chip = typed_chip ? wpl_text_make_safe (typed_chip) : NULL;
  g_autofree char *name = safe_chip ? g_ascii_strup (safe_chip, -1) : NULL;
  const WplChip chip = {name ? open_cupti (&error) : NULL, WPL_COUNTING_LAUNCHES, name};
  g_autoptr (WplReport) report = error ? NULL : wpl_listing_new (text, name ? &chip : NULL, &error);

  return report ? wpl_output_print (report, &output) : wpl_terminal_fail (error);
}

const WplCommand wpl_metrics_command = {
    .name = "metrics",
    .arguments = N_ ("[TEXT…]"),
    .purpose = N_ ("List and search the hardware metrics"),
    .description =
        N_ ("Lists the metrics and sets that “record --metrics” takes, or those whose\n"
            "name or description has every word of TEXT. A set's name lists its members,\n"
            "and a metric's name shows the counters behind it. It needs no GPU."),
    .examples = N_ ("  warpline metrics\n"
                    "  warpline metrics bank conflicts\n"
                    "  warpline metrics gld_efficiency\n"
                    "  warpline metrics --chip GH100 tensor"),
    .run = run_metrics,
};
