"""Findings, the Time page, the critical path, what-if and comparing, driven as a user would."""

import shutil

import driver
import harness
import panel_case

FINDINGS = {"type": "WplFindingsPage"}
TIME = {"type": "WplTimePage"}
WHATIF = {"type": "WplWhatifView"}
COMPARE = {"type": "WplComparePage"}
RUNS = harness.FIXTURES / "diff"
MS = 1_000_000


def make_loop(host_us, slow_step=None):
    """After 20 ms of start-up, ten steps of host work, a kernel of 2 ms with one of 1 ms beside it,
    and a wait. Also returns each step's span in nanoseconds."""
    lines, spans, now = ["runtime cudaMalloc 0 20ms"], [], 20_000
    for step in range(10):
        start, length = now, 6000 if step == slow_step else 2000
        now += host_us
        lines += [
            f"range '<b>load' {start}us {now}us",
            f"runtime cudaLaunchKernel {now}us {now + 2}us corr={2 * step + 1}",
            f"kernel solve {now + 5}us {now + 5 + length}us corr={2 * step + 1} stream=7",
            f"runtime cudaLaunchKernel {now + 3}us {now + 5}us corr={2 * step + 2}",
            f"kernel aside {now + 8}us {now + 1008}us corr={2 * step + 2} stream=8",
            f"runtime cudaDeviceSynchronize {now + 6}us {now + length + 9}us",
            f"range step {start}us {now + length + 10}us",
        ]
        now += length + 10
        spans.append((start * 1000, now * 1000))
    return "\n".join(lines), spans


class Case(panel_case.Case):
    def open_file(self, path):
        self.gui = self.start(path, size=(1500, 1000))
        return self.gui

    def open_loop(self, *arguments):
        text, self.steps = make_loop(*arguments)
        return self.open_file(self.make_trace(text))

    def expect_view(self, start_ns, end_ns, at_most=2):
        timeline = self.gui.find(type="WplTimeline")

        def is_framed():
            first, last = timeline.get("view-start"), timeline.get("view-end")
            return first <= start_ns and end_ns <= last <= first + at_most * (end_ns - start_ns)

        self.gui.wait(is_framed, f"{start_ns} to {end_ns} in view")

    def expect_row(self, *cells):
        self.gui.wait(lambda: any(set(cells) <= set(row) for row in self.rows()), f"a row {cells}")


