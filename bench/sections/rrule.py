"""iCalendar's rules, beside rrule-go and libical."""
import resource
import subprocess
from datetime import datetime, timezone

from harness import BUILD, SCHED, Word, agree, output, row

ZONE = "America/New_York"
# Each from its first occurrence.
RULES = {
    "FREQ=HOURLY;INTERVAL=12": "20270101T090000",
    "FREQ=DAILY": "20270101T090000",
    "FREQ=DAILY;BYHOUR=9,17": "20270101T090000",
    "FREQ=WEEKLY;BYDAY=MO,WE,FR": "20270101T090000",
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU": "20270105T090000",
    "FREQ=MONTHLY;BYMONTHDAY=1,15": "20270101T090000",
    "FREQ=MONTHLY;BYDAY=-1FR": "20270129T090000",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1": "20270129T090000",
    "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH": "20271125T090000",
    "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO": "20270517T090000",
}
NEVER = ["FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", "FREQ=DAILY;INTERVAL=7;BYDAY=TU;COUNT=5",
         "FREQ=SECONDLY;INTERVAL=86402;BYSECOND=1;COUNT=5", "FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6"]


def timed(program: str, *arguments: Word) -> tuple[float, int]:
    took, total = output(BUILD / "bench" / program, ZONE, *arguments).split()
    return float(took), int(total)


def processor_milliseconds(*command: Word) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    agree("a rule that never fires", subprocess.run(list(map(str, command)), capture_output=True).returncode, 1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def series(_: int) -> None:
    """an RRULE in New York: each successive occurrence, and the next after a random instant ten years from DTSTART"""
    later = int(datetime(2037, 1, 1, tzinfo=timezone.utc).timestamp())
    works: dict[str, list[int]] = {"successive": [], "next": [later]}
    for work, extra in works.items():
        for rule, start in RULES.items():
            took, total = timed("rrule_bench", start, rule, *extra)
            peers = {"rrule_go": timed("rrule", start, rule, *extra), "libical": timed("libical", start, rule, *extra)}
            agree(f"{work} {rule}", total, peers["rrule_go"][1])
            note = "" if peers["libical"][1] == total else "libical's answers differ"
            row(f"{work} {rule[5:]}", took, "ns", note, **{name: theirs[0] for name, theirs in peers.items()})
    for rule in NEVER:
        phrase = f"DTSTART;TZID={ZONE}:20270104T090000 RRULE:{rule}"
        row(f"never {rule[5:]}", processor_milliseconds(SCHED, "next", phrase, "--now", "2027-01-01"), "ms")
