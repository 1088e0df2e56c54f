"""Real processes, requests and readers, behaving as badly as they may."""
import http.server
import json
import os
import resource
import shutil
import socket
import ssl
import subprocess
import threading
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((time.time(), self.path, self.headers))
        if self.path == "/hang-up":
            self.close_connection = True
            return
        self.send_response(500 if self.path.startswith("/fail") else 200)
        self.send_header("Content-Length", 10 ** 9 if self.path == "/drip" else len(self.path))
        self.end_headers()
        try:
            while self.path == "/drip":
                self.wfile.write(b"x")
                time.sleep(0.02)
            self.wfile.write(self.path.encode())
        except OSError:
            self.close_connection = True

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(tls=None):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen = []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def endings(log):
    """The `ended` events of a JSON log, by job."""
    events = (json.loads(line) for line in log.splitlines() if line.startswith("{"))
    return {event["job"]: event for event in events if event["event"] == "ended"}


def status_of(pid):
    try:
        return dict(line.split(":\t", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    except (FileNotFoundError, ProcessLookupError):
        return None


def is_dead(pid):
    status = status_of(pid)
    return status is None or status["State"].startswith("Z")


def test_a_script_a_url_and_a_function_fire_at_the_previewed_instants(sched, serve):
    server = serve()
    sched.write("note.sh", '#!/bin/sh\necho "$SCHED_DUE $(date +%s.%N)" >> "$SCHED_JOB.log"\n')
    begin = datetime.now(timezone.utc) + timedelta(seconds=3)
    rule = f"every 1 s from {begin:%Y-%m-%dT%H:%M:%SZ} 2 times"
    sched.write("p.sched", f"note: does [%note.sh]\nscript: {rule} do %note.sh\n"
                           f"url: {rule} do {server.url}/ping\nnamed: {rule} do note\n")
    previewed = [line.split("\t") for line in sched("next", "p.sched", "-n", 9, status=0).lines]
    sched("run", "p.sched", status=0)

    fired = {"url": [at for at, _, _ in server.seen]}
    for job in ("script", "named"):
        lines = [line.split() for line in (sched.folder / f"{job}.log").read_text().splitlines()]
        assert [due for due, _ in lines] == [due for due, name in previewed if name == job]
        fired[job] = [float(at) for _, at in lines]
    for job, times in fired.items():
        dues = [datetime.fromisoformat(due).timestamp() for due, name in previewed if name == job]
        assert len(dues) == 2 and [int(at) for at in times] == dues


def test_a_timeout_ends_grandchildren_even_one_that_ignores_term(sched):
    sched.write("tree.sh", """#!/bin/sh
sleep 100 & echo $!
sh -c 'trap "" TERM; echo $$; exec sleep 100' &
wait
""")
    process = sched.start("run", "--json", "-e", "tree: in 10 ms do %tree.sh timeout 1 s")
    sched.wait_until(lambda: process.out.count("\n") == 2)
    polite, deaf = process.out.split()
    sched.wait_until(lambda: is_dead(polite))
    assert not is_dead(deaf)
    assert process.wait(30) == 1
    sched.wait_until(lambda: is_dead(deaf))
    assert endings(process.err)["tree"]["outcome"] == "timed-out"


def test_a_background_child_that_holds_the_pipes_neither_holds_the_run_nor_dies(sched):
    os.mkfifo(sched.folder / "go")
    process = sched.start("run", "--json", "--stay", "-e", "a: in 10 ms do {(read x < go; echo late; touch lived) &}")
    assert sched.wait_until(lambda: endings(process.err))["a"]["outcome"] == "ok"
    (sched.folder / "go").write_text("\n")
    sched.wait_until(lambda: process.out == "late\n" and (sched.folder / "lived").exists())


@pytest.mark.parametrize("source", ["yes 0123456789012345678901234567890123456789", "cat /dev/zero"])
def test_a_gigabyte_of_output_passes_whole_in_flat_memory(sched, source):
    size = 10 ** 9
    peak = "grep VmHWM /proc/$PPID/status"
    job = f"in 10 ms do {{{peak} > before; {source} | head -c {size}; {peak} > after}}"
    process = sched.start("run", "-e", job, stdout=subprocess.PIPE)
    count = int(subprocess.run(["wc", "-c"], stdin=process.stdout, capture_output=True, timeout=120).stdout)
    assert process.wait(10) == 0
    assert count == size + (1 if source.startswith("yes") else -(-size // 2 ** 20))
    before, after = (int((sched.folder / name).read_text().split()[1]) for name in ("before", "after"))
    assert after - before < 32 * 1024 or b"__asan_init" in sched.binary.read_bytes()


def test_a_reader_that_stalls_holds_back_the_chatty_job_alone(sched):
    sched.write("p.sched", """chatty: in 10 ms do "seq 1000000"
limited: in 10 ms do "yes" timeout 300 ms on-failure "echo $SCHED_OUTCOME > limited"
tick: every 50 ms 20 times do "echo tick; echo >> ticks"
""")
    process = sched.start("run", "p.sched", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    ticks, limited = sched.folder / "ticks", sched.folder / "limited"
    sched.wait_until(lambda: ticks.exists() and ticks.read_text() == "\n" * 20)
    sched.wait_until(lambda: limited.exists() and limited.read_text() == "timed-out\n")
    lines = process.communicate(timeout=60)[0].decode().splitlines()
    assert [line for line in lines if line.startswith("chatty: ")] == [f"chatty: {n + 1}" for n in range(10 ** 6)]
    assert lines.count("tick: tick") == 20


def test_a_reader_that_never_reads_does_not_prevent_a_stop(sched):
    process = sched.start("run", "--grace", "0s", "-e", 'in 10 ms do "seq 100000; touch full; yes"',
                          stdout=subprocess.PIPE)
    sched.wait_until((sched.folder / "full").exists)
    process.terminate()
    process.wait(20)
    assert "lines of standard output, which could not take them\n" in process.err


def test_a_closed_pipe_does_not_stop_the_jobs(sched):
    process = sched.start("run", "-e", 'every 20 ms 3 times do "seq 100000; echo >> runs"', stdout=subprocess.PIPE)
    process.stdout.close()
    assert process.wait(20) == 0
    assert (sched.folder / "runs").read_text() == "\n" * 3


def test_a_url_that_drips_times_out_and_delays_nothing(sched, serve):
    result = sched("run", "--json", "-e", f"drip: in 10 ms do {serve().url}/drip timeout 1 s",
                   "-e", 'other: in 200 ms do print "hi"', status=1)
    assert [(job, event["outcome"]) for job, event in endings(result.stderr).items()] == [
        ("other", "ok"), ("drip", "timed-out")]


def test_5000_jobs_at_once_with_256_descriptors(sched):
    sched.write("p.sched", "".join(f'j{n}: in 10 ms do %/bin/echo "{n}"\n' for n in range(5000)))
    result = sched("run", "p.sched", status=0, timeout=180,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
    assert sorted(result.lines) == sorted(f"j{n}: {n}" for n in range(5000))


def test_the_first_request_waits_for_descriptors(sched, serve):
    server = serve()
    process = sched.start("run", "--json", "-e", f"at startup do print >> wait 1 s >> print >> {server.url}/late")
    sched.wait_until(lambda: process.out == "\n")
    usual = resource.prlimit(process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    sched.wait_until(lambda: process.out == "\n\n")
    time.sleep(0.2)
    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, usual)
    assert process.wait(20) == 0
    assert [path for _, path, _ in server.seen] == ["/late"]


def test_a_param_reaches_the_job_unchanged(sched):
    text = "it's \"quoted\" $(touch hacked) `touch hacked`; \\ é\nnext line\n"
    sched.write("save.sh", '#!/bin/sh\nprintf %s "$1" > argument; printf %s "$SCHED_PARAM_TEXT" > variable\n'
                           'printf %s "$SCHED_PARAMS" > json; cat > input\n')
    literal = json.dumps(text, ensure_ascii=False)
    sched("run", "-e", f"in 10 ms do %save.sh :text input :text with [text: {literal}]", status=0)
    saved = {path.name: path.read_text(encoding="utf-8") for path in sched.folder.iterdir() if path.name != "save.sh"}
    assert json.loads(saved.pop("json")) == {"text": text}
    assert saved == {"argument": text, "variable": text, "input": text}


def test_a_token_is_in_no_log_or_history(sched, serve):
    server = serve()
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        sched.write("p.sched", f"""a: in 10 ms do get {server.url}/fail/s3cret?s3cret header "X-Key" "s3cret"
b: in 10 ms do post env HOOK header "X-Key" env KEY
c: in 10 ms do http://me:s3cret@127.0.0.1:{port}/s3cret
""")
        ran = sched("run", "--json", "p.sched", env={"HOOK": f"{server.url}/fail/s3cret", "KEY": "s3cret"}, status=1)
    assert [headers["X-Key"] for _, _, headers in server.seen] == ["s3cret"] * 2
    assert {job: event["detail"] for job, event in endings(ran.stderr).items()} == {
        "a": f"get {server.url}: HTTP 500",
        "b": "post env HOOK: HTTP 500",
        "c": f"get http://127.0.0.1:{port}: cannot connect: Connection refused"}
    history = sched("history", "--json", status=0)
    assert len(history.objects) == 3
    shown = [ran, history, sched("list"), *(sched("logs", job) for job in "abc")]
    assert "s3cret" not in "".join(result.stdout + result.stderr for result in shown)
    assert not [path for path in sched.private.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


def test_an_upstreams_result_goes_into_no_query(sched, serve):
    server = serve()
    sched.write("p.sched", f'a: manual do token: print "s3cret"\nb: after a do {server.url}/ping with [n: 3]\n')
    first = sched.start("run", "p.sched")
    sched.wait_until(lambda: sched("status").returncode == 0)
    sched("trigger", "a", status=0)
    sched.wait_until(lambda: "b:1 ok" in first.err)
    first.stop()
    sched.start("run", "p.sched")
    sched.wait_until(lambda: sched("status").returncode == 0)
    sched("rerun", "b:1", "--wait", status=0)
    sched("trigger", "b", "--with", "m=4", "--wait", status=0)
    assert [path for _, path, _ in server.seen] == ["/ping?n=3", "/ping?n=3", "/ping?n=3&m=4"]


def test_a_post_is_not_sent_again_when_its_connection_closes(sched, serve):
    server = serve()
    result = sched("run", "--json", "-e", f"a: in 10 ms do {server.url}/first >> post {server.url}/hang-up", status=1)
    assert [path for _, path, _ in server.seen] == ["/first", "/hang-up"]
    assert endings(result.stderr)["a"]["detail"] == f"post {server.url}: Server returned nothing (no headers, no data)"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_is_verified(sched, serve):
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
                   " -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(),
                   cwd=sched.folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(sched.folder / "cert.pem", sched.folder / "key.pem")
    server = serve(tls)
    sched.write("p.sched", f"""unknown: in 300 ms do {server.url}/unknown
env SSL_CERT_FILE "cert.pem"
trusted: in 10 ms do {server.url}/trusted
misnamed: in 10 ms do https://localhost:{server.server_port}/misnamed
""")
    ended = endings(sched("run", "--json", "p.sched", status=1).stderr)
    assert {job: event["outcome"] for job, event in ended.items()} == {
        "unknown": "failed", "trusted": "ok", "misnamed": "failed"}
    assert [path for _, path, _ in server.seen] == ["/trusted"]


ORPHAN = """a: in 10 ms do {mkfifo go; (read x < go) & echo $! > orphan; exit 3}
    on-failure {orphan=$(cat orphan); grep -x "PPid:.$PPID" /proc/$orphan/status; echo > go
                while test -e /proc/$orphan; do sleep 0.02; done; echo reaped} """


def test_orphans_are_adopted_and_reaped(sched):
    process = sched.start("run", "--json", "-e", ORPHAN)
    assert process.wait(20) == 1
    assert process.out == f"PPid:\t{process.pid}\nreaped\n"
    assert endings(process.err)["a"]["exit"] == 3


def test_as_process_1(sched):
    alone = ["unshare", "--user", "--map-root-user", "--pid", "--kill-child", "--mount-proc"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no PID namespace")
    result = subprocess.run([*alone, sched.binary, "run", "-e", ORPHAN], cwd=sched.folder, env=sched.env,
                            capture_output=True, text=True, timeout=20)
    assert (result.returncode, result.stdout) == (1, "PPid:\t1\nreaped\n")


def test_the_log_tells_of_each_retry(sched):
    said = sched("run", "--quiet", "-e", 'sync: at startup do fail "no route" retry 2 after 10 ms', status=1).stderr
    assert [line.split(" ", 1)[1] for line in said.splitlines()[:2]] == [
        "sync:1 will try again in 10 ms, after attempt 1: no route",
        "sync:1 will try again in 20 ms, after attempt 2: no route"]
