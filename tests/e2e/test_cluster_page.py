"""The page of one node of a cluster, in Chromium."""
import signal

from postgres import Server
from web import Web

pytest_plugins = ["browser"]

JOBS = ("left", "right")
PLAN = "".join(f'{job}: at 2095-01-01 do "echo begun; sleep 600" timeout 1 h\n' for job in JOBS)


def test_every_nodes_runs_are_followed_and_stopped_and_a_lost_database_is_shown(page, sched):
    with Server() as database:
        other = Web(sched, PLAN, "--zone", "Europe/Paris", "--state", database.url)
        page.open(PLAN, "", "--state", database.url)
        sched.wait_until(lambda: [node["jobs"] for node in other.ask("status")["nodes"]] == [1, 1])
        page.shows("#health.ok", "2 jobs · 2 nodes")
        for job in JOBS:
            page.go(f"job={job}")
            page.shows("#job h2, #job samp", job, 'shell "echo begun; sleep 600"', "timeout 1 hour")
            other.ask("trigger", job=job)
            page.click_anew('[data-order="trigger"]')
            page.says(".activity", f"{job}:1", "1 run waiting")
            page.click(".activity a")
            page.shows("#run pre", "begun")
            page.click('#run [data-order="stop"]')
            page.shows("#run header", f"{job}:1 stopped")
            other.ask("stop", job=job)
        assert len({run["node"] for run in other.lines("history")[:-1] if run["started"]}) == 2

        # A click for a job of a frozen node is given up, and does not fire when that node wakes.
        (job,) = [job for job in JOBS if f"{job}:1 " in other.process.err]
        page.go(f"job={job}")
        page.shows("#job h2", job)
        other.process.send_signal(signal.SIGSTOP)
        page.click_anew('[data-order="trigger"]')
        page.says("#toast", "nothing was done")
        page.says("#alarm", "does not answer; its jobs wait")
        other.process.send_signal(signal.SIGCONT)
        page.find("#health.ok")
        assert len(other.lines("history", job=job)[:-1]) == 2

        database.control("stop")
        page.says("#alarm", "the store fails")
        page.find("#health.failed")
        database.control("start")
        page.find("#health.ok")
        assert [node.process.stop() for node in (other, page.web)] == [0, 0]
