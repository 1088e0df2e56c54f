"""`sched convert` of timers, anacrontabs and whole servers."""
import json
import os
import pathlib
import tempfile

import pytest

NOW = ["--now", "2027-01-01T00:00:00Z"]
SHOW = '#!/bin/sh\nfor word; do printf "[%s]" "$word"; done; echo\n'


def unit(sched, name="a", timer="OnBootSec=0", service="ExecStart=/bin/true"):
    sched.write(f"{name}.service", f"[Service]\nType=oneshot\n{service}\n")
    return sched.write(f"{name}.timer", f"[Timer]\n{timer}\n")


def statements(done):
    return [line for line in done.lines if line and not line.startswith(";")]


def output_of(sched, service, status=0):
    show = sched.write("show", SHOW, executable=True)
    plan = sched("convert", unit(sched, service=service.replace("SHOW", str(show))), status=0).stdout
    return sched("run", "-", stdin=plan, status=status).lines


@pytest.mark.parametrize("service, lines", [
    # The examples of systemd.service(5).
    ('Environment="ONE=one" \'TWO=two two\'\nExecStart=SHOW $ONE $TWO ${TWO}', ["[one][two][two][two two]"]),
    ("Environment=\"ONE='one'\" \"TWO='two two' too\" THREE=\nExecStart=SHOW ${ONE} ${TWO} ${THREE}\n"
     "ExecStart=SHOW $ONE $TWO $THREE", ["['one']['two two' too][]", "[one][two two][too]"]),
    ('ExecStart=SHOW one ; SHOW "two two"', ["[one]", "[two two]"]),
    ("ExecStart=SHOW / >/dev/null & \\; \\\n# comment\n  ls ';'", ["[/][>/dev/null][&][;][ls][;]"]),
    (r"""ExecStart=SHOW a"b c"'d"' \x41\101\u00e9\s\\ \q "" * `id` %%s 5%""",
     ['[ab cd"][AAé \\][\\q][][*][`id`][%s][5%]']),
    ("Environment=NO=c\nEnvironment=\nEnvironment=\"A=$(id)';*\" \"B=* *\"\n"
     "ExecStart=SHOW x${A}'y z' $B $$A x$A ${A:-b} ${NO}x $NO ${A",
     ["[x$(id)';*y z][*][*][$A][x$A][${A:-b}][x][${A]"]),
    ("Environment=A=b\nExecStart=:SHOW $A ${A} $$", ["[$A][${A}][$$]"]),
    ("ExecStart=SHOW gone\nExecStart=\nExecStop=SHOW 4\nExecStartPost=SHOW 3\nExecStart=echo 2\n"
     "ExecStartPre=-false\nExecStartPre=+SHOW 1\nExecStopPost=SHOW 5", ["[1]", "2", "[3]", "[4]", "[5]"]),
    ("ExecStart=@/bin/sh name -c 'echo $$0; pwd'", ["name", "/"]),
    ("WorkingDirectory=/usr\nExecStart=pwd", ["/usr"]),
])
def test_commands_run_as_under_systemd(sched, service, lines):
    assert output_of(sched, service) == lines


def test_exec_stop_post_follows_a_failure(sched):
    assert output_of(sched, "ExecStart=false\nExecStartPost=SHOW no\nExecStopPost=SHOW yes", 1) == ["[yes]"]


def test_files_win_over_environment_and_may_be_missing(sched):
    file = sched.write("vars", 'A="from file"\n')
    assert output_of(sched, f"EnvironmentFile={file}\nEnvironmentFile=-{file}.none\nEnvironment=A=unit B=b\n"
                            "ExecStart=SHOW ${A} $A ${B} ${C} $C") == ["[from file][from][file][b][]"]


@pytest.mark.parametrize("timer, job, times", [
    ("OnCalendar=Mon 6:00\nPersistent=true\nRandomizedDelaySec=0\nAccuracySec=1h",
     'oncalendar "Mon 6:00" do %/bin/true overlap queue missed once', ["01-04T06:00:00", "01-11T06:00:00"]),
    ("OnCalendar=hourly\nOnBootSec=\nOnCalendar=6:00\nOnCalendar=18:00", None, ["01-01T06:00:00", "01-01T18:00:00"]),
    ("OnBootSec=15min\nOnUnitActiveSec=1d", None, ["01-01T00:15:00", "01-02T00:15:00"]),
    ("OnStartupSec=90\nOnUnitInactiveSec=1.5h 1m30s", None, ["01-01T00:01:30", "01-01T01:33:00"]),
    ("OnActiveSec=1M", None, ["01-31T10:30:00"]),
    ("OnBootSec=0\nRandomizedDelaySec=6000", "at startup do %/bin/true jitter 100 minutes", None),
])
def test_triggers(sched, timer, job, times):
    done = sched("convert", unit(sched, timer=timer), status=0)
    assert done.stderr == "" and job in (None, statements(done)[-1].removeprefix("a: "))
    if times:
        assert [line[5:19] for line in sched("next", "-", "-n", 2, *NOW, stdin=done.stdout).lines] == times


