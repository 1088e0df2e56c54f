"""The page's server: who is let in, what its requests answer, and its metrics."""
import contextlib
import datetime
import json
import os
import re
import resource
import socket
import sqlite3
import tempfile
import time
from pathlib import Path

import pytest
from postgres import Server
from web import Web

PLAN = """\
backup: every day at 02:30 from 2090-01-01 do [print "saved"]
poll:   every second from 2090-01-01 do [print "tick"]
few:    every week on friday at 12:00 from 2090-02-20 3 times do [print "few"]
tokyo:  every monday at 07:00 from 2090-01-01 zone Asia/Tokyo do [fail "no luck"]
"""
PULSE = json.dumps({"request": "pulse"})


@pytest.fixture
def web(sched):
    return Web(sched, PLAN, "--zone", "America/New_York")


def raw(web, data):
    """Sends bytes, and returns the response's status code, or None if the connection just closes."""
    with socket.create_connection((web.host, web.port), timeout=30) as client:
        with contextlib.suppress(ConnectionError):
            client.sendall(data)
            return int(line.split()[1]) if (line := client.makefile("rb").readline()) else None


def test_every_path_needs_the_token(web):
    wrong = web.token[:-1] + "x"
    for path, body in [("/", None), ("/metrics", None), ("/api", PULSE), ("/key", None), ("/nothing", None)]:
        for authorization in [None, "Bearer ", f"Bearer {wrong}", f"Bearer {web.token}0", f"Basic {web.token}"]:
            response = web.fetch(path, body, Authorization=authorization)
            assert (response.status, web.token in response.text) == (401, False), (path, authorization)
        assert web.fetch(f"{path}?token={wrong}", body, Authorization=None).status == 401
        allowed = 404 if path == "/nothing" else 200
        assert web.fetch(f"{path}?token={web.token}", body, Authorization=None).status == allowed
        assert web.fetch(path, body, Authorization=f"bearer {web.token}").status == allowed
    assert web.fetch("/assets/main.js", Authorization=None).status == 200
    page = web.fetch("/")
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert "Set-Cookie" not in page.headers


def test_a_browser_is_refused_with_a_page(web):
    for path, headers, status in [("/", {"Authorization": None}, 401), ("/metrics", {"Authorization": None}, 401),
                                  ("/nothing", {}, 404), ("/api", {}, 405), ("/metrics", {"Origin": "null"}, 403)]:
        response = web.fetch(path, Accept="text/html,*/*", **headers)
        assert (response.status, response.headers["Content-Type"]) == (status, "text/html; charset=utf-8")
    assert "there is no such page" in web.fetch("/nothing", Accept="text/html").text


def test_the_second_token_and_its_key_only_read(web):
    key = json.loads(web.fetch("/key", Authorization=f"Bearer {web.read_token}").text)
    assert key["reads_only"]
    for secret in (web.read_token, key["key"]):
        def status(request):
            body = json.dumps({"request": request, "job": "backup"})
            return web.fetch("/api", body, Authorization=f"Bearer {secret}").status
        assert {status(request) for request in ("pulse", "job", "history", "logs")} == {200}
        assert {status(request) for request in
                ("trigger", "rerun", "stop", "pause", "resume", "one-off", "cancel-one-off")} == {403}


def test_a_key_outlasts_a_restart_of_its_own_scheduler_only(web, sched):
    key = json.loads(web.fetch("/key").text)["key"]
    assert key not in web.process.err
    (saved,) = (sched.private / "state").rglob("*.keys")
    assert saved.stat().st_mode & 0o777 == 0o600

    def after_restart(*arguments, **options):
        sched.started[-1].stop()
        again = Web(sched, PLAN, *arguments, endpoint=web.port, **options)
        return [again.fetch("/api", PULSE, Authorization=f"Bearer {secret}").status for secret in (key, web.token)]

    assert after_restart() == [200, 401]
    assert after_restart("--state", ":memory:") == [401, 401]
    assert after_restart(env={"SCHED_WEB_TOKEN": "a" * 32}) == [401, 401]
    saved.chmod(0o666)
    assert after_restart() == [401, 401]


