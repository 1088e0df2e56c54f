"""Three real nodes on a real PostgreSQL server, through each way that a machine can fail."""
import glob
import json
import os
import signal
import time
import uuid
from collections import Counter, defaultdict
from datetime import datetime

import pytest

from postgres import Proxy, Server
from test_processes import guard_of

# Most leave a line in their node's log. A few leave one in a file, which no SIGKILL can hold back.
MARK = 'shell "echo $SCHED_JOB $SCHED_DUE >> marks"'
JOBS = 1000


def thousand_jobs(rule_of=lambda index: "every 1 s"):
    return "".join(f"j{n}: {rule_of(n)} do {MARK if n % 50 == 0 else 'wait 1 ms'}\n" for n in range(JOBS))


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def events(node):
    """Of the log's whole lines."""
    return [json.loads(line) for line in node.err.split("\n")[:-1]]


def starts(node, job=None):
    return [event for event in events(node) if event["event"] == "started" and job in (None, event["job"])]


class Cluster:
    def __init__(self, sched, server):
        self.sched = sched
        self.server = server
        self.url = f"{server.url}?schema=s{uuid.uuid4().hex}"
        self.nodes = []
        self.killed = set()

    def start(self, plan="plan.sched", *options, lease=3, port=None, env=None):
        url = self.url.replace(f":{self.server.port}/", f":{port or self.server.port}/")
        url += f"&lease={lease}" if lease else ""
        self.nodes.append(self.sched.start("run", plan, "--state", url, "--json", *options, env=env))
        return self.nodes[-1]

    def start_three(self, plan, **options):
        self.sched.write("plan.sched", plan)
        nodes = [self.start(**options) for _ in range(3)]
        self.wait_for_spread(nodes, plan.count("\n"))
        return nodes

    def __call__(self, *arguments, status=0):
        """A command on a machine that has only the URL."""
        return self.sched(*arguments, "--state", self.url, status=status,
                          env={"XDG_STATE_HOME": str(self.sched.private / "elsewhere")})

    def shares(self):
        """The number of jobs of each process."""
        found = self("status", "--json", status=None).objects
        return {int(node["node"].split(":")[1]): node["jobs"] for node in (found[0].get("nodes", []) if found else [])}

    def wait_for_spread(self, nodes, jobs=JOBS):
        def spread():
            time.sleep(0.1)
            shares = self.shares()
            return (set(shares) == {node.pid for node in nodes} and sum(shares.values()) == jobs
                    and min(shares.values()) >= int(0.85 * jobs / len(nodes)))
        self.sched.wait_until(spread, timeout=40)

    def history(self, *job):
        return self("history", *job, "--json", "-n", 1000 * JOBS).objects

    def wait_for_every_job(self, lag=0):
        """Until each job has run an occurrence that is due after now. Returns those runs' latest start."""
        now = time.time() - lag

        def all_ran():
            time.sleep(0.5)
            first = {}
            for record in self("history", "--json", "-n", 4 * JOBS).objects:
                if record["outcome"] == "ok" and seconds(record["due"]) > now:
                    first.setdefault(record["job"], seconds(record["started"]))
            return len(first) >= JOBS and max(first.values())
        return self.sched.wait_until(all_ran, timeout=40)

    def kill(self, node):
        node.kill()
        node.wait()
        self.killed.add(node.pid)

    def stop(self):
        living = [node for node in self.nodes if node.poll() is None]
        for node in living:
            node.terminate()
        assert [node.wait(40) for node in living] == [0] * len(living)

    def audit(self, edited=()):
        """Stops the nodes. Nothing ran twice, and each occurrence is in just one record. Returns those by job."""
        self.stop()
        logged = Counter((event["job"], event["due"]) for node in self.nodes for event in starts(node))
        marked = Counter((job, seconds(due)) for job, due in map(str.split, open(self.sched.folder / "marks")))
        assert [key for runs in (logged, marked) for key, count in runs.items() if count > 1] == []

        by_job = defaultdict(list)
        begun = set()
        for record in self.history():
            job, due, outcome = record["job"], record["due"], record["outcome"]
            by_job[job].append(record)
            assert outcome in ("ok", "interrupted", "missed", "skipped"), record
            if outcome in ("ok", "interrupted"):
                begun.add((job, seconds(due)))
            if outcome == "ok":
                assert (job, due) in logged or int(record["node"].split(":")[1]) in self.killed, record
                assert (job, seconds(due)) in marked or int(job[1:]) % 50 != 0, record
        assert {(job, seconds(due)) for job, due in logged} | set(marked) <= begun

        assert len(by_job) == JOBS
        for job, records in by_job.items():
            assert [record["run"] for record in records] == [f"{job}:{n + 1}" for n in range(len(records))]
            if job not in edited:
                assert_tiles(records, 1)
        assert not any(self.server.password in node.err for node in self.nodes)
        return by_job


