"""Holds the code to the layers of docs/architecture.md."""

import re

import harness

ROOT = harness.SOURCE
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
LAYERS = re.findall(r"'(\w+)'", (ROOT / "src" / "meson.build").read_text())
GLIB = ("glib", "gio/", "json-glib/")
GTK = ("gtk/", "gdk/", "adwaita", "gtksourceview/")
DRAWING = ("cairo", "pango/")


def includes(folder):
    """Each include below a folder, as (file, header). The project's own headers are given from
    its root, and the others as they are written."""
    found = []
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix not in (".c", ".h", ".inc"):
            continue
        for name in INCLUDE.findall(path.read_text()):
            places = (base / name for base in (path.parent, ROOT / "src", ROOT))
            own = next((place.resolve() for place in places if place.is_file()), None)
            found.append((str(path.relative_to(ROOT)), str(own.relative_to(ROOT)) if own else name))
    assert found, f"{folder} has no code"
    return found


def linked_libraries(test, program):
    return re.findall(r"NEEDED.*\[(.*)\]", test.run_program("readelf", "-d", program).stdout)


class Layers(harness.TestCase):
    def assert_never_includes(self, folder, *prefixes):
        self.assertEqual([pair for pair in includes(folder) if pair[1].startswith(prefixes)], [])

    def test_every_folder_is_a_layer(self):
        folders = [path.name for path in (ROOT / "src").iterdir() if path.is_dir()]
        self.assertCountEqual(folders, LAYERS)

    def test_a_layer_uses_only_those_before_it(self):
        for i, layer in enumerate(LAYERS):
            with self.subTest(layer):
                later = [f"src/{name}/" for name in LAYERS[i + 1 :]]
                self.assert_never_includes(f"src/{layer}", "ui/", "collector/", "tests/", *later)

    def test_the_parts_of_the_collector_meet_only_in_its_host(self):
        parts = ["collector/inject/", "collector/ingest/", "collector/remote/"]
        for part in parts:
            with self.subTest(part):
                others = [other for other in parts if other != part]
                self.assert_never_includes(part, "collector/host/", *others)

    def test_only_the_window_uses_gtk(self):
        for folder in "src", "collector":
            self.assert_never_includes(folder, *GTK)
        self.assertNotIn("gtk", " ".join(linked_libraries(self, harness.WARPLINE)))

    def test_nothing_below_render_draws(self):
        for layer in LAYERS[: LAYERS.index("render")]:
            self.assert_never_includes(f"src/{layer}", *DRAWING)

    def test_the_programs_share_only_the_library(self):
        self.assert_never_includes("ui", "collector/", "src/cli/", "tests/")
        self.assert_never_includes("collector", "ui/", "src/cli/", "tests/")

    def test_analyses_do_not_know_where_a_trace_came_from(self):
        for folder in "src/analysis", "src/render":
            self.assert_never_includes(folder, "src/import/", "sqlite3.h")

    def test_the_injected_library_uses_libc_alone(self):
        self.assert_never_includes("collector/inject", "sqlite3.h", *GLIB)
        if not harness.INJECT.exists():
            self.skipTest("built without the CUDA Toolkit")
        allowed = r"(lib(c|dl|rt|pthread|asan|ubsan)|ld-linux.*)\.so"
        libraries = linked_libraries(self, harness.INJECT)
        self.assertIn("libc.so.6", libraries)
        self.assertEqual([name for name in libraries if not re.match(allowed, name)], [])


harness.main()
