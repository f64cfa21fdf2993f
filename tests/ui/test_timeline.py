"""The timeline, driven by real pointer and key events."""

import subprocess
import unittest
from collections import namedtuple
from xml.etree import ElementTree

import driver
import harness
import touch

MS = 1_000_000
START = 10_000 * MS
OVERVIEW_Y = 18
RULER_Y = 48

# Ten seconds of start-up, then ten milliseconds of work.
TRACE = """
device "NVIDIA H100" sms=132 cc=9.0
process train pid=1
runtime cudaFree 0 9s
range step 9999.5ms 10006ms
runtime cudaLaunchKernel 9999.6ms 9999.9ms corr=1
runtime cudaLaunchKernel 10001ms 10001.4ms corr=2
runtime cudaGraphLaunch 10004ms 10004.5ms corr=3
kernel gemm 10000ms 10002ms corr=1 grid=80,1,1 block=256,1,1
kernel '<b>relu&' 10003ms 10004ms corr=2
kernel gemm 10005ms 10006ms corr=3
kernel gemm 10007ms 10008ms corr=3
kernel blip 10008.5ms 10008500010
memcpy DtoH 10009ms 10010ms corr=3 bytes=4MiB stream=8
"""

Row = namedtuple("Row", "y height indent title")


class TimelineCase(driver.TestCase):
    def open(self, path=None, size=(1600, 1000), **options):
        self.gui = self.start(path or self.make_trace(TRACE), size=size, **options)
        self.timeline = self.gui.find(type="WplTimeline")
        if path is None:
            self.row("Graph launches")
        self.rest()
        return self.gui

    def rest(self):
        self.gui.wait(lambda: self.timeline.get("settled"), "the timeline to settle")
        self.timeline = self.gui.find(type="WplTimeline")

    def view(self):
        return self.timeline.get("view-start"), self.timeline.get("view-end")

    def moved(self, action):
        """Does something that moves the view, and returns where it comes to rest."""
        before = self.view()
        action()
        self.gui.wait(lambda: self.view() != before, "the view to move")
        self.rest()
        return self.view()

    def press(self, *keys):
        return self.moved(lambda: self.gui.key(*keys))

    def rows(self):
        words = (line.split(" ", 3) for line in self.timeline.get("rows"))
        return [Row(int(y), int(height), int(indent), title) for y, height, indent, title in words]

    def titles(self):
        return [row.title for row in self.rows()]

    def row(self, title):
        return self.gui.wait(lambda: [row for row in self.rows() if row.title == title], title)[0]

    def x(self, time_ns):
        start, end = self.view()
        left = self.timeline.get("chart-x")
        return left + (time_ns - start) / (end - start) * (self.timeline.width - left)

    def at(self, title, milliseconds):
        return self.x(START + milliseconds * MS), self.row(title).y + 10

    def pixel(self, title, milliseconds):
        """Above any label."""
        x, y = self.timeline.point(self.at(title, milliseconds))
        return self.gui.screen.pixel(x, y - 7)

    def expect(self, name, value):
        self.gui.wait(lambda: self.timeline.get(name) == value, f"{name} to be {value}")

    def expect_selected(self, name, milliseconds):
        wanted = (name, round(START + milliseconds * MS))
        self.gui.wait(
            lambda: (
                (self.gui.document("selected-name"), self.gui.document("selected-start")) == wanted
            ),
            f"{wanted} to be selected",
        )
        self.rest()

    def select(self, title, milliseconds, **options):
        self.gui.click(self.timeline, at=self.at(title, milliseconds), **options)

    def choose(self, item):
        self.gui.click(text=item, within={"type": "GtkModelButton"})
        self.gui.wait_gone(type="GtkModelButton")

    def range(self):
        self.gui.wait(lambda: self.gui.document("has-range"), "a range")
        return self.gui.document("range-start"), self.gui.document("range-end")

    def assert_near(self, times, milliseconds, delta=0.05):
        for time_ns, expected in zip(times, milliseconds, strict=True):
            self.assertAlmostEqual((time_ns - START) / MS, expected, delta=delta)


def length(view):
    return view[1] - view[0]


