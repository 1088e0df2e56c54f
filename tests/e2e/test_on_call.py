"""Watching a run, stopping it, running it again, pausing for a while, and looking back."""
import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import datetime

import pytest

from test_processes import living
from web import Web

HANGS = "#!/bin/sh\necho begun\nsleep 600 &\necho $$ $! > pids\nwait\n"
# It prints each line that the test puts into the named pipe `feed`, up to `end`.
ECHOES = 'shell {exec 3<>feed; echo ready; while read l <&3 && [ "$l" != end ]; do echo "$l"; done}'
each_store = pytest.mark.parametrize("state", [(), ("--state", ":memory:")], ids=["file", "memory"])


def serve(sched, plan, *options):
    sched.write("hangs", HANGS, executable=True)
    sched.write("p.sched", plan)
    process = sched.start("run", "p.sched", "--stay", "--grace", "10ms", *options)
    sched.wait_until(lambda: process.poll() is not None or (sched("status").returncode == 0 and sched("list").stdout))
    assert process.poll() is None, process.err
    return process


def job(ask, name):
    return ask("list", name, "--json").objects[0]


def records(ask, *arguments):
    return ask("history", *arguments, "--json").objects


def outcomes(ask, name):
    return [record["outcome"] for record in records(ask, name)]


def hung_pids(sched):
    path = sched.folder / "pids"
    return [int(pid) for pid in sched.wait_until(lambda: path.exists() and path.read_text().split())]


def feed(sched, line):
    with open(sched.folder / "feed", "w") as pipe:
        pipe.write(line + "\n")


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


@each_store
def test_a_hung_run_is_seen_and_stopped_with_no_retry_or_alert(sched, state):
    serve(sched, 'save: func [what] [print "saving" >> %hangs]\n'
                 'a: every year do save "dumps" retry 3 after 1 ms on-failure shell "touch alerted"\n', *state)
    sched("trigger", "a", status=0)
    pids = hung_pids(sched)
    sched.wait_until(lambda: sched("logs", "a").stdout == "saving\nbegun\n")
    assert [(step["step"], step["outcome"]) for step in sched("logs", "a:1", "--json").objects[0]["steps"]] == [
        ('save "dumps": print "saving"', "ok"), ('save "dumps": %hangs', "running")]
    sched("trigger", "a", status=0)
    listed = job(sched, "a")
    (run,) = listed["runs"]
    assert (run["run"], run["step"], run["attempt"]) == ("a:1", 'save "dumps": %hangs', 1)
    assert run["elapsed"] > 0 and listed["waits_for"] == "previous-run"
    assert "a run waits for the one before it" in sched("list").stdout

    assert sched("stop", "a", status=0).lines == ["a:1 stopped", "a:2 stopped"]
    assert living(pids) == []
    assert [(record["outcome"], record["attempt"], bool(record["started"])) for record in records(sched)] == [
        ("stopped", 1, True), ("stopped", 0, False)]
    assert records(sched, "--failed") == [] and not (sched.folder / "alerted").exists()
    sched("status", "--jobs", status=0)
    assert "no run of 'a' is going or waiting" in sched("stop", "a", status=1).stderr
    assert "has already ended, as stopped" in sched("stop", "a:1", status=1).stderr
    assert "there is no run 'a:9'" in sched("stop", "a:9", status=2).stderr
    assert "did you mean 'a'" in sched("stop", "aa", status=2).stderr