def test_a_request_past_its_deadline_does_nothing(web):
    assert web.lines("trigger", job="backup", deadline=int(time.time() * 1000) - 1) == \
        [{"status": 1, "error": "the request reached the scheduler too late, and nothing was done"}]
    assert web.ask("trigger", job="backup", deadline=int(time.time() * 1000) + 60_000)["run"] == "backup:1"


def test_a_foreign_origin_is_refused_and_a_foreign_host_needs_the_token(web):
    own = f"127.0.0.1:{web.port}"
    for host, status in [(own, 200), ("localhost:9000", 200), ("LOCALHOST", 200), ("[::1]:80", 200), ("", 403),
                         ("example.org", 403), (f"localhost.example.org:{web.port}", 403), ("192.0.2.1", 403),
                         ("127.0.0.1.example.org", 403), ("localhost:80@example.org", 403)]:
        assert web.fetch("/api", PULSE, Host=host).status == 200, host
        assert web.fetch("/api", PULSE, Host=host, Authorization=None).status == (401 if status == 200 else 403), host
    for origin, status in [(f"http://{own}", 200), ("http://example.org", 403), ("null", 403),
                           ("http://127.0.0.1:1", 403), (f"http://{own}.example.org", 403)]:
        assert web.fetch("/api", PULSE, Origin=origin).status == status, origin


def test_oversized_and_malformed_requests_are_refused(web):
    assert web.fetch("/api", PULSE.ljust(4 << 20)).status == 200
    assert web.fetch("/api", PULSE.ljust(65536), Content_Type="application/x-www-form-urlencoded").status == 200
    for size in ((4 << 20) + 1, 5_000_000):
        response = web.fetch("/api", PULSE.ljust(size))
        assert response.status == 413
        assert json.loads(response.text) == {"status": 2, "error": "a request's body can be 4 MiB at most"}
    assert web.fetch("/api", iter([PULSE.encode()])).status == 411
    assert web.fetch("/api", PULSE, Content_Encoding="gzip").status == 411
    assert [web.fetch("/api").status, web.fetch("/", PULSE).status, web.fetch("/api", "[").status] == [405, 405, 400]
    assert web.fetch("/", Range="bytes=0-1,0-1").text == web.fetch("/").text
    for data in [b"\x00\xff\r\n\r\n", b"GET /" + b"a" * 200_000, b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 50_000,
                 b"GET / HTTP/1.1\r\nRange: bytes=" + b"-," * 4000 + b"-\r\n\r\n"]:
        assert raw(web, data) in (None, 400, 403, 414, 416)
    assert web.ask("pulse")["jobs"] == 4


def test_a_long_header_or_path_needs_little_stack(sched):
    # As much as a thread has under `ulimit -s unlimited`.
    web = Web(sched, PLAN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20)))
    for ranges in ["-" + ",-" * 4080, "1" * 8160 + "-"]:
        assert web.fetch("/", Authorization=None, rAnGe="bytes=" + ranges).status == 401
    assert web.fetch("/" + "a" * 8000).status == 404
    assert web.fetch("/", Range="bytes=0-0").text == web.fetch("/").text


def test_no_request_introduces_a_command(web, sched):
    assert web.refusal("add", text='in 10 ms do "touch made"', folder=str(sched.folder)) == "HTTP takes no 'text'"
    assert web.refusal("remove", job="backup").startswith("'backup' is in the plan")
    for time_of_day in ['09:00 do "touch made"', "09:00\nin 1 s", "09:00 also every second", "25:00", ""]:
        assert web.refusal("one-off", job="backup", day="2090-03-01", time=time_of_day).endswith("is not a time of day")
    assert web.refusal("one-off", job='x" shell "y', day="2090-03-01", time="9am") == \
        "there is no job named 'x\" shell \"y'"
    assert web.refusal("cancel-one-off", job="backup") == "'backup' is not a one-off"
    assert web.ask("explain", phrase='in 10 ms do "touch made"')["explanation"]["next"]
    assert web.ask("pulse")["jobs"] == 4
    assert not (sched.folder / "made").exists()


