"""`oncalendar "…"` and the OnCalendar row, beside systemd-analyze. SCHED_ONCALENDAR_CASES sets how many are read."""
import os
import random
import re
import subprocess
from datetime import datetime

import pytest

CASES = int(os.environ.get("SCHED_ONCALENDAR_CASES", "100"))
RUNS = 6
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
# Half of them are shortly before a clock change.
STARTS = [("UTC", "2027-12-31T22:10:00Z"), ("Asia/Kolkata", "2028-02-27T13:47:11Z"),
          ("America/New_York", "2027-03-14T05:20:00Z"), ("America/New_York", "2027-11-07T04:40:00Z"),
          ("Europe/Berlin", "2027-03-27T09:00:00Z"), ("Europe/Berlin", "2027-10-30T23:10:00Z"),
          ("Australia/Sydney", "2027-07-15T06:30:00Z"), ("America/Sao_Paulo", "2027-01-04T00:00:30Z")]


def seconds_of(moment):
    return int(datetime.fromisoformat(moment).timestamp())


def by_systemd(expression, zone, after, count=RUNS):
    """The next instants in whole seconds, or None if it refuses the expression."""
    done = subprocess.run(["systemd-analyze", "calendar", f"--iterations={count}", f"--base-time=@{after}", "--",
                           expression], env={**os.environ, "TZ": zone, "LC_ALL": "C"}, capture_output=True, text=True)
    if "Failed to parse" in done.stderr:
        return None
    assert done.returncode == 0, done.stderr
    return [seconds_of(found + "Z") for found in re.findall(r": \w{3} ([\d-]+ [\d:]+) UTC$", done.stdout, re.M)]


def by_sched(sched, phrase, zone, now, count=RUNS):
    done = sched("next", "--zone", zone, "--now", now, "-n", count, "--", phrase)
    return None if done.returncode == 2 else [seconds_of(line) for line in done.lines]


