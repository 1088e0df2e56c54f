"""What `%file.ics` and `%file.csv` come to, and what is refused."""
import pytest

OUTLOOK_ZONE = """BEGIN:VTIMEZONE
TZID:W. Europe Standard Time
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""
OUTLOOK = 'TZID="W. Europe Standard Time"'


def calendar(*events):
    """An event's lines are separated by ` | `."""
    body = "".join("BEGIN:VEVENT\n" + event.replace(" | ", "\n") + "\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{OUTLOOK_ZONE}{body}END:VCALENDAR\n".replace("\n", "\r\n")


def runs(sched, phrase, *options):
    return sched("next", phrase, "--now", "2026-12-31 12:00", "--until", "2027-12-31", *options, status=0).lines


def days(sched, item):
    return " ".join(line[5:10] for line in runs(sched, f"every day on {item}"))


def refusal(sched, name, content):
    sched.write(name, content)
    return sched("check", "-e", f"every day not %{name} do print", "--now", "2027-01-01", status=2).stderr


@pytest.mark.parametrize("events, expected", [
    (["DTSTART;VALUE=DATE:20270301"], "03-01"),
    (["DTSTART;VALUE=DATE:20270301 | DTEND;VALUE=DATE:20270301"], "03-01"),
    (["DTSTART;TZID=Asia/Tokyo;VALUE=DATE:20270301 | DTEND;VALUE=DATE:20270303"], "03-01 03-02"),
    (["DTSTART:20270301 | DURATION:P2D | DESCRIPTION:"], "03-01 03-02"),
    (["DTSTART;VALUE=DATE:19991125 | RRULE:FREQ=YEARLY;BYMONTH=11;\n BYDAY=4TH"], "11-25"),
    (["DTSTART;VALUE=DATE:20270301 | RRULE:FREQ=WEEKLY;COUNT=4 | EXDATE;VALUE=DATE:20270308,20270315"
      " | RDATE;VALUE=DATE:20270601"], "03-01 03-22 06-01"),
    (["DTSTART;VALUE=DATE:20270301 | RRULE:FREQ=DAILY;UNTIL=20270304 | EXRULE:FREQ=WEEKLY;BYDAY=TU"],
     "03-01 03-03 03-04"),
    (["UID:a | DTSTART;VALUE=DATE:20270301 | RRULE:FREQ=WEEKLY;UNTIL=20270321T230000Z",
      f"UID:a | RECURRENCE-ID;{OUTLOOK}:20270308T000000 | DTSTART;VALUE=DATE:20270309",
      "UID:a | RECURRENCE-ID;VALUE=DATE:20270315 | DTSTART;VALUE=DATE:20270315 | STATUS:CANCELLED",
      "UID:b | DTSTART;VALUE=DATE:20270401 | STATUS:CANCELLED"], "03-01 03-09 03-22"),
    ([f"DTSTART;{OUTLOOK}:20270301T000000 | DTEND;{OUTLOOK}:20270302T000000 | X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"],
     "03-01"),
    (["DTSTART;VALUE=DATE:20270401 | STATUS:CANCELLED"], ""),
])
def test_all_day_events_are_days(sched, events, expected):
    sched.write("c.ics", calendar(*events))
    listed = sched("next", "every day on %c.ics", "--now", "2026-12-31 12:00", "--until", "2027-12-31")
    assert " ".join(line[5:10] for line in listed.lines) == expected
    assert "error" not in listed.stderr


@pytest.mark.parametrize("events, expected", [
    (["DTSTART:20270301T090000Z | DTEND:20270301T110000Z"], "03-01T09 03-01T10"),
    (["DTSTART:20270301T230000 | DURATION:PT2H"], "03-01T23 03-02T00"),
    (["DTSTART:20270301T090000Z | DURATION:PT1H | RDATE;VALUE=PERIOD:20270401T050000Z/PT2H"],
     "03-01T09 04-01T05 04-01T06"),
    *[([f"DTSTART;{zone}:20270327T020000 | DURATION:PT1H | RRULE:FREQ=DAILY;UNTIL=20270330T000000Z"],
       "03-27T01 03-28T01 03-29T00 03-30T00") for zone in (OUTLOOK, "TZID=Europe/Berlin")],
    *[([f"DTSTART;{zone}:20271031T020000 | DURATION:PT1H", f"DTSTART;{zone}:20271031T030000 | DURATION:PT1H",
        f"DTSTART;{zone}:20270328T030000 | DURATION:PT1H"], "03-28T01 10-31T00 10-31T02")
      for zone in (OUTLOOK, "TZID=Europe/Berlin")],
    ([f"UID:a | DTSTART;{OUTLOOK}:20270301T090000 | DURATION:PT1H | RRULE:FREQ=DAILY;COUNT=3"
      " | EXDATE:20270302T080000Z",
      "UID:a | RECURRENCE-ID:20270303T080000Z | DTSTART:20270303T150000Z | DURATION:PT1H"], "03-01T08 03-03T15"),
])
def test_timed_events_are_windows_without_their_ends(sched, events, expected):
    sched.write("c.ics", calendar(*events))
    assert " ".join(line[5:13] for line in runs(sched, "every hour on %c.ics")) == expected


def test_a_zone_of_the_file_keeps_its_rules_for_ever(sched):
    sched.write("c.ics", calendar(*[f"DTSTART;{OUTLOOK}:9000{month}01T090000" for month in ("01", "07")]))
    assert sched("next", "hourly on %c.ics", status=0).lines == [
        "9000-01-01T08:00:00+00:00", "9000-07-01T07:00:00+00:00"]


def test_a_long_event_forbids_from_its_start_to_its_end(sched):
    sched.write("c.ics", calendar("DTSTART:20270101T120000Z | DTEND:20270104T060000Z"))
    assert [line[5:13] for line in runs(sched, "every 6 hours from 2027-01-01 until 2027-01-04/06:00 not %c.ics")] == [
        "01-01T00", "01-01T06", "01-04T06"]


def test_explain_names_the_file(sched):
    sched.write("c.ics", calendar("DTSTART:20270301T230000Z | DURATION:PT1H | RRULE:FREQ=WEEKLY"))
    sched.write("c.txt", "2027-03-01")
    for phrase, words in (("hourly not %c.ics", 'except during the events of %"c.ics".'),
                          ("daily on %c.ics", 'At the start of each event of %"c.ics".'),
                          ("daily not %c.txt", 'except on %"c.txt".')):
        assert sched("explain", phrase, "--now", "2027-01-01").lines[0].endswith(words)


def test_each_job_sees_an_event_on_its_own_clock(sched):
    sched.write("c.ics", calendar("DTSTART:20270301T230000Z | DURATION:PT1H"))
    sched.write("p.sched", "c: [%c.ics]\na: every hour on c zone Asia/Tokyo do print\n"
                           "zone America/Lima\nb: every hour on c do print\n")
    assert [line.split()[0] for line in runs(sched, "p.sched")] == [
        "2027-03-02T08:00:00+09:00", "2027-03-01T18:00:00-05:00"]
    two_zones = sched("next", "every hour on %c.ics also every hour on %c.ics zone Asia/Tokyo", status=2)
    assert "all the rules of a job in one zone" in two_zones.stderr


def test_matching_looks_at_title_description_and_category(sched):
    sched.write("c.ics", calendar("DTSTART:20270301 | SUMMARY:Usine FERMÉE", "DTSTART:20270302 | SUMMARY:Party",
                                  "DTSTART:20270303 | DESCRIPTION:A public\n  holiday",
                                  "DTSTART:20270304 | CATEGORIES:Work,Public Holiday"))
    sched.write("c.csv", "2027-03-01,Closed\n2027-03-02,Open\n")
    assert days(sched, '%c.ics matching "fermée" "public holiday"') == "03-01 03-03 03-04"
    assert days(sched, '[%c.ics except %c.csv matching "open"]') == "03-01 03-03 03-04"
    assert "nothing in 'c.ics' matches" in sched("check", "-e", 'daily not %c.ics matching "x" do print').stderr


def test_the_days_of_a_file_are_no_business_days(sched):
    sched.write("c.txt", "2027-01-28 - 2027-01-29\n")
    assert runs(sched, "every month on last business day not %c.txt")[0].startswith("2027-01-27")
    assert days(sched, "[sun %c.txt] in jan") == "01-03 01-10 01-17 01-24 01-28 01-29 01-31"


def test_a_comma_ends_a_path(sched):
    sched.write("a.txt", "2027-03-01")
    sched.write("b.txt", "2027-03-02")
    assert days(sched, "%a.txt, 2-Mar") == days(sched, "[%a.txt,%b.txt]") == "03-01 03-02"


def test_a_syntax_check_needs_no_file(sched):
    sched("check", "--syntax", "--strict", "-e", "daily on [%absent.ics 24-Dec - 2-Jan] do print", status=0)


def test_a_path_is_relative_to_its_plan(sched):
    for folder, day in (("a", "2027-03-01"), ("b", "2027-03-02")):
        sched.write(f"{folder}/c.txt", day)
        sched.write(f"{folder}/p.sched", f"{folder}-job: every day on %c.txt do print")
    listed = sched("next", "a/p.sched", "b/p.sched", "--now", "2027-01-01", status=0)
    assert [(line[:10], line.split()[1]) for line in listed.lines] == [("2027-03-01", "a-job"), ("2027-03-02", "b-job")]


@pytest.mark.parametrize("content, cause", [
    ("", "it is empty"),
    ("<html>Sign in</html>", "line 1: expected 'BEGIN:VCALENDAR'"),
    (calendar("DTSTART:20270301")[:-15], "it is cut short"),
    (calendar("DTSTART:20270301", "DTSTART:20270230"), "line 21: there is no 2027-02-30"),
    (calendar("DTSTART:soon"), "this event's DTSTART cannot be read"),
    (calendar("DTSTART:20270301 | RRULE:FREQ=OFTEN"), "this event's RRULE cannot be read"),
    (calendar("SUMMARY:x"), "this event has no DTSTART"),
    (calendar("DTSTART:20270302 | DTEND:20270301"), "ends before it begins"),
    (calendar("DTSTART;TZID=Mars:20270301T090000"), "unknown time zone 'Mars'"),
    (calendar("DTSTART:20270301T090000 | RRULE:FREQ=SECONDLY"), "over the limit of 1000000 repetitions"),
    (calendar("DTSTART:20270301 | DTEND:90000101"), "over the limit of 200000 days and windows"),
    (calendar(*["UID:a"] * 100_001), "over the limit of 100000 events"),
    (calendar("LOCATION:\n" * 101), "line 119: it is over the limit of 100 faulty lines"),
    *[(calendar(line), "line 19: its BEGIN and END lines are damaged") for line in ("END;:VEVENT", "BEGIN :VALARM")],
    (calendar().replace("VERSION:2.0", OUTLOOK_ZONE * 1000), "over the limit of 1000 zones"),
    *[(calendar().replace("BYMONTH=3", rule), "a VTIMEZONE has a rule that is not yearly")
      for rule in ("BYHOUR=1,2", "BYMONTHDAY=1,2,3,4,5,6,7,8", "RSCALE=CHINESE")],
    (" " * (16 * 2 ** 20 + 1), "over the limit of 16 MiB"),
], ids=lambda value: value[-30:].strip())
def test_a_bad_calendar_is_refused(sched, content, cause):
    assert cause in refusal(sched, "c.ics", content)


@pytest.mark.parametrize("content", [
    "2027-03-01\n2027-12-24\n2027-12-25",
    "# Closed\r2027-03-01 Stocktaking, all day\r\r2027-12-24 - 2027-12-25 Christmas\r",
    "\ufeffHolidays 2027;;\r\nAs of;2026-11-02;\r\n;;\r\nName;Date;\r\nA, b;01.03.2027;\r\nB;24.12.2027;\r\n"
    "C;25.12.2027;\r\n;;\r\nTotal;3;\r\n",
    'Name,Start,End,Updated\n"Two\nlines, ""quoted""",3/1/27,,11/2/26\nX,12/24/27,12/25/27,11/2/26\n',
    "Date\tName\n\t-\n1-Mar-27\tA\n24-Dec-27\tB\n25-Dec-27\tC\n".encode("utf-16"),
    "sep=|\n2027-03-01 00:00:00|Fête\n2027/12/24|B\n20271225|C\n".encode("cp1252"),
    '"Monday, March 1, 2027",A\n"24th December 2027 to Dec 25, 2027",B\n',
    "March 1, 2027\nDec 24, 2027\nDec 25, 2027\n",
    "Total shutdown,2027-03-01\nB,2027-12-24\nC,2027-12-25\nUpdated on,2026-11-02\n",
    "2027-03-01,2027-03-01\n2027-12-24,2027-12-25\n",
    "Holiday,Date,Observed\nA,2027-03-01,\nB,2027-12-25,2027-12-24\n",
])
def test_tables_as_they_are_saved(sched, content):
    sched.write("c.csv", content)
    assert days(sched, "%c.csv") == "03-01 12-24 12-25"


@pytest.mark.parametrize("heading, expected", [("Date (dd/mm/yyyy)", "03-01"), ("MM/DD/YYYY", "01-03")])
def test_a_heading_can_give_the_order(sched, heading, expected):
    sched.write("c.csv", f"{heading}\n01/03/2027\n")
    assert days(sched, "%c.csv") == expected


@pytest.mark.parametrize("content, cause", [
    ("Date\n01/03/2027\n05/06/2027\n", "line 2: '01/03/2027' is ambiguous"),
    ("25/12/2027\n12/26/2027\n", "line 2: '12/26/2027' has the month first, but line 1 has the day first"),
    ("27/12/24\n27/12/25\n", "the year may come first or last"),
    ("2027-02-30\n", "is a date that does not exist"),
    ("25 Decmber 2027\n2027-12-26\n", "line 1: '25 Decmber 2027' is not a date"),
    ("Name,Date\nA,TBD\nB,2027-12-26\n", "line 2: 'TBD' is not a date"),
    ("2027-12-24\nsoon\n", "line 2: 'soon' is not a date"),
    ("2027-12-24 - 26\n", "is not a date"),
    ("2027-12-24 2027-12-26\n", "is not a date"),
    ("25-Dec,Christmas\n", "is not a date with a year"),
    ("2027-12-24T23:00:00Z\n", "has a time of day"),
    ("Friday 25 Dec 2027\n", "is not on that weekday"),
    ("Start,End\n2027-12-24,2027-12-2x\n", "line 2: '2027-12-2x' is not a date"),
    ("2027-12-26,2027-12-24\n", "ends before it begins"),
    ("Date,Pay day\n2027-12-24,2027-12-31\n", "columns 1 and 2 both hold dates"),
    ('2027-12-24,"A\n2027-12-25,B\n', "this quote is never closed"),
    ("Date,Name\n", "it holds no date"),
    ("2027-12-24" + "," * 16_384 + "x", "over the limit of 16384 columns"),
    (b"PK\x03\x04\x00", "it is not text"),
], ids=lambda value: value[-30:])
def test_a_table_in_doubt_is_refused(sched, content, cause):
    assert cause in refusal(sched, "c.csv", content)


@pytest.mark.parametrize("value", ["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "########", "#NV", "#WERT!",
                                   "#ÜBERLAUF!", "#VALEUR!", "#NOM\u00a0?", "#REF !", "#¡VALOR!", "#¿NOMBRE?",
                                   "Err:502"])
def test_a_spreadsheets_error_value_is_no_comment(sched, value):
    for table, line in [("Date,Name\r\n2027-05-03,a\r\n{},Christmas\r\n2029-05-05,b\r\n", 3),
                        ("2027-05-03;a\n{};\n", 2), ("Date\n2027-05-03\n{}\n", 3), ("Date\n{}\n2027-05-03\n", 2),
                        ("{}\ta\n2027-05-03\tb\n", 1)]:
        for encoding in ("utf-8", "cp1252"):
            said = refusal(sched, "c.csv", table.format(value).encode(encoding))
            assert f"line {line}: " in said and "is not a date" in said


@pytest.mark.parametrize("name, content", [
    ("c.txt", "########\n2027-03-01\n######## \n"),
    ("c.txt", "#TODO!\n# N/A\n#N/A is not a date\n#2027-12-25\n### Spring ###\n2027-03-01\n"),
    ("c.csv", "########\n2027-03-01,a\n########\n#NAME,b\n"),
    ("c.csv", "########\n# Closed\n########\n2027-03-01\n"),
    ("c.csv", "Name,Date\n#N/A,2027-03-01\n"),
])
def test_comments_and_rules_hide_no_date(sched, name, content):
    sched.write(name, content)
    assert days(sched, f"%{name}") == "03-01"


def test_an_interval_that_libical_cannot_hold_is_refused(sched):
    series = calendar("DTSTART:20270104T090000Z | RRULE:FREQ=SECONDLY;COUNT=3;INTERVAL=86400")
    assert "this INTERVAL is over the limit of 32767" in refusal(sched, "a.ics", series)
