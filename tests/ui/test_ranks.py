"""A job's files open as one timeline, with a page that names the straggler."""

import harness
import panel_case
from jobs import MS, Job


class Ranks(panel_case.Case):
    def setUp(self):
        super().setUp()
        self.paths = Job(n_ranks=3, slow_load={1: 4 * MS}, clock_errors={2: 50 * MS}).write(self)

    def test_the_files_of_a_job(self):
        self.gui = self.start(*self.paths, size=(1500, 1000))
        self.gui.wait(lambda: self.gui.document("title") == "run.{0..2}.warp", "one tab")
        self.page("Ranks")
        self.gui.find(contains="waiting for rank 1")
        self.expect_column(0, ["0", "1", "2"])
        view = self.gui.find(type="GtkColumnView", within={"type": "WplRanksPage"})
        self.assertEqual(view.get("hadjustment.upper"), view.width)
        title = self.gui.find(text="Exposed").ancestor(type="GtkColumnViewTitle")
        self.assertIn("no compute", title.tooltip)
        self.cell("node2")
        self.gui.find(text="Clock shifted by", within=panel_case.INSPECTOR)
        self.gui.click(text="Show", within={"type": "WplRanksPage"})
        self.gui.find(text="node1", within=panel_case.INSPECTOR)
        self.cell("node0", count=2)
        self.gui.find(text="No rank waited for this one")

        self.gui.click(type="GtkDropDown", within={"type": "WplRanksPage"})
        self.gui.key("Down", "Return")
        self.gui.find(text="-50.0 ms", within={"type": "WplRanksPage"})

    def test_a_folder(self):
        self.open(self.dir / "job")
        self.page("Ranks")
        self.expect_column(0, ["0", "1", "2"])

    def test_a_folder_from_the_menu(self):
        gui = self.start()
        gui.menu("File", "Open Folder…")
        gui.choose_file(self.dir / "job")
        gui.find(text="Ranks", within={"type": "GtkStackSwitcher"})

    def test_separate_runs_get_a_tab_each(self):
        again = Job(n_ranks=1).write(self, "again")[0].rename(self.dir / "again.warp")
        self.gui = self.start(self.paths[0], again)
        self.gui.wait(lambda: self.gui.document("title") == "again.warp", "the second tab")
        self.assertEqual(self.gui.find(type="AdwTabView").get("n-pages"), 2)
        self.gui.find(contains="Kernels", within={"type": "GtkStackSwitcher"})
        self.assertEqual(self.gui.find_all(text="Ranks"), [])


harness.main()
