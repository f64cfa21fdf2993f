"""The exported page, as Chromium shows and prints it."""

import gzip
import re
import shlex
import shutil
import unittest

import counters
import harness
import sample
from browser import Browser

EXAMPLE = harness.SOURCE / "data" / "examples" / "streams.warp"
FAULTS = harness.FIXTURES / "advice" / "faults.warp"
MEASURED = harness.FIXTURES / "counters" / "faults.warp"

HOSTILE_NAMES = [
    "<script>document.title='taken'</script>",
    "\"><img src=x onerror=document.title='taken'>",
    "' onmouseover='alert(1)",
    "</td></table></title></style><!--",
    "&lt;b&gt; &amp; &#x3c;",
    "%s%n ]]> 核函数 🚀",
]
OWN_TAGS = (
    "a article body dd details div dl dt figure footer h1 h2 h3 head header html i img link main"
    " meta nav p section span style summary table tbody td th thead title tr"
)
OWN_ATTRIBUTES = (
    "alt charset class colspan content data-key href http-equiv id lang name rel src style title"
)
VISIBLE = "e.getClientRects().length > 0"


def describe_hostile_trace():
    lines = [
        f"device {shlex.quote(HOSTILE_NAMES[0])} sms=132 cc=9.0 memory=80GiB",
        f"process {shlex.quote(HOSTILE_NAMES[1])} pid=41",
        f"meta command {shlex.quote(' '.join(HOSTILE_NAMES))}",
    ]
    for i, name in enumerate(map(shlex.quote, HOSTILE_NAMES), start=1):
        lines += [
            f"range {name} {i}00us {i}90us",
            f"runtime {name} {i}01us {i}05us corr={i}",
            f"kernel {name} {i}10us {i}80us corr={i} grid=1,1,1 block=32,1,1 regs=32",
            f"problem kind-{i} {name}",
        ]
    return "\n".join(lines)


class PageCase(harness.TestCase):
    browser = None

    @classmethod
    def setUpClass(cls):
        if not PageCase.browser:
            PageCase.browser = Browser()
            unittest.addModuleCleanup(PageCase.browser.close)

    def show(self, trace, *options, **view):
        self.page = self.dir / "report.html"
        self.warpline("export", trace, "-f", "-o", self.page, *options)
        self.browser.open(self.page, **view)
        return self.browser.evaluate("document.body.innerText")

    def column(self, key, index):
        return self.browser.select(f"[data-key={key}] tr:not(.below) td:nth-child({index})")

    def assert_inert(self):
        """Holds even in a viewer that ignores the page's security policy."""
        select = self.browser.select
        self.assertLessEqual(set(select("*", "e.localName")), set(OWN_TAGS.split()))
        attributes = {name for names in select("*", "e.getAttributeNames()") for name in names}
        self.assertLessEqual(attributes, set(OWN_ATTRIBUTES.split()))
        requests = self.browser.list_events("Network.requestWillBeSent")
        addresses = {request["request"]["url"] for request in requests}
        self.assertEqual({a for a in addresses if not a.startswith("data:")}, {self.page.as_uri()})
        self.assertEqual(self.browser.list_events("Log.entryAdded"), [])

    def assert_fits(self, selector="html"):
        self.assertEqual(set(self.browser.select(selector, "e.scrollWidth - e.clientWidth")), {0})


