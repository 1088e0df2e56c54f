"""Crontabs: converted, previewed and run."""
import datetime
import os
import pwd
from pathlib import Path

import pytest

# Crontabs from elsewhere, to read and never to run. A name that starts with `system-` has a user column.
COLLECTION = Path(os.environ.get("SCHED_CRONTABS", Path(__file__).resolve().parents[3] / "shared" / "crontabs"))
NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *",
             "@yearly": "0 0 1 1 *"}


def values(field, least, most):
    for part in field.replace("sun", "0").split(","):
        span, _, step = part.partition("/")
        ends = [least, most] if span == "*" else [int(end) for end in span.split("-")]
        yield from range(ends[0], ends[-1] + 1, int(step or 1))


def january(fields):
    """The wall times that five fields select from 2 to 31 January 2027."""
    minutes, hours, days, months, weekdays = (
        set(values(field, *ends)) for field, ends in zip(fields, [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]))
    combine = all if fields[2][0] == "*" or fields[4][0] == "*" else any
    for day in range(2, 32):
        weekday = datetime.date(2027, 1, day).isoweekday()
        if 1 in months and combine([day in days, weekdays & {weekday, weekday % 7}]):
            yield from (f"2027-01-{day:02}T{hour:02}:{minute:02}" for hour in hours for minute in minutes)


@pytest.mark.parametrize("crontab", sorted(COLLECTION.glob("*.crontab")), ids=str)
def test_a_real_crontab_converts_with_equal_occurrences(sched, crontab):
    jobs = [line.split() for line in crontab.read_text().splitlines() if line[:1] in set("@*0123456789")]
    jobs = [NICKNAMES.get(words[0], words[0]).split() + words[1:] for words in jobs if words[0] != "@reboot"]
    options = ["--system", "--user", jobs[0][5]] if crontab.name.startswith("system-") else []
    window = ["--now", "2027-01-01", "--until", "2027-02-01"]

    sched.write("p.sched", sched("convert", crontab, *options, status=0).stdout)
    listed = sched("next", "p.sched", *window, status=0).lines
    assert listed == sched("next", "--crontab", crontab, *options[:1], *window, status=0).lines
    assert sorted(line[:16] for line in listed if "2027-01-02" <= line < "2027-02") == sorted(
        time for words in jobs for time in january(words[:5]))


def test_commands_run_as_under_cron(sched):
    sched.write("crontab", r"""
GREETING = "  two  $words "
@reboot printf '[\%s]' "$GREETING" 'a\\b' \! > quoting
@reboot cat > input%first%%100\% "sure"
GREETING=later # and no comment
@reboot echo "$GREETING" > variable; pwd > folder
SHELL=/bin/bash
@reboot { echo ${BASH_VERSION:+bash}; cat; } > shell%fed
""")
    sched("run", "--crontab", "crontab", status=0)
    assert {path.name: path.read_text() for path in sched.home.iterdir()} == {
        "quoting": r"[  two  $words ][a\b][!]",
        "input": 'first\n\n100% "sure"\n',
        "variable": "later # and no comment\n",
        "folder": f"{sched.home}\n",
        "shell": "bash\nfed\n"}


def test_mailto_mails_the_failures_of_the_jobs_below_it(sched):
    crontab = 'MAILTO=ops, dev\n@reboot echo oops; false\n@reboot echo fine\nMAILTO=""\n@reboot echo unheard; false\n'
    done = sched("convert", stdin=crontab, status=0)
    assert 'defaults on-failure mail "ops, dev"' in done.lines and done.stderr == ""
    sched.write("bin/sendmail", '#!/bin/sh\n{ echo "$@"; cat; } >> "$HOME/mailed"\n', executable=True)
    for arguments, text in ((["-"], done.stdout), (["--crontab", "-"], crontab)):
        sched("run", *arguments, stdin=text, env={"PATH": f"{sched.folder}/bin:/usr/bin:/bin"}, status=1)
        mailed = (sched.home / "mailed").read_text()
        assert mailed.startswith("-i -- ops dev\n") and mailed.endswith("\noops\n") and mailed.count("Subject:") == 1
        (sched.home / "mailed").unlink()


def test_another_users_job_is_previewed_but_not_run(sched):
    sched.write("crontab", "@reboot someone-else touch ran\n")
    assert sched("check", "--crontab", "--system", "crontab", status=0).stdout == "ok: 1 job\n"
    assert "user 'someone-else'" in sched("run", "--crontab", "--system", "crontab", status=2).stderr
    assert not list(sched.home.iterdir())


@pytest.mark.parametrize("home", [None, "/no/such/home"])
def test_jobs_get_crons_variables_and_run_with_no_home_folder(sched, home):
    sched.write("crontab", '@reboot -n -q echo "$LOGNAME $SHELL $HOME $PWD"\n')
    done = sched("run", "--crontab", "crontab", env={"HOME": home, "LOGNAME": "other", "SHELL": "/bin/zsh"}, status=0)
    account = pwd.getpwuid(os.geteuid())
    folder = account.pw_dir if not home and os.path.isdir(account.pw_dir) else "/"
    assert done.stdout.split() == [account.pw_name, "/bin/sh", home or account.pw_dir, folder]


def test_jobs_run_if_the_crontabs_own_home_is_missing(sched):
    sched.write("crontab", "HOME=/no/such/home\n@reboot pwd\n")
    assert sched("run", "--crontab", "crontab", status=0).stdout == "/\n"