def test_secrets_are_in_no_reply(sched):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/hunter3"
        web = Web(sched, f'env PASSWORD "hunter2"\nhook: at 2095-01-01 do post {url} header "Key" "hunter4"\n')
        run = web.run("hook")["run"]
    today = web.ask("pulse")["now"][:10]
    replies = [web.lines("logs", job=run), web.lines("job", job="hook"), web.lines("jobs"), web.lines("status"),
               web.lines("past", day=today), web.fetch("/metrics").text]
    assert replies[0][0]["outcome"] == "failed"
    assert "hunter" not in json.dumps(replies)


def test_abandoned_explanations_are_bounded_and_hold_up_no_stop(web):
    rules = [f"every {n} d not [easter uk-holidays mon-sun] else next" for n in range(2, 1000)]
    for request in ("explain", "month"):
        assert web.refusal(request, month="2090-01", phrase=" also ".join(rules)) == \
            "'phrase' must be 4000 characters at most"
    body = json.dumps({"request": "explain", "phrase": " also ".join(rules[:4])})
    for _ in range(100):
        with socket.create_connection((web.host, web.port)) as client:
            client.sendall(f"POST /api?token={web.token} HTTP/1.1\r\nHost: localhost\r\n"
                           f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
    assert web.ask("pulse")["jobs"] == 4
    web.process.terminate()
    assert web.process.wait(10) == 0


def test_bad_members_are_named(web):
    for day in ["2090-02-30", "1969-12-31", "10000-01-01", "2090-3-1", "2090-03-01x", ""]:
        assert web.refusal("coming", day=day) == "'day' must be a date from 1970-01-01 to 9999-12-31"
    assert web.refusal("month", month="2090-13") == "'month' must be a month from 1970-01 to 9999-12"
    assert web.refusal("month", month="2090-03", job="nobody") == "there is no job named 'nobody'"
    assert web.refusal("one-off", job="backup", day="2020-01-01", time="09:00").endswith("09:00 is in the past")
    assert web.ask("month", month="9999-12", job="backup")["days"][-1]["coming"] == 1
    assert web.ask("month", month="1970-01")["days"][0] == {"date": "1970-01-01", "coming": 0, "past": {}, "named": []}


@pytest.mark.parametrize("job", ["backup", "few", "tokyo"])
def test_the_calendar_is_what_next_prints(web, sched, job):
    phrase = re.search(rf"^{job}: +(.*) do ", PLAN, re.M)[1]
    printed = sched("next", phrase, "--zone", "America/New_York", "-n", 200).lines
    instants = [datetime.datetime.fromisoformat(line) for line in printed]
    shown = []
    for day in web.ask("month", month="2090-03", job=job)["days"]:
        rows = web.ask("coming", day=day["date"], job=job)["rows"]
        assert (len(rows), rows) == (day["coming"], day["named"])
        assert all(row["due"].startswith(day["date"]) for row in rows)
        shown += [datetime.datetime.fromisoformat(row["due"]) for row in rows]
    begin, end = map(datetime.datetime.fromisoformat, ["2090-03-01T00:00-05:00", "2090-04-01T00:00-04:00"])
    assert shown == [instant for instant in instants if begin <= instant < end] != []


def test_a_dense_day_is_a_count_and_is_paged(web):
    short_day = "2090-03-12"
    assert web.ask("coming", day=short_day)["rows"] == [
        {"job": "poll", "due": "2090-03-12T00:00:00-05:00", "count": 23 * 3600},
        {"job": "backup", "due": "2090-03-12T03:00:00-04:00", "count": 1},
        {"job": "tokyo", "due": "2090-03-12T18:00:00-04:00", "count": 1},
    ]
    last = web.ask("coming", day=short_day, job="poll", offset=10**9)
    assert (last["total"], last["offset"], len(last["rows"])) == (23 * 3600, 23 * 3600 - 50, 50)
    assert last["rows"][-1]["due"] == "2090-03-12T23:59:59-04:00"


def test_past_runs_are_grouped_and_filtered(web):
    today = web.ask("pulse")["now"][:10]
    runs = [web.run(job)["run"] for job in ["tokyo"] + ["backup"] * 5]
    if web.ask("pulse")["now"][:10] != today:
        pytest.skip("midnight came between the runs")
    past = web.ask("past", day=today)
    assert (past["runs"], past["outcomes"]) == (6, {"ok": 5, "failed": 1})
    assert [(row["job"], row["count"], row.get("run")) for row in past["rows"]] == \
        [("backup", 5, None), ("tokyo", 1, "tokyo:1")]
    assert [row["run"] for row in web.ask("past", day=today, job="BACKUP")["rows"]] == runs[:0:-1]
    assert [row["run"] for row in web.ask("past", day=today, outcome="failed")["rows"]] == ["tokyo:1"]
    assert [row["job"] for row in web.ask("jobs", state="failing")["rows"]] == ["tokyo"]


def test_a_one_off_runs_its_job_and_survives_a_restart(web, sched):
    later = web.ask("one-off", job="few", day="2090-01-05", time="6:30pm")
    assert later == {"job": "few", "due": "2090-01-05T18:30:00-05:00", "one_off": "once-few-20900105-183000"}
    assert web.refusal("one-off", job="few", day="2090-01-05", time="18:30") == \
        "'few' already has a one-off at that time"
    soon = datetime.datetime.fromisoformat(web.ask("pulse")["now"]) + datetime.timedelta(seconds=3)
    web.ask("one-off", job="backup", day=f"{soon:%F}", time=f"{soon:%T}")
    sched.wait_until(lambda: "saved" in web.process.out)
    web.process.stop()
    again = Web(sched, PLAN, "--zone", "America/New_York", endpoint=web.port)
    assert again.token != web.token
    assert again.ask("coming", day="2090-01-05", job="few")["rows"] == [{**later, "count": 1}]


def test_only_a_real_one_off_passes_a_pause(sched):
    state = sched.folder / "state.db"
    web = Web(sched, PLAN, "--state", state)
    sched("pause", "backup", "few", status=0)
    due = f"{datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=3):%F %T}"
    texts = {job: f'once-{job}-20270314-030000: at {due} do trigger "{job}"' for job in ("backup", "few")}
    for text in texts.values():
        sched("add", text, cwd="/", status=0)
    web.process.stop()
    # As format 2 stored a one-off: its text, zone, folder and params.
    packed = b"".join(bytes([len(field)]) + field.encode() for field in (texts["few"], "UTC", "/", ""))
    with contextlib.closing(sqlite3.connect(state)) as database, database:
        database.execute("UPDATE sched_jobs SET added = ? WHERE name LIKE 'once-few-%'", [packed])
    web = Web(sched, PLAN, "--state", state)
    sched.wait_until(lambda: [[run["outcome"] for run in web.ask("job", job=job)["latest"]] for job in texts] ==
                     [["skipped"], ["ok"]])


def test_a_script_of_any_name_gets_one_offs_and_metrics(sched):
    name = 'we"ird\\ <b>é'
    sched.write(f"scripts/{name}", '#!/bin/sh\n# SET SCHEDULE "at 2095-01-01"\n', executable=True)
    web = Web(sched, "", "scripts")
    sched.wait_until(lambda: web.ask("jobs")["total"])
    added = web.ask("one-off", job=name, day="2090-01-05", time="09:00")
    assert web.ask("coming", day="2090-01-05", job=name)["rows"] == [{**added, "count": 1}]
    assert web.run(name)["outcome"] == "ok"
    assert 'sched_job_last_success_timestamp_seconds{name="we\\"ird\\\\ <b>é"} ' in web.fetch("/metrics").text


def check_orders_and_views(web, sched):
    """Each job runs, is paused and gets a one-off, and the calendar follows."""
    for job in ("backup", "few", "poll", "tokyo"):
        run = web.run(job)["run"]
        due = web.ask("logs", job=run, zone=web.ask("pulse")["zone"])["due"]
        assert [row["run"] for row in web.ask("past", day=due[:10], job=job)["rows"]] == [run]
        web.ask("pause", job=job)
        web.ask("one-off", job=job, day="2090-03-06", time="09:00")
    assert web.ask("jobs")["states"] == {"paused": 4, "scheduled": 4, "failing": 1}
    assert [day["coming"] for day in web.ask("month", month="2090-03")["days"] if day["coming"]] == [4]
    soon = datetime.datetime.fromisoformat(web.ask("pulse")["now"]) + datetime.timedelta(seconds=3)
    web.ask("one-off", job="few", day=f"{soon:%F}", time=f"{soon:%T}")
    sched.wait_until(lambda: [run["outcome"] for run in web.ask("job", job="few")["latest"]] == ["ok", "ok"])


def test_state_in_memory_and_a_zone_with_no_name(sched):
    check_orders_and_views(Web(sched, PLAN, "--state", ":memory:", env={"TZ": "EST5EDT,M3.2.0,M11.1.0"}), sched)


def test_any_node_of_a_cluster_serves_every_job(sched):
    with Server() as database:
        nodes = [Web(sched, PLAN, "--state", database.url) for _ in range(2)]
        sched.wait_until(lambda: [node["jobs"] for node in nodes[0].ask("status")["nodes"]] == [2, 2])
        assert [nodes[1].ask("pulse")[member] for member in ("jobs", "nodes")] == [4, 2]
        check_orders_and_views(nodes[1], sched)
        assert [node.process.stop() for node in nodes] == [0, 0]


def test_metrics(sched):
    began = time.time()
    web = Web(sched, 'good: every 200 ms 3 times do [prin ""]\nbad: in 200 ms do [fail "no"]\n')
    sched.wait_until(lambda: web.ask("jobs")["states"] == {"finished": 2, "failing": 1})
    response = web.fetch("/metrics")
    assert response.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    samples = {name: float(value) for name, value in
               (line.rsplit(" ", 1) for line in response.text.splitlines() if not line.startswith("#"))}
    assert [samples[f'sched_runs_total{{outcome="{outcome}"}}'] for outcome in ("ok", "failed", "missed")] == [3, 1, 0]
    buckets = [value for name, value in samples.items() if name.startswith("sched_lateness_seconds_bucket")]
    assert buckets == sorted(buckets)
    assert samples['sched_lateness_seconds_bucket{le="+Inf"}'] == samples["sched_lateness_seconds_count"] == 4
    assert began < samples['sched_job_last_success_timestamp_seconds{name="good"}'] < time.time()
    assert samples['sched_job_last_success_timestamp_seconds{name="bad"}'] == 0
    assert samples["sched_store_up"] == 1


@pytest.mark.parametrize("endpoint, host", [("0", "127.0.0.1"), ("localhost:0", "localhost"),
                                            ("127.0.0.2:0", "127.0.0.2")])
def test_the_address_has_the_host_that_was_given(sched, endpoint, host):
    web = Web(sched, PLAN, endpoint=endpoint)
    assert re.fullmatch(rf"http://{host}:[1-9]\d+/\?token=[0-9a-f]{{48}}", web.address)


def test_a_lasting_token_is_in_no_log_and_no_job(sched):
    token = "Lasting-token_" + "0" * 18
    web = Web(sched, 'a: yearly do "echo [$SCHED_WEB_TOKEN$SCHED_WEB_READ_TOKEN]"',
              env={"SCHED_WEB_TOKEN": token + "\r\n", "SCHED_WEB_READ_TOKEN": token + "r"})
    assert web.fetch("/metrics", Authorization=f"Bearer {token}r").status == 200
    assert web.address.endswith("/?token=$SCHED_WEB_TOKEN")
    assert web.fetch("/metrics").status == 200
    assert web.fetch("/?token=$SCHED_WEB_TOKEN", Authorization=None).status == 401
    web.run("a")
    web.process.stop()
    assert web.process.out == "[]\n"
    assert token not in web.process.err


def test_the_journal_gets_no_token_and_the_owner_asks_for_them(sched):
    log = sched.write("journal", "")
    journal = {"JOURNAL_STREAM": f"{log.stat().st_dev}:{log.stat().st_ino}"}
    inherited = Web(sched, PLAN, env=journal)
    assert sched("page", status=0).lines == [
        f"the page is at {inherited.address}",
        f"to read only, use {inherited.address.replace(inherited.token, inherited.read_token)}"]
    assert inherited.refusal("page").startswith("unknown request 'page'")
    inherited.process.stop()
    assert "the scheduler is not running on this machine" in sched("page", status=1).stderr

    with open(log, "w") as stream:
        sched.start("run", "jobs.sched", "--web", inherited.port, env=journal, stderr=stream)
    [page] = sched.wait_until(lambda: sched("page", "--json").objects)
    sched.wait_until(lambda: "starting with" in log.read_text())
    assert f"is at http://127.0.0.1:{inherited.port}/ and needs a token, which 'sched page' prints\n" in log.read_text()
    for address in page.values():
        token = address.split("token=")[1]
        assert token not in log.read_text()
        assert inherited.fetch("/key", Authorization=f"Bearer {token}").status == 200


@pytest.mark.parametrize("folder_mode, file_mode, shown", [(0o755, 0o644, False), (0o755, 0o600, True),
                                                           (0o700, 0o644, True)])
def test_a_log_file_that_all_can_read_gets_no_token(sched, folder_mode, file_mode, shown):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, open(log := Path(folder, "log"), "w") as stream:
        os.chmod(folder, folder_mode)
        log.chmod(file_mode)
        sched.start("run", sched.write("jobs.sched", PLAN), "--web", "0", stderr=stream)
        sched.wait_until(lambda: "starting with" in log.read_text())
        assert ("token=" in log.read_text(), "needs a token" in log.read_text()) == (shown, not shown)


@pytest.mark.parametrize("token", ["",  "a" * 31, "a" * 257, "a" * 32 + '"><b>'])
def test_a_short_or_awkward_token_is_refused(sched, token):
    result = sched("run", "-e", 'in 10 ms do [print "ran"]', "--web", 0, env={"SCHED_WEB_TOKEN": token}, status=2)
    assert (result.stdout, result.stderr) == ("", "sched: error: SCHED_WEB_TOKEN must be 32 to 256 letters, digits, "
                                                  "- and _; 'openssl rand -hex 24' makes such a token\n")


def test_an_endpoint_that_cannot_be_had_is_a_clear_error(web, sched):
    for endpoint, cause in [(web.port, "the port is in use; choose another, or 0 for any free one"),
                            ("65536", "expected PORT or HOST:PORT, with a port from 0 to 65535"),
                            ("localhost", "expected PORT or HOST:PORT, with a port from 0 to 65535")]:
        result = sched("run", "-e", 'in 10 ms do [print "ran"]', "--web", endpoint,
                       status=1 if endpoint == web.port else 2)
        assert (result.stdout, result.stderr) == ("", f"sched: error: cannot serve the page on '{endpoint}': {cause}\n")


def test_slow_clients_hold_up_no_run_no_client_and_no_shutdown(sched):
    web = Web(sched, 'tick: every 50 ms do [print "tick"]\n')
    with contextlib.ExitStack() as stack:
        for index in range(100):
            client = stack.enter_context(socket.create_connection((web.host, web.port)))
            client.sendall([b"", b"GET / HT", f"POST /api?token={web.token} HTTP/1.1\r\nHost: localhost\r\n"
                            "Content-Length: 100\r\n\r\n{".encode()][index % 3])
        ticks = web.process.out.count("tick")
        assert web.ask("pulse")["jobs"] == 1
        sched.wait_until(lambda: web.process.out.count("tick") > ticks + 3)
        # The newest is still connected, so none of that waited for its time to run out.
        client.setblocking(False)
        with pytest.raises(BlockingIOError):
            client.recv(1)
        assert web.process.stop() == 0


@pytest.mark.skipif(os.environ.get("SCHED_SANITIZED") == "thread", reason="TSan has a thread of its own")
def test_sockets_are_close_on_exec_and_an_idle_page_sleeps(web, sched):
    process = Path("/proc", str(web.process.pid))

    def wake_ups():
        return sum(int(re.search(r"^voluntary_ctxt_switches:\s+(\d+)", (task / "status").read_text(), re.M)[1])
                   for task in (process / "task").iterdir())

    def sleeps():
        before = wake_ups()
        time.sleep(0.5)
        return wake_ups() == before

    with socket.create_connection((web.host, web.port)):
        web.ask("pulse")
        time.sleep(0.2)
        sched.wait_until(sleeps, timeout=8)
        tcp = {line.split()[9] for line in (process / "net" / "tcp").read_text().splitlines()}
        flags = [int((process / "fdinfo" / link.name).read_text().split()[3], 8) for link in (process / "fd").iterdir()
                 if os.readlink(link).removeprefix("socket:[").removesuffix("]") in tcp]
    assert len(flags) >= 2 and all(flag & os.O_CLOEXEC for flag in flags)
