"""sched diff, on phrases and on plans."""
import pytest

AT = ("--zone", "UTC", "--now", "2027-01-08 16:20:30")


def changes(sched, *arguments, **options):
    def short(at):
        return at and at[5:16]

    objects = sched("diff", *arguments, "--json", *AT, status=0, **options).objects
    return [(change["job"], change["change"], short(change["old"]), short(change["new"])) for change in objects]


@pytest.mark.parametrize("old, new, expected", [
    ("daily at 9am", "weekdays at 10am",
     [("removed", "01-09T09:00", None), ("removed", "01-10T09:00", None), ("moved", "01-11T09:00", "01-11T10:00")]),
    ("daily at 01:00", "daily at 23:00",
     [("added", None, "01-08T23:00"), ("moved", "01-09T01:00", "01-09T23:00"),
      ("moved", "01-10T01:00", "01-10T23:00")]),
    ("every monday", "every monday and thursday",
     [("added", None, "01-14T00:00"), ("added", None, "01-21T00:00"), ("added", None, "01-28T00:00")]),
    ("every month on #15", "every month on #15 not [sat sun] else previous",
     [("moved", "05-15T00:00", "05-14T00:00"), ("moved", "08-15T00:00", "08-13T00:00"),
      ("moved", "01-15T00:00", "01-14T00:00")]),
    ("daily 3 times", "daily 4 times", [("added", None, "01-12T00:00")]),
    ("tomorrow at 9am", "next monday at 9am", [("moved", "01-09T09:00", "01-11T09:00")]),
    ("every monday at 9am", "0 9 * * 1", []),
])
def test_phrases(sched, old, new, expected):
    assert [change[1:] for change in changes(sched, old, new, "-n", 3)] == expected


def test_until_lists_every_change_up_to_then(sched):
    assert len(changes(sched, "every hour", "every 2 hours", "--until", "2027-01-09")) == 16


def test_jobs_are_paired_by_name_then_by_action(sched):
    sched.write("old.sched", 'off: [sun]\nsame: daily do "a"\nedited: daily not off do "b"\nevery monday do "c"\n'
                             'gone: tomorrow do "d"\nbefore: hourly do "e"\n')
    sched.write("new.sched", 'off: [sat sun]\nSAME: every day do "z"\nedited: daily not off do "b"\n'
                             'named: every monday at 1am do "c"\nfresh: tomorrow do "f"\nafter: hourly do "e"\n')
    action, *runs = changes(sched, "old.sched", "new.sched", "-n", 1)
    assert action[:2] == ("SAME", "action")
    assert runs == [
        ("edited", "removed", "01-09T00:00", None), ("named", "moved", "01-11T00:00", "01-11T01:00"),
        ("fresh", "added", None, "01-09T00:00"), ("gone", "removed", "01-09T00:00", None)]


def test_a_zone_line_moves_runs(sched):
    sched.write("new.sched", 'zone Europe/Paris\na: daily at 9am do "a"\n')
    result = sched("diff", "-", "new.sched", "-n", 1, "--json", *AT, stdin='a: daily at 9am do "a"\n', status=0)
    assert result.objects == [
        {"job": "a", "change": "moved", "old": "2027-01-09T09:00:00+00:00", "new": "2027-01-09T09:00:00+01:00"}]


def test_a_changed_folder_is_named(sched):
    for name, folder in (("old", "/srv"), ("same", "/srv/"), ("new", "/tmp")):
        sched.write(f"{name}.sched", f'folder "{folder}"\na: daily do "a"\n')
    assert changes(sched, "old.sched", "same.sched") == []
    assert sched("diff", "old.sched", "new.sched", "--json", status=0).objects == [
        {"job": "a", "change": "folder", "old": "/srv", "new": "/tmp"}]


def test_one_edit_among_many_jobs(sched):
    jobs = "".join(f'j{n}: every {n + 1} s do "x"\n' for n in range(5000))
    sched.write("old.sched", jobs + 'last: tomorrow do "y"\n')
    sched.write("new.sched", jobs + 'last: tomorrow at noon do "y"\n')
    assert changes(sched, "old.sched", "new.sched") == [("last", "moved", "01-09T00:00", "01-09T12:00")]


def test_a_bad_side_is_refused(sched):
    result = sched("diff", "daily", "missing.sched", status=2)
    assert result.stdout == "" and result.stderr.startswith("missing.sched: error:")


def test_of_two_faulty_plans_the_old_one_is_reported(sched):
    sched.write("old.sched", "daily do print\n" * 5000 + "daily do pritn\n")
    sched.write("new.sched", "daily do pritn\n")
    assert sched("diff", "old.sched", "new.sched", status=2).stderr == sched("check", "old.sched", status=2).stderr
