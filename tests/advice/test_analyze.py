"""What `analyze` and `whatif` say."""

import re

import harness


def loop(host_us, *, ranges=True, kernel="step", load="load batch"):
    """A step for each item of `host_us`: that much host work, two kernels of 1 ms, and a sync."""
    lines, now = ["runtime cudaMalloc 0 200ms"], 200000
    for step, host in enumerate(host_us):
        start, now = now, now + host
        for i, name in enumerate([kernel, "update"]):
            corr, at = f"corr={2 * step + i + 1}", now + 5 + 1001 * i
            lines.append(f"runtime cudaLaunchKernel {now + 3 * i}us {now + 3 * i + 2}us {corr}")
            lines.append(f"kernel '{name}' {at}us {at + 1000}us {corr}")
        lines.append(f"runtime cudaDeviceSynchronize {now + 6}us {now + 2010}us")
        if ranges:
            lines.append(f"range 'iteration {step}' {start}us {now + 2011}us")
            lines.append(f"range '{load}' {start}us {now}us")
        now += 2011
    return "\n".join(lines)


def by(rows, key, value):
    return {row[key]: row[value] for row in rows}


class Analyze(harness.TestCase):
    def analyze(self, text, *options):
        return self.warpline_json("analyze", self.make_trace(text), *options)

    def test_names_the_root_cause_and_blames_its_range(self):
        answer = self.analyze(loop([6000] * 10))
        first = answer["findings"][0]
        self.assertEqual(first["rule"], "host-bound")
        self.assertIn("load batch", first["title"])
        self.assertIn("mostly before step", first["evidence"])
        self.assertAlmostEqual(first["saved_ns"], 54e6, delta=1e5)  # the first step is start-up
        self.assertTrue(first["evidence"] and first["advice"] and first["assumption"])
        host = [row for row in answer["idle"] if row["category"] == "host"]
        self.assertEqual((host[0]["name"], host[0]["time_ns"]), ("load batch", 54000000))

    def test_a_kernel_has_the_label_that_the_summary_gives_it(self):
        trace = self.make_trace(
            "kernel 'void fill<float>(float*)' 0 9ms stream=1\n"
            "kernel 'void fill<int>(int*)' 1ms 2ms stream=2"
        )
        label = self.warpline_json("summary", trace)["kernels"][0]["label"]
        self.assertEqual(label, "fill<float>")
        path = self.warpline("analyze", trace).stdout.partition("ritical path\n")[2]
        self.assertIn(label, path)
        self.assertNotIn("fill<int>", path)

    def test_one_saving_is_not_offered_twice(self):
        rules = [finding["rule"] for finding in self.analyze(loop([1000] * 10))["findings"]]
        self.assertEqual(rules, ["needless-sync"])

    def test_parts_add_up(self):
        answer = self.analyze(loop([700] * 10))
        spent = by(answer["breakdown"], "category", "time_ns")
        self.assertEqual(sum(spent.values()), answer["baseline_ns"])
        self.assertEqual((spent["compute"], spent["start-up"]), (20000000, 200705000))
        path = by(answer["critical_path"], "label", "path_ns")
        self.assertEqual(sum(path.values()), answer["baseline_ns"])
        self.assertEqual((path["step"], path["cudaMalloc"]), (10000000, 200000000))

    def test_each_cause_gets_its_time(self):
        text = """
            runtime cudaLaunchKernel 0 2us corr=1
            runtime cudaLaunchKernel 2us 4us corr=2
            kernel a 5us 1005us corr=1
            kernel ncclDevKernel_AllReduce 805us 1305us corr=2 stream=8
            runtime cudaDeviceSynchronize 5us 1345us
            runtime cudaMalloc 1345us 1745us
            driver cuModuleLoadData 1745us 2245us
            runtime cudaGetDeviceProperties 2245us 2305us
            runtime cudaMemcpyAsync 3005us 3013us corr=3
            memcpy HtoD 3020us 3220us corr=3 bytes=4MiB
            runtime cudaLaunchKernel 3014us 3016us corr=4
            kernel a 5220us 6220us corr=4"""
        spent = by(self.analyze(text)["breakdown"], "category", "time_ns")
        self.assertEqual(
            {category: time_ns // 1000 for category, time_ns in spent.items()},
            {
                "start-up": 5,
                "compute": 2000,
                "communication": 300,
                "synchronisation": 40,
                "allocation": 400,
                "module-loading": 500,
                "other-calls": 60,
                "host": 700,
                "copy-calls": 8,
                "launch": 7,
                "copies": 200,
                "queued": 2000,
            },
        )

    def test_a_tuned_program_is_told_so_and_start_up_is_apart(self):
        answer = self.analyze(loop([5] * 10))
        self.assertEqual(answer["findings"], [])
        self.assertAlmostEqual(answer["start_up_ns"], 200000000, delta=10000)
        self.assertRegex(answer["verdict"], "keeps the GPU busy.*start-up.*kernel to look into")

    def test_counters_are_suggested_only_where_they_can_be_collected(self):
        text = loop([5] * 10)
        for name, trace, is_suggested in (
            ("turing", "device T4 cc=7.5\n" + text, True),
            ("unknown", text, True),
            ("volta", "device V100 cc=7.0\n" + text, False),
            ("graph", re.sub("(?m)^kernel .*", r"\g<0> graph=1", text), False),
            ("amd", "device MI250 cc=9.0\n" + text.replace("cuda", "hip"), False),
        ):
            verdict = self.warpline_json("analyze", self.make_trace(trace, name))["verdict"]
            self.assertIn("kernel to look into", verdict)
            self.assertEqual("--deep" in verdict, is_suggested, name)

    def test_a_library_that_starts_late_is_not_called_host_work(self):
        answer = self.warpline_json("analyze", harness.FIXTURES / "counters/faults.warp")
        titles = [finding["title"] for finding in answer["findings"]]
        self.assertEqual(titles, ["Start CUDA libraries before the GPU needs them"])
        self.assertRegex(answer["verdict"], "with counters is spills.*Bound by memory")

    def test_evidence_is_shown_after_the_warm_up(self):
        answer = self.warpline_json("analyze", harness.FIXTURES / "bench/pytorch.warp")
        query = "SELECT min(end_ns) AS end_ns FROM range WHERE name = 'step'"
        (first_step,) = self.warpline_json("sql", harness.FIXTURES / "bench/pytorch.warp", query)
        self.assertEqual(answer["warm_up_step_count"], 1)
        self.assertGreater(answer["findings"][0]["example_start_ns"], first_step["end_ns"])

    def test_one_long_kernel_does_not_blur_the_evidence_of_short_ones(self):
        lines = []
        for i in range(101):
            now, duration = 50 * i, 6000 if i == 100 else 2
            lines.append(f"runtime cudaLaunchKernel {now}us {now + 5}us corr={i + 1}")
            lines.append(f"kernel k{i} {now + 8}us {now + 8 + duration}us corr={i + 1}")
        first = self.analyze("\n".join(lines))["findings"][0]
        self.assertEqual(first["rule"], "launch-bound")
        self.assertRegex(first["evidence"], "^99 launches .* 50.0 µs each. The work of 98 of them")

    def test_a_saving_is_also_given_for_a_step(self):
        first = self.analyze(loop([90000] + [6000] * 9))["findings"][0]
        self.assertAlmostEqual(first["step_saved_ns"], 6000000, delta=10000)
        self.assertAlmostEqual(first["step_share"], 6000 / 8011, places=2)

    def test_warm_up_does_not_blur_the_tables(self):
        trace = self.make_trace(loop([90000] + [500] * 9))
        answer = self.warpline_json("analyze", trace)
        steady = by(answer["steady_breakdown"], "category", "time_ns")
        self.assertEqual(sum(steady.values()), answer["steady_ns"])
        self.assertEqual(steady["compute"], 18000000)
        self.assertNotIn("cudaMalloc", by(answer["steady_critical_path"], "label", "path_ns"))
        start_up = by(answer["start_up_critical_path"], "label", "path_ns")
        self.assertEqual(sum(start_up.values()), answer["start_up_ns"])
        self.assertNotIn("Idle: start-up", self.warpline("analyze", trace).stdout)

    def test_nobody_is_sent_into_a_library_kernel(self):
        text = loop([5] * 10, kernel="nvjet_tst").replace("'update'", "'nvjet_tst'")
        verdict = self.analyze(text)["verdict"]
        self.assertIn("is a library's", verdict)
        self.assertNotIn("look into", verdict)

    def test_steps_by_ranges(self):
        answer = self.analyze(loop([90000, 500, 500, 500, 8000, 500, 500, 500]))
        self.assertEqual((answer["step_count"], answer["warm_up_step_count"]), (8, 1))
        self.assertEqual(answer["typical_step_ns"], 2511000)
        self.assertEqual(by(answer["slow_steps"], "step", "warm_up"), {1: True, 5: False})
        self.assertEqual(answer["slow_steps"][1]["difference"], "7.50 ms more in load batch")

    def test_steps_without_ranges(self):
        answer = self.analyze(loop([500] * 4 + [8000] + [500] * 5, ranges=False))
        self.assertEqual((answer["step_count"], answer["typical_step_ns"]), (9, 2511000))
        self.assertEqual([row["step"] for row in answer["slow_steps"]], [4])

    def test_a_short_loop_does_not_make_the_work_before_it_warm_up(self):
        heavy = (
            "runtime cudaLaunchKernel 100ms 100.002ms corr=900\nkernel solve 101ms 199ms corr=900"
        )
        text = loop([9000] + [500] * 9, ranges=False).replace("0 200ms", "0 100ms")
        answer = self.analyze(f"{text}\n{heavy}")
        self.assertEqual(answer["step_count"], 0)
        self.assertAlmostEqual(answer["start_up_ns"], 100000000, delta=10000)

    def test_declared_warm_up_is_no_finding(self):
        text = loop([0, 50000, 5], ranges=False) + "\nrange Warm-up 0 254ms"
        self.assertEqual(self.analyze(text)["findings"], [])

    def test_the_gaps_of_a_run_with_counters_are_not_the_programs(self):
        answer = self.analyze(loop([6000] * 10) + "\nproblem replayed-launches Replayed.")
        self.assertEqual(answer["findings"], [])
        self.assertIn("gaps are the profiler's", answer["verdict"])

    def test_scope_sets_the_baseline(self):
        answer = self.analyze(loop([700] * 10), "--range", "iteration 3")
        self.assertEqual(answer["baseline_ns"], 2711000)

    def test_without_gpu_work(self):
        self.assertIn("nothing to analyse", self.analyze("runtime cudaFree 0 1ms")["verdict"])

    def test_names_stay_text(self):
        trace = self.make_trace(loop([6000] * 5, kernel="\x1b[2J%s", load="\x1b]0;%n\x07"))
        self.assertNotIn("\x1b", self.warpline("analyze", trace).stdout)


def steps(*lines, count=10, period=10000):
    """Repeats lines, in which {0}, {1}… are microseconds into the step and {c} makes ids unique."""
    text = ["device 'NVIDIA H100' cc=9.0 sms=132"]
    for step in range(count):
        times = [f"{step * period + offset}us" for offset in range(period + 1)]
        text += [line.format(*times, c=step + 1) for line in lines]
    return "\n".join(text)


def launch(name, start, end, number=0):
    corr = f"corr={{c}}{number}"
    call = f"runtime cudaLaunchKernel {{{start - 5}}} {{{start - 3}}} {corr}"
    return f"{call}\nkernel '{name}' {{{start}}} {{{end}}} {corr}"


def copy(direction, start, end, memory, number):
    corr = f"corr={{c}}{number}"
    side = "from" if direction == "HtoD" else "to"
    call = f"runtime cudaMemcpy {{{start - 5}}} {{{end + 2}}} {corr}"
    return f"{call}\nmemcpy {direction} {{{start}}} {{{end}}} bytes=16MiB {side}={memory} {corr}"


class Rules(harness.TestCase):
    def analyze(self, text):
        path = self.make_trace(text)
        answer = self.warpline_json("analyze", path)
        path.unlink()
        return answer

    def first(self, text):
        return self.analyze(text)["findings"][0]

    def test_fp32_products_only_where_there_are_tensor_cores(self):
        text = steps(
            launch("ampere_sgemm_128x64_nn", 10, 9990), "runtime cudaDeviceSynchronize {8} {9995}"
        )
        first = self.first(text)
        self.assertEqual((first["rule"], first["saved_ns"]), ("no-tensor-cores", 79840000))
        for old, new in [("cc=9.0", "cc=6.0"), ("ampere_sgemm", "my_sgemm")]:
            self.assertEqual(self.analyze(text.replace(old, new))["findings"], [])

    def test_a_chain_of_element_wise_kernels_keeps_its_longest(self):
        name = "at::native::vectorized_elementwise_kernel"
        calls = [
            f"runtime cudaLaunchKernel {{{i}}} {{{i + 1}}} corr={{c}}{i}" for i in (0, 2, 4, 6)
        ]
        spans = [("product", 5, 5000), (name, 5000, 6000), (name, 6000, 9000), (name, 9000, 9990)]
        kernels = [
            f"kernel {n} {{{a}}} {{{b}}} corr={{c}}{2 * i}" for i, (n, a, b) in enumerate(spans)
        ]
        first = self.first(steps(*calls, *kernels, "runtime cudaDeviceSynchronize {8} {9995}"))
        self.assertEqual((first["rule"], first["saved_ns"]), ("unfused-kernels", 19900000))

    def test_round_trips_are_pointed_out_unless_the_host_had_time_for_the_data(self):
        lines = (
            copy("HtoD", 10, 2000, "pageable", 1),
            launch("k", 2010, 2100),
            copy("DtoH", 2110, 4100, "pageable", 2),
        )
        self.assertIn("keep it on the GPU", self.first(steps(*lines, period=4110))["advice"])
        self.assertNotIn("keep it on the GPU", self.first(steps(*lines, period=5500))["advice"])

    def test_slow_pinned_copies(self):
        first = self.first(steps(copy("HtoD", 10, 9900, "pinned", 1), launch("k", 9910, 9990)))
        self.assertEqual(first["rule"], "slow-copies")
        self.assertIn("1.70 GB/s", first["evidence"])

    def test_loading_in_every_step(self):
        first = self.first(
            steps(
                "driver cuModuleLoadData {0} {9000}",
                launch("k", 9010, 9990),
                "runtime cudaDeviceSynchronize {9008} {9995}",
            )
        )
        self.assertEqual(first["rule"], "late-loading")

    def test_host_work_before_uploads_is_input(self):
        first = self.first(steps(copy("HtoD", 8000, 8400, "pinned", 1), launch("k", 8410, 8500)))
        self.assertEqual(first["rule"], "host-bound")
        self.assertIn("next input", first["title"])

    def test_a_cost_of_start_up_is_marked(self):
        upload = copy("HtoD", 10, 9000, "pageable", 1).format(
            *[f"{i}us" for i in range(9003)], c=99
        )
        later = steps(launch("k", 9010, 9990), "runtime cudaDeviceSynchronize {9008} {9995}")
        findings = by(self.analyze(f"{later}\n{upload}")["findings"], "rule", "evidence")
        self.assertIn("paid once", findings["pageable-copy"])

    def test_a_cost_of_start_up_follows_those_of_the_steps(self):
        upload = "cudaMemcpy 0 200ms corr=999\n"
        upload += "memcpy HtoD 5us 199995us bytes=64MiB from=pageable corr=999"
        text = loop([1000] * 10).replace("cudaMalloc 0 200ms", upload)
        first, last = self.analyze(text)["findings"]
        self.assertEqual((first["rule"], last["rule"]), ("needless-sync", "pageable-copy"))
        self.assertGreater(last["saved_ns"], first["saved_ns"])

    def test_pinning_is_not_advised_where_it_costs_more_than_it_saves(self):
        download = "runtime cudaMemcpy 30ms 32ms corr=999\n"
        download += "memcpy DtoH 30005us 31995us bytes=16MiB to=pageable corr=999"
        work = steps(launch("k", 10, 2990), "runtime cudaDeviceSynchronize {8} {2995}", period=3000)
        self.assertEqual(self.analyze(f"{work}\n{download}")["findings"], [])

    def test_a_run_without_findings_is_not_called_fast(self):
        for lines, words in [
            (
                "runtime cudaLaunchKernel 0 2us corr=1\nkernel k 5us 9us corr=1\nrange all 0 2s",
                "worked for only 4.00 µs.*after the GPU's last work",
            ),
            (
                "runtime cudaLaunchKernel 0 2us corr=1\nkernel k 5us 2ms corr=1\nruntime cudaLaunchKernel 3us 5us corr=2\nkernel k 50ms 51ms corr=2",
                "48.0 ms, launched work waited",
            ),
            ("kernel k 0 1ms\nkernel k 9ms 10ms", "idle for 80.0%.*lacks the API calls"),
        ]:
            with self.subTest(words):
                self.assertRegex(self.analyze(lines)["verdict"], words)


class WhatIf(harness.TestCase):
    def test_says_what_holds_the_run_up(self):
        trace = self.make_trace("""
            runtime cudaLaunchKernel 0 2us corr=1
            runtime cudaLaunchKernel 3us 5us corr=2
            kernel a 5us 1005us corr=1 stream=13
            kernel b 8us 908us corr=2 stream=14
            runtime cudaDeviceSynchronize 6us 1010us""")
        answer = self.warpline_json("whatif", trace, "--kernel", "a=0.5")
        self.assertEqual(answer["saved_ns"], 97000)
        self.assertIn("Stream 14 holds it up", answer["explanation"])

    def test_says_when_the_part_has_none_of_the_events(self):
        trace = self.make_trace(loop([5] * 3) + "\nruntime cudaFree 300ms 301ms")
        answer = self.warpline_json("whatif", trace, "--from", "300ms", "--kernel", "step=0.5")
        self.assertIn("None of those events", answer["explanation"])

    def test_copies_and_several_changes(self):
        trace = self.make_trace("memcpy HtoD 0 1ms bytes=1MiB\nkernel a 1ms 2ms\nkernel b 2ms 3ms")
        options = ["--copy", "htod=0.25", "--kernel", "a=0", "b=2"]
        self.assertEqual(self.warpline_json("whatif", trace, *options)["predicted_ns"], 2250000)

    def test_mistakes_name_their_fix(self):
        trace = self.make_trace(loop([5] * 3))
        for options, words in [
            (["--kernel", "step"], "NAME=FACTOR"),
            (["--kernel", "step=-1"], "0.5 means half"),
            (["--kernel", "step=nan"], "NAME=FACTOR"),
            (["--kernel", "updat=2"], "update"),
            (["--remove", "cudaMaloc"], "cudaMalloc"),
            (["--copy", "HtoD=1"], "no copies"),
        ]:
            with self.subTest(options):
                self.assertIn(words, self.warpline("whatif", trace, *options, status=2).stderr)

    def test_the_reason_is_neither_start_up_nor_the_old_wait(self):
        trace = self.make_trace(
            """runtime cudaMalloc 0 20ms
            runtime cudaLaunchKernel 20000us 20002us corr=1
            runtime cudaLaunchKernel 20003us 20005us corr=2
            kernel solve 20005us 24005us corr=1 stream=7
            kernel aside 20008us 21008us corr=2 stream=8
            runtime cudaDeviceSynchronize 20006us 24009us""",
            "fork.warp",
        )
        answer = self.warpline_json("whatif", trace, "--kernel", "solve=0.1")
        self.assertIn("other work in Stream 8", answer["explanation"])


harness.main()
