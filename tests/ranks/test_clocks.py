"""A planted error in a rank's clock is found, within the uncertainty that is shown."""

import random

import harness
from jobs import END_JITTER_NS, MS, Job


class Clocks(harness.TestCase):
    def align(self, job, folder="job"):
        job.write(self, folder)
        return self.warpline_json("ranks", folder)

    def assert_corrected(self, job, report):
        self.assertEqual([clock["rank"] for clock in report["clocks"]], list(range(job.n_ranks)))
        for clock in report["clocks"][1:]:
            error = job.clock_errors.get(clock["rank"], 0) - job.clock_errors.get(0, 0)
            self.assertEqual(clock["method"], "collectives")
            self.assertLess(clock["uncertainty_ns"], 2 * END_JITTER_NS)
            self.assertAlmostEqual(
                clock["correction_ns"], -error, delta=3 * clock["uncertainty_ns"]
            )

    def test_errors_from_microseconds_to_hours(self):
        for seed in range(8):
            rng = random.Random(seed)
            errors = {r: rng.choice([-1, 1]) * int(10 ** rng.uniform(4, 13)) for r in range(4)}
            job = Job(clock_errors=errors, slow_load={2: 3 * MS}, seed=seed)
            with self.subTest(seed=seed):
                report = self.align(job, f"job{seed}")
                self.assert_corrected(job, report)
                self.assertEqual(report["straggler_rank"], 2)

    def test_a_clock_that_is_ahead_makes_no_straggler(self):
        job = Job(clock_errors={1: 3 * MS})
        report = self.align(job)
        self.assert_corrected(job, report)
        self.assertIsNone(report["straggler_rank"])

    def test_recordings_that_start_at_different_steps(self):
        job = Job(n_steps=30, clock_errors={1: 500 * MS, 2: -27 * MS}, first_steps={1: 4, 0: 2})
        self.assert_corrected(job, self.align(job))

    def test_steps_as_even_as_a_clock_are_not_taken_for_their_neighbours(self):
        for seed in range(16):
            job = Job(8, 8, slow_load={1: 30 * MS}, step_jitter_ns=100, seed=seed)
            job.ranks_per_host = 8 if seed % 2 else 1
            # The last to arrive is then in its collective for less time than the ends scatter.
            job.transfer_ns = 100 if seed % 4 >= 2 else job.transfer_ns
            with self.subTest(seed=seed):
                for clock in self.align(job, f"job{seed}")["clocks"]:
                    self.assertLess(abs(clock["correction_ns"]), END_JITTER_NS)

    def test_mpi_calls(self):
        job = Job(exchange="range MPI_Allreduce", clock_errors={3: -40 * MS})
        self.assert_corrected(job, self.align(job))

    def test_ranks_on_one_host_share_its_correction(self):
        report = self.align(Job(ranks_per_host=2, clock_errors={2: 7 * MS, 3: 7 * MS}))
        clocks = report["clocks"]
        self.assertEqual(
            [c["method"] for c in clocks], ["reference", "host", "collectives", "host"]
        )
        self.assertEqual(clocks[1]["correction_ns"], 0)
        self.assertEqual(clocks[3]["correction_ns"], clocks[2]["correction_ns"])
        self.assertAlmostEqual(clocks[2]["correction_ns"], -7 * MS, delta=END_JITTER_NS)

    def test_without_the_time_of_day(self):
        report = self.align(Job(has_wall_time=False, clock_errors={1: 123 * MS}))
        self.assertEqual([rank["matched_exchanges"] for rank in report["ranks"]], [12] * 4)
        self.assertEqual(report["problems"], [])

    def test_without_collectives_no_uncertainty_is_claimed(self):
        report = self.align(Job(n_ranks=2, exchange="kernel other", clock_errors={1: MS}))
        clock = report["clocks"][1]
        self.assertEqual(
            (clock["method"], clock["correction_ns"], clock["uncertainty_ns"]), ("wall", 0, None)
        )
        self.assertIsNone(report["ranks"][1]["waiting_ns"])

    def test_with_neither_it_says_so(self):
        report = self.align(Job(n_ranks=2, exchange="kernel other", has_wall_time=False))
        self.assertEqual([p["kind"] for p in report["problems"]], ["unaligned-sources"])

    def test_the_events_move(self):
        Job(clock_errors={1: 90 * MS, 2: -MS}).write(self)
        query = "SELECT max(end_ns) AS last FROM kernel GROUP BY process"
        ends = [row["last"] for row in self.warpline_json("sql", "job", query)]
        self.assertEqual(len(ends), 4)
        self.assertLess(max(ends) - min(ends), 2 * END_JITTER_NS)


harness.main()
