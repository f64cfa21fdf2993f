#!/usr/bin/env python3
"""Print id-tables.inc, the names behind the numbers in nvprof's files.

usage: make-id-tables.py CUPTI_INCLUDE_DIR LIBCUPTI_12

Call names come from the headers of any CUPTI. Metrics and events come from the library of
CUPTI 12, the last that knows them; it needs no GPU.
"""

import ctypes
import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

KINDS = ["DOUBLE", "UINT64", "PERCENT", "THROUGHPUT", "INT64", "LEVEL"]
ATTRIBUTE_NAME = 0
ATTRIBUTE_LABEL = 1
ATTRIBUTE_VALUE_KIND = 4
# CUPTI still names these, but no longer lists them.
KEPLER_EVENTS = range(1, 0x10000)
Counters = dict[tuple[str, str, str], set[int]]


def print_calls(include: Path, api: str) -> None:
    header = (include / f"cupti_{api}_cbid.h").read_text()
    pairs = re.findall(r"_TRACE_CBID_(\w*cu\w+)\s*=\s*(\d+)", header)
    names = {int(number): re.sub(r"_v\d+(?=_|$)", "", name) for name, number in pairs}
    cells = [f'"{names[i]}",' if i in names else "NULL," for i in range(max(names) + 1)]
    print(f"\nstatic const char *const {api}_calls[] = {{")
    print(textwrap.fill(" ".join(cells), 100, initial_indent="  ", subsequent_indent="  "))
    print("};")


def enumerate_ids(function: Any, *owner: int) -> list[int]:
    ids = (ctypes.c_uint32 * 8192)()
    size = ctypes.c_size_t(ctypes.sizeof(ids))
    if function(*owner, ctypes.byref(size), ids) != 0:
        return []
    return [number for number in ids[: size.value // 4] if number]


def get_attribute(function: Any, number: int, attribute: int) -> bytes:
    value = ctypes.create_string_buffer(256)
    size = ctypes.c_size_t(len(value))
    function(ctypes.c_uint32(number), attribute, ctypes.byref(size), value)
    return value.value


def print_counters(table: str, counters: Counters) -> None:
    print(f"\nstatic const Counter {table}[] = {{")
    for (name, kind, label), ids in sorted(counters.items()):
        numbers = ", ".join(hex(i) if i > 0xFFFF else str(i) for i in sorted(ids))
        end = "," if label else " },"
        row = f'{{ "{name}", WPL_NVPROF_{kind}, {{ {numbers} }}{end}'
        print(textwrap.fill(row, 100, initial_indent="  ", subsequent_indent="    "))
        if label:
            print(f'    "{label}" }},')
    print("};")


def main(include: str, library: str) -> None:
    cupti = ctypes.CDLL(library)
    metrics: Counters = defaultdict(set)
    events: Counters = defaultdict(set)
    for number in enumerate_ids(cupti.cuptiEnumMetrics):
        name = get_attribute(cupti.cuptiMetricGetAttribute, number, ATTRIBUTE_NAME)
        kind = get_attribute(cupti.cuptiMetricGetAttribute, number, ATTRIBUTE_VALUE_KIND)
        label = get_attribute(cupti.cuptiMetricGetAttribute, number, ATTRIBUTE_LABEL)
        metrics[name.decode(), KINDS[int.from_bytes(kind, "little")], label.decode()].add(number)
    event_ids = list(KEPLER_EVENTS)
    for domain in enumerate_ids(cupti.cuptiEnumEventDomains):
        event_ids += enumerate_ids(cupti.cuptiEventDomainEnumEvents, domain)
    for number in event_ids:
        if name := get_attribute(cupti.cuptiEventGetAttribute, number, ATTRIBUTE_NAME):
            events[name.decode(), "UINT64", ""].add(number)

    print("/* Made by make-id-tables.py. */")
    print_calls(Path(include), "runtime")
    print_calls(Path(include), "driver")
    print_counters("metrics", metrics)
    print_counters("events", events)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
