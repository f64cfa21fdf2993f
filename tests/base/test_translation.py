"""The translations in po/ cover the source, and the programs find them."""

import shutil

import harness

FOLDER = harness.SOURCE / "po"
LANGUAGES = [line for line in (FOLDER / "LINGUAS").read_text().split("\n") if line[:1].isalpha()]


class Translations(harness.TestCase):
    def setUp(self):
        super().setUp()
        if not shutil.which("msgcmp"):
            self.skipTest("gettext is not installed")

    def test_each_is_complete(self):
        self.assertIn("zh_CN", LANGUAGES)
        self.run_program(FOLDER / "make-template", "warpline.pot")
        for language in LANGUAGES:
            with self.subTest(language):
                self.run_program(
                    "msgcmp", "--no-fuzzy-matching", FOLDER / f"{language}.po", "warpline.pot"
                )

    def need_chinese(self):
        if "zh_CN.utf8" not in self.run_program("locale", "-a").stdout.split():
            self.skipTest("the zh_CN.UTF-8 locale is not installed")
        return {"LC_ALL": "zh_CN.UTF-8"}

    def test_no_help_shows_the_header_of_the_translation(self):
        chinese = self.need_chinese()
        listing = self.warpline("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        for command in (line.split()[0] for line in listing.splitlines()):
            self.assertNotIn("Content-Type", self.warpline(command, "--help", env=chinese).stdout)

    def test_text_is_translated_and_json_is_not(self):
        chinese = self.need_chinese()
        trace = self.make_trace("kernel axpy 0 10us")
        self.assertIn("核函数", self.warpline("summary", trace, env=chinese).stdout)
        self.assertEqual(
            self.warpline("summary", trace, "--json", env=chinese).stdout,
            self.warpline("summary", trace, "--json").stdout,
        )


harness.main()
