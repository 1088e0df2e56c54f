"""Parsing and finding occurrences, through the library and the command."""
import json
import os
import re
import statistics
from datetime import datetime

from harness import BUILD, ROBFIG, ROOT, SCHED, agree, milliseconds, output, row

NEW_YORK = "America/New_York"
# Each as an iCalendar rule, from its first occurrence in New York after the start, 2027-01-01T00:00Z.
RULES = {
    "*/5 * * * *": ("20261231T190500", "FREQ=MINUTELY;INTERVAL=5"),
    "0 9 * * 1-5": ("20270101T090000", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
    "30 2 1,15 * *": ("20270101T023000", "FREQ=MONTHLY;BYMONTHDAY=1,15"),
    "0 0 29 2 *": ("20280229T000000", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29"),
}


def calendar(_: int) -> None:
    """the library, on one operation"""
    robfig = {name: (float(took), int(total)) for name, took, total in
              (line.split("\t") for line in output(ROBFIG, "calendar", *RULES).splitlines())}
    report = output(BUILD / "bench" / "evaluator_bench", "--benchmark_format=json", "--benchmark_min_time=0.3",
                    "--benchmark_filter=^(next/|successive/America|parse_and_compile/UTC).*[*]")
    for result in json.loads(report)["benchmarks"]:
        name = result["name"]
        agree(name, int(result.get("sum", 0)), robfig[name][1])
        peers = {"robfig": robfig[name][0]}
        if name.startswith("successive"):
            took, total = output(BUILD / "bench" / "libical", NEW_YORK, *RULES[name.split(f"{NEW_YORK}/")[1]]).split()
            agree(f"{name} in libical", int(result["sum"]), int(total))
            peers["libical"] = float(took)
        row(name, result["real_time"], "ns", "", **peers)


def command(_: int) -> None:
    """`sched next` and `systemd-analyze calendar`, as whole processes"""
    # As the local zone: for one that is named in its expression, systemd forks at every occurrence.
    os.environ["TZ"] = NEW_YORK
    for count, repeats in ((5, 300), (20_000, 5)):
        ours = [str(SCHED), "next", "--now", "2027-01-01T00:00:00Z", "-n", str(count), "0 9-17 * * *"]
        theirs = ["systemd-analyze", "calendar", "--base-time=2027-01-01 00:00:00 UTC", f"--iterations={count}",
                  "9..17:00"]
        agree("the listing", [datetime.fromisoformat(at) for at in output(*ours).split()],
              [datetime.fromisoformat(f"{at}Z") for at in re.findall(r"in UTC.: \w+ (.*) UTC", output(*theirs))])
        row(f"{count:,} occurrences", milliseconds(*ours, repeats=repeats), "ms",
            systemd=milliseconds(*theirs, repeats=repeats))
    row("sched explain", milliseconds(SCHED, "explain", f"every weekday at 9am not us-holidays zone {NEW_YORK}",
                                      repeats=100), "ms")


def rules(_: int) -> None:
    """every rule of the case tables: the median, and the worst"""
    # The last is not the project's to hold, but is timed where it lies beside the checkout.
    tables = [ROOT / "specs/cases/dialect.tsv", ROOT / "specs/cases/english.tsv",
              ROOT.parent / "shared/cases/outside-english.tsv"]
    for table in filter(lambda path: path.exists(), tables):
        cases = ["\t".join(line.split("\t")[1:4]) + "\n" for line in table.read_text().splitlines()[1:]]
        report = output(BUILD / "bench" / "rules_bench", stdin="".join(cases))
        timed = [line.split("\t") for line in report.splitlines()]
        for column, work in enumerate(["parse", "compile", "first occurrence", "next after a random instant"], 1):
            worst, phrase = max((float(times[column]), times[0]) for times in timed)
            median = statistics.median(float(times[column]) for times in timed)
            row(f"{table.name}: {work}", median, "ns", phrase[:70], worst=worst)