def assert_tiles(records, period):
    """The records cover every occurrence from the first to the last, once."""
    expected = seconds(records[0]["due"])
    for record in records:
        assert seconds(record["due"]) == expected, records
        expected += period * record["count"]
        assert seconds(record["last_due"] or record["due"]) == expected - period, record


def outcomes(by_job):
    return Counter(record["outcome"] for records in by_job.values() for record in records)


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def cluster(sched, server):
    if "built without PostgreSQL" in sched("list", "--state", server.url).stderr:
        pytest.skip("built without PostgreSQL")
    return Cluster(sched, server)


def test_a_killed_nodes_jobs_go_on_within_15_seconds(cluster):
    nodes = cluster.start_three(thousand_jobs(), lease=None)
    cluster.wait_for_every_job()
    assert all(starts(node) for node in nodes)
    time.sleep(1.015 - time.time() % 1)  # In the thick of a tick.
    # As when a machine dies: no guard is left to end the lease.
    nodes[0].send_signal(signal.SIGSTOP)
    os.kill(guard_of(nodes[0]), signal.SIGKILL)
    cluster.kill(nodes[0])
    died = time.time()
    assert cluster.wait_for_every_job() - died < 15
    cluster.wait_for_spread(nodes[1:])
    assert outcomes(cluster.audit())["missed"] >= 280


def test_a_node_frozen_past_its_lease_repeats_nothing_when_it_wakes(cluster):
    nodes = cluster.start_three(thousand_jobs())
    for node, into_tick in zip(nodes, (0.003, 0.015)):
        time.sleep(1 + into_tick - time.time() % 1)
        node.send_signal(signal.SIGSTOP)
        cluster.wait_for_spread([other for other in nodes if other is not node])
        cluster.wait_for_every_job()
        node.send_signal(signal.SIGCONT)
        cluster.wait_for_spread(nodes)
        assert "could not renew its lease" in node.err
    cluster.wait_for_every_job()
    cluster.audit()


def test_a_node_that_is_cut_off_leaves_its_jobs_and_comes_back(cluster):
    cluster.sched.write("plan.sched", thousand_jobs())
    with Proxy(cluster.server.port) as proxy:
        nodes = [cluster.start(port=proxy.port), cluster.start(), cluster.start()]
        cluster.wait_for_spread(nodes)
        time.sleep(1.005 - time.time() % 1)
        proxy.flowing.clear()
        cut = time.time()
        cluster.wait_for_spread(nodes[1:])
        cluster.wait_for_every_job()
        cluster.sched.wait_until(lambda: "the store is failing" in nodes[0].err)
        assert [event for event in starts(nodes[0]) if seconds(event["due"]) > cut] == []
        proxy.flowing.set()
        cluster.wait_for_spread(nodes)
        cluster.wait_for_every_job()
        cluster.audit()


def test_a_node_that_is_cut_off_kills_its_run_before_another_starts_one(cluster):
    cluster.sched.write("plan.sched", 'long: every 1 s do shell "flock -n lock sleep 600 || touch overlapped"\n')
    with Proxy(cluster.server.port) as proxy:
        first = cluster.start(port=proxy.port)
        cluster.sched.wait_until(lambda: starts(first))
        second = cluster.start()
        cluster.wait_for_spread([first, second], 1)
        proxy.flowing.clear()
        cluster.sched.wait_until(lambda: starts(second))
        cluster.sched.wait_until(lambda: cluster.history()[-1]["outcome"] == "skipped")
        proxy.flowing.set()
    runs = [record["outcome"] for record in cluster.history() if record["started"]]
    assert runs == ["interrupted", "running"]
    assert not (cluster.sched.folder / "overlapped").exists()


def test_the_database_restarts_and_crashes(cluster):
    nodes = cluster.start_three(thousand_jobs())
    cluster.server.control("restart", "-m", "fast")
    cluster.wait_for_every_job()

    time.sleep(1 - time.time() % 1)
    cluster.server.control("stop", "-m", "immediate")
    try:
        nodes.append(cluster.start())
        assert cluster("status", status=None).returncode == 1
        cluster.sched.wait_until(lambda: all("could not renew its lease" in node.err for node in nodes[:3]))
    finally:
        cluster.server.control("start")
    cluster.wait_for_spread(nodes)
    cluster.wait_for_every_job()
    assert "could not renew" not in nodes[3].err
    assert all("the store is failing" in node.err and "the store works again" in node.err for node in nodes)
    assert outcomes(cluster.audit())["missed"] >= JOBS


