"""Opening traces, tabs, search, layout, and the rest of the window around a trace."""

import configparser
import json
import os
import subprocess

import driver
import harness

TRACE = """
device "NVIDIA H100" sms=132 cc=9.0
runtime cudaLaunchKernel 1us 4us corr=1
kernel saxpy 5us 90us corr=1 grid=80,1,1 block=256,1,1 regs=32
kernel reduce 100us 120us
kernel saxpy 130us 200us
"""
ONE_KERNEL = "kernel lone 0 10us"


def wait_for_title(gui, title):
    gui.wait(lambda: gui.document("title") == title, f"the tab {title}")


class CommandLine(harness.TestCase):
    def gui(self, *arguments, status):
        self.env.pop("DISPLAY", None)
        self.env["GDK_BACKEND"] = "x11"
        return self.run_program(harness.GUI, *arguments, status=status)

    def test_help_needs_no_display(self):
        self.assertIn("--record", self.gui("--help", status=0).stdout)

    def test_mistakes_are_explained(self):
        self.assertIn("--help", self.gui("--nonsense", status=2).stderr)
        self.assertIn("takes a command", self.gui("--record", status=2).stderr)
        self.assertIn("warpline summary", self.gui(status=2).stderr)


class Opening(driver.TestCase):
    def test_file_menu_opens_and_remembers(self):
        name = "a_<b>&amp;.warp"
        trace = self.make_trace(TRACE, name)
        gui = self.start()
        gui.menu("File", "Open…")
        gui.choose_file(trace)
        wait_for_title(gui, name)
        self.assertEqual(gui.document("n-events"), 4)
        gui.find(text=name, within={"type": "AdwWindowTitle"})
        gui.quit()

        gui = self.start()
        gui.click(text=name, within={"type": "WplStartPage"})
        wait_for_title(gui, name)
        gui.key("ctrl+w")
        gui.find(type="WplStartPage")
        gui.menu("File", "Open Recent", name)
        wait_for_title(gui, name)
        gui.menu("File", "Open Recent", "Clear the List")
        gui.menu("File", "Close Tab")
        gui.find(type="WplStartPage")
        gui.wait_gone(text=name)

    def test_opens_a_foreign_format(self):
        event = {"ph": "X", "name": "step", "pid": 1, "tid": 1, "ts": 5, "dur": 10}
        (self.dir / "trace.json").write_text(json.dumps({"traceEvents": [event]}))
        gui = self.start("trace.json")
        wait_for_title(gui, "trace.json")
        self.assertEqual(gui.document("n-events"), 1)

    def test_a_failure_names_the_file_and_can_be_retried(self):
        path = self.dir / "<notes>.txt"
        path.write_text("not a trace\n")
        gui = self.start(path)
        self.assertIn("<notes>.txt", gui.find(name="failure_label").text)
        self.assertEqual(path.read_text(), "not a trace\n")

        self.make_trace(ONE_KERNEL).replace(path)
        gui.key("ctrl+o")
        gui.choose_file(path)
        wait_for_title(gui, "<notes>.txt")
        self.assertEqual(gui.find(type="AdwTabView").get("n-pages"), 1)

    def test_a_slow_file_shows_progress_and_can_be_cancelled(self):
        os.mkfifo(self.dir / "slow.json")
        writer = os.open(self.dir / "slow.json", os.O_RDWR)
        self.addCleanup(os.close, writer)
        os.write(writer, b'{"traceEvents": [')
        gui = self.start("slow.json")
        gui.find(text="Opening slow.json…")
        gui.find(type="GtkProgressBar")
        gui.click(text="Cancel")
        gui.find(type="WplStartPage")

    def test_dropping_a_file_opens_it(self):
        trace = self.make_trace(ONE_KERNEL, "dropped.warp")
        gui = self.start()
        source = subprocess.Popen([harness.BUILD / "tests/ui/drag-source", trace], env=gui.env)
        self.addCleanup(source.wait)
        self.addCleanup(source.kill)
        xdotool = gui.screen.xdotool

        def has_title(title):
            return xdotool("search", "--onlyvisible", "--name", title, check=False)

        def is_accepted():
            xdotool("mousemove", 600, 400, "mousemove", 610, 410)
            return has_title("accepted")

        gui.wait(lambda: has_title("drag-source"))
        xdotool("mousemove", 50, 50, "mousedown", 1, "mousemove", 70, 70, "mousemove", 90, 90)
        gui.wait(is_accepted, "the window to accept the drag")
        gui.find(name="toasts", drop_active=True)
        xdotool("mouseup", 1)
        wait_for_title(gui, "dropped.warp")


