"""The Kernel page, driven with the pointer and the keyboard."""

import gzip

import counters
import harness
import panel_case
import recording
from counters import STRIDED, code, kernel
from panel_case import INSPECTOR

PAGE = {"type": "WplKernelView"}
POPOVER = {"type": "GtkPopover"}
DIALOG = {"type": "AdwMessageDialog"}
PLAIN = [f"kernel '<b>plain' 4ms 9ms {counters.SHAPE}"]


class Case(panel_case.Case):
    def open_page(self, *parts):
        gui = self.open(self.make_trace(counters.trace(*parts)))
        self.raise_page("Kernel")
        return gui

    def raise_page(self, title):
        self.gui.click(text=title, within={"css": "page-bar"})

    def section(self, title):
        self.gui.click(text=title, within={"css": "kernel-sections"})

    def pick(self, tooltip, text):
        self.gui.click(tooltip=tooltip)
        self.gui.click(text=text, within=POPOVER)

    def expect_verdict(self, title):
        self.gui.find(text=title, within={"css": "verdict"})

    def expect_reading(self, chart, text):
        def readings():
            return "".join(view.get("reading") or "" for view in self.gui.find_all(name=chart))

        self.gui.wait(lambda: text in readings(), text)

    def expect_cursors(self, source, sass):
        def lines():
            return [pane.get("line") for pane in self.gui.find_all(type="WplCodePane")]

        self.gui.wait(lambda: lines() == [line for line in (source, sass) if line], sass)


