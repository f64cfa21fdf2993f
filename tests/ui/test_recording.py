"""Recording from the window: the live trace, the console, stopping, and the history of runs."""

import signal
import unittest

import driver
import harness
import recording

SIDEBAR = {"type": "WplSidebar"}
QUESTION = {"type": "AdwMessageDialog"}
WAITS = "echo ready; while :; do sleep 1; done"


class RecordingCase(driver.TestCase):
    def record(self, script):
        return self.start("--record", "sh", "-c", script)

    def traces(self):
        return sorted((self.dir / ".local/share/warpline/sessions").glob("*/*.warp"))


def console_lines(gui):
    return gui.find(type="GtkTextView").text.splitlines()


def wait_for_line(gui, line):
    gui.wait(lambda: line in console_lines(gui), f"the line {line}")


def wait_for_end(gui):
    gui.find(name="stop_button", sensitive=False)
    gui.wait(lambda: gui.document("recording") is False, "the trace to end")


@driver.records
class Console(RecordingCase):
    def test_shows_output_as_it_comes_and_takes_input(self):
        gui = self.record(
            r'printf "10%%\r\033[32m99%%\033[0m\n"; echo "<b>&" >&2;'
            'read name; echo "hello $name"; wc -l; cat'
        )
        wait_for_line(gui, "<b>&")
        self.assertEqual(console_lines(gui)[1], "99%")
        gui.find(type="WplTimeline")
        gui.fill("input", "you")
        gui.key("Return")
        wait_for_line(gui, "hello you")
        gui.key("a", "Return", "b", "ctrl+d")
        wait_for_line(gui, "2")
        gui.click(text="End Input")
        wait_for_line(gui, "The program finished.")
        gui.wait_gone(name="input")

    def test_ctrl_9_reaches_it_as_the_last_page(self):
        gui = self.record(WAITS)
        gui.find(type="WplTimeline")
        pages = gui.find(name="pages")
        gui.key("ctrl+1")
        self.assertEqual(pages.get("visible-child-name"), "findings")
        gui.key("ctrl+9")
        self.assertEqual(pages.get("visible-child-name"), "console")

    def test_a_flood_is_bounded_and_its_end_is_in_view(self):
        gui = self.record("seq 200000; read _; echo more; read _")
        wait_for_line(gui, "200000")
        self.assertEqual(console_lines(gui), [str(n) for n in range(195002, 200001)])
        gui.find(text="195,002 earlier lines are not shown")
        view = gui.find(type="GtkTextView")

        def distance_to_end():
            shown = view.get("vadjustment.value") + view.get("vadjustment.page-size")
            return view.get("vadjustment.upper") - shown

        gui.wait(lambda: distance_to_end() < 2, "the console to scroll")
        gui.scroll(view, steps=-5)
        gui.wait(lambda: distance_to_end() > 50, "the console to scroll back")
        gui.fill("input", "go")
        gui.key("Return")
        wait_for_line(gui, "more")
        gui.wait(lambda: distance_to_end() < 2, "the console to follow again")


@unittest.skipUnless(recording.FAKE_PROGRAM.exists(), "needs the CUDA Toolkit to build")
class Live(RecordingCase):
    def test_the_runs_for_counters_follow_the_first(self):
        gui = self.start()
        gui.menu("File", "New Session…")
        gui.fill("program", str(recording.FAKE_PROGRAM))
        gui.reveal(name="deep")
        gui.click(name="deep")
        gui.fill("arguments", "init 'kernel axpy' 'say ran' wait")
        gui.key("Return")
        for run in 1, 2, 3:
            gui.wait(lambda run=run: console_lines(gui).count("ran") == run, f"run {run}")
            gui.click(name="input")
            gui.key("Return")
        wait_for_end(gui)
        query = "SELECT DISTINCT kernel FROM metric"
        self.assertEqual(
            self.warpline("sql", *self.traces(), query, "--csv").stdout, "kernel\naxpy\n"
        )

    def test_the_trace_grows_while_it_is_explored(self):
        commands = "init 'repeat 50 1' 'kernel first' wait 'repeat 7 1' 'kernel second' wait"
        gui = self.start()
        gui.menu("File", "New Session…")
        gui.fill("program", str(recording.FAKE_PROGRAM))
        gui.fill("arguments", commands)
        gui.key("Return")
        gui.find(type="WplTimeline")
        gui.key("ctrl+f")
        gui.type("first")
        gui.find(text="50 matches")
        gui.key("Return")
        gui.wait(lambda: gui.document("selected-name") == "first")

        gui.click(name="input")
        gui.key("Return", "ctrl+f")
        gui.type("second")
        gui.find(text="7 matches")
        self.assertTrue(gui.document("recording"))
        gui.find(contains="Recording: ", within={"type": "AdwWindowTitle"})

        gui.click(name="input")
        gui.key("Return")
        wait_for_end(gui)
        gui.wait(lambda: gui.find(name="pages").get("visible-child-name") == "findings")
        self.assertEqual(self.warpline_json("summary", *self.traces())["kernel_count"], 57)


