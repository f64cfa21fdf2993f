"""Traces of every released format still open whole, and scripts still find their names.

A format's expected.json was written when it was released. Neither it nor the traces may change.
"""

import contextlib
import hashlib
import json
import shutil
import sqlite3
from pathlib import Path

import harness


class Formats(harness.TestCase):
    def each_trace(self):
        """Copies of the traces, each with what is expected of it."""
        folders = sorted(harness.FIXTURES.glob("format-*"))
        self.assertTrue(folders)
        for folder in folders:
            copy = shutil.copytree(folder, self.dir / folder.name)
            expected = json.loads((folder / "expected.json").read_text())
            traces = [str(path.relative_to(copy)) for path in copy.rglob("*.warp")]
            self.assertCountEqual(traces, expected["traces"])
            for name in traces:
                yield copy / name, expected, expected["traces"][name]

    def test_every_row_is_there(self):
        for path, names, expected in self.each_trace():
            for table, columns in names["tables"].items():
                with self.subTest(f"{path.name} {table}"):
                    listed = ", ".join(f'"{column}"' for column in columns)
                    rows = self.warpline_json("sql", path, f'SELECT {listed} FROM "{table}"')
                    self.assertEqual(digest(rows), expected["rows"][table])

    def test_totals_and_keys_stay(self):
        for path, names, expected in self.each_trace():
            before = path.read_bytes()
            answers = {command: self.warpline_json(command, path) for command in names["keys"]}
            for command, keys in names["keys"].items():
                self.assertLessEqual(set(keys), set(answers[command]), command)
            totals = {key: answers["summary"][key] for key in expected["totals"]}
            self.assertEqual(totals, expected["totals"])
            self.assertEqual(path.read_bytes(), before)

    def test_hot_lines_and_their_source_are_there(self):
        trace = shutil.copy(harness.FIXTURES / "format-1" / "heat" / "run-2.warp", self.dir)
        text = self.warpline("kernel", trace, "stencil").stdout
        self.assertRegex(text, r"48\.1% +heat\.cu:35 .*next\[i\] = 0\.25f")

    def test_damaged_counters_are_reported(self):
        trace = Path(shutil.copy(harness.FIXTURES / "format-1" / "heat" / "run-2.warp", self.dir))
        with contextlib.closing(sqlite3.connect(trace)) as db:
            query = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?"
            page, size = db.execute(query, ["launch_metric"]).fetchone()
        data = bytearray(trace.read_bytes())
        data[(page - 1) * size : page * size] = bytes(size)
        trace.write_bytes(data)
        problems = self.warpline_json("kernel", trace, "stencil")["problems"]
        self.assertIn("damaged-blocks", [problem["kind"] for problem in problems])


def digest(rows):
    """The count and a hash of the rows, less the names that are shortened for people."""
    kept = ({key: row[key] for key in row if key != "short_name"} for row in rows)
    lines = sorted(json.dumps(row, sort_keys=True) for row in kept)
    return f"{len(lines)} {hashlib.sha256(''.join(lines).encode()).hexdigest()[:16]}"


harness.main()
