"""What warpline kernel and warpline analyze make of counters and samples."""

import contextlib
import csv
import shutil
import sqlite3

import counters
import harness
from counters import STRIDED, code, kernel

CONFLICTS = {"memory": 95, "l1": 95, "issue": 10, "shared_loads": 2.5e8, "conflicts": 2.4e8}
SPILLS = {"memory": 80, "l2": 80, "local_loads": 2e8, "local_stores": 2e8}
DIVERGENT = {"compute": 90, "issue": 90, "threads": 4, "memory": 2, "dram": 2}
ONE_WAVE_AND_A_BIT = "grid=1100,1,1 block=256,1,1 regs=32"
HUNGRY = "grid=13200,1,1 block=256,1,1 regs=200"


class Case(harness.TestCase):
    def page(self, *parts, options=()):
        return self.warpline_json("kernel", self.make_trace(counters.trace(*parts)), "k", *options)

    def judge(self, **changes):
        page = self.page(kernel("k", **changes))
        return page["bound"], [fault["rule"] for fault in page["faults"]]


class Verdict(Case):
    def test_bounds(self):
        for bound, changes in [
            ("memory", {"memory": 92, "dram": 92}),
            ("compute", {"compute": 85, "fp32": 85}),
            ("both", {"compute": 75, "memory": 72}),
            ("latency", {}),
        ]:
            with self.subTest(bound):
                self.assertEqual(self.judge(**changes), (bound, []))

    def test_each_fault_alone(self):
        for bound, rule, changes in [
            ("memory", "uncoalesced-access", STRIDED),
            ("memory", "bank-conflicts", CONFLICTS),
            ("memory", "register-spills", SPILLS),
            ("compute", "divergence", DIVERGENT),
            ("compute", "double-precision", {"compute": 90, "fp64": 90}),
            ("latency", "low-occupancy", {"shape": HUNGRY, "occupancy": 12}),
            ("latency", "partial-wave", {"shape": ONE_WAVE_AND_A_BIT, "sm_active": 60}),
            ("latency", "uneven-work", {"occupancy": 30}),
            ("launch-shape", "small-grid", {"shape": "grid=4,1,1 block=256,1,1 regs=32"}),
            ("compute", "partial-warps", DIVERGENT | {"shape": "grid=999999,1,1 block=4,1,1"}),
        ]:
            with self.subTest(rule):
                self.assertEqual(self.judge(**changes), (bound, [rule]))

    def test_what_only_looks_like_a_fault(self):
        for name, changes in {
            "all threads read one word": {"load_sectors": 5e6, "load_use": 12.5},
            "conflicts in idle shared memory": {"shared_loads": 1e5, "conflicts": 9e4},
            "few warps that fill a pipe": {"shape": HUNGRY, "occupancy": 12, "compute": 90},
            "few warps on the tensor cores": {"shape": HUNGRY, "occupancy": 12, "tensor": 50},
            "idle threads behind busy memory": {"threads": 8, "memory": 97, "dram": 97},
        }.items():
            with self.subTest(name):
                self.assertEqual(self.judge(**changes)[1], [])

    def test_gain_is_the_wasted_share_of_the_busy_level(self):
        (fault,) = self.page(kernel("k", **STRIDED))["faults"]
        self.assertAlmostEqual(fault["estimated_gain"], 16 * 0.875 / 17 * 0.9, places=2)

    def test_without_counters_it_says_how_to_get_them(self):
        trace = self.make_trace(counters.trace([f"kernel k 0 1ms {counters.SHAPE}"]))
        page = self.warpline_json("kernel", trace, "k")
        self.assertEqual((page["bound"], page["has_counters"]), ("unknown", False))
        self.assertIn("record --deep", self.warpline("kernel", trace, "k").stdout)

    def test_launches_that_get_no_counters(self):
        outside = [f"kernel k 0 1ms {counters.SHAPE}"]
        inside = [f"kernel k 2ms 3ms {counters.SHAPE} graph=1"]
        trace = self.make_trace(counters.trace(inside), "graph.warp")
        text = " ".join(self.warpline("kernel", trace, "k").stdout.split())
        self.assertIn("Cannot be measured", text)
        self.assertIn("inside CUDA graphs", text)
        self.assertNotIn("--deep", text)

        self.assertIsNone(self.page(outside, inside)["caveat"])
        self.assertIsNone(self.page(kernel("k"), inside, options=["--launch=1"])["caveat"])
        self.assertIn("stands in", self.page(kernel("k"), inside, options=["--launch=2"])["caveat"])

        trace = self.make_trace(
            "device H100 sms=132 cc=9.0\nkernel ncclDevKernel_AllReduce 0 1ms grid=2,1,1 block=256,1,1",
            "n.warp",
        )
        page = self.warpline_json("kernel", trace, "ncclDevKernel_AllReduce")
        self.assertIn("communication kernel", page["caveat"])
        self.assertEqual(page["bound"], "unknown")

    def test_roofline(self):
        trace = self.make_trace(counters.trace(kernel("k")))
        page = self.warpline_json("kernel", trace, "k")
        self.assertEqual((page["fp32_operations"], page["operations_per_byte"]), (9e8, 1))
        self.assertIn("900 GFLOP/s, which is 30.0%", self.warpline("kernel", trace, "k").stdout)

    def test_nvprof_metrics_fill_the_same_figures(self):
        metrics = {
            "issue_slot_utilization": 77.6,
            "sm_efficiency": 99,
            "tex_utilization": 6,
            "l2_utilization": 1,
            "dram_utilization": 2,
            "achieved_occupancy": 0.903,
            "gld_efficiency": 57.4,
            "dram_read_throughput": 6e9,
        }
        lines = [f"kernel k 0 1ms {counters.SHAPE} measured=1"]
        page = self.page(lines + [f"metric {name} {value}" for name, value in metrics.items()])
        self.assertEqual((page["bound"], page["dram_read_bytes"]), ("compute", 6_000_000))
        self.assertAlmostEqual(page["achieved_occupancy"], 0.903)
        self.assertAlmostEqual(page["load_efficiency"], 0.574)
        self.assertIn("memory at about 55%", page["evidence"])


