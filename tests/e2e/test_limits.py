"""Input past a limit is refused by the limit's name; input below it is handled. Both with little memory and time."""
import datetime
import os
import resource
import subprocess

import pytest

NOW = ["--now", "2027-01-01T00:00:00Z"]
MANY = 10_000
DATES = [str(datetime.date(2027, 1, 1) + datetime.timedelta(days)) for days in range(MANY)]
TIMES = [f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}" for second in range(0, 8 * MANY, 8)]
SANITIZED = bool(os.environ.get("SCHED_SANITIZED"))


def confine(mib=512):
    """As `ulimit -v` and `ulimit -t`. A sanitizer takes terabytes of addresses, and many times the time."""
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.fixture
def confined(sched):
    return lambda *arguments, **options: sched(*arguments, preexec_fn=confine, timeout=300, **options)


def messages(done):
    return [report["message"] for report in done.objects]


def write_unit(sched):
    sched.write("a.timer", "[Timer]\nOnBootSec=1\n")
    sched.write("a.service", "[Service]\nExecStart=/bin/true\n")


def piped(sched, source, *arguments, mib=512):
    """The first line of the refusal of what a shell command prints."""
    with subprocess.Popen(source, shell=True, stdout=subprocess.PIPE) as feeder:
        done = subprocess.run([sched.binary, *arguments], stdin=feeder.stdout, capture_output=True, text=True,
                              env=sched.env, preexec_fn=lambda: confine(mib), timeout=300)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr.splitlines()[0]


@pytest.mark.parametrize("command, mib", [("run", 512), ("next", 256), ("check", 128), ("convert", 128)])
def test_an_endless_pipe(sched, command, mib):
    assert piped(sched, "yes '@daily do print'", command, "-", mib=mib) == (
        "<stdin>: error: the plan is over the limit of 256 MiB")


def test_a_piped_plan_takes_memory_by_its_own_size(sched):
    plan = "pritn\n" + "\0" * (33 << 20)
    assert "memory" not in sched("check", "-", stdin=plan, preexec_fn=lambda: confine(256), status=2).stderr


def test_files_that_are_too_large_together(sched, confined):
    for name in ("a.sched", "b.sched"):
        with open(sched.folder / name, "wb") as sparse:
            sparse.write(b"\xff\xfe")
            sparse.truncate(129 << 20)
    assert messages(confined("check", ".", "--json", status=2))[0] == "the plan is over the limit of 256 MiB"


@pytest.mark.parametrize("name, arguments, mib", [
    ("c.ics", ["next", "daily not %c.ics"], 16), ("c.csv", ["next", "daily not %c.csv"], 16),
    ("vars", ["check", "-e", "env-file %vars\ndaily do print"], 1),
    ("secret", ["check", "-e", "env NAME %secret\ndaily do print"], 1),
    ("Zone", ["next", "daily zone Zone"], 1), ("anacrontab", ["convert", "anacrontab"], 1),
    ("crontab", ["check", "--crontab", "crontab"], 256),
    *[(name, ["convert", "a.timer"], 1) for name in ("a.timer", "a.service", "a.service.d/b.conf")]])
def test_a_huge_file_is_refused_in_little_memory(sched, name, arguments, mib):
    write_unit(sched)
    os.truncate(sched.write(name, ""), 1 << 30)
    done = sched(*arguments, env={"TZDIR": str(sched.folder)}, preexec_fn=lambda: confine(128), status=2)
    assert name in done.stderr and f"over the limit of {mib} MiB" in done.stderr


def test_a_unit_and_its_drop_ins_share_a_limit(sched, confined):
    write_unit(sched)
    sched.write("a.service.d/b.conf", "#" * 600_000)
    confined("convert", "a.timer", status=0)
    sched.write("a.service.d/c.conf", "#" * 600_000)
    assert "c.conf:1:1: error: with this drop-in, the unit is over the limit of 1 MiB" in confined(
        "convert", "a.timer", status=2).stderr


