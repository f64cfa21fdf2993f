"""Compares Warpline's predictions with what the programs in this folder then measured.

usage: accuracy.py WARPLINE [TRACE...]

Prints a row for each case of the traces, which may be in any format that Warpline reads. Without
traces, it prints the tables of docs/performance.md from the fixtures.
"""

import json
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"

# By how much structures.cu changes the time of the kernel "changed".
FACTORS = {
    "serial": 200 / 400,
    "fork-join": 250 / 1000,
    "fork-join-hidden": 200 / 400,
    "fork-join-slower": 1000 / 400,
    "pipeline": 200 / 800,
    "host-bound": 200 / 400,
    "host-bound-slower": 800 / 400,
    "default-stream": 300 / 600,
    "graph": 250 / 1000,
    "graph-hidden": 200 / 400,
    "copies-overlap": 200 / 800,
    "blocking-calls": 1200 / 600,
    "full-queue": 20 / 40,
    "event-wait": 200 / 800,
    "polling": 300 / 600,
    "polling-late": 200 / 800,
    "polling-event": 300 / 600,
    "polling-event-slower": 900 / 600,
    "one-query": 300 / 600,
    "two-threads": 400 / 800,
    "shared-sms": 400 / 800,
}


@dataclass
class Prediction:
    baseline_ns: int
    predicted_ns: int
    measured_ns: int

    @property
    def error(self):
        return (self.predicted_ns - self.measured_ns) / self.baseline_ns


@dataclass
class Advice:
    rule: str
    baseline_ns: int
    rules_before: list
    rules_after: list
    estimated_ns: int
    measured_ns: int

    @property
    def error(self):
        return self.estimated_ns / self.measured_ns - 1

    @property
    def is_worth_fixing(self):
        return self.measured_ns >= self.baseline_ns / 20

    @property
    def is_right(self):
        if not self.is_worth_fixing:
            return self.rule not in self.rules_before
        is_named = self.rules_before[:1] == [self.rule] and self.rule not in self.rules_after
        return is_named and abs(self.error) < 1 / 3


def compare_reports(rule, before, after, span):
    return Advice(
        rule,
        before[span],
        [finding["rule"] for finding in before["findings"]],
        [finding["rule"] for finding in after["findings"]],
        sum(finding["saved_ns"] for finding in before["findings"] if finding["rule"] == rule),
        before[span] - after[span],
    )


class Recording:
    def __init__(self, warpline, path):
        self.warpline, self.path = warpline, path
        self.ranges = {row["name"]: row["total_ns"] for row in self.ask("summary")["ranges"]}
        self.cases = [name[: -len(" after")] for name in self.ranges if name.endswith(" after")]

    def ask(self, command, *options):
        words = [self.warpline, command, self.path, "--json", *options]
        return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)

    def predict(self, case):
        change = f"changed={FACTORS[case]}"
        answer = self.ask("whatif", "--range", f"{case} before", "--kernel", change)
        return Prediction(
            answer["baseline_ns"], answer["predicted_ns"], self.ranges[f"{case} after"]
        )

    def advise(self, case):
        before, after = (self.ask("analyze", "--range", f"{case} {w}") for w in ("before", "after"))
        return compare_reports(case.partition(":")[0], before, after, "baseline_ns")


def advise_on_all(warpline, paths):
    recordings = [Recording(warpline, path) for path in paths]
    return {case: recording.advise(case) for recording in recordings for case in recording.cases}


def advise_on_faults(warpline):
    """A straggler and its fix are two jobs of tests/gpu/programs/ranks.cu."""
    names = "faults.warp", "faults-pytorch.warp", "kernels.warp"
    cases = advise_on_all(warpline, [FIXTURES / "advice" / name for name in names])
    host, kernel, balanced = (
        Recording(warpline, FIXTURES / "ranks" / f"mpi-{job}").ask("analyze")
        for job in ("host", "kernel", "none")
    )
    for case, job in ("straggler", host), ("straggler: in a kernel", kernel):
        cases[case] = compare_reports("straggler", job, balanced, "steady_ns")
    return cases


