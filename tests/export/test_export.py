import csv
import fcntl
import gzip
import json
import os
import resource
import signal
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing

import harness
import sample

MANY_KERNELS = "\n".join(f"kernel k{i} {i * 10} {i * 10 + 5}" for i in range(5000))


class Export(harness.TestCase):
    def export(self, name, *options, text=sample.TEXT):
        self.trace = self.make_trace(text)
        self.warpline("export", self.trace, "-o", name, *options)
        return self.dir / name

    def test_chrome_round_trip(self):
        exported = self.export("out.json.gz")
        before, after = (self.warpline_json("summary", path) for path in (self.trace, exported))
        for key in before:
            if key.startswith(("kernel", "mem", "cop", "api", "range", "gpu", "operators")):
                self.assertEqual(after[key], before[key], key)

        for sql in [
            """SELECT duration_ns, name, stream, correlation, grid_x, grid_y, block_x, registers,
                      shared_bytes, graph, graph_node FROM kernel ORDER BY name""",
            """SELECT kernel.name, api, kernel.start_ns - api.start_ns
               FROM kernel JOIN api USING (process, correlation) ORDER BY 1, 2""",
            "SELECT kind, waits_for, stream, correlation, cuda_event FROM sync",
            "SELECT name, external_id, detail ->> '$.\"Input Dims\"' FROM operator",
            "SELECT name, value, device FROM counter",
            "SELECT name, bytes, process, device FROM allocation",
            "SELECT kind, direction, bytes, faults, process, device FROM unified_memory",
            "SELECT kind, name, process, device, correlation FROM other WHERE name != 'open'",
            "SELECT process, pid, name, host, rank FROM process",
            "SELECT name, sm_count, compute_capability, memory_bytes FROM device",
        ]:
            with self.subTest(sql):
                rows = self.warpline_json("sql", self.trace, sql)
                self.assertTrue(rows)
                self.assertEqual(self.warpline_json("sql", exported, sql), rows)

    def test_chrome_keeps_the_ranks_of_a_job(self):
        for name in "mpi-host", "nccl-pytorch":
            job = harness.FIXTURES / "ranks" / name
            self.warpline("export", job, "-fo", "job.json")
            for sql in (
                "SELECT pid, name, host, rank FROM process",
                "SELECT device, host FROM device",
            ):
                before, after = (self.warpline_json("sql", path, sql) for path in (job, "job.json"))
                self.assertEqual(after, before)
            before, after = (self.warpline_json("ranks", path) for path in (job, "job.json"))
            for key in "ranks", "clocks":
                self.assertTrue(before[key])
                self.assertEqual(after[key], before[key], key)

    def test_chrome_arrows_join_calls_to_their_work(self):
        flows = defaultdict(list)
        events = json.loads(self.export("out.json").read_text())["traceEvents"]
        names = {(e["pid"], e["tid"], e["ts"]): e["name"] for e in events if e["ph"] == "X"}
        for event in events:
            if event["ph"] in "sf":
                flows[event["id"]].append(names[event["pid"], event["tid"], event["ts"]][:9])
        self.assertCountEqual(
            flows.values(),
            [["cudaLaunc", "void axpy"], ["cudaLaunc", "other_ran"], ["cudaMemcp", "Memcpy Ht"]],
        )

    def test_chrome_rows_nest(self):
        rows = defaultdict(list)
        for event in json.loads(gzip.decompress(self.export("out.json.gz").read_bytes()))[
            "traceEvents"
        ]:
            if event["ph"] == "X":
                rows[event["pid"], event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
        for spans in rows.values():
            self.assertFalse([(a, b) for a in spans for b in spans if a[0] < b[0] < a[1] < b[1]])

    def test_chrome_stays_json_whatever_the_detail(self):
        text = (
            "operator a 1 2 detail='{\"x\": ' \noperator b 3 4 detail={}\noperator c 5 6 detail="
            + "[" * 9000
        )
        events = json.loads(self.export("out.json", text=text).read_text())["traceEvents"]
        self.assertEqual(
            [e["args"] for e in events if e["ph"] == "X"][:2], [{"detail": '{"x": '}, {}]
        )

    def test_sqlite_holds_what_sql_shows(self):
        with closing(sqlite3.connect(self.export("out.db"))) as database:
            database.row_factory = sqlite3.Row
            for table in self.warpline_json("sql", "--tables")["tables"]:
                sql = f"SELECT * FROM {table['table']}"
                with self.subTest(sql):
                    rows = [dict(row) for row in database.execute(sql)]
                    self.assertCountEqual(rows, self.warpline_json("sql", self.trace, sql))

    def test_csv(self):
        with self.export("all.csv").open() as file:
            names = [row["name"] for row in csv.DictReader(file)]
        self.assertEqual(len(names), sample.N_EVENTS)
        self.assertIn(r'say "hi", =\x', names)
        self.assertIn("'=checkpoint", names)

    def test_one_table_and_one_window_to_a_pipe(self):
        options = ["--format=csv", "--table=kernel", "--from=11us", "--to=13us", "-o", "-"]
        lines = self.warpline("export", self.make_trace(sample.TEXT), *options).stdout.splitlines()
        self.assertEqual([row["short_name"] for row in csv.DictReader(lines)], ["other_rank"])

    def test_an_empty_trace(self):
        self.assertEqual(
            json.loads(self.export("out.json", text="").read_text())["traceEvents"], []
        )

    def test_overwrites_only_by_force(self):
        trace = self.make_trace(sample.TEXT)
        output = self.dir / "out.csv"
        output.write_text("mine")
        self.assertIn("--force", self.warpline("export", trace, "-o", output, status=2).stderr)
        self.assertEqual(output.read_text(), "mine")
        self.warpline("export", trace, "-f", "-o", output)
        self.assertIn("start_ns", output.read_text())

    def test_never_writes_over_the_source(self):
        source = self.export("source.json")
        before = source.read_bytes()
        (self.dir / "soft.json").symlink_to(source)
        os.link(source, self.dir / "hard.json")
        for name in ("source.json", "soft.json", "hard.json"):
            self.assertIn(
                "being read", self.warpline("export", source, "-f", "-o", name, status=2).stderr
            )
        self.assertEqual(source.read_bytes(), before)

    def test_never_replaces_a_run_that_is_being_recorded(self):
        trace, live = self.make_trace(sample.TEXT), self.make_trace("", "live.warp")
        before = live.read_bytes()
        with open(f"{live}-wal", "w") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            for command in (
                ["export", "--format=csv"],
                ["export", "--format=sqlite"],
                ["import"],
                ["import", "--to=5us"],
            ):
                with self.subTest(command):
                    result = self.warpline(*command, trace, "-fo", live.name, status=2)
                    self.assertIn("being recorded", result.stderr)
        self.assertEqual(live.read_bytes(), before)

    def test_sqlite_leaves_no_journal_of_the_database_that_it_replaces(self):
        for suffix in "", "-wal", "-shm", "-journal":
            (self.dir / f"out.db{suffix}").write_text("old")
        output = self.export("out.db", "-f")
        self.assertEqual(list(self.dir.glob("out*")), [output])

    def test_a_failed_write_keeps_the_old_file(self):
        trace = self.make_trace(MANY_KERNELS)

        def limit_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

        for name in ("out.json", "out.pftrace", "out.csv", "out.db"):
            with self.subTest(name):
                output = self.dir / name
                output.write_text("old")
                result = self.warpline(
                    "export", trace, "-f", "-o", name, status=2, preexec_fn=limit_size
                )
                self.assertIn(f"Cannot write {name}", result.stderr)
                self.assertEqual(output.read_text(), "old")
                self.assertEqual(list(self.dir.glob(".*")), [])

    def test_an_interrupt_ends_an_export_that_is_stuck(self):
        command = [
            harness.WARPLINE,
            "export",
            self.make_trace(MANY_KERNELS),
            "--format=chrome",
            "-o",
            "-",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=self.env) as process:
            process.stdout.read(1)
            process.terminate()
            self.assertEqual(process.wait(harness.TIMEOUT_S), -signal.SIGTERM)

    def test_mistakes_are_explained(self):
        trace = self.make_trace(sample.TEXT)
        for options, hint in [
            ([], "-o"),
            (["-o", "out.txt"], "--format"),
            (["-o", "out", "--format", "xml"], "perfetto, chrome"),
            (["-o", "out.csv", "--table", "x"], "kernel, memcpy"),
            (["-o", "out.json", "--table", "api"], "CSV"),
            (["-o", "-", "--format", "sqlite"], "plain file"),
            (["-o", "gone/out.csv"], "No such file"),
            (["-o", ".", "--format", "csv"], "directory"),
        ]:
            with self.subTest(options):
                self.assertIn(hint, self.warpline("export", trace, *options, status=2).stderr)
        self.assertEqual(list(self.dir.iterdir()), [trace])


harness.main()
