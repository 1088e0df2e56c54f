"""A long backfill of runs that do nothing."""
import time

from harness import NO_OP, SAYS_UP, SCHED, agree, daemon, objects, row

RUNS = 100_000
SPAN = ("--from", "2020-01-01 00:00", "--until", "2020-03-10 10:39")


def runs_a_second(state: str, plan: str, parallel: int) -> float:
    with daemon(SCHED, "run", "-e", plan, "-e", SAYS_UP, "--state", state, "--quiet"):
        began = time.perf_counter()
        items = objects("backfill", "first", *SPAN, "--parallel", parallel, "--wait")
        took = time.perf_counter() - began
    done = [item["ok"] for item in items if item["state"] == "done"]
    agree("the runs that were ok", set(done), {RUNS})
    return len(done) * RUNS / took


def throughput(_: int) -> None:
    """runs a second in a backfill of 100,000, each claimed and recorded in SQLite; the whole command"""
    job = f"first: every minute do {NO_OP}"
    row("one at a time", runs_a_second("one.db", job, 1), "/s")
    row("64 at a time", runs_a_second("many.db", job, 64), "/s")
    row("and a job after it", runs_a_second("chain.db", f"{job}\nsecond: after first do {NO_OP}", 1), "/s")
