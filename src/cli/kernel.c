#include <glib/gi18n.h>

#include "analysis/kernel-report.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

typedef struct {
  char *path;
  char *name;
  char *launch;
} BaselineOptions;

static void
baseline_options_clear (BaselineOptions *options)
{
  g_free (options->path);
  g_free (options->name);
  g_free (options->launch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BaselineOptions, baseline_options_clear)

static gboolean
parse_launch (const char *option, const char *text, int64_t *number, GError **error)
{
  if (text == NULL || g_ascii_string_to_signed (text, 10, 1, G_MAXINT64, number, NULL))
    return TRUE;
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("%s takes a number from 1 up, not “%s”."),
               option, text);
  return FALSE;
}

/* What the options leave out is as for the kernel itself. Times mean nothing in another file. */
static WplKernelProfile *
find_baseline (const BaselineOptions *options, WplTrace *trace, const WplScope *scope,
               WplKernelRequest request, GError **error)
{
  g_autoptr (WplTrace) source =
      options->path != NULL ? wpl_input_open (options->path, error) : wpl_trace_ref (trace);
  g_autofree char *name =
      g_utf8_make_valid (options->name != NULL ? options->name : request.name, -1);
  WplKernelProfile *profile = NULL;

  request.name = name;
  if (source != NULL)
    profile = wpl_kernel_request_find_profile (
        source, options->path != NULL ? &(WplScope) WPL_SCOPE_ALL : scope, &request, error);
  g_prefix_error (error, "%s", _ ("For the baseline: "));
  return profile;
}

static int
run_kernel (int argc, char **argv)
{
  g_autofree char *launch = NULL;
  g_auto (GStrv) sources = NULL;
  g_auto (BaselineOptions) compared = {0};
  const GOptionEntry entries[] = {
      {"launch", 0, 0, G_OPTION_ARG_FILENAME, &launch,
       N_ ("Describe only the Nth launch, counted from 1"), N_ ("N")},
      {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &compared.path,
       N_ ("Compare with the kernel in another run"), N_ ("FILE")},
      {"baseline-kernel", 0, 0, G_OPTION_ARG_FILENAME, &compared.name,
       N_ ("Compare with a kernel of another name"), N_ ("NAME")},
      {"baseline-launch", 0, 0, G_OPTION_ARG_FILENAME, &compared.launch,
       N_ ("Compare with the Nth launch"), N_ ("N")},
      {"source", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sources,
       N_ ("A source file that the trace lacks; may be repeated"), N_ ("FILE")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_kernel_command, entries);
  g_auto (WplOutputOptions) output = {.default_top = 10};
  g_auto (WplScopeOptions) scope_options = {0};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (WplKernelProfile) baseline = NULL;
  g_autoptr (GError) error = NULL;
  WplKernelRequest request = {0};
  WplKernelRequest baseline_request = {0};

  wpl_scope_options_add (&scope_options, parser);
  wpl_output_options_add (&output, parser);
  if (!wpl_input_parse (&wpl_kernel_command, parser, &argc, &argv, 1))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error) ||
      !parse_launch ("--launch", launch, &request.launch, &error) ||
      !parse_launch ("--baseline-launch", compared.launch, &baseline_request.launch, &error))
    return wpl_terminal_fail (error);

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (argv[1], &scope_options, &scope, &error);
  g_autofree char *name = g_utf8_make_valid (argv[2], -1);

  request.name = baseline_request.name = name;
  request.sources = (const char *const *) sources;
  if (trace != NULL && (compared.path != NULL || compared.name != NULL || compared.launch != NULL))
    baseline = find_baseline (&compared, trace, &scope, baseline_request, &error);
  if (error != NULL)
    return wpl_terminal_fail (error);

  g_autoptr (WplReport) report = wpl_kernel_report_new (trace, &scope, &request, baseline, &error);
  return report != NULL ? wpl_output_print (report, &output) : wpl_terminal_fail (error);
}

const WplCommand wpl_kernel_command = {
    .name = "kernel",
    .arguments = N_ ("FILE… NAME"),
    .purpose = N_ ("Show all that is known of one kernel"),
    .description =
        N_ ("Shows what bounds a kernel, what to try and on which line, then its launch\n"
            "shapes, occupancy and durations, and what its counters measured. NAME is\n"
            "the function's name without arguments, or a name from “warpline summary”."),
    .examples = N_ ("  warpline kernel run.warp stencil\n"
                    "  warpline kernel after.warp stencil --baseline before.warp\n"
                    "  warpline kernel run.warp 'axpy<float>' --from 2s --json\n"
                    "  warpline kernel run.warp stencil --launch 3\n"
                    "  warpline kernel run.warp gemm --table metrics --csv"),
    .run = run_kernel,
};
