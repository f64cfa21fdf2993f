"""capture.py LIBCUPTI OUTPUT.gz [OPTION…] -- COMMAND…: records what the real CUPTI says while
COMMAND runs, as a fixture for tests/collector/test_replay.py."""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import gpu
import harness

library, output, *arguments = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    script = Path(folder) / "script"
    spy = gpu.PROGRAMS / "libspy-cupti.so"
    subprocess.run(
        [harness.WARPLINE, "record", "-o", Path(folder) / "run.warp", "--cupti", spy, *arguments],
        env=os.environ | {"SPY_CUPTI": library, "SPY_SCRIPT": str(script)},
        check=True,
    )
    Path(output).write_bytes(gzip.compress(script.read_bytes(), mtime=0))
