"""Progress is found again whatever happens to the files that hold it, or to the way a plan is named."""
import contextlib
import os
import resource
import shutil
import signal
import sqlite3
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

ONCE = 'a: in 10 ms do [print "a"]\n'
OTHER = 'b: in 10 ms do [print "b"]\n'
LATER = 'later: every day do [print "later"]\n'


def up(sched, *options):
    sched.wait_until(lambda: sched("status", *options).returncode == 0)


def printed(sched, *arguments):
    return sorted(line.split()[-1] for line in sched("run", "--quiet", *arguments, status=0).lines)


def test_progress_follows_a_file_into_any_set_of_paths(sched):
    sched.write("jobs/a.sched", ONCE)
    sched.write("jobs/b.sched", OTHER)
    (sched.folder / "links").mkdir()
    (sched.folder / "links/other.sched").symlink_to("../jobs/a.sched")
    assert printed(sched, "jobs/a.sched") == ["a"]
    assert printed(sched, "jobs/a.sched", "jobs/b.sched") == ["b"]
    for paths in (["jobs"], ["links"], ["jobs/b.sched"], ["jobs", "jobs/a.sched"], ["jobs/a.sched"]):
        assert printed(sched, *paths) == []
    assert sched("logs", "a", "--plan", "jobs", status=0).stdout == "a\n"


def test_a_file_beside_its_folder_or_named_twice_is_loaded_once(sched):
    sched.write("jobs/a.sched", 'every 10 ms 2 times do [print "tick"]\n')
    assert printed(sched, "jobs", "jobs/a.sched", "./jobs/a.sched") == ["tick", "tick"]


def test_unnamed_twins_in_two_files_keep_their_own_progress(sched):
    for name in "ab":
        sched.write(f"jobs/{name}.sched", 'in 10 ms do [print "twin"]\n')
        assert printed(sched, f"jobs/{name}.sched") == ["twin"]
    assert printed(sched, "jobs") == []


def test_a_pause_and_a_job_that_was_away_come_back_to_an_earlier_state(sched):
    plan = sched.write("jobs/a.sched", LATER + 'a: in 1 s do [print "a"]\n')
    first = sched.start("run", plan)
    up(sched)
    first.stop()
    second = sched.start("run", "jobs")
    sched.wait_until(lambda: "a" in first.out + second.out)
    up(sched)
    sched("pause", "later", status=0)
    second.stop()
    for text in (LATER, LATER + 'a: in 1 s do [print "a"]\n'):
        plan.write_text(text)
        third = sched.start("run", plan)
        up(sched)
        states = {job["job"]: job["state"] for job in sched("list", "--json").objects}
        third.stop()
    assert (states, third.out) == ({"a": "finished", "later": "paused"}, "")


def test_a_reload_brings_a_files_progress_in_and_a_busy_file_is_refused(sched):
    sched.write("a.sched", ONCE)
    sched.write("busy.sched", 'busy: every day do [print "busy"]\n')
    sched.write("jobs/later.sched", LATER)
    assert printed(sched, "a.sched") == ["a"]
    busy = sched.start("run", "busy.sched")
    folder = sched.start("run", "jobs")
    for plan in ("jobs", "busy.sched"):
        up(sched, "--plan", plan)
    refusal = sched("run", "jobs/later.sched", status=2).stderr
    assert refusal == f"sched: error: jobs/later.sched is in use by another scheduler (process {folder.pid})\n"

    def states():
        return {job["job"]: job["state"] for job in sched("list", "--plan", "jobs", "--json").objects}
    (sched.folder / "jobs/a.sched").symlink_to("../a.sched")
    sched.wait_until(lambda: states().get("a") == "finished")
    assert folder.out == ""
    (sched.folder / "jobs/busy.sched").symlink_to("../busy.sched")
    sched.wait_until(lambda: f"busy.sched is in use by another scheduler (process {busy.pid})" in folder.err)
    assert "busy" not in states() and sched("add", "in 1 h do [print 1]", "--plan", "jobs").returncode == 0


def test_two_schedulers_share_a_file_that_has_no_jobs(sched):
    sched.write("sets.sched", "rest: [sat sun]\n")
    sched.write("later.sched", LATER)
    sched.write("a.sched", ONCE)
    sched.start("run", "sets.sched", "later.sched")
    up(sched)
    assert printed(sched, "sets.sched", "a.sched") == ["a"]


