"""Installs Warpline in each way that people get it, and does the main job with each result.

It takes minutes, so CI runs it and `./dev test` does not. It needs `./dev build` for the fake GPU,
and `./dev package`. Clones hold the last commit.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("support", "ui")]

import harness  # noqa: E402
from screen import Screen  # noqa: E402

PACKAGES = harness.SOURCE / "build-package"
FAKE_GPU = harness.BUILD / "tests" / "collector"
LONG_TIMEOUT_S = 1800


def run(*command, cwd=None):
    """For set-up. Returns the output, or fails with it."""
    result = subprocess.run(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=LONG_TIMEOUT_S,
    )
    if result.returncode:
        raise AssertionError(f"{' '.join(map(str, command))} failed:\n{result.stdout[-4000:]}")
    return result.stdout


def count_coloured_pixels(screen):
    pixels = b"".join(screen.rows()[::4])
    return sum(
        max(pixels[i : i + 3]) - min(pixels[i : i + 3]) > 60 for i in range(0, len(pixels), 12)
    )


class Installation(unittest.TestCase):
    """Subclasses install into `scratch`. `inside` is the path by which programs see `work`."""

    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="warpline-")))
        cls.work = cls.inside = cls.scratch / "work"

    def wrap(self, *command):
        """With none of the caller's variables."""
        variables = [f"HOME={self.inside}", "PATH=/usr/sbin:/usr/bin:/sbin:/bin"]
        return ["env", "-i", "-C", self.inside, *variables, *command]

    def use(self, *command):
        self.work.mkdir(exist_ok=True)
        return run(*self.wrap(*command))

    def check_reading(self, prefix):
        warpline, example = (
            f"{prefix}/bin/warpline",
            f"{prefix}/share/warpline/examples/streams.warp",
        )
        self.assertIn("\nKernels", self.use(warpline, "summary", example))
        self.use("rm", "-f", "timeline.svg")
        self.assertEqual(self.use(warpline, "render", example, "-o", "timeline.svg"), "")
        self.assertIn("glyph", (self.work / "timeline.svg").read_text())
        self.use(warpline, "export", example, "-f", "-o", "report.html")
        self.assertIn("Pin the host memory", (self.work / "report.html").read_text())
        self.use(
            "test", "-x", self.use("find", f"{prefix}/lib", "-name", "warpline-collector").strip()
        )

    def check_recording(self, prefix):
        if not (FAKE_GPU / "fake-program").exists():
            self.skipTest("there is no CUDA Toolkit, so nothing can record")
        self.work.mkdir(exist_ok=True)
        for name in ("fake-program", "libcupti.so.13", "libfake-driver.so"):
            shutil.copy(FAKE_GPU / name, self.work)
        program = ["./fake-program", "init", "repeat 25 1", "kernel saxpy"]
        self.use(f"{prefix}/bin/warpline", "record", "-f", "-o", "run.warp", *program)
        summary = self.use(f"{prefix}/bin/warpline", "summary", "run.warp", "--json")
        self.assertIn('"kernel_count": 25,', summary)
        self.assertIn("saxpy", summary)

    def check_window(self, prefix):
        screen = Screen(self.scratch, (1280, 720))
        self.addCleanup(screen.close)
        self.use("cp", f"{prefix}/share/warpline/examples/streams.warp", "shown.warp")
        variables = [
            f"DISPLAY={screen.display}",
            "DBUS_SESSION_BUS_ADDRESS=disabled:",
            "GTK_A11Y=none",
        ]
        command = self.wrap(*variables, f"{prefix}/bin/warpline", "open", "shown.warp")
        log = self.scratch / "window.log"
        with log.open("w") as output:
            window = subprocess.Popen(command, stdout=output, stderr=output)
        self.addCleanup(window.wait)
        self.addCleanup(window.kill)

        # Only the timeline's events have strong colours. In CI, the tests get the processor first.
        deadline = time.monotonic() + 5 * harness.TIMEOUT_S
        while count_coloured_pixels(screen) < 300:
            self.assertIsNone(window.poll(), log.read_text())
            self.assertLess(time.monotonic(), deadline, log.read_text())
            time.sleep(0.5)
        self.assertTrue(screen.xdotool("search", "--name", "shown"))
        self.assertNotRegex(log.read_text(), "-WARNING|-CRITICAL")


class FromSource(Installation):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if not (harness.SOURCE / ".git").exists():
            raise unittest.SkipTest("this is not a git checkout")
        clone, unpacked = cls.scratch / "clone", cls.scratch / "unpacked"
        run("git", "clone", "--quiet", harness.SOURCE.as_uri(), clone)
        cls.cloned = cls.install(clone, "from a clone")

        run("meson", "dist", "-C", clone / "build", "--no-tests", "--formats", "gztar")
        (archive,) = (clone / "build" / "meson-dist").glob("*.tar.gz")
        unpacked.mkdir()
        run("tar", "-xf", archive, "-C", unpacked, "--strip-components=1")
        cls.released = cls.install(unpacked, "without the toolkit", "-Dcuda=disabled")

        shutil.rmtree(clone)
        shutil.rmtree(unpacked)

    @classmethod
    def install(cls, source, name, *options):
        """Moves the result, which must find its parts all the same. The compiler's flags are those
        of .ci/run's first build, so that ccache has the objects."""
        prefix = cls.scratch / "prefix"
        options += ("--prefix", prefix, "-Dtests=false", "-Dwerror=true")
        run("meson", "setup", "build", *options, cwd=source)
        run("meson", "install", "-C", "build", cwd=source)
        return prefix.rename(cls.scratch / name)

    def test_a_clone_reads(self):
        self.check_reading(self.cloned)

    def test_a_clone_brings_its_manuals_and_its_example(self):
        for name in (
            "man/man1/warpline-record.1",
            "bash-completion/completions/warpline",
            "zsh/site-functions/_warpline",
            "fish/vendor_completions.d/warpline.fish",
            "warpline/docs/recording.md",
            "warpline/examples/streams.cu",
        ):
            self.assertTrue((self.cloned / "share" / name).is_file(), name)

    def test_a_clone_records(self):
        self.check_recording(self.cloned)

    def test_a_clone_shows_its_window(self):
        self.check_window(self.cloned)

    def test_the_source_archive_builds_without_the_toolkit(self):
        self.check_reading(self.released)
        doctor = self.use("sh", "-c", '"$0" doctor || true', self.released / "bin/warpline")
        self.assertIn("CUDA Toolkit", doctor)


