"""Decodes the export with Google's protoc, and replays it by the rules of Perfetto's importer."""

import ast
import random
import shutil
import unittest
from collections import defaultdict
from pathlib import Path

import harness
import sample

HERE = Path(__file__).resolve().parent
STATE_CLEARED = 1


def parse_text_format(text):
    """Returns nested dictionaries in which every field is a list."""
    stack = [defaultdict(list)]
    for line in map(str.strip, text.splitlines()):
        name, _, value = line.partition(": ")
        assert not line[0].isdigit(), f"a field that the schema lacks: {line}"
        if line == "}":
            stack.pop()
        elif not value:
            stack[-1][line.split()[0]].append(defaultdict(list))
            stack.append(stack[-1][line.split()[0]][-1])
        else:
            stack[-1][name].append(value if value.startswith("TYPE_") else ast.literal_eval(value))
    return stack[0]


class Replay:
    def __init__(self, packets):
        assert packets[0]["sequence_flags"] == [STATE_CLEARED]
        self.tracks = {}
        self.interned = {}
        self.slices = []
        self.samples = []
        self.arrows = []
        events = []
        for packet in packets:
            assert packet["trusted_packet_sequence_id"] == [1]
            for track in packet["track_descriptor"]:
                parent = self.tracks[track["parent_uuid"][0]] if track["parent_uuid"] else ()
                name = track["name"] or track["process"][0]["process_name"]
                self.tracks[track["uuid"][0]] = (*parent, name[0])
            for data in packet["interned_data"]:
                for kind, entries in data.items():
                    self.interned |= {(kind, e["iid"][0]): e["text"][0] for e in entries}
            events += [(packet["timestamp"][0], e, self.describe(e)) for e in packet["track_event"]]
        self.play(sorted(events, key=lambda event: event[0]))

    def describe(self, event):
        description = {"track": self.tracks[event["track_uuid"][0]]}
        for iid in event["name_iid"]:
            description["title"] = self.interned["event_names", iid]
        for note in event["debug_annotations"]:
            texts = [
                self.interned["debug_annotation_string_values", i] for i in note["string_value_iid"]
            ]
            name = self.interned["debug_annotation_names", note["name_iid"][0]]
            (description[name],) = texts + note["int_value"]
        return description

    def play(self, events):
        stacks = defaultdict(list)
        flows = {}
        for time, event, description in events:
            stack = stacks[event["track_uuid"][0]]
            if event["type"] == ["TYPE_COUNTER"]:
                self.samples.append((description["track"][-1], *event["double_counter_value"]))
            elif event["type"] == ["TYPE_SLICE_END"]:
                stack.pop()["end"] = time
            else:
                self.slices.append(description | {"start": time, "end": time, "depth": len(stack)})
                if event["type"] == ["TYPE_SLICE_BEGIN"]:
                    stack.append(self.slices[-1])
            flows |= {flow: description["title"] for flow in event["flow_ids"]}
            self.arrows += [
                (flows.pop(f), description["title"]) for f in event["terminating_flow_ids"]
            ]
        assert not any(stacks.values()), "a slice never ends"


@unittest.skipUnless(shutil.which("protoc"), "protoc is not installed")
class Perfetto(harness.TestCase):
    def replay(self, text):
        self.warpline("export", self.make_trace(text), "-o", "out.pftrace")
        with (self.dir / "out.pftrace").open("rb") as file:
            command = ["protoc", "--decode=Trace", f"-I{HERE}", "perfetto.proto"]
            return Replay(
                parse_text_format(self.run_program(*command, stdin=file).stdout)["packet"]
            )

    def test_keeps_every_event(self):
        replay = self.replay(sample.TEXT)
        self.assertEqual(replay.samples, [("Power", 310.5)])
        self.assertEqual(len(replay.slices), sample.N_EVENTS - 1)

    def test_describes_a_kernel(self):
        (kernel,) = [s for s in self.replay(sample.TEXT).slices if s["title"] == "axpy"]
        self.assertEqual(kernel["track"], ("python (rank 0)", "GPU 0: NVIDIA H100", "stream 7"))
        self.assertEqual(kernel["end"] - kernel["start"], 20002)
        self.assertEqual(kernel["name"], "void axpy<float>(float*)")
        self.assertEqual((kernel["grid"], kernel["correlation"]), ("[80, 2, 1]", 5))

    def test_ranges_nest_and_kernels_do_not(self):
        replay = self.replay("range a 1 9\nrange b 2 5\nkernel c 1 9\nkernel d 2 5")
        self.assertEqual(
            {s["title"]: s["depth"] for s in replay.slices}, {"a": 0, "b": 1, "c": 0, "d": 0}
        )

    def test_arrows(self):
        self.assertCountEqual(
            self.replay(sample.TEXT).arrows,
            [
                ("cudaLaunchKernel", "axpy"),
                ("cudaLaunchKernel", "other_rank"),
                ("cudaMemcpyAsync", "Memcpy HtoD"),
            ],
        )

    def test_any_overlap_survives(self):
        generator = random.Random(3)
        spans = []
        for number in range(1500):
            start = generator.randrange(1, 2000)
            name = f"r{number}" + "x" * generator.choice([0, 200])
            spans.append((name, start, start + generator.choice([0, 1, 3, 40])))
        replay = self.replay("\n".join(f"range {name} {start} {end}" for name, start, end in spans))
        self.assertEqual(
            sorted((s["title"], s["start"], s["end"]) for s in replay.slices), sorted(spans)
        )

    def test_negative_times_are_moved(self):
        (kernel,) = self.replay("kernel a -500 100").slices
        self.assertEqual((kernel["start"], kernel["end"]), (1000, 1600))


harness.main()