class Exporting(driver.TestCase):
    def test_a_report_and_no_other_menu_opens(self):
        gui = self.start(self.make_trace(TRACE))
        gui.menu("File", "Export", "Report as a Web Page…")
        gui.find(text="test.html")
        gui.wait_gone(type="GtkModelButton")
        gui.choose_file(self.dir / "report.html")
        gui.find(text="Exported to report.html")
        self.assertRegex((self.dir / "report.html").read_text(), "(?s)<h1>test.warp<.*<h2>saxpy<")

    def test_a_nudge_of_the_mouse_does_not_bring_the_submenu_back(self):
        gui = self.start(self.make_trace(TRACE))
        gui.menu("File", "Export", "Events as CSV…")
        gui.choose_file(self.dir / "events.csv")
        gui.find(text="Exported to events.csv")
        gui.screen.xdotool("mousemove", *gui.find(text="File").point())
        gui.settle()
        gui.menu("File", "Close Tab")
        gui.find(type="WplStartPage")

    def test_a_closed_submenu_takes_no_click(self):
        gui = self.start(self.make_trace(TRACE))
        for name in "a.csv", "b.csv", "c.csv":
            gui.menu("File", "Export", "Events as CSV…")
            gui.choose_file(self.dir / name)
            gui.wait((self.dir / name).exists, name)
            gui.find(contains="Exported")

    def test_exports_what_the_command_does_and_spares_the_source(self):
        trace = self.make_trace(TRACE)
        original = trace.read_bytes()
        gui = self.start(trace)
        gui.menu("File", "Export", "Events as CSV…")
        gui.find(text="test.csv")
        gui.choose_file(self.dir / "a&b.csv")
        gui.find(text="Exported to a&b.csv")
        expected = self.warpline("export", trace, "--format", "csv", "-o", "-").stdout
        self.assertEqual((self.dir / "a&b.csv").read_text(), expected)

        gui.menu("File", "Export", "SQLite Database…")
        gui.choose_file(trace, replace=True)
        gui.find(text="Could Not Export")
        self.assertEqual(trace.read_bytes(), original)


class Tabs(driver.TestCase):
    def test_each_tab_keeps_its_search(self):
        first = self.make_trace(ONE_KERNEL, "first.warp")
        gui = self.start(first, self.make_trace(TRACE, "second.warp"))
        wait_for_title(gui, "second.warp")
        gui.key("ctrl+f")
        gui.type("saxpy")
        gui.find(name="search_count", text="2 matches")
        gui.key("Return")
        gui.wait(lambda: gui.document("selected-start") == 5000)
        gui.click(tooltip="Next Match")
        gui.wait(lambda: gui.document("selected-start") == 130000)
        gui.key("ctrl+shift+g")
        gui.wait(lambda: gui.document("selected-start") == 5000)
        gui.click(tooltip="Previous Match")
        gui.wait(lambda: gui.document("selected-start") == 130000)

        gui.click(text="first.warp", within={"type": "AdwTabBar"})
        wait_for_title(gui, "first.warp")
        gui.wait_gone(name="search_count")
        gui.key("ctrl+Next")
        gui.find(text="saxpy", within={"name": "search_entry"})
        gui.key("ctrl+f")
        gui.type("nothing")
        gui.find(text="No matches")
        gui.key("Escape")
        gui.wait(lambda: gui.document("search") == "")

        gui.menu("File", "Open Recent", "first.warp")
        wait_for_title(gui, "first.warp")
        self.assertEqual(gui.find(type="AdwTabView").get("n-pages"), 2)
        gui.click(text="first.warp", within={"type": "AdwTabBar"}, button=2)
        wait_for_title(gui, "second.warp")


