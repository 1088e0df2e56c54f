"""State that earlier releases wrote opens whole: nothing is lost, nothing runs again, and nothing counts as edited."""
import contextlib
import os
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import pytest

FIXTURE = Path(__file__).with_name("state-98fe770")


def check_format_2(ask):
    """Beside running its plan, the release
    - stopped a run of `slow`, was stopped during a second, and left a third waiting, with a param;
    - left the alert of `alerted` owed, as the file `down` was there;
    - reloaded a plan in which `resting` had another time and `gone` was a job;
    - paused `nightly`, paused `resting` with an end, and added `remind` with a param."""
    jobs = {job["job"]: job for job in ask("list")}
    assert (jobs["resting"]["state"], jobs["resting"]["next"]) == ("paused", "2090-01-05T04:00:00+01:00")
    assert jobs["payday"]["next"] == "2090-01-23T00:00:00+01:00"
    assert [run["outcome"] for run in ask("history", "slow")] == ["stopped", "interrupted", "ok"]
    assert [run["detail"] for run in ask("history", "alerted")] == ["exit status 1"]


def check_format_3(ask):
    """As format 2. It also added `ann/tea` from parts, triggered `poll`, backfilled `filled`, and left `report` waiting
    for `slow`, with the result of `extract`."""
    check_format_2(ask)
    jobs = {job["job"]: job for job in ask("list")}
    assert jobs["ann/tea"]["next"] == "2090-03-01T09:00:00+09:00"
    anchor = datetime.fromisoformat(jobs["poll"]["next"]) - timedelta(days=36500)
    assert abs(anchor - datetime.fromisoformat(ask("history", "poll")[0]["ended"])) < timedelta(seconds=1)
    assert [(part["total"], part["ok"]) for part in ask("backfill", "filled", "--status")] == [(1, 1)]
    ask("trigger", "ann/tea", "--wait")
    ask("rerun", "transform:1", "--wait")
    assert [ask("logs", run)[0]["output"] for run in ("ann/tea:1", "transform:2")] == ["hello Zoé\n", "read rows.csv\n"]
    assert os.geteuid() != 0 or jobs["owned"]["user"] == "root"


@dataclass
class Release:
    """What its fixtures hold."""
    commit: str
    format: int
    sizes: tuple  # How many jobs, records and failures.
    owed: dict = field(default_factory=dict)  # What each job has yet to print.
    check: object = lambda ask: None  # Of what the format added.

    @property
    def folder(self):
        return FIXTURE.with_name(f"state-{self.commit}")


OWED = {"alerted": "alert failed", "slow": "second"}
RELEASES = [
    Release("98fe770", 1, (9, 8, 1)),
    Release("ab65bb0", 2, (10, 9, 3), OWED, check_format_2),
    Release("7fa234d", 3, (17, 14, 3), {**OWED, "report": "report on rows.csv"}, check_format_3),
]
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: f"format-{release.format}")


def check_upgrade(sched, state, version, sql, release=RELEASES[0]):
    """`version()` gives the state's format, and `sql` the first value that a query selects."""
    def ask(*command):
        return sched(*command, "--json", "--state", state, status=0).objects

    def everything():
        return ({job["job"]: (job["state"], job["last"], job["added"]) for job in ask("list")},
                ask("history", "-n", 100), ask("logs", "broken"), ask("history", "--failed"))

    def settled(runs):
        return [run for run in runs if run["job"] not in {*release.owed, "nightly"}]

    # Format 1 has an earlier language, so its timings are respelled.
    edits = "SELECT sum(start + since + timing % 1000 + hash % 1000) FROM sched_rows WHERE name <> 'gone'"
    edits = "SELECT sum(start) FROM sched_rows" if release.format == 1 else edits
    before, defined = everything(), sql(edits)
    jobs = before[0]
    assert version() == release.format
    assert (jobs["once"], jobs["nightly"]) == (("finished", "ok", False), ("paused", None, False))
    assert (len(jobs), len(before[1]), len(before[3])) == release.sizes and before[2][0]["output"] == "no tape\n"
    assert release.format > 1 or ask("history", "ᲗᲕᲔ")[0]["run"] == "ᲗᲕᲔ:1"
    ask("history", "--days", 400)

    plans = [sched.write(path.name, path.read_text()) for path in release.folder.glob("*.sched")
             if path.name != "root.sched" or os.geteuid() == 0]
    scheduler = sched.start("run", *plans, "--state", state)
    sched.wait_until(lambda: sched("trigger", "remind", "--wait", "--state", state).returncode == 0)
    printed = sorted(f"{job}: {line}" for job, line in {**release.owed, "remind": "later"}.items())
    sched.wait_until(lambda: scheduler.out.count("\n") >= len(printed))
    assert scheduler.stop() == 0
    assert (version(), sql(edits)) == (3, defined)
    assert sorted(scheduler.out.splitlines()) == printed

    jobs["remind"] = ("scheduled", "ok", True)
    if release.format == 1:
        assert "the job 'თვე' is now 'თვე-2'" in scheduler.err
        del jobs["თვე"]
        jobs["თვე-2"] = ("scheduled", None, True)
    else:
        jobs["slow"] = ("scheduled", "ok", False)
    if release.format == 3:
        jobs["report"] = ("finished", "ok", False)
        if os.geteuid() != 0:
            del jobs["owned"]
    after = everything()
    # The nights that have passed in its pause, which in format 1 are all since the fixture was made.
    nights = {run["outcome"] for run in ask("history", "nightly")}
    assert nights <= {"skipped"}
    assert after[0] == {**jobs, "nightly": ("paused", "skipped" if nights else None, False)}
    assert (settled(after[1])[:-1], after[2], settled(after[3])) == (settled(before[1]), before[2], settled(before[3]))

    scheduler = sched.start("run", *plans, "--state", state)
    sched.wait_until(lambda: sched("trigger", "remind", "--wait", "--state", state).returncode == 0)
    assert scheduler.out == "remind: later\n"
    release.check(ask)
    scheduler.stop()


def run_sql(sched, script):
    with contextlib.closing(sqlite3.connect(sched.folder / "state.db", timeout=0)) as state:
        return state.execute(script).fetchone()[0] if script.startswith(("SELECT", "PRAGMA user_version")) \
            else state.executescript(script)


def check_file(sched, release=RELEASES[0]):
    check_upgrade(sched, "state.db", lambda: run_sql(sched, "PRAGMA user_version"), lambda query: run_sql(sched, query),
                  release)


@every_release
def test_a_file(sched, release):
    run_sql(sched, (release.folder / "sqlite.sql").read_text())
    check_file(sched, release)


def test_default_state_is_followed_into_another_set_of_paths(sched):
    plan = sched.write("jobs/plan.sched", "; No jobs yet.\n")
    sched("run", plan)
    state = Path(sched("status", "--json").objects[0]["state"])
    for path in state.parent.glob("*.db*"):
        path.unlink()
    with contextlib.closing(sqlite3.connect(state)) as old:
        old.executescript((FIXTURE / "sqlite.sql").read_text())
    plan.write_text((FIXTURE / "plan.sched").read_text())

    scheduler = sched.start("run", "jobs")
    sched.wait_until(lambda: sched("trigger", "nightly", "--wait").returncode == 0)
    states = {job["job"]: job["state"] for job in sched("list", "--json").objects}
    scheduler.stop()
    assert scheduler.out.split()[-1:] == ["nightly"] and scheduler.out.count("\n") == 1
    assert states.pop("nightly") == "paused" and list(states.values()) == 6 * ["finished"]
    assert sched("logs", "broken").stdout == "no tape\n"