@pytest.mark.parametrize("line", ["@daily ", "A="])
def test_the_longest_command_or_value_of_a_crontab(confined, line):
    most = 512 << 10
    confined("check", "--crontab", stdin=f"{line}{'x' * most}\n@daily a\n", status=0)
    done = confined("check", "--crontab", "--json", stdin=f"{line}{'x' * (most + 1)}\n", status=2)
    assert messages(done) == ["this is over the limit of 512 KiB"]


def test_the_most_rows_of_a_table(sched, confined):
    """A wide header is looked at once, and not for each row below it."""
    rows = "a," * MANY + "Date\n" + "-,-\n" * 99_998 + "2027-03-01\n"
    sched.write("c.csv", rows)
    assert confined("next", "daily on %c.csv", *NOW, status=0).lines == ["2027-03-01T00:00:00+00:00"]
    sched.write("c.csv", rows + "2027-03-02\n")
    assert "over the limit of 100000 rows" in confined("next", "daily on %c.csv", status=2).stderr


@pytest.mark.skipif(SANITIZED, reason="takes minutes")
@pytest.mark.parametrize("line, kind, options", [
    ("daily do print", "plan", []), ("@daily a", "crontab", ["--crontab"])])
def test_too_many_jobs(sched, line, kind, options):
    assert piped(sched, f"yes '{line}' | head -n 3000000", "run", "-", *options) == (
        f"<stdin>:2000001:1: error: this {kind} is over the limit of 2000000 jobs")


@pytest.mark.parametrize("options", [[], ["--crontab"]])
def test_a_large_file_that_is_no_plan(confined, options):
    said = messages(confined("check", "--json", *options, stdin="x y\n" * 5_000_000, status=2))
    assert said[MANY:] == ["that is the limit of 10000 errors, and the rest is not read"]


def chain(first, link, length):
    return first + "\n" + "".join(link.format(this=n + 1, last=n) + "\n" for n in range(length))


LONG_RULE = "this rule is longer than the limit of 64 KiB"
DEEP_BRACKETS = "brackets nest deeper than the limit of 32"
REFUSED = {
    "a long rule": ("daily" + " not mon" * 8200 + " do print", LONG_RULE),
    "long cron": ("1," * 40_000 + "1 * * * * do print", LONG_RULE),
    "blocks": ("daily do " + "[" * 33 + "print" + "]" * 33, DEEP_BRACKETS),
    "endless brackets": ("daily do " + "([" * 500_000, DEEP_BRACKETS),
    "a short period": ("every 9 ms do print", "'every 9 ms' is shorter than the shortest period, 10 ms"),
    "no period": ("@every 0s do print", "'@every 0s' is shorter than the shortest period, 10 ms"),
    "a chain of sets": (chain("s0: [mon]", "s{this}: [s{last}]", MANY),
                        "sets are nested more than 32 deep, which is the limit"),
    "unknown sets": (chain("", "s{this}: [t{this}]", 2 * MANY), "unknown set 't1'"),
    "a ring of sets": ("a: [b]\nb: [mon A]\nevery a do print", "the set 'a' contains itself"),
    "a chain of calls": (chain("f0: does [print]", "f{this}: does [f{last}]", MANY), "calls can nest 32 deep at most"),
    "calls that double": (chain("f0: does [print]", "f{this}: does [f{last} f{last}]", 30),
                          "'f16' comes to more than the limit of 100000 steps a run"),
}


@pytest.mark.parametrize("plan, message", REFUSED.values(), ids=REFUSED)
def test_past_a_limit(sched, confined, plan, message):
    assert message in messages(confined("check", "--json", stdin=plan, status=2))
    sched.write("p.sched", f'at startup do "touch ran"\n{plan}')
    assert f": error: {message}\n" in confined("run", "p.sched", status=2).stderr
    assert not (sched.folder / "ran").exists()


def big(items, rule):
    return "big: [" + "\n".join(items) + f"]\n{rule} do print"


