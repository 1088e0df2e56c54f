"""Jobs from parts, on the socket, over HTTP and by the command."""
import json
import os
import re
import subprocess
import sys

import pytest
from application import PLAN, Http, Socket, check_batches, names, reminder
from web import Web


@pytest.fixture
def web(sched):
    return Web(sched, PLAN)


def test_the_example_in_the_docs(sched):
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```$", (sched.root / "docs/applications.md").read_text(), re.M | re.S))
    web = Web(sched, blocks["sched"] + "idle: at 2090-01-01 do []\n")
    environment = {**sched.env, "SCHED_ADDRESS": f"{web.host}:{web.port}", "SCHED_WEB_TOKEN": web.token}
    done = subprocess.run([sys.executable, "-I", "-S", "-c", blocks["python"]], env=environment, capture_output=True,
                          text=True, timeout=60)
    assert (done.stderr, done.stdout) == ("", blocks["text"])


def test_a_schedule_is_nothing_else(web, sched):
    sched.write("days.txt", "2090-01-01\n")
    phrases = ['in 1 s do shell "echo mine > marker" ;', 'in 1 s\nx: in 1 s do "touch marker"', "tea: in 1 s", "",
               "in 1 s retry 3", 'in 1 s with [text: "mine"]', "daily not %days.txt", "after backup", "manual",
               "at startup", "@reboot", "5 mn after startup",
               "daily after backup", "in 1 s ; and on friday", "zone UTC", 'env A "b"', "defaults retry 2",
               'set schedule "in 1 s do print 1"', 'set schedule "daily not %days.txt"', "daily on-failure print 1",
               "f: does [print 1]", "user root", "in 1 s\0", "daily # a note"]
    for ask in (Http(web), Socket(sched, web)):
        for phrase in phrases:
            reply = ask("add", **reminder("x", phrase))
            assert reply["status"] == 2 and "or 'do'" not in reply["error"], phrase
            assert "'do'" not in reply.get("hint", ""), phrase
            assert ask("explain", schedule=phrase)["error"] == reply["error"]
        assert names(ask) == ["backup"]
    typo = ask("add", **reminder("x", "tomorow at 9"))
    assert (typo["error"], typo["hint"]) == \
        ("'tomorow' is not understood as a day or a time", "did you mean 'tomorrow'?")
    for index, phrase in enumerate(["every month on #15", "daily not closed", "weekdays at 9am not us-holidays",
                                    "0 9 * * 1-5", "FREQ=DAILY;COUNT=3", "tomorrow\nat 9am"]):
        assert ask("add", **reminder(f"j{index}", phrase))["status"] == 0, phrase


def test_adding_gives_the_warnings_of_check(web, sched):
    def faults(reports):
        return [(report["message"], report["hint"]) for report in reports]

    for phrase in ["in 5 m", "*/7 * * * *", "every 3 days", "hourly not [sat 22:00 - 02:00]", "daily also 0 0 30 2 *"]:
        expected = faults(sched("check", "-e", f"{phrase} do []", "--json").objects)
        assert expected
        for ask in (Http(web), Socket(sched, web)):
            assert faults(ask("add", **reminder("x", phrase), replace=True)["reports"]) == expected
        for job in (["--when", phrase, "--do", "[]"], [f"{phrase} do []"]):
            assert expected[0][0] in sched("add", *job, status=0).stderr
    warning = json.loads(sched("add", "tea: in 4 m do []", "--json", status=0).stderr)
    assert (warning["severity"], warning["file"], warning["column"]) == ("warning", "<job>", 6)
    sched("add", "lead: every 3 days do []", status=0)
    assert sched("add", "after lead do []", status=0).stderr == ""

    ask = Http(web)
    batch = ask("add", jobs=[reminder("a"), reminder("b", "in 5 m"), reminder("c", "in 5 m")])
    assert [report["file"] for report in batch["reports"]] == ["<jobs[1]>", "<jobs[2]>"]
    assert len(ask("add", jobs=[reminder(f"n{index}", "in 5 m") for index in range(150)])["reports"]) == 100


def test_a_large_batch_is_added_while_nothing_is_due(sched):
    ask = Http(Web(sched, "remind: open func [text] [print :text]\nidle: manual do []\n"))
    assert len(ask("add", jobs=[reminder(f"n{index}") for index in range(2000)])["items"]) == 2000


def test_the_shortest_period(web):
    ask = Http(web)
    for phrase, shortest, status in [
            ("every 5 mn", "5 mn", 0), ("every 299 s", "5 mn", 2), ("in 1 s", "1 h", 0), ("* 9 * * *", "5 mn", 2),
            ("every day at 9:00 and 9:01", "5 mn", 2), ("every day at 23:59 and 00:01", "5 mn", 2),
            ("every hour also every day at 9:01 from 2080-01-01", "5 mn", 2), ("every day at 02:30", "1 day", 0),
            ("every 2 hours", "2 h", 0), ("daily also every second from 2080-01-01", "5 mn", 2), ("daily", "soon", 2)]:
        reply = ask("add", **reminder("x", phrase, zone="America/New_York"), shortest=shortest, replace=True)
        assert reply["status"] == status, (phrase, reply)


def test_http_calls_only_open_functions(sched):
    web = Web(sched, PLAN + 'hook: func [to: "ops"] [print :to]\nouter: open does [hook]\n')
    ask, owner = Http(web), Socket(sched, web)
    for call in ("secret", "print", "shell", "nothing", 'remind >> shell "id"'):
        assert ask("add", **reminder("x", call=call))["error"].startswith("the plan opens no function")
    for member in ("action", "text", "folder"):
        assert ask("add", jobs=[reminder("x", **{member: "/"})])["error"] == f"HTTP takes no '{member}'"
    assert ask("add", **reminder("x", params={}))["error"] == "'remind' needs the param 'text'"
    assert ask("add", **reminder("x", call="outer", params={"to": "me"}))["error"] == "'outer' takes no param 'to'"
    assert owner("add", **reminder("x", call="shell"))["error"] == "the plan has no function 'shell'"

    assert owner("add", **reminder("own", call="secret"))["status"] == ask("add", **reminder("web"))["status"] == 0
    assert [[job.get("params") for job in way("list", details=True)["items"]] for way in (owner, ask)] == \
        [[None, {"text": "for own"}, {"text": "for web"}], [None, None, {"text": "for web"}]]
    assert "for web" not in json.dumps([owner("list"), ask("list"), ask("jobs"), ask("job", job="web")])


@pytest.mark.parametrize("body, status", [("[shell :text]", 2), ("[run :text]", 2), ("[plan :text]", 2), ("[run]", 2),
                                          ('[run "date" print :text]', 0)])
def test_a_function_that_runs_a_param_cannot_be_open(sched, body, status):
    plan = f"run: func [c] [shell :c]\nopen: [mon]\nf: open func [text] {body}\nopen: open do print 1\n"
    assert ("cannot be open" in sched("check", sched.write("p.sched", plan), status=status).stderr) == (status == 2)


@pytest.mark.parametrize("state", [":memory:", "state.db"])
def test_batches(sched, state):
    web = Web(sched, PLAN, "--state", state)
    check_batches(Http(web), Socket(sched, web))


def test_a_full_batch_outlasts_a_crash_and_runs_once(web, sched):
    count = int(os.environ.get("SCHED_BATCH", 2500))
    ask = Http(web)
    assert "over the limit of 10000" in ask("add", jobs=[{}] * 10_001)["error"]
    jobs = [reminder(f"u/{index}", "every day at 9am from 2090-01-01") for index in range(count - 1)]
    jobs.append(reminder("soon", "in 10 ms"))
    assert len(ask("add", jobs=jobs)["items"]) == count
    sched.wait_until(lambda: ask("list", job="soon")["items"][0]["last"] == "ok")
    web.process.kill()
    web.process.wait()

    again = Web(sched, PLAN)
    ask = Http(again)
    assert {item["unchanged"] for item in ask("add", jobs=jobs)["items"]} == {True}
    assert again.run(f"u/{count - 2}")["outcome"] == "ok"
    sched.wait_until(lambda: again.process.out)
    assert (web.process.out, again.process.out) == ("soon: for soon\n", f"u/{count - 2}: for u/{count - 2}\n")


def test_a_waiting_job_follows_a_reload(web, sched):
    ask = Http(web)
    ask("add", **reminder("x", "every day from 2090-12-25 not closed"))
    sched.write("jobs.sched", PLAN.replace("25-Dec", "25-Dec 26-Dec").replace("[print :text]", '[print "new" :text]'))
    sched.wait_until(lambda: ask("list", job="x")["items"][0]["next"].startswith("2090-12-27"))
    web.run("x")
    sched.wait_until(lambda: web.process.out == "x: new for x\n")


def test_the_command(sched):
    sched.write("plan/say.sh", '#!/bin/sh\necho "$SCHED_PARAM_TEXT"\n', executable=True)
    running = sched.start("run", sched.write("plan/p.sched", "say: func [text] [%say.sh]\n"), "--stay", "--quiet")
    sched.wait_until(lambda: sched("status").returncode == 0)
    text = '" ] do $(touch marker) ;'
    sched("add", "--name", "ann/1", "--when", "in 10 ms", "--call", "say", "--with", f"text={text}", status=0)
    sched.wait_until(lambda: running.out == text + "\n")
    later = ["add", "--name", "ann/2", "--when", "1 March 2090 at 9AM", "--do", "print :a retry 2", "--with", "a=b"]
    first, second = [sched(*later, "--zone", "Asia/Tokyo", status=0) for _ in range(2)]
    assert first.stdout == second.stdout == "ann/2\t2090-03-01T09:00:00+09:00\n"
    assert (first.stderr, second.stderr[:10]) == ("", "unchanged:")
    assert "too often" in sched("add", "--when", "hourly", "--do", "[]", "--shortest", "2h", status=2).stderr
    for misuse in (["--when", "daily"], ["--name", "a", "daily do print 1"], ["--when", "daily", "--do", "[]", "x"]):
        sched("add", *misuse, status=2)
    sched("add", "bo:  Tomorrow at 9AM  do print 1", status=0)
    listed = sched("list", "--details", "--json", "--after", "ann/1").objects
    assert [(job["typed"], job["action"], job["params"]) for job in listed] == \
        [("1 March 2090 at 9AM", "print :a retry 2", {"a": "b"}), ("Tomorrow at 9AM", "print 1", {})]
    assert sched("remove", "--prefix", "ann/", status=0).lines == ["removed ann/1", "removed ann/2"]
    running.stop()
    assert [job["job"] for job in sched("list", "--prefix", "B", "--limit", 5, "--json").objects] == ["bo"]


def test_explain_has_a_zone_and_a_now(web, sched):
    for ask in (Http(web), Socket(sched, web)):
        for member in ("phrase", "schedule"):
            reply = ask("explain", **{member: "weekdays at 9am"}, zone="Asia/Tokyo", now="2027-03-08 08:00", n=2)
            found = reply["items"][0]["explanation"]
            assert (found["zone"], found["previous"], found["next"]) == (
                "Asia/Tokyo", ["2027-03-05T09:00:00+09:00", "2027-03-04T09:00:00+09:00"],
                ["2027-03-08T09:00:00+09:00", "2027-03-09T09:00:00+09:00"])


def test_connections_are_kept_alive(web, sched):
    ask = Http(web)
    ask("pulse")
    first = ask.connection.sock
    assert [ask("list", job=name)["status"] for name in ("nobody", "backup")] == [2, 0]
    assert ask.connection.sock is first is not None
    # A body that is refused unread must not be taken for a request.
    ask.connection.request("POST", "/api", "{}")
    assert ask.connection.getresponse().will_close

    owner = Socket(sched, web)
    owner.socket.sendall(b'{"request":"nothing"}\n{"request":"list"}\n{"request":')
    assert [owner.reply()["status"] for _ in range(2)] == [2, 0]
    owner.socket.sendall(b'"status"}\n')
    assert owner.reply()["items"][0]["up"]
