"""What all commands share, and `next` and `check`."""
import os
import pty
import subprocess

import pytest

NOW = ["--now", "2027-01-01T00:00:00Z"]
COMMANDS = ("run explain next check calendar diff convert list add remove pause resume trigger history logs why "
            "status").split()


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_examples(sched, command):
    assert f"\n  {command} " in sched("--help", status=0).stdout
    assert f"sched {command}" in sched(command, "--help", status=0).stdout.split("Examples:")[1]


def test_version(sched):
    assert sched("--version", status=0).stdout.startswith("sched 0.")


@pytest.mark.parametrize("arguments, said", [
    (["nxet"], "sched: error: unknown command 'nxet'\n  hint: did you mean 'next'?\n"),
    (["--json", "next"], '{"severity":"error","file":"sched","line":null,"column":null,'
                         '"message":"the command \'next\' must come before its options","hint":null}\n'),
    (["next", "daily", "--zoen=UTC"], "sched: error: unknown option '--zoen'\n  hint: did you mean '--zone'?\n"),
    (["next", "daily", "-n"], "sched: error: -n needs a value: N\n  hint: see 'sched next --help'\n"),
    (["next", "daily", "-n", "0"], "sched: error: -n takes a whole number of 1 or more, found '0'\n"),
    (["next", "daily", "-n", "--help"], "sched: error: -n takes a whole number of 1 or more, found '--help'\n"),
    (["next", "-n=", "2", "daily"], "sched: error: -n takes a whole number of 1 or more, found ''\n"),
    (["list", "--state=", "backup"], "sched: error: --state needs a value: FILE|URL\n"),
    (["next", "daily", "-n", "1", "-n", "2"], "sched: error: -n is given more than once\n"),
    (["next", "daily", "--zone", "Asia/Tokio"],
     "sched: error: --zone: unknown time zone 'Asia/Tokio'\n  hint: did you mean 'Asia/Tokyo'?\n"),
    (["next", "jbos.sched"], "jbos.sched: error: cannot read it: no such file or directory\n"),
    (["next", "plans/jobs"], "plans/jobs: error: cannot read it: no such file or directory\n"),
    (["check", "daily do print"], "sched: error: there is no file or folder 'daily do print'\n"
                                  "  hint: a job goes after -e, and a phrase alone to 'sched explain'\n"),
    (["list", "a", "b"], "sched: error: unexpected argument 'b'\n  hint: see 'sched list --help'\n"),
    (["check", "/dev/zero"], "/dev/zero: error: the plan is over the limit of 256 MiB\n"),
])
def test_bad_usage(sched, arguments, said):
    done = sched(*arguments, status=2)
    assert (done.stdout, done.stderr) == ("", said)


@pytest.mark.parametrize("words, stdin", [
    (["every day not [sat, sun] at 9am"], ""),
    (["every", "day", "not", "[sat, sun]", "at", "9am"], ""),
    (["--", "0", "9", "*", "*", "1-5"], ""),
    (["every weekday at 9am not easter", "-2"], ""),
    (["report: 0 9 * * 1-5 do defined-elsewhere"], ""),
    ([], "every weekday at 9am\r\n"),
])
def test_ways_to_give_a_phrase(sched, words, stdin):
    assert sched("next", *NOW, "-n", 2, *words, stdin=stdin, status=0).lines == [
        "2027-01-01T09:00:00+00:00", "2027-01-04T09:00:00+00:00"]


def test_lines_of_phrases_are_labelled(sched):
    assert sched("next", *NOW, "-n", 2, stdin="daily at 9am\n\n0 8 * * *\n").lines == [
        "2027-01-01T08:00:00+00:00\t0 8 * * *", "2027-01-01T09:00:00+00:00\tdaily at 9am"]


def test_next_merges_a_plan_in_order_of_time_then_of_the_plan(sched):
    sched.write("p.sched", "b: every 12 h do print\nzone Asia/Tokyo\na: every day at 21:00 do print\n")
    assert sched("next", "p.sched", *NOW, "--until", "2027-01-02").lines == [
        "2027-01-01T12:00:00+00:00\tb", "2027-01-01T21:00:00+09:00\ta", "2027-01-02T00:00:00+00:00\tb",
        "2027-01-02T12:00:00+00:00\tb", "2027-01-02T21:00:00+09:00\ta"]
    assert sched("next", "p.sched", *NOW, "-n", 1, "--json").objects == [
        {"at": "2027-01-01T12:00:00+00:00", "job": "b"}]


def test_jitter_shows_in_a_preview(sched):
    lines = sched("next", *NOW, "a: every day at 9am do print jitter 30 mn").lines
    assert all("09:00" <= line[11:16] < "09:30" for line in lines)
    assert len({line[11:] for line in lines}) == 5