class Lines(Case):
    def test_hottest_first_with_the_fault_on_its_line(self):
        page = self.page(kernel("k", **STRIDED), code())
        self.assertEqual(
            [(row["line"], row["samples"], row["stall"]) for row in page["hot_lines"]],
            [(3, 800, "long_scoreboard"), (4, 150, "wait"), (2, 50, None)],
        )
        self.assertEqual(page["hot_lines"][0]["code"], "float x = in[8 * i];")
        self.assertEqual(page["faults"][0]["line"], 3)
        self.assertEqual(len(page["instructions"]), 5)

    def test_without_lineinfo_it_says_so_and_shows_sass(self):
        trace = self.make_trace(counters.trace(kernel("k"), code(lineinfo=False)))
        text = self.warpline("kernel", trace, "k").stdout
        self.assertIn("-lineinfo", text)
        self.assertRegex(text, r"60.0% +offset 0x0020 +Memory load +MOV R3, R2")

    def test_a_source_file_can_be_supplied(self):
        trace = self.make_trace(counters.trace(kernel("k"), code(text="")))
        self.assertIn("--source", self.warpline("kernel", trace, "k").stdout)
        (self.dir / "square.cu").write_bytes(b"one\r\ntwo\r\n\tthree \xff\x1b[0m\r\n")
        text = self.warpline("kernel", trace, "k", "--source", "square.cu").stdout
        self.assertRegex(text, r"square.cu:3 +Memory load +three �\\x1b\[0m\n")

    def test_a_source_file_is_never_ignored(self):
        (self.dir / "other.cu").write_text("int x;\n")
        (self.dir / "folder").mkdir()
        for i, parts in enumerate([(kernel("k"), code(text="")), (kernel("k"),)]):
            command = (
                "kernel",
                self.make_trace(counters.trace(*parts), f"{i}.warp"),
                "k",
                "--source",
            )
            for path in ("absent.cu", "folder"):
                self.assertIn(f"“{path}”", self.warpline(*command, path, status=2).stderr)
            self.assertIn("other.cu was not used", self.warpline(*command, "other.cu").stdout)