@pytest.mark.parametrize("timer, service, named, kept", [
    ("", "PrivateTmp=yes", "PrivateTmp=yes: the job runs in no sandbox", True),
    ("[Unit]\nConditionACPower=true", "", "ConditionACPower=true: the job runs whether or not", True),
    ("", "[Unit]\nRequires=db.service", "Requires=db.service", True),
    ("", "[Unit]\nRequires=db.service\nRequires=", "Requires=db.service", True),
    ("", "[Unit]\nWants=backups.target", "Wants=backups.target: the job knows of no other unit", True),
    ("", "Made=up\nno setting", "Made=up", True),
    ("OnCalendar=someday", "", "OnCalendar=someday", True),
    ("RandomizedDelaySec=soon", "", "this is no time span", True),
    ("Persistent=maybe", "", "neither yes nor no", True),
    ("", "User=nobody\nExecStartPre=+/bin/id", "/bin/id runs as the job's user, not as root", True),
    ("", "DynamicUser=yes", "the job runs as nobody", True),
    ("", "ExecCondition=/bin/false", "counts as failed", True),
    ("", "ExecStart=/bin/kill $MAINPID", "only systemd sets $MAINPID", True),
    ("", "ExecStart=/bin/date +%F", "the specifier %F", False),
    ("", 'ExecStart=/bin/echo "open', "a quote is never closed", False),
    ("", "ExecStart=", "it has no ExecStart=", False),
    ("", "User=a:b", "a plan cannot say it", False),
    ("Unit=b.service", "", "b.service is masked, or neither beside it", False),
    ("OnCalendar=", "", "nothing in it says when to run", False),
])
def test_what_is_lost_is_named(sched, timer, service, named, kept):
    done = sched("convert", unit(sched, timer="OnBootSec=1\n" + timer, service="ExecStart=/bin/true\n" + service),
                 status=1)
    assert any(": warning: not carried over: " in line and named in line for line in done.stderr.splitlines())
    assert any(line.startswith("; NOT CARRIED OVER: ") and named in line for line in done.lines)
    assert any(line.startswith("a: ") for line in done.lines) == kept
    sched("check", "--syntax", "-", stdin=done.stdout, status=0)


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_units_as_other_systems_save_them(sched, end):
    timer = unit(sched, service="ExecStart = /bin/echo a \\\n  b \t")
    plan = sched("convert", timer, status=0).stdout
    for file in (timer, timer.with_suffix(".service")):
        sched.write(file, "\ufeff" + file.read_text().replace("\n", end).rstrip())
    assert sched("convert", timer, status=0).stdout == plan and '%/bin/echo "a" "b"' in plan


def test_templates_drop_ins_and_overrides(sched):
    vendor, local = "usr/lib/systemd/system", "etc/systemd/system"
    unit(sched, f"{vendor}/db-dump@", service="ExecStart=/bin/echo %i %I %n %p %j %f\nNice=1")
    unit(sched, f"{vendor}/masked")
    sched.write(f"{vendor}/db-dump@.service.d/1.conf", "[Service]\nEnvironment=A=vendor")
    sched.write(f"{local}/db-dump@.service.d/1.conf", "[Service]\nEnvironment=A=local\nNice=")
    sched.write(f"{local}/db-.service.d/2.conf", "[Service]\nEnvironment=B=%i")
    (sched.folder / local / "masked.timer").symlink_to("/dev/null")
    wants = sched.folder / local / "timers.target.wants"
    wants.mkdir()
    (wants / r"db-dump@a-b\x2dc.timer").symlink_to(sched.folder / vendor / "db-dump@.timer")
    for argument in (".", wants, f"{vendor}/db-dump@.timer", rf"{vendor}/db-dump@a-b\x2dc.timer"):
        assert [line for line in statements(sched("convert", argument, status=0)) if line != "env none"] == [
            'folder "/"', 'env A "local"', r'env B "a-b\\x2dc"',
            r'db-dump-a-b-x2dc: at startup do %/bin/echo "a-b\\x2dc" "a/b-c" "db-dump@a-b\\x2dc.service" "db-dump"'
            ' "dump" "/a/b-c"']
    assert "it is a template" in sched("convert", unit(sched, "bare@"), status=1).stderr


def test_a_timer_starts_the_first_unit_that_it_names(sched):
    unit(sched, "b", service="ExecStart=/bin/b")
    done = sched("convert", unit(sched, timer="OnBootSec=0\nUnit=b.service\nUnit=\nUnit=a.service"), status=0)
    assert statements(done)[-1] == "a: at startup do %/bin/b"
    assert "; Unit=a.service: systemd follows only the first" in done.lines


