import struct

import harness
import importing
from importing import (
    ASYNC,
    COOPERATIVE,
    DEFAULT_STREAM,
    HAS_COLOR,
    NON_BLOCKING,
    ON_GPU,
    UNFINISHED,
)
from profiles import Nvprof, session, words

START, END, INSTANT = 2, 4, 1


class Timeline(importing.TestCase):
    def test_kernels_keep_their_shape_and_exact_times(self):
        with Nvprof(self.path) as p:
            p.add("~STREAM", contextId=1, streamId=13, priority=-2, flag=2)
            p.add("~NAME", objectKind=5, objectId=words(0, 1, 13), name=p.string("upload"))
            shape = {"gridX": 80, "gridY": 2, "gridZ": 1, "blockX": 256, "blockY": 1, "blockZ": 1}
            p.kernel("_Z4axpyPf", 0, 1001, registersPerThread=32, dynamicSharedMemory=512, **shape)
            p.kernel("sum", 1003, 1004, streamId=13, launchType=1, graphNodeId=3 << 32 | 1)
        self.assert_events(
            self.dump(),
            {"name": "_Z4axpyPf", "span": [0, 1001], "grid": [80, 2, 1], "block": [256, 1, 1]}
            | {"registers": 32, "dynamic_shared_bytes": 512, "track_flags": DEFAULT_STREAM},
            {"span": [1003, 1004], "track_name": "upload", "track_flags": NON_BLOCKING}
            | {"priority": -2, "flags": COOPERATIVE, "graph": 3},
        )

    def test_copies_and_memsets(self):
        with Nvprof(self.path) as p:
            p.work("~MEMCPY", 0, 5, copyKind=1, srcKind=1, dstKind=3, bytes=5 << 32, flags=0)
            p.work("~MEMCPY", 6, 7, copyKind=2, dstKind=2, flags=1, runtimeCorrelationId=9)
            p.work("~MEMCPY2", 8, 9, copyKind=10, bytes=4, srcDeviceId=0, dstDeviceId=1)
            p.work("~MEMSET", 10, 11, bytes=64, memoryKind=5)
        self.assert_events(
            self.dump(),
            {"name": "Memcpy HtoD", "from": "pageable", "to": "device", "bytes": 5 << 32},
            {"name": "Memcpy DtoH", "to": "pinned", "flags": ASYNC, "correlation": 9},
            {"name": "Memcpy PtoP", "detail": '{"source device":0,"target device":1}'},
            {"name": "Memset", "bytes": 64, "to": "managed"},
        )

    def test_calls_are_named_by_number_and_threads_are_unsigned(self):
        with Nvprof(self.path) as p:
            p.add("~NAME", objectKind=2, objectId=words(41, 2621071376, 0), name=p.string("loader"))
            p.call(31, 0, 1, threadId=-1673895920, returnValue=2)
            p.call(211, 2, 3)
            p.call(307, 4, 5, table="~DRIVER")
            p.call(278, 6, 7, table="~DRIVER")
            p.call(99999, 8, 9)
        dump = self.dump()
        self.assert_events(
            dump,
            {"name": "cudaMemcpy", "native_id": 2621071376, "track_name": "loader", "result": 2},
            {"name": "cudaLaunchKernel"},
            {"name": "cuLaunchKernel"},
            {"name": "cuMemcpyDtoH"},
            {"name": "runtime_call_99999"},
        )
        self.assertNotEqual(dump["events"][1]["kind"], dump["events"][2]["kind"])
        self.assertEqual(dump["processes"], [{"pid": 41, "name": "app", "command": "./app --fast"}])

    def test_device_properties_are_in_base_units(self):
        with Nvprof(self.path, command="MPI Rank 3") as p:
            sizes = {"numThreadsPerWarp": 32, "maxWarpsPerMultiprocessor": 64}
            rates = {"globalMemoryBandwidth": 652800000, "coreClockRate": 1455000}
            p.add("~DEVICE", id=0, name=p.string("TITAN V"), uuid=bytes(range(16)), **sizes | rates)
            p.add(
                "~DEVICE_ATTRIBUTE", flags=1, deviceId=0, attribute=words(82), value=words(65536, 0)
            )
            p.add("~DEVICE_ATTRIBUTE", flags=0, deviceId=0, attribute=words(82), value=words(1, 0))
        dump = self.dump()
        device = {"name": "TITAN V", "uuid": "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f"}
        device |= {"max_threads_per_sm": 2048, "registers_per_sm": 65536}
        device |= {"memory_bytes_per_s": 652_800_000_000, "clock_hz": 1_455_000_000}
        self.assertEqual(dump["devices"], [device])
        self.assertEqual(dump["processes"][0]["rank"], 3)

    def test_markers_pair_in_any_order(self):
        with Nvprof(self.path) as p:
            p.marker(END, 50, id=2, thread=6)
            p.marker(START, 0, id=1, name="step", domain="train")
            p.marker(START, 10, id=2, name="load")
            p.marker(INSTANT, 20, id=3, name="here")
            p.marker(START, 30, id=4, name="open")
            p.marker(END, 100, id=1)
            p.marker(END, 60, id=9)
            p.add("~MARKER_DATA", flags=2, id=1, payloadKind=1, payload=words(7, 0), color=-256)
        dump = self.dump()
        self.assert_events(
            dump,
            {"name": "step", "span": [0, 100], "label": "train", "value": 7}
            | {"color": 0xFFFFFF00, "flags": HAS_COLOR},
            {"name": "load", "span": [10, 50], "label": None, "flags": ASYNC},
            {"name": "here", "kind": "mark"},
            {"name": "open", "span": [30, 100], "flags": UNFINISHED},
        )
        self.assertEqual(dump["problems"], {"unfinished-ranges": 1, "unmatched-range-ends": 1})

    def test_event_records_take_the_time_of_their_call(self):
        with Nvprof(self.path) as p:
            p.call(135, 0, 9, correlationId=4)
            p.add("~CUDA_EVENT", correlationId=4, contextId=1, streamId=7, eventId=2)
            p.add("~CUDA_EVENT", correlationId=99, contextId=1, streamId=7, eventId=3)
            for time, stream, event in (10, 13, 2), (20, -1, 2), (30, 13, -1), (40, -1, -1):
                p.timed(
                    "~SYNCHRONIZATION",
                    time,
                    time + 1,
                    contextId=1,
                    streamId=stream,
                    cudaEventId=event,
                )
        dump = self.dump()
        dump["events"] = [e for e in dump["events"] if e["name"] != "cudaEventRecord"]
        self.assert_events(
            dump,
            {
                "name": "Event record",
                "span": [0, 0],
                "stream": 7,
                "cuda_event": 2,
                "correlation": 4,
            },
            {"name": "Stream wait", "stream": 13, "cuda_event": 2, "device": 1},
            {"name": "Event sync", "stream": None, "cuda_event": 2},
            {"name": "Stream sync", "stream": 13, "cuda_event": None},
            {"name": "Context sync", "stream": None},
        )
        self.assertEqual(dump["problems"], {"event-records-without-call": 1})

    def test_unified_memory_values_change_meaning(self):
        with Nvprof(self.path) as p:
            table = "~UNIFIED_MEMORY_COUNTER"
            p.timed(table, 0, 5, counterKind=1, value=4096, address=0x7000, srcId=-1, dstId=0)
            p.timed(table, 6, -p.epoch_ns, counterKind=3, value=0x4034D6)
            p.timed(table, 7, 9, counterKind=4, value=32, srcId=0)
        dump = self.dump()
        self.assert_events(
            dump,
            {"name": "Migration HtoD", "bytes": 4096, "address": 0x7000, "device": 1},
            {
                "span": [6, 6],
                "count": 1,
                "bytes": None,
                "device": None,
                "detail": '{"pc":"0x4034d6"}',
            },
            {"count": 32, "flags": ON_GPU, "device": 1},
        )
        self.assertEqual(len(dump["devices"]), 1)

    def test_openacc_overhead_allocations_and_power(self):
        with Nvprof(self.path) as p:
            where = {"srcFile": p.string("/src/main.c"), "lineNo": 69, "cuThreadId": 5}
            p.timed("~OPENACC_LAUNCH", 0, 9, eventKind=4, externalId=6, **where)
            p.call(307, 1, 2, table="~DRIVER", correlationId=49)
            p.add("~EXTERNAL_CORRELATION", externalKind=2, externalId=6, correlationId=49)
            p.timed(
                "~OVERHEAD", 10, 11, overheadKind=1 << 16, objectKind=1, objectId=words(41, 0, 0)
            )
            p.timed("~MEMORY", 12, 13, memoryKind=3, bytes=256, deviceId=0)
            p.add(
                "~ENVIRONMENT",
                deviceId=0,
                timestamp=p.epoch_ns + 14,
                environmentKind=3,
                data=words(35500),
            )
        self.assert_events(
            self.dump(),
            {"name": "acc_enqueue_launch@main.c:69", "external": 6, "native_id": 5},
            {"name": "cuLaunchKernel", "external": 6},
            {"name": "Profiler: flush"},
            {"name": "Allocate", "bytes": 256, "to": "device"},
            {"name": "Free", "bytes": -256, "span": [13, 13]},
            {"label": "Power", "value": 35.5},
        )

    def test_numbers_may_be_stored_as_reals_text_or_defaults(self):
        with Nvprof(self.path) as p:
            p.kernel("axpy", 0, 5, gridX=80.0, gridY="2", gridZ=1)
            p.work("~MEMSET", 6, 7)
            p.db.execute("ALTER TABLE CUPTI_ACTIVITY_KIND_MEMSET ADD COLUMN bytes DEFAULT 9")
        self.assert_events(self.dump(), {"grid": [80, 2, 1]}, {"bytes": 9})

    def test_records_without_times_are_counted(self):
        with Nvprof(self.path) as p:
            p.kernel("good", 0, 5)
            p.kernel("never ran", -p.epoch_ns, -p.epoch_ns)
            p.kernel("never ended", 7, -p.epoch_ns)
        dump = self.dump()
        self.assert_events(dump, {"name": "good", "span": [0, 5]})
        self.assertEqual(dump["problems"], {"untimed-records": 2})


