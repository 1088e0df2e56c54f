"""`notify`, `mail`, `overdue` and alerts that fail, against a loopback webhook and a stand-in sendmail."""
import email
import email.policy
import socket

import pytest

from webhook import Webhook


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server


@pytest.fixture
def mails(sched):
    """Puts a sendmail on the PATH. Returns a function that gives the arguments and message of each call."""
    sched.write("bin/sendmail", f"""#!/bin/sh
cd '{sched.folder}'
test -e refuse-mail && {{ echo 'no route' >&2; exit 75; }}
{{ echo "$@"; cat; }} > part.$$ && mv part.$$ mail.$(date +%s%N)
""", executable=True)
    sched.env["PATH"] = f"{sched.folder}/bin:{sched.env['PATH']}"

    def read():
        calls = [path.read_bytes().split(b"\n", 1) for path in sorted(sched.folder.glob("mail.*"))]
        return [(words.decode(), email.message_from_bytes(text, policy=email.policy.default)) for words, text in calls]
    return read


def start(sched, plan):
    scheduler = sched.start("run", sched.write("p.sched", plan), "--stay")
    sched.wait_until(lambda: sched("list").returncode == 0 and sched("status", "--json").objects[0]["up"])
    return scheduler


def test_a_plan_with_defaults_secrets_a_dead_monitor_and_an_overdue_run(sched, webhook, mails):
    sched.write(".env", f"SLACK_URL={webhook.url}\n")
    sched.write("secrets/db", "hunter2\n")
    sched.write("backup.sh", '#!/bin/sh\necho "${#DB_PASSWORD} letters"\nuntil test -e go; do sleep 0.02; done\n',
                executable=True)
    start(sched, f"""defaults timeout 1 h on-failure notify env SLACK_URL
env-file %.env
env DB_PASSWORD %secrets/db
backup: every night at 2 do try {webhook.url}/start >> %backup.sh
    overdue 700 ms on-failure mail "ops@example.org"
other: every night at 3 do fail "no disk"
""")
    sched("trigger", "backup", status=0)
    (arguments, message), = sched.wait_until(mails)
    assert arguments == "-i -- ops@example.org" and message["To"] == "ops@example.org"
    assert message["Subject"].startswith("sched: backup is overdue")
    assert "still running after 700 ms" in message.get_content()
    assert sched("status", "--jobs", "--json", status=1).objects[0]["overdue"] == [{"job": "backup", "run": "backup:1"}]
    sched("status", status=0)

    sched.write("go", "")
    sched.wait_until(lambda: len(mails()) == 2)
    assert mails()[1][1]["Subject"].startswith("sched: backup has recovered")
    assert "7 letters" in mails()[1][1].get_content()
    sched("status", "--jobs", status=0)

    sched("trigger", "other", "--wait", status=1)
    sched("add", 'late: in 10 ms do fail "added"', status=0)
    sched.wait_until(lambda: sorted(webhook.headlines) == ["sched: `late` failed", "sched: `other` failed"])
    shown = sched("history", "--json").stdout + sched("logs", "other", "--json").stdout + sched.started[0].err
    assert "s3cret" not in shown and "hunter2" not in shown


def test_a_first_failure_and_the_recovery_are_reported_while_other_steps_run_each_time(sched, webhook):
    plan = f"""tell: does [notify {webhook.url}]
a: every year do "echo the end; test -e mended" on-failure shell "echo $SCHED_RUN >> seen" >> tell
"""
    scheduler = start(sched, plan)
    seen = sched.write("seen", "")
    for count in (1, 2, 3):
        sched("trigger", "a", "--wait", status=1)
        sched.wait_until(lambda: len(seen.read_text().split()) == count and webhook.posts)
        if count == 2:
            scheduler.stop()
            start(sched, plan)
    sched.write("mended", "")
    for _ in range(2):
        sched("trigger", "a", "--wait", status=0)
    sched.wait_until(lambda: len(webhook.posts) == 2)
    assert webhook.headlines == ["sched: `a` failed", "sched: `a` has recovered"]
    for part in ("a:1", socket.gethostname(), "due:", "exit status 1", "the end"):
        assert part in webhook.posts[0]["text"] and part in webhook.posts[0]["content"]
    assert "2 more failures" in webhook.posts[1]["text"]
    assert seen.read_text().split() == ["a:1", "a:2", "a:3"]