def test_an_anacrontab(sched):
    text = ("SHELL=/bin/bash\nRANDOM_DELAY=45\n# jobs\n1\t5\tcron.daily\tdate +%F \\\n-u\n7 70 weekly a=b c\n"
            "@monthly 15 1st d\n")
    for done in (sched("convert", stdin=text, status=0), sched("convert", sched.write("anacrontab", text), status=0)):
        assert [line.removesuffix(" missed once jitter 45 minutes") for line in statements(done)[2:]] == [
            'cron.daily: every day at 00:05 do %/bin/bash "-c" "date +%F -u"',
            'weekly: every 7 days at 01:10 do %/bin/bash "-c" "a=b c"',
            'job-1st: every month at 00:15 do %/bin/bash "-c" "d"']
    assert "every year" in sched("convert", stdin="1 5 a b\n@annualy 5 c d", status=0).stdout  # As cronie spells it.
    assert "the blanks around this value" in sched("convert", stdin="A=b \n1 5 a b", status=0).stderr
    done = sched("convert", stdin="START_HOURS_RANGE=3-22\n1 5 a b", status=1)
    assert "START_HOURS_RANGE" in done.stderr and "every day at 03:05" in done.stdout
    assert "<stdin>:2:1: error: expected a period" in sched("convert", stdin="1 5 a b\n@often 5 c d", status=2).stderr


def test_nothing_of_one_input_holds_for_the_next(sched):
    sched.write("etc/cron.d/backup", "CRON_TZ=Asia/Tokyo\nMAILTO=ops\nA=b\n0 9 * * * nobody a\n0 9 * * * root b\n")
    sched.write("etc/cron.d/backup.dpkg-old", "0 9 * * * root a\n")
    sched.write("etc/cron.d/off.disabled", "0 9 * * * root a\n")
    sched.write("etc/hostname", "example\n")
    sched.write("var/spool/cron/crontabs/ann", "0 9 * * * root c\n")
    unit(sched, "etc/systemd/system/backup", "OnCalendar=9:00")
    unit(sched, "etc/systemd/system/web", "OnCalendar=9:00", "User=www-data\nExecStart=/bin/true")
    done = sched("convert", ".", status=0)
    assert "off.disabled: warning: passed over" in done.stderr
    jobs = sched("explain", "-", "--json", stdin=done.stdout).objects
    assert {job["job"]: (job.get("user"), job["zone"]) for job in jobs} == {
        "backup": (None, "UTC"), "backup-2": ("nobody", "Asia/Tokyo"), "backup-3": ("root", "Asia/Tokyo"),
        "web": ("www-data", "UTC"), "ann": ("ann", "UTC")}
    lines = statements(done)
    assert lines[lines.index("user www-data") - 2:][:2] == ["env none", "defaults none"]


def test_variables_end_with_their_unit(sched):
    first = unit(sched, "a", service="Environment=A=b\nExecStart=/bin/sh -c 'echo $$A.'")
    second = unit(sched, "b", service="ExecStart=/bin/sh -c 'echo $$A.'")
    plan = json.loads(sched("convert", first, second, first.with_suffix(".service"), "--json", status=0).stdout)["plan"]
    assert sorted(sched("run", "-", stdin=plan, status=0).lines) == ["a: b.", "b: ."]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_users_own_units_stay_theirs(sched):
    timer = unit(sched, ".config/systemd/user/a", service="ExecStart=%h/a %u")
    os.chown(timer.parent, 65534, 65534)
    assert statements(sched("convert", timer, status=0)) == [
        "user nobody", 'folder "~"', 'a: at startup do %/nonexistent/a "nobody"']


@pytest.mark.parametrize("content, cause", [
    ("[Timer]\nOnBootSec=1".encode("utf-16"), "UTF-16"), (b"[Timer]\nOnCalendar=\xe9", "not valid UTF-8"),
    (b"#" * (2 << 20), "over the limit of 1 MiB")], ids=["utf-16", "latin-1", "large"])
def test_a_unit_that_cannot_be_read_is_refused(sched, content, cause):
    unit(sched)
    done = sched("convert", sched.write("a.timer", content), status=2)
    assert cause in done.stderr and done.stdout == ""


@pytest.mark.parametrize("name, content, place", [
    ("anacrontab", b"# \xe9\nA=\xe9\n1 5 a b\n", "2:3"), ("anacrontab", b"1 5 a b\\\n#\xe9\n", "2:2"),
    ("anacrontab", b"1 5 a b\\\n;\xe9\n", "2:2"), ("cron.d/a", b"@daily r\xe9 a\n", "1:8"),
    ("cron.d/a", b"@daily a:b a\n", "1:8")])
