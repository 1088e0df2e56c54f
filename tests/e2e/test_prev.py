"""`sched prev`, and business days in a plan."""
AT = ("--zone", "UTC", "--now", "2027-01-06T14:20")


def test_prev_lists_latest_first(sched):
    assert sched("prev", "every weekday at 9am", "-n", 4, *AT, status=0).lines == [
        f"2027-01-{day:02}T09:00:00+00:00" for day in (6, 5, 4, 1)]


def test_prev_merges_a_plan_back_to_a_moment(sched, tmp_path):
    (tmp_path / "p.sched").write_text('a: every business day at 9am do print "a"\n'
                                      'b: every tuesday at 9am do print "b"\nworkdays: [sun - thu]\n')
    runs = sched("prev", tmp_path / "p.sched", "--since", "2027-01-01", "--json", *AT, status=0).objects
    assert [(run["at"][8:10], run["job"]) for run in runs] == [
        ("06", "a"), ("05", "a"), ("05", "b"), ("04", "a"), ("03", "a")]


def test_prev_keeps_to_the_pass_that_another_scheduler_takes(sched):
    def before_two(phrase):
        at = ("--zone", "America/New_York", "--now", "2027-11-07T02:00-05:00")
        return [line[11:16] + line[19:22] for line in sched("prev", phrase, "-n", 3, *at, status=0).lines]

    assert before_two('oncalendar "*:0/30"') == ["01:30-04", "01:00-04", "00:30-04"]
    assert before_two('quartz "0 0/30 * * * ?"') == ["01:30-05", "01:00-05", "00:30-04"]


def test_prev_fails_where_there_is_none(sched):
    result = sched("prev", "tomorrow at 9am", *AT, status=1)
    assert result.stdout == "" and "no occurrence before 2027-01-06T14:20" in result.stderr


def test_explain_names_real_dates(sched):
    def meaning(phrase):
        return sched("explain", phrase, "--json", *AT, status=0).objects[0]["meaning"]

    assert meaning("tomorrow at 9am") == "Once, at 09:00 on Thursday 7 January 2027"
    assert meaning("every day at 8am starting next monday until the end of the month") == (
        "At 08:00 every day, starting on Monday 11 January 2027, until the end of Sunday 31 January 2027")


def test_since_looks_back(sched):
    for since, count in [("june 8", 3), ("yesterday", 2), ("yesterday 10am", 1), ("7 days ago", 8), ("monday", 4)]:
        assert len(sched("prev", "daily at 9am", "--now", "2027-06-10 09:44", "--since", since).lines) == count, since
