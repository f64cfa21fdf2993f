"""What is found before the program starts."""

import os
import shutil
import struct
import unittest
from pathlib import Path

import harness
import support

TRUE = Path(shutil.which("true")).read_bytes()


class Program(support.TestCase):
    def refused(self, status, command, *words, **options):
        """The same cause must come from `record` and from `doctor`."""
        message = self.record(*command.split(" "), status=status, **options).stderr
        checks = self.warpline("doctor", "--json", *command.split(" "), status=1, **options).stdout
        for word in words:
            self.assertIn(word, message)
            self.assertIn(word, checks)
        self.assertFalse((self.dir / "t.warp").exists())

    def test_mistyped_name_gets_near_matches(self):
        self.script("vectorAdd", "#!/bin/sh\n")
        self.script("vectorAdd.o", "", 0o644)
        self.refused(127, "./vectoradd", "not found", "Did you mean “./vectorAdd”?")
        self.refused(127, "vectrAdd", "“./vectorAdd”")
        self.refused(127, "pyhton3", "“python3”")

    def test_source_that_was_never_built(self):
        self.script("saxpy.cu", "", 0o644)
        self.refused(127, "./saxpy", "nvcc -o ./saxpy ./saxpy.cu")
        self.refused(126, "saxpy.cu", "source code", "nvcc -o")

    def test_dangling_link(self):
        (self.dir / "app").symlink_to("build/app")
        self.refused(127, "./app", "link to “build/app”")

    def test_no_execute_bit(self):
        self.script("app", "#!/bin/sh\n", 0o644)
        self.refused(126, "./app", "not executable", "chmod +x ./app")

    def test_directory(self):
        (self.dir / "build").mkdir()
        self.refused(126, "./build", "is a directory")

    def test_missing_interpreter(self):
        self.script("a", "#! /opt/gone/python -u\n")
        self.script("b", "#!/usr/bin/env python99\n")
        self.script("c", "#!./a\n")
        self.refused(126, "./a", "interpreter “/opt/gone/python”")
        self.refused(126, "./b", "interpreter “python99”")
        self.refused(126, "./c", "interpreter “/opt/gone/python”")

    def test_windows_line_ends(self):
        for line in ("#!/bin/sh", "#!/usr/bin/env sh"):
            self.script("run.sh", f"{line}\r\ntrue\r\n")
            self.refused(126, "./run.sh", "CRLF", "dos2unix")

    def test_no_such_file_for_a_file_that_exists(self):
        self.script("app", TRUE.replace(b"/ld-linux", b"/ld-other", 1))
        self.refused(126, "./app", "loader", "/ld-other")

    def test_32_bit_program_without_its_loader(self):
        loader = b"/lib/ld-gone.so.2\0"
        header = struct.pack(
            "<4s3B9x2H5I6H", b"\x7fELF", 1, 1, 1, 2, 3, 1, 0, 52, 0, 0, 52, 32, 1, 0, 0, 0
        )
        segment = struct.pack("<8I", 3, 84, 0, 0, len(loader), len(loader), 4, 1)
        self.script("app", header + segment + loader)
        self.refused(126, "./app", "32-bit x86", "/lib/ld-gone.so.2")

    def test_missing_library_is_named(self):
        shutil.copy(support.PROGRAMS / "needs-library", self.dir / "app")
        self.refused(126, "./app", "“libmarker.so”", "LD_LIBRARY_PATH")

    def test_library_that_is_too_old(self):
        self.script("app", TRUE.replace(b"GLIBC_2.34\0", b"GLIBC_9.34\0", 1))
        self.refused(126, "./app", "GLIBC_9.34", "libc.so.6")

    def test_checking_runs_none_of_the_program(self):
        self.warpline("doctor", support.PROGRAMS / "needs-library", status=None)
        self.assertFalse((self.dir / "marker").exists())

    def test_damaged_programs_are_explained(self):
        for text in (TRUE[:10], TRUE[:70], b"MZ\x90\0"):
            self.script("app", text)
            self.assertIn("Build it again", self.record("./app", status=126).stderr)
            self.assertFalse((self.dir / "t.warp").exists())

    def test_missing_working_directory(self):
        self.refused(125, "-C gone true", "“gone”", "No such file")

    def test_never_refuses_what_would_run(self):
        (self.dir / "bin").mkdir()
        (self.dir / "linked").symlink_to(support.PROGRAMS / "needs-library")
        shutil.copy(support.PROGRAMS / "needs-library", self.dir / "copied")
        self.script("vectorAdd", "#!/bin/sh\nexit 7")
        self.script("bin/inner", "#!/bin/sh\nexit 7")
        self.script("bin/vectorAdd", "", 0o644)
        self.script("plain", "exit 7\n")
        self.script("split", "#!/usr/bin/env -S A=1 sh -e\nexit 7\n")
        self.script("late-crlf", "#!/bin/sh\nexit 7\n\r\n")
        for command in (
            ["vectorAdd"],
            ["-e", "PATH=bin", "vectorAdd"],
            ["-C", "bin", "./inner"],
            ["PATH=/gone:bin", "inner"],
            ["./plain"],
            ["./split"],
            ["./late-crlf"],
            ["./linked"],
            ["-e", f"LD_LIBRARY_PATH={support.PROGRAMS}", "./copied"],
        ):
            with self.subTest(command):
                self.record("-f", *command, status=7)

    def test_program_hidden_by_the_path(self):
        self.script("test", "#!/bin/sh\nexit 7")
        self.assertIn("write ./test", self.record("test", status=1).stderr)