class Moving(TimelineCase):
    def test_keys(self):
        gui = self.open()
        opening = self.view()
        self.assert_near(opening, (-0.8, 10.4), delta=0.2)
        self.assertEqual(self.titles()[0], "GPU 0 · H100")

        whole = self.press("Home")
        self.assertLess(whole[0], 0)
        self.assertGreater(whole[1], START + 10 * MS)
        self.assertEqual(self.press("alt+Left"), opening)
        self.assertEqual(self.press("alt+Right"), whole)
        self.assertEqual(self.press("g"), opening)

        closer = self.press("w")
        self.assertLess(length(closer), length(opening))
        right = self.press("d")
        self.assertGreater(right[0], closer[0])
        self.assertEqual(length(right), length(closer))
        self.assertLess(self.press("a")[0], right[0])
        before = length(self.press("s"))
        self.assertGreater(before, length(closer))
        self.assertAlmostEqual(length(self.press("plus")), before / 2, delta=2)
        self.assertAlmostEqual(length(self.press("minus")), before, delta=2)
        self.assertEqual(self.press("End")[1], whole[1])
        self.assertEqual(self.moved(lambda: gui.menu("View", "Zoom to Whole Run")), whole)

        gui.key("ctrl+t")
        gui.screen.xdotool("keydown", "w")
        gui.wait(lambda: length(self.view()) == 20, "a held key to zoom all the way")
        gui.screen.xdotool("keyup", "w")

    def test_wheel_zooms_at_the_pointer_down_to_nanoseconds(self):
        gui = self.open()
        at = (round(self.x(START + 2 * MS)), self.row("Stream 7").y + 10)
        opening = self.view()
        closer = self.moved(lambda: gui.scroll(self.timeline, -1, at, hold="ctrl"))
        self.assertAlmostEqual(length(opening) / length(closer), 1.5, places=3)
        self.assertAlmostEqual(self.x(START + 2 * MS), at[0], delta=2)

        right = self.moved(lambda: gui.scroll(self.timeline, 1, at, hold="shift"))
        self.assertGreater(right[0], closer[0])
        self.assertEqual(self.moved(lambda: gui.click(self.timeline, at, button=6)), closer)

        gui.scroll(self.timeline, -40, at, hold="ctrl")
        gui.wait(lambda: length(self.view()) == 20, "the closest zoom")
        self.assert_near(self.view(), (2, 2))

    def test_drags(self):
        gui = self.open()
        timeline = self.timeline
        zoomed = self.moved(
            lambda: gui.drag(timeline, self.at("Stream 7", 2), self.at("Stream 7", 6), hold="ctrl")
        )
        self.assert_near(zoomed, (2, 6))

        gui.drag(timeline, self.at("Stream 7", 5), self.at("Stream 7", 3.5))
        gui.wait(lambda: abs(self.view()[0] - START - 3.5 * MS) < MS / 20, "the drag to pan")
        self.assertEqual(length(self.view()), length(zoomed))
        self.assertFalse(gui.document("selected-name"))

        left = timeline.get("chart-x")
        middle = (left + timeline.width) / 2
        centred = self.moved(lambda: gui.click(timeline, (middle, OVERVIEW_Y)))
        self.assert_near(centred, (-4995, -4995), delta=30)
        gui.drag(timeline, (middle, OVERVIEW_Y), (middle - (middle - left) / 2, OVERVIEW_Y))
        gui.wait(lambda: abs(self.view()[0] - 2400 * MS) < 60 * MS, "the overview to move the view")

        gui.drag(timeline, (left - 2, 200), (left + 58, 200))
        self.expect("chart-x", left + 60)

    def test_wheel_on_the_ruler_and_the_edges_of_the_overview(self):
        gui = self.open(self.make_trace("kernel a 0 4ms\nkernel b 6ms 10ms"))
        whole = self.view()
        left, right = self.timeline.get("chart-x"), self.timeline.width
        middle = (left + right) / 2
        gui.drag(self.timeline, (left + 1, OVERVIEW_Y), (middle, OVERVIEW_Y))
        gui.wait(lambda: abs(self.view()[0] - 5 * MS) < MS / 20, "the edge to follow the pointer")
        half = self.view()
        self.assertEqual(half[1], whole[1])
        closer = self.moved(lambda: gui.scroll(self.timeline, -1, (middle, RULER_Y)))
        self.assertAlmostEqual(length(half) / length(closer), 1.5, places=3)


