"""Writes small databases as nvprof and Nsight Systems lay them out."""

import base64
import gzip
import sqlite3
import struct

ACTIVITY = "CUPTI_ACTIVITY_KIND_"
NONE = 0xFFFFFFFF

# nvprof's clock is the wall time, which a double cannot hold.
EPOCH_NS = 1_700_000_000_123_456_789


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


class Profile:
    """A table is made by its first row, with that row's columns and any that later rows add. A
    name that starts with ~ is one of CUPTI's tables."""

    def __init__(self, path, key, strings, page_size):
        self.path = path
        self.db = sqlite3.connect(path)
        self.db.execute(f"PRAGMA page_size = {page_size}")
        self.db.execute("PRAGMA synchronous = OFF")
        self.db.execute(f"CREATE TABLE {strings} ({key} INTEGER PRIMARY KEY, value TEXT)")
        self.strings = strings
        self.ids = {}
        self.columns = {}
        self.key = [f"{key} INTEGER PRIMARY KEY"] if key == "_id_" else []

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.db.commit()
        self.db.close()

    def string(self, text):
        if text not in self.ids:
            self.ids[text] = len(self.ids)
            self.db.execute(f"INSERT INTO {self.strings} VALUES (?, ?)", (self.ids[text], text))
        return self.ids[text]

    def add(self, table, **row):
        table = table.replace("~", ACTIVITY)
        if table not in self.columns:
            self.columns[table] = set(row)
            self.db.execute(f"CREATE TABLE {table} ({', '.join([*self.key, *row])})")
        for column in row.keys() - self.columns[table]:
            self.columns[table].add(column)
            self.db.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
        marks = ", ".join("?" * len(row))
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])


class Nvprof(Profile):
    """Times count from `epoch_ns`."""

    def __init__(self, path, command="./app --fast", pid=41, epoch_ns=EPOCH_NS, page_size=1024):
        super().__init__(path, "_id_", "StringTable", page_size)
        self.pid = pid
        self.epoch_ns = epoch_ns
        self.string("-- null --")
        self.db.execute("CREATE TABLE Version (version)")
        self.db.execute("INSERT INTO Version VALUES (11)")
        self.add("~NAME", objectKind=1, objectId=words(pid, 0, 0), name=self.string(command))
        self.add("~CONTEXT", contextId=1, deviceId=0, computeApiKind=1, nullStreamId=7)

    def timed(self, table, start, end, **row):
        self.add(table, start=self.epoch_ns + start, end=self.epoch_ns + end, **row)

    def work(self, table, start, end, **row):
        where = {"deviceId": 0, "contextId": 1, "streamId": 7, "correlationId": 1}
        self.timed(table, start, end, **where | row)

    def kernel(self, name, start, end, table="~CONCURRENT_KERNEL", **row):
        self.work(table, start, end, name=self.string(name), **row)

    def call(self, cbid, start, end, table="~RUNTIME", **row):
        usual = {"processId": self.pid, "threadId": 5, "correlationId": 1, "returnValue": 0}
        self.timed(table, start, end, cbid=cbid, **usual | row)

    def marker(self, flags, time, id, name=None, domain=None, thread=5):
        self.add(
            "~MARKER",
            flags=flags,
            timestamp=self.epoch_ns + time,
            id=id,
            objectKind=2,
            objectId=words(self.pid, thread, 0),
            name=self.string(name) if name else 0,
            domain=self.string(domain) if domain else 0,
        )


def global_id(pid=41, thread=0):
    return 1 << 48 | pid << 24 | thread


class Nsys(Profile):
    def __init__(self, path, epoch_ns=EPOCH_NS):
        super().__init__(path, "id", "StringIds", 4096)
        self.add("META_DATA_EXPORT", name="EXPORT_PRODUCT_VERSION", value="2025.3.1")
        if epoch_ns:
            self.add("TARGET_INFO_SESSION_START_TIME", utcEpochNs=epoch_ns)

    def context(self, pid=41, device=0):
        row = {"nullStreamId": 7, "hwId": 0, "vmId": 1, "processId": pid, "contextId": 1}
        self.add("TARGET_INFO_CUDA_CONTEXT_INFO", deviceId=device, **row)

    def work(self, table, start, end, pid=41, **row):
        where = {"deviceId": 0, "contextId": 1, "streamId": 7, "correlationId": 1}
        self.add(table, start=start, end=end, globalPid=global_id(pid), **where | row)

    def kernel(self, name, start, end, **row):
        self.work("~KERNEL", start, end, demangledName=self.string(name), **row)

    def call(self, name, start, end, pid=41, **row):
        usual = {"eventClass": 0, "globalTid": global_id(pid, 5), "correlationId": 1}
        self.add("~RUNTIME", start=start, end=end, nameId=self.string(name), **usual | row)

    def nvtx(self, kind, start, end=None, **row):
        self.add(
            "NVTX_EVENTS", start=start, end=end, eventType=kind, globalTid=global_id(41, 5), **row
        )


def session(timelines, analyses=(), split_bytes=3000):
    """A saved Visual Profiler session around these databases, which are bytes."""

    def pdm(data):
        parts = [data[i : i + split_bytes] for i in range(0, len(data), split_bytes)]
        splits = [base64.b64encode(gzip.compress(part)).decode() for part in parts]
        return '<pdm scope="a>b">' + "".join(f"<split>{s}</split>\n" for s in splits) + "</pdm>\n"

    return (
        '<?xml version="1.0"?>\n<session version="2" name="run.nvvp">\n<executable file="/bin/app" args="a&#38;b"/>\n'
        f"<timelinepdm>\n{''.join(map(pdm, timelines))}</timelinepdm>\n"
        f"<analysispdm>\n{''.join(map(pdm, analyses))}</analysispdm>\n</session>\n"
    )