def test_stop_takes_one_run_a_wait_for_a_retry_a_hook_and_a_removed_jobs_run(sched):
    rest = 'b: every year do fail "no luck" retry 1 after 1 h\nc: every year do fail on-failure %hangs\n'
    process = serve(sched, "a: every year do wait 1 h overlap allow\n" + rest, "--json")
    for name in "aabc":
        sched("trigger", name, status=0)
    assert sched("stop", "a:2", "--json", status=0).objects[0]["outcome"] == "stopped"
    assert outcomes(sched, "a") == ["running", "stopped"]

    run = sched.wait_until(lambda: [run for run in job(sched, "b")["runs"] if run["retry_at"]])[0]
    assert seconds(run["retry_at"]) == pytest.approx(time.time() + 3600, abs=60)
    retry = next(event for event in map(json.loads, process.err.splitlines()) if "again" in event.get("message", ""))
    assert (retry["job"], retry["run"], retry["attempt"]) == ("b", "b:1", 1)
    assert sched("stop", "b", status=0).lines == ["b:1 stopped"]

    pids = hung_pids(sched)
    assert sched("stop", "c", status=0).lines == ["c:1 failed: its hook was stopped"]
    assert living(pids) == []

    sched.write("p.sched", rest)
    sched.wait_until(lambda: "reloaded" in process.err)
    assert sched("stop", "a", status=0).lines == ["a:1 stopped"]


def test_stopping_an_overdue_run_keeps_its_hooks_output_and_clears_the_status(sched):
    serve(sched, 'a: at startup do print "begun" >> wait 1 h overdue 50 ms on-failure print "told"\n')
    sched.wait_until(lambda: "told" in sched.started[0].out)
    sched("status", "--jobs", status=1)
    sched("stop", "a", status=0)
    assert sched("logs", "a").stdout == "begun\ntold\n"
    sched("status", "--jobs", status=0)


def test_a_run_that_waits_for_a_place_says_so_and_can_be_cancelled(sched):
    serve(sched, 'a: at startup do wait 1 h\nb: in 50 ms do print "ran"\n', "--max-running", 1)
    sched.wait_until(lambda: job(sched, "b")["waits_for"] == "place")
    assert sched("list", "b").lines[1].split()[1] == "waiting"
    assert sched("stop", "b", status=0).lines == ["b:1 stopped"]
    assert sched("why", "b", records(sched, "b")[0]["due"], "--json").objects[0]["verdict"] == "stopped"
    sched("stop", "a", status=0)
    assert outcomes(sched, "b") == ["stopped"]


@each_store
def test_following_gives_each_line_as_it_comes_and_ends_with_the_run(sched, state):
    os.mkfifo(sched.folder / "feed")
    serve(sched, f'a: every year do {ECHOES} >> shell "seq 100000"\n', *state)
    follower = sched.start("logs", "a", "-f")
    sched.wait_until(lambda: "waiting for the next" in follower.err)
    sched("trigger", "a", status=0)
    sched.wait_until(lambda: follower.out == "ready\n")
    feed(sched, "one")
    sched.wait_until(lambda: follower.out == "ready\none\n")
    late = sched.start("logs", "a:1", "--follow", "--json")
    sched.wait_until(lambda: "one" in late.out)
    feed(sched, "end")
    assert follower.wait(20) == late.wait(20) == 0
    whole = "ready\none\n" + "".join(f"{n}\n" for n in range(1, 100001))
    assert follower.out == whole and follower.err.endswith("  ok\n")
    items = [json.loads(line) for line in late.out.splitlines()]
    assert "".join(item.get("output", "") for item in items) == whole
    assert items[-1]["record"]["outcome"] == "ok"
    assert sched("logs", "a:1", "-f", status=0).stdout == sched("logs", "a:1").stdout


def test_a_follower_that_stops_reading_delays_nothing(sched):
    os.mkfifo(sched.folder / "feed")
    sched.write("p.sched", f'a: at startup do {ECHOES} >> shell "yes $(seq -s - 200) | head -c 30000000; echo last"')
    sched.start("run", "p.sched", "--stay", stdout=subprocess.DEVNULL)
    sched.wait_until(lambda: sched("logs", "a").stdout)
    follower = sched.start("logs", "a", "-f", stdout=subprocess.PIPE)
    assert follower.stdout.readline() == b"ready\n"
    feed(sched, "end")
    sched.wait_until(lambda: outcomes(sched, "a") == ["ok"])
    rest = follower.communicate(timeout=20)[0]
    assert b"bytes left out" in rest and rest.endswith(b"last\n")


