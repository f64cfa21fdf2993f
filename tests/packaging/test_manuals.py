"""The man pages in man, and the completions in the real shells."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import harness

MANUALS = harness.BUILD / "data" / "packaging"
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


class ManualCase(harness.TestCase):
    def need(self, program):
        if not shutil.which(program):
            self.skipTest(f"{program} is not installed")

    def list_commands(self):
        listing = self.warpline("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def list_options(self, command):
        text = self.warpline(command, "--help").stdout.split("Examples:")[0]
        return set(re.findall(r"^ {1,6}(?:-\w,? +)?(--(?!help)[\w-]+)", text, re.MULTILINE))


class ManPages(ManualCase):
    def read(self, name):
        self.need("man")
        env = {"MANPATH": str(self.dir), "MANWIDTH": "200"}
        if not (self.dir / "man1").exists():
            shutil.copytree(MANUALS / "man1", self.dir / "man1")
        result = self.run_program("man", "--warnings", name, env=env)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_every_command_has_a_page_with_every_option(self):
        index = self.read("warpline")
        for command in self.list_commands():
            with self.subTest(command):
                self.assertIn(f"warpline-{command}(1)", index)
                page = self.read(f"warpline-{command}")
                listed = set(re.findall(r"--[\w-]+", page.split("\nOPTIONS\n")[1]))
                self.assertLessEqual(self.list_options(command), listed)

    def test_examples_can_be_pasted(self):
        self.assertIn("run.warp 'axpy<float>' --from 2s", self.read("warpline-kernel"))

    def test_options_of_other_groups_are_listed(self):
        self.assertIn("--duration TIME", self.read("warpline-doctor"))


class Completions:
    """What every shell must do. offers() returns the words that Tab offers at the end of a line."""

    def setUp(self):
        super().setUp()
        self.need(self.shell)
        for name in ("run1.warp", "run2.warp", "place.txt"):
            (self.dir / name).touch()
        for name in ("place1", "place2", "bin"):
            (self.dir / name).mkdir()
        for name in ("warpline", "gpu-app1", "gpu-app2"):
            (self.dir / "bin" / name).symlink_to(harness.WARPLINE)
        self.env |= {"HOME": str(self.dir), "PATH": f"{self.dir}/bin:/usr/bin:/bin"}

    def test_commands(self):
        self.assertLessEqual(set(self.list_commands()), self.offers("warpline "))
        self.assertLessEqual({"record", "render"}, self.offers("warpline help re"))

    def test_every_option(self):
        for command in self.list_commands():
            with self.subTest(command):
                self.assertLessEqual(
                    self.list_options(command), self.offers(f"warpline {command} --")
                )

    def test_options_of_other_commands_are_not_offered(self):
        self.assertNotIn("--duration", self.offers("warpline summary run1.warp --"))

    def test_values(self):
        self.assertEqual(self.offers("warpline record --trace "), {"all", "gpu"})
        self.assertEqual(self.offers("warpline record --trace="), {"all", "gpu"})
        self.assertEqual(self.offers("warpline export x --format c"), {"chrome", "csv"})
        self.assertEqual(self.offers("warpline summary --from "), set())

    def test_files_and_folders(self):
        traces = {"run1.warp", "run2.warp"}
        self.assertEqual(self.offers("warpline summary --json run"), traces)
        self.assertEqual(self.offers("warpline record -o run"), traces)
        self.assertEqual(self.offers("warpline record -C place"), {"place1", "place2"})

    def test_the_program_and_its_arguments(self):
        programs = {"gpu-app1", "gpu-app2"}
        self.assertEqual(self.offers("warpline record -o x.warp --env A=1 gpu-app"), programs)
        self.assertEqual(self.offers("warpline record -- gpu-app"), programs)
        self.assertEqual(self.offers("warpline record gpu-app1 run"), {"run1.warp", "run2.warp"})
        self.assertNotIn("--duration", self.offers("warpline record gpu-app1 --d"))


class TerminalCompletions(Completions):
    """Types into an interactive shell, in which Ctrl-O lists the completions."""

    def setUp(self):
        super().setUp()
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        shell = subprocess.Popen(
            ["setsid", "--ctty", self.shell, *self.arguments],
            cwd=self.dir,
            env=self.env | {"TERM": "dumb", "INPUTRC": "/dev/null", "PS1": "> "},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.type(f"{self.start_up}; ")

    def type(self, keys):
        os.write(self.terminal, f"{keys}echo $((6 * 7))done\n".encode())
        screen = b""
        while not re.search(rb"42done.*> ", screen, re.DOTALL):
            self.assertTrue(select.select([self.terminal], [], [], harness.TIMEOUT_S)[0], screen)
            screen += os.read(self.terminal, 65536)
        return re.sub(r"\x1b\[[?\d;]*[a-zA-Z]|[\a\r]", "", screen.decode())

    def offers(self, line):
        below_the_line = self.type(f"{line}\x0f\x15").split("\n")[1:]
        listed = [row for row in below_the_line if not re.search(r"^> |done", row)]
        words = [word for row in listed for word in row.split(" -- ")[0].split()]
        return {word.rstrip("/@*") for word in words}


class Bash(TerminalCompletions, ManualCase):
    shell = "bash"
    arguments = ["--norc", "--noprofile"]
    start_up = (
        f"source '{MANUALS}/warpline'; bind 'Control-o: possible-completions';"
        " bind 'set page-completions off'; bind 'set completion-query-items 0'"
    )


class BashWithItsPackage(Bash):
    start_up = f"source {BASH_COMPLETION}; {Bash.start_up}"

    def setUp(self):
        if not BASH_COMPLETION.exists():
            self.skipTest("bash-completion is not installed")
        super().setUp()


class Zsh(TerminalCompletions, ManualCase):
    shell = "zsh"
    arguments = ["-f"]
    start_up = (
        f"fpath=('{MANUALS}' $fpath); autoload compinit; compinit -C -D; LISTMAX=9999 COLUMNS=500;"
        " unsetopt always_last_prompt prompt_sp; bindkey -e '^O' list-choices"
    )


class Fish(Completions, ManualCase):
    shell = "fish"

    def offers(self, line):
        script = "source $argv[1]; complete -C $argv[2]"
        result = self.run_program("fish", "-c", script, MANUALS / "warpline.fish", line)
        self.assertEqual(result.stderr, "")
        words = [row.split("\t")[0] for row in result.stdout.splitlines()]
        return {word.split("=")[-1].rstrip("/") for word in words}


harness.main()
