"""Compares Warpline's predictions with what structures.cu and faults.cu then measured.

usage: accuracy.py WARPLINE TRACE...

Prints the tables of docs/performance.md. A trace may be in any format that Warpline reads.
"""

import json
import subprocess
import sys
from dataclasses import dataclass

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
    baseline_ns: int
    rules_before: list
    rules_after: list
    estimated_ns: int
    measured_ns: int

    @property
    def error(self):
        return self.estimated_ns / self.measured_ns - 1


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

    def advise(self, rule):
        before, after = (self.ask("analyze", "--range", f"{rule} {w}") for w in ("before", "after"))
        return Advice(
            before["baseline_ns"],
            [finding["rule"] for finding in before["findings"]],
            [finding["rule"] for finding in after["findings"]],
            sum(finding["saved_ns"] for finding in before["findings"] if finding["rule"] == rule),
            before["baseline_ns"] - after["baseline_ns"],
        )


def print_predictions(recording):
    print("| Program | Factor | Before, ms | Predicted | Measured | Error, of before |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in (case for case in FACTORS if case in recording.cases):
        got = recording.predict(case)
        times = " | ".join(
            f"{ns / 1e6:.2f}" for ns in (got.baseline_ns, got.predicted_ns, got.measured_ns)
        )
        print(f"| {case} | {FACTORS[case]:g} | {times} | {got.error:+.1%} |")


def print_advice(recording):
    print("| Planted fault | Found | After the fix | Before, ms | Estimated | Saved | Error |")
    print("|---|---|---|--:|--:|--:|--:|")
    for rule in sorted(recording.cases):
        got = recording.advise(rule)
        found = " | ".join(", ".join(x) or "nothing" for x in (got.rules_before, got.rules_after))
        times = " | ".join(
            f"{ns / 1e6:.2f}" for ns in (got.baseline_ns, got.estimated_ns, got.measured_ns)
        )
        print(f"| {rule} | {found} | {times} | {got.error:+.0%} |")


if __name__ == "__main__":
    for trace in sys.argv[2:]:
        opened = Recording(sys.argv[1], trace)
        (print_predictions if "serial" in opened.cases else print_advice)(opened)
        print()
