import csv
import re

import harness
import recording
from recording import FAKE_PROGRAM

WORK = [FAKE_PROGRAM, "init", "kernel _Z4axpyPf", "copy 4096"]


class Live(recording.FakeTestCase):
    def nvprof(self, *arguments, **options):
        return self.warpline("nvprof", *arguments, **options).stderr

    def test_framing_and_nothing_left_behind(self):
        scratch = self.dir / "100%"
        scratch.mkdir()
        result = self.warpline("nvprof", *WORK, "say hello", env={"NVPROF_TMPDIR": str(scratch)})
        self.assertEqual(result.stdout, "hello\n")
        self.assertRegex(
            result.stderr,
            r"\A==(\d+)== NVPROF is profiling process \1, command: .*fake-program init.*\n"
            r"==\1== Profiling application: .*fake-program init.*\n"
            r"==\1== Profiling result:\n +Type .*\n"
            r" GPU activities:   66.67%  2.0000us .*\[CUDA memcpy HtoD\]\n"
            r" +33.33%  1.0000us .*axpy\(float\*\)\n      API calls: .*\n.*\n\Z",
        )
        self.assertEqual(list(self.dir.rglob("*")), [scratch])

    def test_export_then_import(self):
        text = self.nvprof("-o", "运行.%p.nvprof", *WORK)
        (file,) = self.dir.iterdir()
        pid = file.name.split(".")[1]
        self.assertIn(f"=={pid}== Generated result file: {file}\n", text)
        self.assertNotIn("Profiling result", text)
        self.assertIn("axpy(float*)", self.nvprof("-i", file))
        self.assertIn("already exists", self.nvprof("-o", file, *WORK, status=125))
        self.assertIn("Profiling result", self.nvprof("-f", "-s", "-o", file, *WORK))

    def test_the_programs_ending_is_passed_on(self):
        self.assertIn("non-zero code 3\n", self.nvprof(*WORK, "exit 3", status=3))
        text = self.nvprof(*WORK, "abort", status=134)
        self.assertIn("axpy", text)
        self.assertIn("received signal 6\n", text)
        self.assertRegex(self.nvprof("./absent", status=127), r"\A======== Error: .*absent.*\n\Z")

    def test_empty_results_say_why(self):
        text = self.nvprof(FAKE_PROGRAM, "init", "call cudaGetDeviceCount")
        self.assertRegex(text, r"(?s)No kernels were profiled.*cudaGetDeviceCount.*ran no kernel")
        self.assertRegex(self.nvprof("true"), r"No CUDA application.*\n.*never initialised CUDA")

    def test_choosing_what_is_traced(self):
        program = [*WORK, "call cuMemAlloc_v2"]
        for options, expected in [
            (["--trace", "gpu"], {"axpy"}),
            (["--trace", "api"], {"cudaLaunchKernel", "cuMemAlloc"}),
            (["--profile-api-trace", "runtime"], {"axpy", "cudaLaunchKernel"}),
            (["--profile-api-trace", "driver"], {"axpy", "cuMemAlloc"}),
        ]:
            with self.subTest(options):
                table = self.nvprof(*options, *program).split("result:")[1]
                self.assertEqual(
                    set(re.findall("axpy|cudaLaunchKernel|cuMemAlloc", table)), expected
                )

    def test_profile_from_start_off(self):
        steps = ["init", "kernel early", "call cuProfilerStart", "kernel late"]
        table = self.nvprof("--profile-from-start", "off", FAKE_PROGRAM, *steps).split("result:")[1]
        self.assertEqual(re.findall("early|late", table), ["late"])

    def test_serial_kernels_with_their_latency(self):
        options = ["--concurrent-kernels", "off", "--kernel-latency-timestamps", "on"]
        self.nvprof(*options, "--device-buffer-size", "16", "-o", self.output, *WORK)
        exported = self.warpline("export", self.output, "--format", "chrome", "-o", "-").stdout
        self.assertRegex(exported, r'"queued to start, ns": ?3000')

    def test_missing_latency_is_reported(self):
        text = self.nvprof("--kernel-latency-timestamps", "on", FAKE_PROGRAM, "init", "graph 2")
        self.assertEqual(len(re.findall("Warning: .*launch latency", text)), 1)

    def test_the_timeout_stops_a_program_that_hangs(self):
        text = self.nvprof("-t", "0.5", *WORK, "hang")
        self.assertRegex(text, r"(?s)Execution timeout.*GPU activities")

    def test_the_timeout_counts_from_the_start_of_cuda(self):
        result = self.warpline("nvprof", "-t", "1", FAKE_PROGRAM, "sleep 1500", "say done")
        self.assertEqual(result.stdout, "done\n")

    def test_each_child_gets_its_own_log(self):
        script = f"'{FAKE_PROGRAM}' init 'kernel first'; '{FAKE_PROGRAM}' init 'kernel second'"
        self.nvprof("--log-file", "%p.log", "--process-name", "job %p", "sh", "-c", script + "; :")
        logs = {path.stem: path.read_text() for path in self.dir.iterdir()}
        results = {pid: text for pid, text in logs.items() if "result:" in text}
        self.assertEqual(len(results), 2)
        for pid, text in results.items():
            self.assertIn(f"=={pid}== Profiling application: job {pid}\n", text)
            self.assertEqual(len(re.findall("first|second", text)), 1)


