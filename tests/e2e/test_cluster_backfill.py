"""Backfills and pools on three real nodes, and a node whose database is slow."""
import subprocess
from collections import Counter

from test_backfill import SPAN, WORK, noted
from test_cluster import cluster, server  # noqa: F401


def test_a_node_dies_in_the_middle_of_a_backfill(cluster):  # noqa: F811
    sched = cluster.sched
    sched.write("work.sh", WORK, executable=True)
    jobs = "".join(f"{job}: every day at 03:00 do %work.sh uses db\n" for job in "abc")
    sched.write("plan.sched", "pool db 2\n" + jobs)
    nodes = [cluster.start() for _ in range(3)]
    sched.wait_until(lambda: sorted(cluster.shares().values()) == [1, 1, 1])
    hold = sched.write("hold", "")
    for job in "abc":
        cluster("backfill", job, *SPAN, "--parallel", 2)
    sched.wait_until(lambda: noted(sched))
    hold.unlink()
    sched.wait_until(lambda: len(noted(sched, "end")) >= 4)
    hold.touch()

    def going():
        return [run for job in cluster("list", "--json").objects for run in job["runs"]]
    sched.wait_until(lambda: 0 < len(going()) == len(noted(sched, "start")) - len(noted(sched, "end")))
    pid = int(going()[0]["node"].split(":")[1])
    cluster.kill(next(node for node in nodes if node.pid == pid))
    sched.wait_until(lambda: pid not in cluster.shares())
    hold.unlink()
    sched.wait_until(lambda: all(item["state"] == "done" for item in cluster("backfill", "--status", "--json").objects))

    records = [record for record in cluster.history() if record["cause"] == "backfill"]
    assert Counter(Counter((record["job"], record["due"]) for record in records).values()) == {1: 21}
    lost = {(record["job"], record["due"]) for record in records if record["outcome"] != "ok"}
    assert 1 <= len(lost) <= 2 and len({record["node"] for record in records}) > 1
    assert max(Counter((job, due) for _, job, due, _ in noted(sched, "start")).values()) == 1
    # A killed run notes no end. It was gone by the time that its place was taken, if anybody could take it.
    running = set()
    for kind, job, due, _ in noted(sched):
        if kind == "start" and (job, due) not in lost:
            running.add((job, due))
        running -= {(job, due)} if kind == "end" else set()
        assert len(running) <= 2
    assert cluster("backfill", min(lost)[0], *SPAN, "--wait").lines[-1].endswith("ok")


def test_a_backfill_carries_on_across_nodes(cluster):  # noqa: F811
    jobs = "a: every minute do wait 1 ms\nb: after a do wait 1 ms uses db\nc: after [a b] do wait 1 ms uses db\n"
    cluster.sched.write("plan.sched", "pool db 1\n" + jobs)
    for _ in range(3):
        cluster.start()
    cluster.sched.wait_until(lambda: sorted(cluster.shares().values()) == [1, 1, 1])
    done = cluster("backfill", "a", "--from", "2020-03-01 00:00", "--until", "2020-03-01 00:09", "--wait").lines
    assert [line for line in done if "done" in line] == [f"{job}: done, 10 of 10 ok" for job in "abc"]
    cluster("backfill", "a", *SPAN)
    stopped = cluster("backfill", "a", "--stop", "--json").objects
    assert [(item["job"], item["state"]) for item in stopped] == [(job, "stopped") for job in "abc"]


def test_the_skips_behind_a_slow_commit_make_one_record(cluster):  # noqa: F811
    cluster.sched.write("plan.sched", "a: every 50 ms do wait 1 ms\n")
    cluster.start(lease=30)
    cluster.sched.wait_until(lambda: list(cluster.shares().values()) == [1])
    schema = cluster.url.split("=")[-1]
    subprocess.run(["psql", "-X", "-v", "ON_ERROR_STOP=1", cluster.server.url], check=True, text=True, input=f"""
        CREATE FUNCTION {schema}.dawdle() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN PERFORM pg_sleep(0.3); RETURN NULL; END';
        CREATE TRIGGER dawdle BEFORE UPDATE ON {schema}.sched_progress EXECUTE FUNCTION {schema}.dawdle()""")
    cluster.sched.wait_until(lambda: any(run["cause"] == "overlap" and run["count"] > 3 for run in cluster.history()))