class Page(Case):
    def test_opens_on_the_measured_kernel_and_leads_to_its_line(self):
        gui = self.open_page(kernel("square", **STRIDED), code(), PLAIN)
        self.expect_verdict("Bound by memory")
        gui.find(text="Coalesce the global memory accesses")
        for title, chart, text in [
            ("Memory", "coalescing", "Loaded bytes used: 12.5%"),
            ("Compute", "roofline", "FP32 operations: 900,000,000"),
            ("Occupancy", "curves", "Registers per thread: 32"),
            ("Stalls", "stalls", "Memory load: 60.0%"),
            ("Summary", "peaks", "Memory: 90.0%"),
        ]:
            self.section(title)
            self.expect_reading(chart, text)

        gui.click(text="square.cu:3", within={"css": "fault"})
        self.expect_cursors("float x = in[8 * i];", "0020  MOV R3, R2")
        gui.find(contains="80.0% of the samples")
        gui.click(tooltip="Next Hot Spot")
        self.expect_cursors("out[i] = x * x;", "0030  FMUL R4, R3, R3")
        gui.click(tooltip="Previous Hot Spot")
        self.expect_cursors("float x = in[8 * i];", "0020  MOV R3, R2")
        gui.click(name="sass", at=(200, 6))
        self.expect_cursors("int i = threadIdx.x;", "0000  S2R R0, SR_TID.X")
        gui.click(text="Go to Hottest")
        self.expect_cursors("float x = in[8 * i];", "0020  MOV R3, R2")

        self.section("Metrics")
        gui.click(type="GtkSearchEntry", within=PAGE)
        gui.type("dram bytes")
        gui.wait(lambda: len(self.rows()) == 2, "two rows")
        self.expect_column(0, ["dram__bytes_read.sum", "dram__bytes_write.sum"])
        self.assertIn("read from", self.rows()[0][-1])

        self.pick("Choose a Kernel", "<b>plain")
        self.expect_verdict("Not measured yet")
        gui.wait_gone(text="Source", within=PAGE)

    def test_a_row_the_inspector_and_the_selection_lead_to_it(self):
        gui = self.open_page(kernel("square", **STRIDED), kernel("sum", 2, compute=90), PLAIN)
        self.raise_page("Kernels")
        self.cell("sum")
        gui.click(text="Kernel Page", within={"type": "WplSheet"})
        self.expect_verdict("Bound by compute")
        self.raise_page("Kernels")
        self.cell("square", count=2)
        gui.click(text="Kernel Page", within=INSPECTOR)
        self.expect_verdict("Bound by memory")

        gui.click(tooltip="Fill the Window")
        gui.wait_gone(type="WplTimeline")
        gui.wait_gone(**INSPECTOR)
        self.raise_page("Kernels")
        gui.find(type="WplTimeline")

    def test_what_was_counted_on_a_line_comes_before_what_may_be_cut_off(self):
        counts = "count:executed=10 count:branch_executed=10 count:branch_diverged=7"
        branch = [f"instruction 80 BRA line=3 {counts}"]
        gui = self.open_page(kernel("square", **STRIDED), code(), branch)
        self.section("Source")
        gui.find(contains="70.0% of its branches diverge. The warp needs data")

    def test_source_keeps_the_tops_of_its_letters(self):
        text = r"if (i & 1) x = f(x);\n\n\n\nab (i & 1) x = f(x);"
        gui = self.open_page(kernel("square", **STRIDED), code(text))
        self.section("Source")
        gui.settle()
        pane = gui.find(type="WplCodePane")
        gutter = gui.find(type="GtkSourceGutter", within=pane)
        left = 3 * (gutter.x + gutter.width + 90)
        rows = [row[left : left + 3 * 70] for row in gui.screen.rows()[pane.y : pane.y + 200]]
        ink = "".join(" " if row == row[:3] * 70 else "#" for row in rows)
        after_keyword, plain = map(len, ink.split())
        self.assertEqual(after_keyword, plain)

    def test_picks_a_kernel_by_typing_and_then_a_file(self):
        header = [
            "file /src/math.cuh text='return a * b;'",
            "instruction 96 FMUL line=1 stall:wait=9",
        ]
        others = [kernel(f"k{i}", i, compute=90) for i in range(20)]
        gui = self.open_page(*others, kernel("square", 20, **STRIDED), code(), header)
        self.pick("Choose a Kernel", "k1")
        self.expect_verdict("Bound by compute")
        gui.click(tooltip="Choose a Kernel")
        gui.find(type="GtkSearchEntry", within=POPOVER)
        gui.type("squ")
        gui.key("Return")
        self.expect_verdict("Bound by memory")
        self.section("Source")
        self.pick("Source File", "math.cuh")
        self.expect_cursors("return a * b;", "0060  FMUL")

    def test_baselines(self):
        old = self.make_trace(counters.trace(kernel("k", memory=95)), "old.warp")
        gui = self.open_page(kernel("k", memory=70), kernel("k", 1, memory=80), kernel("b", 2))
        self.expect_reading("peaks", "Memory: 80.0%\n")
        self.pick("Choose a Baseline", "Use This as the Baseline")
        self.pick("Choose a Measured Launch", "Measured launch 1")
        self.expect_reading("peaks", "Memory: 70.0% (−10 points)")
        self.pick("Choose a Baseline", "b")
        self.expect_reading("peaks", "Memory: 70.0% (+40 points)")
        self.pick("Choose a Baseline", "Another Run…")
        gui.choose_file(old)
        self.expect_reading("peaks", "Memory: 70.0% (−25 points)")
        self.pick("Choose a Baseline", "No Baseline")
        self.expect_reading("peaks", "Memory: 70.0%\n")

    def test_missing_source_and_missing_lineinfo(self):
        gui = self.open_page(kernel("a"), code(text=""), kernel("b", 1), code("", lineinfo=False))
        self.pick("Choose a Kernel", "a")
        gui.find(contains="lacks their text")
        self.section("Source")
        self.expect_cursors("Line 3", "0020  MOV R3, R2")
        (self.dir / "square.cu").write_bytes(b"one\r\ntwo\rstill two\r\nthree\r\n")
        gui.click(text="Locate…")
        gui.choose_file(self.dir / "square.cu")
        self.expect_cursors("three", "0020  MOV R3, R2")

        self.pick("Choose a Kernel", "b")
        gui.find(contains="-lineinfo", within={"type": "WplSourcePanel"})
        self.expect_cursors(None, "0020  MOV R3, R2")

    def test_a_kernel_in_a_graph_is_not_offered_counters(self):
        gui = self.open_page([f"kernel k 0 1ms {counters.SHAPE} graph=1"])
        gui.find(css="caveat", contains="inside CUDA graphs")
        gui.find(name="collect_button", sensitive=False)

    def test_the_inspector_refuses_such_a_kernel_without_asking(self):
        gui = self.open(
            self.make_trace(counters.trace(PLAIN, [f"kernel k 0 1ms {counters.SHAPE} graph=1"]))
        )
        self.raise_page("Kernels")
        self.cell("k", count=2)
        gui.click(text="Collect Counters…", within=INSPECTOR)
        gui.find(contains="inside CUDA graphs", within=DIALOG)

    def test_three_columns_leave_no_hole(self):
        gui = self.open_page(kernel("k"))
        gui.click(tooltip="Fill the Window")
        gui.wait_gone(type="WplTimeline")
        self.section("Occupancy")
        gui.find(name="curves")
        gui.settle()
        occupancy, waves, curves = gui.find_all(css="kernel-card")
        self.assertEqual((waves.x, curves.y), (occupancy.x, occupancy.y))

    def test_a_trace_without_a_command_cannot_be_rerun(self):
        gui = self.open_page(PLAIN)
        gui.click(text="Collect Counters…", within=PAGE)
        gui.find(contains="Record the program with Warpline", within=DIALOG)


