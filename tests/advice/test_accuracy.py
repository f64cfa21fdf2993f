"""Holds the model to what structures.cu and faults.cu measured on a real GPU."""

import accuracy
import harness

RULES = {
    "alloc-in-loop",
    "default-stream",
    "exposed-communication",
    "host-bound",
    "late-loading",
    "launch-bound",
    "low-occupancy",
    "managed-faults",
    "needless-sync",
    "no-overlap",
    "pageable-copy",
    "slow-copies",
    "small-copies",
    "small-grid",
}


class Accuracy(harness.TestCase):
    def open(self, name):
        return accuracy.Recording(harness.WARPLINE, harness.FIXTURES / "advice" / name)

    def test_predictions_are_within_3_percent(self):
        recording = self.open("structures.warp")
        self.assertCountEqual(recording.cases, accuracy.FACTORS)
        for case in recording.cases:
            with self.subTest(case):
                self.assertLess(abs(recording.predict(case).error), 0.03)

    def test_each_fault_ranks_first_with_its_saving(self):
        self.check_faults(self.open("faults.warp"), RULES)

    def test_each_pytorch_fault_ranks_first_with_its_saving(self):
        self.check_faults(self.open("faults-pytorch.warp"), {"no-tensor-cores", "unfused-kernels"})

    def test_each_fault_inside_a_kernel_ranks_first_with_its_saving(self):
        rules = {"bank-conflicts", "divergence", "register-spills", "uncoalesced-access"}
        self.check_faults(self.open("kernels.warp"), rules)

    def check_faults(self, recording, rules):
        self.assertCountEqual(recording.cases, rules)
        for rule in recording.cases:
            with self.subTest(rule):
                advice = recording.advise(rule)
                self.assertEqual(advice.rules_before[:1], [rule])
                self.assertNotIn(rule, advice.rules_after)
                self.assertLess(abs(advice.error), 1 / 3)

    def test_no_change_gives_the_recorded_time(self):
        answer = self.open("structures.warp").ask("whatif", "--kernel", "changed=1")
        self.assertEqual(answer["predicted_ns"], answer["baseline_ns"])


harness.main()