def test_clocks_30_seconds_apart(cluster):
    def clock(offset):
        library = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0]
        return {"LD_PRELOAD": library, "FAKETIME": offset, "DONT_FAKE_MONOTONIC": "1",
                "ASAN_OPTIONS": "verify_asan_link_order=0"}

    cluster.sched.write("plan.sched", thousand_jobs())
    slow = cluster.start(env=clock("-15s"))
    cluster.sched.wait_until(lambda: starts(slow))
    fast = cluster.start(env=clock("+15s"))
    nodes = [slow, fast, cluster.start()]
    cluster.wait_for_spread(nodes)
    cluster.sched.wait_until(lambda: len(starts(fast)) > JOBS)
    assert seconds(starts(fast)[-1]["due"]) - seconds(starts(slow)[-1]["due"]) == pytest.approx(30, abs=5)

    # Its jobs go to nodes for which their last runs are still to come, and then to another that is ahead.
    cluster.kill(fast)
    cluster.wait_for_spread([slow, nodes[2]])
    time.sleep(1.5)
    again = cluster.start(env=clock("+15s"))
    cluster.wait_for_spread([slow, nodes[2], again])
    cluster.sched.wait_until(lambda: len(starts(again)) > JOBS / 2)
    assert not any("could not renew" in node.err for node in nodes)
    cluster.audit()


def test_a_rolling_update_that_changes_a_rule(cluster):
    old = cluster.start_three(thousand_jobs())
    cluster.wait_for_every_job()
    cluster.sched.write("new.sched", thousand_jobs(lambda index: "every 2 s" if index < 600 else "every 1 s"))
    edited = {f"j{index}" for index in range(600)}
    new = []
    for node in old:
        node.terminate()
        assert node.wait(20) == 0
        new.append(cluster.start("new.sched"))
        if len(new) == 1:
            cluster.sched.wait_until(lambda: starts(new[0]))
            switched = time.time()
        cluster.wait_for_every_job()
    cluster.wait_for_spread(new)

    by_job = cluster.audit(edited)
    assert [event for node in old for event in starts(node)
            if event["job"] in edited and seconds(event["due"]) > switched] == []
    names = {str(node.pid) for node in new}
    for job in edited:
        after = [record for record in by_job[job] if record["node"].split(":")[1] in names]
        before = by_job[job][:-len(after)]
        assert_tiles(before, 1)
        assert_tiles(after, 2)
        assert seconds(after[0]["due"]) % 2 == 0
        assert 0 < seconds(after[0]["due"]) - seconds(before[-1]["last_due"] or before[-1]["due"]) <= 3


def test_counts_and_overlap_hold_as_jobs_move_and_all_nodes_end_together(cluster):
    counted = "".join(f"c{index}: every 100 ms 40 times do {MARK}\n" for index in range(6))
    alone = "".join(f'a{index}: every 100 ms 12 times do shell "flock -n lock{index} sleep 0.25 || touch overlapped"\n'
                    for index in range(6))
    nodes = cluster.start_three(counted + alone, lease=10)
    nodes[0].terminate()
    cluster.start()
    assert [node.wait(30) for node in cluster.nodes] == [0] * 4

    marks = (cluster.sched.folder / "marks").read_text().splitlines()
    assert Counter(line.split()[0] for line in set(marks)) == {f"c{index}": 40 for index in range(6)}
    assert len(marks) == 240
    assert not (cluster.sched.folder / "overlapped").exists()
    runs = [record for record in cluster.history() if record["outcome"] == "ok"]
    assert (len(runs), len({record["node"] for record in runs})) == (240 + 72, 4)
    assert {job["state"] for job in cluster("list", "--json").objects} == {"finished"}
    assert "nothing is left to run" in cluster("run", "plan.sched").stderr


def test_jobs_that_are_never_idle_are_spread_too_and_take_commands_meanwhile(cluster):
    cluster.sched.write("plan.sched", "".join(f"j{n}: every 50 ms do wait 300 ms overlap queue\n" for n in range(12)))
    first = cluster.start(lease=10)
    cluster.sched.wait_until(lambda: starts(first))
    second = cluster.start(lease=10)
    for index in range(12):
        cluster("resume", f"j{index}")
    cluster.wait_for_spread([first, second], 12)
    cluster.sched.wait_until(lambda: starts(second))
    cluster.stop()
    for index in range(12):
        runs = [record for record in cluster.history(f"j{index}") if record["started"]]
        assert all(before["ended"] <= after["started"] for before, after in zip(runs, runs[1:]))


