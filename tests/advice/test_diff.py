"""What `diff` says, and when its gate fails."""

import csv
import random

import harness

RUNS = harness.FIXTURES / "diff"
SEEDS = range(12)


def make_run(seed, *, steps=40, gemm=1.0, host=1.0, launches=4, name="gemm"):
    """A loop as real runs have it: a cold start, mixed sizes, jitter, stalls, and clocks and a host
    that differ a little from run to run."""
    rng = random.Random(seed)
    clock, load = rng.uniform(0.99, 1.01), rng.uniform(0.92, 1.08)
    now, corr = rng.randrange(200, 900) * 10**6, 0
    lines = [f"range init 0 {now}"]
    for step in range(steps):
        start = now
        now += int(400_000 * host * load * rng.lognormvariate(0, 0.1))
        lines.append(f"range load {start} {now}")
        work = [(name, 50_000 * 2 ** (i % 4) * gemm) for i in range(launches)]
        for kernel, usual in [*work, ("reduce", 100_000), ("tiny", rng.uniform(1200, 1600))]:
            factor = 6 if step == 0 or rng.random() < 0.004 else 1
            end = now + 5000 + int(usual * clock * factor * rng.gauss(1, 0.03))
            corr += 1
            lines.append(f"runtime cudaLaunchKernel {now} {now + 3000} corr={corr}")
            lines.append(f"kernel '{kernel}' {now + 5000} {end} corr={corr}")
            now = end
        lines.append(f"range 'step {step}' {start} {now}")
    return "\n".join(lines)


def verdicts(rows, key="label"):
    return {row[key]: row["verdict"] for row in rows}


class Case(harness.TestCase):
    def write(self, before, after):
        for path in self.dir.glob("*.warp"):
            path.unlink()
        return self.make_trace(before, "a.warp"), self.make_trace(after, "b.warp")

    def gate(self, before, after, status, limit="5%"):
        answer = self.warpline_json(
            "diff", *self.write(before, after), "--fail-above", limit, status=status
        )
        self.assertEqual(answer["passed"], status == 0)
        return answer

    def failures(self, before, after):
        return set(verdicts(self.gate(before, after, 1)["regressions"]))


