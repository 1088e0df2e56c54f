"""`sched run` as an operator meets it: starting, stopping, reloading, and state that lasts."""
import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from datetime import datetime, timedelta, timezone
from itertools import takewhile
from pathlib import Path

import pytest


def messages(process):
    return [json.loads(line).get("message") for line in process.err.splitlines() if line.endswith("}")]


def history(sched, name, *where):
    return sched("history", name, "-n", 1000, "--json", *where, status=0).objects


def occurrences(records):
    return sum(record.get("count", 1) for record in records)


def test_a_bare_pipe_runs_until_the_jobs_are_done(sched):
    assert sched(stdin='every 50 ms 3 times do [print "hi"]', status=0).stdout == "hi\nhi\nhi\n"


def test_a_failed_run_makes_the_exit_status_1(sched):
    assert "no luck" in sched("run", "-e", 'at startup do fail "no luck"', status=1).stderr


def test_a_plan_with_an_error_runs_nothing_and_keeps_no_state(sched):
    sched.write("p.sched", 'at startup do "touch ran"\nevery tusday do print 1\nevery day at 25:00 do print 2\n')
    result = sched("run", "p.sched", status=2)
    assert [line.split(" error")[0] for line in result.stderr.splitlines() if " error" in line] == \
        ["p.sched:2:7:", "p.sched:3:14:"]
    assert not (sched.folder / "ran").exists()
    assert not (sched.private / "state").exists()


def test_a_plan_that_never_fires_says_so(sched):
    result = sched("run", "-e", "leap: 0 0 30 2 * do print 1", status=1)
    assert "'leap' will never run" in result.stderr


def test_a_length_counts_from_the_start(sched):
    assert "tick" in sched("run", "-e", 'short: every 100 ms for 1 s do print "tick"', status=0).stdout


def test_a_finished_plan_stays_finished_until_fresh(sched):
    sched.write("p.sched", 'every 20 ms 2 times do print "ran"\n')
    assert sched("p.sched", status=0).lines == ["ran", "ran"]
    again = sched("run", "p.sched", status=0)
    assert again.stdout == "" and "--fresh" in again.stderr
    assert sched("run", "p.sched", "--fresh", status=0).lines == ["ran", "ran"]
    assert sched("run", "p.sched", "--state", ":memory:", status=0).lines == ["ran", "ran"]
    for file in (sched.private / "state" / "sched").iterdir():
        assert file.stat().st_mode & 0o077 == 0, file


def test_a_plan_keeps_its_state_when_a_deployment_moves_its_link(sched):
    current = sched.folder / "current"
    ran = []
    for release in ("v1", "v2"):
        sched.write(f"{release}/p.sched", 'once: in 10 ms do print "ran"\n')
        current.unlink(missing_ok=True)
        current.symlink_to(release)
        for path in ("current/p.sched", f"{release}/p.sched"):
            ran += sched("run", path, status=0).lines
    assert ran == ["ran"]


def test_a_second_scheduler_on_the_same_state_is_refused(sched):
    sched.write("p.sched", 'at startup do print "up"\n')
    first = sched.start("run", "p.sched", "--stay")
    sched.wait_until(lambda: first.out)
    second = sched("run", "./p.sched", status=2)
    assert str(first.pid) in second.stderr and second.stdout == ""


def test_damaged_state_is_refused_and_left_untouched(sched):
    state = sched.write("s.db", "not a database, " * 100)
    result = sched("run", "--state", "s.db", "-e", 'at startup do print "ran"', status=2)
    assert "s.db" in result.stderr and result.stdout == ""
    assert state.read_text() == "not a database, " * 100


def test_a_plan_can_be_run_by_its_first_line(sched):
    plan = sched.write("greet", '#!/usr/bin/env sched\nin 10 ms do print "hi"\n', executable=True)
    env = {**sched.env, "PATH": f"{sched.binary.parent}:{sched.env['PATH']}"}
    for command in (["./greet"], [plan, "--fresh", "--quiet"]):
        done = subprocess.run(command, cwd=sched.folder, env=env, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stdout) == (0, "hi\n"), done.stderr


def test_an_empty_folder_is_nothing_to_run(sched):
    (sched.folder / "plans").mkdir()
    assert "--stay keeps it up" in sched("run", "plans", status=1).stderr