class Layout(driver.TestCase):
    def test_layout_and_style_are_remembered(self):
        trace = self.make_trace(TRACE)
        gui = self.start(trace)
        inspector = gui.find(type="WplInspector")
        gui.drag(inspector, (-1, 200), (-101, 200))
        gui.wait(lambda: gui.find(type="WplInspector").width > inspector.width + 90)
        panel = gui.find(name="panel")
        gui.drag(panel, (300, -1), (300, -61))
        gui.wait(lambda: gui.find(name="panel").height > panel.height + 50)
        height = gui.find(name="panel").height
        gui.key("F9", "ctrl+F9")
        gui.find(contains="Press + to add one", within={"type": "WplSidebar"})
        gui.wait_gone(name="panel")
        gui.menu("View", "Style", "Dark")
        width = gui.find(type="WplInspector").width
        gui.wait(lambda: max(gui.screen.pixel(400, 10)) < 100, "a dark header bar")
        gui.quit()

        gui = self.start(trace, size=(1600, 900))
        gui.wait(lambda: gui.find(type="WplInspector").width == width)
        gui.wait(lambda: max(gui.screen.pixel(400, 10)) < 100, "a dark header bar")
        gui.find(type="WplSidebar")
        self.assertEqual(gui.find_all(name="panel"), [])
        gui.key("ctrl+4")
        self.assertEqual(gui.find(name="pages").get("visible-child-name"), "copies")
        self.assertEqual(gui.find(name="panel").height, height)
        gui.menu("View", "Inspector")
        gui.wait_gone(type="WplInspector")

    def test_a_corrupt_settings_file_is_set_aside(self):
        settings = self.dir / ".config/warpline/window.ini"
        settings.parent.mkdir(parents=True)
        for content, aside in (
            (b"\x00\xff[[", "window.ini.corrupt"),
            (b"[Window]\nsidebar-width=wide\n", "window.ini.corrupt-2"),
        ):
            settings.write_bytes(content)
            gui = self.start()
            gui.find(contains=aside)
            gui.settle()
            gui.click(text="Close")
            gui.wait_gone(type="AdwMessageDialog")
            gui.key("F9")
            gui.find(type="WplSidebar")
            gui.quit()
            self.assertEqual((settings.parent / aside).read_bytes(), content)
            saved = configparser.ConfigParser()
            saved.read(settings)
            self.assertTrue(saved.getboolean("Window", "show-sidebar"))

    def test_settings_saved_by_an_editor_are_read(self):
        settings = self.dir / ".config/warpline/window.ini"
        settings.parent.mkdir(parents=True)
        settings.write_bytes(
            "\ufeff[Window]\r\nshow-sidebar=true\r\nsidebar-width = 250\r\nwindow-width=-9".encode()
        )
        gui = self.start(scale=2)
        self.assertEqual(gui.find(type="WplSidebar").width, 500)
        self.assertEqual(len(gui.windows()), 1)

    def test_menus_leave_the_keyboard_with_the_timeline(self):
        gui = self.start(self.make_trace(TRACE))
        timeline = gui.find(type="WplTimeline")
        for use_menus in (
            lambda: gui.hover(text="Run"),
            lambda: gui.menu("View", "Style", "Light"),
            lambda: gui.menu("File", "Open Recent", "Clear the List"),
        ):
            use_menus()
            gui.settle()
            gui.find(focused=True, within=timeline)
        gui.hover(type="WplInspector")
        gui.key("F10")
        gui.key("Down")
        self.assertEqual(gui.texts(type="GtkModelButton", focused=True)[0], "Open…")
        gui.key("Right")
        gui.find(text="Inspector")
        gui.key("n")
        gui.wait_gone(type="WplInspector")
        gui.find(focused=True, within=timeline)

    def test_controls_have_accessible_names(self):
        gui = self.start(self.make_trace(TRACE))
        gui.key("F9", "ctrl+f")
        gui.type("saxpy")
        gui.key("Return")
        gui.find(type="WplHistogramView")
        controls = {"GtkButton", "GtkToggleButton", "GtkEntry", "GtkSearchEntry", "GtkSwitch"}
        controls |= {"GtkScale", "GtkCheckButton", "WplHistogramView", "WplTimelineSurface"}
        named = {}
        for key in [f"ctrl+{page}" for page in range(1, 10)] + ["ctrl+n"]:
            gui.key(key)
            gui.settle()
            named |= {
                repr(widget): widget.labelled or any(widget.texts())
                for widget in gui.find_all()
                if widget.type in controls and widget.parent.type != "GtkWindowControls"
            }
        self.assertGreater(len(named), 40)
        self.assertEqual([widget for widget, has_name in named.items() if not has_name], [])


