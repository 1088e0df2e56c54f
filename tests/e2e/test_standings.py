"""Previews and `why` agree with the scheduler on where a job stands, whether it is up or not."""
from datetime import datetime, timedelta, timezone

import pytest


def day(offset):
    return (datetime.now(timezone.utc) + timedelta(days=offset)).date().isoformat()


def up(sched, plan):
    sched.write("p.sched", "zone UTC\n" + plan)
    scheduler = sched.start("run", "p.sched", "--quiet", "--stay")
    sched.wait_until(lambda: sched("status").returncode == 0)
    return scheduler


def coming(sched, job):
    return [run["at"] for run in sched("next", "p.sched", "-n", 20, "--json").objects if run["job"] == job]


def listed(sched, job):
    return sched("list", job, "--json", status=0).objects[0]


@pytest.mark.parametrize("head", ["1 h after each run", "1 h after each start", "1 h after startup"])
def test_a_wait_is_previewed_with_its_jitter_and_its_followers(sched, head):
    scheduler = up(sched, f"a: {head} do wait 1 ms jitter 30 mn\nb: after a do wait 1 ms\n")
    due = listed(sched, "a")["next"]
    assert coming(sched, "a")[0] == coming(sched, "b")[0] == due
    scheduler.stop()
    assert coming(sched, "a")[0] == coming(sched, "b")[0] == due


def test_a_wait_begins_at_the_end_of_a_pause(sched):
    up(sched, "a: 1 h after each run do wait 1 ms\n")
    sched("pause", "a", "--until", f"{day(3)} 08:30", status=0)
    assert coming(sched, "a")[0] == f"{day(3)}T09:30:00+00:00"


def test_a_new_follower_has_the_phase_and_count_of_its_leader(sched):
    plan = "a: every 7 mn from now do wait 1 ms\nk: 20 ms after each run 2 times do wait 1 ms\n"
    scheduler = up(sched, plan)
    sched.wait_until(lambda: listed(sched, "k")["state"] == "finished")
    scheduler.stop()
    sched.write("p.sched", f"zone UTC\n{plan}af: after a do wait 1 ms\nkf: after k do wait 1 ms\n")
    assert coming(sched, "af")[0] == listed(sched, "a")["next"]
    assert coming(sched, "kf") == []


def test_a_pause_uses_up_no_run(sched):
    up(sched, f"a: every day at 9am from {day(2)} 3 times do wait 1 ms\nb: after a do wait 1 ms\n")
    sched("pause", "a", "--until", f"{day(6)} 12:00", status=0)
    assert coming(sched, "a") == coming(sched, "b") == [f"{day(n)}T09:00:00+00:00" for n in (7, 8, 9)]
    for offset, verdict, fires in [(9, "not-due", True), (10, "used-up", False)]:
        moment = f"{day(offset)} 09:00"
        assert [sched("why", job, moment, "--json").objects[0]["verdict"] for job in "ab"] == [verdict] * 2
        assert [job["fires"] for job in sched("explain", "p.sched", "--why", moment, "--json").objects] == [fires] * 2
    assert "passed over" in sched("explain", "p.sched", "--why", f"{day(3)} 09:00").stdout

    sched("pause", "a", status=0)
    assert coming(sched, "b") == []
    assert "  Paused  " in sched("explain", "p.sched").stdout


def test_a_day_has_no_more_occurrences_than_runs_are_left(sched):
    up(sched, f"a: every hour from {day(2)} 3 times do wait 1 ms\n")
    assert sched("why", "a", day(2), "--json").objects[0]["that_day"] == 3


def test_the_time_that_a_rule_says_names_a_past_occurrence_with_jitter(sched):
    up(sched, "a: every day at 9am do wait 1 ms jitter 20 mn\n")
    sched("backfill", "a", "--from", "2020-03-01", "--until", "2020-03-01", "--wait", status=0)
    assert sched("why", "a", "2020-03-01 09:00", "--json").objects[0]["verdict"] == "ran"
    second = ("backfill", "a", "--from", "2020-03-02", "--until", "2020-03-02", "--dry-run")
    assert len(sched(*second, status=0).lines) == 1
    sched("trigger", "a", "--due", "2020-03-02 09:00", "--wait", status=0)
    assert sched(*second, status=0).lines == []


@pytest.mark.parametrize("count", ["", "5 times"])
def test_the_time_that_a_rule_says_picks_its_preset_with_jitter(sched, count):
    up(sched, f'a: every day at 06:00 with [k: "six"] also every day at 07:00 {count} with [k: "seven"]\n'
              "   do print :k jitter 30 mn\n")
    sched("trigger", "a", "--due", "2020-03-02 07:00", "--wait", status=0)
    assert sched("why", "a", "2020-03-02 07:00", "--json").objects[0]["verdict"] == "ran"
    assert sched("logs", "a:1", status=0).lines == ["seven"]
    assert sched("run", "p.sched", "--once", "a", "--due", "2020-03-02 07:00", "--quiet", status=0).lines == ["seven"]


def test_a_run_after_a_run_is_found_without_its_milliseconds(sched):
    up(sched, "a: 20 ms after each run 1 times do wait 1 ms\n")
    sched.wait_until(lambda: listed(sched, "a")["state"] == "finished")
    due = sched("history", "--json").objects[0]["due"]
    assert sched("why", "a", due[:19], "--json").objects[0]["verdict"] == "ran"
