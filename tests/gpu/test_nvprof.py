"""What courses and textbooks do with nvprof, typed as they type it."""

import csv
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import gpu
import harness


class TestCase(gpu.TestCase):
    def setUp(self):
        super().setUp()
        self.dir /= "实验 一"
        self.dir.mkdir()
        self.output = self.dir / "vectorAdd.nvprof"
        (self.dir / "nvprof").symlink_to(harness.WARPLINE)
        for name in ("vectorAdd", "hello", "query", "stride"):
            shutil.copy(gpu.PROGRAMS / "textbook", self.dir / name)

    def nvprof(self, line):
        return self.run_program("./nvprof", *line.split())

    def rows(self, line):
        lines = self.nvprof(f"--csv {line}").stderr.splitlines()
        return list(csv.DictReader(line for line in lines if line.startswith('"')))


class Tracing(TestCase):
    def test_a_kernel_that_prints_and_a_reset(self):
        with ThreadPoolExecutor(5) as pool:
            results = list(pool.map(self.nvprof, ["./hello"] * 10))
        counts = []
        for result in results:
            self.assertEqual(result.stdout.count("Hello from thread"), 4)
            self.assertNotRegex(result.stderr, "Warning|Error|Note|warpline:")
            rows = re.findall(r"% +\S+ +(\d+)(?: +\S+){3} +(.*)", result.stderr)
            counts.append({name: int(count) for count, name in rows})
        self.assertEqual(counts, counts[:1] * 10)
        for name in ("helloFromGPU(void)", "cudaLaunchKernel", "cudaDeviceReset"):
            self.assertEqual(counts[0][name], 1)

    def test_a_program_that_only_queries(self):
        self.assertRegex(
            self.nvprof("./query").stderr,
            r"(?s)No kernels were profiled\.\n.*API calls:.*cudaGetDeviceProperties.*== Warning: query ",
        )

    def test_the_classic_log(self):
        script = 'eval "$("$0" env)"; CUDA_PROFILE=1 ./vectorAdd && cat cuda_profile_0.log'
        result = self.run_program("sh", "-c", script, harness.WARPLINE)
        self.assertEqual(result.stderr, "")
        self.assertEqual(
            re.findall(r"method=\[ (\S+)", result.stdout),
            ["memcpyHtoD", "_Z9vectorAddPKfS0_Pfi", "memcpyDtoH"],
        )
        self.assertIn("occupancy=[ 1.000 ]", result.stdout)

    def test_serial_kernels_and_a_smaller_buffer(self):
        text = self.nvprof("--concurrent-kernels off --device-buffer-size 4 ./stride").stderr
        self.assertNotIn("Warning", text)
        self.assertEqual(text.count("void gather<"), 2)

    def test_launch_latency(self):
        self.nvprof(f"--kernel-latency-timestamps on -o {self.output.name} ./stride")
        exported = self.warpline("export", self.output, "--format", "chrome", "-o", "-").stdout
        self.assertEqual(len(re.findall(r'"queued to start, ns": ?\d', exported)), 4)


class Counters(TestCase):
    def test_load_efficiency_shows_the_stride(self):
        rows = self.rows("--metrics gld_efficiency,achieved_occupancy ./stride")
        values = {(re.search(r"<(\d)>", row["Kernel"])[1], row["Metric Name"]): row for row in rows}
        self.assertEqual(values["1", "gld_efficiency"]["Avg"], "100.000000%")
        self.assertEqual(values["8", "gld_efficiency"]["Avg"], "12.500000%")
        for stride in "18":
            self.assertEqual(values[stride, "achieved_occupancy"]["Invocations"], "2")
            self.assertTrue(0.2 < float(values[stride, "achieved_occupancy"]["Avg"]) <= 1)

    def test_scopes(self):
        rows = self.rows("--kernels ::gather<8>:2 -e warps_launched --print-gpu-trace ./stride")
        self.assertEqual(
            [(r["Kernel"][:14], r["warps_launched"]) for r in rows], [("void gather<8>", "32768")]
        )

    def test_replay_modes(self):
        line = "--kernels gather<8> -m gld_efficiency,achieved_occupancy ./stride"
        rows = self.rows(f"--replay-mode application {line}")
        self.assertEqual([row["Invocations"] for row in rows], ["2", "2"])
        self.assertEqual(rows[0]["Avg"], "12.500000%")
        self.assertRegex(
            self.nvprof(f"--replay-mode disabled {line}").stderr,
            r"(?s)2 +gld_efficiency .* 12\.50%\n.*Warning: .*fit into it: achieved_occupancy\.",
        )

    def test_source_level_analysis_finds_the_strided_load(self):
        self.nvprof(f"--kernels gather<8> -a global_access -o {self.output.name} ./stride")
        page = self.warpline("kernel", self.output, "gather<8>").stdout
        self.assertRegex(page, r"textbook\.cu:\d+.*\n.*A load takes 32 transactions, where 4")

    def test_analysis_metrics_fill_the_kernel_page(self):
        result = self.nvprof("--analysis-metrics -o vectorAdd.nvprof vectorAdd")
        self.assertIn("Test PASSED", result.stdout)
        self.assertIn(f"Generated result file: {self.output}", result.stderr)
        listing = self.nvprof("-i vectorAdd.nvprof").stderr
        self.assertIn("sm__throughput", listing)
        self.assertIn("PC SAMPLING SUMMARY", listing)
        page = self.warpline("kernel", self.output, "vectorAdd").stdout
        self.assertRegex(page, r"(?i)achieved")


harness.main()
