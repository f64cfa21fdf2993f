"""What the tests of the inspector and of the tables share."""

import driver

INSPECTOR = {"type": "WplInspector"}
MARKUP = "<b>a&b"
RULER_Y = 48


def make_text():
    lines = [
        "device H100 sms=132 cc=9.0",
        "range step 0 2ms",
        f"range '{MARKUP}' 2100us 2200us",
        "memcpy HtoD 2300us 2400us bytes=1000000 from=pageable to=device",
        "memset Memset 2410us 2420us bytes=64",
        "kernel axpy 2500us 2501us",
        "kernel =zero 2600us 2602us",
        "problem dropped-records 'The <ring> was full.' count=1234 severity=loss from=1ms to=1100us",
        "problem old-driver 'The driver is old.' severity=note",
    ]
    for i in range(20):
        start = i * 100_000
        end = start + 5000 + (90_000 if i == 13 else 10_000 + i)
        lines += [
            f"runtime cudaLaunchKernel {start} {start + 2000} corr={i + 1}",
            f"kernel stencil {start + 5000} {end} corr={i + 1} grid=528,1,1 block=256,1,1 regs=128",
        ]
    return "\n".join(lines)


class Case(driver.TestCase):
    def open(self, trace=None):
        self.gui = self.start(trace or self.make_trace(make_text()), size=(1500, 1100))
        self.page("Kernels")
        return self.gui

    def page(self, title):
        self.gui.click(contains=title, within={"type": "GtkStackSwitcher"})

    def cell(self, text, **options):
        self.gui.click(text=text, within={"type": "WplColumns"}, **options)

    def rows(self):
        """The texts of the rows that have widgets, from the top."""
        widgets = self.gui.find_all(within={"type": "GtkColumnListView"})
        items = [widget for widget in widgets if widget.parent.type == "GtkColumnListView"]
        return [item.texts() for item in sorted(items, key=lambda w: w.y) if len(item.texts()) > 1]

    def expect_column(self, index, texts):
        self.gui.wait(
            lambda: [row[index] for row in self.rows()][: len(texts)] == texts, f"the rows {texts}"
        )

    def expect_selected(self, name, start_ns):
        def selected():
            return self.gui.document("selected-name"), self.gui.document("selected-start")

        self.gui.wait(lambda: selected() == (name, start_ns), f"{name} at {start_ns}")

    def expect_pasted(self, text):
        self.gui.click(type="GtkSearchEntry", within={"type": "WplSheet"})
        self.gui.key("ctrl+a", "ctrl+v")
        self.gui.find(type="GtkText", contains=text, within={"type": "WplSheet"})
        self.gui.key("Escape")

    def select_slowest_stencil(self):
        self.cell("stencil", count=2)
        self.expect_selected("stencil", 1_305_000)
        self.gui.find(text="Outliers", within=INSPECTOR)

    def drag_range(self):
        """Selects the middle of the view on the ruler, and returns how many stencils start in it."""
        timeline = self.gui.find(type="WplTimeline")
        self.gui.drag(timeline, (timeline.width * 0.45, RULER_Y), (timeline.width * 0.7, RULER_Y))
        self.gui.wait(lambda: self.gui.document("has-range"), "a range")
        self.gui.settle()
        start_ns, end_ns = self.gui.document("range-start"), self.gui.document("range-end")
        count = sum(start_ns <= i * 100_000 + 5000 < end_ns for i in range(20))
        self.assertIn(count, range(2, 19))
        return count
