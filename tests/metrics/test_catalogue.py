"""The catalogue, through `warpline metrics`. The real CUPTI resolves it, which needs no GPU."""

import harness

CHIPS = {
    "Turing": ["TU104"],
    "Ampere": ["GA100", "GA102"],
    "Ada": ["AD102"],
    "Hopper": ["GH100"],
    "Blackwell": ["GB100", "GB202"],
}


class Listing(harness.TestCase):
    def names(self, *words):
        return [metric["name"] for metric in self.warpline_json("metrics", *words)["metrics"]]

    def test_every_word_must_be_in_the_name_or_the_description(self):
        names = self.names("Bank", "LOADS", "l1tex")
        self.assertEqual(names, ["l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"])

    def test_a_set_lists_its_members(self):
        self.assertIn("gpu__time_duration.sum", self.names("basic"))
        self.assertLess(set(self.names("stalls")), set(self.names("full")))

    def test_a_name_shows_its_counters(self):
        text = self.warpline("metrics", "achieved_occupancy").stdout
        self.assertIn("achieved_occupancy = sm__warps_active", text)

    def test_finding_nothing_says_where_else_to_look(self):
        self.assertIn("--chip", self.warpline("metrics", "\033zebra").stdout)

    def test_a_name_is_listed_once_and_every_alternative_exists(self):
        metrics = self.warpline_json("metrics")["metrics"]
        self.assertEqual(len({(m["family"], m["name"]) for m in metrics}), len(metrics))
        measurable = {metric["name"] for metric in metrics if metric["formula"]}
        self.assertLessEqual({m["nearest"] for m in metrics if m["nearest"]}, measurable)


class Chips(harness.TestCase):
    def setUp(self):
        super().setUp()
        complaint = self.warpline("metrics", "basic", "--chip=GH100", status=None).stderr
        if "needs the CUPTI" in complaint:
            self.skipTest("there is no CUPTI of CUDA 12.6 or later")
        if "RTLD_DEEPBIND" in complaint:
            self.skipTest("CUPTI loads Perfworks in a way that AddressSanitizer refuses")

    def test_every_entry_resolves_or_has_an_alternative_that_does(self):
        anywhere = set()
        for chip in sum(CHIPS.values(), []):
            with self.subTest(chip):
                report = self.warpline_json("metrics", "--chip", chip)
                here = {metric["name"] for metric in report["metrics"] if metric["available"]}
                lacking = [m for m in report["metrics"] if m["formula"] and not m["available"]]
                self.assertEqual([m["name"] for m in lacking if m["nearest"] not in here], [])
                self.assertEqual({s["name"]: s["passes"] for s in report["sets"]}["basic"], 1)
                anywhere |= here
        self.assertEqual({m["name"] for m in report["metrics"] if m["formula"]}, anywhere)

    def test_all_of_a_chips_counters_are_searched(self):
        report = self.warpline_json("metrics", "--chip", "gh100", "lts__t_bytes")
        self.assertIn(
            ("lts__t_bytes.sum", "B"), [(c["name"], c["unit"]) for c in report["counters"]]
        )

    def test_an_unknown_chip_lists_known_ones(self):
        self.assertIn("GH100 (H100", self.warpline("metrics", "--chip", "H100", status=2).stderr)


harness.main()
