"""Lets programs and libraries from Debian 12 load on glibc 2.34, as on RHEL 9.

Only two functions tie them to a later one: hypot(), which every glibc has in an older version, and
arc4random_buf(), which glibc-compat.c supplies. A library that needs anything else stays as it is.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

FLOOR = (2, 34)
COMPAT_LIBRARY = "libwarpline-compat.so"
ALWAYS_THERE = {"hypot"}
IN_COMPAT_LIBRARY = {"arc4random_buf"}

# An Elf64_Vernaux starts with the version's hash, flags, index and name.
VERNAUX = struct.Struct("<IHHI")


def run(*command: str | Path) -> str:
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env={"PATH": "/usr/bin:/bin"}
    ).stdout


def is_too_new(version: str) -> bool:
    return tuple(map(int, version.split("."))) > FLOOR


def list_new_symbols(library: Path) -> set[str]:
    needs = re.findall(r"UND (\w+)@GLIBC_([\d.]+)", run("readelf", "-W", "--dyn-syms", library))
    return {symbol for symbol, version in needs if is_too_new(version)}


def rename_new_versions(library: Path) -> None:
    """The loader demands every version that a library lists, used or not. So each new one is
    overwritten with an old one of the same file."""
    section = run("readelf", "-W", "--version-info", library).split("Version needs section")[1]
    start = int(section.split("Offset: ")[1].split()[0], 16)
    data = bytearray(library.read_bytes())

    for needs in section.split("File: ")[1:]:
        entries = re.findall(r"0x([0-9a-f]+): +Name: GLIBC_([\d.]+)", needs)
        old = [start + int(at, 16) for at, version in entries if not is_too_new(version)]
        for new in [start + int(at, 16) for at, version in entries if is_too_new(version)]:
            old_hash, _, _, old_name = VERNAUX.unpack_from(data, old[0])
            _, flags, index, _ = VERNAUX.unpack_from(data, new)
            VERNAUX.pack_into(data, new, old_hash, flags, index, old_name)
    library.write_bytes(data)


def lower(library: Path) -> None:
    symbols = list_new_symbols(library)
    if not symbols or not symbols <= ALWAYS_THERE | IN_COMPAT_LIBRARY:
        return
    rename_new_versions(library)
    for symbol in symbols:
        run("patchelf", "--clear-symbol-version", symbol, library)
    if symbols & IN_COMPAT_LIBRARY:
        run("patchelf", "--add-needed", COMPAT_LIBRARY, library)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        lower(Path(argument))
