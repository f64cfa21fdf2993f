"""Whatever is killed, and whenever, the trace opens with all that a reader had seen in it."""

import contextlib
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import harness
import support
from recording import FAKE_PROGRAM

SEED = os.environ.get("WARPLINE_TEST_SEED", "1")


class RandomKills(support.TestCase):
    BURSTS = ("repeat 150 3", "repeat 100 1", "kernel axpy", "sleep 3")

    def kill_once(self, number):
        chance = random.Random(f"{SEED}/{number}")
        victim = chance.choice(["collector", "collector", "warpline", "job", "everything"])
        name = f"{number}.warp"
        # A network file system gets the rollback journal.
        env = {"WARPLINE_JOURNAL": chance.choice(["wal", "rollback"])}
        job = self.start(
            FAKE_PROGRAM, "say up", "init", *self.BURSTS, "wait", "say done", output=name, env=env
        )
        collector = support.wait_until(lambda: support.find_collector(job), "the collector")

        committed = 0
        started = chance.random() < 0.8
        if started:
            self.assertEqual(job.stdout.readline(), "up\n")
            time.sleep(chance.uniform(0, 0.5))
            committed = self.count_kernels(name)
        time.sleep(chance.uniform(0, 0.02))
        if victim in ("collector", "everything"):
            os.kill(collector, signal.SIGKILL)
        if victim != "collector":
            with contextlib.suppress(ProcessLookupError):
                (os.kill if victim == "warpline" else os.killpg)(job.pid, signal.SIGKILL)
        support.wait_for_exit(collector)

        output = job.communicate("\n", harness.TIMEOUT_S)[0]
        if not (started or output):
            return 0
        if victim in ("collector", "warpline"):
            self.assertTrue(output.endswith("done\n"), (number, victim))
        summary = self.summary(name)
        self.assertGreaterEqual(summary["kernel_count"], committed, (number, victim))
        self.assertEqual(summary["kernel_total_ns"], summary["kernel_count"] * 1000)
        self.assertNotIn("damaged-blocks", {problem["kind"] for problem in summary["problems"]})
        return committed

    def test_200_kills_at_random_moments(self):
        print(f"# seed {SEED}")
        # A killed collector leaves its socket behind.
        self.env |= {"TMPDIR": str(self.dir), "XDG_RUNTIME_DIR": str(self.dir)}
        with ThreadPoolExecutor(12) as pool:
            committed = list(pool.map(self.kill_once, range(200)))
        self.assertTrue(any(committed))


harness.main()
