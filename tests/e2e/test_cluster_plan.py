"""A schema holds one plan with one default zone, on whichever of its servers answers."""
import os
import socket
import uuid

import pytest

from postgres import Server

PLAN = 'backup: every day at 3am do [print "backup"]\nreport: every day at 9am do [print "report"]\n'


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def url(server):
    return f"{server.url}?schema=s{uuid.uuid4().hex}"


def join(sched, url, *arguments, **options):
    node = sched.start("run", *arguments, "--state", url, **options)

    def listed():
        status = sched("status", "--json", "--state", url).objects[0]
        return any(each["node"].endswith(f":{node.pid}") for each in status.get("nodes", [])) and sched(
            "list", "--state", url).returncode == 0 and status["jobs"] > 0
    sched.wait_until(listed)
    return node


def jobs(sched, url):
    return {job["job"]: job["zone"] for job in sched("list", "--json", "--state", url, status=0).objects}


def test_a_second_plan_is_refused_unless_it_is_to_replace_the_first(sched, url):
    sched.write("one/jobs.sched", PLAN)
    sched.write("two/jobs.sched", 'other: every day do [print "other"]\n')
    first = join(sched, url, "one/jobs.sched")
    refusal = sched("run", "two/jobs.sched", "--state", url, status=2).stderr
    assert "holds another plan" in refusal and "one/jobs.sched" in refusal and "--replace-plan" in refusal
    assert set(jobs(sched, url)) == {"backup", "report"}
    assert len(sched("status", "--json", "--state", url, status=0).objects[0]["nodes"]) == 1

    first.stop()
    join(sched, url, "two/jobs.sched", "--replace-plan")
    sched.wait_until(lambda: set(jobs(sched, url)) == {"other"})
    sched("run", "one/jobs.sched", "--state", url, status=2)


def test_a_plan_is_known_by_its_jobs_or_by_its_path(sched, url):
    sched.write("one/jobs.sched", PLAN)
    sched.write("elsewhere/plan.sched", PLAN.replace("report:", "summary:"))
    join(sched, url, "one/jobs.sched").stop()
    second = join(sched, url, "elsewhere/plan.sched")
    sched.wait_until(lambda: set(jobs(sched, url)) == {"backup", "summary"})
    second.stop()
    sched.write("one/jobs.sched", 'rewritten: every day do [print "new"]\n')
    join(sched, url, "one/jobs.sched")
    sched.wait_until(lambda: set(jobs(sched, url)) == {"rewritten"})


def test_nodes_share_the_first_ones_zone(sched, url):
    sched.write("jobs.sched", PLAN)
    first = join(sched, url, "jobs.sched", env={"TZ": "Europe/Paris"})
    visitor = join(sched, url, "jobs.sched", env={"TZ": "Asia/Tokyo"})
    assert "the cluster's, Europe/Paris" in visitor.err
    visitor.stop()
    assert set(jobs(sched, url).values()) == {"Europe/Paris"}
    sched("trigger", "report", "--wait", "--state", url, status=0)
    assert "is Europe/Paris" in sched("run", "jobs.sched", "--state", url, "--zone", "Asia/Tokyo", status=2).stderr
    first.stop()
    join(sched, url, "jobs.sched", "--zone", "Asia/Tokyo")
    sched.wait_until(lambda: set(jobs(sched, url).values()) == {"Asia/Tokyo"})


def test_a_job_that_no_node_can_run_is_loud(sched, url):
    sched.write("old.sched", PLAN)
    sched.write("new.sched", PLAN.replace("3am", "4am"))
    old = join(sched, url, "old.sched")
    new = join(sched, url, "new.sched")
    sched.wait_until(lambda: "4" in sched("list", "backup", "--json", "--state", url).objects[0]["schedule"])
    sched("status", "--state", url, status=0)
    new.stop()
    sched.wait_until(lambda: "no node can run 'backup'" in old.err)
    assert "stranded   backup" in sched("status", "--state", url, status=1).stdout
    sched.write("old.sched", PLAN.replace("3am", "4am"))
    sched.wait_until(lambda: sched("status", "--state", url).returncode == 0)


