"""Runs random programs on a naive CUDA machine, twice, and has the model predict the second run
from the first."""

import random

import harness

CALL, LATENCY, GAP = 2000, 3000, 1500


def random_program(rng):
    program = []
    for _ in range(120):
        stream, event = rng.randrange(3), rng.randrange(1, 4)
        program.append(
            rng.choices(
                [
                    ("launch", stream, rng.choice("ab"), rng.randrange(50, 900) * 1000),
                    ("host", rng.randrange(1, 700) * 1000),
                    ("record", stream, event),
                    ("wait", stream, event),
                    ("stream", stream),
                    ("event", event),
                    ("device",),
                ],
                [12, 4, 3, 3, 1, 1, 0.3],
            )[0]
        )
    return [*program, ("device",)]


class Machine:
    """One thread and three streams. Leaves the run's text in `lines` and its length in `now`."""

    def __init__(self, program, factor, skew=0):
        self.factor, self.skew = factor, skew
        self.now, self.free, self.events = 0, [0, 0, 0], {}
        self.lines = ["range all 0 0"]
        for self.id, (name, *arguments) in enumerate(program, 1):
            getattr(self, name)(*arguments)

    def call(self, name, until=0, *records):
        start, self.now = self.now, max(self.now, until) + CALL
        self.lines.append(f"runtime {name} {start} {self.now} corr={self.id}")
        self.lines += [f"{what} {start} {start} corr={self.id} {more}" for what, more in records]

    def launch(self, stream, name, duration):
        self.call("cudaLaunchKernel")
        start = max(self.now + LATENCY, self.free[stream] + GAP)
        self.free[stream] = start + int(duration * (self.factor if name == "a" else 1))
        times = f"{start - self.skew} {self.free[stream] - self.skew}"
        self.lines.append(f"kernel {name} {times} corr={self.id} stream={stream + 1}")

    def host(self, duration):
        self.now += duration

    def record(self, stream, event):
        self.events[event] = self.free[stream]
        self.call("cudaEventRecord", 0, ("event-record e", f"stream={stream + 1} event={event}"))

    def wait(self, stream, event):
        self.free[stream] = max(self.free[stream], self.events.get(event, 0))
        more = f"stream={stream + 1} event={event}"
        self.call("cudaStreamWaitEvent", 0, ("sync stream-wait", more))

    def stream(self, stream):
        record = ("sync stream", f"stream={stream + 1}")
        self.call("cudaStreamSynchronize", self.free[stream], record)

    def event(self, event):
        record = ("sync event", f"event={event}")
        self.call("cudaEventSynchronize", self.events.get(event, 0), record)

    def device(self):
        self.call("cudaDeviceSynchronize", max(self.free))


def polls(what, first_us, last_us, more="stream=7"):
    return [
        f"{what} {at}us {at + 1}us corr={100 + at} {more}"
        for at in range(first_us, last_us + 1, 10)
    ]


