"""The manual's links, and the keys that the shortcuts window promises."""

import driver
import harness

HELP = {"type": "WplHelp"}


class Help(driver.TestCase):
    def test_a_link_leads_to_its_heading(self):
        gui = self.start()
        gui.key("F1")
        link = gui.reveal(text="Bookmarks", within=HELP)
        gui.click(link, at=(10, link.height / 2 - 4))
        gui.find(text="The timeline", css="title-1")
        view = gui.find(name="scroller", within=HELP)
        gui.wait(
            lambda: 0 <= gui.find(text="Bookmarks", css="title-3").y - view.y < 40,
            "the heading to come to the top",
        )

    def test_shortcuts_come_in_order(self):
        gui = self.start()
        gui.key("ctrl+question")
        pages = gui.find(type="GtkStackSwitcher", within={"type": "GtkShortcutsWindow"}).children
        for button, first in zip(
            pages, ("Sessions", "Timeline: Move", "Timeline: Rows"), strict=True
        ):
            gui.click(button)
            gui.wait(lambda first=first: gui.texts(type="GtkShortcutsGroup")[0] == first, first)

    def test_keys_change_tabs(self):
        traces = [self.make_trace("kernel k 0 1us", f"{name}.warp") for name in "abc"]
        gui = self.start(*traces)
        gui.wait(lambda: gui.document("title") == "c.warp", "the last tab")
        for key, name in ("ctrl+shift+Tab", "b"), ("ctrl+Prior", "a"), ("ctrl+Tab", "b"):
            gui.key(key)
            gui.wait(lambda name=name: gui.document("title") == f"{name}.warp", f"the tab {name}")


harness.main()
