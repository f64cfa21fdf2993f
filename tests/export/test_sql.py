import csv
import io
import random
import re
import sqlite3
from contextlib import closing

import harness
import sample


class Sql(harness.TestCase):
    def query(self, trace, sql, *options):
        return [tuple(row.values()) for row in self.warpline_json("sql", trace, sql, *options)]

    def test_kernel_columns(self):
        trace = self.make_trace(sample.TEXT)
        (row,) = self.warpline_json("sql", trace, "SELECT * FROM kernel WHERE short_name = 'axpy'")
        expected = {
            "start_ns": 10001,
            "end_ns": 30003,
            "duration_ns": 20002,
            "name": "void axpy<float>(float*)",
            "mangled_name": "_Z4axpyIfEvPT_",
            "device": 0,
            "stream": 7,
            "grid_y": 2,
            "registers": 32,
            "shared_bytes": 64,
            "graph": None,
        }
        self.assertEqual({key: row[key] for key in expected}, expected)

    def test_every_event_is_in_exactly_one_table(self):
        trace = self.make_trace(sample.TEXT)
        tables = [row["table"] for row in self.warpline_json("sql", "--tables")["tables"]]
        parts = [f"(SELECT count(*) FROM {table})" for table in tables[: tables.index("event")]]
        self.assertEqual(
            self.query(trace, f"SELECT {' + '.join(parts)} AS parts, count(*) FROM event"),
            [(sample.N_EVENTS, sample.N_EVENTS)],
        )

    def test_joining_calls_to_their_kernels(self):
        sql = """SELECT rank, short_name, kernel.start_ns - api.end_ns
                 FROM kernel JOIN api USING (process, correlation) JOIN process USING (process)
                 WHERE api = 'runtime' ORDER BY rank"""
        self.assertEqual(
            self.query(self.make_trace(sample.TEXT), sql),
            [(0, "axpy", 2001), (1, "other_rank", 4000)],
        )

    def test_conditions_match_plain_sqlite(self):
        generator = random.Random(7)
        rows = []
        for _ in range(1500):
            start = generator.randrange(-50, 400)
            end = start + generator.choice([0, 0, 1, 5, 120])
            rows.append((generator.choice("abB"), start, end, generator.randrange(4) or None))
        trace = self.make_trace(
            "\n".join(f"kernel {n} {s} {e} corr={c or 0} stream={s % 2}" for n, s, e, c in rows)
        )

        def condition():
            time = generator.randrange(-60, 420)
            value = generator.choice(
                [time, time, time, time + 0.5, f"'{time}'", "NULL", "1e300", "'x'"]
            )
            column = generator.choice(["start_ns", "end_ns"])
            return generator.choice(
                [f"{column} {test} {value}" for test in ("<", "<=", "=", ">=", ">")]
                + [f"{column} BETWEEN {time} AND {time + 40}", f"correlation = {time % 5}"]
                + ["correlation IN (1, 3)", "name = 'b'", "name = 'b' COLLATE NOCASE"]
            )

        def conjunction():
            return " AND ".join(condition() for _ in range(generator.randint(1, 3)))

        conditions = [conjunction() for _ in range(300)]
        conditions += [f"({conjunction()}) OR ({conjunction()})" for _ in range(100)]
        sql = " UNION ALL ".join(
            f"SELECT count(*), total(end_ns) FROM kernel WHERE {where}" for where in conditions
        )
        with closing(sqlite3.connect(":memory:")) as plain:
            plain.execute(
                "CREATE TABLE kernel (name TEXT, start_ns INT, end_ns INT, correlation INT)"
            )
            plain.executemany("INSERT INTO kernel VALUES (?, ?, ?, ?)", rows)
            expected = plain.execute(sql).fetchall()
        self.assertEqual(
            list(zip(conditions, self.query(trace, sql), strict=True)),
            list(zip(conditions, expected, strict=True)),
        )

    def test_a_long_join_finds_every_pair(self):
        generator = random.Random(5)
        lines = ["process a pid=1", "process b pid=2"]
        waits = []
        for process in (1, 2):
            for call in range(1, 3000):
                start = call * 10 * process
                where = f"corr={call} process={process}"
                lines.append(f"runtime cudaGraphLaunch {start} {start + 1} {where}")
                for _ in range(generator.randrange(3)):
                    waits.append(generator.randrange(5000))
                    lines.append(f"kernel k {start + waits[-1]} {start + waits[-1] + 1} {where}")
        trace = self.make_trace("\n".join(lines))
        for tables in ("api CROSS JOIN kernel", "kernel CROSS JOIN api"):
            sql = f"""SELECT count(*), sum(kernel.start_ns - api.start_ns)
                      FROM {tables} USING (process, correlation)"""
            self.assertEqual(self.query(trace, sql), [(len(waits), sum(waits))])

    def test_order(self):
        trace = self.make_trace(
            "kernel b 5 6 stream=1\nkernel a 1 2 stream=2\nkernel c 9 9 stream=2"
        )
        self.assertEqual(self.query(trace, "SELECT name FROM kernel"), [("a",), ("b",), ("c",)])
        self.assertEqual(
            self.query(trace, "SELECT name FROM kernel ORDER BY start_ns DESC LIMIT 1"), [("c",)]
        )
        self.assertEqual(
            self.query(trace, "SELECT name FROM kernel", "--from=2ns", "--to=9ns"), [("b",)]
        )

    def test_functions(self):
        trace = self.make_trace("kernel a 0 10\nkernel a 10 30\nkernel a 30 60")
        sql = """SELECT median(duration_ns), percentile(duration_ns, 75), stdev(duration_ns),
                        format_duration(1500), format_bytes(2048), median(graph) FROM kernel"""
        self.assertEqual(self.query(trace, sql), [(20, 25, 10, "1.50 µs", "2.00 KiB", None)])

    def test_text_is_exact(self):
        sql = "SELECT name, name, 1234567 AS n, 0.123456 AS x, NULL AS z FROM kernel"
        self.assertEqual(
            self.warpline("sql", self.make_trace("kernel a 0 1"), "-", input=sql).stdout,
            "  name  name:2        n         x  z\n  a     a       1234567  0.123456  –\n",
        )

    def test_long_and_empty_results(self):
        trace = self.make_trace("")
        sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2500) SELECT i FROM n"
        self.assertEqual(self.query(trace, sql), [(i,) for i in range(1, 2501)])
        self.assertEqual(len(re.findall(r"\d+", self.warpline("sql", trace, sql).stdout)), 2500)
        self.assertEqual(
            len(list(csv.reader(io.StringIO(self.warpline("sql", trace, sql, "--csv").stdout)))),
            2501,
        )
        self.assertEqual(self.query(trace, "SELECT * FROM metric"), [])

    def test_is_read_only(self):
        trace = self.make_trace("kernel a 0 1")
        before = trace.read_bytes()
        for sql in [
            "DELETE FROM kernel",
            "CREATE TABLE t (x)",
            "ATTACH 'new.db' AS n",
            "VACUUM INTO 'new.db'",
        ]:
            with self.subTest(sql):
                self.assertIn("only read", self.warpline("sql", trace, sql, status=2).stderr)
        self.assertEqual(trace.read_bytes(), before)
        self.assertEqual(list(self.dir.iterdir()), [trace])

    def test_mistakes_are_explained(self):
        trace = self.make_trace("kernel a 0 1")
        for sql, hint in [
            ("SELECT * FROM kernels", "kernel, memcpy"),
            ("SELECT duration FROM kernel", "duration_ns"),
            ("SELEC 1", "syntax error"),
            ("SELECT 1; SELECT 2", "one statement"),
            ("", "one statement"),
            ("SELECT percentile(start_ns, 200) FROM kernel", "0 to 100"),
        ]:
            with self.subTest(sql):
                self.assertIn(hint, self.warpline("sql", trace, sql, status=2).stderr)

    def test_a_range_holds_the_work_that_it_launched(self):
        trace = self.make_trace(
            """
            runtime cudaLaunchKernel 1us 2us corr=1
            range step 10us 20us
            runtime cudaLaunchKernel 11us 12us corr=2
            runtime cudaLaunchKernel 21us 22us corr=3
            range step 30us 40us
            runtime cudaLaunchKernel 31us 32us corr=4
            kernel earlier 15us 16us corr=1
            kernel first 23us 24us corr=2
            kernel between 25us 26us corr=3
            kernel second 50us 51us corr=4
            """
        )
        part = ["--range", "step"]
        expected = [("first",), ("second",)]
        join = "SELECT k.name FROM api JOIN kernel k USING (correlation) ORDER BY 1"
        self.assertEqual(self.query(trace, "SELECT name FROM kernel", *part), expected)
        self.assertEqual(self.query(trace, join, *part), expected)
        self.warpline("export", trace, *part, "-o", "part.json")
        self.assertEqual(self.query("part.json", "SELECT name FROM kernel"), expected)
        self.warpline("export", trace, *part, "-o", "part.db")
        with closing(sqlite3.connect(self.dir / "part.db")) as db:
            self.assertEqual(db.execute("SELECT name FROM kernel").fetchall(), expected)
        self.warpline("export", trace, *part, "-o", "part.pftrace")
        written = (self.dir / "part.pftrace").read_bytes()
        names = set(re.findall(b"earlier|first|between|second", written))
        self.assertEqual(names, {b"first", b"second"})

    def test_problems_are_told(self):
        self.assertIn(
            "ring was full", self.warpline("sql", self.make_trace(sample.TEXT), "SELECT 1").stderr
        )

    def test_the_manual_is_true(self):
        manual = (harness.SOURCE / "docs" / "sql.md").read_text()
        for table in self.warpline_json("sql", "--tables")["tables"]:
            for name in [table["table"], *table["columns"].split(", ")]:
                self.assertIn(f"`{name}`", manual)
        trace = self.make_trace(sample.TEXT)
        examples = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
        self.assertTrue(examples)
        for example in examples:
            self.warpline("sql", trace, example)


harness.main()
