"""Sessions on another machine, through a real sshd with the fake GPU behind it."""

import os
import shlex
import unittest

import driver
import harness
import recording
import sshd

DIALOG = {"type": "WplSessionDialog"}
QUESTION = {"type": "AdwMessageDialog"}
FIRST_HALF = [str(recording.FAKE_PROGRAM), "init", "repeat 50 1", "kernel first", "wait"]
SECOND_HALF = ["repeat 7 1", "kernel second", "say done"]
HOST = sshd.Host()


def setUpModule():
    if not recording.FAKE_PROGRAM.exists():
        raise unittest.SkipTest("needs the CUDA Toolkit to build")
    unittest.enterModuleContext(HOST)


def wait_for_matches(gui, name, count):
    gui.key("ctrl+f")
    gui.type(name)
    gui.find(text=f"{count} matches")


def wait_for_output(gui, text):
    gui.find(type="GtkTextView", contains=text)


class Remote(driver.TestCase):
    def record(self, host, *command):
        return self.start("--record", "--host", host, "--", *command, env=HOST.env)

    def summary(self):
        (trace,) = self.dir.glob(".local/share/warpline/sessions/*/*.warp")
        return self.warpline_json("summary", trace)

    def test_check_record_type_and_stop(self):
        (HOST.home / "project").mkdir()
        (HOST.home / "app").symlink_to(recording.FAKE_PROGRAM)
        HOST.drop_links()
        gui = self.start(env=HOST.env)
        gui.key("ctrl+n")
        gui.type("./absent")
        gui.fill("host", "gpu")
        gui.fill("directory", "~/project")
        gui.wait_gone(name="program-message")
        self.assertEqual(HOST.count_connections(), 0)
        gui.click(text="Check", within=DIALOG)
        gui.find(name="program-message", contains="./absent")
        self.assertEqual(gui.find_all(name="directory-message"), [])

        gui.fill("program", "~/app")
        gui.fill("arguments", shlex.join([*FIRST_HALF[1:], *SECOND_HALF, "hang"]))
        gui.key("Return")
        gui.find(type="WplTimeline")
        wait_for_matches(gui, "first", 50)
        gui.click(name="input")
        gui.key("Return")
        wait_for_output(gui, "\ndone")
        self.assertTrue(gui.document("recording"))
        gui.click(name="stop_button")
        gui.find(name="stop_button", sensitive=False)
        self.assertEqual(self.summary()["kernel_count"], 57)

    def test_counters_are_collected_on_the_host(self):
        script = f'echo "$HOME"; exec {recording.FAKE_PROGRAM} init "kernel axpy"'
        gui = self.start("--record", "--host", "gpu", "--deep", "sh", "-c", script, env=HOST.env)
        gui.find(type="WplTimeline")
        gui.find(name="stop_button", sensitive=False)
        gui.click(text="Console")
        self.assertEqual(gui.find(type="GtkTextView").text.splitlines().count(str(HOST.home)), 3)
        (trace,) = self.dir.glob(".local/share/warpline/sessions/*/*.warp")
        self.assertIn("axpy", self.warpline("sql", trace, "SELECT * FROM metric").stdout)

    def test_collect_counters_runs_on_the_host(self):
        script = f'echo >>runs; exec {recording.FAKE_PROGRAM} init "kernel axpy"'
        gui = self.record("gpu", "sh", "-c", script)
        gui.wait(lambda: gui.document("recording") is False, "the recording to end")
        gui.find(name="stop_button", sensitive=False)
        gui.key("ctrl+f")
        gui.type("axpy")
        gui.key("Return")
        gui.click(text="Collect Counters…", within={"type": "WplInspector"})
        gui.find(contains="--host gpu", within=QUESTION)
        gui.click(text="Collect", within=QUESTION)
        gui.find(text="Metrics")
        self.assertEqual((HOST.home / "runs").read_text(), "\n" * 3)

    def test_a_passphrase_is_asked_for_and_kept_nowhere(self):
        gui = self.record("locked", "echo", "in")
        for answer in ("wrong", sshd.PASSPHRASE):
            question = gui.find(contains="Enter passphrase", within=QUESTION)
            gui.type(answer)
            gui.key("Return")
            gui.wait_gone(id=question.id)
        wait_for_output(gui, "\nin\nThe program finished.")
        gui.quit()
        for path in (*self.dir.rglob("*"), *HOST.home.rglob("*")):
            self.assertFalse(path.is_file() and sshd.PASSPHRASE.encode() in path.read_bytes(), path)

    def test_an_unknown_key_takes_a_deliberate_yes(self):
        gui = self.record("stranger", "echo", "in")
        gui.find(contains="SHA256:", within=QUESTION)
        gui.key("Return")
        gui.find(name="failure_label", contains="not trusted")
        self.assertFalse(HOST.accepted_keys.exists())
        gui.click(name="record_button")
        gui.click(text="Trust and Connect")
        wait_for_output(gui, "\nin\nThe program finished.")
        self.assertTrue(HOST.accepted_keys.exists())

    def test_closing_withdraws_the_question(self):
        gui = self.record("locked", "true")
        gui.find(contains="Enter passphrase", within=QUESTION)
        gui.quit()

    def test_after_a_dropped_link_the_rest_is_fetched(self):
        gate = self.dir / "gate"
        os.mkfifo(gate)
        gui = self.record(
            "gpu", "sh", "-c", f"exec {shlex.join(FIRST_HALF + SECOND_HALF)} <>{gate}"
        )
        gui.find(type="WplTimeline")
        wait_for_matches(gui, "first", 50)
        HOST.drop_links()
        try:
            gui.click(name="fetch_button")
            gui.find(text="Connect to “gpu”?")
            gui.key("Return")
            gui.wait(lambda: gui.document("recording"), "the timeline to follow again")
        finally:
            gate.write_text("\n")
        gui.find(text="The trace is whole")
        wait_for_matches(gui, "second", 7)
        self.assertEqual(gui.find_all(name="fetch_button"), [])
        self.assertEqual(self.summary()["problems"], [])


harness.main()
