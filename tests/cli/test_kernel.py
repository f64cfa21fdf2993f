"""warpline kernel."""

import harness

AXPY_FLOAT = "_ZN4blas4axpyIfEEvPT_"
AXPY_DOUBLE = "_ZN4blas4axpyIdEEvPT_"


def make_text():
    lines = ["device H100 sms=132 cc=9.0", "range warm-up 0 50us", "range steady 100us 2ms"]
    for i in range(20):
        start = i * 100_000
        duration = 90_000 if i == 13 else 10_000 + i
        shape = (
            "grid=8,1,1 block=32,1,1 regs=16" if i == 0 else "grid=528,1,1 block=256,1,1 regs=128"
        )
        lines += [
            f"runtime cudaLaunchKernel {start} {start + 2000} corr={i + 1}",
            f"kernel stencil {start + 5000} {start + 5000 + duration} corr={i + 1} {shape}",
        ]
    lines += [f"kernel {AXPY_FLOAT} 3ms 3001us", f"kernel {AXPY_DOUBLE} 4ms 4002us"]
    return "\n".join(lines)


class Kernel(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.make_trace(make_text())

    def report(self, *arguments):
        return self.warpline_json("kernel", self.trace, *arguments)

    def test_durations_and_outliers(self):
        report = self.report("stencil")
        self.assertEqual(
            [report[key] for key in ("calls", "min_ns", "median_ns", "p95_ns", "max_ns")],
            [20, 10_000, 10_009, 10_019, 90_000],
        )
        self.assertEqual(sum(row["calls"] for row in report["histogram"]), 20)
        (outlier,) = report["outliers"]
        self.assertEqual(
            (outlier["start_ns"], outlier["queue_delay_ns"], outlier["inside"]),
            (1_305_000, 3000, "steady"),
        )

    def test_shapes_and_occupancy(self):
        report = self.report("stencil")
        self.assertEqual(
            [
                (row["calls"], row["theoretical_occupancy"], row["limiter"])
                for row in report["shapes"]
            ],
            [(19, 0.25, "registers"), (1, 0.5, "blocks")],
        )
        self.assertEqual((report["limiter"], report["waves"]), ("registers", 2))
        self.assertRegex(
            self.warpline("kernel", self.trace, "stencil").stdout, "Limited by +registers"
        )

    def test_names(self):
        for name, total_ns in [
            ("axpy", 3000),
            ("blas::axpy", 3000),
            ("axpy<double>", 2000),
            ("blas::axpy<float>", 1000),
            ("void blas::axpy<float>(float*)", 1000),
            (AXPY_DOUBLE, 2000),
        ]:
            with self.subTest(name):
                self.assertEqual(self.report(name)["total_ns"], total_ns)

    def test_unknown_name_lists_the_nearest(self):
        for name in ("stencel", "sten", "float", "blas", ""):
            with self.subTest(name):
                self.assertIn("stencil", self.warpline("kernel", self.trace, name, status=2).stderr)
        empty = self.make_trace("", "empty.warp")
        self.assertIn("no kernels", self.warpline("kernel", empty, "k", status=2).stderr)

    def test_scopes(self):
        self.assertEqual(self.report("stencil", "--from", "1ms")["calls"], 10)
        self.assertEqual(self.report("stencil", "--range", "warm-up")["block"], "32")
        result = self.warpline("kernel", self.trace, "stencil", "--from", "3ms", status=2)
        self.assertIn("no launch in this part", result.stderr)

    def test_one_launch(self):
        report = self.report("stencil", "--launch", "14")
        self.assertEqual(
            (report["duration_ns"], report["call"], report["queue_delay_ns"]),
            (90_000, "cudaLaunchKernel", 3000),
        )
        for number in ("0", "21", "x"):
            self.warpline("kernel", self.trace, "stencil", "--launch", number, status=2)


harness.main()
