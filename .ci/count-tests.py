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
from enum import IntEnum
from pathlib import Path

TAP_CASE = re.compile(r"^(not )?ok\b *(\d*)(.*)$", re.MULTILINE)
TAP_SKIP = re.compile(r"#\s*(skip|todo)", re.IGNORECASE)


class Outcome(IntEnum):
    SKIPPED = 0
    PASSED = 1
    FAILED = 2


def read_program(result: str, output: str) -> dict[str, Outcome]:
    cases = {}
    for index, (negation, number, rest) in enumerate(TAP_CASE.findall(output), start=1):
        outcome = Outcome.FAILED if negation else Outcome.PASSED
        cases[number or str(index)] = Outcome.SKIPPED if TAP_SKIP.search(rest) else outcome

    if result not in ("OK", "SKIP") and Outcome.FAILED not in cases.values():
        cases["program"] = Outcome.FAILED
    elif not cases:
        cases["program"] = Outcome.PASSED if result == "OK" else Outcome.SKIPPED
    return cases


def read_log(path: Path) -> Iterator[tuple[str, Outcome]]:
    lines = path.read_bytes().splitlines() if path.exists() else []
    if lines and path.suffix == ".tap":
        result = "OK" if lines[-1].startswith(b"1..") else "ERROR"
        for case, outcome in read_program(result, path.read_text(errors="replace")).items():
            yield f"{path} {case}", outcome
        return
    if not lines:
        print(f"No test ran: {path} is missing or empty.", file=sys.stderr)
        yield str(path), Outcome.FAILED
    for line in lines:
        program = json.loads(line)
        for case, outcome in read_program(program["result"], program.get("stdout") or "").items():
            yield f"{program['name']} {case}", outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path, help="testlog.json files, or .tap output")
    parser.add_argument("--failed", type=int, default=0, help="failures to add, such as lint")
    arguments = parser.parse_args()

    cases: dict[str, Outcome] = {}
    for log in arguments.logs:
        for name, outcome in read_log(log):
            cases[name] = max(outcome, cases.get(name, outcome))

    counts = Counter(cases.values())
    failed = counts[Outcome.FAILED] + arguments.failed
    print(f"{counts[Outcome.PASSED]} passed, {failed} failed, {counts[Outcome.SKIPPED]} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
