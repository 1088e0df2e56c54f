#!/usr/bin/env python3
"""Times the page's month view on the real program, with varied jobs and their history in SQLite.

Usage: page_bench.py [SCHED] [--jobs N] [--history N]. Exits 1 if a month's median is over the target.
"""
import argparse
import datetime
import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

TARGET_MS = 100
REPEATS = 21
ZONES = ["UTC", "Europe/Paris", "America/New_York", "Asia/Tokyo", "Australia/Sydney", "America/Sao_Paulo"]


def varied_rules(count: int) -> list[str]:
    """No two alike, so that no job's work can stand in for another's."""
    chance = random.Random(1)
    rules: dict[str, None] = {}
    while len(rules) < count:
        hour, minute, day = chance.randrange(24), chance.randrange(60), chance.randrange(1, 29)
        at = f"{hour:02}:{minute:02}"
        weekday = chance.choice(["monday", "tuesday", "wednesday", "thursday", "friday"])
        rule = chance.choice([
            f"every day at {at}",
            f"every weekday at {at} not us-holidays",
            f"every {weekday} at {at}",
            f"every {day + 1} days at {at} {100 + minute} times",
            f"every month on #{day} not [sat sun fr-holidays] else previous at {at}",
            f"last {weekday} of every month at {at}",
            f"every {day + 4} minutes from {hour // 2:02}:{minute:02} to 18:00 on weekdays",
            f"every {61 + hour * 60 + minute} seconds",
            f"every hour at :{minute:02} not [{hour:02}:00 - {hour:02}:59]",
            f"{minute} {hour} 1,{day} * *",
            f"{minute} */{day % 6 + 1} * * 1-5",
        ])
        rules[f"{rule} zone {chance.choice(ZONES)}"] = None
    return list(rules)


def write_plan(path: Path, rules: list[str]) -> None:
    path.write_text("".join(f'job-{index}: {rule} do [prin ""]\n' for index, rule in enumerate(rules)))


def ask(port: int, token: str, request: dict[str, Any]) -> tuple[float, Any]:
    """The milliseconds from connecting to the last byte, and the reply's first item."""
    began = time.perf_counter()
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/api", json.dumps(request), {"Authorization": f"Bearer {token}"})
    response = connection.getresponse()
    body = response.read()
    took = (time.perf_counter() - began) * 1000
    connection.close()
    if response.status != 200:
        sys.exit(f"{request}: {body.decode()}")
    return took, json.loads(body.splitlines()[0])


def await_page(scheduler: "subprocess.Popen[bytes]", log: Path, jobs: int) -> tuple[int, str]:
    """The page's port and token, once every job is loaded."""
    while scheduler.poll() is None:
        found = re.search(r":(\d+)/\?token=(\w+)", log.read_text())
        if found and ask(int(found[1]), found[2], {"request": "pulse"})[1]["jobs"] == jobs:
            return int(found[1]), found[2]
        time.sleep(0.05)
    sys.exit(log.read_text())


def time_month(port: int, token: str, month: str, jobs: int) -> float:
    answers = [ask(port, token, {"request": "month", "month": month}) for _ in range(REPEATS)]
    median = statistics.median(took for took, _ in answers)
    days = answers[-1][1]["days"]
    past, coming = sum(sum(day["past"].values()) for day in days), sum(day["coming"] for day in days)
    print(f"page: {month}, {jobs:,} jobs, {past:,} runs past and {coming:,} coming: "
          f"median {median:.1f} ms, first {answers[0][0]:.1f} ms (target {TARGET_MS} ms)")
    return median


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sched", nargs="?", default=Path(__file__).resolve().parents[1] / "build" / "sched")
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--history", type=int, default=100, help="past runs of each job")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sched-") as folder:
        plan, log = Path(folder, "jobs.sched"), Path(folder, "log")
        env = {**os.environ, "XDG_STATE_HOME": folder, "TZ": "Europe/Paris"}
        # A named job keeps its history through an edit, so a quick schedule makes it.
        write_plan(plan, [f"every 100 ms {options.history} times"] * options.jobs)
        subprocess.run([options.sched, "run", plan], env=env, stderr=subprocess.DEVNULL, check=True)
        write_plan(plan, varied_rules(options.jobs))
        with log.open("wb") as output:
            scheduler = subprocess.Popen([options.sched, "run", plan, "--web", "0"], env=env, stdout=output,
                                         stderr=output)
        try:
            port, token = await_page(scheduler, log, options.jobs)
            first = datetime.date.fromisoformat(ask(port, token, {"request": "pulse"})[1]["now"][:8] + "01")
            months = [f"{day:%Y-%m}" for day in (first, first + datetime.timedelta(31))]
            return int(max(time_month(port, token, month, options.jobs) for month in months) > TARGET_MS)
        finally:
            scheduler.terminate()
            scheduler.wait()


if __name__ == "__main__":
    sys.exit(main())
