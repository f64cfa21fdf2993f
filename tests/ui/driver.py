"""Drives the real warpline-gui on a private X server, in a private home folder.

    class Selection(driver.TestCase):
        def test_click_selects(self):
            gui = self.start(self.make_trace("kernel saxpy 0 10us"))
            gui.click(type="WplTimeline", at=(300, 80))
            gui.wait(lambda: gui.document("selected-name") == "saxpy")

    harness.main()

Input is real X events. Reading goes through probe/probe.c, which describes the visible widgets and
returns any GObject property. Every look-up waits for its condition, so tests never sleep.
Each input and each look-up first waits until the window has acted on the input before it, so a key
cannot overtake the dialog or the menu that it is meant for, however busy the machine is.

A query is any of: type (exact), name (widget name or builder id), text, contains, tooltip,
css (a class), and sensitive or focused. A wait that fails leaves a screenshot in the build folder.
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import harness
from harness import BUILD
from screen import Screen

PATIENCE_S = float(os.environ.get("WARPLINE_TEST_PATIENCE_S", "60"))
POLL_S = 0.03
FRAME_POLL_S = 0.005
DOUBLE_CLICK_MS = 400

records = unittest.skipUnless(harness.INJECT.exists(), "needs the CUDA Toolkit to build")


class Widget:
    """A widget as it was when found; get() reads its present state."""

    def __init__(self, gui, description, parent=None):
        self.gui = gui
        self.parent = parent
        self.xid = None
        self.__dict__.update(description)
        self.children = [Widget(gui, child, self) for child in description["children"]]

    def __repr__(self):
        return f"<{self.type} {self.name or ''} {self.texts()[:3]} at {self.x},{self.y}>"

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def texts(self):
        return [widget.text for widget in self.walk() if widget.text]

    def matches(self, contains=None, css=None, **exact):
        return (
            (contains is None or contains in (self.text or ""))
            and (css is None or css in self.classes)
            and all(getattr(self, key) == value for key, value in exact.items())
        )

    def ancestor(self, **query):
        return self if self.matches(**query) else self.parent and self.parent.ancestor(**query)

    def get(self, path):
        """A property, or through dots a property of a property: "document.title"."""
        value = self.gui.ask(f"get {self.id} {path}")
        if value == {"error": "no such property"}:
            raise AttributeError(f"{self.type} has no property {path}")
        return value

    def film(self):
        """The widget as it was in each frame since the last call."""
        return [Widget(self.gui, frame) for frame in self.gui.ask(f"film {self.id}")]

    def point(self, at=None):
        x, y = at or (self.width / 2, self.height / 2)
        return round(self.x + x), round(self.y + y)


class Gui:
    """A context manager. `home` is also the program's working directory."""

    def __init__(
        self, *arguments, size=(1280, 720), dark=False, scale=1, env=None, home=None, screen=Screen
    ):
        self._scratch = tempfile.TemporaryDirectory(prefix="warpline-ui-")
        self.home = Path(home or Path(self._scratch.name) / "home")
        self.home.mkdir(parents=True, exist_ok=True)
        self.screen = screen(self._scratch.name, (size[0] * scale, size[1] * scale))
        self._log = Path(self._scratch.name) / "log"
        ours, theirs = socket.socketpair()
        ours.settimeout(PATIENCE_S)
        self._probe = ours.makefile("rw", encoding="utf-8")
        ours.close()
        self._is_behind = False
        self._on_top = None
        self.env = self._environment(dark, scale) | {k: str(v) for k, v in (env or {}).items()}
        with theirs, open(self._log, "wb") as log:
            self.process = subprocess.Popen(
                [harness.GUI, *arguments],
                env=self.env | {"WARPLINE_PROBE_FD": str(theirs.fileno())},
                cwd=self.home,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _environment(self, dark, scale):
        inherited = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("XDG_", "GTK_", "GDK_", "GSK_", "WAYLAND_", "LC_", "LANG"))
        }
        return inherited | {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": self._scratch.name,
            "DISPLAY": self.screen.display,
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "LC_ALL": "C.UTF-8",
            "ADW_DEBUG_COLOR_SCHEME": "prefer-dark" if dark else "default",
            # GLib and GTK leak in g_malloc(), where no suppression can tell their leaks from ours.
            "ASAN_OPTIONS": "detect_leaks=0",
            "G_DEBUG": "fatal-criticals",
            "GDK_SCALE": str(scale),
            "GIO_EXTRA_MODULES": str(BUILD / "tests/ui/probe"),
            "GIO_USE_VFS": "local",
            "GSETTINGS_BACKEND": "memory",
            "GTK_A11Y": "test",
        }

    def __enter__(self):
        try:
            self.resize(*self.screen.size)
        except BaseException:
            self._clean_up()
            raise
        return self

    def __exit__(self, *failure):
        try:
            self.quit()
        finally:
            self._clean_up()

    def _clean_up(self):
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(BrokenPipeError):
            self._probe.close()
        self.screen.close()
        self._scratch.cleanup()

    def quit(self):
        """Ends the program as a session manager would; it must exit cleanly, without warnings."""
        if self.process.poll() is None:
            self.process.terminate()
        status = self.process.wait(PATIENCE_S)
        assert status == 0, f"warpline-gui exited with {status}\n{self.log()}"
        assert "-WARNING" not in self.log(), self.log()

    def log(self):
        return self._log.read_text(errors="replace")

    # Reading

    def ask(self, request):
        if self._is_behind:
            self._catch_up()
        self._probe.write(request + "\n")
        self._probe.flush()
        answer = self._probe.readline()
        assert answer, f"warpline-gui ended with {self.process.wait()}\n{self.log()}"
        return json.loads(answer)

    def _catch_up(self):
        """Waits until all input has been handled and drawn, and so has what the X server said to
        that: a new window or menu, a grab, a move of the focus. Returns the newest window's state."""
        self._is_behind = False
        seen = []

        def has_drawn_twice():
            windows = self.ask("sync")
            frames = {window["xid"]: window["frames"] for window in windows}
            if not seen or frames.keys() != seen[-1].keys():
                seen[:] = [frames]
            elif all(frames[xid] > seen[-1][xid] for xid in frames):
                seen.append(frames)
            return len(seen) > 2 and windows

        return self.wait(has_drawn_twice, "the window to catch up", FRAME_POLL_S)[-1]

    def windows(self):
        """Oldest first: the main window, then its dialogs."""
        return [Widget(self, window) for window in self.ask("tree")]

    def find_all(self, within=None, **query):
        """What matches now. `within` is a Widget or a query."""
        widgets = [widget for window in self.windows() for widget in window.walk()]
        if within is not None:
            outer = {"id": within.id} if isinstance(within, Widget) else within
            widgets = [w for root in widgets if root.matches(**outer) for w in root.walk()]
        return [w for w in widgets if w.width > 0 and w.matches(**query)]

    def find(self, **query):
        """Waits for a match, and returns the first."""
        return self.wait(lambda: self.find_all(**query), f"a widget with {query}")[0]

    def wait_gone(self, **query):
        self.wait(lambda: not self.find_all(**query), f"no widget with {query}")

    def texts(self, **query):
        return self.find(**query).texts()

    def document(self, name):
        """A property of the current tab's document, or None without one."""
        return self.windows()[0].get("document." + name)

    def wait(self, condition, what=None, poll_s=POLL_S):
        """Returns the condition's first true value."""
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            if time.monotonic() > deadline:
                picture = BUILD / f"tests/ui/failure-{self.process.pid}.png"
                self.screen.save(picture)
                raise AssertionError(f"gave up waiting for {what or 'a condition'}: see {picture}")
            time.sleep(poll_s)
        return value

    def settle(self):
        """Waits until no query is running and neither the widgets nor the picture change."""
        window = self.windows()[0]
        seen = []

        def is_still():
            seen.append((self.ask("tree"), hash(tuple(self.screen.rows()))))
            return window.get("application.running-jobs") == 0 and seen[-3:] == [seen[-1]] * 3

        self.wait(is_still, "the window to settle")

    def screenshot(self, path, settle=True):
        if settle:
            self.settle()
        self.screen.save(path)

    # Input

    def resize(self, width, height):
        window = self.find(type="WplWindow")
        self._send(None, "windowmove", window.xid, 0, 0, "windowsize", window.xid, width, height)
        self.wait(lambda: abs(self.windows()[0].width - width) < 24, "the window's new size")
        self._give_focus()

    def _give_focus(self):
        """Does a window manager's job: the newest window is on top, and gets the keyboard."""

        def has_keyboard():
            window = self._catch_up()
            xid = window["xid"]
            if window["has_keyboard"] and xid == self._on_top:
                return True
            self.screen.xdotool("windowraise", xid, "windowfocus", xid, check=False)
            self._on_top = xid
            return False

        self.wait(has_keyboard, "the newest window to take the keyboard", FRAME_POLL_S)

    def _locate(self, widget, query):
        """Waits until the widget has stopped moving, so that a click cannot miss it."""
        query = {"id": widget.id} if widget else {"sensitive": True} | query
        seen = []

        def is_still():
            seen.append(self.find(**query))
            # Its messages come and go a moment after the typing, and move what is below them.
            dialog = seen[-1].ancestor(type="WplSessionDialog")
            if dialog and not dialog.get("settled"):
                seen.clear()
            return len(seen) > 1 and seen[-1].point() == seen[-2].point()

        self.wait(is_still, f"{query} to stop moving")
        return seen[-1]

    def click_twice_at_once(self, **query):
        """The second click comes before any work that the first has started can end."""
        self.hover(**query)
        self._catch_up()
        self.process.send_signal(signal.SIGSTOP)
        self._send(None, "click", 1, "click", 1)
        self.process.send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def fingers(self, hold=None):
        """Lends a TouchScreen for input, and holds a key meanwhile."""
        if hold:
            self._send(None, "keydown", hold)
        self._catch_up()
        yield self.screen
        if hold:
            self._send(None, "keyup", hold)
        self._is_behind = True

    def _send(self, hold, *words):
        press = ["keydown", hold] if hold else []
        release = ["keyup", hold] if hold else []
        if self._is_behind:
            self._catch_up()
        self.screen.xdotool(*press, *words, *release)
        self._is_behind = True

    def hover(self, widget=None, at=None, **query):
        """`at` counts from the widget's corner; the default is its centre."""

        # A dialog may take its final size only once the pointer is in it.
        def has_arrived():
            found = self._locate(widget, query)
            self._give_focus()
            x, y = found.point(at)
            # The pointer must move, even if it is there already.
            self._send(None, "mousemove", x + 1, y)
            self._send(None, "mousemove", x, y)
            return all(now.point() == found.point() for now in self.find_all(id=found.id))

        self.wait(has_arrived, f"the pointer to reach {widget or query}")

    def click(self, widget=None, at=None, button=1, count=1, hold=None, **query):
        self.hover(widget, at, **query)
        # Soon after another click, even elsewhere, GTK miscounts a double click.
        if count > 1:
            self._outlast_double_click()
        # GTK times a double click by its own clock, which runs on while it waits for a processor.
        for remaining in reversed(range(count)):
            self.ask(f"pace {round(PATIENCE_S * 1000) if remaining else DOUBLE_CLICK_MS}")
            self._send(hold, "click", button)

    def click_slowly(self, widget=None, **query):
        """Holds the button for longer than a double click may take."""
        self.hover(widget, **query)
        # Soon after another click, GTK would not time this one.
        self._outlast_double_click()
        self._send(None, "mousedown", 1)
        self._outlast_double_click()
        self._send(None, "mouseup", 1)

    def _outlast_double_click(self):
        self._catch_up()
        time.sleep(DOUBLE_CLICK_MS / 1000)
        self._catch_up()

    def scroll(self, widget=None, steps=1, at=None, hold=None, **query):
        """Positive steps scroll down."""
        self.hover(widget, at, **query)
        self._send(hold, "click", "--repeat", abs(steps), "--delay", 20, 5 if steps > 0 else 4)

    def drag(self, widget, start, end, button=1, hold=None):
        widget = self._locate(widget, {})
        moves = []
        for step in range(1, 5):
            at = [a + (b - a) * step / 4 for a, b in zip(start, end, strict=True)]
            moves += ["mousemove", *widget.point(at)]
        self._send(None, "mousemove", *widget.point(start))
        self._send(hold, "mousedown", button, *moves, "mouseup", button)

    def key(self, *keys):
        """Keys as xdotool names them: "ctrl+n", "Return"."""
        for key in keys:
            self._give_focus()
            self._send(None, "key", "--delay", 0, key)

    def type(self, text):
        self._give_focus()
        self._send(None, "type", "--delay", 0, "--", text)

    def reveal(self, **query):
        """Scrolls a widget into view, and returns it."""

        def is_in_view():
            widget = self._locate(None, query)
            view = widget.ancestor(type="GtkScrolledWindow")
            offset = widget.point()[1] - view.y if view else 0
            margin = min(widget.height, view.height) // 4 if view else 0
            if not view or margin < offset < view.height - margin:
                return widget
            self.scroll(view, steps=max(-9, min(9, (offset - view.height // 2) // 70)), at=(8, 8))
            return None

        return self.wait(is_in_view, f"{query} to come into view")

    def fill(self, name, text):
        """Replaces the text of an entry."""

        # A message that appears above the entry can move it from under the pointer.
        def take_focus():
            entry = self.reveal(name=name)
            self.click(entry, at=(40, entry.height * 0.6))
            return self.find_all(focused=True, within=entry) and entry

        entry = self.wait(take_focus, f"the focus in {name}")
        self.key("ctrl+a")
        self.type(text)
        self.wait(lambda: entry.get("text") == text, f"{text} in {name}")

    def menu(self, title, *items):
        self.click(text=title, within={"type": "GtkPopoverMenuBar"})
        for submenu in items[:-1]:
            self.hover(text=submenu, within={"type": "GtkModelButton"})
        for item in items[-1:]:
            self.click(text=item, within={"type": "GtkModelButton"})

    def choose_file(self, path, replace=False):
        """Answers the file chooser that is opening, whether it opens or saves."""
        chooser = self.find(type="GtkFileChooserWidget")
        self.key("ctrl+a" if chooser.get("action") == 1 else "ctrl+l")
        self.find(type="GtkText", focused=True, within=chooser.ancestor(parent=None))

        # The entry completes names in the background, which can land amid the typing.
        def enter_path():
            self.key("ctrl+a")
            self.type(str(path))
            # It completes a folder's name with a slash.
            return any(self.find_all(text=f"{path}{end}", focused=True) for end in ("", "/"))

        self.wait(enter_path, f"{path} in the chooser")
        self.find(
            type="GtkButton", css="default", sensitive=True, within=chooser.ancestor(parent=None)
        )
        self.key("Return")
        if replace:
            self.click(text="Replace")
        self.wait_gone(type="GtkFileChooserWidget")


class TestCase(harness.TestCase):
    def make_large_trace(self, n_events):
        """A made-up training run: see tests/bench/synthetic.h."""
        path = self.dir / "large.warp"
        self.run_program(BUILD / "tests/bench/make-synthetic", path, str(n_events))
        return path

    def start(self, *arguments, **options):
        """Starts the window with `self.dir` as its home, so that a second one remembers the first.
        If the last argument is a Warpline trace, it returns once that is open."""
        if not shutil.which("Xvfb") or not shutil.which("xdotool"):
            self.skipTest("needs Xvfb and xdotool")
        gui = self.enterContext(Gui(*arguments, home=self.dir, **options))
        if arguments and str(arguments[-1]).endswith(".warp") and Path(arguments[-1]).exists():
            gui.find(type="WplTimeline")
        return gui
