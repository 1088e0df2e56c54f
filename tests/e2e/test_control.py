"""The commands that steer a scheduler and look back on it, against the real program."""
import json
import os
import re
import signal
import socket
import stat
import subprocess
import sys

import pytest
from postgres import Server

PLAN = """\
backup: every year on 1-Jan at 03:00 zone Asia/Tokyo do [print "saved"]
broken: every year not sunday do "echo oops; exit 3"
"""


def launch(sched, *arguments, pick=(), **options):
    process = sched.start("run", *arguments, **options)
    sched.wait_until(lambda: sched("status", *pick).returncode == 0)
    return process


def registry(sched):
    return sched.private / "state" / "sched" / "schedulers"


def jobs(sched, *pick):
    return {job["job"]: job for job in sched("list", "--json", *pick, status=0).objects}


@pytest.fixture(params=["sqlite", "memory"])
def running(sched, request):
    sched.write("p.sched", PLAN)
    return launch(sched, "p.sched", *(["--state", ":memory:"] if request.param == "memory" else []))


def test_trigger_history_and_logs(sched, running):
    before = jobs(sched)["backup"]["next"]
    assert before.endswith("-01-01T03:00:00+09:00")
    assert sched("trigger", "backup", "--wait", status=0).stdout == "backup:1 ok\n"
    assert sched("trigger", "BROKEN", "--wait", "--json", status=1).objects[0]["outcome"] == "failed"
    runs = sched("history", "--json", status=0).objects
    assert [(run["run"], run["outcome"], run["attempt"]) for run in runs] == [
        ("backup:1", "ok", 1), ("broken:1", "failed", 1)]
    assert sched("history", "--json", "-n", 10**6).objects == runs
    assert runs[1]["exit"] == 3 and re.search(r"\.\d{6}\+09:00$", runs[0]["started"])
    assert sched("history", "-n", 1).lines[0].split() == (
        "RUN DUE STARTED ENDED DURATION OUTCOME EXIT ATTEMPT NOTE".split())
    assert sched("logs", "backup", status=0).stdout == "saved\n"
    one = sched("logs", "broken:1", status=0)
    assert (one.stdout, one.stderr) == ("oops\n", "")
    assert (jobs(sched)["backup"]["next"], jobs(sched)["broken"]["last"]) == (before, "failed")
    sched("status", status=0)
    assert "failed     broken: its last run ended as failed" in sched("status", "--jobs", status=1).lines


def test_add_takes_the_clients_zone_folder_and_params(sched, running):
    text = "it's \"$(touch pwned)\"\nsecond=line é "
    script = sched.write("else where/say.sh", '#!/bin/sh\npwd\nprintf %s "$SCHED_PARAM_TEXT"\n', executable=True)
    added = sched("add", "at 2999-01-01 09:00 do %say.sh", "--with", f"text={text}", cwd=script.parent,
                  env={"TZ": "Asia/Kolkata"}, status=0)
    name, due = added.stdout.rstrip("\n").split("\t")
    assert due == "2999-01-01T09:00:00+05:30"
    assert "pwned" not in sched("list", "--json").stdout
    sched("trigger", name, "--wait", status=0)
    assert sched("logs", name).stdout == f"{script.parent}\n{text}"
    assert sched("remove", name, status=0).stdout == f"removed {name}\n"
    sched("remove", name, status=1)


def test_add_warns_of_a_file_that_cannot_run(sched, running):
    added = sched("add", "x: in 1 h do %missing.sh", status=0)
    assert added.stdout.startswith("x\t") and added.stderr.startswith("<job>:1:14: warning: ")


def test_refusals(sched, running):
    fault = sched("add", "every tusday do [print 1]", status=2).stderr
    assert "  1 | every tusday do [print 1]\n    |       ^~~~~~\n  hint: did you mean 'tuesday'?\n" in fault
    sched("add", "tea: in 1 h do [print 1]", status=0)
    for arguments in (["tea: in 2 h do [print 1]"], ["backup: daily do [print 1]", "--replace"],
                      ["0 0 30 2 * do [print 1]"], ["daily do [print 1]\ndaily do [print 2]"],
                      ["daily do [print 1]", "--with", "novalue"]):
        sched("add", *arguments, status=2)
    sched("add", "--replace", stdin="tea: in 2 h do [print 1]\n", status=0)
    sched("remove", "backup", status=2)
    for command in ("list", "pause", "resume", "trigger", "history", "logs"):
        assert sched(command, "bakup", status=2).stderr == (
            "sched: error: there is no job named 'bakup'\n  hint: did you mean 'backup'?\n")
    assert sorted(jobs(sched)) == ["backup", "broken", "tea"]