class Model(harness.TestCase):
    def predict(self, text, *options):
        path = self.make_trace(text)
        answer = self.warpline_json("whatif", path, *options)
        path.unlink()
        return answer

    def check_random_programs(self, seeds, skew):
        for seed in seeds:
            rng = random.Random(seed)
            program = [("host", 100000), *random_program(rng)]
            factor = rng.choice([0.1, 0.5, 1, 2, 5])
            with self.subTest(seed=seed, factor=factor):
                before, after = Machine(program, 1, skew), Machine(program, factor)
                answer = self.predict("\n".join(before.lines), "--kernel", f"a={factor}")
                self.assertEqual(answer["baseline_ns"], before.now)
                self.assertAlmostEqual(answer["predicted_ns"], after.now, delta=after.now / 200)
                kinds = [problem["kind"] for problem in answer["problems"]]
                self.assertEqual("clock-skew" in kinds, skew > 0)

    def test_like_a_naive_machine(self):
        self.check_random_programs(range(40), 0)

    def test_with_a_gpu_clock_that_is_behind(self):
        self.check_random_programs(range(100, 110), 60000)

    def test_backward_thread_follows_forward_thread(self):
        lines, now = [], 0
        for step in range(6):
            thread = 1 + step % 2
            for launch in range(4):
                corr = f"corr={10 * step + launch + 1}"
                lines.append(f"runtime cudaLaunchKernel {now}us {now + 2}us {corr} thread={thread}")
                lines.append(f"kernel a {now + 5}us {now + 105}us {corr}")
                lines.append(f"runtime cudaStreamSynchronize {now + 3}us {now + 107}us {thread=}")
                now += 140
        answer = self.predict("\n".join(lines), "--kernel", "a=0.5")
        self.assertEqual(answer["saved_ns"], 24 * 50000)

    def test_cuda_free_waits_without_saying_so(self):
        text = """
            runtime cudaLaunchKernel 0 2us corr=1
            kernel a 5us 1005us corr=1
            runtime cudaFree 3us 1105us
            runtime cudaLaunchKernel 1110us 1112us corr=2
            kernel b 1115us 1200us corr=2"""
        self.assertEqual(self.predict(text, "--kernel", "a=0.5")["saved_ns"], 500000)
        self.assertEqual(self.predict(text, "--call", "cudaFree=0.5")["saved_ns"], 50000)
        self.assertAlmostEqual(self.predict(text, "--remove", "cudaFree")["saved_ns"], 108500, -3)

    def test_a_thread_starts_after_what_its_parent_did_before(self):
        text = """
            runtime cudaLaunchKernel 0 2us corr=1 thread=1
            kernel a 5us 1005us corr=1
            runtime cudaDeviceSynchronize 3us 1007us thread=1
            runtime cudaLaunchKernel 1010us 1012us corr=2 thread=1
            kernel b 1015us 1215us corr=2
            runtime cudaStreamSynchronize 1013us 1217us thread=1
            runtime cudaLaunchKernel 1100us 1102us corr=3 thread=2
            kernel c 1105us 3105us corr=3 stream=8
            runtime cudaStreamSynchronize 1103us 3107us thread=2"""
        self.assertEqual(self.predict(text, "--kernel", "a=0.5")["saved_ns"], 500000)
        path = self.warpline_json("analyze", self.make_trace(text))["critical_path"]
        self.assertEqual([row["label"] for row in path[:2]], ["c", "a"])

    def test_a_process_follows_one_that_had_ended_but_not_one_that_runs(self):
        for start_us, saved_ns in (2000, 500000), (900, 0):
            text = f"""
                process first pid=1
                process second pid=2
                runtime cudaLaunchKernel 0 2us corr=1 process=1
                kernel a 5us 1005us corr=1 process=1
                runtime cudaDeviceSynchronize 3us 1007us process=1
                runtime cudaMalloc {start_us}us 2100us process=2
                runtime cudaLaunchKernel 2100us 2102us corr=1 process=2
                kernel b 2105us 3105us corr=1 process=2
                runtime cudaDeviceSynchronize 2103us 3107us process=2"""
            self.assertEqual(self.predict(text, "--kernel", "a=0.5")["saved_ns"], saved_ns)

    def check_polling(self, lines, saved_us, *kinds):
        """Around the lines, a kernel of 1 ms and a later launch."""
        text = """
            runtime cudaLaunchKernel 0 2us corr=1
            kernel a 5us 1005us corr=1 stream=7
            runtime cudaLaunchKernel 1100us 1102us corr=2
            kernel b 1105us 1200us corr=2 stream=7"""
        answer = self.predict("\n".join([text, *lines]), "--kernel", "a=0.1")
        self.assertAlmostEqual(answer["saved_ns"], saved_us * 1000, delta=15000)
        self.assertEqual([problem["kind"] for problem in answer["problems"]], list(kinds))

    def test_a_polling_loop_is_a_wait_with_or_without_its_calls(self):
        calls = polls("runtime cudaStreamQuery", 3, 1013, "")
        self.check_polling(polls("sync stream", 3, 1013) + calls, 900)
        self.check_polling(calls, 900)
        self.check_polling(polls("sync stream", 3, 1013), 900, "inferred-queries")
        self.check_polling(polls("sync stream", 603, 1013), 400, "inferred-queries")

    def test_polls_wait_for_their_own_stream_alone(self):
        other = ["runtime cudaLaunchKernel 2us 3us corr=3", "kernel c 6us 1008us corr=3 stream=8"]
        self.check_polling(other + polls("sync stream", 3, 1013), 192, "inferred-queries")
        self.check_polling(other + polls("sync stream", 3, 1013, "stream=8"), 0, "inferred-queries")

    def test_one_query_is_no_wait(self):
        self.check_polling(polls("sync stream", 1013, 1013), 0, "inferred-queries")

    def test_polls_of_an_unknown_thread_are_no_wait_and_that_is_said(self):
        busy = ["runtime cudaMalloc 300us 400us"]
        self.check_polling(busy + polls("sync stream", 3, 1013), 0, "missing-queries")
        self.check_polling(polls("sync event", 3, 1013, "event=1"), 0, "missing-queries")

    def test_says_what_it_inferred(self):
        start = "runtime cudaLaunchKernel 0 2us corr=1\nkernel a 5us 1005us corr=1\n"
        for kind, more in {
            "inferred-waits": "runtime cudaEventSynchronize 3us 1007us",
            "inferred-graph-edges": "runtime cudaGraphLaunch 3us 5us corr=2\n"
            "kernel b 1006us 2ms corr=2 graph=1\nkernel c 2001us 3ms corr=2 graph=1",
            "inferred-hand-offs": "runtime cudaLaunchKernel 50us 52us corr=2 thread=2\n"
            "kernel b 1006us 2ms corr=2",
            "fixed-communication": "runtime cudaLaunchKernel 3us 5us corr=2\n"
            "kernel ncclDevKernel_AllReduce 1006us 2ms corr=2",
        }.items():
            with self.subTest(kind):
                problems = self.predict(start + more, "--kernel", "a=0.5")["problems"]
                self.assertEqual([problem["kind"] for problem in problems], [kind])

    def test_says_when_calls_are_missing(self):
        answer = self.predict("kernel a 0 100us\nkernel a 300us 400us", "--kernel", "a=0.5")
        self.assertEqual(answer["predicted_ns"], 300000)
        self.assertIn("missing-calls", [problem["kind"] for problem in answer["problems"]])


harness.main()