class Collecting(Case):
    def record(self, later):
        """Opens a recording with the fake GPU of a script whose later runs do `later` first."""
        if not recording.FAKE_PROGRAM.exists():
            self.skipTest("needs the CUDA Toolkit")
        (self.dir / "steps").write_text("init\nkernel a 7 300\nkernel b 7 400\n")
        first = "until [ -e go ]; do sleep 0.1; done"
        script = f'if mkdir ran 2>/dev/null; then {first}; else {later}; fi; exec "$0" @steps'
        self.gui = self.start("--record", "sh", "-c", script, recording.FAKE_PROGRAM)
        # The window must have the trace open while it is written, as with any longer program.
        self.gui.find(type="WplTimeline")
        (self.dir / "go").touch()
        self.gui.wait(lambda: self.gui.document("recording") is False, "the recording to end")
        self.gui.find(name="stop_button", sensitive=False)
        self.gui.settle()
        self.raise_page("Kernels")
        self.cell("a", count=2)
        self.gui.click(text="Collect Counters…", within=INSPECTOR)
        command = self.gui.find(contains="mkdir ran", within=DIALOG)
        self.assertLessEqual(command.height, command.ancestor(type="GtkScrolledWindow").height)
        self.gui.click(text="Collect", within=DIALOG)
        return self.gui

    def test_adds_counters_to_the_selected_kernel(self):
        gui = self.record("true")
        self.expect_reading("peaks", "Memory: 50.0%")
        gui.find(text="Source", within=PAGE)
        self.pick("Choose a Kernel", "b")
        gui.wait_gone(text="Metrics", within=PAGE)

    def test_shows_output_and_can_be_cancelled(self):
        gui = self.record("echo waiting; sleep 600")
        gui.click(text="Output", within=PAGE)
        gui.find(type="GtkTextView", contains="waiting", within=PAGE)
        gui.click(text="Cancel", within=PAGE)
        gui.wait_gone(type="WplCollectBar")
        gui.find(name="collect_button", sensitive=True)
        self.assertEqual(gui.find_all(text="Metrics", within=PAGE), [])

    def test_a_compressed_trace_is_refused(self):
        packed = self.dir / "run.warp.gz"
        recorded = harness.FIXTURES / "counters" / "faults.warp"
        packed.write_bytes(gzip.compress(recorded.read_bytes()))
        gui = self.open(packed)
        self.raise_page("Kernel")
        gui.click(name="collect_button")
        gui.find(contains="Unpack it first", within=DIALOG)

    def test_a_failed_run_is_explained(self):
        gui = self.record("exit 3")
        gui.find(css="trouble", within=PAGE)
        gui.click(text="Dismiss", within=PAGE)
        gui.wait_gone(type="WplCollectBar")


harness.main()