def test_with_stay_an_empty_folder_waits_for_work_again_and_again(sched):
    (sched.folder / "plans").mkdir()
    process = sched.start("run", "plans", "--stay")
    sched.wait_until(lambda: sched("status").returncode == 0)
    sched("add", 'in 10 ms do print "added"', status=0)
    sched.wait_until(lambda: "added" in process.out)
    plan = sched.write("plans/p.sched", 'in 10 ms do print "planned"\n')
    sched.wait_until(lambda: "planned" in process.out)
    plan.unlink()
    sched.wait_until(lambda: "reloaded the plan: 0 jobs" in process.err)
    assert process.stop() == 0


def test_a_plan_that_has_ended_waits_for_its_reader_until_a_signal(sched):
    patient, stopped = (sched.start("run", "-e", 'at startup do "seq 50000"', stdout=subprocess.PIPE) for _ in "12")
    sched.wait_until(lambda: " ok" in patient.err and " ok" in stopped.err)
    time.sleep(1)
    stopped.terminate()
    assert stopped.wait(20) == 0
    assert "lines of standard output, which could not take them" in stopped.err
    time.sleep(2)
    assert patient.communicate(timeout=20)[0].split() == [b"%d" % n for n in range(1, 50001)]
    assert patient.returncode == 0


def test_a_stop_waits_for_the_run_that_is_going(sched):
    process = sched.start("run", "-e", "every 20 ms do {echo begun; sleep 0.5; echo ended}")
    sched.wait_until(lambda: process.out)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0
    assert process.out == "begun\nended\n"


@pytest.mark.parametrize("grace, signals", [("200ms", 1), ("1h", 2)])
def test_the_end_of_the_grace_or_a_second_signal_ends_the_run(sched, grace, signals):
    process = sched.start("run", "--state", "s.db", "--grace", grace, "-e", "a: at startup do {echo begun; sleep 60}")
    sched.wait_until(lambda: process.out)
    for _ in range(signals):
        process.terminate()
        sched.wait_until(lambda: "stopping" in process.err)
    assert process.wait(20) == 1
    assert [record["outcome"] for record in history(sched, "a", "--state", "s.db")] == ["interrupted"]


class Ticker:
    """A running plan whose one job prints a word every 50 ms."""

    def __init__(self, sched, plan="p.sched"):
        self.sched = sched
        self.process = sched.start("run", plan, "--json")
        self.prints("old")

    @staticmethod
    def plan(word):
        return f'tick: every 50 ms do print "{word}" missed all\n'

    def prints(self, word):
        seen = len(self.process.out)
        self.sched.wait_until(lambda: self.process.out[seen:].endswith(f"{word}\n" * 4))

    def says(self, text):
        self.sched.wait_until(lambda: any(text in (message or "") for message in messages(self.process)))


def save_in_place(path, text):
    path.write_text(text)


def save_by_rename(path, text):
    path.with_suffix(".tmp").write_text(text)
    path.with_suffix(".tmp").rename(path)


def save_after_a_backup(path, text):
    path.rename(path.with_suffix(".bak"))
    time.sleep(0.2)
    path.write_text(text)


@pytest.mark.parametrize("save", [save_in_place, save_by_rename, save_after_a_backup])
def test_a_saved_plan_is_reloaded_with_no_tick_lost(sched, save):
    path = sched.write("p.sched", Ticker.plan("old"))
    ticker = Ticker(sched)
    for word in ("new", "newer"):
        save(path, Ticker.plan(word))
        ticker.prints(word)
    ticker.process.stop()
    records = history(sched, "tick")
    span = datetime.fromisoformat(records[-1]["due"]) - datetime.fromisoformat(records[0]["due"])
    assert occurrences(records[:-1]) == span / timedelta(milliseconds=50)


@pytest.mark.parametrize("plan", ["p.sched", "data/p.sched", "data"])
def test_a_plan_behind_a_link_that_is_swapped_is_reloaded(sched, plan):
    for word in ("old", "new"):
        sched.write(f"releases/{word}/p.sched", Ticker.plan(word))
    (sched.folder / "data").symlink_to("releases/old")
    (sched.folder / "p.sched").symlink_to("data/p.sched")
    ticker = Ticker(sched, plan)
    (sched.folder / "next").symlink_to("releases/new")
    (sched.folder / "next").rename(sched.folder / "data")
    ticker.prints("new")