class Output(support.TestCase):
    def refused(self, output, *words):
        result = self.warpline("record", "-o", output, "touch", "ran", status=125)
        for word in words:
            self.assertIn(word, result.stderr)
        self.assertFalse((self.dir / "ran").exists())

    def test_cannot_create_profiling_file_in_a_chinese_folder(self):
        for locale in ("C", "C.UTF-8"):
            folder = self.dir / os.fsdecode(f"性能 分析 {locale}".encode() + b"\xff?#")
            folder.mkdir()
            program = self.script(folder / "向量", "#!/bin/sh\necho ran")
            output = folder / os.fsdecode("结果".encode() + b"\xfe.warp")
            result = self.warpline("record", "-o", output, program, env={"LC_ALL": locale})
            self.assertEqual(result.stdout, "ran\n")
            self.warpline("向量", cwd=folder, env={"LC_ALL": locale})
            self.assertEqual(self.summary(output)["kernel_count"], 0)
            self.assertTrue((folder / "向量.warp").exists())

    def test_bad_places(self):
        self.script("file", "")
        self.refused("file/sub/t.warp", "file/sub/t.warp", "is a file")
        self.refused("gone/t.warp", "mkdir -p")
        self.refused(".", "is a folder")
        self.refused("/dev/null", "device")
        self.refused("x" * 300, "too long")
        self.refused("/proc/t.warp", "/proc/t.warp")

    @unittest.skipIf(os.geteuid() == 0, "root may write anywhere")
    def test_read_only_folder(self):
        (self.dir / "locked").mkdir(0o500)
        self.refused("locked/t.warp", "Permission denied")
        self.assertIn("/traces/true.warp", self.warpline("true", cwd=self.dir / "locked").stderr)

    def test_never_overwrites_without_force(self):
        old = self.script("t.warp", "precious")
        self.refused("t.warp", "already exists", "-f")
        self.assertEqual(old.read_text(), "precious")
        self.record("-f", "true")
        self.assertEqual(os.listdir(self.dir), ["t.warp"])
        self.assertEqual(self.summary()["kernel_count"], 0)

    def test_force_keeps_the_old_trace_if_nothing_runs(self):
        old = self.script("t.warp", "precious")
        self.record("-f", "./gone", status=127)
        with self.script("busy", TRUE).open("ab"):
            self.assertIn("still writing", self.record("-f", "./busy", status=126).stderr)
        self.assertEqual(old.read_text(), "precious")
        self.assertEqual(sorted(os.listdir(self.dir)), ["busy", "t.warp"])

    def test_force_does_not_replace_the_program(self):
        script = self.script("train.py", "pass")
        self.warpline("record", "-f", "-o", "train.py", "python3", "train.py", status=125)
        self.assertEqual(script.read_text(), "pass")

    def test_patterns(self):
        pattern = "r%q{RANK}-%h-%p-100%%.warp"
        pid = self.warpline("record", "-o", pattern, "RANK=3", "sh", "-c", "echo $$").stdout.strip()
        self.assertEqual(os.listdir(self.dir), [f"r3-{os.uname().nodename}-{pid}-100%.warp"])
        self.refused("%q{UNSET_HERE}", "UNSET_HERE", "not set")
        for bad in ("a%", "%z", "%q{A"):
            self.refused(bad, "%p")

    def test_default_names_never_collide(self):
        self.script("train.py", "")
        command = f"for i in 1 2 3 4; do '{harness.WARPLINE}' record python3 train.py & done; wait"
        self.run_program("sh", "-c", command)
        traces = sorted(path.name for path in self.dir.glob("*.warp*"))
        self.assertEqual(traces, ["train-2.warp", "train-3.warp", "train-4.warp", "train.warp"])

    def test_bad_options_are_our_own_failure(self):
        for option, word in (
            ("--trace=cpu", "all|gpu"),
            ("--delay=soon", "30s"),
            ("--dealy=1", "--delay"),
        ):
            self.assertIn(word, self.record(option, "true", status=125).stderr)
        self.assertIn("No program", self.record(status=125).stderr)


harness.main()