def test_output_and_the_step_survive_a_crash(sched):
    process = serve(sched, 'a: every year do %hangs on-failure shell "echo told of $SCHED_OUTPUT"\n', "--state", "s.db")
    sched("trigger", "a", status=0)

    def stored():
        with closing(sqlite3.connect(sched.folder / "s.db")) as state:
            return state.execute("SELECT 1 FROM sched_runs WHERE length(output) > 0").fetchall()
    sched.wait_until(stored)
    process.kill()
    process.wait()
    (run,) = sched("logs", "a", "--json", "--state", "s.db").objects
    assert (run["outcome"], run["output"]) == ("interrupted", "begun\n")
    assert [(step["step"], step["outcome"]) for step in run["steps"]] == [("%hangs", "interrupted")]
    sched.start("run", "p.sched", "--state", "s.db")
    sched.wait_until(lambda: sched("logs", "a:1", "--state", "s.db").stdout == "begun\ntold of begun\n")


def test_the_failed_step_is_kept_and_no_secret_argument_is_shown(sched):
    many = " >> ".join(["prin"] * 120)
    serve(sched, f'send: func [key pause] [shell "cat >/dev/null" input :key]\nall: does [{many}]\n'
                 'a: every year do send "s3cret" 1 s >> all >> (fail "the cause" & wait 50 ms >> all)\n')
    sched("trigger", "a", "--wait", status=1)
    result = sched("logs", "a", "--json")
    steps = result.objects[0]["steps"]
    assert steps[0]["step"] == 'send *** 1 s: shell "cat >/dev/null"' and "s3cret" not in result.stdout
    assert len(steps) == 100 and [step["detail"] for step in steps if step["outcome"] == "failed"] == ["the cause"]


SHOWS = 'do shell "echo $SCHED_DUE $SCHED_PARAM_SIZE $SCHED_PARAM_WHO"'


def test_rerun_has_the_same_due_time_and_params_after_an_edit_and_a_restart(sched):
    process = serve(sched, f'zone Europe/Paris\na: every day at 01:00 with [size: "small"] also '
                           f'every day at 02:00 with [size: "big"] {SHOWS}\n')
    sched("pause", "a", status=0)
    sched("trigger", "a", "--wait", "--due", "2026-03-01 02:00", "--with", "who=$(Ada)", status=0)
    first = "2026-03-01T02:00:00+01:00 big $(Ada)\n"
    assert sched("logs", "a:1").stdout == first
    process.stop()
    serve(sched, f'zone Europe/Paris\na: every day at 05:00 with [size: "other"] {SHOWS}\n')
    run = sched("rerun", "a:1", "--wait", "--json", status=0).objects[0]["run"]
    assert sched("logs", run).stdout == first
    assert "Ada" not in sched("history", "--json").stdout
    assert f"its latest is '{run}'" in sched("rerun", "a", status=2).stderr
    sched("trigger", "a", "--due", "nonsense", status=2)


def test_a_queued_trigger_keeps_its_params_through_a_crash(sched):
    process = serve(sched, f"a: every year {SHOWS}\nb: at startup do wait 1 h\n", "--max-running", 1)
    sched.wait_until(lambda: job(sched, "b")["runs"])
    sched("trigger", "a", "--due", "2026-03-01", "--with", "who=Ada", status=0)
    process.kill()
    process.wait()
    assert job(sched, "a")["waits_for"] == "scheduler"
    sched.start("run", "p.sched", "--grace", "10ms")
    sched.wait_until(lambda: sched("logs", "a").stdout == "2026-03-01T00:00:00+00:00 Ada\n")


