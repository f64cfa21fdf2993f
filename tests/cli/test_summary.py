import csv
import io
import os
import pty
import random

import harness

RUN = """
meta command "./train --steps 2"
device "NVIDIA H100"
range step 0 30us
runtime cudaMemcpy 1us 21us corr=1
memcpy HtoD 10us 20us corr=1 bytes=100000 from=pageable to=device
runtime cudaLaunchKernel 22us 24us corr=2
kernel _Z4axpyIfEvPT_ 40us 60us corr=2 grid=8,1,1 block=32,1,1
range idle 35us 65us
range step 70us 90us
runtime cudaLaunchKernel 71us 73us corr=3
kernel _Z4axpyIfEvPT_ 80us 120us corr=3 grid=16,1,1 block=32,1,1
driver cuLaunchKernel 91us 92us corr=4
kernel _Z4axpyIdEvPT_ 110us 130us corr=4 stream=8
memset Memset 200us 210us bytes=4096 to=device
migration HtoD 300us 310us bytes=2MiB
fault "GPU page fault" 290us 300us count=17
range never-popped 250us 310us unfinished=1
problem dropped-records "The ring was full." count=3 severity=loss
"""


def pick(row, *keys):
    return tuple(row[key] for key in keys)


class Summary(harness.TestCase):
    def summarise(self, text, *options):
        return self.warpline_json("summary", self.make_trace(text), *options)

    def test_totals(self):
        summary = self.summarise(RUN)
        expected = {
            "kernel_count": 3,
            "kernel_total_ns": 80_000,
            "memcpy_count": 1,
            "memcpy_total_ns": 10_000,
            "memcpy_bytes": 100_000,
            "memset_count": 1,
            "api_call_count": 4,
            "range_count": 3,
            "gpu_span_ns": 200_000,
            "gpu_busy_ns": 90_000,
        }
        self.assertEqual({key: summary[key] for key in expected}, expected)
        self.assertEqual(
            [pick(problem, "kind", "count", "message") for problem in summary["problems"]],
            [("dropped-records", 3, "The ring was full.")],
        )

    def test_tables(self):
        summary = self.summarise(RUN)
        self.assertEqual(
            [
                pick(row, "name", "calls", "total_ns", "min_ns", "share")
                for row in summary["kernels"]
            ],
            [
                ("void axpy<float>(float*)", 2, 60_000, 20_000, 0.75),
                ("void axpy<double>(double*)", 1, 20_000, 20_000, 0.25),
            ],
        )
        self.assertEqual(
            pick(summary["copies"][0], "direction", "source_memory", "bytes_per_s"),
            ("HtoD", "pageable", 1e10),
        )
        self.assertCountEqual(
            [pick(row, "bytes", "faults") for row in summary["unified_memory"]],
            [(2 << 20, None), (None, 17)],
        )

    def test_text(self):
        text = self.warpline("summary", self.make_trace(RUN), env={"COLUMNS": "80"}).stdout
        self.assertEqual(text, (harness.FIXTURES / "cli" / "summary.txt").read_text())

    def test_text_fits_the_terminal(self):
        trace = self.make_trace(RUN + f"kernel {'a_very_long_name' * 20} 0 5us")
        for width in (60, 80, 100, 200):
            text = self.warpline("summary", trace, env={"COLUMNS": str(width)}).stdout
            self.assertLessEqual(max(map(len, text.splitlines())), width)

    def on_terminal(self, *arguments, env):
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        self.addCleanup(os.close, slave)
        self.warpline(*arguments, stdout=slave, env={"TERM": "xterm"} | env)
        return os.read(master, 4096)

    def test_colour_only_on_a_terminal_that_wants_it(self):
        trace = self.make_trace("kernel axpy 0 5us")
        self.assertIn(b"\033[1m", self.on_terminal("summary", trace, env={}))
        self.assertNotIn(b"\033", self.on_terminal("summary", trace, env={"NO_COLOR": "1"}))
        self.assertNotIn("\033", self.warpline("summary", trace).stdout)

    def test_kernels_with_one_short_name_are_told_apart(self):
        template = "void at::native::elementwise<4, at::native::{}, std::array<char*, 2ul> >(int)"
        functors = [
            "FillFunctor<float>",
            "FillFunctor<long>",
            "AddFunctor<float>",
            "P<1, 2>",
            "P<2, 1>",
        ]
        names = [template.format(functor) for functor in functors] + ["f(int)", "f(long)", "g(int)"]
        names.append("void cutlass::Kernel2<cutlass_80_sgemm>(cutlass_80_sgemm::Params)")
        lines = [f"kernel '{name}' 0 {100 - rank}" for rank, name in enumerate(names)]
        self.assertEqual(
            [row["label"] for row in self.summarise("\n".join(lines))["kernels"]],
            [
                "elementwise [FillFunctor, float]",
                "elementwise [FillFunctor, long]",
                "elementwise [AddFunctor]",
                "elementwise [P]",
                "elementwise [P] #2",
                "f(int)",
                "f(long)",
                "g",
                "Kernel2 [cutlass_80_sgemm]",
            ],
        )

    def test_a_long_time_before_the_first_event_is_named(self):
        ours, late = "meta settings [Session]\n", "kernel k 4s 5s"
        for command in ("summary", "analyze"):
            for text, named in (
                (ours + late, True),
                (late, False),
                (ours + "kernel k 0 1s", False),
            ):
                shown = self.warpline(command, self.make_trace(text)).stdout
                self.assertEqual("4.00 s from the launch to the first event" in shown, named)
                self.assertEqual("Not counted" in shown, named)

    def test_each_gpu_has_its_share(self):
        summary = self.summarise("device A\ndevice B\nkernel a 0 60\nkernel b 50 100 device=2")
        self.assertEqual(summary["gpu_busy_ns"], 100)
        self.assertEqual(
            [pick(row, "name", "busy_share") for row in summary["devices"]],
            [("A", 0.6), ("B", 0.5)],
        )

    def test_window_of_time(self):
        summary = self.summarise(RUN, "--from", "50us", "--to", "0.1ms")
        self.assertEqual(pick(summary, "kernel_count", "gpu_busy_ns"), (1, 30_000))

    def test_a_range_counts_the_work_that_it_launched(self):
        keys = ("kernel_total_ns", "memcpy_count", "api_call_count", "gpu_busy_ns")
        self.assertEqual(
            pick(self.summarise(RUN, "--range", "step"), *keys), (60_000, 1, 3, 70_000)
        )
        self.assertEqual(
            pick(self.summarise(RUN, "--range", "step@2"), *keys), (40_000, 0, 1, 40_000)
        )
        self.assertEqual(pick(self.summarise(RUN, "--range", "idle"), *keys), (0, 0, 0, 0))

    def test_a_step_of_an_old_pytorch_trace_is_a_range(self):
        text = """operator ProfilerStep#5 0 10
                  runtime cudaLaunchKernel 1 2 corr=1
                  runtime cudaLaunchKernel 11 12 corr=2
                  kernel in 20 30 corr=1
                  kernel out 30 50 corr=2"""
        summary = self.summarise(text, "--range", "ProfilerStep#5")
        self.assertEqual(pick(summary, "kernel_total_ns", "range_count"), (10, 0))

    def test_a_range_keeps_to_its_process(self):
        lines = ["process a pid=1", "process b pid=2", "range step 0 10"]
        for process in (1, 2):
            lines.append(f"runtime cudaLaunchKernel 1 2 corr=1 process={process}")
            lines.append(f"kernel k{process} 20 30 corr=1 process={process}")
        kernels = self.summarise("\n".join(lines), "--range", "step")["kernels"]
        self.assertEqual([row["name"] for row in kernels], ["k1"])

    def test_a_range_goes_by_time_without_calls(self):
        text = "range 步骤 0 10\nkernel in 5 20 corr=1\nkernel out 20 30 corr=2"
        options = ("summary", self.make_trace(text), "--range", "步骤")
        self.assertEqual(self.warpline_json(*options, env={"LC_ALL": "C"})["kernel_total_ns"], 15)

    def test_mistakes_are_explained(self):
        trace = self.make_trace(RUN)
        for options, hint in [
            (["--range", "stpe"], "“step”"),
            (["--range", "step@3"], "1 to 2"),
            (["--from", "5"], "1.5s"),
            (["--from", "2s", "--to", "1s"], "later"),
            (["--json", "--csv"], "one of"),
            (["--top", "many"], "number"),
            (["--table", "x"], "kernels"),
        ]:
            with self.subTest(options):
                self.assertIn(hint, self.warpline("summary", trace, *options, status=2).stderr)
        self.assertIn("outside", self.warpline("summary", trace, "--from", "9s").stderr)

    def test_csv(self):
        result = self.warpline("summary", self.make_trace(RUN), "--csv")
        rows = list(csv.DictReader(io.StringIO(result.stdout)))
        self.assertEqual(sum(int(r["total_ns"]) for r in rows if r["table"] == "kernels"), 80_000)
        self.assertIn("The ring was full.", result.stderr)

    def test_an_empty_trace_says_so(self):
        self.assertIn("no kernels", self.warpline("summary", self.make_trace("")).stdout)
        self.assertEqual(pick(self.summarise(""), "gpu_span_ns", "kernels"), (0, []))

    def test_matches_a_naive_count(self):
        generator = random.Random(1)
        kernels = []
        for _ in range(3000):
            start = generator.randrange(100_000)
            kernels.append((generator.choice("abc"), start, start + generator.randrange(1, 60)))
        lines = [f"kernel {name} {start} {end} stream={end % 3}" for name, start, end in kernels]
        trace = self.make_trace("\n".join(lines))
        busy = {ns for _, start, end in kernels for ns in range(start, end)}
        for _ in range(8):
            low, high = sorted(generator.sample(range(100_000), 2))
            summary = self.warpline_json("summary", trace, f"--from={low}ns", f"--to={high}ns")
            totals = {}
            for name, start, end in kernels:
                if low <= start < high:
                    totals[name] = totals.get(name, 0) + end - start
            self.assertEqual({row["name"]: row["total_ns"] for row in summary["kernels"]}, totals)
            self.assertEqual(summary["gpu_busy_ns"], sum(low <= ns < high for ns in busy))


harness.main()
