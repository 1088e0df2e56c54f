"""An operator's commands from a machine that has only the cluster's URL."""
import os

from test_cluster import cluster, server  # noqa: F401
from test_on_call import ECHOES, HANGS, LOUD, SHOWS, check_output_cap, feed, hung_pids, job, outcomes, records
from test_processes import living


def start_two(nodes, plan, *options):
    nodes.sched.write("hangs", HANGS, executable=True)
    nodes.sched.write("plan.sched", plan)
    started = [nodes.start("plan.sched", "--stay", "--grace", "10ms", *options, lease=30) for _ in range(2)]
    nodes.wait_for_spread(started, plan.count("\n"))
    return started


def test_a_run_is_watched_stopped_and_run_again(cluster):  # noqa: F811
    sched = cluster.sched
    os.mkfifo(sched.folder / "feed")
    start_two(cluster, f"a: every year do %hangs\nb: every year do {ECHOES}\nc: every year {SHOWS}\n"
                       "d: every 50 ms do prin\n")
    for name in "aab":
        cluster("trigger", name)
    follower = sched.start("logs", "b", "-f", "--state", cluster.url, env={"XDG_STATE_HOME": str(sched.home)})
    pids = hung_pids(sched)
    sched.wait_until(lambda: cluster("logs", "a").stdout == "begun\n")
    listed = job(cluster, "a")
    assert (listed["runs"][0]["step"], listed["waits_for"]) == ("%hangs", "previous-run")
    assert cluster("stop", "a").lines == ["a:1 stopped", "a:2 stopped"]
    assert living(pids) == []

    sched.wait_until(lambda: follower.out == "ready\n")
    feed(sched, "one\nend")
    assert follower.wait(20) == 0 and follower.out == "ready\none\n"

    cluster("trigger", "c", "--wait", "--due", "2026-03-01", "--with", "who=Ada")
    cluster("rerun", "c:1", "--wait")
    assert cluster("logs", "c").stdout == 2 * "2026-03-01T00:00:00+00:00 Ada\n"
    assert cluster("stats", "c", "--json").objects[0]["runs"] == 2

    assert len(cluster("pause", "--all", "--for", "500ms").lines) == 4
    sched.wait_until(lambda: "paused" in [run["cause"] for run in records(cluster, "d", "-n", 1000)])


def test_a_run_outlasts_an_edit_within_reach_and_a_pause_outlasts_its_node(cluster):  # noqa: F811
    sched = cluster.sched
    plan = 'a: every year do wait 1 h\nb: every year do wait 1 h\nc: every year do %hangs\nevery day do print "x"\n'
    first, second = start_two(cluster, plan)
    for name in "abc":
        cluster("trigger", name)
    cluster("pause", "--all", "--until", "2099-01-01")
    sched.write("plan.sched", 'a: every 2 years do wait 1 h\nc: every year do %hangs\nevery 2 days do print "x"\n')
    sched.wait_until(lambda: "reloaded" in first.err and "reloaded" in second.err)
    assert cluster("stop", "a").lines == ["a:1 stopped"]
    assert cluster("stop", "b:1").lines == ["b:1 stopped"]

    sched.wait_until(lambda: cluster("logs", "c").stdout == "begun\n")
    cluster.kill(first if records(cluster, "c")[0]["node"].endswith(f":{first.pid}") else second)
    sched.wait_until(lambda: outcomes(cluster, "c") == ["interrupted"])
    assert cluster("logs", "c").stdout == "begun\n"
    assert [each["paused_until"] for each in cluster("list", "--json").objects] == 3 * ["2099-01-01T00:00:00+00:00"]


def test_all_output_has_one_cap(cluster):  # noqa: F811
    cluster.sched.write("plan.sched", LOUD)
    assert cluster.start("plan.sched", "--max-output", "1MiB", "--max-running", 1, lease=30).wait(60) == 1
    check_output_cap(cluster, 1 << 20)
