"""iCalendar series in plans, previews and a running scheduler."""
from datetime import datetime, timedelta, timezone

AT = ("--zone", "UTC", "--now", "2027-01-01")
PASTED = "DTSTART;TZID=Europe/Paris:20270104T090000\r\nRRULE:FREQ=WEEKLY;\r\n BYDAY=MO,TU\r\nEXDATE:20270105T080000Z"


def test_lines_are_read_as_they_are_pasted(sched):
    bare = PASTED.replace("\r\n ", "")
    for phrase in (f'rrule "{PASTED}"', f"rrule {{\n{PASTED}\n}}", bare, bare.lower()):
        assert sched("next", phrase, "-n", 2, *AT, status=0).lines == [
            "2027-01-04T09:00:00+01:00", "2027-01-11T09:00:00+01:00"]


def test_an_error_names_the_line_of_a_plan(sched):
    sched.write("p.sched", 'a: rrule {\n  DTSTART:20270104T090000\n  RRULE:FREQ=DAILY;BYHOUR=9,\n   24\n} do "a"\n')
    assert "p.sched:4:4: error: expected a number from 0 to 23" in sched("check", "p.sched", status=2).stderr


def test_its_words_are_still_names(sched):
    sched.write("p.sched", 'rrule:[mon]\ndtstart: [tue]\nrrule: rrule at 9am not dtstart do "a"\n')
    assert [run["at"] for run in sched("next", "p.sched", "-n", 1, "--json", *AT, status=0).objects] == [
        "2027-01-04T09:00:00+00:00"]


def test_diff_compares_a_series_with_english(sched):
    def difference(days):
        return sched("diff", "weekdays at 9am", f"FREQ=DAILY;BYDAY={days};BYHOUR=9", *AT).stdout

    assert "2027-01-01T09" not in difference("MO,TU,WE,TH,FR")
    assert "- removed 2027-01-01T09:00" in difference("MO,TU,WE,TH")


def test_a_stored_series_outlasts_a_restart(sched):
    sched.write("p.sched", 'up: at startup do print "up"\nidle: yearly do print "idle"\n')
    first = sched.start("run", "p.sched")
    sched.wait_until(lambda: "up" in first.out)
    start = datetime.now(timezone.utc).replace(microsecond=0) - timedelta(days=1)
    series = f"DTSTART:{start:%Y%m%dT%H%M%S}Z\n RRULE:FREQ=SECONDLY;INTERVAL=2"
    sched("add", f'tick: rrule {{{series}}} do print "tick"', status=0)
    first.stop()
    second = sched.start("run", "p.sched")
    sched.wait_until(lambda: "tick" in second.out)
    due = [datetime.fromisoformat(run["due"]) for run in sched("history", "tick", "--json", status=0).objects]
    assert due and all((at - start) % timedelta(seconds=2) == timedelta() for at in due)
