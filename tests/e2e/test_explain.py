"""sched explain and --why. The sentences themselves are in specs/cases/sentences.tsv."""
import pytest

AT = ("--zone", "America/New_York", "--now", "2027-01-08 16:20:30")


def test_json_has_every_field(sched):
    assert sched("explain", "daily", "at", "02:30", "-n", 1, "--json", *AT, status=0).objects == [{
        "job": None, "meaning": "At 02:30 every day", "canonical": "every day at 02:30", "cron": "30 2 * * *",
        "rrule": None, "oncalendar": None, "after": [], "pools": [],
        "zone": "America/New_York", "action": None, "next": ["2027-01-09T02:30:00-05:00"], "never": False,
        "notes": [{"kind": "daylight-saving",
                   "text": "On Sunday 14 March 2027, when clocks go forward from 02:00 to 03:00, "
                           "the run at 02:30 happens at 03:00 instead."}],
        "warnings": []}]


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_whole_job_shows_its_action_redacted(sched, flags):
    job = 'ping: hourly do post https://u:hush@example.org/hush?hush "hush" header "X" "hush"'
    out = sched("explain", job, *flags, *AT, status=0).stdout
    assert "post https://example.org" in out and "hush" not in out


def test_a_rule_that_never_runs_exits_1_with_the_cause(sched):
    result = sched("explain", "0 0 30 2 *", "--json", *AT, status=1).objects[0]
    assert (result["never"], result["next"]) == (True, [])
    assert result["warnings"] == [{"message": "this rule never runs: there is no such day in February",
                                   "hint": "change the day or the month; 'L' is a month's last day", "clause": "30 2"}]


def test_startup_is_not_never(sched):
    assert "  Next       when the scheduler starts" in sched("explain", "@reboot", *AT, status=0).lines


def test_each_job_of_a_plan_is_explained(sched):
    sched.write("p.sched", 'off: [sat sun]\na: daily not off do "a"\nb: */7 * * * * do "b"\n')
    jobs = sched("explain", "p.sched", "--json", *AT, status=0).objects
    assert [(job["job"], job["meaning"], len(job["warnings"])) for job in jobs] == [
        ("a", "At midnight every day, except on Saturdays and Sundays", 0),
        ("b", "Every 7 minutes from :00 to :56 of every hour", 1)]


@pytest.mark.parametrize("moment, at, verdicts", [
    ("2027-01-11 09:00", "2027-01-11T09:00:00+09:00", ["fires"]),
    ("2027-01-11", "2027-01-11T09:00:00+09:00", ["fires"]),
    ("2027-01-10", "2027-01-10T09:00:00+09:00", ["forbidden"]),
    ("2027-01-11T00:00:00Z", "2027-01-11T09:00:00+09:00", ["fires"]),
    ("5am", "2027-01-10T05:00:00+09:00", ["forbidden"]),
])
def test_why_reads_the_moment_in_the_rules_zone(sched, moment, at, verdicts):
    fires = verdicts == ["fires"]
    answer, = sched("explain", "daily at 9am not sunday zone Asia/Tokyo", "--why", moment, "--json", *AT,
                    status=0 if fires else 1).objects
    assert (answer["at"], answer["fires"], [reason["verdict"] for reason in answer["reasons"]]) == (at, fires, verdicts)


def test_why_answers_for_each_rule(sched):
    result = sched("explain", "daily not [sat sun] also every monday", "--why", "2027-01-10", *AT, status=1)
    assert result.lines == [
        "No, it does not fire at 2027-01-10T00:00:00-05:00.",
        "Rule 1: it does not run on Sundays.",
        "  1 | daily not [sat sun] also every monday",
        "    |                ^~~",
        "Rule 2: it runs only on Mondays.",
        "  1 | daily not [sat sun] also every monday",
        "    |                                ^~~~~~",
        "The next run after that is at 2027-01-11T00:00:00-05:00."]


def test_a_bad_moment_is_refused(sched):
    result = sched("explain", "daily", "--why", "soon", status=2)
    assert result.stdout == "" and result.stderr.startswith("--why:1:1: error:")


def test_jitter_is_shown_as_next_has_it(sched):
    job = 'a: daily at 9am do "x" jitter 1 h'
    delayed = sched("next", job, "-n", 1, *AT, status=0).lines[0]
    assert "  Jitter     each run is delayed by up to 1 h" in sched("explain", job, *AT, status=0).lines
    assert sched("explain", job, "--why", "2027-01-09 09:00", *AT, status=0).lines[1] == (
        "Reason: it meets every clause of the rule; "
        f"jitter delays the start to Saturday 9 January 2027 at {delayed[11:23]}.")
