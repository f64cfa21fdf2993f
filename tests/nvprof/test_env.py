import re
import shlex
import signal
import subprocess

import harness
import recording
from recording import FAKE_PROGRAM

WORK = [FAKE_PROGRAM, "init", "kernel _Z4axpyPf", "copy 4096"]


class TestCase(recording.FakeTestCase):
    def setUp(self):
        super().setUp()
        self.env["XDG_RUNTIME_DIR"] = str(self.dir.parent)
        for line in self.warpline("env").stdout.splitlines():
            name, value = shlex.split(line.rstrip(";"))[1].split("=", 1)
            self.env[name] = value

    def files(self):
        return sorted(path.name for path in self.dir.iterdir())


class Shell(TestCase):
    def test_without_a_request_the_program_is_left_alone(self):
        result = self.run_program(*WORK, env={"CUDA_PROFILE": "0"})
        self.assertEqual((result.stderr, self.files()), ("", []))

    def test_it_can_be_undone(self):
        script = 'eval "$("$0" env --unset)"; env'
        variables = self.run_program("sh", "-c", script, harness.WARPLINE).stdout
        self.assertNotRegex(variables, "INJECTION|WARPLINE_(PROGRAM|LISTENER)")

    def test_other_shells(self):
        self.assertIn("setenv CUDA_INJECTION64_PATH '/", self.warpline("env", "--shell=csh").stdout)
        self.warpline("env", "--shell", "cmd", status=2)
        self.warpline("env", "--serve", status=2)

    def test_a_recording_comes_first(self):
        trace = self.record(*WORK, env={"CUDA_PROFILE": "1"})
        self.assertEqual((trace.names("kernel"), self.files()), (["axpy"], ["run.warp"]))


class ClassicLog(TestCase):
    def test_it_is_there_when_the_program_has_ended(self):
        script = '"$@" 2>/dev/null; cat cuda_profile_0.log'
        log = self.run_program("sh", "-c", script, "sh", *WORK, env={"CUDA_PROFILE": "1"}).stdout
        self.assertRegex(
            log,
            r"\A# CUDA_PROFILE_LOG_VERSION 2.0\n# CUDA_DEVICE 0 Fake GPU\n# CUDA_CONTEXT 1\n"
            r"# TIMESTAMPFACTOR [0-9a-f]{16}\nmethod,gputime,cputime,occupancy\n"
            r"method=\[ _Z4axpyPf \] gputime=\[ 1.000 \] cputime=\[ [\d.]+ \] occupancy=\[ 1.000 \] \n"
            r"method=\[ memcpyHtoDasync \] gputime=\[ 2.000 \] cputime=\[ [\d.]+ \] \n\Z",
        )

    def test_configured_csv_reads_back(self):
        (self.dir / "config").write_text(
            "\ufeffmemtransfersize # bytes\r\n gridsize3d\r\ngpustarttimestamp\nwarp_serialize\nstreamid"
        )
        variables = {"_LOG": "%p-%d.csv", "_CSV": "1", "_CONFIG": "config", "": "1"}
        self.run_program(*WORK, env={f"COMPUTE_PROFILE{k}": v for k, v in variables.items()})
        (log,) = self.dir.glob("[0-9]*-0.csv")
        warning, *_, header, kernel, copy = log.read_text().splitlines()
        self.assertRegex(warning, "NV_Warning: .*warp_serialize")
        self.assertEqual(
            header,
            "gpustarttimestamp,method,gputime,cputime,gridsizeX,gridsizeY,gridsizeZ,occupancy,"
            "streamid,memtransfersize",
        )
        self.assertRegex(kernel, r"^[0-9a-f]+,_Z4axpyPf,1.000,[\d.]+,264,2,1,1.000,7$")
        self.assertRegex(copy, r",,,,,7,4096$")
        summary = self.warpline_json("summary", log)
        self.assertEqual((summary["kernel_total_ns"], summary["memcpy_bytes"]), (1000, 4096))

    def test_a_log_for_each_context(self):
        second = ["context 2 0", "stream 9 1 0", "kernel other 9"]
        self.run_program(*WORK, *second, env={"CUDA_PROFILE": "1"})
        self.assertEqual(self.files(), ["cuda_profile_0.log", "cuda_profile_1.log"])
        self.assertEqual(
            re.findall(r"method=\[ (\S+)", (self.dir / self.files()[1]).read_text()), ["other"]
        )

    def test_a_crash_leaves_its_log(self):
        self.run_program(*WORK, "abort", env={"CUDA_PROFILE": "1"}, status=-signal.SIGABRT)
        self.assertIn("_Z4axpyPf", (self.dir / "cuda_profile_0.log").read_text())

    def test_a_log_that_cannot_be_written_is_reported(self):
        result = self.run_program(*WORK, env={"CUDA_PROFILE": "1", "CUDA_PROFILE_LOG": "no/log"})
        self.assertIn("Cannot write the profile log no/log", result.stderr)


class AllProcesses(TestCase):
    def spawn(self, *command):
        process = subprocess.Popen(
            command,
            cwd=self.dir,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(self.clean_up, process)
        return process

    def listen(self, *options):
        listener = self.spawn(harness.WARPLINE, "nvprof", "--profile-all-processes", *options)
        self.assertIn("Ctrl-c", [listener.stdout.readline() for _ in range(3)][-1])
        return listener

    def test_each_program_gets_its_trace(self):
        listener = self.listen("-s", "-o", "%p.warp")
        self.assertIn(
            "Another", self.warpline("nvprof", "--profile-all-processes", status=125).stderr
        )
        for name in ("first", "second"):
            self.run_program(FAKE_PROGRAM, "init", f"kernel {name}")
        traces = [recording.Trace(self.dir / name) for name in self.files()]
        self.assertEqual(sorted(t.names("kernel") for t in traces), [["first"], ["second"]])
        self.assertEqual([t.problems for t in traces], [[], []])
        listener.send_signal(signal.SIGINT)
        self.assertEqual(listener.stdout.read().count("GPU activities"), 2)
        self.assertEqual(listener.wait(), 0)

    def test_ending_it_leaves_a_program_running(self):
        listener = self.listen()
        program = self.spawn(*WORK, "say ready", "wait", "kernel later")
        self.expect_line(program, "ready")
        listener.terminate()
        self.assertIn("axpy(float*)\n", listener.stdout.read())
        self.send_line(program)
        self.assertEqual(program.wait(harness.TIMEOUT_S), 0)


harness.main()
