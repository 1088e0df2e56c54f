"""State that release 98fe770 wrote opens whole: nothing is lost, and nothing runs again."""
import contextlib
import sqlite3
from pathlib import Path

FIXTURE = Path(__file__).with_name("state-98fe770")


def check_upgrade(sched, state, version):
    """`version()` gives the state's format."""
    def ask(*command):
        return sched(*command, "--json", "--state", state, status=0).objects

    def everything():
        return ({job["job"]: (job["state"], job["last"], job["added"]) for job in ask("list")},
                ask("history", "-n", 100), ask("logs", "broken"), ask("history", "--failed"))

    before = everything()
    assert version() == 1
    assert (before[0]["once"], before[0]["nightly"]) == (("finished", "ok", False), ("paused", None, False))
    assert (len(before[0]), len(before[1]), before[2][0]["output"], len(before[3])) == (9, 8, "no tape\n", 1)
    assert ask("history", "ᲗᲕᲔ")[0]["run"] == "ᲗᲕᲔ:1"
    ask("history", "--days", 400)

    scheduler = sched.start("run", sched.write("plan.sched", (FIXTURE / "plan.sched").read_text()), "--state", state)
    sched.wait_until(lambda: "the job 'თვე' is now 'თვე-2'" in scheduler.err)
    sched.wait_until(lambda: sched("trigger", "remind", "--wait", "--state", state).returncode == 0)
    assert scheduler.stop() == 0
    assert version() == 3
    assert scheduler.out.split()[-1:] == ["later"] and scheduler.out.count("\n") == 1

    jobs, history, logs, failures = everything()
    del before[0]["თვე"]
    before[0]["თვე-2"] = ("scheduled", None, True)
    before[0]["remind"] = ("scheduled", "ok", True)
    assert jobs == before[0]
    assert (history[:-1], logs, failures) == before[1:]


def test_a_file(sched):
    def sql(script):
        with contextlib.closing(sqlite3.connect(sched.folder / "state.db")) as state:
            state.executescript(script)
            return state.execute("PRAGMA user_version").fetchone()[0]

    sql((FIXTURE / "sqlite.sql").read_text())
    check_upgrade(sched, "state.db", lambda: sql(""))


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
