"""sched calendar: the grid, its JSON, and the export as a real iCalendar parser reads it."""
import datetime

import icalendar
import pytest

AT = ("--zone", "America/New_York", "--now", "2027-01-08 16:20:30")


def exported(sched, *arguments):
    with open(sched.folder / "out.ics", "wb") as out:
        result = sched("calendar", "--ics", *arguments, stdout=out, status=0)
    raw = (sched.folder / "out.ics").read_bytes()
    return raw, icalendar.Calendar.from_ical(raw).walk("VEVENT"), result.stderr


def test_days_agree_with_next(sched):
    sched.write("p.sched", 'a: every 5 hours 100 times do "a"\nb: weekdays at 9am zone Asia/Tokyo do "b"\n')
    days = sched("calendar", "p.sched", "--months", 2, "--json", *AT, status=0).objects
    listed = sched("next", "p.sched", "--until", "2027-02-28", "--json", *AT, status=0).objects

    def runs(objects):
        return [(datetime.datetime.fromisoformat(run["at"]), run["job"]) for run in objects]

    assert len(days) == 59
    assert runs(run for day in days for run in day["runs"]) == runs(listed)
    assert all(run["at"].startswith(day["date"]) for day in days for run in day["runs"])


def test_a_dense_day_is_a_count(sched):
    days = sched("calendar", "every second", "--month", "2027-03", "--json", *AT, status=0).objects
    assert days[13] == {"date": "2027-03-14", "count": 82800, "jobs": 1, "runs": None}
    assert "│86400     │82800     │" in sched("calendar", "every second", "--month", "2027-03", *AT).stdout


def test_long_names_keep_the_grid_square(sched):
    sched.write("p.sched", 'été-à-paris-très-long-nom: daily do "a"\n')
    grid = sched("calendar", "p.sched", *AT, status=0).lines[2:]
    assert {len(line) for line in grid} == {120}
    assert "│00:00 été-à-par…│" in "\n".join(grid)


def test_an_empty_month_names_the_next_run(sched):
    assert sched("calendar", "every july", *AT, status=0).stderr == (
        "sched: warning: no run falls in that time; the next is at 2027-07-01T00:00:00-04:00\n"
        "  hint: see it with --month 2027-07\n")
    sched("calendar", "every monday not monday", *AT, status=1)
    assert sched("calendar", "every july", "--ics", *AT, status=1).stdout == ""


@pytest.mark.parametrize("month", ["2027-13", "2027", "march", "2027-03-01", "1969-12", "99999999999-01", ""])
def test_a_bad_month_is_refused(sched, month):
    assert sched("calendar", "daily", "--month", month, status=2).stderr == (
        f"sched: error: --month: expected a month from 1970-01 to 9999-12, found '{month}'\n"
        "  hint: write it as YYYY-MM\n")


def test_the_export_reads_back_as_next_lists_it(sched):
    _, events, _ = exported(sched, "every day at 02:30", "--months", 3, *AT)
    listed = sched("next", "every day at 02:30", "--until", "2027-03-31", *AT).lines
    assert [event.decoded("DTSTART") for event in events] == [datetime.datetime.fromisoformat(at) for at in listed]
    assert {str(event["SUMMARY"]) for event in events} == {"At 02:30 every day"}


@pytest.mark.parametrize("padding", range(4))
def test_text_is_escaped_and_folded(sched, padding):
    command = "x" * padding + "echo a;b,c " + "é€😀" * 20 + " END:VEVENT"
    sched.write("p.sched", f"été: every monday do {{{command}}}\n")
    raw, events, _ = exported(sched, "p.sched", *AT)
    lines = raw.split(b"\r\n")
    assert lines.pop() == b""
    assert all(len(line) <= 75 and "\n" not in line.decode() for line in lines)
    assert len(events) == 3
    assert str(events[0]["SUMMARY"]) == "été"
    assert str(events[0]["DESCRIPTION"]) == f'At midnight on Mondays\nshell "{command}"'


def test_uids_are_distinct_and_stable(sched):
    sched.write("p.sched", 'a: daily do "a"\nb: daily do "b"\n')
    _, early, _ = exported(sched, "p.sched", *AT)
    _, late, _ = exported(sched, "p.sched", "--zone", "America/New_York", "--now", "2027-01-20 12:00")
    uids = {str(event["UID"]) for event in early}
    assert len(uids) == len(early) == 46
    assert len(late) == 22 and {str(event["UID"]) for event in late} < uids


def test_uids_differ_between_plans_and_outlast_an_edit(sched):
    def uids(*subject):
        return {str(event["UID"]) for event in exported(sched, *subject, *AT)[1]}

    for name in ("one/p.sched", "two/p.sched"):
        sched.write(name, 'backup: daily do "a"\n')
    first = uids("one/p.sched")
    assert first.isdisjoint(uids("two/p.sched"))
    assert uids("-e", 'backup: daily do "a"').isdisjoint(uids("-e", 'backup: daily do "b"'))
    sched.write("one/p.sched", 'backup: daily do "b"\n')
    assert uids(sched.folder / "two/../one/p.sched") == first


def test_the_export_holds_no_secret(sched):
    sched.write("p.sched", 'env KEY "hush1"\n'
                           'a: daily with [hook: "https://example.org/hush2"] do '
                           'post https://u:hush3@example.org/hush4?t=hush5 "hush6" header "X-Key" "hush7"\n')
    raw, events, _ = exported(sched, "p.sched", *AT)
    assert b"hush" not in raw.replace(b"\r\n ", b"")
    assert "https://example.org" in events[0]["DESCRIPTION"]


def test_a_dense_job_is_exported_by_the_day(sched):
    _, events, said = exported(sched, "every second", "--month", "2027-02", *AT)
    assert [event.decoded("DTSTART") for event in events] == [datetime.date(2027, 2, day) for day in range(1, 29)]
    assert str(events[0]["SUMMARY"]) == "Every second (86,400 runs)"
    assert said == ("sched: warning: the schedule has 2,419,200 runs, so each day's are exported as one event\n"
                    "  hint: a job gets an event for each run up to 10,000 runs\n")


def test_a_huge_export_is_refused(sched):
    sched.write("p.sched", "".join(f'j{n}: every 5 minutes do "x"\n' for n in range(20)))
    result = sched("calendar", "p.sched", "--ics", *AT, status=2)
    assert (result.stdout, result.stderr) == ("", "sched: error: the export would have more than 100,000 events\n"
                                                  "  hint: export fewer months or fewer jobs\n")