def test_once_runs_one_job_and_keeps_nothing(sched):
    sched.write("hangs", HANGS, executable=True)
    sched.write("p.sched", f'a: every year {SHOWS}\nb: at startup do fail "no luck" on-failure print "told"\n'
                           'c: every 10 ms do print "tick"\nd: every year do %hangs\n')
    result = sched("run", "p.sched", "--once", "A", "--due", "2026-03-01", "--with", "who=Ada", status=0)
    assert result.stdout == "2026-03-01T00:00:00+00:00 Ada\n"
    result = sched("run", "p.sched", "--once", "b", status=1)
    assert result.stdout == "told\n" and "no luck" in result.stderr
    assert "no job named 'e'" in sched("run", "p.sched", "--once", "e", status=2).stderr
    sched("run", "p.sched", "--once", "a", "--state", "s.db", status=2)
    process = sched.start("run", "p.sched", "--once", "d")
    pids = hung_pids(sched)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 1 and living(pids) == []
    assert not (sched.private / "state").exists()


def test_once_does_not_overlap_a_run_of_the_plans_scheduler(sched):
    serve(sched, 'a: yearly do %hangs\n'
                 'b: yearly do "[ -e begun ] || { touch begun; sleep 600; }" overlap allow\nc: yearly do print "c"\n')
    for name in "ab":
        sched("trigger", name, status=0)
    sched.wait_until((sched.folder / "begun").exists)
    assert sched("run", "p.sched", "--once", "A", status=2).stderr == (
        "sched: error: the plan's scheduler is running 'a:1', and the job's runs may not overlap\n"
        "  hint: 'sched trigger a' runs it there, once that run has ended\n")
    for name in "bc":
        sched("run", "p.sched", "--once", name, status=0)
    sched("run", "-e", "a: yearly do print", "--once", "a", status=0)


@each_store
def test_a_window_for_all_ends_by_itself_and_leaves_an_earlier_pause(sched, state):
    serve(sched, "".join(f"{name}: every 50 ms do prin\n" for name in "abc"), *state)
    assert "no job named 'x'" in sched("pause", "a", "x", status=2).stderr
    assert not job(sched, "a")["paused"]
    sched("pause", "c", status=0)
    a, b, c = sched("pause", "--all", "--for", "500ms", "--json", status=0).objects
    assert a["until"] == b["until"] and "until" not in c
    sched.wait_until(lambda: [run for run in records(sched, "a") if seconds(run["due"]) > seconds(a["until"])])
    (skipped,) = [run for run in records(sched, "a", "-n", 1000) if run["cause"] == "paused"]
    assert seconds(a["until"]) - 0.051 < seconds(skipped["last_due"]) < seconds(a["until"])
    assert [each["paused"] for each in sched("list", "--json").objects] == [False, False, True]
    assert sched("pause", "a", "b", status=0).lines == ["paused a", "paused b"]
    assert len(sched("resume", "--all", status=0).lines) == 3
    for words in (["--until", "2001-01-01"], ["--for", "soon"], ["--for", "1h", "--until", "03:00"], ["--all"]):
        sched("pause", "a", *words, status=2)


def test_a_pauses_end_holds_through_an_edit_and_a_crash(sched):
    process = serve(sched, 'a: every 50 ms do prin\nb: every hour do prin\nevery minute do print "unnamed"\n')
    sched("pause", "--all", "--until", "2099-01-01 03:00", status=0)
    assert sched("next", "p.sched", "-n", 1).lines[0].startswith("2099-01-01T03:00:00")
    until = seconds(sched("pause", "a", "--for", "500ms", "--json", status=0).objects[0]["until"])
    process.kill()
    process.wait()
    sched.wait_until(lambda: time.time() > until + 0.2)
    assert not job(sched, "a")["paused"]
    serve(sched, 'a: every 50 ms do prin\nb: every 2 hours do prin\nevery 2 minutes do print "unnamed"\n')
    ends = [each["paused_until"] for each in sched("list", "--json").objects]
    assert ends == [None] + 2 * ["2099-01-01T03:00:00+00:00"]
    passed = [run for run in records(sched, "a", "-n", 1000) if run["cause"] in ("paused", "down")]
    assert [run["cause"] for run in passed] == ["paused", "down"]
    assert seconds(passed[0]["last_due"]) < until <= seconds(passed[1]["due"])