def delete(state, pattern):
    for path in state.parent.glob(pattern):
        path.unlink()


def replace(state):
    with contextlib.closing(sqlite3.connect(state.with_name("other"))) as other:
        other.execute("CREATE TABLE notes (text)")
    state.with_name("other").rename(state)


MISHAPS = {
    "all": lambda state: delete(state, "*.db*"),
    "log": lambda state: delete(state, "*-wal"),
    "lock": lambda state: delete(state, "*-lock"),
    "folder": lambda state: shutil.rmtree(state.parent),
    "replaced": replace,
}


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("options", [[], ["--state", "kept/state.db"]], ids=["default", "named"])
def test_state_that_is_deleted_under_a_scheduler_is_put_back(sched, mishap, options):
    sched.write("plan.sched", ONCE + LATER)
    first = sched.start("run", "plan.sched", *options)
    sched.wait_until(lambda: sched("history", "--json").stdout.count('"ok"'))
    sched("add", "before: in 1 h do [print 1]", status=0)
    state = sched.folder / sched("status", "--json").objects[0]["state"]

    first.send_signal(signal.SIGSTOP)
    MISHAPS[mishap](state)
    assert f"in use by another scheduler (process {first.pid})" in sched("run", "plan.sched", *options, status=2).stderr
    first.send_signal(signal.SIGCONT)
    sched.wait_until(lambda: "has been put back whole" in first.err)
    up(sched)
    sched("add", "after: in 1 h do [print 2]", status=0)
    first.kill()
    first.wait()
    states = {job["job"]: job["state"] for job in sched("list", "--json", *options, status=0).objects}
    assert states == {"a": "finished", "after": "scheduled", "before": "scheduled", "later": "scheduled"}
    assert os.path.exists(f"{state}-replaced") == (mishap == "replaced")


def test_a_full_disk_at_the_start_is_no_refusal(sched):
    sched.write("plan.sched", ONCE)
    full = sched("run", "plan.sched", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert "cannot use" in full.stderr and full.stdout == ""
    assert printed(sched, "plan.sched") == ["a"]


def test_the_unit_outlasts_passing_faults_and_a_job_out_of_memory(sched):
    unit = (sched.root / "packaging/sched.service.in").read_text().splitlines()
    assert {"OOMPolicy=continue", "Restart=on-failure", "RestartSec=5", "RestartPreventExitStatus=2"} <= set(unit)


def test_a_failure_and_the_counts_outlast_a_thousand_successes(sched):
    sched.write("plan.sched", 'a: every 10 ms 1 times do shell "exit 3" missed all\n')
    sched("run", "plan.sched", status=1)
    sched.write("plan.sched", "a: every 10 ms 1021 times do [wait 1 ms] overlap allow missed all\n")
    sched("run", "plan.sched", "--quiet", status=0)
    [failure] = sched("history", "--failed", "--json", status=0).objects
    assert (failure["run"], failure["exit"]) == ("a:1", 3)
    assert sched("why", "a", failure["due"], "--json").objects[0]["verdict"] == "ran"
    days = [day["outcomes"] for day in sched("history", "a", "--days", 2, "--json", status=0).objects]
    assert (sum(day.get("ok", 0) for day in days), sum(day.get("failed", 0) for day in days)) == (1020, 1)
    assert "1 failed" in sched("history", "--days", 2, status=0).stdout


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu"])
def test_a_stretch_is_counted_on_each_day_that_it_covers(sched, zone):
    sched.write("plan.sched", 'a: every 5 mn do [print "a"]\n')
    for _ in range(2):
        process = sched.start("run", "plan.sched", "--state", "state.db")
        up(sched)
        process.stop()
        with contextlib.closing(sqlite3.connect(sched.folder / "state.db")) as state, state:
            state.execute("UPDATE sched_jobs SET start = start - $1, since = since - $1, last_due = last_due - $1 "
                          "WHERE records = 0", {"1": 4 * 86_400_000})
    days = {day["date"]: day["outcomes"] for day in sched("history", "--days", 9, "--zone", zone, "--json").objects}
    yesterday = datetime.now(timezone.utc).astimezone(ZoneInfo(zone)).date() - timedelta(days=1)
    assert days[str(yesterday - timedelta(days=1))] == {"missed": 288}
    [stretch] = [record for record in sched("history", "--json").objects if record["outcome"] == "missed"]
    assert sum(day.get("missed", 0) for day in days.values()) == stretch["count"]