@pytest.mark.parametrize("words, said", [
    (["0 0 30 2 *"], "it never runs: there is no occurrence after 2027-01-01T00:00:00+00:00"),
    (["yearly", "--until", "2027-06-01 12:00"], "no occurrence up to 2027-06-01T12:00:00+00:00"),
    (["at startup"], "it runs when the scheduler starts, and has no occurrence on the calendar"),
    (["."], "the plan has no jobs"),
])
def test_no_occurrence(sched, words, said):
    done = sched("next", *NOW, *words, status=1)
    assert (done.stdout, done.stderr) == ("", f"sched: warning: {said}\n")


def test_a_phrase_that_is_also_a_path_is_a_phrase(sched):
    sched.write("daily/a.sched", "hourly do print")
    done = sched("next", *NOW, "-n", 1, "daily", status=0)
    assert done.lines == ["2027-01-02T00:00:00+00:00"]
    assert done.stderr == ("sched: warning: 'daily' is read as a phrase, not as a path\n"
                           "  hint: for the plan, write './daily'\n")


@pytest.mark.parametrize("command", ["next", "explain", "calendar"])
@pytest.mark.parametrize("name, guess", [("backup", ""), ("mondy", "did you mean 'monday'? Or, ")])
def test_a_name_alone_may_be_a_jobs(sched, command, name, guess):
    said = sched(command, name, status=2).stderr.splitlines()
    assert (said[0], said[-1]) == (
        f"<phrase>:1:1: error: unknown set '{name}'",
        f"  hint: {guess}for a job of that name, ask its scheduler with 'sched list {name}', "
        "or give its plan's path here")


def test_a_word_of_the_language_keeps_its_own_hint(sched):
    said = sched("explain", "biweekly", status=2).stderr.splitlines()
    assert said[-1] == "  hint: write 'every 2 weeks' or 'every monday and thursday'"


def test_stars_that_the_shell_expanded(sched):
    sched.write("p.sched", "daily do print")
    assert sched("next", *["p.sched"] * 5, status=2).stderr == (
        "sched: error: the file 'p.sched' is named more than once\n"
        "  hint: the shell turns each * into file names: put a cron expression in quotes\n")


def test_a_dash_names_a_plan(sched):
    assert sched("next", "-", *NOW, "-n", 1, stdin="a: daily do print").lines == ["2027-01-02T00:00:00+00:00\ta"]


def test_a_new_variable_before_each_job(sched):
    plan = "".join(f'env V{n} "x"\ndaily do get env V{n // 2}\n' for n in range(20000))
    assert sched("check", stdin=plan, status=0).lines == ["ok: 20000 jobs"]


def test_a_length_counts_from_the_start(sched):
    assert sched("next", "every 30 s for 1 minute", "--zone", "UTC", "--now", "2027-01-01T15:00", status=0).lines == [
        "2027-01-01T15:00:30+00:00", "2027-01-01T15:01:00+00:00"]


def test_check_reports_every_input(sched):
    sched.write("a.sched", "daily do pritn\n")
    done = sched("check", "a.sched", "-e", "hourly do wait", "--json", status=2)
    assert [(fault["file"], fault["line"], fault["column"]) for fault in done.objects] == [
        ("a.sched", 1, 10), ("<-e>", 1, 11)]
    assert sched("check", stdin="*/7 * * * * do print", status=0).stdout == "ok: 1 job, 1 warning\n"


def test_a_reader_that_leaves_or_a_full_disk(sched):
    listing = f"'{sched.binary}' next every second -n 100000000"
    for trap in ("", "trap '' PIPE;"):
        done = subprocess.run(f"{trap} {listing} | head -1", shell=True, capture_output=True, env=sched.env, timeout=20)
        assert (len(done.stdout.splitlines()), done.stderr) == (1, b"")
    with open("/dev/full", "w") as full:
        assert sched("next", "daily", stdout=full, status=1).stderr == (
            "sched: error: cannot write to standard output: No space left on device\n")


@pytest.mark.parametrize("no_colour, coloured", [(None, True), ("1", False)])
def test_colour_on_a_terminal(sched, no_colour, coloured):
    screen, terminal = pty.openpty()
    sched("nxet", stderr=terminal, env={"TERM": "xterm", "NO_COLOR": no_colour}, status=2)
    assert (b"\x1b[" in os.read(screen, 1000)) == coloured
    os.close(screen)
    os.close(terminal)


def test_a_pipe_or_a_plan_means_run(sched):
    job = 'every 10 ms 2 times do [print "hi"]'
    sched.write("p.sched", job)
    assert sched(stdin=job, status=0).lines == sched("p.sched", status=0).lines == ["hi", "hi"]
