"""warpline render."""

import struct
from xml.etree import ElementTree

import harness

TRACE = """
range step 0 300us
runtime cudaLaunchKernel 1us 4us corr=1
kernel 'a<b>&"c"' 5us 90us corr=1
kernel reduce 100us 120us stream=8
memcpy HtoD 130us 200us bytes=4MiB
"""


class Render(harness.TestCase):
    def render(self, *options, text=TRACE, name="out.png"):
        trace = self.make_trace(text)
        self.warpline("render", trace, "-o", name, *options)
        trace.unlink()
        return (self.dir / name).read_bytes()

    def size(self, png):
        self.assertEqual(png[:8], b"\x89PNG\r\n\x1a\n")
        return struct.unpack(">II", png[16:24])

    def test_png_has_the_size_asked_for(self):
        self.assertEqual(self.size(self.render("--width", "800", "--height", "300")), (800, 300))
        doubled = self.render("--width", "800", "--height", "300", "--scale", "2")
        self.assertEqual(self.size(doubled), (1600, 600))

    def test_height_fits_the_rows(self):
        self.assertGreater(
            self.size(self.render())[1], self.size(self.render("--rows", "copies"))[1]
        )

    def test_svg_is_vectors(self):
        root = ElementTree.fromstring(self.render("--width", "640", name="OUT.SVG"))
        tags = {element.tag.split("}")[1] for element in root.iter()}
        self.assertEqual(root.get("width").removesuffix("px"), "640")
        self.assertIn("path", tags)
        self.assertNotIn("image", tags)

    def test_each_option_changes_the_picture(self):
        choices = [
            [],
            ["--dark"],
            ["--whole"],
            ["--highlight", "reduce"],
            ["--critical-path"],
            ["--color-by", "stream"],
            ["--color-by", "process"],
            ["--from", "50us"],
            ["--to", "50us"],
            ["--range", "step"],
        ]
        pictures = {self.render(*options) for options in choices}
        self.assertEqual(len(pictures), len(choices))
        self.assertIn(self.render(), pictures)

    def test_odd_traces(self):
        for text in [
            "",
            "kernel k 5 5",
            "mark only 1s 1s",
            "kernel k -4000000000000000000 4000000000000000000",
            "sample Flat 0 0 value=0\nsample Huge 1 1 value=1e308\nsample Huge 2 2 value=-1e308",
            f"range '{'語' * 5000}\x1b[31m' 0 1s",
        ]:
            with self.subTest(text=text[:30]):
                self.assertEqual(self.size(self.render("--expand", text=text))[0], 1600)
                ElementTree.fromstring(self.render(text=text, name="out.svg"))

    def test_only_an_image_is_replaced_unasked(self):
        trace = self.make_trace("kernel axpy 0 10us")
        for name in "out.png", "out.svg":
            (self.dir / name).touch()
            self.warpline("render", trace, "-o", name)
            light = (self.dir / name).read_bytes()
            self.warpline("render", trace, "-o", name, "--dark")
            self.assertNotEqual((self.dir / name).read_bytes(), light)

        other = self.make_trace("kernel scale 0 5us", name="other.png")
        before = other.read_bytes()
        self.assertIn("--force", self.warpline("render", trace, "-o", other, status=2).stderr)
        self.warpline("render", other, "-f", "-o", other, status=2)
        self.assertEqual(other.read_bytes(), before)
        self.warpline("render", trace, "-f", "-o", other)
        self.assertEqual(other.read_bytes()[1:4], b"PNG")

    def test_mistakes_are_named_and_write_nothing(self):
        trace = self.make_trace(TRACE, "trace.png")
        before = trace.read_bytes()
        for options, complaint in [
            ([], "-o timeline.png"),
            (["-o", "out.jpg"], ".png or .svg"),
            (["-o", "trace.png"], "would replace the trace"),
            (["-o", "none/out.png"], "none/out.png"),
            (["-o", "out.png", "--width", "0"], "--width must be"),
            (["-o", "out.png", "--height", "-5"], "--height must be"),
            (["-o", "out.png", "--width", "30000", "--height", "30000"], "million pixels"),
            (["-o", "out.png", "--color-by", "size"], "kernel, stream or process"),
            (["-o", "out.png", "--range", "stpe"], "step"),
        ]:
            with self.subTest(options=options):
                self.assertIn(complaint, self.warpline("render", trace, *options, status=2).stderr)
        self.assertEqual([path.name for path in self.dir.iterdir()], ["trace.png"])
        self.assertEqual(trace.read_bytes(), before)


harness.main()