@pytest.mark.parametrize("clear", [shutil.rmtree, lambda folder: folder.rename(folder.with_name("aside"))])
def test_a_plan_whose_folder_is_made_anew_is_reloaded(sched, clear):
    path = sched.write("app/p.sched", Ticker.plan("old"))
    ticker = Ticker(sched, "app/p.sched")
    clear(path.parent)
    ticker.says("the old plan stays")
    sched.write("app/p.sched", Ticker.plan("new"))
    ticker.prints("new")


@pytest.mark.parametrize("text, message", [
    ("", "p.sched is empty, so the old plan stays"),
    (" \n", "p.sched is empty, so the old plan stays"),
    (Ticker.plan("bad") + "every tusday do print 1\n", "p.sched:2:7: "),
])
def test_a_truncated_or_broken_plan_does_no_harm(sched, text, message):
    path = sched.write("p.sched", Ticker.plan("old"))
    ticker = Ticker(sched)
    path.write_text(text)
    ticker.says(message)
    ticker.prints("old")
    path.write_text(Ticker.plan("new"))
    ticker.prints("new")
    assert "bad" not in ticker.process.out


def test_a_plan_that_is_still_being_written_is_not_loaded(sched):
    path = sched.write("p.sched", Ticker.plan("old"))
    ticker = Ticker(sched)
    with path.open("w") as file:
        file.write(Ticker.plan("half").strip())
        file.flush()
        ticker.process.send_signal(signal.SIGHUP)
        ticker.prints("old")
        ticker.prints("old")
        file.seek(0)
        file.write(Ticker.plan("whole"))
    ticker.prints("whole")
    assert "half" not in ticker.process.out


def test_a_plan_under_dev_shm_is_a_file_like_any_other(sched):
    with tempfile.NamedTemporaryFile("w", dir="/dev/shm", suffix=".sched") as file:
        Path(file.name).write_text(Ticker.plan("old"))
        ticker = Ticker(sched, file.name)
        Path(file.name).write_text(Ticker.plan("new"))
        ticker.prints("new")


def test_emptying_a_program_that_is_no_job_holds_up_no_reload(sched):
    path = sched.write("jobs/p.sched", Ticker.plan("old"))
    helper = sched.write("jobs/helper.sh", "#!/bin/sh\n", executable=True)
    ticker = Ticker(sched, "jobs")
    helper.write_text("")
    path.write_text(Ticker.plan("new"))
    ticker.prints("new")


def test_sighup_reloads(sched):
    sched.write("p.sched", Ticker.plan("old"))
    ticker = Ticker(sched)
    ticker.process.send_signal(signal.SIGHUP)
    ticker.says("reloaded the plan: 1 job")


def test_a_script_dropped_into_a_folder_becomes_a_job_until_its_line_goes(sched):
    sched.write("jobs/p.sched", Ticker.plan("old"))
    ticker = Ticker(sched, "jobs")
    script = '#!/bin/sh\n# SET SCHEDULE "every 50 ms"\necho from the script\n'
    path = sched.write("jobs/hello.sh", script, executable=True)
    sched.wait_until(lambda: "from the script" in ticker.process.out)
    path.write_text(script.replace("# SET", "## SET"))
    sched.wait_until(lambda: [job["job"] for job in sched("list", "--json").objects] == ["tick"])


@pytest.mark.parametrize("seconds_ahead", [2, -1])
def test_new_zone_files_take_effect_with_no_run_lost(sched, seconds_ahead):
    """The upgrade moves the zone an hour on, so that a run an hour off is just ahead, or just past."""
    zones = sched.folder / "zones" / "Test"
    zones.mkdir(parents=True)
    shutil.copy("/usr/share/zoneinfo/Etc/GMT-2", zones / "Town")
    due = datetime.now(timezone(timedelta(hours=3))).replace(microsecond=0) + timedelta(seconds=3)
    process = sched.start("run", "--zone", "Test/Town", "-e", 'at startup do print "up"',
                          "-e", f'a: every day at {due:%H:%M:%S} do print "ran"', env={"TZDIR": str(zones.parent)})
    sched.wait_until(lambda: process.out)
    time.sleep(max(0, (due - datetime.now(timezone.utc)).total_seconds() - seconds_ahead))
    shutil.copy("/usr/share/zoneinfo/Etc/GMT-3", zones / "Town.new")
    (zones / "Town.new").rename(zones / "Town")
    sched.wait_until(lambda: "a: ran" in process.out)
    assert "the zone files have changed" in process.err


