import csv
import gzip
import io
import re
import textwrap

import harness
import importing
from importing import ASYNC, SIZE_UNKNOWN

FIXTURES = harness.FIXTURES / "import"
TEXT = (FIXTURES / "listing.txt").read_text()
CSV = (FIXTURES / "listing.csv").read_text()
LOG = (FIXTURES / "cuda-profile.log").read_text()
LOG_CSV = (FIXTURES / "cuda-profile.csv").read_text()

LISTED = [
    {"kind": "range", "name": "step", "span": [0, 1_200_000_000], "label": None},
    {"name": "Memcpy HtoD", "span": [10_000, 360_000], "bytes": 4 << 20, "from": "pageable"},
    {"name": "Memset", "span": [391_000, 392_500], "bytes": 4096, "to": "device"},
    {"name": "cudaLaunchKernel", "span": [400_000, 420_000], "correlation": 4},
    {"name": "void sum<int=256>(float const *, float*)", "span": [480_000, 1_580_000]}
    | {"grid": [4096, 2, 1], "block": [256, 1, 1], "registers": 16, "correlation": 4}
    | {"static_shared_bytes": 1024, "dynamic_shared_bytes": 512, "native_id": 7},
    {"name": "Migration HtoD", "bytes": 48 << 10, "address": 0x7F000000},
    {"name": "CPU page fault", "span": [1_700_000, 1_700_000]},
]


def as_spreadsheet(text, delimiter, decimal=".", group=""):
    """Pads the rows, quotes only where needed, and writes numbers in the user's own way."""

    def reformat(cell):
        if not re.fullmatch(r"\d+\.\d+(e-\d+)?", cell):
            return cell
        return f"{float(cell):_.9g}".replace(".", decimal).replace("_", group)

    rows = list(csv.reader(io.StringIO(text)))
    out = io.StringIO()
    width = max(map(len, rows))
    padded = [[*map(reformat, row), *[""] * (width - len(row))] for row in rows]
    csv.writer(out, delimiter=delimiter).writerows(padded)
    return out.getvalue()


def as_powershell(text):
    """As `nvprof … 2> file` saves it: an error record, lines wrapped at the window, UTF-16."""
    first, *rest = text[text.index("==4242== NVPROF") :].splitlines()
    record = ["At line:1 char:1", "    + FullyQualifiedErrorId : NativeCommandError", " "]
    wrapper = textwrap.TextWrapper(119, drop_whitespace=False, break_on_hyphens=False)
    wrapped = [part for line in rest for part in wrapper.wrap(line) or [""]]
    return "\r\n".join([f"nvprof.exe : {first}", *record, *wrapped, ""]).encode("utf-16")


