"""What a run is given and hands on: results, intervals and awaited files. And how pipelines are previewed."""
import http.server
import os
import threading

import pytest
from test_cluster import cluster, server, starts  # noqa: F401

NOW = ("--now", "2027-01-04 00:30")
PLAN = """pool db 2
extract:   every hour do file: shell "echo a" uses db
transform: after extract do print :file uses db
prices:    every day at 03:00 do wait %in/prices.csv timeout 2 h
report:    every day at 06:00 after [transform prices] do print
repair:    manual do print
"""


def run_once(sched, action, status=0):
    return sched("run", "-e", f"a: in 10 ms do {action}", status=status)


@pytest.mark.parametrize("command, result", [
    ("echo one; echo two; echo noise >&2", "two"),
    (r"printf 'one\r\n two \r\n\r\n\n'", " two "),
    ("printf 'a\nb'; sleep 0.05; printf c", "bc"),
    ("echo '$(id) :x 007 \"'", '$(id) :x 007 "'),
    ("true", ""),
    ("seq 100000", "100000"),
])
def test_a_result_is_the_last_line_as_text(sched, command, result):
    run_once(sched, f'x: shell {{{command}}} >> shell {{printf %s "$SCHED_PARAM_X" > got}}')
    assert (sched.folder / "got").read_bytes().decode() == result


@pytest.mark.parametrize("command, cause", [
    ("printf %32769s x", "over the limit of 32 KiB"),
    ("printf %1048580s x", "over the limit of 32 KiB"),
    (r"printf 'a\0b'", "NUL byte"),
])
def test_a_result_is_never_cut(sched, command, cause):
    done = run_once(sched, f'x: shell {{{command}}} >> print "reached" retry 1 after 1 ms', status=1)
    assert cause in done.stderr and "reached" not in done.stdout


def test_a_result_lasts_through_retries_and_reaches_functions_hooks_and_followers(sched):
    sched.write("p.sched", """
show: func [x] [print "shown" :x :y]
a: in 10 ms do (x: shell "echo $SCHED_ATTEMPT" & y: print "why") >> shell "test $SCHED_ATTEMPT = 2" >> show "own"
    with [x: "default"] retry 1 after 1 ms on-success print "hook" :x
b: after a do print "got" :x :y
c: in 10 ms do fail >> x: print "never" on-failure print "unset" :x "."
""")
    assert {"a: shown own why", "a: hook 1", "b: got 1 why", "c: unset  ."} <= set(sched("run", "p.sched").lines)


def test_a_reply_is_a_result(sched):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302 if self.path == "/moved" else 200)
            self.send_header("Location", "/json")
            self.end_headers()
            self.wfile.write({"/moved": b"elsewhere", "/json": b'{"a":\n1}\n', "/large": b"x" * 100_000}[self.path])

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}"
        assert run_once(sched, f"x: get {url}/moved >> print :x").stdout == '{"a":\n1}\n'
        assert "over the limit" in run_once(sched, f"x: get {url}/large", status=1).stderr
        site.shutdown()


@pytest.mark.parametrize("rule, due, interval", [
    ("every day at 03:00 zone Europe/Paris", "2025-03-30 03:00", "2025-03-29T03:00:00+01:00 2025-03-31T03:00:00+02:00"),
    ("every weekday 3 times", "2025-03-03", "2025-02-28T00:00:00+00:00 2025-03-04T00:00:00+00:00"),
    ("every hour", "2099-01-01 10:20", "2099-01-01T10:00:00+00:00 2099-01-01T11:00:00+00:00"),
    ("1 h after each run", "2025-03-03", " "),
])
def test_the_interval_comes_from_the_rule(sched, rule, due, interval):
    sched.write("p.sched", f'a: {rule} do shell {{echo "$SCHED_PREVIOUS_DUE $SCHED_NEXT_DUE" > got}}')
    sched.start("run", "p.sched", env={"SCHED_NEXT_DUE": "stale"})
    sched.wait_until(lambda: sched("status").returncode == 0)
    sched("trigger", "a", "--due", due, "--wait", status=0)
    assert (sched.folder / "got").read_text() == interval + "\n"


def test_wait_ends_when_its_file_is_whole(sched):
    names = ["there", "new/deep/made", "moved", "slow", "linked"]
    sched.write("p.sched", "".join(f'j{n}: in 10 ms do wait %{name} >> shell "cat {name}"\n'
                                   for n, name in enumerate(names)))
    sched.write("there", "a\n")
    os.symlink("target", sched.folder / "linked")
    with open(sched.folder / "slow", "w") as slow:
        print("half", end="", file=slow, flush=True)
        scheduler = sched.start("run", "p.sched")
        sched.wait_until(lambda: scheduler.out == "j0: a\n")
        sched.write("new/deep/made", "b\n")
        sched.write(".part", "c\n").rename(sched.folder / "moved")
        sched.write("target", "e\n")
        sched.wait_until(lambda: scheduler.out.count("\n") == 4)
        print(" and half", file=slow)
    assert scheduler.wait(20) == 0
    assert sorted(scheduler.out.splitlines()) == ["j0: a", "j1: b", "j2: c", "j3: half and half", "j4: e"]
    assert "timed out after" in run_once(sched, "wait %never timeout 100 ms", status=1).stderr


