"""`user NAME`, and what a scheduler that is root refuses. The jobs are harmless, and run as accounts that exist."""
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
NOBODY = pwd.getpwnam("nobody")


@pytest.fixture
def server(sched):
    """Its folder is one that other users can enter, and `secret` in it is root's alone."""
    with tempfile.TemporaryDirectory(prefix="sched-users-") as folder:
        sched.folder = Path(folder)
        sched.folder.chmod(0o755)
        sched.write("secret", "#!/bin/echo hunter2\nTOKEN=hunter2\n").chmod(0o600)
        yield sched


def run(sched, plan, status=0, **options):
    return sched("run", "--quiet", "--state", ":memory:", sched.write("p.sched", plan), status=status, **options)


def jobs(sched, *options):
    return {job["job"]: job for job in sched("list", "--json", *options).objects}


def test_previews_know_the_user(sched):
    sched.write("a.sched", "own: daily do print\nuser www-data\nweb: daily do print\n")
    sched.write("b.sched", "user _apt\nown: daily do print\nweb: daily do print\n")
    assert [job.get("user") for job in sched("explain", "a.sched", "--json").objects] == [None, "www-data"]
    assert "  User       www-data" in sched("explain", "a.sched").lines
    changes = sched("diff", "a.sched", "b.sched").stdout
    assert changes.count("user") == 2 and "www-data" in changes and "_apt" in changes


def test_after_stays_within_one_user(sched):
    plan = "a: daily do x: shell {{date}}\nuser root\nb: after a do print\n"
    plan += "user nobody\nc: daily do print\nd: after {} do print"
    sched("check", "--syntax", "-e", plan.format("c"), status=0)
    assert "'a' is a job of another user" in sched("check", "--syntax", "-e", plan.format("a"), status=2).stderr


def test_user_still_names_other_things(sched):
    plan = "user: [mon]\nuser: func [user] [print :user]\n"
    plan += "user: every user at 9am do user \"a\"\nuser every day do print"
    assert sched("check", "-e", plan, status=0).stdout == "ok: 2 jobs\n"


def test_a_user_that_cannot_be_had_is_refused(sched):
    plan = "user no-such-user\nat startup do print"
    for command in ("run", "check"):
        assert "<-e>:1:6: error: " in sched(command, "-e", plan, status=2).stderr
    sched("check", "--syntax", "-e", plan, status=0)


@as_root
def test_only_root_switches(server):
    for program in ("sched", "sched-run"):
        shutil.copy(server.binary.with_name(program), server.folder)

    def as_nobody(user):
        return subprocess.run(["./sched", "run", "-e", f'user {user}\nat startup do "id -un"'], cwd=server.folder,
                              env={"TZ": "UTC"}, user=NOBODY.pw_uid, group=NOBODY.pw_gid, extra_groups=[],
                              capture_output=True, text=True, timeout=60)
    assert as_nobody("nobody").stdout == "nobody\n"
    refused = as_nobody("root")
    assert refused.returncode == 2 and "only root can run a job as the user 'root'" in refused.stderr