def test_a_host_that_accepts_and_says_nothing_is_passed_over(sched, server, url):
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        both = url.replace("@", f"@127.0.0.1:{frozen.getsockname()[1]},", 1)
        assert sched("run", "-e", 'in 10 ms do [print "ran"]', "--state", both, status=0).stdout == "ran\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_cluster_knows_each_jobs_user(sched, url):
    sched.write("p.sched", PLAN + 'user nobody\nfolder "/"\n'
                'mine: manual do try trigger "backup" >> try trigger "report" >> plan {added: daily do "id -un"}\n')
    nodes = [sched.start("run", "p.sched", "--state", url) for _ in range(2)]
    sched.wait_until(lambda: len(sched("status", "--json", "--state", url).objects[0].get("nodes", [])) == 2)
    sched.wait_until(lambda: sched("trigger", "mine", "--wait", "--state", url).returncode == 0)
    assert sched("logs", "mine", "--json", "--state", url).stdout.count("is a job of another user") == 2
    assert {job["job"]: job.get("user") for job in sched("list", "--json", "--state", url).objects} == {
        "backup": None, "report": None, "mine": "nobody", "added": "nobody"}
    sched("trigger", "added", "--wait", "--state", url, status=0)
    sched.wait_until(lambda: any("added: nobody" in node.out for node in nodes))


def test_another_node_reruns_what_waited_to_retry_at_a_stop(sched, url):
    sched.write("p.sched", "a: in 10 ms do {test -e up && echo done} retry 1 after 1 h\n")
    first = sched.start("run", "p.sched", "--state", url, "--grace", "10ms")
    sched.wait_until(lambda: "will try again" in first.err)
    second = sched.start("run", "p.sched", "--state", url, "--stay")
    sched.write("up", "")
    first.stop()
    sched.wait_until(lambda: "done" in second.out)
    assert sched("history", "--json", "--state", url).objects[0]["outcome"] == "interrupted"


def test_an_added_job_moves_on_from_a_node_that_lacks_its_function(sched, url):
    whole = PLAN + 'greet: does [print "hello"]\n'
    for name in ("old.sched", "new.sched"):
        sched.write(name, whole)
    first = sched.start("run", "new.sched", "--state", url)
    sched.wait_until(lambda: sched("status", "--state", url).returncode == 0)
    names = [f"a{number}" for number in range(8)]
    for name in names:
        sched("add", f"{name}: manual do greet", "--state", url, status=0)
    sched.write("old.sched", PLAN)
    old = sched.start("run", "old.sched", "--state", url)
    sched.wait_until(lambda: "cannot run here" in old.err)
    for name in names:
        sched.wait_until(lambda: sched("trigger", name, "--wait", "--state", url).returncode == 0)
    sched.wait_until(lambda: first.out.count("hello") == len(names))

    # With no other node left, it keeps them, and they can still be removed.
    first.stop()
    sched.wait_until(lambda: sched("remove", "a0", "--state", url).returncode == 0)
    sched.write("old.sched", whole)
    for name in names[1:]:
        sched.wait_until(lambda: sched("trigger", name, "--wait", "--state", url).returncode == 0)


def test_nodes_that_all_lack_a_function_do_not_pass_its_job_round(sched, url):
    sched.write("p.sched", PLAN + 'greet: does [print "hello"]\n')
    first = sched.start("run", "p.sched", "--state", url)
    sched.wait_until(lambda: sched("add", "mine: manual do greet", "--state", url).returncode == 0)
    first.stop()
    sched.write("p.sched", PLAN)
    nodes = [sched.start("run", "p.sched", "--state", url) for _ in range(3)]
    sched.wait_until(lambda: all("cannot run here" in node.err for node in nodes))
    sched.wait_until(lambda: sched("remove", "mine", "--state", url).returncode == 0)
    assert sum(node.err.count("cannot run here") for node in nodes) <= 2 * len(nodes)
