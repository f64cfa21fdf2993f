"""`warpline doctor`, and the explanations of a trace without CUDA."""

import json
import subprocess
import sys
import unittest

import harness
import support

WITH_DRIVER = {"LD_LIBRARY_PATH": str(support.FAKE_DRIVER)}


def has_driver():
    """Asks the loader alone: the toolkit's stub and the stand-in on Meson's path are no drivers."""
    command = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libcuda.so.1')"]
    return subprocess.run(command, env={}, capture_output=True, check=False).returncode == 0


needs_no_driver = unittest.skipIf(has_driver(), "this machine has a driver")


class Doctor(support.TestCase):
    def examine(self, *arguments, status, **variables):
        result = self.warpline(
            "doctor", "--json", *arguments, status=status, env=WITH_DRIVER | variables
        )
        self.report = json.loads(result.stdout)
        self.assertEqual(self.report["can_record"], status == 0)
        for check in self.report["checks"]:
            if check["level"] in ("warning", "error"):
                self.assertTrue(check["fix"], check)
        return {check["kind"]: check["message"] for check in self.report["checks"]}

    def test_reports_every_subject(self):
        found = self.examine(status=0)
        subjects = [check["subject"] for check in self.report["checks"]]
        self.assertEqual(
            subjects, ["warpline", "driver", "gpu", "gpu", "cupti", "counters", "display"]
        )
        self.assertIn("580.1.2, for CUDA up to 13.0", found["driver"])
        self.assertEqual(found["gpu"], "1: Fake GPU, compute capability 8.6, 24.0 GiB.")
        self.assertIn("Ready to record on 2 GPUs", self.warpline("doctor", env=WITH_DRIVER).stdout)

    @needs_no_driver
    def test_no_driver(self):
        self.assertIn("no-driver", self.examine(status=1, LD_LIBRARY_PATH=""))

    def test_driver_faults(self):
        self.assertIn("error 803", self.examine(status=1, FAKE_DRIVER_INIT="803")["driver-failed"])
        self.assertIn("no-gpu", self.examine(status=1, FAKE_DRIVER_INIT="100"))
        self.assertIn("driver-unresponsive", self.examine(status=1, FAKE_DRIVER_INIT="crash"))
        self.assertIn("driver-too-old", self.examine(status=1, FAKE_DRIVER_CUDA="11080"))

    def test_cupti_too_new_for_the_driver(self):
        cupti = self.dir / "libcupti.so.13"
        cupti.symlink_to(support.FAKE_DRIVER / "libcuda.so.1")
        self.assertIn("chosen by you", self.examine("--cupti", cupti, status=0)["cupti"])
        found = self.examine("--cupti", cupti, status=1, FAKE_DRIVER_CUDA="12040")
        self.assertRegex(found["cupti-too-new"], "CUPTI 13 at .*libcupti.so.13.* CUDA 12")

    def test_cupti_that_does_not_load(self):
        self.assertIn("cupti-broken", self.examine("--cupti", self.script("x.so", ""), status=1))

    def test_command(self):
        self.assertIn("can-start", self.examine("touch", "ran", status=0))
        self.assertFalse((self.dir / "ran").exists())
        self.assertIn("not-found", self.examine("./gone", status=1))
        self.assertIn("would not start", self.report["verdict"])
        self.assertIn("gpus-hidden", self.examine("CUDA_VISIBLE_DEVICES=", "true", status=0))


class EmptyResult(support.TestCase):
    @needs_no_driver
    def test_no_driver(self):
        result = self.record("sh", "-c", "echo out; exit 3", status=3)
        self.assertEqual(result.stdout, "out\n")
        self.assertIn("no NVIDIA driver", result.stderr)
        self.assertEqual(list(self.problems()), ["no-driver"])

    def test_never_initialised_cuda(self):
        self.assertIn("never initialised CUDA", self.record("true", env=WITH_DRIVER).stderr)
        self.assertEqual(list(self.problems()), ["cuda-not-initialised"])


harness.main()
