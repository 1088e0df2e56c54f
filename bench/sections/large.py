"""Large plans and long histories, through the commands."""
import random
import time
import zoneinfo
from pathlib import Path

from harness import NO_OP, SAYS_UP, SCHED, daemon, milliseconds, objects, output, row, since_due, write_plan

HOLIDAYS = ["us-holidays", "uk-holidays", "de-holidays", "fr-holidays"]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday"]


def distinct_rules(count: int) -> list[str]:
    """No two alike, with holidays, in 50 zones."""
    chance = random.Random(1)
    places = [name for name in zoneinfo.available_timezones() if name.startswith(("America/", "Asia/", "Europe/"))]
    zones = chance.sample(sorted(places), 50)
    rules: dict[str, None] = {}
    while len(rules) < count:
        hour, day, holidays = chance.randrange(24), chance.randrange(1, 29), chance.choice(HOLIDAYS)
        at = f"{hour:02}:{chance.randrange(60):02}"
        rule = chance.choice([
            f"every weekday at {at} not {holidays}",
            f"every {chance.choice(WEEKDAYS)} at {at} not {holidays} else next",
            f"every {day + 1} days from {day}-Mar-2020 at {at} not [sun {holidays}]",
            f"every month on #{day} not [sat sun {holidays}] else previous at {at}",
            f"every month on last business day at {at} not {holidays}",
            f"every {day % 4 + 2} hours [mon - fri {at} - 24:00] not {holidays}",
        ])
        rules[f"{rule} zone {chance.choice(zones)} do {NO_OP}"] = None
    return list(rules)


def previews(scale: int) -> None:
    """a plan of distinct dialect rules, with holidays, in 50 zones"""
    rules = distinct_rules(100_000 * scale)
    old, new = write_plan("old.sched", rules), write_plan("new.sched", [f"every day do {NO_OP}", *rules[1:]])
    with daemon(SCHED, "run", old, "-e", SAYS_UP, "--state", ":memory:", "--quiet") as running:
        row(f"load {len(rules):,}", running.start_ms, "ms", f"{running.peak_mib():,.0f} MiB")
    row("check", milliseconds(SCHED, "check", old), "ms")
    row("next -n 1000", milliseconds(SCHED, "next", old, "-n", 1000), "ms")
    row("calendar", milliseconds(SCHED, "calendar", old), "ms")
    row("diff of one line", milliseconds(SCHED, "diff", old, new), "ms")


def restart(scale: int) -> None:
    """the same plan with its state in SQLite"""
    rules = [f"every 20 ms do {NO_OP}", *distinct_rules(100_000 * scale)]
    command = [str(word) for word in (SCHED, "run", write_plan("plan.sched", rules), "-e", SAYS_UP, "--quiet")]
    with daemon(*command) as running:
        row(f"first start of {len(rules) - 1:,}", running.start_ms, "ms", f"{running.peak_mib():,.0f} MiB")
    with daemon(*command) as running:
        row("restart", running.start_ms, "ms")
        rules[1] = f"every day do {NO_OP}"
        edited = write_plan("edited", rules)
        time.sleep(1)
        began = time.perf_counter()
        edited.rename("plan.sched")
        running.await_line("reloaded")
        took = time.perf_counter() - began
        row("reload of one changed line", took * 1000, "ms")
        ticks = objects("history", "job0", "-n", round(took / 0.02))
        late = sorted(since_due(tick, "started") for tick in ticks if tick["started"])
        row("its median lateness", late[len(late) // 2], "ms", f"{len(ticks) - len(late)} not run", worst=late[-1])
        row("list", milliseconds(SCHED, "list"), "ms")


def history(scale: int) -> None:
    """commands to a scheduler that has 1,000 runs of each job stored"""
    jobs = 1000 * scale
    plan = write_plan("plan.sched", [f"every {max(50, 12 * scale)} ms 1000 times do {NO_OP}"] * jobs)
    output(SCHED, "run", plan, "--quiet", "--state", "state.db")
    with daemon(SCHED, "run", plan, "-e", SAYS_UP, "--stay", "--quiet", "--state", "state.db") as running:
        size = Path("state.db").stat().st_size >> 20
        row(f"start with {jobs * 1000:,} runs", running.start_ms, "ms", f"a file of {size} MiB")
        for words in (["add", f"in 1 h do {NO_OP}"], ["list"], ["history"], ["history", "job7"], ["status", "--jobs"]):
            row(" ".join(words), milliseconds(SCHED, *words, repeats=21), "ms")
