"""Jobs of tests/gpu/programs/ranks.cu and ranks.py, recorded on one H100, in which rank 1 is slow."""

import gzip
import json

import harness
from jobs import MS

JOBS = harness.FIXTURES / "ranks"


class Recorded(harness.TestCase):
    def test_the_straggler_and_its_cause(self):
        planted = {
            "mpi-host": ("load", 10 * MS),
            "mpi-kernel": ("spin", 10 * MS),
            "nccl": ("load", 40 * MS),
            "nccl-pytorch": ("load", 40 * MS),
            "gloo-pytorch": ("load", 40 * MS),
        }
        for job, (cause, delay_ns) in planted.items():
            with self.subTest(job):
                report = self.warpline_json("ranks", JOBS / job)
                self.assertEqual((report["straggler_rank"], report["cause"]), (1, cause))
                first = self.warpline_json("analyze", JOBS / job)["findings"][0]
                self.assertEqual(first["rule"], "straggler")
                self.assertAlmostEqual(first["step_saved_ns"], delay_ns, delta=delay_ns / 5)

    def test_a_balanced_job_has_none(self):
        self.assertIsNone(self.warpline_json("ranks", JOBS / "mpi-none")["straggler_rank"])
        findings = self.warpline_json("analyze", JOBS / "mpi-none")["findings"]
        self.assertNotIn("straggler", [finding["rule"] for finding in findings])
        self.assertIn("during MPI_Allreduce", " ".join(finding["title"] for finding in findings))

    def test_a_planted_clock_error(self):
        for job in ("nccl-pytorch", "gloo-pytorch"):
            trace = json.loads(gzip.decompress((JOBS / job / "rank1.json.gz").read_bytes()))
            # Nearly five steps, so the collectives that end closest by the clock do not belong together.
            trace["baseTimeNanoseconds"] += 250 * MS
            (self.dir / "ahead.json").write_text(json.dumps(trace))
            report = self.warpline_json("ranks", JOBS / job / "rank0.json.gz", "ahead.json")
            self.assertAlmostEqual(report["clocks"][1]["correction_ns"], -250 * MS, delta=MS / 4)
            self.assertEqual(report["straggler_rank"], 1)


harness.main()