def test_added_jobs_join_a_pipeline_and_outlast_a_restart(sched):
    sched.write("p.sched", 'pool db 1\na: manual do x: print "one"\n')
    scheduler = sched.start("run", "p.sched")
    sched.wait_until(lambda: sched("status").returncode == 0)
    assert sched("add", "c: after a do y: print :x uses db", status=0).stdout == "c\tafter its upstreams\n"
    sched("add", 'b: after c do print "got" :y', status=0)
    assert "unknown job 'd'" in sched("add", "e: after d do print", status=2).stderr
    assert "in a cycle" in sched("add", "--replace", "c: after b do print", status=2).stderr
    scheduler.stop()
    scheduler = sched.start("run", "p.sched")
    sched.wait_until(lambda: sched("status").returncode == 0)
    sched("trigger", "a", status=0)
    sched.wait_until(lambda: "b: got one" in scheduler.out)
    assert [job["schedule"] for job in sched("list", "--json").objects] == ["manual", "after c", "after a"]


def test_a_script_may_be_after_another(sched):
    sched.write("jobs/1 a.sh", '#!/bin/sh\n# SET SCHEDULE "every day at 9am"\n', executable=True)
    sched.write("jobs/p.sched", 'b: after "1 a.sh" do print')
    sched.write("jobs/c.sh", '#!/bin/sh\n# SET SCHEDULE "after b"\n', executable=True)
    assert {line.split("\t")[0] for line in sched("next", "jobs", "-n", 3, *NOW).lines} == {"2027-01-04T09:00:00+00:00"}


def test_the_waits_of_heads_move_with_their_jobs(cluster):  # noqa: F811
    cluster.sched.write("plan.sched", "late: 2 s after startup do prin\npoll: 100 ms after each run do prin\n"
                                      "fix: manual do prin\nthen: after fix do prin\n")
    first = cluster.start()
    cluster.sched.wait_until(lambda: starts(first, "poll"))
    second = cluster.start()
    cluster.sched.wait_until(lambda: len(cluster.shares()) == 2)
    first.stop()
    cluster.sched.wait_until(lambda: len(starts(second, "poll")) > 1 and starts(first, "late") + starts(second, "late"))
    cluster("trigger", "fix", "--wait")
    cluster.sched.wait_until(lambda: starts(second, "then"))


def test_previews_show_a_pipeline(sched):
    sched.write("p.sched", PLAN)
    assert sched("next", "p.sched", "-n", 2, *NOW).lines == [
        "2027-01-04T01:00:00+00:00\textract", "2027-01-04T01:00:00+00:00\ttransform"]
    explained = sched("explain", "p.sched", "--json", *NOW).objects
    assert [(job["canonical"], job["after"], job["never"]) for job in explained[3:]] == [
        ("every day at 06:00 after [transform prices]", ["transform", "prices"], False), ("manual", [], False)]
    assert explained[1]["pools"] == [{"pool": "db", "size": 2}]


@pytest.mark.parametrize("command", ["next", "explain", "calendar"])
@pytest.mark.parametrize("phrase", ["10 mn after each run", "10 mn after startup"])
def test_previews_say_what_they_assume(sched, command, phrase):
    done = sched(command, phrase, *NOW, status=0)
    assert "assume runs of no length" in done.stdout + done.stderr
    assert command == "calendar" or "T00:40:00" in done.stdout


@pytest.mark.parametrize("old, new, change", [
    ("pool db 2", "pool db 3", ("extract", "uses", "db (2)", "db (3)")),
    ("[transform prices]", "prices", ("report", "after", "transform prices", "prices")),
    ("after extract", "every hour after extract",
     ("transform", "after", "extract, with no schedule of its own", "extract")),
    ("manual", "at startup", ("repair", "schedule", "manual", "at startup")),
    ("repair:", 'folder "sub"\nrepair:', ("repair", "folder", None, "sub")),
    ("in/prices", "out/prices", ("prices", "action", "wait %in/prices.csv", "wait %out/prices.csv")),
])
def test_diff_sees_each_change(sched, old, new, change):
    sched.write("old/p.sched", PLAN)
    sched.write("new/p.sched", PLAN.replace(old, new))
    assert tuple(sched("diff", "old/p.sched", "new/p.sched", "--json", *NOW).objects[0].values()) == change
