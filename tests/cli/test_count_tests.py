"""The last line of CI must never hide a failure."""

import json
import sys

import harness

MIXED = "1..3\nok 1 a\nok 2 b # SKIP no GPU\n# not ok 9 in a comment\nok 3 c\n"


class CountTests(harness.TestCase):
    def count(self, *runs, status):
        logs = [self.dir / f"{number}.json" for number in range(len(runs))]
        for log, run in zip(logs, runs, strict=True):
            if run:
                log.write_text(json.dumps({"name": "t", "result": run[0], "stdout": run[1]}))
        tool = harness.SOURCE / ".ci" / "count-tests.py"
        return self.run_program(sys.executable, tool, *logs, status=status).stdout

    def test_counts_each_case_once(self):
        line = self.count(("OK", MIXED), ("OK", MIXED), status=0)
        self.assertEqual(line, "2 passed, 0 failed, 1 skipped\n")

    def test_a_failure_in_either_run_counts(self):
        line = self.count(("FAIL", MIXED.replace("ok 3", "not ok 3")), ("OK", MIXED), status=1)
        self.assertEqual(line, "1 passed, 1 failed, 1 skipped\n")

    def test_a_crash_counts(self):
        self.assertEqual(self.count(("ERROR", MIXED), status=1), "2 passed, 1 failed, 1 skipped\n")

    def test_a_missing_log_counts(self):
        self.assertEqual(self.count(None, status=1), "0 passed, 1 failed, 0 skipped\n")

    def test_plain_tap_counts_as_a_crash_if_it_ends_early(self):
        tool = harness.SOURCE / ".ci" / "count-tests.py"
        for ending, failed in (("1..1\n", 0), ("", 1)):
            (self.dir / "log.tap").write_text("ok 1 a\n" + ending)
            line = self.run_program(sys.executable, tool, "log.tap", status=failed).stdout
            self.assertEqual(line, f"1 passed, {failed} failed, 0 skipped\n")

    def test_lists_what_did_not_pass_and_adds_other_steps(self):
        tool = harness.SOURCE / ".ci" / "count-tests.py"
        (self.dir / "log.tap").write_text("not ok 1 a\nok 2 b\nok 3 c # SKIP no root\n1..3\n")
        options = ["--list", "--failed", "1", "--skipped", "2"]
        output = self.run_program(sys.executable, tool, "log.tap", *options, status=1).stdout
        self.assertEqual(
            output.splitlines(),
            [
                "skipped: log.tap 3 c # SKIP no root",
                "failed: log.tap 1 a",
                "1 passed, 2 failed, 3 skipped",
            ],
        )


harness.main()
