"""What every command shares: help, mistakes, exit statuses and the forms without a command."""

import os
import re

import harness


class Commands(harness.TestCase):
    def list_commands(self):
        listing = self.warpline("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def test_version(self):
        self.assertRegex(self.warpline("--version").stdout, r"^warpline \d+\.\d+\.\d+\n$")

    def test_no_arguments_is_a_mistake(self):
        result = self.warpline(status=2)
        self.assertEqual(result.stdout, "")
        self.assertIn("Commands:", result.stderr)

    def test_every_command_has_help_with_examples(self):
        self.assertLessEqual({"summary", "open", "sql", "export"}, set(self.list_commands()))
        for command in self.list_commands():
            with self.subTest(command):
                text = self.warpline(command, "--help").stdout
                self.assertIn(f"warpline {command}", text.split("Examples:")[1])
                self.assertEqual(self.warpline("help", command).stdout, text)

    def test_every_command_is_in_the_manual(self):
        manual = (harness.SOURCE / "docs" / "command-line.md").read_text()
        documented = set(re.findall(r"^\| `warpline (\w+)", manual, re.MULTILINE))
        self.assertLessEqual(set(self.list_commands()), documented)

    def test_help_is_whole_in_the_c_locale(self):
        self.assertIn("“all”", self.warpline("summary", "--help", env={"LC_ALL": "C"}).stdout)

    def test_mistyped_command(self):
        self.assertIn("“warpline summary”", self.warpline("sumary", "x", status=2).stderr)
        self.assertIn("“warpline export”", self.warpline("help", "exprot", status=2).stderr)

    def test_another_profilers_command(self):
        result = self.warpline("profile", "./app", env={"PATH": str(self.dir)}, status=2)
        self.assertIn("“warpline record”", result.stderr)

    def test_a_command_after_its_file(self):
        self.make_trace("kernel axpy 0 10us")
        result = self.warpline("test.warp", "analyze", status=2)
        self.assertIn("warpline analyze test.warp", result.stderr)

    def test_a_report_without_tables(self):
        trace = self.make_trace("kernel axpy 0 10us")
        self.assertIn("no tables", self.warpline("whatif", trace, "--table=x", status=2).stderr)

    def test_whatif_asks_for_a_change(self):
        trace = self.make_trace("kernel axpy 0 10us")
        self.assertIn("--kernel NAME", self.warpline("whatif", trace).stdout)
        self.assertNotIn("--kernel NAME", self.warpline("whatif", trace, "axpy=2").stdout)

    def test_mistyped_option(self):
        self.assertNotIn("mean", self.warpline("collect", "--deep", "x", status=2).stderr)
        self.assertIn("--json?", self.warpline("summary", "--jsno", "x", status=2).stderr)

    def test_wrong_number_of_arguments(self):
        self.assertIn("FILE", self.warpline("summary", status=2).stderr)
        self.assertIn("Cannot read a", self.warpline("summary", "a", "b", status=2).stderr)

    def test_a_trace_alone_is_summarised(self):
        self.make_trace("kernel axpy 0 10us", name="no-suffix").chmod(0o755)
        self.assertEqual(self.warpline_json("./no-suffix")["kernel_count"], 1)
        self.assertIn('"kernel_count": 1', self.warpline("--json", "no-suffix").stdout)

    def test_a_missing_trace_is_not_taken_for_a_program(self):
        self.assertIn("gone.warp", self.warpline("gone.warp", status=2).stderr)

    def test_a_missing_program(self):
        self.assertIn("./gone", self.warpline("./gone", status=127).stderr)

    def test_awkward_file_names(self):
        for name in ["-dash.warp", "a b'c.warp", "核.warp", os.fsdecode(b"\xe9t\xe9.warp")]:
            with self.subTest(name):
                self.make_trace("kernel axpy 0 10us", name=name)
                result = self.warpline("summary", "--", name, env={"LC_ALL": "C"})
                self.assertIn("axpy", result.stdout)
                result.stdout.encode()  # raises unless it is valid UTF-8

    def test_errors_cannot_steer_the_terminal(self):
        self.assertNotIn("\033", self.warpline("summary", "\033[2J.warp", status=2).stderr)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            trace = self.make_trace("kernel axpy 0 10us")
            self.assertIn("No space", self.warpline("summary", trace, stdout=full, status=2).stderr)

    def test_open_explains_what_is_missing(self):
        trace = self.make_trace("kernel axpy 0 10us")
        no_display = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "BROADWAY_DISPLAY": ""}
        self.assertIn(
            "warpline render", self.warpline("open", trace, env=no_display, status=2).stderr
        )
        self.assertIn("gone.warp", self.warpline("open", "gone.warp", status=2).stderr)


harness.main()
