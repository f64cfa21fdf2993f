"""The New Session dialog and the sessions sidebar."""

import configparser
import re
import shlex
import shutil

import driver
import harness

DIALOG = {"type": "WplSessionDialog"}
SIDEBAR = {"type": "WplSidebar"}
QUESTION = {"type": "AdwMessageDialog"}


class SessionCase(driver.TestCase):
    def setUp(self):
        super().setUp()
        self.sessions = self.dir / ".local/share/warpline/sessions"
        self.trash = self.dir / ".local/share/Trash/files"

    def open_dialog(self):
        gui = self.start()
        gui.menu("File", "New Session…")
        gui.find(**DIALOG)
        return gui

    def saved(self, folder):
        ini = configparser.ConfigParser(interpolation=None)
        ini.read_string((folder / "session.ini").read_text())
        return ini


def field(gui, name):
    return gui.find(name=name, within=DIALOG).get("text")


def wait_for_command(gui, *words):
    def read():
        return shlex.split(gui.find(name="command_label").text)

    gui.wait(lambda: read() == ["warpline", "record", *words], f"the command {words}")


def paste_as_program(gui, text):
    gui.fill("arguments", text)
    gui.key("ctrl+a", "ctrl+x")
    gui.fill("arguments", "stale")
    gui.click(name="program")
    gui.key("ctrl+a", "ctrl+v")


class NewSession(SessionCase):
    def test_faults_appear_beside_their_fields_and_block_recording(self):
        gui = self.open_dialog()
        self.assertFalse(gui.find(name="record_button", within=DIALOG).sensitive)
        gui.type("'./<app>'")
        gui.find(name="program-message", contains="<app>")
        gui.key("Return")

        gui.fill("arguments", "'open")
        gui.find(name="arguments-message")
        self.assertFalse(gui.find(name="save_button").sensitive)
        gui.fill("arguments", "closed")
        gui.fill("program", "true")
        gui.fill("directory", "~/nowhere")
        gui.find(name="directory-message", contains="nowhere")
        gui.wait_gone(name="arguments-message")
        gui.key("Escape")
        gui.wait_gone(**DIALOG)
        self.assertFalse(self.sessions.exists())

    def test_record_leads_to_a_fault_that_is_out_of_sight(self):
        gui = self.open_dialog()
        gui.type("./absent")
        gui.fill("name", "far below")
        gui.click(name="record_button", within=DIALOG)
        gui.find(focused=True, within={"name": "program"})
        page = gui.find(name="page")
        gui.wait(lambda: gui.find(name="program-message").y > page.y, "the fault to show")

    def test_a_pasted_command_line_goes_to_its_fields(self):
        gui = self.open_dialog()
        paste_as_program(gui, "A='1 2' python3 train.py --name 'a b'")
        gui.wait(lambda: field(gui, "program") == "python3")
        self.assertEqual(shlex.split(field(gui, "arguments")), ["train.py", "--name", "a b"])
        self.assertEqual(shlex.split(field(gui, "env")), ["A=1 2"])

        paste_as_program(gui, "$ warpline record --allocations --duration 3s -- ./app -v")
        gui.wait(lambda: field(gui, "program") == "./app")
        self.assertEqual((field(gui, "arguments"), field(gui, "duration")), ("-v", "3s"))
        self.assertTrue(gui.find(name="allocations").get("active"))

        command = gui.find(name="command_label").text
        gui.click(tooltip="Copy the Command")
        gui.fill("arguments", "stale")
        gui.key("ctrl+a", "ctrl+v")
        gui.wait(lambda: field(gui, "arguments") == command, "the copied command")

    def test_a_press_that_leaves_its_row_is_no_click(self):
        gui = self.open_dialog()
        switch = gui.reveal(name="allocations")
        row = switch.ancestor(type="AdwActionRow")
        gui.drag(row, (100, row.height / 2), (-30, row.height / 2))
        gui.settle()
        self.assertFalse(switch.get("active"))
        gui.drag(row, (100, row.height / 2), (120, row.height / 2))
        gui.wait(lambda: switch.get("active"), "a click that slips")

    def test_a_quick_click_outlasts_a_frame(self):
        gui = self.start()
        gui.find(text="New Session…")
        gui.ask("trip")
        gui.click(text="New Session…")
        gui.find(type="WplSessionDialog")

    def test_a_long_choice_is_shown_whole(self):
        gui = self.open_dialog()
        row = gui.reveal(name="replay")
        gui.click(row)
        gui.key("Down", "Return")
        gui.wait(lambda: row.get("selected") == 1, "the second choice")
        gui.wait_gone(type="GtkPopover")
        gui.click(row)
        gui.find(type="GtkPopover")
        self.assertEqual(gui.find_all(clipped=True, within=row), [])
        gui.key("Escape")
        gui.wait_gone(type="GtkPopover")

    def test_every_option_of_record_is_there_and_is_saved(self):
        gui = self.open_dialog()
        usage = self.warpline("record", "--help").stdout
        flags = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", usage, re.MULTILINE))
        self.assertIn("delay", flags)
        names = {widget.name for widget in gui.find_all(within=DIALOG)}
        self.assertEqual(flags - names - {"help", "output", "force", "quiet", "summary"}, set())

        gui.click(name="unified-memory")
        gui.click(name="trace")
        self.assertFalse(gui.find(type="GtkPopover").get("has-arrow"))
        gui.click(text="GPU work only", within={"type": "GtkPopover"})
        gui.fill("duration", "soon")
        gui.find(name="duration-message")
        gui.fill("duration", "30")
        gui.fill("program", "true")
        gui.fill("arguments", "-x")
        gui.fill("name", "my <b>run")
        gui.fill("location", "~/elsewhere")
        command = gui.find(name="command_label").text
        for part in ("--unified-memory", "gpu", "30s", "-- true -x"):
            self.assertIn(part, command)
        gui.click(name="save_button")
        gui.find(text="my <b>run", within=SIDEBAR)

        (folder,) = (self.dir / "elsewhere").iterdir()
        launch = self.saved(folder)["Launch"]
        self.assertEqual(
            [launch[key] for key in ("command", "trace", "unified-memory", "duration")],
            ["true -x", "gpu", "true", "30s"],
        )
        gui.quit()
        self.start().find(text="my <b>run", within=SIDEBAR)

    def test_chooser_shows_programs_scripts_and_links(self):
        shutil.copy(shutil.which("true"), self.dir / "my solver")
        (self.dir / "run.sh").write_text("#!/bin/sh\n")
        (self.dir / "link").symlink_to("my solver")
        gui = self.open_dialog()
        gui.click(tooltip="Choose a Program")
        files = gui.wait(
            lambda: [
                widget
                for widget in gui.find_all(within={"type": "GtkFileChooserWidget"})
                if widget.type in ("GtkTreeView", "GtkColumnView")  # The latter from GTK 4.10 on.
            ],
            "the list of files",
        )[0]
        gui.wait(lambda: files.get("model.n-rows") == 3, "three files")
        gui.choose_file(self.dir / "my solver")
        wait_for_command(gui, "--", str(self.dir / "my solver"))

        gui.fill("program", "./my solver")
        wait_for_command(gui, "--", "./my solver")


