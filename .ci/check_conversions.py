"""Converts real crontabs and systemd timers, and previews the plans. Nothing of them is run.

usage: check_conversions.py SCHED CRONTABS TIMERS
"""
import json
import re
import subprocess
import sys
from pathlib import Path

PROGRAM, CRONTABS, TIMERS = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
# The keys that a plan says in its own words, or that do nothing. Any other must be named in a comment.
CARRIED = re.compile("On(Calendar|BootSec|Unit.*Sec)|Persistent|RandomizedDelaySec|User|Environment(File)?|Type|"
                     "WorkingDirectory|ExecStart.*|Description|Documentation|WantedBy")
EARLIEST = "2027-01-01T00:00:00"


def sched(*arguments, plan=""):
    return subprocess.run([PROGRAM, *map(str, arguments), "--zone", "UTC"], input=plan, capture_output=True, text=True)


def jobs_of(*inputs):
    done = sched("convert", *inputs)
    lost = done.stdout.count("; NOT CARRIED OVER: ")
    assert done.returncode == (1 if lost else 0) and lost == done.stderr.count("warning: not carried over"), done.stderr
    checked = sched("check", "--syntax", "-", plan=done.stdout)
    assert checked.returncode == 0, checked.stderr
    explained = sched("explain", "-", "--json", "--now", EARLIEST, plan=done.stdout)
    return done.stdout, [json.loads(line) for line in explained.stdout.splitlines()]


def check_timer(timer):
    service = timer.with_suffix(".service")
    settings = re.findall(r"^(\w+)=(.*)", timer.read_text() + service.read_text(), re.M)
    plan, (job,) = jobs_of(timer.with_name(timer.name.replace("@", "@main")))
    assert job["next"], timer
    for key, value in settings:
        assert CARRIED.fullmatch(key) or f" {key}=" in plan, (timer, key)
        assert key != "User" or job["user"] == value, timer
        assert key != "Persistent" or " missed once" in plan, timer
        assert key != "RandomizedDelaySec" or " jitter " in plan, timer
        assert key != "OnCalendar" or f'oncalendar "{value}"' in plan, timer
        assert not key.startswith("Exec") or value.split()[0].lstrip("-+") in job["action"], (timer, key)


timers = sorted(TIMERS.glob("*.timer"))
for each in timers:
    check_timer(each)
lines = 0
for crontab in sorted(CRONTABS.glob("*.crontab")):
    own = [line.split() for line in crontab.read_text().splitlines() if line[:1] in set("@*0123456789")]
    system = crontab.name.startswith("system-")
    users = [words[1 if words[0][0] == "@" else 5] if system else None for words in own]
    assert [job.get("user") for job in jobs_of(crontab, *["--system"] * system)[1]] == users, crontab
    lines += len(own)
assert len(jobs_of(CRONTABS, TIMERS)[1]) == lines + sum("@" not in timer.name for timer in timers)
print(f"{len(timers)} timers and {lines} jobs of crontabs convert")