class Baseline(Case):
    def compare(self, *arguments):
        rows = self.warpline_json("kernel", *arguments)["figures"]
        return next((row["value"], row["baseline"]) for row in rows if row["key"] == "dram_use")

    def test_another_launch_kernel_or_run(self):
        trace = self.make_trace(
            counters.trace(kernel("k", dram=25), kernel("k", 2, dram=50), kernel("b", 4, dram=75))
        )
        old = self.make_trace(counters.trace(kernel("k", dram=100)), "old.warp")
        self.assertEqual(self.compare(trace, "k", "--launch", "1"), (0.25, None))
        self.assertEqual(self.compare(trace, "k", "--launch=2", "--baseline-launch=1"), (0.5, 0.25))
        self.assertEqual(self.compare(trace, "k", "--baseline-kernel", "b"), (0.5, 0.75))
        self.assertEqual(self.compare(trace, "k", "--baseline", old), (0.5, 1))
        text = self.warpline("kernel", trace, "k", "--launch", "1").stdout
        self.assertRegex(text, r"(?s)Where .*\nBound by .*\nLaunch\n")
        text = self.warpline("kernel", trace, "k", "--baseline", old).stdout
        self.assertIn("50.0% (baseline 100%: −50 points)", text)

        error = self.warpline("kernel", trace, "b", "--baseline", old, status=2).stderr
        self.assertIn("For the baseline", error)

    def test_what_the_baseline_lacks_is_said(self):
        plain = [f"kernel p 4ms 5ms {counters.SHAPE}"]
        trace = self.make_trace(counters.trace(kernel("k", **SPILLS), kernel("b", 2), plain))
        text = self.warpline("kernel", trace, "k", "--baseline-kernel", "b").stdout
        self.assertRegex(text, r"Local loads +5.96 GiB \(baseline 0 B: up from 0\)")
        self.assertNotIn("baseline has no counters", text)
        text = self.warpline("kernel", trace, "k", "--baseline-kernel", "p").stdout
        self.assertIn("baseline has no counters", text)

    def test_raw_metrics_as_csv(self):
        trace = self.make_trace(counters.trace(kernel("k")))
        text = self.warpline("kernel", trace, "k", "--table", "metrics", "--csv").stdout
        values = {row["metric"]: float(row["value"]) for row in csv.DictReader(text.splitlines())}
        self.assertEqual(values, dict(counters.METRICS.values()))

    def test_an_unmeasured_shape_is_not_passed_off_as_measured(self):
        other = ["kernel k 2ms 3ms grid=4000,1,1 block=64,1,1 regs=32"]
        trace = self.make_trace(counters.trace(kernel("k"), other))
        self.assertIn("was not measured", self.warpline("kernel", trace, "k", "--launch=2").stdout)


class Findings(Case):
    def analyze(self, *parts):
        return self.warpline_json("analyze", self.make_trace(counters.trace(*parts)))

    def test_faults_are_priced_over_all_launches(self):
        again = [f"kernel k 1ms 2ms {counters.SHAPE}"]
        for rule, changes in [
            ("uncoalesced-access", STRIDED),
            ("bank-conflicts", CONFLICTS),
            ("register-spills", SPILLS),
            ("divergence", DIVERGENT),
        ]:
            with self.subTest(rule):
                parts = kernel("k", **changes), code(), again
                (fault,) = self.page(*parts)["faults"]
                (finding,) = self.analyze(*parts)["findings"]
                self.assertEqual(finding["rule"], rule)
                self.assertIn("square.cu:3", finding["evidence"])
                self.assertAlmostEqual(
                    finding["saved_ns"], 2e6 * fault["estimated_gain"], delta=20_000
                )

    def test_counters_overrule_the_guess_from_the_shape(self):
        guessed = self.analyze([f"kernel k 0 1ms {HUNGRY}"])
        self.assertEqual([finding["rule"] for finding in guessed["findings"]], ["low-occupancy"])
        measured = self.analyze(kernel("k", shape=HUNGRY, occupancy=12, compute=90))
        self.assertEqual(measured["findings"], [])
        self.assertIn("Bound by compute", measured["verdict"])