WINDOWS = [f"{time} - {time}.500" for time in TIMES]
ACCEPTED = {
    "a long rule": ("daily" + " not sat" * 8100 + " do print", "2027-01-03T00:00:00"),
    "blocks": ("daily do " + "[" * 32 + "print" + "]" * 32, "2027-01-02T00:00:00"),
    "the shortest period": ("every 10 ms do print", "2027-01-01T00:00:00.010"),
    "the longest period": ("every 7972 years do print", "9999-01-01T00:00:00"),
    "the last instant": ("at 9999-12-31 23:59:59.999 do print", "9999-12-31T23:59:59.999"),
    "the most times": ("every 3 days from 1970-01-01 1000000 times do print retry 1000000", "2027-01-02T00:00:00"),
    "dates": (big(DATES, "daily not big"), "2054-05-19T00:00:00"),
    "substituted dates": (big([f"{date} substituted" for date in DATES], "daily on big"), "2027-01-02T00:00:00"),
    "times": (big(TIMES, "every 8 s not big"), "2027-01-01T22:13:20"),
    "windows": (big(WINDOWS, "every 7 s on big"), "2027-01-01T00:00:08"),
    "windows that meet": (big(WINDOWS, "every 7 s on big on big"), "2027-01-01T00:00:08"),
    "windows that overlap": (big([f"{time} - 23:00" for time in TIMES], "every 7 s on big on big"),
                             "2027-01-01T00:00:07"),
    "rules": ("daily" + "".join(f" also daily at {time} 5 times" for time in TIMES) + " do print",
              "2027-01-01T00:00:08"),
    "groups": (big([f"[{date} {time}]" for date, time in zip(DATES, TIMES)], "daily on big"), "2027-01-02T00:00:08"),
    "names": ("".join(f"s{date}: [{date}]\n" for date in DATES) + big([f"s{date}" for date in DATES], "daily not big"),
              "2054-05-19T00:00:00"),
    "sets that multiply": (chain("s0: [mon]", "s{this}: [" + "s{last} " * 10 + "]", 30) + "every s30 do print",
                           "2027-01-04T00:00:00"),
}


@pytest.mark.parametrize("plan, first_run", ACCEPTED.values(), ids=ACCEPTED)
def test_below_the_limits(sched, confined, plan, first_run):
    sched.write("p.sched", plan)
    assert confined("check", "p.sched", *NOW, status=0).stdout.startswith("ok: 1 job")
    assert confined("next", "p.sched", *NOW, "--json", status=0).objects[0]["at"] == first_run + "+00:00"
    assert first_run in confined("explain", "p.sched", *NOW, "--json", status=0).stdout
    confined("calendar", "p.sched", *NOW, status=0)


def test_a_gap_of_centuries_is_explained(confined):
    done = confined("explain", "every day at 9:00 also every day on 9000-01-01 at 10:00", *NOW, status=0)
    assert done.lines[0] == "At 09:00 every day; also at 10:00 on 1 January 9000."


def test_the_previous_runs_of_a_dense_series(confined):
    parts = "".join(f";BY{part}={','.join(map(str, range(count)))}"
                    for part, count in [("HOUR", 24), ("MINUTE", 60), ("SECOND", 60)])
    runs = confined("prev", f"DTSTART:20260101T000000Z RRULE:FREQ=DAILY{parts}", "-n", 1000, *NOW, status=0).lines
    assert (len(runs), min(runs), max(runs)) == (1000, "2026-12-31T23:43:20+00:00", "2026-12-31T23:59:59+00:00")


# Each is small once it wraps around in 32 or 64 bits.
HUGE = [2**32 + 10, 2**64 + 10, 10**400]