class Listings(importing.TestCase):
    def test_every_way_of_saving_gives_the_same_events(self):
        forms = {
            "text": TEXT,
            "CSV": CSV,
            "gzip": gzip.compress(TEXT.encode()),
            "UTF-8 with a mark and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
            "UTF-16 without a mark": TEXT.encode("utf-16-be"),
            "CR": CSV.replace("\n", "\r"),
            "no last line end": CSV.rstrip(),
            "no-break spaces": TEXT.replace(" ", "\N{NO-BREAK SPACE}"),
            "colours": TEXT.replace("\n", "\033[0m\n\033[1;31m"),
            "a spreadsheet": as_spreadsheet(CSV, ",", group=","),
            "a German spreadsheet": as_spreadsheet(CSV, ";", ",", "."),
            "a French one, with tabs": as_spreadsheet(CSV, "\t", ",", "\u202f").encode("utf-16"),
            "PowerShell": as_powershell(TEXT),
            "PowerShell, CSV": as_powershell(CSV),
            "a note after the headings": TEXT.replace("  Name\n", "  Name (démangé, 1)\n"),
            "much output above": "[step 1] loss 0.5, rate 3\n" * 20000 + CSV,
        }
        for name, content in forms.items():
            with self.subTest(name):
                dump = self.dump(self.write(content))
                self.assert_events(dump, *LISTED)
                self.assertEqual(dump["devices"], [{"name": "TITAN V", "ordinal": 1}])
                self.assertEqual(
                    dump["processes"], [{"pid": 4242, "name": "app", "command": "./app 3"}]
                )
                self.assertEqual(dump["problems"], {})

    def test_throughput_tells_old_sizes_from_new(self):
        old = CSV.replace("11.160714", "11.428571")
        self.assertEqual(self.dump(self.write(old))["events"][1]["bytes"], 4_000_000)

    def test_text_with_a_fixed_unit(self):
        text = "   Start  Duration      Size  Stream  Name\n      us        ms        KB\n"
        text += "12.50000  1.23e-03  4.000000       7  [CUDA memcpy DtoH]\n"
        self.assert_events(self.dump(self.write(text)), {"span": [0, 1230], "bytes": 4096})

    def test_each_process_has_its_own_table(self):
        dump = self.dump(self.write(CSV + CSV.replace("4242", "4243")))
        self.assertEqual([process["pid"] for process in dump["processes"]], [4242, 4243])
        self.assertEqual(sum(event["process"] == 2 for event in dump["events"]), len(LISTED))

    def test_rounding_does_not_make_a_stream_overlap_itself(self):
        rows = "".join(
            f"{start}s  6.0000us  (1 1 1)  7  k [1]\n"
            for start in ["1.18208", "1.18208", "1.18211"]
        )
        dump = self.dump(self.write("Start  Duration  Grid Size  Stream  Name\n" + rows))
        self.assert_events(
            dump, *({"span": [t, t + 6000], "depth": None} for t in (0, 6000, 30000))
        )
        self.assertEqual(dump["problems"], {"rounded-times": 1})

    def test_durations_in_seconds_are_said_to_be_rough(self):
        text = "Start,Duration,Grid X,Name\ns,s,,\n1.0,0.000002,1,short\n2.0,0.000300,1,long\n"
        self.assertEqual(self.dump(self.write(text))["problems"], {"rounded-durations": 1})

    def test_openacc_rows_are_no_gpu_work(self):
        dump = self.dump(
            self.write(
                "Start,Duration,Grid X,Size,Stream,Name\nus,us,,KB,,\n"
                "0,9,,,13,acc_compute_construct@a.c:6\n1,0,,4,0,acc_create[data]@a.c:6\n"
                "2,5,8,,13,acc_step_6_gpu\n"
            )
        )
        self.assert_events(
            dump,
            {"kind": "directive", "name": "acc_compute_construct@a.c:6"},
            {"kind": "directive", "bytes": 4096},
            {"kind": "kernel"},
        )
        self.assertEqual(dump["problems"], {})

    def test_dependency_analysis_adds_no_events(self):
        table = "Start,Duration,Critical path,Waiting time,Name\nns,ms,s,ms,\n1.5e18,9,0,0,sum\n"
        dump = self.dump(self.write(f"{CSV}==4242== Dependency Analysis:\n{table}"))
        self.assert_events(dump, *LISTED)

    def test_a_table_without_rows_says_so(self):
        for text in "Start,Duration,Name\nus,us,\n", "method,gputime,cputime\n":
            self.assertEqual(self.dump(self.write(text))["problems"], {"no-events": 1})

    def test_broken_rows_are_counted_and_the_rest_kept(self):
        for text in TEXT[: TEXT.rindex("float const")], CSV[: CSV.index("float const")]:
            dump = self.dump(self.write(text.replace("391", "3?1")))
            self.assertEqual(
                [e["name"] for e in dump["events"]], ["step", "Memcpy HtoD", "cudaLaunchKernel"]
            )
            self.assertEqual(dump["problems"], {"unreadable-rows": 2, "unfinished-ranges": 1})

    def test_long_lines_and_warnings_are_reported(self):
        text = CSV + "x" * (1 << 21) + "\n==4242== Warning: Found 3 invalid records.\n"
        dump = self.dump(self.write(text))
        self.assert_events(dump, *LISTED)
        self.assertEqual(dump["problems"], {"long-lines": 1, "profiler-warning": 1})

    def test_other_output_of_profilers_is_explained(self):
        frame = "==1== Profiling result:\n"
        for text, reason in {
            frame + "Type  Time(%)  Time  Calls  Name\n": "nvprof summary",
            frame + "Invocations  Metric Name  Min\n": "table of counters",
            frame + "Device  Context  Stream  Kernel  ipc\n": "table of counters",
            frame + "No kernels were profiled.\n": "no kernels were profiled",
            "Start (ns),Duration (ns),CorrId,Name\n": "nsys stats",
            "Duration,Name\nms,\n1.0,k\n": "lacks one of the columns",
            "Start,Duration,Name\n1.0,2.0,cudaFree\n": "row of units",
        }.items():
            with self.subTest(reason):
                self.assert_refused(self.write(text), reason)


class Logs(importing.TestCase):
    def test_rows_without_start_times_lie_end_to_end(self):
        dump = self.dump(self.write(LOG))
        self.assert_events(
            dump,
            {"name": "Memset", "span": [0, 114_688]},
            {"name": "Memcpy HtoD", "span": [114_688, 464_688], "flags": ASYNC | SIZE_UNKNOWN},
            {
                "name": "_Z4axpyPf",
                "span": [464_688, 1_564_689],
                "detail": '{"host time (ns)":20000}',
            },
        )
        launch = {"kernel": "_Z4axpyPf", "process": 1, "correlation": 3}
        launch |= {"occupancy (ratio)": 0.5, "gld_request (count)": 96}
        self.assertEqual(dump["launches"], [launch])
        self.assertEqual(dump["devices"], [{"name": "Tesla C2070", "ordinal": 1}])
        self.assertEqual(dump["problems"], {"no-start-times": 3})

    def test_timestamps_sizes_and_shapes(self):
        total = ",Total,1450.001,430.000\n"
        for text in LOG_CSV, LOG_CSV + total, as_spreadsheet(LOG_CSV, ";", ",", "."):
            dump = self.dump(self.write(text))
            self.assert_events(
                dump,
                {"span": [0, 350_000], "bytes": 4096, "from": "pinned", "native_id": 1},
                {"span": [0xFFFFF, 0xFFFFF + 1_100_001], "grid": [80, 2, 1], "block": [256, 1, 1]},
            )
            self.assertEqual(dump["problems"], {})

    def test_a_number_cut_short_is_not_believed(self):
        for text in LOG, LOG_CSV:
            dump = self.dump(self.write(text[: text.index("00.001")]))
            self.assertNotIn("kernel", [event["kind"] for event in dump["events"]])
            self.assertEqual(dump["problems"]["unreadable-rows"], 1)

    def test_a_last_row_is_cut_only_if_it_has_fewer_values_than_its_like(self):
        row = LOG_CSV.splitlines()[-1].replace("15b10000001", "15b10000009")
        for last, n_kernels in (row, 2), (row[: row.index("6,1,1")], 1):
            dump = self.dump(self.write(LOG_CSV + last))
            self.assertEqual([event["kind"] for event in dump["events"]].count("kernel"), n_kernels)
            self.assertEqual(dump["problems"].get("unreadable-rows", 0), 2 - n_kernels)

    def test_a_log_cut_in_its_comments_says_so(self):
        self.assertIn("cut-short", self.dump(self.write(LOG[: LOG.index("C2070")]))["problems"])


harness.main()
