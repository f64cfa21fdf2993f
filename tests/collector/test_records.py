"""What a program does reaches the trace, through the real library and collector and a fake GPU."""

import random
import re
import struct
import time

import harness
import recording
from recording import FAKE_PROGRAM

NVTX_PROGRAM = FAKE_PROGRAM.with_name("nvtx-program")


def record_event(event, stream):
    return f"call cudaEventRecord_v3020 0 cuEventRecord {event} {stream}"


def wait_for_event(stream, event):
    return f"call cudaStreamWaitEvent_v3020 0 cuStreamWaitEvent {stream} {event}"


def kernel_record(name, start_ns, end_ns):
    """A CUpti_ActivityKernel10 in stream 7 of context 1."""
    return f"record {struct.pack('<I12xQQ8xIII164x', 10, start_ns, end_ns, 0, 1, 7).hex()} {name}"


def unified_record(counter, duration_ns, source, target):
    """A CUpti_ActivityUnifiedMemoryCounter3 that starts now."""
    now_ns = time.time_ns()
    fields = struct.pack(
        "<IIQQQQII56x", 25, counter, 1, now_ns, now_ns + duration_ns, 0, source, target
    )
    return f"record {fields.hex()}"


def mig_record(device, identity):
    """A CUpti_ActivityDevice5 for one instance of a partitioned GPU."""
    fields = struct.pack(
        "<I108xI4x16s8xBB14x16s8x", 8, device, b"\1" * 16, 1, 1, bytes([identity]) * 16
    )
    return f"record {fields.hex()} Instance"


