"""Counts the TAP cases in Meson's test logs, and fails unless all passed or were skipped.

A case that is in several logs counts once, and as failed if it failed in any. A program that
crashes or times out counts as one more failure, and so does a missing log.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

TAP_CASE = re.compile(r"^(not )?ok\b *(\d*)(.*)$", re.MULTILINE)
TAP_SKIP = re.compile(r"#\s*(skip|todo)", re.IGNORECASE)


class Outcome(IntEnum):
    SKIPPED = 0
    PASSED = 1
    FAILED = 2


@dataclass(order=True)
class Case:
    outcome: Outcome
    title: str = ""


def read_program(result: str, output: str) -> dict[str, Case]:
    cases = {}
    for index, (negation, number, rest) in enumerate(TAP_CASE.findall(output), start=1):
        outcome = Outcome.FAILED if negation else Outcome.PASSED
        outcome = Outcome.SKIPPED if TAP_SKIP.search(rest) else outcome
        cases[number or str(index)] = Case(outcome, rest.strip())

    if result not in ("OK", "SKIP") and all(c.outcome != Outcome.FAILED for c in cases.values()):
        cases["program"] = Case(Outcome.FAILED, result)
    elif not cases:
        cases["program"] = Case(Outcome.PASSED if result == "OK" else Outcome.SKIPPED)
    return cases


def read_log(path: Path) -> Iterator[tuple[str, Case]]:
    lines = path.read_bytes().splitlines() if path.exists() else []
    if lines and path.suffix == ".tap":
        result = "OK" if lines[-1].startswith(b"1..") else "ERROR"
        for number, case in read_program(result, path.read_text(errors="replace")).items():
            yield f"{path} {number}", case
        return
    if not lines:
        print(f"No test ran: {path} is missing or empty.", file=sys.stderr)
        yield str(path), Case(Outcome.FAILED)
    for line in lines:
        program = json.loads(line)
        for number, case in read_program(program["result"], program.get("stdout") or "").items():
            yield f"{program['name']} {number}", case


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path, help="testlog.json files, or .tap output")
    parser.add_argument("--failed", type=int, default=0, help="failures to add, such as lint")
    parser.add_argument("--skipped", type=int, default=0, help="skipped steps to add")
    parser.add_argument("--list", action="store_true", help="name the cases that did not pass")
    arguments = parser.parse_args()

    cases: dict[str, Case] = {}
    for log in arguments.logs:
        for name, case in read_log(log):
            cases[name] = max(case, cases.get(name, case))

    for name, case in sorted(cases.items(), key=lambda item: item[1].outcome):
        if arguments.list and case.outcome != Outcome.PASSED:
            print(f"{case.outcome.name.lower()}: {name} {case.title}")

    counts = Counter(case.outcome for case in cases.values())
    failed = counts[Outcome.FAILED] + arguments.failed
    skipped = counts[Outcome.SKIPPED] + arguments.skipped
    print(f"{counts[Outcome.PASSED]} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