class Seeded(Case):
    def test_two_runs_of_one_program_pass(self):
        for seed in SEEDS:
            for steps in (1, 5, 40):
                with self.subTest(seed=seed, steps=steps):
                    self.gate(make_run(seed, steps=steps), make_run(seed + 100, steps=steps), 0)

    def test_a_slower_kernel_fails_and_is_named(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                failures = self.failures(make_run(seed), make_run(seed + 100, gemm=1.2))
                self.assertIn("gemm", failures)
                self.assertFalse(failures & {"reduce", "tiny", "load", "init"})

    def test_slower_host_work_fails(self):
        for seed in SEEDS[:4]:
            with self.subTest(seed=seed):
                failures = self.failures(make_run(seed), make_run(seed + 100, host=2.5))
                self.assertLessEqual({"load", "A typical step"}, failures)
                self.assertNotIn("All kernels", failures)

    def test_the_limit_and_the_direction_count(self):
        usual, slower = make_run(1), make_run(2, gemm=1.2)
        self.gate(usual, slower, 0, limit="30%")
        self.assertEqual(verdicts(self.gate(slower, usual, 0)["changes"])["gemm"], "faster")

    def test_more_launches_fail_by_the_total(self):
        failures = self.failures(make_run(1), make_run(2, launches=8))
        self.assertIn("All kernels", failures)
        self.assertNotIn("gemm", failures)

    def test_a_renamed_kernel_is_judged_by_the_total(self):
        changes = verdicts(self.gate(make_run(1), make_run(2, name="gemm2"), 0)["changes"])
        self.assertEqual((changes["gemm"], changes["gemm2"]), ("gone", "new"))
        self.assertIn("All kernels", self.failures(make_run(1), make_run(2, name="x", gemm=1.5)))


class Small(Case):
    def test_one_launch_needs_a_clear_difference(self):
        self.gate("kernel axpy 0 1000us", "kernel axpy 0 1070us", 0)
        self.assertIn("axpy", self.failures("kernel axpy 0 1000us", "kernel axpy 0 1200us"))

    def test_one_stall_is_unclear(self):
        usual = "\n".join(f"kernel axpy {i}ms {i * 1000 + 100}us" for i in range(19))
        answer = self.gate(f"{usual}\nkernel axpy 20ms 20100us", f"{usual}\nkernel axpy 20ms 1s", 0)
        self.assertEqual(verdicts(answer["changes"]), {"axpy": "unclear"})
        self.assertRegex(answer["outcome"], "^All kernels took 980 ms .* may be chance")

    def test_a_slower_phase_fails_but_scattered_stalls_pass(self):
        def run(slow):
            ends = (i * 1000 + (900 if i in slow else 100) for i in range(160))
            return "\n".join(f"kernel axpy {i}ms {end}us" for i, end in enumerate(ends))

        for phase in (range(40), range(55, 120), range(80, 160)):
            with self.subTest(phase):
                self.assertLessEqual({"axpy", "All kernels"}, self.failures(run([]), run(phase)))
                changes = self.gate(run(phase), run([]), 0)["changes"]
                self.assertEqual(verdicts(changes), {"axpy": "faster"})
        self.gate(run([]), run(range(25)), 0)
        self.gate(run([]), run(range(5, 160, 30)), 0)
        self.gate(run(range(60)), run(range(100, 160)), 0)

    def test_no_factor_is_given_against_no_time(self):
        outcome = self.warpline_json("diff", *self.write("kernel k 1ms 1ms", "kernel k 1ms 2ms"))
        self.assertIn("nothing before", outcome["outcome"])

    def test_a_kernel_that_does_not_matter_is_told_but_passes(self):
        big = "kernel big 1ms 1s\n"
        answer = self.gate(big + "kernel small 0 100us", big + "kernel small 0 900us", 0)
        self.assertEqual(verdicts(answer["changes"]), {"small": "slower", "big": "noise"})
        self.assertEqual(answer["changes"][0]["change_ns"], 800_000)

    def test_a_run_without_work_does_not_pass(self):
        runs = self.write("kernel axpy 0 1ms", "runtime cudaMalloc 0 1ms")
        result = self.warpline("diff", *runs, "--fail-above", "5", status=2)
        self.assertIn("later run has no GPU work", result.stderr)
        self.assertIn("later run has no GPU work", self.warpline("diff", *runs).stdout)

    def test_unfair_comparisons_are_told(self):
        runs = self.write(
            "device A100\nkernel k 0 1ms",
            "device H100\nkernel k 0 1ms\nproblem dropped-records Lost. severity=loss",
        )
        problems = self.warpline_json("diff", *runs)["problems"]
        self.assertEqual([p["kind"] for p in problems], ["different-gpus", "dropped-records"])
        self.assertEqual(problems[1]["message"], "After: Lost.")

    def test_text_and_csv(self):
        runs = self.write("kernel =k 0 1ms", "kernel =k 0 2ms")
        self.assertRegex(self.warpline("diff", *runs).stdout, r"=k +Slower +\+1.00 ms +\+100%")
        text = self.warpline("diff", *runs, "--csv", "--table", "changes").stdout
        (row,) = csv.DictReader(text.splitlines())
        self.assertEqual((row["name"], row["change_ns"]), ("'=k", "1000000"))

    def test_mistakes(self):
        a, b = self.write("range x 0 2ms\nkernel k 0 1ms", "kernel k 0 1ms")
        for arguments, text in [
            ([a], "diff"),
            ([a, "missing.warp"], "missing.warp"),
            ([a, b, "--fail-above", "lots"], "not a percentage"),
            ([a, b, "--fail-above=-5%"], "--fail-above"),
            ([a, b, "--range", "x"], "b.warp"),
        ]:
            with self.subTest(arguments):
                self.assertIn(text, self.warpline("diff", *arguments, status=2).stderr)


class Recorded(harness.TestCase):
    def diff(self, *arguments, status):
        return self.warpline_json("diff", *arguments, "--fail-above", "5%", status=status)

    def test_two_runs_of_one_program_pass_either_way(self):
        runs = [RUNS / "streams-1.warp", RUNS / "streams-2.warp"]
        for order in (runs, runs[::-1]):
            self.assertRegex(self.diff(*order, status=0)["outcome"], "^Nothing changed")

    def test_a_fix_passes_and_undoing_it_fails(self):
        slow, fixed = RUNS / "heat-slow.warp", RUNS / "heat-fixed.warp"
        self.assertEqual(self.diff(slow, fixed, status=0)["changes"][0]["verdict"], "faster")
        answer = self.diff(fixed, slow, status=1)
        self.assertEqual(answer["regressions"][0]["label"], "squared_change")

    def test_only_the_changed_kernel_is_blamed(self):
        run = harness.FIXTURES / "advice" / "structures.warp"
        for case in ("serial", "fork-join", "pipeline", "graph", "full-queue", "two-threads"):
            with self.subTest(case):
                ranges = ["--range", f"{case} after", "--after-range", f"{case} before"]
                rows = self.diff(run, run, *ranges, status=1)["changes"]
                changed = [r for r in rows if r["kind"] == "kernel" and r["verdict"] != "noise"]
                self.assertEqual(verdicts(changed), {"changed": "slower"})


harness.main()