@pytest.mark.parametrize("number", HUGE, ids=["32 bits", "64 bits", "400 digits"])
def test_huge_numbers_in_a_plan(confined, number):
    rules = ("every N hours|every N days|every N weeks|every N months|every N years|every N.5 hours|in N hours|"
             "in N days|in N months|in 1 h N mn|daily for N days|daily N times|every #N|every #-N|every Nth|"
             "every Nth monday|every Nth last day|every Nth business day|every Nth day of the year|every easter + N|"
             "at today + N|daily at N|daily at N:00|daily at 9:N|hourly at minute N|at 1-Jan-N|at N-01-01|"
             "at 2027-02-01T00:00+N|*/N * * * *|N * * * *|0 0 L-N * *|0 0 NW * *|0 0 * * 5#N|0 0 0 1 1 * N|@every Nh")
    options = "timeout N h|retry N|retry 1 after N h|jitter N h|>> wait N h"
    jobs = [f"{rule} do print" for rule in rules.split("|")] + [f"daily do print {one}" for one in options.split("|")]
    done = confined("check", "--json", stdin="\n".join(jobs).replace("N", str(number)), status=2)
    assert [(report["line"], report["severity"]) for report in done.objects] == [
        (line + 1, "error") for line in range(len(jobs))]


@pytest.mark.parametrize("arguments", [
    "next daily -n N", "next daily --now N-01-01", "next daily --until N-01-01", "explain daily -n N",
    "explain daily --why N:00", "calendar daily --months N", "calendar daily --month N-01", "diff daily hourly -n N",
    "run p.sched --grace Ns", "run p.sched --max-running N", "run p.sched --web N", "history -n N", "logs a -n N"])
def test_huge_numbers_in_options(sched, confined, arguments):
    sched.write("p.sched", "at startup do print 1")
    done = confined(*arguments.replace("N", str(HUGE[1])).split(), status=2)
    assert done.stdout == ""
    assert str(HUGE[1]) in done.stderr.splitlines()[0]


def test_the_longest_options_do_not_wrap_around(confined):
    job = "at startup do [wait 20 ms print 18446744073709551626] timeout 876000 h retry 1000000 after 876000 h"
    assert confined("run", "-e", job, "--grace", "876000 h", status=0).lines == ["18446744073709551626"]


@pytest.mark.parametrize("zone, offset", [("Pacific/Kiritimati", "+14:00"), ("America/New_York", "-05:00")])
def test_the_calendar_ends_with_9999(confined, zone, offset):
    late = ["every 12 hours", "--zone", zone, "--now", "9999-12-30 13:00"]
    assert confined("next", *late, status=0).lines == [f"9999-12-31T00:00:00{offset}", f"9999-12-31T12:00:00{offset}"]
    assert confined("calendar", *late, "--months", 1200, status=0).lines[0] == f"December 9999  2 runs, {zone}"
    assert confined("explain", *late, "--why", "9999-12-31 12:00", status=0).stdout.startswith("Yes")
    assert confined("next", "in 2 days", *late[1:], status=1).stdout == ""


def test_a_run_that_a_clock_change_moves_past_9999_fires(sched):
    sched.env["TZ"] = "AAA24:59:29BBB-23,5/-167,065/167"
    late = ["every day at 00:00 and 02:30", "--now", "9999-12-31T00:29:29Z"]
    assert sched("explain", *late, "--why", "9999-12-31T01:59:29Z", status=0).stdout.startswith("Yes")


def test_a_huge_action_is_refused_in_little_memory(sched):
    sched.write("p.sched", "daily do [" + "prin 1 " * 600_000 + "]\n")
    process = sched.start("check", "p.sched")
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 2
    assert "this action is over the limit of 1 MiB" in process.err
    assert usage.ru_maxrss < 128 * 1024


def test_a_huge_job_is_not_added(sched):
    sched.write("p.sched", "daily do print 1\n")
    sched.start("run", "p.sched")
    sched.wait_until(lambda: sched("status").returncode == 0)
    text = "x" * 70_000
    for words in ([f'daily do print "{text}"'], ["daily do print :a", "--with", f"a={text}"]):
        assert "over the limit of 64 KiB" in sched("add", *words, status=2).stderr
    sched("add", f'daily do print "{text[:60_000]}"', status=0)