def add_measured_kernel(p):
    p.kernel("_Z4axpyPf", 0, 10, table="~KERNEL", correlationId=8)
    p.add("~METRIC", id=0x1400076, value=struct.pack("<d", 0.5), correlationId=8, flags=0)


class Measurements(importing.TestCase):
    def test_metrics_are_named_and_typed_by_number(self):
        with Nvprof(self.path) as p:
            add_measured_kernel(p)
            p.kernel("unmeasured", 20, 30, table="~KERNEL", correlationId=9)
            for id, value in (1107, 3 << 33), (1133, 12), (5, 77):
                p.add("~METRIC", id=id, value=struct.pack("<Q", value), correlationId=8, flags=0)
            p.add("~METRIC", id=1113, value=bytes(8), correlationId=8, flags=2)
            p.add(
                "~METRIC_INSTANCE",
                id=1006,
                value=struct.pack("<d", 0.25),
                instance=3,
                correlationId=8,
            )
            p.add("~EVENT", id=0x4000044, value=640, correlationId=8)
        dump = self.dump()
        launch = {"kernel": "_Z4axpyPf", "process": 1, "correlation": 8}
        launch |= {"achieved_occupancy (ratio)": 0.5, "achieved_occupancy[3]": 0.25}
        launch |= {"dram_read_throughput (B/s)": 3 << 33, "gld_transactions (count)": 12}
        launch |= {"metric_5 (raw)": 77, "warps_launched (count)": 640}
        self.assertEqual(dump["launches"], [launch])
        problems = {"replayed-kernels": 1, "unknown-metrics": 1, "invalid-metrics": 1}
        self.assertEqual(dump["problems"], problems)

    def test_samples_add_up_and_lead_to_source_lines(self):
        with Nvprof(self.path) as p:
            p.kernel("axpy", 0, 10, table="~KERNEL", correlationId=8)
            p.add("~MODULE", id=53, cubin=bytes(5000))
            p.add("~FUNCTION", id=4, moduleId=53, functionIndex=2, name=p.string("axpy"))
            p.add("~SOURCE_LOCATOR", id=17, lineNumber=43, fileName=p.string("axpy.cu"))
            at = {"correlationId": 8, "functionId": 4, "sourceLocatorId": 17, "pcOffset": 16}
            p.add("~PC_SAMPLING", stallReason=4, samples=30, **at)
            p.add("~PC_SAMPLING", stallReason=4, samples=12, **at)
            p.add("~PC_SAMPLING_RECORD_INFO", correlationId=8, totalSamples=42)
            p.add("~GLOBAL_ACCESS", flags=0x104, l2_transactions=32, **at)
            p.add("~SHARED_ACCESS", flags=4, sharedTransactions=6, **at)
        launch = {"kernel": "axpy", "process": 1, "correlation": 8, "total_samples": 42}
        launch |= {"memory_dependency@16": 42, "global_load_transactions@16": 32}
        launch |= {"shared_store_transactions@16": 6}
        function = {"name": "axpy", "cubin_bytes": 5000, "axpy.cu@16": 43}
        dump = self.dump()
        self.assertEqual((dump["launches"], dump["functions"]), ([launch], [function]))

        (self.dir / "copy").write_bytes(self.path.read_bytes())
        self.warpline("import", self.path, "copy", "-o", "both.warp")
        merged = self.dump("both.warp")
        self.assertEqual(merged["launches"], [launch, launch | {"process": 2}])
        self.assertEqual(merged["functions"], [function, function])


