import csv
import re

import harness
import samples
from profiles import Nvprof

LAMBDA = "_Z5applyIZ4mainEUlfE_EvT_"


class TestCase(harness.TestCase):
    def nvprof(self, *arguments, **options):
        return self.warpline("nvprof", *arguments, **options).stderr

    def timeline(self):
        samples.write_timeline(self.dir / "run.nvprof")
        return "run.nvprof"


class Listings(TestCase):
    def test_each_layout(self):
        for name, write, options in samples.LISTINGS:
            with self.subTest(name):
                write(self.dir / f"{name}.db")
                result = self.warpline("nvprof", *options, "-i", f"{name}.db")
                self.assertEqual(result.stderr, (harness.FIXTURES / "nvprof" / name).read_text())
                self.assertEqual(result.stdout, "")

    def test_times_and_sizes_round_as_in_nvprof(self):
        cases = [
            (999, "999ns", 999, "999B"),
            (1000, "1.0000us", 1000, "0.9766KB"),
            (138_765, "138.77us", 1024, "1.0000KB"),
            (999_995, "1000.0us", 1_048_575, "1.0000MB"),
            (9_999_999, "10.000ms", 1 << 40, "1e+03GB"),
            (10**9, "1.00000s", 1, "1B"),
            (1_234_567_890_123, "1.2e+03s", 1, "1B"),
        ]
        trace = self.make_trace(
            "\n".join(f"memcpy HtoD {i} {i + c[0]} bytes={c[2]}" for i, c in enumerate(cases))
        )
        rows = [row.split() for row in self.nvprof("--print-gpu-trace", "-i", trace).splitlines()]
        self.assertEqual([(row[1], row[7]) for row in rows[2:9]], [(c[1], c[3]) for c in cases])

    def test_dependencies(self):
        trace = self.make_trace(
            "runtime cudaLaunchKernel 0 10us corr=1\n"
            "kernel axpy 10us 90us corr=1\n"
            "runtime cudaDeviceSynchronize 20us 100us corr=2\n"
            "sync context 20us 100us corr=2"
        )
        text = self.nvprof("--dependency-analysis", "-i", trace)
        self.assertIn("          80.00%    80.000000us           0ns  axpy\n", text)
        self.assertIn("10.000000us   70.000000us  cudaDeviceSynchronize\n", text)
        text = self.nvprof("--print-dependency-analysis-trace", "-i", trace)
        self.assertIn("10.000us  80.000us    80.000000us           0ns  axpy\n", text)
        self.assertIn("GPU activities", text)

    def test_dependencies_span_the_calls_and_share_one_unit(self):
        trace = self.make_trace(
            "range setup 0 5s\n"
            "runtime cudaLaunchKernel 5s 5.0095s corr=1\n"
            "kernel axpy 5.0095s 5.01s corr=1\n"
            "runtime cudaDeviceSynchronize 5.0095s 5.01s corr=2\n"
            "sync context 5.0095s 5.01s corr=2"
        )
        text = self.nvprof("--dependency-analysis", "--csv", "-i", trace)
        self.assertIn('%,ms,ms,\n95.000000,9.500000,0.000000,"cudaLaunchKernel"\n', text)
        text = self.nvprof("--dependency-analysis", "-u", "us", "-i", trace)
        self.assertIn("  95.00  9.5000000e+03      0.000000  cudaLaunchKernel\n", text)

    def test_samples_of_functions_at_one_offset_add_up(self):
        with Nvprof(self.dir / "old") as p:
            p.kernel("outer", 0, 5, "~KERNEL")
            for id, name, count in (1, "outer", 30), (2, "inner", 12):
                p.add("~FUNCTION", id=id, moduleId=1, name=p.string(name))
                at = {"correlationId": 1, "functionId": id, "pcOffset": 8}
                p.add("~PC_SAMPLING", stallReason=1, samples=count, **at)
        text = self.nvprof("--csv", "-i", "old")
        self.assertEqual(re.findall(r'"0x8",0,(\d+),', text), ["42"])
        self.assertIn("Total Samples: 42\n", text)

    def test_a_file_without_openacc_says_so(self):
        trace = self.make_trace("kernel axpy 0 5us")
        for option in "--print-openacc-summary", "--print-openacc-trace":
            self.assertIn("No OpenACC activities", self.nvprof(option, "-i", trace))
        self.assertNotIn("OpenACC", self.nvprof("-i", trace))

    def test_a_summary_for_each_gpu(self):
        trace = self.make_trace("device A\ndevice B\nkernel axpy 0 5us device=2")
        first, second = self.nvprof("--print-summary-per-gpu", "-i", trace).split("\n\n")[1:]
        self.assertRegex(first, r'Device "A \(0\)"\nNo kernels were profiled.')
        self.assertRegex(second, r'(?s)Device "B \(1\)".*axpy')

    def test_processes_are_listed_apart(self):
        trace = self.make_trace(
            "process a pid=41\nprocess b pid=42\nkernel one 0 5us\nkernel other 0 5us process=2"
        )
        self.assertRegex(
            self.nvprof("-i", trace), r"(?s)==41== Profiling result:.*one.*==42== Profiling.*other"
        )

    def test_names_stay_text(self):
        trace = self.make_trace("""kernel 'say "a,b"' 0 9us\nkernel '\x1b[2J' 0 5us""")
        rows = list(csv.reader(self.nvprof("--csv", "-i", trace).splitlines()))
        self.assertEqual([row[-1] for row in rows[3:5]], ['say "a,b"', r"\x1b[2J"])
        self.assertNotIn("\x1b", self.nvprof("-i", trace))

    def test_only_files_of_nvprof_keep_its_quirks(self):
        ranges = ["x" * 256 + "a", "x" * 256 + "b"]
        with Nvprof(self.dir / "old") as p:
            p.kernel(LAMBDA, 0, 5)
            for i, name in enumerate(ranges):
                p.marker(samples.START, 10 * i, i + 1, name)
                p.marker(samples.END, 10 * i + 5, i + 1)
            fault = {"counterKind": 4, "value": 9, "srcId": 0, "dstId": 0}
            p.timed("~UNIFIED_MEMORY_COUNTER", 0, 5, **fault)
        text = self.nvprof("--csv", "-i", "old")
        self.assertIn(LAMBDA, text)
        self.assertEqual(text.count('Range "'), 1)
        self.assertIn(',,,,,1B,5ns,"Gpu page fault groups"', text)

        new = self.make_trace(
            f"kernel {LAMBDA} 0 5\nrange {ranges[0]} 0 5\nrange {ranges[1]} 10 15"
        )
        text = self.nvprof("-i", new)
        self.assertIn("apply<main::{lambda(float)#1}>", text)
        self.assertEqual(text.count('Range "'), 2)

    def test_work_without_a_duration_is_counted_in_a_warning(self):
        text = self.nvprof("-i", self.make_trace("kernel axpy 0 5us\nkernel axpy 9us 9us"))
        self.assertRegex(text, r"5.0000us +1  5.0000us  5.0000us")
        self.assertIn("Warning: Found 1 invalid records", text)


