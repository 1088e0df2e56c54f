"""Jobs that wait for jobs."""
import statistics
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any

from harness import FLOORS, NO_OP, SCHED, agree, median_of, objects, output, row, since_due, write_plan


def chain(index: int) -> str:
    return f"job{index - 1}"


def fan_out(_: int) -> str:
    return "job0"


def run_once(state: str, jobs: int, upstream_of: Callable[[int], str]) -> list[Any]:
    """The records of a pipeline with one occurrence, in the order of their starts."""
    due = datetime.now(timezone.utc).replace(microsecond=0) + timedelta(seconds=3)
    heads = [f"at {due.isoformat()}"] + [f"after {upstream_of(index)}" for index in range(1, jobs)]
    plan = write_plan("after.sched", [f"{head} do {NO_OP}" for head in heads])
    output(SCHED, "run", plan, "--quiet", "--state", state)
    runs = objects("history", "-n", jobs, "--state", state)
    agree("the outcomes", [run["outcome"] for run in runs], ["ok"] * jobs)
    return sorted(runs, key=lambda run: since_due(run, "started"))


def hops(_: int) -> None:
    """no-op jobs with state in SQLite: the median from one's end to the next one's start, and due time to last end"""
    tries = []
    for attempt in range(3):
        runs = run_once(f"hop{attempt}.db", 1000, chain)
        hop = statistics.median(since_due(b, "started") - since_due(a, "ended") for a, b in zip(runs, runs[1:]))
        tries.append((hop, median_of(output(FLOORS, "commit", 1000, f"floor{attempt}.db"))))
    ours, floor = (statistics.median(column) for column in zip(*tries))
    row("one hop", ours, "ms", one_commit=floor)
    for name, shape in (("chain", chain), ("fan-out", fan_out)):
        for jobs in (1000, 10_000):
            took = max(since_due(run, "ended") for run in run_once(f"{name}{jobs}.db", jobs, shape))
            row(f"a {name} of {jobs:,} jobs", took, "ms", f"{took * 1000 / jobs:.0f} µs a job")