def test_logs_are_exact(sched, running):
    sched("add", r"raw: in 1 h do {printf 'a\r\n\377\000\033[1m'}", status=0)
    sched("trigger", "raw", "--wait", status=0)
    with open(sched.folder / "out", "wb") as out:
        sched("logs", "raw", stdout=out, status=0)
    assert (sched.folder / "out").read_bytes() == b"a\r\n\xff\0\x1b[1m"
    assert sched("logs", "raw", "--json").objects[0]["output"] == "a\r\n\ufffd\0\x1b[1m"


def test_reading_works_while_it_is_down(sched):
    sched.write("p.sched", PLAN)
    process = launch(sched, "p.sched")
    sched("trigger", "backup", "--wait", status=0)
    sched("pause", "broken", status=0)
    questions = [["list"], ["history"], ["logs", "backup"], ["why", "backup", "2999-01-01", "03:00"]]
    live = [sched(*question, status=0).stdout for question in questions]
    assert live[3] == "backup at 2999-01-01 03:00:00+09:00: it is not due yet\n"
    process.kill()
    process.wait()
    assert [sched(*question, status=0).stdout for question in questions] == live
    assert sched("list", "--plan", "p.sched").stdout == live[0]
    assert sched("status", status=1).lines[0] == "scheduler  down"
    assert sched("resume", "broken", status=1).stderr.startswith("sched: error: the scheduler is not running\n")
    assert [path.suffix for path in registry(sched).iterdir()] == [".ran"]


def test_why_with_a_date_alone_is_about_that_day(sched):
    launch(sched, "-e", "sync: every day at 06:00 and 18:00 do [print 1]")
    assert sched("why", "sync", "2999-01-01", status=0).lines == [
        "sync at 2999-01-01 06:00:00+00:00: it is not due yet",
        "  it is the first of 2 that day: add a time for another"]


def test_with_nothing_to_ask(sched):
    assert sched("list", status=1).stderr == "sched: error: no scheduler is running, and none has run\n"
    assert sched("status", "--json", status=1).objects == [{"up": False}]
    assert sched("list", "--plan", "no.sched", status=2).stderr == "sched: error: --plan: there is no 'no.sched'\n"
    sched("history", "--state", "no.db", status=1)
    sched.write("junk.db", "not a database, " * 100)
    sched("list", "--state", "junk.db", status=2)
    sched("status", "--state", "junk.db", status=1)
    assert os.listdir(sched.folder) == ["junk.db"]


def test_with_several_running_it_asks_which(sched):
    first = launch(sched, sched.write("a.sched", "a: yearly do [print 1]"))
    launch(sched, "-e", "b: yearly do [print 1]", "--state", "b.db", pick=["--state", "b.db"])
    asked = sched("list", status=2).stderr
    assert asked.startswith("sched: error: 2 schedulers are running: which one?\n")
    assert f"process {first.pid}: --plan {sched.folder}/a.sched" in asked and f"--state {sched.folder}/b.db" in asked
    assert (list(jobs(sched, "--plan", "./a.sched")), list(jobs(sched, "--state", "b.db"))) == (["a"], ["b"])
    first.stop()
    assert list(jobs(sched)) == ["b"]
    sched("status", "--state", "b.db", env={"XDG_STATE_HOME": str(sched.private / "elsewhere")}, status=0)


def test_it_runs_on_with_no_socket(sched):
    blocked = sched.write("file", "")
    done = sched("run", "-e", 'in 10 ms do [print "ran"]', env={"XDG_STATE_HOME": str(blocked)}, status=0)
    assert done.stdout == "ran\n"
    assert f"cannot create the folder {blocked}: Not a directory" in done.stderr


