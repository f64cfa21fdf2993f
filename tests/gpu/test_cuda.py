"""CUDA programs are recorded rightly, with every option."""

import gpu
import harness
import recording

WORK = gpu.PROGRAMS / "work"


class Programs(gpu.TestCase):
    def test_the_example(self):
        trace = self.record(gpu.EXAMPLE)
        self.assertEqual(trace.problems, [])
        self.assertEqual(
            trace.counts("kernel"), {"denoise": 16, "sharpen": 16, "tone_map": 16, "relax": 1200}
        )
        self.assertEqual(trace.counts("memcpy"), {"Memcpy HtoD": 16, "Memcpy DtoH": 16})
        self.assertEqual(trace.counts("range")["frame"], 16)
        self.assertEqual(
            {k.track.name for k in trace.find("kernel", "denoise")},
            {"", "Lane 1", "Lane 2", "Lane 3", "Lane 4"},
        )
        self.assertEqual(
            {(c.from_memory, c.bytes) for c in trace.find("memcpy", "Memcpy HtoD")},
            {("pageable", 8 << 20), ("pinned", 8 << 20)},
        )
        self.assert_all_work_has_its_call(trace)
        (device,) = trace.devices
        self.assertIn(device.uuid, self.run_program("nvidia-smi", "-L").stdout)

    def test_a_loop_of_launches(self):
        trace = self.record(WORK, "loop", only_totals=True)
        self.assertEqual((trace.counts("kernel"), trace.problems), ({"empty": 300000}, []))
        self.assertEqual(trace.counts("runtime")["cudaLaunchKernel"], 300000)

    def test_many_threads(self):
        trace = self.record(WORK, "threads")
        self.assertEqual((trace.counts("kernel"), trace.problems), ({"empty": 16000}, []))
        self.assertEqual(
            {sync.about.native_id for sync in trace.find("sync", "Stream sync")},
            {kernel.track.native_id for kernel in trace.find("kernel")},
        )
        self.assertEqual(
            len({c.track.native_id for c in trace.find("runtime", "cudaStreamSynchronize")}), 16
        )

    def test_waits_name_their_streams_and_events(self):
        trace = self.record(WORK, "waits")
        kernel = trace.find("kernel")[0]
        self.assertEqual(
            (kernel.grid, kernel.block, kernel.dynamic_shared_bytes), ([2, 3, 1], [64, 1, 1], 128)
        )
        producer, consumer, default = (
            trace.find(k)[0].track for k in ("kernel", "memset", "memcpy")
        )
        self.assertEqual(
            (producer.flags, consumer.flags, default.flags),
            (recording.BLOCKING, recording.NON_BLOCKING, recording.DEFAULT_STREAM),
        )
        self.assertEqual(
            [(e.about, e.sync_id) for e in trace.find("event-record")],
            [(producer, 1), (producer, 2)],
        )
        self.assertEqual(
            [(sync.name, sync.about, sync.sync_id) for sync in trace.find("sync")],
            [("Stream wait", consumer, 1), ("Stream wait", consumer, 2), ("Event sync", None, 2),
             ("Stream sync", consumer, 0), ("Stream sync", default, 0), ("Context sync", None, 0)],
        )  # fmt: skip
        self.assert_all_work_has_its_call(trace)
        launch = trace.calls()[kernel.track.process, kernel.correlation]
        self.assertLess(launch.start, kernel.end)
        self.assertLess(kernel.start, trace.find("sync")[-1].end)

    def test_graph_nodes(self):
        trace = self.record(WORK, "graph")
        self.assertEqual(trace.counts("kernel"), {"empty": 10, "spin": 5})
        nodes = trace.find("kernel") + trace.find("memset")
        self.assertEqual(len({(node.graph, node.node) for node in nodes}), 4)
        launches = trace.find("runtime", "cudaGraphLaunch")
        self.assertEqual({n.correlation for n in nodes}, {call.correlation for call in launches})
        self.assertEqual((trace.find("event-record"), trace.names("sync")), ([], ["Stream sync"]))

    def test_a_spoilt_capture_ends_while_another_goes_on(self):
        self.assertEqual(len(self.record(WORK, "two-captures").find("event-record")), 1)


class Options(gpu.TestCase):
    def test_gpu_only(self):
        trace = self.record(WORK, "waits", options=["--trace", "gpu"])
        self.assertEqual({event.kind for event in trace.events}, {"kernel", "memcpy", "memset"})

    def test_noise_calls(self):
        self.assertNotIn("cudaGetLastError", self.record(WORK, "waits").names("runtime"))
        trace = self.record(WORK, "waits", options=["--all-calls"])
        self.assertIn("cudaGetLastError", trace.names("runtime"))
        self.assertEqual(trace.problems, [])

    def test_capture(self):
        for options, n_kernels in (
            (["--capture", "profiler-api"], 15),
            (["--capture", "profiler-api", "--trace", "gpu"], 15),
            (["--capture-range", "wanted"], 5),
        ):
            trace = self.record(WORK, "windows", options=options)
            self.assertEqual(trace.counts("kernel"), {"empty": n_kernels})

    def test_delay_and_duration(self):
        trace = self.record(
            WORK, "steady", options=["--delay", "8s", "--duration", "2s"], status=None
        )
        kernels = trace.find("kernel")
        self.assertTrue(kernels)
        self.assertLessEqual(kernels[-1].start - kernels[0].start, 2e9)
        self.assertEqual(trace.find("overhead", "Lazy function loading"), [])

    def test_allocations(self):
        trace = self.record(WORK, "allocations", options=["--allocations"])
        in_use = [sample.value for sample in trace.find("sample", "Memory in use")]
        self.assertEqual(in_use[:3], [8 << 20, 10 << 20, 2 << 20])
        self.assertEqual(trace.find("sample", "Pinned memory in use")[0].value, 1 << 20)

    def test_unified_memory(self):
        trace = self.record(WORK, "managed", options=["--unified-memory"])
        self.assertEqual(trace.problems, [])
        for name in ("Migration HtoD", "Migration DtoH"):
            self.assertEqual(sum(m.bytes for m in trace.find("migration", name)), 1 << 20)
        self.assertEqual(set(trace.names("page-fault")), {"CPU page fault", "GPU page faults"})
        self.assertEqual(len(trace.devices), 1)

    def test_call_stacks(self):
        trace = self.record(WORK, "waits", options=["--call-stacks"])
        stack = trace.find("runtime", "cudaLaunchKernel")[0].stack
        self.assertIn("main", [frame["function"] for frame in stack])
        (launch,) = [frame for frame in stack if frame["function"].startswith("waits")]
        self.assertTrue(launch["file"].endswith("work.cu"), stack)
        self.assertIn(
            "spin<<<", (gpu.SCRIPTS / "work.cu").read_text().splitlines()[launch["line"] - 1]
        )

    def test_system_samples(self):
        trace = self.record(
            WORK, "steady", options=["--system-samples", "--duration", "10s"], status=None
        )
        self.assertGreaterEqual(len(trace.counts("sample")), 4)


harness.main()