def any_chain(rng, low, high, most=3):
    def component():
        first = rng.randint(low, high + (rng.random() < 0.03))
        last = rng.randint(min(first, high) - (rng.random() < 0.03), high)
        step = rng.randint(1, max(2, (high - low) // 3))
        return rng.choice([f"{first}", f"{first:02}", f"{first}..{last}", f"{first}/{step}", f"{first}..{last}/{step}"])
    return "*" if rng.random() < 0.4 else ",".join(component() for _ in range(rng.randint(1, most)))


def any_weekdays(rng):
    def name(day):
        return rng.choice([str, str.lower, str.upper])(WEEKDAYS[day][:rng.choice([3, 9])])

    def days():
        first = rng.randrange(7)
        last = rng.randint(max(0, first - (rng.random() < 0.1)), 6)
        return rng.choice([name(first), name(first) + rng.choice(["..", "-"]) + name(last)])
    return ",".join(days() for _ in range(rng.randint(1, 3))) + rng.choice(["", "", "", ","])


def any_event(rng):
    year = rng.choice(["", "*-", "*-", any_chain(rng, 2026, 2040) + "-", any_chain(rng, 26, 40) + "-"])
    day = rng.choice(["-" + any_chain(rng, 1, 31)] * 3 + ["~" + any_chain(rng, 1, 28, 1), "~" + any_chain(rng, 1, 20)])
    second = rng.choice(["", "", ":" + any_chain(rng, 0, 59), f":{rng.randrange(30)}.{rng.randrange(100)}/7.25"])
    hour = any_chain(rng, 0, rng.choice([3, 23]))
    parts = [(0.3, any_weekdays(rng)), (0.5, year + any_chain(rng, 1, 12) + day),
             (0.85, f"{hour}:{any_chain(rng, 0, 59)}{second}")]
    event = " ".join(part for chance, part in parts if rng.random() < chance) or rng.choice(
        ["minutely", "hourly", "Daily", "weekly", "monthly", "quarterly", "semiannually", "yearly", "@1893456789"])
    if rng.random() < 0.05:
        place = rng.randrange(len(event))
        event = event[:place] + rng.choice(":-,./*~x") + event[place + 1:]
    return event + rng.choice([""] * 6 + [" UTC", " Europe/London"] if event[0] != "@" else [""])


def test_generated_expressions_agree_with_systemd(sched):
    rng = random.Random(18)
    accepted = overshot = 0
    for _ in range(CASES):
        event, (zone, now) = any_event(rng), rng.choice(STARTS)
        ours, theirs = by_sched(sched, f'oncalendar "{event}"', zone, now), by_systemd(event, zone, seconds_of(now))
        accepted += ours is not None
        if ours == theirs:
            continue
        # After a repetition overshoots its field, systemd 252 can pass over a time that it finds from nearer by.
        assert ours and theirs and "/" in event, (event, zone, now, ours, theirs)
        assert {at for at in theirs if at <= ours[-1]} <= set(ours), (event, zone, now)
        assert all(by_systemd(event, zone, at - 1, 2).count(at) for at in set(ours) - set(theirs)), (event, zone, now)
        overshot += 1
    print(f"{CASES} expressions: {accepted} accepted, {overshot} with a time that systemd passes over")
    assert accepted > CASES / 2 and overshot < CASES / 30


def any_phrase(rng):
    day = rng.choice(WEEKDAYS)
    days = rng.choice([
        "every day", "every weekday", f"every {day} and sunday", f"last {day} of every month", "every quarter",
        f"{rng.choice(['first', '2nd', '4th'])} {day} of every month", f"every month on #{rng.randint(1, 31)}",
        f"every month on #-{rng.randint(1, 20)}", "every friday the 13th", f"every day not {day} in nov - feb",
        f"every year on {rng.randint(1, 28)} may", "every 2 years on 3 june", "every day in may 2029"])
    minute = rng.randrange(60)
    times = rng.choice([f"at {rng.randint(4, 23):02}:{minute:02}", f"at 09:{minute:02}:30 and 17:{minute:02}:30"])
    ticks = f"every {rng.choice([1, 2, 5, 10, 15, 20, 30])} {rng.choice(['seconds', 'minutes'])}"
    return rng.choice([f"{days} {times}"] * 3 + [ticks, f"every 20 minutes from 09:00 to 17:59 on {day}"])


def test_systemd_expands_what_explain_writes(sched):
    rng = random.Random(18)
    for _ in range(CASES // 8):
        phrase, (zone, now) = any_phrase(rng), rng.choice(STARTS)
        told = sched("explain", phrase, "--json", "--zone", zone, "--now", now, "-n", 40, status=0).objects[0]
        assert told["oncalendar"], (phrase, zone)
        expanded = by_systemd(told["oncalendar"], "UTC", seconds_of(now), 40)
        assert expanded == [seconds_of(at) for at in told["next"]], (phrase, zone, told["oncalendar"])


@pytest.mark.parametrize("phrase, form", [
    ("weekdays at 9am", "Mon..Fri *-*-* 09:00:00 Europe/Paris"),
    ("last friday of every month at 5pm", "Fri *-*~01..07 17:00:00 Europe/Paris"),
    ("every month on #31", "*-*-31 00:00:00 Europe/Paris"),
    ("at 2027-03-01 09:00", "2027-03-01 09:00:00 Europe/Paris"),
    ("every monday at 8am until 2028-12-31", "Mon 2027..2028-*-* 08:00:00 Europe/Paris"),
    ("every day at 9am zone UTC+2", "*-*-* 09:00:00 Etc/GMT-2"),
    ("every 500 ms zone UTC", "*-*-* *:*:00/0.5 UTC"),
    ('quartz "0 15 10 ? * 6#3"', "Fri *-*-15..21 10:15:00 Europe/Paris"),
    ('oncalendar "2:30"', "*-*-* 02:30:00 Europe/Paris"),
    # systemd runs a repeated hour once, and leaves out a skipped time.
    ("every 15 minutes", "*-*-* *:00/15:00 UTC"),
    ("every day at 02:30", None),
    ("0 9 1 * mon", None),
    ("every day at 9:00 and 17:30", None),
    ("weekdays at 8am and weekends at 10am", None),
    ("weekdays at 9am not fr-holidays", None),
    ("every 2 weeks", None),
    ("every day at 9am from 2027-06-05", None),
    ("every day at 9am 5 times", None),
    ("every day also at startup", None),
])
def test_the_row_is_there_only_if_it_is_exact(sched, phrase, form):
    told = sched("explain", phrase, "--json", "--zone", "Europe/Paris", "--now", "2027-01-01", status=0).objects[0]
    assert told["oncalendar"] == form