@unittest.skipUnless(touch.IS_INSTALLED, "needs Xorg with its dummy and inputtest drivers")
class Fingers(TimelineCase):
    def open(self, path=None):
        return super().open(path, screen=touch.TouchScreen)

    def slide(self, hold=None, **distances):
        with self.gui.fingers(hold) as fingers:
            fingers.slide(**distances)
        self.rest()
        return self.view()

    def pinch(self, scale):
        with self.gui.fingers() as fingers:
            fingers.pinch(scale)
        self.rest()
        return self.view()

    def touch(self, *strokes):
        with self.gui.fingers() as fingers:
            fingers.touch(*([self.timeline.point(at) for at in stroke] for stroke in strokes))
        self.rest()
        return self.view()

    def test_pinch_zooms_at_the_pointer_down_to_nanoseconds(self):
        gui = self.open()
        opening = self.view()
        x, y = self.at("Stream 7", 2)
        gui.hover(self.timeline, (x, y))
        self.assertAlmostEqual(length(opening) / length(self.pinch(2)), 4, places=3)
        self.assertAlmostEqual(self.x(START + 2 * MS), x, delta=3)
        self.assertAlmostEqual(length(opening) / length(self.pinch(0.5)), 1, places=3)
        self.assertAlmostEqual(self.x(START + 2 * MS), x, delta=3)
        self.assertEqual(length(self.pinch(1000)), 20)
        self.assert_near(self.view(), (2, 2))
        self.assertAlmostEqual(length(self.pinch(0.5)), 80, delta=1)

    def test_sliding_pans_and_zooms_by_parts_of_a_notch(self):
        gui = self.open()
        x, y = self.at("Stream 7", 2)
        gui.hover(self.timeline, (x, y))
        opening = self.view()
        closer = self.slide(down=-2.5, hold="ctrl")
        self.assertAlmostEqual(length(opening) / length(closer), 1.5**2.5, places=3)
        self.assertAlmostEqual(self.x(START + 2 * MS), x, delta=3)

        # Fingers never go quite straight.
        right = self.slide(right=0.5, down=0.1)
        self.assertEqual(length(right), length(closer))
        self.assertAlmostEqual((right[0] - closer[0]) / length(closer), 0.06, places=3)
        self.assertAlmostEqual(self.slide(down=-0.5, hold="shift")[0], closer[0], delta=10)

        closest = self.slide(down=-40, hold="ctrl")
        self.assertEqual(length(closest), 20)
        self.assertAlmostEqual(self.slide(right=2)[0] - closest[0], 2 * 0.12 * 20, delta=1.5)
        self.assertGreater(length(self.slide(down=0.5, hold="ctrl")), 20)

    def test_sliding_scrolls_the_rows(self):
        lines = [f"kernel k{stream} 0 1ms stream={stream}" for stream in range(100)]
        gui = self.open(self.make_trace("\n".join(lines)))
        top, view = self.row("Stream 0").y, self.view()
        gui.hover(self.timeline)
        self.assertEqual(self.slide(down=1.5, right=0.2), view)
        self.assertAlmostEqual(top - self.row("Stream 0").y, 1.5 * 57, delta=1)

    def test_a_touchscreen_selects_pinches_and_pans(self):
        gui = self.open()
        opening = self.view()
        x, y = self.at("Stream 7", 3.5)
        closer = self.touch([(x - 50, y), (x - 100, y)], [(x + 50, y), (x + 100, y)])
        self.assertAlmostEqual(length(opening) / length(closer), 4, delta=0.1)
        # The zoom magnifies the rounding of each finger's place.
        self.assertAlmostEqual(self.x(START + 3.5 * MS), x, delta=8)
        x = self.x(START + 3.5 * MS)
        self.assertFalse(gui.document("selected-name"))

        self.assertEqual(length(self.touch([(x, y), (x + 100, y)])), length(closer))
        self.assertAlmostEqual(self.x(START + 3.5 * MS), x + 100, delta=2)
        self.touch([(x + 100, y), (x + 100, y)])
        self.expect_selected("<b>relu&", 3)