def test_a_full_disk_stops_runs_loudly_until_there_is_room(sched):
    """A limit on file size fails the store's writes as a full disk does. Pipes are not subject to it."""
    process = subprocess.Popen([sched.binary, "run", "--state", "s.db", "-e", 'a: every 50 ms do print "ran"'],
                               cwd=sched.folder, env=sched.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                               text=True)
    try:
        lines = iter(process.stdout)
        next(line for line in lines if line == "ran\n")
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        next(line for line in lines if "the store is failing" in line)
        assert "failing" in sched("status", "--state", "s.db", status=1).stdout
        time.sleep(0.5)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        meanwhile = list(takewhile(lambda line: "works again" not in line, lines))
        assert meanwhile.count("ran\n") <= 1
        next(line for line in lines if line == "ran\n")
        sched("status", "--state", "s.db", status=0)
    finally:
        process.terminate()
        process.communicate(timeout=20)
    assert "missed" in {record["outcome"] for record in history(sched, "a", "--state", "s.db")}


@pytest.mark.skipif(bool(os.environ.get("SCHED_SANITIZED")), reason="a sanitizer has a thread of its own")
def test_an_idle_scheduler_never_wakes(sched):
    sched.write("p.sched", 'at startup do "echo up"\nevery year zone Europe/Paris do print 1\n')
    process = sched.start("run", "p.sched", "--web", 0)
    sched.wait_until(lambda: process.out)

    def switches():
        return [line for task in sorted(Path(f"/proc/{process.pid}/task").iterdir())
                for line in (task / "status").read_text().splitlines() if "ctxt_switches" in line]

    def slept_for_two_seconds():
        before = switches()
        time.sleep(2)
        return switches() == before

    sched.wait_until(slept_for_two_seconds)


def test_200_kills_repeat_nothing_and_lose_nothing(sched):
    period = timedelta(milliseconds=100)
    endless = [f"endless{n}" for n in range(12)]
    counted = [f"counted{n}" for n in range(6)]
    evidence = '{echo "$SCHED_JOB $SCHED_DUE" >> ran}'
    sched.write("p.sched", "".join(f"{name}: every 100 ms do {evidence}\n" for name in endless) +
                "".join(f"{name}: every 100 ms 25 times do {evidence} missed once\n" for name in counted))
    chance = random.Random(1)
    for _ in range(200):
        process = sched.start("run", "p.sched", "--state", "s.db")
        time.sleep(chance.uniform(0, 0.25))
        process.kill()
        assert process.wait() == -signal.SIGKILL, process.err
    process = sched.start("run", "p.sched", "--state", "s.db")
    sched.wait_until(lambda: [job["state"] for job in sched("list", "--json", "--state", "s.db").objects
                              ].count("finished") == len(counted))
    process.stop()

    ran = Counter((sched.folder / "ran").read_text().splitlines())
    assert max(ran.values()) == 1
    for name in endless + counted:
        records = history(sched, name, "--state", "s.db")
        due = datetime.fromisoformat(records[0]["due"])
        for record in records:
            assert datetime.fromisoformat(record["due"]) == due, record
            due += period * record.get("count", 1)
        began = {f"{name} {record['due']}": record["outcome"] for record in records
                 if record["outcome"] not in ("missed", "skipped")}
        assert set(began.values()) <= {"ok", "interrupted"}
        assert {run for run, outcome in began.items() if outcome == "ok"} <= \
            {run for run in ran if run.startswith(f"{name} ")} <= set(began)
        assert name in endless or len(began) == 25
    assert sqlite3.connect(sched.folder / "s.db").execute("pragma integrity_check").fetchall() == [("ok",)]