def test_a_run_that_is_overdue_and_then_fails_counts_once(sched, webhook):
    start(sched, f'a: yearly do wait 300 ms >> shell "test -e mended" overdue 50 ms on-failure notify {webhook.url}')
    for _ in range(2):
        sched("trigger", "a", "--wait", status=1)
    sched.write("mended", "")
    sched("trigger", "a", "--wait", status=0)
    sched.wait_until(lambda: len(webhook.posts) == 3)
    assert "has recovered" in webhook.headlines[2] and "1 more failure since" in webhook.posts[2]["text"]


def test_a_jobs_text_makes_no_mention_markup_or_header(sched, webhook, mails):
    text = "<!channel> <@U1> @everyone @here ``` *bold* [a](b) &\n.\nBcc: x@example.org\r\n\x1b[31mred\x1b[0m\0 end"
    sched.write("noise", ("<é&" * 5000 + text).encode() + b"\xff")
    sched("run", "-e", f"""été_1: in 10 ms do shell "cat noise" >> fail "@all `x`\\nCc: y"
        on-failure (notify {webhook.url} & mail "a@example.org, b")""", status=1)
    post, = webhook.posts
    assert post["allowed_mentions"] == {"parse": []}
    for body in (post["text"], post["content"]):
        assert 1800 < len(body.encode()) <= 2000 and body.count("`") == 8 and body.endswith("\n```")
        assert not any(mark in body for mark in ("<!", "<@", "@everyone", "@here", "@all", "\x1b", "\0"))
        assert "red" in body and " end" in body
    (arguments, message), = mails()
    assert arguments == "-i -- a@example.org b" and not message.defects
    assert message["Bcc"] is None and message["Cc"] is None and message["Subject"].startswith("sched: été_1 failed")
    assert "\n.\nBcc: x@example.org\nred" in message.get_content()
    assert max(len(line.encode()) for line in message.get_content().splitlines()) <= 998


@pytest.mark.parametrize("step", ['mail "-oQ/tmp"', 'mail "a\\nBcc: b"', 'mail "|cat"', 'mail ""', 'notify "chat"'])
def test_a_bad_recipient_is_refused(sched, step):
    assert "expected" in sched("check", "-e", f"daily do print on-failure {step}", status=2).stderr


def test_an_alert_that_fails_outlasts_a_crash_and_repeats_no_step(sched, webhook, mails):
    webhook.status = 503
    plan = f'a: at 2099-01-01 do fail "full" on-failure (mail "ops" & notify {webhook.url})\n'
    scheduler = start(sched, plan)
    sched("trigger", "a", "--wait", status=1)
    sched.wait_until(lambda: "its alert failed: notify: HTTP 503" in sched("history", "a").stdout)
    assert "HTTP 503" in sched("status", status=1).stdout
    scheduler.kill()
    scheduler.wait()

    webhook.status = 200
    start(sched, plan)
    sched.wait_until(lambda: sched("status").returncode == 0)
    assert webhook.headlines == ["sched: `a` failed"] and len(mails()) == 1
    sched.wait_until(lambda: sched("history", "a", "--json").objects[0]["detail"] == "full")
    steps = sched("logs", "a:1", "--json").objects[0]["steps"]
    outcomes = [step["outcome"] for step in steps if step["step"].startswith("on-failure notify")]
    assert outcomes[0] == "failed" and outcomes[-1] == "ok"


def test_a_scheduler_with_no_job_left_stays_for_a_mail(sched, mails):
    refusal = sched.write("refuse-mail", "")
    scheduler = sched.start("run", "-e", 'a: in 10 ms do fail on-failure mail "ops"')
    sched.wait_until(lambda: "exit status 75" in scheduler.err)
    refusal.unlink()
    assert scheduler.wait(20) == 1 and len(mails()) == 1


def test_a_scheduler_with_no_job_left_stays_for_a_request(sched, webhook):
    webhook.status = 503
    scheduler = sched.start("run", "-e", f"a: in 10 ms do fail on-failure post {webhook.url}")
    sched.wait_until(lambda: "HTTP 503" in scheduler.err)
    webhook.status = 200
    assert scheduler.wait(20) == 1 and [post["job"] for post in webhook.posts] == ["a"]


def test_hooks_read_their_params_unless_the_job_has_its_own(sched):
    done = sched("run", "-e", "say: func [job] [print :job :outcome :detail :output]", "-e", """
a: in 10 ms do prin "so far" >> fail "why" on-failure say >> print :due
b: in 10 ms do print "" with [job: "own"] on-success print :job :outcome""", status=1)
    assert "a: a failed fail: why so far" in done.lines and "b: own ok" in done.lines
    assert any(line.startswith("a: 20") for line in done.lines)
    assert "only 'on-failure'" in sched("check", "-e", "daily do print :output", status=2).stderr