class Selecting(TimelineCase):
    def test_hover_click_and_arrows(self):
        gui = self.open()
        gui.hover(self.timeline, self.at("Stream 7", 1))
        gui.wait(lambda: self.timeline.get("hint").startswith("gemm\n2.00 ms, from 10.0000"))
        gui.hover(self.timeline, self.at("Stream 7", 3.5))
        gui.wait(lambda: self.timeline.get("hint").startswith("<b>relu&\n"))

        self.select("Stream 7", 1)
        self.expect_selected("gemm", 0)
        self.expect("n-linked", 1)
        gui.key("l")
        self.expect_selected("cudaLaunchKernel", -0.4)
        gui.key("l")
        self.expect_selected("gemm", 0)

        self.select("Graph launches", 6.5)
        self.expect_selected("cudaGraphLaunch", 4)
        self.expect("n-linked", 3)
        self.select("Ranges on GPU", 2.5)
        self.expect_selected("step", -0.5)
        self.assert_near(self.press("f"), (-1, 11))

        self.select("Stream 7", 4.5)
        gui.wait(lambda: not gui.document("selected-name"), "the selection to clear")
        framed = self.moved(lambda: self.select("Stream 7", 3.5, count=2))
        self.assert_near(framed, (2.9, 4.1))

    def test_keyboard_alone(self):
        gui = self.open()
        gui.key("Down", "Down", "Down", "Down")
        self.expect_selected("gemm", 5)
        self.assertIn("Stream 7", self.timeline.get("focus"))
        gui.key("Left")
        self.expect_selected("<b>relu&", 3)
        self.assert_near(self.press("f"), (2.9, 4.1))
        gui.key("Right", "Right")
        self.expect_selected("gemm", 7)
        self.assert_near(self.view(), (6.9, 8.1))

        gui.key("m")
        self.assert_near(self.range(), (7, 8), delta=0)
        gui.key("Left", "bracketleft")
        gui.wait(lambda: self.range()[0] == START + 5 * MS)
        gui.key("bracketright")
        gui.wait(lambda: self.range()[1] == START + 6 * MS)
        gui.key("asterisk")
        gui.wait(lambda: gui.document("n-highlighted") > 0)
        gui.key("Escape", "Escape", "Escape")
        gui.wait(lambda: not gui.document("has-range"))
        self.assertEqual(gui.document("n-highlighted"), 0)

    def test_an_arrow_key_starts_anywhere_and_zooming_keeps_the_selection(self):
        gui = self.open()
        gui.hover(type="WplInspector")
        gui.key("Right")
        gui.wait(lambda: gui.document("selected-name"), "a first selection")
        gui.click(self.timeline, (100, self.row("Stream 8").y + 10))
        gui.key("Left")
        self.expect_selected("Memcpy DtoH", 9)
        x = self.x(START + 9.5 * MS)
        self.press("plus")
        self.assertAlmostEqual(self.x(START + 9.5 * MS), x, delta=1)

    def test_ruler_selects_a_range(self):
        gui = self.open()

        def on_ruler(milliseconds):
            return self.x(START + milliseconds * MS), RULER_Y

        gui.drag(self.timeline, on_ruler(6), on_ruler(2))
        self.assert_near(self.range(), (2, 6))
        gui.drag(self.timeline, on_ruler(6), on_ruler(8))
        gui.wait(lambda: self.range()[1] > START + 7 * MS, "the edge to move")
        self.assert_near(self.range(), (2, 8))
        self.assert_near(self.press("f"), (1.4, 8.6))
        gui.click(self.timeline, on_ruler(1.6))
        gui.wait(lambda: not gui.document("has-range"), "the range to clear")
        gui.drag(self.timeline, self.at("Stream 7", 3), self.at("Stream 7", 4), hold="shift")
        self.assert_near(self.range(), (3, 4))

    def test_context_menu_of_an_event(self):
        gui = self.open()
        self.select("Stream 7", 3.5, button=3)
        self.choose("Select Its Time Range")
        self.assert_near(self.range(), (3, 4), delta=0)
        on_ruler = (self.x(START + 3.5 * MS), RULER_Y)
        framed = self.moved(lambda: gui.click(self.timeline, on_ruler, count=2))
        self.assert_near(framed, (2.9, 4.1))

        self.select("Stream 7", 3.5, button=3)
        self.choose("Clear Time Range")
        gui.wait(lambda: not gui.document("has-range"), "the range to clear")
        self.select("Stream 7", 3.25, button=3)
        self.choose("Add Bookmark Here")
        (bookmark,) = gui.wait(lambda: self.timeline.get("bookmarks"), "a bookmark")
        self.assert_near([int(bookmark.split()[0])], [3.25])
        self.select("Stream 7", 3.25, button=3)
        self.choose("Remove Bookmark")
        self.expect("bookmarks", [])

        gui.key("ctrl+c", "ctrl+f", "ctrl+v")
        gui.wait(lambda: gui.document("search") == "<b>relu&", "the copied name")

    def test_search_dims_the_rest_and_steps(self):
        gui = self.open()
        gemm, relu = self.pixel("Stream 7", 1.5), self.pixel("Stream 7", 3.8)
        entry = gui.find(name="search_entry")
        gui.key("ctrl+f")
        gui.type("GEMM")
        gui.find(text="3 matches")
        self.assertEqual(gui.find(name="search_entry").point(), entry.point())
        gui.wait(lambda: gui.document("search") == "GEMM" and gui.document("search-matches") == 3)
        gui.wait(lambda: sum(self.pixel("Stream 7", 3.8)) > sum(relu), "others to dim")
        self.assertEqual(self.pixel("Stream 7", 1.5), gemm)
        for key, start in [
            ("Return", 0),
            ("ctrl+g", 5),
            ("Return", 7),
            ("Return", 0),
            ("ctrl+shift+g", 7),
        ]:
            gui.key(key)
            self.expect_selected("gemm", start)

        gui.key("ctrl+f", "ctrl+a")
        gui.type("blip")
        gui.wait(lambda: gui.document("search") == "blip")
        gui.key("Return")
        self.expect_selected("blip", 8.5)
        self.assertLess(length(self.view()), 200)