def test_what_no_plan_can_hold_is_refused_in_its_own_file(sched, name, content, place):
    done = sched("convert", sched.write(name, content), status=2)
    assert f"{name}:{place}: error: " in done.stderr and "<converted>" not in done.stderr


def test_a_user_column_that_is_not_text_does_not_load(sched):
    done = sched("next", "--crontab", "--system", sched.write("tab", b"@daily r\xe9 a\n"), status=2)
    assert "cannot be the name of a user" in done.stderr


@pytest.mark.parametrize("value", ["-oQ/tmp", '"ops@example.org"', "|tee", ","])
def test_an_anacrontabs_bad_mailto_sends_no_mail(sched, value):
    done = sched("convert", stdin=f"MAILTO=ops\n1 5 a b\nMAILTO={value}\n1 5 c d\n", status=1)
    assert [line.split(":")[0] for line in statements(done) if "on-failure mail" in line] == ["a"]


@pytest.mark.parametrize("source, hidden, mode", [
    ("crontab", None, 0o664), ("crontab", "crontab", 0o600), ("crontab", ".", 0o600), ("-", None, 0o600),
    ("anacrontab", None, 0o664), ("anacrontab", "anacrontab", 0o600),
    ("a.timer", None, 0o664), ("a.timer", "a.service.d/key.conf", 0o600)])
def test_the_plan_is_as_private_as_its_inputs(sched, source, hidden, mode):
    crontab = "KEY=secret\n@daily a\n"
    with tempfile.TemporaryDirectory(dir="/tmp") as public:
        sched.folder = pathlib.Path(public)
        unit(sched)
        sched.write("a.service.d/key.conf", "[Service]\nEnvironment=KEY=secret\n")
        sched.write("crontab", crontab)
        sched.write("anacrontab", "KEY=secret\n1 5 a b\n")
        for path in (sched.folder, *sched.folder.rglob("*")):
            path.chmod(0o750 if hidden and path == sched.folder / hidden else 0o755)
        plan = sched.write("plan.sched", "")
        plan.chmod(0o664)
        with plan.open("w") as output:
            sched("convert", source, stdin=crontab, stdout=output, status=0)
        assert 'env KEY "secret"' in plan.read_text()
        assert plan.stat().st_mode & 0o777 == mode


def test_inputs_that_give_nothing(sched):
    unit(sched)
    assert "no timer among the inputs" in sched("convert", "a.service", status=1).stderr
    assert "no such file" in sched("convert", "b.timer", status=2).stderr
    assert "this is a systemd unit" in sched("convert", stdin="[Timer]\nOnBootSec=1\n", status=2).stderr


def test_lines_of_variables_that_systemd_reads_otherwise_are_named(sched):
    alike = ["# A=b #c", "A=b#c", "A=", r"A='b\n #c'", r'A="b\\n \" #c"', "A=b \\", " c"]
    unlike = ["A=secret #c", r"A=secret\ c", r'A="secret\n"', "export A=secret", 'A="secret" # c']
    file = sched.write("vars", "\n".join(alike))
    timer = unit(sched, service=f"EnvironmentFile={file}\nExecStart=/bin/true\n[Unit]\nWants=network-online.target")
    sched("convert", timer, status=0)
    sched.write("vars", "\n".join(alike + unlike))
    done = sched("convert", timer, status=1)
    assert "systemd reads line 8, 9, 10, 11, 12 otherwise" in done.stdout and "secret" not in done.stdout + done.stderr


def test_a_large_anacrontab_is_refused_by_its_own_limit(sched):
    file = sched.write("anacrontab", "1 5 a b\n")
    os.truncate(file, 1 << 30)
    assert "over the limit of 1 MiB" in sched("convert", file, status=2).stderr


def test_a_word_before_if_is_a_user(sched):
    guarded = "if [ -x /bin/a ]; then a; fi"
    sched.write("logs", f"2 * * * * logcheck  {guarded}\n")
    sched.write("mine", f"2 * * * * {guarded}\n2 * * * * time {guarded}\n2 * * * * a; {guarded}\n")
    lines = statements(sched("convert", "logs", "mine", status=0))
    assert [line for line in lines if line.startswith("user ")] == ["user logcheck"]
    assert lines[-1] == f'logs: 2 * * * * do shell "{guarded}" overlap allow'
    assert "add --system" in sched("convert", "logs", status=0).stderr


@pytest.mark.parametrize("event", ["*-*-* 09:00:00", "Mon *-*-01 12:00", "*:0/15"])
def test_a_bare_calendar_event_is_answered_with_its_spelling(sched, event):
    assert 'oncalendar "' in sched("next", event, status=2).stderr