class Work(recording.FakeTestCase):
    def test_every_version_of_cupti_reads_the_same(self):
        for version in (22, 24, 26, 28, 130001, 130100, 130200, 140000):
            with self.subTest(version=version):
                trace = self.run_fake(
                    f"version {version}", "init", "copy 4096", "kernel _Z4axpyPf 7 5000",
                    "stuck late", "memset 64", "peer-copy 512", "flushed", "finish",
                )  # fmt: skip
                self.assertEqual(trace.problems, [])
                self.assertEqual(trace.names("kernel"), ["axpy", "late"])
                axpy = trace.find("kernel")[0]
                self.assertEqual(
                    (axpy.end - axpy.start, axpy.grid, axpy.block, axpy.registers),
                    (5000, [264, 2, 1], [256, 1, 1], 32),
                )
                self.assertEqual(
                    [
                        (c.name, c.bytes, c.count)
                        for c in trace.find("memcpy") + trace.find("memset")
                    ],
                    [("Memcpy HtoD", 4096, 0), ("Memcpy PtoP", 512, 0), ("Memset", 64, 0)],
                )
                self.assertEqual(trace.find("memcpy")[0].from_memory, "pinned")
                self.assertEqual(trace.devices[0].sm_count, 132)
                self.assert_all_work_has_its_call(trace)

    def test_many_threads_lose_nothing(self):
        trace = self.run_fake("init", "threads 8 2", "repeat 20000 1", "kernel k", only_totals=True)
        self.assertEqual(trace.counts("kernel"), {"k": 160000})
        self.assertEqual(trace.counts("runtime"), {"cudaLaunchKernel": 160000})
        self.assertEqual(trace.problems, [])

    def test_a_backlog_behind_a_long_kernel_has_no_cap(self):
        # More buffers than the pool keeps, and than one flush reads.
        trace = self.run_fake(
            "init", "stuck long", "repeat 350000 1", "kernel k", "flushed", "finish", "flushed",
            "repeat 20000 1", "kernel reused", options=["--trace", "gpu"], only_totals=True,
        )  # fmt: skip
        self.assertEqual(trace.counts("kernel"), {"long": 1, "k": 350000, "reused": 20000})
        self.assertEqual(trace.problems, [])

    def test_records_in_any_order_are_sorted(self):
        now_ns = time.time_ns()
        order = random.Random(1).sample(range(30), 30)
        records = [
            kernel_record(f"k{i}", now_ns + i * 1000, now_ns + i * 1000 + 500) for i in order
        ]
        trace = self.run_fake("init", *records[:15], "flushed", "sleep 300", *records[15:])
        self.assertEqual(trace.names("kernel"), [f"k{i}" for i in range(30)])
        self.assertEqual(trace.problems, [])

    def test_graph_nodes_share_their_launch(self):
        trace = self.run_fake("init", "graph 3", "graph 3")
        nodes = [(k.correlation, k.graph, k.node & 0xFFFF) for k in trace.find("kernel")]
        self.assertEqual(nodes, [(launch, 2, node) for launch in (1, 2) for node in range(3)])

    def test_a_name_at_a_reused_address_is_read_again(self):
        trace = self.run_fake("init", "renamed first", "renamed second")
        self.assertEqual(trace.names("kernel"), ["first", "second"])

    def test_records_of_an_unknown_kind_are_passed_over(self):
        trace = self.run_fake("init", "kernel a", "record 7b000000" + "ff" * 60, "kernel b")
        self.assertEqual((trace.names("kernel"), trace.problems), (["a", "b"], []))

    def test_another_clock_is_aligned(self):
        trace = self.run_fake("clock 5000000000", "init", "kernel a")
        (call,), (kernel,) = trace.find("runtime"), trace.find("kernel")
        self.assertLess(abs(kernel.start - call.start), 60e9)

    def test_streams_keep_their_flags(self):
        trace = self.run_fake(
            "init", "stream 13 1 0", "stream 14 2 -5", "stream 15 2 0",
            "kernel a", "kernel b 13", "kernel c 14",
        )  # fmt: skip
        self.assertEqual(
            [(k.track.native_id, k.track.flags, k.track.priority) for k in trace.find("kernel")],
            [(7, recording.DEFAULT_STREAM, 0), (13, recording.BLOCKING, 0),
             (14, recording.NON_BLOCKING, -5)],
        )  # fmt: skip

    def test_gpus_are_told_apart_by_uuid(self):
        trace = self.run_fake(
            "fork 7", "inject", "device 0 2 Second", "device 1 1 First", "context 1 0",
            "kernel on_second", "context 2 1", "kernel on_first",
            "inject", "device 0 1 First", "device 1 3 Unused", "context 1 0", "kernel also_first",
        )  # fmt: skip
        self.assertEqual(
            {k.name: trace.devices[k.track.device - 1].name for k in trace.find("kernel")},
            {"on_second": "Second", "on_first": "First", "also_first": "First"},
        )
        self.assertEqual(len(trace.devices), 2)
        self.assertIn("GPU-01010101-0101-0101-0101-010101010101", [d.uuid for d in trace.devices])

    def test_a_shared_gpu_may_be_described_after_its_work(self):
        trace = self.run_fake(
            "fork 3", "init", "kernel first", "flushed",
            "inject", "context 1 0", "kernel second", "flushed", "device 0 1 Late",
        )  # fmt: skip
        self.assertEqual(
            [trace.devices[k.track.device - 1].uuid[:8] for k in trace.find("kernel")],
            ["GPU-0101", "GPU-0101"],
        )

    def test_instances_of_one_gpu_are_gpus_of_their_own(self):
        trace = self.run_fake(
            "fork 4", "inject", mig_record(0, 0xAA), "context 1 0", "kernel a",
            "inject", mig_record(0, 0xBB), "context 1 0", "kernel b",
        )  # fmt: skip
        self.assertEqual(
            [trace.devices[k.track.device - 1].uuid[:8] for k in trace.find("kernel")],
            ["MIG-aaaa", "MIG-bbbb"],
        )

    def test_page_faults_ignore_the_fields_that_cupti_leaves_undefined(self):
        trace = self.run_fake(
            "init", "device 1 2 Second", "flushed", unified_record(3, 999, 77, 77),
            unified_record(4, 500, 1, 77), options=["--unified-memory"],
        )  # fmt: skip
        cpu, gpu = trace.find("page-fault")
        self.assertEqual((cpu.end - cpu.start, gpu.end - gpu.start), (0, 500))
        self.assertEqual(trace.devices[gpu.track.device - 1].name, "Second")

    def test_a_copy_belongs_to_its_runtime_call(self):
        now_ns = time.time_ns()
        copy = struct.pack("<IB11xQQ5I44x", 1, 1, now_ns, now_ns + 9, 0, 1, 7, 42, 41)
        trace = self.run_fake("init", f"record {copy.hex()}")
        self.assertEqual(trace.find("memcpy")[0].correlation, 41)