class Rows(TimelineCase):
    def test_collapse_pin_hide_and_filter(self):
        gui = self.open()
        everything = self.titles()
        gui.click(self.timeline, (12, self.row("GPU 0 · H100").y + 10))
        gui.wait(lambda: self.titles()[1] == "train", "the GPU to collapse")
        gui.click(self.timeline, (100, self.row("GPU 0 · H100").y + 10))
        self.expect("focus", "GPU 0 · H100")
        gui.key("space")
        gui.wait(lambda: self.titles() == everything, "the GPU to expand")

        gui.click(self.timeline, (100, self.row("Runtime calls").y + 10), button=3)
        self.choose("Pin Row")
        gui.wait(lambda: self.titles() == ["Runtime calls", *everything], "the row to be pinned")
        gui.key("shift+F10")
        self.choose("Unpin Row")
        gui.wait(lambda: self.titles() == everything, "the row to be unpinned")
        gui.key("p")
        gui.wait(lambda: self.titles()[0] == "Runtime calls", "P to pin it")
        gui.key("p")
        gui.wait(lambda: self.titles() == everything, "P to unpin it")
        gui.key("h")
        gui.wait(lambda: "Runtime calls" not in self.titles(), "the row to be hidden")
        gui.click(text="Show 1 Hidden Row")
        gui.wait(lambda: self.titles() == everything, "the row to come back")

        gui.key("slash")
        gui.type("stream")
        gui.wait(lambda: self.titles() == ["GPU 0 · H100", "Stream 7", "Stream 8"], "the filter")
        gui.key("Escape")
        gui.wait(lambda: self.titles() == everything, "the filter to clear")

    def test_kernels_by_name_open_with_a_click_and_lead_to_their_launches(self):
        gui = self.open()
        gui.click(self.timeline, (100, self.row("Kernels by name").y + 10))
        gui.key("Return")
        gui.wait(lambda: "gemm" not in self.titles(), "the kernels to fold")
        self.select("Kernels by name", 4.5)
        self.row("gemm")
        self.rest()
        self.select("gemm", 5.5)
        self.expect_selected("gemm", 5)
        gui.key("Right")
        self.expect_selected("gemm", 7)

    def test_each_kind_of_row_answers_the_pointer(self):
        rows = {
            "Copies to GPU": ("memcpy HtoD {} bytes=1MiB", "Memcpy HtoD"),
            "Unified memory": ("migration HtoD {} bytes=4096", "HtoD"),
            "Operators": ("operator aten::mm {}", "aten::mm"),
            "Driver calls": ("driver cuInit {}", "cuInit"),
            "Overhead": ("overhead Flush {}", "Flush"),
        }
        lines = [line.format("10001ms 10003ms") for line, _ in rows.values()] + [
            "kernel k 10000ms 10004ms stream=9",
            "sample Power 10000ms 10000ms value=310 unit=W",
            "sample Power 10004ms 10004ms value=90 unit=W",
        ]
        gui = self.open(self.make_trace("\n".join(lines)))
        for title, (_, name) in rows.items():
            self.select(title, 2)
            gui.wait(lambda name=name: (gui.document("selected-name") or "").endswith(name), name)
            self.assertIn(title, self.timeline.get("focus"))
        gui.hover(self.timeline, self.at("Power", 2))
        gui.wait(lambda: "310 W" in self.timeline.get("hint"), "the counter's value")

    def test_all_rows_at_once(self):
        gui = self.open()
        everything = self.titles()
        gui.menu("View", "Rows", "Collapse All")
        gui.wait(lambda: self.titles() == ["GPU 0 · H100", "train"], "only the headings")
        gui.click(self.timeline, (100, self.row("train").y + 10), count=2)
        self.row("Runtime calls")
        gui.click(self.timeline, (100, self.row("GPU 0 · H100").y + 10), button=3)
        gui.find(text="Expand Row")
        self.choose("Expand All")
        gui.wait(lambda: self.titles() == everything, "every row")
        gui.key("h")
        gui.wait(lambda: self.titles()[0] == "train", "the GPU to be hidden")
        gui.key("shift+h")
        gui.wait(lambda: self.titles() == everything, "the GPU to come back")

    def test_a_thousand_rows_scroll(self):
        lines = [f"kernel k{stream} 0 1ms stream={stream}" for stream in range(1000)]
        gui = self.open(self.make_trace("\n".join(lines)))
        top = self.row("Stream 0").y
        gui.scroll(self.timeline, 3)
        gui.wait(lambda: self.row("Stream 0").y == top - 3 * 57, "the wheel to scroll")
        gui.drag(self.timeline, (600, 400), (600, 300))
        gui.wait(lambda: self.row("Stream 0").y == top - 3 * 57 - 100, "a drag to scroll")
        gui.click(self.timeline, (100, self.row("Stream 20").y + 10))
        for key, title in ("Page_Down", "Stream 30"), ("Up", "Stream 29"), ("Page_Up", "Stream 19"):
            gui.key(key)
            gui.wait(lambda title=title: title in self.timeline.get("focus"), title)
        slider = list(gui.find(type="GtkScrollbar", within=self.timeline).walk())[-1]
        gui.drag(slider, (slider.width / 2, 20), (slider.width / 2, 300))
        gui.wait(lambda: self.row("Stream 100").y < 0, "the scrollbar to scroll")
        gui.key("ctrl+f")
        gui.type("k999")
        gui.wait(lambda: gui.document("search") == "k999")
        gui.key("Return")
        gui.wait(lambda: 60 < self.row("Stream 999").y < self.timeline.height - 20, "the match")

    def test_color_by_stream(self):
        gui = self.open(dark=True)
        self.assertLess(sum(self.pixel("Stream 7", 4.6)), 150)
        self.assertNotEqual(self.pixel("Stream 7", 1.5), self.pixel("Stream 7", 3.8))
        gui.menu("View", "Colour By", "Stream")
        gui.wait_gone(type="GtkModelButton")
        gui.wait(
            lambda: (
                self.pixel("Stream 7", 1.5)
                == self.pixel("Stream 7", 3.8)
                != self.pixel("Stream 7", 4.6)
            )
        )

    def test_color_by_process(self):
        lines = ["process a pid=1", "process b pid=2"] + [
            f"kernel {name} {10_000 + i}ms {10_001 + i}ms process={process} stream={process}"
            for i, (name, process) in enumerate([("x", 1), ("y", 1), ("x", 2)])
        ]
        gui = self.open(self.make_trace("\n".join(lines)))

        def colors():
            return [self.pixel(f"Stream {n}", at) for n, at in ((1, 0.5), (1, 1.5), (2, 2.5))]

        x, y, other_x = colors()
        self.assertTrue(x == other_x != y)
        gui.menu("View", "Colour By", "Process")
        gui.wait_gone(type="GtkModelButton")
        gui.wait(lambda: (now := colors())[0] == now[1] != now[2], "a colour for each process")

    def test_empty_trace_takes_any_input(self):
        gui = self.open(self.make_trace(""))
        gui.click(self.timeline)
        gui.drag(self.timeline, (400, RULER_Y), (500, 200))
        gui.scroll(self.timeline, -2, hold="ctrl")
        gui.key("w", "f", "Down", "Right", "b", "l", "space", "Home")
        self.rest()
        self.assertEqual(self.titles(), [])
        self.assertFalse(gui.document("has-range"))
        self.assertEqual(self.timeline.get("bookmarks"), [])


