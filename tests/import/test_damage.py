import gzip
import os
import random
import shutil
import sqlite3
import struct
import tarfile

import harness
import importing
from profiles import ACTIVITY, Nsys, Nvprof

N_LAUNCHES = 4000
PAGE_BYTES = 512


class Refusals(importing.TestCase):
    def test_each_kind_of_file_has_its_own_message(self):
        for content, reason in [
            (b"", "it is empty"),
            (b" \r\n", "it is empty"),
            (gzip.compress(b""), "it is empty"),
            (gzip.compress(b"Start")[:11], "right at the start"),
            (bytes(9000), "nothing but zeros"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"),
            (b"/annex/objects/SHA256E-s9--0.nvvp\n", "git annex get"),
            (b"../.git/annex/objects/Xx/Yy/SHA256E-s9--0", "git annex get"),
            (b"\n\n<!DOCTYPE html>\n<html>", "web page"),
            (b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "web page"),
            (b"404: Not Found", "failed download"),
            (b"\0\4\0\0\5\0\0\0", "before SQLite"),
            (b"\0\xff" * 4 + b"NVIDIA Nsight Systems Stream", "QdstrmImporter"),
            (b"NVR\0\2\0\0\0", "Nsight Compute"),
            (b"\x7fELF\2\1\1\0", "is a program"),
            (b"PK\3\4\0", "ZIP archive"),
            (gzip.compress(tarfile.TarInfo("a").tobuf()), "is an archive"),
            (b"\n\x04\x50\x01\x68\x01", "traceconv"),
            (b"\n\xe1\x9f\x03\x12\x0d/device:GPU:0", ".trace.json.gz"),
            (b"Dear diary,\n", "not a trace that Warpline knows"),
            (random.Random(1).randbytes(5000), "not a trace that Warpline knows"),
            (b"SQLite format 3\0" + bytes(20), "nothing can be recovered"),
        ]:
            with self.subTest(reason):
                self.assert_refused(self.write(content), reason)

    def test_what_is_not_a_file(self):
        self.assert_refused(self.dir, "it is a folder without traces")
        self.assert_refused("/dev/zero", "device")
        self.assert_refused("absent.nvvp", "No such file")
        self.path.symlink_to(".git/annex/objects/Xx/key")
        self.assert_refused(self.path, "git annex get")

    def test_an_unrelated_database(self):
        with sqlite3.connect(self.path) as db:
            db.execute("CREATE TABLE customer (name)")
        db.close()
        self.assert_refused(self.path, "SQLite database, but not one from")

    def test_unpacking_is_bounded(self):
        member = gzip.compress(b"\0" * (1 << 24))
        bomb = gzip.compress(b"SQLite format 3\0") + member * 64
        self.assert_refused(self.write(bomb), "400 times its size")
        self.assert_refused(self.write(gzip.compress(bomb)), "gzipped twice")
        thrice = gzip.compress(gzip.compress(gzip.compress(b"x")))
        self.assert_refused(self.write(thrice), "more than twice")


class Databases(importing.TestCase):
    def make_profile(self):
        """Deep trees whose pages are interleaved, and two tables that are laid out alike."""
        with Nvprof(self.dir / "whole", page_size=PAGE_BYTES) as p:
            for i in range(N_LAUNCHES):
                p.call(211, 100 * i, 100 * i + 10, correlationId=i + 1)
                p.kernel("axpy" * 200, 100 * i + 20, 100 * i + 50, correlationId=i + 1, gridX=9)
                if i < 100:
                    p.call(307, 100 * i + 1, 100 * i + 9, table="~DRIVER", correlationId=i + 1)
        return p.path.read_bytes()

    def assert_salvaged(self, content, whole, share):
        """At least `share` of the kernels and of the calls are there, and none is made up."""
        dump = self.dump(self.write(content))
        self.assertIn("damaged-database", dump["problems"])
        found = {(e["kind"], e["name"], e["correlation"], *e["span"]) for e in dump["events"]}
        self.assertEqual(len(found), len(dump["events"]))
        self.assertEqual(found - whole, set())
        for name in "cudaLaunchKernel", "axpy" * 200:
            self.assertGreaterEqual(sum(e[1] == name for e in found), share * N_LAUNCHES)
        return dump

    def list_whole(self):
        events = self.dump(self.dir / "whole")["events"]
        return {(e["kind"], e["name"], e["correlation"], *e["span"]) for e in events}

    def test_a_long_table_of_any_integers_reads_as_sqlite_reads_it(self):
        draw = random.Random(5)
        sizes = [draw.getrandbits(draw.randrange(1, 63)) for _ in range(13_000)]
        with Nvprof(self.path, page_size=PAGE_BYTES) as p:
            for i, size in enumerate(sizes):
                stored = draw.choice([size, size, str(size)])
                filler = draw.choice([None, -size, 0.5, b"ab", bytes(600)])
                p.work("~MEMSET", 10 * i, 10 * i + 5, filler=filler, bytes=stored)
                p.call(211, 10 * i, 10 * i + 5)
        memsets = [e for e in self.dump()["events"] if e["kind"] == "memset"]
        self.assertEqual([e.get("bytes", 0) for e in memsets], sizes)

    def test_names_of_tables_and_columns_may_be_in_any_case(self):
        for kind, call in (Nvprof, 211), (Nsys, "cudaLaunchKernel"):
            with self.subTest(kind.__name__):
                with kind(self.dir / kind.__name__) as p:
                    p.call(call, 0, 10, correlationId=1)
                    p.kernel("axpy", 20, 50, correlationId=1, gridX=9)
                whole = self.dump(p.path)
                db = sqlite3.connect(p.path)
                db.executescript(
                    "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET "
                    "name = lower(name), tbl_name = lower(tbl_name), sql = lower(sql)"
                )
                db.close()
                self.assertEqual(len(whole["events"]), 2)
                self.assertEqual(self.dump(p.path), whole)

    def test_a_cut_keeps_what_came_before_it(self):
        content, whole = self.make_profile(), self.list_whole()
        for share in 0.1, 0.2, 0.5, 0.77, 0.9999:
            with self.subTest(share):
                self.assert_salvaged(content[: int(share * len(content))], whole, share - 0.03)

    def test_lost_pages_cost_only_their_own_rows(self):
        content, whole = bytearray(self.make_profile()), self.list_whole()
        pages = range(0, len(content), PAGE_BYTES)
        interior = [at for at in pages if content[at] == 5 and at > 40 * PAGE_BYTES]
        for at in random.Random(7).sample(pages[60:], 10) + interior[-3:]:
            content[at : at + PAGE_BYTES] = bytes(PAGE_BYTES)
        self.assert_salvaged(content, whole, 0.94)

    def test_gzipped_databases(self):
        content, whole = self.make_profile(), self.list_whole()
        packed = gzip.compress(content)
        for form in packed, gzip.compress(packed):
            self.assertEqual(len(self.dump(self.write(form))["events"]), len(whole))
        dump = self.assert_salvaged(packed[: len(packed) // 2], whole, 0.45)
        self.assertIn("gzip-cut-short", dump["problems"])

    def test_random_damage_never_crashes(self):
        with Nvprof(self.dir / "whole") as p:
            for i in range(50):
                p.call(211, 100 * i, 100 * i + 10)
                p.kernel("axpy", 100 * i + 20, 100 * i + 50)
        for seed in range(40):
            content, chance = bytearray(p.path.read_bytes()), random.Random(seed)
            for _ in range(chance.choice([3, 30, 300])):
                content[chance.randrange(16, len(content))] = chance.randrange(256)
            result = self.warpline("summary", self.write(content), status=None)
            self.assertIn(result.returncode, (0, 2), f"seed {seed}: {result.stderr}")

    def test_views_and_generated_columns_do_not_run(self):
        with Nvprof(self.path) as p:
            p.kernel("axpy", 0, 5)
            endless = "WITH RECURSIVE n (x) AS (SELECT 1 UNION ALL SELECT x FROM n)"
            p.db.execute(f"CREATE VIEW {ACTIVITY}RUNTIME AS {endless} SELECT x start, x end FROM n")
            p.db.execute(f"ALTER TABLE {ACTIVITY}CONCURRENT_KERNEL ADD COLUMN gridX AS (6 * 7)")
        self.assert_events(self.dump(), {"name": "axpy", "grid": None})

    def test_a_write_ahead_log_is_read_and_nothing_is_touched(self):
        with Nvprof(self.dir / "live") as p:
            p.kernel("first", 0, 5)
            p.db.commit()
            p.db.execute("PRAGMA journal_mode = WAL")
            p.kernel("second", 6, 7)
            p.db.commit()
            shutil.copy(p.path, self.dir / "a?b#%20c")
            shutil.copy(f"{p.path}-wal", self.dir / "a?b#%20c-wal")
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        for name in "a?b#%20c", "live":
            self.assert_events(self.dump(name), {"name": "first"}, {"name": "second"})
        self.assertEqual({path: path.read_bytes() for path in self.dir.iterdir()}, before)
        os.remove(self.dir / "a?b#%20c-wal")
        self.assert_events(self.dump("a?b#%20c"), {"name": "first"})


class UnfinishedWrites(importing.TestCase):
    def begin_writing(self, mode="DELETE"):
        """Commits 300 kernels, and lets a change to all of them spill into the file."""
        p = Nvprof(self.dir / "live")
        self.addCleanup(p.db.close)
        for i in range(300):
            p.kernel("axpy", 10 * i, 10 * i + 5, filler=bytes(200))
        p.db.commit()
        p.db.executescript(f"PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1")
        p.db.execute(f"UPDATE {ACTIVITY}CONCURRENT_KERNEL SET end = end + 1")
        return p

    def copy_files(self):
        """By another process, as closing a file would release the locks of this one."""
        self.run_program("cp", "live", "profile")
        self.run_program("cp", "live-journal", "profile-journal")
        return self.dir / "profile-journal"

    def read(self, name):
        dump = self.dump(name)
        return [e["span"][1] - e["span"][0] for e in dump["events"]], list(dump["problems"])

    def test_a_hot_journal_is_rolled_back_in_a_copy(self):
        self.begin_writing()
        journal = self.copy_files()
        before = self.path.read_bytes(), journal.read_bytes()
        self.assertEqual(self.read("profile"), ([5] * 300, ["unfinished-write"]))
        self.assertEqual((self.path.read_bytes(), journal.read_bytes()), before)
        journal.unlink()
        self.assertIn(6, self.read("profile")[0])

    def test_a_writer_is_noticed_until_it_ends(self):
        p = self.begin_writing()
        self.assertEqual(self.read("live"), ([5] * 300, ["still-being-written"]))
        p.db.commit()
        self.assertEqual(self.read("live"), ([6] * 300, []))

    def test_a_writer_without_a_journal_is_noticed(self):
        self.begin_writing("MEMORY")
        self.assertEqual(self.read("live")[1], ["still-being-written"])

    def add_super_journal(self, journal):
        """Makes the journal name a file that SQLite would delete on rolling back."""
        bystander = self.write("mine", "bystander")
        name, content = bytes(bystander), journal.read_bytes()
        journal.write_bytes(content + name + struct.pack(">II", len(name), sum(name)) + content[:8])
        return bystander

    def test_a_journal_deletes_no_other_file(self):
        self.begin_writing()
        journal = self.copy_files()
        bystander = self.add_super_journal(journal)
        self.assertEqual(self.read("profile")[1], ["unread-journal"])
        self.assertTrue(bystander.exists())

        journal.rename(f"{self.make_trace('kernel axpy 0 5')}-journal")
        self.assertEqual(self.read("test.warp")[0], [5])
        self.assertTrue(bystander.exists())


harness.main()
