"""Writes the man pages and the bash, zsh and fish completions, from the built program's own help.

GLib prints that help from each command's option table, so a new command or option needs nothing
here. An option's values come from its placeholder ("all|gpu", FILE, FOLDER), or from a list that
opens its description ("png or svg; …").
"""

import argparse
import itertools
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

OPTION_LINE = re.compile(
    r"^  (?:(?P<short>-\w),? +)?(?P<long>--[\w-]+)(?:[= ](?P<value>\S+))?(?: {2,}(?P<text>.*))?$"
)
LEADING_LIST = re.compile(r"^((?:[a-z][\w-]*, )*[a-z][\w-]*) or ([a-z][\w-]*)(?:;|$)")
FILE_PLACEHOLDERS = {"FILE", "OUT", "PATH"}


@dataclass
class Option:
    short: str | None
    long: str
    value: str | None
    text: str
    group: str = ""  # the heading above it, unless that is one of GLib's own

    @property
    def names(self) -> list[str]:
        return [self.short, self.long] if self.short else [self.long]

    @property
    def choices(self) -> list[str]:
        if self.value and "|" in self.value:
            return self.value.split("|")
        listed = LEADING_LIST.match(self.text.replace(" (default)", ""))
        return [*listed[1].split(", "), listed[2]] if listed and self.value else []

    @property
    def kind(self) -> str:
        """What follows the option."""
        if not self.value:
            return "nothing"
        if self.choices:
            return "choice"
        if self.value == "FOLDER":
            return "folder"
        if self.value == "HOST":
            return "host"
        return "file" if self.value in FILE_PLACEHOLDERS else "text"


@dataclass
class Command:
    name: str
    purpose: str
    usage: list[str]
    description: str
    options: list[Option]
    examples: list[str]

    @property
    def runs_program(self) -> bool:
        """Whether the options end at the first argument, which starts the user's command line."""
        return bool(re.search(r"\bPROGRAM\b", " ".join(self.usage)))


def ask(program: Path, *arguments: str) -> str:
    return subprocess.run(
        [program, *arguments],
        env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "", "LSAN_OPTIONS": "detect_leaks=0"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout


def get_section(text: str, heading: str) -> list[str]:
    """The indented lines below a heading, without their indent."""
    found = re.search(rf"^{heading}:\n((?:  .*\n?)+)", text, re.MULTILINE)
    return [line[2:] for line in found[1].splitlines()] if found else []


def read_options(text: str) -> list[Option]:
    options: list[Option] = []
    follows_option = False
    group = ""
    for line in text.split("\nExamples:")[0].splitlines():
        if found := OPTION_LINE.match(line):
            options.append(
                Option(found["short"], found["long"], found["value"], found["text"] or "", group)
            )
        elif re.fullmatch(r"\S.*:", line):
            group = "" if line.endswith("Options:") else line[:-1]
        elif follows_option and line.startswith("    "):
            options[-1].text = f"{options[-1].text} {line.strip()}".strip()
            continue
        follows_option = bool(found)
    for option in options:
        option.text = option.text or option.group
    options = [option for option in options if not option.long.startswith("--help")]
    options.append(Option("-h", "--help", None, "Show the help"))
    return sorted(options, key=lambda option: bool(option.group))


def read_command(program: Path, name: str, purpose: str) -> Command:
    text = ask(program, name, "--help")
    if "--help-all" in text:
        text = ask(program, name, "--help-all")
    prose = [
        paragraph
        for paragraph in text.strip().split("\n\n")
        if not re.match(r"Usage:|Examples:|(.*:\n)?  -", paragraph)
    ]
    return Command(
        name=name,
        purpose=purpose,
        usage=get_section(text, "Usage") or [f"warpline {name} [OPTION…]"],
        description="\n\n".join(prose),
        options=read_options(text),
        examples=get_section(text, "Examples"),
    )


# Man pages


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("…", "...")
    text = re.sub(r"[^\x00-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", text)
    return rf"\&{text}" if text.startswith(".") else text


def roff_verbatim(lines: list[str]) -> list[str]:
    """A usage line's remark stays aligned although its ellipsis widens."""
    return [".nf", *(roff(re.sub(r"(….*) {2}(?= )", r"\1", line)) for line in lines), ".fi"]


def roff_prose(text: str) -> list[str]:
    """Indented lines are a table, and keep their shape."""
    lines: list[str] = []
    for paragraph in text.split("\n\n"):
        lines += [".PP"] if lines else []
        for run in re.findall(r"(?:^ .*\n?)+|(?:^\S.*\n?)+", paragraph, re.MULTILINE):
            is_table = run.startswith(" ")
            lines += roff_verbatim(run.splitlines()) if is_table else map(roff, run.splitlines())
    return lines


def roff_terms(terms: list[tuple[str, str]]) -> list[str]:
    return [line for term, text in terms for line in (".TP", term, roff(text))]


def roff_option(option: Option) -> tuple[str, str]:
    names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.names)
    return names + (rf" \fI{roff(option.value)}\fR" if option.value else ""), option.text


