"""Replays what CUPTI 12.4, 12.8 and 13.0 said on an H100, as tests/gpu/capture.py caught it."""

import gzip
import struct
from collections import Counter

import harness
import recording

KERNEL, MEMCPY, MEMSET = 10, 1, 2


class Replay(recording.FakeTestCase):
    def replay(self, name, *options):
        """Replays at full speed, and checks the GPU work against the records' own bytes."""
        text = gzip.decompress(
            (harness.FIXTURES / "collector" / f"{name}.gz").read_bytes()
        ).decode()
        lines = [line for line in text.splitlines() if not line.startswith("at ")]
        (self.dir / "script").write_text("\n".join(lines) + "\n")
        trace = self.run_fake("@script", options=options)

        expected = Counter()
        for _, digits, *name in (
            line.split(" ", 2) for line in lines if line.startswith("record ")
        ):
            kind, start, end = struct.unpack_from("<I12xQQ", bytes.fromhex(digits) + bytes(8))
            if kind in (KERNEL, MEMCPY, MEMSET):
                expected[name[0] if name else "", end - start] += 1
        transfers = trace.find("memcpy") + trace.find("memset")
        found = Counter((k.stored_name, k.end - k.start) for k in trace.find("kernel"))
        self.assertEqual(found + Counter(("", t.end - t.start) for t in transfers), expected)
        self.assertEqual(trace.problems, [])
        self.assertEqual(
            [(d.name, d.sm_count) for d in trace.devices], [("NVIDIA H100 80GB HBM3", 132)]
        )
        self.assert_all_work_has_its_call(trace)
        return trace

    def test_each_version(self):
        for version in ("12.4", "12.8", "13.0"):
            with self.subTest(version):
                trace = self.replay(f"waits-{version}")
                self.assertEqual(
                    [
                        (k.name, k.grid, k.block, k.dynamic_shared_bytes)
                        for k in trace.find("kernel")
                    ],
                    [("spin", [2, 3, 1], [64, 1, 1], 128)] * 2,
                )
                self.assertEqual(
                    [(c.name, c.bytes, c.from_memory, c.count) for c in trace.find("memcpy")],
                    [("Memcpy HtoD", 4096, "pageable", 0)],
                )
                self.assertEqual(
                    [trace.find(kind)[0].track.flags for kind in ("kernel", "memset", "memcpy")],
                    [recording.BLOCKING, recording.NON_BLOCKING, recording.DEFAULT_STREAM],
                )
                self.assertEqual([sync.sync_id for sync in trace.find("sync")], [1, 2, 2, 0, 0, 0])

    def test_graph(self):
        trace = self.replay("graph")
        self.assertEqual(len({(k.graph, k.node) for k in trace.find("kernel")}), 3)
        self.assertEqual(trace.names("sync"), ["Stream sync"])

    def test_unified_memory(self):
        trace = self.replay("managed", "--unified-memory", "--allocations")
        for name in ("Migration HtoD", "Migration DtoH"):
            self.assertEqual(sum(m.bytes for m in trace.find("migration", name)), 1 << 20)
        self.assertEqual(set(trace.names("page-fault")), {"CPU page fault", "GPU page faults"})
        self.assertEqual(
            [(a.bytes, a.to_memory) for a in trace.find("allocation")], [(1 << 20, "managed")]
        )

    def test_pytorch(self):
        trace = self.replay("pytorch")
        self.assertGreater(len(trace.counts("kernel")), 10)
        self.assertTrue(trace.find("overhead", "Lazy function loading"))


harness.main()
