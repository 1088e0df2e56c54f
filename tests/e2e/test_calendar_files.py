"""A scheduler whose sets come from files: reloads, refusals, stored state, and dates that run out."""
import datetime
import glob
from pathlib import Path

import pytest
from web import Web

PLAN = """closed: [%hr/days.csv]
named:  every day on closed do print
direct: every day on %hr/days.csv matching "0" do print
"""


def next_days(sched):
    return {job["next"][:10] for job in sched("list", "--json").objects if job.get("next")}


def test_a_save_reloads_and_a_bad_file_leaves_the_old_dates(sched):
    days = sched.write("hr/days.csv", "2090-01-01\n")
    sched.write("p.sched", PLAN)
    process = sched.start("run", "p.sched")
    sched.wait_until(lambda: next_days(sched) == {"2090-01-01"})
    assert "reloaded" not in process.err
    assert "libical" not in Path(f"/proc/{process.pid}/maps").read_text()
    sched.write("hr/new", "2090-02-02\n").rename(days)
    sched.wait_until(lambda: next_days(sched) == {"2090-02-02"})

    for spoil, cause in ((lambda: days.write_text("2090-02-30\n"), "does not exist"), (days.unlink, "no such file")):
        spoil()
        sched.wait_until(lambda: cause in sched("status").stdout and cause in process.err)
        sched("status", status=1)
        assert next_days(sched) == {"2090-02-02"}
    days.write_text("2090-03-03\n")
    sched.wait_until(lambda: next_days(sched) == {"2090-03-03"} and sched("status").returncode == 0)

    process.stop()
    days.unlink()
    assert {job["next"][:10] for job in sched("list", "--plan", "p.sched", "--json").objects} == {"2090-03-03"}


def test_a_file_that_a_reload_brings_is_watched(sched):
    sched.write("p.sched", "a: at 2090-01-01 do print\n")
    process = sched.start("run", "p.sched")
    sched.wait_until(lambda: next_days(sched))
    sched.write("p.sched", "a: every day on %c.ics do print\n")
    sched.wait_until(lambda: "cannot use 'c.ics'" in process.err)
    sched.write("c.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20900505T090000Z\nDURATION:PT1H\nEND:VEVENT\n"
                         "END:VCALENDAR\n")
    sched.wait_until(lambda: next_days(sched) == {"2090-05-05"})
    process.stop()
    assert sched("list", "--plan", "p.sched", "--json").objects[0]["next"] == "2090-05-05T09:00:00+00:00"


@pytest.mark.parametrize("added", [False, True])
def test_inline_and_added_jobs_follow_their_files(sched, added):
    days = sched.write("days.txt", "2090-01-01\n")
    job = "a: every day on %days.txt do print"
    process = sched.start("run", "--stay", "-e", "at startup do print" if added else job)
    sched.wait_until(lambda: sched("status").returncode == 0)
    if added:
        sched("add", job, status=0)
    sched.wait_until(lambda: next_days(sched) == {"2090-01-01"})
    days.write_text("oops\n")
    sched.wait_until(lambda: sched("status").returncode == 1 and "it holds no date" in process.err)
    assert next_days(sched) == {"2090-01-01"}
    days.write_text("2090-02-02\n")
    sched.wait_until(lambda: next_days(sched) == {"2090-02-02"} and sched("status").returncode == 0)


def test_the_page_reads_no_file(sched):
    sched.write("hr/days.csv", "2090-01-01\n")
    private = sched.write("private.txt", "2091-07-07\n")
    web = Web(sched, PLAN)
    for phrase in ("every day on closed", "every day on %hr/days.csv"):
        assert "2090-01-01" in str(web.lines("explain", phrase=phrase))
    for path in (private, "private.txt", sched.folder / "absent.txt"):
        reply = str(web.lines("explain", phrase=f"every day on %{path}"))
        assert "no file is read here" in reply and "2091" not in reply


@pytest.mark.parametrize("items, name", [("%days.txt", '%"days.txt"'), ("2027-01-01 2027-12-24 - 2027-12-31", "'off'")])
def test_check_warns_60_days_before_the_dates_run_out(sched, items, name):
    sched.write("days.txt", "2027-12-31\n2027-01-01\n")
    sched.write("p.sched", f"off: [{items}]\nall: [off us-holidays]\nunused: [2020-01-01]\ndaily not all do print\n")
    assert sched("check", "p.sched", "--now", "2027-10-31 23:59").stderr == ""
    assert f"the set {name} runs out on 2027-12-31" in sched("check", "p.sched", "--now", "2027-11-01").stderr
    late = sched("check", "p.sched", "--now", "2028-01-01", status=0)
    assert f"the set {name} ran out on 2027-12-31" in late.stderr and late.stdout == "ok: 1 job, 1 warning\n"


def test_a_running_scheduler_warns_when_the_day_comes(sched):
    sched.write("days.txt", "2090-03-02\n")
    sched.write("p.sched", "a: every day at noon not %days.txt do print\n")
    wait = datetime.datetime(2090, 1, 1, tzinfo=datetime.timezone.utc) - datetime.datetime.now(datetime.timezone.utc)
    process = sched.start("run", "p.sched", env={
        "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0], "DONT_FAKE_MONOTONIC": "1",
        "FAKETIME": f"+{int(wait.total_seconds()) - 2}s", "ASAN_OPTIONS": "verify_asan_link_order=0"})
    sched.wait_until(lambda: "runs out on 2090-03-02" in process.err)
    assert process.err.count("runs out") == 1