def test_every_command_works_from_any_machine(cluster):
    names = [f"tick{index}" for index in range(6)]
    plan = "".join(f'{name}: every 200 ms do print "{name} ran"\n' for name in names)
    nodes = cluster.start_three(plan + 'bad: every year do fail "no tape"\n', lease=10)
    wait_until = cluster.sched.wait_until

    def states():
        return {job["job"]: job["state"] for job in cluster("list", "--json").objects}

    assert all(f":{node.pid}" in cluster("status").stdout for node in nodes)
    for name in names:
        cluster("pause", name)
    triggered = [cluster("trigger", name, "--wait", "--json").objects[0]["run"] for name in names]
    assert [cluster("logs", run).stdout for run in triggered] == [f"{name} ran\n" for name in names]
    assert len({cluster.history(name)[-1]["node"] for name in names}) > 1
    assert "no tape" in "".join(cluster("trigger", "bad", "--wait", "--json", status=1).lines)
    cluster("status", "--jobs", status=1)
    cluster("pause", "nothing", status=2)
    cluster("remove", "tick0", status=2)

    text = "it's $(not) run\n"
    cluster("add", 'note: every 200 ms do shell "printf %s \\"$SCHED_PARAM_TEXT\\""', "--with", f"text={text}")
    cluster("add", 'note: daily do print "x"', status=2)
    cluster("add", "other: every tusday do print 1", status=2)
    wait_until(lambda: text in cluster("logs", "note").stdout)

    # Pauses and added jobs outlast every node that knew of them.
    cluster.stop()
    cluster("status", status=1)
    cluster("resume", "tick0", status=1)
    nodes = [cluster.start(lease=10) for _ in range(2)]
    cluster.wait_for_spread(nodes, 8)
    wait_until(lambda: any(starts(node, "note") for node in nodes))
    assert [states()[name] for name in names] == ["paused"] * 6
    assert [event for node in nodes for event in starts(node) if event["job"] in names] == []

    cluster("resume", "tick3")
    wait_until(lambda: any(starts(node, "tick3") for node in nodes))
    pause, = (record for record in cluster.history("tick3") if record["cause"] == "paused" and record["count"] > 1)
    assert cluster("why", "tick3", pause["last_due"], "--json").objects[0]["verdict"] == "paused"

    for word in ("first", "second", "third"):
        cluster("add", f'note: every 200 ms do print "{word}"', "--replace")
        wait_until(lambda: word in cluster("logs", "note").stdout)
    cluster("remove", "note")
    assert "note" not in states()
    cluster("remove", "note", status=1)


def test_jobs_plan_trigger_and_cancel_each_other_across_nodes(cluster):
    targets = "".join(f'target{index}: every year do shell "touch hit{index}"\n' for index in range(6))
    steps = " ".join(f'trigger "target{index}"' for index in range(6))
    cluster.start_three(targets + f'all: every year do [{steps} cancel "later" plan "soon: in 10 ms do print 1"]\n',
                        lease=10)
    cluster("add", "later: in 1 h do print 1")
    cluster("trigger", "all", "--wait")
    cluster.sched.wait_until(lambda: len(list(cluster.sched.folder.glob("hit*"))) == 6)
    cluster.sched.wait_until(lambda: [record["outcome"] for record in cluster.history("soon")] == ["ok"])
    assert "later" not in cluster("list").stdout


def test_a_saved_plan_reaches_every_node(cluster):
    def plan(rule, count):
        return "".join(f"j{index}: {rule} do {MARK}\n" for index in range(count))

    nodes = cluster.start_three(plan("every 200 ms", 9), lease=10)
    cluster.sched.write("plan.sched", plan("every 250 ms", 6))
    cluster.wait_for_spread(nodes, 6)
    assert [job["schedule"] for job in cluster("list", "--json").objects] == ["every 250 ms"] * 6
    cluster.sched.wait_until(
        lambda: len({event["job"] for node in nodes for event in starts(node) if ".750" in event["due"]}) == 6)
    cluster.stop()
    marks = (cluster.sched.folder / "marks").read_text().splitlines()
    assert len(marks) == len(set(marks))


def test_a_refused_login_is_an_error_that_shows_no_password(cluster):
    url = cluster.server.url.replace(cluster.server.password, "hunter2")
    cause = f'cannot use {url.replace(":hunter2", "")}: password authentication failed for user "sched"'
    for command, status in ((("run", "-e", "daily do print 1"), 2), (("list",), 1)):
        result = cluster.sched(*command, "--state", url, status=status)
        assert cause in result.stderr
        assert "hunter2" not in result.stderr