def advise_on_degrees(warpline):
    return advise_on_all(warpline, sorted(FIXTURES.glob("advice/degrees/*")))


def advise_on_brief_kernels(warpline, path=FIXTURES / "advice" / "brief.warp.gz"):
    """From the kernel page, and for one launch: findings leave out kernels that are this short."""
    recording = Recording(warpline, path)
    cases = {}
    for kernel in recording.ask("summary")["kernels"]:
        if match := re.search(r"(\w+)<(\d+), false>", kernel["name"]):
            names = kernel["name"], kernel["name"].replace("false", "true")
            before, after = (recording.ask("kernel", name) for name in names)
            rule = match[1].replace("_", "-")
            cases[f"{rule}: 2^{match[2]}"] = Advice(
                rule,
                before["mean_ns"],
                *([fault["rule"] for fault in page["faults"]] for page in (before, after)),
                before["mean_ns"] * max((f["estimated_gain"] for f in before["faults"]), default=0),
                before["mean_ns"] - after["mean_ns"],
            )
    return cases


def print_predictions(recording):
    print("| Program | Factor | Before, ms | Predicted | Measured | Error, of before |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in (case for case in FACTORS if case in recording.cases):
        got = recording.predict(case)
        times = " | ".join(
            f"{ns / 1e6:.2f}" for ns in (got.baseline_ns, got.predicted_ns, got.measured_ns)
        )
        print(f"| {case} | {FACTORS[case]:g} | {times} | {got.error:+.1%} |")


def print_advice(cases):
    print("| Planted fault | Found | After the fix | Before, ms | Estimated | Saved | Error |")
    print("|---|---|---|--:|--:|--:|--:|")
    for case, got in sorted(cases.items()):
        found = " | ".join(", ".join(x) or "nothing" for x in (got.rules_before, got.rules_after))
        times = " | ".join(
            f"{ns / 1e6:.2f}" for ns in (got.baseline_ns, got.estimated_ns, got.measured_ns)
        )
        print(f"| {case} | {found} | {times} | {got.error:+.0%} |")


def print_degrees(cases):
    print("| Rule | Cases | Measured savings | Right | Median error of those found |")
    print("|---|--:|--:|--:|--:|")
    for rule in sorted({got.rule for got in cases.values()}):
        group = [got for got in cases.values() if got.rule == rule]
        shares = [got.measured_ns / got.baseline_ns for got in group]
        error = statistics.median(abs(got.error) for got in group if got.estimated_ns)
        n_right = sum(got.is_right for got in group)
        savings = f"{min(shares):.0%} to {max(shares):.0%}"
        print(f"| {rule} | {len(group)} | {savings} | {n_right} | {error:.0%} |")
    print()
    print_advice({case: got for case, got in cases.items() if not got.is_right})


def print_brief_kernels(cases):
    print("| Kernel | Takes, µs | Measured savings | Error of the first estimate |")
    print("|---|--:|--:|--:|")
    for rule in sorted({got.rule for got in cases.values()}):
        group = [got for got in cases.values() if got.rule == rule]
        columns = (
            ("{:.1f}", [got.baseline_ns / 1e3 for got in group]),
            ("{:.0%}", [got.measured_ns / got.baseline_ns for got in group]),
            ("{:+.0%}", [got.error for got in group]),
        )
        spans = (f"{form} to {form}".format(min(of), max(of)) for form, of in columns)
        print(f"| {rule} | {' | '.join(spans)} |")


def main(warpline, *traces):
    for trace in traces or [FIXTURES / "advice" / "structures.warp"]:
        opened = Recording(warpline, trace)
        if "serial" in opened.cases:
            print_predictions(opened)
        else:
            print_advice(advise_on_all(warpline, [trace]))
        print()
    if not traces:
        print_advice(advise_on_faults(warpline))
        print()
        print_degrees(advise_on_degrees(warpline))
        print()
        print_brief_kernels(advise_on_brief_kernels(warpline))


if __name__ == "__main__":
    main(*sys.argv[1:])