class Contents(PageCase):
    def assert_pages_count(self, summary):
        pages = self.browser.select("article", "e.innerText")
        self.assertEqual(
            [re.search(r"Count\s+(\S+)", page)[1] for page in pages],
            [f"{kernel['calls']:,}" for kernel in summary["kernels"]],
        )

    def test_has_the_findings_of_analyze(self):
        text = self.show(FAULTS)
        findings = self.warpline_json("analyze", FAULTS)["findings"]
        self.assertGreater(len(findings), 2)
        titles = self.column("findings", 3 if findings[0]["step_share"] is None else 4)
        self.assertEqual(titles, [finding["title"] for finding in findings])
        for finding in findings:
            for key in ("evidence", "advice", "assumption"):
                self.assertIn(finding[key], text)

    def test_has_the_figures_of_the_summary(self):
        self.show(EXAMPLE)
        kernels = self.warpline_json("summary", EXAMPLE)["kernels"]
        self.assertEqual(self.column("kernels", 4), [f"{k['calls']:,}" for k in kernels])
        keys = self.browser.select(".table", "e.dataset.key")
        self.assertLessEqual({"breakdown", "kernels", "copies", "ranges"}, set(keys))

    def test_needs_no_other_file(self):
        self.show(EXAMPLE)
        self.assert_inert()
        self.assertNotIn(0, self.browser.select("img", "e.naturalWidth"))

    def test_shows_each_picture_once_in_the_readers_theme(self):
        steps = [
            f"range step {i}000us {i}900us\nruntime cudaLaunchKernel {i}010us {i}020us corr={i}\n"
            f"kernel k {i}100us {i}800us corr={i}"
            for i in range(1, 21)
        ]
        trace = self.make_trace("\n".join(steps))
        for media, scheme, expected in [
            ("screen", "light", "light"),
            ("screen", "dark", "dark"),
            ("print", "dark", "light"),
        ]:
            self.show(trace, media=media, scheme=scheme)
            shown = self.browser.select("img", f"{VISIBLE} && e.className")
            self.assertEqual(shown.count(expected), len(self.browser.select("figure")))
            self.assertEqual(set(shown), {expected, False})
        self.assertLessEqual(
            {"Timeline", "Where the GPU's time went", "How long each step took"},
            set(self.browser.select("img", "e.alt")),
        )

    def test_a_kernel_links_to_its_page(self):
        self.show(EXAMPLE)
        names = self.column("kernels", 1)
        headings = "document.querySelector(e.hash + ' h2').textContent"
        self.assertEqual(self.browser.select("[data-key=kernels] a", headings), names)
        self.assert_pages_count(self.warpline_json("summary", EXAMPLE))

    def test_long_tables_fold_and_say_what_is_left_out(self):
        lines = [f"kernel k{i} {i * 1000} {i * 1000 + 900 - i}" for i in range(320)]
        text = self.show(self.make_trace("\n".join(lines)))
        rows = "[data-key=kernels] tbody"
        self.assertEqual(sum(self.browser.select(rows, VISIBLE)), 10)
        self.browser.select("[data-key=kernels] summary", "e.click()")
        self.assertEqual(sum(self.browser.select(rows, VISIBLE)), 300)
        self.assertIn("20 further rows are not in this page.", text)
        self.assertEqual(self.browser.select("article h2"), [f"k{i}" for i in range(10)])

    def test_a_range_or_a_time_narrows_everything(self):
        self.assertIn("3. Tiny kernels", self.show(EXAMPLE, "--range", "3. Tiny kernels"))
        self.assertEqual(self.column("kernels", 1), ["relax"])
        self.assert_pages_count(
            self.warpline_json("summary", EXAMPLE, "--range", "3. Tiny kernels")
        )

        self.show(self.make_trace("kernel early 0 1us\nkernel late 5us 6us"), "--from", "4us")
        self.assertEqual(self.browser.select("article h2"), ["late"])

    def test_lost_data_stands_above_the_findings(self):
        text = self.show(self.make_trace(sample.TEXT))
        self.assertRegex(text, r"(?s)Data lost\s+The ring was full\..*Where the GPU's time went")

    def test_no_link_is_dead_however_little_there_is(self):
        for text in ("", "range alone 0 1us", "kernel instant 5 5", sample.TEXT):
            with self.subTest(text[:20]):
                self.show(self.make_trace(text, f"{len(text)}.warp"))
                self.assert_inert()
                targets = self.browser.select("a", "!!document.querySelector(e.hash)")
                self.assertEqual(set(targets), {True})

    def test_any_report_can_be_a_page(self):
        self.page = self.dir / "summary.html"
        self.page.write_text(self.warpline("summary", EXAMPLE, "--html", "--top", "1").stdout)
        self.browser.open(self.page)
        self.assert_inert()
        self.assertEqual(self.column("kernels", 1), ["denoise"])


