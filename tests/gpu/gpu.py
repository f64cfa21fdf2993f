"""What the tests and benchmarks that need a GPU share."""

import importlib.util
import os
import shutil
import sys
import unittest
from pathlib import Path

import harness
import recording

PROGRAMS = harness.BUILD / "tests" / "gpu"
EXAMPLE = harness.BUILD / "data" / "examples" / "streams"
FAULTS = harness.BUILD / "data" / "examples" / "faults"
SCRIPTS = Path(__file__).resolve().parent / "programs"


def why_unusable():
    if not Path("/dev/nvidiactl").exists() and not Path("/dev/dxg").exists():
        return "there is no NVIDIA GPU"
    if not (PROGRAMS / "work").exists():
        return "the CUDA test programs are not built"
    return None


def skip_without_gpu():
    """For a benchmark: exits with the status that Meson reads as skipped."""
    if reason := why_unusable():
        print(f"Skipped: {reason}.")
        sys.exit(77)


def find_nsys():
    return os.environ.get("NSYS") or shutil.which("nsys")


def nsys_command(output, *options):
    """The start of a command that records what Warpline does, or None without Nsight Systems."""
    settings = ["-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none", "-f", "true", "-o", output]
    return find_nsys() and [find_nsys(), "profile", *settings, *options]


def needs_module(name):
    return unittest.skipUnless(importlib.util.find_spec(name), f"{name} is not installed")


def needs_program(name):
    return unittest.skipUnless(shutil.which(name), f"{name} is not installed")


class TestCase(recording.TestCase):
    def setUp(self):
        if reason := why_unusable():
            self.skipTest(reason)
        super().setUp()

    def tearDown(self):
        """A borrowed server is soon gone, so WARPLINE_KEEP_TRACES names a folder for the traces."""
        if (folder := os.environ.get("WARPLINE_KEEP_TRACES")) and self.output.exists():
            shutil.copy(self.output, Path(folder) / f"{self.id().removeprefix('__main__.')}.warp")