def roff_options(options: list[Option]) -> list[str]:
    lines: list[str] = []
    for group, members in itertools.groupby(options, lambda option: option.group):
        lines += [f".SS {roff(group)}"] if group else []
        lines += roff_terms([roff_option(option) for option in members])
    return lines


def man_page(name: str, purpose: str, release: str, sections: dict[str, list[str]]) -> str:
    lines = [f'.TH {name.upper()} 1 {release} "Warpline Manual"', ".SH NAME"]
    lines += [rf"{roff(name)} \- {roff(purpose[0].lower() + purpose[1:])}"]
    for heading, body in sections.items():
        lines += [f".SH {heading}", *body] if body else []
    return "\n".join(lines) + "\n"


def command_page(command: Command, release: str) -> str:
    sections = {
        "SYNOPSIS": roff_verbatim(command.usage),
        "DESCRIPTION": roff_prose(command.description),
        "OPTIONS": roff_options(command.options),
        "EXAMPLES": roff_verbatim(command.examples) if command.examples else [],
        "SEE ALSO": [".BR warpline (1)"],
    }
    return man_page(f"warpline-{command.name}", command.purpose, release, sections)


def main_page(text: str, commands: list[Command], release: str) -> str:
    paragraphs = text.strip().split("\n\n")
    statuses = [
        ("0", "Success. A recording passes on the program's own status instead."),
        ("1", "A check failed."),
        ("2", "Bad usage, unreadable input or unwritable output."),
        ("125", "Recording failed."),
        ("126", "The program to record cannot run."),
        ("127", "The program to record was not found."),
    ]
    sections = {
        "SYNOPSIS": roff_verbatim(get_section(text, "Usage")),
        "DESCRIPTION": roff_prose(f"{paragraphs[0]}\n\n{paragraphs[-1]}"),
        "COMMANDS": roff_terms(
            [(rf".BR warpline\-{command.name} (1)", command.purpose) for command in commands]
        ),
        "EXIT STATUS": roff_terms(statuses),
        "EXAMPLES": roff_verbatim(get_section(text, "Examples")),
        "SEE ALSO": [
            r".BR warpline\-gui (1).",
            "The whole manual is in",
            ".I share/warpline/docs",
            "under the installation's prefix, and in the window's Help menu.",
        ],
    }
    return man_page("warpline", "Profile CUDA programs", release, sections)


def window_page(text: str, release: str) -> str:
    sections = {
        "SYNOPSIS": roff_verbatim(get_section(text, "Usage")),
        "DESCRIPTION": roff_prose(
            "Starts Warpline's window, with a tab for each FILE. The window keeps sessions,\n"
            "records programs and shows their timelines. F1 opens its manual."
        ),
        "OPTIONS": roff_options(read_options(text)),
        "SEE ALSO": [".BR warpline (1)"],
    }
    return man_page("warpline-gui", "Profile CUDA programs in a window", release, sections)


# Completions: a shell's template has the logic, and these lines the facts.


def bash_lines(commands: list[Command]) -> list[str]:
    lines = [f"commands='{' '.join(command.name for command in commands)}'", "case $1 in"]
    for command in commands:
        kinds = " ".join(
            f"[{name}]={shlex.quote(' '.join([option.kind, *option.choices]))}"
            for option in command.options
            for name in option.names
        )
        lines += [f"  {command.name}) runs_program={int(command.runs_program)} kinds=({kinds}) ;;"]
    return [*lines, "esac"]