class Recorded(harness.TestCase):
    """Recordings from an H100 of data/examples/faults.cu, and of PyTorch and Triton."""

    FAULTS = harness.FIXTURES / "counters" / "faults.warp"
    FRAMEWORKS = harness.FIXTURES / "counters" / "pytorch-triton.warp"
    PATTERNS = harness.FIXTURES / "counters" / "patterns.warp"  # tests/gpu/programs/textbook.cu

    def page(self, trace, prefix):
        kernels = self.warpline_json("summary", trace)["kernels"]
        name = next(row["label"] for row in kernels if row["label"].startswith(prefix))
        return self.warpline_json("kernel", trace, name)

    def test_each_planted_fault_is_found_on_its_line(self):
        for trace, name, bound, rule in [
            (self.FAULTS, "strided_loads", "memory", "uncoalesced-access"),
            (self.FAULTS, "bank_conflicts", "memory", "bank-conflicts"),
            (self.FAULTS, "divergence", "compute", "divergence"),
            (self.FAULTS, "many_registers", "latency", "low-occupancy"),
            (self.FAULTS, "spills", "memory", "register-spills"),
            (self.FAULTS, "tiny_grid", "launch-shape", "small-grid"),
            (self.FRAMEWORKS, "gather_strided", "memory", "uncoalesced-access"),
        ]:
            with self.subTest(name):
                page = self.page(trace, name)
                (fault,) = page["faults"]
                self.assertEqual((page["bound"], fault["rule"]), (bound, rule))
                self.assertIn("Fault:", page["hot_lines"][0]["code"])
                self.assertIn(fault["line"], (None, page["hot_lines"][0]["line"]))

    def test_instruction_counts_name_the_line_and_its_cost(self):
        for name, rule, text, remark in [
            ("gather<8>", "uncoalesced-access", "from[i * stride]", "32 transactions, where 4"),
            ("exchange<32>", "bank-conflicts", "= tile[", "32 passes, where 1"),
            ("choose<1>", "divergence", "if (threadIdx.x / width", "100% of its branches diverge"),
        ]:
            with self.subTest(name):
                page = self.warpline_json("kernel", self.PATTERNS, name)
                (line,) = (row["line"] for row in page["hot_lines"] if text in row["code"])
                self.assertIn((rule, line), [(f["rule"], f["line"]) for f in page["faults"]])
                self.assertIn(remark, self.warpline("kernel", self.PATTERNS, name).stdout)
        for name in "gather<1>", "exchange<1>", "choose<32>":
            self.assertNotRegex(
                self.warpline("kernel", self.PATTERNS, name).stdout, "would do|diverge\\."
            )

    def test_sound_kernels_have_no_fault(self):
        for trace, name, bound, advice in [
            (self.FAULTS, "streaming_copy", "memory", "near its limit"),
            (self.FAULTS, "sm80_xmma_gemm", "compute", "faster on the tensor cores"),
            (self.FRAMEWORKS, "nvjet", "compute", "as they should be"),
        ]:
            with self.subTest(name):
                page = self.page(trace, name)
                self.assertEqual((page["bound"], page["faults"]), (bound, []))
                self.assertIn(advice, page["advice"])

    def test_only_data_that_fits_into_l2_is_doubted(self):
        doubted = [
            row["label"]
            for trace in (self.FAULTS, self.FRAMEWORKS)
            for row in self.warpline_json("summary", trace)["kernels"]
            if "L2" in (self.warpline_json("kernel", trace, row["label"])["caveat"] or "")
        ]
        self.assertEqual(doubted, ["tiny_grid"])
        self.assertIn("fits into the L2", self.warpline("kernel", self.FAULTS, "tiny_grid").stdout)

        trace = shutil.copyfile(self.FAULTS, self.dir / "one-pass.warp")
        with contextlib.closing(sqlite3.connect(trace)) as database, database:
            database.execute("UPDATE measured_launch SET passes = 1")
        self.assertIsNone(self.page(trace, "tiny_grid")["caveat"])

    def test_notes_stand_where_they_apply(self):
        notes = ["more than the kernel stored", "far more from L2", "no PC samples"]
        for trace, name, expected in [
            (self.FAULTS, "streaming_copy", []),
            (self.FAULTS, "many_registers", notes[:1]),
            (self.FRAMEWORKS, "nvjet_sm90_tst_320x128_64x3_1x2_h_bz_coopB_NNT", notes[1:]),
        ]:
            text = " ".join(self.warpline("kernel", trace, name).stdout.split())
            self.assertEqual([note for note in notes if note in text], expected, name)

    def test_figures_agree_with_what_the_code_does(self):
        copy = self.page(self.FAULTS, "streaming_copy")
        self.assertEqual(copy["global_read_bytes"], 512 << 20)
        self.assertNotIn("diverged_branches", copy)
        gemm = self.page(self.FAULTS, "sm80_xmma_gemm")
        self.assertAlmostEqual(gemm["fp32_operations"] / (2 * 4096**3), 1, delta=0.01)


harness.main()