class Findings(Case):
    def test_says_what_the_command_says_and_shows_the_evidence(self):
        path = RUNS / "heat-slow.warp"
        first, second = self.warpline_json("analyze", path)["findings"][:2]
        gui = self.open_file(path)
        for key in ("title", "evidence", "advice", "assumption"):
            gui.find(text=first[key], within=FINDINGS)
        gui.find(contains="Estimated saving: 1.3", within=FINDINGS)
        gui.click(text="Show")
        self.expect_selected("squared_change", first["example_start_ns"])
        self.expect_view(first["example_start_ns"], first["example_end_ns"], at_most=7)
        self.assertEqual(gui.document("n-highlighted"), 1)

        gui.key("ctrl+1", "Down")
        gui.find(text=second["advice"], within=FINDINGS)
        gui.key("Return")
        gui.wait(lambda: gui.document("selected-start") == second["example_start_ns"])

    def test_a_tuned_program_is_told_so_and_start_up_is_apart(self):
        gui = self.open_loop(5)
        gui.find(name="title", text="The GPU is well fed")
        self.assertEqual(gui.texts(name="items")[:2], ["solve", "20.0 ms"])
        self.assertNotIn("aside", gui.texts(name="items"))
        gui.find(text="Paid only once")
        gui.click(text="Start-up and warm-up")
        gui.click(text="cudaMalloc", within={"name": "items"})
        self.expect_view(0, 20 * MS)
        self.assertEqual(gui.document("n-highlighted"), 1)

    def test_follows_the_range_and_keeps_names_as_text(self):
        gui = self.open_loop(6000)
        gui.find(name="title", contains="“<b>load”")
        whole = gui.find(name="saving").text
        timeline = gui.find(type="WplTimeline")
        gui.drag(timeline, (timeline.width * 0.45, 48), (timeline.width * 0.8, 48))
        gui.find(contains="Only the selected")
        self.assertNotEqual(gui.find(name="saving").text, whole)
        gui.click(text="Whole Run")
        gui.find(name="saving", text=whole)

    def test_a_large_run_is_analysed_on_request_which_can_be_cancelled(self):
        gui = self.open_file(self.make_large_trace(3_200_000))
        gui.find(text="A Large Run")
        page = gui.find(type="WplAnalysisFrame")
        gui.click_twice_at_once(text="Analyse the Whole Run")
        gui.find(text="A Large Run")
        page.film()
        gui.click(text="Analyse the Whole Run")
        gui.find(**FINDINGS)
        self.assertIn(["Analysing…", "Cancel"], [frame.texts()[:3:2] for frame in page.film()])

    def test_leads_to_the_page_of_any_large_kernel(self):
        gui = self.open_file(RUNS / "streams-1.warp")
        gui.click(text="Look inside the kernels")
        gui.click(text="sharpen", within={"name": "items"})
        gui.find(text="sharpen", within={"type": "WplKernelView"})

    def test_a_finding_opens_its_kernel(self):
        gui = self.open_file(RUNS / "heat-slow.warp")
        gui.click(text="Open Kernel")
        gui.find(text="squared_change", within={"type": "WplKernelView"})

    def test_host_work_is_shown_by_the_critical_path(self):
        gui = self.open_loop(6000)
        gui.click(text="Show")
        gui.find(contains="The red line")
        self.page("Time")
        self.page("Critical Path")
        self.assertTrue(gui.find(name="path_button").get("active"))

    def test_polling_without_its_calls_is_shown_by_its_records(self):
        lines = []
        for step in range(10):
            at = 1500 * step
            lines.append(f"runtime cudaLaunchKernel {at}us {at + 2}us corr={at + 1}")
            lines.append(f"kernel solve {at + 5}us {at + 1000}us corr={at + 1}")
            for poll in range(at + 3, at + 1010, 50):
                lines.append(f"sync stream {poll}us {poll + 1}us corr={poll} stream=7")
        trace = self.make_trace("\n".join(lines))
        (finding,) = self.warpline_json("analyze", trace)["findings"]
        gui = self.open_file(trace)
        gui.find(name="title", contains="Stop waiting")
        gui.click(text="Show")
        self.expect_selected("stream", finding["example_start_ns"])
        gui.find(contains="taken to be cudaStreamQuery", within=FINDINGS)

    def test_a_run_without_gpu_work(self):
        self.open_file(self.make_trace("range step 0 1ms")).find(text="No GPU Work")


class Time(Case):
    def test_idle_time_is_split_and_blamed(self):
        gui = self.open_loop(6000)
        self.page("Time")
        self.expect_row("<b>load", "Idle: host work")
        gui.click(text="Steady work only")
        self.expect_row("cudaMalloc", "20.0 ms", "Idle: start-up")
        bar = gui.find(name="breakdown-bar")
        gui.click(bar, at=(bar.width * 0.7, 10))
        gui.wait(lambda: {row[-1] for row in self.rows()} == {"Idle: host work"}, "one cause")
        self.cell("<b>load", count=2)
        gui.wait(lambda: gui.document("selected-name") == "<b>load")
        gui.click(text="Kernels", within={"css": "legend"})
        gui.find(text="A kernel was running.", within=TIME)

    def test_steps_lead_to_the_timeline(self):
        gui = self.open_loop(5, 6)
        self.page("Time")
        self.page("Steps")
        gui.find(name="summary", contains="Steps: 10 of")
        self.cell("4.00 ms more in solve")
        self.expect_view(*self.steps[6])
        gui.click(gui.find(name="steps-chart"), at=(20, 60))
        self.expect_view(*self.steps[0])
        gui.key("Right", "Right")
        self.expect_view(*self.steps[2])
        gui.key("End")
        self.expect_view(*self.steps[9])

    def test_the_critical_path_on_the_timeline_and_in_the_tables(self):
        gui = self.open_loop(5)
        self.page("Time")
        self.page("Critical Path")
        self.expect_row("solve", "20.0 ms")
        timeline = gui.find(type="WplTimeline")

        def draw():
            gui.settle()
            return list(gui.screen.rows())[timeline.y : timeline.y + timeline.height - 4]

        gui.key("ctrl+t")
        gui.hover(name="summary")
        plain = draw()
        gui.key("c")
        gui.wait(lambda: gui.find(name="path_button").get("active"))
        self.assertNotEqual(draw(), plain)
        gui.click(name="path_button")
        gui.wait(lambda: not gui.find(name="path_button").get("active"))

        self.page("Kernels")
        self.expect_row("aside", "10.0 ms", "0 ns")
        gui.wait(lambda: self.rows()[0].count("20.0 ms") == 2, "all of solve on the path")


