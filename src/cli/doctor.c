/* `warpline doctor`: what works on this machine, and what would stop a command. */
#include <glib/gi18n.h>

#include "base/ink.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "session/doctor.h"

#define MAX_TEXT_WIDTH 100

static const struct {
  const char *id;
  const char *mark;
  WplInk ink;
} levels[] = {
    [WPL_CHECK_OK] = {"ok", "✓", WPL_INK_GOOD},
    [WPL_CHECK_NOTE] = {"note", "·", WPL_INK_DIM},
    [WPL_CHECK_WARNING] = {"warning", "!", WPL_INK_WARNING},
    [WPL_CHECK_ERROR] = {"error", "✗", WPL_INK_ERROR},
};

static void
append_text (GString *out, const WplDiagnosis *diagnosis)
{
  WplTextStyle style = wpl_terminal_get_style (stdout);
  guint width = MIN (style.width, MAX_TEXT_WIDTH);
  guint indent = 0;

  for (guint i = 0; i < diagnosis->checks->len; i++) {
    const WplCheck *check = diagnosis->checks->pdata[i];

    indent = MAX (indent, wpl_text_get_width (wpl_doctor_get_heading (check->field)) + 4);
  }
  for (guint i = 0; i < diagnosis->checks->len; i++) {
    const WplCheck *check = diagnosis->checks->pdata[i];
    const char *heading = wpl_doctor_get_heading (check->field);

    wpl_ink_append (out, style.color, levels[check->level].ink, levels[check->level].mark);
    g_string_append_c (out, ' ');
    wpl_ink_append (out, style.color, WPL_INK_BOLD, heading);
    g_string_append_printf (out, "%*s", (int) (indent - 2 - wpl_text_get_width (heading)), "");
    wpl_text_append_wrapped (out, check->cause, indent, width);
    if (check->fix) {
      g_string_append_printf (out, "%*s→ ", (int) indent, "");
      wpl_text_append_wrapped (out, check->fix, indent + 2, width);
    }
  }
  g_string_append_c (out, '\n');
  wpl_text_append_wrapped (out, diagnosis->verdict, 0, width);
}

static void
append_member (GString *out, const char *before, const char *key, const char *value)
{
  g_string_append_printf (out, "%s\"%s\": ", before, key);
  if (value)
    wpl_text_append_json (out, value);
  else
    g_string_append (out, "null");
}

static void
append_json (GString *out, const WplDiagnosis *diagnosis)
{
  g_string_append_printf (out, "{\n  \"can_record\": %s", diagnosis->can_record ? "true" : "false");
  append_member (out, ",\n  ", "verdict", diagnosis->verdict);
  g_string_append (out, ",\n  \"checks\": [");
  for (guint i = 0; i < diagnosis->checks->len; i++) {
    const WplCheck *check = diagnosis->checks->pdata[i];

    append_member (out, i > 0 ? ",\n    {" : "\n    {", "subject", check->field);
    append_member (out, ", ", "kind", check->kind);
    append_member (out, ", ", "level", levels[check->level].id);
    append_member (out, ", ", "message", check->cause);
    append_member (out, ", ", "fix", check->fix);
    g_string_append_c (out, '}');
  }
  g_string_append (out, "\n  ]\n}\n");
}

static int
run (int argc, char **argv)
{
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON")},
      {NULL},
  };
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_doctor_command, entries);
  g_autoptr (WplDiagnosis) diagnosis = NULL;
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  g_option_context_add_group (parser, wpl_settings_new_option_group (settings));
  g_option_context_set_strict_posix (parser, TRUE);
  if (!wpl_command_parse (&wpl_doctor_command, parser, &argc, &argv, 0, G_MAXINT))
    return WPL_STATUS_BAD_INPUT;
  wpl_settings_set_command (settings, (const char *const *) argv + 1);

  diagnosis = wpl_doctor_examine (settings, NULL);
  (json ? append_json : append_text) (out, diagnosis);
  if (!wpl_terminal_write (stdout, out, &error))
    return wpl_terminal_fail (error);
  return diagnosis->can_record ? WPL_STATUS_OK : WPL_STATUS_CHECK_FAILED;
}

const WplCommand wpl_doctor_command = {
    .name = "doctor",
    .arguments = N_ ("[PROGRAM [ARGUMENT…]]"),
    .purpose = N_ ("Check that this machine, and a program, can be recorded"),
    .description =
        N_ ("Checks the driver, the GPUs, CUPTI, counter permission and the display.\n"
            "Given a command, with any options of “warpline record”, it also finds what\n"
            "would stop that, without running it. Exits with 1 if recording would fail."),
    .examples = N_ ("  warpline doctor\n"
                    "  warpline doctor --host gpu1\n"
                    "  warpline doctor -o /scratch/run.warp python train.py"),
    .run = run,
};