class Calls(recording.FakeTestCase):
    def test_a_driver_call_counts_only_outside_a_runtime_call(self):
        trace = self.run_fake(
            "init", "call __cudaLaunchKernel_ptsz_v13000 0 cuLaunchKernel", "call cuMemAlloc_v2 2"
        )
        self.assertEqual(trace.names("runtime"), ["cudaLaunchKernel"])
        self.assertEqual([(c.name, c.result) for c in trace.find("driver")], [("cuMemAlloc", 2)])

    def test_a_wait_names_the_latest_record_of_its_event(self):
        trace = self.run_fake(
            "init", record_event(0x1000, 13), record_event(0x2000, 0),
            wait_for_event(14, 0x1000), record_event(0x1000, 13),
            "call cudaEventSynchronize 0 cuEventSynchronize 0x1000",
            "call cuStreamSynchronize 0  14", "call cudaDeviceSynchronize 0 cuCtxSynchronize_v2",
            "call cudaStreamSynchronize 400 cuStreamSynchronize 99",
        )  # fmt: skip

        def describe(events):
            return [(e.name, e.about and e.about.native_id, e.event, e.sync_id) for e in events]

        self.assertEqual(
            describe(trace.find("event-record")),
            [("Event record", 13, 1, 1), ("Event record", 7, 2, 2), ("Event record", 13, 1, 3)],
        )
        self.assertEqual(
            describe(trace.find("sync")),
            [("Stream wait", 14, 1, 1), ("Event sync", None, 1, 3), ("Stream sync", 14, 0, 0),
             ("Context sync", None, 0, 0)],
        )  # fmt: skip
        for sync in trace.find("sync"):
            call = trace.calls()[sync.track.process, sync.correlation]
            self.assertEqual((sync.start, sync.end), (call.start, call.end))

    def test_a_wait_may_precede_the_description_of_its_device(self):
        trace = self.run_fake(
            "inject", "context 1 0", "call cuStreamSynchronize 0  14", "flushed",
            "device 0 1 Late", "kernel k 14",
        )  # fmt: skip
        (sync,), (kernel,) = trace.find("sync"), trace.find("kernel")
        self.assertEqual((sync.about, sync.track.device), (kernel.track, kernel.track.device))

    def test_a_wait_for_another_context(self):
        trace = self.run_fake(
            "init", "device 1 2 Second", "context 2 1", "call cuCtxSynchronize_v2 0  1",
            "call cuCtxSynchronize_v2 0  0",
        )  # fmt: skip
        self.assertEqual(
            [trace.devices[sync.track.device - 1].name for sync in trace.find("sync")],
            ["Fake GPU", "Second"],
        )

    def test_events_inside_a_graph_capture_are_no_waits(self):
        trace = self.run_fake(
            "init", "call cuStreamBeginCapture_v2 0  13", record_event(1, 13),
            wait_for_event(14, 1), record_event(2, 14), wait_for_event(13, 2),
            "call cuStreamEndCapture 0  13", record_event(1, 14),
        )  # fmt: skip
        self.assertEqual((len(trace.find("event-record")), trace.find("sync")), (1, []))

    def test_each_of_two_captures_ends_by_itself(self):
        trace = self.run_fake(
            "init", "call cuStreamBeginCapture_v2 0  13", "call cuStreamBeginCapture_v2 0  15",
            record_event(1, 13), wait_for_event(14, 1), "call cuStreamEndCapture 0  13",
            record_event(2, 13), record_event(3, 14), record_event(4, 15),
        )  # fmt: skip
        self.assertEqual([event.event for event in trace.find("event-record")], [2, 3])

    def test_a_spoilt_graph_capture_ends_too(self):
        invalidated, unjoined, wrong_thread = 901, 904, 908
        for result, n_records in (invalidated, 1), (unjoined, 1), (wrong_thread, 0):
            with self.subTest(result):
                trace = self.run_fake(
                    "init", "call cuStreamBeginCapture_v2 0  13",
                    f"call cudaStreamEndCapture_v10000 {result} cuStreamEndCapture 13",
                    record_event(1, 13),
                )  # fmt: skip
                self.assertEqual(len(trace.find("event-record")), n_records)


