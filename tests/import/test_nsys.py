import harness
import importing
from importing import ASYNC, BLOCKING, COOPERATIVE, DEFAULT_STREAM, HAS_COLOR, ON_GPU, UNFINISHED
from profiles import NONE, Nsys, global_id

REPORT = b"NVIDIA Tegra Profiler Report 2025@3@1@90-" + bytes(100)


class Exports(importing.TestCase):
    def test_kinds_are_numbered_apart_from_nvprof(self):
        with Nsys(self.path) as p:
            p.context()
            stream = {"hwId": 0, "vmId": 1, "processId": 41, "streamId": 13}
            p.add("TARGET_INFO_CUDA_STREAM", priority=NONE - 4, flag=1, **stream)
            p.kernel("axpy(float *)", 0, 5, mangledName=p.string("_Z4axpyPf"), launchType=1)
            p.kernel("sum(int)", 6, 7, launchType=2, streamId=13)
            p.work("~MEMCPY", 8, 9, copyKind=1, srcKind=0, dstKind=2, bytes=16)
            p.work("~MEMCPY", 10, 11, copyKind=12, srcKind=7, dstKind=7, bytes=4096, streamId=0)
            p.work("~MEMSET", 12, 13, bytes=8, memKind=4)
            p.work("CUDA_UM_GPU_PAGE_FAULT_EVENTS", 14, 15, numberOfPageFaults=9)
            p.work(
                "CUDA_GPU_MEMORY_USAGE_EVENTS", 16, 0, bytes=64, memKind=1, memoryOperationType=1
            )
        dump = self.dump()
        self.assert_events(
            dump,
            {"name": "_Z4axpyPf", "flags": None, "track_flags": DEFAULT_STREAM, "process": 1},
            {"name": "sum(int)", "flags": COOPERATIVE, "track_flags": BLOCKING, "priority": -5},
            {"name": "Memcpy HtoD", "from": "pageable", "to": "device"},
            {"name": "Migration DtoH", "bytes": 4096},
            {"name": "Memset", "to": "managed"},
            {"count": 9, "flags": ON_GPU},
            {"name": "Free", "bytes": -64, "to": "pinned", "device": None},
        )
        self.assertEqual(dump["source"], "Nsight Systems 2025.3.1")

    def test_a_backtrace_row_only_lends_its_stack(self):
        with Nsys(self.path) as p:
            for depth, symbol in enumerate(["cudaMalloc", "setup", "main"]):
                p.add("CUDA_CALLCHAINS", id=1, symbol=p.string(symbol), stackDepth=depth)
            p.call("cudaMalloc", 0, 9, eventClass=67, callchainId=1)
            p.call("cudaMalloc_v3020", 0, 8)
            p.call("cuMemcpyHtoDAsync_v2_ptsz", 10, 11, eventClass=1, correlationId=2)
        self.assert_events(
            self.dump(),
            {"name": "cudaMalloc", "span": [0, 8], "stack": ["cudaMalloc", "setup", "main"]},
            {"name": "cuMemcpyHtoDAsync_ptsz", "stack": None, "native_id": 5},
        )

    def test_waits_find_their_records_within_their_own_process(self):
        with Nsys(self.path) as p:
            p.call("cudaFree", 0, 1, pid=40, correlationId=4)
            p.call("cudaEventRecord", 10, 11, correlationId=4)
            p.add(
                "~CUDA_EVENT",
                deviceId=0,
                contextId=1,
                streamId=7,
                correlationId=4,
                globalPid=global_id(),
                eventId=2,
                eventSyncId=6,
            )
            p.work("~SYNCHRONIZATION", 20, 21, streamId=13, syncType=2, eventId=2, eventSyncId=6)
            p.work(
                "~SYNCHRONIZATION",
                30,
                31,
                streamId=NONE,
                syncType=1,
                eventId=NONE,
                eventSyncId=NONE,
            )
        dump = self.dump()
        dump["events"] = [e for e in dump["events"] if not e["name"].startswith("cuda")]
        self.assert_events(
            dump,
            {"name": "Event record", "span": [10, 10], "sync_id": 6, "stream": 7},
            {"name": "Stream wait", "sync_id": 6, "stream": 13},
            {"name": "Context sync", "sync_id": None},
        )

    def test_graph_launches_say_that_their_kernels_are_missing(self):
        with Nsys(self.path) as p:
            p.work("~GRAPH_TRACE", 0, 90, graphId=2, streamId=13)
        dump = self.dump()
        self.assert_events(dump, {"kind": "graph", "graph": 2, "stream": 13})
        self.assertEqual(dump["problems"], {"graphs-not-expanded": 1})

    def test_nvtx(self):
        with Nsys(self.path) as p:
            p.nvtx(59, 0, 100, text="step", color=0xFF00FF00, int64Value=-3)
            p.nvtx(59, 10, 20, textId=p.string("inner"), category=2)
            p.nvtx(60, 30, 40, text="all_reduce", domainId=1)
            p.nvtx(34, 50, text="here")
            p.nvtx(59, 60, text="open")
            p.nvtx(75, 70, text="NCCL", domainId=1)
            p.nvtx(33, 70, text="io", category=2)
            p.nvtx(39, 70, text="MPI Rank 2")
        dump = self.dump()
        self.assert_events(
            dump,
            {"name": "step", "flags": HAS_COLOR, "value": -3, "track_name": "MPI Rank 2"},
            {"name": "inner", "depth": 1, "category": "io"},
            {"name": "all_reduce", "label": "NCCL", "flags": ASYNC},
            {"name": "here", "kind": "mark"},
            {"name": "open", "span": [60, 100], "flags": UNFINISHED},
        )
        self.assertEqual(dump["processes"], [{"pid": 41, "rank": 2}])

    def test_each_process_has_its_own_gpu_numbers(self):
        with Nsys(self.path) as p:
            p.add("TARGET_INFO_GPU", id=1, name="B", totalMemory=8 << 30)
            p.add("TARGET_INFO_GPU", id=0, name="A")
            for pid, gpu in (41, 1), (42, 0):
                p.context(pid)
                p.add("TARGET_INFO_CUDA_DEVICE", gpuId=gpu, cudaId=0, pid=pid)
                p.kernel("axpy", pid, pid + 1, pid=pid)
        dump = self.dump()
        self.assert_events(dump, {"process": 1, "device": 2}, {"process": 2, "device": 1})
        devices = [{"name": "A"}, {"name": "B", "ordinal": 1, "memory_bytes": 8 << 30}]
        self.assertEqual(dump["devices"], devices)

    def test_the_old_gpu_table_has_other_units(self):
        with Nsys(self.path) as p:
            p.add("TARGET_INFO_GPU", deviceId=0, name="V100")
            p.add(
                "TARGET_INFO_CUDA_GPU",
                deviceId=0,
                name="V100",
                globalMemorySize=32510,
                coreClockRate=1380000,
            )
        device = {"name": "V100", "memory_bytes": 32510 << 20, "clock_hz": 1_380_000_000}
        self.assertEqual(self.dump()["devices"], [device])

    def test_the_environment_and_other_processes_stay_out(self):
        with Nsys(self.path) as p:
            p.context()
            p.kernel("axpy", 0, 5)
            p.string("TOKEN=private")
            p.add("META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE", value="KEY=private")
            p.add("TARGET_INFO_SYSTEM_ENV", name="DeviceEnvironment", value="HOME=/private")
            p.add("PROCESSES", globalPid=global_id(7), name="private")
            p.add("PROCESSES", globalPid=global_id(41), name="/usr/bin/python3")
            p.add("ThreadNames", globalTid=global_id(7, 7), nameId=p.string("private"))
        self.warpline("import", self.path, "-o", "out.warp")
        stored = (self.dir / "out.warp").read_bytes()
        self.assertIn(b"axpy", stored)
        self.assertNotIn(b"private", stored)
        self.assertEqual(self.dump("out.warp")["processes"], [{"pid": 41, "name": "python3"}])


class Reports(importing.TestCase):
    def install_nsys(self, script):
        """Returns the environment in which this script is nsys. Its fifth argument is the output."""
        self.write(f"#!/bin/sh\n{script}\n", "nsys").chmod(0o755)
        return {"PATH": f"{self.dir}:/usr/bin:/bin"}

    def test_nsys_exports_a_report_once(self):
        with Nsys(self.dir / "export") as p:
            p.kernel("axpy", 0, 5)
        env = self.install_nsys('case $6 in *.nsys-rep) echo >> runs; cp export "$5";; esac')
        self.write(REPORT)
        for _ in range(2):
            self.assert_events(self.dump(env=env), {"name": "axpy"})
        self.assertEqual((self.dir / "runs").read_text(), "\n")

    def test_a_failed_export_is_not_read(self):
        with Nsys(self.dir / "export") as p:
            p.kernel("axpy", 0, 5)
        env = self.install_nsys('cp export "$5"; echo Version too new >&2; exit 1')
        self.assert_refused(self.write(REPORT), "Version too new", env=env)

    def test_without_nsys_the_command_is_given(self):
        self.assert_refused(
            self.write(REPORT), "nsys export --type sqlite", env={"PATH": str(self.dir)}
        )


harness.main()
