"""Backfills and pools, through the command."""
SPAN = ("--from", "2020-03-01", "--until", "2020-03-07")
# Each run notes its start and its end. Appends are atomic, so the order of the lines is the order of events.
WORK = """#!/bin/sh
echo "start $SCHED_JOB $SCHED_DUE $PPID" >> events
while [ -e hold ]; do sleep 0.02; done
sleep 0.02
echo "end $SCHED_JOB $SCHED_DUE $PPID" >> events
[ ! -e "fail-${SCHED_DUE%%T*}" ]
"""


def up(sched, plan):
    sched.write("work.sh", WORK, executable=True)
    sched.write("plan.sched", plan)
    scheduler = sched.start("run", "plan.sched", "--quiet")
    sched.wait_until(lambda: sched("status").returncode == 0)
    return scheduler


def noted(sched, kind=None):
    path = sched.folder / "events"
    lines = path.read_text().splitlines() if path.exists() else []
    return [words for words in map(str.split, lines) if kind in (None, words[0])]


def test_a_backfill_lists_runs_and_exits_by_the_outcome(sched):
    scheduler = up(sched, "a: every day at 03:00 do %work.sh\nb: after a do %work.sh\n")
    dry = sched("backfill", "a", *SPAN, "--dry-run", status=0)
    assert dry.lines == [f"2020-03-0{day} 03:00:00+00:00" for day in range(1, 8)]
    assert dry.stderr == "a: would backfill 7 runs\nb: would backfill 7 runs\n"

    assert len(sched("backfill", "a", "--from", "7 days ago", "--until", "yesterday", "--dry-run").lines) == 7
    assert len(sched("backfill", "a", "--from", "yesterday", "--until", "yesterday", "--dry-run").lines) == 1

    failure = sched.write("fail-2020-03-03", "")
    first = sched("backfill", "a", *SPAN, "--wait", status=1)
    assert "a: done, 6 of 7 ok, 1 failed" in first.lines and "b: done, 6 of 7 ok, 1 skipped" in first.lines
    assert [due[:10] for _, job, due, _ in noted(sched, "start") if job == "a"] == [line[:10] for line in dry.lines]

    failure.unlink()
    second = sched("backfill", "a", *SPAN, "--wait", "--json", status=0).objects
    assert [(item["total"], item["left_out"]) for item in second[:2]] == [(1, 6), (1, 0)]
    assert "later it ran in a backfill as b:8 and ended as ok" in sched("why", "b", "2020-03-03").stdout
    assert sched("backfill", "a", *SPAN, status=0).lines == ["a: nothing to run; 7 left out, as ok or going"]
    assert len(noted(sched, "start")) == 15

    scheduler.stop()
    assert len(sched("backfill", "a", *SPAN, "--dry-run", "--all", status=0).lines) == 7
    assert "not running" in sched("backfill", "a", *SPAN, status=1).stderr


def test_jitter_does_not_change_what_a_backfill_pairs(sched):
    up(sched, "a: every day at 03:00 do due: {echo $SCHED_DUE} jitter 1 h\n"
              "b: every day at 03:00 after a do {echo $SCHED_DUE $SCHED_PARAM_DUE >> events}\n")
    sched("backfill", "a", *SPAN, "--wait", status=0)
    assert [(own[:10], theirs[:10]) for own, theirs in noted(sched)] == [(f"2020-03-0{n}",) * 2 for n in range(1, 8)]


def test_a_dry_run_from_state_gives_a_follower_the_jitter_of_its_leader(sched):
    scheduler = up(sched, "a: every day at 03:00 do wait 1 ms jitter 1 h\nb: after a do wait 1 ms\n")
    leaders = sched("backfill", "a", *SPAN, "--dry-run", status=0).lines
    assert len(leaders) == 7 and sched("backfill", "b", *SPAN, "--dry-run", status=0).lines == leaders
    scheduler.stop()
    assert sched("backfill", "b", *SPAN, "--dry-run", status=0).lines == leaders


def test_a_rerun_of_a_backfilled_run_carries_on_before_the_start(sched):
    up(sched, "a: every day at 03:00 do %work.sh\nb: after a do wait 1 ms\n"
              'c: every day at 06:00 with [x: "am"] also every day at 18:00 with [x: "pm"] after b\n'
              "   do {echo carried $SCHED_DUE $SCHED_PARAM_X >> events}\n")
    failure = sched.write("fail-2020-03-01", "")
    sched("backfill", "a", "--from", "2020-03-01", "--until", "2020-03-02", "--wait", status=1)
    failure.unlink()
    sched("rerun", "a:1", "--wait", status=0)
    sched.wait_until(lambda: len(noted(sched, "carried")) == 4)
    assert [(due[:13], x) for _, due, x in noted(sched, "carried")[2:]] == [("2020-03-01T06", "am"),
                                                                            ("2020-03-01T18", "pm")]


def test_a_backfill_refuses_bad_input(sched):
    up(sched, "a: every 1 s do wait 1 ms\n")
    for words, cause in [(("a", "--from", "2020-01-01", "--until", "2020-12-31"), "31,622,400 occurrences"),
                         (("a", "--from", "2020-03-02", "--until", "2020-03-01"), "ends before it begins"),
                         (("a", "--from", "2020-03-02"), "--until"),
                         (("a", "--from", "soonish", "--until", "today"), "soonish"),
                         (("a", *SPAN, "--parallel", "0"), "--parallel"),
                         (("aa", *SPAN), "no job named")]:
        assert cause in sched("backfill", *words, status=2).stderr
    assert "no backfill" in sched("backfill", "a", "--stop", status=1).stderr


def test_a_wait_for_a_pool_shows_and_a_backfill_can_be_stopped(sched):
    hold = sched.write("hold", "")
    up(sched, "pool db 1\na: every day at 03:00 do %work.sh uses db\nb: every 1 s do wait 1 ms uses db\n")
    sched("backfill", "a", *SPAN, status=0)
    sched.wait_until(lambda: noted(sched) and "a run waits for a place in the pool db" in sched("list").stdout)
    assert "backfill: 0 of 7 done" in sched("list", "a").stdout
    assert "db: 1 of 1 place taken, 1 waiting" in sched("status", status=0).stdout
    assert sched("backfill", "--status").lines == ["a: 0 of 7 ok, 1 running"]
    assert sched("backfill", "a", "--stop", status=0).lines == ["a: stopped, 0 of 7 ok, 1 skipped"]
    hold.unlink()
    sched.wait_until(lambda: sched("list", "b", "--json").objects[0]["waiting"] == 0)
    assert {run["outcome"] for run in sched("history", "b", "--json").objects} <= {"ok", "running"}
    assert len(noted(sched, "start")) == 1