class Example(RecordingCase):
    def test_without_a_gpu_it_opens_a_labelled_recording(self):
        gui = self.start(env={"CUDA_VISIBLE_DEVICES": ""})
        gui.find(name="machine_label", contains="cannot record")
        gui.click(name="machine_label")
        gui.find(text="CUPTI", within={"type": "WplMachineDialog"})
        gui.key("Escape")
        gui.wait_gone(type="WplMachineDialog")
        gui.click(text="Try the Example")
        gui.find(name="banner_label", contains="made on another machine")
        gui.wait(lambda: gui.document("n-events"))
        self.assertEqual(self.traces(), [])

    def test_the_menus_lead_to_the_same(self):
        gui = self.start(env={"CUDA_VISIBLE_DEVICES": ""})
        gui.menu("Help", "Open the Example")
        gui.find(text="Example recording", within={"type": "AdwWindowTitle"})
        gui.menu("Run", "Check This Machine")
        gui.find(text="CUPTI", within={"type": "WplMachineDialog"})


@driver.records
class Environment(RecordingCase):
    def test_the_windows_own_variables_do_not_reach_the_program(self):
        gui = self.record('echo "[$GSK_RENDERER$GDK_DEBUG$GDK_DISABLE] $GDK_SCALE"')
        wait_for_line(gui, "[] 1")


@driver.records
class Endings(RecordingCase):
    def test_a_failing_program_is_reported(self):
        gui = self.record("echo oops; exit 3")
        gui.find(name="banner_label", text="The program exited with status 3.")
        wait_for_line(gui, "oops")
        gui.click(tooltip="Dismiss")
        gui.wait_gone(name="banner_label")

    def test_a_missing_program_leads_to_its_settings(self):
        gui = self.start("--record", "./missing")
        gui.find(name="failure_label", contains="./missing")
        gui.click(name="failure_button")
        gui.fill("program", "true")
        gui.key("Return")
        wait_for_end(gui)
        self.assertEqual(gui.find(type="AdwTabView").get("n-pages"), 1)
        self.assertEqual(len(self.traces()), 1)

    def test_stop_then_force_stop(self):
        gui = self.record(f"trap 'echo refusing' TERM; {WAITS}")
        wait_for_line(gui, "ready")
        self.assertFalse(gui.find(name="record_button").sensitive)
        gui.key("ctrl+period")
        wait_for_line(gui, "refusing")
        gui.click(text="Force Stop")
        wait_for_line(gui, "The recording was stopped.")
        wait_for_end(gui)

    def test_closing_the_tab_asks_first(self):
        gui = self.record(WAITS)
        wait_for_line(gui, "ready")
        gui.key("ctrl+w")
        gui.click(text="Cancel", within=QUESTION)
        gui.wait_gone(**QUESTION)
        self.assertTrue(gui.document("recording"))
        gui.key("ctrl+w")
        gui.click(text="Stop and Close")
        gui.click(text="sh – Run 1", within={"type": "WplStartPage"})
        wait_for_end(gui)

    def test_closing_the_window_keeps_the_run(self):
        for close in ("by key", "by signal"):
            gui = self.record(WAITS)
            wait_for_line(gui, "ready")
            if close == "by key":
                gui.key("ctrl+q")
                gui.click(text="Stop and Close")
            else:
                gui.process.send_signal(signal.SIGINT)
            self.assertEqual(gui.process.wait(driver.PATIENCE_S), 0)
            problems = self.warpline_json("summary", self.traces()[-1])["problems"]
            self.assertNotIn("interrupted", [problem["kind"] for problem in problems])
        self.assertEqual([trace.name for trace in self.traces()], ["run-1.warp", "run-2.warp"])


@driver.records
class History(RecordingCase):
    def test_run_again_open_and_trash(self):
        gui = self.record("true")
        wait_for_end(gui)
        gui.click(name="record_button")
        gui.wait(lambda: gui.document("title") == "sh – Run 2")
        wait_for_end(gui)
        gui.quit()

        gui = self.start()
        gui.click(text="Run 1", within=SIDEBAR)
        gui.wait(lambda: gui.document("title") == "sh – Run 1")
        gui.menu("Run", "Rename Session…")
        gui.find(**QUESTION)
        gui.type("solver")
        gui.click(text="Rename", within=QUESTION)
        gui.find(text="solver – Run 1", within={"type": "AdwWindowTitle"})

        gui.click(text="Run 1", within=SIDEBAR, button=3)
        gui.find(text="Record Again")
        self.assertEqual(gui.find_all(contains="Compare", within=SIDEBAR), [])
        gui.click(text="Move to Trash")
        gui.find(type="WplStartPage")
        gui.wait_gone(text="Run 1")
        self.assertEqual([trace.name for trace in self.traces()], ["run-2.warp"])
        self.assertTrue((self.dir / ".local/share/Trash/files/run-1.warp").exists())

        gui.click(text="solver", within=SIDEBAR)
        gui.wait_gone(text="Run 2", within=SIDEBAR)
        gui.key("Right")
        gui.find(text="Run 2", within=SIDEBAR)
        gui.key("Down", "Return")
        gui.wait(lambda: gui.document("title") == "solver – Run 2")


harness.main()