class KernelPages(PageCase):
    def test_counters_give_a_verdict_charts_and_lines(self):
        trace = self.make_trace(
            counters.trace(counters.kernel("k", **counters.STRIDED), counters.code())
        )
        self.show(trace)
        (text,) = self.browser.select("article", "e.innerText")
        page = self.warpline_json("kernel", trace, "k")
        for expected in (page["verdict"], page["evidence"], page["faults"][0]["advice"]):
            self.assertIn(expected, text)
        self.assertRegex(text, r"80\.0%\s+square\.cu:3\s.*float x = in\[8 \* i\];")

        charts = self.browser.select("article img.light", "e.naturalWidth && e.alt")
        titles = {chart.split(";")[0] for chart in charts}
        self.assertLessEqual({"Memory traffic", "Roofline", "What the warps do"}, titles)
        self.assertIn("Compute: 30.0%; Memory: 90.0%", " ".join(charts))

    def test_figures_that_would_mislead_keep_their_remarks(self):
        text = self.show(harness.FIXTURES / "counters/faults.warp")
        self.assertIn("more than the kernel stored", text)
        self.assertIn("fits into the L2 cache", text)

    def test_a_measured_kernel_has_a_page_however_small(self):
        others = [f"kernel k{i} {10 * i + 10}ms {10 * i + 15}ms" for i in range(14)]
        self.show(self.make_trace(counters.trace(counters.kernel("small"), others)))
        headings = self.browser.select("article h2")
        self.assertEqual((len(headings), headings[-1]), (11, "small"))
        linked = "document.querySelector(e.hash + ' h2').textContent"
        self.assertEqual(self.browser.select("[data-key=kernels] a", linked), headings)


class HostileNames(PageCase):
    def test_names_stay_text(self):
        file_name = "<b>&amp;'\".warp"
        self.show(self.make_trace(describe_hostile_trace(), file_name))
        self.assert_inert()
        self.assertEqual(self.browser.select("title, h1"), [file_name, file_name])
        self.assertCountEqual(self.column("ranges", 1), HOSTILE_NAMES)
        self.assertLessEqual(set(HOSTILE_NAMES), set(self.browser.select(".problems dd")))
        self.assertLessEqual(set(HOSTILE_NAMES), set(self.browser.select("article dd")))
        self.assertIn(" ".join(HOSTILE_NAMES), self.browser.select("header dd"))

    def test_source_code_stays_text(self):
        source = counters.code(r"\n".join(HOSTILE_NAMES))
        self.show(self.make_trace(counters.trace(counters.kernel("k"), source)))
        self.assert_inert()
        cells = self.browser.select("[data-key=hot_lines] td")
        self.assertLessEqual(set(HOSTILE_NAMES[1:4]), set(cells))

    def test_controls_and_invalid_bytes_are_spelt_out(self):
        trace = self.make_trace("range 'a\x1b[2J\u202eb\udcff' 0 1us", "\udcfe.warp")
        self.show(trace)
        self.assertNotRegex(self.page.read_bytes().decode(), "[\x1b\u202e]")
        self.assertRegex(self.column("ranges", 1)[0], r"^a.+\[2J.+b.+$")

    def test_long_names_do_not_widen_the_page(self):
        name = "W" * 3000
        trace = self.make_trace(f"meta command {name}\nrange {name} 0 9us\nkernel {name} 1us 8us")
        for width in (400, 1280):
            self.show(trace, width=width)
            self.assert_fits()


class Printing(PageCase):
    def test_tables_fit_the_paper(self):
        for trace in (EXAMPLE, FAULTS, MEASURED, self.make_trace(describe_hostile_trace())):
            self.show(trace, media="print", width=688)  # A4, less the margins
            self.assert_fits("html, .rows")

    def test_the_pdf_has_the_findings_first_and_no_empty_sheet(self):
        if not shutil.which("pdftotext"):
            self.skipTest("pdftotext is not installed")
        self.show(EXAMPLE)
        self.browser.print_to_pdf(self.dir / "report.pdf")
        sheets = self.run_program("pdftotext", "-layout", "report.pdf", "-").stdout.split("\f")[:-1]
        self.assertIn("Pin the host memory", sheets[0])
        self.assertIn("tone_map(float*)", "".join(sheets))
        for sheet in sheets:
            self.assertGreater(len(re.findall(r"\w+", sheet)), 10)


class Files(harness.TestCase):
    def test_is_the_same_in_a_file_a_pipe_and_an_archive(self):
        piped = self.warpline("export", EXAMPLE, "--format", "html", "-o", "-").stdout
        self.warpline("export", EXAMPLE, "-o", "report.html.gz")
        self.assertEqual(
            gzip.decompress((self.dir / "report.html.gz").read_bytes()).decode(), piped
        )
        self.assertTrue(piped.startswith("<!DOCTYPE html>"))


harness.main()