class Counters(recording.FakeTestCase):
    """With the fake CUPTI, a launch's duration is 1000 times its number in the process."""

    DURATION = "gpu__time_duration.sum"

    def nvprof(self, *options):
        launches = ["repeat 4 2", "kernel _ZN2ns4copyEv", "kernel scale 9"]
        result = self.warpline(
            "nvprof", *options, FAKE_PROGRAM, "init", "stream 9 1 0", "say ran", *launches
        )
        self.n_runs = result.stdout.count("ran")
        return result.stderr

    def measured(self, *options):
        """The number of each launch that is listed."""
        text = self.nvprof("--csv", "--print-gpu-trace", *options)
        rows = csv.DictReader(line for line in text.splitlines() if line.startswith('"'))
        return [float(row[self.DURATION]) / 1000 for row in rows]

    def test_metrics_and_events_of_every_launch_in_one_run(self):
        text = self.nvprof("-m", "gld_efficiency,achieved_occupancy", "-e", "warps_launched")
        self.assertEqual(self.n_runs, 1)
        self.assertRegex(
            text, r"Event result:\n.*\n.*\n.*scale\n +4 +warps_launched +50 +50 +50 +200\n"
        )
        self.assertRegex(
            text,
            r"Kernel: ns::copy\(void\)\n +4 +gld_efficiency +Global Memory Load Efficiency( +50.00%){3}\n"
            r" +4 +achieved_occupancy +Achieved Occupancy( +0.500000){3}\n",
        )
        self.assertNotRegex(text, "Warning|GPU activities")

    def test_a_scope_holds_for_what_follows_it(self):
        for scope, expected in [
            (["--kernels", "ns::copy"], [1, 3, 5, 7]),
            (["--kernels", ":::3"], [5, 6]),
            (["--kernels", "::ns::copy:^[14]$"], [1, 7]),
            (["--kernels", "1:9::"], [2, 4, 6, 8]),
            (["--kernels", r"^s\w+$"], [2, 4, 6, 8]),
            (["--kernels", "::copy:1", "-m", self.DURATION, "--kernels", "::scale:4"], [1, 8]),
            (["--devices", "0,3", "--kernels", ":::1"], [1, 2]),
        ]:
            with self.subTest(scope):
                self.assertEqual(self.measured(*scope, "-m", self.DURATION), expected)
        self.assertEqual(len(self.measured("-m", self.DURATION, "--kernels", "scale")), 8)
        self.assertIn("No events/metrics were", self.nvprof("--devices", "1", "-m", "ipc"))

    def test_a_metric_that_is_gone_names_the_nearest(self):
        self.assertRegex(self.nvprof("-m", "cf_issued,ipc"), r"(?s)Warning: .*cf_executed.* ipc ")
        refusal = self.warpline("nvprof", "-m", "alu_fu_utilization", "true", status=5).stderr
        self.assertIn("The nearest metric is single_precision_fu_utilization.", refusal)

    def test_a_metric_of_kepler_is_measured(self):
        self.assertRegex(
            self.nvprof("-m", "l1_cache_global_hit_rate"), r"L1 Global Hit Rate +100.00%"
        )

    def test_an_unknown_name_does_not_stop_the_others(self):
        text = self.nvprof("-e", "uncached_global_load_transaction", "-m", "lsu_fu_utilization,ipc")
        self.assertRegex(text, "Warning: .uncached_global_load_transaction. is not a metric")
        self.assertRegex(text, "Warning: .lsu_fu_utilization. .* ldst_fu_utilization")
        self.assertRegex(text, r"4 +ipc +Executed IPC")

    def test_analysis_metrics_run_the_program_again_within_the_framing(self):
        text = self.nvprof("--analysis-metrics", "-o", self.output)
        self.assertEqual(self.n_runs, 4)
        self.assertEqual([line for line in text.splitlines() if not line.startswith("==")], [])
        listing = self.warpline("nvprof", "-i", self.output).stderr
        self.assertRegex(listing, "(?s)Metric result:.*PC SAMPLING SUMMARY:.*GPU activities:")
        self.assertEqual(self.nvprof("--quiet", "-f", "--analysis-metrics", "-o", self.output), "")

    def test_pc_samples_alone_take_one_run(self):
        self.assertIn("PC SAMPLING SUMMARY:", self.nvprof("-a", "pc_sampling"))
        self.assertEqual(self.n_runs, 1)

    def test_the_other_topics_count_each_instruction(self):
        for topic in "global_access", "shared_access", "branch", "instruction_execution":
            with self.subTest(topic):
                self.nvprof("-a", topic, "-fo", self.output)
                self.assertEqual(self.n_runs, 2)
                page = self.warpline("kernel", self.output, "scale").stdout
                self.assertIn("A load takes 32 transactions", page)

    def test_topics_add_up(self):
        text = self.nvprof("-a", "branch", "-a", "pc_sampling", "-so", self.output)
        self.assertEqual(self.n_runs, 3)
        self.assertIn("PC SAMPLING SUMMARY:", text)

    def test_what_would_be_lost_gets_a_warning(self):
        text = self.nvprof("--kernels", "scale", "-a", "branch")
        self.assertRegex(text, "Warning: .*only with -o")
        self.assertEqual(text.count("Warning"), 1)
        self.assertEqual(self.n_runs, 1)
        self.assertIn(
            '--kernels "scale" has no effect', self.nvprof("-m", "ipc", "--kernels", "scale")
        )

    def test_replay_modes(self):
        names = "ipc,gld_efficiency,gst_efficiency,achieved_occupancy,sm_efficiency"
        by_kernel = self.nvprof("-m", names).split("Metric result:")[1]
        text = self.nvprof("--replay-mode", "application", "-m", names)
        self.assertEqual(self.n_runs, 3)
        self.assertEqual(
            sorted(text.split("Metric result:")[1].splitlines()), sorted(by_kernel.splitlines())
        )
        text = self.nvprof("--replay-mode", "disabled", "-m", names)
        self.assertEqual(self.n_runs, 1)
        self.assertRegex(
            text, r"(?s)4 +achieved_occupancy .*Warning: .*fit into it: sm_efficiency\."
        )

    def test_the_continuous_mode(self):
        options = ["--event-collection-mode", "continuous", "--continuous-sampling-interval", "1"]
        text = self.warpline("nvprof", *options, *WORK, "flushed").stderr
        self.assertRegex(
            text, r"Continuous metric result:\n +Device +Samples .*\n +Fake GPU \(0\) +\d"
        )

    def test_the_classic_log_takes_counters(self):
        (self.dir / "config").write_text("warps_launched\n")
        script = 'eval "$("$0" env)"; CUDA_PROFILE=1 CUDA_PROFILE_CONFIG=config "$@"'
        self.run_program("sh", "-c", script, harness.WARPLINE, *WORK)
        self.assertIn("warps_launched=[ 50 ]", (self.dir / "cuda_profile_0.log").read_text())


harness.main()