class Options(TestCase):
    def test_all_of_nvprofs_options_parse(self):
        listed = re.findall(
            r"^  (?:-\w, )?(--[\w-]+)(?: (\S+))?", self.warpline("nvprof", "-h").stdout, re.M
        )
        self.assertEqual(len(set(listed)), 71)
        for option, values in listed:
            value = {"LIST": "all"}.get(values, re.split(r"[|,.]", values)[0])
            with self.subTest(option):
                self.nvprof(f"{option}={value}" if values else option, "--version")

    def test_short_options_join_and_old_spellings_work(self):
        file = self.timeline()
        self.assertEqual(self.nvprof("-su", "ms", "-fi", file), self.nvprof("-u", "ms", "-i", file))
        self.assertIn(samples.SAXPY, self.nvprof("--no-demangling", "-i", file))
        self.assertIn("Can't export", self.nvprof("--output-profile", "a", "-i", file, status=5))
        self.nvprof("--cpu-profiling-percentage-threshold", "0.5", "-i", file)

    def test_options_without_effect_say_so_once(self):
        twice = ["--cpu-profiling", "on", "--cpu-profiling=on", "--device-cdp-buffer-size", "4"]
        warnings = re.findall(
            r"Warning: (\S+) has no effect: \w", self.nvprof(*twice, "-i", self.timeline())
        )
        self.assertEqual(warnings, ["--device-cdp-buffer-size", "--cpu-profiling"])

    def test_mistakes_are_named(self):
        for arguments, status, text in [
            ([], 3, "no application specified"),
            (["--print-gpu-trac"], 5, "did you mean --print-gpu-trace?"),
            (["-"], 5, "invalid option : -"),
            (["-us", "ms"], 5, "invalid option : -us"),
            (["--no-demangling=on"], 5, "invalid option : --no-demangling=on"),
            (["-t", "nan"], 5, "invalid option : nan"),
            (["-u", "min"], 5, "takes auto|s|ms|us|ns|col"),
            (["--csv=1"], 5, "invalid option : --csv=1"),
            (["--pc-sampling-period", "4"], 5, "5..31"),
            (["-i"], 5, "Missing argument for option : -i"),
            (["-m", "gld_eficiency", "true"], 5, "gld_efficiency"),
            (["--kernels", "a(", "true"], 5, "--kernels takes regular expressions"),
            (["--devices", "x", "true"], 5, "--devices takes"),
            (["-o", "%x", "true"], 5, "--export-profile"),
            (["--log-file", "%q{UNSET_HERE}", "true"], 5, "UNSET_HERE"),
            (["-i", "a", "true"], 5, "at the same time"),
            (["--profile-all-processes", "-o", "a"], 5, "%p"),
            (["--quiet", "-i", "absent.nvprof"], 20, "absent.nvprof"),
        ]:
            with self.subTest(arguments):
                message = self.nvprof(*arguments, status=status)
                self.assertTrue(message.startswith("======== Error: "), message)
                self.assertIn(text, message)

    def test_where_the_text_goes(self):
        file = self.timeline()
        expected = self.nvprof("-i", file)
        self.assertEqual(self.warpline("nvprof", "--log-file", "%1", "-i", file).stdout, expected)
        self.assertEqual(self.nvprof("--quiet", "-i", file), "")
        (self.dir / "a%.log").write_text("old")
        self.assertEqual(self.nvprof("--log-file=%q{N}%%.log", "-i", file, env={"N": "a"}), "")
        self.assertEqual((self.dir / "a%.log").read_text(), expected)
        self.assertIn("No space", self.nvprof("--log-file", "/dev/full", "-i", file, status=125))

    def test_the_log_never_replaces_the_profile(self):
        before = (self.dir / self.timeline()).read_bytes()
        self.nvprof("--log-file", "./run.nvprof", "-i", "run.nvprof", status=125)
        self.assertEqual((self.dir / "run.nvprof").read_bytes(), before)

    def test_contexts_and_streams_take_names(self):
        names = ["--context-name", "rank%q{R}", "--stream-name", "s%i"]
        text = self.nvprof(*names, "--print-gpu-trace", "-i", self.timeline(), env={"R": "3"})
        self.assertIn("   rank3        s7", text)

    def test_queries(self):
        metrics = self.warpline("nvprof", "--query-metrics").stdout
        self.assertIn("gld_efficiency:  Global Memory Load Efficiency\n", metrics)
        self.assertNotIn("cf_issued", metrics)
        self.assertIn(" active_warps:  ", self.warpline("nvprof", "--query-events").stdout)

    def test_every_metric_that_a_file_can_hold_is_in_the_catalogue(self):
        tables = (harness.SOURCE / "src/import/nvprof/id-tables.inc").read_text()
        stored = set(re.findall(r'{ "(\w+)"', tables.split("events[]")[0]))
        self.assertIn("alu_fu_utilization", stored)
        self.assertEqual(
            stored - {m["name"] for m in self.warpline_json("metrics")["metrics"]}, set()
        )

    def test_a_link_named_nvprof(self):
        (self.dir / "nvprof").symlink_to(harness.WARPLINE)
        file = self.timeline()
        self.assertEqual(self.run_program("./nvprof", "-i", file).stderr, self.nvprof("-i", file))


harness.main()