class Nvtx(recording.TestCase):
    def test_every_form_is_recorded_without_cuda(self):
        trace = self.record(NVTX_PROGRAM)
        self.assertEqual(self.result.stdout, "0 1 0 0 1 0 -1\n")
        ranges = {r.name: r for r in trace.find("range")}
        self.assertEqual(
            {name: (r.depth, r.flags & 3, r.track.label) for name, r in ranges.items()},
            {
                "across threads": (0, recording.ASYNC, ""),
                "outer": (0, 0, ""),
                "größe 大 😀": (1, 0, ""),
                "iterate": (0, 0, "solver"),
                "never closed": (0, recording.UNFINISHED, ""),
            },
        )
        iterate = ranges["iterate"]
        self.assertEqual(
            (iterate.category, iterate.color, iterate.value), ("numerics", 0xFF336699, 2.5)
        )
        self.assertEqual(
            [(m.name, m.track.name) for m in trace.find("mark")],
            [("on the other thread", "loader"), ("(unnamed)", "")],
        )
        self.assertEqual(trace.problem("pop-without-push").count, 1)

    def test_the_payload_extension_enables_domains_and_nests_ranges(self):
        self.assertEqual(self.run_program(NVTX_PROGRAM, harness.INJECT).stdout, "1\n011")


class Processes(recording.FakeTestCase):
    def test_a_forked_child_records_its_ranges_and_leaves_cupti_alone(self):
        trace = self.run_fake(
            "init", "kernel before", "fork 3", "mark child", "call cudaMalloc 3", "exit 0",
            "kernel after",
        )  # fmt: skip
        self.assertEqual((trace.names("kernel"), trace.problems), (["before", "after"], []))
        child = trace.processes[trace.find("mark")[0].track.process - 1]
        self.assertEqual(child.parent, trace.processes[0].pid)

    def test_workers_may_start_cuda_after_a_fork(self):
        trace = self.run_fake("mark parent", "repeat 3 3", "fork 2", "init", "kernel worker")
        self.assertEqual(len({k.track.process for k in trace.find("kernel", "worker")}), 3)
        self.assertEqual([p.status for p in trace.processes], [0] * 4)

    def test_exec_keeps_the_work_before_and_after(self):
        trace = self.run_fake("init", "kernel before", "exec", "init", "kernel after")
        before, after = trace.find("kernel")
        self.assertNotEqual(before.track.process, after.track.process)
        self.assertEqual(trace.problems, [])

    def test_ranks_are_stored_and_other_variables_are_not(self):
        launch = '"$0" init "kernel k"'
        trace = self.record(
            "sh", "-c", f"RANK=1 LOCAL_RANK=1 {launch} & OMPI_COMM_WORLD_RANK=0 {launch}; wait",
            FAKE_PROGRAM, env={"SECRET": "hunter2", "WORLD_SIZE": "hunter2"},
        )  # fmt: skip
        self.assertEqual(
            {p.rank: p.variables for p in trace.processes if p.name == "fake-program"},
            {0: "OMPI_COMM_WORLD_RANK=0", 1: "RANK=1 LOCAL_RANK=1"},
        )
        (first,) = [p for p in trace.processes if p.rank == 0]
        self.assertTrue(first.command.endswith("fake-program init 'kernel k'"))
        self.assertNotIn(b"hunter2", self.output.read_bytes())

    def test_the_library_needs_only_libc_and_shows_only_its_entry_points(self):
        dynamic = self.run_program("readelf", "-W", "-d", "--dyn-syms", harness.INJECT).stdout
        needed = set(re.findall(r"Shared library: \[(?:lib)?([a-z]+)", dynamic))
        self.assertLessEqual(needed, {"c", "ld", "dl", "rt", "pthread", "asan", "ubsan"})
        self.assertEqual(
            sorted(re.findall(r"FUNC +GLOBAL +DEFAULT +\d+ (\w+)", dynamic)),
            ["InitializeInjection", "InitializeInjectionNvtx2", "InitializeInjectionNvtxExtension"],
        )


