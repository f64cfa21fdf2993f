"""The cache, pipes, and the import command."""

import gzip
import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import importing
from profiles import EPOCH_NS, Nsys, Nvprof


def listing(name):
    return f"Start,Duration,Grid X,Name\nus,us,,\n1.0,2.0,1,{name}\n"


class Cache(importing.TestCase):
    def setUp(self):
        super().setUp()
        self.cache = Path(self.env["XDG_CACHE_HOME"]) / "warpline" / "imports"
        self.temporary = self.dir / "tmp"
        self.temporary.mkdir()
        self.env["TMPDIR"] = str(self.temporary)

    def converts(self, path, **options):
        return "converted" in self.dump(path, **options)

    def test_a_file_is_converted_once(self):
        self.write(listing("a"))
        (self.dir / "link").symlink_to(self.path)
        self.assertEqual(
            [self.converts(p) for p in (self.path, self.path, "link")], [True, False, False]
        )
        self.assertEqual(len(list(self.cache.iterdir())), 1)

    def test_a_change_shows_even_with_the_same_size_and_time(self):
        status = self.write(listing("a")).stat()
        self.dump()
        os.utime(self.write(listing("b")), ns=(status.st_atime_ns, status.st_mtime_ns))
        self.assert_events(self.dump(), {"name": "b"})

    def test_a_broken_entry_is_made_again(self):
        self.dump(self.write(listing("a")))
        next(self.cache.iterdir()).write_text("broken")
        self.assert_events(self.dump(), {"name": "a"})
        self.assertFalse(self.converts(self.path))

    def test_the_least_recently_used_goes_and_strangers_stay(self):
        a, b, c = (self.write(listing(name), name) for name in "abc")
        self.dump(a)
        entry = next(self.cache.iterdir())
        self.env["WARPLINE_CACHE_SIZE"] = str(entry.stat().st_size * 5 // 2)
        self.dump(b)
        for other in self.cache.iterdir():
            os.utime(other, (1, 1 if other == entry else 2))
        stranger = self.cache / "mine.warp"
        stranger.write_bytes(bytes(1 << 20))
        self.assertEqual([self.converts(p) for p in (a, c, a, b)], [False, True, False, True])
        self.assertTrue(stranger.exists())

    def test_it_works_without_a_cache_and_leaves_nothing(self):
        self.write(listing("a"))
        for env in (
            {"WARPLINE_CACHE_DIR": f"{self.path}/below-a-file"},
            {"WARPLINE_CACHE_SIZE": "0"},
            {"WARPLINE_CACHE_SIZE": "100"},
        ):
            self.assert_events(self.dump(env=env), {"name": "a"})
            self.assertEqual([*self.cache.glob("*"), *self.temporary.iterdir()], [])

    def test_processes_may_convert_and_evict_at_once(self):
        self.dump(self.write(listing("a")))
        self.env["WARPLINE_CACHE_SIZE"] = str(next(self.cache.iterdir()).stat().st_size)
        paths = [self.write(listing(name), name) for name in "abc"] * 6
        with ThreadPoolExecutor(6) as pool:
            for path, dump in zip(paths, pool.map(self.dump, paths), strict=True):
                self.assert_events(dump, {"name": path.name})

    def test_pipes(self):
        with Nvprof(self.path) as p:
            p.kernel("axpy", 0, 5)
        self.make_trace("kernel axpy 0 5")
        for command in (
            'cat profile | "$0" -',
            'gzip < profile | "$0" /dev/stdin',
            '"$0" - < profile',
            'cat test.warp | "$0" -',
            'mkfifo fifo; cat profile > fifo & "$0" fifo',
        ):
            with self.subTest(command):
                self.assertIn("axpy", self.run_program("sh", "-c", command, importing.DUMP).stdout)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def start_waiting_import(self):
        os.mkfifo(self.dir / "fifo")
        command = [harness.WARPLINE, "import", "fifo", "-o", "tmp/out.warp"]
        child = subprocess.Popen(command, cwd=self.dir, env=self.env, stderr=subprocess.DEVNULL)
        self.addCleanup(child.wait)
        self.addCleanup(child.kill)
        while not list(self.temporary.glob("*/*")):
            self.assertIsNone(child.poll())
            time.sleep(0.01)
        return child

    def test_cancelling_leaves_nothing(self):
        child = self.start_waiting_import()
        child.terminate()
        self.assertEqual(child.wait(harness.TIMEOUT_S), -signal.SIGTERM)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_only_the_files_of_a_dead_process_are_swept(self):
        child = self.start_waiting_import()
        scratch = next(self.temporary.iterdir())
        os.utime(scratch, (1, 1))
        self.warpline("import", self.write(listing("a")), "-o", "tmp/a.warp")
        self.assertTrue(scratch.exists())
        child.kill()
        child.wait()
        self.warpline("import", self.path, "-o", "tmp/b.warp")
        self.assertFalse(scratch.exists())


class Command(importing.TestCase):
    def test_it_replaces_only_when_told_and_never_a_source(self):
        a, b = (self.write(listing(name), name) for name in "ab")
        self.warpline("import", a, "-o", "out.warp")
        self.assertIn("--force", self.warpline("import", b, "-o", "out.warp", status=2).stderr)
        self.warpline("import", self.write(""), "-fo", "out.warp", status=2)
        self.assert_events(self.dump("out.warp"), {"name": "a"})
        self.warpline("import", b, "--force", "-o", "out.warp")
        self.assert_events(self.dump("out.warp"), {"name": "b"})
        self.warpline("import", a, "--force", "-o", "./a", status=2)
        self.assertEqual(a.read_text(), listing("a"))
        self.assertEqual(sorted(os.listdir(self.dir)), ["a", "b", "out.warp", "profile"])

    def test_a_missing_output_or_folder_is_named(self):
        self.write(listing("a"))
        self.assertIn("-o", self.warpline("import", self.path, status=2).stderr)
        self.assertIn(
            "absent", self.warpline("import", self.path, "-o", "absent/a", status=2).stderr
        )

    def test_copying_a_trace_keeps_every_event(self):
        trace = self.make_trace(
            """range outer 0 100
               range inner 0 100 domain=d detail='{"a":1}'
               runtime cudaStreamSynchronize 5 50 corr=2
               sync stream 5 50 corr=2 stream=9
               kernel axpy 10 40 corr=1 stream=9 grid=2,1,1
               sample Power 20 20 value=310.5 unit=W"""
        )
        self.write(gzip.compress(trace.read_bytes()))
        for source in trace, self.path:
            self.warpline("import", source, "-fo", "copy.warp")
            self.assertEqual(self.dump("copy.warp")["events"], self.dump(trace)["events"])

    def test_merging_aligns_by_wall_time_and_keeps_processes_apart(self):
        uuid = "01010101-0101-0101-0101-010101010101"
        with Nvprof(self.dir / "a", command="MPI Rank 1") as p:
            p.add("~DEVICE", id=0, name=p.string("A"), uuid=b"\1" * 16)
            p.kernel("first", 0, 1000)
        with Nsys(self.dir / "b", epoch_ns=EPOCH_NS - 100) as p:
            p.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value="node2")
            p.add("TARGET_INFO_GPU", id=0, name="B", uuid=uuid.replace("1", "2"))
            p.add("TARGET_INFO_GPU", id=1, name="A", uuid=uuid)
            p.kernel("second", 107, 200)
            p.kernel("third", 300, 400, deviceId=1)
        self.warpline("import", "a", "b", "-o", "all.warp")
        dump = self.dump("all.warp")
        self.assert_events(
            dump,
            {"name": "first", "span": [0, 1000], "process": 1, "device": 1},
            {"name": "second", "span": [7, 100], "process": 2, "device": 2},
            {"name": "third", "span": [200, 300], "process": 2, "device": 1},
        )
        processes = [{"pid": 41, "name": "a", "rank": 1}, {"pid": 41, "name": "b", "host": "node2"}]
        self.assertEqual((dump["processes"], dump["problems"]), (processes, {}))

    def test_merging_says_when_clocks_are_unknown(self):
        with Nvprof(self.dir / "a") as p:
            p.kernel("first", 500, 1000)
        result = self.warpline("import", "a", self.write(listing("second")), "-o", "all.warp")
        self.assertIn("time of day", " ".join(result.stderr.split()))
        self.assert_events(self.dump("all.warp"), {"span": [0, 500]}, {"span": [0, 2000]})


class Orderings(importing.TestCase):
    def test_names_may_follow_the_events_that_they_explain(self):
        def is_late(event, late):
            return event.get("ph") == "M" and event["name"] in late

        for name in "jax", "tensorflow-1", "rocprof":
            original = harness.FIXTURES / "chrome" / f"{name}.json"
            events = json.loads(original.read_text())["traceEvents"]
            sql = "SELECT start_ns, end_ns, kind, name, device, stream FROM event ORDER BY 1, 2, 3"
            for late in ["process_name"], ["thread_name"], ["process_name", "thread_name"]:
                with self.subTest(name, late=late):
                    moved = sorted(events, key=lambda event, late=late: is_late(event, late))
                    self.write(gzip.compress(json.dumps(moved).encode()))
                    self.assertEqual(
                        self.warpline_json("sql", self.path, sql),
                        self.warpline_json("sql", original, sql),
                    )

    def test_a_trace_may_stand_below_other_output(self):
        original = harness.FIXTURES / "chrome" / "pytorch.json"
        dump = self.dump(self.write(b"Epoch 1: loss 0.3\n" + original.read_bytes()))
        self.assertEqual(dump["events"], self.dump(original)["events"])
        self.assertIn("damaged-records", dump["problems"])


harness.main()
