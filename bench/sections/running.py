"""A running scheduler beside robfig/cron and the machine's floors."""
import random
import statistics
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

from harness import (BUILD, FLOORS, NO_OP, ROBFIG, SAYS_UP, SCHED, Word, agree, daemon, median_of, objects, output,
                     row, since_due, write_plan)

SAMPLES = 21


def cron_rules(count: int) -> list[str]:
    """Daily, weekday, twice-monthly and weekly jobs at random times, none due in the next hour."""
    chance = random.Random(1)
    now = datetime.now(timezone.utc).hour
    hours = [hour for hour in range(24) if (hour - now) % 24 > 1]
    days = ["* * *", "* * 1-5", "1,15 * *", "* * 0"]
    return [f"{chance.randrange(60)} {chance.choice(hours)} {chance.choice(days)}" for _ in range(count)]


def cron_plan(count: int) -> Path:
    return write_plan("cron.sched", [f"{rule} do {NO_OP}" for rule in cron_rules(count)])


def compare_load(work: str, plan: Path) -> None:
    costs = []
    for command in ((SCHED, "run", plan, "-e", SAYS_UP, "--state", ":memory:"), (ROBFIG, "load", plan)):
        tries = []
        for _ in range(5):
            with daemon(*map(str, command)) as running:
                tries.append((running.start_ms, running.peak_mib()))
        costs.append([statistics.median(column) for column in zip(*tries)])
    row(work, costs[0][0], "ms", robfig=costs[1][0])
    row("  peak resident memory", costs[0][1], "MiB", robfig=costs[1][1])


def load(_: int) -> None:
    """cron jobs from a file to a scheduler that is up, with state in memory; whole processes"""
    for count in (100_000, 1_000_000):
        compare_load(f"{count:,} jobs", cron_plan(count))
    actions = [f'{rule} do print "customer {index}"' for index, rule in enumerate(cron_rules(100_000))]
    compare_load("100,000 jobs, no two actions alike", write_plan("actions.sched", actions))
    rules = [f"{n % 60} {n // 60 % 24} {1 + n // 1440 % 28} {2 + n // 40320} * do {NO_OP}" for n in range(100_000)]
    compare_load("100,000 jobs, no two rules alike", write_plan("rules.sched", rules))


def lateness(_: int) -> None:
    """median from due time to start, of an every-second job among 100,000"""
    plan = cron_plan(100_000)

    def ours(state: str) -> float:
        tick = f"tick: every second do {NO_OP}"
        with daemon(SCHED, "run", plan, "-e", SAYS_UP, "-e", tick, "--state", state, "--quiet"):
            time.sleep(SAMPLES + 1.5)
            return statistics.median(since_due(run, "started") for run in objects("history", "tick", "-n", SAMPLES))

    row("state in memory", ours(":memory:"), "ms", robfig=median_of(output(ROBFIG, "lateness", plan, SAMPLES)),
        timerfd=median_of(output(FLOORS, "timer", SAMPLES)))
    row("state in SQLite", ours("state.db"), "ms",
        timerfd_and_commit=median_of(output(FLOORS, "timer", SAMPLES, "floor.db")))


def idle(_: int) -> None:
    """context switches of all threads in 20 s, with 100,000 jobs in SQLite and none due"""
    plan = cron_plan(100_000)
    with daemon(SCHED, "run", plan, "-e", SAYS_UP, "--quiet") as ours, daemon(ROBFIG, "load", plan) as theirs:
        time.sleep(2)
        before = ours.wake_ups(), theirs.wake_ups()
        time.sleep(20)
        row("wake-ups", ours.wake_ups() - before[0], "", robfig=theirs.wake_ups() - before[1])


def spawn(_: int) -> None:
    """1,000 processes due at once, each claimed in SQLite first: from the due time to the last exit"""
    def ours(state: str) -> float:
        due = datetime.now(timezone.utc).replace(microsecond=0) + timedelta(seconds=2)
        plan = write_plan("spawn.sched", [f"at {due.isoformat()} do %/bin/true"] * 1000)
        output(SCHED, "run", plan, "--state", state)
        runs = objects("history", "-n", 1000, "--state", state)
        agree("the outcomes", [run["outcome"] for run in runs], ["ok"] * 1000)
        return max(since_due(run, "ended") for run in runs)

    tries = [(ours(f"state{attempt}.db"), float(output(FLOORS, "spawn", 1000)), float(output(ROBFIG, "spawn", 1000)))
             for attempt in range(5)]
    took, floor, robfig = (statistics.median(column) for column in zip(*tries))
    row("/bin/true", took, "ms", posix_spawn=floor, robfig=robfig)


def runs_a_second(jobs: int, action: str, *options: Word) -> float:
    """Of jobs that are all due at once: from the due time to the scheduler's exit."""
    due = datetime.now(timezone.utc).replace(microsecond=0) + timedelta(seconds=3)
    output(SCHED, "run", write_plan("busy.sched", [f"at {due.isoformat()} do {action}"] * jobs), "--quiet", *options)
    return jobs / (time.time() - due.timestamp())


def throughput(_: int) -> None:
    """runs a second, with every run claimed and recorded"""
    row("no-op, state in memory", runs_a_second(100_000, NO_OP, "--state", ":memory:"), "/s")
    row("no-op, state in SQLite", runs_a_second(100_000, NO_OP, "--state", "state.db"), "/s")
    with daemon(BUILD / "bench" / "http_sink", ready=r"\d") as sink:
        url = f"http://127.0.0.1:{int(sink.first_line)}/"
        row("loopback HTTP, 32 at a time, state in SQLite",
            runs_a_second(20_000, url, "--state", "http.db", "--max-running", 32), "/s")