class Sessions(importing.TestCase):
    def make_database(self, name, fill, **options):
        with Nvprof(self.dir / name, **options) as p:
            fill(p)
        return p.path.read_bytes()

    def test_analysis_runs_add_measurements_but_no_events(self):
        first = self.make_database("a", lambda p: p.kernel("_Z4axpyPf", 0, 10))
        second = self.make_database("b", lambda p: p.kernel("other", 5, 20), pid=42)
        analysis = self.make_database("c", add_measured_kernel, pid=43)
        dump = self.dump(self.write(session([first, second], [analysis])))
        self.assert_events(
            dump, {"name": "_Z4axpyPf", "process": 1}, {"name": "other", "process": 2}
        )
        self.assertEqual([process["pid"] for process in dump["processes"]], [41, 42])
        self.assertEqual(dump["processes"][0]["command"], "/bin/app a&b")
        launch = {"kernel": "_Z4axpyPf", "process": 1, "achieved_occupancy (ratio)": 0.5}
        self.assertEqual((dump["launches"], dump["problems"]), ([launch], {}))

    def test_a_session_cut_short_keeps_its_first_kernels(self):
        def fill(p):
            for i in range(2000):
                p.kernel("axpy", 10 * i, 10 * i + 5)

        text = session([self.make_database("a", fill)])
        dump = self.dump(self.write(text[: len(text) // 2]))
        self.assertGreater(len(dump["events"]), 800)
        self.assertEqual(dump["events"][799]["span"], [7990, 7995])
        self.assertIn("damaged-database", dump["problems"])

    def test_sessions_without_a_database_are_explained(self):
        self.assert_refused(self.write(session([])), "launch settings only")
        self.assert_refused(self.write(session([b"\0\4\0\0\5\0\0\0"])), "closed format")
        self.assert_refused(self.write(session([])[:70]), "cut short before")


harness.main()
