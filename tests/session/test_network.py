"""Recording to SSHFS: a real network file system that needs no server but a pipe."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import harness
import support
from recording import FAKE_PROGRAM

SFTP_SERVER = Path("/usr/lib/openssh/sftp-server")
WORK = ("init", "repeat 1007 1", "kernel axpy")
TRACE = "mounted/t.warp"


class Sshfs(support.TestCase):
    def setUp(self):
        super().setUp()
        if not (shutil.which("sshfs") and SFTP_SERVER.exists()):
            self.skipTest("needs sshfs and openssh-sftp-server")
        self.served, mounted = self.dir / "served", self.dir / "mounted"
        self.served.mkdir()
        mounted.mkdir()
        ssh = self.script("ssh", f"#!/bin/sh\nexec {SFTP_SERVER}\n")
        self.client = subprocess.Popen(
            ["sshfs", "-f", "-o", f"ssh_command={ssh}", f"server:{self.served}", mounted],
            stdin=subprocess.DEVNULL,
        )
        self.addCleanup(self.unmount, mounted)
        support.wait_until(lambda: self.client.poll() is not None or mounted.is_mount(), "a mount")
        if not mounted.is_mount():
            self.skipTest("needs permission to use FUSE")

    def unmount(self, mounted):
        subprocess.run(["fusermount3", "-uzq", mounted], check=False)
        self.client.kill()
        self.client.wait()

    def start_working(self, *later):
        job = self.start(FAKE_PROGRAM, *WORK, "say ready", "wait", *later, "say done", output=TRACE)
        self.assertEqual(job.stdout.readline(), "ready\n")
        support.wait_until(lambda: self.count_kernels(TRACE) == 1007, "a commit")
        return job

    def test_readable_while_recording_and_one_file_afterwards(self):
        job = self.start_working("repeat 20000 1", "kernel later")
        # A write-ahead log needs memory that every reader shares, which other hosts cannot.
        self.assertEqual(sorted(os.listdir(self.served)), ["t.warp", "t.warp-journal"])
        self.assertEqual((job.communicate("\n")[0], job.returncode), ("done\n", 0))
        self.assertEqual(os.listdir(self.served), ["t.warp"])
        summary = self.summary("served/t.warp")
        self.assertEqual((summary["kernel_count"], summary["problems"]), (21007, []))

    def test_replacing_a_trace(self):
        for n_kernels in (3, 5):
            self.warpline(
                "record",
                "-f",
                "-o",
                TRACE,
                FAKE_PROGRAM,
                "init",
                f"repeat {n_kernels} 1",
                "kernel k",
            )
            self.assertEqual(self.count_kernels(TRACE), n_kernels)
        self.assertEqual(os.listdir(self.served), ["t.warp"])

    def test_killing_the_collector(self):
        job = self.start_working()
        os.kill(support.find_collector(job), signal.SIGKILL)
        self.assertEqual(job.communicate("\n")[0], "done\n")
        self.assertEqual(self.count_kernels(TRACE), 1007)
        self.assertIn("interrupted", self.problems(TRACE))

    def test_losing_the_connection(self):
        job = self.start_working("kernel lost", "untraced")
        self.client.kill()
        self.client.wait()
        output, errors = job.communicate("\n", harness.TIMEOUT_S)
        self.assertEqual((output, job.returncode), ("done\n", 125))
        self.assertIn("not connected", errors)
        self.assertEqual(self.count_kernels("served/t.warp"), 1007)


harness.main()
