"""The ranks table, and the finding that names a planted slow rank and what it was doing."""

import harness
from jobs import KERNEL_NS, MS, Job


class Table(harness.TestCase):
    def test_exact_figures(self):
        trace = self.make_trace("""
            process a rank=0
            process b pid=101 rank=1
            kernel ncclAllReduce 0 1ms stream=8
            kernel ncclAllReduce 0 1ms stream=8 process=2
            kernel first 2ms 6ms
            kernel beside 3ms 7ms stream=9
            kernel ncclAllReduce 5ms 20ms stream=8
            kernel first 2ms 15ms process=2
            kernel ncclAllReduce 15ms 20ms stream=8 process=2
            range MPI_Send 30ms 31ms
        """)
        keys = ["compute_ns", "communication_ns", "exposed_ns", "waiting_ns", "late_ns"]
        ranks = self.warpline_json("ranks", trace)["ranks"]
        self.assertEqual(
            [[rank[key] / MS for key in keys] for rank in ranks],
            [[5, 17, 15, 10, 0], [13, 6, 6, 0, 8]],
        )
        self.assertEqual(
            [(r["exchanges"], r["matched_exchanges"]) for r in ranks], [(3, 2), (2, 2)]
        )

    def test_waiting_equals_the_simulation(self):
        for size in (0, 2):
            job = Job(ranks_per_host=4, group_size=size, slow_load={1: 3 * MS})
            job.write(self, f"job{size}")
            ranks = self.warpline_json("ranks", f"job{size}")["ranks"]
            for rank, waiting_ns in zip(ranks, job.waiting, strict=True):
                self.assertAlmostEqual(rank["waiting_ns"], waiting_ns, delta=MS / 10)
                self.assertEqual(rank["compute_ns"], job.n_steps * KERNEL_NS)

    def test_one_rank_or_none(self):
        one = self.make_trace("kernel axpy 0 1ms")
        self.assertIn("only one rank", self.warpline("ranks", one).stdout)
        none = self.make_trace("range idle 0 1ms", "none.warp")
        self.assertEqual(self.warpline_json("ranks", none)["ranks"], [])

    def test_a_part_of_the_run(self):
        Job().write(self)
        ranks = self.warpline_json("ranks", "job", "--to", "13ms")["ranks"]
        self.assertEqual([rank["exchanges"] for rank in ranks], [1] * 4)


class Straggler(harness.TestCase):
    def find(self, job):
        job.write(self)
        findings = self.warpline_json("analyze", "job")["findings"]
        return next((f for f in findings if f["rule"] == "straggler"), None)

    def test_host_work(self):
        finding = self.find(Job(slow_load={2: 4 * MS}, clock_errors={1: 20 * MS}))
        self.assertIn("rank 2", finding["title"])
        self.assertIn("more in “load”", finding["evidence"])
        # The first of 12 steps is put down to start-up.
        self.assertAlmostEqual(finding["saved_ns"], 11 * 4 * MS, delta=MS)
        self.assertAlmostEqual(finding["step_saved_ns"], 4 * MS, delta=MS / 4)

    def test_a_longer_kernel(self):
        finding = self.find(Job(slow_kernel={0: 4 * MS}, exchange="range MPI_Allreduce"))
        self.assertIn("rank 0", finding["title"])
        self.assertIn("GPU spent 44.0 ms more in relax", finding["evidence"])

    def test_host_work_without_ranges(self):
        finding = self.find(Job(slow_load={3: 4 * MS}, has_ranges=False))
        self.assertIn("rank 3", finding["title"])
        self.assertIn("NVTX", finding["advice"])

    def test_two_that_hide_each_other(self):
        finding = self.find(Job(n_ranks=8, slow_load={2: 4 * MS, 5: 5 * MS}))
        self.assertIn("rank 5", finding["title"])
        self.assertIn("Also late: rank 2.", finding["evidence"])
        self.assertAlmostEqual(finding["saved_ns"], 11 * 5 * MS, delta=MS)

    def test_none_in_a_balanced_job(self):
        self.assertIsNone(self.find(Job()))


harness.main()
