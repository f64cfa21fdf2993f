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

    def test_says_when_a_polling_loop_may_be_hidden(self):
        text = """
            runtime cudaLaunchKernel 0 2us corr=1
            kernel a 5us 1005us corr=1
            sync stream 1006us 1007us corr=90 stream=7"""
        for call, kinds in ("", ["missing-queries"]), ("runtime cudaStreamQuery", []):
            more = call and f"\n{call} 1006us 1008us corr=90"
            problems = self.predict(text + more, "--kernel", "a=0.5")["problems"]
            self.assertEqual([problem["kind"] for problem in problems], kinds)

    def test_says_when_calls_are_missing(self):
        answer = self.predict("kernel a 0 100us\nkernel a 300us 400us", "--kernel", "a=0.5")
        self.assertEqual(answer["predicted_ns"], 300000)
        self.assertIn("missing-calls", [problem["kind"] for problem in answer["problems"]])


harness.main()
