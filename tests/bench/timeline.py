"""Times the real window on a private X server: start-up, the first picture, and frames.

timeline.py BENCH_TIMELINE MAKE_SYNTHETIC [TRACE | N_EVENTS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "ui"))
from screen import Screen

SIZE = (1920, 1080)


def run(program, screen, home, *arguments):
    settings = home / ".config/warpline/window.ini"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(f"[Window]\nwindow-width={SIZE[0]}\nwindow-height={SIZE[1]}\n")
    environment = {
        **{
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("XDG_", "WAYLAND_"))
        },
        "HOME": str(home),
        "XDG_RUNTIME_DIR": str(home),
        "DISPLAY": screen.display,
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        "GSETTINGS_BACKEND": "memory",
        "GTK_A11Y": "none",
        "BENCH_LAUNCH_US": str(time.monotonic_ns() // 1000),
    }
    subprocess.run([program, *arguments], env=environment, check=True)


def main(program, make_synthetic, source="100000000"):
    with tempfile.TemporaryDirectory(prefix="warpline-bench-") as folder:
        home = Path(folder)
        trace = Path(source).resolve()
        if source.isdigit():
            trace = home / "synthetic.warp"
            subprocess.run([make_synthetic, trace, source], check=True)
        screen = Screen(folder, SIZE)
        try:
            run(program, screen, home)
            run(program, screen, home, trace)
        finally:
            screen.close()


main(*sys.argv[1:])