def zsh_option(option: Option, name: str) -> str:
    actions = {"file": "_files", "folder": "_files -/", "host": "_hosts", "text": " "}
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", option.text)
    if not option.value:
        return f"{name}[{text}]"
    action = actions.get(option.kind) or f"({' '.join(option.choices)})"
    joiner = "=" if name == option.long else ""
    placeholder = option.value.replace(":", r"\:")
    return f"*{name}{joiner}[{text}]:{placeholder}:{action}"


def zsh_lines(commands: list[Command]) -> list[str]:
    lines = ["subcommands=(", *(f"  {shlex.quote(f'{c.name}:{c.purpose}')}" for c in commands)]
    lines += [")", "case $1 in"]
    for command in commands:
        lines += [f"  {command.name}) runs_program={int(command.runs_program)} specs=("]
        lines += [
            f"    {shlex.quote(zsh_option(option, name))}"
            for option in command.options
            for name in option.names
        ]
        lines += ["  ) ;;"]
    return [*lines, "esac"]


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"[\\']", r"\\\g<0>", text) + "'"


def fish_option(option: Option) -> str:
    values = {
        "nothing": "",
        "text": " -x",
        "file": " -r -F",
        "folder": " -x -a '(__fish_complete_directories)'",
        "host": " -x -a '(__fish_print_hostnames)'",
        "choice": f" -x -a {fish_quote(' '.join(option.choices))}",
    }
    short = f"-s {option.short[1]} " if option.short else ""
    return f"{short}-l {option.long[2:]} -d {fish_quote(option.text)}{values[option.kind]}"


def fish_lines(commands: list[Command]) -> list[str]:
    lines: list[str] = []
    for command in commands:
        lines += [
            f"complete -c warpline -n __warpline_wants_command -a {command.name}"
            f" -d {fish_quote(command.purpose)}"
        ]
        condition = f"__warpline_is {command.name}"
        if command.runs_program:
            valued = " ".join(name for o in command.options if o.value for name in o.names)
            program = f"(__warpline_complete_program {valued})"
            lines += [f"complete -c warpline -n '{condition}' -a '{program}'"]
            condition += f"; and not __warpline_find_program {valued} >/dev/null"
        lines += [
            f"complete -c warpline -n '{condition}' {fish_option(option)}"
            for option in command.options
        ]
    return lines


def fill(template: Path, lines: list[str]) -> str:
    return re.sub(
        r"^( *)# @FACTS@$",
        lambda found: "\n".join(found[1] + line for line in lines),
        template.read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder to write into")
    parser.add_argument("metainfo", type=Path, help="the file that dates the release")
    parser.add_argument("warpline", type=Path)
    parser.add_argument("window", type=Path, nargs="?")
    arguments = parser.parse_args()

    program = arguments.warpline.resolve()
    text = ask(program, "--help")
    commands = [
        read_command(program, *line.split(maxsplit=1)) for line in get_section(text, "Commands")
    ]
    date = re.findall(r'<release .*date="(.*?)"', arguments.metainfo.read_text(encoding="utf-8"))[0]
    release = f'{date} "{ask(program, "--version").strip()}"'
    templates = Path(__file__).parent / "completions"

    files = {f"man1/warpline-{c.name}.1": command_page(c, release) for c in commands} | {
        "man1/warpline.1": main_page(text, commands, release),
        "warpline": fill(templates / "warpline.bash", bash_lines(commands)),
        "_warpline": fill(templates / "warpline.zsh", zsh_lines(commands)),
        "warpline.fish": fill(templates / "warpline.fish", fish_lines(commands)),
    }
    if arguments.window:
        files["man1/warpline-gui.1"] = window_page(
            ask(arguments.window.resolve(), "--help"), release
        )

    shutil.rmtree(arguments.output / "man1", ignore_errors=True)
    (arguments.output / "man1").mkdir()
    for name, contents in files.items():
        (arguments.output / name).write_text(contents, encoding="utf-8")


if __name__ == "__main__":
    main()
