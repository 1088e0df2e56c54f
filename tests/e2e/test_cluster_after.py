"""Jobs that wait for jobs that other nodes own."""
from collections import Counter

from test_cluster import cluster, server  # noqa: F401
from test_on_call import job, outcomes, records

# A run leaves a mark with its upstreams' results, and goes on while there is a file named after its job.
STEP = """\
#!/bin/sh
echo "$SCHED_JOB $SCHED_DUE $*" >> marks
while [ -e "hold-$SCHED_JOB" ]; do sleep 0.02; done
echo "$SCHED_RUN"
"""
DIAMOND = """\
top: every 500 ms do t: %step
left: after top do l: %step :t
right: after top do r: %step :t
join: after [left right] do %step :l :r
spare: every year do prin
other: every year do prin
"""


def test_a_node_is_killed_in_the_middle_of_a_diamond(cluster):  # noqa: F811
    sched = cluster.sched
    sched.write("step", STEP, executable=True)
    nodes = cluster.start_three(DIAMOND)
    jobs = ("top", "left", "right", "join")

    def ran(name):
        return [run for run in records(cluster, name, "-n", 1000) if run["outcome"] == "ok"]

    def owners():
        return {run["node"] for name in jobs for run in ran(name)[-1:]}
    sched.wait_until(lambda: ran("join") and len(owners()) > 1)

    hold = sched.write("hold-left", "")
    held = sched.wait_until(lambda: [run for run in job(cluster, "left")["runs"] if run["elapsed"] > 0.6])[0]
    cluster.kill(next(node for node in nodes if held["node"].endswith(f":{node.pid}")))
    hold.unlink()

    def of_that_time(name):
        return [run for run in records(cluster, name, "-n", 1000) if run["due"] == held["due"]]
    [skip] = sched.wait_until(lambda: of_that_time("join"))
    assert (skip["cause"], skip["detail"]) == ("upstream", f"{held['run']} ended as interrupted")
    sched.wait_until(lambda: ran("join")[-1]["due"] > held["due"])

    cluster("rerun", of_that_time("top")[0]["run"], "--wait")
    sched.wait_until(lambda: [run["outcome"] for run in of_that_time("join")] == ["skipped", "ok"])
    cluster.stop()

    marks = [line.split() for line in (sched.folder / "marks").read_text().splitlines()]
    runs = {run["run"]: run for name in jobs for run in records(cluster, name, "-n", 1000)}
    repeated = {name for (name, _), count in Counter((name, due) for name, due, *_ in marks).items() if count > 1}
    assert repeated <= {"top", "left", "right"} and len(marks) - len({tuple(mark[:2]) for mark in marks}) <= 3
    for name, _, *inputs in marks:
        assert all(runs[run]["outcome"] == "ok" for run in inputs)
        assert len({runs[run]["due"] for run in inputs}) == (0 if name == "top" else 1)
    assert "running" not in outcomes(cluster, "join")