class Options(recording.FakeTestCase):
    START = "call cudaProfilerStart 0 cuProfilerStart"
    STOP = "call cudaProfilerStop 0 cuProfilerStop"

    def test_gpu_only(self):
        trace = self.run_fake("init", "push r", "kernel k", "pop", options=["--trace", "gpu"])
        self.assertEqual(sorted(event.kind for event in trace.events), ["kernel", "range"])

    def test_noise_calls_are_muted_unless_asked_for(self):
        commands = ("init", "call cudaGetLastError_v3020", "kernel k")
        self.assertEqual(self.run_fake(*commands).names("runtime"), ["cudaLaunchKernel"])
        self.assertIn(
            "cudaGetLastError", self.run_fake(*commands, options=["--all-calls"]).names("runtime")
        )

    def test_capture_between_profiler_calls_goes_by_the_launch(self):
        # The first kernel makes the others run long after their windows.
        commands = ("init", "kernel a 7 9000000000", self.START, "kernel b", self.STOP, "kernel c",
                    self.START, "kernel d")  # fmt: skip
        for level, n_calls in (("all", 2), ("gpu", 0)):
            trace = self.run_fake(
                *commands, options=["--capture", "profiler-api", "--trace", level]
            )
            self.assertEqual(trace.names("kernel"), ["b", "d"])
            self.assertEqual(len(trace.find("runtime", "cudaLaunchKernel")), n_calls)
        self.assertEqual(len(self.run_fake(*commands).find("kernel")), 4)

    def test_capture_of_a_range(self):
        trace = self.run_fake(
            "init", "kernel a", "repeat 2 7", "push step", "push inner", "kernel b", "pop", "pop",
            "kernel c", "mark outside", options=["--capture-range", "step"],
        )  # fmt: skip
        self.assertEqual(trace.names("kernel"), ["b", "b"])
        self.assertEqual(trace.names("range") + trace.names("mark"), ["step", "inner"] * 2)

    def test_a_capture_that_never_starts_says_so(self):
        for options, hint in (
            (["--capture", "profiler-api"], "cudaProfilerStart"),
            (["--capture-range", "stpe"], "“stpe”"),
            (["--delay", "1h"], "delay"),
        ):
            trace = self.run_fake("init", "push step", "kernel a", "pop", options=options)
            self.assertEqual(trace.events, [])
            self.assertIn(hint, trace.problem("nothing-captured").message)

    def test_delay_and_duration_go_by_the_clock(self):
        hour = 3600 * 10**9
        trace = self.run_fake(
            "init", f"kernel early 7 {2 * hour}", f"kernel wanted 7 {2 * hour}", "kernel late",
            options=["--delay", "1h", "--duration", "2h"],
        )  # fmt: skip
        self.assertEqual(trace.names("kernel"), ["wanted"])

    def test_memory_in_use_adds_up_across_threads(self):
        commands = ("init", "allocate 0x1000 100", "threads 1 1", "allocate 0x2000 50",
                    "allocate 0x1000 -100")  # fmt: skip
        trace = self.run_fake(*commands, options=["--allocations"])
        self.assertEqual([a.bytes for a in trace.find("allocation")], [100, 50, -100])
        self.assertEqual([s.value for s in trace.find("sample", "Memory in use")], [100, 150, 50])
        self.assertEqual(self.run_fake(*commands).find("allocation"), [])

    def test_call_stacks_name_the_launching_function(self):
        trace = self.run_fake("init", "kernel k", "copy 8", options=["--call-stacks"])
        launch, copy = trace.find("runtime")
        frames = {frame["function"]: frame for frame in launch.stack}
        self.assertLess(list(frames).index("run_block"), list(frames).index("main"))
        self.assertFalse([name for name in frames if name.startswith(("wpl_", "fake_cupti"))])
        self.assertEqual(copy.stack, [])
        if frames["main"]["file"]:
            source = (harness.SOURCE / "tests" / "collector" / "fake-program.c").read_text()
            self.assertIn("run_block", source.splitlines()[frames["main"]["line"] - 1])


harness.main()
