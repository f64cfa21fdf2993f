"""A simulated job whose true times are known, with faults to plant."""

import random
from dataclasses import dataclass, field

MS = 1_000_000
EPOCH_NS = 1_700_000_000 * 10**9
LOAD_NS, KERNEL_NS, TRANSFER_NS = 2 * MS, 5 * MS, 1 * MS
END_JITTER_NS = 10_000


@dataclass
class Job:
    """In each step a rank loads data, runs a kernel, and sums with the rest of its group."""

    n_ranks: int = 4
    n_steps: int = 12
    ranks_per_host: int = 1
    group_size: int = 0
    exchange: str = "kernel ncclDevKernel_AllReduce_Sum_f32_RING_LL"
    slow_load: dict[int, int] = field(default_factory=dict)  # by rank: more time in each step
    slow_kernel: dict[int, int] = field(default_factory=dict)
    clock_errors: dict[int, int] = field(default_factory=dict)  # by rank: how far it is ahead
    first_steps: dict[int, int] = field(default_factory=dict)  # by rank: where recording starts
    step_jitter_ns: int = 2 * MS
    transfer_ns: int = TRANSFER_NS
    has_wall_time: bool = True
    has_ranges: bool = True
    seed: int = 1

    def simulate(self):
        """Returns each rank's events as (step, text, start, end), and adds up its waiting."""
        rng = random.Random(self.seed)
        events = [[] for _ in range(self.n_ranks)]
        now = [MS + rng.randrange(MS) for _ in range(self.n_ranks)]
        size = self.group_size or self.n_ranks
        self.waiting = [0] * self.n_ranks
        for step in range(self.n_steps):
            shared_ns = rng.randrange(self.step_jitter_ns)
            starts, now = now, []
            for rank, start in enumerate(starts):
                loaded = start + LOAD_NS + shared_ns + rng.randrange(self.step_jitter_ns // 100)
                loaded += self.slow_load.get(rank, 0)
                now.append(loaded + 10_000 + KERNEL_NS + self.slow_kernel.get(rank, 0))
                link = f"corr={step + 1}"
                events[rank] += [
                    (step, "range load", start, loaded, ""),
                    (step, "runtime cudaLaunchKernel", loaded, loaded + 5000, link),
                    (step, "kernel relax", loaded + 10_000, now[-1], link),
                ]
            arrivals = list(now)
            for rank, arrival in enumerate(arrivals):
                complete = max(arrivals[rank - rank % size :][:size])
                now[rank] = complete + self.transfer_ns + rng.randrange(END_JITTER_NS)
                self.waiting[rank] += complete - arrival
                events[rank] += [
                    (step, self.exchange, arrival, now[rank], ""),
                    (step, "range step", starts[rank], now[rank], ""),
                ]
        return events

    def write(self, case, folder="job"):
        """Writes run.RANK.warp for each rank, and returns their paths."""
        (case.dir / folder).mkdir()
        paths = []
        for rank, events in enumerate(self.simulate()):
            # Each recording counts from its own start.
            zero = -1000 * (rank + 1)
            lines = [
                f"process app pid={100 + rank} rank={rank} host=node{rank // self.ranks_per_host}",
                f"meta world_size {self.n_ranks}",
            ]
            if self.has_wall_time:
                lines.append(f"meta epoch_ns {EPOCH_NS + zero + self.clock_errors.get(rank, 0)}")
            else:
                zero -= self.clock_errors.get(rank, 0)
            lines += [
                f"{text} {start - zero} {end - zero} {more}"
                for step, text, start, end, more in sorted(events, key=lambda e: (e[2], -e[3]))
                if step >= self.first_steps.get(rank, 0)
                and (self.has_ranges or text not in ("range load", "range step"))
            ]
            paths.append(case.make_trace("\n".join(lines), f"{folder}/run.{rank}.warp"))
        return paths