def test_history_since_and_stats(sched):
    serve(sched, 'a: every year do shell "sleep $SCHED_PARAM_TIME" with [time: 0]\nb: every year do prin\n')
    sched("trigger", "a", "--wait", "--due", "2020-01-01", "--with", "time=never", status=1)
    sched("trigger", "a", "--wait", "--with", "time=0.2", status=0)
    sched("trigger", "a", "--wait", status=0)
    durations = [run["duration"] for run in records(sched, "a")]
    assert durations[1] >= 0.2 and "DURATION" in sched("history").stdout
    assert [run["run"] for run in records(sched, "--since", "24h")] == ["a:2", "a:3"]
    assert [run["run"] for run in records(sched, "--failed", "--since", "2019-12-31")] == ["a:1"]
    sched("history", "--since", "2099-01-01", status=2)
    a, b = sched("stats", "--json", status=0).objects
    assert (a["runs"], a["failures"], a["median"], a["worst"]) == (3, 1, sorted(durations)[1], max(durations))
    assert [point["median"] for point in a["trend"]] == durations
    assert (b["runs"], b["median"], b["trend"]) == (0, None, [])
    assert sched("stats", "a").lines[1].split()[-1].startswith("x")
    assert sched("stats", "a", "--since", "1h", "--json").objects[0]["runs"] == 2


def test_the_metrics_and_the_new_requests_over_http(sched):
    web = Web(sched, "a: every year do wait 20 ms\nb: every year do wait 1 h\n")
    web.run("a")
    response = web.fetch("/metrics", Host="sched.default.svc:8080")
    samples = dict(line.rsplit(" ", 1) for line in response.text.splitlines() if not line.startswith("#"))
    assert samples['sched_job_last_success_timestamp_seconds{name="b"}'] == "0"
    assert float(samples['sched_job_last_duration_seconds{name="a"}']) >= 0.02
    assert samples["sched_run_duration_seconds_count"] == "1"
    assert web.fetch("/metrics", Host="sched.default.svc:8080", Authorization=None).status == 403
    assert web.ask("rerun", run="a:1", wait=True)["outcome"] == "ok"
    assert web.ask("stats", job="a")["runs"] == 2
    web.ask("trigger", job="b")
    assert web.ask("stop", job="b")["outcome"] == "stopped"
    assert "params" in web.refusal("trigger", job="b", params={"command": "true"})


LOUD = ('bad: in 1 ms do shell "seq 20000; false"\n'
        'good: every 10 ms 60 times do print "' + 60000 * "x" + '" missed all overlap allow\n')


def check_output_cap(ask, cap):
    """After `bad` has run once, and then `good` to its end."""
    runs = ask("logs", "good", "-n", 100, "--json").objects
    kept = [len(run["output"]) for run in runs]
    assert len(runs) == 60 and kept[0] == 0 and runs[0]["output_dropped"] and any(kept[-5:])
    failure = ask("logs", "bad:1").stdout
    assert failure.endswith("20000\n") and cap / 2 < sum(kept) + len(failure) <= cap


@each_store
def test_all_output_has_one_cap(sched, state):
    serve(sched, LOUD, "--max-output", "1MiB", "--max-running", 1, *state)
    sched.wait_until(lambda: job(sched, "good")["state"] == "finished")
    check_output_cap(sched, 1 << 20)


@pytest.mark.parametrize("earlier_release", [False, True])
def test_the_state_file_shrinks(sched, earlier_release):
    sched.write("p.sched", LOUD)
    sched("run", "p.sched", "--state", "s.db", "--max-running", 1, status=1)
    if earlier_release:
        with closing(sqlite3.connect(sched.folder / "s.db")) as state:
            state.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
    assert (sched.folder / "s.db").stat().st_size > 3 << 20
    sched("run", "p.sched", "--state", "s.db", "--max-output", "1M", status=0)
    assert (sched.folder / "s.db").stat().st_size < 1.3 * (1 << 20)
    check_output_cap(lambda *words: sched(*words, "--state", "s.db"), 1 << 20)
    assert "takes a size" in sched("run", "p.sched", "--max-output", "1 ton", status=2).stderr