class WhatIf(Case):
    def select(self, page, name):
        self.page(page)
        self.cell(name, count=2)
        self.gui.find(contains=f"every {name}", within=WHATIF)

    def test_a_kernel_gains_until_another_holds_the_run_up(self):
        gui = self.open_loop(5)
        self.assertFalse(gui.find_all(**WHATIF))
        self.select("Kernels", "solve")
        gui.find(contains="20.0 ms (49.8%), this one included", within=WHATIF)
        gui.find(contains="It would take 9.9", within=WHATIF)
        slider = gui.find(name="slider")
        gui.drag(slider, (slider.width * 0.62, 10), (slider.width, 10))
        gui.find(text="What if every solve took no time?")
        gui.find(contains="not the full 20.0 ms, because then other work in Stream 8")
        gui.key("Home", "Right")
        gui.find(text="What if every solve were 2× slower?")
        gui.find(contains="20.0 ms (49.8%) more")

        self.select("Kernels", "aside")
        gui.find(text="None of them is on the critical path.")

    def test_a_cutlass_kernel_has_its_real_name_and_the_labels_have_room(self):
        gui = self.open(self.make_trace("kernel 'void cutlass::Kernel2<sgemm_128>(Params)' 0 1ms"))
        gui.click(contains="sgemm_128", within={"type": "WplColumns"}, count=2)
        question = gui.find(text="What if every sgemm_128 were 2× faster?")
        self.assertGreaterEqual(gui.find(text="slower", within=WHATIF).x, question.x)

    def test_a_faster_copy(self):
        gui = self.open(self.make_trace("memcpy HtoD 0 8ms bytes=4096\nkernel k 8ms 10ms"))
        self.page("Copies")
        gui.click(contains="Host to device", within={"type": "WplColumns"}, count=2)
        gui.find(contains="2× faster?", within=WHATIF)
        gui.find(contains="4.00 ms (40.0%) less", within=WHATIF)

    def test_removing_a_call(self):
        gui = self.open_loop(5)
        self.select("API", "cudaMalloc")
        gui.click(gui.find(name="slider"), at=(100, 10))
        gui.key("End")
        gui.find(text="What if every cudaMalloc were removed?")
        gui.find(contains="20.0 ms (49.8%) less")


class Compare(Case):
    def test_two_files_either_way(self):
        for name in ("heat-slow.warp", "heat-fixed.warp"):
            shutil.copyfile(RUNS / name, self.dir / name)
        gui = self.open_file(self.dir / "heat-fixed.warp")
        gui.menu("File", "Compare With…")
        gui.choose_file(self.dir / "heat-slow.warp")
        self.expect_row("squared_change", "Faster", "-1.33 s")
        gui.find(css="better", text="-98.5%", within=COMPARE)
        self.cell("squared_change", count=2)
        gui.wait(lambda: gui.document("selected-name") == "squared_change")

        gui.click(tooltip="Swap the Runs")
        gui.find(text="Since heat-fixed.warp")
        self.expect_row("squared_change", "Slower", "+1.33 s")
        gui.click(tooltip="Stop Comparing")
        gui.find(**FINDINGS)
        gui.wait_gone(text="Compare")

    @driver.records
    def test_runs_of_a_session(self):
        gui = self.start("--record", "true")
        sidebar = {"type": "WplSidebar"}
        gui.wait(lambda: gui.document("recording") is False, "the first run to end")
        gui.click(name="record_button")
        gui.find(text="Run 2", within=sidebar)
        gui.find(name="stop_button", sensitive=False)
        gui.click(text="Run 2", within=sidebar, button=3)
        gui.click(text="Compare with Run 1")
        gui.find(contains="Run 1", within=COMPARE)
        gui.find(text="Nothing to Compare")
        gui.click(tooltip="Stop Comparing")
        gui.click(text="Run 1", within=sidebar, button=3)
        gui.click(text="Compare the Open Run with This")
        gui.find(contains="Run 1", within=COMPARE)

    def test_a_file_that_is_no_trace(self):
        (self.dir / "notes.txt").write_text("Buy milk.\n")
        gui = self.open_loop(5)
        gui.menu("File", "Compare With…")
        gui.choose_file(self.dir / "notes.txt")
        gui.find(text="Could Not Compare")


harness.main()
