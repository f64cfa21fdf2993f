"""Holds the manual to its own links, and to the command line."""

import re

import harness

ROOT = harness.SOURCE
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """Each link into the project, as (file, anchor)."""
    targets = re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / name if name else page).resolve(), anchor) for name, anchor in targets]


class Manual(harness.TestCase):
    def test_every_link_leads_somewhere(self):
        for page in README, *PAGES:
            for file, anchor in links(page):
                with self.subTest(page=page.name, file=file.name, anchor=anchor):
                    self.assertTrue(file.is_file())
                    if anchor:
                        self.assertIn(anchor, anchors(file))

    def test_the_readme_lists_every_page(self):
        listed = {file for file, _ in links(README)}
        self.assertTrue(PAGES)
        self.assertEqual([page.name for page in PAGES if page.resolve() not in listed], [])

    def test_every_command_and_option_is_mentioned(self):
        overview = (ROOT / "docs" / "command-line.md").read_text()
        mentioned = {word for page in PAGES for word in re.findall(r"--[\w-]+", page.read_text())}
        listing = self.warpline("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        for command in (line.split()[0] for line in listing.splitlines()):
            with self.subTest(command):
                self.assertIn(f"| `warpline {command}", overview)
                if command == "nvprof":  # its page goes by nvprof's short options
                    continue
                text = self.warpline(command, "--help").stdout
                options = re.findall(r"^  (?:-\w, )?(--(?!help)[\w-]+)", text, re.MULTILINE)
                self.assertEqual(set(options) - mentioned, set())


harness.main()