class Sidebar(SessionCase):
    def start_with_session(self):
        gui = self.open_dialog()
        gui.type("true")
        gui.click(name="save_button")
        gui.wait_gone(**DIALOG)
        gui.find(text="true", within=SIDEBAR)
        return gui

    def test_rename_duplicate_edit_and_trash(self):
        gui = self.start_with_session()
        (original,) = self.sessions.iterdir()
        gui.click(text="true", within=SIDEBAR)
        gui.key("F2")
        gui.find(**QUESTION)
        gui.type("first")
        gui.key("Return")
        gui.find(text="first", within=SIDEBAR)

        gui.click(text="first", within=SIDEBAR, button=3)
        gui.click(text="Duplicate")
        gui.wait(lambda: len(gui.find_all(css="session")) == 2)
        gui.key("ctrl+e")
        gui.fill("arguments", "--changed")
        gui.click(name="save_button")
        gui.wait_gone(**DIALOG)
        (copy,) = set(self.sessions.iterdir()) - {original}
        self.assertEqual(self.saved(copy)["Launch"]["command"], "true --changed")
        self.assertEqual(self.saved(original)["Launch"]["command"], "true")

        gui.click(css="session")
        gui.key("Menu")
        gui.find(text="Duplicate")
        gui.key("Escape")
        gui.wait_gone(text="Duplicate")
        gui.click(tooltip="Session Menu")
        gui.click(text="Move to Trash…")
        self.assertNotIn("0 runs", gui.find(contains="can be restored").text)
        gui.click(text="Cancel", within=QUESTION)
        gui.wait_gone(**QUESTION)
        self.assertTrue(copy.exists())
        gui.click(css="session")
        gui.key("Delete")
        gui.click(text="Cancel", within=QUESTION)
        gui.wait_gone(**QUESTION)
        gui.menu("Run", "Move Session to Trash…")
        gui.click(text="Move to Trash", within=QUESTION)
        gui.wait(lambda: len(gui.find_all(css="session")) == 1)
        self.assertEqual(list(self.sessions.iterdir()), [original])
        self.assertTrue((self.trash / copy.name / "session.ini").exists())

    def test_a_corrupt_session_is_reported_and_set_aside(self):
        self.start_with_session().quit()
        broken = self.sessions / "broken"
        broken.mkdir()
        (broken / "session.ini").write_bytes(b"\x00\xff[[")
        gui = self.start()
        gui.find(contains="session.ini", within=QUESTION)
        gui.click(text="Close")
        gui.find(text="true", within=SIDEBAR)
        self.assertEqual((broken / "session.ini.corrupt").read_bytes(), b"\x00\xff[[")


class ForeignCommands(SessionCase):
    @driver.records
    def test_a_traces_command_is_shown_before_it_runs(self):
        gui = self.start(self.make_trace('kernel k 0 1us\nmeta command "touch ran"'))
        gui.key("ctrl+r")
        gui.find(name="banner_label", contains="test.warp", within=DIALOG)
        wait_for_command(gui, "--", "touch", "ran")
        gui.key("Return")
        gui.wait_gone(**DIALOG)
        self.assertFalse(self.sessions.exists())

        gui.key("ctrl+r")
        gui.click(name="record_button", within=DIALOG)
        gui.wait((self.dir / "ran").exists, "the command to run")

    def test_a_copied_session_is_shown_before_it_runs(self):
        gui = self.open_dialog()
        gui.type("touch ran")
        gui.click(name="save_button")
        gui.wait_gone(**DIALOG)
        gui.quit()
        (folder,) = self.sessions.iterdir()
        folder.rename(self.dir / "received")

        gui = self.start("received")
        gui.find(text="touch", within=SIDEBAR)
        gui.key("ctrl+r")
        gui.find(name="banner_label", contains="someone else")
        self.assertFalse((self.dir / "ran").exists())


harness.main()
