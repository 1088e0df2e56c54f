"""A node's processes end with its lease, and are given none of its credentials."""
import signal
import time

from test_cluster import cluster, server  # noqa: F401
from test_processes import WAYS, await_pids, living, write_escapes


def start_owner_and_spare(nodes, lease):
    write_escapes(nodes.sched)
    nodes.sched.write("plan.sched", "a: every 100 ms do %escapes\n")
    owner = nodes.start("plan.sched", "--grace", "10ms", lease=lease)
    pids = await_pids(nodes.sched, WAYS)
    nodes.start("plan.sched", "--grace", "10ms", lease=lease)
    nodes.sched.wait_until(lambda: len(nodes.shares()) == 2)
    return owner, pids


def test_a_killed_nodes_job_moves_without_waiting_for_its_lease(cluster):  # noqa: F811
    owner, pids = start_owner_and_spare(cluster, lease=600)
    killed = time.monotonic()
    cluster.kill(owner)
    await_pids(cluster.sched, 2 * WAYS)
    print(f"moved after {time.monotonic() - killed:.2f} s")
    assert living(pids) == []
    assert not (cluster.sched.folder / "overlaps").exists()


def test_a_frozen_nodes_processes_end_before_its_job_moves(cluster):  # noqa: F811
    owner, pids = start_owner_and_spare(cluster, lease=3)
    owner.send_signal(signal.SIGSTOP)
    await_pids(cluster.sched, 2 * WAYS)
    assert living(pids) == []
    assert not (cluster.sched.folder / "overlaps").exists()
    owner.send_signal(signal.SIGCONT)
    cluster.sched.wait_until(lambda: '"outcome":"interrupted"' in owner.err)
    assert [run["outcome"] for run in cluster.history("a") if run["started"]] == ["interrupted", "running"]


def test_jobs_do_not_inherit_the_stores_credentials(cluster):  # noqa: F811
    url = cluster.url  # It holds the password.
    show = 'do "echo [$PGPASSWORD] [$PGPASSFILE] [$STATE] [$PGAPPNAME]"'
    cluster.sched.write("p.sched", f'a: at startup {show}\nenv PGPASSWORD "own"\nb: at startup {show}\n')
    env = {"PGPASSWORD": "hidden", "PGPASSFILE": "/hidden", "STATE": url, "PGAPPNAME": "kept"}
    result = cluster.sched("run", "p.sched", "--state", url, env=env, status=0)
    assert sorted(result.lines) == ["a: [] [] [] [kept]", "b: [own] [] [] [kept]"]