class Portable(Installation):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("tar", "-xf", PACKAGES / "warpline-portable.tar.xz", "-C", cls.scratch)
        cls.prefix = cls.scratch / "warpline"

    def test_reads(self):
        self.check_reading(self.prefix)

    def test_records(self):
        self.check_recording(self.prefix)

    def test_needs_only_glibc(self):
        programs = [self.prefix / "bin/warpline", self.prefix / "lib/warpline/warpline-collector"]
        found = re.findall(r"=> (\S+)", run("ldd", *programs))
        outside = {Path(path).name for path in found if not path.startswith(str(self.prefix))}
        self.assertLessEqual(outside, {"libc.so.6", "libm.so.6", "libresolv.so.2"})
        if os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.36":
            self.assertIn("glibc 2.34 or later", (self.prefix / "README").read_text())

    def test_brings_no_library_into_the_profiled_program(self):
        inject = self.prefix / "lib/warpline/libwarpline-inject.so"
        if not inject.exists():
            self.skipTest("there is no CUDA Toolkit, so nothing can record")
        self.assertNotIn("bundled", run("readelf", "-d", inject))


class CleanRoot(Installation):
    """A Debian that has apt and nothing more. The cases fill it, in the order of their names."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if os.geteuid() != 0 or not shutil.which("mmdebstrap"):
            raise unittest.SkipTest("a clean root takes root and mmdebstrap")
        form = "deb $(REPO_URI) $(RELEASE) $(COMPONENT)"
        wanted = ["Identifier: Packages", "Origin: Debian", "Component: main"]
        sources = sorted(
            set(run("apt-get", "indextargets", "--format", form, *wanted).splitlines())
        )
        suite = re.search(r"^VERSION_CODENAME=(\w+)", Path("/etc/os-release").read_text(), re.M)
        if not sources or not suite:
            raise unittest.SkipTest("apt has no Debian sources here")

        cls.root = cls.scratch / "root"
        cls.work, cls.inside = cls.root / "trial", "/trial"
        # A mirror may need this machine's proxy, or its leniency about dates.
        settings = re.findall(
            r"^.*(?:Proxy|::Check-).*", run("apt-config", "dump", "Acquire"), re.M
        )
        options = ["--variant=apt", "--skip=cleanup/apt/lists", "--dpkgopt=force-unsafe-io"]
        options += [f"--aptopt={setting}" for setting in settings]
        try:
            run("unshare", "--mount", "--pid", "--fork", "--mount-proc", "true")
            run("unshare", "--mount", "mmdebstrap", *options, suite[1], cls.root, *sources)
        except AssertionError as error:
            reason = str(error).splitlines()[-1]
            raise unittest.SkipTest(f"this machine cannot make a clean root: {reason}") from error

    def wrap(self, *command):
        # The mounts and every process end with the namespaces.
        mount = (
            'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"'
        )
        namespaces = ["unshare", "--mount", "--pid", "--kill-child"]
        return [*namespaces, "sh", "-c", mount, self.root, *super().wrap(*command)]

    def bring(self, pattern):
        (path,) = PACKAGES.glob(pattern)
        self.work.mkdir(exist_ok=True)
        shutil.copy(path, self.work)
        return f"./{path.name}"

    def apt(self, *arguments):
        options = ["--yes", "--no-install-recommends"]
        self.use("DEBIAN_FRONTEND=noninteractive", "apt-get", *options, *arguments)

    def test_1_the_portable_archive_needs_no_package(self):
        self.work.mkdir()
        run("tar", "-xf", PACKAGES / "warpline-portable.tar.xz", "-C", self.work)
        self.check_reading("/trial/warpline")
        self.check_recording("/trial/warpline")

    def test_2_the_command_line_comes_without_gtk(self):
        self.apt("install", self.bring("warpline_*.deb"))
        self.assertNotIn("libgtk", self.use("dpkg-query", "--show"))
        self.assertEqual(self.use("dpkg", "--verify", "warpline"), "")
        files = self.use("dpkg", "--listfiles", "warpline")
        for name in ("man1/warpline.1.gz", "completions/warpline", "/_warpline", "warpline.fish"):
            self.assertIn(f"{name}\n", files)
        self.check_reading("/usr")

    def test_3_the_command_line_records(self):
        self.check_recording("/usr")

    def test_4_the_window(self):
        self.apt("install", self.bring("warpline-gui_*.deb"))
        self.assertIn("x-warpline-trace", (self.root / "usr/share/mime/types").read_text())
        self.check_window("/usr")

    def test_5_removal_leaves_nothing(self):
        self.apt("purge", "warpline", "warpline-gui")
        self.assertEqual(self.use("find", "/usr", "/etc", "-iname", "*warpline*"), "")


harness.main()
