"""Saves that are hard to notice, reloads that are refused, and what the log says of a faulty plan."""
import json
import os
import signal
import subprocess
import time

import pytest

from conftest import Background


def plan(word):
    return f'tick: every 50 ms do print "{word}"\n'


def prints(sched, process, word):
    sched.wait_until(lambda: process.out.endswith(f"{word}\n"))


def start_in_namespace(sched, script):
    """Runs `sched run p.sched` after `script`, in user and mount namespaces of its own."""
    command = ["unshare", "-rm", "sh", "-ec", f'{script}; exec "$0" run p.sched --quiet', sched.binary]
    if subprocess.run(["unshare", "-rm", "sh", "-ec", script], cwd=sched.folder, capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    sched.started.append(Background(command, sched.private / "namespace", cwd=sched.folder, env=sched.env))
    return sched.started[-1]


def test_a_plan_that_is_bind_mounted_as_a_file_is_reloaded(sched):
    source = sched.write("host/source", plan("old"))
    sched.write("p.sched", "")
    process = start_in_namespace(sched, "mount --bind host/source p.sched")
    for word in ("old", "new", "newer"):
        source.write_text(plan(word))
        prints(sched, process, word)


def test_a_plan_is_reloaded_when_saved_through_a_hard_link(sched):
    source = sched.write("elsewhere/source", plan("old"))
    os.link(source, sched.folder / "p.sched")
    process = sched.start("run", "p.sched")
    prints(sched, process, "old")
    source.write_text(plan("new"))
    prints(sched, process, "new")


@pytest.mark.parametrize("limit", ["max_inotify_watches", "max_inotify_instances"])
def test_a_plan_that_cannot_be_watched_is_polled(sched, limit):
    path = sched.write("p.sched", plan("old"))
    process = start_in_namespace(sched, f"echo 0 > /proc/sys/user/{limit}")
    prints(sched, process, "old")
    sched.wait_until(lambda: "the plan is polled" in process.err)
    path.write_text(plan("new"))
    prints(sched, process, "new")
    assert process.err.count("the plan is polled") == 1


@pytest.mark.parametrize("inside, given", [("", "srv/app/jobs/p.sched"), ("", "srv/app/jobs"), ("srv/app", "jobs")])
def test_a_plan_is_reloaded_when_a_folder_far_above_it_is_swapped(sched, inside, given):
    sched.write("srv/app/jobs/p.sched", plan("old"))
    sched.write("next/app/jobs/p.sched", plan("new"))
    process = sched.start("run", given, cwd=sched.folder / inside)
    prints(sched, process, "old")
    (sched.folder / "srv").rename(sched.folder / "last")
    (sched.folder / "next").rename(sched.folder / "srv")
    prints(sched, process, "new")
    sched.write("srv/app/jobs/p.sched", plan("newer"))
    prints(sched, process, "newer")


@pytest.mark.parametrize("change", [
    lambda path: subprocess.run(["touch", "-c", "-m", path], check=True), lambda path: os.truncate(path, 3)])
def test_a_change_that_opens_no_file_holds_up_no_reload(sched, change):
    path = sched.write("jobs/p.sched", plan("old"))
    other = sched.write("jobs/other.sched", "; nothing\n")
    process = sched.start("run", "jobs")
    prints(sched, process, "old")
    change(other)
    sched.wait_until(lambda: "reloaded" in process.err)
    path.write_text(plan("new"))
    prints(sched, process, "new")


def test_sighup_during_the_first_load_does_no_harm(sched):
    os.mkfifo(sched.folder / "pipe")
    process = sched.start("run", "pipe")
    with open(sched.folder / "pipe", "w") as pipe:
        process.send_signal(signal.SIGHUP)
        time.sleep(0.1)
        pipe.write(plan("up"))
    prints(sched, process, "up")


@pytest.mark.parametrize("text, line", [(plan("bad") + "env TOKEN hunter2\n", 2), ("", None), (None, None)])
def test_status_fails_while_a_reload_stands_refused(sched, text, line):
    path = sched.write("p.sched", plan("old"))
    process = sched.start("run", "p.sched")
    prints(sched, process, "old")
    assert sched("status", "--json", status=0).objects[0]["refused_reload"] is None
    path.unlink() if text is None else path.write_text(text)
    sched.wait_until(lambda: sched("status").returncode == 1)
    shown = sched("status", status=1).stdout
    refusal = sched("status", "--json", status=1).objects[0]["refused_reload"]
    assert (os.path.basename(refusal["file"]), refusal["line"]) == ("p.sched", line)
    assert ("p.sched:2: " if line else "p.sched: ") + refusal["message"] in shown
    assert "hunter2" not in shown + json.dumps(refusal) + process.err
    path.write_text(plan("new"))
    prints(sched, process, "new")
    sched.wait_until(lambda: sched("status").returncode == 0)


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize("text, crontab", [
    ("env TOKEN hunter2", []),
    ('every tusday do get https://example.org/hunter2 header "Key" "hunter2"', []),
    ('daily do prnt "hunter2"', []),
    ('TOKEN="hunter2" # a comment', ["--crontab"]),
    ("0 3 * * hunter2 true", ["--crontab"]),
])
def test_a_start_that_is_refused_logs_the_place_and_no_secret(sched, text, crontab, options):
    sched.write("p.sched", "\n" + text)
    log = sched("run", "p.sched", *crontab, *options, status=2).stderr
    assert ('"line":2' if options else "p.sched:2:") in log
    assert "hunter2" not in log
    assert "hunter2" in sched("check", "p.sched", *crontab, status=2).stderr


def test_a_warning_at_the_start_shows_no_line(sched):
    done = sched("run", "-e", 'in 10 ms do %missing.sh "hunter2"', status=1)
    assert "<-e>:1:13: warning: cannot run 'missing.sh'" in done.stderr
    assert " | " not in done.stderr
