"""The tables and the list of problems, driven with the pointer and the keyboard."""

import csv
import os
import subprocess

import harness
import panel_case

SHEET = {"type": "WplSheet"}


class Tables(panel_case.Case):
    def filter(self, words):
        self.gui.click(type="GtkSearchEntry", within=SHEET)
        self.gui.type(words)

    def export(self):
        path = self.dir / "rows.csv"
        self.gui.click(tooltip="Export as CSV")
        self.gui.choose_file(path)
        self.gui.find(contains="Exported")
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def feed(self, line):
        print(line, file=self.feeder.stdin, flush=True)
        self.assertEqual(self.feeder.stdout.readline(), "committed\n")

    def open_recording(self, *lines):
        path = self.dir / "live.warp"
        command = [harness.BUILD / "tests/ui/feed-trace", path]
        self.feeder = self.enterContext(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        for line in lines:
            self.feed(line)
        return self.open(path)

    def test_sorts_filters_and_exports(self):
        gui = self.open()
        self.expect_column(0, ["stencil", "=zero", "axpy"])
        self.cell("Name")
        self.expect_column(0, ["=zero", "axpy", "stencil"])
        self.cell("Mean")
        self.expect_column(0, ["stencil", "=zero", "axpy"])
        gui.click(tooltip="Sort By")
        items = gui.wait(lambda: gui.find_all(type="GtkModelButton"), "the menu")
        self.assertEqual([item.texts()[0] for item in items if item.get("active")], ["Mean"])
        self.assertFalse(items[0].ancestor(type="GtkPopoverMenu").get("has-arrow"))
        gui.click(text="Mean", within={"type": "GtkModelButton"})
        self.expect_column(0, ["axpy", "=zero", "stencil"])

        self.filter("E")
        self.expect_column(0, ["=zero", "stencil"])
        rows = [(row["name"], row["total_ns"]) for row in self.export()]
        self.assertEqual(rows, [("'=zero", "2000"), ("stencil", "280177")])

        self.filter("nothing")
        gui.find(text="No Matches")
        gui.key("Escape")
        gui.find(text="3 rows")

    def test_rows_highlight_and_lead_to_events(self):
        gui = self.open()
        self.cell("stencil")
        gui.wait(lambda: gui.document("n-highlighted") == 1, "a highlight")
        gui.key("Down", "Return")
        self.expect_selected("=zero", 2_600_000)
        gui.key("Escape")
        gui.wait(lambda: gui.document("n-highlighted") == 0, "no highlight")
        self.cell("axpy")
        gui.key("ctrl+c")
        self.expect_pasted("axpy\t")
        for page, name in ("API", "cudaLaunchKernel"), ("Ranges", "step"):
            gui.key("ctrl+t", "Escape", "Escape")
            gui.wait(lambda: gui.document("n-highlighted") == 0, "no highlight")
            self.page(page)
            self.cell(name)
            gui.wait(lambda: gui.document("n-highlighted") == 1, f"{name} highlighted")

    def test_follows_the_selected_range(self):
        gui = self.open()
        count = self.drag_range()
        self.expect_column(3, [str(count)])
        gui.find(contains="that start in the selected", within=SHEET)
        self.page("API")
        self.expect_column(0, ["cudaLaunchKernel"])
        calls = int(self.rows()[0][3])
        self.assertAlmostEqual(calls, count, delta=1)
        self.page("Events")
        gui.find(contains=f"{calls + count} rows")
        for page in "Ranges", "Copies":
            self.page(page)
            gui.find(text="Nothing in This Range")
        gui.click(text="Whole Run")
        gui.find(contains="pageable", within=SHEET)

    def test_changes_to_a_table_with_other_columns(self):
        gui = self.open()
        self.page("Copies")
        self.cell("Rate")
        gui.click(contains="pageable", within=SHEET)
        gui.wait(lambda: gui.document("n-highlighted") == 1, "a highlight")
        gui.click(type="GtkDropDown", within=SHEET)
        gui.key("Down", "Return")
        gui.find(text="64 B", within=SHEET)
        self.assertEqual(gui.document("n-highlighted"), 0)

    def test_events(self):
        gui = self.open()
        self.page("Events")
        gui.find(text="46 rows")
        self.cell("Duration")
        self.expect_column(2, ["step", panel_case.MARKUP, "Memcpy HtoD", "stencil"])
        self.cell("90.0 µs")
        self.expect_selected("stencil", 1_305_000)
        self.filter("sten")
        gui.find(text="20 rows")
        self.assertEqual(gui.find(type="WplColumns").get("selected"), 0)
        timeline = gui.find(type="WplTimeline")
        gui.key("ctrl+t", "plus", "plus", "plus", "End")
        gui.wait(lambda: timeline.get("view-start") > 2_200_000, "the end in view")
        gui.click(type="GtkSearchEntry", within=SHEET)
        gui.key("Return", "Down", "Return")
        self.expect_selected("stencil", 1_905_000)
        gui.wait(lambda: timeline.get("view-start") <= 1_905_000, "the event in view")
        rows = self.export()
        self.assertEqual([row["duration_ns"] for row in rows[:2]], ["90000", "10019"])
        self.assertEqual((len(rows), rows[0]["kind"], rows[0]["name"]), (20, "kernel", "stencil"))

    def test_millions_of_events_state_the_cap(self):
        gui = self.open_recording("fast 2000000 1000", "slow 1 7000000")
        self.page("Events")
        gui.find(contains="First 2,000,000 of 2,000,001 rows")
        self.cell("Duration")
        self.expect_column(2, ["slow", "fast"])
        self.cell("slow")
        gui.key("End")
        gui.wait(lambda: gui.find(type="WplColumns").get("selected") == 1_999_999, "the last row")

    def test_a_long_export_can_be_cancelled(self):
        gui = self.open(self.make_large_trace(200_000))
        self.page("Events")
        gui.find(text="200,000 rows")
        for name, begin in (
            ("table.csv", lambda: gui.click(tooltip="Export as CSV")),
            ("trace.csv", lambda: gui.menu("File", "Export", "Events as CSV…")),
        ):
            # The export cannot end while nobody reads.
            os.mkfifo(self.dir / name)
            begin()
            gui.choose_file(self.dir / name, replace=True)
            gui.find(type="GtkProgressBar", within={"type": "AdwMessageDialog"})
            with open(self.dir / name, "rb") as pipe:
                self.assertIn(b"duration_ns", pipe.readline())
                gui.click(text="Cancel", within={"type": "AdwMessageDialog"})
                gui.wait_gone(type="AdwMessageDialog")
                self.assertLess(len(pipe.readlines()), 100_000)
            gui.settle()
            self.assertEqual(gui.find_all(contains="Exported"), [])

    def test_an_export_spares_the_file_that_was_imported(self):
        original = (harness.FIXTURES / "nvprof/gpu-trace.csv").read_bytes()
        source = self.dir / "gpu-trace.csv"
        source.write_bytes(original)
        gui = self.open(source)
        gui.click(tooltip="Export as CSV")
        gui.choose_file(source, replace=True)
        gui.find(contains="it is the file being read")
        self.assertEqual(source.read_bytes(), original)

    def test_keeps_the_place_while_recording(self):
        gui = self.open_recording(*[f"k{i:02} 1 {100_000 - i}" for i in range(40)])
        self.cell("k01")
        columns = gui.find(type="WplColumns")
        gui.scroll(columns, steps=3)
        gui.settle()
        scrolled = columns.get("child.vadjustment.value")
        self.assertGreater(scrolled, 0)
        self.feed("k39 5 100000")
        self.feed("new 1 5")
        gui.find(text="41 rows")
        gui.settle()
        self.assertEqual(columns.get("selected"), 2)
        self.assertEqual(columns.get("child.vadjustment.value"), scrolled)
        self.assertEqual(gui.document("n-highlighted"), 1)

    def test_keys_count_the_pages_that_show(self):
        gui = self.open()
        gui.key("ctrl+8")
        self.assertEqual(gui.find(name="pages").get("visible-child-name"), "events")

    def test_a_narrow_bar_shows_the_title_of_its_page(self):
        gui = self.open()
        gui.resize(800, 700)
        bar = gui.find(css="page-bar")

        def is_whole(title):
            label = gui.find(contains=title, within=bar)
            return bar.x <= label.x <= bar.x + bar.width - label.width

        self.assertFalse(is_whole("Problems"))
        for key, title in ("ctrl+9", "Problems"), ("ctrl+1", "Findings"):
            gui.key(key)
            gui.wait(lambda title=title: is_whole(title), f"{title} to be in view")

    def test_problems(self):
        gui = self.open()
        self.page("Problems (2)")
        texts = gui.texts(type="WplProblemsPage")
        self.assertEqual(texts[0], "The <ring> was full.")
        self.assertIn("1,234 in all", texts[1])
        gui.click(text=texts[0], at=(10, 8), count=2)
        gui.click(text=texts[0], at=(10, 8), button=3)
        gui.click(text="Copy", within={"type": "GtkModelButton"})
        gui.key("ctrl+f", "ctrl+v")
        gui.wait(lambda: gui.document("search") == "The", "the copied word")
        gui.click(text="Show", within={"type": "WplProblemsPage"})
        timeline = gui.find(type="WplTimeline")
        gui.wait(lambda: 900_000 < timeline.get("view-start") <= 1_000_000, "the span in view")

    def test_empty_pages_say_how_to_fill_them(self):
        gui = self.open(self.make_trace("operator aten::mm 0 1us"))
        gui.find(text="No Kernels")
        self.page("Ranges")
        self.expect_column(0, ["aten::mm"])
        gui.click(type="GtkDropDown", within=SHEET)
        gui.key("Up", "Return")
        gui.find(contains="nvtxRangePush")
        self.page("Problems")
        gui.find(text="No Problems")


harness.main()