@as_root
def test_a_job_has_its_account_and_nothing_of_the_schedulers(server):
    done = run(server, """env SHARED "yes"
        own: at startup do "id -u; echo $PRIVATE"
        user nobody
        other: at startup do {grep -E '^(Uid|Gid|Groups|CapPrm)' /proc/self/status; ls /proc/$$/fd; env > /dev/stdout}
    """.replace("\n        ", "\n"), env={"PRIVATE": "hunter2"}, extra_groups=[0, 4])
    assert [line for line in done.lines if line.startswith("own: ")] == ["own: 0", "own: hunter2"]
    lines = [line.removeprefix("other: ") for line in done.lines if line.startswith("other: ")]
    user, group = str(NOBODY.pw_uid), str(NOBODY.pw_gid)
    assert [line.split()[1:] for line in lines[:4]] == [[user] * 4, [group] * 4, [group], ["0" * 16]]
    assert lines[4:7] == ["0", "1", "2"]
    assert dict(line.split("=", 1) for line in lines[7:] if not line.startswith("SCHED_")) == {
        "HOME": NOBODY.pw_dir, "USER": "nobody", "LOGNAME": "nobody", "SHELL": "/bin/sh", "SHARED": "yes",
        "PWD": str(server.folder), "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}


@as_root
def test_input_is_its_users_alone(server):
    done = run(server, 'user nobody\nat startup do shell "stat -Lc %U:%a /dev/stdin; cat /dev/stdin" input "text"')
    assert done.lines == ["nobody:600", "text"]


@as_root
def test_home_follows_the_user(server):
    assert run(server, 'folder "~"\nuser daemon\nat startup do "pwd"').lines == [pwd.getpwnam("daemon").pw_dir]


@as_root
@pytest.mark.parametrize("lines, status, cause", [
    ("env-file %secret\nat startup do print env TOKEN", 1, "Permission denied"),
    ("env TOKEN %link\nat startup do print env TOKEN", 1, "Permission denied"),
    ("env TOKEN %/proc/self/environ\nat startup do print env TOKEN", 1, "Permission denied"),
    ("at startup do %secret", 1, "Permission denied"),
    ('folder "closed"\nat startup do "cat file"', 1, "Permission denied"),
    ('env SSL_CERT_FILE "secret"\nat startup do https://127.0.0.1:1/', 1, "Permission denied"),
    ('env SSL_CERT_FILE "."\nat startup do https://127.0.0.1:1/', 1, "it is not a file"),
    ("at startup do wait %closed/file >> print \"hunter2\" timeout 200 ms", 1, "timed out"),
    ("at startup do print env PRIVATE", 2, "PRIVATE is not set"),
    ('at startup do plan "in 10 ms do print env PRIVATE"', 1, "PRIVATE is not set"),
    ('at startup do plan "every day not %closed/days.txt do print"', 1, "no file is read here"),
])
def test_nothing_is_read_with_roots_rights(server, lines, status, cause):
    (server.folder / "link").symlink_to("secret")
    server.write("closed/file", "hunter2")
    server.write("closed/days.txt", "hunter2").parent.chmod(0o700)
    done = run(server, "user nobody\n" + lines, status, env={"PRIVATE": "hunter2"})
    assert cause in done.stderr and "hunter2" not in done.stdout + done.stderr


@as_root
def test_hooks_and_mail_run_as_the_user(server):
    server.write("bin/sendmail", "#!/bin/sh\necho mail $(id -un) $PRIVATE\n", executable=True)
    done = run(server, 'user nobody\nat startup do fail on-failure [shell "echo hook $(id -un)" mail "ops"]', 1,
               env={"PATH": f"{server.folder}/bin:/usr/bin:/bin", "PRIVATE": "hunter2"})
    assert done.lines == ["hook nobody", "mail nobody"]


@as_root
def test_a_job_steers_only_its_own_users_jobs(server):
    server.write("p.sched", """user daemon
env TOKEN "hunter2"
theirs: at startup do plan "added: every year do print"
env none
user nobody
mine: every year do print "triggered"
steer: every year do try trigger "theirs" >> try cancel "added" >> try plan "added: in 1 h do print" >> trigger "mine"
    >> plan {later: every year do "echo $(id -un) $TOKEN."}
user daemon
env TOKEN "hunter2"
""")
    process = server.start("run", "p.sched")
    server.wait_until(lambda: "added" in jobs(server))
    server("trigger", "steer", "--wait", status=0)
    server.wait_until(lambda: "mine: triggered" in process.out)
    steps = server("logs", "steer:1", "--json", status=0).stdout
    assert steps.count("is a job of another user") == 3
    server("add", 'roots: every year do "echo $(id -un) $TOKEN."', status=0)
    process.stop()

    users = {"theirs": "daemon", "added": "daemon", "mine": "nobody", "steer": "nobody", "later": "nobody",
             "roots": None}
    assert {name: job.get("user") for name, job in jobs(server, "--plan", "p.sched").items()} == users
    process = server.start("run", "p.sched")
    server.wait_until(lambda: "theirs:2" in process.err)
    assert {name: job.get("user") for name, job in jobs(server).items()} == users
    for name, line in (("later", "later: nobody ."), ("roots", "roots: root .")):
        server("trigger", name, "--wait", status=0)
        server.wait_until(lambda: line in process.out)


@as_root
def test_a_job_that_is_added_as_a_call_runs_as_its_functions_user(server):
    server.write("p.sched", 'own: open does [shell "echo $(id -un) $A."]\nuser nobody\nenv A "b"\n'
                 'theirs: open does [shell "echo $(id -un) $A."]\n')
    process = server.start("run", "p.sched", "--stay")
    server.wait_until(lambda: server("status").returncode == 0)
    for function, line in (("own", "root ."), ("theirs", "nobody b.")):
        server("add", "--name", function, "--when", "in 10 ms", "--call", function, status=0)
        server.wait_until(lambda: line in process.out)


@as_root
def test_a_name_that_passes_to_another_user_hands_on_no_result(server):
    plan = server.write("p.sched", 'source: manual do x: shell "echo steered"')
    process = server.start("run", plan, "--stay")
    server.wait_until(lambda: "source" in jobs(server))
    server("add", "sink: after source do print :x", status=0)
    plan.write_text("user nobody\n" + plan.read_text())
    server.wait_until(lambda: jobs(server)["source"].get("user"))
    server("trigger", "source", "--wait", status=0)
    server.wait_until(lambda: jobs(server)["sink"]["last"] == "skipped")
    assert "sink: steered" not in process.out


@as_root
@pytest.mark.parametrize("path, change, argument, cause", [
    ("jobs/p.sched", 0o646, "jobs/p.sched", "p.sched can be written by anyone"),
    ("jobs/p.sched", 0o664, "jobs", "p.sched can be written by its group"),
    ("jobs/p.sched", "nobody", "link", "p.sched belongs to the user nobody"),
    ("jobs", 0o777, "link", "jobs can be written by anyone"),
    ("jobs", 0o1777, "jobs", "jobs can be written by anyone"),
    (".", "nobody", "jobs/p.sched", "belongs to the user nobody"),
    ("jobs/s.sh", 0o777, "jobs", "s.sh can be written by anyone"),
    ("jobs/days.txt", 0o666, "jobs", "days.txt can be written by anyone"),
    ("jobs/vars", "nobody", "jobs", "vars belongs to the user nobody"),
])
def test_root_refuses_a_plan_that_others_can_write_to(server, path, change, argument, cause):
    server.write("jobs/p.sched", f"folder \"{server.folder}/jobs\"\nenv-file %vars\ndaily not %days.txt do print")
    server.write("jobs/s.sh", '#!/bin/sh\n# SET SCHEDULE "daily"\n', executable=True)
    server.write("jobs/days.txt", "2099-01-01")
    server.write("jobs/vars", "A=b")
    (server.folder / "link").symlink_to("jobs/../jobs/p.sched")
    server("check", argument, status=0)
    shutil.chown(server.folder / path, change) if change == "nobody" else (server.folder / path).chmod(change)
    assert cause in server("run", argument, status=2).stderr
    server("next", argument, status=0)


@as_root
def test_a_reload_refuses_it_too(server):
    plan = server.write("p.sched", "old: daily do print")
    process = server.start("run", plan)
    server.wait_until(lambda: "old" in jobs(server))
    plan.chmod(0o666)
    plan.write_text("new: daily do print")
    server.wait_until(lambda: "others can write to" in process.err)
    assert list(jobs(server)) == ["old"]


@as_root
def test_a_system_crontab_runs_each_job_as_its_user(server):
    server.write("crontab", "A=b\n@reboot nobody echo $(id -un) $A $PWD $PRIVATE\n@reboot daemon echo $LOGNAME $PWD\n")
    said = ["daemon " + pwd.getpwnam("daemon").pw_dir, "nobody b /"]
    options = {"env": {"PRIVATE": "hunter2"}, "status": 0}
    for done in (server("run", "--crontab", "--system", "crontab", **options),
                 server("run", "-", stdin=server("convert", "--system", "crontab").stdout, **options)):
        assert sorted(line.split(": ")[1] for line in done.lines) == said
    assert server("run", "--crontab", "--system", "--user", "nobody", "crontab", **options).lines == said[1:]
