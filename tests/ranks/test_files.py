"""Several files, or their folder, are one trace to every command."""

import gzip
import shutil

import harness
from jobs import MS, Job


class Files(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.job = Job(n_ranks=3, n_steps=5)
        self.paths = self.job.write(self)

    def summarise(self, *files):
        summary = self.warpline_json("summary", *files)
        return summary["kernel_count"], [problem["kind"] for problem in summary["problems"]]

    def test_every_command(self):
        for files in (self.paths, ["job"]):
            self.assertEqual(self.summarise(*files), (30, []))
            self.assertEqual(self.warpline_json(*files)["kernel_count"], 30)
            self.assertEqual(self.warpline_json("ranks", *files)["rank_count"], 3)
            self.assertIn("findings", self.warpline_json("analyze", *files))
            self.assertEqual(self.warpline_json("kernel", *files, "relax")["calls"], 15)
            whatif = self.warpline_json("whatif", *files, "--kernel", "relax=0.5")
            self.assertEqual(whatif["changed_count"], 15)
            hosts = self.warpline_json("sql", *files, "SELECT host FROM process")
            self.assertEqual([row["host"] for row in hosts], ["node0", "node1", "node2"])
            self.warpline("render", *files, "-o", "all.svg")
            self.warpline("export", *files, "-f", "-o", "all.json")
            self.warpline("export", *files, "-f", "-o", "all.html")
            self.assertIn("Matching collectives", (self.dir / "all.html").read_text())
            self.warpline("import", *files, "-f", "-o", "all.warp")
            self.assertEqual(self.summarise("all.json"), (30, []))
            self.assertEqual(self.summarise("all.warp"), (30, []))

    def test_two_jobs_compare(self):
        self.paths[0].parent.rename(self.dir / "before")
        Job(n_ranks=3, n_steps=5, slow_kernel={1: 9 * MS}).write(self, "after")
        self.warpline("diff", "before", "before", "--fail-above", "5%")
        self.warpline("diff", "before", "after", "--fail-above", "5%", status=1)

    def test_busy_time_over_very_many_gaps(self):
        count = 70_000
        for name, offset in (("a", 0), ("b", 2)):
            lines = (f"kernel k {10 * i + offset} {10 * i + offset + 4}" for i in range(count))
            self.make_trace("\n".join(lines), name)
        self.assertEqual(self.warpline_json("summary", "a", "b")["gpu_busy_ns"], 6 * count)

    def test_awkward_names(self):
        names = ["a{1,2}.warp", "a, b\\.warp", "节点/\udcff}"]
        (self.dir / "节点").mkdir()
        for path, name in zip(self.paths, names, strict=True):
            path.rename(self.dir / name)
        self.assertEqual(self.summarise(*names), (30, []))
        self.assertEqual(self.summarise(names[0])[0], 10)

    def test_a_file_counts_once(self):
        self.assertEqual(self.summarise("job", *self.paths), (30, []))
        (self.dir / "job/run.0.warp.gz").write_bytes(gzip.compress(self.paths[0].read_bytes()))
        (self.dir / "job/slurm-17.out").write_text("Starting\n")
        self.warpline("import", "job", "-o", "job/all.warp")
        self.assertEqual(self.summarise("job"), (30, ["skipped-merge"]))

    def test_a_slice_or_an_export_in_the_folder_does_not_count(self):
        self.warpline("import", "job", "--from", "0", "-o", "job/slice.warp")
        self.warpline("export", *self.paths, "-o", "job/all.json")
        self.warpline("import", self.paths[0], "--from", "0", "-o", "job/part.warp")
        self.assertEqual(self.summarise("job"), (30, ["skipped-merge"] * 3))
        self.assertEqual(self.summarise("job/part.warp", self.paths[1])[0], 20)

    def test_the_current_folder_is_called_by_its_name(self):
        for name in ("job/.", "job/", "job/../job/./"):
            self.assertEqual(self.warpline("summary", name).stdout.splitlines()[0], "job")

    def test_a_folder_for_each_host(self):
        for rank, path in enumerate(self.paths):
            (self.dir / f"job/node{rank}").mkdir()
            path.rename(self.dir / f"job/node{rank}/run.warp")
        self.assertEqual(self.summarise("job"), (30, []))

    def test_a_rank_that_died(self):
        self.paths[2].write_bytes(b"")
        self.assertEqual(self.summarise("job"), (20, ["skipped-file", "missing-ranks"]))
        self.assertIn("run.2.warp", self.warpline("summary", *self.paths, status=2).stderr)

    def test_two_runs_in_one_folder(self):
        shutil.copy(self.paths[1], self.dir / "job/again.warp")
        self.assertEqual(self.summarise("job"), (40, ["repeated-ranks"]))

    def test_a_changed_file_is_merged_again(self):
        self.summarise("job")
        Job(n_ranks=3, n_steps=7).write(self, "longer")[1].replace(self.paths[1])
        self.assertEqual(self.summarise("job")[0], 34)

    def test_no_member_is_overwritten(self):
        before = self.paths[1].read_bytes()
        for files in (self.paths, ["job"]):
            self.warpline("import", *files, "-f", "-o", self.paths[1], status=2)
            self.warpline("export", *files, "--format=csv", "-f", "-o", self.paths[1], status=2)
        self.assertEqual(self.paths[1].read_bytes(), before)


harness.main()