class Keeping(TimelineCase):
    def test_bookmarks_are_remembered_outside_the_trace(self):
        trace = self.make_trace(TRACE)
        contents = trace.read_bytes()
        gui = self.open(trace)
        self.row("Graph launches")
        self.select("Stream 7", 3.5)
        self.expect_selected("<b>relu&", 3)
        gui.key("b", "F2")
        self.assertFalse(gui.find(text="Remove").ancestor(type="GtkPopover").get("has-arrow"))
        gui.type("slow = [step]")
        gui.key("Return")
        gui.wait_gone(text="Remove")
        self.select("Stream 7", 7.5)
        self.expect_selected("gemm", 7)
        gui.key("b")
        bookmarks = [f"{START + 3 * MS} slow = [step]", f"{START + 7 * MS} Bookmark 2"]
        self.expect("bookmarks", bookmarks)
        gui.quit()

        gui = self.open(trace)
        self.assertEqual(self.timeline.get("bookmarks"), bookmarks)
        self.assertEqual(trace.read_bytes(), contents)
        for key, middle in [("period", 7), ("comma", 3)]:
            self.assert_near([sum(self.press(key)) / 2], [middle])
        gui.click(self.timeline, (self.x(START + 3 * MS) + 20, RULER_Y))
        gui.click(text="Remove")
        self.expect("bookmarks", bookmarks[1:])
        gui.quit()

        (saved,) = (self.dir / ".local/share/warpline/bookmarks").iterdir()
        saved.write_bytes(b"\xff[[")
        self.open(trace).find(contains="bookmarks cannot be read")
        self.assertEqual(saved.with_suffix(".ini.damaged").read_bytes(), b"\xff[[")

    def test_saves_the_view(self):
        gui = self.open(size=(1280, 720), scale=2)
        for name, keys in ("view.png", ["alt+f"]), ("view.svg", ["ctrl+t", "Menu"]):
            gui.key(*keys)
            gui.click(text="Save View as Image…", within={"type": "GtkModelButton"})
            gui.choose_file(self.dir / name)
            gui.find(contains=f"Saved “{name}”")
        png = (self.dir / "view.png").read_bytes()
        svg = ElementTree.parse(self.dir / "view.svg").getroot()
        self.assertEqual(
            int.from_bytes(png[16:20], "big"), 2 * int(svg.get("width").removesuffix("px"))
        )


class Live(TimelineCase):
    def feed(self, line):
        print(line, file=self.feeder.stdin, flush=True)
        self.assertEqual(self.feeder.stdout.readline(), "committed\n")

    def test_follows_until_moved(self):
        path = self.dir / "live.warp"
        command = [harness.BUILD / "tests/ui/feed-trace", path]
        self.feeder = self.enterContext(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        self.feed(f"first 1 {1000 * MS}")
        gui = self.open(path)
        self.expect("following", True)
        self.feed(f"second 30 {1000 * MS}")
        gui.wait(lambda: self.view()[0] < 31_000 * MS < self.view()[1], "the view to follow")

        explored = self.press("a")
        self.expect("following", False)
        self.feed(f"third 30 {1000 * MS}")
        self.row("third")
        self.rest()
        self.assertEqual(self.view(), explored)

        gui.click(text="Follow Recording", within=self.timeline)
        gui.wait(lambda: self.view()[0] < 61_000 * MS < self.view()[1], "the view to catch up")
        for following in False, True:
            gui.menu("View", "Follow Recording")
            self.expect("following", following)
        self.feeder.stdin.close()
        self.expect("following", False)


harness.main()