def test_the_socket_is_private_and_stalled_clients_do_no_harm(sched, running):
    [path] = registry(sched).glob("*.sock")
    assert (stat.S_IMODE(path.parent.stat().st_mode), stat.S_IMODE(path.stat().st_mode)) == (0o700, 0o600)
    with socket.socket(socket.AF_UNIX) as stalled, socket.socket(socket.AF_UNIX) as garbled:
        stalled.connect(str(path))
        stalled.send(b'{"request":')
        garbled.connect(str(path))
        garbled.send(b"\xff\0\n")
        assert json.loads(garbled.makefile().read()) == {"status": 2, "error": "a request must be one JSON object"}
        sched("trigger", "backup", "--wait", status=0)
        running.send_signal(signal.SIGTERM)
        running.wait(8)
    assert not path.exists()


STRANGER = """
import socket, sys
client = socket.socket(socket.AF_UNIX)
try:
    client.connect(sys.argv[1])
    client.sendall(b'{"request":"pause","job":"backup"}\\n')
    print(client.recv(100) or "hung up")
except PermissionError:
    print("denied")
except ConnectionError:
    print("hung up")
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_is_not_let_in_even_if_the_socket_is_opened_to_all(sched):
    sched.write("p.sched", PLAN)
    launch(sched, "p.sched")
    [path] = registry(sched).glob("*.sock")

    def attempt():
        return subprocess.check_output([sys.executable, "-I", "-c", STRANGER, path], cwd="/", text=True, timeout=30,
                                       user=65534, group=65534, extra_groups=[])

    for folder in path.relative_to(sched.private).parents:
        (sched.private / folder).chmod(0o755)
    assert attempt() == "denied\n"
    path.chmod(0o666)
    assert attempt() == "hung up\n"
    assert jobs(sched)["backup"]["state"] == "scheduled"


def test_the_runs_of_a_killed_scheduler_are_interrupted_while_it_is_down(sched):
    sched.write("p.sched", "slow: yearly do [wait 1 hour]\n")
    process = launch(sched, "p.sched")
    sched("trigger", "slow", status=0)

    def outcomes():
        # So long a history is read from the file, even while the scheduler is up.
        return [run["outcome"] for run in sched("history", "--json", "-n", 20000, status=0).objects]

    sched.wait_until(lambda: outcomes() == ["running"])
    process.kill()
    process.wait()
    assert outcomes() == ["interrupted"]
    down = [sched(*question, status=0).stdout for question in (["history"], ["list"])]
    launch(sched, "p.sched")
    assert [sched(*question, status=0).stdout for question in (["history"], ["list"])] == down


@pytest.mark.parametrize("ending, job, options", [(".sched", "yearly do [print 1]", []),
                                                  ("", "@yearly true", ["--crontab"])])
def test_state_in_a_plans_own_folder_stays_locked_through_a_reload(sched, ending, job, options):
    sched.write("jobs/one" + ending, job + "\n")
    process = launch(sched, "jobs", "--state", "jobs/state.db", *options)
    sched.write("jobs/two" + ending, job + "\n")
    sched.wait_until(lambda: len(jobs(sched)) == 2)
    second = sched("run", "-e", "in 10 ms do [print 1]", "--state", "jobs/state.db", status=2)
    assert second.stderr == f"sched: error: jobs/state.db is in use by another scheduler (process {process.pid})\n"


def test_a_wait_ends_with_the_scheduler(sched):
    process = launch(sched, "-e", 'long: yearly do "sleep 600"', "--grace", "10 ms")
    waiting = sched.start("trigger", "long", "--wait")
    sched.wait_until(lambda: jobs(sched)["long"]["state"] == "running")
    process.send_signal(signal.SIGTERM)
    assert waiting.wait(20) == 1
    assert waiting.out.startswith("long:1 interrupted")


def test_previews_read_the_state(sched):
    plan = "used: every 10 ms 2 times do [print 1]\nlater: in 5 h do [print 1]\nheld: yearly do [print 1]\n"
    sched.write("p.sched", plan)
    process = launch(sched, "p.sched")
    sched("pause", "held", status=0)
    sched.wait_until(lambda: jobs(sched)["used"]["state"] == "finished")
    later = jobs(sched)["later"]["next"] + "\tlater"
    assert sched("next", "p.sched").lines == [later]
    process.stop()
    assert sched("next", "p.sched").lines == [later]
    assert len(sched("next", "p.sched", "--now", "2027-01-01").lines) == 5

    sched.write("p.sched", plan.replace("2 times", "3 times").replace("5 h", "5 days"))
    assert [line.split("\t")[1] for line in sched("next", "p.sched").lines] == ["used", "later"]


def test_no_process_shows_the_password_of_its_state(sched):
    with Server() as database:
        scheduler = launch(sched, "-e", 'a: yearly do "sleep 600"', "--grace", "10 ms", "--state",
                           database.url)
        sched("trigger", "a", status=0)
        follower = sched.start("logs", "a", "-f", f"--state={database.url}",
                               env={"XDG_STATE_HOME": str(sched.private / "far")})
        sched.wait_until(lambda: "== a:1" in follower.err)
        for process in (scheduler, follower):
            shown = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(process.pid),
                                             "--ppid", str(process.pid)], text=True)
            assert "postgresql://" in shown and len(shown.splitlines()) > 1 and database.password not in shown
        scheduler.stop()


def test_an_added_job_shows_its_upstreams_while_the_scheduler_is_down(sched):
    process = launch(sched, sched.write("p.sched", PLAN))
    sched("add", "next-step: after backup do print", status=0)
    sched("add", "own: every day at 09:00 after [backup broken] do print", status=0)
    live = jobs(sched)
    assert live["next-step"]["schedule"] == "after backup" and live["own"]["schedule"].endswith("after [backup broken]")
    process.stop()
    assert jobs(sched) == live


def test_an_added_job_that_lacks_its_function_is_listed_and_runs_once_the_plan_is_mended(sched):
    whole = PLAN + 'greet: does [print "hello"]\n'
    sched.write("p.sched", whole)
    first = launch(sched, "p.sched")
    sched("add", "mine: every year do greet", status=0)
    first.stop()
    sched.write("p.sched", PLAN)
    second = sched.start("run", "p.sched")
    sched.wait_until(lambda: "stranded   mine" in sched("status").stdout)
    assert sorted(job["job"] for job in sched("list", "--json").objects) == ["backup", "broken", "mine"]
    assert "'mine' needs a name that the plan no longer defines" in sched("trigger", "mine", status=1).stderr
    sched.write("p.sched", whole)
    sched.wait_until(lambda: sched("trigger", "mine", "--wait").returncode == 0)
    sched.wait_until(lambda: "hello" in second.out)


@pytest.mark.parametrize("job, runs", [
    ('a: in 10 ms do {test -e up} retry 1 after 1 h', ["a:1 interrupted", "a:2 ok"]),
    ('a: every 1 s 1 times do {test -e up} retry 1 after 1 h missed once', ["a:1 interrupted", "a:2 ok"]),
    ('a: 10 ms after startup do {test -e up} retry 1 after 1 h', ["a:1 interrupted", "a:2 ok"]),
    ('a: in 10 ms do {test -e up} retry 1 after 1 h missed skip', ["a:1 interrupted"]),
    ('a: in 10 ms do print "once" >> shell {test -e up} retry 1 after 1 h', ["a:1 interrupted"])])
def test_a_retry_outlasts_a_stop_unless_it_would_repeat_a_step(sched, job, runs):
    sched.write("p.sched", job + '\nb: after a do print "next"\n')
    first = sched.start("run", "p.sched", "--grace", "10ms")
    sched.wait_until(lambda: "will try again" in first.err)
    first.stop()
    sched.write("up", "")
    assert sched("run", "p.sched", status=0).stdout == "b: next\n" * (len(runs) - 1)
    assert [f"{run['run']} {run['outcome']}" for run in sched("history", "a", "--json").objects] == runs


def test_a_retry_does_not_outlast_its_one_off(sched):
    sched.write("p.sched", "a: in 10 ms do {false} retry 1 after 1 h\n")
    first = sched.start("run", "p.sched", "--grace", "10ms")
    sched.wait_until(lambda: "will try again" in first.err)
    first.stop()
    sched.write("p.sched", 'a: in 20 ms do print "new"\n')
    assert sched("run", "p.sched", status=0).stdout == "new\n"
