"""Holds the model and the rules to what the programs in this folder measured on a real GPU."""

import os
import re
from unittest import mock

import accuracy
import harness

# docs/performance.md explains each.
MISSES = {
    "double-precision: exp",
    "double-precision: with integers",
    "long-stall: chains",
    "uneven-work: few blocks ×8, arithmetic",
}


def list_rules():
    """All that the code can report."""
    code = "".join(path.read_text() for path in harness.SOURCE.glob("src/analysis/**/*.c"))
    (faults,) = re.findall(r"ids\[WPL_N_FAULTS\] = \{(.*?)\}", code, re.DOTALL)
    rules = re.findall(r'(?:wpl_finding_new \(|\(WplKernelRule\)\{)"([a-z-]+)"', code)
    return {*rules, *re.findall(r'"([a-z-]+)"', faults)}


class Accuracy(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, self.env))

    def open(self, name):
        return accuracy.Recording(harness.WARPLINE, harness.FIXTURES / "advice" / name)

    def check_predictions(self, recording):
        for case in recording.cases:
            with self.subTest(case):
                self.assertLess(abs(recording.predict(case).error), 0.03)

    def check_advice(self, cases):
        for case, advice in cases.items():
            with self.subTest(case):
                self.assertEqual(advice.is_right, case not in MISSES, advice)

    def test_predictions_are_within_3_percent(self):
        recording = self.open("structures.warp")
        self.assertCountEqual(recording.cases, accuracy.FACTORS)
        self.check_predictions(recording)

    def test_so_are_those_from_a_default_export_of_nsight_systems(self):
        """The fixture keeps only the events of the ranges "before", and not of every case."""
        recording = self.open("structures-nsys.sqlite.gz")
        self.assertEqual(len(recording.cases), 17)
        self.check_predictions(recording)
        kinds = {problem["kind"] for problem in recording.ask("analyze")["problems"]}
        self.assertEqual(kinds & {"inferred-queries", "missing-queries"}, {"inferred-queries"})

    def test_each_rule_ranks_its_fault_first_with_its_saving(self):
        cases = accuracy.advise_on_faults(harness.WARPLINE)
        self.assertEqual({case for case in cases if ":" not in case}, list_rules())
        self.check_advice(cases)

    def test_so_do_those_about_shapes_in_any_degree(self):
        cases = accuracy.advise_on_degrees(harness.WARPLINE)
        self.assertEqual(len(cases), 69)
        self.check_advice(cases)

    def test_a_brief_kernel_is_not_promised_the_time_of_its_start(self):
        cases = accuracy.advise_on_brief_kernels(harness.WARPLINE)
        self.assertEqual(len(cases), 25)
        for case, advice in cases.items():
            with self.subTest(case):
                self.assertLess(advice.error, 1 / 3)
                if advice.rule == "vector-add":
                    self.assertNotIn("uneven-work", advice.rules_before)
                else:
                    self.assertEqual(advice.rules_before, [advice.rule])
                    self.assertGreater(advice.error, -1 / 3)

    def test_brief_blocks_are_told_from_uneven_ones(self):
        recording = self.open("brief.warp.gz")
        for name, titles in [
            ("uneven_work<22, false>", ["Even out the work"]),
            ("uneven_work<22, true>", []),
            ("bank_conflicts<22, true>", ["Give each block more work"]),
            ("small_grid<18, true>", []),
        ]:
            faults = recording.ask("kernel", name)["faults"]
            self.assertEqual([fault["title"] for fault in faults], titles, name)

    def test_a_fixed_kernel_is_not_passed_for_lack_of_counters(self):
        recording = self.open("kernels.warp")
        for kernel in recording.ask("summary")["kernels"]:
            self.assertTrue(recording.ask("kernel", kernel["name"])["has_counters"], kernel)

    def test_each_rule_is_documented_and_in_the_published_table(self):
        docs = harness.SOURCE / "docs"
        manual = "".join(
            (docs / page).read_text() for page in ("analysis.md", "kernel-page.md", "ranks.md")
        )
        for rule in list_rules():
            self.assertIn(f"`{rule}`", manual)
            self.assertIn(f"\n| {rule} | {rule}", (docs / "performance.md").read_text())

    def test_no_change_gives_the_recorded_time(self):
        for name in "structures.warp", "structures-nsys.sqlite.gz":
            answer = self.open(name).ask("whatif", "--kernel", "changed=1")
            self.assertEqual(answer["predicted_ns"], answer["baseline_ns"])

    def test_the_critical_path_of_each_structure_has_its_kernels(self):
        recording = self.open("structures.warp")
        for case, name, time_ms in [
            ("serial", "changed", 20),
            ("polling", "changed", 18),
            ("fork-join", "changed", 40),
            ("fork-join-hidden", "other", 32),
            ("host-bound", "(host work between calls)", 30),
        ]:
            with self.subTest(case):
                first = recording.ask("analyze", "--range", f"{case} before")["critical_path"][0]
                self.assertEqual(first["label"], name)
                self.assertAlmostEqual(first["path_ns"] / 1e6, time_ms, delta=0.2)


harness.main()
