"""The calendar page's heaviest view."""
import json
import re
import statistics
import time
import urllib.request
from datetime import date, timedelta

from harness import NO_OP, SAYS_UP, SCHED, daemon, output, row, write_plan
from sections.large import distinct_rules

JOBS = 1000


def month(_: int) -> None:
    """a month of 1,000 distinct jobs with 100 past runs each, from connecting to the last byte"""
    # A named job keeps its history through an edit, so a quick schedule makes it.
    output(SCHED, "run", write_plan("plan.sched", [f"every 50 ms 100 times do {NO_OP}"] * JOBS), "--quiet")
    dense = [f"every {5 + job} seconds on weekdays do {NO_OP}" for job in range(JOBS // 10)]
    plan = write_plan("plan.sched", dense + distinct_rules(JOBS - len(dense)))
    with daemon(SCHED, "run", plan, "-e", SAYS_UP, "--quiet", "--web", 0, ready="token=") as running:
        address, token = re.findall(r"(http://\S+)/\?token=(\w+)", running.first_line)[0]
        running.await_line(r"\bup$")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for name, day in (("this month", date.today()), ("next month", date.today().replace(day=1) + timedelta(31))):
            body = json.dumps({"request": "month", "month": f"{day:%Y-%m}"}).encode()
            request = urllib.request.Request(f"{address}/api", body, {"Authorization": f"Bearer {token}",
                                                                      "Content-Type": "application/json"})
            times = []
            for _ in range(21):
                began = time.perf_counter()
                days = json.loads(direct.open(request).read().splitlines()[0])["days"]
                times.append((time.perf_counter() - began) * 1000)
            row(name, statistics.median(times), "ms", f"{sum(day['coming'] for day in days):,} coming runs")
