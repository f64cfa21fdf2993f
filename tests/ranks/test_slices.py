"""`import --from --to` and `--range` keep a part of a run, and nothing of the rest."""

import harness
from jobs import MS, Job

EVENTS = "SELECT process, name, start_ns, end_ns FROM {} ORDER BY 1, 3, 2"


class Slices(harness.TestCase):
    def test_it_equals_that_part_of_a_job(self):
        Job(clock_errors={1: 9 * MS}).write(self)
        part = ["--from", "30ms", "--to", "60ms"]
        self.warpline("import", "job", *part, "-o", "slice.warp")
        for table in ("kernel", "api", "range"):
            rows = self.warpline_json("sql", "slice.warp", EVENTS.format(table))
            self.assertTrue(rows)
            self.assertEqual(rows, self.warpline_json("sql", "job", EVENTS.format(table), *part))
        whole, cut = (self.warpline_json("ranks", file)["clocks"] for file in ("job", "slice.warp"))
        self.assertEqual(cut, whole)
        self.assertIn("Slice", self.warpline_json("summary", "slice.warp")["note"])

    def test_a_range_keeps_the_work_that_it_launched(self):
        trace = self.make_trace("""
            range wanted 0 1ms
            runtime cudaLaunchKernel 10us 20us corr=1
            range other 2ms 3ms
            runtime cudaLaunchKernel 2010us 2020us corr=2
            kernel late 5ms 6ms corr=1
            kernel confidential 6ms 7ms corr=2
        """)
        self.warpline("import", trace, "--range", "wanted", "-o", "slice.warp")
        summary = self.warpline_json("summary", "slice.warp")
        self.assertEqual([kernel["name"] for kernel in summary["kernels"]], ["late"])
        self.assertEqual((summary["api_call_count"], summary["range_count"]), (1, 1))
        self.assertEqual(self.warpline("kernel", "slice.warp", "confidential", status=2).stdout, "")

    def test_nothing_is_written_or_replaced_by_mistake(self):
        trace = self.make_trace("kernel a 0 1ms\nkernel b 5ms 6ms")
        result = self.warpline("import", trace, "--from=2ms", "--to=3ms", "-o", "s.warp", status=2)
        self.assertIn("No event", result.stderr)
        self.warpline("import", trace, "--to=3ms", "-f", "-o", trace, status=2)
        self.assertEqual([path.name for path in self.dir.iterdir()], [trace.name])
        self.assertEqual(self.warpline_json("summary", trace)["kernel_count"], 2)


harness.main()
