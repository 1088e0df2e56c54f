"""Generated RRULEs, beside python3-dateutil. SCHED_GENERATED_RRULES says how many."""
import datetime
import os
import random
import types
from collections import defaultdict
from datetime import timedelta, timezone
from itertools import islice
from zoneinfo import ZoneInfo

import dateutil.rrule

COUNT = int(os.environ.get("SCHED_GENERATED_RRULES", 500))
NOW = datetime.datetime(2027, 1, 1, tzinfo=timezone.utc)
RUNS = 12
DAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
ZONES = ["UTC", "America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "Asia/Kolkata"]
# The years after 2027 that are compared, and the intervals.
FREQUENCIES = {"YEARLY": (30, [2, 3, 4]), "MONTHLY": (8, [2, 3, 5, 18]), "WEEKLY": (3, [2, 3, 9]),
               "DAILY": (2, [2, 7, 10, 45]), "HOURLY": (0, [2, 5, 7, 25, 48, 100]),
               "MINUTELY": (0, [7, 15, 25, 90, 1441]), "SECONDLY": (0, [7, 20, 90, 3601, 86399])}
# The eves of some changes of clocks.
CHANGES = {"America/New_York": ["0314T01", "1107T00"], "Europe/Berlin": ["0328T01", "1031T01"],
           "Australia/Lord_Howe": ["1003T01", "0404T01"], "America/Santiago": ["0904T23", "0403T22"]}


def stamp(wall):
    return wall.strftime("%Y%m%dT%H%M%S")


def selecting_parts(rng, frequency, interval):
    def some(values, most=3):
        return ",".join(map(str, rng.sample(list(values), rng.randint(1, most))))

    def signed(most):
        return [*range(1, most + 1), *range(-most, 0)]

    ticks = frequency in ("HOURLY", "MINUTELY", "SECONDLY")
    choices = {"BYMONTH": (.25, some(range(1, 13), 6)), "BYDAY": (.45, some(DAYS, 5)), "BYHOUR": (.25, some(range(24))),
               "BYMINUTE": (.25, some(range(60))), "BYSECOND": (.2, some(range(60)))}
    if frequency != "WEEKLY":
        choices["BYMONTHDAY"] = (.25, some(signed(31), 6))
    if frequency == "YEARLY" or ticks:
        choices["BYYEARDAY"] = (.1, some([*signed(366), *[1, -1, 60, 365, 366, -366] * 40], 6))
    if frequency == "YEARLY":
        # dateutil misnumbers the days of weeks 52, 53, -52 and -53 that lie in the year beside theirs.
        choices["BYWEEKNO"] = (.25, some([*signed(51), *[1, -1] * 15], 4))
    parts = {name: values for name, (chance, values) in choices.items() if rng.random() < chance}
    if frequency in ("MONTHLY", "YEARLY") and "BYWEEKNO" not in parts and rng.random() < .25:
        most = 52 if frequency == "YEARLY" and "BYMONTH" not in parts else 4
        parts["BYDAY"] = some([f"{rank}{day}" for rank in signed(most) for day in DAYS])
    if frequency in ("MINUTELY", "SECONDLY") and interval < 60 and parts.keys() - {"BYHOUR", "BYMINUTE", "BYSECOND"}:
        # dateutil would step through each day that it leaves out.
        parts.pop("BYHOUR", None)
        parts.pop("BYMINUTE", None)
    if parts and rng.random() < .25:
        parts["BYSETPOS"] = rng.choice(["1", "-1", "1,2", "-1,-3"]) if ticks else some([*signed(4), 1, -1, 9, -20])
    return parts


def generate(rng, monkeypatch):
    """A phrase and its first runs."""
    frequency, zone = rng.choice(list(FREQUENCIES)), ZoneInfo(rng.choice(ZONES))
    years, intervals = FREQUENCIES[frequency]
    interval = rng.choice(intervals) if rng.random() < .6 else 1
    start = datetime.datetime(2027, 1, 3) + timedelta(seconds=rng.randrange(300 * 86400))
    if zone.key in CHANGES and rng.random() < .4:
        start = datetime.datetime.strptime("2027" + rng.choice(CHANGES[zone.key]), "%Y%m%dT%H")
        start += timedelta(seconds=rng.randrange(7200), days=-rng.randrange(3) if years else 0)
    elif years and rng.random() < .3:
        start -= timedelta(days=rng.randrange(years * (800 if frequency == "YEARLY" else 100)))
    parts = {"FREQ": frequency, "INTERVAL": interval, "WKST": rng.choice(DAYS)}
    parts.update(selecting_parts(rng, frequency, interval))
    if frequency == "WEEKLY" and "BYSETPOS" in parts:
        # dateutil counts the first week's positions from DTSTART.
        parts["WKST"] = DAYS[start.weekday()]
    if rng.random() < .3:
        parts["COUNT"] = rng.choice([1, 3, 10, 80])
    elif rng.random() < .2:
        parts["UNTIL"] = stamp(start.replace(hour=12) + timedelta(days=rng.randrange(3 + 100 * years)))
    rule = ";".join(f"{name}={value}" for name, value in rng.sample(list(parts.items()), len(parts)))

    def instant(wall):
        return wall.replace(tzinfo=zone).astimezone(timezone.utc)

    # dateutil looks for a rule's next time up to the last year there is.
    shortened = types.SimpleNamespace(**{**vars(datetime), "MAXYEAR": 2027 + years})
    monkeypatch.setattr(dateutil.rrule, "datetime", shortened)
    walls = []
    try:
        earliest = max(instant(start), NOW + timedelta(seconds=1))
        coming = (wall for wall in dateutil.rrule.rrulestr(rule, dtstart=start) if instant(wall) >= earliest)
        walls += islice(coming, RUNS + 2)
        # Skipped times come out of order.
        if any(instant(wall).astimezone(zone).time() != wall.time() for wall in walls):
            walls += islice(coming, 7200 // interval if frequency == "SECONDLY" else 150)
    except ValueError as error:
        assert "empty" in str(error)
    runs = {instant(wall) for wall in walls if wall.year <= 2027 + years}
    text = f"DTSTART;TZID={zone.key}:{stamp(start)} RRULE:{rule}"
    if runs and rng.random() < .2:
        runs.remove(excluded := rng.choice(sorted(runs)))
        text += f" EXDATE:{stamp(excluded)}Z"
    if rng.random() < .2:
        runs.add(added := NOW + timedelta(seconds=rng.randrange(86400, 300 * 86400)))
        text += f" RDATE:{stamp(added)}Z"
    return f'rrule "{text}" until {2027 + years}-12-31 {RUNS} times', sorted(runs)[:RUNS]


def test_generated_rules_agree_with_dateutil(sched, monkeypatch):
    rng = random.Random(5545)
    cases = [generate(rng, monkeypatch) for _ in range(COUNT)]
    sched.write("p.sched", "".join(f'r{index}: {phrase} do "true"\n' for index, (phrase, _) in enumerate(cases)))
    found = defaultdict(list)
    for run in sched("next", "p.sched", "--now", NOW.isoformat(), "-n", str(RUNS * COUNT), "--json").objects:
        found[run["job"]].append(datetime.datetime.fromisoformat(run["at"]).astimezone(timezone.utc))
    assert [(phrase, runs, found[f"r{index}"]) for index, (phrase, runs) in enumerate(cases)
            if found[f"r{index}"] != runs] == []
    assert sum(len(runs) for _, runs in cases) > 6 * COUNT
