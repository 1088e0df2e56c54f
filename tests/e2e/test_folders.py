"""Folders of plans and self-scheduling scripts, and the example plans."""
import pytest
from conftest import ROOT

NOW = ["--now", "2027-01-01T00:00:00Z"]
EXAMPLES = ROOT / "specs" / "examples"


@pytest.mark.parametrize("line", [
    '# SET SCHEDULE "at 9am"', '//set  schedule "every day at 9am"  \r', '\t-- Set Schedule "0 9 * * *";',
    'SET SCHEDULE "at 09:00"', '# SET SCHEDULE "at 9am" # why'])
def test_a_script_schedules_itself(sched, line):
    sched.write("jobs/01 été.sh", f"#!/bin/sh\n{line}\necho hi\n", executable=True)
    for plan in ("jobs", "jobs/01 été.sh"):
        assert sched("next", plan, *NOW, "-n", 2).lines == [
            "2027-01-01T09:00:00+00:00\t01 été.sh", "2027-01-02T09:00:00+00:00\t01 été.sh"]


@pytest.mark.parametrize("name, line", [
    ("a.sh", '## SET SCHEDULE "daily"'), ("a.sh", "' SET SCHEDULE \"daily\""), ("a.sh", '# # SET SCHEDULE "daily"'),
    ("a.sh", "# set schedule to taste"), ("a.sh", "\n" * 9000 + '# SET SCHEDULE "daily"'),
    ("a.sh~", '# SET SCHEDULE "daily"'), (".a.sched", "daily do print"), ("below/a.sched", "daily do print")],
    ids=range(8))
def test_what_is_no_job(sched, name, line):
    sched.write(name, f"#!/bin/sh\n{line}\n", executable=True)
    assert sched("check", ".", status=0).stdout == "ok: 0 jobs\n"


def test_scripts_use_the_sets_of_the_folder_and_may_have_several_rules(sched):
    sched.write("a.sh", '#!/bin/sh\n# SET SCHEDULE "every day on payday"\n# SET SCHEDULE "every month on #9"\n', True)
    sched.write("sets.sched", "payday: [#25]")
    assert [line[:10] for line in sched("next", ".", *NOW, "-n", 3).lines] == ["2027-01-09", "2027-01-25", "2027-02-09"]


def test_a_fault_is_shown_in_the_script(sched):
    sched.write("a.sh", '#!/bin/sh\n# SET SCHEDULE "every tusday"\n', executable=True)
    sched.write("b.sh", '#!/bin/sh\n# SET SCHEDULE "daily"\n')
    warning, error = sched("check", ".", "--json", status=2).objects
    assert warning["message"] == "it sets a schedule but is not executable, so it is not a job"
    assert (error["file"], error["line"], error["column"]) == ("./a.sh", 2, 23)
    assert error["hint"] == "did you mean 'tuesday'?"


def test_a_file_that_is_named_twice_counts_once(sched):
    sched.write("a.sched", "daily do print")
    assert sched("check", ".", "a.sched", "./a.sched").stdout == "ok: 1 job\n"


def test_files_are_found_beside_the_plan(sched):
    sched.write("jobs/p.sched", "daily do %with.sh\ndaily do %without.sh\ndaily do %bare\ndaily do %dos.sh\n")
    sched.write("jobs/bare", "echo\n", executable=True)
    sched.write("jobs/dos.sh", "#!/bin/sh\r\n", executable=True)
    sched.write("jobs/with.sh", "#!/bin/sh\n")
    sched.write("jobs/without.sh", "echo\n")
    assert [fault["message"] for fault in sched("check", "jobs/p.sched", "--json", status=2).objects] == [
        "cannot run 'without.sh': it is not executable and has no #! line",
        "cannot run 'bare': it is no program and has no #! line",
        "cannot run 'dos.sh': its #! line ends in a carriage return"]


def test_a_huge_file_is_refused_unread(sched):
    with open(sched.folder / "p.sched", "wb") as sparse:
        sparse.truncate(1 << 40)
    assert sched("check", "p.sched", status=2).stderr == "p.sched: error: the plan is over the limit of 256 MiB\n"


def test_a_script_runs(sched):
    sched.write("jobs/a.sh", '#!/bin/sh\n# SET SCHEDULE "every 50 ms 1 times"\nbasename "$PWD"\n', executable=True)
    assert sched("run", "jobs", status=0).lines == ["jobs"]


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.sched")) + [EXAMPLES / "scripts"],
                         ids=lambda path: path.name)
def test_examples_are_sound(sched, example):
    # A copy, since root is refused a plan in a checkout that others can write to.
    for path in filter(lambda path: path.is_file(), EXAMPLES.rglob("*")):
        sched.write(path.relative_to(EXAMPLES), path.read_bytes(), executable=True)
    assert sched("check", example.name, status=0).stderr == ""
    assert sched("next", example.name, status=0).lines
