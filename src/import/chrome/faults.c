#include "import/chrome/faults.h"

#include <glib/gi18n-lib.h>

static const struct {
  const char *kind;
  WplSeverity severity;
  const char *message;
} descriptions[WPL_N_FAULTS] = {
    [WPL_REPAIR_CONTROL_BYTES] = {"control-bytes", WPL_SEVERITY_WARNING,
                                  N_ ("Text holds raw control bytes. Line breaks and tabs were "
                                      "kept, and the others read as “�”.")},
    [WPL_REPAIR_UTF8] = {"invalid-utf8", WPL_SEVERITY_WARNING,
                         N_ ("Text holds bytes that are not UTF-8. They read as “�”.")},
    [WPL_REPAIR_BACKSLASHES] =
        {"unescaped-backslashes", WPL_SEVERITY_WARNING,
         N_ ("Text holds unescaped backslashes, as in a Windows path. They were kept as written.")},
    [WPL_REPAIR_QUOTES] =
        {"unescaped-quotes", WPL_SEVERITY_WARNING,
         N_ ("Text holds unescaped quotes. They were taken as part of the text.")},
    [WPL_REPAIR_NOT_FINITE] =
        {"non-finite-numbers", WPL_SEVERITY_NOTE,
         N_ ("Numbers are written as inf or nan. They were taken as unknown.")},
    [WPL_REPAIR_PUNCTUATION] = {"json-syntax", WPL_SEVERITY_WARNING,
                                N_ ("A comma, bracket or value is missing or out of place. The "
                                    "events around it were kept.")},
    [WPL_FAULT_DAMAGED] = {"damaged-records", WPL_SEVERITY_LOSS,
                           N_ ("Parts of the file are not JSON, and were skipped up to the next "
                               "event. Copy or export the trace again to get them back.")},
    [WPL_FAULT_TOO_DEEP] =
        {"nested-too-deeply", WPL_SEVERITY_LOSS,
         N_ ("Values nested more than 64 levels deep were skipped, with their events.")},
    [WPL_FAULT_TOO_LARGE] = {"oversized-records", WPL_SEVERITY_LOSS,
                             N_ ("Events longer than 16 MiB were skipped.")},
    [WPL_FAULT_GAVE_UP] =
        {"too-damaged", WPL_SEVERITY_LOSS,
         N_ ("The file is too damaged to read to its end. Copy or export the trace again.")},
    [WPL_FAULT_CUT_SHORT] = {"cut-short", WPL_SEVERITY_LOSS,
                             N_ ("The file is cut short, so later events are missing. Copy it "
                                 "again, or let the program finish writing it.")},
    [WPL_FAULT_UNCLOSED] = {"unclosed-file", WPL_SEVERITY_WARNING,
                            N_ ("The file ends without its closing bracket. Every event in it is "
                                "whole, but it may have been cut short.")},
    [WPL_FAULT_NO_TIME] = {"invalid-times", WPL_SEVERITY_LOSS,
                           N_ ("Events were left out because their time or duration is missing, "
                               "negative in length or out of range.")},
    [WPL_FAULT_UNTIMED_WORK] =
        {"untimed-records", WPL_SEVERITY_LOSS,
         N_ ("Kernels or copies have time 0, which means that the profiler could not time them. "
             "They are left out of the timeline and the totals.")},
    [WPL_FAULT_REPEATED] =
        {"repeated-records", WPL_SEVERITY_WARNING,
         N_ ("GPU work is listed twice with the very same times, and was counted once.")},
    [WPL_FAULT_NEVER_ENDED] =
        {"unfinished-ranges", WPL_SEVERITY_WARNING,
         N_ ("Intervals begin and never end. They are drawn up to the end of the trace.")},
    [WPL_FAULT_NEVER_BEGAN] = {"unmatched-range-ends", WPL_SEVERITY_WARNING,
                               N_ ("Intervals end without having begun, and were left out.")},
    [WPL_FAULT_FLOWS] = {"flow-events", WPL_SEVERITY_NOTE, N_ ("Flow arrows are not shown.")},
    [WPL_FAULT_UNKNOWN_PHASE] = {"unsupported-events", WPL_SEVERITY_NOTE,
                                 N_ ("Events that are not intervals, instants or counters, such as "
                                     "stack samples and object snapshots, are not shown.")},
    [WPL_FAULT_TOO_MANY_OPEN] =
        {"too-many-open-ranges", WPL_SEVERITY_LOSS,
         N_ ("Intervals were left out because more than 262,144 were open at once.")},
    [WPL_FAULT_DETAILS] = {"details-dropped", WPL_SEVERITY_WARNING,
                           N_ ("Some events’ arguments were left out because they are too many or "
                               "too long. Their names and times were kept.")},
    [WPL_FAULT_RANGE_PROFILER] =
        {"range-profiler", WPL_SEVERITY_WARNING,
         N_ ("PyTorch collected counters instead of timing kernels, so these GPU ranges do not "
             "show when kernels ran. Profile without profiler_metrics for a timeline.")},
    [WPL_FAULT_SEVERAL_PROCESSES] =
        {"merged-processes", WPL_SEVERITY_WARNING,
         N_ ("The file holds several processes, but does not say which of them owns GPU work. It "
             "was given to the process listed just before it. Open the original files together to "
             "be sure.")},
};

static char *
describe (const WplFaults *faults, WplFault fault)
{
  const char *message = _ (descriptions[fault].message);
  long long offset = faults->first_offsets[fault];

  if (offset < 0)
    return g_strdup (message);
  if (faults->counts[fault] == 1)
    return g_strdup_printf (_ ("%s See byte %lld of the JSON text."), message, offset);
  return g_strdup_printf (_ ("%s The first is at byte %lld of the JSON text."), message, offset);
}

void
wpl_faults_report (const WplFaults *faults, WplImporter *importer)
{
  for (int fault = 0; fault < WPL_N_FAULTS; fault++) {
    if (faults->counts[fault] > 0) {
      g_autofree char *message = describe (faults, fault);

      wpl_importer_add_problem (importer, descriptions[fault].severity, descriptions[fault].kind,
                                faults->counts[fault], message);
    }
  }
}

char *
wpl_faults_describe_loss (const WplFaults *faults)
{
  for (int fault = 0; fault < WPL_N_FAULTS; fault++) {
    if (faults->counts[fault] > 0 && descriptions[fault].severity == WPL_SEVERITY_LOSS)
      return describe (faults, fault);
  }
  return NULL;
}
