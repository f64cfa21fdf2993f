"""The inspector, driven with the pointer and the keyboard."""

import unittest

import harness
import panel_case
import recording
from panel_case import INSPECTOR, MARKUP


class Inspector(panel_case.Case):
    def expect_fact(self, title, value):
        def facts():
            return [
                row.texts() for row in self.gui.find_all(type="GtkListBoxRow", within=INSPECTOR)
            ]

        self.gui.wait(lambda: [title, value] in facts(), f"{title}: {value}")

    def test_describes_the_run_and_a_range(self):
        gui = self.open()
        self.expect_fact("Architecture", "Hopper (9.0)")
        self.expect_fact("Kernels", "22, taking 283 µs")
        count = self.drag_range()
        gui.find(text="Selected range", within=INSPECTOR)
        gui.find(contains=f"{count}, taking", within=INSPECTOR)
        gui.click(text="Whole Run")
        gui.find(text="Whole run", within=INSPECTOR)
        gui.key("shift+F9")
        gui.wait_gone(**INSPECTOR)

    def test_says_where_a_late_run_lies_on_the_ruler(self):
        gui = self.open(self.make_trace("range all 300ms 400ms\nkernel late 390ms 400ms"))
        self.expect_fact("Length", "100 ms")
        self.expect_fact("GPU busy", "100%")
        gui.find(contains="Events from 300 ms to 400 ms on the ruler. “Busy” counts from")
        self.cell("late", count=2)
        gui.wait_gone(contains="on the ruler")

    def test_a_signature_breaks_between_words(self):
        word = "m" * 15  # A little over half a line, so that two cannot share one.
        names = "one(int)", f"four({word}, {word}, {word}, {word})"
        lines = [f"kernel '{name}' {i}ms {i + 1}ms" for i, name in enumerate(names)]
        gui = self.open(self.make_trace("\n".join(lines)))
        heights = []
        for name in names:
            gui.click(contains=name.split("(")[0], within={"type": "WplColumns"}, count=2)
            heights.append(gui.find(name="caption", text=name).height)
        self.assertEqual(round(heights[1] / heights[0]), 4)

    def test_follows_links_and_goes_back(self):
        gui = self.open()
        self.select_slowest_stencil()
        self.expect_fact("Limited by", "registers")
        self.expect_fact("Queue delay", "3.00 µs")
        gui.click(text="cudaLaunchKernel", within=INSPECTOR)
        self.expect_selected("cudaLaunchKernel", 1_300_000)
        self.expect_fact("stencil", "90.0 µs")
        gui.click(text="step", within=INSPECTOR)
        self.expect_fact("Kernels", "20")
        gui.click(tooltip="Previous Selection")
        self.expect_selected("cudaLaunchKernel", 1_300_000)
        gui.click(tooltip="Previous Selection")
        self.expect_selected("stencil", 1_305_000)
        gui.wait_gone(tooltip="Previous Selection")

    def test_a_slow_click_follows_a_link(self):
        gui = self.open()
        self.select_slowest_stencil()
        gui.click_slowly(text="cudaLaunchKernel", within=INSPECTOR)
        self.expect_selected("cudaLaunchKernel", 1_300_000)

    def film_selection(self, page):
        """Selects a table's first row. Returns the inspector's rows in each frame that shows it."""
        self.page(page)
        self.gui.settle()
        name = self.rows()[0][0]
        inspector = self.gui.find(**INSPECTOR)
        inspector.film()
        self.cell(name, count=2)
        self.gui.find(name="title", text=name, within=inspector)
        self.gui.find(text="Outliers", within=inspector)
        self.gui.find(text="Full name", within=inspector)
        self.gui.settle()
        return [
            [(row.id, row.y, row.texts()) for row in frame.walk() if row.type == "GtkListBoxRow"]
            for frame in inspector.film()
            if frame.texts()[0] == name
        ]

    def test_slower_details_move_no_row(self):
        gui = self.open(self.make_large_trace(3_000_000))
        unseen = {"Kernels", "Ranges"}

        # The details may arrive before a frame has gone without them.
        def has_seen_both_stages():
            for page in "Kernels", "Ranges":
                frames = self.film_selection(page)
                for frame in frames:
                    self.assertEqual(frame, frames[-1][: len(frame)])
                if 0 < len(frames[0]) < len(frames[-1]):
                    unseen.discard(page)
            return not unseen

        gui.wait(has_seen_both_stages, "frames without the slower details")

    def test_goes_back_from_a_range(self):
        gui = self.open()
        self.select_slowest_stencil()
        self.drag_range()
        gui.find(text="Selected range", within=INSPECTOR)
        gui.click(tooltip="Previous Selection")
        self.expect_fact("Limited by", "registers")

    def test_histogram_leads_to_launches(self):
        gui = self.open()
        self.select_slowest_stencil()
        self.expect_fact("Outliers", "1")
        histogram = gui.find(type="WplHistogramView")
        gui.click(histogram, at=(20, 30))
        self.expect_selected("stencil", 1_905_000)
        gui.key("Right")
        self.expect_selected("stencil", 1_305_000)
        gui.key("Home")
        self.expect_selected("stencil", 1_905_000)
        gui.key("End")
        self.expect_selected("stencil", 1_305_000)
        gui.key("Left")
        self.expect_selected("stencil", 1_905_000)
        gui.click(histogram, at=(histogram.width - 60, 30))
        self.expect_selected("stencil", 1_305_000)

    def test_values_are_copied(self):
        gui = self.open()
        self.select_slowest_stencil()
        gui.click(text="Grid", within=INSPECTOR)
        gui.key("Down", "ctrl+c")
        self.expect_pasted("256")
        gui.click(text="Grid", within=INSPECTOR)
        gui.key("Up", "Return")
        self.expect_pasted("Stream 7")
        gui.click(text="Duration", within=INSPECTOR)
        self.expect_pasted("90.0 µs")
        gui.click(text="cudaLaunchKernel", within=INSPECTOR, button=3)
        self.expect_pasted("cudaLaunchKernel")
        gui.click(tooltip="Copy All")
        self.expect_pasted("Registers per thread")

    def test_copies_and_names_that_look_like_markup(self):
        gui = self.open()
        self.page("Copies")
        gui.click(contains="pageable", within={"type": "WplColumns"}, count=2)
        self.expect_fact("Rate", "10.0 GB/s")
        self.expect_fact("From", "Pageable memory")
        self.page("Ranges")
        self.cell(MARKUP, count=2)
        self.expect_fact("Full name", MARKUP)

    @unittest.skipUnless(recording.FAKE_PROGRAM.exists(), "needs the CUDA Toolkit to build")
    def test_a_kernels_call_stack(self):
        program = recording.FAKE_PROGRAM
        gui = self.gui = self.start("--record", "--call-stacks", "--", program, "init", "kernel k")
        gui.find(type="WplFindingsPage")
        self.page("Kernels")
        self.cell("k", count=2)
        gui.find(text="main", within=INSPECTOR)


harness.main()
