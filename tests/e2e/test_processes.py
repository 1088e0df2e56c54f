"""A run owns its processes: none outlives a timeout, a stop or its scheduler."""
import os
import resource
import signal
import time
from pathlib import Path

import pytest

# Each way leaves a process that writes its id to the file `pids`, and holds a lock for as long as it lives.
HOLD = '#!/bin/sh\nexec 9> "$1.lock"; flock -n 9 || echo "$1" >> overlaps; echo $$ >> pids; exec sleep 100\n'
ESCAPES = """#!/bin/bash
timeout 100 ./hold group &
setsid ./hold session &
(setsid env -i ./hold daemon > /dev/null 2>&1 &)
(ulimit -S -x "$(ulimit -H -x)"; setsid ./hold limits; true) &
./hold child
"""
WAYS = 5


def write_escapes(sched):
    sched.write("hold", HOLD, executable=True)
    sched.write("escapes", ESCAPES, executable=True)


def await_pids(sched, count):
    path = sched.folder / "pids"
    sched.wait_until(lambda: path.exists() and path.read_text().count("\n") >= count)
    return [int(word) for word in path.read_text().split()]


def living(pids):
    def lives(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
        except (FileNotFoundError, ProcessLookupError):
            return False
    return [pid for pid in pids if lives(pid)]


def guard_of(process):
    for children in Path(f"/proc/{process.pid}/task").glob("*/children"):
        for pid in living(map(int, children.read_text().split())):
            if Path(f"/proc/{pid}/comm").read_text() == "job-guard\n":
                return pid
    return None


def test_a_timeout_ends_every_process_before_the_next_attempt(sched):
    write_escapes(sched)
    sched("run", "-e", "at startup do %escapes timeout 1 s retry 1 after 1 ms", status=1, timeout=9)
    assert living(await_pids(sched, 2 * WAYS)) == []
    assert not (sched.folder / "overlaps").exists()


def test_a_timeout_ends_what_an_earlier_step_left(sched):
    write_escapes(sched)
    sched("run", "-e", 'at startup do shell "(setsid env -i ./hold a &)" >> wait 1 mn timeout 1 s', status=1, timeout=9)
    assert living(await_pids(sched, 1)) == []


def test_a_stop_ends_every_process(sched):
    write_escapes(sched)
    process = sched.start("run", "--grace", "10ms", "-e", "at startup do %escapes")
    pids = await_pids(sched, WAYS) + [guard_of(process)]
    process.terminate()
    assert process.wait(9) == 1
    assert living(pids) == []


@pytest.mark.parametrize("guard_killed_first", [False, True])
def test_a_killed_scheduler_leaves_only_what_a_good_run_left(sched, guard_killed_first):
    write_escapes(sched)
    sched.write("p.sched", 'good: at startup do "sleep 100 & echo $! > kept"\n'
                           'bad: at startup do "./hold failed & exit 1"\ngoing: at startup do %escapes\n')
    process = sched.start("run", "p.sched", start_new_session=True)
    pids = await_pids(sched, WAYS + 1)
    sched.wait_until(lambda: "good:1 ok" in process.err and "bad:1 failed" in process.err)
    guard = guard_of(process)
    if guard_killed_first:
        os.kill(guard, signal.SIGKILL)
        guard = sched.wait_until(lambda: not living([guard]) and guard_of(process))
    os.killpg(process.pid, signal.SIGKILL)
    sched.wait_until(lambda: not living(pids + [guard]), timeout=5)
    kept = int((sched.folder / "kept").read_text())
    assert living([kept])
    os.kill(kept, signal.SIGKILL)


def test_a_restart_waits_until_the_old_runs_are_gone(sched):
    write_escapes(sched)
    sched.write("p.sched", "a: at startup do %escapes")
    first = sched.start("run", "p.sched")
    old = await_pids(sched, WAYS)
    guard = guard_of(first)
    os.kill(guard, signal.SIGSTOP)
    first.kill()
    first.wait()
    second = sched.start("run", "p.sched", "--grace", "10ms")
    sched.wait_until(lambda: "a:2 started" in second.err)
    time.sleep(0.3)
    os.kill(guard, signal.SIGCONT)
    await_pids(sched, 2 * WAYS)
    assert living(old) == []
    assert not (sched.folder / "overlaps").exists()


def test_a_job_has_no_terminal(sched):
    ours, theirs = os.openpty()

    def take_terminal():
        os.setsid()
        os.close(os.open(os.ttyname(theirs), os.O_RDWR))
    result = sched("run", "-e", 'at startup do "read x < /dev/tty"', status=1, timeout=9, preexec_fn=take_terminal)
    os.close(ours)
    os.close(theirs)
    assert "No such device" in result.stderr


def test_a_step_that_can_never_have_its_descriptors_says_so_and_fails(sched):
    process = sched.start("run", "-e", 'at startup do print >> wait 500 ms >> shell "echo ran"')
    sched.wait_until(lambda: process.out)
    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (12, 12))
    assert process.wait(20) == 1
    assert "steps are waiting for room to start: Too many open files" in process.err
    assert "cannot run: Too many open files" in process.err


def test_state_in_a_file_hides_no_variable(sched):
    result = sched("run", "--state", "s.db", "-e", 'at startup do "echo $PGPASSWORD"', env={"PGPASSWORD": "mine"})
    assert result.stdout == "mine\n"
