"""The files that a desktop reads, and the translation template."""

import configparser
import re
import shutil
from xml.etree import ElementTree

import harness

APP_ID = "io.github.warpline.Warpline"
DESKTOP_FILE = harness.BUILD / "data" / f"{APP_ID}.desktop"
METAINFO = harness.BUILD / "data" / f"{APP_ID}.metainfo.xml"


class Desktop(harness.TestCase):
    def run_tool(self, tool, *arguments, **options):
        if not shutil.which(tool):
            self.skipTest(f"needs {tool}")
        return self.run_program(tool, *arguments, **options)

    def test_desktop_file_is_valid(self):
        self.assertEqual(self.run_tool("desktop-file-validate", DESKTOP_FILE).stdout, "")

    def test_metainfo_is_valid(self):
        # Newer versions warn that there is no home page, and the project has none.
        result = self.run_tool("appstreamcli", "validate", "--no-net", METAINFO, status=None)
        faults = re.findall(r"^[EW]: \S+ (\S+)", result.stdout, re.MULTILINE)
        self.assertTrue(METAINFO.exists())
        self.assertIn("Validation", result.stdout)
        self.assertEqual([fault for fault in faults if fault != "url-homepage-missing"], [])

    def test_metainfo_has_this_version(self):
        version = ElementTree.parse(METAINFO).find("releases/release").get("version")
        self.assertEqual(self.run_program(harness.GUI, "--version").stdout.split()[-1], version)

    def test_a_trace_is_known_by_its_name_or_its_content(self):
        packages = self.dir / "share/mime/packages"
        packages.mkdir(parents=True)
        shutil.copy(harness.SOURCE / "data" / f"{APP_ID}.xml", packages)
        self.run_tool("update-mime-database", packages.parent)
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(DESKTOP_FILE)

        for name in ("run.warp", "no-extension"):
            trace = self.make_trace("kernel axpy 0 10us", name)
            variables = {"XDG_DATA_DIRS": str(self.dir / "share")}
            info = self.run_tool(
                "gio", "info", "-a", "standard::content-type", trace, env=variables
            )
            self.assertEqual(info.stdout.split()[-1], "application/x-warpline-trace")
        self.assertIn("application/x-warpline-trace;", entry["Desktop Entry"]["MimeType"])

    def test_icons_have_the_sizes_that_desktops_expect(self):
        for suffix, size in (("", "128"), ("-symbolic", "16")):
            icon = ElementTree.parse(harness.SOURCE / f"data/icons/{APP_ID}{suffix}.svg").getroot()
            self.assertEqual(icon.tag, "{http://www.w3.org/2000/svg}svg")
            self.assertEqual((icon.get("width"), icon.get("height")), (size, size))


class Translation(harness.TestCase):
    def test_template_covers_code_templates_and_data(self):
        result = self.run_program(harness.SOURCE / "po/make-template", "warpline.pot")
        template = (self.dir / "warpline.pot").read_text()
        self.assertEqual(result.stderr, "")
        for text in ("Could Not Record", "Search events", "CUDA Profiler", "Unified memory"):
            self.assertIn(f'msgid "{text}"', template)

    def test_every_text_in_a_template_is_marked(self):
        shown = {"label", "title", "subtitle", "description", "tooltip-text", "placeholder-text"}
        unmarked = [
            (path.name, element.text)
            for path in (harness.SOURCE / "ui").rglob("*.ui")
            for element in ElementTree.parse(path).iter()
            if element.tag in ("property", "attribute")
            and element.get("name") in shown
            and (element.text or "").strip()
            and not element.get("translatable")
        ]
        self.assertEqual(unmarked, [])


harness.main()