class Keyboard(driver.TestCase):
    def go_to(self, gui, key, **query):
        """Presses a key until the focus is within a match. Returns each widget that had it."""
        window, stops = gui.windows()[-1], []
        while not stops or not stops[-1].ancestor(**query):
            self.assertLess(len(stops), 80, f"{key} does not lead to {query}: {stops[-3:]}")
            gui.key(key)
            stops.append(gui.find(focused=True, within=window))
        return stops

    def test_tab_goes_round_the_whole_window(self):
        kernels = "".join(f"kernel k{i} {i + 1}ms {i + 2}ms\n" for i in range(200))
        gui = self.start(self.make_trace(kernels))
        gui.key("F9", "ctrl+3")
        gui.settle()
        parts = "AdwHeaderBar", "WplSidebar", "GtkStackSwitcher", "WplColumns", "WplInspector"
        for key in "Tab", "shift+Tab":
            gui.key("ctrl+t")
            stops = self.go_to(gui, key, type="WplTimelineSurface")
            self.assertEqual([p for p in parts if not any(s.ancestor(type=p) for s in stops)], [])

    def test_tab_leads_through_each_page(self):
        copies = "".join(
            f"runtime cudaMemcpy {i}ms {i + 1}ms corr={i}\n"
            f"memcpy HtoD {i}ms {i + 1}ms corr={i} bytes=1MB from=pageable to=device\n"
            for i in range(2, 30)
        )
        problem = "problem dropped-records Full severity=loss from=1ms to=2ms\n"
        gui = self.start(self.make_trace(TRACE + problem + copies))
        gui.find(name="saving")
        for page in range(1, 10):
            gui.key(f"ctrl+{page}")
            gui.settle()
            self.go_to(gui, "Tab", type="WplInspector")
            self.go_to(gui, "shift+Tab", css="page-bar")

    def test_tab_goes_round_the_new_session_dialog(self):
        gui = self.start()
        gui.key("ctrl+n")
        gui.type("./absent")
        gui.find(name="program-message")
        self.assertEqual(len(self.go_to(gui, "Tab", name="arguments")), 2)
        for key in "Tab", "shift+Tab":
            self.go_to(gui, key, name="location")
            self.go_to(gui, key, name="program")


class Help(driver.TestCase):
    def test_manual_shortcuts_and_about(self):
        gui = self.start()
        gui.key("F1")
        gui.find(text="Record a program", within={"type": "WplHelp"})
        gui.type("zzzzzz")
        gui.find(text="No page mentions that")
        gui.key("Escape")
        gui.wait_gone(type="WplHelp")

        gui.key("ctrl+question")
        gui.find(text="New session", within={"type": "GtkShortcutsWindow"})
        gui.key("Escape")
        gui.wait_gone(type="GtkShortcutsWindow")

        gui.key("alt+h")
        gui.find(text="About Warpline")
        gui.key("a")
        version = self.run_program(harness.GUI, "--version").stdout.split()[-1]
        gui.find(text=version, within={"type": "AdwAboutWindow"})
        gui.key("Escape")
        gui.wait_gone(type="AdwAboutWindow")
        gui.key("ctrl+q")
        self.assertEqual(gui.process.wait(driver.PATIENCE_S), 0)


harness.main()
